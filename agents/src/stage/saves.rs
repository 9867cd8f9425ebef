//! Saving and loading. A mount goes the same way: the stage is written out, and read into a new one.
//!
//! A section holds the strategies and behaviours that are in use, so a patch cannot break one that
//! is under way.

use super::cue::Record;
use super::due::DueTimes;
use super::format::{Book, Kind, MAX_DEPTH};
use super::repertoire::Repertoire;
use super::shared::Shared;
use super::state::{Frame, Reason, Run, slot_of};
use super::{Config, Stage};
use alloc::{collections::VecDeque, vec::Vec};
use sayso::library::fallible::{Grow, display, list, reserved, try_list};
use sayso::library::{Library, Section, Setup};
use sayso::wire::{self, MALFORMED, Reader, Wire, Writer, wire_struct};
use sayso::{Error, Lost, OpenError, Runtime};

const DAMAGED: Error = Error::Open(OpenError::Damaged { part: "performances" });

#[derive(Default)]
pub(super) struct Saved {
    config: Config,
    serial: u64,
    book: Book,
    runs: Vec<Run>,
    cues: Vec<Record>,
}

wire_struct!(Config { performances, cues });
wire_struct!(Saved { config, serial, book, runs, cues });

/// Writes a [`Saved`] without copying it.
struct Unsaved<'a> {
    stage: &'a Stage,
    /// The editions in use, in order.
    editions: Vec<u64>,
}

fn put_all<'a, T: Wire + 'a>(writer: &mut Writer, items: impl Iterator<Item = &'a T> + Clone) {
    writer.put(&(items.clone().count() as u32));
    items.for_each(|item| writer.put(item));
}

impl Wire for Unsaved<'_> {
    fn write(&self, writer: &mut Writer) {
        let Stage { config, shared, repertoire, runs, .. } = self.stage;
        let is_used = |edition| self.editions.binary_search(edition).is_ok();
        writer.put(config);
        writer.put(&shared.serial);
        put_all(writer, repertoire.strategies.iter().filter(|it| is_used(&it.edition)));
        put_all(writer, repertoire.behaviours.iter().filter(|it| is_used(&it.edition)));
        writer.put(&Book::default().clips);
        put_all(writer, runs.iter().filter(|run| run.id != 0));
        put_all(writer, shared.cues.iter());
    }

    fn read(_: &mut Reader<'_>) -> Result<Self, Error> {
        Err(MALFORMED)
    }
}

fn is_sound(run: &Run, repertoire: &Repertoire) -> bool {
    let Some(strategy) = repertoire.find_strategy(run.strategy) else { return false };
    let is_branch =
        |frame: &Frame| strategy.blocks.get(frame.block as usize).map(|it| it.is_branch());
    let has_steps = |frame: &Frame| {
        repertoire.find_behaviour(frame.behaviour).is_some_and(|behaviour| {
            let mut steps = behaviour.actions.iter().zip(&frame.steps);
            behaviour.actions.len() == frame.steps.len()
                && steps.all(|(action, step)| {
                    (step.clip as usize) < action.clips().len().max(1)
                        && (step.rule.is_none() || matches!(action.kind, Kind::Say(_)))
                })
        })
    };
    let can_begin = |it: &Frame| {
        is_branch(it) == Some(true) && repertoire.find_behaviour(it.behaviour).is_some()
    };
    let blocks = run.frames.iter().take_while(|it| is_branch(it) == Some(false)).count();
    run.id != 0
        && run.cast.len() == strategy.roles.len()
        && blocks <= run.cast.len()
        && run.frames.len() - blocks <= MAX_DEPTH
        && run.frames[blocks..].iter().chain(&run.held).all(can_begin)
        && run.frames.iter().all(has_steps)
}

fn make_room<T>(list: &mut Vec<T>, total: usize) -> Result<(), Error> {
    Ok(list.try_reserve_exact(total.saturating_sub(list.len()))?)
}

