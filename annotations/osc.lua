---@meta _
-- OSC and TUIO: osc.md, tuio.md

---@class scenecast
local sc = {}

---Listens for the messages that come to the port of `--osc`.
---@param pattern string an address, in which `*` matches one part, and `{a,b}` either word
---@param callback fun(address: string, ...: number|string|boolean|table|nil)
---@return sc.Listener
function sc.on_osc(pattern, callback) end

---Sends one message over UDP. An integer goes as an int and a float as a float, unless `types` has an OSC type for each
---argument.
---@param to string "host:port"
---@param address string|{ [1]: string, types: string? }
---@param ... number|string|boolean|number[]|nil
function sc.osc_send(to, address, ...) end

---The options of `sc.tuio`.
---@class sc.TuioOptions
---@field port? integer The UDP port. Default: 3333.
---@field listen? string The address to listen on. Default: "127.0.0.1".
---@field stage? sc.Stage The stage that gets the touches. Default: `sc.stage`.
---@field x? number The left edge of the rectangle that the surface covers. Without one, it covers the whole stage.
---@field y? number The bottom edge of that rectangle.
---@field width? number The width of that rectangle.
---@field height? number The height of that rectangle.
---@field rotate? 0|90|180|270 How far the picture is turned on the surface, clockwise.
---The seconds of silence after which a tracker's touches are cancelled. Default: 3, or 60 if it sends only changes.
---@field stuck_after? number

---Takes touches from TUIO 1.1 trackers. Each tracker is a client.
---@param options? sc.TuioOptions
function sc.tuio(options) end
