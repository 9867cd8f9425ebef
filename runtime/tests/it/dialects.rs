//! How Mapbase's and Source 2's scripts are spoken.

use crate::stage::{Stage, build, build_with, config, seconds, seeded};
use proptest::prelude::*;
use sayso::{Capacity, Config, Database, Error, LineEnds, Outcome, Request};
use sayso_compiler::{Dialect, Options};

fn options(dialect: Dialect) -> Options {
    let mut options = Options::default();
    options.dialect = Some(dialect);
    options
}

fn database(dialect: Dialect, script: &str) -> Database {
    let start = "criterion Go concept go required; criterion Reply concept reply required;
        response X { scene x; };";
    build_with("game.txt", &format!("{start}{script}"), &options(dialect))
}

fn mapbase(script: &str) -> Stage {
    Stage::new(database(Dialect::Mapbase, script), config(|_| ()))
}

fn source2(script: &str) -> Stage {
    Stage::new(database(Dialect::Source2, script), config(|_| ()))
}

fn remember(stage: &mut Stage, owner: &str, fact: &str) {
    let fact = stage.facts(fact)[0];
    stage.runtime.remember(stage.owner(owner), fact, None).unwrap();
}

#[test]
fn a_written_value_that_starts_with_an_operator_is_arithmetic() {
    let cases = [
        ("+2", "9"),
        ("++2", "9"),
        ("-9", "-2"),
        ("--9", "-2"),
        ("*2.9", "14"),
        ("**-1", "-7"),
        ("/2", "3"),
        ("/=-2", "-3"),
        ("/0", "0"),
        ("!x", "0"),
        ("+cat", "7"),
        ("++", "++"),
        ("/=", "/="),
        ("5", "5"),
    ];
    for (value, stored) in cases {
        let mut stage =
            mapbase(&format!("rule Go {{ criteria Go; response X; applycontext \"n:{value}\" }}"));
        remember(&mut stage, "a", "n=7.5");
        stage.raise("a go");
        assert_eq!(stage.recall("a", "n"), stored, "{value}");
    }
}

#[test]
fn write_backs_go_to_the_squad_the_enemy_and_the_world() {
    let after = |flags: &str, facts: &str| {
        let mut stage =
            mapbase(&format!("rule Go {{ criteria Go {flags} response X applycontext \"n:+1\" }}"));
        stage.set("a", facts);
        stage.set("b", "squad=red entindex=5");
        stage.set("c", "squad=blue");
        remember(&mut stage, "b", "n=10");
        stage.raise("a go");
        let own = ["a", "b", "c"].map(|owner| stage.recall(owner, "n"));
        format!("{},{}", own.join(","), stage.recall("world", "worldn"))
    };
    assert_eq!(after("", "squad=red"), "1,10,,");
    assert_eq!(after("applycontexttosquad", "squad=red"), "1,11,,");
    assert_eq!(after("applycontexttosquad applycontexttoenemy", ""), ",10,,");
    assert_eq!(after("applycontexttoenemy", "enemy=c"), ",10,1,");
    assert_eq!(after("applycontexttoenemy", "enemy=c !enemy=5"), ",11,,");
    let all = "applycontexttoworld applycontexttosquad applycontexttoenemy";
    assert_eq!(after(all, "squad=red enemy=c"), "1,11,1,1");
}

