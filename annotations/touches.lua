---@meta _

---One finger, from its landing to its end. It is the same value in every phase.
---@class sc.Touch
---@field id integer unique in a run of the server
---@field client sc.Client nil only if it was injected
---@field finger integer the client's own number for it
---@field x number on the stage that is handling it
---@field y number
---@field prev_x number
---@field prev_y number
---@field start_x number
---@field start_y number
---@field dx number since the previous call
---@field dy number
---@field view_x number in the client's pixels, from its top left
---@field view_y number
---@field prev_view_x number
---@field prev_view_y number
---@field start_view_x number
---@field start_view_y number
local Touch = {}

---Every handler that has it gets `cancelled`, and the rest of its stroke is ignored.
function Touch:cancel() end

---@class sc.TouchHandler
---@field enabled boolean false cancels its claims
local Handler = {}

---It is never called again, not even to end its claims.
function Handler:remove() end

---@param priority number the lowest goes first
function Handler:set_priority(priority) end

---@alias sc.NodeTouchCallback fun(node: sc.AnyNode, touch: sc.Touch)

---@class sc.NodeTouchOptions
---@field began? fun(node: sc.AnyNode, touch: sc.Touch): boolean? false lets the touch through
---@field moved? sc.NodeTouchCallback
---@field ended? sc.NodeTouchCallback
---@field cancelled? sc.NodeTouchCallback
---@field tap? sc.NodeTouchCallback after `ended`, if the finger hardly moved
---@field intercept? fun(node: sc.AnyNode, touch: sc.Touch): boolean? true takes over a touch that a descendant holds
---@field wheel? fun(node: sc.AnyNode, wheel: sc.Wheel): boolean? false passes the wheel on to the nodes below

---One turn of a mouse wheel, or one step of a scroll on a trackpad.
---@class sc.Wheel
---@field client sc.Client nil only if it was injected
---@field x number where the pointer is, on the stage that is handling it
---@field y number
---@field dx number stage units; positive scrolls to the right
---@field dy number stage units; positive scrolls down

---@class sc.DragOptions
---@field rotate? boolean two fingers turn it
---@field scale? number[] `{min, max}`: two fingers scale it
---@field inertia? boolean|number a flick glides on; a number is how long, in seconds
---@field bounds? {x: number, y: number, width: number, height: number} of its position, in its parent's space
---@field grabbed? sc.NodeTouchCallback at the first finger
---@field released? sc.NodeTouchCallback after the last one
---@field tap? sc.NodeTouchCallback

---@class sc.Node
local Node = {}

---Claims and swallows the touches that hit the node.
---@param options sc.NodeTouchOptions
---@return sc.TouchHandler
function Node:on_touch(options) end

---Lets one client at a time move the node.
---@param options? sc.DragOptions
---@return sc.TouchHandler
function Node:draggable(options) end

---A targeted handler is called with one touch, and a standard one with a list.
---@class sc.TouchHandlerOptions
---@field kind? "targeted"|"standard"
---@field priority? number the lowest goes first; 0 if not given
---@field swallow? boolean whether a claim hides the touch from later handlers; true if not given
---@field began? fun(touch: sc.Touch|sc.Touch[]): boolean? true claims the touch
---@field moved? fun(touch: sc.Touch|sc.Touch[])
---@field ended? fun(touch: sc.Touch|sc.Touch[])
---@field cancelled? fun(touch: sc.Touch|sc.Touch[])

---@class sc.Stage
---@field debug boolean draws touch points and hit boxes
local Stage = {}

---@param options sc.TouchHandlerOptions
---@return sc.TouchHandler
function Stage:add_touch_handler(options) end

---Dispatches a batch now, with no client.
---@param phase "began"|"moved"|"ended"|"cancelled"|"wheel"
---@param touches {id: integer, x: number, y: number}[]|{x: number, y: number, dx: number?, dy: number?}
function Stage:inject(phase, touches) end
