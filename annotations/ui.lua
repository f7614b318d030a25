---@meta scenecast.ui
-- The kit of widgets, and the two methods of nodes that it is built on.

---A method, or a property. A property without `set` is read-only.
---@alias sc.Extension function|{ get: (fun(node: sc.AnyNode): any), set: fun(node: sc.AnyNode, value: any)? }

---@class sc.Node
local Node = {}

---Gives this one node further methods and properties.
---@generic T: sc.Node
---@param self T
---@param members table<string, sc.Extension>
---@return T self
function Node.extend(self, members) end

---Calls back at the end of each tick in which the node, its parent, its stage or its visible children changed or got a
---new size.
---@param callback fun(node: sc.AnyNode)
function Node:on_layout(callback) end

---@class ui.Theme
---@field surface sc.Color of panels and fields
---@field raised sc.Color of keys and tracks
---@field accent sc.Color
---@field text sc.Color
---@field muted sc.Color of less important text
---@field palette sc.Color[] of charts
---@field font string
---@field bold_font string
---@field font_size number
---@field control_height number
---@field corner_radius number
---@field gap number

---@class ui
---@field theme ui.Theme read by each widget when it is made
local ui = {}

---What every widget takes.
---@class ui.Options: sc.RectProps
---@field grow? number its share of the spare space in a row or a column
---@field fill? boolean it takes its parent's whole box, and follows it

---@class ui.ButtonOptions: ui.Options
---@field text? string|number
---@field icon? string a picture, shown before the text
---@field font? string
---@field font_size? number
---@field text_color? sc.Color white or nearly black, to suit `color`
---@field enabled? boolean
---@field tap? fun(node: ui.Button, touch: sc.Touch)
---@field pressed? fun(node: ui.Button, touch: sc.Touch) when a finger lands
---@field released? fun(node: ui.Button, touch: sc.Touch) once for each `pressed`

---@class ui.Button: sc.Rect
---@field text string
---@field enabled boolean

---@param options? ui.ButtonOptions
---@return ui.Button
function ui.button(options) end

---@class ui.ToggleOptions: ui.Options
---@field text? string|number
---@field value? boolean
---@field change? fun(node: ui.Toggle, value: boolean, touch: sc.Touch)

---@class ui.Toggle: sc.Node
---@field value boolean

---@param options? ui.ToggleOptions
---@return ui.Toggle
function ui.toggle(options) end

---@class ui.SliderOptions: ui.Options
---@field value? number
---@field min? number 0
---@field max? number 1
---@field step? number
---@field change? fun(node: ui.Slider, value: number, touch: sc.Touch)
---@field released? fun(node: ui.Slider, value: number, touch: sc.Touch)

---@class ui.Slider: sc.Node
---@field value number

---@param options? ui.SliderOptions
---@return ui.Slider
function ui.slider(options) end

---@class ui.JoystickOptions: ui.Options
---@field dead_zone? number the share of its reach that counts as the centre; 0.1
---@field change? fun(node: ui.Joystick, x: number, y: number, touch: sc.Touch) from -1 to 1, with y up

---@class ui.Joystick: sc.Node
---@field value_x number
---@field value_y number

---@param options? ui.JoystickOptions
---@return ui.Joystick
function ui.joystick(options) end

---@class ui.KeyboardOptions: ui.Options
---@field value? string
---@field max? integer the most characters; 200
---@field kind? "text"|"number"|"email"
---@field placeholder? string
---@field done_text? string "OK"
---@field change? fun(node: ui.Keyboard, value: string, touch: sc.Touch)
---@field done? fun(node: ui.Keyboard, value: string, touch: sc.Touch)

---@class ui.Keyboard: sc.Node
---@field value string

---A text field above a keyboard that is drawn on the stage.
---@param options? ui.KeyboardOptions
---@return ui.Keyboard
function ui.keyboard(options) end

---@class ui.ContainerOptions: ui.Options
---@field [integer] sc.Node|false the children
---@field gap? number
---@field padding? number
---@field portrait? table options that hold while the stage is taller than it is wide
---@field landscape? table options that hold otherwise

---@class ui.LineOptions: ui.ContainerOptions
---@field direction? "row"|"column"
---@field align? "start"|"center"|"end"|"stretch" across the line
---@field justify? "start"|"center"|"end"|"between" along the line

---Lays its children out from left to right.
---@param options? ui.LineOptions
---@return sc.Node
function ui.row(options) end

---Lays its children out from top to bottom.
---@param options? ui.LineOptions
---@return sc.Node
function ui.column(options) end

---@class ui.GridOptions: ui.ContainerOptions
---@field columns? integer 2
---@field cell_height? number without it, the rows share the grid's height

---Lays its children out in cells of one size.
---@param options? ui.GridOptions
---@return sc.Node
function ui.grid(options) end

