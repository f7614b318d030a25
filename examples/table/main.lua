-- Cards on a table, for several people at once: drag them, pinch and turn them with two fingers, flick them.
-- A tap turns a card over.
--
--   scenecast-server examples/table              fingers from viewers and browsers
--   scenecast-server examples/table -- 3333 3334    also TUIO trackers on these ports, side by side
local sc = require "scenecast"
local A = sc.actions

local stage = sc.stage:set { width = 1920, height = 1080, background = "#123c31" }
local WIDTH, HEIGHT, CORNER = 190, 266, 16
local SUITS = { { "♠", "#1d2433" }, { "♥", "#d1344b" }, { "♣", "#1d2433" }, { "♦", "#d1344b" } }
local RANKS = { "10", "J", "Q", "K", "A" }
local PLAYERS = { "#ffd54f", "#4fc3f7", "#ff8a65", "#ba68c8", "#aed581", "#f48fb1" }

stage:add(sc.rect { x = 960, y = 540, width = 1840, height = 1000, corner_radius = 90,
  color = "#1b5a48", stroke = 6, stroke_color = "#2c7861" })
stage:add(sc.label { x = 960, y = 110, text = "drag  ·  flick  ·  pinch  ·  tap to turn over", font_size = 36,
  color = "#6fb59d" })

---A shape in the middle of a card, `inset` in from its edges.
---@param inset number
---@param props table
---@return sc.Node
local function panel(inset, props)
  return sc.rect { width = WIDTH - 2 * inset, height = HEIGHT - 2 * inset, corner_radius = CORNER - inset / 2 }
    :set(props)
end

---@param rank string
---@param suit string
---@param ink string
---@return sc.Node
local function make_face(rank, suit, ink)
  local face = sc.node {}
  face:add(panel(0, { color = "#fdfaf2" }))
  face:add(sc.label { text = suit, font_size = 130, color = ink })
  for _, rotation in ipairs { 0, 180 } do
    local corner = face:add(sc.node { rotation = rotation })
    corner:add(sc.label { x = -64, y = 102, text = rank, font = "Sans Bold", font_size = 32, color = ink })
    corner:add(sc.label { x = -64, y = 70, text = suit, font_size = 30, color = ink })
  end
  return face
end

---@return sc.Node
local function make_back()
  local back = sc.node { visible = false }
  back:add(panel(0, { color = "#fdfaf2" }))
  back:add(panel(10, { color = "#27408b" }))
  for size = 30, 105, 25 do
    back:add(sc.rect { width = size, height = size, rotation = 45, filled = false, stroke = 3,
      stroke_color = "#8fa8f0" })
  end
  return back
end

local top = 0

---@param rank string
---@param suit string
---@param ink string
---@return sc.Node
local function make_card(rank, suit, ink)
  -- The card is a group with a size, so that it can be hit. What it shows hangs from its middle.
  local card = stage:add(sc.node { name = rank .. suit, x = 960, y = -300, width = WIDTH, height = HEIGHT })
  local body = card:add(sc.node { x = WIDTH / 2, y = HEIGHT / 2 })
  body:add(panel(-5, { color = "#000", opacity = 55 }))
  local rim = body:add(panel(-9, { opacity = 0 }))
  local face, back = body:add(make_face(rank, suit, ink)), body:add(make_back())

  local turn_over = A.sequence(
    A.ease(A.scale_to(0.12, 0, 1.1), "sine_in"),
    A.call(function() face.visible, back.visible = back.visible, face.visible end),
    A.ease(A.scale_to(0.12, 1, 1), "sine_out"))

  card:draggable {
    rotate = true,
    scale = { 0.6, 3 },
    inertia = true,
    bounds = { x = 120, y = 120, width = 1680, height = 840 },
    grabbed = function(_, touch)
      top = top + 1
      card.z = top
      card:stop_all()
      rim.color = PLAYERS[(touch.client and touch.client.id or 0) % #PLAYERS + 1] -- shows who holds it
      rim:replace(A.fade_to(0.08, 255), "glow")
    end,
    released = function() rim:replace(A.fade_to(0.4, 0), "glow") end,
    tap = function() body:replace(turn_over, "turn") end,
  }
  return card
end

-- Deal each suit as a fan.
for s, suit in ipairs(SUITS) do
  local x, y = s % 2 == 1 and 520 or 1400, s <= 2 and 800 or 400
  for r, rank in ipairs(RANKS) do
    local spread = r - 3
    make_card(rank, suit[1], suit[2]):run(A.sequence(
      A.delay(0.05 * (5 * s + r - 6)),
      A.ease(A.spawn(A.move_to(0.6, x + 115 * spread, y - 11 * spread ^ 2), A.rotate_by(0.6, 360 + 11 * spread)),
        "sine_out")))
  end
end

for i, port in ipairs(sc.args) do
  local width = stage.width / #sc.args
  sc.tuio { port = tonumber(port), x = (i - 1) * width, y = 0, width = width, height = stage.height }
end
