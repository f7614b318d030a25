local sc = require "scenecast"
local check = require "check"
local is, fails = check.is, check.fails

return function()
  is(sc.sprite { image = "tiles.png" }, { image = "tiles.png", width = 16, height = 8, fit = "stretch" })
  for _, fit in ipairs { "stretch", "contain", "cover" } do
    is(sc.sprite { image = "tiles.png", fit = fit, width = 50, height = 50 }, { fit = fit, width = 50 })
  end
  fails(sc.sprite, { image = "missing.png" })

  local sheet = sc.sheet "tiles.json"
  is(sheet, { path = "tiles.json", frames = { "red", "blue" } })
  is(sc.sprite { sheet = sheet, image = "blue" }, { sheet = "tiles.json", image = "blue", width = 8, height = 8 })
  is(sc.sprite { sheet = "tiles.json", frames = { "blue", "red" } }.frames, { "blue", "red" })
  is(sc.sprite { frames = { "tiles.png", "tiles.png" } }.width, 16)
  sc.preload("tiles.png", sheet)

  local label = sc.label { text = "<b>Ab</b>" }
  is(label, { text = "<b>Ab</b>", font_size = 32, max_width = 0, overflow = "wrap", align = "start" })
  is(label.direction, "auto")
  local width = label.width
  label.font_size = 64
  assert(label.width > width and width > 0 and label.height > 0)
  for name, values in pairs {
    overflow = { "wrap", "ellipsis", "shrink" }, align = { "start", "end", "left", "center", "right" },
    direction = { "auto", "ltr", "rtl" }, lang = { "ja", "zh-TW" }, font = { "sans-serif Bold" }, max_width = { 90 },
  } do
    for _, value in ipairs(values) do is(label:set { [name] = value }[name], value) end
  end
  assert(label.width <= 90.001)
  is(label:set { text = 12 }.text, "12")

  is(sc.qr { text = "hello" }, { text = "hello", width = 256, height = 256 })
end
