---@meta _
-- Bots: load-testing.md

---A script for `scenecast-bot` returns `function(bot) ... end`, which runs once for each bot.
---@class sc.Bot
---@field index integer The bot's number, from 1.
---@field clients integer How many bots the run has.
---@field id integer? Its `client.id` on the server, once it has joined.
---@field online boolean True while it is connected and has the picture.
---@field question sc.BotQuestion? The open question, or nil.
local Bot = {}

---Looks for a node in the overlay, and then in the stage. It first waits for the bot to join, if it never has.
---@param name string a name, or a path such as "menu/play"
---@return sc.BotNode?
function Bot:find(name) end

---Returns the rectangle of the stage that the bot watches, or its overlay's if it watches no stage.
---@return number x
---@return number y
---@return number width
---@return number height
function Bot:view() end

---Taps the middle of a node, or a point of the stage, and waits until the result is in the mirror.
---@param target string|sc.BotNode
---@return boolean answered false if the connection broke first
---@overload fun(self: sc.Bot, x: number, y: number): boolean
function Bot:tap(target) end

---Drags in a straight line, and waits likewise. From a node of the overlay, `to_x` and `to_y` are the overlay's.
---@param from string|sc.BotNode
---@param to_x number
---@param to_y number
---@param seconds? number 0.5 unless given
---@return boolean answered false if the connection broke first
---@overload fun(self: sc.Bot, x: number, y: number, to_x: number, to_y: number, seconds?: number): boolean
---@overload fun(self: sc.Bot, from: string|sc.BotNode, to: string|sc.BotNode, seconds?: number): boolean
function Bot:drag(from, to_x, to_y, seconds) end

---Sends one finger's event, and does not wait for the answer.
---@param phase "began"|"moved"|"ended"|"cancelled"
---@param id integer
---@param x number
---@param y number
---@return boolean sent false if that finger is not down on this connection
---@overload fun(self: sc.Bot, phase: string, id: integer, target: string|sc.BotNode): boolean
function Bot:touch(phase, id, x, y) end

---Presses and releases a key. With `down`, it does only one of the two.
---@param name string as a browser's `key`, such as "a" or "PageDown"
---@param down? boolean
---@return boolean sent false if the scene is not listening
function Bot:key(name, down) end

---Sends typed text. It returns false if the scene is not listening.
---@param text string
---@return boolean sent
function Bot:type(text) end

---Turns the wheel over a node or a point, by so many stage units.
---@param target string|sc.BotNode
---@param dx number
---@param dy number positive scrolls down
---@return boolean sent
---@overload fun(self: sc.Bot, x: number, y: number, dx: number, dy: number): boolean
function Bot:wheel(target, dx, dy) end

---Sets the whole state of the bot's gamepad.
---@param state table<string, boolean|number> buttons and axes by name, such as `{ a = true, left_x = 0.5 }`
---@return boolean sent
function Bot:gamepad(state) end

---Answers the open question, or dismisses it with nil.
---@param text string?
---@return boolean asked whether a question was open
function Bot:answer(text) end

---Waits for so many seconds.
---@param seconds number
function Bot:wait(seconds) end

---Waits until the function returns a true value, and returns that. Running out of time is an error.
---@generic T
---@param condition fun(): T?
---@param timeout? number 10 seconds unless given
---@return T
function Bot:wait_until(condition, timeout) end

---Drops the connection without telling the server, as a phone does.
function Bot:disconnect() end

---Drops any connection that it has, connects, and waits for the picture.
---@param options? sc.BotConnection
---@return boolean resumed whether it is the same client as before
function Bot:connect(options) end

---Impairs the bot's link from now on. An empty table mends it.
---@param options sc.BotNetwork
function Bot:network(options) end

---Adds to one of the report's `counters`.
---@param name string
---@param amount? number 1 unless given
function Bot:count(name, amount) end

---Times the function, waits included, as one of the report's `timings`, and returns its results.
---@generic T
---@param name string
---@param fn fun(): T
---@return T
function Bot:measure(name, fn) end

