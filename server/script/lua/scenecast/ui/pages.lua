-- ui.pages shows one of several named pages, and remembers the way back.
local check = require "scenecast.ui.check"
local Switcher = require "scenecast.ui.switcher"
local widget = require "scenecast.ui.widget"

local RULES = { pages = "table", page = "string", transition = Switcher.TRANSITIONS, seconds = check.SECONDS }
local MAX_HISTORY = 32

---@param options ui.PagesOptions
---@return ui.Pages
local function pages(options)
  local node = widget.make_panel(options, RULES, { clip = true })
  local sources, switcher = options.pages or {}, Switcher.attach(node)
  for name, source in pairs(sources) do
    check.value("a page's name", name, "string")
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
    check.node(("what the page '%s' returns"):format(visit.name), content)
    switcher:show(content, { transition = options.transition or "slide", seconds = options.seconds or 0.3,
      backwards = backwards, keep = not is_built })
  end

  local function show(name, ...)
    if not sources[name] then error(("no page named '%s'; choose from %s"):format(name, check.list_keys(sources))) end
    local visit = { name = name, arguments = table.pack(...) }
    present(visit, false)
    history[#history + 1] = visit
    if #history > MAX_HISTORY then table.remove(history, 1) end
  end

  node:extend {
    page = check.property("page", "string", function() return history[1] and history[#history].name end, show),
    show = check.method("pages:show", show),
    reset = check.method("pages:reset", function(name, ...)
      if not (name or options.page) then error "it needs a page's name, since the option page was not given" end
      show(name or options.page, ...)
      history = { history[#history] }
    end),
    back = check.method("pages:back", function()
      if #history < 2 then return false end
      present(history[#history - 1], true)
      history[#history] = nil
      return true
    end),
  }
  widget.register_growing(node, options, { arrange = function() switcher:arrange() end })
  if options.page then show(options.page) end
  return node
end

return { pages = pages }