#[test]
fn a_squad_is_written_to_whole_or_not_at_all() {
    let script = "response Io { entityio gate; };
        rule Go { criteria Go; response X; applycontext \"n:1\" applycontexttosquad };
        rule Io { criteria Reply; response Io; applycontext \"n:1\" applycontexttosquad }";
    let mut stage =
        Stage::new(database(Dialect::Mapbase, script), config(|it| it.speaker_memory = 1));
    ["a", "b"].iter().for_each(|owner| stage.set(owner, "squad=1"));
    stage.raise_each(&["a reply", "c reply"]);
    remember(&mut stage, "b", "other=1");
    assert_eq!(stage.try_raise("a go"), Err(Error::Full(Capacity::SpeakerMemory)));
    assert_eq!(stage.recall("a", "n"), "");
}

/// A rule for each layer, named after it, that tests for that layer's word.
const LAYERS: [&str; 6] = ["followup", "memory", "world", "own", "shared", "event"];

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_query_takes_a_key_from_the_first_of_mapbases_layers(has in any::<[bool; 6]>()) {
        let rule = |it| format!("response {it} {{ scene {it}; }}; rule {it} {{ criteria Reply; k {it} required; response {it} }};");
        let rules: String = LAYERS.map(rule).concat();
        let mut stage = mapbase(&format!(
            "{rules} response Ask {{ scene ask then b reply k:followup 0; }}; rule Go {{ criteria Go; response Ask }}"
        ));
        let [_, memory, world, own, shared, event] = has;
        if memory { remember(&mut stage, "b", "k=memory") }
        if world { remember(&mut stage, "world", "worldk=world") }
        if own { stage.set("b", "k=own") }
        if shared { stage.set("world", "k=shared") }
        let request = if has[0] { "a go" } else if event { "b reply k=event" } else { "b reply" };
        let expected = LAYERS.iter().zip(has).find(|it| it.1).map(|it| it.0.to_string());
        if !has[0] {
            let (speaker, concept, facts) = stage.parse(request);
            let explained = stage.runtime.moment(&Request::new(speaker, concept).with(&facts)).unwrap().explain(0);
            prop_assert_eq!(explained.winner().map(|it| &it.name), expected.as_ref());
        }
        stage.raise(request);
        stage.wait(9.0);
        prop_assert_eq!(stage.started().into_iter().find(|it| it.speaker == "b").map(|it| it.line), expected);
    }
}

#[test]
fn the_worlds_memory_has_both_its_keys_but_only_in_mapbases_rules() {
    let mut stage = mapbase(
        "rule Go { criteria Go; bell !=1 required; response X; applycontext \"bell:1:30\" applycontexttoworld };
        rule Reply { criteria Reply; bell 1 required; worldbell 1 required; response X }",
    );
    stage
        .runtime
        .mount(build("own.say", "rule Own {; concept own; criteria bell=2; line own \"\"; }"))
        .unwrap();
    let mut line = |request| stage.lines(request, 1).concat();
    assert_eq!(
        ["a go", "b go", "b reply bell=2", "b own bell=2", "b go"].map(&mut line),
        ["x", "-", "x", "own", "x"]
    );
}

#[test]
fn a_crowd_of_listeners_sees_mapbases_layers_too() {
    let script =
        "response Ask { scene ask then any reply x:0 0; }; rule Go { criteria Go; response Ask };
        rule Reply { criteria Reply; bell 1 required; name g*_17 required; response X }";
    let mut stage = Stage::new(database(Dialect::Mapbase, script), config(|it| it.speakers = 40));
    for id in 10..40 {
        let name = stage.word(&format!("g{id}"));
        stage.runtime.add_speaker(id, name).unwrap();
        stage.set(&format!("g{id}"), &format!("name=guard_{id} bell=0"));
    }
    remember(&mut stage, "world", "worldbell=1");
    stage.raise("a go");
    stage.wait(9.0);
    assert_eq!(stage.heard_in_order(), "a:ask g17:x");
}

#[test]
fn a_pattern_sees_a_numeral_as_the_game_spelled_it() {
    let mut stage =
        mapbase("rule Go { criteria Go; squad 0* required; squad >1 required; response X }");
    assert_eq!(["a go squad=02", "a go squad=2"].map(|it| stage.lines(it, 1).concat()), ["x", "-"]);
    assert_eq!(stage.runtime.value("0.250").unwrap().as_number(), Some(0.25));
    let (speaker, concept, facts) = stage.parse("a go squad=2");
    let explained =
        stage.runtime.moment(&Request::new(speaker, concept).with(&facts)).unwrap().explain(1);
    assert!(explained.to_string().contains("squad is like 0*, but squad is 2"), "{explained}");
}

#[test]
fn a_print_lasts_a_tenth_of_a_second_a_byte_and_a_script_no_time() {
    let script =
        "response P { print \"twelve bytes\" then b reply x:0 0.5; }; response S { vscript code; };
        rule Go { criteria Go; response P }; rule Reply { criteria Reply; response S }";
    let mut stage = Stage::new(
        database(Dialect::Mapbase, script),
        config(|it| it.line_ends = LineEnds::Reported),
    );
    stage.raise_each(&["a go", "a reply"]);
    stage.wait(9.0);
    assert_eq!(stage.heard(), "a:twelve bytes@0 a:code@0 b:code@1.7");
}

#[test]
fn a_followup_says_who_issued_it_and_how_its_respondent_stands() {
    let answers = |target: &str, tests: &str, prepare: fn(&mut Stage)| {
        let tests: String = tests.split(", ").map(|test| format!("{test} required;")).collect();
        let mut stage = mapbase(&format!(
            "response Ask {{ print q then {target} reply x:0 0; }}; rule Go {{ criteria Go; response Ask }};
            rule Reply {{ criteria Reply; who b required; {tests} response X }};
            response Hum {{ scene hum; }}; rule Hum {{ concept hum required; response Hum }}"
        ));
        stage.set("a", "entindex=12 classname=npc_cook");
        for (name, x) in [("a", 0.0), ("b", 5.0)] {
            stage.runtime.set_position(stage.speaker(name), Some([x, 0.0, 0.0])).unwrap();
        }
        prepare(&mut stage);
        stage.raise("a go");
        stage.wait(9.0);
        stage.heard().contains("b:x")
    };
    let of_issuer = "from_idx 12, from_class npc_cook, dist_from_issuer 5";
    for (target, kind) in [("any", 0), ("all", 1), ("b", 2)] {
        let idle = format!(
            "{of_issuer}, followup_target_type {kind}, is_speaking 0, followup_allowed_to_speak 1"
        );
        assert!(answers(target, &idle, |_| ()), "{target}");
        assert!(!answers(target, &idle, |it| it.set("b", "followup_allowed_to_speak=0")));
        assert!(answers(target, "is_speaking 1, followup_allowed_to_speak 0", |it| _ =
            it.raise("b hum")));
    }
}

#[test]
fn a_target_may_be_procedural_a_pattern_or_an_entity_number() {
    for (target, facts, respondent) in [
        ("!self", "", "a"),
        ("!player", "", "player"),
        ("!owner", "!owner=c", "c"),
        ("!parent", "parent=b", "b"),
        ("!owner", "", ""),
        ("!activator", "activator=b", ""),
        ("?", "", "a"),
        ("pl*", "", "player"),
        ("\"@/[cb]\"", "", "b"),
        ("z*", "", ""),
        ("subject", "subject=7", "c"),
        ("subject", "subject=b", "b"),
    ] {
        let mut stage = mapbase(&format!(
            "response Ask {{ scene ask then {target} reply x:0 0; }}; rule Go {{ criteria Go; response Ask }};
            rule Reply {{ criteria Reply; response X }}"
        ));
        let player = stage.word("player");
        stage.runtime.add_speaker(9, player).unwrap();
        stage.set("c", "entindex=7");
        stage.raise(&format!("a go {facts}"));
        stage.wait(9.0);
        assert_eq!(
            stage.started().get(1).map_or("", |it| &it.speaker),
            respondent,
            "{target} {facts}"
        );
    }
}

#[test]
fn fire_names_the_entity_that_a_fact_holds() {
    let mut stage =
        mapbase("response F { scene f fire subject Open 1; }; rule Go { criteria Go; response F }");
    stage.raise("a go subject=door");
    assert!(stage.started()[0].payload.contains(&"fire_entity=door".into()));
}

#[test]
fn a_chain_is_spoken_in_order_and_survives_a_save() {
    let script = "response Count {; criteria Go;
        speak one thensimple 0.5 speak two thensimple 0 speak three respeakdelay 60; };
        response Any {; criteria Loud; speak any; }";
    let script = &format!("criterion Loud loud 1 required weight 9; {script}");
    let mut stage = source2(script);
    stage.raise("a go");
    stage.set("a", "loud=1");
    stage.wait(3.0);
    assert_eq!(stage.heard(), "a:one@0 a:two@2.5");
    let mut later = source2(script);
    later.runtime.load(&stage.runtime.save().unwrap()).unwrap();
    later.wait(9.0);
    assert!(later.heard().ends_with("a:three@4.5"));
    assert_eq!(later.raise("a go"), Outcome::Silence);
}

