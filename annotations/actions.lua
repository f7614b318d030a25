---@meta _
-- Actions: actions.md

---An action describes a change over time. It is immutable, so one may run on many nodes at once.
---@class sc.Action
---@field duration number? Its length in seconds. It is nil for `forever`, `speed` and `follow`.

---A run is one action that is running on one node.
---@class sc.Run
---@field node sc.AnyNode The node that runs it. Read-only.
---@field tag sc.Tag? The tag that it was started with. Read-only.
---@field done boolean True once it has ended or been stopped. Read-only.
---@field speed number Multiplies its time. It starts as the rate of an outermost `A.speed`, or 1.
local Run = {}

---Stops it and leaves the values where they are. Only `A.blink` and `A.animate` put theirs back.
function Run:stop() end

---Jumps to its end, with every call on the way. An endless run goes to the end of its lap.
function Run:finish() end

---A name for a run, by which it can be found, stopped or replaced.
---@alias sc.Tag integer|string

---Two or more points, each `{x, y}`.
---@alias sc.Points number[][]

---The name of a curve for `A.ease`.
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

---These functions build actions. A `duration` is in seconds.
---@class sc.Actions
local A = {}

---Moves in a straight line to a point.
---@param duration number
---@param x number
---@param y number
---@return sc.Action
function A.move_to(duration, x, y) end

---Moves in a straight line by an offset.
---@param duration number
---@param x number
---@param y number
---@return sc.Action
function A.move_by(duration, x, y) end

---Hops to a point, in that many jumps of that height.
---@param duration number
---@param x number
---@param y number
---@param height number
---@param jumps integer
---@return sc.Action
function A.jump_to(duration, x, y, height, jumps) end

---Hops by an offset, in that many jumps of that height.
---@param duration number
---@param x number
---@param y number
---@param height number
---@param jumps integer
---@return sc.Action
function A.jump_by(duration, x, y, height, jumps) end

---Follows a cubic curve, given its two control points and its end.
---@param duration number
---@param c1x number
---@param c1y number
---@param c2x number
---@param c2y number
---@param x number
---@param y number
---@return sc.Action
function A.bezier_to(duration, c1x, c1y, c2x, c2y, x, y) end

---Follows a cubic curve whose points are measured from where the node starts.
---@param duration number
---@param c1x number
---@param c1y number
---@param c2x number
---@param c2y number
---@param x number
---@param y number
---@return sc.Action
function A.bezier_by(duration, c1x, c1y, c2x, c2y, x, y) end

---Follows a spline through the points. A tension of 1 gives straight lines.
---@param duration number
---@param points sc.Points
---@param tension number
---@return sc.Action
function A.cardinal_to(duration, points, tension) end

---Follows a spline whose points are measured from where the node starts.
---@param duration number
---@param points sc.Points
---@param tension number
---@return sc.Action
function A.cardinal_by(duration, points, tension) end

---Is `A.cardinal_to` with a tension of 0.5.
---@param duration number
---@param points sc.Points
---@return sc.Action
function A.catmull_rom_to(duration, points) end

---Is `A.cardinal_by` with a tension of 0.5.
---@param duration number
---@param points sc.Points
---@return sc.Action
function A.catmull_rom_by(duration, points) end

---Turns to an angle, the shorter way round.
---@param duration number
---@param degrees number
---@return sc.Action
function A.rotate_to(duration, degrees) end

---Turns clockwise by an angle.
---@param duration number
---@param degrees number
---@return sc.Action
function A.rotate_by(duration, degrees) end

---Scales both axes to one value, or each to its own.
---@param duration number
---@param scale number
---@param scale_y? number
---@return sc.Action
function A.scale_to(duration, scale, scale_y) end

---Multiplies the scale of both axes by one value, or each by its own.
---@param duration number
---@param scale number
---@param scale_y? number
---@return sc.Action
function A.scale_by(duration, scale, scale_y) end

---Skews to angles in degrees.
---@param duration number
---@param x number
---@param y number
---@return sc.Action
function A.skew_to(duration, x, y) end

---Skews by angles in degrees.
---@param duration number
---@param x number
---@param y number
---@return sc.Action
function A.skew_by(duration, x, y) end

---Takes the opacity from 0 to 255, whatever it was.
---@param duration number
---@return sc.Action
function A.fade_in(duration) end

---Takes the opacity from 255 to 0, whatever it was.
---@param duration number
---@return sc.Action
function A.fade_out(duration) end

---Takes the opacity from its present value to another, from 0 to 255.
---@param duration number
---@param opacity number
---@return sc.Action
function A.fade_to(duration, opacity) end

---Changes `color` to three levels from 0 to 255, or to any colour with its alpha.
---@param duration number
---@param red number
---@param green number
---@param blue number
---@return sc.Action
---@overload fun(duration: number, color: sc.Color): sc.Action
function A.tint_to(duration, red, green, blue) end

