-- A scene that was written for 1.1's video and sound.
local sc = require "scenecast"
local A = sc.actions

local function near(got, want) assert(math.abs(got - want) < 0.04, got .. " is not " .. want) end

local ends = 0
local video = sc.stage:add(sc.video {
  file = "clip.mp4", fit = "cover", corner_radius = 4, ended = function() ends = ends + 1 end,
})
local sound = sc.stage:add(sc.sound { file = "click.wav", loop = true, volume = 0.5 })
local detached = sc.video { file = "clip.mp4" }
assert(video.duration == 1 and video.width == 64 and video.height == 36 and video.file == "clip.mp4" and video.playing)
for _, wrong in ipairs { { duration = 2 }, { volume = 2 }, { rate = -1 }, { position = -1 }, { file = "click.wav" } } do
  assert(not pcall(video.set, video, wrong))
end
assert(not pcall(A.sound, "missing.wav"))

local screen = sc.screen("lobby", { volume = 0.5, audio_delay = 0.1 })
sc.wall { columns = 2 }
assert(screen.volume == 0.5 and sc.screens.r1c1.volume == 1 and sc.screens.r1c2.volume == 0)
sc.preload "clip.mp4"
sound:run(A.tween(1, { volume = 0 }))
sc.stage:run(A.sequence(A.sound "click.wav", A.delay(0.1), A.sound("click.wav", 0.5)))

sc.task(function()
  sc.wait(0.5)
  near(video.position, 0.5)
  video.playing = false
  sc.wait(1)
  near(video.position, 0.5)
  video:set { playing = true, rate = 2, position = 0.2 }
  sc.wait(0.2)
  near(video.position, 0.6)
  sc.wait(1)
  assert(ends == 1 and video.position == 1 and not video.playing)
  video:set { playing = true, rate = 1, loop = true }
  sc.wait(2.5)
  near(video.position, 0.5)
  assert(ends == 1 and sound.volume == 0 and sound.playing and detached.position == 0)
  assert(#sc.stage:children() == 2)
  print "done"
end)
