local sc = require "scenecast"
local check = require "check"
local A, is, fails = sc.actions, check.is, check.fails

local step = A.move_by(1, 10, 0)
local PATH = { { 0, 0 }, { 5, 9 }, { 30, 40 } }

-- Each action, its duration, and how it leaves a node that starts as `fresh` makes it.
local ENDS = {
  { A.move_to(1, 3, 4), 1, { x = 3, y = 4 } },
  { A.move_by(1, 3, 4), 1, { x = 13, y = 24 } },
  { A.jump_to(1, 3, 4, 50, 2), 1, { x = 3, y = 4 } },
  { A.jump_by(1, 3, 4, 50, 2), 1, { x = 13, y = 24 } },
  { A.bezier_to(1, 9, 9, 8, 8, 3, 4), 1, { x = 3, y = 4 } },
  { A.bezier_by(1, 9, 9, 8, 8, 3, 4), 1, { x = 13, y = 24 } },
  { A.cardinal_to(1, PATH, 0.2), 1, { x = 30, y = 40 } },
  { A.cardinal_by(1, PATH, 0.2), 1, { x = 40, y = 60 } },
  { A.catmull_rom_to(1, PATH), 1, { x = 30, y = 40 } },
  { A.catmull_rom_by(1, PATH), 1, { x = 40, y = 60 } },
  { A.rotate_to(1, 350), 1, { rotation = -10 } },
  { A.rotate_by(1, 400), 1, { rotation = 430 } },
  { A.scale_to(1, 3), 1, { scale_x = 3, scale_y = 3 } },
  { A.scale_by(1, 3, 4), 1, { scale_x = 6, scale_y = 8 } },
  { A.skew_to(1, 3, 4), 1, { skew_x = 3, skew_y = 4 } },
  { A.skew_by(1, 3, 4), 1, { skew_x = 8, skew_y = 4 } },
  { A.fade_in(1), 1, { opacity = 255 } },
  { A.fade_out(1), 1, { opacity = 0 } },
  { A.fade_to(1, 7), 1, { opacity = 7 } },
  { A.tint_to(1, 1, 2, 3), 1, { color = { 1, 2, 3 } } },
  { A.tint_by(1, -5, -15, -25), 1, { color = { 250, 240, 230 } } },
  { A.blink(1, 3), 1, { visible = true } },
  { A.animate(3, 0.25, 2, false), 1.5, { frame = 2 } },
  { A.animate(3, 0.25, 1, true), 0.75, { frame = 0 } },
  { A.tween(1, { width = 300, color = "#00f" }), 1, { width = 300, color = { 0, 0, 255 } } },
  { A.custom(1, function(node, progress) node.height = 5 * progress end), 1, { height = 5 } },
  { A.delay(0.5), 0.5, { x = 10 } },
  { A.hide(), 0, { visible = false } },
  { A.sequence(A.hide(), A.show()), 0, { visible = true } },
  { A.toggle_visibility(), 0, { visible = false } },
  { A.place(3, 4), 0, { x = 3, y = 4 } },
  { A.spawn(A.flip_x(true), A.flip_y(true)), 0, { flip_x = true, flip_y = true } },
  { A.call(function(node) node.z = 4 end), 0, { z = 4 } },
  { A.remove_self(), 0, { alive = false } },
  { A.sequence { step, step }, 2, { x = 30 } },
  { A.spawn { step, A.fade_out(2) }, 2, { x = 20, opacity = 0 } },
  { A.repeat_n(step, 2), 2, { x = 30 } },
  { A.reverse(step), 1, { x = 0 } },
  { A.reverse_time(A.fade_in(1)), 1, { opacity = 0 } },
  { A.speed(step, 2), nil, { x = 20 } },
  { sc.action { "sequence", { "ease", { "move_by", 1, 10, 0 }, "in", 2 }, step }, 2, { x = 30 } },
}

-- Each ease's progress a quarter of the way through, and its parameter.
local EASES = {
  ["in"] = { 0.0625, 2 }, out = { 0.5, 2 }, in_out = { 0.125, 2 },
  sine_in = { 0.0761 }, sine_out = { 0.3827 }, sine_in_out = { 0.1464 },
  exponential_in = { 0.0045 }, exponential_out = { 0.8232 }, exponential_in_out = { 0.0156 },
  back_in = { -0.0641 }, back_out = { 0.8174 }, back_in_out = { -0.0997 },
  elastic_in = { -0.0055 }, elastic_out = { 0.9116, 0.3 }, elastic_in_out = { -0.0078 },
  bounce_in = { 0.0273 }, bounce_out = { 0.4727 }, bounce_in_out = { 0.1172 },
}

local function fresh()
  return sc.stage:add(sc.rect { x = 10, y = 20, rotation = 30, scale = 2, skew_x = 5, opacity = 100 })
end

local function ends()
  local nodes, runs = {}, {}
  for i, case in ipairs(ENDS) do
    is(case[1].duration, case[2])
    nodes[i] = fresh()
    runs[i] = nodes[i]:run(case[1])
  end
  sc.wait(2.2)
  for i, case in ipairs(ENDS) do
    is(nodes[i], case[3])
    is(runs[i].done, true)
  end
  fails(A.sequence, step, A.forever(step))
  fails(A.reverse, A.move_to(1, 0, 0))
end

local function eases()
  local seen = {}
  for name, ease in pairs(EASES) do
    local steps = {}
    seen[name] = steps
    fresh():run(A.ease(A.custom(1, function(_, progress) steps[#steps + 1] = progress end), name, ease[2]))
  end
  sc.wait(0.5)
  for name, ease in pairs(EASES) do is({ [name] = seen[name][16] }, { [name] = ease[1] }) end
end

local function other_nodes()
  local target, camera = fresh(), sc.stage:add(sc.node {})
  fresh():play(A.targeted(target, step))
  is(target.x, 20)
  camera:run(A.follow(camera:add(sc.node { x = 100, y = 50 })))
  local bounded = sc.stage:add(sc.node {})
  bounded:run(A.follow(bounded:add(sc.node {}), 0, 0, 4000, 4000))
  sc.wait(0.1)
  is({ camera.x, camera.y, bounded.x, bounded.y }, { 860, 490, 0, 0 })
  sc.stop_all()
  is(camera.running, 0)
end

local function runs()
  local node = fresh()
  local first, second = node:run(step, 0), node:run(A.speed(A.forever(step), 3), "loop")
  is(first, { tag = 0, node = node, done = false, speed = 1 })
  is({ second.speed, node.running, node:find_run "loop" }, { 3, 2, second })
  second.speed = 0.5
  local third = node:replace(step, "loop")
  is({ second.done, node.running }, { true, 2 })
  third:finish()
  first:stop()
  is(node, { x = 20, running = 0 })
  node:run(step, "a")
  node:run(step, "b")
  node:stop_tag "a"
  is({ node.running, node:find_run "a" }, { 1 })
  node:stop_all()
  is(node.running, 0)
end

local function holding()
  local paused, detached, gone = fresh(), fresh(), fresh()
  for _, node in ipairs { paused, detached, gone } do node:run(step) end
  local all = sc.pause_all()
  is({ #all, paused.paused }, { 3, true })
  gone:remove()
  sc.resume_all(all)
  paused:pause()
  detached:detach()
  sc.wait(0.5)
  is({ paused.x, detached.x }, { 10, 10 })
  paused:resume()
  sc.stage:add(detached)
  sc.wait(1.2)
  is({ paused.x, detached.x }, { 20, 20 })
end

return function()
  ends()
  eases()
  other_nodes()
  runs()
  holding()
end