---The options of `bot:connect`. All but `fresh` last until they are given again.
---@class sc.BotConnection
---@field secret? string From 1 to 255 bytes that stand for one device, and so decide its `client.uid`.
---@field screen? string The screen to join, or "" for none.
---@field key? string The server's join key, or the screen's key.
---@field params? table<string, string|number|boolean> Parameters that are added to those of the URL.
---@field fresh? boolean True joins as a new client instead of resuming.
---@field width? integer The width of the bot's picture, in pixels.
---@field height? integer The height of the bot's picture, in pixels.

---The options of `bot:network`.
---@class sc.BotNetwork
---@field delay? number The seconds that each message takes, each way.
---@field jitter? number Up to this many seconds more for each message.
---@field bytes_per_s? number The link's speed, each way. With 0 the bot stops reading.

---A question that the scene has put with `client:ask`.
---@class sc.BotQuestion
---@field label string The question.
---@field value string The text that the field starts with.
---@field max integer The longest answer, in characters.
---@field kind "text"|"number"|"email" The keyboard that was asked for.

---A node of a bot's mirror. It is read-only, and follows the mirror as frames arrive. It has what viewers are sent, so
---it has no file names, markup or settings of particles.
---@class sc.BotNode
---@field alive boolean False once the node is gone. Reading any other field is then an error.
---@field name string? The node's name.
---@field kind "node"|"stage"|"rect"|"circle"|"sprite"|"label"|"qr"|"path"|"particles"|"video"|"sound" The node's kind.
---@field text string? A label's text, without its markup.
---@field parent sc.BotNode? The node that it is a child of.
---@field in_overlay boolean True if it is on the bot's overlay.
---@field position number? How far a video or a sound has played, in seconds.
---@field duration number? The length of a video or a sound, in seconds.
---@field playing boolean? Whether a video, a sound or a sprite is playing.
---@field loop boolean? Whether a video or a sound loops.
---@field rate number? The speed at which a video or a sound is playing, which is 0 while it is paused.
---@field volume number The volume of a video or a sound.
---@field fit string? How a sprite or a video fills its box.
---@field font_size number? The size of a label's text, after any shrinking.
---@field radius number? Half a circle's width.
---@field d string? A path's data, rewritten with only M, L, C and Z.
---@field x number
---@field y number
---@field z number
---@field rotation number
---@field scale number
---@field scale_x number
---@field scale_y number
---@field skew_x number
---@field skew_y number
---@field anchor_x number
---@field anchor_y number
---@field width number
---@field height number
---@field opacity number
---@field corner_radius number
---@field stroke number
---@field color integer[]
---@field stroke_color integer[]
---@field visible boolean
---@field flip_x boolean
---@field flip_y boolean
---@field clip boolean
---@field frame integer
---@field filled boolean
---@field flatten boolean
---@field mask sc.BotNode?
---@field alt string?
---@field blend string
---@field filter string
---@field gradient sc.Gradient?
---@field shadow sc.Shadow?
---@field slices number[]
---@field start_angle number
---@field sweep number
---@field points number[][]?
---@field closed boolean?
---@field smooth boolean?
---@field length number?
---@field fill_rule string
---@field cap string
---@field join string
---@field dash number[]?
---@field trim_start number
---@field trim_end number
---@field red number One level of `color`.
---@field green number One level of `color`.
---@field blue number One level of `color`.
---@field alpha number One level of `color`.
---@field stroke_red number One level of `stroke_color`.
---@field stroke_green number One level of `stroke_color`.
---@field stroke_blue number One level of `stroke_color`.
---@field stroke_alpha number One level of `stroke_color`.
---@field slice_left number One side of `slices`.
---@field slice_top number One side of `slices`.
---@field slice_right number One side of `slices`.
---@field slice_bottom number One side of `slices`.
local BotNode = {}

---Returns the first descendant with that name, or at a path such as "menu/play".
---@param name string
---@return sc.BotNode?
function BotNode:find(name) end

---Returns the node's children, in paint order.
---@return sc.BotNode[]
function BotNode:children() end

---Converts a point from the node's own space to its stage's.
---@param x number
---@param y number
---@return number x
---@return number y
function BotNode:to_world(x, y) end
