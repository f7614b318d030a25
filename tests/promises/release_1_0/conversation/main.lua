-- Has every kind of node and, when its button is let go, changes them in every way that a frame can tell.
-- It prints what it hears from the client.
local sc = require "scenecast"
local A = sc.actions

sc.stage:set { name = "stage", width = 800, height = 600, background = "#102030" }
sc.screen("left", { x = 0, y = 0, width = 400, height = 600, rotate = 90, delay = 0.25, key = "k", transparent = true })
sc.preload "tiles.png"

local group = sc.stage:add(sc.node { name = "group", x = 500, y = 100 })
local rect = group:add(sc.rect { name = "rect", width = 40, height = 30, corner_radius = 3, stroke = 1 })
local circle = group:add(sc.circle { name = "circle", radius = 20, z = -1.5, color = "#f80" })
local sprite = group:add(sc.sprite { name = "sprite", sheet = "tiles.json", fit = "cover", width = 30, height = 20 })
local label = group:add(sc.label { name = "label", text = "one", font_size = 20 })
local doomed = group:add(sc.qr { name = "doomed", text = "gone soon" })
sc.stage:add(sc.qr { name = "qr", text = "scenecast", x = 700, y = 500 })
local button = sc.stage:add(sc.rect { name = "button", x = 200, y = 300, width = 300, height = 300 })

local function perform(client)
  rect:run(A.ease(A.tween(2.2, {
    x = 90, y = -70, rotation = 400, scale_x = 2, scale_y = 0.5, opacity = 9, skew_x = 10, skew_y = -20, anchor_x = 0,
    anchor_y = 1, width = 99, height = 77, color = "#123456", corner_radius = 9, stroke = 4, stroke_color = "#654321",
  }), "back_in_out"))
  circle:run(A.sequence(A.jump_by(1, 100, 0, 60, 2), A.place(-300, 5), A.bezier_by(0.4, 0, 50, 50, 50, 50, 0)))
  sprite:run(A.animate(2, 0.3, 2, false))
  client.data.dot:run(A.move_by(0.5, 100, 50))
  sc.wait(0.5)
  doomed:remove()
  label:set { text = "two 2", name = "renamed" }
  sc.stage:add(circle):set { filled = false, z = 3 }
  sprite:set { flip_x = true, flip_y = true, clip = true, visible = false }
  sc.wait(1.9)
  group:add(sc.sprite { name = "settled", image = "tiles.png", fit = "contain" })
end

local function say(phase)
  return function(_, touch)
    print(("%s %d at %.0f,%.0f"):format(phase, touch.finger, touch.x, touch.y))
    if phase == "ended" then sc.task(perform, touch.client) end
  end
end
button:on_touch { began = say "began", moved = say "moved", ended = say "ended", cancelled = say "cancelled" }

sc.on("join", function(client)
  print(("join %s %dx%d %s %s %s"):format(client.screen, client.width, client.height, client.params.name,
    client.device, client.version))
  client.overlay.name = "overlay"
  client.data.dot = client.overlay:add(sc.circle { name = "dot", radius = 5 })
end)
sc.on("resize", function(client) print(("resize %dx%d"):format(client.width, client.height)) end)
sc.on_event("misplace", function() sc.clients()[1].screen = "nowhere" end)
