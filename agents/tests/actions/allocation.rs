//! After set-up nothing allocates, and a save or a load survives a refusal.
#![allow(unsafe_code)]

use sayso::library::{Setup, combine};
use sayso::{Request, Runtime, wire};
use sayso_agents::actions::{Action, Actions, Config, Context, Priority, Response, Transition};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });
thread_local!(static REFUSED: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: the system allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        let is_refused = ALLOCATIONS.get() == REFUSED.get();
        // SAFETY: the caller's promises are passed on.
        if is_refused { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Restless(u64);

impl Action for Restless {
    type World<'w> = Runtime;
    type Event = ();

    fn name(&self) -> &str {
        "Restless"
    }

    fn save(&self, _: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        wire::encode(&self.0)
    }

    fn load(_: &str, state: &[u8], _: &mut Setup) -> Result<Option<Self>, sayso::Error> {
        wire::decode(state).map(|it| Some(Self(it)))
    }

    fn child(&self, _: &mut Context<Self>) -> Option<Self> {
        self.0.is_multiple_of(3).then(|| Self(combine(self.0, 1)))
    }

    fn update(&mut self, cx: &mut Context<Self>) -> Transition<Self> {
        self.0 = combine(self.0, 2);
        match self.0 % 7 {
            0 => return Transition::change_to(Self(!self.0), format_args!("at {}", cx.age)),
            1 => return Transition::done("bored"),
            2 => drop(cx.remove(cx.speaker)),
            _ => drop(cx.send(cx.speaker, ())),
        }
        Transition::Continue
    }

    fn on_event(&mut self, _: &mut Context<Self>, (): &()) -> Option<Response<Self>> {
        Transition::suspend_for(Self(combine(self.0, 3)), "poked").at(Priority::Critical)
    }
}

#[test]
fn nothing_allocates_after_set_up_and_refusals_are_survived() {
    let script = r#"rule Yes { concept bot line yes "" answer=yes }"#;
    let mut runtime = Runtime::new(Default::default()).unwrap();
    let compiled = sayso_compiler::compile_text("bot.say", script, &Default::default());
    runtime.mount(compiled.database().unwrap()).unwrap();
    let (bot, mut config) = (runtime.word("bot").unwrap(), Config::default());
    config.actions = 14;
    let mut actions = Actions::new(config).unwrap();
    let speakers = [0, 1, 2, 3, 4, 5, 6, 7].map(|id| runtime.add_speaker(id, bot).unwrap());

    let (before, mut refusals, mut frames) = (ALLOCATIONS.get(), 0, 0);
    for (tick, &speaker) in (0..2000).zip(speakers.iter().cycle()) {
        _ = actions.add(&mut runtime, speaker, "main", Restless(tick));
        runtime.advance(100).unwrap();
        refusals += usize::from(actions.update(&mut runtime).is_err());
        assert!(actions.ask(&mut runtime, &Request::new(speaker, bot)).unwrap().unwrap().is_yes());
        _ = actions.stack(speaker, |_, _, _| frames += 1);
    }
    assert_eq!(ALLOCATIONS.get() - before, 0);
    assert!(refusals > 0 && frames > 1000, "{refusals} {frames}");

    let save = runtime.save_with(&[&actions]).unwrap();
    let tries = (1..).position(|nth| {
        REFUSED.set(ALLOCATIONS.get() + nth);
        let outcome = runtime.save_with(&[&actions]);
        let outcome = outcome.and_then(|it| runtime.load_with(&it, &mut [&mut actions]));
        let was_refused = REFUSED.replace(0) <= ALLOCATIONS.get();
        assert!(outcome == Ok(Vec::new()) || outcome == Err(sayso::Error::OutOfMemory));
        assert_eq!(runtime.save_with(&[&actions]).unwrap(), save);
        !was_refused
    });
    assert!(tries > Some(20));
}
