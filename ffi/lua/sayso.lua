-- The public half of the Lua module, documented in docs/lua.md. A rule that a script adds is
-- written out as .say and compiled, and its functions and response are kept here under its name.
local core = ...
local fail, folded, check_fields = core.checks.fail, core.checks.folded, core.checks.fields
local compile, write_rule = core.batches.compile, core.criteria.write_rule

local sayso = core.criteria.public
sayso.version = core.version

function core.Speaker.__eq(a, b) return getmetatable(a) == getmetatable(b) and a.id == b.id end
function core.Speaker.__tostring(speaker) return speaker.name end

---@class sayso.Speaker
---@field id integer
---@field name string

---@class sayso.Options
---@field seed? integer
---@field reported? boolean
---@field capacities? table<string, integer>
---@field step_aside? boolean
---@field earshot? number
---@field story? boolean
---@field on_notice? fun(message: string)

---@class sayso.Rules
---@field runtime any The C half.
---@field seed integer
---@field dice integer
---@field count integer How many rules have ever been added.
---@field added table<string, sayso.Added>
---@field waiting sayso.Added[] Those that are in no batch.
---@field batches sayso.Batch[]
---@field is_changed? boolean The batches are out of date.
---@field tests table<string, function>
---@field facts table
---@field base any
---@field base_mount? integer
---@field has_story boolean
---@field is_story_behind boolean
---@field on_notice fun(message: string)
---@field held_notices? string[]
---@field recorder? sayso.Recorder
local Rules = { __name = "sayso.rules" }
Rules.__index = Rules

-- `warn` is off unless the program has turned it on, and nothing tells whether it has.
---@return fun(message: string)
local function default_on_notice()
  local shown, count, warn = {}, 0, warn
  return function(message)
    if not shown[message] then
      if count == 1000 then shown, count = {}, 0 end
      shown[message], count = true, count + 1
      core.show(message)
    end
    if warn then warn(message) end
  end
end

---@param options? sayso.Options
---@return sayso.Rules
function sayso.new(options)
  options = options or {}
  check_fields("the options", options, " seed reported capacities step_aside earshot story on_notice ")
  local self = setmetatable({ added = {}, waiting = {}, batches = {}, tests = {}, count = 0 }, Rules)
  self.seed, self.dice = options.seed or 0, options.seed or 0
  self.has_story, self.is_story_behind = not not options.story, true
  self.on_notice = options.on_notice or default_on_notice()
  self.facts = setmetatable({}, { __index = function(_, key) return self.runtime:fact(key) end })
  local function on_test(name)
    local test = self.tests[folded(name)]
    return test and not not test(self.facts)
  end
  local function on_notice(message)
    if self.held_notices then table.insert(self.held_notices, message) else self.on_notice(message) end
  end
  self.runtime = core.new(self.seed, options.reported, options.capacities or {}, on_test, on_notice,
    options.step_aside, options.earshot)
  return self
end

---@param self sayso.Rules
local function note_mounts(self)
  self.is_story_behind = true
  if self.recorder then self.recorder.is_behind = true end
end

-- Brings the runtime up to date with what has been added and mounted.
---@param self sayso.Rules
local function flush(self)
  if self.is_changed then
    note_mounts(self)
    core.batches.flush(self)
  end
  if self.has_story and self.is_story_behind then
    self.is_story_behind = false
    self.runtime:sync_story()
  end
end

---- Rules

---@param name string
---@return boolean
function Rules:remove(name)
  local rule = self.added[folded(name)]
  if not rule then return false end
  for _, each in ipairs(rule.calls) do self.tests[each.test] = nil end
  if rule.batch then rule.batch.is_changed = true end
  self.added[folded(name)], self.is_changed = nil, true
  return true
end

