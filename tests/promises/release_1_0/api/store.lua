local sc = require "scenecast"
local is = require "check".is

return function()
  local value, seen = { list = { 1, 2.5, "東京" }, on = true }, {}
  assert(sc.store.get "k" == nil and sc.store.age "k" == nil)
  sc.store.set("k", value)
  is(sc.store.get "k", value)
  is(type(sc.store.age "k"), "number")

  local watcher = sc.store.watch("k", function(now) seen[#seen + 1] = now or "deleted" end)
  sc.store.set("k", 2)
  sc.store.set("k", nil)
  watcher:cancel()
  sc.store.set("k", 3)
  is(seen, { value, 2, "deleted" })
end
