-- What the tests share.
local function same(found, expected)
  if found ~= expected then error(("expected %s, found %s"):format(tostring(expected), tostring(found)), 2) end
end

local function fails(part, ...)
  local passed, message = pcall(...)
  if passed or not tostring(message):find(part, 1, true) then
    error(("expected an error with %q, found %s"):format(part, passed and "none" or message), 2)
  end
end

local function started(rules)
  local cues = {}
  rules:advance(30)
  for cue in rules:cues() do
    if cue.kind == "started" then cues[#cues + 1] = cue end
  end
  return cues
end

-- Who started which line in the next 30 seconds.
local function said(rules)
  local parts = {}
  for i, cue in ipairs(started(rules)) do parts[i] = ("%s: %s"):format(cue.speaker, cue.subtitle) end
  return table.concat(parts, " ")
end

local function speakers(rules, ...)
  local added = {}
  for id, name in ipairs { ... } do added[id] = rules:add_speaker(id, name) end
  return table.unpack(added)
end

local function write(path, bytes)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(bytes))
end

-- Runs a command that must succeed, and gives all that it prints.
local function run(command)
  local pipe = assert(io.popen(command .. " 2>&1"))
  local printed = pipe:read("a")
  assert(pipe:close(), printed)
  return printed
end

return { same = same, fails = fails, started = started, said = said, speakers = speakers, write = write, run = run }
