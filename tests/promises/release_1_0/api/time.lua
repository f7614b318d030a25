local sc = require "scenecast"
local A, is = sc.actions, require "check".is

local function timers()
  local began, fired = sc.time, {}
  local function note(name) return function() fired[#fired + 1] = name end end
  local once = sc.after(0.5, note "after")
  local thrice = sc.every(0.4, note "every", { times = 3, delay = 0.2 })
  sc.after(0.1, note "cancelled"):cancel()
  local slow = sc.every(10, note "hurried", { times = 1 })
  sc.wait(0.7)
  slow.interval = 0.8
  sc.wait(0.8)
  is(fired, { "every", "after", "every", "hurried", "every" })
  is({ once.done, thrice.done, thrice.interval }, { true, true, 0.4 })
  assert(math.abs(sc.time - began - 1.5) < 0.05 and math.abs(sc.now() - os.time()) < 600)
end

local function node_timers()
  local node, counts = sc.stage:add(sc.node {}), { 0, 0, 0 }
  local function count(i) return function() counts[i] = counts[i] + 1 end end
  node:after(0.1, count(1))
  node:every(0.1, count(2), { times = 2 })
  node:on_tick(count(3), 1)
  node:pause()
  sc.wait(0.5)
  is(counts, { 0, 0, 0 })
  node:resume()
  sc.wait(0.5)
  node:remove()
  local ticks = counts[3]
  sc.wait(0.1)
  is(counts, { 1, 2, ticks })
  assert(ticks >= 29 and ticks <= 31)
end

local function ticks()
  local order, frozen = {}, 0
  local late = sc.on("tick", function(tick, dt)
    is(tick, sc.tick)
    order[#order + 1] = "late"
    if dt == 0 then frozen = frozen + 1 else is(dt, 1 / 60) end
    if frozen == 3 then sc.time_scale = 1 end
  end, 5)
  local early = sc.on("tick", function() order[#order + 1] = "early" end, -5)
  sc.time_scale = 0
  sc.wait(0.1)
  early:cancel()
  late:cancel()
  is({ order[1], order[2], frozen, late.done }, { "early", "late", 3, true })
end

local function tasks()
  local node, got = sc.stage:add(sc.node {}), {}
  is(sc.task(function(...) got = { ... } end, 1, 2).done, true)
  is(got, { 1, 2 })
  local task = sc.task(function()
    node:play(A.delay(0.1))
    error "a cancelled task went on"
  end)
  task:cancel()
  is({ task.done, node.running }, { true, 0 })
  is(node:play(A.delay(0.2)), true)
  sc.after(0.1, function() node:stop_tag "long" end)
  is(node:play(A.delay(9), "long"), false)
end

return function()
  timers()
  node_timers()
  ticks()
  tasks()
end
