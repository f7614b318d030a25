-- A scene that was written for 1.1's widgets. It works each with a finger, and reads what each reports.
local sc = require "scenecast"
local ui = require "scenecast.ui"

local stage, heard = sc.stage, {}
local function note(what) return function() heard[#heard + 1] = what end end
local function reported(want)
  local got = table.concat(heard, " ")
  assert(got == want, ("heard '%s', and not '%s'"):format(got, want))
  heard = {}
end
local function finger(phase, x, y)
  stage:inject(phase, { { id = 1, x = 960 + x, y = 540 + y } })
  sc.wait(0.05)
end
local function tap(x, y)
  finger("began", x, y)
  finger("ended", x, y)
end
local function box(width, height) return sc.rect { width = width, height = height } end

local shown
local function show(widget)
  if shown then shown:remove() end
  shown = stage:add(widget:set { x = 960, y = 540 })
  sc.wait(0.05)
  return widget
end

local function controls()
  local button = show(ui.button { text = "Go", tap = note "tap", pressed = note "pressed", released = note "released" })
  finger("began", 0, 0)
  reported "pressed"
  finger("ended", 0, 0)
  table.sort(heard)
  reported "released tap"
  button.enabled = false
  tap(0, 0)
  reported ""

  local toggle = show(ui.toggle { value = true, change = note "change" })
  tap(0, 0)
  assert(toggle.value == false)
  reported "change"

  local slider = show(ui.slider { width = 600, min = 10, max = 20, step = 5, change = note "change",
    released = note "released" })
  tap(20, 0)
  assert(slider.value == 15)
  reported "change released"

  local stick = show(ui.joystick { width = 300, height = 300, dead_zone = 0 })
  finger("began", 0, 0)
  finger("moved", 0, 400)
  assert(math.abs(stick.value_x) < 1e-6 and math.abs(stick.value_y - 1) < 1e-6)
  finger("ended", 0, 400)
  assert(stick.value_y == 0)

  local keyboard = show(ui.keyboard { kind = "number", value = "1", max = 2, placeholder = "PIN", done_text = "Enter" })
  assert(keyboard.value == "1")

  local ink = show(ui.ink { width = 500, height = 500, pen_color = "red", pen_width = 20, change = note "stroke" })
  finger("began", -100, 0)
  finger("moved", 100, 50)
  finger("ended", 100, 50)
  reported "stroke"
  local stroke = ink.strokes[1]
  assert(stroke.width == 20 and stroke.points[1][1] == -200 and stroke.points[#stroke.points][2] == 100)
  ink:undo()
  assert(#ink.strokes == 0)
end

local function layout()
  local a, b = box(100, 50), box(200, 50)
  show(ui.row { a, b, width = 320, height = 60, gap = 10, padding = 5 })
  assert(a.x == 55 and a.y == 30 and b.x == 215)
  a, b = box(100, 50), box(200, 50)
  show(ui.column { a, b, width = 400, height = 300, align = "start", justify = "between" })
  assert(a.x == 50 and a.y == 275 and b.y == 25)
  a, b = ui.button {}, ui.button {}
  show(ui.grid { a, b, width = 410, columns = 2, gap = 10, cell_height = 80 })
  assert(a.width == 200 and a.height == 80 and b.x == 310)
  a = ui.button {}
  show(ui.stack { a, width = 300, height = 200 })
  assert(a.width == 300 and a.height == 200)
  assert(ui.label({ text = "Hi", bold = true }).font == ui.theme.bold_font)
end

local function scrolling()
  local scroll = show(ui.scroll { box(100, 1000), width = 300, height = 400, padding = 0 })
  scroll:scroll_to(250, 0.1)
  sc.wait(0.2)
  assert(scroll.position == 250 and scroll.max_position == 600 and #scroll.content:children() == 1)

  local tapped
  local list = show(ui.list { width = 300, height = 300, count = 1000, row_height = 100, gap = 0, padding = 0,
    row = function(_, width, height) return box(width, height) end, tap = function(_, index) tapped = index end })
  list:scroll_to_row(500, 0.1)
  sc.wait(0.2)
  tap(0, 0)
  assert(tapped == 501 and list.count == 1000)
end

local function presenting()
  local pages = show(ui.pages { page = "home", transition = "none", pages = {
    home = box(1, 1),
    item = function(_, name) return sc.node { name = name } end,
  } })
  pages:show("item", "fox")
  assert(pages.page == "item" and pages:find "fox" and pages:back() and pages.page == "home")
  pages:reset "item"
  assert(not pages:back())

  local idle = ui.on_idle(stage, 0.2, note "idle")
  sc.wait(1.3)
  reported "idle"
  idle:cancel()

  local chart = show(ui.chart { kind = "pie", values = { 1, "2" }, labels = { "a", "b" }, width = 400, height = 400 })
  chart.values = { 3, 4 }
  assert(chart.values[2] == 4 and chart.labels[2] == "b")

  local playlist = show(ui.playlist { transition = "none", seconds = 600, items = {
    { name = "first", scene = box }, { name = "never", scene = box, finish = "2000-01-01" },
    { name = "last", scene = box },
  }, started = function(_, item) note(item.name)() end })
  playlist:skip()
  sc.wait(0.3)
  reported "first last"
  assert(playlist.item.name == "last")
end

sc.task(function()
  controls()
  layout()
  scrolling()
  presenting()
  print "done"
end)
