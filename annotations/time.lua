---@meta _
-- Time, timers and tasks: time.md

---A timer that `after` or `every` has started.
---@class sc.Timer
---@field interval number The seconds between firings. Writing it keeps the time already waited.
---@field done boolean True once it is cancelled, has gone with its node, or has reached its last firing. Read-only.
local Timer = {}

---Stops the timer from firing again.
function Timer:cancel() end

---The options of `sc.every` and `node:every`.
---@class sc.TimerOptions
---@field times? integer How often it fires in all. Without it, it fires for ever.
---@field delay? number The seconds until the first firing, in place of the interval.

---A function that `sc.task` is running.
---@class sc.Task
---@field done boolean True once it has returned, failed or been cancelled. Read-only.
local Task = {}

---Ends the task where it waits, and stops an action that it is playing.
function Task:cancel() end

---@class scenecast
---@field time_scale number Multiplies the time of actions and timers from the next tick on. 0 freezes them.
---@field tick integer The number of the tick under way, from 0. Read-only.
---@field time number The scaled seconds since the scene began. Read-only.
local sc = {}

---Returns the time of day in Unix seconds, with a fraction.
---@return number
function sc.now() end

---Calls a function once, after so many seconds.
---@param seconds number
---@param callback fun()
---@return sc.Timer
function sc.after(seconds, callback) end

---Calls a function again and again, at that interval.
---@param seconds number 0 means once a tick
---@param callback fun()
---@param options? sc.TimerOptions
---@return sc.Timer
function sc.every(seconds, callback, options) end

---Runs a function now, as a coroutine that may wait: in `sc.wait`, `node:play`, `sc.load`, `sc.fetch` or `client:ask`.
---@param body fun(...)
---@param ... any its arguments
---@return sc.Task
function sc.task(body, ...) end

---Lets time pass. It works only in a task.
---@async
---@param seconds number 0 means until the next tick
function sc.wait(seconds) end

---@class sc.Node
local Node = {}

---Is like `sc.after`, but the timer pauses with the node and is removed with it.
---@param seconds number
---@param callback fun()
---@return sc.Timer
function Node:after(seconds, callback) end

---Is like `sc.every`, but the timer pauses with the node and is removed with it.
---@param seconds number
---@param callback fun()
---@param options? sc.TimerOptions
---@return sc.Timer
function Node:every(seconds, callback, options) end

---Is like `sc.on("tick", ...)`, but the listener pauses with the node and is removed with it.
---@param callback fun(tick: integer, dt: number)
---@param priority? number the lowest goes first
---@return sc.Listener
function Node:on_tick(callback, priority) end

---Runs an action and waits until it is over. It works only in a task.
---@async
---@param action sc.Action
---@param tag? sc.Tag
---@return boolean completed false if it was stopped or its node removed
function Node:play(action, tag) end
