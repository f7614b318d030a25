---@meta _
-- The store and events: store.md, http.md

---@class scenecast
---@field store sc.Store The store, which keeps JSON values by key.
local sc = {}

---What JSON can hold. A table is a list, or has string keys.
---@alias sc.Json nil|boolean|number|string|table

---Listens for `POST /api/v1/events/NAME`, the `event` command, and `call` actions that came as JSON.
---@param name string
---@param callback fun(payload: any)
---@return sc.Listener
function sc.on_event(name, callback) end

---Sends an event to the subscribers of `GET /api/v1/events`. The scene itself does not hear it.
---@param name string
---@param payload? sc.Json
function sc.emit(name, payload) end

---The store keeps JSON values by key. They outlast a reload, and with `--state` a restart.
---@class sc.Store
local Store = {}

---Returns a fresh copy of the value, or nil.
---@param key string
---@return any
function Store.get(key) end

---Changes the value at once, and saves it within a few ticks.
---@param key string
---@param value sc.Json nil deletes it
function Store.set(key, value) end

---Returns the keys that have a value, sorted.
---@param prefix? string only those that start with this
---@return string[]
function Store.keys(prefix) end

---Returns the seconds since the key was last written, or nil if it has no value.
---@param key string
---@return number?
function Store.age(key) end

---Calls the function at once if there is a value, and after each write. After a delete, it gets nil.
---@param key string
---@param callback fun(value: any)
---@return sc.Listener
function Store.watch(key, callback) end

---Calls the function before each PUT. Returning false and a reason refuses the value. A key has one check, and nil
---removes it.
---@param key string
---@param callback (fun(value: any): boolean?, string?)|nil
function Store.check(key, callback) end
