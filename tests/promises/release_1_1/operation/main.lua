-- Release 1.1 promises that this scene keeps working, with the state folder beside it.
local sc = require "scenecast"

local logo = sc.stage:add(sc.sprite { name = "logo", x = 960, y = 540 })
local notice = sc.control("notice", { kind = "text", label = "Notice", max = 80, lines = 2, default = "" })
sc.control("logo", { kind = "media", accept = "picture", group = "Look" }, function(path) logo.image = path end)
sc.control("tint", { kind = "color", default = "#ffffff", help = "Of the logo" }, function(tint) logo.color = tint end)
sc.control("size", { kind = "number", min = 1, max = 9, step = 2, key = "size" }, function(size) logo.scale = size end)
sc.control("open", { kind = "toggle" })
sc.control("shop", { kind = "choice", choices = { "north", { value = 2, label = "South" } } })
sc.control("list", { kind = "playlist" }, function(items) print(#items .. " items, from " .. items[1].from) end)
sc.control("menu", { kind = "csv", columns = { "Dish" }, check = function(rows) return #rows < 2, "one a day" end },
  function(rows, names) print(("%s of the day: %s"):format(names[1], rows[1].dish)) end)
sc.control("clear", { kind = "button", confirm = "Sure?" }, function() notice.value = nil end)
sc.control("report", { kind = "download", file = "report.txt" }, function() return notice.name .. notice.value end)

for _, file in ipairs(sc.media.list()) do
  assert(sc.media.get(file.path).name == file.name and file.bytes > 0 and file.modified > 0)
  print(("%s: %s, %s x %s, %s s"):format(file.path, file.kind, file.width, file.height, file.duration))
end
sc.media.watch(function(name, file) print(name .. (file and " came" or " went")) end)

sc.on_event("store", function() sc.store.set("sparse", { [0] = "a", [5000] = "b" }) end)
sc.store.watch("sparse", function(list) print(("sparse %s %s"):format(list[0], list[5000])) end)
