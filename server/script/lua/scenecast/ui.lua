-- scenecast.ui is a kit of widgets. It uses only the public API, so any part can be copied into a scene and changed.
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"

-- This table gives the module that builds each widget.
local MODULES = {
  label = "label", button = "button", toggle = "toggle", slider = "slider", joystick = "joystick",
  keyboard = "keyboard", ink = "ink", row = "containers", column = "containers", grid = "containers",
  stack = "containers", scroll = "scroll", list = "list", pages = "pages", chart = "chart", playlist = "playlist",
}

local ui = { theme = theme, on_idle = check.blame_caller("ui.on_idle", (require "scenecast.ui.idle")) }

for name, module in pairs(MODULES) do
  ui[name] = check.blame_caller("ui." .. name, function(options)
    if options == ui then error "it is not a method, so call it with a dot" end
    if options ~= nil and type(options) ~= "table" then error("it takes one table of options") end
    if ui.theme ~= theme then
      error 'ui.theme has been replaced; change its settings one by one, as in ui.theme.accent = "teal"'
    end
    return require("scenecast.ui." .. module)[name](options or {})
  end)
end

return setmetatable(ui, {
  __index = function(_, name)
    error(("ui has no widget named '%s'; choose from %s"):format(name, check.list_keys(ui)), 2)
  end,
})
