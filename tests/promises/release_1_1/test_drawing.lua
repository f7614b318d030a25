-- This scene uses every name that release 1.1 added for drawing.
local sc = require "scenecast"
local A, stage = sc.actions, sc.stage

local function join(list) return table.concat(list, " ") end

local line = stage:add(sc.path {
  points = { { 0, 0 }, { 30, 40 } }, closed = false, smooth = false, filled = false, fill_rule = "evenodd",
  stroke = 8, stroke_color = "gold", cap = "round", join = "bevel", dash = { 4, 2 }, trim_start = 0.25, trim_end = 1,
})
assert(line:append(30, 0).length == 90 and join(line.stroke_color) == "255 215 0")
assert(sc.path({ d = "M10 10 h80 v60 z" }).length == 240)

local ring = sc.circle { radius = 90, filled = false, stroke = 16, start_angle = 90, sweep = 270 }
local card = stage:add(sc.rect {
  width = 400, height = 200, color = "rgba(255, 255, 255, 0.5)", blend = "screen", flatten = true, mask = ring,
  gradient = { "#46178f", { 0.5, "hsl(0, 100%, 50%)" }, angle = 90 }, shadow = { blur = 20, y = -8, color = "#0008" },
  alt = "a card",
})
assert(card.mask == ring and join(card.color) == "255 255 255 128" and card.shadow.blur == 20)
assert(#card:clear():children() == 0)
assert(join(sc.sprite({ corner_radius = 4, slices = { 1, 2, 3, 4 }, filter = "nearest" }).slices) == "1 2 3 4")

local label = sc.label {
  markup = "A <b>fox</b> by " .. sc.escape "<me>", font_size = 20, line_height = 1.5, letter_spacing = 1, stroke = 2,
}
assert(label.text == "A fox by <me>" and label.height == 30)

local sparks = stage:add(sc.particles {
  rate = 200, life = { 0.1, 0.2 }, speed = { 200, 400 }, angle = 0, spread = 90, gravity = -600, wind = 10, spin = 90,
  size = 8, end_size = 2, colors = { "red", "blue" }, end_color = "transparent", shape = "rect", fade = true,
  attached = false, emitting = false,
})
assert(sparks:burst(20).count == 20 and sparks.file == nil)

sc.on("join", function(client) assert(type(client.features) == "table") end)

local car = stage:add(sc.node {})
sc.task(function()
  for _, ease in ipairs { "quad_in", "cubic_out", "quart_in_out", "quint_in", "circ_out" } do
    car:play(A.ease(A.tint_to(0.1, "teal"), ease))
  end
  car:play(A.ease(A.along(0.1, line, true), "cubic_bezier", { 0.25, 0.1, 0.25, 1 }))
  assert(car.x == 30 and car.y == 0 and join(car.color) == "0 128 128" and sparks.count == 0)
  print "done"
end)
