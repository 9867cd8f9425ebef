-- Compiling and mounting the rules that a script adds.
local core = ...
local folded = core.checks.folded
local batches = {}

---@class sayso.Batch
---@field [integer] sayso.Added
---@field mount? integer
---@field is_changed? boolean

---@param base any The database to build against, if any.
---@param path string
---@param text? string
---@return any database
---@return string[] warnings
function batches.compile(base, path, text)
  local reports = {}
  local database = core.compile(reports, path, text, base)
  if not database then error(table.concat(reports, "\n"), 0) end
  return database, reports
end

---@param self sayso.Rules
---@param batch sayso.Batch
local function drop(self, batch)
  self.runtime:unmount(batch.mount)
  for _, rule in ipairs(batch) do
    if self.added[folded(rule.name)] == rule then self.waiting[#self.waiting + 1] = rule end
  end
end

-- Mounts the rules that were added since the last time, as one database. A batch takes in those
-- that are not much larger, so there are few databases, and each rule is compiled a few times.
---@param self sayso.Rules
local function mount_waiting(self)
  local mounted = self.batches
  for i = #mounted, 1, -1 do
    if mounted[i].is_changed or #mounted[i] <= 2 * #self.waiting then
      drop(self, mounted[i])
      table.remove(mounted, i)
    end
  end
  local batch, texts = {}, {}
  for _, rule in ipairs(self.waiting) do
    if self.added[folded(rule.name)] == rule then
      batch[#batch + 1], texts[#texts + 1], rule.batch = rule, rule.source, batch
    end
  end
  if #batch > 0 then
    local database <close> = batches.compile(self.base, "lua.say", table.concat(texts))
    batch.mount = self.runtime:mount(database)
    mounted[#mounted + 1] = batch
  end
  self.waiting, self.is_changed = {}, false
end

-- Notices wait until the batches are in order, since a script's handler may raise an error.
---@param self sayso.Rules
function batches.flush(self)
  if self.held_notices then return end
  local notices = {}
  self.held_notices = notices
  local is_done, problem = pcall(mount_waiting, self)
  self.held_notices = nil
  for _, message in ipairs(notices) do self.on_notice(message) end
  if not is_done then error(problem, 0) end
end

return batches
