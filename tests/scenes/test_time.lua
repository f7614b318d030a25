-- Timers, tick callbacks and tasks.
local sc = require "scenecast"
local checks = require "checks"
local A, equal, near = sc.actions, checks.equal, checks.near

local function rect() return sc.stage:add(sc.rect {}) end
local function ticks(count) for _ = 1, count do sc.wait(0) end end

-- Returns a function that notes a word, or else the tick counted from now, and one that gives the notes.
local function diary()
  local began, notes = sc.tick, {}
  return function(word) notes[#notes + 1] = word or sc.tick - began end, function() return table.concat(notes, " ") end
end

local tests = {}

function tests.times_and_delay()
  local note, notes = diary()
  local timer = sc.every(0.1, note, { times = 3, delay = 0.05 })
  sc.every(0.2, note, { times = 2, delay = 0 })
  ticks(14)
  equal(timer.done, false)
  ticks(10)
  equal(timer.done, true)
  equal(notes(), "1 3 9 12 15")
end

function tests.a_new_interval_keeps_the_time_waited()
  local note, notes = diary()
  local timer = sc.every(1, note)
  ticks(4)
  timer.interval = 0.1
  equal(timer.interval, 0.1)
  ticks(9)
  timer:cancel()
  timer:cancel()
  ticks(9)
  equal(notes(), "6 12")
end

function tests.a_timer_that_a_timer_makes_loses_no_tick()
  local note, notes = diary()
  sc.after(0.05, function() sc.after(0.05, note) end)
  ticks(9)
  equal(notes(), "6")
end

function tests.the_timers_of_a_node_pause_and_die_with_it()
  local note, notes = diary()
  local node, calls = rect(), 0
  local timer, ticker = node:every(0.05, note), node:on_tick(function() calls = calls + 1 end)
  ticks(4)
  node:pause()
  ticks(10)
  node:resume()
  ticks(3)
  node:detach()
  ticks(10)
  sc.stage:add(node)
  ticks(3)
  node:remove()
  equal(timer.done and ticker.done, true)
  ticks(5)
  equal(notes(), "3 16 29")
  equal(calls, 10)
end

function tests.tick_callbacks_go_by_priority_then_by_age()
  local note, notes = diary()
  local handles = {}
  for word, priority in ("c0 a-1 d0 e7 b-0.5"):gmatch "(%a)(%S+)" do
    handles[word] = sc.on("tick", function()
      note(word)
      handles[word]:cancel()
      if word == "a" then handles.late = sc.on("tick", function() note "late" handles.late:cancel() end, 1) end
      if word == "b" then handles.d:cancel() end
    end, tonumber(priority))
  end
  ticks(3)
  equal(notes(), "a b c e late")
end

function tests.time_scale()
  local note, notes = diary()
  local began = sc.time
  sc.time_scale = 0
  sc.after(0.1, note)
  local handle = sc.on("tick", function(tick, dt)
    equal(tick, sc.tick)
    if dt == 0 then note "still" end
  end)
  ticks(2)
  sc.time_scale = 2
  ticks(4)
  near(sc.time - began, 7 / 60)
  sc.time_scale = 1
  handle:cancel()
  equal(notes(), "still still 5")
  near(sc.now(), os.time(), 5)
end

function tests.f10_a_loop_of_waits_loses_no_time()
  local began = sc.tick
  for _ = 1, 40 do sc.wait(0.025) end
  equal(sc.tick - began, 60)
end

function tests.plays_follow_one_another_without_a_gap()
  local node = rect()
  equal(node:play(A.show()), true)
  local began = sc.tick
  for _ = 1, 3 do node:play(A.move_by(0.1, 10, 0)) end
  equal(sc.tick - began, 18)
end

function tests.a_play_that_is_cut_short_returns_false()
  for _, cut in ipairs { "stop_all", "remove" } do
    local node = rect()
    sc.after(0.05, function() node[cut](node) end)
    equal(node:play(A.forever(A.delay(1))), false)
  end
end

function tests.cancel()
  local note, notes = diary()
  local node = rect()
  local waiting = sc.task(function(word) note(word) sc.wait(0.05) note "woken" end, "begun")
  local playing = sc.task(function() node:play(A.delay(0.05)) note "played" end)
  local itself
  itself = sc.task(function() sc.wait(0) itself:cancel() note "cancelled" sc.wait(0) note "beyond" end)
  sc.task(function() coroutine.yield() note "yielded" end)
  equal(waiting.done, false)
  waiting:cancel()
  playing:cancel()
  equal(node.running, 0)
  collectgarbage()
  ticks(9)
  equal(waiting.done and playing.done and itself.done, true)
  equal(notes(), "begun cancelled yielded")
end

sc.task(function()
  for _, test in pairs(tests) do
    ticks(1)
    test()
  end
  print "done"
end)
