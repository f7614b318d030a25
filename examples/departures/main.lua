-- A station's departure boards: the hall on the main stage, and two shapes of board for each platform.
-- ./feed puts the trains in the store, so with --state they are back after a restart. Until it first does, the boards
-- show a sample timetable. The console has controls for a notice on every screen, and for the ticker.
local sc = require "scenecast"
local Board = require "board"
local sample_trains = require "sample"

local PLATFORMS, STALE_SECONDS = 12, tonumber(sc.args[1]) or 90
local TICKER = "Please keep your luggage with you   •   يرجى الاحتفاظ بأمتعتكم معكم   •   お手荷物からは目を離さないでください"

local boards = { Board.new(sc.stage) }
for platform = 1, PLATFORMS do
  for _, shape in ipairs { { "", 1920, 1080 }, { "-portrait", 1080, 1920 } } do
    local name = "platform-" .. platform .. shape[1]
    local stage = sc.new_stage { name = name, width = shape[2], height = shape[3] }
    sc.screen(name, { stage = stage })
    boards[#boards + 1] = Board.new(stage, tostring(platform))
  end
end

---@param value any
---@return boolean
local function is_text(value) return type(value) == "string" or type(value) == "number" end

sc.store.check("departures", function(feed)
  if type(feed) ~= "table" or type(feed.departures) ~= "table" then return false, 'expected {"departures": [...]}' end
  for index, train in ipairs(feed.departures) do
    for _, field in ipairs { "id", "time", "platform", "en", "ar", "ja", "status" } do
      local optional = field == "ar" or field == "ja" or field == "status"
      if type(train) ~= "table" or not (is_text(train[field]) or optional and train[field] == nil) then
        return false, ("departure %d needs a text for %q"):format(index - 1, field)
      end
    end
  end
end)

local sample = sc.control("sample", {
  kind = "toggle",
  label = "Sample trains",
  help = "Shown until the feed first posts.",
  default = true,
})
local sample_minute ---@type integer? the minute of the sample trains on the boards, if there are any

---@param minute integer? nil takes the sample trains off at once
local function show_sample(minute)
  if minute == sample_minute then return end
  sample_minute = minute
  for _, board in ipairs(boards) do
    if minute then board:show_trains(sample_trains(minute, PLATFORMS)) else board:clear() end
  end
end

-- Old data must not look current, whether the feed has died or the server was off.
local function show_time()
  local age, warning = sc.store.age "departures", nil
  show_sample(not age and sample.value and math.floor(sc.now() / 60) or nil)
  if not age and not sample_minute then
    warning = "Waiting for train information"
  elseif age and age > STALE_SECONDS then
    warning = os.date("No live information since %a %H:%M. Listen for announcements.", math.floor(sc.now() - age))
  end
  local time = os.date("%H:%M:%S", math.floor(sc.now()))
  for _, board in ipairs(boards) do board:show_time(time, warning, sample_minute ~= nil) end
end

sc.store.watch("departures", function(feed)
  show_sample(nil)
  for _, board in ipairs(boards) do board:show_trains(feed and feed.departures or {}) end
  show_time()
end)

sc.control("notice", {
  kind = "text",
  label = "Notice",
  help = "It covers the foot of every board. Save an empty text to take it off.",
  key = "notice",
  lines = 2,
  max = 200,
}, function(text)
  for _, board in ipairs(boards) do board:show_notice(text ~= "" and text or nil) end
end)

sc.control("ticker", { kind = "text", label = "Ticker", default = TICKER }, function(text)
  for _, board in ipairs(boards) do board:show_ticker(text) end
end)

sc.every(0.25, show_time)
show_time()
