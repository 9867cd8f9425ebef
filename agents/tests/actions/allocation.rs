//! After set-up nothing allocates, and a save or a load survives a refusal.

use crate::counting::{ALLOCATIONS, REFUSED};
use sayso::library::{Setup, combine};
use sayso::{Request, Runtime, wire};
use sayso_agents::actions::{Action, Actions, Config, Context, Priority, Response, Transition};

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
