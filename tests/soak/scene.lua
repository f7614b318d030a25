-- This scene has everything that comes and goes: with clients, their nodes, overlays, questions and claimed touches;
-- with uploads, pictures and clips; and with time, labels, particles and fetches.
local sc = require "scenecast"
local A = sc.actions

sc.grace = 2
sc.screen("lobby", {})
local stages = { sc.stage, sc.new_stage { name = "annex", width = 1920, height = 1080 } }
for _, stage in ipairs(stages) do
  for i = 1, 10 do
    stage:add(sc.rect { name = "card " .. i, x = 170 * i, y = 540, width = 150, height = 150 })
      :draggable { bounds = { x = 100, y = 100, width = 1720, height = 880 } }
  end
end
local clock = sc.stage:add(sc.label { x = 960, y = 1040 })
sc.every(0.1, function() clock.text = ("tick %d"):format(sc.tick) end)

-- Each upload is shown until the next of its kind arrives, and is printed when the lobby's viewer has drawn it.
local showing = {}
local function show(file)
  local is_video = file.kind == "video"
  local node = is_video and sc.video { file = file.path, loop = true } or sc.sprite { image = file.path }
  if showing[file.kind] then showing[file.kind]:remove() end
  showing[file.kind] = sc.stage:add(node)
    :set { x = is_video and 480 or 1440, y = 840, width = 480, height = 270, corner_radius = 20 }
    :on_shown(function() print("shown " .. file.kind) end)
end
sc.media.watch(function(_, file)
  if file then sc.load(file.path, function(ok) if ok then show(file) end end) end
end)

sc.every(0.5, function()
  local url = sc.store.get "feed"
  if not url then return end
  sc.fetch(url, function(response, problem) print(response and response.ok and "fetched" or problem) end)
end)

local sparks = sc.stage:add(sc.particles { emitting = false, x = 960, y = 300, colors = { "gold", "tomato" } })

sc.on("join", function(client)
  if client.screen then return end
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
      sparks:burst(2)
      client:ask({ label = "Name" }, function(name) badge.markup = "<b>" .. sc.escape(name or "nobody") .. "</b>" end)
      stage:add(sc.circle { radius = 8, x = badge.x, y = badge.y }):run(A.sequence(A.fade_out(0.5), A.remove_self()))
    end,
  }
end)
sc.on("leave", function(client)
  if client.data.badge then client.data.badge:remove() end
end)
