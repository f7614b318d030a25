-- One board: a heading with a clock, rows that slide up as trains leave, and a ticker.
local sc = require "scenecast"
local A = sc.actions

local BOLD, MONO = "DejaVu Sans Bold", "DejaVu Sans Mono Bold"
local WHITE, PALE, AMBER, GREEN, RED = "#f4f7ff", "#9db0d6", "#ffc933", "#5be39b", "#ff6b6b"
local HEAD, FOOT, MARGIN, ROW = 170, 84, 48, 136

---@class Train
---@field id string
---@field time string
---@field platform string|integer
---@field en string the destination
---@field ar string?
---@field ja string?
---@field status string?

---@class Board
---@field stage sc.Stage
---@field platform string?
---@field rows table<string, sc.Node> by train
local Board = {}
Board.__index = Board

---@param parent sc.Node
---@param properties table
local function label(parent, properties)
  properties.anchor_x = properties.anchor_x or 0
  return parent:add(sc.label(properties))
end

---A group with a band of colour behind it, as wide as the stage.
---@param stage sc.Stage
---@param properties table
local function band(stage, properties, height, color)
  local group = stage:add(sc.node(properties))
  group:add(sc.rect { width = stage.width, height = height, anchor_x = 0, anchor_y = 0, color = color })
  return group
end

---@param stage sc.Stage
---@param platform string? nil for the hall, which shows them all
---@return Board
function Board.new(stage, platform)
  ---@class Board
  local self = setmetatable({ stage = stage, platform = platform, rows = {} }, Board)
  local width = stage.width
  stage.background = "#0a1428"
  self.list = stage:add(sc.node { name = "trains", y = stage.height - HEAD })
  self.max_rows = (stage.height - HEAD - FOOT) // ROW

  local head = band(stage, { y = stage.height - HEAD }, HEAD, "#15306b")
  local english = platform and "Platform " .. platform or "Departures"
  label(head, { text = english, font = BOLD, font_size = 68, x = MARGIN, y = 110, color = WHITE })
  local japanese = label(head, { text = platform and platform .. "番線" or "出発", lang = "ja", x = MARGIN, y = 42 })
  local arabic = label(head, { text = platform and "الرصيف " .. platform or "المغادرة", lang = "ar", y = 42 })
  japanese:set { font_size = 36, color = PALE }
  arabic:set { font_size = 36, color = PALE, x = MARGIN + japanese.width + 40 }
  self.clock = label(head, { font = MONO, font_size = 80, x = width - MARGIN, y = 95, anchor_x = 1, color = AMBER })
  self.sample = label(head, {
    name = "sample", text = "Sample, not real trains", font = BOLD, font_size = 32, color = RED,
  })
  self.sample:set { x = width - MARGIN, y = 26, anchor_x = 1 }

  local foot = band(stage, {}, FOOT, "#060c1a")
  self.ticker = label(foot, { font_size = 38, y = FOOT / 2, color = PALE })

  self.warning = band(stage, { name = "warning", visible = false }, FOOT, "#c62828")
  self.warning_text = label(self.warning, { x = width / 2, y = FOOT / 2, anchor_x = 0.5, font = BOLD, font_size = 42 })
  self.warning_text:set { max_width = width - 2 * MARGIN, overflow = "shrink" }

  self.notice = band(stage, { name = "notice", y = FOOT, opacity = 0 }, 2 * ROW, AMBER)
  self.notice_text = label(self.notice, { x = width / 2, y = ROW, anchor_x = 0.5, font = BOLD, font_size = 60 })
  self.notice_text:set { max_width = width - 2 * MARGIN, align = "center", color = "#1b1500" }
  return self
end

---@param y number
---@return sc.Node
function Board:new_row(y)
  local width = self.stage.width
  local wide = width > self.stage.height
  local row = self.list:add(sc.node { y = y, opacity = 0 })
  row:add(sc.rect { x = width / 2, width = width - MARGIN, height = ROW - 10, corner_radius = 14, color = "#12213f" })
  local left, status_width = 290, wide and 380 or 230
  local max_width = width - MARGIN - left - status_width - (self.platform and 20 or 260)
  row.data.labels = {
    time = label(row, { x = MARGIN, font = MONO, font_size = 66, color = AMBER }),
    en = label(row, { x = left, y = 22, font = BOLD, font_size = 54, max_width = max_width, overflow = "shrink" }),
    ja = label(row, { x = left, y = -34, font_size = 32, lang = "ja", color = PALE }),
    ar = label(row, { y = -34, font_size = 32, lang = "ar", color = PALE }),
    status = label(row, { x = width - MARGIN, anchor_x = 1, font_size = wide and 48 or 38 }),
  }
  row.data.labels.status:set { max_width = status_width, overflow = "shrink" }
  if not self.platform then
    local badge = row:add(sc.node { x = width - MARGIN - status_width - 110 })
    badge:add(sc.rect { width = 120, height = 88, corner_radius = 14, color = "#2451b3" })
    row.data.labels.platform = badge:add(sc.label { font = BOLD, font_size = 56, max_width = 104, overflow = "shrink" })
  end
  return row
end

---@param row sc.Node
---@param train Train
local function fill(row, train)
  local labels = row.data.labels
  for field, node in pairs(labels) do node.text = train[field] or "" end
  labels.ar.x = labels.ja.x + labels.ja.width + 36
  labels.status.text = train.status or "On time"
  labels.status.color = not train.status and GREEN or train.status == "Cancelled" and RED or AMBER
end

---@param trains Train[]
function Board:show_trains(trains)
  local rows, count = {}, 0
  for _, train in ipairs(trains) do
    local ours = not self.platform or self.platform == tostring(train.platform)
    if ours and count < self.max_rows and not rows[train.id] then
      count = count + 1
      local y = -(count - 0.5) * ROW - 5
      local row = self.rows[train.id] or self:new_row(y - ROW)
      fill(row, train)
      if row.data.y ~= y then
        local arrive = A.spawn(A.ease(A.move_to(0.7, 0, y), "sine_in_out"), A.fade_to(0.7, 255))
        row:replace(A.sequence(A.delay(0.2 + 0.06 * count), arrive), "slide")
      end
      row.data.y, rows[train.id], self.rows[train.id] = y, row, nil
    end
  end
  for _, gone in pairs(self.rows) do
    local leave = A.spawn(A.ease(A.move_by(0.5, 300, 0), "sine_in"), A.fade_to(0.5, 0))
    gone:replace(A.sequence(leave, A.call(gone.remove)), "slide")
  end
  self.rows = rows
end

function Board:clear()
  for _, row in ipairs(self.list:children()) do row:remove() end
  self.rows = {}
end

---@param text string
function Board:show_ticker(text)
  local ticker, width = self.ticker, self.stage.width
  ticker.text = text
  local length = width + ticker.width
  ticker:replace(A.forever(A.sequence(A.place(width, ticker.y), A.move_by(length / 140, -length, 0))), "scroll")
end

---@param time string
---@param warning string? why the trains cannot be trusted
---@param is_sample boolean
function Board:show_time(time, warning, is_sample)
  self.sample.visible = is_sample
  self.clock.text = time
  self.warning.visible = warning ~= nil
  self.warning_text.text = warning or ""
  self.list.opacity = warning and 90 or 255
end

---@param text string?
function Board:show_notice(text)
  if text then self.notice_text.text = text end
  self.notice:replace(A.fade_to(0.4, text and 255 or 0), "notice")
end

return Board
