-- What all widgets share: checking options, and working out sizes.
--
-- Layout has two steps. Measuring asks a widget how large it would like to be, and placing gives it a box, in which it
-- arranges its parts. A container measures and places its children, so a change lays out the outermost container again.
local widget = {}

---@class ui.Behaviour
---@field measure fun(available_width: number): number, number returns the size that the widget would like
---@field arrange fun(width: number, height: number) positions the widget's parts in its box
---@field container? boolean it measures and places its children
---@field stretches? boolean it takes all the space across a row or a column, and all of a stage that it is added to
---@field grows? boolean it also takes the spare space along a row or a column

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

---- Options and errors.

---@param map table<string, any>
---@return string names the keys in order, with commas
function widget.list_keys(map)
  local names = {}
  for name in pairs(map) do names[#names + 1] = name end
  table.sort(names)
  return table.concat(names, ", ")
end

---Wraps a function so that an error raised inside the kit is reported at the scene's line.
---@generic F: function
---@param name string
---@param action F
---@return F
function widget.blame_caller(name, action)
  return function(...)
    local succeeded, result = pcall(action, ...)
    if succeeded then return result end
    local message = type(result) == "string" and result:match "^scenecast/[%w_/]+%.lua:%d+: (.*)"
    if not message then error(result, 0) end
    -- A property's setter is called from C, which has no line.
    local caller = debug.getinfo(2, "S")
    error(name .. ": " .. message, caller and caller.what == "C" and 3 or 2)
  end
end

---A rule is the Lua types that are allowed ("string number"), a list of choices, or a range ({ min = 0, max = 1 }).
---@alias ui.Rule string|string[]|{ min: number, max: number?, whole: boolean? }

---@generic T
---@param name string
---@param value T
---@param rule ui.Rule
---@return T value
function widget.check(name, value, rule)
  if type(rule) == "string" then
    if not rule:find(type(value), 1, true) then
      error(("%s takes a %s, not a %s"):format(name, rule:gsub(" ", " or a "), type(value)))
    end
  elseif rule.min then
    local max = rule.max or 1e15
    local in_range = type(value) == "number" and value >= rule.min and value <= max
    if not in_range or (rule.whole and value % 1 ~= 0) then
      error(("%s takes a %s from %g to %g, not %s"):format(name, rule.whole and "whole number" or "number", rule.min,
        max, type(value) == "string" and "text" or value))
    end
  else
    for _, choice in ipairs(rule) do
      if value == choice then return value end
    end
    error(("%s cannot be '%s'; choose from %s"):format(name, value, table.concat(rule, ", ")))
  end
  return value
end

widget.NUMBER = { min = -1e15 }
widget.LENGTH = { min = 0, max = 1e6 }
widget.SIZE = { min = 1, max = 1e6 }
widget.SECONDS = { min = 0, max = 1e6 }
widget.COLOR = "string table"
widget.TEXT = "string number"

local LAYOUT_RULES = { grow = widget.LENGTH, fill = "boolean" }

---Checks the options that `rules` names, and makes a node from the others. Entries with numbers as keys are skipped.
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
      widget.check(name, value, rule)
    elseif type(name) ~= "number" then
      props[name] = value
    end
  end
  local made, result = pcall(constructor, props)
  if made then return result end
  local unknown = result:match "no propert.- named '(.-)'"
  error(unknown and ("no option named '%s'; it takes %s, and the properties of a node"):format(unknown,
    widget.list_keys(rules)) or result)
end

---Returns a property for node:extend whose values are checked against a rule.
---@param name string
---@param rule ui.Rule
---@param get fun(): any
---@param set fun(value: any)
---@return sc.Extension
function widget.property(name, rule, get, set)
  return { get = get, set = widget.blame_caller(name, function(_, value) set(widget.check("it", value, rule)) end) }
end

---@param value number
---@param min number
---@param max number
---@return number
function widget.clamp(value, min, max) return math.max(min, math.min(max, value)) end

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

---@param node sc.Node
local function lay_out_if_changed(node)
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
  node:on_layout(lay_out_if_changed)
  return node
end

---- Touches.

---@class ui.FingerCallbacks
---@field move fun(x: number, y: number, touch: sc.Touch, first: boolean)
---@field release fun(touch: sc.Touch)
---@field is_enabled? fun(): boolean while this is false, touches go on to what lies behind

---Follows one finger at a time on a node, in the node's own space. A scroll view does not take that finger over.
---@param node sc.Node
---@param callbacks ui.FingerCallbacks
function widget.follow_finger(node, callbacks)
  local finger
  local function move(_, touch, first)
    local x, y = node:to_local(touch.x, touch.y)
    if touch == finger then callbacks.move(x, y, touch, first == true) end
  end
  local function release(_, touch)
    if touch ~= finger then return end
    finger = nil
    callbacks.release(touch)
  end
  node:on_touch {
    began = function(_, touch)
      if callbacks.is_enabled and not callbacks.is_enabled() then return false end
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
