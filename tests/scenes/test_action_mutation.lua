-- Callbacks, timers and tasks that start, stop, finish, cancel, detach and remove one another at random, with the
-- collector running hard. No error may come of it, and every task that plays an action must hear of its end.
local sc = require "scenecast"
local equal = require("checks").equal
local A, random = sc.actions, math.random

math.randomseed(tonumber(sc.args[1]) or 1)
local NODES, TICKS, DEEDS_PER_TICK = 8, 60, 60
local nodes, runs, handles = {}, {}, {}
local allowance, playing, deed_count = 0, 0, 0
local meddle

local function pick(list) return list[random(#list)] end
local function seconds() return random(0, 3) / 50 end

local function any_node()
  local place = random(NODES)
  if not (nodes[place] and nodes[place].alive) then nodes[place] = sc.stage:add(sc.rect {}) end
  return nodes[place]
end

-- A function of its own each time, which only the action or the timer keeps alive.
local function callback()
  return function() meddle() end
end

local function any_action(depth)
  local kind = random(depth > 0 and 11 or 5)
  if kind == 1 then return A.call(callback()) end
  if kind == 2 then return A.custom(seconds(), callback()) end
  if kind == 3 then return A.move_by(seconds(), 1, 1) end
  if kind == 4 then return A.blink(seconds(), 2) end
  if kind == 5 then return A.sequence(A.delay(seconds()), A.remove_self(), A.call(callback())) end
  if kind == 6 then return A.spawn(any_action(depth - 1), any_action(depth - 1)) end
  if kind == 7 then return A.repeat_n(any_action(depth - 1), 2) end
  if kind == 8 then return A.ease(any_action(depth - 1), "elastic_out") end
  if kind == 9 then return A.targeted(any_node(), any_action(depth - 1)) end
  return A.sequence(any_action(depth - 1), any_action(depth - 1))
end

local function play()
  playing = playing + 1
  any_node():play(any_action(2))
  playing = playing - 1
  meddle()
end

local function wait()
  for _ = 1, 3 do
    sc.wait(seconds())
    meddle()
  end
end

local function remember(list, value) list[random(math.min(#list + 1, 12))] = value end

local deeds = {
  function(node) remember(runs, node:run(any_action(3), random(2))) end,
  function(node) remember(runs, node:replace(any_action(3), random(2))) end,
  function(node) remember(runs, node:run(A.forever(A.sequence(any_action(2), A.delay(0.01))))) end,
  function() sc.task(play) end,
  function() remember(handles, sc.task(wait)) end,
  function(node) remember(handles, node:every(seconds(), callback(), { times = 3 })) end,
  function(node) remember(handles, node:on_tick(callback(), random(3))) end,
  function() pick(handles):cancel() end,
  function() pick(runs):finish() end,
  function() pick(runs):stop() end,
  function(node) node[pick { "remove", "detach", "stop_all", "pause", "resume" }](node) end,
  function(node) sc.stage:add(node):resume() end,
  function() collectgarbage "step" end,
}

function meddle()
  for _ = 1, 2 do
    if allowance == 0 then return end
    allowance, deed_count = allowance - 1, deed_count + 1
    pick(deeds)(any_node())
  end
end

runs[1], handles[1] = any_node():run(A.show()), sc.after(0, meddle)
sc.on("tick", function(tick)
  if tick < TICKS then
    allowance = DEEDS_PER_TICK
    for _ = 1, 10 do meddle() end
  elseif tick == TICKS then
    allowance = 0
    for _, node in pairs(nodes) do node:remove() end
  elseif tick == TICKS + 3 then
    equal(playing, 0)
    assert(deed_count > TICKS * DEEDS_PER_TICK / 2, deed_count)
    print "done"
  end
end)
