-- A test card for hanging a wall. Each panel shows its name. The lines and rings run straight on across the gaps once
-- the bezel is right, the sweeping bars stay whole if the panels are in step, and a cross lies under each finger.
--
--   scenecast-server examples/calibrate -- COLUMNS ROWS PANEL_WIDTH PANEL_HEIGHT BEZEL
local sc = require "scenecast"
local A = sc.actions

---@param index integer
---@param default number
local function argument(index, default)
  local word = sc.args[index]
  return word and assert(tonumber(word), "expected numbers: COLUMNS ROWS PANEL_WIDTH PANEL_HEIGHT BEZEL") or default
end

local columns, rows = argument(1, 3), argument(2, 2)
sc.wall {
  columns = columns, rows = rows, panel_width = argument(3, 1920), panel_height = argument(4, 1080),
  bezel = argument(5, 40),
}

local stage = sc.stage
stage.background = "#0d1420"
local unit = math.min(sc.screens.r1c1.width, sc.screens.r1c1.height) / 9
local across = math.sqrt(stage.width ^ 2 + stage.height ^ 2)
local middle = stage:add(sc.node { x = stage.width / 2, y = stage.height / 2 })

for i = -(across // unit // 2), across / unit / 2 do
  local thickness, color = unit / 40, i % 4 == 0 and "#55709a" or "#2b3c59"
  middle:add(sc.rect { x = i * unit, width = thickness, height = stage.height, color = color })
  middle:add(sc.rect { y = i * unit, width = stage.width, height = thickness, color = color })
end
for radius = 4 * unit, across / 2, 4 * unit do
  middle:add(sc.circle { radius = radius, filled = false, stroke = unit / 30, stroke_color = "#8fa6c9" })
end
for _, angle in ipairs { -45, -15, 15, 45 } do
  middle:add(sc.rect { width = across, height = unit / 30, rotation = angle, color = "#8fa6c9" })
end

local COLORS = { "#ff6b6b", "#ffc857", "#5ddb9a", "#4cc9f0", "#a78bfa", "#f78fd0", "#ff9f5a" }
local BARS = { "#f00", "#0f0", "#00f", "#000", "#333", "#666", "#999", "#ccc", "#fff" }
for row = 1, rows do
  for column = 1, columns do
    local name, color = ("r%dc%d"):format(row, column), COLORS[((row - 1) * columns + column - 1) % #COLORS + 1]
    local screen = sc.screens[name]
    local panel = stage:add(sc.node { x = screen.x + screen.width / 2, y = screen.y + screen.height / 2 })
    -- A display that overscans cuts this frame off.
    panel:add(sc.rect {
      width = screen.width, height = screen.height, filled = false, stroke = unit / 12, stroke_color = color,
    })
    panel:add(sc.rect { width = 6.4 * unit, height = 4 * unit, corner_radius = unit / 3, color = "#162033" })
    panel:add(sc.label {
      name = name, text = name, font = "DejaVu Sans Bold", font_size = 1.7 * unit, color = color, y = 0.75 * unit,
    })
    panel:add(sc.label {
      text = ("%g × %g at %g, %g"):format(screen.width, screen.height, screen.x, screen.y),
      font_size = unit / 3, color = "#b9c7de", y = -0.5 * unit,
    })
    for i, bar in ipairs(BARS) do
      local side = 0.6 * unit
      panel:add(sc.rect { x = (i - 5) * side, y = -1.3 * unit, width = side, height = side, color = bar })
    end
  end
end

local upright = stage:add(sc.rect { width = unit / 12, height = stage.height, anchor_y = 0 })
upright:run(A.forever(A.sequence(A.place(0, 0), A.move_to(2 * columns, stage.width, 0))))
local level = stage:add(sc.rect { width = stage.width, height = unit / 12, anchor_x = 0 })
level:run(A.forever(A.sequence(A.place(0, 0), A.move_to(2 * rows, 0, stage.height))))

local crosses = {}

---@param touch sc.Touch
local function lift(touch)
  local cross = crosses[touch.id]
  crosses[touch.id] = nil
  cross:run(A.sequence(A.fade_out(1), A.call(cross.remove)))
end

stage:add_touch_handler {
  kind = "targeted",
  began = function(touch)
    local cross = stage:add(sc.node { name = "cross", x = touch.x, y = touch.y })
    cross:add(sc.circle { radius = unit * 0.6, filled = false, stroke = unit / 20 })
    for turn = 0, 90, 90 do cross:add(sc.rect { width = 2 * unit, height = unit / 40, rotation = turn }) end
    crosses[touch.id] = cross
    return true
  end,
  moved = function(touch) crosses[touch.id]:set { x = touch.x, y = touch.y } end,
  ended = lift,
  cancelled = lift,
}
