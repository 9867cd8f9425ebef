//! Saves and logs, with every length and checksum made good so that decoding is reached.

use crate::samples::{GAME, MOD};
use crate::{choices::noise, game::Game, parts};
use sayso::{Host, Moment, Outcome, Replay};
use sayso_kernel::container::{self, Container, Kind, Section};
use sayso_kernel::identity::combine;
use std::sync::{Arc, Mutex};

const SAVE: Kind = Kind { name: "save", magic: *b"SAYSOSAV", version: 1 };
const REGION_SAVE: Kind = Kind { name: "region save", magic: *b"SAYSOREG", version: 1 };
const LOG_HEADER: &[u8] = b"SAYSOLOG\x01\0\0\0";

fn new_game(seed: u64) -> Game {
    Game::new([&*GAME, &*MOD], seed).unwrap()
}

/// Each part is a section's tag and then its bytes.
pub fn save(input: &[u8]) -> bool {
    let parts = parts::split(input).into_iter().filter_map(<[u8]>::split_first_chunk);
    let sections: Vec<_> = parts.map(|(&tag, bytes)| Section { tag, version: 1, bytes }).collect();
    let (mut game, seed) = (new_game(0), input.len() as u64);
    let before = game.save();
    let mount = game.runtime.mounts().next().unwrap().0;
    let is_loaded = game.load(&container::write(&SAVE, &sections).unwrap())
        || game
            .runtime
            .load_region(mount, &container::write(&REGION_SAVE, &sections).unwrap())
            .is_ok();
    if is_loaded {
        game.learn_names();
        game.play(&noise(seed, 400));
        game.save_and_load();
    } else {
        assert!(game.save() == before, "a save that was refused changed the game");
    }
    is_loaded
}

pub fn save_seeds() -> Vec<Vec<u8>> {
    let seed = |seed| {
        let mut game = new_game(seed);
        game.play(&noise(seed, 60 * seed as usize));
        let (runtime, mount) = (&game.runtime, game.runtime.mounts().next().unwrap().0);
        let (kind, file) = match seed % 8 {
            0 => (REGION_SAVE, runtime.save_region(mount).unwrap()),
            _ => (SAVE, game.save()),
        };
        let sections = Container::open(&kind, &file).unwrap().sections();
        sections.map(|it| [&it.tag, it.bytes].concat()).collect::<Vec<_>>().join(parts::SEPARATOR)
    };
    (1..=32).map(seed).collect()
}

struct Explainer;

impl Host for Explainer {
    fn trace(&self, moment: &Moment<'_>, _: Outcome) {
        moment.explain(1).to_string();
    }
}

/// Each part is a record.
pub fn log(input: &[u8]) -> bool {
    let mut log = LOG_HEADER.to_vec();
    parts::split(input).into_iter().for_each(|record| frame(record.to_vec(), &mut log));
    replay(input);
    replay(&log)
}

fn replay(log: &[u8]) -> bool {
    let Ok(mut replay) = Replay::open(log, vec![GAME.clone(), MOD.clone()]) else { return false };
    if log.len().is_multiple_of(8) {
        replay.trace(Box::new(Explainer));
    }
    loop {
        match replay.step() {
            Ok(Some(_)) => {}
            end => return replay.runtime().save().is_ok() && end.is_ok(),
        }
    }
}

fn frame(mut record: Vec<u8>, log: &mut Vec<u8>) {
    if let Some(save) = parts::find(&record, &SAVE.magic) {
        parts::reseal(&mut record[save..]);
    }
    let mut length = record.len();
    while length >= 0x80 {
        log.push(length as u8 | 0x80);
        length >>= 7;
    }
    log.push(length as u8);
    let check = record.iter().fold(record.len() as u64, |hash, &byte| combine(hash, byte.into()));
    log.extend(record.into_iter().chain((check as u16).to_le_bytes()));
}

pub fn log_seeds() -> Vec<Vec<u8>> {
    let seed = |seed| {
        let (mut game, frames) = (new_game(seed), Arc::new(Mutex::new(Vec::new())));
        let sink = Arc::clone(&frames);
        let keep = move |frame: &[u8]| sink.lock().unwrap().push(frame.to_vec());
        game.runtime.start_recording(Box::new(keep)).unwrap();
        game.play(&noise(seed, 30 * seed as usize));
        let frames = frames.lock().unwrap();
        let records = frames.iter().skip(1).map(|frame| {
            &frame[frame.iter().position(|&byte| byte < 0x80).unwrap() + 1..frame.len() - 2]
        });
        records.collect::<Vec<_>>().join(parts::SEPARATOR)
    };
    (1..=16).map(seed).collect()
}
