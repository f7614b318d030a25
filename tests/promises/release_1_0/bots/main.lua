-- What bot.lua plays against. Each client's overlay has a label that says what the scene last heard from it.
local sc = require "scenecast"

sc.stage:set { width = 800, height = 400 }
sc.screen("left", { width = 400 })
sc.grace = 600

local panel = sc.stage:add(sc.node { name = "panel", x = 100, y = 50 })
panel:add(sc.rect {
  name = "button", x = 10, y = 20, z = 2, width = 60, height = 40, color = "#102030", opacity = 200, corner_radius = 4,
  stroke = 2, stroke_color = "#405060", flip_x = true,
})
sc.stage:add(sc.circle { name = "goal", x = 300, y = 300, radius = 10 })

sc.on("join", function(client)
  local who = ("%s %s %s"):format(client.params.team, client.params.mood, client.screen)
  client.overlay:add(sc.label { name = "who", text = who })
  client.data.heard = client.overlay:add(sc.label { name = "heard" })
  if client.screen then client.data.heard.text = ("%dx%d"):format(client.width, client.height) end
end)

local function say(phase)
  return function(touch)
    touch.client.data.heard.text = ("%s %.0f,%.0f %.0f,%.0f"):format(phase, touch.start_x, touch.start_y, touch.x,
      touch.y)
  end
end
sc.stage:add_touch_handler { began = function() return true end, ended = say "ended", cancelled = say "cancelled" }
