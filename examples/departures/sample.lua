-- A made-up timetable with a train each minute, for boards that no feed has posted to yet.
local PLACES = {
  { en = "Cairo", ar = "القاهرة", ja = "カイロ" },
  { en = "Tokyo", ar = "طوكيو", ja = "東京" },
  { en = "London", ar = "لندن", ja = "ロンドン" },
  { en = "Casablanca", ar = "الدار البيضاء", ja = "カサブランカ" },
  { en = "Kyoto", ar = "كيوتو", ja = "京都" },
}
local STATUSES = { [3] = "Delayed 5 min", [6] = "Cancelled" }
local TRAINS_PER_PLATFORM = 4

---@param now integer Unix time, in minutes
---@param platforms integer
---@return Train[]
return function(now, platforms)
  local trains = {}
  for minute = now + 1, now + TRAINS_PER_PLATFORM * platforms do
    local place = PLACES[minute % #PLACES + 1]
    trains[#trains + 1] = {
      id = "sample " .. minute,
      time = os.date("%H:%M", minute * 60),
      platform = minute * 7 % platforms + 1,
      en = place.en,
      ar = place.ar,
      ja = place.ja,
      status = STATUSES[minute % 7],
    }
  end
  return trains
end
