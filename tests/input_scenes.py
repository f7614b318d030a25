"""These scenes print the input that they get, for the tests of every kind of viewer."""

FAMILY = "👨‍👩‍👧‍👦"
LISTENER = """local sc = require "scenecast"
sc.stage:set { width = 640, height = 360 }
sc.on("key", function(_, key)
  print(("key [%s] %s %s%s%s"):format(key.name, key.code, key.down and "down" or "up", key.repeated and " again" or "",
    key.shift and " shift" or ""))
end)
sc.on("text", function(_, text) print("text " .. text) end)
sc.on("gamepad", function(_, pad) print("pad", pad.index, pad.connected, pad.buttons.a, pad.axes.left_x) end)
sc.stage:add(sc.rect { name = "list", x = 160, y = 180, width = 320, height = 360 }):on_touch {
  wheel = function(_, wheel) print(("wheel %.0f %.0f from %d"):format(wheel.dx, wheel.dy, wheel.client.id)) end,
  tap = function() print "tap" end,
}
"""
ASKER = """local sc = require "scenecast"
sc.on("key", function(_, key) print("the scene heard " .. key.name) end)
sc.on("join", function(client)
  sc.task(function() print("answer " .. tostring(client:ask { label = "Name?", value = "A", max = 3 })) end)
end)
sc.on_event("clear", function() sc.clients()[1].overlay:clear() end)
"""


def lines(server, start):
    return [line for line in server.out if line.startswith(start)]
