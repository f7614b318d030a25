-- The store as a script sees it, and the mistakes that the outside's functions name.
local sc = require "scenecast"
local checks = require "checks"
local equal, fails, store = checks.equal, checks.fails, sc.store

local function check_values()
  store.set("k", { list = { 1, nil, "é", false }, third = 1 / 3, tenth = 0.1, big = math.maxinteger, whole = 2.0 })
  local value = store.get "k"
  equal(value.list[3] .. tostring(value.list[2]) .. tostring(value.list[4]), "énilfalse")
  equal(value.third, 1 / 3)
  equal(value.tenth, 0.1)
  equal(value.big, math.maxinteger)
  equal(math.type(value.whole), "integer")
  value.third = nil
  equal(store.get("k").third, 1 / 3)
  checks.near(store.age "k", 0, 60)
  store.set("k", false)
  equal(store.get "k", false)
  store.set("k", nil)
  equal(store.get "k", nil)
  equal(store.age "k", nil)
end

local function check_watchers()
  local heard = {}
  store.set("w", 1)
  local watcher = store.watch("w", function(value)
    heard[#heard + 1] = tostring(value)
    if value == 2 then store.set("w", 3) end
  end)
  store.set("w", 2)
  equal(store.get "w", 3)
  store.set("w", nil)
  watcher:cancel()
  store.set("w", 4)
  equal(table.concat(heard, " "), "1 2 nil")
end

local loop, doubling = {}, { "x" }
loop[1] = loop
for _ = 1, 60 do doubling = { doubling, doubling } end
fails(function() store.set("k", loop) end, "holds itself")
fails(function() store.set("k", doubling) end, "at most 4194304 bytes")
fails(function() store.set("k", { print }) end, "a function")
fails(function() store.set("k", { node = sc.stage }) end, "a node")
fails(function() store.set("k", { 1, a = 2 }) end, "neither a list")
fails(function() store.set("k", { [1.5] = 1 }) end, "neither a list")
fails(function() store.set("k") end, "value expected")
fails(function() sc.emit("e", 0 / 0) end, "not finite")
fails(function() sc.emit("e", "\xff") end, "UTF-8")
fails(function() sc.emit("a\nb") end, "control character")
fails(function() store.get "" end, "1 to 255 bytes")
fails(function() store:get "k" end, "with a dot", "sc.store.get(")
fails(function() store:keys() end, "with a dot")
fails(function() sc.json:encode {} end, "with a dot", "sc.json.encode(")
fails(function() sc.tuio { stage = "main" } end, "tuio: stage: expected a stage, got a string")
fails(function() store.gett "k" end, "get")
fails(function() sc.on_osc("cue", print) end, "begins with a slash")
fails(function() sc.osc_send("9000", "/a") end, "host:port")
fails(function() sc.osc_send("localhost:9000", "a") end, "begins with a slash")
fails(function() sc.osc_send("localhost:9000", "/a", {}) end, "a number, a string")
fails(function() sc.tuio { prot = 1 } end, "port")
fails(function() sc.tuio { rotate = 45 } end, "90")
fails(function() sc.tuio { listen = "table" } end, "not an address")
sc.tuio()
fails(function() sc.tuio { port = 3333 } end, "has a rectangle already")

-- Once while the show's writes are held back, and once after.
do -- listeners may come and go in any number, and while their list is being called
  local handles, heard = {}, {}
  for i = 1, 10000 do handles[i] = store.watch("many", function() heard[#heard + 1] = i end) end
  fails(function() store.watch("many", print) end, "at most 10000 listeners")
  for i = 4, 10000 do
    handles[i]:cancel()
    handles[i]:cancel()
  end
  handles[4] = store.watch("many", function()
    for i = 1, 5 do handles[i]:cancel() end
  end)
  handles[5] = store.watch("many", error)
  store.set("many", 1)
  store.set("many", 2)
  sc.after(0.05, function() equal(table.concat(heard, " "), "1 2 3") end)
end

check_values()
check_watchers()
sc.after(0.1, function()
  equal(store.get "w", 4)
  check_values()
  check_watchers()
  print "done"
end)
