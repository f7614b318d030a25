---@meta _
-- What a script of scenecast-bot is handed. The file returns `function(bot) ... end`.

---A node of a bot's mirror. It is read-only, and follows the mirror as frames arrive.
---@class sc.BotNode
---@field alive boolean false once it is gone; any other field is then an error
---@field name string?
---@field kind "node"|"stage"|"rect"|"circle"|"sprite"|"label"|"qr"|"video"|"sound"
---@field text string? a label's
---@field parent sc.BotNode?
---@field in_overlay boolean
---@field position number? of a video or a sound, as are the next four
---@field duration number?
---@field playing boolean?
---@field loop boolean?
---@field rate number?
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
---@field d string? rewritten with only M, L, C and Z
---@field closed boolean?
---@field smooth boolean?
---@field length number?
---@field fill_rule string
---@field cap string
---@field join string
---@field dash number[]?
---@field trim_start number
---@field trim_end number
local BotNode = {}

---The first descendant with that name, or at the end of a path such as "menu/play".
---@param name string
---@return sc.BotNode?
function BotNode:find(name) end

---In paint order.
---@return sc.BotNode[]
function BotNode:children() end

---From the node's own space to its stage's.
---@param x number
---@param y number
---@return number x
---@return number y
function BotNode:to_world(x, y) end

---@class sc.BotConnection
---@field secret? string 1 to 255 bytes that stand for one device, and so decide its uid
---@field screen? string
---@field params? table<string, string|number|boolean> added to those of the URL
---@field fresh? boolean join as a new client
---@field width? integer of the bot's picture, in pixels
---@field height? integer

---@class sc.BotNetwork
---@field delay? number seconds, each way
---@field jitter? number up to this many seconds more for each message
---@field bytes_per_s? number each way; 0 stops reading

---@class sc.Bot
---@field index integer from 1
---@field clients integer how many bots the run has
---@field id integer? its client id on the server, once it has joined
---@field online boolean whether it is connected and has the picture
---@field question {label: string, value: string, max: integer, kind: string}? the open question of client:ask
local Bot = {}

---Looks in the overlay, then in the stage. It first waits for the bot to join, if it never has.
---@param name string a name, or a path such as "menu/play"
---@return sc.BotNode?
function Bot:find(name) end

---The rectangle of the stage that the bot watches; its overlay's, if it watches none.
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

---Drags in a straight line. From a node of the overlay, `to_x` and `to_y` are in the overlay's coordinates.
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

---Presses and releases a key, or with `down` does only one of the two.
---@param name string as a browser's `key`, such as "a" or "PageDown"
---@param down? boolean
---@return boolean sent false if the scene is not listening
function Bot:key(name, down) end

---@param text string
---@return boolean sent
function Bot:type(text) end

---Turns the wheel over a node, by so many stage units.
---@param target string|sc.BotNode
---@param dx number
---@param dy number positive scrolls down
---@return boolean sent
---@overload fun(bot: sc.Bot, x: number, y: number, dx: number, dy: number): boolean
function Bot:wheel(target, dx, dy) end

---Sets the whole state of the bot's gamepad.
---@param state table<string, boolean|number> buttons and axes by name, such as `{ a = true, left_x = 0.5 }`
---@return boolean sent
function Bot:gamepad(state) end

---Answers the open question, or dismisses it with nil.
---@param text string?
---@return boolean asked whether a question was open
function Bot:answer(text) end

---@param seconds number
function Bot:wait(seconds) end

---Waits until the function returns a true value, and returns that. Running out of time is an error.
---@generic T
---@param condition fun(): T?
---@param timeout? number 10 seconds unless given
---@return T
function Bot:wait_until(condition, timeout) end

---Drops the connection without a word, as a phone does.
function Bot:disconnect() end

---Connects, after dropping any connection that it has, and waits for the picture.
---@param options? sc.BotConnection
---@return boolean resumed whether it is the same client as before
function Bot:connect(options) end

---Impairs the bot's link from now on; `{}` mends it.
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
