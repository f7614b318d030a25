-- A bot that votes once on poll.lua, at a random moment. It taps again only if its connection broke before the answer.
--
--   scenecast-bot URL... tests/bench/voter.lua -- FROM TO     the moments are this many seconds after the start
local from, to = tonumber((...)), tonumber((select(2, ...)))
local start = os.time()

---@param bot sc.Bot
return function(bot)
  bot:wait(math.max(start + from - os.time(), 0) + (to - from) * math.random())
  while not bot:tap "vote" do bot:count "taps cut off" end
  bot:count "votes"
end
