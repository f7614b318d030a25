-- ui.label is an ordinary label that starts with the theme's font, size and colour.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"

---@param options ui.LabelOptions
---@return sc.Label
local function label(options)
  local bold = check.value("bold", options.bold or false, "boolean")
  local props = { font = bold and theme.bold_font or theme.font, font_size = theme.font_size }
  -- A colour would multiply a gradient.
  if not options.gradient then props.color = theme.text end
  for name, value in pairs(options) do props[name] = value end
  props.bold = nil
  local made, result = pcall(sc.label, props)
  return made and result or error((result:gsub("^label: ", "")))
end

return { label = label }
