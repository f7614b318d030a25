-- ui.on_idle tells a kiosk that its visitor has gone.
local check = require "scenecast.ui.check"

local BEFORE_OTHER_HANDLERS = -1000000

---@param stage sc.Stage
---@param seconds number
---@param callback fun()
---@return ui.IdleTimer
return function(stage, seconds, callback)
  if type(stage) ~= "userdata" or stage.kind ~= "stage" then
    error "it takes a stage first, such as sc.stage or client.overlay"
  end
  check.value("the time", seconds, { min = 0.1, max = 1e6 })
  check.value("the callback", callback, "function")

  local timer, cancelled
  local function restart()
    if timer then timer:cancel() end
    timer = not cancelled and stage.alive and stage:after(seconds, function() callback() end)
  end
  restart()
  -- The handler claims each touch, in order to hear its moves, but leaves it to the nodes too.
  local handler = stage:add_touch_handler {
    kind = "targeted", priority = BEFORE_OTHER_HANDLERS, swallow = false,
    began = function()
      restart()
      return true
    end,
    moved = restart,
    ended = restart,
  }
  return {
    restart = restart,
    cancel = function()
      cancelled = true
      restart()
      handler:remove()
    end,
  }
end
