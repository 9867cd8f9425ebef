-- Criteria, and writing out as .say the rules that a script adds.
local core = ...
local fail, folded, sorted_keys = core.checks.fail, core.checks.folded, core.checks.sorted_keys
local public = {}

---- Writing .say

---@param name any
---@return string
local function quoted(name)
  if type(name) ~= "string" then fail("a name must be a string, not a %s value", type(name)) end
  if name:find("[\0-\31\127]") then fail("%q holds a control code", name) end
  return '"' .. name:gsub('[\\"]', "\\%0") .. '"'
end

-- .say has no exponents, and its point is never a comma.
---@param number any
---@return string
local function decimal(number)
  if type(number) ~= "number" or number ~= number or math.abs(number) > 3.4e38 then
    fail("expected a number that a float can hold, not %s", tostring(number))
  end
  local single = string.unpack("f", string.pack("f", number))
  return (("%.60f"):format(single):gsub("[^%d-]+", "."):gsub("0+$", ""):gsub("%.$", ""))
end

---@param value any
---@return string
local function literal(value)
  if type(value) == "boolean" then return value and "1" or "0" end
  return type(value) == "string" and quoted(value) or decimal(value)
end

---@param values any
---@return string
local function choices(values)
  if type(values) ~= "table" then return literal(values) end
  if #values == 0 then fail("a list of values cannot be empty") end
  local literals = {}
  for i, value in ipairs(values) do literals[i] = literal(value) end
  return table.concat(literals, "|")
end

---- Criteria

---@class sayso.Criterion
---@field test? string What follows the key in .say.
---@field call? fun(value: any, facts: table): any
---@field weight? string
---@field is_optional? boolean

local Criterion = { __name = "sayso.criterion" }

---@param fields sayso.Criterion
---@return sayso.Criterion
local function criterion(fields) return setmetatable(fields, Criterion) end

---@param value any
---@return sayso.Criterion
local function as_criterion(value)
  if getmetatable(value) == Criterion then return value end
  return criterion(type(value) == "function" and { call = value } or { test = "=" .. choices(value) })
end

---@param value any
---@param field string
---@param setting any
---@return sayso.Criterion
local function changed(value, field, setting)
  local copy = {}
  for key, old in pairs(as_criterion(value)) do copy[key] = old end
  copy[field] = setting
  return criterion(copy)
end

for name, sign in pairs { below = "<", at_most = "<=", above = ">", at_least = ">=" } do
  public[name] = function(limit) return criterion { test = sign .. decimal(limit) } end
end
function public.between(low, high) return criterion { test = "=" .. decimal(low) .. ".." .. decimal(high) } end
function public.is_not(values) return criterion { test = "!=" .. choices(values) } end
function public.weight(weight, value) return changed(value, "weight", decimal(weight)) end
function public.optional(value) return changed(value, "is_optional", true) end
public.missing = criterion { test = " is missing" }
public.present = criterion { test = " is present" }

---- Rules

---@class sayso.Rule
---@field name? string
---@field criteria? table<string, any>
---@field response? any
---@field score? number
---@field once? boolean
---@field cooldown? number
---@field chance? number
---@field duration? number

---@class sayso.Added
---@field name string
---@field response any
---@field calls { test: string, key: string, call: function }[]
---@field source? string
---@field batch? sayso.Batch

---@param rule sayso.Added
---@param key string
---@param given sayso.Criterion
---@param declarations string[]
---@return string
local function write_criterion(rule, key, given, declarations)
  local text = given.test and quoted(key) .. given.test
  if given.call then
    if given.is_optional then fail('the function for "%s" cannot be optional', key) end
    local test = ("%s(%s)"):format(rule.name, key)
    rule.calls[#rule.calls + 1] = { test = folded(test), key = key, call = given.call }
    declarations[#declarations + 1] = "test " .. quoted(test)
    -- Reading the key makes it known to the runtime, and spares the call when it is missing.
    text = ("%s is present weight 0 %s"):format(quoted(key), quoted(test))
  end
  local weight = given.weight and " weight " .. given.weight or ""
  return (given.is_optional and "optional " or "criteria ") .. text .. weight
end

---@param rule sayso.Added
---@param given sayso.Rule
---@return string
local function write_rule(rule, given)
  local declarations, body = {}, { "concept any" }
  for _, key in ipairs(sorted_keys(given.criteria or {})) do
    local value = given.criteria[key]
    if key == "concept" and type(value) == "string" then
      body[1] = "concept " .. quoted(value)
    else
      body[#body + 1] = write_criterion(rule, key, as_criterion(value), declarations)
    end
  end
  if given.score then body[#body + 1] = "score " .. decimal(given.score) end
  if given.once then body[#body + 1] = "once" end
  if given.cooldown then body[#body + 1] = "cooldown " .. decimal(given.cooldown) end
  if given.chance then body[#body + 1] = "chance " .. decimal(given.chance) .. "%" end
  local duration = given.duration and " duration " .. decimal(given.duration) or ""
  body[#body + 1] = ('line %s ""%s'):format(quoted("lua:" .. rule.name), duration)
  local heading = ("%s\nrule %s"):format(table.concat(declarations, "\n"), quoted(rule.name))
  return ("%s {\n%s\n}\n"):format(heading, table.concat(body, "\n"))
end

return { public = public, write_rule = write_rule }
