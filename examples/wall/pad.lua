-- A visitor's phone: their fish, or their place in the queue, and a stick to steer with.
local sc = require "scenecast"
local fish = require "fish"
local A = sc.actions

local pad = {}
local REACH = 170

---@param overlay sc.Stage
---@param steer fun(x: number, y: number) each from -1 to 1
function pad.new(overlay, steer)
  local water = overlay:add(sc.sprite { image = "water.jpg", fit = "cover", anchor_x = 0, anchor_y = 0 })
  local card, stick = overlay:add(sc.node {}), overlay:add(sc.node { name = "stick" })
  local portrait = card:add(fish.new "#ffffff")
  portrait:set { y = 90, scale = 1.2 }
  local title = card:add(sc.label { name = "title", font = "DejaVu Sans Bold", font_size = 56, y = -100 })
  local hint = card:add(sc.label { name = "hint", font_size = 32, color = "#c8f1f5", y = -165 })
  stick:add(sc.circle { radius = REACH + 90, color = "#04204a", opacity = 110 })
  stick:add(sc.circle { radius = REACH + 90, filled = false, stroke = 4, opacity = 110 })
  local knob = stick:add(sc.circle { radius = 90, stroke = 8 })

  -- The finger that has been down longest steers, so that a palm or a second thumb does not upset the fish.
  local fingers = {} ---@type sc.Touch[]

  local function follow()
    local finger = fingers[1]
    if not finger then
      knob:replace(A.ease(A.move_to(0.3, 0, 0), "back_out"), "home")
      return steer(0, 0)
    end
    local x, y = finger.x - stick.x, finger.y - stick.y
    local length = math.max(REACH, math.sqrt(x * x + y * y))
    knob:stop_all()
    knob:set { x = x / length * REACH, y = y / length * REACH }
    steer(x / length, y / length)
  end

  ---@param touch sc.Touch
  local function press(_, touch)
    fingers[#fingers + 1] = touch
    follow()
  end

  ---@param touch sc.Touch
  local function lift(_, touch)
    for place = #fingers, 1, -1 do
      if fingers[place] == touch then table.remove(fingers, place) end
    end
    follow()
  end

  -- Players look at the wall, not at their thumb, so all of the phone is the stick.
  water:on_touch { began = press, moved = follow, ended = lift, cancelled = lift }

  local self = {}

  function self.arrange()
    local width, height = overlay.width, overlay.height
    water:set { width = width, height = height }
    card:set(height > width and { x = width / 2, y = height * 0.75 } or { x = width * 0.25, y = height / 2 })
    stick:set(height > width and { x = width / 2, y = height * 0.3 } or { x = width * 0.73, y = height / 2 })
  end

  -- A detached node runs no actions, so the fish of a phone that is away costs nothing.
  function self.sleep() portrait:detach() end
  function self.wake() card:add(portrait) end

  ---@param seat integer
  function self.show_fish(seat)
    portrait.color, knob.color, stick.opacity = fish.color(seat), fish.color(seat), 255
    title.text, hint.text = "You are fish " .. seat, "Steer towards the food"
  end

  ---@param meals integer
  function self.show_meals(meals) hint.text = meals .. " eaten" end

  ---@param place integer
  function self.show_place(place)
    portrait.color, knob.color, stick.opacity = "#6f9cbd", "#6f9cbd", 60
    title.text, hint.text = place == 1 and "You are next" or place - 1 .. " ahead of you", "The tank is full just now"
  end

  self.arrange()
  return self
end

return pad
