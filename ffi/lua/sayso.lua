-- The public half of the Lua module, documented in docs/lua.md. A rule that a script adds is
-- written out as .say and compiled, and its functions and response are kept here under its name.
local core = ...
local sayso = { version = core.version }

local function fail(message, ...)
  error(message:format(...), 0)
end

local function sorted_keys(fields)
  local keys = {}
  for key in pairs(fields) do
    if type(key) ~= "string" then fail("a key must be a string, not a %s value", type(key)) end
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

local function check_fields(what, fields, known)
  if type(fields) ~= "table" then fail("%s must be a table, not a %s value", what, type(fields)) end
  for _, key in ipairs(sorted_keys(fields)) do
    if not known:find(" " .. key .. " ", 1, true) then fail('%s cannot have "%s", only:%s', what, key, known) end
  end
end

-- Names ignore the case of A to Z alone, whatever the locale.
local function folded(name)
  return (name:gsub("[A-Z]", function(letter) return string.char(letter:byte() + 32) end))
end

function core.Speaker.__eq(a, b) return getmetatable(a) == getmetatable(b) and a.id == b.id end
function core.Speaker.__tostring(speaker) return speaker.name end

---- Writing .say

local function quoted(name)
  if type(name) ~= "string" then fail("a name must be a string, not a %s value", type(name)) end
  if name:find("[\0-\31\127]") then fail("%q holds a control code", name) end
  return '"' .. name:gsub('[\\"]', "\\%0") .. '"'
end

-- .say has no exponents, and its point is never a comma.
local function decimal(number)
  if type(number) ~= "number" or number ~= number or math.abs(number) > 3.4e38 then
    fail("expected a number that a float can hold, not %s", tostring(number))
  end
  local single = string.unpack("f", string.pack("f", number))
  return (("%.60f"):format(single):gsub("[^%d-]+", "."):gsub("0+$", ""):gsub("%.$", ""))
end

local function literal(value)
  if type(value) == "boolean" then return value and "1" or "0" end
  return type(value) == "string" and quoted(value) or decimal(value)
end

local function choices(values)
  if type(values) ~= "table" then return literal(values) end
  if #values == 0 then fail("a list of values cannot be empty") end
  local literals = {}
  for i, value in ipairs(values) do literals[i] = literal(value) end
  return table.concat(literals, "|")
end

---- Criteria

local Criterion = { __name = "sayso.criterion" }

local function criterion(fields) return setmetatable(fields, Criterion) end

local function as_criterion(value)
  if getmetatable(value) == Criterion then return value end
  return criterion(type(value) == "function" and { call = value } or { test = "=" .. choices(value) })
end

local function changed(value, field, setting)
  local copy = {}
  for key, old in pairs(as_criterion(value)) do copy[key] = old end
  copy[field] = setting
  return criterion(copy)
end

for name, sign in pairs { below = "<", at_most = "<=", above = ">", at_least = ">=" } do
  sayso[name] = function(limit) return criterion { test = sign .. decimal(limit) } end
end
function sayso.between(low, high) return criterion { test = "=" .. decimal(low) .. ".." .. decimal(high) } end
function sayso.is_not(values) return criterion { test = "!=" .. choices(values) } end
function sayso.weight(weight, value) return changed(value, "weight", decimal(weight)) end
function sayso.optional(value) return changed(value, "is_optional", true) end
sayso.missing = criterion { test = " is missing" }
sayso.present = criterion { test = " is present" }

---- Rules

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

local function compile(self, path, text)
  local reports = {}
  local database = core.compile(reports, path, text, self.base)
  if not database then error(table.concat(reports, "\n"), 0) end
  return database, reports
end

