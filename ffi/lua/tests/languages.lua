local sayso, helpers = require "sayso", require "helpers"
local same, fails, said, speakers = helpers.same, helpers.fails, helpers.said, helpers.speakers
local tests = {}

helpers.write("inn.say", [[
rule Purse { concept Count  line purse "I have {coins} coins." coins={money} fill }
rule Ready { concept Ready  beat { line ready "Ready? [!] Go." }  introduce self as "the cook" }
rule Plain { concept Plain  line plain "Hm." }
quest Rats "Rats" { point Job { succeeds on Talked  journal job "A job." } }
]])
helpers.write("fr.csv", [[
Id,Text,Translation (fr),Duration,Audio
purse,I have {coins} coins.,"J'ai {coins, plural, one {# sou} other {# sous}}.",,
ready,Ready? [!] Go.,"{listener.gender, select, female {Prête} other {Prêt}} ? [!] Va.",7,fr/ready.wav
name.the cook,the cook,la cuisinière,,
quest.Rats,Rats,Les rats,,
job,A job.,Un travail.,,
]])
helpers.run("sayso build inn.say -o inn.saydb --strings fr.csv")

local function french()
  local rules = sayso.new { story = true }
  rules:mount("inn.saydb")
  rules:mount_pack("inn.fr.saylang")
  rules:set_subtitles("fr-CA")
  return rules, speakers(rules, "ilse", "mira")
end

function tests.subtitles_fall_back_on_the_source()
  local rules <close>, ilse = french()
  rules:add { criteria = { concept = "Own" }, response = "Mine." }
  local function say(concept, facts)
    rules:raise(ilse, concept, facts)
    return said(rules)
  end
  same(say("Count", { money = 1 }), "ilse: J'ai 1 sou.")
  same(say("Count", { money = 3 }), "ilse: J'ai 3 sous.")
  same(say "Plain", "ilse: Hm.")
  same(say "Own", "ilse: Mine.")
  rules:unmount_packs("inn", "de")
  same(say("Count", { money = 2 }), "ilse: J'ai 2 sous.")
  rules:unmount_packs(nil, "fr")
  same(say("Count", { money = 2 }), "ilse: I have 2 coins.")
end

function tests.a_line_is_translated_for_its_listener_and_timed_by_its_voice()
  local rules <close>, ilse, mira = french()
  rules:set_fact(mira, "gender", "female")
  rules:raise(ilse, "Ready")
  local cue = rules:cues(mira)()
  same(cue.subtitle, "Prête ? Va.")
  same(cue.text, "Ready? Go.")
  same(cue.voice, nil)
  rules:set_subtitles()
  rules:set_voice("fr")
  cue = rules:current_line(ilse, mira)
  same(cue.subtitle, "Ready? Go.")
  same(("%s %s %g"):format(cue.voice.language, cue.voice.audio, cue.voice.duration), "fr fr/ready.wav 7")
  assert(cue.voice.point_of_no_return > 0.5 and cue.voice.point_of_no_return < 1)
  fails("from 0 to 1", rules.time_line, rules, cue.ticket, 1, 2)
  rules:time_line(cue.ticket, cue.voice.duration, cue.voice.point_of_no_return)
  rules:advance(10)
  same(rules:cues()().time, 7)
end

function tests.names_titles_and_the_journal_are_translated()
  local rules <close>, ilse, mira = french()
  same(rules:known_as(ilse, mira), "ilse")
  rules:raise(ilse, "Ready")
  said(rules)
  rules:event(nil, "Talked")
  local function texts()
    return table.concat({ rules:known_as(ilse, mira), rules:quests()[1].title, rules:journal(mira)[1].text }, "|")
  end
  same(texts(), "la cuisinière|Les rats|Un travail.")
  rules:set_subtitles("de")
  same(texts(), "the cook|Rats|A job.")
end

function tests.a_line_whose_database_has_gone_has_no_words()
  local rules <close>, ilse = french()
  local mount = rules:mount("more.say", 'rule More { concept More  line more "More." }')
  rules:raise(ilse, "More")
  same(rules:cues()().subtitle, "More.")
  rules:unmount(mount)
  rules:advance(10)
  local cue = rules:cues()()
  same(cue.kind .. cue.text .. cue.subtitle, "stopped")
end

function tests.a_pack_that_cannot_be_read_is_named(rules)
  fails("absent.saylang", rules.mount_pack, rules, "absent.saylang")
  fails("inn.saydb: ", rules.mount_pack, rules, "inn.saydb")
  fails(".: ", rules.mount_pack, rules, ".")
  local file <close> = assert(io.open("inn.fr.saylang", "rb"))
  local bytes = file:read("a")
  for length = 0, #bytes - 1 do fails("cut: ", rules.mount_pack, rules, "cut", bytes:sub(1, length)) end
  rules:mount_pack("whole", bytes)
end

return tests
