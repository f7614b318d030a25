-- A still scene with every kind of node and every way of drawing one. Its test draws the images and the sheet.
local sc = require "scenecast"
local stage = sc.stage
stage:set { width = 800, height = 500, background = "#1b2838" }

local function row(y, nodes)
  for i, node in ipairs(nodes) do stage:add(node):set { x = i * 100 - 50, y = y } end
end

local function card(fields)
  fields.image = "card.png"
  return sc.sprite(fields)
end

local function holding(parent, ...)
  for _, child in ipairs { ... } do parent:add(child) end
  return parent
end

row(450, {
  sc.rect { width = 70, height = 50, color = "#ff7043" },
  sc.rect { width = 70, height = 50, color = "#29b6f6", corner_radius = 14, stroke = 5, stroke_color = "#fff" },
  sc.rect { width = 70, height = 40, color = "#ffee58", rotation = 25, corner_radius = 99, opacity = 140 },
  sc.rect { width = 50, height = 50, color = "#ab47bc", skew_x = 20, skew_y = -10, stroke = 3, stroke_color = "#0f0" },
  sc.circle { radius = 34, color = "#66bb6a" },
  sc.circle { radius = 34, color = "#ec407a", stroke = 8, stroke_color = "#fff", opacity = 128 },
  sc.circle { width = 88, height = 40, color = "#26c6da", stroke = 7, stroke_color = "#fa0", rotation = -30 },
  sc.rect { width = 80, height = 0.5, rotation = 40 },
})

row(350, {
  card {},
  card { flip_x = true },
  card { flip_y = true, color = "#80ff80" },
  card { rotation = 30, opacity = 180 },
  card { width = 80, height = 80, fit = "contain" },
  card { width = 50, height = 80, fit = "cover" },
  card { scale = 0.3 },
  card { width = 40, height = 90, anchor_x = 0, anchor_y = 0.4 },
})

row(250, {
  holding(sc.rect { width = 70, height = 70, color = "#455a64", clip = true },
    sc.circle { x = 60, y = 60, radius = 40, color = "#ffca28" }),
  holding(sc.node { width = 60, height = 60, clip = true, rotation = 20 },
    card { x = 30, y = 30, scale = 2 },
    holding(sc.node { x = 50, y = 30, width = 50, height = 20, clip = true, rotation = 35 },
      sc.rect { width = 200, height = 200 })),
  holding(sc.rect { width = 50, height = 50, color = "#5c6bc0" },
    sc.circle { radius = 20, z = -1, color = "#f44" },
    sc.circle { x = 50, y = 50, radius = 20, color = "#4f4" },
    sc.circle { x = 25, y = 25, radius = 40, visible = false }),
  holding(sc.node { opacity = 128, scale_x = 1.5, scale_y = 0.8 },
    sc.rect { width = 40, height = 40, color = "#f00" },
    sc.circle { x = 10, y = 20, radius = 18, opacity = 200 }),
  sc.qr { text = "scenecast", width = 87, height = 87 },
  sc.qr { text = "turned", width = 70, height = 70, rotation = 15, opacity = 200 },
  sc.label { text = "Flip", font_size = 30, flip_x = true },
  sc.label { text = "Turn", font_size = 30, rotation = -35, color = "#80deea" },
})

stage:add(sc.label { x = 130, y = 140, text = "Ag&8", font_size = 88, color = "#ffd54f" })
stage:add(sc.label { x = 520, y = 165, text = "Départs · مغادرة 14:05 · 出発", font_size = 30 })
stage:add(sc.label {
  x = 520, y = 115, font_size = 13, max_width = 320, align = "center", color = "#cfd8dc",
  text = "Small text stays sharp, and wraps onto a second line when it is wider than its box allows.",
})
stage:add(sc.sprite { x = 170, y = 45, image = "wide.png", width = 300, height = 10 })

local sheet = sc.sheet "sheet.json"
stage:add(sc.sprite { x = 380, y = 45, sheet = sheet, image = "trimmed" })
stage:add(sc.sprite { x = 470, y = 45, sheet = sheet, frames = { "trimmed", "turned" }, frame = 1, flip_x = true })
stage:add(sc.sprite { x = 560, y = 45, sheet = sheet, image = "turned", width = 40, height = 70, fit = "cover" })
stage:add(sc.sprite { x = 630, y = 45, image = "photo.jpg" })
stage:add(sc.rect { x = 700, y = 45, width = 40, height = 60, filled = false, stroke = 4, corner_radius = 10 })
stage:add(sc.circle { x = 760, y = 45, radius = 24, filled = false, stroke = 2, stroke_color = "#8f8" })

sc.screen("turned", { x = 100, y = 100, width = 500, height = 400, rotate = 90 })

sc.on("join", function(client)
  client.overlay:add(sc.rect { x = 60, y = 20, width = 100, height = 24, corner_radius = 12, color = "#e91e63" })
end)
