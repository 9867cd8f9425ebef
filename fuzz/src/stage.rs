//! The stored forms of group behaviours: a database's section, a save's and a log's entry.

use crate::pace::{Spare, goes_deep, reuse};
use crate::samples::STAGE;
use sayso::library::{Library, Section, Setup};
use sayso::{Runtime, SECOND, wire};
use sayso_agents::stage::{Config, Cue, LoggedCue, Stage, format::Book};

thread_local!(static SPARE: Spare<(Runtime, Stage)> = Spare::default());

fn begin() -> (Runtime, Stage) {
    let mut runtime = Runtime::new(crate::game::config(0)).unwrap();
    runtime.mount(STAGE.clone()).unwrap();
    let name = runtime.word("someone").unwrap();
    let cast = [1, 2].map(|id| runtime.add_speaker(id, name).unwrap());
    let mut room = Config::default();
    (room.performances, room.cues) = (2, 32);
    let mut stage = Stage::new(&mut runtime, room).unwrap();
    stage.start(&mut runtime, "Blackout", &cast).unwrap();
    (runtime, stage)
}

fn read(cue: Cue<'_>) {
    std::hint::black_box((cue.name(), cue.role(), cue.speaker_id(), cue.payload().last()));
}

fn play(runtime: &mut Runtime, stage: &mut Stage, round: usize) {
    _ = runtime.advance_with(SECOND, &mut [stage]);
    while runtime.poll().is_some() {}
    while stage.poll().map(read).is_some() {}
    let event = runtime.word(["LampOut", "LidSlams", "Doorbell"][round % 3]).unwrap();
    for performance in Vec::from_iter(stage.performances().map(|it| it.0)) {
        _ = stage.explain(runtime, performance);
        let ticket = stage.running(performance).last().and_then(Cue::ticket);
        _ = ticket.map(|it| stage.end_action(runtime, it));
        _ = stage.event(runtime, performance, event, &[]);
    }
}

pub fn run(bytes: &[u8]) -> bool {
    _ = Book::read(Section { tag: Book::TAG, version: Book::VERSION, bytes });
    _ = wire::decode::<LoggedCue>(bytes).map(|it| read(it.cue()));
    let load = |(runtime, current): &mut (Runtime, Stage)| {
        let section = Section { tag: Stage::TAG, version: Stage::VERSION, bytes };
        Stage::load_section(Some(current), &mut Setup::new(runtime), Some(section), &mut Vec::new())
    };
    if reuse(&SPARE, begin, load).is_err() || !goes_deep() {
        return false;
    }
    let mut game = begin();
    let (Ok(mut stage), mut runtime) = (load(&mut game), game.0) else { return false };
    (0..12).for_each(|round| play(&mut runtime, &mut stage, round));
    // Whatever it has come to, its own save must load.
    let save = runtime.save_with(&[&stage]).unwrap();
    runtime.load_with(&save, &mut [&mut stage]).unwrap();
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (mut runtime, mut stage) = begin();
    let saves = (0..8).map(|round| {
        play(&mut runtime, &mut stage, round);
        stage.save_section(&runtime).unwrap()
    });
    saves.chain(Book::of(&STAGE).unwrap().to_bytes()).collect()
}

pub fn log() -> Vec<u8> {
    let (mut runtime, mut stage) = begin();
    let recorder = crate::parts::Recorder::start(&mut runtime);
    (0..3).for_each(|round| play(&mut runtime, &mut stage, round));
    recorder.parts()
}
