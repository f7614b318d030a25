-- A switcher shows one node at a time in a box, with a transition from the one before. ui.pages and ui.playlist use it.
local sc = require "scenecast"
local widget = require "scenecast.ui.widget"
local A = sc.actions

---@class ui.Slide
---@field frame sc.Node the group that the transition moves or fades
---@field content sc.Node
---@field keep boolean the content is detached afterwards, and not removed

---@class ui.Switcher
---@field node sc.Node
---@field shown? ui.Slide
---@field leaving? ui.Slide
local Switcher = {}
Switcher.__index = Switcher

Switcher.TRANSITIONS = { "slide", "fade", "none" }

---@param node sc.Node
---@return ui.Switcher
function Switcher.attach(node) return setmetatable({ node = node }, Switcher) end

---Ends the transition that is under way, if there is one.
function Switcher:finish()
  local leaving = self.leaving
  self.leaving = nil
  if leaving then
    local content = leaving.content
    if leaving.keep and content.alive and content.parent == leaving.frame then content:detach() end
    leaving.frame:remove()
  end
  if self.shown then
    self.shown.frame:stop_all()
    self.shown.frame:set { x = 0, opacity = 255, flatten = false }
  end
end

---Fits what is shown to the node's box.
function Switcher:arrange()
  for _, slide in pairs { self.shown, self.leaving } do
    slide.frame:set { width = self.node.width, height = self.node.height }
    if slide.content.alive then widget.fit(slide.content, self.node.width, self.node.height) end
  end
end

---@param content sc.Node
---@param how { transition: "slide"|"fade"|"none", seconds: number, backwards: boolean?, keep: boolean? }
function Switcher:show(content, how)
  self:finish()
  if self.shown and self.shown.content == content then return end
  local frame = sc.node { anchor_x = 0, anchor_y = 0 }
  frame:add(content)
  local leaving = self.shown
  self.leaving, self.shown = leaving, { frame = self.node:add(frame), content = content, keep = how.keep == true }
  self:arrange()
  if not leaving or how.transition == "none" or how.seconds == 0 then return self:finish() end

  -- This node covers what is leaving, so that a second tap cannot reach its buttons.
  local cover = sc.node { anchor_x = 0, anchor_y = 0, width = frame.width, height = frame.height, z = 1e6 }
  leaving.frame:add(cover):on_touch {}
  local entrance
  if how.transition == "slide" then
    local distance = how.backwards and frame.width or -frame.width
    frame.x = -distance
    entrance = A.ease(A.move_by(how.seconds, distance, 0), "sine_in_out")
    leaving.frame:run(entrance)
  else
    -- A single picture fades evenly as it is, and needs no render target.
    frame:set { opacity = 0, flatten = #content:children() > 0 }
    leaving.frame.flatten = leaving.content.alive and #leaving.content:children() > 0
    entrance = A.fade_in(how.seconds)
    -- What is leaving fades late, so that two opaque pictures do not let the background through between them.
    leaving.frame:run(A.ease(A.fade_out(how.seconds), "in", 3))
  end
  frame:run(A.sequence(entrance, A.call(function() self:finish() end)))
end

return Switcher
