---@meta scenecast.ui
-- Widgets: widgets.md

---A method, or a property. A property without `set` is read-only.
---@alias sc.Extension function|{ get: (fun(node: sc.AnyNode): any), set: fun(node: sc.AnyNode, value: any)? }

---@class sc.Node
local Node = {}

---Gives this one node further methods and properties, which exist only in Lua.
---@generic T: sc.Node
---@param self T
---@param members table<string, sc.Extension>
---@return T self
function Node.extend(self, members) end

---Calls the function at the end of each tick in which the node, its parent, its stage or its visible children changed
---or got a new size.
---@param callback fun(node: sc.AnyNode)
function Node:on_layout(callback) end

---The look of widgets. Its sizes suit an overlay, whose short side is 720 units.
---@class ui.Theme
---@field surface sc.Color The colour of panels and fields.
---@field raised sc.Color The colour of keys and tracks.
---@field accent sc.Color The colour of buttons, and of what is switched on.
---@field text sc.Color The colour of text.
---@field muted sc.Color The colour of less important text.
---@field palette sc.Color[] The colours of charts.
---@field font string The font of text. Default: "DejaVu Sans".
---@field bold_font string The font of buttons. Default: "DejaVu Sans Bold".
---@field font_size number The size of text. Default: 36.
---@field control_height number The height of buttons and other controls. Default: 96.
---@field corner_radius number The radius of corners. Default: 20.
---@field gap number The space between a container's children. Default: 24.

---@class ui
---@field theme ui.Theme The theme, which each widget reads when it is made.
local ui = {}

---Every widget takes these options, and the properties of a node.
---@class ui.Options: sc.RectProps
---@field grow? number Its share of the spare space in a row or a column.
---@field fill? boolean True makes it take its parent's whole box, and follow that.

---The options of `ui.label`, beside the properties of any label.
---@class ui.LabelOptions: sc.LabelProps
---@field bold? boolean True gives it the theme's bold font.

---Makes a label that starts with the theme's font, size and colour.
---@param options? ui.LabelOptions
---@return sc.Label
function ui.label(options) end

---The options of `ui.button`.
---@class ui.ButtonOptions: ui.Options
---@field text? string|number The caption, which wraps and shrinks to fit.
---@field icon? string A picture, which is shown before the text.
---@field icon_color? sc.Color Draws the icon's shape in this colour, whatever its own colours are.
---@field font? string The caption's font.
---@field font_size? number The caption's size.
---@field text_color? sc.Color The caption's colour. Default: white or nearly black, to suit `color`.
---@field enabled? boolean False dims the button, and it calls nothing.
---@field tap? fun(node: ui.Button, touch: sc.Touch) It is called when the button is tapped.
---@field pressed? fun(node: ui.Button, touch: sc.Touch) It is called when a finger lands.
---@field released? fun(node: ui.Button, touch: sc.Touch) It is called once for each `pressed`.

---A rect that `ui.button` makes.
---@class ui.Button: sc.Rect
---@field text string The caption.
---@field text_color sc.Color The caption's colour.
---@field icon string? The picture that is shown before the text.
---@field enabled boolean False dims the button, and it calls nothing.

---Makes a button.
---@param options? ui.ButtonOptions
---@return ui.Button
function ui.button(options) end

---The options of `ui.toggle`.
---@class ui.ToggleOptions: ui.Options
---@field text? string|number The caption beside the switch.
---@field value? boolean Whether it is on at first.
---@field enabled? boolean False dims it, and a finger does not change it.
---@field change? fun(node: ui.Toggle, value: boolean, touch: sc.Touch) It is called when a visitor switches it.

---A node that `ui.toggle` makes.
---@class ui.Toggle: sc.Node
---@field value boolean Whether it is on.
---@field text string The caption beside the switch.
---@field enabled boolean False dims it, and a finger does not change it.

---Makes a switch that is on or off.
---@param options? ui.ToggleOptions
---@return ui.Toggle
function ui.toggle(options) end

