-- The gallery's actions. Positions are measured from the middle of a card.
local sc = require "scenecast"
local A = sc.actions

---@class gallery.Entry
---@field name string
---@field hue integer
---@field action? sc.Action
---@field stage? fun(area: sc.Node): sc.Action for an action that needs more nodes
---@field x? number
---@field y? number
---@field props? table
---@field traced? boolean

---@type gallery.Entry[]
local entries = {}

---@param hue integer
---@param shared table what the entries of this family have in common
---@return fun(name: string, action: sc.Action|function, props?: table)
local function family(hue, shared)
  return function(name, action, props)
    local entry = { name = name, hue = hue, props = props }
    for key, value in pairs(shared) do entry[key] = value end
    entry[type(action) == "function" and "stage" or "action"] = action
    entries[#entries + 1] = entry
  end
end

local path = family(1, { x = -66, y = -20, traced = true })
local zigzag = { { -66, -20 }, { -33, 22 }, { 0, -20 }, { 33, 22 }, { 66, -20 } }
local loop = { { 0, 0 }, { 84, 14 }, { 66, 42 }, { 48, 14 }, { 132, 0 } }
path("move_to", A.move_to(2, 66, 20))
path("move_by", A.move_by(2, 132, 0))
path("jump_to", A.jump_to(2, 66, 0, 30, 2))
path("jump_by", A.jump_by(2, 132, 0, 42, 3))
path("bezier_to", A.bezier_to(2, -50, 40, 50, 40, 66, -20))
path("bezier_by", A.bezier_by(2, 120, -10, 12, 50, 132, 40))
path("cardinal_to", A.cardinal_to(2, zigzag, -0.6))
path("cardinal_by", A.cardinal_by(2, loop, 0))
path("catmull_rom_to", A.catmull_rom_to(2, zigzag))
path("catmull_rom_by", A.catmull_rom_by(2, loop))

family(1, { x = -60, y = -20 })("along", function(area)
  local track = area:add(sc.path { d = "M-60 20 C-60 -50 0 -30 0 0 S60 40 60 -20", filled = false, stroke = 2.5,
    stroke_color = "#4a5f7e", dash = { 6, 5 }, z = -1 })
  return A.along(2, track, true)
end)

local shape = family(2, {})
shape("rotate_to", A.rotate_to(2, 270))
shape("rotate_by", A.rotate_by(2, 360))
shape("scale_to", A.scale_to(2, 2))
shape("scale_by", A.scale_by(2, 3, 0.6))
shape("skew_to", A.skew_to(2, 50, 0))
shape("skew_by", A.skew_by(2, 0, 40))
shape("tween", A.tween(2, { width = 140, height = 70, color = "#f06292" }))
shape("custom", A.custom(2, function(node, progress)
  node:set { x = 60 * math.sin(2 * math.pi * progress), y = 20 * math.sin(4 * math.pi * progress) }
end))

local look = family(3, {})
look("fade_in", A.fade_in(2), { opacity = 0 })
look("fade_out", A.fade_out(2))
look("fade_to", A.fade_to(2, 70))
look("tint_to", A.tint_to(2, 255, 112, 67))
look("tint_by", A.tint_by(2, -60, -40, 120))
look("blink", A.blink(2, 5))
look("animate", A.animate(4, 0.1, 5, true))

local instant = family(4, {})
---@param action sc.Action
---@return sc.Action
local function later(action) return A.sequence(A.delay(1), action) end
instant("show", later(A.show()), { visible = false })
instant("hide", later(A.hide()))
instant("toggle_visibility", A.repeat_n(A.sequence(A.delay(0.5), A.toggle_visibility()), 4))
instant("place", later(A.place(50, 0)), { x = -50 })
instant("flip_x", later(A.flip_x(true)))
instant("flip_y", later(A.flip_y(true)))
instant("remove_self", later(A.remove_self()))
instant("sound", later(A.sequence(A.sound("pop.wav", 0.15), A.scale_to(0.1, 1.5), A.scale_to(0.4, 1))))
instant("call", function(area)
  local counter, calls = area:add(sc.label { text = "0", font_size = 28, x = 30 }), 0
  return A.repeat_n(later(A.call(function()
    calls = calls + 1
    counter.text = tostring(calls % 100)
  end)), 2)
end, { x = -30 })

local composite = family(5, { x = -66 })
local across, hop = A.move_by(1, 132, 0), A.jump_by(0.5, 33, 0, 22, 1)
composite("delay", A.sequence(A.move_by(0.5, 66, 0), A.delay(1), A.move_by(0.5, 66, 0)))
composite("sequence", A.sequence(across, A.rotate_by(0.5, 180), A.scale_by(0.5, 0.5)))
composite("spawn", A.spawn(A.move_by(2, 132, 0), A.rotate_by(2, 720), A.scale_by(1, 1.4)))
composite("repeat_n", A.repeat_n(hop, 4))
composite("forever", A.forever(A.sequence(across, A.flip_x(true), A.reverse(across), A.flip_x(false))))
composite("speed", A.speed(A.forever(A.sequence(across, A.reverse(across))), 2.5))
composite("reverse", A.sequence(A.repeat_n(hop, 2), A.reverse(A.repeat_n(hop, 2))))
composite("reverse_time", A.reverse_time(A.spawn(A.move_to(2, 66, 0), A.scale_to(2, 0.3))))
composite("ease", A.ease(A.move_by(2, 132, 0), "bounce_out"))
composite("targeted", function(area)
  local other = area:add(sc.rect { x = 56, width = 34, height = 34, corner_radius = 6, color = "#dfe7f2" })
  return A.sequence(A.move_by(0.6, 84, 0), A.targeted(other, A.rotate_by(1.4, 360)))
end)

-- follow keeps its subject in the middle of the stage, so the subject is measured from there.
composite("follow", function(area)
  local middle = area:add(sc.node { x = -sc.stage.width / 2, y = -sc.stage.height / 2, z = -1 })
  local world = middle:add(sc.node {})
  for i = -4, 8 do world:add(sc.rect { x = 30 * i, y = -28, width = 16, height = 8 + i % 3 * 6, color = "#4a5f7e" }) end
  local hero = world:add(sc.node {})
  world:run(A.follow(hero))
  return A.targeted(hero, A.sequence(across, A.reverse(across)))
end, { x = 0 })

return entries
