-- A quiz. Open /?screen=wall on the big display, and scan its code to play. It runs by itself until a host opens
-- /?screen=host&key=KEY. PageDown, Space or a tap on the title then moves on, and a tap rejects a name or a drawing.
-- Arguments: the host's key (else it prints one), and the seconds for a question. With --state, it survives a restart.
local sc, ui, boards = require "scenecast", require "scenecast.ui", require "boards"
local label, pill, GREEN, SECONDS = boards.label, boards.pill, "#17743f", tonumber(sc.args[2]) or 15
local rounds = sc.csv.read "questions.csv" -- In a round with no right answer, the players draw.

sc.store.set("host key", sc.args[1] or sc.store.get "host key" or ("%08x"):format(math.random(0, 0xffffffff)))
if not sc.args[1] then print("the host's page is /?screen=host&key=" .. sc.store.get "host key") end
sc.screen("wall", {})
sc.screen("host", { key = sc.store.get "host key" })
sc.page { title = "Quiz night", color = boards.NIGHT }
sc.rate = 20

---@type table<string, { name?: string, rejected?: string, score: integer, gain: integer, round: integer }>
local players, unsaved, stale = {}, {}, {} -- `unsaved` is a set of uids, and `stale` of clients with old overlays.
for _, key in ipairs(sc.store.keys "player/") do players[key:match "/(.*)"] = sc.store.get(key) end
local number = sc.store.get "round" or 0 -- Round 0 is the lobby, and the finale follows the last.
local phase, opened, counts, answered, moving_on, exhibits = "lobby", 0, {}, 0, false, nil

local function player_of(uid, will_change)
  players[uid], unsaved[uid] = players[uid] or { score = 0, gain = 0, round = 0 }, unsaved[uid] or will_change
  return players[uid]
end

local function plays(client) return not client.screen and not client.away and player_of(client.uid).name end
local function may_answer(client) return phase == "open" and plays(client) and player_of(client.uid).round ~= number end

local function award(client, points)
  local player = player_of(client.uid, true)
  player.gain, player.score, player.round = points, player.score + points, number
  answered, stale[client] = answered + 1, true
end

function boards.on_choice(client, choice)
  if not may_answer(client) then return end
  counts[choice] = counts[choice] + 1
  award(client, choice == tonumber(rounds[number].right) and math.floor(1000 - 500 * (sc.time - opened) / SECONDS) or 0)
end

---Empties the lower part of the wall, which shows up to `capacity` names, drawings or scores.
local function clear_exhibits(columns, width, cell_height, capacity)
  if exhibits then exhibits:remove() end
  exhibits = sc.stage:add(ui.grid { name = "exhibits", x = 960, y = 380, width = width, height = 640, columns = columns,
    cell_height = cell_height, data = { capacity = capacity } })
end

---Adds `make()` to the wall, unless that is full of recent nodes. The host's tap removes it and calls `reject(player)`.
local function exhibit(make, uid, reject)
  local oldest = exhibits:children()[exhibits.data.capacity] and exhibits:children()[1]
  if oldest and sc.time < oldest.data.since + 3 then return elseif oldest then oldest:remove() end
  exhibits:add(make()):set { data = { since = sc.time } }:on_touch { tap = function(node, touch)
    if touch.client.screen ~= "host" then return end
    node:remove()
    reject(player_of(uid, true))
    for _, client in ipairs(sc.clients()) do stale[client] = stale[client] or client.uid == uid or nil end
  end }
end

local function exhibit_name(uid, text, color)
  local style = { name = "player", text = text, color = color or boards.DUSK, font_size = 48, corner_radius = 50 }
  exhibit(function() return ui.button(style) end, uid, function(who) who.rejected, who.name = who.name, nil end)
end

local function ask_name(client)
  local rejected = player_of(client.uid).rejected
  client.data.asked = true
  client:ask({ label = rejected and "Please choose another name" or "What is your name?", max = 14 }, function(text)
    local name = text and text:match "^%s*(.-)%s*$"
    client.data.asked, stale[client] = not name, true -- Whoever dismissed the question is left a button for it.
    if not name or name == "" or name == rejected then return end
    player_of(client.uid, true).name = name
    if phase == "lobby" then exhibit_name(client.uid, name) end
  end)
end

local function open_sketchpad(client)
  client.overlay:clear()
  local pad = client.overlay:add(sc.node { name = "sketchpad" })
  local ink = pad:add(ui.ink { name = "ink", width = 640, height = 640, max_points = 1500 })
  local function send()
    if not may_answer(client) or #ink.strokes == 0 then return end
    award(client, 500)
    exhibit(function() return ui.ink { name = "drawing", strokes = ink.strokes, enabled = false } end, client.uid,
      function(player) player.score, player.gain = player.score - player.gain, 0 end)
  end
  pad:add(sc.rect { width = 4000, height = 4000, z = -1, color = boards.NIGHT })
  label(pad, rounds[number].question, 44, { name = "prompt", max_width = 300 })
  pill(pad, "send", "Send", 200, GREEN, send)
  pill(pad, "undo", "Undo", 200, boards.DUSK, function() ink:undo() end)
  boards.arrange_sketchpad(client.overlay)
end

