---@meta _
-- Clients, screens and walls: screens.md, remote-screens.md

---A viewer, a phone, a bot or a tracker, from `join` to `leave`. One client is always the same Lua value.
---@class sc.Client
---@field id integer A number that is unique in a run of the server.
---@field params table<string, string> The parameters of its URL. A stranger wrote them.
---@field width number The width of its picture, in pixels.
---@field height number The height of its picture, in pixels.
---@field device string What it says it is.
---@field version string The version that it says it has.
---@field away boolean True while its connection is down and it may still come back.
---@field alive boolean False once it has been kicked or has left.
---@field ready boolean True when it holds every picture that its stages use or that the scene preloads.
---@field data table A table for the script's own use.
---@field overlay sc.Stage Its private stage, which is drawn on top. It is made at the first use.
---@field stage sc.Stage? The stage that it watches.
---@field screen string? The name of its screen. Writing it moves the client to that screen.
---@field rate integer? How many times a second it is sent its frames. Writing nil restores the default.
---@field uid string Text that is the same for one device across tabs, reloads and restarts. It is safe to show.
---@field hidden boolean True while nobody can see it, as with a tab in the background.
---@field density number How many of its pixels make one CSS pixel.
---@field lang string Its user's language, such as "de-CH", or "".
---What its viewer can do beyond release 1.0. Each name is in the list, and is also a key.
---@field features table<string|integer, true|string>
local Client = {}

---A rectangle of a stage. With no `x`, `y`, `width` or `height`, it is the whole stage.
---@class sc.ViewOptions
---@field x? number The left edge.
---@field y? number The bottom edge.
---@field width? number The width. Without it, the rectangle reaches to the stage's right edge.
---@field height? number The height. Without it, the rectangle reaches to the stage's top.
---@field rotate? 0|90|180|270 How far the picture is turned on the display, clockwise.

---Shows the client a stage or a part of one, or with nil its overlay alone. A change of stage cancels its touches.
---@param stage sc.Stage?
---@param options? sc.ViewOptions
function Client:watch(stage, options) end

---The options of `client:kick`.
---@class sc.KickOptions
---@field ban? number Also refuses the client's `uid` for so many seconds.

---Shows the client the reason, and tells it not to reconnect. `leave` fires on the next tick.
---@param reason? string
---@param options? sc.KickOptions
function Client:kick(reason, options) end

---The options of `sc.screen`.
---@class sc.ScreenOptions: sc.ViewOptions
---@field stage? sc.Stage The stage that it shows. Default: `sc.stage`.
---@field delay? number The seconds that it plays behind the server. Without it, each viewer finds its own.
---@field key? string Only clients that have this key are admitted to the screen.
---@field transparent? boolean True draws no background.
---@field volume? number The volume of its sound, from 0 to 1.
---@field audio_delay? number The seconds by which its sound is held back, from -2 to 2.
---@field offline? sc.OfflineList What it plays when the server is gone.
---@field notices? boolean False hides the viewer's notices about its connection.

---A named rectangle that a display can ask for. Its options can be read and written as fields.
---@class sc.Screen: sc.ScreenOptions
---@field name string The name that it was declared with. Read-only.
---@field clients sc.Client[] The clients that have this screen. Read-only.

---The options of `sc.wall`.
---@class sc.WallOptions
---@field columns? integer The number of panels across. Default: 1.
---@field rows? integer The number of panels down. Default: 1.
---@field panel_width? number The width of one panel's picture. Default: 1920.
---@field panel_height? number The height of one panel's picture. Default: 1080.
---@field bezel? number The gap between two pictures, in stage units. It is negative for an overlap.
---@field delay? number The seconds that all the panels play behind the server. Default: 0.1.
---@field key? string The key of every panel.

---@class scenecast
---@field grace number The seconds for which a client may be away before it leaves. Default: 30.
---@field rate integer? How many times a second a client with no screen is sent its frames. Default: `--hz`.
---@field join_url string The address for phones, with the join key if there is one.
---@field screens table<string, sc.Screen> The declared screens, by name.
local sc = {}

---Returns the clients in order of joining, with those that are away.
---@return sc.Client[]
function sc.clients() end

---Makes another stage. It is 1920 by 1080 and black, unless the properties say otherwise.
---@param props? sc.StageProps
---@return sc.Stage
function sc.new_stage(props) end

---Declares a screen, or replaces its options.
---@param name string
---@param options? sc.ScreenOptions
---@return sc.Screen
function sc.screen(name, options) end

---Sizes the main stage to a grid of panels, and declares the screens `r1c1` (top left), `r1c2` and so on. It returns
---them by rows.
---@param options sc.WallOptions
---@return sc.Screen[] screens
function sc.wall(options) end

---The pictures and clips that a screen plays in turn when the server is gone.
---@class sc.OfflineList
---@field [integer] string|{ file: string, seconds?: number } A picture or a clip. One with a schedule is left out.
---@field seconds? number How long each picture shows. Default: 8.

---@class sc.Node
local Node = {}

---Calls the function each time that a viewer reports that it has begun to draw the node, with its pictures.
---@param callback fun(client: sc.Client)? nil stops it
---@return self
function Node:on_shown(callback) end
