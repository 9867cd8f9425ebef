//! Group behaviours: characters who act together, as writers have set down in `.say`.
//!
//! The game [starts](Stage::start) a strategy with a speaker for each role, [updates](Stage::update)
//! the stage after each advance, and [polls](Stage::poll) for what to play and do.
//!
//! ```
//! use sayso::{Config, Runtime};
//! use sayso_agents::stage::{self, CueKind, Stage};
//! # let script = "strategy Visit { roles guest  block Knock }
//! #     behaviour Knock { track guest { do Knock times=3 } }";
//! # let compiled = sayso_compiler::compile_text("visit.say", script, &Default::default());
//! # let database = compiled.database().unwrap();
//!
//! let mut runtime = Runtime::new(Config::default())?;
//! runtime.mount(database)?;
//! let name = runtime.word("ilse")?;
//! let ilse = runtime.add_speaker(1, name)?;
//! let mut stage = Stage::new(&mut runtime, stage::Config::default())?;
//!
//! let visit = stage.start(&mut runtime, "Visit", &[ilse])?;
//! while let Some(cue) = stage.poll() {
//!     if let (CueKind::ActionStarted, "Knock", Some(ticket)) = (cue.kind(), cue.name(), cue.ticket()) {
//!         stage.end_action(&mut runtime, ticket)?;
//!     }
//! }
//! assert!(!stage.is_running(visit));
//! # Ok::<(), sayso::Error>(())
//! ```

mod choice;
mod choose;
mod cue;
mod draw;
mod due;
mod explain;
#[doc(hidden)]
pub mod format;
mod logged;
mod perform;
mod repertoire;
mod saves;
mod schedule;
mod shared;
mod speech;
mod state;
mod update;

pub use choice::Choice;
pub use cue::{ActionKind, Cue, CueKind, Field};
pub use explain::{ActionReport, BlockReport, Report};
#[doc(hidden)]
pub use logged::LoggedCue;
pub use state::{ActionTicket, Performance, Reason};

use alloc::vec::Vec;
use cue::Record;
use draw::Dice;
use due::DueTimes;
use format::Kind;
use repertoire::Repertoire;
use sayso::library::{Setup, identity};
use sayso::{Error, Fact, Runtime, Speaker, Time, Word};
use schedule::View;
use shared::Shared;
use state::{Member, Phase, Run, slot_of};

const OVER: Error = Error::Invalid("the performance is over");

/// How much room a stage reserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// How many may be under way at once: 16 by default, and 4,096 at most.
    pub performances: u32,
    /// How many cues may wait to be polled: 256 by default, and 65,536 at most.
    pub cues: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self { performances: 16, cues: 256 }
    }
}

impl Config {
    fn validate(self) -> Result<(), Error> {
        match (self.performances, self.cues) {
            (1..=4096, 1..=65_536) => Ok(()),
            _ => Err(Error::Invalid("a stage takes 1 to 4,096 performances, and 1 to 65,536 cues")),
        }
    }
}

/// What came of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Its branch has begun.
    Branched,
    /// It waits for an uninterruptible action to end, or for room in the cues.
    Held,
    /// Nothing comes of it.
    Ignored(Reason),
}

/// The performances of one [`Runtime`]'s strategies. Always pass it that runtime.
///
/// A call that is refused has changed nothing. If the runtime lacks room for what an action writes
/// or says, the action ends all the same, and the next [`Stage::update`] gives the error.
pub struct Stage {
    config: Config,
    repertoire: Repertoire,
    runs: Vec<Run>,
    due: DueTimes,
    /// The slots in which someone speaks. Only the runtime knows when they stop.
    talking: Vec<u32>,
    /// How many speakers there were at the last look, and the last of them.
    speakers: Option<(usize, Speaker)>,
    polled: Option<Record>,
    shared: Shared,
}

impl Stage {
    /// An empty stage. A database whose behaviours are damaged is left out, and the first update
    /// says so.
    pub fn new(runtime: &mut Runtime, config: Config) -> Result<Self, Error> {
        Self::build(&mut Setup::new(runtime), config, Default::default())
    }

    /// The names of the mounted strategies, as of the last update.
    pub fn strategies(&self) -> impl Iterator<Item = &str> {
        self.repertoire.all_mounted().map(|strategy| &*strategy.name)
    }

