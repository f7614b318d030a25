-- Every way of drawing, every action and every ease, each on a card of its own. Tap a card to pause it, and
-- again to let it go on.
local sc = require "scenecast"
local A = sc.actions
local actions = require "actions"

local drawings = require "drawings"

local COLUMNS, WIDTH, HEIGHT, GAP, LEFT = 12, 196, 122, 10, 49
local CARD, PAUSED, FAINT, TEXT = "#1b2533", "#3a3325", "#4a5f7e", "#dfe7f2"
local HUES = { "#4fc3f7", "#ffb74d", "#81c784", "#f48fb1", "#b39ddb", "#4dd0c4" }
local EASES = { "in", "out", "in_out" }
for _, family in ipairs { "sine", "quad", "cubic", "quart", "quint", "circ",
  "exponential", "elastic", "back", "bounce" } do
  for _, form in ipairs { "in", "out", "in_out" } do EASES[#EASES + 1] = family .. "_" .. form end
end

EASES[#EASES + 1] = "cubic_bezier"
local EASE_SETTINGS = { ["in"] = 3, out = 3, in_out = 3, cubic_bezier = { 0.1, 0.9, 0.8, 0.1 } }

sc.stage:set { width = 2560, height = 1440, background = "#0f1620" }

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

---Draws the course of an action as a path. Each of many probes runs the action at the speed that takes it to one point
---of the course in a single step.
---@param area sc.Node
---@param start {x: number, y: number}
---@param action sc.Action
---@param count integer
local function trace(area, start, action, count)
  local first_tick
  first_tick = sc.on("tick", function(_, dt)
    first_tick:cancel()
    local probes = area:add(sc.node {})
    for i = 0, count do probes:add(sc.node {}):set(start):run(A.speed(action, action.duration * i / count / dt)) end
    probes:after(0, function()
      local course = area:add(sc.path { z = -1, stroke = 2.5, stroke_color = FAINT, cap = "round", join = "round" })
      for _, probe in ipairs(probes:children()) do course:append(probe.x, probe.y) end
      probes:remove()
    end)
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

heading("Drawing", 1394)
for index, entry in ipairs(drawings) do entry.fill(card(entry.name, index - 1, 1366)) end

heading("Actions", 1054)
for index, entry in ipairs(actions) do
  local area = card(entry.name, index - 1, 1026)
  local start = { x = entry.x or 0, y = entry.y or 0 }
  local function make()
    local node = area:add(sc.sprite { frames = { "chomp1.png", "chomp2.png", "chomp3.png", "chomp4.png" },
      width = 38, height = 38, color = HUES[entry.hue] })
    return node:set(start):set(entry.props or {})
  end
  local action = entry.action or entry.stage(area)
  if entry.traced then trace(area, start, action, 60) end
  loop(area, make, action)
end

heading("Eases", 452)
for index, name in ipairs(EASES) do
  local area, start = card(name, index - 1, 424), { x = -70, y = -25 }
  local plot = A.spawn(A.move_by(2, 140, 0), A.ease(A.move_by(2, 0, 46), name, EASE_SETTINGS[name]))
  trace(area, start, plot, 110)
  local hue = HUES[(index - 1) // 3 % #HUES + 1]
  local function make() return area:add(sc.circle { radius = 7, color = hue }):set(start) end
  loop(area, make, plot)
end

-- This screen shows only the drawings: open the viewer with ?screen=drawing.
sc.screen("drawing", { x = LEFT - GAP, y = 1102,
  width = COLUMNS * (WIDTH + GAP) + GAP, height = 2 * (HEIGHT + GAP) + GAP })
