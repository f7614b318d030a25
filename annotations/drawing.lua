---@meta _
-- Paths, gradients and particles: drawing.md, particles.md

---@class scenecast
local sc = {}

---A gradient is a list of two or more stops.
---@class sc.Gradient
---@field [integer] sc.Color|{[1]: number, [2]: sc.Color} A colour, or `{offset, colour}` with an offset from 0 to 1.
---The stops under a name, as JSON gives them, in place of the list.
---@field stops? (sc.Color|{[1]: number, [2]: sc.Color})[]
---@field angle? number The direction in degrees, as in CSS. Default: 180, which runs downwards.
---@field radial? boolean True runs from the middle to the sides.

---A shadow has the shape of the node's fill and stroke.
---@class sc.Shadow
---@field blur? number The blur, as in CSS, up to 500.
---@field x? number The offset to the right.
---@field y? number The offset upwards, so a shadow below the node has a negative one.
---@field color? sc.Color Its colour. Default: half-transparent black.

---A path has these properties.
---@class sc.PathProps: sc.Props
---@field points? number[][] The points `{{x, y}, ...}`, measured from the path's position with y up.
---@field d? string SVG path data, with y down, in place of `points`.
---@field closed? boolean True joins the last of `points` to the first.
---@field smooth? boolean True bends the line smoothly through `points`.
---@field filled? boolean Whether it is filled with `color`. Open `points` are not, unless this is set.
---@field fill_rule? "nonzero"|"evenodd" Which parts of a path that crosses itself are filled.
---@field stroke? number The width of the line, which is centred on the path.
---@field stroke_color? sc.Color The colour of the line. Default: white.
---@field cap? "butt"|"round"|"square" The shape of the line's ends.
---@field join? "miter"|"round"|"bevel" The shape of the line's corners.
---@field dash? number[]|number|false Lengths that are drawn and skipped in turn.
---@field trim_start? number Where the stroke starts, as a share of the length from 0 to 1.
---@field trim_end? number Where the stroke ends, as a share of the length from 0 to 1.
---@field gradient? sc.Gradient|false A gradient for the fill, or for the stroke if there is no fill.

---A node that `sc.path` makes.
---@class sc.Path: sc.Node, sc.PathProps
---@field length number The length of the line, in its own units. Read-only.
local Path = {}

---Adds a point to `points`. Only the new point is sent to viewers.
---@param x number
---@param y number
---@return self
function Path:append(x, y) end

---Makes a line or a shape, which is sharp at any zoom.
---@param props? sc.PathProps
---@return sc.Path
function sc.path(props) end

---A number, or a pair from between which each particle gets its own value.
---@alias sc.Range number|number[]

---An emitter has these properties. A change applies to the particles that are born after it.
---@class sc.ParticlesProps: sc.Props
---@field file? string A cocos2d plist, which replaces the properties that are not given with it.
---@field image? string|false The picture of a particle, as for a sprite.
---@field sheet? sc.Sheet|string|false The sheet that `image` or `frames` is from.
---@field frames? string[]|false Each particle shows one of these, picked at random.
---@field shape? "circle"|"rect" What a particle is when there is no picture.
---@field rate? sc.Range The particles born each second. Default: 50.
---@field life? sc.Range The seconds that a particle lives. Default: 1.
---@field speed? sc.Range The speed at birth, in units a second. Default: 100.
---@field angle? sc.Range The direction at birth, in degrees clockwise from the top.
---@field spread? sc.Range The whole width of the fan round `angle`, in degrees. Default: 360.
---@field gravity? sc.Range The acceleration upwards, so falling is negative.
---@field wind? sc.Range The acceleration to the right.
---@field spin? sc.Range The rotation, in degrees a second.
---@field size? sc.Range The width at birth.
---@field end_size? sc.Range The width at death.
---@field colors? sc.Color[]|false Each particle picks one of these.
---@field end_color? sc.Color|false The colour at death, with its alpha.
---@field fade? boolean Without an `end_color`, particles fade out unless this is false.
---@field attached? boolean True makes the particles move with the node.
---@field emitting? boolean False stops births, and lets those alive finish.

---A node that `sc.particles` makes.
---@class sc.Particles: sc.Node, sc.ParticlesProps
---@field count integer How many particles are alive. Read-only.
local Particles = {}

---Emits that many particles at once, whether or not the node is emitting.
---@param count integer
---@return self
function Particles:burst(count) end

---Makes an emitter, which throws out particles such as confetti, sparks or smoke.
---@param props? sc.ParticlesProps
---@return sc.Particles
function sc.particles(props) end

---Makes text safe to put in `markup`, where it is then drawn exactly as it is.
---@param text string|number
---@return string
function sc.escape(text) end
