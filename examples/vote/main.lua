-- A vote from the floor. Each device may press the button once, and each vote flies into the flower as a seed. Votes
-- are kept in the store by uid, so a new tab or a restart gives nobody a second one. bot.lua tests that under load.
-- To start afresh, raise the event `reset`.
local sc = require "scenecast"
local A = sc.actions

local SEEDS, GOLDEN_ANGLE = 1000, math.pi * (3 - math.sqrt(5))
local BOLD, PALE, DIM, GOLD, NIGHT = "DejaVu Sans Bold", "#f6f1ff", "#b3abd6", "#ffc247", "#150f2b"

-- The vote is drawn twice: on the main stage, and on an upright one for the phones that are held that way.
local WIDE = {
  stage = sc.stage:set { width = 1280, height = 720, background = NIGHT },
  flower = { x = 900, y = 360 }, text = { x = 90, anchor_x = 0 }, question_y = 610, total_y = 470,
  button = { x = 280, y = 265 }, small_print = { x = 220, y = 68, anchor_x = 0, font_size = 22 },
}
local TALL = {
  stage = sc.new_stage { name = "upright", width = 720, height = 1400, background = NIGHT },
  flower = { x = 360, y = 730, scale = 0.85 }, text = { x = 360, anchor_x = 0.5 }, question_y = 1300, total_y = 1170,
  button = { x = 360, y = 300, scale = 1.4 }, small_print = { x = 360, y = 180, font_size = 28 },
}
local layouts = { WIDE, TALL }

local votes, ignored = #sc.store.keys "vote/", 0

---@param count integer
---@param one string
---@param many string
---@return string
local function plural(count, one, many) return count == 1 and one or many end

local function show_counts()
  for _, layout in ipairs(layouts) do
    layout.total.text = votes
    layout.caption.text = plural(votes, "has", "have") .. " voted for an encore"
    layout.repeats.text = ignored .. plural(ignored, " repeat", " repeats") .. " ignored"
  end
end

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
---@param layout table
---@param number integer
local function throw_seed(layout, number)
  local place = (number - 1) % SEEDS + 1
  local share, angle = math.sqrt(place / SEEDS), place * GOLDEN_ANGLE
  local seed = layout.seeds[place] or layout.bed:add(sc.circle { radius = 5.5 + 2 * share, color = seed_color(share) })
  layout.seeds[place] = seed
  local x, y = layout.bed:to_local(layout.button.x, layout.button.y)
  seed:set { x = x, y = y, scale = 2.2 }:snap()
  local flight = A.jump_to(0.9, 320 * share * math.cos(angle), 320 * share * math.sin(angle), 150, 1)
  seed:replace(A.spawn(A.ease(flight, "sine_out"), A.scale_to(0.9, 1)), "flight")
end

---Gives the client the stage that suits its shape, and its receipt if its device has voted.
---@param client sc.Client
local function arrange(client)
  local upright = client.height > client.width
  if not client.screen then client:watch(upright and TALL.stage or WIDE.stage) end
  local number = sc.store.get("vote/" .. client.uid)
  if client.data.receipt then client.data.receipt:remove() end
  if not number then return end
  local card = client.overlay:add(sc.node { x = client.overlay.width / 2, y = upright and 90 or 50, opacity = 0 })
  card:add(sc.rect { width = 380, height = 68, corner_radius = 34, color = "#2ec4a0" })
  card:add(sc.label { name = "receipt", text = "Yours is vote " .. number, font = BOLD, font_size = 30,
    color = "#021" })
  card:run(A.fade_in(0.25))
  client.data.receipt = card
end

---@param touch sc.Touch
local function vote(_, touch)
  local client = touch.client
  if sc.store.get("vote/" .. client.uid) then
    ignored = ignored + 1
  else
    sc.store.set("vote/" .. client.uid, votes + 1)
    votes = votes + 1
    for _, layout in ipairs(layouts) do
      layout.face:replace(A.sequence(A.scale_to(0, 0.95), A.ease(A.scale_to(0.3, 1), "back_out")), "press")
      throw_seed(layout, votes)
    end
  end
  show_counts()
  if not (client.data.receipt and client.data.receipt.alive) then arrange(client) end
end

for _, layout in ipairs(layouts) do
  local stage = layout.stage
  local flower = stage:add(sc.node(layout.flower))
  for ring = 3, 0, -1 do
    flower:add(sc.circle { radius = 90 + 80 * ring, color = "#6a4df4", opacity = 14, stroke = 2, stroke_color = PALE })
  end
  layout.bed, layout.seeds = flower:add(sc.node {}), {}

  local function line(properties) return stage:add(sc.label(properties)):set(layout.text) end
  line { text = "One more song?", font = BOLD, font_size = 54, color = PALE, y = layout.question_y }
  layout.total = line { name = "total", font = BOLD, font_size = 150, color = GOLD, y = layout.total_y }
  layout.caption = line { font_size = 32, color = DIM, y = layout.total_y - 100 }
  layout.repeats = stage:add(sc.label { name = "repeats", color = DIM }):set(layout.small_print)

  layout.face = stage:add(sc.node(layout.button)):add(sc.node {})
  layout.face:add(sc.rect { name = "vote", width = 380, height = 104, corner_radius = 52, color = "#ff5d8f" })
    :on_touch { tap = vote }
  layout.face:add(sc.label { text = "VOTE", font = BOLD, font_size = 44, color = "#ffffff" })
  for number = math.max(votes - SEEDS, 0) + 1, votes do throw_seed(layout, number) end
end
WIDE.stage:add(sc.label { text = "Scan to join", font_size = 26, color = PALE, x = 220, y = 106, anchor_x = 0 })
WIDE.stage:add(sc.qr { text = sc.join_url, x = 145, y = 100, width = 110, height = 110 })
show_counts()

sc.page { title = "One more song?", color = NIGHT }
sc.on("join", arrange)
sc.on("resize", arrange)
sc.on_event("reset", function()
  for _, key in ipairs(sc.store.keys "vote/") do sc.store.set(key, nil) end
  votes, ignored = 0, 0
  for _, layout in ipairs(layouts) do
    layout.bed:clear()
    layout.seeds = {}
  end
  for _, client in ipairs(sc.clients()) do arrange(client) end
  show_counts()
end)
