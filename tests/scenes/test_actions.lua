-- The Lua API of actions and runs. The conformance cases cover what each action does.
local sc = require "scenecast"
local checks = require "checks"
local A, equal, near = sc.actions, checks.equal, checks.near

local function rect(props) return sc.stage:add(sc.rect(props or {})) end
local function ticks(count) for _ = 1, count do sc.wait(0) end end

local tests = {}

function tests.durations()
  equal(A.sequence(A.delay(1), A.spawn(A.delay(2), A.show())).duration, 3)
  equal(A.repeat_n(A.animate(4, 0.25, 2, false), 3).duration, 6)
  equal(A.sequence { A.delay(1), A.delay(1) }.duration, 2)
  equal(A.forever(A.delay(1)).duration, nil)
  equal(A.follow(rect()).duration, nil)
  equal(tostring(A.reverse(A.move_by(1, 1, 1))), "action move_by")
end

function tests.data_may_hold_actions_nodes_and_functions()
  local node, other, seen = rect(), rect(), nil
  node:play(sc.action { "sequence", { "ease", { "move_by", 0.1, 100, 0 }, "bounce_out" }, A.hide(),
    { "targeted", other, { "call", function(target) seen = target end } } })
  equal(node.x, 100)
  equal(node.visible, false)
  equal(seen, other)
end

function tests.moves_arrive_exactly()
  local node = rect { x = 0.1, y = 7 }
  node:play(A.ease(A.bezier_to(0.13, 5, 900, -3, 1, 0.3, 1e4 / 3), "elastic_out"))
  equal(node.x, 0.3)
  equal(node.y, 1e4 / 3)
  node:set { x = 440, y = 0 }
  node:play(A.repeat_n(A.jump_by(0.07, 10, 1, 33.3, 2), 3))
  equal(node.x, 470)
  equal(node.y, 3)
end

function tests.tags()
  local node, wait = rect(), A.delay(9)
  local zero, text, second = node:run(wait, 0), node:run(wait, "0"), node:run(wait, 0)
  equal(node:find_run(0), zero)
  equal(node:find_run "0", text)
  equal(node:find_run(1), nil)
  equal(zero.tag, 0)
  equal(zero.node, node)
  equal(node:run(wait).tag, nil)
  node:stop_tag(0)
  equal(zero.done, true)
  equal(node:find_run(0.0), second)
  node:run(wait, 0)
  local replacement = node:replace(wait, 0)
  equal(node:find_run(0), replacement)
  equal(node.running, 3)
  node:run(wait, math.maxinteger)
  equal(node:find_run(math.maxinteger - 1), nil)
  node:remove()
  equal(replacement.done, true)
  equal(replacement.node, node)
  replacement:stop()
  replacement:finish()
end

function tests.finish()
  local node, calls = rect(), 0
  local count = A.call(function() calls = calls + 1 end)
  local run = node:run(A.sequence(A.move_by(5, 100, 0), count, A.blink(5, 3), A.fade_out(5)))
  run:finish()
  equal(run.done and node.visible, true)
  equal(node.x + node.opacity + calls, 101)

  run = node:run(A.forever(A.sequence(count, A.move_by(5, 100, 0))))
  ticks(3)
  run:finish()
  equal(node.x + calls + node.running, 202)

  run = node:run(A.sequence(A.call(function() run:finish() end), A.move_by(5, 100, 0)))
  ticks(1)
  equal(run.done, true)
  equal(node.x, 300)
end

function tests.speed()
  local node = rect()
  local fast, plain = node:run(A.speed(A.move_by(1, 60, 0), 2)), node:run(A.rotate_by(1, 60))
  equal(fast.speed, 2)
  equal(plain.speed, 1)
  plain.speed = 3
  ticks(3)
  near(node.x, 4)
  near(node.rotation, 6)
end