const PRIORITIES: &str =
    "conceptpriority low -1; conceptpriority high 2; conceptpriority beep nopriority;
    criterion Low concept low required; criterion High concept high required;
    criterion Beep concept beep required; criterion Cut concept cut required;
    response Low {; criteria Low; speak low; }; response Beep {; criteria Beep; speak beep; };
    response High {; criteria High; speak high thensimple 1 speak more; };
    response Plain {; criteria Go; speak go; };
    response Cut {; criteria Cut; speak cut interrupt_and_cancel; };
    response Now {; criteria Reply; speak now cancel_existing; };";

#[test]
fn only_a_higher_priority_interrupts_and_only_its_own_speaker() {
    for (requests, heard) in [
        (["a low", "a go"], "a:low a:low!Replaced a:go"),
        (["a go", "a low"], "a:go"),
        (["a go", "a go"], "a:go"),
        (["a go", "b high"], "a:go b:high b:more"),
        (["b high", "a low"], "b:high a:low b:more"),
        (["a low", "a beep"], "a:low a:beep"),
        (["a beep", "a low"], "a:beep a:beep!Replaced a:low"),
        (["a high", "a cut"], "a:high a:high!Replaced a:cut"),
        (["a high", "a reply"], "a:high a:high!Replaced a:now"),
    ] {
        let mut stage = source2(PRIORITIES);
        stage.raise_each(&requests);
        stage.wait(9.0);
        assert_eq!(stage.heard_in_order(), heard);
    }
}