---@class ui.Scrolling: sc.Node
---@field position number how far it has scrolled from its start
---@field max_position number
local Scrolling = {}

---@param position number
---@param seconds? number 0.3
function Scrolling:scroll_to(position, seconds) end

---@class ui.ScrollOptions: ui.Options
---@field [integer] sc.Node|false the children
---@field direction? "row"|"column"
---@field gap? number
---@field padding? number
---@field align? "start"|"center"|"end"|"stretch"

---@class ui.Scroll: ui.Scrolling
---@field content sc.Node the column or row that holds its children

---@param options? ui.ScrollOptions
---@return ui.Scroll
function ui.scroll(options) end

---@class ui.ListOptions: ui.Options
---@field count? integer
---@field row fun(index: integer, width: number, height: number): sc.Node? builds one row, when it comes into view
---@field row_height? number
---@field gap? number
---@field columns? integer
---@field column_width? number gives it as many columns as fit, each at least this wide
---@field tap? fun(node: ui.List, index: integer, touch: sc.Touch)

---@class ui.List: ui.Scrolling
---@field count integer writing it builds the rows in view again
local List = {}

---Builds the rows in view again.
function List:refresh() end

---@param index integer
---@param seconds? number 0.3
function List:scroll_to_row(index, seconds) end

---@param options ui.ListOptions
---@return ui.List
function ui.list(options) end

---@class ui.PagesOptions: ui.Options
---@field pages table<string, sc.Node|fun(pages: ui.Pages, ...: any): sc.Node> a function builds its page at each visit
---@field page? string the one to show first
---@field transition? "slide"|"fade"|"none"
---@field seconds? number of a transition; 0.3

---@class ui.Pages: sc.Node
---@field page string? the name of the one that is shown
local Pages = {}

---@param name string
---@param ... any passed to the page's function
function Pages:show(name, ...) end

---Returns to the page before.
---@return boolean went false if there was none
function Pages:back() end

---@param options ui.PagesOptions
---@return ui.Pages
function ui.pages(options) end

---Its points are in thousandths of the pad's shorter side, from the pad's centre.
---@class ui.Stroke
---@field points number[][]
---@field color? sc.Color
---@field width? number

---@class ui.InkOptions: ui.Options
---@field pen_color? sc.Color
---@field pen_width? number in thousandths of the pad's shorter side; 14
---@field max_points? integer in all its strokes; 5,000
---@field strokes? ui.Stroke[]
---@field enabled? boolean false only shows the strokes
---@field change? fun(node: ui.Ink, touch: sc.Touch) after each stroke

---@class ui.Ink: sc.Rect
---@field strokes ui.Stroke[] plain data, which the store or another pad can take
---@field pen_color sc.Color
---@field pen_width number
---@field enabled boolean
local Ink = {}

---Removes the last stroke. `clear` removes them all.
function Ink:undo() end

---A pad to draw on with a finger.
---@param options? ui.InkOptions
---@return ui.Ink
function ui.ink(options) end

---@class ui.ChartOptions: ui.Options
---@field kind? "bar"|"line"|"pie"
---@field values? (number|string)[]
---@field labels? (string|number)[]
---@field colors? sc.Color[]
---@field min? number of the value axis
---@field max? number
---@field format? fun(value: number): string
---@field font_size? number
---@field text_color? sc.Color
---@field seconds? number how long it takes to reach new values

---@class ui.Chart: sc.Node
---@field values number[]
---@field labels (string|number)[]

---@param options? ui.ChartOptions
---@return ui.Chart
function ui.chart(options) end

---@class ui.PlaylistItem: sc.Schedule
---@field file? string a picture or a clip
---@field scene? fun(width: number, height: number): sc.Node called at each of its turns
---@field name? string for the scene's own use
---@field seconds? number
---@field fit? "contain"|"cover"|"stretch"
---@field transition? "fade"|"slide"|"none"

---@class ui.PlaylistOptions: ui.Options
---@field items? (string|function|ui.PlaylistItem)[]
---@field seconds? number for a picture or a scene; 8
---@field fit? "contain"|"cover"|"stretch"
---@field zone? string of the items' schedules
---@field volume? number of clips
---@field transition? "fade"|"slide"|"none"
---@field transition_seconds? number 0.6
---@field empty? fun(width: number, height: number): sc.Node builds what shows while nothing is scheduled
---@field started? fun(node: sc.AnyNode, item: ui.PlaylistItem) gets the item's own node
---@field failed? fun(item: ui.PlaylistItem, message: string)

---@class ui.Playlist: sc.Node
---@field items (string|function|ui.PlaylistItem)[]
---@field item ui.PlaylistItem? the one that is showing
local Playlist = {}

---Goes on to the next item as soon as that is ready.
function Playlist:skip() end

---@param options? ui.PlaylistOptions
---@return ui.Playlist
function ui.playlist(options) end

return ui
