local sc = require "scenecast"
local checks = require "checks"
local equal, near, fails = checks.equal, checks.near, checks.fails
local stage = sc.stage

do -- settings
  local p = sc.particles { life = { 2, 1 }, colors = { "red", { 1, 2, 3, 4 } }, end_color = "#0000" }
  equal(table.concat(p.life, " "), "1 2")
  equal(table.concat(p.colors[2], " "), "1 2 3 4")
  assert(p.rate == 50 and p.size == nil and p.emitting and p.count == 0 and p.shape == "circle" and p.file == nil)
  p.life = nil
  equal(p.life, 1)
  fails(function() p.life = -1 end, "life: ", "from 0 to 3600")
  fails(function() p.speed = { 1, 2, 3 } end, "speed: ", "a range such as {1, 2}")
  fails(function() p.colors = { "red", "bleu" } end, "colour 2", "did you mean 'blue'")
  fails(function() p.count = 1 end, "not written")
  fails(function() p:burst(1e9) end, "burst", "100000")
  fails(function() sc.node({}):burst(1) end, "method of sc.particles")
  fails(function() p.file = "absent.plist" end, "absent.plist")
end

sc.task(function()
  local plain = stage:add(sc.particles {})
  local steady = stage:add(sc.particles { rate = 100, life = 0.5 })
  local dense = stage:add(sc.particles { rate = 600, life = { 0.4, 0.6 } })
  local quiet = stage:add(sc.particles { emitting = false, life = 0.5 })
  equal(quiet:burst(30).count, 30)
  equal(#quiet:children(), 0)
  sc.wait(1.2)
  near(plain.count, 50, 1)
  near(steady.count, 50, 1)
  near(dense.count, 300, 30)
  equal(quiet.count, 0)

  -- Particles wait while their emitter is paused or detached, and go with it to another stage.
  local count = steady.count
  steady:pause()
  steady.emitting = false
  sc.wait(0.6)
  steady:resume()
  steady:detach()
  sc.wait(0.6)
  equal(steady.count, count)
  sc.new_stage({ width = 100, height = 100 }):add(steady)
  sc.wait(0.6)
  equal(steady.count, 0)

  dense:run(sc.actions.tween(0.1, { rate = 0, x = 500 }))
  dense.shape = "rect"
  sc.wait(0.8)
  equal(dense.count, 0)

  -- Births stop at the scene's limit, and removing an emitter makes room again.
  plain:remove()
  equal(quiet:burst(100000).count, 100000)
  equal(dense:burst(5).count, 0)
  quiet:remove()
  equal(dense:burst(5).count, 5)
  print "done"
end)
