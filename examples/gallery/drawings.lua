-- The gallery's drawings. Each entry fills the area of a card, whose origin is its middle, and keeps it moving.
local sc = require "scenecast"
local A = sc.actions
local presets = require "presets"

---@class gallery.Drawing
---@field name string
---@field fill fun(area: sc.Node)

---@type gallery.Drawing[]
local entries = {}

---@param name string
---@param fill fun(area: sc.Node)
local function drawing(name, fill) entries[#entries + 1] = { name = name, fill = fill } end

---Tweens a node's properties to other values and back, for ever.
---@param node sc.Node
---@param values table<string, number>
---@return sc.Node node
local function swing(node, values)
  local back = {}
  for name in pairs(values) do back[name] = node[name] end
  local there, home = A.ease(A.tween(1.6, values), "sine_in_out"), A.ease(A.tween(1.6, back), "sine_in_out")
  node:run(A.forever(A.sequence(there, home)))
  return node
end

---@param node sc.Node
---@return sc.Node node
local function spin(node)
  node:run(A.forever(A.rotate_by(8, 360)))
  return node
end

local BLUE, AMBER, GREEN, PINK = "#4fc3f7", "#ffb74d", "#81c784", "#f48fb1"
local SUNSET = { "#ffd54f", "#ec407a", "#5e35b1", angle = 135 }
local STAR = "M0 -38 L22 31 L-36 -12 H36 L-22 31 Z"
local HEART = "M0 -14 C14 -42 56 -14 0 33 C-56 -14 -14 -42 0 -14 Z"
local CHART = { { -76, -26 }, { -44, 14 }, { -14, -12 }, { 18, 28 }, { 46, 2 }, { 76, 24 } }

drawing("path, d", function(area)
  spin(area:add(sc.path { d = STAR, fill_rule = "evenodd", color = BLUE, stroke = 2, join = "round" }))
end)

drawing("smooth, trim", function(area)
  local line = area:add(sc.path { points = CHART, smooth = true, stroke = 6, stroke_color = AMBER, cap = "round" })
  swing(line, { trim_end = 0.05, y = -4 })
end)

drawing("cap, join", function(area)
  for i, ends in ipairs { { "butt", "miter" }, { "round", "round" }, { "square", "bevel" } } do
    swing(area:add(sc.path { x = 58 * i - 116, points = { { -15, -22 }, { 0, 16 }, { 15, -22 } }, stroke = 13,
      stroke_color = GREEN, cap = ends[1], join = ends[2] }), { stroke = 6, y = 4 })
  end
end)

drawing("dash", function(area)
  swing(area:add(sc.path { x = -44, d = HEART, filled = false, stroke = 3, dash = { 9, 5 } }),
    { trim_start = 0.6, rotation = -10 })
  area:add(sc.path { x = 44, d = HEART, filled = false, stroke = 5, stroke_color = PINK,
    dash = { 0, 9 }, cap = "round" })
end)

drawing("append", function(area)
  local pen = area:add(sc.circle { radius = 4 })
  ---@type sc.Node?
  local ink
  local function start()
    if ink then ink:remove() end
    ink = area:add(sc.path { z = -1, smooth = true, stroke = 7, stroke_color = "#4fc3f7a0", cap = "round" })
  end
  local write = A.custom(3, function(_, progress)
    pen:set { x = 130 * progress - 65 + 18 * math.sin(32 * progress), y = 26 * math.cos(32 * progress) }
    if ink then ink:append(pen.x, pen.y) end
  end)
  pen:run(A.forever(A.sequence(A.call(start), write)))
end)

drawing("arc, pie", function(area)
  swing(area:add(sc.circle { x = -44, radius = 34, filled = false, stroke = 10, cap = "round", sweep = 300,
    gradient = { BLUE, "#b39ddb" } }), { sweep = 30, rotation = 90 })
  swing(area:add(sc.circle { x = 44, radius = 34, color = AMBER, start_angle = 130, sweep = 280 }),
    { start_angle = 95, sweep = 350 })
end)

drawing("gradient", function(area)
  swing(area:add(sc.rect { x = -36, width = 90, height = 66, corner_radius = 12, gradient = SUNSET }), { width = 50 })
  area:add(sc.circle { x = 52, radius = 38, gradient = { "white", { 0.35, AMBER }, "transparent", radial = true } })
end)

drawing("shadow", function(area)
  area:add(sc.rect { width = 176, height = 78, corner_radius = 6, color = "#c9d6e8" })
  swing(area:add(sc.rect { width = 90, height = 40, corner_radius = 9, shadow = { blur = 12, y = -5 } }),
    { y = 6, rotation = 6 })
end)

drawing("markup", function(area)
  local markup = "A <b>carved</b> <span color='#ffb74d'>fox</span>, <i>by</i> <u>" .. sc.escape "<Ann>" .. "</u>"
  local label = sc.label { markup = markup, font_size = 19, max_width = 170, align = "center", line_height = 1.4 }
  swing(area:add(label), { y = 5 })
end)

drawing("outline", function(area)
  swing(area:add(sc.label { markup = "<b>GOAL</b>", font_size = 44, letter_spacing = 3, gradient = { "white", "gold" },
    stroke = 3, stroke_color = "#c62828", shadow = { blur = 14, color = "#ff7043" } }), { rotation = -8 })
end)

drawing("corner_radius", function(area)
  swing(area:add(sc.sprite { image = "dusk.png", width = 76, height = 76, fit = "cover", corner_radius = 38 }),
    { corner_radius = 4, rotation = 6 })
end)

drawing("slices", function(area)
  swing(area:add(sc.sprite { image = "bubble.png", width = 160, height = 70, slices = { 30, 16, 16, 26 } }),
    { width = 60, height = 50 })
end)

drawing("filter", function(area)
  for i, filter in ipairs { "smooth", "nearest" } do
    swing(area:add(sc.sprite { x = 90 * i - 135, image = "invader.png", scale = 6, filter = filter, color = GREEN }),
      { y = 8 })
  end
end)

---Adds three discs that overlap, in a group with the given properties.
---@param area sc.Node
---@param properties table
---@return sc.Node group
local function discs(area, properties)
  local group = area:add(sc.node(properties))
  for i, color in ipairs { "#ff5252", "#4caf50", "#448aff" } do
    local angle = i * 2 * math.pi / 3
    group:add(sc.circle { x = 14 * math.sin(angle), y = 14 * math.cos(angle), radius = 23, color = color })
  end
  return group
end

drawing("blend add", function(area) spin(discs(area, { blend = "add" })) end)
drawing("blend screen", function(area) spin(discs(area, { blend = "screen" })) end)
drawing("blend multiply", function(area)
  area:add(sc.rect { width = 176, height = 78, corner_radius = 6 })
  spin(discs(area, { blend = "multiply", opacity = 180 }))
end)

drawing("plain, flatten", function(area)
  swing(discs(area, { x = -44, opacity = 130 }), { opacity = 255 })
  swing(discs(area, { x = 44, opacity = 130, flatten = true }), { opacity = 255 })
end)

drawing("alpha", function(area)
  area:add(sc.sprite { image = "dusk.png", width = 176, height = 78, fit = "cover", corner_radius = 6 })
  local panel = area:add(sc.rect { x = -24, width = 100, height = 40, corner_radius = 20, color = "rgb(0 0 0 / 45%)" })
  swing(panel, { x = 24 }):add(sc.label { x = 50, y = 20, text = "opaque", font_size = 18 })
end)

drawing("mask", function(area)
  local window = area:add(sc.node {})
  window:add(sc.sprite { image = "dusk.png", width = 176, height = 78, fit = "cover" })
  window.mask = swing(sc.path { x = -40, d = HEART }, { x = 40 })
end)

drawing("soft mask", function(area)
  local window = area:add(sc.node {})
  swing(window:add(sc.label { x = 80, text = "fades out at both of its ends", font_size = 24 }), { x = -80 })
  window.mask = sc.rect { width = 180, height = 60,
    gradient = { "transparent", { 0.3, "white" }, { 0.7, "white" }, "transparent", angle = 90 } }
end)

drawing("confetti", function(area)
  local confetti = area:add(presets.confetti { x = -30, y = -36, scale = 0.25 })
  swing(confetti, { x = 30 })
  confetti:run(A.forever(A.sequence(A.call(function() confetti:burst(150) end), A.delay(1.2))))
end)
drawing("sparks", function(area) swing(area:add(presets.sparks { x = -40, y = 10, scale = 0.35 }), { x = 40 }) end)
drawing("snow", function(area) swing(area:add(presets.snow { x = -6, y = 50, scale = 0.5 }), { x = 6 }) end)
drawing("smoke", function(area) swing(area:add(presets.smoke { x = -30, y = -36, scale = 0.35 }), { x = 10 }) end)

return entries
