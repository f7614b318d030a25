-- A gym's timetable, with posters and a notice. Staff change all three from a phone, at /console.
-- The console asks for a token: use the one in state/token, or give staff their own with --editor-token-file.
-- What staff save is kept in the state folder. It takes the place of timetable.csv until they press Reset.
local sc = require "scenecast"
local ui = require "scenecast.ui"
local timetable = require "timetable"

local ZONE = nil -- This is the machine's time zone. To use another, name it, as in "Europe/London".
local TIME_FORMAT = "%H:%M" -- For 6:30 pm, write "%-I:%M %P".
local BOLD, ACCENT, DARK, CARD, MUTED = "DejaVu Sans Bold", "#c6f432", "#0e1420", "#1b2436", "#93a1ba"
local ROWS, ROW_WIDTH, ROW_HEIGHT, ROW_GAP = 6, 1180, 115, 14

---Adds a line of text, which starts at its `x` and shrinks to fit its `max_width`.
---@param parent sc.Node
---@param properties sc.LabelProps
---@return sc.Label
local function add_text(parent, properties)
  return parent:add(sc.label { anchor_x = 0, overflow = "shrink" }:set(properties))
end

sc.stage.background = DARK
local title = add_text(sc.stage, { x = 60, y = 980, max_width = 1000, font = BOLD, font_size = 84 })
local date = add_text(sc.stage, { x = 1280, y = 980, max_width = 290, font_size = 36, color = MUTED })
local clock = add_text(sc.stage, { x = 1860, y = 980, anchor_x = 1, max_width = 270, font = BOLD, font_size = 84 })
local board = sc.stage:add(sc.node { name = "board", x = 60, y = 890 })
local posters = sc.stage:add(ui.playlist { x = 1570, y = 510, width = 580, height = 760, zone = ZONE,
  empty = function() return sc.sprite { image = "posters/friend.svg" } end })
local notice = add_text(sc.stage, { name = "notice", x = 60, y = 65, max_width = 1800, font_size = 46, color = ACCENT })

---@param class Class
---@param now number
---@return sc.Node
local function make_card(class, now)
  local running, middle = class.starts <= now, ROW_HEIGHT / 2
  local card = sc.rect { width = ROW_WIDTH, height = ROW_HEIGHT, corner_radius = 18 }
  card.color = running and ACCENT or CARD
  local strong, weak = running and DARK or "white", running and DARK or MUTED
  local today = sc.date("%F", class.starts, ZONE) == sc.date("%F", now, ZONE)
  local day = running and "Now" or today and "Today" or sc.date("%A", class.starts, ZONE)
  local time, row = sc.date(TIME_FORMAT, class.starts, ZONE), class.row
  add_text(card, { text = time, x = 32, y = middle + 17, max_width = 190, font = BOLD, font_size = 46, color = strong })
  add_text(card, { text = day, x = 32, y = middle - 29, max_width = 190, font_size = 28, color = weak })
  add_text(card, { text = row.class, x = 260, y = middle + 17, max_width = 620, font_size = 46, color = strong })
  add_text(card, { text = row.room or "", x = 260, y = middle - 29, max_width = 620, font_size = 28, color = weak })
  add_text(card, { text = row.note or "", x = ROW_WIDTH - 32, y = middle, anchor_x = 1, max_width = 240, font = BOLD,
    font_size = 36, color = running and DARK or ACCENT })
  return card
end

local rows, shown_minute = {}, nil

local function show_timetable()
  local now = sc.now()
  shown_minute = now // 60
  date.text, clock.text = sc.date("%a %-d %B", now, ZONE), sc.date(TIME_FORMAT, now, ZONE)
  board:clear()
  local classes = timetable.upcoming(rows, now, ROWS, ZONE)
  for index = 1, math.min(#classes, ROWS) do
    local top = (1 - index) * (ROW_HEIGHT + ROW_GAP)
    board:add(make_card(classes[index], now)):set { y = top, anchor_x = 0, anchor_y = 1 }
  end
  if #classes == 0 then add_text(board, { text = "No classes this week", y = -60, font_size = 46, color = MUTED }) end
end

sc.every(1, function()
  if sc.now() // 60 ~= shown_minute then show_timetable() end
end)

-- Each control is a field in the console. Its function runs now, and again after each change.
sc.control("title", { kind = "text", label = "Title", max = 40, default = "Riverside Gym" },
  function(text) title.text = text end)

sc.control("notice", { kind = "text", label = "Notice", max = 100, help = "Save an empty text to take it off.",
  default = "Book any class at the front desk. Your first one is free." },
  function(text) notice.text = text end)

sc.control("timetable", { kind = "csv", label = "Timetable", file = "timetable.csv",
  help = "Type here, paste cells from a spreadsheet, or upload a CSV file. A note might say Full or Cancelled.",
  columns = { "Days", "From", "To", "Class" }, check = timetable.check },
  function(new_rows)
    assert(timetable.check(new_rows)) -- The check has not seen timetable.csv, which does not come from the console.
    rows = new_rows
    show_timetable()
  end)

sc.control("posters", { kind = "playlist", label = "Posters", help = "Upright pictures and clips fit best.",
  default = { "posters/friend.svg", "posters/swim.svg" } },
  function(items) posters.items = items end)
