-- Checking what a script gives.
local core = ...
local checks = {}

---@param message string
---@param ... any
function checks.fail(message, ...)
  error(message:format(...), 0)
end

---@param fields table
---@return string[]
function checks.sorted_keys(fields)
  local keys = {}
  for key in pairs(fields) do
    if type(key) ~= "string" then checks.fail("a key must be a string, not a %s value", type(key)) end
    keys[#keys + 1] = key
  end
  table.sort(keys, core.precedes)
  return keys
end

---@param what string
---@param fields any
---@param known string The names that it may have, each between blanks.
function checks.fields(what, fields, known)
  if type(fields) ~= "table" then checks.fail("%s must be a table, not a %s value", what, type(fields)) end
  for _, key in ipairs(checks.sorted_keys(fields)) do
    if not known:find(" " .. key .. " ", 1, true) then checks.fail('%s cannot have "%s", only:%s', what, key, known) end
  end
end

-- Names ignore the case of A to Z alone, whatever the locale.
---@param name string
---@return string
function checks.folded(name)
  return (name:gsub("[A-Z]", function(letter) return string.char(letter:byte() + 32) end))
end

return checks
