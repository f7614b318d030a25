local sc = require "scenecast"
local check = require "check"
local is, fails = check.is, check.fails

local function properties()
  is(sc.stage, { kind = "stage", width = 1920, height = 1080, background = { 0, 0, 0 }, filled = true })
  is(sc.node {}, {
    kind = "node", x = 0, y = 0, z = 0, rotation = 0, scale = 1, scale_x = 1, scale_y = 1, skew_x = 0, skew_y = 0,
    anchor_x = 0.5, anchor_y = 0.5, width = 0, height = 0, opacity = 255, color = { 255, 255, 255 }, visible = true,
    flip_x = false, flip_y = false, frame = 0, clip = false, alive = true, running = 0, paused = false,
  })
  local all = {
    name = "n", x = 1, y = 2, z = 3, rotation = 4, scale_x = 5, scale_y = 6, skew_x = 7, skew_y = 8, anchor_x = 0.25,
    anchor_y = 1, width = 30, height = 40, opacity = 9, color = { 1, 2, 3 }, visible = false, flip_x = true,
    flip_y = true, frame = 2, clip = true,
  }
  for _, kind in ipairs { "node", "rect", "circle", "sprite", "label", "qr" } do
    is(sc[kind](all), all)
    is(sc[kind] {}:set(all), all)
    is(sc[kind]().kind, kind)
  end

  local rect = sc.rect { corner_radius = 4, stroke = 2, stroke_color = "#0f8", color = "#102030", scale = 2 }
  is(rect, { corner_radius = 4, stroke = 2, stroke_color = { 0, 255, 136 }, color = { 16, 32, 48 }, filled = true })
  is(rect, { scale_x = 2, scale_y = 2 })
  rect.scale_x, rect.filled, rect.opacity, rect.data.mine = 3, false, 300, true
  is(rect, { scale = 3, filled = false, opacity = 255, data = { mine = true } })
  is(sc.circle { radius = 5, stroke = 1, stroke_color = "#000" }, { radius = 5, width = 10, height = 10, stroke = 1 })

  for _, wrong in ipairs { { colour = "#fff" }, { y = "up" }, { y = 0 / 0 }, { name = "a/b" }, { name = "a:b" } } do
    wrong.x = 7
    fails(rect.set, rect, wrong)
  end
  is(rect.x, 0)
end

local function tree()
  local a = sc.stage:add(sc.node { name = "a" })
  local b, under, hidden = a:add(sc.rect { name = "b" }), a:add(sc.rect { z = -1 }), a:add(sc.rect { visible = false })
  local other = sc.stage:add(sc.node { name = "b" })
  is(a:children(), { under, b, hidden })
  is(sc.stage:draw_order(), { under, a, b, other })
  is({ sc.stage:find "b", sc.stage:find "a/b", b.parent, b.stage }, { b, b, a, sc.stage })
  is(sc.stage:find "nobody", nil)

  other:add(b)
  is({ b.parent, #a:children() }, { other, 2 })
  b:detach()
  assert(b.alive and not b.parent and not b.stage)
  a:remove()
  assert(not a.alive and not under.alive)
  a:remove()
  fails(function() return a.x end)
end

local function transforms()
  local box = sc.stage:add(sc.rect { x = 100, y = 50, width = 20, height = 10, rotation = 90, scale = 2 })
  is({ box:world_transform() }, { 0, -2, 2, 0, 90, 70 })
  is({ box:add(sc.node {}):to_world(0, 0) }, { 90, 70 })
  is({ box:to_local(100, 50) }, { 10, 5 })
  box:snap()
end

return function()
  properties()
  tree()
  transforms()
end
