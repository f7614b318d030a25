-- A still scene with every way of drawing that paths, gradients, shadows, masks and blend modes add, one in each cell
-- of a grid. Its test draws the images.
local sc = require "scenecast"
local stage = sc.stage
stage:set { width = 800, height = 600, background = "#33475f" }

---Adds a row of cells, each 100 units square.
---@param y number
---@param nodes sc.Node[]
local function row(y, nodes)
  for i, node in ipairs(nodes) do stage:add(node):set { x = i * 100 - 50, y = y } end
end

---@param parent sc.Node
---@param ... sc.Node
local function holding(parent, ...)
  for _, child in ipairs { ... } do parent:add(child) end
  return parent
end

---@param parent sc.Node
---@param mask sc.Node
---@param ... sc.Node
local function masked(parent, mask, ...)
  holding(parent, mask, ...).mask = mask
  return parent
end

local ZIGZAG = { { -35, -25 }, { -15, 25 }, { 5, -20 }, { 20, 20 }, { 36, -10 } }
local STAR = "M0 -40 L24 32 L-38 -12 H38 L-24 32 Z"
local HEART = "M0 -15 C15 -45 60 -15 0 35 C-60 -15 -15 -45 0 -15 Z"
local SUNSET = { "#ffd54f", "#ec407a", "#311b92", angle = 135 }

row(550, {
  sc.path { points = ZIGZAG, stroke = 8, stroke_color = "gold", cap = "butt", join = "miter" },
  sc.path { points = ZIGZAG, stroke = 8, stroke_color = "#4fc3f7", smooth = true, cap = "round", join = "round" },
  sc.path { points = ZIGZAG, stroke = 8, cap = "square", join = "bevel", rotation = 20, scale_y = 0.7 },
  sc.path { d = STAR, color = "teal", fill_rule = "evenodd", stroke = 2 },
  sc.path { d = STAR, filled = false, stroke = 9, stroke_color = "#ff704380", join = "round" },
  sc.path { d = HEART, filled = false, stroke = 4, dash = { 9, 5 }, cap = "butt" },
  sc.path { d = HEART, filled = false, stroke = 5, dash = { 0, 9 }, cap = "round", trim_start = 0.1, trim_end = 0.8 },
  sc.path { points = ZIGZAG, closed = true, smooth = true, color = "#ab47bc", stroke = 4, opacity = 150 },
})

row(450, {
  sc.circle { radius = 40, filled = false, stroke = 12, start_angle = 0, sweep = 270, stroke_color = "#66bb6a" },
  sc.circle { radius = 40, start_angle = 45, sweep = -250, color = "#ffa726", stroke = 3 },
  sc.circle { radius = 40, filled = false, stroke = 10, sweep = 300, cap = "round", gradient = { "cyan", "magenta" } },
  sc.rect { width = 84, height = 70, corner_radius = 14, gradient = SUNSET },
  sc.circle { width = 90, height = 64, gradient = { "white", { 0.4, "orange" }, "transparent", radial = true } },
  sc.rect { width = 70, height = 60, gradient = SUNSET, stroke = 5, stroke_color = "#fff8", rotation = 12 },
  sc.rect { width = 80, height = 70, gradient = { { 0.5, "red" }, { 0.5, "white" }, angle = 90 }, color = "#ccf" },
  sc.path { d = HEART, gradient = { "pink", "crimson", radial = true } },
})

row(350, {
  sc.rect { width = 60, height = 50, corner_radius = 10, shadow = { blur = 16, y = -6, color = "#000c" }, clip = true },
  sc.circle { radius = 28, filled = false, stroke = 6, shadow = { blur = 6, x = 5, y = -5, color = "black" } },
  sc.label { text = "Glow", font_size = 32, shadow = { blur = 12, color = "cyan" } },
  sc.label { text = "Edge", font_size = 32, stroke = 3, stroke_color = "black", opacity = 170 },
  sc.label { text = "Fade", font_size = 36, gradient = { "gold", "tomato", angle = 90 }, rotation = -15 },
  sc.label { text = "Hollow", font_size = 26, color = "transparent", stroke = 1.5, shadow = { x = 2, y = -2 } },
  sc.label { markup = "R<span color='tomato'>G</span><b>B</b>", font_size = 34, color = "#fff9" },
  sc.rect { width = 70, height = 70, corner_radius = 20, filled = false, stroke = 9, gradient = SUNSET },
})

---@param fields table
local function card(fields)
  fields.image = fields.image or "card.png"
  return sc.sprite(fields)
end

row(250, {
  card { width = 80, height = 80, fit = "cover", corner_radius = 40 },
  card { width = 80, height = 80, fit = "contain", corner_radius = 12, rotation = 10 },
  card { image = "frame.png", width = 90, height = 60, slices = { left = 10, top = 8, right = 12, bottom = 6 } },
  card { image = "frame.png", width = 70, height = 50, slices = { left = 10, top = 8, right = 12, bottom = 6 },
    rotation = 25, opacity = 160, corner_radius = 8 },
  card { image = "pixels.png", scale = 9, filter = "nearest" },
  card { image = "pixels.png", scale = 9 },
  card { image = "wide.png", width = 90, height = 50, corner_radius = 20 },
  sc.rect { width = 70, height = 60, color = "#00f8", stroke = 10, stroke_color = "#ff08" },
})

---@param fields table
local function discs(fields)
  return holding(sc.node(fields), sc.circle { x = -12, y = -8, radius = 26, color = "#f66" },
    sc.circle { x = 12, y = -8, radius = 26, color = "#6f6" }, sc.circle { y = 14, radius = 26, color = "#66fc" })
end

row(150, {
  discs { blend = "add" },
  discs { blend = "multiply" },
  discs { blend = "screen" },
  discs { opacity = 128 },
  discs { opacity = 128, flatten = true },
  holding(sc.node { flatten = true }, discs { blend = "multiply" }),
  discs { flatten = true, blend = "add", opacity = 200 },
  holding(sc.node { width = 60, height = 60, clip = true, rotation = 30 },
    discs { x = 30, y = 30, scale = 1.2, flatten = true, opacity = 200 }),
})

---Clips a white square by boxes that are each turned a little further than the last.
---@param count integer
local function nested_clips(count)
  local node = sc.rect { x = 35, y = 35, width = 200, height = 200 }
  for _ = 1, count do
    node = holding(sc.node { x = 35, y = 35, width = 70, height = 70, clip = true, rotation = 90 / count }, node)
  end
  return node
end

row(50, {
  masked(sc.node {}, card { image = "frame.png", scale = 2.5 }, card { scale = 2 }),
  masked(sc.node {}, sc.path { d = STAR }, discs { scale = 1.5 }),
  masked(sc.node {}, sc.label { text = "Ag", font_size = 64 }, sc.rect { width = 99, height = 99, gradient = SUNSET }),
  masked(sc.node {}, sc.rect { width = 90, height = 70, gradient = { "white", "transparent", angle = 90 } },
    card { scale = 1.5 }),
  masked(sc.node { opacity = 180 }, discs {}, masked(sc.node {}, sc.path { d = HEART }, card { scale = 2 })),
  masked(sc.node {}, masked(sc.node {}, sc.path { d = HEART }, discs { opacity = 200 }), card { scale = 2 }),
  nested_clips(8),
  nested_clips(3),
})

sc.screen("turned", { x = 50, y = 50, width = 500, height = 400, rotate = 90 })
