-- A koi pond. Touch the water to feed the fish, and push the lily pads about.
local sc = require "scenecast"
local A = sc.actions

local WIDTH, HEIGHT = 1280, 720
local stage = sc.stage
stage:set { width = WIDTH, height = HEIGHT, background = "#06303f" }

local function layer() return stage:add(sc.node {}) end
local bed, shadows, school, surface, pads = layer(), layer(), layer(), layer(), layer()

---There and back for ever, gently.
---@param action sc.Action
local function sway(action)
  local eased = A.ease(action, "sine_in_out")
  return A.forever(A.sequence(eased, A.reverse(eased)))
end

-- Two nets of light that slide over each other look like waves.
local water = bed:add(sc.sprite { name = "water", image = "water.jpg", x = WIDTH / 2, y = HEIGHT / 2 })
for i = 1, 2 do
  local light = bed:add(sc.sprite { image = "light.webp", x = 600, y = 330, scale = 1.8, rotation = 180 * i })
  light.opacity = 30
  light:run(sway(A.move_by(4 + 3 * i, 30 * i, 90 - 30 * i)))
end

---@param x number
---@param y number
---@param reach number
local function ripple(x, y, reach)
  for i = 0, 2 do
    local ring = surface:add(sc.circle { x = x, y = y, radius = 0, filled = false, stroke = 3 - i * 0.7 })
    ring:set { stroke_color = "#d8fff6", opacity = 200 }
    local spread = A.ease(A.tween(1.8, { radius = reach * (1 - i / 5), opacity = 0 }), "sine_out")
    ring:run(A.sequence(A.delay(i * 0.18), spread, A.call(ring.remove)))
  end
end

local crumbs = surface:add(sc.node { name = "crumbs" })

---@param touch sc.Touch
local function feed(_, touch)
  ripple(touch.x, touch.y, 120)
  if #crumbs:children() >= 50 then return end
  local crumb = crumbs:add(sc.circle { name = "crumb", x = touch.x, y = touch.y, radius = 6, color = "#ffd98a" })
  crumb:run(A.sequence(A.delay(12), A.fade_out(2), A.call(crumb.remove)))
end

water:on_touch {
  began = feed,
  moved = function(_, touch) if math.random(8) == 1 then feed(water, touch) end end,
}

---@param fish sc.Node
---@return sc.Node? crumb
---@return number distance
local function nearest_crumb(fish)
  local nearest, least = nil, math.huge
  for _, crumb in ipairs(crumbs:children()) do
    local distance = math.sqrt((crumb.x - fish.x) ^ 2 + (crumb.y - fish.y) ^ 2)
    if distance < least then nearest, least = crumb, distance end
  end
  return nearest, least
end

---@param fish sc.Node
---@param dt number
local function keep_apart(fish, dt)
  for _, other in ipairs(school:children()) do
    local dx, dy = fish.x - other.x, fish.y - other.y
    local push = math.max(0, 1 - math.sqrt(dx * dx + dy * dy) / 110) * 3 * dt
    fish:set { x = fish.x + dx * push, y = fish.y + dy * push }
  end
end

local koi = sc.sheet "koi.json"
for i = 1, 9 do
  local kind, frames = ({ "red", "gold", "calico" })[i % 3 + 1], {}
  for frame = 1, 12 do frames[frame] = kind .. "/" .. frame end
  local fish = school:add(sc.sprite { name = "koi", sheet = koi, frames = frames, anchor_x = 0.75 })
  local shadow = shadows:add(sc.sprite { image = "fish-shadow.png", anchor_x = 0.75, opacity = 90 })
  fish:set { x = 640 + 380 * math.cos(i * 0.7), y = 360 + 210 * math.sin(i * 0.7), rotation = -90 - 40 * i }
  fish.scale = 0.55 + i * 4 % 9 * 0.045
  local tail = fish:run(A.speed(A.forever(A.animate(#frames, 1 / 12, 1, false)), 1))
  local speed, turning, hungry_at = 50, 0, 0

  fish:on_tick(function(_, dt)
    local crumb, distance = nearest_crumb(fish)
    if sc.time < hungry_at or distance > 420 then crumb = nil end
    local lap = sc.time * (0.1 + i * 0.008) + i * 0.7 + 0.8
    local goal = crumb or { x = 640 + 480 * math.cos(lap), y = 360 + 260 * math.sin(lap * (1 + i % 3 * 0.3)) }
    local off = (-math.deg(math.atan(goal.y - fish.y, goal.x - fish.x)) - fish.rotation + 180) % 360 - 180
    local keen = crumb and 3 or 1
    turning = turning + (math.max(-45, math.min(45, off)) * keen - turning) * 5 * dt
    speed = speed + ((crumb and math.min(40 + distance, 190) or 55) - speed) * 2 * dt
    tail.speed = speed / 70
    local heading = math.rad(fish.rotation)
    fish.rotation = fish.rotation + turning * dt
    fish:set { x = fish.x + math.cos(heading) * speed * dt, y = fish.y - math.sin(heading) * speed * dt }
    keep_apart(fish, dt)
    shadow:set { x = fish.x + 16, y = fish.y - 22, rotation = fish.rotation, scale = fish.scale }
    if crumb and distance < 45 * fish.scale then
      ripple(crumb.x, crumb.y, 60)
      crumb:remove()
      hungry_at = sc.time + 1.5
    end
  end)
end

for i, place in ipairs {
  { 130, 600, 1.1 }, { 290, 650, 0.65 }, { 70, 440, 0.55 }, { 1130, 130, 1.2 }, { 1200, 310, 0.6 }, { 950, 70, 0.7 },
} do
  local pad = pads:add(sc.node { name = "pad", width = 180, height = 180 })
  pad:set { x = place[1], y = place[2], scale = place[3] }
  pad:add(sc.sprite { image = "pad-shadow.png", x = 104, y = 70, opacity = 110 })
  pad:add(sc.sprite { image = "pad.png", x = 90, y = 90, rotation = i * 137 }):run(sway(A.rotate_by(6 + i, 25)))
  if place[3] > 1 then pad:add(sc.sprite { image = "lotus.png", x = 80, y = 100 }):run(sway(A.scale_by(3, 1.08))) end
  pad:draggable {
    inertia = true, bounds = { x = 0, y = 0, width = WIDTH, height = HEIGHT },
    released = function() ripple(pad.x, pad.y, 180 * pad.scale) end,
  }
end

stage:add(sc.label { text = "scenecast", font = "DejaVu Serif", font_size = 52, x = 48, y = 92, anchor_x = 0 })
stage:add(sc.label {
  text = "Touch the water to feed the koi", font_size = 20, color = "#a8e0d8", x = 50, y = 46, anchor_x = 0,
})
