-- The widgets, driven by injected touches. Each case has a stage of its own, with the shape of an upright phone.
local sc = require "scenecast"
local ui = require "scenecast.ui"
local checks = require "checks"
local near = checks.near

local function fails(words, body) checks.fails(body, words) end

local running = 0
local function case(body)
  running = running + 1
  sc.task(function()
    local stage = sc.new_stage { width = 720, height = 1280 }
    body(stage)
    stage:remove()
    running = running - 1
  end)
end

local function settle()
  sc.wait(0)
  sc.wait(0)
end

local function center(node) return node:to_world(node.width / 2, node.height / 2) end
local function touch(stage, phase, x, y, id) stage:inject(phase, { { id = id or 1, x = x, y = y } }) end

local function tap(node)
  local stage, x, y = node.stage, center(node)
  touch(stage, "began", x, y)
  touch(stage, "ended", x, y)
end

-- Moves a finger by (dx, dy) in each of some ticks, and rests before it lifts unless this is a flick.
local function drag(stage, x, y, dx, dy, ticks, flick)
  touch(stage, "began", x, y)
  for _ = 1, ticks do
    sc.wait(0)
    x, y = x + dx, y + dy
    touch(stage, "moved", x, y)
  end
  if not flick then sc.wait(0.2) end
  touch(stage, "ended", x, y)
end

local function count_nodes(node)
  local count = 1
  for _, child in ipairs(node:children()) do count = count + count_nodes(child) end
  return count
end

local function assert_box(node, left, bottom, width, height)
  local x, y = node:to_world(0, 0)
  near(x, left)
  near(y, bottom)
  near(node.width, width)
  near(node.height, height)
end

-- node:extend
do
  local stored, node = 1, sc.rect {}
  node:extend {
    text = { get = function() return stored end, set = function(_, value) stored = value end },
    fixed = { get = function() return 7 end },
    twice = function(self) return 2 * self.text end,
  }
  node.text = 4
  assert(node:twice() == 8 and node:set { text = 5, x = 3 }.text == 5 and node.x == 3 and node.fixed == 7)
  fails("node.fixed cannot be written", function() node.fixed = 1 end)
  fails("did you mean 'twice'", function() return node.twise end)
  fails("no property or method named 'twice'", function() return sc.rect {}.twice end)
  fails("a rect has 'width' already", function() node:extend { width = print } end)
  fails("a rect has 'add' already", function() node:extend { add = print } end)
  fails("'value' must be a function", function() node:extend { value = 3 } end)
end

-- node:on_layout
case(function(stage)
  local calls, node = 0, stage:add(sc.node {})
  local child = node:add(sc.rect {})
  node:on_layout(function() calls = calls + 1 end)
  for expected, change in ipairs {
    function() end,
    function() node.width, node.height = 10, 10 end,
    function() child:run(sc.actions.tween(0, { width = 5 })) end,
    function() stage.height = 100 end,
    function() child.visible = false end,
    function() child = node:add(sc.rect {}) end,
    function() child:remove() end,
  } do
    change()
    settle()
    node.x = node.x + 1
    settle()
    assert(calls == expected, ("%d calls after change %d"):format(calls, expected))
  end
  node:on_layout(node.remove)
  node:on_layout(function() error "a removed node was laid out" end)
  settle()
  assert(not node.alive)
end)

