-- What a show that runs for months needs: dead nodes are collected, and its stage stays.
local sc = require "scenecast"
local A = sc.actions
local equal = require("checks").equal

local function peak_kb_while_churning(ticks)
  local peak, props = 0, { x = 1 }
  for _ = 1, ticks do
    for _ = 1, 200 do sc.stage:add(sc.rect(props)):remove() end
    peak = math.max(peak, collectgarbage "count")
    sc.wait(0)
  end
  return peak
end

sc.task(function()
  local early = peak_kb_while_churning(30)
  local late = peak_kb_while_churning(200)
  assert(late < 1.5 * early, ("the heap grew from %.0f to %.0f KB"):format(early, late))

  collectgarbage() -- from here on, too little is allocated to start the collector
  local dropped = setmetatable({ sc.stage:add(sc.rect {}):detach() }, { __mode = "v" })
  sc.wait(3)
  equal(dropped[1], nil)

  local gone = sc.node {} -- what is aimed at a removed node is not checked when it is run
  local action = A.targeted(gone, A.targeted(sc.stage, A.remove_self()))
  gone:remove()
  sc.stage:run(action)
  sc.wait(0.1)
  equal(sc.stage.alive, true)
  print "done"
end)
