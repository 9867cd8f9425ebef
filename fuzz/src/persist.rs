//! Saves, logs and messages, with every length and checksum made good so that decoding is reached.

use crate::choices::{lot, noise};
use crate::pace::{Spare, goes_deep, reuse};
use crate::samples::{GAME, MOD, STAGE, STUBS};
use crate::{game::Game, inspector, parts};
use sayso::{Config, Host, Moment, Outcome, Replay};
use sayso_kernel::container::{self, Container, Kind, Section};
use sayso_kernel::identity::combine;

const SAVE: Kind = Kind { name: "save", magic: *b"SAYSOSAV", version: 1 };
const REGION_SAVE: Kind = Kind { name: "region save", magic: *b"SAYSOREG", version: 1 };
const SPEAKER_SAVE: Kind = Kind { name: "speaker save", magic: *b"SAYSOSPK", version: 1 };
const LOG_HEADERS: [&[u8]; 2] = [b"SAYSOLOG\x01\0\0\0", b"SAYSOLOG\x02\0\0\0"];

thread_local!(static SPARE: Spare<Game> = Spare::default());

fn new_game(seed: u64) -> Game {
    Game::new([&*GAME, &*MOD], seed).unwrap()
}

/// Each part is a section's tag, a byte for its version, and then its bytes.
pub fn save(input: &[u8]) -> bool {
    let section = |(&[tag @ .., version], bytes): (&[u8; 5], _)| Section {
        tag,
        version: version.into(),
        bytes,
    };
    let parts = parts::split(input).into_iter().filter_map(<[u8]>::split_first_chunk);
    let sections: Vec<_> = parts.map(section).collect();
    let has = |tag| sections.iter().any(|it| &it.tag == tag);
    let kind = [(b"SPKR", &SPEAKER_SAVE), (b"FACT", &REGION_SAVE)].into_iter().find(|it| has(it.0));
    let file = container::write(kind.map_or(&SAVE, |it| it.1), &sections).unwrap();
    let load = |game: &mut Game| {
        let mount = game.runtime.mounts().next().unwrap().0;
        match kind {
            None => game.load(&file),
            Some((b"FACT", _)) => game.runtime.load_region(mount, &file).is_ok(),
            Some(_) => game.runtime.load_speaker(&file).is_ok(),
        }
    };
    let make_room = |game: &mut Game| {
        game.runtime.find_speaker(0).map(|it| game.runtime.remove_speaker(it).unwrap())
    };
    let is_loaded = reuse(&SPARE, || new_game(0), |game| (make_room(game), load(game)).1);
    if (is_loaded || lot(input).is_multiple_of(16)) && goes_deep() {
        let mut game = new_game(0);
        make_room(&mut game);
        let before = game.save();
        if load(&mut game) {
            game.learn_names();
            game.play(&noise(lot(input), 150));
            game.save_and_load();
        } else {
            assert!(game.save() == before, "a save that was refused changed the game");
        }
    }
    is_loaded
}

pub fn save_seeds() -> Vec<Vec<u8>> {
    let seed = |seed| {
        let mut game = new_game(seed);
        game.play(&noise(seed, 60 * seed as usize));
        let (runtime, mount) = (&game.runtime, game.runtime.mounts().next().unwrap().0);
        let (kind, file) = match (seed % 8, runtime.find_speaker(0)) {
            (0, _) => (REGION_SAVE, runtime.save_region(mount).unwrap()),
            (1 | 2, Some(it)) => {
                (SPEAKER_SAVE, runtime.save_speaker(it, Default::default()).unwrap())
            }
            _ => (SAVE, game.save()),
        };
        let sections = Container::open(&kind, &file).unwrap().sections();
        let parts = sections.map(|it| [&it.tag[..], &[it.version as u8], it.bytes].concat());
        let seed = parts.collect::<Vec<_>>().join(parts::SEPARATOR);
        assert!(save(&seed), "a {} does not get through the target", kind.name);
        seed
    };
    (1..=32).map(seed).collect()
}