---The options of `ui.slider`.
---@class ui.SliderOptions: ui.Options
---@field value? number The value at first.
---@field min? number The value at the left end. Default: 0.
---@field max? number The value at the right end. Default: 1.
---@field step? number The distance between allowed values.
---@field enabled? boolean False dims it, and a finger does not change it.
---@field change? fun(node: ui.Slider, value: number, touch: sc.Touch) It is called for each new value during a drag.
---@field released? fun(node: ui.Slider, value: number, touch: sc.Touch) It is called when the finger lifts.

---A node that `ui.slider` makes.
---@class ui.Slider: sc.Node
---@field value number The present value.
---@field enabled boolean False dims it, and a finger does not change it.

---Makes a slider, which chooses a number.
---@param options? ui.SliderOptions
---@return ui.Slider
function ui.slider(options) end

---The options of `ui.joystick`.
---@class ui.JoystickOptions: ui.Options
---@field dead_zone? number The share of its reach that counts as the centre. Default: 0.1.
---@field enabled? boolean False dims it, and a finger does not change it.
---It gets the stick's position from -1 to 1, with y up, and 0, 0 when the stick is let go.
---@field change? fun(node: ui.Joystick, x: number, y: number, touch: sc.Touch)

---A node that `ui.joystick` makes.
---@class ui.Joystick: sc.Node
---@field value_x number The stick's position, from -1 (left) to 1 (right). Read-only.
---@field value_y number The stick's position, from -1 (down) to 1 (up). Read-only.
---@field enabled boolean False dims it, and a finger does not change it.

---Makes a thumb stick.
---@param options? ui.JoystickOptions
---@return ui.Joystick
function ui.joystick(options) end

---The options of `ui.keyboard`.
---@class ui.KeyboardOptions: ui.Options
---@field value? string The text at first.
---@field max? integer The most characters. Default: 200.
---@field kind? "text"|"number"|"email" Which keys it has.
---@field placeholder? string What the field shows while it is empty.
---@field done_text? string The caption of the key that ends typing. Default: "OK".
---@field change? fun(node: ui.Keyboard, value: string, touch: sc.Touch) It is called after each change of the text.
---It is called when the key that ends typing is tapped.
---@field done? fun(node: ui.Keyboard, value: string, touch: sc.Touch)

---A node that `ui.keyboard` makes.
---@class ui.Keyboard: sc.Node
---@field value string The text in its field.

---Makes a text field above a keyboard that is drawn on the stage.
---@param options? ui.KeyboardOptions
---@return ui.Keyboard
function ui.keyboard(options) end

---Rows, columns and grids take these options.
---@class ui.ContainerOptions: ui.Options
---@field [integer] sc.Node|false The children. A false one is skipped.
---@field gap? number The space between the children. Default: the theme's.
---@field padding? number The space round the children.
---@field portrait? table Options that hold while the stage is taller than it is wide.
---@field landscape? table Options that hold otherwise.

---The options of `ui.row` and `ui.column`.
---@class ui.LineOptions: ui.ContainerOptions
---@field direction? "row"|"column" Turns one into the other, for use in `portrait` and `landscape`.
---@field align? "start"|"center"|"end"|"stretch" Where the children go across the line. Default: "center".
---@field justify? "start"|"center"|"end"|"between" Where the children go along the line. Default: "center".

---Makes a container that lays its children out from left to right.
---@param options? ui.LineOptions
---@return sc.Node
function ui.row(options) end

---Makes a container that lays its children out from top to bottom.
---@param options? ui.LineOptions
---@return sc.Node
function ui.column(options) end

---The options of `ui.grid`.
---@class ui.GridOptions: ui.ContainerOptions
---@field columns? integer The number of cells across. Default: 2.
---@field cell_height? number The height of a cell. Without it, the rows share the grid's height.

---Makes a container that lays its children out in cells of one size.
---@param options? ui.GridOptions
---@return sc.Node
function ui.grid(options) end

---The options of `ui.stack`.
---@class ui.StackOptions: ui.Options
---@field [integer] sc.Node|false The children, from the back to the front. A false one is skipped.

---Makes a container that gives each of its children its whole box, one in front of the other.
---@param options? ui.StackOptions
---@return sc.Node
function ui.stack(options) end

