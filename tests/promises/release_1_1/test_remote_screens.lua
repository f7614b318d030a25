-- Release 1.1 promises these names for screens that nobody visits.
local sc = require "scenecast"

local POSTER = "operation/state/media/files/Zoë 1.png"
local screen = sc.screen("shop", {
  offline = { POSTER, { file = "operation/state/media/files/clip.mp4", seconds = 3 }, seconds = 5 },
  notices = false,
})
screen.rotate = 90
assert(screen.offline[1] == POSTER and screen.offline[2].seconds == 3 and screen.offline.seconds == 5)
assert(screen.notices == false)
screen.offline, screen.notices = nil, true
assert(screen.offline == nil and screen.notices)

local node = sc.stage:add(sc.rect { width = 10, height = 10 })
assert(node:on_shown(function() error "no viewer is connected" end) == node)
sc.after(1, function()
  node:on_shown(nil)
  print "done"
end)