local function drop_batch(self, batch)
  for _, rule in ipairs(batch) do
    if self.added[folded(rule.name)] == rule then self.waiting[#self.waiting + 1] = rule end
  end
  self.runtime:unmount(batch.mount)
end

-- Mounts the rules that were added since the last time, as one database. A batch takes in those
-- that are not much larger, so there are few databases, and each rule is compiled a few times.
local function flush(self)
  if not self.is_changed then return end
  local batches = self.batches
  for i = #batches, 1, -1 do
    if batches[i].is_changed or #batches[i] <= 2 * #self.waiting then
      drop_batch(self, batches[i])
      table.remove(batches, i)
    end
  end
  local batch, texts = {}, {}
  for _, rule in ipairs(self.waiting) do
    if self.added[folded(rule.name)] == rule then
      batch[#batch + 1], texts[#texts + 1], rule.batch = rule, rule.source, batch
    end
  end
  if #batch > 0 then
    local database <close> = compile(self, "lua.say", table.concat(texts))
    batch.mount = self.runtime:mount(database)
    batches[#batches + 1] = batch
  end
  self.waiting, self.is_changed = {}, false
end

local Rules = { __name = "sayso.rules" }
Rules.__index = Rules

function sayso.new(options)
  options = options or {}
  check_fields("the options", options, " seed reported capacities step_aside on_notice ")
  local self = setmetatable({ added = {}, waiting = {}, batches = {}, tests = {}, count = 0 }, Rules)
  self.dice = options.seed or 0
  self.facts = setmetatable({}, { __index = function(_, key) return self.runtime:fact(key) end })
  local function on_test(name)
    local test = self.tests[folded(name)]
    return test and not not test(self.facts)
  end
  self.runtime = core.new(self.dice, options.reported, options.capacities or {}, on_test, options.on_notice or warn,
    options.step_aside)
  return self
end

function Rules:remove(name)
  local rule = self.added[folded(name)]
  if not rule then return false end
  for _, each in ipairs(rule.calls) do self.tests[each.test] = nil end
  if rule.batch then rule.batch.is_changed = true end
  self.added[folded(name)], self.is_changed = nil, true
  return true
end

function Rules:add(given)
  check_fields("a rule", given, " name criteria response score once cooldown chance duration ")
  local rule = { name = given.name or "rule#" .. self.count + 1, response = given.response, calls = {} }
  rule.source = write_rule(rule, given)
  -- Compiled alone first, so that a mistake is reported by the call that made it.
  compile(self, "lua.say", rule.source):close()

  self:remove(rule.name)
  for _, each in ipairs(rule.calls) do
    self.tests[each.test] = function(facts) return each.call(facts[each.key], facts) end
  end
  self.added[folded(rule.name)], self.waiting[#self.waiting + 1] = rule, rule
  self.count, self.is_changed = self.count + 1, true
  return rule.name
end

---- Queries

-- The query's own Lua values, in any letter case, over the world's.
local function view_of(self, facts)
  return setmetatable({}, {
    __index = function(_, key)
      if facts[key] ~= nil then return facts[key] end
      for other, value in next, facts do
        if folded(other) == folded(key) then return value end
      end
      return self.facts[key]
    end,
  })
end

local function passes(self, match, view)
  local rule = self.added[folded(match.name)]
  if not rule then
    match.response = match.name
    return true
  end
  for _, each in ipairs(rule.calls) do
    if not each.call(view[each.key], view) then return false end
  end
  match.response = rule.response
  return true
end

local function best_first(a, b)
  if a.score ~= b.score then return a.score > b.score end
  return a.name < b.name
end

local function find(self, facts, only_best)
  flush(self)
  local candidates, view, found = self.runtime:matches(facts), view_of(self, facts or {}), {}
  table.sort(candidates, best_first)
  for _, match in ipairs(candidates) do
    if only_best and found[1] and match.score < found[1].score then break end
    if passes(self, match, view) then found[#found + 1] = match end
  end
  return found
end

function Rules:matches(facts) return find(self, facts, false) end

function Rules:query(facts)
  local ties = find(self, facts, true)
  if #ties == 0 then return nil end
  -- A generator of its own, so that the script's math.random is left alone.
  self.dice = self.dice * 6364136223846793005 + 1442695040888963407
  local winner = ties[(self.dice >> 33) % #ties + 1]
  return winner.response, winner.name, winner.score
end

---- Databases

local function mount(self, replaced, database, warnings)
  local handle = self.runtime:mount(database, replaced)
  if not self.base or handle == self.base_mount then
    self.base, self.base_mount = database, handle
  else
    database:close()
  end
  return handle, warnings or {}
end

local function read(self, path, text, replaced)
  if not text and type(path) == "string" and folded(path):find("%.saydb$") then return core.open(path) end
  local is_base = replaced and replaced == self.base_mount
  return compile(is_base and {} or self, path, text)
end

function Rules:mount(path, text) return mount(self, nil, read(self, path, text)) end

function Rules:reload(handle, path, text) return mount(self, handle or 0, read(self, path, text, handle)) end

function Rules:unmount(handle)
  self.runtime:unmount(handle)
  if handle == self.base_mount then self.base, self.base_mount = nil, nil end
end

function Rules:test(name, answer)
  if answer ~= nil and type(answer) ~= "function" then fail("a test must be a function") end
  self.tests[folded(name)] = answer
end

---- Speaking

for _, name in ipairs { "add_speaker", "find_speaker", "remove_speaker", "set_fact", "remember", "recall", "close" } do
  Rules[name] = function(self, ...) return self.runtime[name](self.runtime, ...) end
end
Rules.__close = Rules.close

for _, name in ipairs { "raise", "advance", "explain", "save", "load" } do
  Rules[name] = function(self, ...)
    flush(self)
    return self.runtime[name](self.runtime, ...)
  end
end

function Rules:end_line(ticket) self.runtime:stop_line(ticket, false) end
function Rules:cut_line(ticket) self.runtime:stop_line(ticket, true) end

function Rules:cues()
  return function()
    local cue = self.runtime:poll()
    local rule = cue and self.added[folded(cue.rule)]
    if rule then
      cue.response = rule.response
      if type(rule.response) == "string" then cue.text = rule.response end
    end
    return cue
  end
end

return sayso
