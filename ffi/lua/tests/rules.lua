-- Rules, queries and speaking, as the first release had them. Programs like these must keep working.
local sayso, helpers = require "sayso", require "helpers"
local same, fails, started = helpers.same, helpers.fails, helpers.started
local tests = {}

function tests.the_most_specific_rule_gives_its_own_value(rules)
  local responses = { "text", 7, false, {}, print, coroutine.create(print), io.stdout }
  rules:add { criteria = { concept = "Ask" }, response = "fallback" }
  for i, response in ipairs(responses) do rules:add { criteria = { concept = "Ask", n = i }, response = response } end
  for i, response in ipairs(responses) do same(rules:query { concept = "ask", N = i }, response) end
  same(select(3, rules:query { concept = "Ask", n = 99, unknown = {} }), 1)
  same(#rules:matches { concept = "Ask", n = 1 }, 2)
  same(rules:query { concept = "Other" }, nil)
end

function tests.each_kind_of_criterion(rules)
  for _, case in ipairs {
    { sayso.below(0.3), 0.29, 0.3 }, { sayso.at_most(0.3), 0.3, 0.31 }, { sayso.above(-1), 0, -1 },
    { sayso.at_least(1e20), 1e20, 1e19 }, { sayso.between(1, 2), 2, 2.1 }, { 1e-20, 1e-20, 0 }, { 100, 100, 1 },
    { true, true, false }, { 0, false, 1 }, { "3", 3, "three" }, { { "axe", "saw", 4 }, "SAW", "gun" },
    { sayso.is_not { "axe", "saw" }, "never seen", "axe" }, { sayso.is_not "axe", {}, nil },
    { sayso.missing, nil, 0 }, { sayso.present, "x", nil },
  } do
    rules:add { name = "R", criteria = { x = case[1] }, response = true }
    same(rules:query { x = case[2] }, true)
    same(rules:query { x = case[3] }, nil)
  end
  rules:add { name = "R", criteria = { a = sayso.weight(2.5, 1), b = sayso.optional(1) } }
  same(select(3, rules:query { a = 1 }), 2.5)
  same(select(3, rules:query { a = 1, b = 1 }), 3.5)
end

function tests.functions_are_asked_only_when_the_rest_passes(rules)
  local calls, bag = 0, { "rope" }
  local function has_rope(value, facts)
    calls = calls + 1
    return value[1] == "rope" and facts.depth > 2
  end
  rules:add { criteria = { concept = "Climb" }, response = "no" }
  rules:add { criteria = { concept = "Climb", bag = has_rope }, response = "yes" }
  rules:set_fact(nil, "depth", 3)
  same(rules:query { concept = "Swim", bag = bag }, nil)
  same(rules:query { concept = "Climb" }, "no")
  same(calls, 0)
  same(select(3, rules:query { concept = "Climb", BAG = bag }), 2)
  same(rules:query { concept = "Climb", bag = bag, depth = 1 }, "no")
end

function tests.ties_follow_the_seed()
  local function run(seed)
    local rules <close> = sayso.new { seed = seed }
    for i = 1, 40 do rules:add { criteria = { x = 1 }, response = i } end
    local picks = {}
    for i = 1, 20 do picks[i] = rules:query { x = 1 } end
    return table.concat(picks, " ")
  end
  same(run(1), run(1))
  assert(run(1) ~= run(2))
end

function tests.text_stays_text(rules)
  for _, text in ipairs {
    'a" } rule Evil { concept any silence', "back\\slash\\n", "// comment", "{key}", "a|b", "or",
    "not", "any", "weight",
    "“curly”", "close”", "“open", "„low“", "100%", "%1", "[!]", "x=1", "日本語", " padded ", "1..2", "is", "concept ",
  } do
    local criteria = { concept = text, [text] = text, f = function() return true end }
    rules:add { name = text, criteria = criteria, response = text }
    local response, name, score = rules:query { concept = text, [text] = text, f = 1 }
    same(response, text)
    same(name, text)
    same(score, 3)
    same(rules:query { concept = text, [text] = "other", f = 1 }, nil)
  end
  fails("control code", rules.add, rules, { criteria = { x = "a\nrule B" } })
  fails("not UTF-8", rules.add, rules, { criteria = { x = "\xff" } })
end

function tests.mistakes_are_reported_and_lose_nothing(rules)
  rules:add { name = "Kept", criteria = { x = 1 }, response = "kept" }
  for part, rule in pairs {
    ['cannot have "critera"'] = { critera = {} }, ["a float can hold"] = { criteria = { x = 0 / 0 } },
    ["cannot be empty"] = { criteria = { x = {} } }, ["a key must be a string"] = { criteria = { "x" } },
    ["cannot be optional"] = { criteria = { x = sayso.optional(print) } },
    ["empty-range"] = { criteria = { x = sayso.between(2, 1) } },
  } do
    rule.name = "Kept"
    fails(part, rules.add, rules, rule)
  end
  local ilse = rules:add_speaker(1, "ilse")
  fails("already has the id 1", rules.add_speaker, rules, 1, "bram")
  fails("expected a speaker", rules.raise, rules, "ilse", "Hello")
  fails("not a table value", rules.raise, rules, ilse, "Hello", { x = {} })
  fails("cannot hold a NUL", rules.raise, rules, ilse, "a\0b")
  fails("number of seconds", rules.advance, rules, -1)
  fails("not a sayso save", rules.load, rules, ("rubbish"):rep(10))
  fails("absent.saydb", rules.mount, rules, "absent.saydb")
  fails("bad.say:1:", rules.mount, rules, "bad.say", "rool X")
  fails("not a capacity", sayso.new, { capacities = { speekers = 1 } })
  rules:remove_speaker(ilse)
  fails("no speaker with the id 1", rules.raise, rules, ilse, "Hello")
  same(rules:query { x = 1 }, "kept")
  rules:close()
  fails("closed", rules.query, rules, {})
end

function tests.queries_use_up_no_names()
  local rules <close> = sayso.new { capacities = { names = 40 } }
  rules:add { criteria = { x = sayso.present }, response = true }
  for i = 1, 500 do same(rules:query { x = "word" .. i, ["key" .. i] = i }, true) end
end

function tests.rules_come_and_go_between_queries(rules)
  local expected = {}
  math.randomseed(5)
  for step = 1, 300 do
    local n = math.random(60)
    if math.random(4) == 1 then
      same(rules:remove("r" .. n), expected[n] ~= nil)
      expected[n] = nil
    else
      rules:add { name = "R" .. n, criteria = { n = n }, response = step }
      expected[n] = step
    end
    if math.random(2) == 1 then
      n = math.random(60)
      same(#rules:matches { n = n }, expected[n] and 1 or 0)
      same(rules:query { n = n }, expected[n])
    end
  end
  assert(#rules.batches <= 7)
end

local SCRIPT = [[
test IsBrave
memory boasts default 0
rule Boast { concept Boast
  criteria IsBrave
  line boast_01 "I fear nothing." sound="boast.wav" at={rival} then {rival} Scoff
  remember boasts+=1 }
]]

function tests.script_rules_answer_compiled_ones(rules)
  rules:mount("boast.say", SCRIPT)
  local ilse, bram = rules:add_speaker(1, "ilse"), rules:add_speaker(2, "bram")
  local reply = {}
  local function is_ilse(name) return name == "ilse" end
  rules:add { criteria = { concept = "Scoff", from = is_ilse }, response = reply, once = true }
  rules:test("IsBrave", function(facts) return facts.courage == 3 end)
  same(rules:raise(ilse, "Boast", { rival = bram }), "silence")
  rules:set_fact(ilse, "courage", 3)
  assert(rules:explain(ilse, "Boast"):find("boast_01"))
  same(rules:raise(ilse, "Boast", { rival = bram }), "spoken")
  local save = rules:save()
  for _ = 1, 2 do
    local cues = started(rules)
    same(cues[1].text, "I fear nothing.")
    same(cues[1].payload.sound, "boast.wav")
    same(cues[1].payload.at, bram)
    same(cues[2].speaker, rules:find_speaker(2))
    same(cues[2].response, reply)
    same(rules:load(save), "")
  end
  same(rules:recall(ilse, "boasts"), 1)
  started(rules)
  rules:raise(ilse, "Boast", { rival = bram })
  same(#started(rules), 1)
  rules:remember(nil, "world.mood", "sour", 5)
  same(rules:recall(nil, "world.mood"), "sour")
  rules:advance(6)
  same(rules:recall(nil, "world.mood"), nil)
end

function tests.databases_reload_and_lines_are_reported()
  local notices = {}
  local rules <close> = sayso.new { reported = true, on_notice = function(text) notices[#notices + 1] = text end }
  local ilse, mount = rules:add_speaker(1, "ilse"), rules:mount("boast.say", SCRIPT)
  rules:raise(ilse, "Boast")
  assert(notices[1]:find("IsBrave"))
  rules:reload(mount, "boast.say", 'rule Boast { concept Boast\n line boast_01 "Well..." }')
  same(rules:query { concept = "Boast" }, "Boast")
  for method, reason in pairs { end_line = "ended", cut_line = "cut" } do
    rules:raise(ilse, "Boast")
    rules[method](rules, started(rules)[1].ticket)
    same(rules:cues()().reason, reason)
  end
  rules:unmount(mount)
  same(rules:query { concept = "Boast" }, nil)
end

-- Had any of these jumped over sayso's frames, the runtime would refuse every later call.
function tests.errors_in_callbacks_come_out_of_the_call(rules)
  local ilse, thrown, mischief = rules:add_speaker(1, "ilse"), {}, nil
  rules:add { criteria = { concept = "Try", who = function() return mischief() end }, response = "done" }
  local function try() return rules:raise(ilse, "Try") end
  mischief = function() error(thrown) end
  same(select(2, pcall(try)), thrown)
  for part, each in pairs {
    ["inside one of their callbacks"] = try, ["cannot be used"] = function() rules:close() end,
    ["attempt to yield"] = coroutine.yield, ["stack overflow"] = function() return 1 + mischief() end,
  } do
    mischief = each
    fails(part, coroutine.wrap(try))
  end
  mischief = function() return collectgarbage() end
  same(coroutine.wrap(try)(), "spoken")
  same(started(rules)[1].text, "done")
end

return tests
