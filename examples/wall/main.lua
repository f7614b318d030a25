-- A fish tank across six panels, played from visitors' phones. `show-panels` beside this file shows it on a laptop.
-- Arguments: the seconds without a touch that bring back the attract loop, and the seconds of a turn.
local sc = require "scenecast"

sc.wall { columns = 3, rows = 2, panel_width = 1920, panel_height = 1080, bezel = 40 }

local tank, signs, pad = require "tank", require "signs", require "pad"

local SEATS, LONG_QUEUE = 30, 200
local IDLE_S, TURN_S = tonumber(sc.args[1]) or 60, tonumber(sc.args[2]) or 120

local seats = {} ---@type table<integer, sc.Client>
local queue = {} ---@type sc.Client[]
local last_touch, arrivals = -IDLE_S, false

---@param client sc.Client
local function withdraw(client)
  local visitor = client.data
  for place, waiting in ipairs(queue) do
    if waiting == client then table.remove(queue, place) break end
  end
  if not visitor.seat then return end
  tank.release(visitor.fish)
  seats[visitor.seat], visitor.seat, visitor.fish = nil, nil, nil
end

---The first in the queue whose phone is awake; the others keep their places.
---@return sc.Client?
local function next_up()
  for _, client in ipairs(queue) do
    if not client.away then return client end
  end
end

local function fill_seats()
  local playing, somebody_waits = 0, true
  for seat = 1, SEATS do
    local client = somebody_waits and not seats[seat] and next_up()
    if client == nil then somebody_waits = false end
    if client then
      withdraw(client)
      local visitor = client.data
      seats[seat], visitor.seat, visitor.since, visitor.place = client, seat, sc.time, nil
      visitor.fish = tank.add_player(seat, function(meals) visitor.pad.show_meals(meals) end)
      visitor.pad.show_fish(seat)
    end
    playing = playing + (seats[seat] and 1 or 0)
  end
  for place, client in ipairs(queue) do
    if not client.away and client.data.place ~= place then
      client.data.pad.show_place(place)
      client.data.place = place
    end
  end
  signs.count(playing, #queue)
end

---While others wait, whoever has played longest goes to the back of the queue once their time is up.
local function end_a_turn()
  local longest
  for _, client in pairs(seats) do
    if not longest or client.data.since < longest.data.since then longest = client end
  end
  if not longest or not next_up() or sc.time - longest.data.since < TURN_S then return end
  withdraw(longest)
  queue[#queue + 1] = longest
end

sc.on("join", function(client)
  -- The whole wall, for a look at it. Declared up front, it would count as missing whenever nobody is looking.
  if client.screen == "all" and not sc.screens.all then sc.screen("all", {}) end
  if client.screen then return end -- a panel
  client:watch(nil) -- a phone is only a pad, so the wall is not sent to it
  client.data.pad = pad.new(client.overlay, function(x, y)
    last_touch = sc.time
    if client.data.fish then tank.steer(client.data.fish, x, y) end
  end)
  queue[#queue + 1] = client
  last_touch = sc.time
  -- Filling the seats goes through the whole queue, so all who arrive on one tick share one pass, and the end of a
  -- long queue waits for the timer's.
  if #queue <= LONG_QUEUE then arrivals = true end
end)

sc.on("tick", function()
  if arrivals then fill_seats() end
  arrivals = false
end)

sc.on("resize", function(client) if client.data.pad then client.data.pad.arrange() end end)
sc.on("away", function(client) if client.data.pad then client.data.pad.sleep() end end)
sc.on("back", function(client) if client.data.pad then client.data.pad.wake() end end)
sc.on("leave", withdraw)

signs.attract(true)
sc.every(0.25, function()
  end_a_turn()
  fill_seats()
  signs.attract(sc.time - last_touch >= IDLE_S)
end)
