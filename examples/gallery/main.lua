-- Every action and every ease, each on a card of its own. Tap a card to pause it, and again to let it go on.
local sc = require "scenecast"
local A = sc.actions
local actions = require "actions"

local COLUMNS, WIDTH, HEIGHT, GAP, LEFT = 9, 196, 122, 10, 38
local CARD, PAUSED, FAINT, TEXT = "#1b2533", "#3a3325", "#4a5f7e", "#dfe7f2"
local HUES = { "#4fc3f7", "#ffb74d", "#81c784", "#f48fb1", "#b39ddb", "#4dd0c4" }
local EASES = { "in", "out", "in_out" }
for _, family in ipairs { "sine", "exponential", "elastic", "back", "bounce" } do
  for _, form in ipairs { "in", "out", "in_out" } do EASES[#EASES + 1] = family .. "_" .. form end
end

sc.stage:set { background = "#0f1620" }

---@param text string
---@param y number
local function heading(text, y)
  sc.stage:add(sc.label { text = text, font_size = 28, color = TEXT, x = LEFT, y = y, anchor_x = 0 })
end

---Pausing is not inherited, so this goes down the tree.
---@param node sc.Node
---@param paused boolean
local function set_paused(node, paused)
  if paused then node:pause() else node:resume() end
  for _, child in ipairs(node:children()) do set_paused(child, paused) end
end

---Adds a card, and returns a group whose origin is the middle of the area above its caption.
---@param caption string
---@param place integer from 0, along the rows
---@param top number of the first row
---@return sc.Node
local function card(caption, place, top)
  local x, y = LEFT + place % COLUMNS * (WIDTH + GAP), top - place // COLUMNS * (HEIGHT + GAP)
  local box = sc.stage:add(sc.rect { x = x, y = y, anchor_x = 0, anchor_y = 1, width = WIDTH, height = HEIGHT,
    corner_radius = 10, color = CARD, clip = true })
  local area = box:add(sc.node { x = WIDTH / 2, y = 74 })
  box:add(sc.label { name = caption, text = caption, font_size = 16, color = TEXT, x = WIDTH / 2, y = 17 })
  local paused = false
  box:on_touch {
    tap = function()
      paused = not paused
      box.color = paused and PAUSED or CARD
      set_paused(area, paused)
    end,
  }
  return area
end

---Marks the path of an action with dots. Each runs it at the speed that takes it to its place in one step.
---@param area sc.Node
---@param start {x: number, y: number}
---@param action sc.Action
---@param count integer
local function trace(area, start, action, count)
  local dots = area:add(sc.node { z = -1, visible = false })
  local first_tick
  first_tick = sc.on("tick", function(_, dt)
    first_tick:cancel()
    for i = 0, count do
      local dot = dots:add(sc.circle { radius = 1.6, color = FAINT }):set(start)
      dot:run(A.speed(action, action.duration * i / count / dt))
      dot:after(0, function()
        dot:stop_all()
        dots.visible = true
      end)
    end
  end)
end

---Plays an action again and again, from the same start.
---@param area sc.Node waits between the plays, since the action may remove its own node
---@param make fun(): sc.Node
---@param action sc.Action
local function loop(area, make, action)
  local node = make()
  if not action.duration then
    node:run(action)
    return
  end
  sc.task(function()
    while true do
      node:play(A.sequence(A.delay(0.4), action))
      area:play(A.delay(2.6 - action.duration))
      node:remove()
      node = make()
    end
  end)
end

heading("Actions", 1044)
for index, entry in ipairs(actions) do
  local area = card(entry.name, index - 1, 1016)
  local start = { x = entry.x or 0, y = entry.y or 0 }
  local function make()
    local node = area:add(sc.sprite { frames = { "chomp1.png", "chomp2.png", "chomp3.png", "chomp4.png" },
      width = 38, height = 38, color = HUES[entry.hue] })
    return node:set(start):set(entry.props or {})
  end
  local action = entry.action or entry.stage(area)
  if entry.traced then trace(area, start, action, 30) end
  loop(area, make, action)
end

heading("Eases", 322)
for index, name in ipairs(EASES) do
  local area, start = card(name, index - 1, 294), { x = -70, y = -25 }
  local plot = A.spawn(A.move_by(2, 140, 0), A.ease(A.move_by(2, 0, 46), name, index <= 3 and 3 or nil))
  trace(area, start, plot, 70)
  local function make() return area:add(sc.circle { radius = 7, color = HUES[(index + 2) // 3] }):set(start) end
  loop(area, make, plot)
end
