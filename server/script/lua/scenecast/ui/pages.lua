-- ui.pages shows one of several named pages, and remembers the way back.
local sc = require "scenecast"
local Switcher = require "scenecast.ui.switcher"
local theme = require "scenecast.ui.theme"
local widget = require "scenecast.ui.widget"

local RULES = { pages = "table", page = "string", transition = Switcher.TRANSITIONS, seconds = widget.SECONDS }
local MAX_HISTORY = 32

---@param options ui.PagesOptions
---@return ui.Pages
local function pages(options)
  local node = widget.make_node(options.color and sc.rect or sc.node, options, RULES, { clip = true })
  local sources, switcher, size = options.pages or {}, Switcher.attach(node), 6 * theme.control_height
  for name, source in pairs(sources) do
    widget.check("a page's name", name, "string")
    if type(source) ~= "function" and type(source) ~= "userdata" then
      error(("the page '%s' must be a node, or a function that returns one"):format(name))
    end
  end
  local history = {} ---@type { name: string, arguments: table }[]

  local function present(visit, backwards)
    local source = sources[visit.name]
    local is_built = type(source) == "function"
    local content = source
    if is_built then content = source(node, table.unpack(visit.arguments, 1, visit.arguments.n)) end
    if type(content) ~= "userdata" then error(("the page '%s' returned no node"):format(visit.name)) end
    switcher:show(content, { transition = options.transition or "slide", seconds = options.seconds or 0.3,
      backwards = backwards, keep = not is_built })
  end

  local function show(name, ...)
    if not sources[name] then error(("no page named '%s'; choose from %s"):format(name, widget.list_keys(sources))) end
    local visit = { name = name, arguments = table.pack(...) }
    present(visit, false)
    history[#history + 1] = visit
    if #history > MAX_HISTORY then table.remove(history, 1) end
  end

  node:extend {
    page = widget.property("page", "string", function() return history[1] and history[#history].name end, show),
    show = widget.blame_caller("pages:show", function(_, ...) show(...) end),
    back = widget.blame_caller("pages:back", function()
      if #history < 2 then return false end
      present(history[#history - 1], true)
      history[#history] = nil
      return true
    end),
  }
  widget.register(node, options, {
    stretches = true,
    grows = true,
    measure = function(available_width) return math.min(size, available_width), size end,
    arrange = function() switcher:arrange() end,
  })
  if options.page then show(options.page) end
  return node
end

return { pages = pages }