/// Each part is a server's message, without its check.
pub fn message(input: &[u8]) -> bool {
    let receive = |client: &mut Game, meanwhile: fn(&mut Game)| {
        let taken = parts::split(input).into_iter().filter(|&part| {
            let is_taken = client.runtime.receive(&[part, &check_of(part)].concat()).is_ok();
            assert!(is_taken || client.runtime.poll().is_none(), "a refused message queued a cue");
            is_taken.then(|| (meanwhile(client), client.poll())).is_some()
        });
        taken.count() > 0
    };
    let is_sound = reuse(&SPARE, || new_game(0), |client| receive(client, |_| ()));
    if is_sound && goes_deep() {
        let mut client = new_game(0);
        receive(&mut client, Game::save_and_load);
        client.play(&noise(lot(input), 100));
        client.save_and_load();
    }
    is_sound
}

pub fn message_seeds() -> Vec<Vec<u8>> {
    let seed = |seed| {
        let (mut game, mut buffer) = (new_game(seed), [0; 4096]);
        game.play(&noise(seed, 60 * seed as usize));
        let (listener, mut messages) = (game.runtime.find_speaker(1), Vec::new());
        while game.runtime.poll().is_some() {
            let length = game.runtime.encode_cue(listener, &mut buffer).unwrap();
            messages.push(buffer[..length - 2].to_vec());
        }
        let length = game.runtime.encode_lines_in_progress(listener, &mut buffer).unwrap();
        messages.push(buffer[..length - 2].to_vec());
        messages.join(parts::SEPARATOR)
    };
    (1..=32).map(seed).collect()
}

fn check_of(bytes: &[u8]) -> [u8; 2] {
    let check = bytes.iter().fold(bytes.len() as u64, |hash, &byte| combine(hash, byte.into()));
    (check as u16).to_le_bytes()
}

struct Explainer;

impl Host for Explainer {
    fn trace(&self, moment: &Moment<'_>, _: Outcome) {
        moment.explain(1).to_string();
    }
}

/// Each part is a record.
pub fn log(input: &[u8]) -> bool {
    let mut records = Vec::new();
    parts::split(input).into_iter().for_each(|record| frame(record.to_vec(), &mut records));
    let lot = lot(input);
    let log = [LOG_HEADERS[usize::from(!lot.is_multiple_of(4))], &records].concat();
    let is_deep = goes_deep();
    if is_deep {
        replay(input, false);
        inspector::inspect(&log, lot);
    }
    replay(&log, is_deep)
}

fn replay(log: &[u8], is_deep: bool) -> bool {
    let databases =
        if is_deep { vec![GAME.clone(), MOD.clone(), STAGE.clone()] } else { STUBS.to_vec() };
    // A log names its own capacities, which would take longer to reserve than to replay.
    let shrink = |it: &mut Config| {
        let given = std::mem::replace(it, crate::game::config(it.seed));
        (it.line_ends, it.when_full, it.earshot) =
            (given.line_ends, given.when_full, given.earshot);
    };
    let Ok(mut replay) = Replay::open_with(log, databases, &shrink) else { return false };
    if is_deep {
        replay.trace(Box::new(Explainer));
    }
    loop {
        match replay.step() {
            Ok(Some(_)) => {}
            end => return (!is_deep || replay.runtime().save().is_ok()) && end.is_ok(),
        }
    }
}

fn frame(mut record: Vec<u8>, log: &mut Vec<u8>) {
    if let Some(save) = parts::find(&record, b"SAYSOS") {
        parts::reseal(&mut record[save..]);
    }
    let mut length = record.len();
    while length >= 0x80 {
        log.push(length as u8 | 0x80);
        length >>= 7;
    }
    log.push(length as u8);
    log.extend([&record[..], &check_of(&record)].concat());
}

pub fn log_seeds() -> Vec<Vec<u8>> {
    let seed = |seed| {
        let mut game = new_game(seed);
        let recorder = parts::Recorder::start(&mut game.runtime);
        game.play(&noise(seed, 8 * seed as usize));
        recorder.parts()
    };
    (1..=24).map(seed).chain(crate::bots::logs()).chain([crate::stage::log()]).collect()
}
