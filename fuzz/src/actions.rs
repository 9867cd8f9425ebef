//! The action stack: a forged section of a save, and then C calls, from inside callbacks too.
//!
//! Every unsafe block here rests on each pointer being null or valid.
#![allow(unsafe_op_in_unsafe_fn)]

use crate::choices::{Choices, noise};
use crate::{c_abi::init, pace::goes_deep, parts};
use sayso_agents::actions::LogReader;
use sayso_ffi::*;
use sayso_kernel::container::{self, Container, Kind, Section};
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

const SAVE: Kind = Kind { name: "save", magic: *b"SAYSOSAV", version: 1 };
const TAG: [u8; 4] = *b"ACTS";
/// The first two are registered.
const NAMES: [&CStr; 5] = [c"Walk", c"Run", c"Swim", c"", c"\xff"];

struct Program<'a> {
    choices: RefCell<Choices<'a>>,
    runtime: *mut sayso_runtime,
    /// Starts less ends.
    running: Cell<i64>,
    nesting: Cell<u32>,
}

type Context = *const sayso_action_context;

/// A callback may make a call of its own.
unsafe fn entered<'a>(context: Context) -> &'a Program<'a> {
    let program = &*(*context).user.cast::<Program>();
    *(*context).state.cast::<u64>() ^= 1;
    if program.nesting.get() < 4 && program.below(4) == 3 {
        program.nesting.set(program.nesting.get() + 1);
        program.call();
        program.nesting.set(program.nesting.get() - 1);
    }
    program
}

unsafe extern "C" fn child(context: Context) -> sayso_action {
    let program = entered(context);
    if program.below(3) == 2 { program.action() } else { std::mem::zeroed() }
}

unsafe extern "C" fn any(context: Context) -> sayso_transition {
    entered(context).transition()
}

unsafe extern "C" fn start(context: Context) -> sayso_transition {
    let program = entered(context);
    program.running.set(program.running.get() + 1);
    program.transition()
}

unsafe extern "C" fn end(context: Context) {
    let program = entered(context);
    program.running.set(program.running.get() - 1);
}

unsafe extern "C" fn on_event(context: Context, _: *const sayso_action_event) -> sayso_transition {
    any(context)
}

unsafe extern "C" fn answer(
    context: Context,
    _: *const sayso_request,
    _: *mut sayso_value,
) -> bool {
    entered(context).below(4) == 3
}

impl Program<'_> {
    fn below(&self, end: usize) -> usize {
        self.choices.borrow_mut().below(end)
    }

    /// Mostly the first or the second.
    fn name(&self) -> &'static CStr {
        NAMES[self.below(16).checked_sub(11).unwrap_or_else(|| self.below(2))]
    }

    unsafe fn action(&self) -> sayso_action {
        let state = vec![7u8; [8, 8, 8, 8, 8, 0, 3, 200][self.below(8)]];
        sayso_action_make(self.name().as_ptr(), state.as_ptr().cast(), state.len())
    }

    unsafe fn transition(&self) -> sayso_transition {
        let mut it = match self.below(13) {
            0..7 => sayso_action_continue(),
            7 => sayso_action_change_to(self.action(), self.name().as_ptr()),
            8 | 9 => sayso_action_suspend_for(self.action(), self.name().as_ptr()),
            10 => sayso_action_done(self.name().as_ptr()),
            11 => sayso_action_sustain(),
            _ => sayso_transition { kind: self.below(8) as u32, ..sayso_action_continue() },
        };
        it.priority = self.below(16) as u32 / 5;
        if self.below(16) == 15 {
            it.reason.fill(self.below(256) as _);
        }
        it
    }

    unsafe fn start(&mut self) {
        let mut it = init::<sayso_config>();
        sayso_config_default(&mut it);
        (it.speakers, it.speaker_facts, it.speaker_memory, it.names) = (4, 4, 4, 16);
        [it.world_facts, it.world_memory, it.marks, it.used_lines, it.pending, it.cues] = [4; 6];
        [it.listeners, it.conversations, it.region_facts] = [4; 3];
        assert_eq!(sayso_runtime_create(&it, &mut self.runtime), SAYSO_OK);
        let mut config = init::<sayso_actions_config>();
        sayso_actions_config_default(&mut config);
        (config.actors, config.behaviours, config.actions, config.events) = (3, 2, 24, 6);
        (config.depth, config.history, config.transitions) = (5, 2, 8);
        assert_eq!(sayso_actions_start(self.runtime, &config), SAYSO_OK);
    }

    unsafe fn register(&self, name: &CStr) -> sayso_status {
        let class = sayso_action_class {
            size: size_of::<sayso_action_class>(),
            name: name.as_ptr(),
            state_size: 8,
            version: 0,
            user: std::ptr::from_ref(self).cast::<c_void>().cast_mut(),
            child: Some(child),
            start: Some(start),
            update: Some(any),
            suspend: Some(any),
            resume: Some(any),
            end: Some(end),
            on_event: Some(on_event),
            answer: Some(answer),
        };
        sayso_action_register(self.runtime, &class)
    }

    unsafe fn save(&self) -> Option<Vec<u8>> {
        let mut buffer = sayso_buffer::default();
        let save = (sayso_save(self.runtime, &mut buffer) == SAYSO_OK)
            .then(|| std::slice::from_raw_parts(buffer.data.cast(), buffer.length).to_vec());
        sayso_buffer_free(&mut buffer);
        save
    }

    unsafe fn load(&self, save: &[u8]) -> sayso_status {
        sayso_load(self.runtime, save.as_ptr().cast(), save.len(), null_mut())
    }

    unsafe fn call(&self) {
        let (runtime, id) = (self.runtime, self.below(4) as u64);
        let (mut speaker, mut word, mut count) = (0, 0, 0);
        sayso_word_get(runtime, c"bot".as_ptr(), &mut word);
        sayso_speaker_find(runtime, id, &mut speaker);
        let facts = vec![sayso_fact::default(); self.below(10)];
        let (facts, fact_count) = (facts.as_ptr(), facts.len());
        let status = match self.below(20) {
            0..5 => sayso_actions_update(runtime),
            5 => sayso_actor_update(runtime, speaker),
            6..9 => {
                sayso_speaker_add(runtime, id, word, &mut speaker);
                sayso_speaker_find(runtime, id, &mut speaker);
                sayso_actor_add(runtime, speaker, self.name().as_ptr(), self.action())
            }
            9..12 => {
                let event = sayso_action_event { name: word, subject: id, facts, fact_count };
                sayso_actor_send(runtime, speaker, &event)
            }
            12 => {
                let query = sayso_request { speaker, concept_id: word, facts, fact_count };
                sayso_rules_ask(runtime, &query, &mut sayso_query_answer::default());
                sayso_actor_ask(runtime, &query, &mut sayso_query_answer::default())
            }
            13 => sayso_actor_remove(runtime, speaker),
            14 => sayso_speaker_remove(runtime, speaker),
            15 => {
                let (mut frames, mut records) = (Vec::with_capacity(3), Vec::with_capacity(1));
                sayso_actor_list(runtime, [0; 2].as_mut_ptr(), 2, &mut count);
                sayso_actor_stack(runtime, speaker, frames.as_mut_ptr(), 3, &mut count);
                sayso_actor_history(runtime, speaker, records.as_mut_ptr(), 1, &mut count)
            }
            16 => self.register(NAMES[[0, 3, 4][self.below(3)]]),
            17 => self.save().map_or(SAYSO_NONE, |save| {
                assert_eq!(self.load(&save), SAYSO_OK, "it refused its own save");
                SAYSO_OK
            }),
            18 if self.nesting.get() > 0 => sayso_runtime_destroy(runtime),
            _ => sayso_advance(runtime, self.choices.borrow_mut().time()),
        };
        assert_ne!(status, SAYSO_ERROR_BUG, "{:?}", CStr::from_ptr(sayso_last_error()));
    }
}

