local sc = require "scenecast"
local checks = require "checks"
local equal, near, fails = checks.equal, checks.near, checks.fails
local A, stage = sc.actions, sc.stage

local function list(items) return table.concat(items, " ") end

do -- colours
  local rect = sc.rect {}
  for given, want in pairs {
    ["#f008"] = "255 0 0 136",
    ["#11223344"] = "17 34 51 68",
    ["#112233FF"] = "17 34 51",
    [" RebeccaPurple "] = "102 51 153",
    gray = "128 128 128",
    transparent = "0 0 0 0",
    ["rgb(1, 2, 3)"] = "1 2 3",
    ["RGBA(300,-2,3,0.5)"] = "255 0 3 128",
    ["rgb(100% 50% 0% / 20%)"] = "255 128 0 51",
    ["hsl(120, 100%, 25%)"] = "0 128 0",
    ["hsl(-120deg 100% 50%)"] = "0 0 255",
    ["hsla(0.5turn, 100%, 50%, .2)"] = "0 255 255 51",
    [{ 1, 2, 3, 4 }] = "1 2 3 4",
    [{ 1, 2, 3, 255, name = "ignored" }] = "1 2 3",
  } do
    rect:set { color = given, stroke_color = given }
    equal(list(rect.color), want)
    equal(list(rect.stroke_color), want)
  end
  for _, bad in ipairs { "", "#12345", "rgb(1, 2)", "rgb(1, 2, 3", "rgb(1,2,3) x", "rgb(nan, 0, 0)", "red\0", "f00" } do
    fails(function() rect.color = bad end, "color: ")
  end
  fails(function() rect.color = "oragne" end, "did you mean 'orange'")
end

