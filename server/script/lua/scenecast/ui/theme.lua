-- A widget reads the theme when it is made. The sizes suit an overlay, whose short side is 720 units.

---@type ui.Theme
local theme = {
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

return setmetatable(theme, {
  __newindex = function(_, name) error(("ui.theme has no setting named '%s'"):format(name), 2) end,
})
