local sc = require "scenecast"
local checks = require "checks"
local equal, near, fails = checks.equal, checks.near, checks.fails
local stage = sc.stage

do -- habits from elsewhere
  local parent, child = sc.node {}, sc.node {}
  fails(function() parent:add(child, 5) end, "'add'", "set child.z")
  fails(function() parent:add(child, sc.node {}) end, "one child")
  equal(child.parent, nil)
  equal(parent:add(assert(child, "a message")), child)
  fails(function() parent.add(child) end, "with a colon", "node:add(")
  fails(function() parent.remove() end, "node:remove(")
  fails(function() parent.set { x = 1 } end, "node:set(")
  fails(function() sc.stage.draw_order() end, "with a colon")
  fails(function() parent:add {} end, "#1 to 'add' (node expected, got table)")
  fails(function() sc.rect { x = "1" } end, "rect: x: expected a finite number")
  fails(function() sc.label { "Hello" } end, "label: each value", "name of a property")
  fails(function() sc.node { child } end, "parent:add(child)")
  fails(function() child.lives = 3 end, "no property or method named 'lives'", "node.data.lives")
  fails(function() sc.sound {}:play() end, "node.playing = true")
  fails(function() return sc.ui end, 'require "scenecast.ui"')
end

local function names(nodes)
  local list = {}
  for i, node in ipairs(nodes) do list[i] = node.name end
  return table.concat(list, " ")
end

do -- defaults and properties
  equal(stage.width, 1920)
  equal(stage.height, 1080)
  equal(table.concat(stage.background, ","), "0,0,0")
  local node = sc.circle { radius = 40, color = "#f80", scale = 2, scale_y = 3, data = { score = 7 } }
  equal(node.width, 80)
  equal(table.concat(node.color, ","), "255,136,0")
  equal(node.scale, 2)
  equal(node.scale_y, 3)
  equal(node.anchor_x, 0.5)
  equal(node.data.score, 7)
  equal(node.kind, "circle")
  equal(node:set { opacity = 300, color = { 1.9, -5, 3 }, x = 0.5 }, node)
  equal(node.opacity, 255)
  equal(table.concat(node.color, ","), "1,0,3")
  equal(node.x, 0.5)
end

do -- mistakes are named, and a set is all or nothing
  local node = sc.rect { x = 1 }
  fails(function() node.colour = "#fff" end, "'colour'", "did you mean 'color'")
  fails(function() return node.radius end, "rect", "'radius'")
  fails(function() return sc.rect { widht = 3 } end, "did you mean 'width'")
  fails(function() return sc.rect { radius = 3 } end, "'radius'")
  fails(function() return sc.rect { 1, 2 } end, "needs the name of a property")
  fails(function() return sc.circel end, "did you mean 'circle'")
  fails(function() node.x = "3" end, "x: expected a finite number, got a string")
  fails(function() node.x = 0 / 0 end, "NaN")
  fails(function() node.y = math.huge end, "infinity")
  fails(function() node.width = -1 end, "width", "0 or more")
  fails(function() node.visible = 1 end, "true or false")
  fails(function() node.color = "ff0000" end, "#rrggbb", "ff0000")
  fails(function() node.color = { 1, 2 } end, "three numbers")
  fails(function() node.name = "a/b" end, "'/'")
  fails(function() node.name = "\xff" end, "UTF-8")
  fails(function() node.frame = 1.5 end, "whole number")
  fails(function() node.alive = false end, "cannot be written")
  fails(function() node:set { x = 2, y = "far" } end, "y: expected")
  fails(function() sc.on("tik", print) end, "did you mean 'tick'")
  equal(node.x, 1)
end

do -- the tree and paint order
  local group = stage:add(sc.node { name = "group" })
  local a, b = group:add(sc.rect { name = "a" }), group:add(sc.rect { name = "b" })
  local c = group:add(sc.rect { name = "c", z = -1 })
  local inner = b:add(sc.rect { name = "a" })
  equal(names(stage:draw_order()), "c group a b a")
  a.z = 1
  equal(names(group:children()), "c b a")
  equal(stage:find "a", inner)
  equal(stage:find "group/a", a)
  equal(stage:find "b/a", inner)
  equal(b:find "b", nil)
  equal(stage:find "oup/a", nil)
  b.visible = false
  equal(names(stage:draw_order()), "c group a")
  equal(c:add(a).parent, c)
  fails(function() a:add(group) end, "cycle")
  fails(function() a:add(a) end, "cycle")
  fails(function() a:add(stage) end, "stage")
  fails(function() stage:remove() end, "main stage")

  inner.data.kept, inner.x = true, 12
  b:detach()
  equal(inner.stage, nil)
  equal(stage:find "b", nil)
  stage:add(b)
  equal(inner.stage, stage)
  equal(stage:find "b/a", inner)
  equal(inner.x, 12)
  equal(inner.data.kept, true)
  b:remove()
  group:remove()
  equal(inner.alive, false)
  inner:remove()
  stage:add(sc.rect {}):remove() -- reuses its place
  fails(function() return inner.x end, "removed")
  fails(function() stage:add(inner) end, "removed")
end

do -- transforms
  local parent = sc.rect { x = 100, y = 50, width = 40, height = 20, rotation = 90, scale = 2 }
  local child = parent:add(sc.node { x = 20, y = 20 })
  local x, y = child:to_world(0, 0)
  near(x, 120)
  near(y, 50)
  x, y = child:to_local(child:to_world(3, 4))
  near(x, 3)
  near(y, 4)
end

do -- depth
  local top = sc.node {}
  local node = top
  for _ = 1, 4096 do node = node:add(sc.node {}) end
  fails(function() node:add(sc.node {}) end, "4096")
  fails(function() stage:add(top) end, "4096")
  stage:add(top:children()[1])
  equal(#stage:draw_order(), 4096)
  stage:children()[1]:remove()
  equal(node.alive, false)
end

do -- what is collected, and what is not
  local seen = setmetatable({}, { __mode = "v" })
  local held
  local function make()
    seen.staged = stage:add(sc.rect { name = "staged", data = { mark = 1 } })
    seen.parent = sc.node { name = "parent" }
    held = seen.parent:add(sc.node {})
    local loose = sc.rect {}
    loose:on_touch { began = function() loose.x = 1 end }
    loose:add(sc.node {})
    seen.loose = loose
  end
  collectgarbage "stop"
  make()
  collectgarbage "restart"
  sc.after(0.1, function() collectgarbage() end)
  sc.after(0.2, function()
    equal(seen.loose, nil)
    equal(stage:find("staged").data.mark, 1)
    equal(held.parent.name, "parent")
    print "done"
  end)
end