    /// The roles of a mounted strategy, in order.
    pub fn roles(&self, strategy: &str) -> Option<impl ExactSizeIterator<Item = &str> + use<'_>> {
        Some(self.repertoire.mounted(strategy)?.roles.iter().map(|role| &**role))
    }

    /// The events that the mounted strategies branch on.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        let blocks = self.repertoire.all_mounted().flat_map(|strategy| &strategy.blocks);
        blocks.flat_map(|block| &block.events).map(|event| &**event)
    }

    /// Begins a strategy, with a speaker for each of its roles, in their order. A speaker takes part
    /// in one performance at a time.
    pub fn start(
        &mut self,
        runtime: &mut Runtime,
        strategy: &str,
        cast: &[Speaker],
    ) -> Result<Performance, Error> {
        self.catch_up(runtime, 0..0)?;
        let strategy = self.repertoire.mounted(strategy);
        let strategy = strategy.ok_or(Error::Invalid("no mounted strategy has that name"))?;
        if cast.len() != strategy.roles.len() {
            return Err(Error::Invalid("a strategy needs one speaker for each of its roles"));
        }
        for (at, &speaker) in cast.iter().enumerate() {
            if self.find_member(runtime.speaker_id(speaker)?).is_some()
                || cast[..at].contains(&speaker)
            {
                return Err(Error::Invalid("a speaker can play only one role at a time"));
            }
        }
        let slot = self.runs.iter().position(|run| run.id == 0);
        let slot = slot.ok_or(Error::Invalid("the stage has no room for more performances"))?;
        let run = &mut self.runs[slot];
        let (mut members, frames) =
            (core::mem::take(&mut run.cast), core::mem::take(&mut run.frames));
        members.clear();
        let ids = cast.iter().flat_map(|&speaker| runtime.speaker_id(speaker));
        members.extend(ids.map(|id| Member { id, is_present: true, ..Member::default() }));
        let (id, clock) = (self.shared.handle(slot), runtime.now());
        *run = Run {
            id,
            strategy: strategy.edition,
            clock,
            cast: members,
            frames,
            is_talking: run.is_talking,
            ..Run::default()
        };
        self.go_on(runtime, slot);
        Ok(Performance(id))
    }

    /// Tells a performance of an event, which branches it. The branch's specialisations see `facts`.
    pub fn event(
        &mut self,
        runtime: &mut Runtime,
        performance: Performance,
        concept: Word,
        facts: &[Fact],
    ) -> Result<Outcome, Error> {
        let slot = self.caught_up(runtime, performance)?;
        let event = identity(runtime.word_name(concept).ok_or(Error::UnknownName)?);
        let view = View::new(&self.runs[slot], &self.repertoire);
        let mut blocks = view.strategy.blocks.iter();
        let Some(block) = blocks.position(|block| block.events.iter().any(|it| it.id() == event))
        else {
            return Ok(Outcome::Ignored(Reason::NoBranch));
        };
        if let Some(reason) = view.run.ending.or(view.run.held.as_ref().map(|_| Reason::Busy)) {
            return Ok(Outcome::Ignored(reason));
        }
        let dice = Dice(runtime.config().seed).of(self.shared.handle(slot));
        let Some(branch) = choose::fill(view, block, facts, dice, runtime, &mut self.shared) else {
            return Ok(Outcome::Ignored(Reason::Unmounted));
        };
        let refusal = view.refusal(&branch).filter(|_| !self.is_behind(runtime));
        self.runs[slot].held = Some(branch);
        self.go_on(runtime, slot);
        let taken = if self.runs[slot].held.is_some() { Outcome::Held } else { Outcome::Branched };
        Ok(refusal.map_or(taken, Outcome::Ignored))
    }

    /// Reports that an action of the game's is over. A clip or a pause may be ended early this way.
    ///
    /// A ticket whose action has ended gives [`Error::StaleTicket`] and does no harm.
    pub fn end_action(&mut self, runtime: &mut Runtime, ticket: ActionTicket) -> Result<(), Error> {
        let slot = slot_of(ticket.0);
        self.catch_up(runtime, slot..slot + 1)?;
        let run = self.runs.get(slot).filter(|run| run.id != 0).ok_or(Error::StaleTicket)?;
        let found = View::new(run, &self.repertoire)
            .steps()
            .find(|(.., step)| step.phase == Phase::Running && step.ticket == ticket.0);
        let ((frame, at), _, action, _) = found.ok_or(Error::StaleTicket)?;
        if matches!(action.kind, Kind::Say(_)) {
            return Err(Error::Invalid("speech ends when its line does"));
        }
        let until = &mut self.runs[slot].frames[frame].steps[at].until;
        *until = runtime.now().min(*until);
        self.go_on(runtime, slot);
        Ok(())
    }

    /// Ends a performance where it stands.
    pub fn stop(&mut self, runtime: &mut Runtime, performance: Performance) -> Result<(), Error> {
        let slot = self.caught_up(runtime, performance)?;
        self.runs[slot].ending.get_or_insert(Reason::Stopped);
        self.go_on(runtime, slot);
        Ok(())
    }

    /// Takes a speaker out of its performance, if it is in one. The others go on. One that is
    /// removed from the runtime leaves by itself.
    pub fn leave(&mut self, runtime: &mut Runtime, speaker: Speaker) -> Result<(), Error> {
        let id = runtime.speaker_id(speaker)?;
        self.catch_up(runtime, 0..0)?;
        if let Some((slot, player)) = self.find_member(id) {
            let view = View::new(&self.runs[slot], &self.repertoire);
            let is_its = |role, phase| phase == Phase::Running && view.player(role) == Some(player);
            let running = view.steps().filter(|(_, role, _, step)| is_its(role, step.phase));
            running.for_each(|(spot, ..)| speech::cut(view, spot, runtime));
            self.dismiss(slot, player);
            self.go_on(runtime, slot);
        }
        Ok(())
    }

    /// Takes the oldest cue. Call it after each update until there is none.
    pub fn poll(&mut self) -> Option<Cue<'_>> {
        self.polled = Some(self.shared.cues.pop_front()?);
        self.last_cue()
    }

    /// The cue that [`Stage::poll`] last gave, until the stage catches up with a mount.
    pub fn last_cue(&self) -> Option<Cue<'_>> {
        self.polled?.resolve(&self.repertoire)
    }

    fn view(&self, Performance(id): Performance) -> Result<View<'_>, Error> {
        let run = self.runs.get(slot_of(id)).filter(|run| run.id == id && id != 0);
        Ok(View::new(run.ok_or(OVER)?, &self.repertoire))
    }

    fn caught_up(
        &mut self,
        runtime: &mut Runtime,
        performance: Performance,
    ) -> Result<usize, Error> {
        let slot = slot_of(performance.0);
        self.catch_up(runtime, slot..slot + 1)?;
        self.view(performance).map(|_| slot)
    }

    fn find_member(&self, id: u64) -> Option<(usize, usize)> {
        let mut runs = self.runs.iter().enumerate().filter(|(_, run)| run.id != 0);
        runs.find_map(|(slot, run)| {
            Some((slot, run.cast.iter().position(|it| it.is_present && it.id == id)?))
        })
    }
}

