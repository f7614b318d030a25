-- Bad arguments to actions and timers: each error is at the script's line, and names the function and the argument.
local sc = require "scenecast"
local fails = require("checks").fails
local A = sc.actions

local node, gone = sc.stage:add(sc.rect {}), sc.rect {}
gone:remove()
local move = A.move_by(1, 1, 1)
local endless = A.forever(move)

-- Not a tail call, so that the error has a line.
local function refuses(call, ...)
  fails(function() call[1](table.unpack(call, 2)) end, ...)
end

refuses({ A.move_by, -1, 0, 0 }, "#1 (duration) to 'move_by'", "negative")
refuses({ A.move_by, 1, 0 / 0, 0 }, "#2 (x)", "NaN")
refuses({ A.move_by, 1, 0, math.huge }, "#3 (y)", "infinity")
refuses({ A.move_by, 1, 0 }, "#3 (y)", "got nil")
refuses({ A.move_by, "1", 0, 0 }, "got a string")
refuses({ A.move_by, 1, 1e300, 0 }, "1e+15")
refuses({ A.move_by, 1, 2, 3, 4 }, "move_by(duration, x, y) takes 3 arguments, got 4")
refuses({ A.flip_x, 1 }, "'flip_x'", "true or false")
refuses({ A.blink, 1, 2.5 }, "(times)", "whole number")
refuses({ A.animate, 0, 1, 1, true }, "(frames)")
refuses({ A.call, "name" }, "'call'", "expected a function")
refuses({ A.cardinal_to, 1, { { 0, 0 } }, 0 }, "(points)", "from 2 to")
refuses({ A.catmull_rom_by, 1, { { 0, 0 }, { 1, "y" } } }, "point 2")
refuses({ A.follow, node, 1, 2 }, "follow", "all of x, y, width and height")
refuses({ A.follow, "name" }, "expected a node")
refuses({ A.targeted, gone, move }, "(node)", "removed")
refuses({ A.speed, move, -1 }, "(rate)")
refuses({ A.sequence }, "'sequence'", "expected an action, got nil")
refuses({ A.spawn, move, A.show }, "#2 (action) to 'spawn'", "got a function")

refuses({ A.ease, move, "sine_inout" }, "(name) to 'ease'", "did you mean 'sine_in_out'", "bounce_in_out")
refuses({ A.ease, move, "in" }, "needs a rate")
refuses({ A.ease, move, "out", 0 }, "(rate or period)")
refuses({ A.ease, move, "elastic_in", 0 }, "(rate or period)")
refuses({ A.ease, move, "sine_in", 2 }, "takes no rate")
refuses({ A.tween, 1, { widht = 3 } }, "'tween'", "did you mean 'width'")
refuses({ A.tween, 1, { visible = true } }, "visible", "only numbers")
refuses({ A.tween, 1, { width = -1 } }, "width", "negative")
refuses({ A.tween, 1, {} }, "one or more properties")
fails(function() return A.mov_by, 1 end, "did you mean 'move_by'")
fails(function() return move.durations, 1 end, "did you mean 'duration'")
fails(function() move.duration = 2 end, "cannot be written")

refuses({ A.reverse, A.sequence(move, A.fade_to(1, 0)) }, "'reverse'", "fade_to has no reverse")
refuses({ A.reverse, A.tween(1, { x = 1 }) }, "tween has no reverse")
refuses({ A.reverse, A.scale_by(1, 0) }, "scale_by 0 has no reverse")
for _, call in ipairs { { A.sequence, move, endless }, { A.ease, endless, "back_in" }, { A.forever, endless },
  { A.targeted, node, endless }, { A.repeat_n, A.speed(move, 1), 2 }, { A.speed, A.follow(node), 2 },
  { A.speed, A.speed(move, 1), 2 }, { A.reverse_time, endless } } do
  refuses(call, "must be the outermost")
end

refuses({ sc.action, { "move", 1, 2, 3 } }, "sc.action", "no action named 'move'")
refuses({ sc.action, { "sequence", { "delay", 1 }, { "ease", { "delay", -1 }, "back_in" } } },
  "#2 (action) to 'sequence'", "#1 (duration) to 'delay'")
refuses({ sc.action, { 1, 2 } }, "does not begin with a name")
refuses({ sc.action }, "expected an action, got nil")
refuses({ sc.action, "move_by", 1, 2, 3 }, "takes one list")

