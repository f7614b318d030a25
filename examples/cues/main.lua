-- A quiz night, cued by OSC. Run it with --osc 9000.
--
--   /cue/10/go to /cue/13/go   bring in a team        /score/1 to /score/4 N   set a score, up to 100
--   /level X                   the applause, 0 to 1   /clear                   take everything out
--
-- A cue says where everything should be, not how to move it, so cues can be fired twice or in any order.
local sc = require "scenecast"
local A = sc.actions

local WIDTH, HEIGHT, BOLD, PANEL = 1920, 1080, "DejaVu Sans Bold", "#1c1840"
local FIRST_CUE, BAR_WIDTH, METER_BARS = 10, 1000, 31
local TEAMS = {
  { name = "The Night Owls", portrait = "owl.png", color = "#9d7bff", score = 64 },
  { name = "Red Foxes", portrait = "fox.png", color = "#ff8a4c", score = 48 },
  { name = "Polar Bears", portrait = "bear.png", color = "#4cc9ff", score = 81 },
  { name = "Tree Frogs", portrait = "frog.png", color = "#5be39b", score = 35 },
}
for _, team in ipairs(TEAMS) do sc.preload(team.portrait) end

sc.stage:set { width = 3 * WIDTH, height = HEIGHT, background = "#0d0b22" }
for index, name in ipairs { "left", "centre", "right" } do
  sc.screen(name, { x = (index - 1) * WIDTH, width = WIDTH, height = HEIGHT, delay = 0.1 })
end
local stream = sc.new_stage { name = "stream", width = WIDTH, height = HEIGHT }
sc.screen("stream", { stage = stream, transparent = true })

---Takes a node to these values from wherever it is, even from the middle of another cue.
---@param node sc.Node
---@param values table<string, number>
local function glide(node, values) node:replace(A.ease(A.tween(0.6, values), "exponential_out"), "cue") end

---@class Graphics
---@field cards { face: sc.Node, name: sc.Node }[] each team's portrait and name
---@field bars sc.Node[]
---@field board sc.Node
---@field meter sc.Node[]

---The portrait, the name and the scores, each inside a group with the given properties.
---@param stage sc.Stage
---@param places table<string, table>
---@return Graphics
local function build(stage, places)
  local function part(name) return stage:add(sc.node(places[name])) end
  local title, portrait, scores = part "title", part "portrait", part "scores"
  local graphics = { cards = {}, bars = {}, meter = {}, board = scores:add(sc.node { name = "board", opacity = 0 }) }
  graphics.board:add(sc.rect { width = 1640, height = 840, corner_radius = 48, color = PANEL })

  for index, team in ipairs(TEAMS) do
    local face = portrait:add(sc.node { name = team.portrait, opacity = 0, scale = 0.7 })
    face:add(sc.circle { radius = 430, color = PANEL, stroke = 14, stroke_color = team.color })
    face:add(sc.sprite { image = team.portrait, width = 760, height = 760 })
    local name = title:add(sc.node { name = team.name, opacity = 0, x = -200 })
    name:add(sc.rect { width = 1640, height = 400, corner_radius = 48, color = PANEL })
    name:add(sc.label { text = "TEAM " .. index, font = BOLD, font_size = 60, y = 105, color = team.color })
    local words = name:add(sc.label { text = team.name, font = BOLD, font_size = 164, y = -40 })
    words:set { max_width = 1500, overflow = "shrink" }
    graphics.cards[index] = { face = face, name = name }

    local row = graphics.board:add(sc.node { x = -740, y = 480 - 190 * index })
    row:add(sc.sprite { image = team.portrait, x = 70, width = 140, height = 140 })
    row:add(sc.label { text = team.name, font_size = 48, x = 180, y = 42, anchor_x = 0 })
    local bar = { x = 180, y = -30, anchor_x = 0, height = 52, corner_radius = 26, color = team.color }
    row:add(sc.rect(bar)):set { width = BAR_WIDTH, opacity = 30 }
    row.data.fill = row:add(sc.rect(bar))
    row.data.figure = row:add(sc.label { font = BOLD, font_size = 104, x = 1480, anchor_x = 1 })
    graphics.bars[index] = row
  end

  for index = 1, places.meter and METER_BARS or 0 do
    local x, y = places.meter.x + (index - (METER_BARS + 1) / 2) * 52, places.meter.y
    graphics.meter[index] = stage:add(sc.rect { x = x, y = y, width = 24, height = 24, corner_radius = 12 })
  end
  return graphics
end

local everywhere = {
  build(sc.stage, {
    portrait = { x = 0.5 * WIDTH, y = 540 },
    title = { x = 1.5 * WIDTH, y = 680 },
    scores = { x = 2.5 * WIDTH, y = 540 },
    meter = { x = 1.5 * WIDTH, y = 260 },
  }),
  build(stream, {
    portrait = { x = 200, y = 180, scale = 0.3 },
    title = { x = 700, y = 180, scale = 0.42 },
    scores = { x = 1560, y = 230, scale = 0.36 },
  }),
}

-- sc.keep outlasts a reload, so the scene can be edited in the middle of a rehearsal.
local state = sc.keep
state.scores = state.scores or {}

local function show()
  for _, graphics in ipairs(everywhere) do
    glide(graphics.board, { opacity = state.team and 255 or 0 })
    for index, team in ipairs(TEAMS) do
      local on, score = index == state.team, state.scores[index] or team.score
      local card, bar = graphics.cards[index], graphics.bars[index]
      glide(card.face, { opacity = on and 255 or 0, scale = on and 1 or 0.7 })
      glide(card.name, { opacity = on and 255 or 0, x = on and 0 or -200 })
      glide(bar, { opacity = on and 255 or 130 })
      glide(bar.data.fill, { width = state.team and BAR_WIDTH * score / 100 or 0 })
      bar.data.figure.text = math.floor(score + 0.5)
    end
    for _, bar in ipairs(graphics.meter) do bar.color = state.team and TEAMS[state.team].color or PANEL end
  end
end

---Desks send numbers as ints, floats or text.
---@param value any
---@param most number
---@return number
local function amount(value, most) return math.min(math.max(tonumber(value) or 0, 0), most) end

for index in ipairs(TEAMS) do
  sc.on_osc(("/cue/%d/go"):format(FIRST_CUE + index - 1), function(_, pressed)
    if pressed == 0 then return end -- a button sends 1 when it is pressed and 0 when it is let go
    state.team = index
    show()
  end)
  sc.on_osc("/score/" .. index, function(_, score)
    state.scores[index] = amount(score, 100)
    show()
  end)
end

sc.on_osc("/clear", function()
  state.team = nil
  show()
end)

sc.on_osc("/level", function(_, level)
  for index, bar in ipairs(everywhere[1].meter) do
    local shape = math.sin(math.pi * index / (METER_BARS + 1)) * (0.75 + 0.25 * math.sin(index * 2.1 + sc.time * 9))
    bar.height = 24 + 280 * amount(level, 1) * shape
  end
end)

show()
