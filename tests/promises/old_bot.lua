-- check_old_viewers.py runs this script with the bot of release 1.0, so it uses only that bot's names. Each bot taps
-- and drags over its stage and its overlay. Its arguments are the screens to join, and the other bots are phones.
local screens = { ... }

local function point(bot)
  local x, y, width, height = bot:view()
  return x + width * (0.02 + 0.96 * math.random()), y + height * (0.02 + 0.96 * math.random())
end

return function(bot)
  local screen = screens[bot.index]
  bot:connect(screen and { screen = screen } or { width = 390, height = 844 })
  while true do
    local x, y = point(bot)
    if math.random() < 0.7 then
      bot:tap(x, y)
    else
      local to_x, to_y = point(bot)
      bot:drag(x, y, to_x, to_y, 0.2)
    end
    bot:wait(0.2 * math.random())
  end
end
