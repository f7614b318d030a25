-- A still stage on which each client has one vote. The store's key "tally" has the counts.
local sc = require "scenecast"

local tally = { votes = 0, repeats = 0 }
sc.grace = 120
sc.stage:add(sc.rect { name = "vote", x = 960, y = 540, width = 1000, height = 600 }):on_touch {
  tap = function(_, touch)
    local kind = touch.client.data.voted and "repeats" or "votes"
    touch.client.data.voted = true
    tally[kind] = tally[kind] + 1
  end,
}
sc.every(0.25, function() sc.store.set("tally", tally) end)