---Scroll views and lists have these members.
---@class ui.Scrolling: sc.Node
---@field position number How far it has scrolled from its start.
---@field max_position number How far it can scroll. Read-only.
local Scrolling = {}

---Glides to a position.
---@param position number
---@param seconds? number 0.3 unless given
function Scrolling:scroll_to(position, seconds) end

---The options of `ui.scroll`.
---@class ui.ScrollOptions: ui.Options
---@field [integer] sc.Node|false The children. A false one is skipped.
---@field direction? "row"|"column" Whether it holds a column or a row. Default: "column".
---@field gap? number The space between the children.
---@field padding? number The space round the children.
---@field align? "start"|"center"|"end"|"stretch" Where the children go across the line.

---A node that `ui.scroll` makes.
---@class ui.Scroll: ui.Scrolling
---@field content sc.Node The column or row that holds its children. Read-only.

---Makes a view that scrolls a column or a row that is longer than its box.
---@param options? ui.ScrollOptions
---@return ui.Scroll
function ui.scroll(options) end

---The options of `ui.list`.
---@class ui.ListOptions: ui.Options
---@field count? integer The number of rows, or of cells if it has several columns.
---It builds one row or cell, when that comes into view.
---@field row fun(index: integer, width: number, height: number): sc.Node?
---@field row_height? number The height of every row.
---@field gap? number The space between rows and between cells.
---@field padding? number The space round the rows.
---@field columns? integer The number of cells in a row.
---@field column_width? number Gives it as many columns as fit, each at least this wide.
---@field tap? fun(node: ui.List, index: integer, touch: sc.Touch) It is called when a row is tapped.

---A node that `ui.list` makes.
---@class ui.List: ui.Scrolling
---@field count integer The number of rows. Writing it builds the rows in view again.
local List = {}

---Builds the rows in view again.
function List:refresh() end

---Glides until that row is at the top.
---@param index integer
---@param seconds? number 0.3 unless given
function List:scroll_to_row(index, seconds) end

---Makes a scrolling list that builds only the rows in view.
---@param options ui.ListOptions
---@return ui.List
function ui.list(options) end

---The options of `ui.pages`.
---@class ui.PagesOptions: ui.Options
---The pages by name. A function builds its page at each visit, and a node is kept between visits.
---@field pages table<string, sc.Node|fun(pages: ui.Pages, ...: any): sc.Node>
---@field page? string The name of the page to show first.
---@field transition? "slide"|"fade"|"none" How one page gives way to the next.
---@field seconds? number The length of a transition. Default: 0.3.

---A node that `ui.pages` makes.
---@class ui.Pages: sc.Node
---@field page string? The name of the page that is shown. Writing it shows another.
local Pages = {}

---Shows a page.
---@param name string
---@param ... any passed to the page's function
function Pages:show(name, ...) end

---Returns to the page before.
---@return boolean went false if there was none
function Pages:back() end

---Shows a page and forgets the way back, so that the next visitor cannot return to this visitor's pages.
---@param name? string the first page unless given
---@param ... any passed to the page's function
function Pages:reset(name, ...) end

---Makes a set of pages, of which one is shown at a time.
---@param options ui.PagesOptions
---@return ui.Pages
function ui.pages(options) end

---What `ui.on_idle` returns.
---@class ui.IdleTimer
local IdleTimer = {}

---Starts the wait again, as a touch does.
function IdleTimer:restart() end

---Stops it for good.
function IdleTimer:cancel() end

---Calls the function once whenever a stage has gone untouched for so many seconds.
---@param stage sc.Stage such as `sc.stage` or `client.overlay`
---@param seconds number
---@param callback fun()
---@return ui.IdleTimer
function ui.on_idle(stage, seconds, callback) end

---One line of a drawing. Its lengths are in thousandths of the pad's shorter side.
---@class ui.Stroke
---@field points number[][] The points `{{x, y}, ...}`, measured from the pad's centre.
---@field color? sc.Color The line's colour.
---@field width? number The line's width.

