-- This module makes a node a widget, which is a node that takes part in layout.
--
-- Layout has two steps. Measuring asks a widget how large it would like to be, and placing gives it a box, in which it
-- arranges its parts. A container measures and places its children, so a change lays out the outermost container again.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"

local widget = {}

local DISABLED_OPACITY = 100

---@class ui.Behaviour
---@field measure fun(available_width: number): number, number returns the size that the widget would like
---@field arrange fun(width: number, height: number) positions the widget's parts in its box
---@field container? boolean it measures and places its children
---@field stretches? boolean it takes all the space across a row or a column, and all of a stage that it is added to
---@field grows? true|"width" it also takes the spare space along a row or a column, or with "width" only along a row

---@class ui.State: ui.Behaviour
---@field width? number the width that the scene asked for
---@field height? number
---@field placed_width? number the width that layout last gave it
---@field placed_height? number
---@field grow? number
---@field fill? boolean
---@field snapshot? string what its layout depended on when it was last placed

---@type table<sc.Node, ui.State>
local states = setmetatable({}, { __mode = "k" })

-- This table holds the `max_width` that layout gave each label, to tell it from one that the scene gave.
---@type table<sc.Node, number>
local wrap_widths = setmetatable({}, { __mode = "k" })

-- A scroll view leaves these touches alone, because a slider, a joystick or an ink pad is following them.
---@type table<sc.Touch, boolean>
widget.captured_touches = setmetatable({}, { __mode = "k" })

---- Making a widget's node.

local LAYOUT_RULES = { grow = check.LENGTH, fill = "boolean" }
local RECT_PROPERTIES = { corner_radius = true, shadow = true, stroke = true, stroke_color = true, filled = true }

---@param rules table<string, ui.Rule>
---@return string
local function describe_options(rules)
  return (next(rules) and check.list_keys(rules) .. ", " or "") .. "grow, fill, and node properties such as width"
end

---Checks the options that `rules` names, and makes a node from the others.
---@generic N: sc.Node
---@param constructor fun(props: table): N
---@param options table
---@param rules table<string, ui.Rule>
---@param defaults? table properties of the node, for those that the options leave out
---@return N
function widget.make_node(constructor, options, rules, defaults)
  local props = defaults or {}
  for name, value in pairs(options) do
    local rule = rules[name] or LAYOUT_RULES[name]
    if rule then
      check.value(name, value, rule)
    elseif type(name) == "number" then
      error(("every option needs a name; it takes %s"):format(describe_options(rules)))
    else
      props[name] = value
    end
  end
  local made, result = pcall(constructor, props)
  if made then return result end
  local unknown = result:match "no propert.- named '(.-)'"
  error(unknown and ("no option named '%s'; it takes %s"):format(unknown, describe_options(rules)) or result)
end

---Makes the node of a widget that may have a background: a rect if it is given a colour or a gradient, or else a group.
---@param options table
---@param rules table<string, ui.Rule>
---@param defaults? table
---@return sc.Node
function widget.make_panel(options, rules, defaults)
  if options.color or options.gradient then return widget.make_node(sc.rect, options, rules, defaults) end
  for name in pairs(options) do
    if RECT_PROPERTIES[name] then error(("%s needs a background, so give a color or a gradient too"):format(name)) end
  end
  return widget.make_node(sc.node, options, rules, defaults)
end

