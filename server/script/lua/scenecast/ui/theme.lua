-- A widget reads the theme when it is made. The sizes suit an overlay, whose short side is 720 units.
local check = require "scenecast.ui.check"

---@type ui.Theme
local settings = {
  surface = "#232b3a",
  raised = "#39445a",
  accent = "#3d6cf5",
  text = "#f4f6fb",
  muted = "#a3adc2",
  palette = { "#4c8dff", "#ffb02e", "#35c78b", "#ff6b6b", "#b084f5", "#3cc8e0", "#f783c3", "#a9c94b" },
  font = "DejaVu Sans",
  bold_font = "DejaVu Sans Bold",
  font_size = 36,
  control_height = 96,
  corner_radius = 20,
  gap = 24,
}

local RULES = {
  palette = "table", font = "string", bold_font = "string", font_size = check.SIZE, control_height = check.SIZE,
  corner_radius = check.LENGTH, gap = check.LENGTH,
} -- Every other setting is a colour.

---@param name string
local function check_name(name)
  if rawget(settings, name) ~= nil then return end
  error(("no setting named '%s'; choose from %s"):format(name, check.list_keys(settings)))
end

setmetatable(settings, { __index = check.blame_caller("ui.theme", function(_, name) check_name(name) end) })

-- The theme itself stays empty, so that every write is checked.
return setmetatable({} --[[@as ui.Theme]], {
  __index = settings,
  __pairs = function() return next, settings end,
  __newindex = check.blame_caller("ui.theme", function(_, name, value)
    check_name(name)
    check.value(name, value, RULES[name] or check.COLOR)
    if name == "palette" then check.colors(name, value) end
    settings[name] = value
  end),
})
