-- A party game: steer with your phone, and catch the most stars before the round ends.
-- Open /?screen=tv on the big display. Whoever scans its code, or opens / in a browser, is a player.
-- With --dev, every save shows at once. With --state DIR, the players' names survive a restart.
local sc = require "scenecast"
local ui = require "scenecast.ui"
local A = sc.actions

local ROUND_SECONDS, SPEED, RADIUS, STARS = 30, 700, 44, 6
local WIDTH, HEIGHT = 1400, 1000 -- This is the size of the field.
local BOLD, GOLD = ui.theme.bold_font, "#ffd23f"

sc.stage:set { width = 1920, height = 1080, background = "#120b30" }
sc.page { title = "Star chase" }
sc.screen("tv")
print "The big display is at /?screen=tv"

-- The origin is at the bottom left, and a child is placed from the lower left corner of its parent.
sc.stage:add(sc.label { text = "Star chase", font = BOLD, font_size = 64, color = GOLD, x = 240, y = 990 })
sc.stage:add(sc.qr { text = sc.join_url, x = 240, y = 200, width = 320, height = 320 })
local leaders = sc.stage:add(sc.label { name = "leaders", font_size = 42, x = 60, y = 900, anchor_x = 0, anchor_y = 1,
  max_width = 380, overflow = "ellipsis", line_height = 1.5, direction = "ltr" })
local clock = sc.stage:add(sc.rect { x = 1180, y = 20, height = 20, corner_radius = 10, color = GOLD })
local field = sc.stage:add(sc.rect { x = 1180, y = 540, width = WIDTH, height = HEIGHT, corner_radius = 40,
  gradient = { "#43239a", "#1f1452", radial = true } })
local banner = field:add(sc.label { name = "banner", font = BOLD, font_size = 90, x = WIDTH / 2, y = 850, z = 2 })
local sparks = field:add(sc.particles { emitting = false, speed = { 100, 500 }, life = 0.6, color = GOLD, z = 1 })
local stars = field:add(sc.node { name = "stars" })

---@alias Player {name: string, score: integer, client: sc.Client, ball: sc.Node, stick: ui.Joystick, title: sc.Label}
local players = {} ---@type Player[]

---@return { x: number, y: number }
local function random_place() return { x = math.random(80, WIDTH - 80), y = math.random(80, HEIGHT - 80) } end

local function show_scores()
  for _, player in ipairs(players) do player.title.text = player.name .. "\n" .. player.score end
  table.sort(players, function(a, b) return a.score > b.score or a.score == b.score and a.client.id < b.client.id end)
  local lines = {}
  for place = 1, math.min(#players, 6) do lines[place] = players[place].score .. "  " .. players[place].name end
  leaders.text = players[1] and table.concat(lines, "\n") or "Scan to play"
end

---Asks a newcomer's name, and gives them a ball on the field and a joystick on their own overlay.
---@param client sc.Client
local function add_player(client)
  -- A uid stays the same for one device, so the store knows a player who comes back.
  local name = sc.store.get("name/" .. client.uid) or client:ask { label = "Your nickname", max = 10 }
  if not client.alive then return end -- The visitor left without answering.
  if name and name:find "%S" then sc.store.set("name/" .. client.uid, name) else name = "Player " .. client.id end
  local color = ("hsl(%d, 90%%, 65%%)"):format(client.id * 137 % 360)
  local ball = field:add(sc.circle { name = "ball", radius = RADIUS, color = color, stroke = 5 }):set(random_place())
  ball:add(sc.label { text = name, font = BOLD, x = RADIUS, y = 2 * RADIUS + 24 })
  local stick = ui.joystick { name = "stick", color = color, width = 360, height = 360, opacity = 170 }
  local title = sc.label { name = "title", text = name, font = BOLD, font_size = 56, color = color, align = "center" }
  client.overlay:add(ui.column { padding = 60, justify = "between", landscape = { align = "end" }, title, stick })
  table.insert(players, { name = name, score = 0, client = client, ball = ball, stick = stick, title = title })
end

sc.on("join", function(client)
  if client.screen then return end -- This is the big display, and not a player.
  client:watch(sc.stage, { x = 440 }) -- A phone is small, so it shows only the field.
  sc.task(add_player, client) -- A task can wait, here for the answer.
end)
sc.on("leave", function(client) -- A locked phone has 30 seconds to come back before it leaves.
  for place = #players, 1, -1 do
    if players[place].client == client then table.remove(players, place).ball:remove() end
  end
end)

sc.on("tick", function(_, dt)
  for _, player in ipairs(players) do
    local ball = player.ball
    ball.x = math.max(RADIUS, math.min(WIDTH - RADIUS, ball.x + player.stick.value_x * SPEED * dt))
    ball.y = math.max(RADIUS, math.min(HEIGHT - RADIUS, ball.y + player.stick.value_y * SPEED * dt))
    ball.opacity = player.client.away and 80 or 255
    for _, star in ipairs(stars:children()) do
      if (star.x - ball.x) ^ 2 + (star.y - ball.y) ^ 2 < (RADIUS + 30) ^ 2 then
        player.score = player.score + 1
        sparks:set { x = star.x, y = star.y }:burst(30)
        star:set(random_place()):snap()
      end
    end
  end
end)
sc.every(0.25, show_scores)

sc.task(function()
  while true do
    for _, player in ipairs(players) do player.score = 0 end
    for _ = 1, STARS do
      local star = stars:add(sc.label { text = "★", font_size = 96, color = GOLD }):set(random_place())
      star:run(A.forever(A.rotate_by(4, 360)))
    end
    banner.text, clock.width = "", WIDTH
    clock:play(A.tween(ROUND_SECONDS, { width = 0 })) -- The task waits here until the round is over.
    stars:clear()
    show_scores()
    banner.text = players[1] and players[1].score > 0 and players[1].name .. " wins!" or "Get ready"
    sc.wait(4)
  end
end)
