-- A scene written for 1.1 that uses pictures, sheets and fonts.
local sc = require "scenecast"

local function size(node) return ("%gx%g"):format(node.width, node.height) end

assert(size(sc.sprite { image = "pictures/red.heic" }) == "64x48")
assert(size(sc.sprite { image = "pictures/dot.svg" }) == "40x20")
assert(sc.label { text = "lll", font = "pictures/bars.woff2 Bold", font_size = 100 }.width == 150)

local pivoted = sc.sprite { sheet = sc.sheet("pictures/pivot.json", { pivots = true }) }
assert(pivoted.anchor_x == 0.5 and pivoted.anchor_y == 0)
assert(size(sc.sprite { sheet = sc.sheet("pictures/half.json", { scale = true }) }) == "32x32")

local sheet = sc.sheet "pictures/lamp.json"
assert(table.concat(sheet.tags) == "flash")
local lamp = sc.stage:add(sc.sprite { sheet = sheet, filter = "nearest" })
assert(math.abs(lamp:animation "flash".duration - 1.02) < 1e-9)

sc.preload("pictures/box.png", sheet)
sc.unload("pictures/box.png", sheet)

local failure
sc.load("pictures/missing.png", function(ok, err) failure = not ok and err end)

sc.task(function()
  assert(sc.load "pictures/blink.gif")
  local gif = sc.stage:add(sc.sprite { image = "pictures/blink.gif" })
  assert(gif.playing and gif.frame == 0)
  sc.wait(0.55)
  assert(gif.frame == 1)
  gif.playing = false
  lamp:play(lamp:animation "flash")
  assert(gif.frame == 1 and lamp.frame == 2)
  assert(failure:find "missing.png")
  print "done"
end)
