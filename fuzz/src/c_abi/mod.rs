//! Sequences of C calls, by a program that keeps the header's one rule: each pointer is null or
//! valid. All else is fair, such as stale and invented handles, wrong sizes and calling back in.
//!
//! Every unsafe block here rests on that. Arrays are on the heap and of exact size, and every
//! string and buffer that comes back is read through, so that ASan sees any overrun.
#![allow(unsafe_op_in_unsafe_fn)]

mod bodies;
mod calls;
mod host;
mod languages;
mod navigation;
mod stage;
mod story;
mod world;

use crate::choices::Choices;
use crate::pace::{Spare, goes_deep, is_running};
use crate::samples::{GAME, MOD, STAGE};
use sayso::Database;
use sayso_ffi::*;
use std::ffi::{CStr, c_char};
use std::ops::Deref;
use std::ptr::null_mut;

type Runtime = *mut sayso_runtime;

const NAMES: [&CStr; 16] = [
    c"Blackout",
    c"game",
    c"a",
    c"b",
    c"subject",
    c"hp",
    c"n",
    c"Greet",
    c"Row",
    c"Errand",
    c"Crow",
    c"at",
    c"1.5",
    c"",
    c"\xff",
    c"world.é",
];

struct Program<'a> {
    choices: Choices<'a>,
    game: Game,
}

impl Deref for Program<'_> {
    type Target = Game;

    fn deref(&self) -> &Game {
        &self.game
    }
}

/// What it has been given.
#[derive(Default)]
struct Game {
    runtime: *mut sayso_runtime,
    scratch: *mut sayso_scratch,
    databases: [*mut sayso_database; 2],
    languages: *mut sayso_languages,
    mesh: *mut sayso_mesh,
    pathfinder: *mut sayso_pathfinder,
    /// Handles that the library has given out, by kind. They stay when they go stale.
    handles: [Vec<u64>; 11],
    save: Vec<u8>,
}

