//! Speakers, previews, rules that switch themselves off, and game-defined tests.

use crate::stage::{Stage, build, config};
use sayso::{Error, Fact, Key, LineEnds, Outcome, Request, Speaker, Word};

const PLAIN: &str = "rule Plain {; concept Go; line plain \"Well.\"; };";

fn with_special(options: &str) -> Stage {
    Stage::say_script(&format!(
        "test YesOpen; test NoWay; test Absent; {PLAIN} rule Special {{; concept Go; criteria who is present; line special \"\"; {options}; }}"
    ))
}

#[test]
fn once_and_cooldown_hold_for_everyone_or_for_each() {
    for (option, expected) in [
        ("once", "special plain plain plain"),
        ("once each", "special special plain plain"),
        ("cooldown 25", "special plain plain special"),
        ("cooldown 25 each", "special special plain special"),
    ] {
        let mut stage = with_special(option);
        assert_eq!(
            ["a Go", "b Go", "a Go", "a Go"]
                .map(|request| stage.lines(request, 1).concat())
                .join(" "),
            expected,
            "{option}"
        );
    }
}

#[test]
fn chance_and_ties_are_fair() {
    let count =
        |stage: &mut Stage, line| stage.lines("a Go", 2000).iter().filter(|it| *it == line).count();
    assert!((520..680).contains(&count(&mut with_special("chance 30%"), "special")));
    let mut tied =
        Stage::say_script(&format!("{PLAIN} rule Other {{; concept Go; line other \"\"; }}"));
    assert!((920..1080).contains(&count(&mut tied, "other")));
}

#[test]
fn the_game_is_asked_only_about_rules_that_pass_all_else() {
    let mut stage = with_special("criteria YesOpen x=1; once");
    assert_eq!((stage.lines("a Go", 1), stage.diary.take()), (vec!["plain".into()], vec![]));
    assert_eq!(stage.lines("a Go x=1", 2), ["special", "plain"]);
    assert_eq!(stage.diary.take(), ["asked YesOpen"]);
    assert_eq!(with_special("criteria NoWay").lines("a Go", 1), ["plain"]);
    assert_eq!(with_special("criteria not NoWay").lines("a Go", 1), ["special"]);
}

#[test]
fn an_unregistered_test_fails_even_negated_and_is_logged_once() {
    let mut stage = with_special("criteria not Absent");
    assert_eq!(stage.lines("a Go", 3), ["plain"; 3]);
    assert_eq!(stage.diary.take(), ["the game has no test called \"Absent\", so it fails"]);
}

const VARIED: &str = "memory n; rule One {; concept Go; line x \"\"; line y \"\"; line z \"\"; remember n+=1; }; rule Two {; concept Go; line w \"\"; cooldown 25; }";

#[test]
fn a_preview_changes_nothing_and_tells_the_truth() {
    let mut stage = Stage::say_script(VARIED);
    let (speaker, concept, _) = stage.parse("a Go");
    for _ in 0..50 {
        let before = stage.runtime.save().unwrap();
        let choice = stage.runtime.preview(&Request::new(speaker, concept)).unwrap().unwrap();
        assert_eq!(stage.runtime.save().unwrap(), before);
        let foretold = stage.runtime.find_line(choice.line_id).unwrap().name().to_string();
        assert_eq!(stage.lines("a Go", 1), [foretold]);
    }
}

#[test]
fn a_crowd_is_previewed_on_two_threads_and_spoken_on_one() {
    let mut stage = with_special("once");
    let go = stage.word("Go");
    let requests: Vec<_> =
        stage.speakers("a b c").into_iter().map(|speaker| Request::new(speaker, go)).collect();
    let (mut choices, runtime) = ([None; 3], &stage.runtime);
    std::thread::scope(|scope| {
        for (requests, choices) in requests.chunks(2).zip(choices.chunks_mut(2)) {
            scope.spawn(move || {
                runtime
                    .preview_batch(&mut runtime.new_scratch().unwrap(), requests, choices)
                    .unwrap()
            });
        }
    });
    for (request, choice) in requests.iter().zip(choices) {
        stage.runtime.speak(request, &choice.unwrap()).unwrap();
    }
    assert_eq!(stage.heard(), "a:special@0", "the others find the rule spent");
}

#[test]
fn a_scratch_must_fit_the_runtime_and_what_is_mounted() {
    let (mut stage, other) = (Stage::say_script(PLAIN), Stage::say_script(PLAIN));
    let mut scratch = other.runtime.new_scratch().unwrap();
    assert_eq!(stage.runtime.preview_batch(&mut scratch, &[], &mut []), Err(Error::StaleScratch));
    stage.runtime.refresh_scratch(&mut scratch).unwrap();
    assert_eq!(stage.runtime.preview_batch(&mut scratch, &[], &mut []), Ok(()));
    stage.runtime.mount(build("more.say", PLAIN)).unwrap();
    assert_eq!(stage.runtime.preview_batch(&mut scratch, &[], &mut []), Err(Error::StaleScratch));
}

