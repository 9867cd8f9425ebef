//! Saves across patches, and damage to saves and to databases.

use crate::game::{DRAGON, Game, compile, line, seeded};
use proptest::prelude::*;
use sayso::{AlignedBytes, Database, SECOND};
use sayso_kernel::container::{Container, Kind, reseal};
use sayso_story::{Error, Report};

const DIRECTOR: &str = include_str!("../../../examples/story/director.say");
const EVENTS: [&str; 5] = [
    "Talked with=elder",
    "Killed victim=dragon",
    "Acquired item=gem",
    "Gave item=gem to=dragon",
    "Argued with=dragon result=lost",
];

fn game(database: Database) -> Game {
    let mut game = Game::with(database, Default::default());
    game.speaker("mira");
    game.speaker("tobin");
    game.story.start_director(&mut game.runtime, line(30), &[1, 2], 3).unwrap();
    game
}

/// Does something that `choice` picks, and describes all that the game then sees.
fn step(game: &mut Game, choice: u8) -> String {
    let (player, number) = (u64::from(choice % 2 + 1), choice / 8);
    if let Ok(director) = game.story.director_mut() {
        _ = match choice % 8 {
            0 => director.report(player, Report::Hurt(number.into())),
            1 => director.set_in_sight(&[number.into()]),
            2 if number < 4 => director.report(player, Report::Lured),
            2 => director.report_gone(sayso_story::Role::Special, "Gull", 0, 1),
            _ => director.report(player, Report::Moved(number.into())),
        };
    }
    if choice % 8 == 7 {
        _ = game.try_event(EVENTS[usize::from(number) % EVENTS.len()]);
    }
    let (heard, updated) = (game.heard(), game.story.update(&mut game.runtime));
    let director = game
        .story
        .director()
        .map(|it| (it.phase(), it.intensity(), it.spawns().collect::<Vec<_>>()));
    let quests: Vec<_> = game.story.quests().map(|quest| quest.explain().to_string()).collect();
    format!("{heard:?} {updated:?} {director:?} {quests:?} {:?}", game.journal())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_loaded_story_goes_on_as_the_saved_one_does(before in prop::collection::vec(any::<u8>(), 0..30), after: [u8; 30]) {
        let database = compile(&format!("{DRAGON}{DIRECTOR}"));
        let (mut first, mut second) = (game(database.clone()), Game::with(database, Default::default()));
        before.into_iter().for_each(|choice| _ = step(&mut first, choice));
        prop_assert_eq!(second.load(&first.save()), Ok(vec![]));
        for choice in after {
            prop_assert_eq!(step(&mut first, choice), step(&mut second, choice));
        }
    }
}

