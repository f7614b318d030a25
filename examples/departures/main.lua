-- A station's departure boards: the hall on the main stage, and two shapes of board for each platform.
-- ./feed puts the trains in the store, so with --state they are back after a restart. The key "notice" is a text for
-- every screen.
local sc = require "scenecast"
local Board = require "board"

local PLATFORMS, STALE_SECONDS = 12, tonumber(sc.args[1]) or 90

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
sc.store.check("notice", function(text) return type(text) == "string", "a notice is a JSON string" end)

-- Old data must not look current, whether the feed has died or the server was off.
local function show_time()
  local age, warning = sc.store.age "departures", nil
  if not age then
    warning = "Waiting for train information"
  elseif age > STALE_SECONDS then
    warning = os.date("No live information since %a %H:%M. Listen for announcements.", math.floor(sc.now() - age))
  end
  for _, board in ipairs(boards) do board:show_time(os.date("%H:%M:%S", math.floor(sc.now())), warning) end
end

sc.store.watch("departures", function(feed)
  for _, board in ipairs(boards) do board:show_trains(feed and feed.departures or {}) end
  show_time()
end)

sc.store.watch("notice", function(text)
  for _, board in ipairs(boards) do board:show_notice(text) end
end)

sc.every(0.25, show_time)
show_time()
