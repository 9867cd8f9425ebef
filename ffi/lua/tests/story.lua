-- Quests and the director.
local sayso, helpers = require "sayso", require "helpers"
local same, fails, said, speakers = helpers.same, helpers.fails, helpers.said, helpers.speakers
local tests = {}

local RATS = [[
quest Rats "The Cellar" {
    point Job { succeeds on Talked with=cook  journal rats_job "Two rats." }
    point Hunt { subquest Hunt }
    if failed journal rats_failed "No cook."
}
quest Hunt {
    point Kill { succeeds on Killed victim=rat  times 2  fails on Killed victim=cook }
}
rule Praise { concept QuestSucceeded  criteria quest=Rats who=mira quest.causedBy=player  line praise "Well done." }
]]

local function brief(points)
  local parts = {}
  for i, it in ipairs(points) do parts[i] = ("%s.%s %s"):format(it.quest, it.point or "", it.status) end
  return table.concat(parts, ", ")
end

function tests.a_quest_moves_on_and_is_talked_about_and_saved()
  local rules <close> = sayso.new { story = true }
  rules:mount("rats.say", RATS)
  local player = speakers(rules, "player", "mira")
  rules:add { criteria = { ["quest.Rats"] = "waiting" }, response = "not yet" }
  same(rules:query {}, "not yet")
  local before = rules:save()
  same(brief(rules:event(player, "Talked", { with = "cook" })):match("Rats%.Job %a+"), "Rats.Job succeeded")
  same(rules:query {}, nil)
  same(#rules:event(nil, "Sneezed"), 0)
  local change = rules:event(nil, "Killed", { victim = "rat" })[1]
  same(("%s %d of %d"):format(change.point, change.count, change.times), "Kill 1 of 2")
  same(brief(rules:quest("rats").points), "Rats.Job succeeded, Rats.Hunt enabled")
  same(rules:quest("Rats").points[2].subquest, "Hunt")
  same(rules:quest("Rats").title, "The Cellar")
  same(rules:quest("Hunt").parent, "Rats")
  same(#rules:quests(), 2)
  assert(rules:explain_quest("Hunt"):find("1 of 2"))
  same(rules:quest("Mice"), nil)
  same(rules:explain_quest("Mice"), nil)

  local midway = rules:save()
  rules:event(player, "Killed", { victim = "rat" })
  same(said(rules), "mira: Well done.")
  rules:load(midway)
  rules:advance(3)
  rules:event(nil, "Killed", { victim = "cook" })
  same(rules:quest("Rats").status, "failed")
  local first, last = table.unpack(rules:journal())
  same(("%s %s %s %s"):format(first.name, first.text, first.point, first.status), "rats_job Two rats. Job succeeded")
  same(("%s %s %s %g"):format(last.quest, last.point, last.status, last.time), "Rats nil failed 3")
  rules:load(before)
  same(#rules:journal(), 0)
end

function tests.quests_come_and_go_with_their_databases()
  local rules <close> = sayso.new { story = true }
  same(#rules:quests(), 0)
  local mount = rules:mount("rats.say", RATS)
  rules:event(nil, "Talked", { with = "cook" })
  rules:reload(mount, "rats.say", (RATS:gsub("The Cellar", "The Attic")))
  same(rules:quest("Rats").title, "The Attic")
  rules:unmount(mount)
  same(rules:quest("Rats"), nil)
  rules:mount("rats.say", RATS)
  same(rules:quest("Rats").status, "active")
end

function tests.without_the_option_there_is_no_story_and_its_saves_still_load(rules)
  rules:mount("rats.say", RATS)
  rules:add { criteria = { ["quest.Rats"] = sayso.missing }, response = "none" }
  same(rules:query {}, "none")
  fails("story = true", rules.event, rules, nil, "Talked")
  local later <close> = sayso.new { story = true }
  later:mount("rats.say", RATS)
  later:event(nil, "Talked", { with = "cook" })
  later:load(rules:save())
  later:advance(1)
  same(later:quest("Rats").status, "waiting")
end

function tests.a_story_that_lacks_room_says_so_and_goes_on()
  local rules <close> = sayso.new { story = true, capacities = { world_facts = 1 } }
  rules:mount("rats.say", RATS)
  rules:set_fact(nil, "weather", "wet")
  rules:add { criteria = { ["quest.Rats"] = "active" }, response = "on" }
  fails("world_facts", rules.quests, rules)
  rules:set_fact(nil, "weather", nil)
  rules:event(nil, "Talked", { with = "cook" })
  same(rules:query {}, "on")
end

local TOWN = [[
director {
    wanderers Drowned density 25
    no mobs
    no bosses
    special Gull every 5..5 most 1 anywhere
    cache Weapons 1..1
}
rule Breather { concept DirectorPhase  criteria phase=Relax  line relax "Phew." }
]]

local function street()
  local level = { start = 0, exit = 9, links = {}, areas = { { id = 2, safe = true }, { id = 3, height = 6 } } }
  for i = 1, 9 do level.links[i] = { from = i - 1, to = i, length = 12 } end
  level.caches = { { spot = 77, area = 3, kind = "Weapons" } }
  return level
end

-- Plays so many seconds, and gives the spawns by role.
local function play(rules, seconds)
  local spawns = { wanderer = {}, special = {}, cache = {}, mob = {} }
  for _ = 1, seconds do
    rules:advance(1)
    for _, spawn in ipairs(rules:spawns()) do table.insert(spawns[spawn.role], spawn) end
  end
  return spawns
end

function tests.the_director_populates_and_paces_a_level()
  local rules <close> = sayso.new { story = true }
  rules:mount("town.say", TOWN)
  speakers(rules, "mira")
  same(rules:director(), nil)
  same(#rules:spawns(), 0)
  rules:start_director(street(), { 1, -2 })
  rules:set_in_sight { 0, 1 }
  local spawns = play(rules, 20)
  same(("%s %d %d"):format(spawns.cache[1].kind, spawns.cache[1].spot, spawns.cache[1].area), "Weapons 77 3")
  assert(#spawns.wanderer > 0)
  for _, spawn in ipairs(spawns.wanderer) do
    assert(spawn.area > 2 and spawn.count > 0 and spawn.side == "ahead" and spawn.despawn == false and not spawn.spot)
  end
  same(#spawns.special, 1)
  rules:report_gone(spawns.special[1])
  same(#play(rules, 20).special, 1)

  rules:report_player(-2, "left")
  rules:report_player(1, "moved", 3)
  rules:report_player(1, "hurt", 45)
  play(rules, 1)
  rules:load(rules:save())
  local state = rules:director()
  same(("%s %d %d %d"):format(state.phase, state.intensity, state.progress, state.players), "SustainPeak 90 33 1")
  play(rules, 15)
  same(said(rules), "mira: Phew.")
  rules:stop_director()
  same(rules:director(), nil)
end

function tests.a_frame_that_stops_short_does_not_repeat_its_spawns()
  local rules <close> = sayso.new { story = true, capacities = { cues = 4 } }
  rules:mount("town.say", TOWN .. 'rule Echo { concept Echo  line echo "Ho." then self Echo }')
  rules:start_director(street(), { 1 })
  same(#play(rules, 1).cache, 1)
  rules:raise(speakers(rules, "mira"), "Echo")
  fails("cues", rules.advance, rules, 60)
  for _, spawn in ipairs(rules:spawns()) do assert(spawn.role ~= "cache") end
end

function tests.mistakes_in_a_level_or_a_report_are_named()
  local rules <close> = sayso.new { story = true }
  fails("not been started", rules.report_player, rules, 1, "left")
  for part, change in pairs {
    ['cannot have "exits"'] = { exits = 1 }, ["start must be a whole number"] = { start = -1 },
    ['cannot have "save"'] = { areas = { { id = 1, save = true } } }, ["links must be a list"] = { links = 3 },
    ["from must be"] = { links = { { to = 1 } } }, ['a table with "spot"'] = { caches = { 1 } },
    ["length must be"] = { links = { { from = 0, to = 9 } } }, ["44"] = { areas = { { id = 44 } } },
  } do
    local level = street()
    for key, value in pairs(change) do level[key] = value end
    fails(part, rules.start_director, rules, level, { 1 })
  end
  fails("integer id", rules.start_director, rules, street(), { "mira" })
  rules:start_director(street(), { 1 })
  fails("cannot be hit, only: joined left", rules.report_player, rules, 1, "hit")
  fails("an amount must be", rules.report_player, rules, 1, "hurt")
  fails("no such area", rules.report_player, rules, 1, "moved", 50)
  fails("no such player", rules.report_player, rules, 2, "engaged")
end

return tests