#[test]
fn a_save_loads_after_a_patch_and_says_what_is_gone() {
    let mut old = game(compile(
        "quest Old { point P { succeeds on Won } }
         quest Kept { point A { succeeds on Won  journal a \"A\" } point Cut { succeeds on Cut } point C { succeeds on C } point D { succeeds on D } }
         director { special Gull }",
    ));
    old.events("Won; C");
    let mut new = Game::new(
        "quest Kept { point D after C, Added { succeeds on D  ends quest } point C after A { succeeds on C  journal c \"C\" }
                      point Added first { succeeds on Added } point A first { succeeds on Won  journal a \"A\" } }
         quest New { point P { succeeds on Won } }
         director { special Crab }",
    );
    let gone = new.load(&old.save()).unwrap();
    assert_eq!(
        gone,
        ["the point \"Cut\" of the quest \"Kept\"", "the quest \"Old\"", "the special \"Gull\""]
    );
    assert_eq!(
        ["Kept.C", "Kept.Added", "New"].map(|path| new.status(path)),
        ["succeeded", "enabled", "waiting"]
    );
    assert_eq!(new.journal(), ["a", "c"]);
    assert_eq!(new.events("D; Added").status("Kept"), "succeeded");
}

#[test]
fn a_save_without_a_story_starts_it_afresh() {
    let mut game = game(compile(DRAGON));
    game.events("Talked with=elder");
    game.load(&game.runtime.save().unwrap()).unwrap();
    assert_eq!([game.fact("quest.Dragon"), game.fact("director.phase")], ["waiting", ""]);
}

#[test]
fn a_reload_retunes_a_running_director() {
    let script = |every| format!("director {{ no wanderers  no specials  mob Rat every {every} }}");
    let mut game = game(compile(&script(1000)));
    game.runtime.reload(game.mount, compile(&script(10))).unwrap();
    game.runtime.advance(10 * SECOND).unwrap();
    game.story.update(&mut game.runtime).unwrap();
    assert_eq!(game.story.director().unwrap().spawn(0).map(|spawn| spawn.kind), Some("Rat"));
}

/// Copies of `file`, each with one byte of `section` changed, and with a checksum to match.
fn damaged<'a>(file: &'a [u8], section: &[u8]) -> impl Iterator<Item = Vec<u8>> + use<'a> {
    let start = section.as_ptr().addr() - file.as_ptr().addr();
    (start..start + section.len()).flat_map(move |at| {
        [file[at].wrapping_add(1), file[at] ^ 0xff].map(|byte| {
            let mut copy = file.to_vec();
            copy[at] = byte;
            reseal(&mut copy);
            copy
        })
    })
}

const SMALL: &str = "memory world.m
    quest Dragon { point A { succeeds on Talked  journal j \"J\" } point B { subquest G  remember world.m+=1 } point C after A or B { succeeds on Killed  times 2 } }
    quest G { point A { fails on Gave  succeeds on Acquired  raise R } }
    director { special Gull  no caches }";

#[test]
fn a_damaged_save_is_refused_whole_or_is_harmless() {
    let mut game = game(compile(SMALL));
    game.story.start_director(&mut game.runtime, line(6), &[1, 2], 3).unwrap();
    [7, 11, 15].into_iter().for_each(|choice| _ = step(&mut game, choice));
    let (save, mut refused) = (game.save(), 0);
    let file = Container::open(&Kind { name: "save", magic: *b"SAYSOSAV", version: 1 }, &save);
    for bytes in damaged(&save, file.unwrap().section(*b"STRY").unwrap().bytes) {
        let before = game.save();
        match game.load(&bytes) {
            Ok(_) => [2, 15, 23, 44].into_iter().for_each(|choice| _ = step(&mut game, choice)),
            Err(_) => {
                assert_eq!(game.save(), before);
                refused += 1;
            }
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_save_that_the_runtime_refuses_leaves_the_story_alone() {
    let mut config = sayso::Config::default();
    config.speakers = 1;
    let mut small = Game::with(compile(DRAGON), config);
    let before = small.events("Talked with=elder").save();
    assert!(small.load(&game(compile(DRAGON)).save()).is_err());
    assert_eq!(small.save(), before);
}

#[test]
fn a_damaged_mod_is_left_out_or_is_harmless() {
    let (database, mut refused) = (compile(SMALL), 0);
    let mut game = game(compile("quest Base { point P { succeeds on Never } }"));
    let fresh = game.save();
    for tag in [*b"QUST", *b"DRCT"] {
        for bytes in damaged(database.bytes(), database.container().section(tag).unwrap().bytes) {
            let mount = game
                .runtime
                .mount(Database::open(AlignedBytes::from(&bytes[..])).unwrap())
                .unwrap();
            if let Err(error) = game.story.sync(&mut game.runtime) {
                assert!(matches!(error, Error::Database { .. }), "{error}");
                assert_eq!(game.sync().story.quests().len(), 1);
                refused += 1;
            }
            [7, 23, 15, 2].into_iter().for_each(|choice| _ = step(&mut game, choice));
            game.runtime.unmount(mount).unwrap();
            game.load(&fresh).unwrap();
        }
    }
    assert!(refused > 100);
}
