-- A script's table for a level. The C half checks the values.
local core = ...
local level = {}

---@class sayso.Level
---@field start integer
---@field exit integer
---@field links? { from: integer, to: integer, length: number }[]
---@field areas? { id: integer, height?: number, safe?: boolean }[]
---@field caches? { spot: integer, area: integer, kind: string }[]

---@param value any
local function is_id(value) return type(value) == "number" and math.tointeger(value) end

-- A copy that lists every area, since here, as in a level file, a link is enough to make one.
---@param given sayso.Level
---@return sayso.Level
function level.completed(given)
  core.checks.fields("a level", given, " start exit links areas caches ")
  if type(given.links) ~= "table" or given.areas ~= nil and type(given.areas) ~= "table" then return given end
  local areas, is_listed = {}, {}
  for key, area in pairs(given.areas or {}) do
    core.checks.fields("an area", area, " id height safe ")
    areas[key] = area
    if is_id(area.id) then is_listed[area.id] = true end
  end
  for _, link in ipairs(given.links) do
    core.checks.fields("a link", link, " from to length ")
    for _, id in ipairs { link.from, link.to } do
      if is_id(id) and not is_listed[id] then
        areas[#areas + 1], is_listed[id] = { id = id }, true
      end
    end
  end
  return { start = given.start, exit = given.exit, links = given.links, areas = areas, caches = given.caches }
end

return level
