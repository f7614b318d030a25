-- Pong, to seven points. The first two viewers each get a pad on their overlay, and the rest wait in line to replace
-- the loser. The computer plays a side that nobody has. A display that only shows the game joins as the screen `court`.
local sc = require "scenecast"
local A = sc.actions

local WIDTH, HEIGHT, PADDLE, RADIUS, WINNING_SCORE = 1280, 720, 130, 11, 7
local BOLD, NIGHT = "DejaVu Sans Bold", "#0e1024"
local SOUNDS = { paddle = A.sound "paddle.wav", wall = A.sound("wall.wav", 0.6), point = A.sound "point.wav" }
local stage = sc.stage
stage:set { width = WIDTH, height = HEIGHT, background = NIGHT }
sc.page { title = "Pong", color = NIGHT }
sc.screen("court", {})

---@param value number
---@param low number
---@param high number
local function clamp(value, low, high) return math.max(low, math.min(high, value)) end

local middle = stage:add(sc.node { x = WIDTH / 2, y = HEIGHT / 2 })
local FLOOR, LINE = "#161a38", "#2b3166"
middle:add(sc.rect { width = 1040, height = 680, corner_radius = 28, color = FLOOR, stroke = 3, stroke_color = LINE })
middle:add(sc.rect { width = 3, height = 680, color = LINE })
middle:add(sc.circle { radius = 90, color = FLOOR, stroke = 3, stroke_color = LINE })

---@class Side
---@field way integer -1 on the left, 1 on the right
---@field client sc.Client?
---@field color string
---@field points integer
---@field target number where its player wants the paddle
---@field score sc.Label

local sides = { { name = "left", way = -1, color = "#4cc9f0" }, { name = "right", way = 1, color = "#ff5d8f" } }
for _, side in ipairs(sides) do
  side.points, side.target = 0, 0
  side.score = middle:add(sc.label {
    name = side.name .. " score", text = "0", font = BOLD, font_size = 150, color = side.color,
    x = side.way * 200, y = 210, opacity = 150,
  })
  side.caption = middle:add(sc.label { font_size = 30, color = "#9aa2dd", x = side.way * 200, y = 115 })
  side.paddle = middle:add(sc.node { name = side.name, x = side.way * 480 })
  for glow = 0, 3 do
    side.paddle:add(sc.rect {
      width = 18 + 10 * glow, height = PADDLE + 10 * glow, corner_radius = 9 + 5 * glow, color = side.color,
      opacity = glow == 0 and 255 or 22,
    })
  end
end

local ball = middle:add(sc.circle { name = "ball", radius = RADIUS, z = 1 })
local vx, vy, last_color = 0, 0, "#ffffff"

---A dot that leaves the ball and shrinks away.
---@param dx number
---@param dy number
---@param radius number
local function spark(dx, dy, radius)
  local dot = middle:add(sc.circle { x = ball.x, y = ball.y, radius = radius, color = last_color, opacity = 170 })
  local fly = A.spawn(A.ease(A.move_by(0.45, dx, dy), "sine_out"), A.scale_to(0.45, 0), A.fade_to(0.45, 0))
  dot:run(A.sequence(fly, A.call(dot.remove)))
end

---@param count integer
---@param reach number
local function burst(count, reach)
  for _ = 1, count do spark(reach * (2 * math.random() - 1), reach * (2 * math.random() - 1), 6) end
end

local banner = middle:add(sc.label { name = "banner", font = BOLD, font_size = 96, y = -170, z = 2 })
local line = {} ---@type sc.Client[] These clients wait for a side, longest first.
local match ---@type sc.Task?

---@param text string
---@param color? string
local function announce(text, color)
  banner:set { text = text, color = color or "#ffffff", scale = 0.6 }
  banner:replace(A.ease(A.scale_to(0.3, 1), "back_out"), "pop")
end

local function hide_ball()
  vx, vy = 0, 0
  ball:stop_all()
  ball:set { x = 0, y = 0, scale = 0 }:snap()
end

---@param way integer
local function serve(way)
  hide_ball()
  ball:run(A.sequence(A.ease(A.scale_to(0.8, 1), "back_out"), A.call(function()
    vx, vy = way * 520, math.random(-260, 260)
  end)))
end

local function start_match()
  if match then match:cancel() end
  hide_ball()
  for _, side in ipairs(sides) do side.points, side.score.text = 0, "0" end
  match = sc.task(function()
    for count = 3, 1, -1 do
      announce(tostring(count))
      sc.wait(0.7)
    end
    announce ""
    serve(1)
  end)
end