---Separates a container's named options from its children. A child that is nil or false is left out, so that
---`ready and ui.button {...}` can stand in the list.
---@param options table
---@return table named
---@return sc.Node[] children
function widget.split_children(options)
  local named, indexes, children = {}, {}, {}
  for key, value in pairs(options) do
    if type(key) ~= "number" then
      named[key] = value
    elseif value then
      indexes[#indexes + 1] = key
    end
  end
  table.sort(indexes)
  for place, index in ipairs(indexes) do children[place] = check.node("child " .. index, options[index]) end
  return named, children
end

---Gives a control the property `enabled`. The control is dimmed while that is false.
---@param node sc.Node
---@param options { enabled: boolean? }
function widget.add_enabled(node, options)
  local enabled, full_opacity = true, node.opacity
  local function set_enabled(value)
    if value == enabled then return end
    if enabled then full_opacity = node.opacity end
    enabled = value
    node.opacity = value and full_opacity or math.min(full_opacity, DISABLED_OPACITY)
  end
  set_enabled(options.enabled ~= false)
  node:extend { enabled = check.property("enabled", "boolean", function() return enabled end, set_enabled) }
end

---@param value number
---@param min number
---@param max number
---@return number
function widget.clamp(value, min, max) return math.max(min, math.min(max, value)) end

---@param color number[]
---@return boolean
function widget.is_light(color) return 0.299 * color[1] + 0.587 * color[2] + 0.114 * color[3] > 160 end

---- Layout.

---Returns a widget's state, after noting any size that the scene has written since the widget was last placed.
---@param node sc.Node
---@return ui.State?
function widget.state(node)
  local state = states[node]
  if state and state.placed_width then
    if node.width ~= state.placed_width then state.width = node.width end
    if node.height ~= state.placed_height then state.height = node.height end
  end
  return state
end

---Returns the size that any node would like. A label with no `max_width` of its own wraps at the available width.
---@param node sc.AnyNode
---@param available_width number may be math.huge
---@return number width, number height
function widget.measure(node, available_width)
  local state = widget.state(node)
  if state then
    local width, height = state.measure(state.width or available_width)
    return state.width or width, state.height or height
  end
  if node.kind == "label" and node.max_width == (wrap_widths[node] or 0) then
    wrap_widths[node] = available_width < math.huge and math.max(math.floor(available_width), 1) or 0
    node.max_width = wrap_widths[node]
  end
  return node.width, node.height
end

---@param node sc.Node
---@param state ui.State
---@return string
local function snapshot(node, state)
  local parent, stage = node.parent, node.stage
  local parts = { node.width, node.height, tostring(parent) }
  if stage then parts[#parts + 1] = stage.width .. " " .. stage.height end
  if parent and state.fill then parts[#parts + 1] = parent.width .. " " .. parent.height end
  for _, child in ipairs(state.container and node:children() or {}) do
    if child.visible then parts[#parts + 1] = ("%s %g %g"):format(child, child.width, child.height) end
  end
  return table.concat(parts, " ")
end

---@param node sc.Node
---@param state ui.State
---@param width number
---@param height number
local function resize(node, state, width, height)
  node.width, node.height = math.max(width, 0), math.max(height, 0)
  state.placed_width, state.placed_height = node.width, node.height
  state.arrange(node.width, node.height)
  state.snapshot = snapshot(node, state)
end

---Gives a widget a box in its parent's space. Any other node keeps its size, and is centred in the box.
---@param node sc.Node
---@param left number
---@param bottom number
---@param width number
---@param height number
function widget.place(node, left, bottom, width, height)
  if states[node] then resize(node, states[node], width, height) end
  node.x = left + width / 2 + (node.anchor_x - 0.5) * node.width
  node.y = bottom + height / 2 + (node.anchor_y - 0.5) * node.height
end

---Gives a widget a box, but for a width or a height that the scene has set. Any other node is centred in the box.
---@param node sc.Node
---@param left number
---@param bottom number
---@param width number
---@param height number
function widget.place_within(node, left, bottom, width, height)
  local state = widget.state(node) or {}
  local own_width, own_height = state.width or width, state.height or height
  widget.place(node, left + (width - own_width) / 2, bottom + (height - own_height) / 2, own_width, own_height)
end

---Makes a node take up a whole box in a parent that is not a container, as a page or a row of a list does.
---@param node sc.Node
---@param width number
---@param height number
function widget.fit(node, width, height)
  local state = states[node]
  if state then
    state.width, state.height = width, height
  elseif node.kind == "rect" or node.kind == "sprite" or node.kind == "video" or node.kind == "node" then
    node.width, node.height = width, height
  else
    widget.measure(node, width)
  end
  widget.place(node, 0, 0, width, height)
end

---Lays a widget out now, together with the containers round it.
---@param node sc.Node
function widget.lay_out(node)
  while node.parent and states[node.parent] and states[node.parent].container do node = node.parent end
  local state, parent = widget.state(node), node.parent
  local fills_stage = state.fill == nil and parent and parent.kind == "stage" and not (state.width or state.height)
  if parent and (state.fill or fills_stage) then
    widget.place(node, 0, 0, parent.width, parent.height)
  else
    resize(node, state, widget.measure(node, math.huge))
  end
end

---Returns the property `text` for a widget that shows it in a label.
---@param node sc.Node
---@param caption sc.Label
---@return sc.Extension
function widget.caption_property(node, caption)
  return check.property("text", check.TEXT, function() return caption.text end, function(text)
    if tostring(text) == caption.text then return end
    caption.text = text
    widget.lay_out(node)
  end)
end

---@param node sc.Node
function widget.lay_out_if_changed(node)
  if snapshot(node, states[node]) ~= states[node].snapshot then widget.lay_out(node) end
end

---Makes a node a widget, and lays it out.
---@generic N: sc.Node
---@param node N
---@param options ui.Options
---@param behaviour ui.Behaviour
---@return N node
function widget.register(node, options, behaviour)
  local state = behaviour --[[@as ui.State]]
  state.width, state.height, state.grow, state.fill = options.width, options.height, options.grow, options.fill
  if state.fill == nil and (not state.stretches or options.x or options.y) then state.fill = false end
  states[node] = state
  widget.lay_out(node)
  node:on_layout(widget.lay_out_if_changed)
  return node
end

---Makes a node a widget that takes whatever room it is offered, as a list or a chart does.
---@generic N: sc.Node
---@param node N
---@param options ui.Options
---@param behaviour { arrange: function, measure: function?, container: boolean?, grows: "width"? }
---@return N node
function widget.register_growing(node, options, behaviour)
  local height = 6 * theme.control_height
  return widget.register(node, options, {
    stretches = true,
    grows = behaviour.grows or true,
    container = behaviour.container,
    arrange = behaviour.arrange,
    measure = behaviour.measure or function(available_width) return math.min(height, available_width), height end,
  })
end

---- Touches.

---@class ui.FingerCallbacks
---@field move fun(x: number, y: number, touch: sc.Touch, first: boolean)
---@field release fun(touch: sc.Touch)

---Follows one finger at a time on a node, in the node's own space. A scroll view does not take that finger over.
---While the node's `enabled` is false, new touches go on to what lies behind it, and a finger that is on it is let go
---when it next moves.
---@param node ui.Slider|ui.Joystick|ui.Ink
---@param callbacks ui.FingerCallbacks
function widget.follow_finger(node, callbacks)
  local finger
  local function release(_, touch)
    if touch ~= finger then return end
    finger = nil
    callbacks.release(touch)
  end
  local function move(_, touch, first)
    if not node.enabled then return release(node, touch) end
    local x, y = node:to_local(touch.x, touch.y)
    if touch == finger then callbacks.move(x, y, touch, first == true) end
  end
  node:on_touch {
    began = function(_, touch)
      if not node.enabled then return false end
      widget.captured_touches[touch] = true
      finger = finger or touch
      move(node, touch, true)
    end,
    moved = move,
    ended = release,
    cancelled = release,
  }
end

return widget
