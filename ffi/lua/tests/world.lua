-- Positions, conversations, stimuli, and memory for each value.
local sayso, helpers = require "sayso", require "helpers"
local same, fails, said, speakers = helpers.same, helpers.fails, helpers.said, helpers.speakers
local tests = {}

local CALL = [[
rule Call { concept Call  line call_01 "Anyone?" then all Answer }
rule Answer { concept Answer  line answer_01 "Here." }
]]

local function hearers(rules, speaker)
  local names = {}
  for i, listener in ipairs(rules:listeners(speaker)) do names[i] = listener.name end
  return table.concat(names, " ")
end

function tests.positions_and_places_decide_who_hears()
  local rules <close> = sayso.new { earshot = 10 }
  rules:mount("call.say", CALL)
  local ilse, bram, odo = speakers(rules, "ilse", "bram", "odo")
  rules:set_position(ilse, 0, 0)
  rules:set_position(bram, 6, 0, 7.9)
  rules:set_position(odo, 6, 0, 8.1)
  rules:raise(ilse, "Call")
  same(said(rules), "ilse: Anyone? bram: Here.")
  rules:set_position(odo)
  same(hearers(rules, ilse), "bram odo")
  rules:set_place(bram, "cellar")
  same(hearers(rules, ilse), "odo")
  rules:add { criteria = { concept = "Where", place = "cellar" }, response = "Below." }
  rules:raise(bram, "Where")
  same(said(rules), "bram: Below.")
  rules:set_place(bram)
  same(hearers(rules, ilse), "bram odo")

  fails("y must be a number", rules.set_position, rules, ilse, 1)
  fails("x must be a number", rules.set_position, rules, ilse, 0 / 0, 1)
  fails("z must be a number", rules.set_position, rules, ilse, 1, 1, 1e39)
  fails("earshot must be a number", sayso.new, { earshot = "far" })
  fails("earshot", sayso.new, { earshot = -1 })
  sayso.new { earshot = math.huge }:close()
end

function tests.a_conversation_is_private_until_it_or_its_scene_ends(rules)
  rules:mount("call.say", CALL)
  local ilse, bram, odo = speakers(rules, "ilse", "bram", "odo")
  rules:set_place(odo, "abroad")
  local phone = rules:begin_conversation("Phone", { ilse, odo })
  rules:load(rules:save())
  same(rules:conversation(odo), phone)
  same(select(2, rules:conversation(odo)), "Phone")
  same(rules:conversation(bram), nil)
  rules:raise(ilse, "Call")
  same(said(rules), "ilse: Anyone? odo: Here.")
  rules:end_conversation(phone)
  same(hearers(rules, ilse), "bram")
  fails("conversation", rules.end_conversation, rules, phone)

  rules:add { criteria = { concept = "Busy", ["scene.Office"] = 1, conversation = "Phone" }, response = "Shh." }
  rules:open_scene("Office")
  rules:begin_conversation("Phone", { ilse, odo }, "Office")
  same(rules:raise(ilse, "Busy"), "spoken")
  rules:close_scene("Office")
  same(rules:conversation(ilse), nil)

  fails("must be a list, not a nil", rules.begin_conversation, rules, "Phone")
  fails("no holes and no other keys", rules.begin_conversation, rules, "Phone", ilse)
  fails("expected a speaker", rules.begin_conversation, rules, "Phone", { ilse, "odo" })
end

function tests.a_stimulus_reaches_its_perceivers_at_a_safe_moment(rules)
  rules:mount("bang.say", "concept Bang { hold 100 }")
  rules:add { criteria = { concept = "Bang", loud = true }, response = "Eek." }
  local ilse, bram = speakers(rules, "ilse", "bram", "odo")
  rules:stimulate({ ilse, bram }, "Bang", { loud = true })
  same(said(rules), "")
  rules:report_safe_moment(bram)
  same(said(rules), "bram: Eek.")
  rules:advance(60)
  same(said(rules), "ilse: Eek.")
end

function tests.an_interrupted_beat_resumes_unless_it_is_abandoned_or_past_its_point()
  local rules <close> = sayso.new { on_notice = function() end }
  rules:mount("tale.say", 'rule Tale { concept Tale  beat {\nline a "A, b, [!] c."\nline b "D." } }')
  local ilse = speakers(rules, "ilse")
  local function after_a_cut(before, after)
    rules:raise(ilse, "Tale")
    local ticket = rules:current_line(ilse).ticket
    before(ticket)
    rules:advance(0.5)
    for _ in rules:cues() do end
    rules:cut_line(ticket)
    after()
    return said(rules)
  end
  local function nothing() end
  same(after_a_cut(nothing, nothing), "ilse: A, b, c. ilse: D.")
  same(after_a_cut(nothing, function() rules:abandon_talk(ilse) end), "")
  same(after_a_cut(function(ticket) rules:time_line(ticket, nil, 0.1) end, nothing), "")
  same(rules:current_line(ilse), nil)
end

function tests.memory_for_each_value_is_shared_with_rules()
  local rules <close> = sayso.new { capacities = { names = 40 } }
  rules:mount("trust.say", [[
    memory trust default 0
    rule Warm { concept Hello  criteria trust for from>=2  line warm "Friend!"  remember trust for from+=1 }
  ]])
  local ilse, guard, namesake = speakers(rules, "ilse", "guard", "guard")
  rules:remember_for(ilse, "trust", guard, 2)
  same(rules:raise(ilse, "Hello", { from = namesake }), "silence")
  same(rules:raise(ilse, "Hello", { from = guard }), "spoken")
  same(rules:recall_for(ilse, "trust", guard), 3)
  same(rules:recall_for(ilse, "trust", namesake), nil)
  same(rules:recall(ilse, "trust"), nil)

  rules:remember_for(nil, "world.losses", "red", "heavy", 5)
  rules:remember_for(nil, "world.losses", 7, guard)
  same(rules:recall_for(nil, "world.losses", "RED"), "heavy")
  rules:advance(6)
  same(rules:recall_for(nil, "world.losses", "red"), nil)
  same(rules:recall_for(nil, "world.losses", "7"), guard)
  rules:remember_for(nil, "world.losses", 7, nil)
  same(rules:recall_for(nil, "world.losses", 7), nil)
  for i = 1, 100 do same(rules:recall_for(ilse, "trust", "stranger" .. i), nil) end
end

return tests
