---@meta _
-- The clock, timers and tasks.

---@class sc.Timer
---@field interval number seconds; writing it keeps the time already waited
---@field done boolean cancelled, gone with its node, or in or past its last firing
local Timer = {}

function Timer:cancel() end

---@class sc.TimerOptions
---@field times? integer how often it fires in all; without it, for ever
---@field delay? number seconds, in place of the first interval

---@class sc.Task
---@field done boolean it has returned, failed or been cancelled
local Task = {}

---It is never resumed, and an action that it is playing stops.
function Task:cancel() end

---@class scenecast
---@field time_scale number multiplies the time of actions and timers, from the next tick on
---@field tick integer the one under way, counted from 0
---@field time number scaled seconds since the scene began
local sc = {}

---@return number seconds of Unix time, with a fraction
function sc.now() end

---@param seconds number
---@param callback fun()
---@return sc.Timer
function sc.after(seconds, callback) end

---@param seconds number 0 means once a tick
---@param callback fun()
---@param options? sc.TimerOptions
---@return sc.Timer
function sc.every(seconds, callback, options) end

---Runs a function now, as a coroutine that may call `sc.wait` and `node:play`.
---@param body fun(...)
---@param ... any its arguments
---@return sc.Task
function sc.task(body, ...) end

---In a task: lets time pass.
---@async
---@param seconds number 0 means until the next tick
function sc.wait(seconds) end

---@class sc.Node
local Node = {}

---`sc.after`, but it pauses and goes with the node.
---@param seconds number
---@param callback fun()
---@return sc.Timer
function Node:after(seconds, callback) end

---`sc.every`, but it pauses and goes with the node.
---@param seconds number
---@param callback fun()
---@param options? sc.TimerOptions
---@return sc.Timer
function Node:every(seconds, callback, options) end

---`sc.on("tick")`, but it pauses and goes with the node.
---@param callback fun(tick: integer, dt: number)
---@param priority? number the lowest goes first
---@return sc.Listener
function Node:on_tick(callback, priority) end

---In a task: runs an action and waits until it is over.
---@async
---@param action sc.Action
---@param tag? sc.Tag
---@return boolean completed false if it was stopped or its node removed
function Node:play(action, tag) end