/// # Reading
impl Stage {
    /// Those that are under way, each with its strategy.
    pub fn performances(&self) -> impl Iterator<Item = (Performance, &str)> {
        let runs = self.runs.iter().filter(|run| run.id != 0);
        runs.map(|run| (Performance(run.id), &*self.repertoire.strategy(run.strategy).name))
    }

    /// Whether it is still under way.
    pub fn is_running(&self, performance: Performance) -> bool {
        self.view(performance).is_ok()
    }

    /// The performance that the speaker with this lasting id takes part in.
    pub fn performance_of(&self, speaker_id: u64) -> Option<Performance> {
        self.find_member(speaker_id).map(|(slot, _)| Performance(self.runs[slot].id))
    }

    /// The actions under way, each as the cue of its start. After a load, this tells the game what
    /// to play again.
    pub fn running(&self, performance: Performance) -> impl Iterator<Item = Cue<'_>> {
        self.view(performance).into_iter().flat_map(|view| {
            view.steps().filter_map(move |(spot, _, action, step)| {
                let is_shown =
                    step.phase == Phase::Running && !matches!(action.kind, Kind::Halt { .. });
                let record =
                    is_shown.then(|| Record::of_action(CueKind::ActionStarted, view.run, spot))?;
                Record { time: step.since, ..record }.resolve(view.repertoire)
            })
        })
    }

    /// When a timer or a clip is next due. Speech and the game's own actions may end sooner.
    pub fn next_due(&self) -> Option<Time> {
        self.due.first().map(|(due, _)| due)
    }

    /// What each block and action is doing or waiting for. Allocates.
    pub fn explain(&self, runtime: &Runtime, performance: Performance) -> Result<Report, Error> {
        self.view(performance)?.report(runtime.now())
    }

    /// Turns the keeping of [`Stage::choices`] on or off. It starts off, since it allocates.
    pub fn set_explaining(&mut self, on: bool) {
        self.shared.choices = on.then(|| self.shared.choices.take().unwrap_or_default());
    }

    /// The latest choice for each block and branch of the latest performances, oldest first.
    pub fn choices(&self) -> &[Choice] {
        self.shared.choices.as_deref().unwrap_or_default()
    }
}
