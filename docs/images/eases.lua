-- This scene draws eases.png, by running each ease for a second. Serve it, and then save it with
-- `scenecast-view 127.0.0.1:7420 --screenshot FILE`.
local sc = require "scenecast"
local A = sc.actions

local SIZE = 72
sc.stage:set { width = 1000, height = 440, background = "#101820" }

local FAMILIES = { "sine", "quad", "cubic", "quart", "quint", "circ", "exponential", "back", "elastic", "bounce" }
for row, suffix in ipairs { "_in", "_out", "_in_out" } do
  local y = 425 - 128 * row
  sc.stage:add(sc.label { text = suffix, x = 46, y = y + SIZE / 2, font_size = 16 })
  for column, family in ipairs(FAMILIES) do
    local box = sc.stage:add(sc.rect { x = 6 + 90 * column, y = y, anchor_x = 0, anchor_y = 0,
      width = SIZE, height = SIZE, color = "#22313d" })
    if row == 1 then box:add(sc.label { text = family, x = SIZE / 2, y = SIZE + 40, font_size = 16 }) end
    local curve = box:add(sc.path { stroke = 2.5, stroke_color = "#ffb300", join = "round" })
    local time = 0
    curve:run(A.spawn(
      A.custom(1, function(_, progress) time = progress end),
      A.ease(A.custom(1, function(_, progress) curve:append(SIZE * time, SIZE * progress) end), family .. suffix)))
  end
end