#[test]
fn a_chain_keeps_its_priority_between_lines_unless_it_is_cancelled() {
    for (request, heard) in
        [("a go", "a:high a:go a:go!Replaced a:more"), ("a cut", "a:high a:cut")]
    {
        let mut stage = source2(PRIORITIES);
        stage.raise("a high");
        stage.wait(2.5);
        stage.raise(request);
        stage.wait(9.0);
        assert_eq!(stage.heard_in_order(), heard);
    }
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn alyxs_chains_and_priorities_play() {
    let corpus = std::path::PathBuf::from(std::env::var_os("SAYSO_CORPUS").unwrap());
    let entry = corpus.join("alyx/scripts/talker/response_rules.txt");
    let database = sayso_compiler::compile_file(entry, &options(Dialect::Source2)).database();
    let mut stage = Stage::new(database.unwrap(), Config::default());
    stage.set("a", "classname=npc_combine_s combine_class=default");
    stage.raise("a COMBINESOLDIER_TESTSTEPS");
    stage.wait(20.0);
    assert_eq!(
        Vec::from_iter(stage.started().iter().map(|it| it.time)),
        [0.0, 2.0, 4.0, 6.0].map(seconds)
    );

    let mut speaks = |request: &str| matches!(stage.raise(request), Outcome::Spoken(_));
    let concepts = ["PAIN", "ANNOUNCEENEMY", "INJURED", "ANNOUNCEENEMY", "DIE"];
    assert_eq!(
        concepts.map(|it| speaks(&format!("a COMBINESOLDIER_{it}"))),
        [true, true, false, false, true]
    );
    assert!(speaks("a COMBINE_RADIO_OFF"));
    // A plain line gives way to the one being said; those with an option to cancel do not.
    let talk = ["first_dead_zombie", "move_window_zombie", "black_mesa", "first_headcrab"];
    assert_eq!(
        talk.map(|it| speaks(&format!("b TLK_PLAYER_MAP_TALK speech={it}"))),
        [true, false, true, true]
    );
}
