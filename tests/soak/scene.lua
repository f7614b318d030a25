-- Everything that comes and goes with clients: nodes, labels, overlays, stages, timers and claimed touches.
local sc = require "scenecast"
local A = sc.actions

sc.grace = 2
local stages = { sc.stage, sc.new_stage { name = "annex", width = 1920, height = 1080 } }
for _, stage in ipairs(stages) do
  for i = 1, 10 do
    stage:add(sc.rect { name = "card " .. i, x = 170 * i, y = 540, width = 150, height = 150 })
      :draggable { bounds = { x = 100, y = 100, width = 1720, height = 880 } }
  end
end
local clock = sc.stage:add(sc.label { x = 960, y = 1040 })
sc.every(0.1, function() clock.text = ("tick %d"):format(sc.tick) end)

sc.on("join", function(client)
  local stage = stages[client.id % #stages + 1]
  client:watch(stage)
  local badge = stage:add(sc.label { text = "client " .. client.id, x = math.random(1920), y = math.random(400) })
  client.data.badge = badge
  badge:run(A.jump_by(1, 0, 0, 50, 2))

  local presses = 0
  local score = client.overlay:add(sc.label { text = "0", x = 200, y = 60 })
  client.overlay:add(sc.circle { name = "button", x = 60, y = 60, radius = 50 }):on_touch {
    tap = function()
      presses = presses + 1
      score.text = tostring(presses)
      stage:add(sc.circle { radius = 8, x = badge.x, y = badge.y }):run(A.sequence(A.fade_out(0.5), A.remove_self()))
    end,
  }
end)
sc.on("leave", function(client) client.data.badge:remove() end)