---Draws what is the player's own: their name and score, and a message or a button.
local function refresh(client)
  local player, overlay = player_of(client.uid), client.overlay
  local played, x, y, top = player.round == number, overlay.width / 2, overlay.height * 0.4, overlay.height - 56
  local function button(text, tap) pill(overlay, "button", text, 440, GREEN, tap):set { x = x, y = y } end
  local function say(text, hue) pill(overlay, "note", text, 380, hue):set { x = x, y = x < y and top - 95 or top } end
  if overlay:find "sketchpad" and may_answer(client) then return boards.arrange_sketchpad(overlay) end
  overlay:clear()
  if not player.name and not client.data.asked then ask_name(client) end
  if not player.name then return button("Type your name", function() ask_name(client) end) end
  local score = player.score - (played and phase == "open" and player.gain or 0)
  label(overlay, player.name, 40, { name = "name", x = 30, y = top, anchor_x = 0 })
  label(overlay, score, 40, { name = "score", x = overlay.width - 30, y = top, anchor_x = 1, color = boards.GOLD })
  if phase == "lobby" then say("You’re in!", GREEN)
  elseif phase == "open" and played then say("Locked in", boards.DUSK)
  elseif phase == "open" and rounds[number].right == "" then button("Draw", function() open_sketchpad(client) end)
  elseif phase == "reveal" and played and player.gain > 0 then say("+" .. player.gain, GREEN)
  elseif phase == "reveal" and played then say("Not this time", "#8f1d30") end
end

-- Each tick refreshes only a few overlays and saves a few players, so that a crowd never makes it late.
sc.on("tick", function()
  for _ = 1, 8 do
    local client, uid = next(stale), next(unsaved)
    if client then stale[client] = nil end
    if client and client.alive and not client.screen then refresh(client) end
    if uid then unsaved[uid] = sc.store.set("player/" .. uid, players[uid]) end
  end
end)
for _, event in ipairs { "join", "resize" } do sc.on(event, function(client) stale[client] = true end) end

local NEXT = { PageDown = true, ArrowRight = true, [" "] = true }
local function move_on(client) moving_on = moving_on or client.screen == "host" end
sc.on("key", function(client, key) if NEXT[key.name] and key.down and not key.repeated then move_on(client) end end)
boards.wall.title:on_touch { tap = function(_, touch) move_on(touch.client) end }

---Starts a phase, and returns how many players are there for it.
local function enter(new_phase)
  local present = 0
  for _, client in ipairs(sc.clients()) do stale[client], present = true, present + (plays(client) and 1 or 0) end
  phase, moving_on = new_phase, false
  return present
end

---Waits for the host to move on, or for that many seconds if there is no host.
local function pause(seconds)
  local due = sc.time + seconds
  repeat
    sc.wait(0.2)
    for _, host in ipairs(sc.screens.host.clients) do due = host.away and due or sc.time + seconds end
  until moving_on or sc.time >= due
end

local function show_leaders(is_final)
  local best = {}
  for uid, player in pairs(players) do
    local place = math.min(#best, 5) + 1
    while place > 1 and player.score > players[best[place - 1]].score do place = place - 1 end
    if player.name and place <= 5 then table.insert(best, place, uid) end
  end
  enter "scores"
  boards.show(is_final and best[1] and players[best[1]].name .. " wins!" or "The leaders")
  clear_exhibits(1, 1100, 104, 5)
  for place, uid in ipairs { table.unpack(best, 1, 5) } do
    exhibit_name(uid, players[uid].name .. "   ·   " .. players[uid].score, place == 1 and "#a86c00" or nil)
  end
end

local function play(round)
  local seconds, present = math.ceil(round.right == "" and 3 * SECONDS or SECONDS), enter "open"
  opened, counts, answered = sc.time, { 0, 0, 0, 0 }, 0
  clear_exhibits(5, 1636, 308, 10)
  boards.show(round.question, round)
  for left = seconds, 1, -1 do
    boards.count_down(left, seconds)
    sc.wait(1)
    if moving_on or (present > 0 and answered >= present) then break end
  end
  sc.store.set("round", number + 1)
  enter "reveal"
  boards.show(round.question, round, counts)
  pause(SECONDS / 3)
  if number < #rounds then show_leaders(false) pause(SECONDS / 3) end
end

local function celebrate()
  show_leaders(true)
  boards.confetti:burst(400)
  sc.stage:run(sc.actions.sound "fanfare.wav")
  pause(SECONDS)
  local here = {} -- The next game starts from nothing, and forgets the players who have gone.
  for _, client in ipairs(sc.clients()) do here[client.uid] = true end
  for uid, player in pairs(players) do
    players[uid], player.score, player.round, unsaved[uid] = here[uid] and player, 0, 0, true
  end
end

local function gather()
  sc.store.set("round", 0)
  enter "lobby"
  clear_exhibits(4, 1760, 100, 20)
  boards.show "Quiz night"
  repeat sc.wait(1) until moving_on or enter "lobby" > 0
  pause(SECONDS)
end

sc.stage:add(sc.qr { text = sc.join_url, x = 170, y = 910, width = 240, height = 240 })
label(sc.stage, "Scan to play", 32, { x = 170, y = 760 })
sc.task(function()
  while true do
    if number == 0 then gather() elseif rounds[number] then play(rounds[number]) else celebrate() end
    number = number > #rounds and 0 or number + 1
  end
end)
