-- This scene calls the API at random, from inside every kind of callback and with the collector stepping in between. A
-- call may fail, since its node may be gone. None may crash, and every claim of a touch must end exactly once.
-- A seed repeats its run, so no choice may depend on a table's order or on how far the collector has got.
-- For another run: scenecast-server tests/scenes/test_random_calls.lua --ticks 600 --seed N
local sc = require "scenecast"
local A = sc.actions
local random = math.random
local TICKS, CALLS_PER_TICK, POOL = 500, 60, 24

local function pick(list) return list[random(#list)] end
local function chance(one_in) return random(one_in) == 1 end

-- What falls out of a pool is left to the collector.
local function pool()
  local items = {}
  return function(item)
    if item then items[random(math.min(#items + 1, POOL))] = item end
    return item or items[random(math.max(#items, 1))]
  end
end
local nodes, paths, handlers, touches, runs, timers, actions = pool(), pool(), pool(), pool(), pool(), pool(), pool()
local stages = { sc.stage, sc.new_stage {} }

local function number()
  return chance(12) and pick { 0, -1, 1e-320, 1e19, -1e308, 1e308, 0 / 0, math.mininteger } or random() * 200
end
local function seconds() return chance(8) and number() or pick { 0, 1 / 60, 0.1 } end

local function new_node()
  local kind = pick { "node", "rect", "rect", "circle" }
  return sc[kind] { x = random(200), y = random(200), width = 150, height = 150, name = "n" .. random(3) }
end

local function node()
  local found = chance(8) and pick(stages) or nodes()
  if found and found.alive then return found end
  return pick(stages):add(nodes(new_node()))
end

-- A weak table's key outlives its finalizer by one cycle, so this returns a node that has been finalized.
local function finalized_node()
  local weak = setmetatable({ [new_node()] = true }, { __mode = "k" })
  collectgarbage()
  return next(weak)
end

local calls, calls_left, succeeded = {}, 0, {}

local function meddle()
  for _ = 1, random(0, 2) do
    if calls_left == 0 then return end
    calls_left = calls_left - 1
    local index = random(#calls)
    local ok, problem = pcall(calls[index])
    assert(ok or type(problem) == "string")
    succeeded[index] = succeeded[index] or ok
  end
end

local open_claims, claim_count = {}, 0

local function follow_claims(add, options)
  local claims, entry = {}, {}
  local function touch_of(first, second) return touches(second or first) end
  local function over(...)
    local touch = touch_of(...)
    assert(claims[touch], "an end without a claim")
    claims[touch] = nil
    meddle()
  end
  function options.began(...)
    local touch, wanted = touch_of(...), not chance(4)
    assert(not claims[touch], "a second begin")
    if wanted then claims[touch], open_claims[entry], claim_count = true, claims, claim_count + 1 end
    meddle()
    return wanted
  end
  function options.moved(...)
    assert(claims[touch_of(...)], "a move without a claim")
    meddle()
  end
  options.ended, options.cancelled = over, over
  entry.owner = add == "on_touch" and node() or pick(stages)
  entry.handler = handlers(entry.owner[add](entry.owner, options))
end

local function inject(phase)
  local batch = {}
  for i = 1, random(2) do batch[i] = { id = random(4), x = number(), y = number() } end
  pick(stages):inject(phase, batch)
end

local function action()
  return chance(3) and actions() or actions(pick {
    function() return A.move_by(seconds(), number(), number()) end,
    function() return A.scale_by(seconds(), number()) end,
    function() return A.tween(seconds(), { width = number(), z = random(-1, 1) }) end,
    function() return A.call(meddle) end,
    function() return A.custom(seconds(), meddle) end,
    function() return A.sequence(action(), A.remove_self(), A.call(meddle)) end,
    function() return A.spawn(action(), action()) end,
    function() return A.repeat_n(A.ease(action(), "back_out"), 3) end,
    function() return A.forever(A.sequence(A.delay(0.05), action())) end,
    function() return A.targeted(node(), action()) end,
    function() return A.follow(node()) end,
    function() return A.along(seconds(), paths(), chance(2)) end,
  }())
end

local function task_body()
  meddle()
  pcall(sc.wait, seconds())
  meddle()
  pcall(function() node():play(action()) end)
  meddle()
end

local numbers = { "x", "y", "z", "rotation", "scale", "scale_x", "skew_x", "anchor_y", "width", "height", "opacity" }

calls = {
  function() node():add(node()) end,
  function() pick(stages):add(node()) end,
  function() node():detach() end,
  function() if chance(3) then node():remove() end end,
  function() node():add(nodes(sc.label { text = random(99), font_size = number(), max_width = number() })) end,
  function() node():add(nodes(sc.qr { text = random(9) })) end,
  function() node():add(nodes(sc.sprite { fit = "cover", frame = random(0, 9) })) end,
  function() node():add(nodes(paths(sc.path { points = { { 0, 0 }, { number(), 90 } }, stroke = 40 }))) end,
  function() paths():set { smooth = chance(2), trim_end = random() }:append(number(), number()) end,
  function() node():add(nodes(sc.particles { rate = number(), life = seconds() })):burst(random(9)) end,
  function()
    local parent = node()
    parent:set { mask = parent:children()[1], flatten = chance(2), blend = pick { "normal", "add" } }
  end,
  function() if chance(6) then node():clear() end end,
  function() if chance(6) then node():add(nodes(finalized_node())) end end,
  function() node()[pick(numbers)] = number() end,
  function() node():set { visible = not chance(4), clip = chance(4), color = { number(), 0, 0 } } end,
  function() node().data.other = node() end,
  function() nodes(node():find(pick { "n1", "n2/n3" }) or node().parent or node():children()[1]) end,
  function() node():to_local(node():to_world(number(), number())) end,
  function() nodes(pick(stages):draw_order()[1]) end,
  function() pick(stages).debug = chance(2) end,
  function()
    if stages[2].alive and not chance(6) then return end
    stages[2]:remove()
    stages[2] = sc.new_stage { width = 300, height = 300 }
  end,

  function() follow_claims("on_touch", { tap = meddle }) end,
  function() handlers(node():on_touch { intercept = function() meddle() return chance(3) end }) end,
  function()
    if chance(4) then follow_claims("add_touch_handler", { priority = random(0, 2), swallow = chance(4) }) end
  end,
  function() handlers(pick(stages):add_touch_handler { kind = "standard", began = meddle, cancelled = meddle }) end,
  function()
    handlers(node():draggable { rotate = true, scale = { 0.1, number() }, inertia = seconds(), grabbed = meddle,
      released = meddle, tap = meddle, bounds = chance(2) and { number(), 0, number(), number() } })
  end,
  function() handlers():remove() end,
  function() handlers().enabled = not chance(3) end,
  function() handlers():set_priority(random(-1, 1)) end,
  function() inject "began" end,
  function() inject "began" end,
  function() inject "moved" end,
  function() inject "moved" end,
  function() inject(pick { "ended", "ended", "cancelled" }) end,
  function() touches():cancel() end,
  function() return touches().dx, touches().client end,

  function() runs(node():run(action(), random(2))) end,
  function() runs(node():replace(action(), random(2))) end,
  function() runs():stop() end,
  function() runs():finish() end,
  function() nodes(runs().node) end,
  function() node()[pick { "pause", "resume", "stop_all", "snap" }](node()) end,
  function() sc.resume_all(sc.pause_all()) end,
  function() timers(chance(2) and sc.after(seconds(), meddle) or node():every(seconds(), meddle, { times = 3 })) end,
  function() timers(node():on_tick(meddle, random(2))) end,
  function() timers(sc.task(task_body)) end,
  function() timers():cancel() end,
  function() coroutine.wrap(meddle)() end,
  function() sc.store.set("key", random(9)) end,
  function() collectgarbage(chance(20) and "collect" or "step") end,
}
sc.store.watch("key", meddle)

local function conclude()
  for _, stage in ipairs(stages) do
    for id = 1, 4 do
      if stage.alive then stage:inject("ended", { { id = id, x = 0, y = 0 } }) end
    end
  end
  for entry, claims in pairs(open_claims) do
    entry.handler.enabled = true -- a removed one stays false, and is owed nothing
    assert(not next(claims) or not entry.handler.enabled, "a claim that never ended")
  end
  for index = 1, #calls do assert(succeeded[index], "call " .. index .. " always failed") end
  assert(claim_count > 100, claim_count)
  print(("%d claims; the next random number is %d"):format(claim_count, random(0)))
  print "done"
end

sc.on("tick", function(tick)
  calls_left = tick < TICKS and CALLS_PER_TICK or 0
  while calls_left > CALLS_PER_TICK / 3 do meddle() end
  if tick == TICKS then conclude() end
end)