do -- points
  local path = sc.path { points = { { 0, 0 }, { x = 30, y = 40 } }, stroke = 2 }
  equal(path.length, 50)
  equal(path.filled, false)
  equal(path.width, 0)
  equal(path:append(30, 0).length, 90)
  equal(list(path.points[3]), "30 0")
  path.closed = true
  equal(path.length, 120)
  equal(path.filled, true)
  path:set { filled = false, smooth = true }
  assert(path.length > 120 and not path.filled and #path.points == 3 and path.d == nil)
  path.points = nil
  equal(path.length, 0)
  equal(sc.path({}):append(1, 1):append(1, 3).length, 2)
  fails(function() path.points = { { 0, 0 }, { 1 } } end, "points: point 2")
  fails(function() path.points = { 0, 0, 1, 1 } end, "point 1: expected a table {x, y}")
  fails(function() path:append(1e9, 0) end, "at most 262143")
  fails(function() path.length = 3 end, "not written")
  fails(function() sc.rect({}):append(1, 1) end, "method of sc.path")
  local many = {}
  for i = 1, 100000 do many[i] = { i, 0 } end
  fails(function() sc.path({ points = many }):append(0, 0) end, "at most 100000 points")
end

do -- path data
  local function length(d) return sc.path({ d = d }).length end
  near(length "M10 10 h80 v60 z", 240)
  near(length "\u{FEFF}m0,0\r\n3,4 3e0-4.Z", 16)
  near(length "M0 0l.6.8", 1)
  near(length "M0 0a50 50 0 100 100a50 50 0 100-100", 100 * math.pi, 0.01)
  near(length "M0 0A1 1 0 0 0 100 0", 50 * math.pi, 0.01)
  near(length "M0 0A0 5 0 0 0 100 0", 100)
  near(length "M0 0Q10 10 20 0T40 0", 2 * length "M0 0q10 10 20 0", 1e-6)
  near(length "M0 0C0 9 9 9 9 0S18-9 18 0", 2 * length "M0 0c0 9 9 9 9 0", 1e-6)
  equal(length "", 0)
  local path = sc.path { d = "M0 0H9" }
  assert(path.filled and path.d == "M0 0H9" and path.points == nil)
  fails(function() path.d = "L1 1" end, "d: at character 1", "begin with M")
  fails(function() path.d = "M1 1 L5 x" end, "at character 9: expected a number", 'near "x"')
  fails(function() path.d = "M1 1\nL5" end, "line 2, character 3", "the data ends")
  fails(function() path.d = "M1 1 B2" end, "character 6: expected a command")
  fails(function() path.d = "M0 0a5 5 0 2 0 9 9" end, "flag")
  fails(function() path.d = "M0 0L1e9 0" end, "more than 262143")
  fails(function() path:append(1, 1) end, "not to one made of d")
  fails(function() path.smooth = true end, "apply to points")
  fails(function() path:set { d = "M0 0", points = {} } end, "not both")
  equal(path.d, "M0 0H9")
end

do -- styles
  local path = sc.path { cap = "round", dash = { 4, 2 }, blend = "add", alt = "a line" }
  equal(list { path.cap, path.join, path.fill_rule, path.blend, path.alt }, "round miter nonzero add a line")
  path:set { join = "bevel", dash = false }
  assert(path.cap == "round" and path.join == "bevel" and path.dash == nil)
  fails(function() path.cap = "rnd" end, "cap: ", "butt, round, square")
  fails(function() path.dash = { 1, -1 } end, "dash: ")

  local rect = sc.rect { gradient = { "red", "transparent", { 0.8, "#00f" }, "white", angle = 90 } }
  rect.gradient = rect.gradient
  local gradient = rect.gradient
  equal(list { #gradient, gradient.angle, gradient[2][1], gradient[4][1], list(gradient[2][2]) }, "4 90 0.4 1 0 0 0 0")
  fails(function() rect.gradient = { "red" } end, "two or more")
  fails(function() rect.gradient = { "red", "blue", angel = 1 } end, "did you mean 'angle'")
  fails(function() rect.gradient = { { 0.5, "red" }, { 0.2, "blue" } } end, "stop 2", "below the one before")
  local endless = { "red" }
  endless[2] = endless
  fails(function() rect.gradient = endless end, "stop 2")
  rect.shadow = { blur = 20, y = -8, color = "#0008" }
  equal(list { rect.shadow.blur, rect.shadow.x, rect.shadow.y, list(rect.shadow.color) }, "20 0 -8 0 0 0 136")
  fails(function() rect.shadow = { blur = 501 } end, "blur: ", "500")
  rect.shadow, rect.gradient = nil, nil
  assert(rect.shadow == nil and rect.gradient == nil)

  equal(list(sc.sprite({ slices = { left = 1, bottom = 4 } }).slices), "1 0 0 4")
  equal(list(sc.sprite({ slices = 3 }).slices), "3 3 3 3")
  fails(function() sc.sprite { slices = { 1, 2 } } end, "{left, top, right, bottom}")
end

do -- masks and layers
  local group = sc.node { mask = sc.circle { radius = 5, name = "hole" } }
  collectgarbage()
  local hole = group.mask
  assert(hole.name == "hole" and hole.parent == group)
  stage:add(group)
  equal(group.mask, hole)
  hole:detach()
  equal(group.mask, nil)
  group.mask = hole
  fails(function() hole.mask = group end, "mask: ", "cycle")
  hole:remove()
  equal(group.mask, nil)
  fails(function() group.mask = hole end, "removed")

  local inner = group
  for _ = 1, 4 do inner = inner:add(sc.node { flatten = true }) end
  fails(function() inner:add(sc.node { flatten = true }) end, "at most 4 deep")
  fails(function() group.mask = sc.rect {} end, "at most 4 deep")
  fails(function() group:set { x = 5, flatten = true } end, "at most 4 deep")
  equal(group.x, 0)
  equal(#group:clear():children(), 0)
  equal(inner.alive, false)
end

do -- hits
  local function hits(node, ...)
    local results, hit = {}
    stage:add(node):on_touch { began = function() hit = true end }
    for i, point in ipairs { ... } do
      hit = false
      stage:inject("began", { { id = 1, x = point[1], y = point[2] } })
      stage:inject("cancelled", { { id = 1, x = point[1], y = point[2] } })
      results[i] = hit and "hit" or "miss"
    end
    node:remove()
    return list(results)
  end
  local corner = { { 0, 0 }, { 100, 0 }, { 100, 100 } }
  equal(hits(sc.path { x = 50, points = corner, stroke = 10 }, { 100, 4 }, { 100, 6 }, { 140, 20 }), "hit miss miss")
  equal(hits(sc.path { points = corner, closed = true }, { 90, 20 }, { 20, 90 }), "hit miss")
  equal(hits(sc.path { points = corner, stroke = 10, trim_end = 0.5 }, { 90, 0 }, { 100, 50 }), "hit miss")
  local ring = "M0 0h90v90h-90zM30 30h30v30h-30z"
  equal(hits(sc.path { y = 100, d = ring }, { 45, 55 }, { 45, 105 }), "hit miss")
  equal(hits(sc.path { y = 100, d = ring, fill_rule = "evenodd" }, { 45, 55 }, { 10, 55 }), "miss hit")
  equal(hits(sc.path { y = 100, d = "M0 0a50 50 0 0 0 100 0z" }, { 50, 52 }, { 5, 55 }), "hit miss")
  equal(hits(sc.circle { radius = 50, start_angle = 90, sweep = -90 }, { 10, 10 }, { 10, -10 }), "hit miss")
  local masked = sc.rect { width = 100, height = 100, mask = sc.circle { x = 50, y = 50, radius = 20 } }
  equal(hits(masked, { 10, 10 }, { 18, 18 }), "hit miss")
end

do -- actions
  local rect = stage:add(sc.rect { color = "black" })
  rect:run(A.tint_to(0.1, "#ff000080"))
  local arc = stage:add(sc.circle { sweep = 0 })
  arc:run(A.tween(0.1, { sweep = 270, stroke_color = "#0000" }))

  local group = stage:add(sc.node { x = 1000 })
  local route = stage:add(sc.path { y = 5, points = { { 0, 0 }, { 10, 0 }, { 10, 30 } } })
  local car, loose, back = group:add(sc.node {}), group:add(sc.node {}), group:add(sc.node {})
  car:run(A.along(0.1, route, true))
  back:run(A.reverse(A.along(0.1, route)))
  loose:run(A.sequence(A.delay(0.05), A.along(0.05, sc.path { d = "M0 0 L7 8" })))
  collectgarbage()
  fails(function() car:run(A.along(1, rect)) end, "expected a path")

  local eased, progress = stage:add(sc.node {}), {}
  local function sample(name, action)
    eased:run(action(A.custom(0.1, function(_, p) table.insert(progress[name], p) end)))
  end
  local eases = {
    plain = function(a) return a end,
    quint_in = function(a) return A.ease(a, "quint_in") end,
    circ_out = function(a) return A.ease(a, "circ_out") end,
    bezier = function(a) return A.ease(a, "cubic_bezier", { 1 / 3, 0, 2 / 3, 0 }) end,
    reversed = function(a) return A.reverse(A.ease(a, "cubic_bezier", { 1 / 3, 0, 2 / 3, 0 })) end,
  }
  for name, action in pairs(eases) do
    progress[name] = {}
    sample(name, action)
  end
  fails(function() A.ease(A.delay(1), "cubic_bezier") end, "{x1, y1, x2, y2}")
  fails(function() A.ease(A.delay(1), "cubic_bezier", { 2, 0, 1, 1 }) end, "x1")

  sc.after(0.2, function()
    equal(list(rect.color), "255 0 0 128")
    equal(list { arc.sweep, list(arc.stroke_color) }, "270 0 0 0 0")
    equal(list { car.x, car.y, car.rotation, back.x, back.y, loose.x, loose.y }, "-990 35 -90 -1000 5 7 -8")
    assert(#progress.plain > 4)
    for i, p in ipairs(progress.plain) do
      near(progress.quint_in[i], p ^ 5)
      near(progress.circ_out[i], math.sqrt(1 - (1 - p) ^ 2))
      near(progress.bezier[i], p ^ 3)
      near(progress.reversed[i], (1 - p) ^ 3)
    end
    print "done"
  end)
end

do -- hints
  fails(function() return sc.stge end, "did you mean 'stage'")
  for _, name in ipairs { "line", "image" } do
    local _, problem = pcall(function() return sc[name] end)
    assert(not problem:find "'time'%?" and not problem:find "'stage'%?", problem)
  end
end
