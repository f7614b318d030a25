---@meta _
-- Clients, screens, walls and further stages.

---A viewer, a phone, a bot or a tracker, from `join` to `leave`. One client is always the same Lua value.
---@class sc.Client
---@field id integer unique in a run of the server
---@field params table<string, string> the parameters of its URL
---@field width number of its picture, in pixels
---@field height number
---@field device string what it says it is
---@field version string
---@field away boolean its connection has dropped, and it may yet come back
---@field alive boolean false once it has been kicked or has left
---@field ready boolean it holds every image that its stages use or that the scene preloads
---@field data table the script's own
---@field overlay sc.Stage its private stage, drawn on top; made at the first use
---@field stage sc.Stage? what it watches
---@field screen string? writing it moves the client to that screen
---@field rate integer? how many times a second it is sent its frames; writing nil restores the default
local Client = {}

---A rectangle of a stage. With no `x`, `y`, `width` or `height` it is the whole stage.
---@class sc.ViewOptions
---@field x? number of its lower left corner
---@field y? number
---@field width? number to the stage's right edge, if left out
---@field height? number to the stage's top, if left out
---@field rotate? 0|90|180|270 how far the picture is turned on the display, clockwise

---Shows it a stage, or with nil its overlay alone. A change of stage cancels its touches.
---@param stage sc.Stage?
---@param options? sc.ViewOptions
function Client:watch(stage, options) end

---Tells it the reason and not to come back. `leave` fires on the next tick.
---@param reason? string
---@param options? {ban: number?} `ban` also refuses its uid for so many seconds
function Client:kick(reason, options) end

---@class sc.ScreenOptions: sc.ViewOptions
---@field stage? sc.Stage the main one, if left out
---@field delay? number seconds that it plays behind the server; without it, each viewer finds its own
---@field key? string admits only clients that have it
---@field transparent? boolean draws no background
---@field volume? number of its sound, from 0 to 1
---@field audio_delay? number seconds by which its sound is held back, from -2 to 2
---@field offline? sc.OfflineList what it plays when the server is gone
---@field notices? boolean false hides the viewer's notices about its connection

---A named view. Its options read and write as fields.
---@class sc.Screen: sc.ScreenOptions
---@field name string
---@field clients sc.Client[] those that have this screen

---@class sc.WallOptions
---@field columns? integer 1
---@field rows? integer 1
---@field panel_width? number 1920
---@field panel_height? number 1080
---@field bezel? number the gap between panels, in stage units; negative for an overlap
---@field delay? number 0.1 seconds, shared by all the panels
---@field key? string

---@class scenecast
---@field grace number seconds that a client may be away before it leaves; 30 at first
---@field rate integer? the rate of clients that have no screen and none of their own; the server's `--hz` at first
---@field join_url string the address for phones, with the join key
---@field screens table<string, sc.Screen>
local sc = {}

---The clients, those that are away included, in order of joining.
---@return sc.Client[]
function sc.clients() end

---Makes another stage: 1920 by 1080 and black, unless the properties say otherwise.
---@param props? sc.StageProps
---@return sc.Stage
function sc.new_stage(props) end

---Declares a screen, or replaces its options.
---@param name string
---@param options? sc.ScreenOptions
---@return sc.Screen
function sc.screen(name, options) end

---Sizes the main stage to a grid of panels, and declares the screens `r1c1` (top left), `r1c2` and so on.
---@param options sc.WallOptions
---@return sc.Screen[] screens by rows, from the top
function sc.wall(options) end
