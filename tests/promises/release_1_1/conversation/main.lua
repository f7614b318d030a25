-- This scene has every kind, role and channel that 1.1 added, and changes them when the operator says "perform".
-- It prints what it hears from the client.
local sc = require "scenecast"
local A = sc.actions

local stage = sc.stage:set { name = "stage", width = 800, height = 600 }
sc.screen("left", {
  volume = 0.5, audio_delay = 0.25, rotate = 90,
  offline = { "box.png", { file = "clip.mp4", seconds = 3 }, seconds = 5 },
})
sc.page { title = "Zoë's show", icon = "box.png", color = "#102030", lang = "de", messages = { ok = "Gut" } }
sc.preload "clip.mp4"

local line = stage:add(sc.path {
  name = "line", points = { { 0, 0 }, { 30, 40 } }, smooth = true, stroke = 8, stroke_color = "gold", cap = "round",
  join = "bevel", dash = { 4, 2 },
})
stage:add(sc.path { name = "loop", points = { { 0, 0 }, { 90000, 0.25 }, { 5, -70000 } }, closed = true })
local shape = stage:add(sc.path {
  name = "shape", d = "M10 10 h80 C100 20 100 40 90 70 z", fill_rule = "evenodd", blend = "multiply",
  gradient = { "white", "#0000", radial = true },
})
local ring = stage:add(sc.circle {
  name = "ring", radius = 90, filled = false, stroke = 16, cap = "square", sweep = 270,
})
local card = stage:add(sc.rect {
  name = "card", x = 400, y = 300, width = 400, height = 200, flatten = true, alt = "a card", blend = "screen",
  gradient = { "#46178f", { 0.25, "#ff000080" }, "blue", angle = 90 }, shadow = { blur = 20, y = -8, color = "#0008" },
  mask = sc.circle { name = "hole", x = 200, y = 100, radius = 90 },
})
local frame = stage:add(sc.sprite { name = "frame", image = "box.png", slices = { 1, 2, 3, 4 }, filter = "nearest" })
stage:add(sc.sprite { name = "paused", image = "blink.gif", playing = false, corner_radius = 2 })
stage:add(sc.sprite { name = "drawing", image = "dot.svg" })
stage:add(sc.label {
  name = "markup", font = "bars.woff2", markup = "l<span color='red' background='navy'>l</span>", font_size = 20,
})
stage:add(sc.label { name = "emoji", text = "😀" })
local video = stage:add(sc.video { name = "video", file = "clip.mp4", fit = "cover", loop = true, rate = 2 })
local sound = stage:add(sc.sound { name = "sound", file = "click.wav", loop = true })
local sparks = stage:add(sc.particles {
  name = "sparks", image = "box.png", emitting = false, life = 0.2, blend = "add",
})
local click = A.sound("click.wav", 0.5)

sc.on_event("perform", function()
  sc.task(function()
    line:run(A.tween(0.5, { trim_start = 0.25, trim_end = 0.75, color = "#12345678", stroke_color = "#65432180" }))
    ring:run(A.ease(A.tween(0.5, { start_angle = 400, sweep = -90 }), "back_in_out"))
    sound:run(A.tween(0.5, { volume = 0.25 }))
    sparks:burst(3)
    stage:run(click)
    sc.wait(0.1)
    line:append(60, -10):append(50000, 0)
    frame.slices = { 4, 3, 2, 1 }
    shape:set { gradient = false, blend = "normal", fill_rule = "nonzero" }
    card.alt = "the same card"
    video:set { playing = false, position = 0.5 }
    sound:set { playing = false, position = 0 }
    sc.wait(0.6)
    stage:add(sc.node { name = "settled" })
  end)
end)

card:on_touch {
  tap = function() end,
  wheel = function(_, wheel) print(("wheel %.0f,%.0f by %.0f,%.0f"):format(wheel.x, wheel.y, wheel.dx, wheel.dy)) end,
}
card:on_shown(function(client) print("shown on " .. client.screen) end)

sc.on("key", function(_, key)
  print("key", key.name, key.code, key.down, key.repeated, key.shift, key.ctrl, key.alt)
end)
sc.on("text", function(_, text) print("text", text) end)
sc.on("gamepad", function(_, pad)
  local pressed, axes = {}, pad.axes
  for name, down in pairs(pad.buttons) do pressed[#pressed + 1] = down and name or nil end
  table.sort(pressed)
  print(("gamepad %d %s [%s] %g %g %g %g %g %g"):format(pad.index, pad.connected, table.concat(pressed, " "),
    axes.left_x, axes.left_y, axes.right_x, axes.right_y, axes.left_trigger, axes.right_trigger))
end)

sc.on("join", function(client)
  print(("join %s %g %s %s"):format(client.uid, client.density, client.lang, table.concat(client.features, " ")))
  client.rate = 30
  client:ask({ label = "Name?", value = "Z", kind = "email", max = 20 }, function(text) print("answer", text) end)
end)
