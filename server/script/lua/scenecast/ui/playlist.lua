-- ui.playlist plays pictures, clips and scenes in turn, each on its own days and hours. While one item shows, the next
-- is loaded off the tick and waits hidden on the stage, so that viewers hold its file when its turn comes.
local sc = require "scenecast"
local check = require "scenecast.ui.check"
local Switcher = require "scenecast.ui.switcher"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"

local ITEM_SECONDS = { min = 0.1, max = 1e6 }
local FITS = { "contain", "cover", "stretch" }
local RULES = {
  items = "table", seconds = ITEM_SECONDS, fit = FITS, zone = "string", volume = { min = 0, max = 1 },
  transition = Switcher.TRANSITIONS, transition_seconds = check.SECONDS, empty = "function", started = "function",
  failed = "function",
}
local ITEM_RULES = {
  file = "string", scene = "function", name = "string", seconds = ITEM_SECONDS, fit = FITS,
  transition = Switcher.TRANSITIONS, days = "string", from = "string", to = "string", start = "string",
  finish = "string", zone = "string",
}
local VIDEO_EXTENSIONS = { mp4 = true, m4v = true, mov = true, webm = true }
local MAX_ITEMS = 10000
local RETRY_SECONDS = 30 -- An item that has failed is passed over for this long.

---@class ui.PlaylistEntry
---@field item ui.PlaylistItem
---@field schedule sc.Schedule
---@field failed_at? number

---An entry that is showing, or is being made ready to.
---@class ui.PlaylistTurn
---@field entry ui.PlaylistEntry
---@field node? sc.AnyNode nil while its file is loading

---@param given string|function|ui.PlaylistItem
---@param zone? string
---@return ui.PlaylistEntry
local function to_entry(given, zone)
  local item = type(given) == "string" and { file = given } or type(given) == "function" and { scene = given } or given
  for name, value in pairs(check.value("it", item, "table")) do
    if not ITEM_RULES[name] then
      error(("no option named '%s'; it takes %s"):format(name, check.list_keys(ITEM_RULES)))
    end
    check.value(name, value, ITEM_RULES[name])
  end
  if (item.file == nil) == (item.scene == nil) then error "it needs either a file or a scene" end
  local schedule = { days = item.days, from = item.from, to = item.to, start = item.start, finish = item.finish,
    zone = item.zone or zone }
  sc.during(schedule) -- This raises an error now if the schedule is wrong.
  return { item = item, schedule = schedule }
end

---@param items (string|function|ui.PlaylistItem)[]
---@param zone? string
---@return ui.PlaylistEntry[]
local function to_entries(items, zone)
  if #items > MAX_ITEMS then error(("a playlist has at most %d items"):format(MAX_ITEMS)) end
  local entries = {}
  for index, given in ipairs(check.list("items", items)) do
    local valid, entry = pcall(to_entry, given, zone)
    if not valid then error(("item %d: %s"):format(index, entry:gsub("^[^:]*:%d+: ", ""))) end
    entries[index] = entry
  end
  return entries
end

---@class ui.Player
---@field node sc.Node
---@field options ui.PlaylistOptions
---@field switcher ui.Switcher
---@field entries ui.PlaylistEntry[]
---@field index integer of the entry that showed last, or 0
---@field current? ui.PlaylistTurn nil while nothing is scheduled
---@field upcoming? ui.PlaylistTurn
---@field due boolean the current item's time is over, and the next starts as soon as it is ready
---@field ends_at? number the scene time at which the current item's time is over
---@field timer? sc.Timer
local Player = {}
Player.__index = Player

---Returns the index of the next entry that is scheduled at a Unix time.
---@param time number
---@return integer?
function Player:find_next(time)
  for step = 0, #self.entries - 1 do
    local index = (self.index + step) % #self.entries + 1
    local entry = self.entries[index]
    local resting = entry.failed_at and sc.time < entry.failed_at + RETRY_SECONDS
    if not resting and sc.during(entry.schedule, time) then return index end
  end
  return nil
end

---@param entry ui.PlaylistEntry
---@param message string
function Player:fail(entry, message)
  local first = not entry.failed_at
  entry.failed_at = sc.time
  if self.options.failed then
    sc.task(self.options.failed, entry.item, message)
  elseif first then
    io.stderr:write("warning: a playlist skips an item: ", message:gsub("%c", " "), "\n")
  end
end

---@param item ui.PlaylistItem
---@return sc.AnyNode
function Player:build(item)
  local fit = item.fit or self.options.fit or "contain"
  if item.scene then
    local scene = item.scene(self.node.width, self.node.height)
    return type(scene) == "userdata" and scene or error("a scene function returned no node", 0)
  elseif VIDEO_EXTENSIONS[item.file:lower():match "%.(%w+)$"] then
    return sc.video { file = item.file, fit = fit, playing = false, loop = item.seconds ~= nil,
      volume = self.options.volume }
  end
  return sc.sprite { image = item.file, fit = fit }
