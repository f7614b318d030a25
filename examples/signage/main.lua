-- Signage for twenty shops in five time zones. Staff upload pictures and clips in the console, and give each its days
-- and hours. The screens are london-1 to london-4, berlin-1 and so on; the main stage is London's.
--
--   SCENECAST_EDITOR_TOKEN=secret scenecast-server examples/signage --state state -- [URL OF THE PRICES]
--
-- Set SIGNAGE_KEY to give the screens a key, so that nobody else can add to the proof of play.
local sc = require "scenecast"
local ui = require "scenecast.ui"
local prices = require "prices"
local proof = require "proof"

local WIDTH, HEIGHT, BAND, SHOPS_PER_CITY, MAX_OFFLINE_ITEMS = 1920, 1080, 120, 4, 100
local CITIES = {
  { name = "london", zone = "Europe/London" },
  { name = "berlin", zone = "Europe/Berlin" },
  { name = "new-york", zone = "America/New_York" },
  { name = "tokyo", zone = "Asia/Tokyo" },
  { name = "sydney", zone = "Australia/Sydney" },
}

-- The shops of one city share a stage, since they keep the same hours.
for index, city in ipairs(CITIES) do
  local stage = index == 1 and sc.stage or sc.new_stage { name = city.name, width = WIDTH, height = HEIGHT }
  city.playlist = stage:add(ui.playlist {
    name = "playlist",
    zone = city.zone,
    empty = prices.board,
    started = function(node, item) proof.watch(node, item.name or item.file, city.zone) end,
  })
  city.band = stage:add(sc.node { name = "notice", y = -BAND })
  city.band:add(sc.rect { width = WIDTH, height = BAND, anchor_x = 0, anchor_y = 0, color = "#ffd23f" })
  city.notice = city.band:add(sc.label { x = WIDTH / 2, y = BAND / 2, font = "DejaVu Sans Bold", font_size = 56 })
  city.notice:set { color = "#241a00", max_width = WIDTH - BAND, overflow = "shrink" }
  for shop = 1, SHOPS_PER_CITY do
    sc.screen(city.name .. "-" .. shop, { stage = stage, key = os.getenv "SIGNAGE_KEY", notices = false })
  end
end

local items, seconds, with_prices = {}, 8, true
local offline_task ---@type sc.Task?

---Gives every screen the items that have no schedule, to play when its line is down. They are loaded off the tick.
local function update_offline()
  if offline_task then offline_task:cancel() end
  offline_task = sc.task(function()
    local offline = { seconds = seconds }
    for _, item in ipairs(items) do
      local always = not (item.days or item.from or item.to or item.start or item.finish)
      if always and #offline < MAX_OFFLINE_ITEMS and sc.load(item.file) then
        offline[#offline + 1] = { file = item.file, seconds = item.seconds }
      end
    end
    for _, screen in pairs(sc.screens) do screen.offline = offline end
  end)
end

local function update()
  local list = {}
  for index, item in ipairs(items) do
    local file = sc.media.get(item.file)
    list[index] = { seconds = not (file and file.kind == "video") and seconds or nil } -- A clip plays to its end.
    for field, value in pairs(item) do list[index][field] = value end
  end
  if with_prices then list[#list + 1] = { scene = prices.board, name = "prices", seconds = seconds } end
  for _, city in ipairs(CITIES) do city.playlist.items = list end
  update_offline()
end

sc.control("notice", {
  kind = "text", label = "Notice", help = "Save an empty text to take it off.", max = 120,
}, function(text)
  for _, city in ipairs(CITIES) do
    if text ~= "" then city.notice.text = text end
    city.band:replace(sc.actions.ease(sc.actions.move_to(0.4, 0, text ~= "" and 0 or -BAND), "sine_out"), "slide")
  end
end)

sc.control("playlist", {
  kind = "playlist",
  label = "Playlist",
  help = "Days and hours are each shop's own. Items that play always also play in a shop whose line is down.",
  default = {
    { file = "cake.svg" },
    { file = "morning.svg", from = "05:00", to = "11:00" },
    { file = "lunch.svg", days = "mon-fri", from = "11:00", to = "15:00" },
  },
}, function(value)
  items = value
  update()
end)

sc.control("seconds", {
  kind = "number", label = "Seconds for each picture", min = 1, max = 60, step = 1, default = 8,
}, function(value)
  seconds = value
  update()
end)

sc.control("prices", { kind = "toggle", label = "Show the prices", default = true }, function(value)
  with_prices = value
  update()
end)

sc.control("proof", { kind = "download", label = "Proof of play", file = "proof-of-play.csv" }, proof.as_csv)

sc.media.watch(update)
prices.follow(sc.args[1])
