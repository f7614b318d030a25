local sc = require "scenecast"
local checks = require "checks"
local equal, fails = checks.equal, checks.fails

local function rect(screen) return table.concat({ screen.x, screen.y, screen.width, screen.height }, " ") end

do -- a screen with no rectangle follows its stage
  local whole = sc.screen("whole")
  equal(sc.screens.whole, whole)
  equal(whole.stage, sc.stage)
  whole.rotate = -90
  sc.stage.width = 1000
  equal(rect(whole), "0 0 1000 1080")
  equal(whole.rotate, 270)
  equal(whole.delay, nil)
  equal(#whole.clients, 0)
  whole.x = 50
  equal(rect(whole), "50 0 1000 1080")
  equal(sc.screen("whole", { x = 400, y = 80, key = "k" }), whole)
  equal(rect(whole), "400 80 600 1000")
  whole.transparent = true
  equal(whole.key, "k")
end

do -- walls
  local panels = sc.wall { columns = 3, rows = 2, panel_width = 1920, panel_height = 1080, bezel = 40 }
  equal(sc.stage.width, 5840)
  equal(sc.stage.height, 2200)
  equal(#panels, 6)
  equal(panels[3].name, "r1c3")
  equal(rect(sc.screens.r1c1), "0 1120 1920 1080")
  equal(rect(sc.screens.r2c3), "3920 0 1920 1080")
  equal(sc.screens.r2c3.delay, 0.1)
end

do -- stages
  local room = sc.new_stage { name = "room", width = 300, background = "#f00" }
  equal(room.height, 1080)
  equal(room.background[1], 255)
  local screen = sc.screen("door", { stage = room })
  room:remove()
  equal(screen.stage, nil)
  fails(function() screen.x = 1 end, "has been removed")
  screen.stage = sc.new_stage()
  equal(screen.width, 1920)
end

fails(function() sc.screen("a", { widht = 1 }) end, "did you mean 'width'")
fails(function() sc.screen("a", { rotate = 45 }) end, "0, 90, 180 or 270")
fails(function() sc.screen("a", { width = 0 }) end, "width")
fails(function() sc.screen("a", { x = 9000 }) end, "needs a width")
fails(function() sc.screen("a", { x = 0 / 0 }) end, "finite")
fails(function() sc.screen("") end, "cannot be empty")
fails(function() sc.screen("a", { key = "" }) end, "key: it is empty")
fails(function() sc.screen("a", { stage = sc.rect {} }) end, "stage")
fails(function() sc.wall { columns = 1.5 } end, "whole number")
fails(function() sc.screen("a", { stage = sc.rect() }) end, "screen: stage: expected a stage, got a rect")
fails(function() sc.wall { columns = 200 } end, "at most 262143")
fails(function() sc.new_stage { hieght = 1 } end, "did you mean 'height'")
fails(function() sc.grace = -1 end, "sc.grace")
fails(function() sc.join_url = "" end, "cannot be written")
equal(sc.screens.a, nil)
equal(sc.stage.width, 5840)
equal(sc.grace, 30)
equal(#sc.clients(), 0)

print("done")
