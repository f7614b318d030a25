-- A place to start. Run the server with --dev, and every save shows at once.
local sc = require "scenecast"
local A = sc.actions

sc.stage:set { width = 1280, height = 720, background = "#101820" }

local score = sc.stage:add(sc.label { x = 640, y = 620, text = "Tap the ball", font_size = 56 })
local ball = sc.stage:add(sc.circle { name = "ball", x = 440, y = 300, radius = 60, color = "#ff7043" })

local glide = A.ease(A.move_by(2, 400, 0), "sine_in_out")
ball:run(A.forever(A.sequence(glide, A.reverse(glide))))

local taps = 0
ball:on_touch {
  began = function(node)
    taps = taps + 1
    score.text = taps
    node:run(A.jump_by(0.5, 0, 0, 120, 1))
  end,
}
