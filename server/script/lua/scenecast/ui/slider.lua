-- ui.slider chooses a number in a range.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"

local RULES = {
  value = check.NUMBER, min = check.NUMBER, max = check.NUMBER, step = { min = 1e-9 }, color = check.COLOR,
  enabled = "boolean", change = "function", released = "function",
}

---@param options ui.SliderOptions
---@return ui.Slider
local function slider(options)
  local node = widget.make_node(sc.node, options, RULES)
  local min, max, step, height = options.min or 0, options.max or 1, options.step, theme.control_height
  check.range(min, max)
  local radius, thickness = 0.3 * height, 0.15 * height
  local track = node:add(sc.rect { x = radius, anchor_x = 0, height = thickness, corner_radius = thickness / 2,
    color = theme.raised })
  local filled = track:add(sc.rect { anchor_x = 0, anchor_y = 0, height = thickness, corner_radius = thickness / 2,
    color = options.color or theme.accent })
  local knob = track:add(sc.circle { y = thickness / 2, radius = radius, stroke = 3, stroke_color = filled.color })

  local value
  local function set_value(wanted)
    if step then wanted = tonumber(("%.15g"):format(min + math.floor((wanted - min) / step + 0.5) * step)) end
    value = widget.clamp(wanted, min, max)
    knob.x = track.width * (value - min) / (max - min)
    filled.width = knob.x
  end
  set_value(options.value or min)

  widget.add_enabled(node, options)
  widget.follow_finger(node, {
    move = function(x, _, touch)
      local before = value
      set_value(min + (max - min) * widget.clamp((x - radius) / track.width, 0, 1))
      if value ~= before and options.change then options.change(node, value, touch) end
    end,
    release = function(touch)
      if options.released then options.released(node, value, touch) end
    end,
  })
  node:extend { value = check.property("value", check.NUMBER, function() return value end, set_value) }
  return widget.register(node, options, {
    measure = function(available_width) return math.min(6 * height, available_width), height end,
    arrange = function(width, given_height)
      track:set { width = math.max(width - 2 * radius, 1), y = given_height / 2 }
      set_value(value)
    end,
  })
end

return { slider = slider }