---Sends the side's player, if it has one, to the back of the line.
---@param side Side
local function vacate(side)
  if not side.client then return end
  side.client.overlay:clear()
  line[#line + 1], side.client.data.side = side.client, nil
  side.client = nil
end

---@param winner Side
---@param loser Side
local function end_match(winner, loser)
  hide_ball()
  announce(winner.name == "left" and "Blue wins!" or "Pink wins!", winner.color)
  match = sc.task(function()
    sc.wait(4)
    if line[1] then vacate(loser) end
    start_match()
  end)
end

---@param side Side
---@param other Side
local function win_point(side, other)
  side.points = side.points + 1
  stage:run(SOUNDS.point)
  side.score:set { text = side.points, scale = side.points == WINNING_SCORE and 2.5 or 1.4 }
  side.score:replace(A.ease(A.scale_to(0.7, 1), "back_out"), "pop")
  burst(30, 180)
  if side.points == WINNING_SCORE then end_match(side, other) else serve(-side.way) end
end

sc.on("tick", function(_, dt)
  local before = ball.x
  ball:set { x = ball.x + vx * dt, y = ball.y + vy * dt }
  if math.abs(ball.y) > 337 - RADIUS and ball.y * vy > 0 then
    vy = -vy
    stage:run(SOUNDS.wall)
  end
  if vx ~= 0 then spark(0, 0, RADIUS) end
  for i, side in ipairs(sides) do
    local paddle, human = side.paddle, side.client and not side.client.away
    local target = human and side.target or vx * side.way > 0 and ball.y + 45 * math.sin(sc.time + i) or 0
    local step = (human and 2400 or 330) * dt
    paddle.y = clamp(paddle.y + clamp(target - paddle.y, -step, step), PADDLE / 2 - 330, 330 - PADDLE / 2)
    side.caption.text = human and "PLAYER" or "COMPUTER"
    -- Asking whether it crossed the paddle's face catches a ball of any speed.
    local face, off_centre = 480 - 9 - RADIUS, (ball.y - paddle.y) / (PADDLE / 2 + RADIUS)
    if before * side.way < face and ball.x * side.way >= face and math.abs(off_centre) <= 1 then
      vx, vy, last_color = clamp(-vx * 1.06, -1400, 1400), off_centre * math.abs(vx) * 0.9, side.color
      burst(10, 70)
      stage:run(SOUNDS.paddle)
    elseif ball.x * side.way > 520 then
      win_point(sides[3 - i], side)
    end
  end
end)
start_match()

---Draws the pad afresh along that side of the player's own display.
---@param side Side
local function show_pad(side)
  local overlay = side.client.overlay
  overlay:clear()
  local pad = overlay:add(sc.node { name = "pad", width = overlay.width, height = overlay.height })
  pad:set { anchor_x = 0, anchor_y = 0 }
  local y = overlay.height > 1400 and 320 or overlay.height / 2 -- An upright phone has room below the court.
  local slider = pad:add(sc.node { x = side.way < 0 and 60 or overlay.width - 60, y = y })
  slider:add(sc.rect { width = 84, height = 600, corner_radius = 42, color = side.color, opacity = 40 })
  local thumb = slider:add(sc.node { y = side.target })
  thumb:add(sc.circle { radius = 36, color = side.color })
  thumb:add(sc.label { text = "YOU", font = BOLD, font_size = 20, color = NIGHT })

  ---@param touch sc.Touch
  local function slide(_, touch)
    side.target = clamp(touch.y - slider.y, -260, 260)
    thumb.y = side.target
  end
  pad:on_touch { began = slide, moved = slide }
end

---@param client sc.Client
---@param text string
local function tell(client, text)
  local overlay = client.overlay
  local label = overlay:find "place" or overlay:add(sc.label { name = "place", font = BOLD, font_size = 44 })
  local y = overlay.height > overlay.width and overlay.height / 2 - 290 or 70
  label:set { text = text, x = overlay.width / 2, y = y }
end

---Gives each free side to whoever has waited longest, and tells the rest their places. A hidden tab neither keeps a
---side nor takes one.
local function fill_sides()
  local waiting, ahead = line, 0
  line = {}
  for _, client in ipairs(waiting) do
    local side = not sides[1].client and sides[1] or not sides[2].client and sides[2]
    local present = client.alive and not client.away and not client.hidden
    if side and present then
      side.client, client.data.side = client, side
      show_pad(side)
      start_match()
    elseif client.alive then
      line[#line + 1] = client
      tell(client, ahead == 0 and "You are next" or ahead .. " ahead of you")
      ahead = ahead + (present and 1 or 0)
    end
  end
end

sc.grace = 10
sc.on("join", function(client) if not client.screen then line[#line + 1] = client end end)
sc.on("resize", function(client) if client.data.side then show_pad(client.data.side) end end)
sc.on("leave", function(client) if client.data.side then vacate(client.data.side) end end)
sc.every(0.1, function()
  for _, side in ipairs(sides) do
    if side.client and side.client.hidden then vacate(side) end
  end
  fill_sides()
end)
