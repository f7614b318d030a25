-- Each bot gives a name, and plays for as long as the run lasts: it guesses every answer, and scribbles when asked to
-- draw. Run it with `scenecast-bot URL examples/quiz/bot.lua --clients 1000 --duration 60`.
local THINKING_S = 4

---@param bot sc.Bot
---@param name string
---@return boolean
local function shows(bot, name)
  local node = bot:find(name)
  return node ~= nil and node.visible
end

---@param bot sc.Bot
local function scribble(bot)
  bot:tap "button"
  if not shows(bot, "ink") then return end
  local x, y = bot:find("ink"):to_world(math.random(50, 590), math.random(50, 590))
  bot:drag("ink", x, y, 0.3)
  if shows(bot, "send") and bot:tap "send" then bot:count "drawings" end
end

---@param bot sc.Bot
return function(bot)
  bot:connect { width = 390, height = 844 }
  while true do
    bot:wait(THINKING_S * math.random())
    if bot.question then
      bot:answer("Bot " .. bot.index)
      bot:count "names"
    elseif shows(bot, "button") then
      scribble(bot)
    elseif shows(bot, "clock") and shows(bot, "answer 1") and not shows(bot, "note") then
      bot:tap("answer " .. math.random(4))
      bot:count "answers"
    end
  end
end
