-- A scroller turns drags, flicks and the wheel into a position, for ui.scroll and ui.list. At rest it runs no code.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"
local A = sc.actions

local DRAG_SLOP = 16 -- A finger on a button must move this far before the scroller takes it over.
local GLIDE_SECONDS = 0.35 -- A flick loses 63% of its speed in this time.
local SPRING_SECONDS = 0.08 -- Content that is past its end comes 63% of the way back in this time.
local OVERSCROLL_SHARE = 0.35 -- Past its end, the content moves this share of the finger's distance.
local VELOCITY_SECONDS = 0.1 -- A flick's speed is the finger's over this long.
local STOP_SPEED, MAX_SPEED = 15, 12000
local BAR_WIDTH = 8
local SHOW_BAR = A.sequence(A.fade_to(0, 150), A.delay(0.6), A.fade_to(0.3, 0))

---@class ui.Scroller
---@field node sc.Node
---@field horizontal boolean
---@field position number how far the content has moved from its start
---@field limit number the largest position at rest
---@field on_move fun(position: number)
---@field bar sc.Rect
---@field shield sc.Node covers the content while it glides, so that the finger that stops it presses nothing
---@field finger? sc.Touch
---@field samples { time: number, offset: number }[] where the finger has recently been
---@field motion? { cancel: fun(self: any) } the tick callback that moves the content by itself
local Scroller = {}
Scroller.__index = Scroller

---@private
---@param position number
function Scroller:move(position)
  self:add_missing_parts()
  local node, bar, moved = self.node, self.bar, position ~= self.position
  self.position = position
  if self.limit > 0 then
    local view = self.horizontal and node.width or node.height
    local length = math.min(math.max(view * view / (view + self.limit), 6 * BAR_WIDTH), view)
    local middle = length / 2 + (view - length) * widget.clamp(position / self.limit, 0, 1)
    bar:set(self.horizontal and { x = middle, y = BAR_WIDTH, width = length, height = BAR_WIDTH }
      or { x = node.width - BAR_WIDTH, y = view - middle, width = BAR_WIDTH, height = length })
    if moved then bar:replace(SHOW_BAR, "fade") end
  end
  self.on_move(position)
end

function Scroller:stop()
  self:add_missing_parts()
  if self.motion then self.motion:cancel() end
  self.motion, self.shield.visible = nil, false
end

---Lets the content glide on, and springs it back if it is past an end.
---@private
---@param speed number
function Scroller:glide(speed)
  self:stop()
  self.motion = self.node:on_tick(function(_, dt)
    local position = self.position + speed * dt
    local excess = position - widget.clamp(position, 0, self.limit)
    speed = speed * math.exp(-dt / (excess == 0 and GLIDE_SECONDS or SPRING_SECONDS / 3))
    position = position - excess * (1 - math.exp(-dt / SPRING_SECONDS))
    if math.abs(speed) < STOP_SPEED and math.abs(excess) < 0.5 then
      self:stop()
      position = widget.clamp(position, 0, self.limit)
    end
    self:move(position)
    self.shield.visible = math.abs(speed) > 10 * STOP_SPEED
  end)
end

---@param position number
---@param seconds? number
function Scroller:scroll_to(position, seconds)
  self:stop()
  if not seconds or seconds == 0 then return self:move(widget.clamp(position, 0, self.limit)) end
  local start, elapsed = self.position, 0
  self.motion = self.node:on_tick(function(_, dt)
    elapsed = math.min(elapsed + dt, seconds)
    if elapsed == seconds then self:stop() end
    local target = widget.clamp(position, 0, self.limit)
    self:move(target + (start - target) * (1 - elapsed / seconds) ^ 3)
  end)
end

---Tells the scroller the content's length, after that or the node's size has changed.
---@param length number
function Scroller:set_length(length)
  self:add_missing_parts()
  local node = self.node
  self.limit = math.max(length - (self.horizontal and node.width or node.height), 0)
  self.shield:set { width = node.width, height = node.height }
  self:move((self.finger or self.motion) and self.position or widget.clamp(self.position, 0, self.limit))
end

---Converts a point on the stage to distances along and across the direction in which the position grows.
---@private
---@param x number
---@param y number
---@return number along, number across
function Scroller:offset(x, y)
  x, y = self.node:to_local(x, y)
  if self.horizontal then return -x, y end
  return y, x
