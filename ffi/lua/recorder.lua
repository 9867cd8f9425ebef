-- Handing a log, and the databases that it names, to a script's functions.

---@class sayso.Recorder
---@field runtime any
---@field on_log fun(bytes: string)
---@field on_database? fun(file_name: string, bytes: string)
---@field known table<integer, true> The checksums of the databases that have been handed over.
---@field is_behind boolean A database may have been mounted since then.
---@field is_busy? boolean
---@field is_stopped? boolean
local Recorder = {}
Recorder.__index = Recorder

---@param runtime any
---@param on_log fun(bytes: string)
---@param on_database? fun(file_name: string, bytes: string)
---@return sayso.Recorder
function Recorder.start(runtime, on_log, on_database)
  local self = { runtime = runtime, on_log = on_log, on_database = on_database, known = {}, is_behind = true }
  runtime:start_recording()
  return setmetatable(self, Recorder)
end

---@param self sayso.Recorder
local function hand_over(self)
  local bytes = self.runtime:take_log()
  if not bytes then return end
  local databases = self.is_behind and self.on_database and self.runtime:databases(self.known) or {}
  self.is_behind = false
  for checksum, database in pairs(databases) do
    self.known[checksum] = true
    self.on_database(("%016x.saydb"):format(checksum), database)
  end
  self.on_log(bytes)
end

-- Each method holds the recorder in a <close> variable, so that even a call that fails is handed
-- over. A log with a hole in it would not replay, so an error here ends it.
function Recorder:__close()
  if self.is_busy or self.is_stopped then return end
  self.is_busy = true
  local is_done, problem = pcall(hand_over, self)
  self.is_busy = false
  if not is_done then
    self.is_stopped = true
    pcall(self.runtime.stop_recording, self.runtime)
    error(problem, 0)
  end
end

function Recorder:stop()
  if self.is_stopped then return end
  self.runtime:stop_recording()
  self:__close()
  self.is_stopped = true
end

return Recorder
