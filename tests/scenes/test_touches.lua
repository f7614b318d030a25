local sc = require "scenecast"
local checks = require "checks"
local equal, near, fails = checks.equal, checks.near, checks.fails
local stage = sc.stage

local log = {}
local function heard()
  local text = table.concat(log, " ")
  log = {}
  return text
end

local function send(phase, x, y, id) stage:inject(phase, { { id = id or 0, x = x, y = y } }) end
local function tap(x, y)
  send("began", x, y)
  send("ended", x, y)
  return heard()
end

local function listen(node, name, events)
  local callbacks = {}
  for event in (events or "began"):gmatch "%S+" do
    callbacks[event] = function() log[#log + 1] = events and name .. "." .. event or name end
  end
  return node:on_touch(callbacks)
end

local function square(parent, x, y, props)
  return parent:add(sc.rect { x = x, y = y, width = 100, height = 100 }):set(props or {})
end

local cases = {}
local function case(body) cases[#cases + 1] = body end

case(function() -- the topmost node takes the touch, unless it declines
  local low, high = square(stage, 100, 100), square(stage, 150, 100)
  listen(low, "low")
  listen(high, "high")
  equal(tap(120, 100), "high")
  equal(tap(50, 50), "low") -- on its corner
  equal(tap(49.9, 50), "")
  low.z = 1
  equal(tap(120, 100), "low")
  listen(square(low, 50, 50, { z = -1 }), "under")
  equal(tap(120, 100), "low")
  square(stage, 100, 100, { z = 2 }):on_touch { began = function() return false end }
  equal(tap(120, 100), "low")
  low.visible = false
  equal(tap(120, 100), "high")
end)

case(function() -- shapes, turns and clips
  listen(stage:add(sc.circle { x = 100, y = 100, radius = 50 }), "circle")
  equal(tap(130, 130), "circle")
  equal(tap(145, 145), "")
  local window = square(stage, 500, 500, { clip = true, rotation = 45 })
  listen(square(window, 100, 50), "child")
  equal(tap(520, 480), "child")
  equal(tap(560, 440), "")
  window.clip = false
  equal(tap(560, 440), "child")
  window.scale = 0
  equal(tap(500, 500), "")
end)

case(function() -- nodes come last at priority 0
  listen(square(stage, 100, 100), "node")
  local handlers = {}
  for _, priority in ipairs { 1, 0, -1 } do
    handlers[#handlers + 1] = stage:add_touch_handler {
      priority = priority, began = function() log[#log + 1] = priority end }
  end
  equal(tap(100, 100), "-1 0 node")
  equal(tap(900, 100), "-1 0 1")
  for _, handler in ipairs(handlers) do handler:remove() end
end)

case(function() -- a tap, and a touch's fields
  local node, first = square(stage, 100, 100), nil
  listen(node, "n", "ended tap")
  equal(tap(100, 100), "n.ended n.tap")
  node:on_touch {
    began = function(_, touch) first = touch end,
    moved = function(_, touch) equal(touch, first) end,
  }
  send("began", 100, 100, 7)
  send("moved", 160, 110, 7)
  send("ended", 101, 102, 7)
  equal(heard(), "n.ended")
  local fields = { first.id, first.x, first.prev_y, first.start_x, first.dx, first.dy }
  equal(table.concat(fields, " "), "7 101 110 100 -59 -8")
  equal(first.client, nil)
end)

case(function() -- F11: every claim ends exactly once
  local node = square(stage, 100, 100)
  local handler = listen(node, "n", "began moved ended cancelled")
  send("began", 100, 100)
  equal(tap(100, 100), "n.began n.cancelled n.began n.ended") -- a repeated finger

  send("began", 100, 100)
  handler.enabled = false
  handler.enabled = true
  send("ended", 100, 100)
  equal(heard(), "n.began n.cancelled")

  send("began", 100, 100)
  node:detach()
  send("moved", 101, 100)
  send("ended", 100, 100)
  equal(heard(), "n.began n.cancelled")

  stage:add(node):on_touch { moved = function(_, touch) touch:cancel() end }
  send("began", 100, 100)
  send("moved", 101, 100)
  send("moved", 102, 100)
  send("ended", 100, 100)
  equal(heard(), "n.began n.moved n.cancelled")

  send("began", 100, 100)
  node:remove()
  send("ended", 100, 100)
  equal(heard(), "n.began")
end)

case(function() -- F13: many fingers
  listen(square(stage, 100, 100), "n")
  for id = 1, 200 do send("began", 100, 100, id) end
  equal(#log, 128)
  for id = 1, 200 do send("ended", 100, 100, id) end
  heard()
end)

case(function() -- dragging, pinching and turning, in a scaled parent
  local card = square(stage:add(sc.node { scale = 2 }), 200, 200)
  card:draggable {
    rotate = true, scale = { 0.5, 3 },
    grabbed = function() log[#log + 1] = "grabbed" end,
    released = function() log[#log + 1] = "released" end,
  }
  send("began", 360, 400, 1)
  send("moved", 460, 420, 1)
  near(card.x, 250)
  near(card.y, 210)
  send("began", 540, 420, 2)
  stage:inject("moved", { { id = 1, x = 500, y = 500 }, { id = 2, x = 500, y = 340 } })
  near(card.rotation, 90)
  near(card.scale, 2)
  near(card.x, 250)
  near(card.y, 210)
  send("moved", 500, -300, 2)
  near(card.scale, 3)
  send("ended", 500, 340, 2)
  near(card.scale, 2)
  equal(heard(), "grabbed")
  send("ended", 500, 500, 1)
  equal(heard(), "released")
end)

case(function() -- a flick glides, within its bounds
  local card = square(stage, 100, 100)
  card:draggable { inertia = true, bounds = { x = 0, y = 0, width = 1000, height = 150 } }
  send("began", 100, 100)
  for step = 1, 10 do
    sc.wait(1 / 60)
    send("moved", 100 + 10 * step, 100 + 10 * step)
  end
  equal(card.y, 150)
  send("ended", 200, 200)
  sc.wait(3)
  near(card.x, 200 + 600 * 0.35, 2)
  assert(card.y < 150 and card.y >= 0)

  send("began", card.x, card.y) -- held still before it is let go, it stays
  send("moved", 600, card.y)
  sc.wait(0.2)
  send("ended", 600, card.y)
  sc.wait(0.2)
  near(card.x, 600)
end)

case(function() -- a pinch is no tap, even for the finger that stays still
  square(stage, 100, 100):draggable { scale = { 1, 2 }, tap = function() log[#log + 1] = "tap" end }
  equal(tap(100, 100), "tap")
  send("began", 90, 100, 1)
  send("began", 110, 100, 2)
  send("moved", 150, 100, 2)
  send("ended", 150, 100, 2)
  send("ended", 90, 100, 1)
  equal(heard(), "")
  equal(tap(100, 100), "tap")
end)

case(function() -- each stage has its own injected fingers, which go with it
  listen(square(stage, 100, 100), "main", "began ended cancelled")
  send("began", 100, 100)
  for id = 0, 200 do
    local other = sc.new_stage {}
    listen(other, "other")
    other:inject("began", { { id = id, x = 1, y = 1 } })
    other:remove()
  end
  equal(#log, 202)
  heard()
  send("ended", 100, 100)
  equal(heard(), "main.ended")
end)

case(function() -- what a callback may leave waiting has a limit
  local handler = stage:add_touch_handler { priority = 1 }
  square(stage, 100, 100):on_touch { began = function()
    fails(function() while true do handler:set_priority(2) end end, "set_priority", "at most 10000")
    fails(function() while true do stage:add_touch_handler {}:remove() end end, "at most 10000")
    listen(square(stage, 300, 100), "n")
  end }
  tap(100, 100)
  equal(tap(300, 100), "n")
  handler:remove()
end)

case(function() -- the debug marks are drawn, but are not the script's
  listen(square(stage, 100, 100), "n")
  stage.debug = true
  sc.wait(0.05)
  equal(stage.debug, true)
  equal(#stage:children(), 1)
  equal(#stage:draw_order(), 1)
  equal(tap(100, 100), "n")
  stage.debug = false
end)

case(function()
  local node = square(stage, 0, 0)
  fails(function() node:on_touch { begin = print } end, "on_touch", "did you mean 'began'")
  fails(function() node:on_touch { began = 1 } end, "'began' must be a function")
  fails(function() node:draggable { scale = { 2, 1 } } end, "draggable", "min <= max")
  fails(function() node:draggable { bounds = { x = 1 } } end, "bounds.y")
  fails(function() node:draggable { bounds = { x = 0, y = 0, w = 1, h = 1 } } end, "draggable: bounds: no option named")
  fails(function() node:draggable { inertia = -1 } end, "draggable: inertia: expected")
  fails(function() stage:inject("began", { { id = 1, z = 1 } }) end, "inject: a touch: no option named 'z'")
  fails(function() stage:add_touch_handler { kind = "targetted" } end, "did you mean 'targeted'")
  fails(function() stage:inject("begun", {}) end, "inject", "did you mean 'began'")
  fails(function() stage:inject("began", { id = 1, x = 1, y = 1 }) end, "a list of")
  fails(function() send("began", 0 / 0, 0) end, "NaN")
  fails(function() node:inject("began", {}) end, "'inject'")
end)

sc.task(function()
  for _, body in ipairs(cases) do
    body()
    for _, child in ipairs(stage:children()) do child:remove() end
  end
  print "done"
end)
