-- The price board. Its prices come from a web API that answers [{"name": "Tea", "price": 2.6}, ...], or without one
-- from prices.csv. The last good answer is kept in the store, so a restart or a failing API loses nothing.
local sc = require "scenecast"

local REFRESH_SECONDS, STALE_SECONDS, MAX_ROWS = 60, 3600, 8
local BOLD, CREAM, GOLD = "DejaVu Sans Bold", "#fbf3e4", "#f2b45c"

local prices = {}
local from_api = false

---@param rows any
---@return boolean
local function is_price_list(rows)
  if type(rows) ~= "table" or #rows == 0 then return false end
  for _, row in ipairs(rows) do
    if type(row) ~= "table" or type(row.name) ~= "string" or not tonumber(row.price) then return false end
  end
  return true
end

---@param url string?
function prices.follow(url)
  from_api = url ~= nil
  if not url then return end
  sc.task(function()
    local last_problem
    while true do
      local response, problem = sc.fetch(url)
      local rows = response and response.ok and response:json()
      if is_price_list(rows) then
        sc.store.set("prices", rows)
      else
        problem = problem or ("the answer, of status %d, is no list of names and prices"):format(response.status)
        if problem ~= last_problem then print("the prices were not updated: " .. problem) end
      end
      last_problem = problem
      sc.wait(REFRESH_SECONDS)
    end
  end)
end

local built_in = sc.csv.read "prices.csv"

---@param width number
---@param height number
---@return sc.Node
function prices.board(width, height)
  local rows = from_api and (sc.store.get "prices" or {}) or built_in
  local board = sc.rect { width = width, height = height, color = "#2a1a12" }
  board:add(sc.label {
    text = "Today's prices", x = 260, y = height - 150, anchor_x = 0, font = BOLD, font_size = 100, color = GOLD,
  })
  local count = math.min(#rows, MAX_ROWS)
  local pitch = math.min(112, 670 / math.max(count, 1))
  for index = 1, count do
    local row = board:add(sc.node { y = height - 210 - index * pitch, opacity = 0 })
    local name = row:add(sc.label { text = rows[index].name, x = 260, anchor_x = 0, font_size = 64, color = CREAM })
    name:set { max_width = width - 860, overflow = "shrink" }
    local price = ("%.2f"):format(tonumber(rows[index].price))
    row:add(sc.label { text = price, x = width - 260, anchor_x = 1, font = BOLD, font_size = 64, color = CREAM })
    row:add(sc.rect { x = width / 2, y = -pitch / 2, width = width - 520, height = 2, color = "#fbf3e430" })
    row:run(sc.actions.sequence(sc.actions.delay(0.3 + 0.1 * index), sc.actions.fade_to(0.4, 255)))
  end
  -- Old prices must not look current.
  if from_api and (sc.store.age "prices" or math.huge) > STALE_SECONDS then
    board:add(sc.label {
      text = "Please ask at the counter for today's prices", x = width / 2, y = 150, font_size = 44, color = GOLD,
    })
  end
  return board
end

return prices
