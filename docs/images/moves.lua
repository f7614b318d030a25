-- This scene draws moves.png, by running each action for two seconds. Serve it, and then save it with
-- `scenecast-view 127.0.0.1:7420 --screenshot FILE`.
local sc = require "scenecast"
local A = sc.actions

sc.stage:set { width = 900, height = 420, background = "#101820" }

for row, case in ipairs {
  { "move_by", A.move_by(2, 600, 0) },
  { 'move_by, eased with\n"sine_in_out"', A.ease(A.move_by(2, 600, 0), "sine_in_out") },
  { "jump_by", A.jump_by(2, 600, 0, 55, 3) },
  { "bezier_by", A.bezier_by(2, 200, 120, 400, -120, 600, 0) },
  { "catmull_rom_by", A.catmull_rom_by(2, { { 0, 0 }, { 150, 30 }, { 300, -25 }, { 450, 25 }, { 600, 0 } }) },
} do
  local y = 465 - 82 * row
  sc.stage:add(sc.label { text = case[1], x = 24, y = y, anchor_x = 0, font_size = 18 })
  local ball = sc.stage:add(sc.circle { x = 260, y = y, radius = 12, color = "#ffb300", z = 1 })
  ball:run(case[2])
  local function leave_mark() sc.stage:add(sc.circle { x = ball.x, y = ball.y, radius = 5, color = "#4fa3e8" }) end
  leave_mark()
  sc.every(1 / 15, leave_mark, { times = 30 })
end
