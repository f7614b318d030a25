-- This scene draws coordinates.png. Serve it, and save it with `scenecast-view 127.0.0.1:7420 --screenshot FILE`.
local sc = require "scenecast"

local GREY, GOLD = "#9fb3c2", "#ffb300"
sc.stage:set { width = 900, height = 400, background = "#101820" }
local space = sc.stage:add(sc.node { x = 70, y = 50 })

local function line(points, color) space:add(sc.path { points = points, stroke = 2, stroke_color = color }) end
local function caption(text, x, y, color)
  space:add(sc.label { text = text, x = x, y = y, font_size = 17, align = "center", color = color })
end

line({ { 0, 320 }, { 0, 0 }, { 800, 0 } }, GREY)
line({ { -7, 308 }, { 0, 320 }, { 7, 308 } }, GREY)
line({ { 788, -7 }, { 800, 0 }, { 788, 7 } }, GREY)
line({ { 0, 150 }, { 800, 150 } }, "#33434f")
caption("0, 0", -20, -22, GREY)
caption("x", 795, -22, GREY)
caption("y", -24, 312, GREY)
caption("150", -30, 150, GREY)

for _, case in ipairs {
  { x = 100, anchor_x = 0.5, anchor_y = 0.5 },
  { x = 250, anchor_x = 0, anchor_y = 0 },
  { x = 500, anchor_x = 0.5, anchor_y = 1 },
  { x = 650, anchor_x = 0, anchor_y = 0, rotation = 30 },
} do
  space:add(sc.rect { y = 150, width = 120, height = 80, color = "#1e88e5" }):set(case)
  space:add(sc.circle { x = case.x, y = 150, radius = 7, color = GOLD, z = 1 })
  line({ { case.x, -6 }, { case.x, 6 } }, GREY)
  caption(case.x, case.x, -22, GREY)
  local text = ("anchor_x = %g\nanchor_y = %g"):format(case.anchor_x, case.anchor_y)
  caption(text .. (case.rotation and "\nrotation = 30" or "\n"), case.x + 120 * (0.5 - case.anchor_x), 275, "white")
end
