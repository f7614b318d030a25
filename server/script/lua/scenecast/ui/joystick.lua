-- ui.joystick is a round pad whose knob follows a finger and springs back.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"
local A = sc.actions

local RULES = { color = check.COLOR, dead_zone = { min = 0, max = 0.9 }, enabled = "boolean", change = "function" }
local KNOB_SHARE = 0.4 -- The knob's radius is this share of the pad's.

---@param options ui.JoystickOptions
---@return ui.Joystick
local function joystick(options)
  local node = widget.make_node(sc.node, options, RULES)
  local size, dead_zone = 4.5 * theme.control_height, options.dead_zone or 0.1
  local pad = node:add(sc.circle { color = theme.surface, stroke = 4, stroke_color = theme.raised })
  local center = node:add(sc.node {})
  local knob = center:add(sc.circle { color = options.color or theme.accent })
  local value_x, value_y = 0, 0

  local function set_value(x, y, touch)
    if x == value_x and y == value_y then return end
    value_x, value_y = x, y
    if options.change then options.change(node, x, y, touch) end
  end
  widget.add_enabled(node, options)
  widget.follow_finger(node, {
    move = function(x, y, touch)
      local reach = math.max(pad.radius - knob.radius, 1)
      x, y = (x - center.x) / reach, (y - center.y) / reach
      local distance = math.sqrt(x * x + y * y)
      if distance > 1 then x, y = x / distance, y / distance end
      knob:stop_all()
      knob:set { x = x * reach, y = y * reach }
      if distance < dead_zone then x, y = 0, 0 end
      set_value(x, y, touch)
    end,
    release = function(touch)
      knob:run(A.ease(A.move_to(0.2, 0, 0), "back_out"))
      set_value(0, 0, touch)
    end,
  })
  node:extend { value_x = { get = function() return value_x end }, value_y = { get = function() return value_y end } }
  return widget.register(node, options, {
    stretches = options.grow ~= nil, -- A pad that grows does so in both directions.
    measure = function(available_width) return math.min(size, available_width), math.min(size, available_width) end,
    arrange = function(width, height)
      pad:set { x = width / 2, y = height / 2, radius = math.min(width, height) / 2 }
      center:set { x = pad.x, y = pad.y }
      knob.radius = KNOB_SHARE * pad.radius
    end,
  })
end

return { joystick = joystick }
