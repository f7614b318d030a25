---@meta _
-- Actions and runs.

---An immutable description. One may run on many nodes at once.
---@class sc.Action
---@field duration number? seconds; nil for `forever`, `speed` and `follow`

---One action running on one node.
---@class sc.Run
---@field node sc.AnyNode
---@field tag sc.Tag?
---@field done boolean it has ended or been stopped
---@field speed number multiplies its time; it starts as the rate of an outermost `speed`, or 1
local Run = {}

---Leaves the values where they are, but for `blink` and `animate`, which put theirs back.
function Run:stop() end

---Jumps to its end, with every call on the way. An endless run goes to the end of its lap.
function Run:finish() end

---@alias sc.Tag integer|string
---@alias sc.Points number[][] two or more points `{x, y}`

---@alias sc.Ease
---| "in" # takes a rate
---| "out" # takes a rate
---| "in_out" # takes a rate
---| "sine_in"
---| "sine_out"
---| "sine_in_out"
---| "quad_in"
---| "quad_out"
---| "quad_in_out"
---| "cubic_in"
---| "cubic_out"
---| "cubic_in_out"
---| "quart_in"
---| "quart_out"
---| "quart_in_out"
---| "quint_in"
---| "quint_out"
---| "quint_in_out"
---| "circ_in"
---| "circ_out"
---| "circ_in_out"
---| "cubic_bezier" # takes {x1, y1, x2, y2}
---| "exponential_in"
---| "exponential_out"
---| "exponential_in_out"
---| "elastic_in" # may take a period
---| "elastic_out" # may take a period
---| "elastic_in_out" # may take a period
---| "back_in"
---| "back_out"
---| "back_in_out"
---| "bounce_in"
---| "bounce_out"
---| "bounce_in_out"

---@class sc.Actions
local A = {}

---Moves in a straight line.
---@param duration number seconds
---@param x number
---@param y number
---@return sc.Action
function A.move_to(duration, x, y) end

---Moves in a straight line, by an offset.
---@param duration number seconds
---@param x number
---@param y number
---@return sc.Action
function A.move_by(duration, x, y) end

---Hops to a point.
---@param duration number seconds
---@param x number
---@param y number
---@param height number
---@param jumps integer
---@return sc.Action
function A.jump_to(duration, x, y, height, jumps) end

---Hops by an offset.
---@param duration number seconds
---@param x number
---@param y number
---@param height number
---@param jumps integer
---@return sc.Action
function A.jump_by(duration, x, y, height, jumps) end

---Follows a cubic curve, given its two controls and its end.
---@param duration number seconds
---@param c1x number
---@param c1y number
---@param c2x number
---@param c2y number
---@param x number
---@param y number
---@return sc.Action
function A.bezier_to(duration, c1x, c1y, c2x, c2y, x, y) end

---The same, with each point measured from the start.
---@param duration number seconds
---@param c1x number
---@param c1y number
---@param c2x number
---@param c2y number
---@param x number
---@param y number
---@return sc.Action
function A.bezier_by(duration, c1x, c1y, c2x, c2y, x, y) end

---Follows a spline through the points. A tension of 1 gives straight lines.
---@param duration number seconds
---@param points sc.Points
---@param tension number
---@return sc.Action
function A.cardinal_to(duration, points, tension) end

---The same, with each point measured from the start.
---@param duration number seconds
---@param points sc.Points
---@param tension number
---@return sc.Action
function A.cardinal_by(duration, points, tension) end

---`cardinal_to` with a tension of 0.5.
---@param duration number seconds
---@param points sc.Points
---@return sc.Action
function A.catmull_rom_to(duration, points) end

---`cardinal_by` with a tension of 0.5.
---@param duration number seconds
---@param points sc.Points
---@return sc.Action
function A.catmull_rom_by(duration, points) end

---Turns the shorter way round.
---@param duration number seconds
---@param degrees number
---@return sc.Action
function A.rotate_to(duration, degrees) end

---Turns clockwise.
---@param duration number seconds
---@param degrees number
---@return sc.Action
function A.rotate_by(duration, degrees) end

---Scales both axes alike, or each to its own value.
---@param duration number seconds
---@param scale number
---@param scale_y? number
---@return sc.Action
function A.scale_to(duration, scale, scale_y) end

---Multiplies the scale.
---@param duration number seconds
---@param scale number
---@param scale_y? number
---@return sc.Action
function A.scale_by(duration, scale, scale_y) end

---Skews to angles in degrees.
---@param duration number seconds
---@param x number
---@param y number
---@return sc.Action
function A.skew_to(duration, x, y) end

---Skews by angles in degrees.
---@param duration number seconds
---@param x number
---@param y number
---@return sc.Action
function A.skew_by(duration, x, y) end

---From 0 to 255, whatever the opacity was.
---@param duration number seconds
---@return sc.Action
function A.fade_in(duration) end

---From 255 to 0, whatever the opacity was.
---@param duration number seconds
---@return sc.Action
function A.fade_out(duration) end

---From the present opacity to one from 0 to 255.
---@param duration number seconds
---@param opacity number
---@return sc.Action
function A.fade_to(duration, opacity) end

