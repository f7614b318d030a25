-- A vote from the floor. Everyone who joins may press the button once, and each vote flies into the flower as a seed.
-- A client that drops out and comes back is the same client, so it gets no second vote. bot.lua tests that under load.
local sc = require "scenecast"
local A = sc.actions

local SEEDS, GOLDEN_ANGLE = 1000, math.pi * (3 - math.sqrt(5))
local BOLD, PALE, DIM, GOLD = "DejaVu Sans Bold", "#f6f1ff", "#9d94c4", "#ffc247"
local stage = sc.stage
stage:set { width = 1280, height = 720, background = "#150f2b" }

local flower = stage:add(sc.node { x = 900, y = 360 })
for ring = 3, 0, -1 do
  flower:add(sc.circle { radius = 90 + 80 * ring, color = "#6a4df4", opacity = 14, stroke = 2, stroke_color = PALE })
end

---@param properties table
local function left_label(properties)
  properties.x, properties.anchor_x = properties.x or 90, 0
  return stage:add(sc.label(properties))
end

left_label { text = "One more song?", font = BOLD, font_size = 50, color = PALE, y = 610 }
local total = left_label { name = "total", text = "0", font = BOLD, font_size = 150, color = GOLD, x = 82, y = 470 }
left_label { text = "have voted for an encore", font_size = 26, color = DIM, y = 372 }
local repeats = left_label {
  name = "repeats", text = "0 repeats ignored", font_size = 18, color = DIM, x = 220, y = 68,
}
left_label { text = "Scan to join", font_size = 24, color = PALE, x = 220, y = 104 }
stage:add(sc.qr { text = sc.join_url, x = 145, y = 100, width = 110, height = 110 })

local button = stage:add(sc.node { x = 280, y = 265 })
local face = button:add(sc.rect { name = "vote", width = 380, height = 104, corner_radius = 52, color = "#ff5d8f" })
button:add(sc.label { text = "VOTE", font = BOLD, font_size = 44, color = "#ffffff" })

local votes, ignored, seeds = 0, 0, {}

---Gold at the heart of the flower, through pink, to violet at its rim.
---@param share number from 0 to 1
---@return integer[]
local function seed_color(share)
  local from, to, color = { 255, 194, 71 }, { 255, 93, 143 }, {}
  if share > 0.5 then from, to, share = to, { 138, 112, 255 }, share - 0.5 end
  for i = 1, 3 do color[i] = math.floor(from[i] + (to[i] - from[i]) * 2 * share) end
  return color
end

---Once the flower is full, its seeds are thrown again.
---@param number integer
local function throw_seed(number)
  local place = (number - 1) % SEEDS + 1
  local share, angle = math.sqrt(place / SEEDS), place * GOLDEN_ANGLE
  seeds[place] = seeds[place] or flower:add(sc.circle { radius = 5.5 + 2 * share, color = seed_color(share) })
  local seed = seeds[place]
  seed:set { x = button.x - flower.x + 150, y = button.y - flower.y, scale = 2.2 }
  seed:snap()
  local flight = A.jump_to(0.9, 320 * share * math.cos(angle), 320 * share * math.sin(angle), 150, 1)
  seed:replace(A.spawn(A.ease(flight, "sine_out"), A.scale_to(0.9, 1)), "flight")
end

---@param client sc.Client
local function thank(client)
  local overlay = client.overlay
  local card = overlay:add(sc.node { x = overlay.width / 2, y = 46, opacity = 0 })
  card:add(sc.rect { width = 300, height = 52, corner_radius = 26, color = "#2ec4a0" })
  card:add(sc.label { name = "receipt", text = "Yours is vote " .. votes, font = BOLD, font_size = 22, color = "#021" })
  card:run(A.fade_in(0.25))
end

face:on_touch {
  tap = function(_, touch)
    local client = touch.client
    if client.data.voted then
      ignored = ignored + 1
      repeats.text = ignored .. " repeats ignored"
      return
    end
    client.data.voted = true
    votes = votes + 1
    total.text = tostring(votes)
    button.scale = 0.95
    button:replace(A.ease(A.scale_to(0.3, 1), "back_out"), "press")
    throw_seed(votes)
    thank(client)
  end,
}
