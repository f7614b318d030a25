-- What a fish looks like, on the wall and on a phone.
local sc = require "scenecast"
local A = sc.actions

local fish = {}

local frames = {}
for i = 1, 10 do frames[i] = "swim/" .. i end

---Numbers that are close get hues that are far apart.
---@param number integer
---@return number[]
function fish.color(number)
  local hue, paleness = (number * 0.381966 + 0.68) % 1, 0.3 + number % 3 * 0.1
  local color = {}
  for i, shift in ipairs { 0, 4, 2 } do
    local pure = math.max(0, math.min(1, math.abs((hue * 6 + shift) % 6 - 3) - 1))
    color[i] = math.floor(255 * (paleness + (1 - paleness) * pure))
  end
  return color
end

---It faces right. The picture is grey and takes the colour; the eye is a child, and so stays white.
---@param color number[]|string
---@return sc.Node
function fish.new(color)
  local body = sc.sprite { sheet = "tank.json", frames = frames, color = color }
  body:add(sc.sprite { sheet = "tank.json", image = "eye", x = 246, y = 128 })
  body:run(A.forever(A.animate(#frames, 0.06 + math.random() * 0.03, 1, false)))
  return body
end

return fish