impl Stage {
    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut editions = Vec::new();
        for run in self.runs.iter().filter(|run| run.id != 0) {
            let frames = run.frames.iter().chain(&run.held);
            editions.try_extend(frames.map(|it| it.behaviour).chain([run.strategy]))?;
        }
        for cue in &self.shared.cues {
            editions.try_extend(cue.frame.map(|it| it.1).into_iter().chain([cue.strategy]))?;
        }
        editions.sort_unstable();
        wire::encode(&Unsaved { stage: self, editions })
    }

    /// Reserves all the room that `config` and the mounted databases need, and puts `saved` in it.
    pub(super) fn build(
        setup: &mut Setup<'_>,
        config: Config,
        saved: Saved,
    ) -> Result<Self, Error> {
        config.validate()?;
        let (repertoire, error) = Repertoire::new(setup, saved.book)?;
        let slots = config.performances as usize;
        let roles = repertoire.strategies.iter().map(|it| it.roles.len()).max().unwrap_or(0);
        let actions = repertoire.behaviours.iter().map(|it| it.actions.len()).max().unwrap_or(0);
        let frames = roles + MAX_DEPTH;

        let mut runs = list((0..slots).map(|_| Run::default()))?;
        for mut run in saved.runs {
            if !is_sound(&run, &repertoire) {
                return Err(DAMAGED);
            }
            if repertoire.mounted(&repertoire.strategy(run.strategy).name).is_none() {
                run.ending.get_or_insert(Reason::Unmounted);
            }
            let too_few = Error::Invalid("the save needs a stage with room for more performances");
            let slot = slot_of(run.id);
            *runs.get_mut(slot).ok_or(too_few)? = run;
        }
        for run in &mut runs {
            make_room(&mut run.cast, roles)?;
            make_room(&mut run.frames, frames)?;
            run.frames.iter_mut().try_for_each(|frame| make_room(&mut frame.steps, actions))?;
        }
        let in_use: usize = runs.iter().map(|run| run.frames.len()).sum();
        let mut spare = try_list((in_use..slots * frames).map(|_| reserved(actions)))?;
        make_room(&mut spare, slots * frames)?;

        if saved.cues.iter().any(|cue| cue.resolve(&repertoire).is_none()) {
            return Err(DAMAGED);
        }
        let mut cues = VecDeque::from(saved.cues);
        cues.try_reserve_exact((config.cues as usize).saturating_sub(cues.len()))?;
        let mut stage = Self {
            config,
            repertoire,
            runs,
            due: DueTimes::new(slots)?,
            talking: reserved(slots)?,
            speakers: None,
            polled: None,
            shared: Shared { cues, spare, serial: saved.serial, error, choices: None },
        };
        (0..slots).for_each(|slot| stage.reschedule(slot));
        Ok(stage)
    }
}

impl Library for Stage {
    const TAG: [u8; 4] = *b"STAG";
    const VERSION: u32 = 1;

    fn save_section(&self, _: &Runtime) -> Result<Vec<u8>, Error> {
        self.to_bytes()
    }

    fn load_section(
        current: Option<&Self>,
        setup: &mut Setup<'_>,
        section: Option<Section<'_>>,
        lost: &mut Vec<Lost>,
    ) -> Result<Self, Error> {
        let saved = match section.map(|it| wire::decode::<Saved>(it.bytes)) {
            None => Saved::default(),
            Some(Ok(saved)) if saved.book.is_sound() => saved,
            Some(Err(Error::OutOfMemory)) => return Err(Error::OutOfMemory),
            Some(_) => return Err(DAMAGED),
        };
        let mut stage = Self::build(setup, current.map_or(saved.config, |it| it.config), saved)?;
        stage.set_explaining(current.is_some_and(|it| it.shared.choices.is_some()));
        for run in stage.runs.iter().filter(|run| run.ending == Some(Reason::Unmounted)) {
            let name = &stage.repertoire.strategy(run.strategy).name;
            lost.try_push(Lost::Library(display(&format_args!("the strategy \"{name}\""))?))?;
        }
        Ok(stage)
    }

    fn update(&mut self, runtime: &mut Runtime) -> Result<(), Error> {
        Stage::update(self, runtime)
    }
}
