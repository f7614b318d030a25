-- The standard workload: sibling rects that move for ever, each with its own numbers.
--
--   scenecast-server tests/bench/swarm.lua -- NODES [stop-go | jitter | mostly-still] [RATE]
local sc = require "scenecast"
local A = sc.actions

local count, variant = tonumber(sc.args[1] or 1000), sc.args[2] or "swarm"
assert(({ swarm = 1, ["stop-go"] = 1, jitter = 1, ["mostly-still"] = 1 })[variant], "no variant named " .. variant)

if sc.args[3] then sc.rate = tonumber(sc.args[3]) end

local state = 1
local function random() -- Park-Miller, which is exact in C, Lua and JavaScript alike
  state = state * 48271 % 2147483647
  return state / 2147483647
end

local function offset() return 600 * random() - 300 end

-- The way out and the way back, for each of the four kinds of motion.
local function legs(kind, d, dx, dy, ax, ay, bx, by)
  if kind == 2 then
    local curve, turn = A.bezier_by(d, ax, ay, bx, by, dx, dy), A.rotate_by(d, 360)
    return A.spawn(curve, turn), A.spawn(A.reverse(curve), turn)
  elseif kind == 3 then
    local jump, grow = A.jump_by(d, dx, dy, 80, 2), A.scale_by(d, 1.5)
    return A.spawn(jump, grow, A.fade_to(d, 64)), A.spawn(A.reverse(jump), A.reverse(grow), A.fade_to(d, 255))
  end
  local move = A.move_by(d, dx, dy)
  if kind == 1 then move = A.ease(move, "sine_in_out") end
  return move, A.reverse(move)
end

local nodes = {}
for i = 0, count - 1 do
  local x, y, d = 1920 * random(), 1080 * random(), 1 + 3 * random()
  local out, back = legs(i % 4, d, offset(), offset(), offset(), offset(), offset(), offset())
  local node = sc.stage:add(sc.rect { x = x, y = y, width = 32, height = 32 })
  if variant == "jitter" then
    nodes[i + 1] = node
  elseif variant == "stop-go" then
    node:run(A.forever(A.sequence(out, A.delay(d), back, A.delay(d))))
  elseif variant == "swarm" or i % 400 < 4 then
    node:run(A.forever(A.sequence(out, back)))
  end
end

if variant == "jitter" then
  sc.on("tick", function(tick)
    if tick == 0 then return end
    for _, node in ipairs(nodes) do
      node.x = node.x + (4 * random() - 2)
      node.y = node.y + (4 * random() - 2)
    end
  end)
end
