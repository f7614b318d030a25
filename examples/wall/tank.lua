-- The water, what lives in it, and the players' fish.
local sc = require "scenecast"
local fish = require "fish"
local A = sc.actions

local tank = {}
local stage, WIDTH, HEIGHT = sc.stage, sc.stage.width, sc.stage.height
local TOP_SPEED = 800
local SIGN_X, SIGN_Y = WIDTH - 1000, HEIGHT - 1130 -- the QR code has this corner, and would hide a fish

---@param low number
---@param high number
local function between(low, high) return low + (high - low) * math.random() end

---There and back for ever, gently.
---@param action sc.Action
local function sway(action)
  local eased = A.ease(action, "sine_in_out")
  return A.forever(A.sequence(eased, A.reverse(eased)))
end

---@param image string
---@param x number
---@param y number
---@param scale number
---@param color string
local function plant(image, x, y, scale, color)
  local lean = image == "kelp" and 6 or 1.5
  stage:add(sc.sprite {
    sheet = "tank.json", image = image, x = x, y = y, anchor_y = 0, scale = scale, color = color, skew_x = -lean,
    flip_x = math.random(2) == 1,
  }):run(sway(A.skew_by(between(2.5, 4.5), 2 * lean, 0)))
end

stage:add(sc.video { file = "water.mp4", loop = true, anchor_x = 0, anchor_y = 0, width = WIDTH, height = HEIGHT })
for i = -5, 5 do
  stage:add(sc.sprite {
    image = "ray.webp", x = WIDTH / 2 + i * 440, y = HEIGHT + 150, anchor_y = 1, rotation = -i * 5,
    width = between(400, 900), height = between(1700, 2500), opacity = math.random(30, 60),
  }):run(sway(A.rotate_by(between(5, 9), 5)))
end

-- Shoals far away, each moved as one node.
for i = 1, 4 do
  local way = i % 2 * 2 - 1
  local shoal = stage:add(sc.node { x = i * 1300 - 500, y = 650 + i * 5 % 4 * 330, scale_x = way, opacity = 110 })
  for n = 1, 16 do
    local small = shoal:add(sc.sprite { sheet = "tank.json", image = "swim/1", color = "#0a3f78", scale = 0.26 })
    small:set { x = 130 * math.sqrt(n) * math.cos(n * 2.4), y = 48 * math.sqrt(n) * math.sin(n * 2.4) }
    small:run(sway(A.move_by(between(1.5, 3), 40, between(-30, 30))))
  end
  shoal:on_tick(function(_, dt) shoal.x = (shoal.x + way * (60 + 12 * i) * dt + 700) % (WIDTH + 1400) - 700 end)
end

for x = 60, WIDTH, 230 do plant("kelp", x + between(-80, 80), 180, between(0.5, 1.15), "#12608a") end
stage:add(sc.sprite { image = "sand.webp", anchor_x = 0, anchor_y = 0, width = WIDTH, height = 440 })
for i, x in ipairs { 620, 1050, 1560, 2350, 2700, 3480, 4200, 4620, 5150 } do
  plant("coral", x, between(30, 110), between(0.7, 1.35), ({ "#ff7d8c", "#ffb35c", "#c58bff" })[i % 3 + 1])
end

for _, x in ipairs { 90, 250, 400, 1800, 3780, 3930, 5440, 5600, 5760 } do
  plant("kelp", x, -40, between(0.9, 1.7), math.random(2) == 1 and "#35c48d" or "#1fa382")
end
local food, players = stage:add(sc.node {}), stage:add(sc.node { name = "players" })

---@param x number
---@param y number
local function bubble(x, y)
  local node = stage:add(sc.sprite { sheet = "tank.json", image = "bubble", x = x, y = y, scale = between(0.3, 1) })
  node:run(sway(A.move_by(between(0.6, 1.2), 30, 0)))
  local rise = math.max(HEIGHT + 40 - y, 0) -- Food starts above the surface, and so may a bubble.
  node:run(A.sequence(A.move_by(rise / between(220, 340), 0, rise), A.call(node.remove)))
end

sc.every(0.2, function() bubble(({ 820, 2520, 4400 })[math.random(3)] + between(-40, 40), 120) end)
sc.every(0.5, function()
  local crumb = food:add(sc.circle { x = between(200, WIDTH - 200), y = HEIGHT + 20, radius = 15, color = "#ffe39a" })
  crumb:run(A.sequence(A.move_by(16, between(-150, 150), 200 - HEIGHT), A.fade_out(1), A.call(crumb.remove)))
end)

---@param player sc.Node
---@param dt number
local function swim(player, dt)
  local own, body = player.data, player.data.body
  own.vx = own.vx + (own.push_x * TOP_SPEED - own.vx) * 3 * dt
  own.vy = own.vy + (own.push_y * TOP_SPEED - own.vy) * 3 * dt
  player.x = math.max(150, math.min(WIDTH - 150, player.x + own.vx * dt))
  player.y = math.max(150, math.min(HEIGHT - 150, player.y + own.vy * dt))
  local past_x, past_y = player.x - SIGN_X, player.y - SIGN_Y
  if math.min(past_x, past_y) > 0 then player:set(past_x < past_y and { x = SIGN_X } or { y = SIGN_Y }) end
  if math.abs(own.vx) > 20 then own.facing = own.vx > 0 and 1 or -1 end
  body.scale_x = body.scale_x + (own.facing - body.scale_x) * 10 * dt
  body.rotation = -own.vy / TOP_SPEED * 30 * body.scale_x
end

---@param seat integer
---@param on_meal fun(meals: integer)
---@return sc.Node
function tank.add_player(seat, on_meal)
  local player = players:add(sc.node { name = "fish " .. seat, scale = 0 })
  player:set { x = between(1000, WIDTH - 1000), y = between(500, HEIGHT - 500) }
  local body, meals = player:add(fish.new(fish.color(seat))), 0
  player:add(sc.label { text = seat, font = "DejaVu Sans Bold", font_size = 64, y = 155 })
  player.data = { body = body, vx = 0, vy = 0, push_x = 0, push_y = 0, facing = 1 }
  player:run(A.ease(A.scale_to(0.7, 1), "back_out"), "size")
  body:run(sway(A.move_by(between(1, 1.6), 0, 18)))
  player:on_tick(function(_, dt) swim(player, dt) end)
  player:every(0.1, function()
    for _, crumb in ipairs(food:children()) do
      if (crumb.x - player.x) ^ 2 + (crumb.y - player.y) ^ 2 < (140 * player.scale) ^ 2 then
        bubble(crumb.x, crumb.y)
        crumb:remove()
        meals = meals + 1
        player:replace(A.ease(A.scale_to(0.5, math.min(1 + meals * 0.04, 1.8)), "back_out"), "size")
        on_meal(meals)
      end
    end
  end)
  return player
end

---@param player sc.Node
---@param x number from -1 to 1
---@param y number from -1 to 1
function tank.steer(player, x, y) player.data.push_x, player.data.push_y = x, y end

---@param player sc.Node
function tank.release(player)
  for _ = 1, 6 do bubble(player.x + between(-90, 90), player.y + between(-60, 60)) end
  player:remove()
end

return tank