---Changes `color`; each part runs from 0 to 255.
---@param duration number seconds
---@param red number
---@param green number
---@param blue number
---@return sc.Action
---@overload fun(duration: number, color: sc.Color): sc.Action
function A.tint_to(duration, red, green, blue) end

---Adds to `color`.
---@param duration number seconds
---@param red number
---@param green number
---@param blue number
---@return sc.Action
function A.tint_by(duration, red, green, blue) end

---Hides and shows, and then puts `visible` back.
---@param duration number seconds
---@param times integer
---@return sc.Action
function A.blink(duration, times) end

---Shows the frames from 0 to `frames` - 1, for `delay` seconds each.
---@param frames integer
---@param delay number
---@param loops? integer
---@param restore? boolean
---@return sc.Action
function A.animate(frames, delay, loops, restore) end

---Takes any numeric properties and colours to the given values.
---@param duration number seconds
---@param properties table<string, number|sc.Color>
---@return sc.Action
function A.tween(duration, properties) end

---Calls a function at every step. Its progress runs from 0 to 1, and beyond under some eases.
---@param duration number seconds
---@param callback fun(node: sc.AnyNode, progress: number)
---@return sc.Action
function A.custom(duration, callback) end

---Waits.
---@param duration number seconds
---@return sc.Action
function A.delay(duration) end

---Sets `visible`.
---@return sc.Action
function A.show() end

---Clears `visible`.
---@return sc.Action
function A.hide() end

---Inverts `visible`.
---@return sc.Action
function A.toggle_visibility() end

---Sets the position; viewers jump there.
---@param x number
---@param y number
---@return sc.Action
function A.place(x, y) end

---Sets `flip_x`.
---@param flipped boolean
---@return sc.Action
function A.flip_x(flipped) end

---Sets `flip_y`.
---@param flipped boolean
---@return sc.Action
function A.flip_y(flipped) end

---Removes the node. The calls that directly follow it in a sequence still fire.
---@return sc.Action
function A.remove_self() end

---Calls a function with the node.
---@param callback fun(node: sc.AnyNode)
---@return sc.Action
function A.call(callback) end

---Plays a sound once, for those who watch the node's stage. Making the action has viewers fetch the file.
---@param file string
---@param volume? number from 0 to 1
---@return sc.Action
function A.sound(file, volume) end

---One after another.
---@param ... sc.Action|sc.Action[]
---@return sc.Action
function A.sequence(...) end

---All at once; it lasts as long as the longest.
---@param ... sc.Action|sc.Action[]
---@return sc.Action
function A.spawn(...) end

---Plays an action several times, each from where the last ended.
---@param action sc.Action
---@param times integer
---@return sc.Action
function A.repeat_n(action, times) end

---Repeats without end. It must be outermost, or directly inside `speed`.
---@param action sc.Action
---@return sc.Action
function A.forever(action) end

---Multiplies time by the rate, which `run.speed` can change. It must be outermost.
---@param action sc.Action
---@param rate number
---@return sc.Action
function A.speed(action, rate) end

---The action that goes back. Of the `_to` actions only the splines have one.
---@param action sc.Action
---@return sc.Action
function A.reverse(action) end

---Plays an action from its end to its start.
---@param action sc.Action
---@return sc.Action
function A.reverse_time(action) end

---Acts on another node, but is paused and stopped with the one that runs it.
---@param node sc.Node
---@param action sc.Action
---@return sc.Action
function A.targeted(node, action) end

---Moves so that `node` stays in the middle of the stage, showing nothing outside the bounds.
---@param node sc.Node
---@param x? number
---@param y? number
---@param width? number
---@param height? number
---@return sc.Action
function A.follow(node, x, y, width, height) end

---Follows a path node at an even speed.
---@param duration number seconds
---@param path sc.Path
---@param turn? boolean the node's right side faces forwards
---@return sc.Action
function A.along(duration, path, turn) end

---Bends an action's time. The parameter is the rate, the period or the handles.
---@param action sc.Action
---@param name sc.Ease
---@param parameter? number|number[]
---@return sc.Action
function A.ease(action, name, parameter) end

---@class sc.Node
---@field running integer how many actions it runs, paused or not
---@field paused boolean
local Node = {}

---Starts an action. Its first step takes no time.
---@param action sc.Action
---@param tag? sc.Tag
---@return sc.Run
function Node:run(action, tag) end

---Stops every run with the tag, and then starts the action with it.
---@param action sc.Action
---@param tag sc.Tag
---@return sc.Run
function Node:replace(action, tag) end

---@param tag sc.Tag
---@return sc.Run? oldest
function Node:find_run(tag) end

---Stops the oldest run with the tag, if there is one.
---@param tag sc.Tag
function Node:stop_tag(tag) end

function Node:stop_all() end

---Holds its actions, timers and tick callbacks, but not its children's.
function Node:pause() end

function Node:resume() end

---@class scenecast
---@field actions sc.Actions
local sc = {}

---Builds an action from a list, such as `{"ease", {"move_by", 1, 100, 0}, "bounce_out"}`.
---@param data any[]
---@return sc.Action
function sc.action(data) end

---Pauses the nodes that have actions and are not paused.
---@return sc.Node[] paused
function sc.pause_all() end

---@param nodes sc.Node[] removed ones are skipped
function sc.resume_all(nodes) end

---Stops every action of every node.
function sc.stop_all() end