end

---@private
---@param touch sc.Touch
function Scroller:grab(touch)
  if self.finger then return end
  self:stop()
  self.finger, self.samples = touch, { { time = sc.time, offset = self:offset(touch.x, touch.y) } }
end

---@private
---@param touch sc.Touch
function Scroller:drag(touch)
  if touch ~= self.finger or self.limit == 0 then return end
  local samples, offset = self.samples, self:offset(touch.x, touch.y)
  local distance = offset - samples[#samples].offset
  samples[#samples + 1] = { time = sc.time, offset = offset }
  while #samples > 2 and sc.time - samples[1].time > VELOCITY_SECONDS or #samples > 64 do table.remove(samples, 1) end
  local inside = widget.clamp(self.position, 0, self.limit)
  local pulled = inside + (self.position - inside) / OVERSCROLL_SHARE + distance
  inside = widget.clamp(pulled, 0, self.limit)
  self:move(inside + (pulled - inside) * OVERSCROLL_SHARE)
end

---@private
---@param touch sc.Touch
---@param may_flick boolean
function Scroller:release(touch, may_flick)
  if touch ~= self.finger then return end
  local first, last = self.samples[1], self.samples[#self.samples]
  local flicked = may_flick and last.time > first.time and sc.time - last.time < VELOCITY_SECONDS
  self.finger = nil
  local speed = flicked and (last.offset - first.offset) / (last.time - first.time) or 0
  self:glide(widget.clamp(speed, -MAX_SPEED, MAX_SPEED))
end

---@private
---@param touch sc.Touch
---@return boolean taken
function Scroller:intercept(touch)
  if self.finger or self.limit == 0 or widget.captured_touches[touch] then return false end
  local along, across = self:offset(touch.x, touch.y)
  local start_along, start_across = self:offset(touch.start_x, touch.start_y)
  if math.abs(along - start_along) <= math.max(DRAG_SLOP, math.abs(across - start_across)) then return false end
  widget.captured_touches[touch] = true
  self:grab(touch)
  return true
end

---@private
---@param surface sc.Node the scrolling node itself, or its shield
function Scroller:listen(surface)
  surface:on_touch {
    began = function(_, touch) self:grab(touch) end,
    moved = function(_, touch) self:drag(touch) end,
    ended = function(_, touch) self:release(touch, true) end,
    cancelled = function(_, touch) self:release(touch, false) end,
    intercept = surface == self.node and function(_, touch) return self:intercept(touch) end or nil,
    wheel = function(_, wheel)
      if self.limit == 0 then return false end
      if not self.finger then self:scroll_to(self.position + wheel.dy + (self.horizontal and wheel.dx or 0)) end
    end,
  }
end

---Adds the bar and the shield: at first, and again after the scene has removed them with node:clear().
---@private
function Scroller:add_missing_parts()
  if self.bar and self.bar.alive then return end
  self.bar = self.node:add(sc.rect { color = theme.muted, corner_radius = BAR_WIDTH / 2, opacity = 0, z = 1 })
  self.shield = self.node:add(sc.node { anchor_x = 0, anchor_y = 0, visible = false, z = 2 })
  self:listen(self.shield)
  self.finger = nil -- A finger that was on the old shield never ends.
end

---Makes a node scroll, and gives it `position`, `max_position` and `scroll_to`.
---@param node sc.Node
---@param horizontal boolean
---@param on_move fun(position: number)
---@param update_length? fun() brings the length up to date, for a scene that has changed the content in this tick
---@return ui.Scroller
function Scroller.attach(node, horizontal, on_move, update_length)
  local self = { node = node, horizontal = horizontal, on_move = on_move, position = 0, limit = 0 }
  setmetatable(self, Scroller)
  self:listen(node)
  self:add_missing_parts()
  local function limit()
    if update_length then update_length() end
    return self.limit
  end
  local function scroll_to(position, seconds)
    if update_length then update_length() end
    self:scroll_to(position, seconds)
  end
  node:extend {
    position = check.property("position", check.NUMBER, function() return self.position end, scroll_to),
    max_position = { get = limit },
    scroll_to = check.method("scroll_to", function(position, seconds)
      scroll_to(check.value("the position", position, check.NUMBER),
        check.value("the time", seconds or 0.3, check.SECONDS))
    end),
  }
  return self
end

return Scroller
