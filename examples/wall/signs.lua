-- The QR code and the attract loop. Their words keep clear of the gaps between panels.
local sc = require "scenecast"
local fish = require "fish"
local A = sc.actions

local signs = {}
local BOLD = "DejaVu Sans Bold"

---@param screen string
---@return number x
---@return number y
local function middle_of(screen)
  local panel = sc.screens[screen]
  return panel.x + panel.width / 2, panel.y + panel.height / 2
end

local attract = sc.stage:add(sc.node { name = "attract", z = 1, visible = false, opacity = 0 })
local x, y = middle_of "r1c2"
attract:add(sc.label { text = "Come and swim", font = BOLD, font_size = 190, x = x, y = y + 50 })
attract:add(sc.label { text = "Scan the code. Your phone steers a fish.", font_size = 76, x = x, y = y - 130 })
for i = 1, 14 do
  local swimmer = attract:add(fish.new(fish.color(i)))
  swimmer:set { z = -1, scale = 0.8 + i * 3 % 5 * 0.14 }
  swimmer:on_tick(function()
    if not attract.visible then return end
    local along = (sc.time * 240 + i * 460) % 6440 - 300
    local wave = along / 520 + sc.time * 0.3
    swimmer:set { x = along, y = 800 + 230 * math.sin(wave) + i % 2 * 130, rotation = -24 * math.cos(wave) }
  end)
end

x, y = middle_of "r1c3"
local card = sc.stage:add(sc.node { x = x + 430, y = y, z = 1 })
card:add(sc.rect { width = 680, height = 860, corner_radius = 48 })
card:add(sc.qr { name = "join", text = sc.join_url, width = 600, height = 600, y = 100 })
card:add(sc.label { text = "Scan to play", font = BOLD, font_size = 76, color = "#0a3566", y = -245 })
local tally = card:add(sc.label { name = "tally", font_size = 42, color = "#3d7ba8", y = -340 })

---@param playing integer
---@param waiting integer
function signs.count(playing, waiting)
  tally.text = playing == 0 and "Be the first in"
    or playing .. " swimming" .. (waiting > 0 and ", " .. waiting .. " waiting" or "")
end

---@param on boolean
function signs.attract(on)
  if on == attract.data.on then return end
  attract.data.on = on
  attract:replace(on and A.sequence(A.show(), A.fade_to(1, 255)) or A.sequence(A.fade_to(1, 0), A.hide()), "fade")
end

return signs
