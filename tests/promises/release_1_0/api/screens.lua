local sc = require "scenecast"
local is = require "check".is

return function()
  is({ sc.grace, #sc.clients() }, { 30, 0 })

  local lobby = sc.new_stage { name = "lobby", width = 800, height = 600, background = "#123" }
  is(lobby, { kind = "stage", name = "lobby", width = 800, height = 600, background = { 17, 34, 51 } })
  local options = {
    stage = lobby, x = 1, y = 2, width = 30, height = 40, rotate = 270, delay = 0.5, key = "k", transparent = true,
  }
  local door = sc.screen("door", options)
  is(sc.screens.door, options)
  door.x = 5
  is({ door.name, sc.screens.door.x, #door.clients }, { "door", 5, 0 })
  is(sc.screen("door", {}), { stage = sc.stage, width = 1920, height = 1080, rotate = 0, transparent = false })
  lobby:remove()

  local panels = sc.wall {
    columns = 3, rows = 2, panel_width = 192, panel_height = 108, bezel = 4, delay = 0.2, key = "wall",
  }
  is({ #panels, panels[1].name, sc.stage.width, sc.stage.height }, { 6, "r1c1", 584, 220 })
  is(sc.screens.r1c1, { x = 0, y = 112, width = 192, height = 108, delay = 0.2, key = "wall" })
  is(sc.screens.r2c3, { x = 392, y = 0 })
end
