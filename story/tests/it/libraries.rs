//! The story shares one save, load, update and log with two other libraries.

use crate::game::compile;
use sayso::library::{Absent, AnyLibrary, Library, Section, Setup};
use sayso::wire::{self, wire_enum, wire_struct};
use sayso::{Config, Error, Fact, Lost, OpenError, Owner, Replay, Request, Runtime, SECOND, Value};
use sayso_story::{Event, Status, Story};
use std::sync::{Arc, Mutex};

const SCRIPT: &str = "quest Moths { point Swat { succeeds on Swatted  times 3 } }
    rule Chime { concept Chime  criteria lamp=lit  line chime \"Bong.\" }";

/// Has the first speaker chime once a second, and logs each count.
#[derive(Clone, Debug, Default, PartialEq)]
struct Bell {
    chimes: u64,
    /// A setting, which a load keeps.
    limit: u64,
}

wire_struct!(Bell { chimes }, ..Bell::default());

impl Library for Bell {
    const TAG: [u8; 4] = *b"BELL";
    const VERSION: u32 = 2;

    fn save_section(&self, _: &Runtime) -> Result<Vec<u8>, Error> {
        wire::encode(self)
    }

    fn load_section(
        current: Option<&Self>,
        _: &mut Setup<'_>,
        section: Option<Section<'_>>,
        _: &mut Vec<Lost>,
    ) -> Result<Self, Error> {
        let saved = section.map_or(Ok(Self::default()), |it| wire::decode(it.bytes));
        let (chimes, limit) = (saved?.chimes, current.map_or(99, |it| it.limit));
        (chimes <= limit).then_some(Self { chimes, limit }).ok_or(Error::Library("too loud".into()))
    }

    fn update(&mut self, runtime: &mut Runtime) -> Result<(), Error> {
        while self.chimes < runtime.now() / SECOND {
            self.chimes += 1;
            runtime.log_entry::<Self>(&self.chimes)?;
            let ringer = *runtime.speakers().first().ok_or(Error::Library("no ringer".into()))?;
            let chime = runtime.word("Chime")?;
            runtime.raise(&Request::new(ringer, chime))?;
        }
        Ok(())
    }
}

/// Publishes itself as the fact `lamp`.
#[derive(Clone, Debug, PartialEq)]
enum Lamp {
    Out,
    Lit { room: String },
}

wire_enum!(Lamp { 0 => Out, 1 => Lit { room }, });

impl Library for Lamp {
    const TAG: [u8; 4] = *b"LAMP";
    const VERSION: u32 = 1;

    fn save_section(&self, _: &Runtime) -> Result<Vec<u8>, Error> {
        wire::encode(self)
    }

    fn load_section(
        _: Option<&Self>,
        setup: &mut Setup<'_>,
        section: Option<Section<'_>>,
        lost: &mut Vec<Lost>,
    ) -> Result<Self, Error> {
        let lamp = section.map_or(Ok(Self::Out), |it| wire::decode(it.bytes));
        if let Ok(Self::Lit { room }) = &lamp {
            lost.extend(setup.find_word(room).is_none().then(|| Lost::Library(room.clone())));
        }
        setup.key("lamp").and(setup.word("out"))?;
        lamp
    }

    fn resume(&mut self, runtime: &mut Runtime) {
        self.update(runtime).unwrap();
    }

    fn update(&mut self, runtime: &mut Runtime) -> Result<(), Error> {
        let state = runtime.word(if *self == Self::Out { "out" } else { "lit" })?;
        let lamp = runtime.key("lamp")?;
        runtime.set_facts(Owner::World, &[Fact::new(lamp, state)])
    }
}

struct Game {
    runtime: Runtime,
    lamp: Lamp,
    story: Story,
    bell: Bell,
}

impl Game {
    fn new(speakers: u32) -> Self {
        let mut config = Config::default();
        config.speakers = speakers;
        let mut runtime = Runtime::new(config).unwrap();
        runtime.mount(compile(SCRIPT)).unwrap();
        let name = runtime.word("sexton").unwrap();
        (0..speakers.into()).for_each(|id| _ = runtime.add_speaker(id, name).unwrap());
        let story = Story::new(&mut runtime).unwrap();
        Self { runtime, lamp: Lamp::Out, story, bell: Bell { chimes: 0, limit: 50 } }
    }

    /// A game in which every library has something to save.
    fn played() -> Self {
        let mut game = Self::new(2);
        game.lamp = Lamp::Lit { room: "belfry".into() };
        game.swat();
        game.advance(3 * SECOND).unwrap();
        game
    }

    fn swat(&mut self) {
        let swatted = Event::new(self.runtime.word("Swatted").unwrap());
        self.story.event(&mut self.runtime, &swatted).unwrap();
    }

    fn advance(&mut self, elapsed: u64) -> Result<(), Error> {
        self.runtime.advance_with(elapsed, &mut [&mut self.lamp, &mut self.story, &mut self.bell])
    }

    fn save(&self) -> Vec<u8> {
        self.runtime.save_with(&[&self.lamp, &self.story, &self.bell]).unwrap()
    }

    fn load(&mut self, save: &[u8]) -> Result<Vec<Lost>, Error> {
        self.runtime.load_with(save, &mut [&mut self.lamp, &mut self.story, &mut self.bell])
    }

    fn published_lamp(&self) -> Value {
        let (facts, key) =
            (self.runtime.facts(Owner::World).unwrap(), self.runtime.find_key("lamp"));
        facts.iter().find(|fact| Some(fact.key) == key).map_or(Value::MISSING, |fact| fact.value)
    }
}

/// Writes any bytes under another library's tag.
struct Forged<const TAG: u32, const VERSION: u32>(&'static [u8]);

impl<const TAG: u32, const VERSION: u32> Library for Forged<TAG, VERSION> {
    const TAG: [u8; 4] = TAG.to_le_bytes();
    const VERSION: u32 = VERSION;

    fn save_section(&self, _: &Runtime) -> Result<Vec<u8>, Error> {
        Ok(self.0.into())
    }

    fn load_section(
        _: Option<&Self>,
        _: &mut Setup<'_>,
        _: Option<Section<'_>>,
        _: &mut Vec<Lost>,
    ) -> Result<Self, Error> {
        Ok(Self(&[]))
    }
}

const BELL: u32 = u32::from_le_bytes(Bell::TAG);
const LAMP: u32 = u32::from_le_bytes(Lamp::TAG);
const STORY: u32 = u32::from_le_bytes(Story::TAG);

#[test]
fn one_save_carries_every_library_into_another_game() {
    let (mut first, mut second) = (Game::played(), Game::new(2));
    assert_eq!(second.load(&first.save()), Ok(vec![Lost::Library("belfry".into())]));
    assert_eq!((&second.lamp, &second.bell), (&first.lamp, &Bell { chimes: 3, limit: 50 }));
    for game in [&mut first, &mut second] {
        game.swat();
        game.swat();
        game.advance(2 * SECOND).unwrap();
        assert_eq!(game.story.quest("Moths").unwrap().status(), Status::Succeeded);
        assert_eq!(game.bell.chimes, 5);
    }
    assert_eq!(first.save(), second.save());
}

#[test]
fn a_load_that_any_of_them_refuses_changes_none() {
    let Game { runtime, lamp, story, bell } = &Game::played();
    let save = |libraries: [&dyn AnyLibrary; 3]| runtime.save_with(&libraries).unwrap();
    let newer = OpenError::Newer { found: 3, supported: 2 };
    let loud = Bell { chimes: 51, limit: 0 };
    for (speakers, save, error) in [
        (2, save([&Forged::<LAMP, 1>(&[7]), story, bell]), wire::MALFORMED),
        (
            2,
            save([lamp, &Forged::<STORY, 1>(&[7]), bell]),
            OpenError::Damaged { part: "story" }.into(),
        ),
        (2, save([lamp, story, &Forged::<BELL, 3>(&[7])]), newer.into()),
        (2, save([lamp, story, &loud]), Error::Library("too loud".into())),
        (1, save([lamp, story, bell]), Error::Full(sayso::Capacity::Speakers)),
    ] {
        let mut game = Game::new(speakers);
        game.advance(SECOND).unwrap();
        let before = game.save();
        assert_eq!(game.load(&save), Err(error));
        assert_eq!(game.save(), before);
    }
}

#[test]
fn a_library_that_the_save_lacks_starts_afresh_and_resumes() {
    let mut game = Game::played();
    let save = game.story.save(&game.runtime).unwrap();
    game.load(&save).unwrap();
    assert_eq!((&game.lamp, game.bell.chimes), (&Lamp::Out, 0));
    assert_eq!(game.published_lamp(), game.runtime.find_word("out").unwrap().into());
    assert_eq!(game.story.quest("Moths").unwrap().points().next().unwrap().count(), 1);
}

#[test]
fn a_library_that_has_not_started_saves_nothing_and_is_started_by_its_section() {
    let Game { mut runtime, bell, .. } = Game::played();
    let (mut no_lamp, mut no_bell) = (None::<Lamp>, None::<Bell>);
    assert_eq!(runtime.save_with(&[&no_lamp, &no_bell]), runtime.save());

    let save = runtime.save_with(&[&bell]).unwrap();
    runtime.load_with(&save, &mut [&mut no_lamp, &mut no_bell]).unwrap();
    assert_eq!((no_lamp, no_bell), (None, Some(Bell { chimes: 3, limit: 99 })));
}

#[test]
fn only_a_library_that_is_listed_as_absent_stops_a_save_that_has_it() {
    let mut game = Game::played();
    let (save, mut lamp) = (game.save(), None::<Lamp>);
    let absent = &mut Absent::new(Bell::TAG, "no bell");
    let refusal = game.runtime.load_with(&save, &mut [&mut lamp, absent]);
    assert_eq!((refusal, lamp), (Err(Error::Unsupported("no bell")), None));
    assert_eq!(game.story.load(&mut game.runtime, &save), Ok(vec![]));
    assert_eq!(game.runtime.load_with(&game.runtime.save().unwrap(), &mut [absent]), Ok(vec![]));
}

#[test]
fn a_list_whose_save_could_not_be_read_back_is_refused() {
    let Game { runtime, bell, .. } = &Game::new(1);
    let own = Forged::<{ u32::from_le_bytes(*b"STAT") }, 1>(&[]);
    for other in [bell as &dyn AnyLibrary, &own, &Forged::<LAMP, 0>(&[])] {
        assert!(matches!(runtime.save_with(&[bell, other]), Err(Error::Invalid(_))));
    }
}

#[test]
fn an_error_in_one_update_does_not_stop_the_others() {
    let mut game = Game::new(1);
    game.runtime.remove_speaker(game.runtime.speakers()[0]).unwrap();
    let outcome = game.runtime.advance_with(SECOND, &mut [&mut game.bell, &mut game.lamp]);
    assert_eq!(outcome, Err(Error::Library("no ringer".into())));
    assert_eq!(game.published_lamp(), game.runtime.find_word("out").unwrap().into());
}

#[test]
fn one_log_holds_their_states_entries_and_lines_and_replays_without_them() {
    let (mut game, log) = (Game::played(), Arc::new(Mutex::new(Vec::new())));
    let (save, shared) = (game.save(), log.clone());
    let sink = Box::new(move |bytes: &[u8]| shared.lock().unwrap().extend(bytes));
    game.runtime.start_recording_with(sink, &[&game.story, &game.bell]).unwrap();
    game.advance(2 * SECOND).unwrap();
    game.load(&save).unwrap();
    game.advance(SECOND).unwrap();

    let log = log.lock().unwrap();
    let mut replay = Replay::open(&log, vec![compile(SCRIPT)]).unwrap();
    let mut seen = Vec::new();
    while let Some(step) = replay.step().unwrap() {
        assert_eq!(step.recorded, step.replayed);
        seen.extend(step.replayed.into_iter().map(|line| line.line));
        // The story's own entries are quests' progress, which the inspector's tests read.
        let sections = step.sections.iter().filter(|it| it.is_state || it.tag != Story::TAG);
        seen.extend(sections.map(|it| match it.is_state {
            true => format!("{}{}", it.tag.escape_ascii(), it.version),
            false => {
                format!("{}:{}", it.tag.escape_ascii(), wire::decode::<u64>(&it.bytes).unwrap())
            }
        }));
    }
    let expected = "STRY1 BELL2 BELL:4 chime BELL:5 chime LAMP1 STRY1 BELL2 BELL:4 chime";
    assert_eq!(seen.join(" "), expected);
    assert_eq!(replay.runtime().save(), game.runtime.save());
}
