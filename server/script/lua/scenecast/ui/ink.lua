-- ui.ink is a pad to draw on with a finger. Each stroke is a path, and a child of the pad, so ink:clear() wipes it.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"

local RULES = {
  pen_color = check.COLOR, pen_width = { min = 0.1, max = 1000 }, max_points = { min = 1, max = 100000, whole = true },
  strokes = "table", enabled = "boolean", change = "function",
}
local UNITS = 1000 -- Strokes are measured in thousandths of the pad's shorter side, from its centre.
local MIN_STEP = 4 -- A finger must move this many units to add a point.
local MAX_STROKES = 500

---@param options ui.InkOptions
---@return ui.Ink
local function ink(options)
  local node = widget.make_node(sc.rect, options, RULES, { clip = true, corner_radius = theme.corner_radius })
  local max_points, size = options.max_points or 5000, 7 * theme.control_height
  local settings = { pen_color = options.pen_color or "#151a24", pen_width = options.pen_width or 14,
    enabled = options.enabled ~= false }

  local function paths()
    local found = {}
    for _, child in ipairs(node:children()) do
      if child.kind == "path" then found[#found + 1] = child end
    end
    return found
  end
  local function scale() return math.max(math.min(node.width, node.height), 1) / UNITS end
  local function place(path) return path:set { x = node.width / 2, y = node.height / 2, scale = scale() } end
  local function make_path(stroke)
    return place(sc.path { points = stroke.points, stroke = stroke.width or settings.pen_width, cap = "round",
      stroke_color = stroke.color or settings.pen_color, join = "round", smooth = true,
      data = { points = #stroke.points } })
  end

  local function get_strokes()
    local strokes = {}
    for index, path in ipairs(paths()) do
      strokes[index] = { points = path.points, color = path.stroke_color, width = path.stroke }
    end
    return strokes
  end
  local function set_strokes(strokes)
    local made = {}
    for index, stroke in ipairs(check.list("strokes", strokes)) do
      made[index] = make_path(type(stroke) == "table" and stroke.points and stroke or error "a stroke needs points")
    end
    for _, path in ipairs(paths()) do path:remove() end
    for _, path in ipairs(made) do node:add(path) end
  end
  set_strokes(options.strokes or {})

  local drawing, last_x, last_y, spare_points
  local function begin_stroke(x, y)
    local existing = paths()
    spare_points = max_points
    for _, path in ipairs(existing) do spare_points = spare_points - (path.data.points or 0) end
    if spare_points < 2 or #existing >= MAX_STROKES then return nil end
    last_x, last_y, spare_points = x, y, spare_points - 2
    return node:add(make_path { points = { { x, y }, { x + 0.125, y } } }) -- Two points make a tap leave a dot.
  end
  widget.follow_finger(node, {
    move = function(x, y, _, first)
      x = math.floor((widget.clamp(x, 0, node.width) - node.width / 2) / scale() + 0.5)
      y = math.floor((widget.clamp(y, 0, node.height) - node.height / 2) / scale() + 0.5)
      if first then
        drawing = begin_stroke(x, y)
      elseif drawing and drawing.alive and spare_points > 0 then
        if math.abs(x - last_x) + math.abs(y - last_y) < MIN_STEP then return end
        drawing:append(x, y)
        last_x, last_y, spare_points, drawing.data.points = x, y, spare_points - 1, drawing.data.points + 1
      end
    end,
    release = function(touch)
      if drawing and drawing.alive and options.change then options.change(node, touch) end
    end,
  })

  local members = {
    strokes = check.property("strokes", "table", get_strokes, set_strokes),
    undo = function()
      local last = table.remove(paths())
      if last then last:remove() end
    end,
  }
  for name in pairs(settings) do
    members[name] = check.property(name, RULES[name], function() return settings[name] end,
      function(value) settings[name] = value end)
  end
  return widget.register(node:extend(members), options, {
    stretches = options.grow ~= nil, -- A pad that grows does so in both directions.
    measure = function(available_width) return math.min(size, available_width), math.min(size, available_width) end,
    arrange = function()
      for _, path in ipairs(paths()) do place(path) end
    end,
  })
end

return { ink = ink }