-- A wrong option is reported at the scene's line.
for message, mistake in pairs {
  ["ui.button: no option named 'txt'; it takes enabled, font"] = function() ui.button { txt = "x" } end,
  ["ui.button: tap takes a function, not a string"] = function() ui.button { tap = "x" } end,
  ["ui.row: align cannot be 'left'; choose from start"] = function() ui.row { align = "left" } end,
  ["ui.grid: portrait.columns takes a whole number"] = function() ui.grid { portrait = { columns = 0 } } end,
  ["ui.slider: min (2) must be less than max (1)"] = function() ui.slider { min = 2 } end,
  ["ui.list: it needs row"] = function() ui.list { count = 3 } end,
  ["value: it takes a number"] = function() ui.slider {}.value = 0 / 0 end,
  ["pages:show: no page named 'b'; choose from a"] = function() ui.pages { pages = { a = sc.node {} } }:show "b" end,
  ["ui has no widget named 'buton'"] = function() return ui.buton end,
  ["ui.theme: no setting named 'colour'; choose from accent"] = function() ui.theme.colour = "#fff" end,
  ["ui.theme: no setting named 'background'"] = function() return ui.theme.background end,
  ['ui.theme: accent: expected "#rgb"'] = function() ui.theme.accent = "reddish" end,
  ["ui.theme: font_size takes a number, not a string"] = function() ui.theme.font_size = "big" end,
  ["ui.button: every option needs a name"] = function() ui.button { "Go" } end,
  ["ui.button: it is not a method"] = function() ui:button { text = "Go" } end,
  ['ui.toggle: color: expected "#rgb"'] = function() ui.toggle { color = "reddish" } end,
  ['ui.ink: pen_color: expected "#rgb"'] = function() ui.ink { pen_color = "reddish" } end,
  ["ui.chart: colors needs at least one colour"] = function() ui.chart { colors = {} } end,
  ["ui.label: no property named 'txt'"] = function() ui.label { txt = "Go" } end,
  ["ui.column: child 2 must be a node, not a string"] = function() ui.column { sc.node {}, "Hello" } end,
  ["ui.column: padding takes a number, not a table"] = function() ui.column { padding = { 1, 2 } } end,
  ["ui.column: gap takes a number from 0 to 1000000, not -1"] = function() ui.column { gap = -1 } end,
  ["ui.scroll: corner_radius needs a background"] = function() ui.scroll { corner_radius = 8 } end,
  ["ui.chart: values must be a list with no gaps, but it has the key 'tea'"] = function()
    ui.chart { values = { tea = 1 } }
  end,
  ["ui.playlist: items must be a list with no gaps, but entry 2 is nil"] = function()
    ui.playlist { items = { "dot.png", nil, "dot.png" } }
  end,
  ["ui.chart: min (2) must be less than max (2)"] = function() ui.chart { min = 2, max = 2 } end,
  ["ui.playlist: items must be a list"] = function() ui.playlist { items = { file = "dot.png" } } end,
  ["pages:show: it is a method, so call it with a colon"] = function() ui.pages {}.show "a" end,
  ["pages:reset: it needs a page's name"] = function() ui.pages {}:reset() end,
  ["ui.on_idle: it takes a stage first"] = function() ui.on_idle(60, print) end,
} do
  local _, raised = pcall(mistake)
  assert(raised:find(message, 1, true) and raised:match "^[^:]*test_widgets.lua:%d+: ", raised)
end

-- A theme that has been replaced is reported, and labels follow the real one.
do
  local theme = ui.theme
  ui.theme = { accent = "red" }
  fails("ui.theme has been replaced", function() ui.button {} end)
  ui.theme = theme
  local text, label = theme.text, ui.label { text = "Hi", bold = true }
  assert(label.kind == "label" and label.font == theme.bold_font and label.font_size == theme.font_size)
  theme.text = "#102030"
  assert(ui.label {}.color[3] == 0x30 and ui.label { color = "blue" }.color[3] == 255)
  theme.text = text
end

