-- All of the Lua API that needs no socket. Each part runs as a task, in turn. ../live has the rest.
local sc = require "scenecast"
local is = require "check".is

is(sc.args, { "one", "--two" })
is({ sc.tick, sc.time, sc.time_scale, sc.reloaded }, { 0, 0, 1, false })
is({ type(sc.version), type(sc.keep), type(sc.join_url) }, { "string", "table", "string" })
assert(io.open(sc.folder .. "/main.lua")):close()

sc.task(function()
  for _, part in ipairs { "nodes", "content", "actions", "time", "touches", "screens", "store" } do
    require(part)()
    for _, node in ipairs(sc.stage:children()) do node:remove() end
  end
  print "done"
end)
