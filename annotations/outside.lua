---@meta _

---@class scenecast
---@field store sc.Store
local sc = {}

---What JSON can hold: a table is a list, or has string keys.
---@alias sc.Json nil|boolean|number|string|table

---Hears POST /api/v1/events/NAME, the `event` command, and `call` actions that came as JSON.
---@param name string
---@param callback fun(payload: any)
---@return sc.Listener
function sc.on_event(name, callback) end

---Tells the subscribers of GET /api/v1/events. The scene itself does not hear it.
---@param name string
---@param payload? sc.Json
function sc.emit(name, payload) end

---JSON values by key. They outlast a reload, and with --state a restart.
---@class sc.Store
local Store = {}

---A fresh copy of the value, or nil.
---@param key string
---@return any
function Store.get(key) end

---Changes the value at once, and saves it within a few ticks.
---@param key string
---@param value sc.Json nil deletes it
function Store.set(key, value) end

---The keys that have a value, sorted.
---@param prefix? string only those that start with this
---@return string[]
function Store.keys(prefix) end

---Seconds since the key was last written, or nil if it has no value.
---@param key string
---@return number?
function Store.age(key) end

---Calls back at once if there is a value, and after each write; with nil after a delete.
---@param key string
---@param callback fun(value: any)
---@return sc.Listener
function Store.watch(key, callback) end

---Calls back before each PUT, which false and a reason refuse. A key has one check, and nil removes it.
---@param key string
---@param callback (fun(value: any): boolean?, string?)|nil
function Store.check(key, callback) end

---Hears the messages that come to --osc.
---@param pattern string an address, in which `*` matches one part, and `{a,b}` either word
---@param callback fun(address: string, ...: number|string|boolean|table|nil)
---@return sc.Listener
function sc.on_osc(pattern, callback) end

---Sends one message over UDP. An integer goes as an int, and a float as a float, unless `types` has an OSC
---type for each argument.
---@param to string "host:port"
---@param address string|{ [1]: string, types: string? }
---@param ... number|string|boolean|number[]|nil
function sc.osc_send(to, address, ...) end

---@class sc.TuioOptions
---@field port? integer 3333
---@field listen? string "127.0.0.1"
---@field stage? sc.Stage the main one
---@field x? number the rectangle that the tracker's surface covers; the whole stage by default
---@field y? number
---@field width? number
---@field height? number
---@field rotate? 0|90|180|270 how far the picture is turned on the surface, clockwise
---@field stuck_after? number seconds of silence after which a tracker's touches are cancelled; 3, or 60 if it sends
---only changes

---Takes touches from TUIO 1.1 trackers. Each tracker is a client.
---@param options? sc.TuioOptions
function sc.tuio(options) end
