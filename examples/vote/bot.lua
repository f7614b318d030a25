-- Every bot votes, drops out, comes back and tries to vote again. One in twenty is on dreadful Wi-Fi. At the end each
-- of them must see exactly one new vote and one ignored repeat for every bot.
local PATIENCE = 30

-- The bots share these, since they all run in one Lua state.
local before ---@type { votes: integer, repeats: integer }
local finished = 0
local FINISH <const> = setmetatable({}, { __close = function() finished = finished + 1 end })

---@param bot sc.Bot
---@return { votes: integer, repeats: integer }
local function read_counts(bot)
  return { votes = tonumber(bot:find("total").text), repeats = tonumber(bot:find("repeats").text:match "%d+") }
end

---@param bot sc.Bot
local function vote_twice(bot)
  bot:wait(math.random())
  local receipt = bot:measure("vote to receipt", function()
    assert(bot:tap "vote", "the connection broke during the vote")
    return bot:wait_until(function() return bot:find "receipt" end, PATIENCE).text
  end)
  bot:count "votes"

  bot:disconnect()
  bot:wait(2 * math.random())
  assert(bot:connect(), "came back as a new client")
  assert(bot:wait_until(function() return bot:find "receipt" end, PATIENCE).text == receipt, "the receipt changed")
  assert(bot:tap "vote", "the connection broke during the repeat")
  bot:count "repeats"
end

---@param bot sc.Bot
local function take_part(bot)
  local _ <close> = FINISH -- also after an error or a refusal, so that the others do not wait for ever
  if bot.index % 20 == 0 then bot:network { delay = 0.15, jitter = 0.05, bytes_per_s = 20000 } end
  bot:wait_until(function() return bot:find "vote" end, PATIENCE)
  if bot.index == 1 then before = read_counts(bot) end
  bot:wait_until(function() return before end, PATIENCE)
  vote_twice(bot)
end

---@param bot sc.Bot
return function(bot)
  take_part(bot)

  -- The answer to a touch brings the mirror up to the tick that applied it, and so past every vote.
  while finished < bot.clients do bot:wait(0.2) end
  assert(bot:tap(1, 1), "the connection broke before the count")
  local now = read_counts(bot)
  local votes, repeats = now.votes - before.votes, now.repeats - before.repeats
  assert(votes == bot.clients and repeats == bot.clients,
    ("%d bots, but the scene counted %d votes and %d repeats"):format(bot.clients, votes, repeats))
  bot:count "bots that saw the right total"
end
