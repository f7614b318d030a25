---@meta _
-- Paths, particles and markup.

---@class scenecast
local sc = {}

---@class sc.Client
---@field features table<string|integer, true|string> what its viewer can do beyond release 1.0, as a list and as keys

---Two or more stops, each a colour or `{offset, colour}`.
---@class sc.Gradient
---@field [integer] sc.Color|{[1]: number, [2]: sc.Color}
---@field angle? number degrees, as in CSS: 180, the default, runs downwards
---@field radial? boolean runs from the middle to the sides

---@class sc.Shadow
---@field blur? number as in CSS; at most 500
---@field x? number
---@field y? number up
---@field color? sc.Color half-transparent black at first

---@class sc.PathProps: sc.Props
---@field points? number[][] `{{x, y}, ...}` from the path's position, with y up
---@field d? string SVG path data, with y down
---@field closed? boolean joins the last of `points` to the first
---@field smooth? boolean bends the line smoothly through `points`
---@field filled? boolean open `points` are not filled unless this is set
---@field fill_rule? "nonzero"|"evenodd"
---@field stroke? number the width of the line, centred on the path
---@field stroke_color? sc.Color
---@field cap? "butt"|"round"|"square"
---@field join? "miter"|"round"|"bevel"
---@field dash? number[]|number|false lengths that are drawn and skipped in turn
---@field trim_start? number from 0 to 1: where the stroke starts
---@field trim_end? number from 0 to 1: where the stroke ends
---@field gradient? sc.Gradient|false

---@class sc.Path: sc.Node, sc.PathProps
---@field length number
local Path = {}

---Adds a point to `points`. Only the new point is sent.
---@param x number
---@param y number
---@return self
function Path:append(x, y) end

---A line or a shape, sharp at any zoom.
---@param props? sc.PathProps
---@return sc.Path
function sc.path(props) end

---@alias sc.Range number|number[] a pair gives each particle its own value between the two

---@class sc.ParticlesProps: sc.Props
---@field file? string a cocos2d plist, which replaces the properties that are not given with it
---@field image? string|false
---@field sheet? sc.Sheet|string|false
---@field frames? string[]|false each particle shows one of these
---@field shape? "circle"|"rect" what a particle is when there is no picture
---@field rate? sc.Range particles a second
---@field life? sc.Range seconds
---@field speed? sc.Range units a second
---@field angle? sc.Range degrees clockwise from the top
---@field spread? sc.Range the whole width of the fan, in degrees
---@field gravity? sc.Range acceleration upwards, so falling is negative
---@field wind? sc.Range acceleration to the right
---@field spin? sc.Range degrees a second
---@field size? sc.Range the width at birth
---@field end_size? sc.Range the width at death
---@field colors? sc.Color[]|false each particle picks one
---@field end_color? sc.Color|false the colour at death, alpha included
---@field fade? boolean without an `end_color`, particles fade out unless this is false
---@field attached? boolean particles move with the node
---@field emitting? boolean

---@class sc.Particles: sc.Node, sc.ParticlesProps
---@field count integer how many are alive
local Particles = {}

---Emits that many particles at once.
---@param count integer
---@return self
function Particles:burst(count) end

---A node that throws out particles.
---@param props? sc.ParticlesProps
---@return sc.Particles
function sc.particles(props) end

---Makes text safe to put in `markup`, where it is then drawn exactly as it is.
---@param text string|number
---@return string
function sc.escape(text) end
