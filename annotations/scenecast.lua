---@meta scenecast
-- Nodes and stages: scenes.md, reload.md

---A CSS colour, such as "#f80", "#ff880080", "teal" or "hsl(32, 100%, 50%)", or `{r, g, b, a}` with levels from 0 to
---255. It reads as `{r, g, b}`, with a fourth level only if that is not 255.
---@alias sc.Color string|number[]

---Every kind of node has these properties. Give them to its constructor, or read and write them as fields.
---@class sc.Props
---@field name? string The name that `find`, bots and HTTP commands use. It need not be unique, and holds no `/` or `:`.
---@field x? number The position of the anchor, to the right of the lower left corner of the parent's box.
---@field y? number The position of the anchor, above that corner.
---@field z? number The paint order among siblings. Below 0, the node is drawn under its parent.
---@field rotation? number The angle in degrees, clockwise.
---@field scale? number Writing it sets both axes, and reading it gives `scale_x`.
---@field scale_x? number The horizontal scale. Default: 1.
---@field scale_y? number The vertical scale. Default: 1.
---@field skew_x? number The horizontal skew, in degrees.
---@field skew_y? number The vertical skew, in degrees.
---@field anchor_x? number The point that it is placed and turned by, from 0 (left) to 1 (right). Default: 0.5.
---@field anchor_y? number The same point, from 0 (bottom) to 1 (top). Default: 0.5.
---@field width? number The width of its box.
---@field height? number The height of its box.
---@field opacity? number From 0 (clear) to 255 (opaque). It multiplies down the tree.
---@field color? sc.Color The colour of the fill or the text, or what a picture is multiplied by. Default: white.
---@field visible? boolean False hides the node and its descendants.
---@field flip_x? boolean True mirrors its own picture from left to right, but not its children.
---@field flip_y? boolean True mirrors its own picture from top to bottom.
---@field frame? integer Which of a sprite's frames is shown, counting from 0.
---@field clip? boolean True limits drawing and hits to its box, for its descendants too.
---How it combines with what is behind it. Descendants whose own is "normal" take it too.
---@field blend? "normal"|"add"|"multiply"|"screen"
---@field flatten? boolean True draws the node and its descendants as one picture, which fades as one.
---@field mask? sc.Node|false A child that is not drawn, and whose alpha cuts the node and its other descendants.
---@field alt? string What a screen reader says for it.
---@field data? any The script's own value, which is never sent. Default: an empty table.

---Rects and circles have these properties.
---@class sc.ShapeProps: sc.Props
---@field stroke? number The width of the outline, which lies inside the edge.
---@field stroke_color? sc.Color The colour of the outline. Default: white.
---@field filled? boolean False leaves only the outline.
---@field gradient? sc.Gradient|false A gradient for the fill, which `color` multiplies.
---@field shadow? sc.Shadow|false A shadow in the node's shape.

---A rect has these properties.
---@class sc.RectProps: sc.ShapeProps
---@field corner_radius? number The radius of the corners, up to half the shorter side.

---A circle has these properties.
---@class sc.CircleProps: sc.ShapeProps
---@field radius? number Half its width and height.
---@field start_angle? number Where a pie or an arc starts, in degrees clockwise from the top.
---@field sweep? number Less than 360 degrees makes a pie, or an arc if it is not filled.
---@field cap? "butt"|"round"|"square" The shape of an arc's ends.

---A node of the scene's tree. One node is always the same Lua value.
---@class sc.Node: sc.Props
---@field alive boolean False once the node has been removed. Read-only.
---The name of the constructor that made it, or "stage". Read-only.
---@field kind "node"|"rect"|"circle"|"sprite"|"label"|"qr"|"path"|"particles"|"video"|"sound"|"stage"
---@field parent sc.AnyNode? The node that it is a child of. Read-only.
---@field stage sc.Stage? The stage that it is on. Read-only.
local Node = {}

---A node that `sc.rect` makes.
---@class sc.Rect: sc.Node, sc.RectProps

---A node that `sc.circle` makes.
---@class sc.Circle: sc.Node, sc.CircleProps

