-- The game is drawn on three stages: the wall, and a pad for each way of holding a phone. All phones of one shape share
-- a pad, so a question costs the same in a stadium as in a pub. Only what is personal goes on a player's overlay.
local sc, ui = require "scenecast", require "scenecast.ui"
local A, COLORS, SHAPES = sc.actions, { "#d92c47", "#1f6fe0", "#a86c00", "#1a8548" }, { "▲", "◆", "●", "■" }
local boards, FONT = { NIGHT = "#1b0b45", DUSK = "#4b3a80", GOLD = "#ffd23f" }, ui.theme.bold_font

---@type fun(parent: sc.Node, text: string|number, size: number, more?: table): sc.Label
function boards.label(parent, text, size, more)
  return parent:add(sc.label { text = text, font = FONT, font_size = size, align = "center" }):set(more or {})
end

---A pill is a button or a message. It is lighter than a ui.button, which matters when a thousand appear together.
---@type fun(parent: sc.Node, name: string, text: string, width: number, color: string, tap?: function): sc.Rect
function boards.pill(parent, name, text, width, color, tap)
  local pill = parent:add(sc.rect { name = name, width = width, height = 88, corner_radius = 44, color = color })
  if tap then pill:on_touch { tap = tap } end
  return boards.label(pill, text, 42, { x = width / 2, y = 44 }).parent
end

---@type fun(stage: sc.Stage, layout: table): table
local function new_board(stage, layout)
  local width, height, margin, columns = stage.width, stage.height, layout.margin, layout.columns
  stage:set { background = boards.NIGHT }:add(sc.rect { x = width / 2, y = height / 2, width = 2 * width,
    height = 2 * height, gradient = { "#5a22b8", boards.NIGHT, radial = true } })
  local board = { stage = stage, title = boards.label(stage, "", layout.font, layout.title):set { name = "title" } }
  board.clock = stage:add(sc.node(layout.clock)):set { name = "clock" }
  board.ring = board.clock:add(sc.circle { radius = 60, filled = false, stroke = 12, stroke_color = boards.GOLD })
  board.seconds = boards.label(board.clock, "", 48)
  local across, up = (width - 2 * margin + 20) / columns, layout.row_height
  for i, color in ipairs(COLORS) do
    board[i] = stage:add(sc.rect { name = "answer " .. i, width = across - 20, height = up - 20, corner_radius = 24,
      x = margin - 10 + ((i - 1) % columns + 0.5) * across, y = margin - 10 + ((4 - i) // columns + 0.5) * up,
      color = color, shadow = { blur = 18, y = -8, color = "#0007" } })
    board[i].data.label = boards.label(board[i], "", 0.9 * layout.font,
      { x = 0.8 * layout.font, y = up / 2 - 10, anchor_x = 0, max_width = across - 110, overflow = "shrink" })
    board[i]:on_touch { tap = function(_, touch) boards.on_choice(touch.client, i) end }
  end
  return board
end

boards.wall = new_board(sc.stage, { font = 76, columns = 2, margin = 80, row_height = 250,
  title = { x = 960, y = 850, max_width = 1180 }, clock = { x = 1740, y = 890, scale = 1.7 } })
boards.tall = new_board(sc.new_stage { name = "tall", width = 720, height = 1360 }, { font = 52, columns = 1,
  margin = 30, row_height = 195, title = { x = 360, y = 960, max_width = 660 }, clock = { x = 360, y = 1170 } })
boards.wide = new_board(sc.new_stage { name = "wide", width = 1440, height = 720 }, { font = 54, columns = 2,
  margin = 30, row_height = 195, title = { x = 720, y = 530, max_width = 1080 }, clock = { x = 1340, y = 530 } })
boards.confetti = sc.stage:add(sc.particles { shape = "rect", x = 960, z = 1, rate = 0, life = 7, spread = 100,
  speed = { 300, 1000 }, gravity = -350, spin = { -400, 400 }, size = { 14, 30 }, colors = COLORS, fade = false })
local all = { boards.wall, boards.tall, boards.wide }

---Shows a title, and the round's answers if it has any. With `counts`, it shows who chose what, and which was right.
---@type fun(title: string, round?: table, counts?: integer[])
function boards.show(title, round, counts)
  for _, board in ipairs(all) do
    board.title.text, board.clock.visible = title, false
    for i, tile in ipairs(board) do
      local right = round and tonumber(round.right)
      tile:set { visible = right ~= nil, opacity = counts and i ~= right and 80 or 255, scale = counts and 1 or 0.8 }
      tile:replace(A.ease(A.scale_to(0.25, 1), "back_out"), "pop")
      local mark, tally = counts and i == right and "✓" or SHAPES[i], counts and "  ·  " .. counts[i] or ""
      tile.data.label.text = right and mark .. "  " .. round[tostring(i)] .. tally or ""
    end
  end
end

---The wall's ring glides. The pads' rings jump once a second, so that phones are sent nothing in between.
function boards.count_down(left, total)
  local step = 360 / total
  for _, board in ipairs(all) do board.clock.visible, board.seconds.text, board.ring.sweep = true, left, step * left end
  boards.wall.ring:replace(A.tween(1, { sweep = step * (left - 1) }), "sweep")
end

---Shows a phone the pad for its shape, through a rectangle of that same shape, so that there are no black bars.
local function fit(client)
  if client.screen then return end
  local pad = (client.height > client.width and boards.tall or boards.wide).stage
  local shape = math.min(math.max(client.width / client.height, 0.25), 4)
  local width, height = math.max(pad.width, pad.height * shape), math.max(pad.height, pad.width / shape)
  client:watch(pad, { x = (pad.width - width) / 2, y = (pad.height - height) / 2, width = width, height = height })
end
for _, event in ipairs { "join", "resize" } do sc.on(event, fit) end

-- Each part of the sketchpad has an x and a y for an upright phone, and then for one on its side.
local PLACES = { prompt = { 0, 430, -480, 0 }, send = { 110, -400, 460, 60 }, undo = { -110, -400, 460, -60 } }
function boards.arrange_sketchpad(overlay)
  local pad = overlay:find("sketchpad"):set { x = overlay.width / 2, y = overlay.height / 2 }
  for name, places in pairs(PLACES) do
    pad:find(name).x, pad:find(name).y = table.unpack(places, pad.y > pad.x and 1 or 3)
  end
end

return boards
