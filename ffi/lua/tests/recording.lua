local sayso, helpers = require "sayso", require "helpers"
local same, fails, said, speakers = helpers.same, helpers.fails, helpers.said, helpers.speakers
local tests = {}

-- Gives a function that replays what has been handed over so far.
local function record(rules)
  local chunks, files = {}, {}
  rules:start_recording(function(bytes) chunks[#chunks + 1] = bytes end, function(name, bytes)
    assert(not table.concat(files):find(name, 1, true))
    helpers.write(name, bytes)
    files[#files + 1] = name
  end)
  return function()
    helpers.write("test.saylog", table.concat(chunks))
    return helpers.run("sayso replay test.saylog " .. table.concat(files, " "))
  end
end

local function has(text, ...)
  for _, part in ipairs { ... } do assert(text:find(part, 1, true), text) end
end

function tests.a_log_replays_through_added_rules_functions_and_errors()
  local rules <close> = sayso.new { story = true }
  local mount = rules:mount("a.say", 'rule Hi { concept Hi  line hi "Hi." then any Reply }')
  local ilse = speakers(rules, "ilse", "bram")
  local replay = record(rules)
  for i = 1, 6 do
    rules:add { name = "R" .. i, criteria = { concept = "Reply", who = function() return true end }, score = i }
    rules:raise(ilse, "Hi")
    same(#helpers.started(rules), 2)
  end
  rules:reload(mount, "a.say", 'quest Q { point P { succeeds on Won } }\nrule Won { concept QuestBegan line w "Won." }')
  rules:event(nil, "Won")
  said(rules)
  rules:add { criteria = { concept = "Try", who = function() error("oops") end } }
  rules:add { name = "Last", criteria = { concept = "Try" } }
  fails("oops", rules.raise, rules, ilse, "Try")
  has(replay(), " exactly, ", "R1", "R6", "Won.", "Last")
end

function tests.stopping_closing_or_starting_again_ends_a_log()
  for _, finish in ipairs { "stop_recording", "close", "start_recording" } do
    local rules <close> = sayso.new()
    rules:add { name = "Hi", criteria = { concept = "Hi" } }
    local ilse, replay = speakers(rules, "ilse"), record(rules)
    rules:raise(ilse, "Hi")
    rules[finish](rules, function() end)
    local before = replay()
    has(before, " exactly, ", "Hi")
    pcall(said, rules)
    pcall(rules.raise, rules, ilse, "Hi")
    same(replay(), before)
  end
end

function tests.an_error_in_the_sink_ends_the_log_and_not_the_game(rules)
  rules:add { criteria = { concept = "Hi" }, response = "Hi." }
  local ilse, calls = speakers(rules, "ilse"), 0
  rules:start_recording(function()
    calls = calls + 1
    assert(calls < 2, "the disk is full")
  end)
  fails("the disk is full", rules.raise, rules, ilse, "Hi")
  same(said(rules), "ilse: Hi.")
  same(calls, 2)
  fails("takes a function", rules.start_recording, rules, "game.saylog")
end

return tests
