-- This module turns the rows of the timetable into the classes that come next. Every cell is text.
local sc = require "scenecast"

local DAY_SECONDS = 86400

local timetable = {}

---@alias Class { row: table<string, string>, starts: number, ends: number } The times are Unix seconds.

---@param row table<string, string>
---@return string? problem
local function find_problem(row)
  local valid, problem = pcall(sc.during, { days = row.days, from = row.from, to = row.to })
  if not valid then return tostring(problem) end
  if not (row.from:find "%S" and row.to:find "%S") then return "it needs both From and To" end
  -- A class may run from 23:00 to 0:30, but one from 11:30 to 1:00 is a mistake.
  local length = sc.parse_time("2000-01-01 " .. row.to, "UTC") - sc.parse_time("2000-01-01 " .. row.from, "UTC")
  if length <= 0 and length > -DAY_SECONDS / 2 then return "To must be later than From; write 13:00 or 1:00 pm" end
end

---Refuses a timetable that has a wrong day or time. The console shows the reason to whoever sent it.
---@param rows table<string, string>[]
---@return boolean
---@return string? reason
function timetable.check(rows)
  for _, row in ipairs(rows) do
    local problem = find_problem(row)
    if problem then return false, ("%s (%s): %s"):format(row.class, row.days, problem) end
  end
  return true
end

---Returns the classes that have not ended, in order: at least `count`, if the coming week has that many.
---@param rows table<string, string>[]
---@param now number
---@param count integer
---@param zone string?
---@return Class[]
function timetable.upcoming(rows, now, count, zone)
  -- Steps of 24 hours from noon land on each date once, even when the clocks change.
  local classes, noon = {}, sc.parse_time(sc.date("%F 12:00", now, zone), zone)
  for offset = -1, 6 do -- A class of yesterday's may run past midnight.
    local day = noon + offset * DAY_SECONDS
    local function at(time) return sc.parse_time(sc.date("%F ", day, zone) .. time, zone) end
    for _, row in ipairs(rows) do
      if sc.during({ days = row.days, zone = zone }, day) then
        local starts, ends = at(row.from), at(row.to)
        if ends < starts then ends = sc.parse_time(sc.date("%F ", day + DAY_SECONDS, zone) .. row.to, zone) end
        if ends > now then classes[#classes + 1] = { row = row, starts = starts, ends = ends } end
      end
    end
    if #classes >= count then break end
  end
  table.sort(classes, function(a, b)
    if a.starts ~= b.starts then return a.starts < b.starts end
    return a.row.class < b.row.class
  end)
  return classes
end

return timetable
