-- A quiz night, cued by OSC (run it with --osc 9000) or from the controls in the console.
--
--   /cue/10/go to /cue/13/go   bring in a team        /score/1 to /score/4 N   set a score, up to 100
--   /level X                   the applause, 0 to 1   /clear                   take everything out
--   /cue/9/go                  the title, as at the start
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

-- The title stands on the three screens until the first cue. The stream shows nothing then.
local opening = sc.stage:add(sc.node { name = "opening", y = 540 })
local heading = opening:add(sc.label { x = 1.5 * WIDTH, y = 110, font = BOLD, font_size = 240, color = "#ffd166" })
heading:set { max_width = 1700, overflow = "shrink" }
for index, team in ipairs(TEAMS) do
  local x = (index <= 2 and 0.5 or 2.5) * WIDTH + (index % 2 == 1 and -430 or 430)
  opening:add(sc.circle { x = x, y = 70, radius = 330, color = PANEL, stroke = 12, stroke_color = team.color })
  opening:add(sc.sprite { x = x, y = 70, image = team.portrait, width = 580, height = 580 })
  opening:add(sc.label { x = x, y = -360, text = team.name, font = BOLD, font_size = 76, color = team.color })
end

-- sc.keep outlasts a reload, so the scene can be edited in the middle of a rehearsal.
local state = sc.keep
if state.opening == nil then state.opening = true end
local points = {} ---@type number[] each team's score

local function show()
  glide(opening, { opacity = state.opening and 255 or 0 })
  for _, graphics in ipairs(everywhere) do
    glide(graphics.board, { opacity = state.team and 255 or 0 })
    for index, team in ipairs(TEAMS) do
      local on, score = index == state.team, points[index] or team.score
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

---Makes one cue, which an OSC address and a button in the console both fire.
---@param name string the control's name
---@param address string
---@param label string
---@param team integer? the team to bring in
---@param is_opening boolean
local function cue(name, address, label, team, is_opening)
  local function go()
    state.team, state.opening = team, is_opening
    show()
  end
  sc.control(name, { kind = "button", label = label, group = "Cues" }, go)
  sc.on_osc(address, function(_, pressed)
    if pressed ~= 0 then go() end -- A desk's button sends 1 when it is pressed, and 0 when it is let go.
  end)
end

cue("title", ("/cue/%d/go"):format(FIRST_CUE - 1), "Title", nil, true)
for index, team in ipairs(TEAMS) do
  cue("team-" .. index, ("/cue/%d/go"):format(FIRST_CUE + index - 1), team.name, index, false)
end
cue("clear", "/clear", "Clear", nil, false)

for index, team in ipairs(TEAMS) do
  local options = { kind = "number", label = team.name, group = "Scores", min = 0, max = 100, default = team.score }
  local score = sc.control("score-" .. index, options, function(value)
    points[index] = value
    show()
  end)
  sc.on_osc("/score/" .. index, function(_, value) score.value = amount(value, 100) end)
end

sc.control("heading", {
  kind = "text", label = "Title", group = "Text", default = "Quiz night", max = 40,
}, function(text)
  heading.text = text
end)

sc.on_osc("/level", function(_, level)
  for index, bar in ipairs(everywhere[1].meter) do
    local shape = math.sin(math.pi * index / (METER_BARS + 1)) * (0.75 + 0.25 * math.sin(index * 2.1 + sc.time * 9))
    bar.height = 24 + 280 * amount(level, 1) * shape
  end
end)

show()
