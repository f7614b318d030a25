-- This script prints every name that a bot has, and causes the events whose fields main.lua prints.
local names = require "names"

return function(bot)
  bot:wait_until(function() return bot.question and bot.question.label == "last" end, 60)
  names.print("sc.BotQuestion", names.keys(bot.question))
  names.print("sc.Bot", names.members(bot))
  names.print("sc.BotNode", names.members(bot:find "node"))
  names.print("sc.BotConnection", names.offered(bot.connect, bot, { [names.WRONG] = 1 }))
  names.print("sc.BotNetwork", names.offered(bot.network, bot, { [names.WRONG] = 1 }))
  bot:answer ""
  bot:wait_until(function() return bot:key "a" and bot:gamepad { a = true } and bot:wheel(9, 9, 0, 1) end, 60)
  bot:tap(9, 9)
end
