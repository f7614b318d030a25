-- The part of the Lua API that needs clients and sockets. It reports what it hears to the test, which subscribes.
local sc = require "scenecast"

sc.stage:set { width = 800, height = 400 }
sc.screen("lobby", { x = 400, width = 400 })
local side = sc.new_stage { name = "side", width = 100, height = 100 }
sc.tuio { port = tonumber(sc.args[1]), listen = "127.0.0.1", stage = sc.stage, x = 400, y = 0, width = 400,
  height = 400, rotate = 180, stuck_after = 600 }

sc.keep.runs = (sc.keep.runs or 0) + 1
sc.on_event("runs", function() sc.emit("runs", { sc.keep.runs, sc.reloaded }) end)

local function describe(client)
  return {
    id = client.id, params = client.params, width = client.width, height = client.height, device = client.device,
    version = client.version, away = client.away, alive = client.alive, ready = client.ready, screen = client.screen,
    stage = client.stage and (client.stage.name or "main"), mark = client.data.mark, clients = #sc.clients(),
    overlay = client.alive and { client.overlay.width, client.overlay.height },
  }
end

for _, event in ipairs { "join", "away", "back", "leave", "resize" } do
  sc.on(event, function(client) sc.emit(event, describe(client)) end)
end

sc.stage:add_touch_handler {
  kind = "targeted",
  began = function() return true end,
  moved = function(touch)
    sc.emit("moved", {
      device = touch.client.device, finger = touch.finger, at = { touch.x, touch.y },
      view = { touch.view_x, touch.view_y, touch.prev_view_x, touch.prev_view_y, touch.start_view_x,
        touch.start_view_y },
    })
  end,
}

local ORDERS = {
  mark = function(client) client.data.mark = "kept" end,
  lobby = function(client) client.screen = "lobby" end,
  side = function(client) client:watch(side, { x = 10, y = 20, width = 30, height = 40, rotate = 90 }) end,
  nothing = function(client) client:watch(nil) end,
  kick = function(client) client:kick "closing" end,
  impatient = function() sc.grace = 0 end,
}
sc.grace = 600
sc.on_event("order", function(order)
  local client = sc.clients()[1]
  ORDERS[order](client)
  sc.emit("obeyed", describe(client))
end)

sc.store.check("level", function(level)
  if math.type(level) ~= "integer" then return false, "a whole number" end
end)
sc.store.watch("level", function(level) sc.emit("level", level) end)
sc.on_event("called", function(payload) sc.emit("heard", payload) end)

sc.on_osc("/cue/*/go", function(address, port, ...) sc.osc_send("127.0.0.1:" .. port, address, ...) end)
