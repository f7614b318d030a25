-- Proof of play: how often each screen has really drawn each item, by the shop's own date. A screen that is switched
-- off, or whose line is down, reports nothing and is credited with nothing.
local sc = require "scenecast"

local PREFIX, KEPT_DAYS, DAY_SECONDS = "plays/", 92, 86400

local proof = {}

---Counts a play for each screen that draws the node. The store has a key for each day and screen.
---@param node sc.Node
---@param item string
---@param zone string
function proof.watch(node, item, zone)
  local counted = {} -- A screen with two viewers, or one that reconnects, still counts once.
  node:on_shown(function(client)
    local screen = client.screen
    if not screen or not sc.screens[screen] or counted[screen] then return end
    counted[screen] = true
    local key, time = PREFIX .. sc.date("%Y-%m-%d/", nil, zone) .. screen, sc.date("%H:%M:%S", nil, zone)
    local day = sc.store.get(key) or {}
    local before = day[item] or { plays = 0, first = time }
    day[item] = { plays = before.plays + 1, first = before.first, last = time }
    sc.store.set(key, day)
  end)
end

---@return string
function proof.as_csv()
  local rows = {}
  for _, key in ipairs(sc.store.keys(PREFIX)) do
    local date, screen = key:match "/(.-)/(.*)"
    local day, items = sc.store.get(key), {}
    for item in pairs(day) do items[#items + 1] = item end
    table.sort(items)
    for _, item in ipairs(items) do
      rows[#rows + 1] = { date, screen, item:gsub("^media:", ""), day[item].plays, day[item].first, day[item].last }
    end
  end
  return sc.csv.encode(rows, { header = { "date", "screen", "item", "plays", "first", "last" } })
end

sc.every(3600, function()
  local oldest = PREFIX .. sc.date("%Y-%m-%d", sc.now() - KEPT_DAYS * DAY_SECONDS)
  for _, key in ipairs(sc.store.keys(PREFIX)) do
    if key < oldest then sc.store.set(key, nil) end
  end
end)

return proof