#[test]
fn a_removed_speakers_handle_stays_stale_when_its_slot_is_reused() {
    let mut stage = Stage::new(build("game.say", VARIED), config(|config| config.speakers = 3));
    let (old, go, _) = stage.parse("a Go");
    stage.lines("a Go", 5);
    assert_eq!(stage.runtime.add_speaker(1, old.name()), Err(Error::DuplicateSpeaker(1)));
    stage.runtime.remove_speaker(old).unwrap();
    let new = stage.runtime.add_speaker(1, old.name()).unwrap();
    assert_eq!(stage.runtime.raise(&Request::new(old, go)), Err(Error::StaleSpeaker));
    assert_eq!(
        stage.runtime.raise(&Request::new(Speaker::from_bits(0), go)),
        Err(Error::StaleSpeaker)
    );
    assert_eq!((stage.runtime.find_speaker(1), stage.recall("a", "n")), (Some(new), String::new()));
}

#[test]
fn a_parked_speaker_comes_back_with_its_memory() {
    let mut stage =
        Stage::say_script("memory n; rule R {; concept Go; line x \"\"; remember n+=1; }");
    stage.raise("a Go");
    stage.runtime.set_parked(stage.speaker("a"), true).unwrap();
    assert_eq!(stage.try_raise("a Go"), Err(Error::Parked));
    stage.runtime.set_parked(stage.speaker("a"), false).unwrap();
    stage.raise("a Go");
    assert_eq!(
        (stage.heard().as_str(), stage.recall("a", "n").as_str()),
        ("a:x@0 a:x!SpeakerGone a:x@0", "2")
    );
}

#[test]
fn a_payload_takes_facts_as_they_were_when_the_line_was_chosen() {
    let mut stage = Stage::say_script(
        "rule R {; concept Go; line x \"Look.\" sound=\"x.wav\" at={subject} hp={health} gone={none} predelay 1; }",
    );
    stage.set("a", "health=0.5");
    stage.raise("a Go subject=b");
    stage.set("a", "health=0.1");
    stage.wait(1.0);
    assert_eq!(stage.started()[0].payload, ["sound=x.wav", "at=b", "hp=0.5", "gone=Missing"]);
}

#[test]
fn a_client_finds_a_line_by_the_servers_id() {
    let mut server = Stage::say_script(PLAIN);
    server.raise("a Go");
    let client = Stage::say_script(&format!("{VARIED}; {PLAIN}"));
    assert_eq!(
        client.runtime.find_line(server.runtime.last_cue().unwrap().line_id()).unwrap().text(),
        "Well."
    );
}

#[test]
fn a_late_report_cannot_end_the_next_line() {
    let mut stage = Stage::new(
        build("game.say", PLAIN),
        config(|config| config.line_ends = LineEnds::Reported),
    );
    let (first, second) = (stage.ticket("a Go"), stage.ticket("a Go"));
    assert_eq!(stage.runtime.end_line(first), Err(Error::StaleTicket));
    stage.wait(100.0);
    assert_eq!(stage.runtime.current_line(stage.speaker("a")).unwrap().unwrap().ticket(), second);
    stage.runtime.set_duration(second, crate::stage::seconds(101.0)).unwrap();
    stage.wait(1.0);
    assert!(stage.runtime.is_idle());
}

#[test]
fn ids_from_nowhere_are_harmless_in_a_query_and_refused_in_a_table() {
    let mut stage =
        Stage::say_script("memory m; rule R {; concept Go; line x \"\" p={k}; remember m:={k}; }");
    let (speaker, go, facts) = stage.parse("a Go k=1");
    let wild = [
        Fact::new(Key(u32::MAX), 1.0),
        Fact::new(Key(0), 1.0),
        Fact::new(facts[0].key, Word(u32::MAX)),
    ];
    assert!(matches!(
        stage.runtime.raise(&Request::new(speaker, go).with(&wild)),
        Ok(Outcome::Spoken(_))
    ));
    assert_eq!(stage.recall("a", "m"), "");
    assert!(
        wild.iter()
            .all(|&fact| stage.runtime.set_facts(speaker, &[fact]) == Err(Error::UnknownName))
    );
}

#[test]
fn the_keys_that_a_concept_reads_are_listed() {
    let mut stage = Stage::say_script(
        "memory m; response G {; line g \"\" at={aim}; };
        rule R {; concept Go; criteria hp<1 or ammo=0; response G; remember m:={item}; then {friend} Other; };
        rule S {; concept Other; criteria unrelated=1; line s \"\"; }",
    );
    let go = stage.word("Go");
    let mut names: Vec<_> = stage
        .runtime
        .keys_read_by(go)
        .into_iter()
        .map(|key| stage.runtime.key_name(key).unwrap())
        .collect();
    names.sort_unstable();
    assert_eq!(names, ["aim", "ammo", "concept", "friend", "hp", "item"]);
}

#[test]
fn a_negative_frame_is_refused_and_leaves_the_clock() {
    let mut runtime = sayso::Runtime::new(Default::default()).unwrap();
    runtime.advance(5).unwrap();
    assert!(runtime.advance((-16_667i64).cast_unsigned()).is_err());
    assert_eq!(runtime.now(), 5);
}
