-- scenecast.ui is a kit of widgets. It uses only the public API, so any part can be copied into a scene and changed.
local widget = require "scenecast.ui.widget"

local ui = { theme = require "scenecast.ui.theme" }

-- This table gives the module that builds each widget.
local MODULES = {
  button = "button", toggle = "toggle", slider = "slider", joystick = "joystick", keyboard = "keyboard",
  row = "containers", column = "containers", grid = "containers", scroll = "scroll", list = "list", pages = "pages",
  ink = "ink", chart = "chart", playlist = "playlist",
}

for name, module in pairs(MODULES) do
  ui[name] = widget.blame_caller("ui." .. name, function(options)
    if options ~= nil and type(options) ~= "table" then error("it takes one table of options") end
    return require("scenecast.ui." .. module)[name](options or {})
  end)
end

return setmetatable(ui, {
  __index = function(_, name)
    error(("ui has no widget named '%s'; choose from %s"):format(name, widget.list_keys(MODULES)), 2)
  end,
})
