-- This bot taps, answers and drags, and leaves in every way: to resume, as a new client, with a finger down, and after
-- not reading.

---@param bot sc.Bot
return function(bot)
  local link = bot.index % 20 == 0 and { delay = 0.1, jitter = 0.05, bytes_per_s = 30000 } or {}
  bot:network(link)
  while true do
    bot:wait(math.random())
    bot:wait_until(function() return bot:find "button" end, 30)
    local choice = math.random(20)
    if choice <= 10 then
      bot:tap "button"
      if choice <= 5 then bot:answer("player " .. math.random(1000000)) end
    elseif choice <= 14 then
      bot:drag("card " .. math.random(10), math.random(1920), math.random(1080), 0.3)
    elseif choice == 15 and bot.index % 10 == 0 then
      bot:network { bytes_per_s = 0 }
      bot:wait(4)
      bot:network(link)
    else
      if choice % 2 == 0 then bot:touch("began", 1, "card " .. math.random(10)) end
      bot:wait(0.05)
      bot:disconnect()
      bot:wait(math.random())
      bot:connect { fresh = choice >= 19 }
      bot:count "returns"
    end
  end
end