---@param given sayso.Rule
---@return string name
function Rules:add(given)
  check_fields("a rule", given, " name criteria response score once cooldown chance duration ")
  local rule = { name = given.name or ("rule#" .. self.count + 1), response = given.response, calls = {} }
  rule.source = write_rule(rule, given)
  -- Compiled alone first, so that a mistake is reported by the call that made it.
  compile(self.base, "lua.say", rule.source):close()

  self:remove(rule.name)
  for _, each in ipairs(rule.calls) do
    self.tests[each.test] = function(facts) return each.call(facts[each.key], facts) end
  end
  self.added[folded(rule.name)], self.waiting[#self.waiting + 1] = rule, rule
  self.count, self.is_changed = self.count + 1, true
  return rule.name
end

---- Queries

---@alias sayso.Match { name: string, score: number, response: any }

-- The query's own Lua values, in any letter case, over the world's.
---@param self sayso.Rules
---@param facts table
---@return table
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

---@param self sayso.Rules
---@param match sayso.Match
---@param view table
---@return boolean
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

---@param a sayso.Match
---@param b sayso.Match
local function best_first(a, b)
  if a.score ~= b.score then return a.score > b.score end
  return core.precedes(a.name, b.name)
end

---@param self sayso.Rules
---@param facts? table
---@param only_best boolean
---@return sayso.Match[]
local function find(self, facts, only_best)
  local _ <close> = self.recorder
  flush(self)
  local candidates, view, found = self.runtime:matches(facts), view_of(self, facts or {}), {}
  table.sort(candidates, best_first)
  for _, match in ipairs(candidates) do
    if only_best and found[1] and match.score < found[1].score then break end
    if passes(self, match, view) then found[#found + 1] = match end
  end
  return found
end

---@param facts? table
function Rules:matches(facts) return find(self, facts, false) end

---@param facts? table
---@return any response
---@return string? name
---@return number? score
function Rules:query(facts)
  local ties = find(self, facts, true)
  if #ties == 0 then return nil end
  -- A generator of its own, so that the script's math.random is left alone.
  self.dice = self.dice * 6364136223846793005 + 1442695040888963407
  local winner = ties[(self.dice >> 33) % #ties + 1]
  return winner.response, winner.name, winner.score
end

---- Databases

---@param self sayso.Rules
---@param database any
---@param handle? integer
local function set_base(self, database, handle)
  if self.base then self.base:close() end
  self.base, self.base_mount = database, handle
end

---@param self sayso.Rules
---@param replaced? integer
---@param path string
---@param text? string
---@return integer mount
---@return string[] warnings
local function mount(self, replaced, path, text)
  local _ <close> = self.recorder
  local database, warnings
  if not text and type(path) == "string" and folded(path):find("%.saydb$") then
    database, warnings = core.open(path), {}
  else
    local is_base = replaced and replaced == self.base_mount
    database, warnings = compile(not is_base and self.base or nil, path, text)
  end
  note_mounts(self)
  local is_mounted, handle = pcall(self.runtime.mount, self.runtime, database, replaced)
  if is_mounted and (not self.base or handle == self.base_mount) then
    set_base(self, database, handle)
  else
    database:close()
  end
  if not is_mounted then error(handle, 0) end
  return handle, warnings
end

---@param path string
---@param text? string
function Rules:mount(path, text) return mount(self, nil, path, text) end

---@param handle integer
---@param path string
---@param text? string
function Rules:reload(handle, path, text) return mount(self, handle or 0, path, text) end

---@param handle integer
function Rules:unmount(handle)
  local _ <close> = self.recorder
  note_mounts(self)
  self.runtime:unmount(handle)
  if handle == self.base_mount then set_base(self, nil, nil) end
end

---@param path string
---@param bytes? string
function Rules:mount_pack(path, bytes)
  if type(path) ~= "string" then fail("a path must be a string, not a %s value", type(path)) end
  local problem
  if not bytes then
    local file <close>, cause = io.open(path, "rb")
    if not file then error(cause, 0) end
    bytes, problem = file:read("a")
  end
  local is_mounted = false
  if bytes then is_mounted, problem = pcall(self.runtime.mount_pack, self.runtime, bytes) end
  if not is_mounted then fail("%s: %s", path, problem) end
end

---@param name string
---@param answer? fun(facts: table): any
function Rules:test(name, answer)
  if answer ~= nil and type(answer) ~= "function" then fail("a test must be a function") end
  self.tests[folded(name)] = answer
end

---- Speaking

---@param self sayso.Rules
local function flush_story(self)
  if not self.has_story then fail("these rules have no story: make them with sayso.new { story = true }") end
  flush(self)
end

-- Makes methods of the C half's, each after `prepare`.
---@param names string
---@param prepare? fun(self: sayso.Rules)
local function forward(names, prepare)
  local methods = Rules --[[@as table<string, any>]]
  for name in names:gmatch("[a-z_]+") do
    methods[name] = function(self, ...)
      local _ <close> = self.recorder
      if prepare then prepare(self) end
      return self.runtime[name](self.runtime, ...)
    end
  end
end

forward [[
  add_speaker find_speaker remove_speaker set_position set_place listeners known_as
  set_fact remember recall remember_for recall_for end_line cut_line time_line
  begin_conversation end_conversation conversation open_scene close_scene report_safe_moment abandon_talk
  unmount_packs set_subtitles set_voice
]]
forward("raise stimulate explain save load", flush)
forward([[
  event quest quests explain_quest journal
  stop_director report_player report_gone set_in_sight spawns director
]], flush_story)

---@param seconds number
function Rules:advance(seconds)
  local _ <close> = self.recorder
  flush(self)
  self.runtime:advance(seconds, self.has_story)
end

---@param level sayso.Level
---@param players integer[]
---@param seed? integer
function Rules:start_director(level, players, seed)
  local _ <close> = self.recorder
  flush_story(self)
  self.runtime:start_director(core.level.completed(level), players, seed or self.seed)
end

---@param self sayso.Rules
---@param cue? table
---@return table?
local function with_response(self, cue)
  local rule = cue and self.added[folded(cue.rule)]
  if cue and rule then
    cue.response = rule.response
    if type(rule.response) == "string" then cue.text, cue.subtitle = rule.response, rule.response end
  end
  return cue
end

---@param listener? sayso.Speaker
---@return fun(): table?
function Rules:cues(listener)
  return function()
    local _ <close> = self.recorder
    return with_response(self, self.runtime:poll(listener))
  end
end

---@param speaker sayso.Speaker
---@param listener? sayso.Speaker
---@return table?
function Rules:current_line(speaker, listener)
  return with_response(self, self.runtime:current_line(speaker, listener))
end

---- Recording

---@param on_log fun(bytes: string)
---@param on_database? fun(file_name: string, bytes: string)
function Rules:start_recording(on_log, on_database)
  if type(on_log) ~= "function" or on_database ~= nil and type(on_database) ~= "function" then
    fail("start_recording takes a function for the log, and perhaps one for the databases")
  end
  self:stop_recording()
  flush(self)
  self.recorder = core.recorder.start(self.runtime, on_log, on_database)
  local _ <close> = self.recorder
end

function Rules:stop_recording()
  if self.recorder then self.recorder:stop() end
  self.recorder = nil
end

function Rules:close()
  local is_stopped, problem = pcall(self.stop_recording, self)
  self.runtime:close()
  set_base(self, nil, nil)
  if not is_stopped then error(problem, 0) end
end
Rules.__close = Rules.close

return sayso
