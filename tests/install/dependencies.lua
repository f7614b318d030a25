-- This scene uses what the programs load only at run time: helpers, decoders, fonts and time zones.
-- Each of its five tiles, 100 units wide, is red in the middle.
local sc = require "scenecast"

sc.stage:set { width = 500, height = 100, background = "#000000" }

for i, image in ipairs { "a.heic", "a.avif", "a.svg" } do
  sc.stage:add(sc.sprite { image = image, x = i * 100 - 50, y = 50, width = 80, height = 80 })
end
sc.stage:add(sc.video { file = "a.mp4", x = 350, y = 50, width = 80, height = 80, loop = true })
sc.stage:add(sc.label { text = "🟥", x = 450, y = 50, font_size = 64 })

assert(sc.date("%H:%M", 0, "Asia/Tokyo") == "09:00")
assert(sc.date("%H:%M", 0, "Asia/Calcutta") == "05:30")