function tests.tween_and_custom()
  local node, seen = rect { width = 100 }, {}
  node:run(A.tween(0.1, { width = 300, scale = 3, scale_y = 5, corner_radius = 8, stroke_color = "#010203", z = 2 }))
  ticks(4)
  near(node.width, 200)
  ticks(3)
  equal(node.scale_x * 100 + node.scale_y * 10 + node.z, 352)
  equal(table.concat(node.stroke_color, " "), "1 2 3")
  node:run(A.ease(A.tween(0.2, { width = 0 }), "back_out"))
  ticks(9)
  equal(node.width, 0)

  local record = A.custom(2 / 60, function(target, progress) seen[#seen + 1] = target == node and progress end)
  node:play(record)
  node:play(A.reverse(record))
  equal(table.concat(seen, " "), "0.0 0.5 1.0 1.0 0.5 0.0")

  local label = sc.stage:add(sc.label { text = "W", font_size = 10 })
  local width = label.width
  label:play(A.tween(0.05, { font_size = 40 }))
  near(label.width / width, 4, 0.5)
end

function tests.a_detached_node_is_on_hold()
  local parent = rect()
  local node = parent:add(sc.node {})
  node:run(A.move_by(1, 60, 0))
  ticks(2)
  parent:detach()
  ticks(5)
  near(node.x, 1)
  sc.new_stage { width = 100, height = 100 }:add(parent)
  ticks(1)
  near(node.x, 2)
end

function tests.follow_centres_on_its_own_stage()
  local stage = sc.new_stage { width = 100, height = 50 }
  local world = stage:add(sc.node {})
  world:run(A.follow(world:add(sc.node { x = 10, y = 10 })))
  ticks(1)
  equal(world.x * 100 + world.y, 4015)
end

function tests.calls_after_remove_self_get_the_node()
  local got = {}
  local function note(node)
    collectgarbage()
    got[#got + 1] = node.alive
  end
  rect():run(A.sequence(A.sequence(A.delay(0), A.remove_self()), A.call(function(node) note(node) end),
    A.call(function(node) note(node) end), A.hide(), A.call(note)))
  collectgarbage()
  ticks(1)
  equal(#got, 2)
  equal(got[1] or got[2], false)
end

function tests.a_removed_target_is_left_out()
  local node, target, called = rect(), rect(), false
  local run = node:run(A.targeted(target, A.sequence(A.move_by(0.1, 5, 5), A.call(function() called = true end))))
  ticks(2)
  target:remove()
  local newcomer = rect()
  ticks(6)
  equal(run.done and called, true)
  equal(node.x + newcomer.x, 0)
end

function tests.a_node_that_only_its_callbacks_hold_is_collected()
  local seen = setmetatable({}, { __mode = "k" })
  local function forget(node)
    local function mention() return node end
    node:run(A.forever(A.sequence(A.delay(1), A.call(mention), A.custom(1, mention))), "tag")
    node:every(1, mention)
    node:on_tick(mention)
    seen[node.data] = true
  end
  forget(sc.rect {})
  forget(rect())
  for _ = 1, 3 do
    collectgarbage()
    ticks(1)
  end
  local left = next(seen)
  equal(left ~= nil and next(seen, left), nil)
end

function tests.every_node_at_once()
  local moving, paused, gone = rect(), rect(), rect()
  for _, node in ipairs { moving, paused, gone } do node:run(A.move_by(1, 60, 0)) end
  paused:pause()
  local nodes = sc.pause_all()
  equal(moving.paused, true)
  gone:remove()
  ticks(3)
  sc.resume_all(nodes)
  ticks(2)
  near(moving.x, 1)
  equal(paused.paused, true)
  sc.stop_all()
  equal(moving.running + paused.running, 0)
end

function tests.values_stay_finite()
  local node = rect()
  node:run(A.forever(A.spawn(A.scale_by(0.001, 1e15, -1e15), A.move_by(0.001, 1e15, -1e15), A.rotate_by(0.001, 1e15))))
  ticks(10)
  for _, name in ipairs { "x", "y", "rotation", "scale_x", "scale_y" } do equal(math.abs(node[name]) <= 1e15, true) end
  node:remove()
end

sc.task(function()
  ticks(1)
  for _, test in pairs(tests) do
    test()
    ticks(1)
  end
  print "done"
end)
