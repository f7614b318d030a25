-- All of the bot API, against main.lua.
local PATIENCE = 60
assert(... == "argument")

local function hears(bot, name, text)
  bot:wait_until(function()
    local label = bot:find(name)
    return label and label.text == text
  end, PATIENCE)
end

local function look(bot)
  local button = bot:wait_until(function() return bot:find "panel/button" end, PATIENCE)
  for name, value in pairs {
    name = "button", kind = "rect", alive = true, in_overlay = false, x = 10, y = 20, z = 2, rotation = 0, scale = 1,
    scale_x = 1, scale_y = 1, skew_x = 0, skew_y = 0, anchor_x = 0.5, anchor_y = 0.5, width = 60, height = 40,
    opacity = 200, corner_radius = 4, stroke = 2, visible = true, flip_x = true, flip_y = false, clip = false,
    frame = 0,
  } do
    assert(button[name] == value, name)
  end
  assert(table.concat(button.color, " ") == "16 32 48" and table.concat(button.stroke_color, " ") == "64 80 96")
  assert(button.parent:find "button".x == 10 and button.parent:children()[1].name == "button")
  local x, y = button:to_world(30, 20)
  assert(x == 110 and y == 70)
  assert(not pcall(function() button.x = 1 end))
  assert(bot:find "nobody" == nil)
  hears(bot, "who", "red nil nil")
  assert(bot:find "who".in_overlay and bot.online and bot.id > 0)
  assert(("%g %g %g %g"):format(bot:view()) == "0 0 800 400")
end

local function touch(bot)
  assert(bot:tap "button")
  hears(bot, "heard", "ended 110,70 110,70")
  assert(bot:tap(5, 6))
  hears(bot, "heard", "ended 5,6 5,6")
  assert(bot:tap(bot:find "goal"))
  hears(bot, "heard", "ended 300,300 300,300")
  assert(bot:drag("button", 200, 100, 0.05))
  hears(bot, "heard", "ended 110,70 200,100")
  assert(bot:drag(1, 2, 30, 40, 0.05))
  hears(bot, "heard", "ended 1,2 30,40")
  assert(bot:drag("button", "goal", 0.05))
  hears(bot, "heard", "ended 110,70 300,300")
  bot:touch("began", 4, "goal")
  bot:touch("moved", 4, 7, 8)
  bot:touch("cancelled", 4, 7, 8)
  hears(bot, "heard", "cancelled 300,300 7,8")
  bot:touch("began", 4, 9, 9)
  bot:touch("ended", 4, 9, 9)
  hears(bot, "heard", "ended 9,9 9,9")
end

local function come_and_go(bot)
  local id = bot.id
  bot:disconnect()
  assert(not bot.online)
  assert(bot:connect() and bot.id == id)
  assert(not bot:connect { fresh = true, screen = "left", params = { mood = "calm" }, width = 200, height = 100 })
  assert(bot.id ~= id)
  hears(bot, "who", "red calm left")
  hears(bot, "heard", "200x100")
end

return function(bot)
  assert(bot.clients == 2)
  if bot.index == 2 then bot:network { delay = 0.01, jitter = 0.005, bytes_per_s = 100000 } end
  look(bot)
  touch(bot)
  bot:network {}
  come_and_go(bot)
  assert(not pcall(bot.wait_until, bot, function() return false end, 0.01))
  assert(bot:measure("rest", function()
    bot:wait(0.01)
    return "result"
  end) == "result")
  bot:count "finished"
  bot:count("indices", bot.index)
end