impl Drop for Game {
    fn drop(&mut self) {
        // SAFETY: see the top of the file.
        unsafe {
            self.databases.into_iter().for_each(|database| sayso_database_close(database));
            sayso_mesh_destroy(self.mesh);
            sayso_languages_destroy(self.languages);
            assert_eq!(sayso_pathfinder_destroy(self.pathfinder), SAYSO_OK);
            assert_eq!(sayso_runtime_destroy(self.runtime), SAYSO_OK);
            assert_eq!(sayso_scratch_destroy(self.scratch), SAYSO_OK);
        }
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Key,
    Word,
    Concept,
    Speaker,
    Mount,
    Ticket,
    Conversation,
    Rule,
    /// A rule's or a line's.
    Identity,
    Performance,
    /// The ticket of a performance's action.
    Action,
}

thread_local!(static SPARE: Spare<Game> = Spare::default());

type Step<R> = fn(&mut Program<'_>) -> R;

/// Starting takes as long as all of an input's calls. So only an input that goes deep has a game
/// of its own, and the others carry on with the last one, which makes for long sessions.
fn run(input: &[u8], start: Step<()>, call: Step<sayso_status>, sign: Kind) -> bool {
    let is_deep = goes_deep();
    // Mounts pile up in a long session, and each makes every later call slower.
    let spare = SPARE.take().filter(|it| !is_deep && it.handles[Kind::Mount as usize].len() < 6);
    let is_new = spare.is_none();
    let mut program = Program { choices: Choices(input), game: spare.unwrap_or_default() };
    if is_new {
        start(&mut program);
    }
    while !program.choices.is_over() {
        // SAFETY: it is a C string that lasts until the next call.
        let error = || unsafe { CStr::from_ptr(sayso_last_error()) };
        assert_ne!(call(&mut program), SAYSO_ERROR_BUG, "{:?}", error());
    }
    let is_sound = !program.handles[sign as usize].is_empty();
    SPARE.set(is_running().then_some(program.game));
    is_sound
}

pub fn talk(input: &[u8]) -> bool {
    // SAFETY: see the top of the file.
    run(input, |it| unsafe { it.start([&GAME, &MOD]) }, |it| unsafe { it.call() }, Kind::Ticket)
}

pub fn agents(input: &[u8]) -> bool {
    // SAFETY: see the top of the file.
    run(
        input,
        |it| unsafe { it.start_agents() },
        |it| unsafe { it.call_agents() },
        Kind::Performance,
    )
}

/// What `SAYSO_INIT` does.
pub unsafe fn init<T>() -> T {
    let mut value: T = std::mem::zeroed();
    (&raw mut value).cast::<usize>().write(size_of::<T>());
    value
}

unsafe fn read_texts(texts: &[*const c_char]) {
    for &text in texts.iter().filter(|text| !text.is_null()) {
        CStr::from_ptr(text).to_str().expect("text from the library is UTF-8");
    }
}

/// Makes a call that fills a buffer, and gives its contents.
unsafe fn buffer(call: impl FnOnce(*mut sayso_buffer) -> sayso_status) -> (sayso_status, Vec<u8>) {
    let (mut buffer, mut bytes) = (sayso_buffer::default(), Vec::new());
    let status = call(&mut buffer);
    if !buffer.data.is_null() {
        bytes = std::slice::from_raw_parts(buffer.data.cast(), buffer.length + 1).to_vec();
        assert_eq!(bytes.pop(), Some(0));
    }
    sayso_buffer_free(&mut buffer);
    (status, bytes)
}

/// Makes a call that fills an array, and gives the items that fitted.
unsafe fn list<T>(
    capacity: usize,
    call: impl FnOnce(*mut T, usize, *mut usize) -> sayso_status,
) -> (sayso_status, Vec<T>) {
    let (mut items, mut count): (Vec<T>, _) =
        ((0..capacity).map(|_| std::mem::zeroed()).collect(), 0);
    let status = call(items.as_mut_ptr(), capacity, &mut count);
    items.truncate(count);
    (status, items)
}

impl Program<'_> {
    /// Begins with a working game, so that short inputs get far.
    unsafe fn start(&mut self, databases: [&'static Database; 2]) {
        for (database, to) in databases.into_iter().zip(&mut self.game.databases) {
            // Checking these again for each input would take longer than all its calls.
            let (bytes, flags) = (database.bytes(), SAYSO_OPEN_TRUSTED);
            let status = sayso_database_open(
                bytes.as_ptr().cast(),
                bytes.len(),
                flags,
                None,
                null_mut(),
                to,
            );
            assert_eq!(status, SAYSO_OK);
        }
        assert_eq!(sayso_languages_create(&mut self.game.languages), SAYSO_OK);
        let (mut config, c) = (init::<sayso_config>(), &mut self.choices);
        sayso_config_default(&mut config);
        (config.seed, config.line_ends) = (c.byte().into(), c.below(2) as u32);
        (config.speakers, config.listeners, config.when_full) = (6, 64, c.below(2) as u32);
        let it = &mut config;
        let capacities = [
            [&mut it.speaker_facts, &mut it.speaker_memory, &mut it.world_facts],
            [&mut it.world_memory, &mut it.region_facts, &mut it.names],
            [&mut it.marks, &mut it.used_lines, &mut it.pending],
            [&mut it.pending_facts, &mut it.cues, &mut it.listeners],
            [&mut it.conversations, &mut it.members, &mut it.speakers],
        ];
        for capacity in capacities.into_iter().flatten() {
            *capacity = if c.one_in(8) { c.below(5) as u32 } else { (*capacity).min(32) };
        }
        if sayso_runtime_create(&config, &mut self.game.runtime) != SAYSO_OK {
            let rest = std::mem::take(&mut self.choices);
            self.game = Game::default();
            self.start(databases);
            return self.choices = rest;
        }
        let (runtime, mut mount) = (self.runtime, 0);
        assert_eq!(sayso_runtime_mount(runtime, self.databases[0], &mut mount), SAYSO_OK);
        assert_eq!(sayso_scratch_create(runtime, &mut self.game.scratch), SAYSO_OK);
        self.keep(Kind::Mount, [mount]);
        self.keep(Kind::Key, list(64, |a, n, c| sayso_key_list(runtime, a, n, c)).1);
        self.keep(Kind::Word, list(64, |a, n, c| sayso_word_list(runtime, a, n, c)).1);
        self.keep(Kind::Concept, list(64, |a, n, c| sayso_concept_list(runtime, a, n, c)).1);
        for id in 0..3 {
            let mut speaker = 0;
            sayso_speaker_add(runtime, id, self.id(Kind::Word), &mut speaker);
            self.keep(Kind::Speaker, [speaker]);
        }
    }

    unsafe fn start_agents(&mut self) {
        self.start([&STAGE, &GAME]);
        self.make_mesh();
        sayso_pathfinder_create(self.mesh, &mut self.game.pathfinder);
        self.start_stage(self.runtime);
        self.perform(self.runtime, c"Blackout".as_ptr(), 2);
        self.start_bodies(self.runtime);
    }

    fn keep(&mut self, kind: Kind, handles: impl IntoIterator<Item = impl Into<u64>>) {
        let handles = handles.into_iter().map(Into::into).filter(|&handle| handle != 0);
        self.game.handles[kind as usize].extend(handles);
    }

    /// Mostly one of the latest that were given out.
    fn handle(&mut self, kind: Kind) -> u64 {
        let known = &self.game.handles[kind as usize];
        let latest = if matches!(kind, Kind::Ticket | Kind::Action) { 3 } else { 64 };
        let handle = self.choices.any(&known[known.len().saturating_sub(latest)..]).unwrap_or(0);
        match self.choices.byte() {
            0..244 => handle,
            244..248 => 0,
            248..254 => handle ^ 1 << self.choices.below(64),
            _ => self.choices.bits(),
        }
    }

    fn id(&mut self, kind: Kind) -> u32 {
        self.handle(kind) as u32
    }

    fn or_null<T>(&mut self, pointer: *mut T) -> *mut T {
        if self.choices.one_in(64) { null_mut() } else { pointer }
    }

    /// As [`init`], but now and then with the size of some other release's struct.
    unsafe fn sized<T>(&mut self) -> T {
        let mut value = init::<T>();
        if self.choices.one_in(64) {
            let size =
                self.choices.pick([0, 8, size_of::<T>() - 1, size_of::<T>() + 8, usize::MAX]);
            (&raw mut value).cast::<usize>().write(size);
        }
        value
    }

    fn name(&mut self) -> *const c_char {
        let name = self.choices.pick(NAMES).as_ptr();
        self.or_null(name.cast_mut())
    }

    fn fact(&mut self) -> sayso_fact {
        let key = self.id(Kind::Key);
        let mut fact = match self.choices.below(16) {
            0..4 => sayso_fact_word(key, self.id(Kind::Word)),
            4..7 => sayso_fact_speaker(key, self.handle(Kind::Speaker)),
            7 => sayso_fact_missing(key),
            _ => sayso_fact_number(key, self.choices.number()),
        };
        if self.choices.one_in(32) {
            fact.value =
                sayso_value { word: self.id(Kind::Word), bits: self.choices.bits() as u32 };
        }
        let it = fact.value;
        _ = (sayso_value_is_missing(it), sayso_value_number(it, 0.0), sayso_value_speaker(it));
        fact
    }

    /// A long array is handed over in bulk.
    fn facts(&mut self) -> Box<[sayso_fact]> {
        (0..self.choices.pick([0, 0, 0, 1, 1, 2, 3, 17])).map(|_| self.fact()).collect()
    }

    fn speakers(&mut self) -> Box<[sayso_speaker]> {
        (0..self.choices.below(5)).map(|_| self.handle(Kind::Speaker)).collect()
    }

    fn owner(&mut self) -> sayso_owner {
        match self.choices.below(8) {
            0 | 1 => sayso_of_world(),
            2 | 3 => sayso_of_region(self.id(Kind::Mount)),
            4..7 => sayso_of_speaker(self.handle(Kind::Speaker)),
            _ => sayso_owner {
                kind: self.choices.below(5) as u32,
                handle: self.handle(Kind::Speaker),
            },
        }
    }
}
