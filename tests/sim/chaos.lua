-- The simulation's scene: it edits itself at random until `calm` is set, and reports each claimed touch and its end to
-- the functions `claimed` and `ended`, which the simulation provides.
-- luacheck: globals calm claimed ended
local sc = require "scenecast"
local A = sc.actions
local random = math.random

local stages, nodes = {}, {}

local function pick(list) return list[random(#list)] end

local function began(touch)
  claimed(touch.id)
  local chance = random(24)
  if chance == 1 then touch.client:watch(pick(stages)) end
  if chance == 2 then sc.after(0.3, function() touch:cancel() end) end
  return true
end

local function over(touch) ended(touch.id) end

local function furnish(stage)
  stage:add_touch_handler { swallow = random(2) == 1, began = began, ended = over, cancelled = over }
  return stage
end

stages[1] = furnish(sc.stage)
stages[2] = furnish(sc.new_stage { name = "side", width = 800, height = 600 })
sc.screen("left", { width = 960 })
sc.screen("side", { stage = stages[2], rotate = 90, delay = 0.1 })
sc.grace = random(0, 6)

local function live_node()
  local index = random(math.max(#nodes, 1))
  if nodes[index] and not nodes[index].alive then table.remove(nodes, index) end
  return nodes[index] and nodes[index].alive and nodes[index]
end

local function add(parent)
  local make = pick { sc.rect, sc.circle, sc.node }
  nodes[#nodes + 1] = parent:add(make { x = random(800), y = random(600), z = random(-1, 1), name = "n" .. random(9) })
end

local node_edits = {
  function(node) if #nodes < 12 then add(node) end end,
  function(node) node:remove() end,
  function(node) node:detach() end,
  function(node) pick(stages):add(node) end,
  function(node) node:set { x = random() * 900, z = random(-2, 2), visible = random(3) > 1 } end,
  function(node) node:set { color = { random(255), 0, 9 }, name = "m" .. random(9), scale = random() * 3 } end,
  function(node) node:replace(A.move_by(random() * 2, random(-99, 99), 50), 1) end,
  function(node) node:replace(A.spawn(A.rotate_by(1, 200), A.fade_to(0.5, random(255))), 2) end,
}

local client_edits = {
  function(client) client:watch(pick(stages), { x = random(100), y = 0, width = 400, height = 300 }) end,
  function(client) client:watch(random(2) == 1 and pick(stages) or nil) end,
  function(client) client.screen = pick { "left", "side", "nowhere" } end,
  function(client) add(client.overlay) end,
  function(client) if random(4) == 1 then client:kick("for the test") end end,
  function(client) if not client.data.furnished then client.overlay:remove() end end,
  function() sc.screens.left.x = random(900) end,
  function() if stages[3] then table.remove(stages):remove() else stages[3] = sc.new_stage {} end end,
}

sc.on("join", function(client)
  client.data.furnished = random(2) == 1
  if client.data.furnished then add(furnish(client.overlay)) end
end)

sc.on("tick", function()
  if calm then return end
  local chance, node = random(30), live_node()
  if chance <= 2 and #nodes < 12 then
    add(pick(stages))
  elseif chance <= 10 and node then
    pick(node_edits)(node)
  elseif chance == 11 and #sc.clients() > 0 then
    pick(client_edits)(pick(sc.clients()))
  end
end)
