//! A runtime, and all that a play file has done to it.

use super::{Command, Statement, capacities, flow::Control};
use super::{host::SharedGame, mounts::Mounts, transcript::Transcript};
use crate::event::{Event, Seconds};
use crate::production::Strings;
use crate::{Failure, Result, Sink, Sources};
use sayso::{Capacity, Config, Database, Runtime, Time, language::Languages};
use sayso_agents::stage::Stage;
use sayso_story::{Role, Story};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct Settings {
    /// Takes the place of any seed that the play file gives.
    pub seed: Option<u64>,
    pub sources: Sources,
    /// Passes over mistakes and failed expectations without showing them, for a run with a seed
    /// that the play file was not written for.
    pub lenient: bool,
}

/// What flags say, in place of anything that the play file does.
#[derive(Clone, Default)]
pub struct Overrides {
    pub capacities: Vec<(Capacity, u32)>,
    /// In words a minute.
    pub pace: Option<u32>,
}

pub struct Session {
    pub(super) runtime: Runtime,
    pub(super) settings: Settings,
    pub(super) overrides: Overrides,
    pub(super) control: Control,
    pub(super) pace: Option<u32>,
    /// All the time that has passed, whatever has been loaded.
    pub(super) waited: Time,
    /// While the transcript is left out, the notices that have been shown.
    quiet: Option<HashSet<String>>,
    pub(super) game: SharedGame,
    pub(super) mounts: Mounts,
    pub(super) transcript: Transcript,
    pub(super) story: Option<Story>,
    pub(super) stage: Option<Stage>,
    pub(super) languages: Languages,
    pub(super) strings: Vec<Strings>,
    pub(super) string_paths: Vec<PathBuf>,
    /// The enemies that the director has asked for: role, kind and area.
    pub(super) enemies: Vec<(Role, String, u32)>,
    /// What the play file calls each speaker, by lasting id.
    pub(super) labels: HashMap<u64, String>,
    /// Where the paths in commands start from.
    pub(super) folder: PathBuf,
    /// What the command in hand has brought about, and what it has found suspect.
    pub(super) events: Vec<Event>,
    pub(super) warnings: Vec<String>,
    /// How many more names will be checked for slips, each of which is a search of all names.
    pub(super) slip_checks: u32,
    /// Whether anything has been done that starting afresh would lose.
    pub(super) has_begun: bool,
    pub(super) has_quit: bool,
}

fn new_runtime(config: Config) -> Result<(Runtime, SharedGame)> {
    let (mut runtime, game) = (Runtime::new(config)?, SharedGame::default());
    runtime.set_host(Box::new(game.clone()));
    runtime.set_tracing(true);
    let recorder = game.clone();
    runtime.start_recording(Box::new(move |bytes| recorder.lock().log.extend(bytes)))?;
    Ok((runtime, game))
}

impl Session {
    pub fn new(settings: Settings) -> Result<Self> {
        Self::with_config(settings, Config::roomy())
    }

    pub fn with_config(settings: Settings, mut config: Config) -> Result<Self> {
        config.seed = settings.seed.unwrap_or(0);
        let (runtime, game) = new_runtime(config)?;
        Ok(Self {
            runtime,
            settings,
            overrides: Overrides::default(),
            control: Control::default(),
            pace: None,
            waited: 0,
            quiet: None,
            game,
            mounts: Mounts::default(),
            transcript: Transcript::default(),
            story: None,
            stage: None,
            languages: Languages::default(),
            strings: Vec::new(),
            string_paths: Vec::new(),
            enemies: Vec::new(),
            labels: HashMap::new(),
            folder: PathBuf::new(),
            events: Vec::new(),
            warnings: Vec::new(),
            slip_checks: 200,
            has_begun: false,
            has_quit: false,
        })
    }