end

---Starts to load an entry, unless it is the upcoming one. A scene is built only at its turn, so that it is fresh.
---@param entry ui.PlaylistEntry?
function Player:prepare(entry)
  if (self.upcoming and self.upcoming.entry) == entry then return end
  if self.upcoming and self.upcoming.node then self.upcoming.node:remove() end
  local turn = entry and { entry = entry }
  self.upcoming = turn
  if not turn or entry.item.scene then return end
  local function loaded(ok, result)
    if not self.node.alive or self.upcoming ~= turn then return end
    if ok then ok, result = pcall(self.build, self, entry.item) end
    if ok then
      turn.node = self.node:add(result:set { visible = false })
      widget.fit(turn.node, self.node.width, self.node.height)
    else
      self:fail(entry, result)
      self.upcoming = nil
    end
    self:update()
  end
  local began, message = pcall(sc.load, entry.item.file, loaded)
  if not began then self.node:after(0, function() loaded(false, message) end) end
end

---@param content sc.Node
---@param transition? string
function Player:show(content, transition)
  self.switcher:show(content, { transition = transition or self.options.transition or "fade",
    seconds = self.options.transition_seconds or 0.6 })
end

---Starts the upcoming item.
---@param index integer
function Player:start(index)
  local turn, item = self.upcoming, self.upcoming.entry.item
  self.upcoming = nil
  if item.scene then
    local built, result = pcall(self.build, self, item)
    if not built then return self:fail(turn.entry, tostring(result)) end
    turn.node = result
  end
  local is_video = item.file and turn.node.kind == "video"
  local seconds = item.seconds or is_video and turn.node.duration or self.options.seconds or 8
  self.current, self.index, self.due, self.ends_at, turn.entry.failed_at = turn, index, false, sc.time + seconds, nil
  turn.node.visible = true
  if is_video then turn.node.playing = true end
  self:show(turn.node, item.transition)
  if self.timer then self.timer:cancel() end
  self.timer = self.node:after(seconds, function() self:skip() end)
  if self.options.started then sc.task(self.options.started, turn.node, item) end
end

function Player:skip()
  self.due = true
  self:update()
end

---Starts the next item if its time has come, and otherwise makes it ready.
function Player:update()
  local now = sc.now()
  if self.current and not sc.during(self.current.entry.schedule, now) then self.due = true end
  while self.due and self.node.alive do
    local index = self:find_next(now)
    self:prepare(self.entries[index])
    if not index then
      if self.current or not self.switcher.shown then
        self.current = nil
        self:show(self.options.empty and self.options.empty(self.node.width, self.node.height) or sc.node {})
      end
      return
    end
    if not (self.upcoming.node or self.upcoming.entry.item.scene) then return end
    self:start(index)
  end
  if self.node.alive then self:prepare(self.entries[self:find_next(now + self.ends_at - sc.time)]) end
end

---Takes a new list. The item that is showing goes on if the new list has it too.
---@param entries ui.PlaylistEntry[]
function Player:replace_entries(entries)
  local showing = self.current and self.current.entry.item
  self.entries, self.index = entries, 0
  for index, entry in ipairs(entries) do
    if showing and self.index == 0 and entry.item.file == showing.file and entry.item.scene == showing.scene then
      self.index, self.current.entry = index, entry
    end
  end
  self.due = self.due or self.index == 0
  if self.node.stage then self:update() end
end

---@param options ui.PlaylistOptions
---@return ui.Playlist
local function playlist(options)
  local node = widget.make_panel(options, RULES, { clip = true })
  local items, size = options.items or {}, 6 * theme.control_height
  sc.during { zone = options.zone } -- This raises an error now if the zone is unknown.
  local player = setmetatable({ node = node, options = options, switcher = Switcher.attach(node), index = 0, due = true,
    entries = to_entries(items, options.zone) }, Player)
  node:every(1, function() player:update() end, { delay = 0 })
  node:extend {
    items = check.property("items", "table", function() return items end, function(new_items)
      local entries = to_entries(new_items, options.zone)
      items = new_items
      player:replace_entries(entries)
    end),
    item = { get = function() return player.current and player.current.entry.item end },
    skip = function() player:skip() end,
  }
  return widget.register_growing(node, options, {
    measure = function(available_width) return math.min(16 / 9 * size, available_width), size end,
    arrange = function() player.switcher:arrange() end,
  })
end

return { playlist = playlist }
