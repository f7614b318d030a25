-- A node takes over a touch that its descendant holds, and the wheel finds the node under the pointer.
local sc = require "scenecast"
local stage = sc.stage

local heard = {}

local function expect(wanted)
  local got = table.concat(heard, ", ")
  assert(got == wanted, ("expected '%s', got '%s'"):format(wanted, got))
  heard = {}
end

local function box(parent, name, callbacks)
  local node = parent:add(sc.node { width = 400, height = 400, anchor_x = 0, anchor_y = 0 })
  for _, event in ipairs { "began", "moved", "ended", "cancelled", "tap" } do
    callbacks[event] = callbacks[event] or function() heard[#heard + 1] = name .. " " .. event end
  end
  return node, node:on_touch(callbacks)
end

local function finger(phase, x, y) stage:inject(phase, { { id = 1, x = x, y = y } }) end

local outer = box(stage, "outer", { intercept = function(_, touch) return touch.x > 200 end })
local inner, inner_handler = box(outer, "inner", { intercept = function(_, touch) return touch.y > 105 or nil end })
box(inner, "button", {})

finger("began", 100, 100)
finger("moved", 100, 102)
finger("ended", 100, 102)
expect "button began, button moved, button ended, button tap"

-- A touch that is taken over is no tap, even within the slop.
finger("began", 100, 100)
finger("moved", 100, 110)
finger("ended", 100, 110)
expect "button began, button cancelled, inner moved, inner ended"

-- The nearest ancestor is asked first, and the outer one may take the touch from it in turn.
finger("began", 100, 100)
finger("moved", 300, 110)
finger("moved", 310, 110)
finger("cancelled", 310, 110)
expect "button began, button cancelled, inner moved, inner cancelled, outer moved, outer cancelled"

inner_handler.enabled = false
finger("began", 100, 100)
finger("moved", 100, 150)
finger("ended", 100, 150)
expect "button began, button moved, button ended"
outer:remove()

local doomed = box(stage, "doomed", { intercept = function(node) node:remove() return true end })
box(doomed, "button", {})
finger("began", 100, 100)
finger("moved", 100, 150)
finger("ended", 100, 150)
expect "button began"

local function hear_wheel(name, result)
  return function(_, wheel)
    heard[#heard + 1] = ("%s %d %d at %d %d"):format(name, wheel.dx, wheel.dy, wheel.x, wheel.y)
    return result
  end
end

stage:on_touch { wheel = hear_wheel "stage" }
local list = box(stage, "list", { wheel = hear_wheel "list" })
box(list, "button", {})
stage:add(sc.rect { x = 100, y = 100, width = 50, height = 50 }):on_touch { wheel = hear_wheel("dial", false) }

stage:inject("wheel", { x = 100, y = 100, dy = 30 })
expect "dial 0 30 at 100 100, list 0 30 at 100 100"
stage:inject("wheel", { x = 900, y = 100, dx = -5 })
expect "stage -5 0 at 900 100"

-- The dial has only a wheel callback, so a touch passes through it.
finger("began", 100, 100)
finger("cancelled", 100, 100)
expect "button began, button cancelled"

print "done"
