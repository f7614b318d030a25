---@meta scenecast
-- The module, its nodes and its stages. The other files here add the other areas.

---@alias sc.Color string|number[] a CSS colour, or `{r, g, b, a?}` from 0 to 255, as which it reads

---What every kind of node has.
---@class sc.Props
---@field name? string not unique; holds no `/` or `:`
---@field x? number of the anchor, from the lower left of the parent's box
---@field y? number up
---@field z? number order among siblings; below 0 it is drawn under its parent
---@field rotation? number degrees, clockwise
---@field scale? number writes both axes, reads `scale_x`
---@field scale_x? number
---@field scale_y? number
---@field skew_x? number degrees
---@field skew_y? number degrees
---@field anchor_x? number 0 is the left of the box and 1 its right; 0.5 at first
---@field anchor_y? number 0 is the bottom of the box and 1 its top; 0.5 at first
---@field width? number
---@field height? number
---@field opacity? number 0 to 255; it multiplies down the tree
---@field color? sc.Color the fill, or what an image is multiplied by
---@field visible? boolean false hides its descendants too
---@field flip_x? boolean mirrors its own picture
---@field flip_y? boolean
---@field frame? integer which of a sprite's frames is shown, from 0
---@field clip? boolean limits drawing and hits, its descendants' too, to its box
---@field blend? "normal"|"add"|"multiply"|"screen" descendants whose own is normal take it too
---@field flatten? boolean draws it and its descendants as one picture, which fades as one
---@field mask? sc.Node|false a child that is not drawn, and whose alpha cuts the rest
---@field alt? string what a screen reader says for it
---@field data? any the script's own; an empty table at first

---@class sc.ShapeProps: sc.Props
---@field stroke? number the width of the outline, inside the edge
---@field stroke_color? sc.Color
---@field filled? boolean false leaves only the outline
---@field gradient? sc.Gradient|false `color` multiplies it
---@field shadow? sc.Shadow|false

---@class sc.RectProps: sc.ShapeProps
---@field corner_radius? number

---@class sc.CircleProps: sc.ShapeProps
---@field radius? number half its width and height
---@field start_angle? number degrees clockwise from the top
---@field sweep? number degrees; less than 360 makes a pie or an arc
---@field cap? "butt"|"round"|"square" the ends of an arc

---@class sc.Node: sc.Props
---@field alive boolean false once it has been removed
---@field kind "node"|"rect"|"circle"|"sprite"|"label"|"qr"|"path"|"particles"|"stage"
---@field parent sc.AnyNode?
---@field stage sc.Stage? the stage that it is on
local Node = {}

---@class sc.Rect: sc.Node, sc.RectProps
---@class sc.Circle: sc.Node, sc.CircleProps

---A node whose kind the editor cannot know, as from `find` or in a callback. It offers every kind's properties.
---@class sc.AnyNode: sc.Rect, sc.Circle, sc.Sprite, sc.Label, sc.Qr, sc.Path, sc.Particles

---Writes several properties: all of them, or none if one is wrong.
---@generic T: sc.Node
---@param self T
---@param props sc.RectProps|sc.CircleProps|sc.SpriteProps|sc.LabelProps|sc.PathProps|sc.ParticlesProps|sc.StageProps
---@return T self
function Node.set(self, props) end

---Adds a child, moving it if it has a parent.
---@generic T: sc.Node
---@param child T
---@return T child
function Node:add(child) end

---Takes it out of the tree and keeps it, with its actions on hold.
---@return self
function Node:detach() end

---Destroys it and its descendants.
function Node:remove() end

---Removes its children.
---@return self
function Node:clear() end

---@return sc.AnyNode[] children in paint order
function Node:children() end

---The first descendant, in tree order, with that name or at that path (`"panel/title"`).
---@param path string
---@return sc.AnyNode?
function Node:find(path) end

---The point (x, y) of its own space lies at (a x + c y + tx, b x + d y + ty) on the stage.
---@return number a, number b, number c, number d, number tx, number ty
function Node:world_transform() end

---From its own space, whose origin is the lower left of its box, to the stage's.
---@param x number
---@param y number
---@return number x, number y
function Node:to_world(x, y) end

---From the stage's space to its own.
---@param x number
---@param y number
---@return number x, number y
function Node:to_local(x, y) end

---Viewers jump to this tick's values, and do not glide there.
function Node:snap() end

---@class sc.StageProps: sc.Props
---@field background? sc.Color
---@field filled? boolean whether the background is drawn

---@class sc.Stage: sc.Node, sc.StageProps
local Stage = {}

---@return sc.AnyNode[] nodes the visible ones, groups included, from the bottom up
function Stage:draw_order() end

---@class sc.Listener
---@field done boolean
local Listener = {}

function Listener:cancel() end

---@class scenecast
---@field stage sc.Stage the main stage
---@field args string[] the words after `--` on the command line
---@field folder string the scene's folder
---@field version string the server's
---@field keep table its plain values survive a reload
---@field reloaded boolean whether this run of the scene replaces an earlier one
local sc = {}

---A group. It draws nothing.
---@param props? sc.Props
---@return sc.Node
function sc.node(props) end

---@param props? sc.RectProps
---@return sc.Rect
function sc.rect(props) end

---@param props? sc.CircleProps
---@return sc.Circle
function sc.circle(props) end

---Calls a function on each tick, after actions and timers, or when something happens to a client.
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
