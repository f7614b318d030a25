-- A scene that was written for 1.1's data functions and widgets.
local sc = require "scenecast"
local ui = require "scenecast.ui"

assert(sc.json.encode(sc.json.decode '{"b": [1, 2.5], "a": true}') == '{"a":true,"b":[1,2.5]}')
local rows, names = sc.csv.read "prices.csv"
assert(#rows == 2 and rows[2].price == "4,00" and names[1] == "Name")
assert(sc.csv.decode("1|2", { separator = "|", encoding = "latin1", header = false })[1][2] == "2")
assert(sc.date("%F %R", 1798761600, "Asia/Tokyo") == "2027-01-01 09:00")
assert(sc.during({ days = "mon-fri", from = "09:00", to = "17:30", start = "2027-01-01", finish = "2027-01-01",
  zone = "Asia/Tokyo" }, 1798761600))
assert(sc.csv.encode({ { Name = "a;b" } }, { header = { "Name" }, separator = ";", bom = false })
  == 'Name\r\n"a;b"\r\n')
assert(sc.parse_time("2027-01-01 9:00", "Asia/Tokyo") == 1798761600)
assert(sc.date("%-d|%k|%l|%P", 1798761600, "Asia/Tokyo") == "1| 9| 9|am")
sc.store.set("scores/1", { [1] = 1, [5000] = 2 })
assert(sc.store.keys "scores/"[1] == "scores/1" and sc.store.get "scores/1"[5000] == 2)

local taps, layouts = 0, 0
local button = ui.button { name = "go", text = "Go", tap = function() taps = taps + 1 end }
sc.stage:add(ui.column { button }):extend { answer = { get = function() return 42 end } }
button:on_layout(function() layouts = layouts + 1 end)

sc.task(function()
  local response, problem = sc.fetch("http://127.0.0.1:1/", { method = "POST", headers = { A = "b" }, json = {} })
  assert(response == nil and type(problem) == "string")
  sc.wait(0.1)
  for _, phase in ipairs { "began", "ended" } do sc.stage:inject(phase, { { id = 1, x = 960, y = 540 } }) end
  assert(taps == 1 and layouts > 0 and button.parent.answer == 42)
  print "done"
end)
