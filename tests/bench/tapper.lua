-- A bot that taps about once a second, at no fixed point of the tick.
--
--   scenecast-bot URL tests/bench/tapper.lua -- [SECONDS]     the last bot stops reading for that long
local stall = tonumber((...))

---@param bot sc.Bot
return function(bot)
  bot:view()
  if stall and bot.index == bot.clients then
    bot:network { bytes_per_s = 0 }
    bot:wait(stall)
    bot:network {}
    assert(bot:tap(960, 540), "the bot that had stopped reading was dropped")
    bot:count "caught up"
    return
  end
  while true do
    bot:wait(2 * math.random())
    bot:tap(1920 * math.random(), 1080 * math.random())
  end
end
