-- ui.chart draws numbers as bars, a line or a pie, and glides to new ones.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"
local A = sc.actions

local RULES = {
  kind = { "bar", "line", "pie" }, values = "table", labels = "table", colors = "table", min = check.NUMBER,
  max = check.NUMBER, format = "function", font_size = check.SIZE, text_color = check.COLOR,
  seconds = check.SECONDS,
}
local MAX_VALUES = 1000

---What a drawing function is given.
---@class ui.ChartDrawing
---@field width number
---@field height number
---@field font_size number
---@field values number[] the values to draw now, which may be on their way to the targets
---@field targets number[] the values to print
---@field labels (string|number)[]
---@field min? number
---@field max? number
---@field format fun(value: number): string
---@field color fun(index: integer): sc.Color
---@field part fun(key: string, constructor: function, props: table): sc.AnyNode makes a node, or updates the last one
---@field text fun(key: string, text: string|number, props: table): sc.Label

---@param value number
---@return string
local function format_number(value) return (math.abs(value) >= 1000 and "%.0f" or "%.4g"):format(value) end

---Returns the range of the value axis, which includes `base` if that is given.
---@param drawing ui.ChartDrawing
---@param base? number
---@return number low, number high
local function value_range(drawing, base)
  local low, high = base or math.huge, base or -math.huge
  for _, value in ipairs(drawing.values) do low, high = math.min(low, value), math.max(high, value) end
  low, high = drawing.min or low, drawing.max or high
  return low, high > low and high or low + math.max(math.abs(low), 1)
end