    /// Starts again with the same databases, since a runtime's settings are fixed.
    pub(super) fn reconfigure(&mut self, change: impl FnOnce(&mut Config)) -> Result {
        if self.has_begun {
            return Err(Failure::new(
                "this must come before every command but \"mount\", \"note\" and \"pace\"",
            ));
        }
        let mut config = self.runtime.config().clone();
        change(&mut config);
        capacities::apply(&self.overrides.capacities, &mut config);
        capacities::check(&config)?;
        let (mut runtime, game) = new_runtime(config)?;
        self.mounts.move_to(&mut runtime)?;
        game.lock().notices.clear();
        (self.runtime, self.game, self.story, self.stage) = (runtime, game, None, None);
        Ok(())
    }

    /// Call it before anything is run.
    pub fn set_overrides(&mut self, overrides: Overrides) -> Result {
        self.overrides = overrides;
        if self.overrides.capacities.is_empty() { Ok(()) } else { self.reconfigure(|_| {}) }
    }

    /// Leaves the transcript out from now on, and shows each notice only once.
    pub fn begin_quiet(&mut self) {
        self.quiet = Some(HashSet::new());
    }

    /// Ends that, and sums up what was heard.
    pub fn end_quiet(&mut self, sink: &mut dyn Sink) -> Result {
        self.quiet = None;
        self.wear(None);
        self.deliver(sink)
    }

    fn is_hushed(&mut self, event: &Event) -> bool {
        use Event::*;
        self.quiet.as_mut().is_some_and(|shown| match event {
            Notice { message, .. } => !shown.insert(message.clone()),
            Chosen(_) | Line { .. } | Stopped { .. } | Silence(_) | Waiting(_) | Dropped(_) => true,
            Change { .. } | Journal { .. } | Phase { .. } | Spawn(_) | Despawn(_) => true,
            Saved { .. } | Loaded { .. } | Track(_) | Filled { .. } => true,
            _ => false,
        })
    }

    pub(super) fn now(&self) -> Seconds {
        Seconds(self.runtime.now())
    }

    pub fn sources(&self) -> &Sources {
        &self.settings.sources
    }

    /// Every call so far, for `sayso replay`.
    pub fn log(&self) -> Vec<u8> {
        self.game.lock().log.clone()
    }

    /// Makes paths start from the working folder, as they do at the prompt.
    pub fn leave_folder(&mut self) {
        self.folder = PathBuf::new();
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub(super) fn deliver(&mut self, sink: &mut dyn Sink) -> Result {
        std::mem::take(&mut self.events).into_iter().try_for_each(|mut event| {
            self.translate_story(&mut event);
            if self.is_hushed(&event) { Ok(()) } else { sink.emit(event) }
        })
    }

    pub fn mount(&mut self, path: &Path, sink: &mut dyn Sink) -> Result {
        let mounted = self.open_and_mount(path);
        self.deliver(sink).and(mounted)
    }

    /// With a `path`, it can be reloaded.
    pub fn mount_database(
        &mut self,
        database: Database,
        path: Option<PathBuf>,
        sink: &mut dyn Sink,
    ) -> Result {
        let mounted = self.add_mount(database, path);
        self.deliver(sink).and(mounted)
    }

    /// Reads the mounted files again, and gives the remarks on that.
    pub fn reload(&mut self) -> Vec<Event> {
        self.reload_all();
        std::mem::take(&mut self.events)
    }

    /// Does all that is due now, as after a reload.
    pub fn catch_up(&mut self, sink: &mut dyn Sink) -> Result {
        let settled = self.settle();
        self.deliver(sink).and(settled)
    }

    /// A failure comes with the bytes of the line that it points to.
    pub(super) fn execute(
        &mut self,
        statement: &Statement,
    ) -> std::result::Result<(), (Failure, Range<usize>)> {
        let is_setup = |it: &Command| it.is_setup() && !matches!(it, Command::Help(_));
        if !statement.command.as_ref().is_ok_and(is_setup) {
            self.mount_project().map_err(|failure| (failure, 0..0))?;
        }
        for (condition, span) in &statement.conditions {
            self.check(condition).map_err(|failure| (failure, span.clone()))?;
        }
        let command = statement.command.as_ref().map_err(Failure::new);
        let result = command.and_then(|command| self.run(command)).and_then(|()| self.settle());
        result.map_err(|failure| (failure, statement.span.clone()))
    }
}