/// Gives whether `section` loaded, and the section that the calls left.
fn play(section: &[u8], calls: &[u8]) -> (bool, Vec<u8>) {
    let (choices, (running, nesting)) = (RefCell::new(Choices(calls)), Default::default());
    let mut program = Program { choices, runtime: null_mut(), running, nesting };
    // SAFETY: see the top of the file.
    unsafe {
        program.start();
        let (program, mut word) = (&program, 0);
        NAMES[..2].iter().for_each(|name| assert_eq!(program.register(name), SAYSO_OK));
        sayso_word_get(program.runtime, c"bot".as_ptr(), &mut word);
        (0..3).for_each(|id| _ = sayso_speaker_add(program.runtime, id, word, &mut 0));

        let before = program.save().unwrap();
        let forge = |it| {
            if let Section { tag: TAG, .. } = it { Section { bytes: section, ..it } } else { it }
        };
        let sections: Vec<_> =
            Container::open(&SAVE, &before).unwrap().sections().map(forge).collect();
        let status = program.load(&container::write(&SAVE, &sections).unwrap());
        assert!(
            status == SAYSO_OK || program.save() == Some(before.clone()),
            "a refusal changed it"
        );

        while !program.choices.borrow().is_over() {
            program.call();
        }
        let save = program.save().unwrap();
        let left = Container::open(&SAVE, &save).unwrap().section(TAG).unwrap().bytes.to_vec();
        for id in 0..4 {
            let mut speaker = 0;
            sayso_speaker_find(program.runtime, id, &mut speaker);
            sayso_speaker_remove(program.runtime, speaker);
        }
        assert_eq!(sayso_actions_update(program.runtime), SAYSO_OK);
        assert!(status == SAYSO_OK || program.running.get() == 0, "a start had no end");
        assert_eq!(sayso_runtime_destroy(program.runtime), SAYSO_OK);
        (status == SAYSO_OK, left)
    }
}

/// Reads the bytes as tools read a log's state, and one of its entries.
fn read_as_log(bytes: &[u8]) {
    let _ = [true, false].map(|is_state| LogReader::default().read_bytes(TAG[3], is_state, bytes));
}

/// The first part is the section, and the last chooses the calls.
pub fn run(input: &[u8]) -> bool {
    let parts = parts::split(input);
    read_as_log(parts[0]);
    play(parts[0], if goes_deep() { parts[parts.len() - 1] } else { &[] }).0
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |seed| {
        let section = play(&[], &noise(seed, 40 * seed as usize)).1;
        [section, noise(!seed, 150)].join(parts::SEPARATOR)
    };
    (1..=32).map(seed).collect()
}