---Writes labels along the bottom, leaving some out if they are too close.
---@param drawing ui.ChartDrawing
---@param first_x number
---@param step number
local function draw_axis_labels(drawing, first_x, step)
  local every = math.ceil(2.5 * drawing.font_size / math.max(step, 0.01))
  for index = 1, math.min(#drawing.labels, #drawing.values), every do
    local label = drawing.text("label " .. index, drawing.labels[index],
      { y = 0.7 * drawing.font_size, max_width = math.max(0.95 * every * step, 1), overflow = "shrink" })
    label.x = widget.clamp(first_x + (index - 1) * step, label.width / 2, drawing.width - label.width / 2)
  end
end

---@param drawing ui.ChartDrawing
local function draw_bars(drawing)
  local low, high = value_range(drawing, 0)
  local line, step = 1.5 * drawing.font_size, drawing.width / #drawing.values
  local bottom = (drawing.labels[1] and line or 0) + (low < 0 and line or 0)
  local span = math.max(drawing.height - line - bottom, 0)
  local function y_of(value) return bottom + span * (widget.clamp(value, low, high) - low) / (high - low) end
  for index, value in ipairs(drawing.values) do
    local x, base, top = (index - 0.5) * step, y_of(0), y_of(value)
    drawing.part("bar " .. index, sc.rect, { x = x, y = (base + top) / 2, width = 0.7 * step,
      height = math.max(math.abs(top - base), 4), color = drawing.color(index),
      corner_radius = math.min(theme.corner_radius / 2, 0.15 * step) })
    if step >= 1.5 * drawing.font_size then
      drawing.text("value " .. index, drawing.format(drawing.targets[index]),
        { x = x, y = top + (value < 0 and -line or line) / 2, max_width = step, overflow = "shrink" })
    end
  end
  draw_axis_labels(drawing, step / 2, step)
end

---@param drawing ui.ChartDrawing
local function draw_line(drawing)
  local low, high = value_range(drawing)
  local font_size, left = drawing.font_size, 0
  local bottom = drawing.labels[1] and 2.2 * font_size or font_size / 2
  local span = math.max(drawing.height - font_size / 2 - bottom, 0)
  for level = 0, 2 do
    local mark = drawing.text("mark " .. level, drawing.format(low + (high - low) * level / 2),
      { anchor_x = 0, y = bottom + span * level / 2, opacity = 170 })
    left = math.max(left, mark.width + font_size / 2)
  end
  local plot_width = math.max(drawing.width - left - font_size, 0)
  for level = 0, 2 do
    drawing.part("grid " .. level, sc.rect,
      { anchor_x = 0, x = left, y = bottom + span * level / 2, width = plot_width, height = 2, color = theme.raised })
  end
  local step, points = plot_width / math.max(#drawing.values - 1, 1), {}
  for index, value in ipairs(drawing.values) do
    points[index] = { left + (index - 1) * step, bottom + span * (widget.clamp(value, low, high) - low) / (high - low) }
  end
  drawing.part("line", sc.path,
    { points = points, stroke = font_size / 5, stroke_color = drawing.color(1), join = "round", cap = "round", z = 1 })
  drawing.part("last", sc.circle,
    { x = points[#points][1], y = points[#points][2], radius = font_size / 3, color = drawing.color(1), z = 1 })
  draw_axis_labels(drawing, left, step)
end

---@param drawing ui.ChartDrawing
local function draw_pie(drawing)
  local pie_width = drawing.labels[1] and math.min(drawing.width / 2, drawing.height) or drawing.width
  local ring = { x = pie_width / 2, y = drawing.height / 2, radius = math.min(pie_width, drawing.height) / 2 }
  local total, angle = 0, 0
  for _, value in ipairs(drawing.values) do total = total + value end
  local function draw_arc(key, color, sweep)
    drawing.part(key, sc.circle, { x = ring.x, y = ring.y, radius = ring.radius, filled = false,
      stroke = 0.45 * ring.radius, stroke_color = color, start_angle = angle, sweep = sweep })
  end
  if total == 0 then draw_arc("empty", theme.raised, 360) end
  local line = math.min(1.7 * drawing.font_size, drawing.height / #drawing.values)
  for index, value in ipairs(drawing.values) do
    local sweep = total > 0 and 360 * value / total or 0
    draw_arc("slice " .. index, drawing.color(index), sweep)
    angle = angle + sweep
    if drawing.labels[index] then
      local x, y = pie_width + line, ring.y + ((#drawing.values + 1) / 2 - index) * line
      drawing.part("key " .. index, sc.circle, { x = x, y = y, radius = 0.22 * line, color = drawing.color(index) })
      drawing.text("label " .. index, drawing.labels[index] .. "  " .. drawing.format(drawing.targets[index]),
        { anchor_x = 0, x = x + line / 2, y = y, font_size = math.max(line / 1.7, 1), overflow = "shrink",
          max_width = math.max(drawing.width - x - line / 2, 1) })
    end
  end
end

local DRAW = { bar = draw_bars, line = draw_line, pie = draw_pie }

---Returns the values as numbers. Text that spells a number will do, as it comes from sc.csv.
---@param values (number|string)[]
---@param kind string
---@return number[]
local function to_numbers(values, kind)
  if #check.list("values", values) > MAX_VALUES then error(("a chart has at most %d values"):format(MAX_VALUES)) end
  local numbers = {}
  for index = 1, #values do
    local number = values[index] and tonumber(values[index])
    if not number then error(("value %d is '%s', which is not a number"):format(index, values[index])) end
    numbers[index] = check.value("value " .. index, number, kind == "pie" and { min = 0 } or check.NUMBER)
  end
  return numbers
end

---@param options ui.ChartOptions
---@return ui.Chart
local function chart(options)
  local node = widget.make_panel(options, RULES)
  local kind, size, colors = options.kind or "bar", 6 * theme.control_height, options.colors or theme.palette
  check.colors("colors", colors)
  if options.min and options.max then check.range(options.min, options.max) end
  local parts, previous_parts = {}, {}
  local drawing = { font_size = options.font_size or theme.font_size, min = options.min, max = options.max,
    labels = check.list("labels", options.labels or {}), format = options.format or format_number,
    targets = to_numbers(options.values or {}, kind) }
  drawing.values = table.move(drawing.targets, 1, #drawing.targets, 1, {})

  function drawing.color(index) return colors[(index - 1) % #colors + 1] end
  function drawing.part(key, constructor, props)
    props.name = key
    parts[key] = previous_parts[key] and previous_parts[key]:set(props) or node:add(constructor(props))
    return parts[key]
  end
  function drawing.text(key, text, props)
    props.text, props.font, props.color = text, theme.font, options.text_color or theme.text
    props.font_size = props.font_size or drawing.font_size
    return drawing.part(key, sc.label, props)
  end

  local function draw()
    parts, previous_parts = {}, parts
    drawing.width, drawing.height = node.width, node.height
    if #drawing.values > 0 then DRAW[kind](drawing) end
    for key, part in pairs(previous_parts) do
      if not parts[key] then part:remove() end
    end
  end

  local function set_values(values)
    local from, targets = drawing.values, to_numbers(values, kind)
    local function show(_, progress)
      drawing.values = {}
      for index, target in ipairs(targets) do
        drawing.values[index] = target + ((from[index] or 0) - target) * (1 - progress)
      end
      draw()
    end
    drawing.targets = targets
    node:stop_tag "chart"
    -- A line is sent whole when it changes, so it jumps to its new values.
    local seconds = options.seconds or kind == "line" and 0 or 0.5
    show(node, seconds == 0 and 1 or 0)
    if seconds > 0 then node:run(A.ease(A.custom(seconds, show), "cubic_out"), "chart") end
  end

  node:extend {
    values = check.property("values", "table", function() return { table.unpack(drawing.targets) } end, set_values),
    labels = check.property("labels", "table", function() return drawing.labels end, function(labels)
      drawing.labels = check.list("it", labels)
      draw()
    end),
  }
  return widget.register_growing(node, options, {
    measure = function(available_width) return math.min(1.5 * size, available_width), size end,
    arrange = draw,
  })
end

return { chart = chart }