-- Buttons.
case(function(stage)
  local log = {}
  local function note(word) return function() log[#log + 1] = word end end
  local button = stage:add(ui.button { name = "go", text = "Go", x = 300, y = 300, data = { 1 }, tap = note "tap",
    pressed = note "pressed", released = note "released" })
  assert(stage:find "go" == button and button.data[1] == 1)
  local nodes, width = count_nodes(button), button.width
  tap(button)
  button.enabled = false
  tap(button)
  assert(table.concat(log, " ") == "pressed released tap", table.concat(log, " "))
  button.text = "A longer caption"
  assert(button.width > width and button.x == 300)
  sc.wait(0.5)
  assert(count_nodes(button) == nodes)
end)

-- Toggles, sliders and joysticks.
case(function(stage)
  local heard
  local function hear(_, ...) heard = { ... } end
  local toggle = stage:add(ui.toggle { x = 300, y = 1000, text = "Sound", change = hear })
  tap(toggle)
  assert(toggle.value == true and heard[1] == true)

  local slider = stage:add(ui.slider { x = 360, y = 800, min = -1, max = 1, step = 0.1, change = hear })
  drag(stage, 360, 800, 26, 0, 3)
  assert(slider.value == 0.3 and heard[1] == 0.3, slider.value)
  slider.value = 9
  assert(slider.value == 1 and heard[1] == 0.3)

  local stick = stage:add(ui.joystick { x = 360, y = 300, change = hear })
  touch(stage, "began", 360, 300)
  touch(stage, "moved", 660, 700)
  touch(stage, "began", 300, 300, 2)
  touch(stage, "ended", 300, 300, 2)
  near(stick.value_x, 0.6)
  near(heard[2], 0.8)
  touch(stage, "cancelled", 660, 700)
  assert(heard[1] == 0 and heard[2] == 0)
end)

-- A control that is not enabled is dimmed, and a finger does not change it.
case(function(stage)
  local changes = 0
  for _, make in ipairs { ui.toggle, ui.slider, ui.joystick } do
    local control = stage:add(make { x = 360, y = 640, enabled = false, change = function() changes = changes + 1 end })
    settle()
    drag(stage, 400, 640, 1, 0, 1, true)
    assert(changes == 0 and control.opacity < 255)
    control.enabled = true
    drag(stage, 400, 640, 1, 0, 1, true)
    assert(changes > 0 and control.opacity == 255)
    changes = 0
    control:remove()
  end
end)

-- Icons and captions can be changed.
do
  local button = ui.button { text = "Play", icon_color = "red" }
  local width, nodes = button.width, count_nodes(button)
  button:set { icon = "dot.png", text_color = "blue" }
  local caption, icon = table.unpack(button:children())
  assert(button.width > width and icon.color[1] == 255 and icon.mask.image == "dot.png" and caption.color[1] == 0)
  fails("missing.png", function() button.icon = "missing.png" end)
  assert(button.icon == "dot.png" and icon.alive)
  button.icon = nil
  assert(button.width == width and count_nodes(button) == nodes)
  local toggle = ui.toggle {}
  width, toggle.text = toggle.width, "Sound"
  assert(toggle.width > width + 50)
end

-- The keyboard.
case(function(stage)
  local answer
  local keyboard = ui.keyboard { max = 5, done = function(_, text) answer = text end }
  stage:add(ui.column { keyboard })
  for key in ("shift z o x backspace accents ë shift é backspace letters space symbols slash 1 done"):gmatch "%S+" do
    settle()
    tap(keyboard:find("key " .. key))
  end
  assert(answer == "Zoë /", answer)
end)

-- Layout follows the stage's shape and its children.
case(function(stage)
  local title, cells = sc.rect { width = 100, height = 80 }, {}
  for i = 1, 4 do cells[i] = ui.button { text = i } end
  local grid = ui.grid { grow = 1, gap = 20, columns = 4, portrait = { columns = 2 }, table.unpack(cells) }
  stage:add(ui.column { padding = 10, gap = 20, title, false, nil, grid })
  settle()
  assert_box(title, 310, 1190, 100, 80)
  assert_box(cells[4], 370, 10, 340, 570)
  stage:set { width = 1280, height = 720 }
  settle()
  assert_box(cells[4], 970, 10, 300, 600)
  title:remove()
  cells[1].visible = false
  settle()
  assert_box(cells[2], 10, 10, 300, 700)
end)

case(function(stage)
  local text, icon = sc.label { text = ("word "):rep(60) }, sc.rect { width = 100, height = 100 }
  local row = ui.row { gap = 20, align = "start", icon, ui.column { grow = 1, text } }
  stage:add(ui.column { justify = "start", row })
  settle()
  assert(text.max_width == 600 and row.height >= text.height and text.height > 200)
  assert_box(icon, 0, 1180, 100, 100)
end)

-- A long label in a row wraps in the room that the others leave, wherever it stands.
case(function(stage)
  local name, price = ui.label { text = ("word "):rep(30) }, ui.label { text = "4.50" }
  local button = ui.button { text = "Add" }
  local button_width, price_height = button.width, price.height
  stage:add(ui.column { ui.row { name, price, button } })
  settle()
  assert(button.width == button_width and price.height == price_height and name.height > 3 * price_height)
  assert(name:to_world(0, 0) >= 0 and button:to_world(button.width, 0) <= 720)
end)

-- A joystick that grows takes the width of its column too.
case(function(stage)
  local stick = ui.joystick { grow = 1 }
  stage:add(ui.column { stick })
  settle()
  assert_box(stick, 0, 0, 720, 1280)
end)

-- A stack gives each child its whole box, and the last child is on top.
case(function(stage)
  local taps, photo, caption = 0, sc.sprite { image = "dot.png" }, ui.label { text = "Touch" }
  local button = ui.button { width = 200, height = 100, tap = function() taps = taps + 1 end }
  local stack = ui.stack { photo, ui.column { justify = "end", caption } }
  stage:add(ui.column { gap = 0, sc.rect { height = 280 }, stack })
  stack:add(button)
  settle()
  assert_box(photo, 0, 0, 720, 1000)
  assert_box(button, 260, 450, 200, 100)
  near(select(2, caption:to_world(0, 0)), 0)
  tap(button)
  stage:set { width = 1280, height = 720 }
  settle()
  assert_box(photo, 0, 0, 1280, 440)
  assert(taps == 1)
end)

-- A scroll view takes a drag over from its buttons, but not from its sliders.
case(function(stage)
  local taps, slider = 0, ui.slider {}
  local view = stage:add(ui.scroll { gap = 4, slider })
  for _ = 1, 49 do view:add(ui.button { text = "Row", tap = function() taps = taps + 1 end }) end
  settle()
  assert(view.max_position == 50 * 100 - 4 - 1280)
  drag(stage, 360, 1230, 10, -30, 5)
  assert(view.position == 0 and slider.value > 0.5)
  drag(stage, 360, 330, 0, 20, 10)
  sc.wait(0.5)
  near(view.position, 180)
  drag(stage, 360, 330, 0, 30, 10, true)
  sc.wait(0.2)
  touch(stage, "began", 360, 640)
  touch(stage, "ended", 360, 640)
  local stopped = view.position
  assert(stopped > 180 + 270 + 200 and taps == 0, stopped)
  sc.wait(0.3)
  assert(view.position == stopped)
  view.position = 0
  drag(stage, 360, 630, 0, -30, 10)
  assert(view.position < 0)
  sc.wait(1)
  assert(view.position == 0)
  stage:inject("wheel", { x = 360, y = 630, dy = 100 })
  assert(view.position == 100)
  tap(view.content:children()[5])
  assert(taps == 1)
end)

-- A scroll view can go to the end of what was added in this very tick.
case(function(stage)
  local view = stage:add(ui.scroll { gap = 0 })
  for _, parent in ipairs { view, view.content } do
    local line = parent:add(sc.rect { width = 720, height = 2000 })
    view.position = view.max_position
    settle()
    assert_box(line, 0, 0, 720, 2000)
  end
end)

-- A scroll view can be cleared and filled again, even while it glides.
case(function(stage)
  local view = stage:add(ui.scroll { sc.rect { height = 9000 } })
  settle()
  drag(stage, 360, 330, 0, 30, 10, true)
  local line = view:clear():add(sc.rect { width = 720, height = 1500 })
  sc.wait(2)
  assert(#view.content:children() == 1 and view.position == 220)
  drag(stage, 360, 630, 0, -20, 5)
  assert_box(line, 0, -100, 720, 1500)
end)

-- A row that scrolls is as high as the children that it was given later.
case(function(stage)
  local tabs = ui.scroll { direction = "row" }
  stage:add(ui.column { tabs })
  tabs:add(sc.rect { width = 100, height = 70 })
  settle()
  assert(tabs.height == 70)
end)

-- A question can be read under a light theme too.
case(function(stage)
  local text = ui.theme.text
  for color, is_backdrop_light in pairs { black = true, white = false } do
    ui.theme.text = color
    local dialog = require "scenecast.question"({ overlay = stage }, { label = "Name?", value = "", kind = "text" })
    assert(stage:find "question".color[1] > 128 == is_backdrop_light)
    dialog.close()
  end
  ui.theme.text = text
end)

-- A list can be scrolled to a row before it knows its size.
case(function(stage)
  local list = ui.list { count = 300, column_width = 200, gap = 0, row_height = 100,
    row = function(index) return sc.rect { name = "cell " .. index } end }
  list:scroll_to_row(101, 0)
  stage:add(list)
  settle()
  assert_box(list:find "cell 101", 240, 1180, 240, 100)
end)

-- A list builds only the rows in view, wherever it is.
case(function(stage)
  local built, tapped = 0, nil
  local list = stage:add(ui.list { count = 100000, row_height = 100, gap = 0,
    tap = function(_, index) tapped = index end,
    row = function(index)
      built = built + 1
      return sc.rect { name = "row " .. index }
    end })
  settle()
  assert(built == 14, built)
  list:scroll_to_row(90000, 0)
  assert_box(list:find "row 90000", 0, 1180, 720, 100)
  assert(count_nodes(list) < 40 and math.abs(list:find "row 90000".parent.y) < 1e5)
  settle()
  tap(list:find "row 90002")
  assert(tapped == 90002)
  list.count = 3
  assert(list.position == 0 and list:find "row 3" and not list:find "row 4")
end)

-- A list has padding, and a row may wait while the list scrolls on.
case(function(stage)
  local rows = {}
  local list = stage:add(ui.list { count = 200, columns = 2, row_height = 100, gap = 20, padding = 30,
    gradient = { "red", "blue" },
    row = function(index)
      sc.wait(0.1)
      rows[index] = sc.rect {}
      return rows[index]
    end })
  settle()
  list.position = list.max_position
  sc.wait(0.2)
  assert(not rows[1].alive)
  assert_box(rows[200], 370, 30, 320, 100)
  list.position = 0
  sc.wait(0.2)
  assert_box(rows[1], 30, 1150, 320, 100)
end)

-- An idle timer fires once after the last touch, whichever node took that, and can be restarted or cancelled.
case(function(stage)
  local calls, view = 0, stage:add(ui.scroll { ui.button { height = 3000 } })
  local idle = ui.on_idle(stage, 0.5, function() calls = calls + 1 end)
  settle()
  drag(stage, 360, 100, 0, 10, 60)
  assert(calls == 0 and view.position > 500)
  sc.wait(1.2)
  assert(calls == 1)
  idle:restart()
  sc.wait(0.6)
  assert(calls == 2)
  tap(view)
  idle:cancel()
  idle:restart()
  tap(view)
  sc.wait(0.6)
  assert(calls == 2)
end)

-- Pages.
case(function(stage)
  local taps = 0
  local kept = ui.column { ui.button { name = "next", tap = function() taps = taps + 1 end } }
  local pages = stage:add(ui.pages { page = "kept", pages = {
    kept = kept,
    built = function(_, word) return ui.column { sc.label { name = word } } end,
  } })
  settle()
  local nodes = count_nodes(pages)
  assert_box(kept, 0, 0, 720, 1280)
  pages:show("built", "first")
  settle()
  tap(kept:find "next")
  pages:show("built", "second")
  sc.wait(0.5)
  assert(taps == 0 and kept.alive and not kept.stage and not pages:find "first" and pages.page == "built")
  assert(pages:back() and pages:find "first" and pages:back() and not pages:back())
  sc.wait(0.5)
  assert_box(kept, 0, 0, 720, 1280)
  assert(count_nodes(pages) == nodes)
  pages:show("built", "private")
  pages:reset()
  assert(pages.page == "kept" and not pages:back())
  pages:reset("built", "thanks")
  assert(pages:find "thanks" and not pages:back())
end)

-- An ink pad keeps its drawing when it turns, and bounds what a visitor can add.
case(function(stage)
  local changes = 0
  local pad = stage:add(ui.ink { fill = true, max_points = 12, change = function() changes = changes + 1 end })
  settle()
  drag(stage, 360, 640, 36, 0, 5)
  local last = pad.strokes[1].points[7]
  assert(changes == 1 and last[1] == 250 and last[2] == 0)
  drag(stage, 100, 100, 10, 10, 20)
  drag(stage, 100, 100, 10, 10, 2)
  assert(changes == 2 and #pad.strokes == 2 and #pad.strokes[2].points == 5)
  stage:set { width = 1280, height = 360 }
  settle()
  near(pad:children()[1]:to_world(250, 0), 640 + 90)
  local copy = ui.ink { strokes = sc.json.decode(sc.json.encode(pad.strokes)), enabled = false }
  pad:undo()
  assert(#pad.strokes == 1 and #copy.strokes == 2)
  pad:clear()
  tap(pad)
  assert(#pad.strokes == 1)
end)

-- Charts.
case(function(stage)
  local bars = stage:add(ui.chart { values = { 1, "4", -2 }, labels = { "a", "b", "c" } })
  settle()
  near(bars:find "bar 2".height, 4 * bars:find "bar 1".height)
  near(bars:find "bar 3".y + bars:find "bar 3".height / 2, bars:find "bar 1".y - bars:find "bar 1".height / 2)
  bars.values = { 3, 1.5 }
  assert(bars:find "value 1".text == "3" and not bars:find "bar 3")
  sc.wait(0.6)
  near(bars:find "bar 1".height, 2 * bars:find "bar 2".height)
  fails("value 2 is '1,5', which is not a number", function() bars.values = { 1, "1,5" } end)

  local pie = ui.chart { kind = "pie", values = { 1, 3 } }
  assert(pie:find "slice 2".start_angle == 90 and pie:find "slice 2".sweep == 270)
  local line = ui.chart { kind = "line", values = { 5, 5, 5 } }
  line.values = { 10, 20, 15 }
  assert(line:find "mark 2".text == "20")
  near(line:find "last".y, line:find "grid 1".y)
  for _, kind in ipairs { "bar", "line", "pie" } do
    for _, values in ipairs { {}, { 0 }, { 1e15, 0 } } do
      ui.chart { kind = kind, values = values, width = 0, height = 0 }
    end
  end
end)

-- A control that is disabled under a finger stops following it.
case(function(stage)
  local slider, stick, ink = ui.slider {}, ui.joystick { height = 300 }, ui.ink { height = 300 }
  stage:add(ui.column { slider, stick, ink })
  settle()
  for _, control in ipairs { slider, stick, ink } do
    local x, y = center(control)
    touch(stage, "began", x, y)
    control.enabled = false
    touch(stage, "moved", x + 100, y)
    assert(stick.value_x == 0)
    touch(stage, "ended", x + 100, y)
  end
  near(slider.value, 0.5)
  assert(#ink.strokes == 1 and #ink.strokes[1].points == 2)
end)

-- `enabled` keeps an opacity that the scene has given, and never makes a control brighter.
case(function()
  local button = ui.button {}
  button.opacity = 60
  for _, enabled in ipairs { true, false, false, true } do
    button.enabled = enabled
    assert(button.opacity == 60)
  end
end)

-- A playlist passes over what is not scheduled or fails, and follows a new list.
case(function(stage)
  local log, failures = {}, {}
  local function scene() return sc.rect {} end
  local playlist = stage:add(ui.playlist { seconds = 0.5, transition_seconds = 0.2,
    items = { { scene = scene, name = "a" }, { scene = scene, name = "past", finish = "2001-01-01" }, "missing.png",
      function() error "no weather" end, { file = "dot.png", name = "b", seconds = 1 } },
    started = function(node, item) log[#log + 1] = ("%s %s %.1f"):format(item.name, node.kind, sc.time) end,
    failed = function(_, message) failures[#failures + 1] = message end,
    empty = function() return sc.label { name = "closed" } end })
  sc.wait(2.3)
  checks.equal(table.concat(log, ", "), "a rect 0.0, b sprite 0.5, a rect 1.5, b sprite 2.0")
  assert(#failures == 2 and failures[1]:find "missing.png" and failures[2]:find "no weather")
  playlist.items = { "dot.png", { scene = scene, name = "c" } }
  sc.wait(0.4)
  assert(#log == 4 and playlist.item.file == "dot.png")
  playlist:skip()
  assert(playlist.item.name == "c")
  playlist.items = { { scene = scene, start = "9999-01-01" } }
  sc.wait(0.5)
  assert(playlist.item == nil and playlist:find "closed" and count_nodes(playlist) == 3)
  fails("item 1: during: days: no day named 'fry'", function() playlist.items = { { scene = scene, days = "fry" } } end)
  fails("no time zone named 'Mars'", function() ui.playlist { zone = "Mars" } end)
end)

sc.after(9, function()
  assert(running == 0, running .. " cases have not ended")
  print "done"
end)
