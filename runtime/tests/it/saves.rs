//! Saves, and determinism.

use crate::random_game::{DATABASE, FIRST_DATABASE, Game, REORDERED};
use crate::stage::{Stage, build, config, seeded};
use proptest::prelude::*;
use sayso::{Capacity, CueKind, Error, OpenError, Runtime, Simd};
use sayso_kernel::{container, identity};

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_save_at_any_moment_gives_the_same_cues_ever_after(seed: u64, before in 0..600usize, is_patched: bool) {
        let mut original = Game::new(&DATABASE, seed);
        original.play(before);
        let save = original.runtime.save().unwrap();
        let mut loaded = Game::new(if is_patched { &REORDERED } else { &DATABASE }, seed);
        loaded.play(before % 50);
        prop_assert_eq!(loaded.runtime.load(&save).unwrap(), []);
        loaded.random = original.random;
        prop_assert_eq!(loaded.play(600), original.play(600));
    }

    #[test]
    fn damage_that_gets_past_the_checksum_never_panics(seed: u64, damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 20)) {
        let mut game = Game::new(&DATABASE, seed);
        game.play(200);
        let save = game.runtime.save().unwrap();
        for (at, byte) in damage {
            let (mut damaged, before) = (save.clone(), game.runtime.save().unwrap());
            *at.get_mut(&mut damaged) = byte;
            container::reseal(&mut damaged);
            if game.runtime.load(&damaged).is_err() {
                prop_assert_eq!(game.runtime.save().unwrap(), before);
            }
            for _ in 0..30 {
                _ = game.step();
                game.runtime.poll();
            }
        }
    }
}

/// The constant is the same on every platform. It changes only if what is said does, which needs
/// a new format of log, so that old ones still replay.
#[test]
fn the_same_calls_give_the_same_cues_on_every_platform_and_level() {
    let scripts =
        [(&FIRST_DATABASE, 12_918_781_460_182_178_892), (&DATABASE, 6_457_011_837_238_571_121)];
    let levels = Simd::ALL.iter().filter(|level| level.is_available());
    for (&level, (database, expected)) in levels.flat_map(|level| scripts.map(|it| (level, it))) {
        let events = (1..4).flat_map(|seed| {
            let mut game = Game::new(database, seed);
            game.runtime.set_simd(level).unwrap();
            game.play(3000).0
        });
        let started: Vec<_> = events.filter(|event| event.kind == CueKind::Started).collect();
        let lines: std::collections::BTreeSet<_> =
            started.iter().map(|event| &event.line).collect();
        assert!(lines.len() >= 19, "the game reaches nearly every line: {lines:?}");
        let transcript: String = started
            .iter()
            .map(|event| format!("{} {} {};", event.time, event.speaker, event.line))
            .collect();
        assert_eq!(identity::of_name(&transcript), expected, "{level:?}");
    }
}

const BEFORE: &str = "memory n;
    rule Gone {; concept Gone; line gone \"\"; once; };
    rule Count {; concept Count; sequential; line c1 \"\"; line c2 \"\"; line c3 \"\"; };
    rule Ask {; concept Ask; line ask \"\" then b Reply; once; remember n:=1 for 10; };
    rule Reply {; concept Reply; line old_reply \"\"; }";
const AFTER: &str = "memory n;
    rule Reply {; concept Reply; line new_reply \"\"; };
    rule Ask {; concept Ask; criteria who=a; line ask \"Reworded.\" then b Reply; once; };
    rule Count {; concept Count; sequential; line c0 \"\"; line c2 \"\"; line c3 \"\"; }";

fn save_in_mid_conversation() -> Vec<u8> {
    let mut stage = Stage::say_script(BEFORE);
    stage.lines("a Gone", 1);
    stage.lines("a Count", 2);
    stage.raise("a Ask");
    stage.wait(1.0);
    stage.runtime.save().unwrap()
}

#[test]
fn a_save_in_mid_conversation_loads_after_a_patch() {
    let mut stage = Stage::say_script(AFTER);
    let a = stage.speaker("a");
    let lost = stage.runtime.load(&save_in_mid_conversation()).unwrap();
    assert_eq!(
        lost.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["the rule \"Gone\"", "the line \"c1\""]
    );
    assert_eq!(stage.runtime.current_line(a).unwrap().unwrap().text(), "Reworded.");
    stage.wait(8.999_999);
    assert_eq!((stage.heard(), stage.recall("a", "n")), ("b:new_reply@32".into(), "1".into()));
    stage.wait(0.000_001);
    assert_eq!(stage.recall("a", "n"), "");
    assert_eq!([stage.lines("a Ask", 1), stage.lines("a Count", 1)], [["-"], ["c3"]]);
}

#[test]
fn handles_of_speakers_who_are_not_in_the_save_go_stale() {
    let mut stage = Stage::say_script(BEFORE);
    let name = stage.word("late");
    let late = stage.runtime.add_speaker(9, name).unwrap();
    stage.runtime.load(&save_in_mid_conversation()).unwrap();
    (10..15).for_each(|id| _ = stage.runtime.add_speaker(id, name).unwrap());
    assert_eq!(stage.runtime.speaker_id(late), Err(Error::StaleSpeaker));
}

#[test]
fn a_damaged_save_is_refused_and_the_running_state_is_untouched() {
    let (save, mut stage) = (save_in_mid_conversation(), Stage::say_script(BEFORE));
    stage.raise("b Count");
    let before = stage.runtime.save().unwrap();
    for at in 0..save.len() {
        assert!(
            matches!(
                stage.runtime.load(&save[..at]),
                Err(Error::Open(OpenError::Truncated { .. }))
            ),
            "cut at {at}"
        );
        let mut damaged = save.clone();
        damaged[at] ^= 0x10;
        assert!(matches!(stage.runtime.load(&damaged), Err(Error::Open(_))), "flipped at {at}");
    }
    assert_eq!(
        stage.runtime.load(DATABASE.bytes()),
        Err(OpenError::WrongKind { expected: "save" }.into())
    );
    assert_eq!(stage.runtime.save().unwrap(), before);
}

#[test]
fn a_save_too_big_for_the_capacities_names_the_one() {
    let mut runtime = Runtime::new(config(|config| config.speakers = 2)).unwrap();
    runtime.mount(build("game.say", BEFORE)).unwrap();
    assert_eq!(runtime.load(&save_in_mid_conversation()), Err(Error::Full(Capacity::Speakers)));
}