---A node whose kind the editor cannot know, as from `find` or in a callback. It offers every kind's properties.
---@class sc.AnyNode: sc.Rect, sc.Circle, sc.Sprite, sc.Label, sc.Qr, sc.Path, sc.Particles, sc.Video

---The properties of any kind of node.
---@class sc.AnyProps: sc.RectProps, sc.CircleProps, sc.SpriteProps, sc.LabelProps, sc.PathProps, sc.ParticlesProps

---@class sc.AnyProps: sc.VideoProps, sc.StageProps

---Writes several properties and returns the node. If one is wrong, none is written.
---@generic T: sc.Node
---@param self T
---@param props sc.AnyProps
---@return T self
function Node.set(self, props) end

---Adds a child and returns it. A child that has a parent is moved.
---@generic T: sc.Node
---@param child T
---@return T child
function Node:add(child) end

---Takes the node out of the tree and keeps it, with its actions and timers on hold.
---@return self
function Node:detach() end

---Destroys the node and its descendants. After that, only `alive` and `remove` may be used.
function Node:remove() end

---Removes the node's children.
---@return self
function Node:clear() end

---Returns the node's children, in paint order.
---@return sc.AnyNode[]
function Node:children() end

---Returns the first descendant, in tree order, with that name or at a path such as "panel/title".
---@param path string
---@return sc.AnyNode?
function Node:find(path) end

---Returns its transform: the point (x, y) of its own space lies at (a x + c y + tx, b x + d y + ty) on the stage.
---@return number a, number b, number c, number d, number tx, number ty
function Node:world_transform() end

---Converts a point from the node's own space, whose origin is the lower left of its box, to the stage's.
---@param x number
---@param y number
---@return number x, number y
function Node:to_world(x, y) end

---Converts a point from the stage's space to the node's own.
---@param x number
---@param y number
---@return number x, number y
function Node:to_local(x, y) end

---Makes viewers jump to this tick's values instead of gliding there.
function Node:snap() end

---A stage has these properties, and all those of a node but `z`.
---@class sc.StageProps: sc.Props
---@field background? sc.Color The colour behind all its nodes.
---@field filled? boolean Whether the background is drawn.

---The root of a tree of nodes, which clients can watch.
---@class sc.Stage: sc.Node, sc.StageProps
local Stage = {}

---Returns the visible nodes, groups included, from the bottom up.
---@return sc.AnyNode[]
function Stage:draw_order() end

---A function that is listening for an event.
---@class sc.Listener
---@field done boolean True once it has been cancelled. Read-only.
local Listener = {}

---Stops the function from being called again.
function Listener:cancel() end

---@class scenecast
---@field stage sc.Stage The main stage, which is 1920 by 1080 and black at first.
---@field args string[] The words after `--` on the server's command line.
---@field folder string The scene's folder, for use with `io.open`.
---@field version string The server's version.
---@field keep table A table whose booleans, numbers, strings and tables of those survive a reload.
---@field reloaded boolean True if this run of the scene replaces an earlier one.
local sc = {}

---Makes a group, which draws nothing and has no size.
---@param props? sc.Props
---@return sc.Node
function sc.node(props) end

---Makes a rectangle that fills its box.
---@param props? sc.RectProps
---@return sc.Rect
function sc.rect(props) end

---Makes a circle, or the ellipse that fills its box.
---@param props? sc.CircleProps
---@return sc.Circle
function sc.circle(props) end

---Calls a function on each tick, after actions and timers; or when a client comes, goes or changes size; or for its
---keys, typed text and gamepads.
---@param event "tick"
---@param callback fun(tick: integer, dt: number)
---@param priority? number the lowest goes first
---@return sc.Listener
---@overload fun(event: "join"|"away"|"back"|"leave"|"resize", callback: fun(client: sc.Client)): sc.Listener
---@overload fun(event: "key", callback: fun(client: sc.Client, key: sc.Key)): sc.Listener
---@overload fun(event: "text", callback: fun(client: sc.Client, text: string)): sc.Listener
---@overload fun(event: "gamepad", callback: fun(client: sc.Client, pad: sc.Gamepad)): sc.Listener
function sc.on(event, callback, priority) end

return sc
