-- This module checks what a scene gives to widgets, and reports a mistake at the scene's line.
local sc = require "scenecast"

local check = {}

---A rule is the Lua types that are allowed ("string number"), "color", a list of choices, or a range such as
---{ min = 0, max = 1 }.
---@alias ui.Rule string|string[]|{ min: number, max: number?, whole: boolean? }

local MAX_NUMBER = 1e15

check.NUMBER = { min = -MAX_NUMBER }
check.LENGTH = { min = 0, max = 1e6 }
check.SIZE = { min = 1, max = 1e6 }
check.SECONDS = { min = 0, max = 1e6 }
check.COLOR = "color"
check.TEXT = "string number"

---@param map table<string, any>
---@return string names the keys in order, with commas
function check.list_keys(map)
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
function check.blame_caller(name, action)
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

---@param value any
---@return string words such as "a table"
local function describe(value)
  if value == nil or type(value) == "boolean" then return tostring(value) end
  return type(value) == "userdata" and "an object" or "a " .. type(value)
end

---@generic T
---@param name string
---@param value T
---@param rule ui.Rule
---@return T value
function check.value(name, value, rule)
  if rule == check.COLOR then
    local valid, problem = pcall(sc.rect, { color = check.value(name, value, "string table") })
    if not valid then error(name .. ": " .. problem:gsub("^.-color: ", "")) end
  elseif type(rule) == "string" then
    if not rule:find(type(value), 1, true) then
      error(("%s takes a %s, not %s"):format(name, rule:gsub(" ", " or a "):gsub("a nil", "nil"), describe(value)))
    end
  elseif rule.min then
    local max, kind = rule.max or MAX_NUMBER, rule.whole and "whole number" or "number"
    if type(value) ~= "number" then error(("%s takes a %s, not %s"):format(name, kind, describe(value))) end
    if not (value >= rule.min and value <= max) or (rule.whole and value % 1 ~= 0) then
      error(("%s takes a %s from %.10g to %.10g, not %s"):format(name, kind, rule.min, max, value))
    end
  else
    for _, choice in ipairs(rule) do
      if value == choice then return value end
    end
    error(("%s cannot be '%s'; choose from %s"):format(name, value, table.concat(rule, ", ")))
  end
  return value
end

---@param min number
---@param max number
function check.range(min, max)
  if min >= max then error(("min (%g) must be less than max (%g)"):format(min, max)) end
end

---Checks that a table is a list. Its entries would otherwise be passed over in silence.
---@generic T: table
---@param name string
---@param list T
---@return T list
function check.list(name, list)
  local length = #list
  for key in pairs(list) do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      error(("%s must be a list with no gaps, but it has the key '%s'"):format(name, key))
    end
  end
  for index = 1, length do
    if list[index] == nil then error(("%s must be a list with no gaps, but entry %d is nil"):format(name, index)) end
  end
  return list
end

---@param name string
---@param colors sc.Color[]
---@return sc.Color[] colors
function check.colors(name, colors)
  if #check.list(name, colors) == 0 then error(name .. " needs at least one colour") end
  for _, color in ipairs(colors) do check.value(name, color, check.COLOR) end
  return colors
end

---@param name string
---@param value any
---@return sc.AnyNode node
function check.node(name, value)
  if type(value) ~= "userdata" then
    local advice = type(value) == "string" and "; put text in a ui.label" or ""
    error(("%s must be a node, not %s%s"):format(name, describe(value), advice))
  end
  return value
end

---Returns a property for node:extend whose values are checked against a rule.
---@param name string
---@param rule ui.Rule
---@param get fun(): any
---@param set fun(value: any)
---@return sc.Extension
function check.property(name, rule, get, set)
  return { get = get, set = check.blame_caller(name, function(_, value) set(check.value("it", value, rule)) end) }
end

---Returns a method for node:extend. `action` gets the arguments that follow the node.
---@param name string such as "pages:show"
---@param action function
---@return sc.Extension
function check.method(name, action)
  return check.blame_caller(name, function(node, ...)
    if type(node) ~= "userdata" then error "it is a method, so call it with a colon" end
    return action(...)
  end)
end

return check