-- Sizes.
refuses({ A.forever, A.show() }, "forever", "zero length")
refuses({ A.forever, A.delay(1e-300) }, "zero length")
refuses({ A.repeat_n, A.show(), 1e9 }, "repeat_n", "zero length")
refuses({ A.repeat_n, A.repeat_n(A.delay(1e-12), 1e5), 1e5 }, "zero length")
refuses({ A.repeat_n, A.delay(1e9), 1e9 }, "at most 1e+12 seconds")
refuses({ A.reverse_time, A.repeat_n(move, 1e6) }, "can be rewound")
refuses({ A.ease, A.repeat_n(A.delay(1), 1e9), "back_in" }, "can be rewound")
local deep, wide, deep_data, wide_data, reversed, cycle = move, move, move, move, move, { "sequence" }
cycle[2] = cycle
fails(function() for _ = 1, 1e5 do deep = A.sequence(deep) end end, "at most 1000 deep")
fails(function() for _ = 1, 99 do wide = A.spawn(wide, wide) end end, "at most 250000 parts")
for _ = 1, 1500 do deep_data, reversed = { "sequence", deep_data }, { "reverse", reversed } end
for _ = 1, 99 do wide_data = { "spawn", wide_data, wide_data } end
refuses({ sc.action, deep_data }, "at most 1000 deep")
refuses({ sc.action, reversed }, "at most 1000 deep")
refuses({ sc.action, wide_data }, "counts twice")
refuses({ sc.action, cycle }, "contain itself")
node:run(deep):finish()
node:run(A.reverse(wide)):finish()

fails(function() node:run { "move_by", 1, 1, 1 } end, "'run'", "sc.action")
fails(function() node:run() end, "'run'", "action expected")
fails(function() node:run(move, 1.5) end, "#2 to 'run'", "an integer or a string")
fails(function() node:replace(move) end, "'replace'", "not nil")
fails(function() node:stop_tag {} end, "'stop_tag'", "a table")
fails(function() gone:run(move) end, "removed")
fails(function() node:run(A.tween(1, { font_size = 3 })) end, "a rect has no property 'font_size'")
fails(function() sc.stage:run(A.targeted(node, A.tween(1, { radius = 3 }))) end, "a rect has no property 'radius'")
fails(function() sc.stage:run(A.sequence(move, A.remove_self())) end, "cannot remove a stage")
fails(function() node:run(move).speed = -1 end, "run.speed")
fails(function() for _ = 1, 1e5 do node:run(move) end end, "at most 16384")
node:stop_all()
fails(function() sc.resume_all { node, 1 } end, "'resume_all'", "item 2")

refuses({ A.sequence, move, print }, "#2 (action) to 'sequence'", "call(function)")
refuses({ A.spawn, {} }, "spawn: the list of actions is empty")

for _, name in ipairs { "shadow", "dash", "gradient" } do
  refuses({ A.tween, 1, { [name] = { 1, 2 } } }, name .. ": only numbers and colours", "custom(")
end
fails(function() sc.sound():run(A.tween(1, { volume = 60 })) end, "tween: volume", "from 0 to 1, got 60")
fails(function() sc.sound():run(A.tween(1, { rate = 200 })) end, "tween: rate", "got 200")
sc.particles():run(A.tween(1, { rate = 200 }))

fails(function() sc.after(-1, print) end, "#1 to 'after'")
fails(function() sc.after(1, print, { times = 2 }) end, "#3 to 'after'", "only `every`")
fails(function() sc.every(0 / 0, print) end, "#1 to 'every'", "NaN")
fails(function() sc.every(1) end, "#2 to 'every'", "function expected")
fails(function() sc.every(1, print, { time = 3 }) end, "did you mean 'times'")
fails(function() sc.every(1, print, { times = 0 }) end, "times")
fails(function() sc.every(1, print, { times = 1.5 }) end, "whole number")
fails(function() node:every(1, print, { delay = -1 }) end, "delay")
fails(function() sc.after(99, print).interval = "1" end, "timer.interval")
fails(function() sc.on("tick", print, 0 / 0) end, "#3 to 'on'")
fails(function() sc.time_scale = -1 end, "sc.time_scale")
fails(function() sc.tick = 0 end, "cannot be written")
fails(function() sc.wait(1) end, "sc.wait", "sc.task")
fails(function() node:play(move) end, "node:play", "sc.task")
sc.task(function()
  fails(function() coroutine.wrap(function() sc.wait(1) end)() end, "sc.task")
  print "done"
end)