---The options of `ui.ink`. Its `color` is the paper's.
---@class ui.InkOptions: ui.Options
---@field pen_color? sc.Color The colour of new strokes.
---@field pen_width? number The width of new strokes, in thousandths of the pad's shorter side. Default: 14.
---@field max_points? integer The most points in all its strokes together. Default: 5,000.
---@field strokes? ui.Stroke[] The drawing at first.
---@field enabled? boolean False makes it only show the strokes.
---@field change? fun(node: ui.Ink, touch: sc.Touch) It is called after each stroke.

---A rect that `ui.ink` makes.
---@class ui.Ink: sc.Rect
---@field strokes ui.Stroke[] The drawing as plain data, which the store or another pad can take.
---@field pen_color sc.Color The colour of new strokes.
---@field pen_width number The width of new strokes.
---@field enabled boolean False makes it only show the strokes.
local Ink = {}

---Removes the last stroke. `ink:clear()` removes them all.
function Ink:undo() end

---Makes a pad to draw on with a finger.
---@param options? ui.InkOptions
---@return ui.Ink
function ui.ink(options) end

---The options of `ui.chart`.
---@class ui.ChartOptions: ui.Options
---@field kind? "bar"|"line"|"pie" How the values are drawn. Default: "bar".
---@field values? (number|string)[] The values, each a number or text that spells one.
---@field labels? (string|number)[] A label for each value.
---@field colors? sc.Color[] The colours. Default: the theme's palette.
---@field min? number The lower end of the value axis. Without it, the axis fits the values.
---@field max? number The upper end of the value axis.
---@field format? fun(value: number): string It returns a value as text.
---@field font_size? number The size of the labels.
---@field text_color? sc.Color The colour of the labels.
---@field seconds? number How long it takes to reach new values. Default: 0.5, or 0 for a line.

---A node that `ui.chart` makes.
---@class ui.Chart: sc.Node
---@field values number[] The values. Writing them moves the chart there.
---@field labels (string|number)[] A label for each value.

---Makes a bar chart, a line chart or a pie chart.
---@param options? ui.ChartOptions
---@return ui.Chart
function ui.chart(options) end

---One item of a playlist, with `file` or `scene`, and with its schedule.
---@class ui.PlaylistItem: sc.Schedule
---@field file? string A picture or a clip.
---It is called at each of the item's turns, and returns what to show.
---@field scene? fun(width: number, height: number): sc.Node
---@field name? string A name for the scene's own use.
---@field seconds? number How long it shows. Without it, a clip plays to its end.
---@field fit? "contain"|"cover"|"stretch" How it fills the playlist's box.
---@field transition? "fade"|"slide"|"none" How it takes the place of the item before.

---The options of `ui.playlist`.
---@class ui.PlaylistOptions: ui.Options
---What it plays. An item may also be just a file's path, or a function that returns a node.
---@field items? (string|function|ui.PlaylistItem)[]
---@field seconds? number How long a picture or a scene shows. Default: 8.
---@field fit? "contain"|"cover"|"stretch" How the items fill its box. Default: "contain".
---@field zone? string The time zone of the items' schedules.
---@field volume? number The volume of clips, from 0 to 1.
---@field transition? "fade"|"slide"|"none" How one item gives way to the next.
---@field transition_seconds? number The length of a transition. Default: 0.6.
---@field empty? fun(width: number, height: number): sc.Node It returns what shows while nothing is scheduled.
---It is called when an item starts, with the item's own node.
---@field started? fun(node: sc.AnyNode, item: ui.PlaylistItem)
---@field failed? fun(item: ui.PlaylistItem, message: string) It is called when an item cannot be loaded or built.

---A node that `ui.playlist` makes.
---@class ui.Playlist: sc.Node
---What it plays. After a write, what is showing goes on if it is still in the list.
---@field items (string|function|ui.PlaylistItem)[]
---@field item ui.PlaylistItem? The item that is showing. Read-only.
local Playlist = {}

---Goes on to the next item as soon as that is ready.
function Playlist:skip() end

---Makes a player that shows pictures, clips and scenes in turn, each on its own days and hours.
---@param options? ui.PlaylistOptions
---@return ui.Playlist
function ui.playlist(options) end

return ui