---Adds to the levels of `color`.
---@param duration number
---@param red number
---@param green number
---@param blue number
---@return sc.Action
function A.tint_by(duration, red, green, blue) end

---Hides and shows the node that many times, and then puts `visible` back.
---@param duration number
---@param times integer
---@return sc.Action
function A.blink(duration, times) end

---Shows the frames from 0 to `frames` - 1, for `delay` seconds each. `restore` puts the old frame back.
---@param frames integer
---@param delay number
---@param loops? integer
---@param restore? boolean
---@return sc.Action
function A.animate(frames, delay, loops, restore) end

---Takes any numeric properties and colours to the given values.
---@param duration number
---@param properties table<string, number|sc.Color>
---@return sc.Action
function A.tween(duration, properties) end

---Calls a function at every step. Its progress runs from 0 to 1, and beyond under some eases.
---@param duration number
---@param callback fun(node: sc.AnyNode, progress: number)
---@return sc.Action
function A.custom(duration, callback) end

---Waits.
---@param duration number
---@return sc.Action
function A.delay(duration) end

---Sets `visible` to true.
---@return sc.Action
function A.show() end

---Sets `visible` to false.
---@return sc.Action
function A.hide() end

---Inverts `visible`.
---@return sc.Action
function A.toggle_visibility() end

---Sets the position at once. Viewers jump there.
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

---Plays actions one after another.
---@param ... sc.Action|sc.Action[]
---@return sc.Action
function A.sequence(...) end

---Plays actions all at once, for as long as the longest lasts.
---@param ... sc.Action|sc.Action[]
---@return sc.Action
function A.spawn(...) end

---Plays an action several times, each from where the last ended.
---@param action sc.Action
---@param times integer
---@return sc.Action
function A.repeat_n(action, times) end

---Repeats an action without end. It must be outermost, or directly inside `A.speed`.
---@param action sc.Action
---@return sc.Action
function A.forever(action) end

---Multiplies an action's time by the rate, which `run.speed` can change. It must be outermost.
---@param action sc.Action
---@param rate number
---@return sc.Action
function A.speed(action, rate) end

---Returns the action that goes back. Of the `_to` actions, only the splines have one.
---@param action sc.Action
---@return sc.Action
function A.reverse(action) end

---Plays an action from its end to its start.
---@param action sc.Action
---@return sc.Action
function A.reverse_time(action) end

---Plays an action on another node. It is paused and stopped with the node that runs it.
---@param node sc.Node
---@param action sc.Action
---@return sc.Action
function A.targeted(node, action) end

---Moves the running node so that `node` stays in the middle of the stage. Nothing outside the bounds is shown.
---@param node sc.Node
---@param x? number
---@param y? number
---@param width? number
---@param height? number
---@return sc.Action
function A.follow(node, x, y, width, height) end

---Follows a path node from its start to its end, at an even speed.
---@param duration number
---@param path sc.Path
---@param turn? boolean true turns the node so that its right side faces forwards
---@return sc.Action
function A.along(duration, path, turn) end

---Bends an action's time. `parameter` is the rate of "in", "out" and "in_out", the period of an elastic ease, or `{x1,
---y1, x2, y2}` for "cubic_bezier".
---@param action sc.Action
---@param name sc.Ease
---@param parameter? number|number[]
---@return sc.Action
function A.ease(action, name, parameter) end

---@class sc.Node
---@field running integer How many actions it runs, paused or not. Read-only.
---@field paused boolean True between `pause` and `resume`. Read-only.
local Node = {}

---Starts an action. Its first step takes no time.
---@param action sc.Action
---@param tag? sc.Tag
---@return sc.Run
function Node:run(action, tag) end

---Stops every run that has the tag, and then starts the action with that tag.
---@param action sc.Action
---@param tag sc.Tag
---@return sc.Run
function Node:replace(action, tag) end

---Returns the oldest run that has the tag, or nil.
---@param tag sc.Tag
---@return sc.Run?
function Node:find_run(tag) end

---Stops the oldest run that has the tag, if there is one.
---@param tag sc.Tag
function Node:stop_tag(tag) end

---Stops all the node's runs.
function Node:stop_all() end

---Holds the node's actions, timers and tick callbacks, but not its children's.
function Node:pause() end

---Lets a paused node go on.
function Node:resume() end

---@class scenecast
---@field actions sc.Actions The functions that build actions. The manual calls this table `A`.
local sc = {}

---Builds an action from a list, such as `{"ease", {"move_by", 1, 100, 0}, "bounce_out"}`.
---@param data any[]
---@return sc.Action
function sc.action(data) end

---Pauses the nodes that have actions and are not paused, and returns them.
---@return sc.Node[]
function sc.pause_all() end

---Resumes the nodes that `sc.pause_all` returned.
---@param nodes sc.Node[] removed ones are skipped
function sc.resume_all(nodes) end

---Stops every action of every node.
function sc.stop_all() end
