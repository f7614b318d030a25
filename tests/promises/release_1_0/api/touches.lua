local sc = require "scenecast"
local is = require "check".is

local stage, log = sc.stage, {}

local function touch(phase, id, x, y) stage:inject(phase, { { id = id, x = x, y = y } }) end

local function heard(want)
  is(table.concat(log, " "), want)
  log = {}
end

-- Callbacks that log their phase, and then answer `claim`.
local function logging(options, mark, claim, ...)
  for _, phase in ipairs { "began", "moved", "ended", "cancelled", ... } do
    options[phase] = function()
      log[#log + 1] = mark .. phase
      return claim
    end
  end
  return options
end

local function stage_handlers()
  local first = stage:add_touch_handler(logging({ kind = "targeted", priority = 1, swallow = false }, "1", true))
  local second = stage:add_touch_handler(logging({ kind = "targeted", priority = 2 }, "2", true))
  local rest = stage:add_touch_handler(logging({ kind = "standard" }, "S"))
  touch("began", 1, 5, 5)
  touch("moved", 1, 6, 6)
  touch("ended", 1, 6, 6)
  heard "1began 2began 1moved 2moved 1ended 2ended"
  second:set_priority(0)
  touch("began", 1, 5, 5)
  second.enabled = false
  heard "2began 2cancelled"
  touch("cancelled", 1, 5, 5)
  log = {}
  touch("began", 2, 5, 5)
  touch("cancelled", 2, 5, 5)
  heard "1began Sbegan 1cancelled Scancelled"
  for _, handler in ipairs { first, second, rest } do handler:remove() end
end

local function fields()
  local last
  local handler = stage:add_touch_handler { kind = "standard", moved = function(touches) last = touches[1] end }
  touch("began", 7, 10, 20)
  touch("moved", 7, 11, 22)
  touch("moved", 7, 14, 26)
  is(last, { id = 7, x = 14, y = 26, prev_x = 11, prev_y = 22, start_x = 10, start_y = 20, dx = 3, dy = 4 })
  is(last.client, nil)
  touch("ended", 7, 14, 26)
  handler:remove()
end

local function node_handlers()
  local under = stage:add(sc.rect { x = 100, y = 100, width = 100, height = 100 })
  local over = stage:add(sc.circle { x = 100, y = 100, radius = 50 })
  under:on_touch(logging({}, "U", nil, "tap"))
  local passing = over:on_touch(logging({}, "O", false))
  touch("began", 1, 100, 100)
  touch("ended", 1, 100, 100)
  heard "Obegan Ubegan Uended Utap"
  passing:remove()
  over:on_touch(logging({}, "O")).enabled = true
  touch("began", 1, 100, 100)
  touch("cancelled", 1, 100, 100)
  heard "Obegan Ocancelled"

  over:remove()
  under:on_touch { began = function(node, finger)
    is(node, under)
    finger:cancel()
  end, cancelled = function() log = { "let go" } end }
  touch("began", 1, 100, 100)
  assert(log[1] == "let go")
  log = {}
  touch("ended", 1, 100, 100)
  heard ""
  under:remove()
end

local function dragging()
  local card = stage:add(sc.rect { x = 500, y = 500, width = 200, height = 200 })
  card:draggable {
    rotate = true, scale = { 0.5, 1.5 }, inertia = false, bounds = { x = 0, y = 0, width = 600, height = 600 },
    grabbed = function() log[#log + 1] = "grabbed" end, released = function() log[#log + 1] = "released" end,
  }
  stage:inject("began", { { id = 1, x = 450, y = 500 }, { id = 2, x = 550, y = 500 } })
  stage:inject("moved", { { id = 1, x = 500, y = 600 }, { id = 2, x = 500, y = 400 } })
  is(card, { rotation = 90, scale = 1.5 })
  stage:inject("ended", { { id = 1, x = 500, y = 600 }, { id = 2, x = 500, y = 400 } })
  heard "grabbed released"
  touch("began", 3, card.x, card.y)
  touch("moved", 3, 900, 300)
  touch("ended", 3, 900, 300)
  is(card, { x = 600, y = 300 })
end

return function()
  stage_handlers()
  fields()
  node_handlers()
  dragging()
  stage.debug = true
  is(stage.debug, true)
  stage.debug = false
end
