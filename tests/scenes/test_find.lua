-- node:find gives the first match in tree order, whether it walks the tree or uses the index of names.
local sc = require "scenecast"
math.randomseed(1)

local function fits(node, top, parts)
  for i = #parts, 1, -1 do
    if node == top or node.name ~= parts[i] then return false end
    node = node.parent
  end
  return true
end

local function walk(node, top, parts)
  for _, child in ipairs(node:children()) do
    local found = fits(child, top, parts) and child or walk(child, top, parts)
    if found then return found end
  end
end

local function random_name() return math.random(3) == 1 and "common" or "n" .. math.random(150) end

local nodes, found = { sc.stage, sc.node { name = "detached" } }, 0
for _ = 1, 1500 do
  local node = nodes[math.random(#nodes)]
  if node.alive then
    local change = math.random(12)
    if change <= 8 or node == sc.stage then
      local parent = math.random(4) == 1 and sc.stage or node
      nodes[#nodes + 1] = parent:add(sc.node { name = random_name(), z = math.random(-1, 1) })
    elseif change == 9 then
      node.name = random_name()
    elseif change == 10 then
      sc.stage:add(node)
    elseif #node:children() < 2 then
      node:remove()
    end
    local sample, top = nodes[math.random(#nodes)], math.random(3) == 1 and node or sc.stage
    local parts = { sample.alive and sample.name or random_name() }
    if sample.alive and sample.parent and math.random(2) == 1 then table.insert(parts, 1, sample.parent.name) end
    if top.alive then
      local expected = walk(top, top, parts)
      assert(top:find(table.concat(parts, "/")) == expected, table.concat(parts, "/"))
      found = found + (expected and 1 or 0)
    end
  end
end
assert(found > 400, found)
print "done"
