-- The names for input keep their meaning. test_input_by_bot.py plays this scene with a bot, and reads what it prints.
local sc = require "scenecast"

sc.page { title = "Input", color = "#102030", lang = "en", messages = { reconnecting = "One moment" } }

local list = sc.stage:add(sc.node { name = "list", x = 960, y = 540, width = 400, height = 400 })
list:add(sc.rect { x = 200, y = 200, width = 400, height = 400 }):on_touch {
  cancelled = function() print "handed over" end,
}
list:on_touch {
  intercept = function(_, touch) return touch.y - touch.start_y > 50 end,
  wheel = function(_, wheel) print(("wheel %.0f %.0f %s"):format(wheel.dx, wheel.dy, wheel.client ~= nil)) end,
}

sc.on("key", function(_, key)
  print("key", key.name, key.code, key.down, key.repeated, key.shift, key.ctrl, key.alt)
end)
sc.on("text", function(_, text) print("text", text) end)
sc.on("gamepad", function(_, pad) print("gamepad", pad.index, pad.connected, pad.buttons.a, pad.axes.left_x) end)

sc.on("join", function(client)
  print("join", client.uid, client.hidden, client.density, client.lang)
  client:ask({}, function(text) print("dismissed", text) end)
  client:dismiss()
  sc.task(function()
    print("answer", client:ask { label = "Name?", value = "A", max = 5, kind = "text" })
    client:kick("enough", { ban = 60 })
  end)
end)

print "done"
