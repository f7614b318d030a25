---@meta _
-- Touches: touches.md

---One finger, from its landing to its end. It is the same value in every phase.
---@class sc.Touch
---@field id integer A number that is unique in a run of the server.
---@field client sc.Client Who it comes from. It is nil only if the touch was injected.
---@field finger integer The client's own number for the finger.
---@field x number Where it is on the stage that is handling it, from the left.
---@field y number Where it is on that stage, from the bottom.
---@field prev_x number Its `x` in the previous call.
---@field prev_y number Its `y` in the previous call.
---@field start_x number Its `x` when it landed.
---@field start_y number Its `y` when it landed.
---@field dx number How far it has moved to the right since the previous call.
---@field dy number How far it has moved up since the previous call.
---@field view_x number Where it is in the client's pixels, from the left.
---@field view_y number Where it is in the client's pixels, from the top.
---@field prev_view_x number Its `view_x` in the previous call.
---@field prev_view_y number Its `view_y` in the previous call.
---@field start_view_x number Its `view_x` when it landed.
---@field start_view_y number Its `view_y` when it landed.
local Touch = {}

---Gives `cancelled` to every handler that has the touch, and ignores the rest of its stroke.
function Touch:cancel() end

---A handler that is listening for touches.
---@class sc.TouchHandler
---@field enabled boolean False cancels the touches that it has claimed, and it is offered no more.
local Handler = {}

---Removes the handler. It is never called again, not even to end its claims.
function Handler:remove() end

---Changes the priority of a stage's handler.
---@param priority number the lowest goes first
function Handler:set_priority(priority) end

---A function that gets a node and a touch on it.
---@alias sc.NodeTouchCallback fun(node: sc.AnyNode, touch: sc.Touch)

---The callbacks of `node:on_touch`. Each touch that it claims gets exactly one `ended` or `cancelled`.
---@class sc.NodeTouchOptions
---A finger has landed on the node. Returning false lets the touch through.
---@field began? fun(node: sc.AnyNode, touch: sc.Touch): boolean?
---@field moved? sc.NodeTouchCallback The finger has moved, on the node or off it.
---@field ended? sc.NodeTouchCallback The finger has lifted.
---@field cancelled? sc.NodeTouchCallback The touch was lost, as when its client drops.
---@field tap? sc.NodeTouchCallback It follows `ended` if the finger hardly moved.
---It is offered each move of a touch that a descendant holds. Returning true takes the touch over.
---@field intercept? fun(node: sc.AnyNode, touch: sc.Touch): boolean?
---The wheel has turned over the node. Returning false passes that on to the nodes below.
---@field wheel? fun(node: sc.AnyNode, wheel: sc.Wheel): boolean?

---One turn of a mouse wheel, or one step of a scroll on a trackpad.
---@class sc.Wheel
---@field client sc.Client Who it comes from. It is nil only if the turn was injected.
---@field x number Where the pointer is on the stage, from the left.
---@field y number Where the pointer is on the stage, from the bottom.
---@field dx number The distance in stage units. Positive scrolls to the right.
---@field dy number The distance in stage units. Positive scrolls down.

---The options of `node:draggable`.
---@class sc.DragOptions
---@field rotate? boolean True lets two fingers turn the node.
---@field scale? number[] `{min, max}` lets two fingers scale the node within that range.
---True lets a flick glide on. A number is the seconds in which it loses 63% of its speed.
---@field inertia? boolean|number
---A rectangle in the parent's space, in which the node's position stays.
---@field bounds? {x: number, y: number, width: number, height: number}
---@field grabbed? sc.NodeTouchCallback It is called when the first finger lands.
---@field released? sc.NodeTouchCallback It is called after the last finger lifts.
---@field tap? sc.NodeTouchCallback It is called for a tap with one finger.

---@class sc.Node
local Node = {}

---Claims the touches that hit the node, and hides them from the nodes below.
---@param options sc.NodeTouchOptions
---@return sc.TouchHandler
function Node:on_touch(options) end

---Lets one client at a time move the node.
---@param options? sc.DragOptions
---@return sc.TouchHandler
function Node:draggable(options) end

---The options of `stage:add_touch_handler`.
---@class sc.TouchHandlerOptions
---@field kind? "targeted"|"standard" A targeted handler is called with one touch, and a standard one with a list.
---@field priority? number The lowest goes first. Default: 0.
---@field swallow? boolean Whether a claim hides the touch from later handlers. Default: true.
---Fingers have landed. A targeted handler claims its touch by returning true.
---@field began? fun(touch: sc.Touch|sc.Touch[]): boolean?
---@field moved? fun(touch: sc.Touch|sc.Touch[]) Fingers have moved.
---@field ended? fun(touch: sc.Touch|sc.Touch[]) Fingers have lifted.
---@field cancelled? fun(touch: sc.Touch|sc.Touch[]) Touches were lost.

---@class sc.Stage
---@field debug boolean True draws the touch points and the hit boxes on every viewer.
local Stage = {}

---Adds a handler that is offered the stage's touches wherever they land.
---@param options sc.TouchHandlerOptions
---@return sc.TouchHandler
function Stage:add_touch_handler(options) end

---Dispatches a batch of touches, or a turn of the wheel, at once and with no client.
---@param phase "began"|"moved"|"ended"|"cancelled"|"wheel"
---@param touches {id: integer, x: number, y: number}[]|{x: number, y: number, dx: number?, dy: number?}
function Stage:inject(phase, touches) end
