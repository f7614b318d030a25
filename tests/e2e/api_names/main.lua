-- This scene prints every name that the server has. bot.lua causes the events whose fields it prints.
local sc = require "scenecast"
local ui = require "scenecast.ui"
local names = require "names"

local WRONG, print_options = names.WRONG, names.print_options
local function nothing() end
local function capitalised(word) return (word:gsub("^.", string.upper)) end

for name, class in pairs(debug.getregistry()) do
  local members = type(class) == "table" and rawget(class, "members")
  if members and next(members) then names.print("registry:" .. name:gsub(" ", "_"), names.keys(members)) end
end
names.print("scenecast", names.keys(sc))
names.print("sc.Actions", names.keys(sc.actions))
names.print("sc.Ease", names.offered(sc.actions.ease, sc.actions.delay(1), WRONG))
names.print("events", names.offered(sc.on, WRONG, nothing))

for _, kind in ipairs { "node", "rect", "circle", "sprite", "label", "qr", "path", "particles", "video", "sound" } do
  print_options(kind == "node" and "sc.Props" or "sc." .. capitalised(kind) .. "Props", sc[kind])
end
print_options("sc.StageProps", sc.new_stage)
print_options("sc.Shadow", function(shadow) sc.rect { shadow = shadow } end)
print_options("sc.Gradient", function(gradient) sc.rect { gradient = gradient } end, { "red", "blue" })
print_options("sc.SheetOptions", function(options) sc.sheet("sheet.json", options) end)
names.print("sc.Sheet", names.keys(sc.sheet("sheet.json", { pivots = true, scale = true })))
print_options("sc.TimerOptions", function(options) sc.every(9, nothing, options) end)
print_options("sc.NodeTouchOptions", function(options) sc.node():on_touch(options) end)
print_options("sc.DragOptions", function(options) sc.node():draggable(options) end)
print_options("sc.TouchHandlerOptions", function(options) sc.stage:add_touch_handler(options) end)
print_options("sc.ScreenOptions", function(options) sc.screen("screen", options) end)
names.print("sc.WallOptions", names.offered(sc.wall, { [WRONG] = 1 }))
names.print("sc.TuioOptions", names.offered(sc.tuio, { [WRONG] = 1 }))
names.print("sc.FetchOptions", names.offered(sc.fetch, sc.join_url, { [WRONG] = 1 }, nothing))
print_options("sc.PageOptions", sc.page)
print_options("sc.PageMessages", function(messages) sc.page { messages = messages } end)
print_options("sc.CsvOptions", function(options) sc.csv.decode("a", options) end)
print_options("sc.CsvEncodeOptions", function(options) sc.csv.encode({}, options) end)
names.print("sc.Schedule", names.offered(sc.during, { [WRONG] = 1 }))

local kinds = names.offered(sc.control, "control", { kind = WRONG })
names.print("sc.ControlKind", kinds)
for _, kind in ipairs(kinds) do
  names.print("sc.ControlOptions", names.offered(sc.control, "control", { kind = kind, [WRONG] = 1 }, nothing))
end
names.print("sc.MediaKind", names.offered(sc.control, "control", { kind = "media", accept = WRONG }))

names.print("ui", names.keys(ui))
names.print("ui.Theme", names.keys(ui.theme))
local idle_timer = ui.on_idle(sc.new_stage(), 9, nothing)
names.print("ui.IdleTimer", names.keys(idle_timer))
-- The error of ui.label lists only what any label takes.
names.print("ui.LabelOptions", { ui.label { bold = true } and "bold" })
names.print("ui.PlaylistItem", names.offered(ui.playlist, { items = { { [WRONG] = 1 } } }))
local REQUIRED = { list = { row = nothing }, pages = { pages = {} } }
for name, make in pairs(ui) do
  if name ~= "theme" and name ~= "on_idle" then
    print_options("ui." .. ((name == "row" or name == "column") and "Line" or capitalised(name)) .. "Options", make,
      REQUIRED[name])
    local widget = make(REQUIRED[name])
    local members = {}
    for _, member in ipairs(names.members(widget)) do members[member] = true end
    for _, member in ipairs(names.members(sc[widget.kind]())) do members[member] = nil end
    if next(members) then names.print("ui." .. capitalised(name), names.keys(members)) end
  end
end

sc.stage:add(sc.node { name = "node" })
sc.stage:on_touch { wheel = function(_, wheel) names.print("sc.Wheel", names.keys(wheel)) end }
sc.on("key", function(_, key) names.print("sc.Key", names.keys(key)) end)
sc.on("gamepad", function(_, pad)
  names.print("sc.Gamepad", names.keys(pad))
  names.print("sc.GamepadButtons", names.keys(pad.buttons))
  names.print("sc.GamepadAxes", names.keys(pad.axes))
end)
sc.media.watch(function(_, file) names.print("sc.MediaFile", names.keys(file)) end)

sc.on("join", function(client)
  names.print("sc.ViewOptions", names.offered(client.watch, client, sc.stage, { [WRONG] = 1 }))
  names.print("sc.KickOptions", names.offered(client.kick, client, "", { [WRONG] = 1 }))
  print_options("sc.QuestionOptions", function(options) client:ask(options, nothing) end)
  client:dismiss()
  sc.task(function()
    client:ask { label = "last" }
    local response = assert(sc.fetch(sc.join_url .. "assets/" .. sc.args[1], { save = "saved.png" }))
    names.print("sc.Response", names.keys(response))
    names.print("sc.Response", { response.json and "json" })
  end)
end)
