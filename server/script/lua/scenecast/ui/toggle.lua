-- ui.toggle is a switch, with a caption to its left.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"
local A = sc.actions

local RULES = { text = check.TEXT, value = "boolean", color = check.COLOR, enabled = "boolean", change = "function" }

---@param options ui.ToggleOptions
---@return ui.Toggle
local function toggle(options)
  local node = widget.make_node(sc.node, options, RULES)
  local height, gap, value = theme.control_height, theme.gap, options.value == true
  local colors = { [true] = options.color or theme.accent, [false] = theme.raised }
  local caption = node:add(sc.label { text = options.text or "", font = theme.font, font_size = theme.font_size,
    color = theme.text, anchor_x = 0 })
  local track = node:add(sc.rect { width = 1.2 * height, height = 0.68 * height, corner_radius = 0.34 * height,
    color = colors[value], anchor_x = 1 })
  local function knob_x() return value and track.width - track.height / 2 or track.height / 2 end
  local knob = track:add(sc.circle { radius = 0.4 * track.height, x = knob_x(), y = track.height / 2 })

  local function set_value(new_value)
    value = new_value
    knob:replace(A.ease(A.tween(0.15, { x = knob_x() }), "sine_out"), "switch")
    track:replace(A.tween(0.15, { color = colors[value] }), "switch")
  end
  widget.add_enabled(node, options)
  node:on_touch {
    tap = function(_, touch)
      if not node.enabled then return end
      set_value(not value)
      if options.change then options.change(node, value, touch) end
    end,
  }
  node:extend {
    value = check.property("value", "boolean", function() return value end, set_value),
    text = widget.caption_property(node, caption),
  }

  local function measure(available_width)
    local text_width, text_height = widget.measure(caption, available_width - track.width - gap)
    return track.width + (caption.text ~= "" and text_width + gap or 0), math.max(height, text_height)
  end
  return widget.register(node, options, {
    measure = measure,
    arrange = function(width, given_height)
      measure(width + 1)
      caption.y = given_height / 2
      track:set { x = width, y = given_height / 2 }
    end,
  })
end

return { toggle = toggle }
