-- A widget reads the theme when it is made. The sizes suit an overlay, whose short side is 720 units.
local sc = require "scenecast"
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

---@param name string
---@param color sc.Color
local function check_color(name, color)
  local valid, problem = pcall(sc.rect, { color = check.value(name, color, check.COLOR) })
  if not valid then error(name .. ": " .. problem:gsub("^.-color: ", "")) end
end

setmetatable(settings, { __index = check.blame_caller("ui.theme", function(_, name) check_name(name) end) })

-- The theme itself stays empty, so that every write is checked.
return setmetatable({} --[[@as ui.Theme]], {
  __index = settings,
  __pairs = function() return next, settings end,
  __newindex = check.blame_caller("ui.theme", function(_, name, value)
    check_name(name)
    if RULES[name] then check.value(name, value, RULES[name]) else check_color(name, value) end
    if name == "palette" then
      for _, color in ipairs(check.list(name, value)) do check_color(name, color) end
    end
    settings[name] = value
  end),
})
