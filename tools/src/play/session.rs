//! A runtime, and all that a play file has done to it.

use super::{Command, Statement, host::SharedGame, mounts::Mounts, parse, transcript::Transcript};
use crate::event::{Event, Remark, Seconds};
use crate::production::Strings;
use crate::{Failure, Result, Sink, Sources, words::Words};
use sayso::{Config, Database, Runtime, language::Languages};
use sayso_compiler::{Diagnostic, Severity};
use sayso_story::{Role, Story};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// How much of a faulty line is shown on either side of the fault's start.
const CONTEXT: usize = 120;

#[derive(Clone, Default)]
pub struct Settings {
    /// Takes the place of any seed that the play file gives.
    pub seed: Option<u64>,
    pub sources: Sources,
    /// Passes over mistakes and failed expectations without showing them, for a run with a seed
    /// that the play file was not written for.
    pub lenient: bool,
}

pub struct Session {
    pub(super) runtime: Runtime,
    pub(super) settings: Settings,
    pub(super) game: SharedGame,
    pub(super) mounts: Mounts,
    pub(super) transcript: Transcript,
    pub(super) story: Option<Story>,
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
        let mut config = Config::roomy();
        config.seed = settings.seed.unwrap_or(0);
        let (runtime, game) = new_runtime(config)?;
        Ok(Self {
            runtime,
            settings,
            game,
            mounts: Mounts::default(),
            transcript: Transcript::default(),
            story: None,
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
            return Err(Failure::new("this must come before every command but \"mount\""));
        }
        let mut config = self.runtime.config().clone();
        change(&mut config);
        let (mut runtime, game) = new_runtime(config)?;
        self.mounts.move_to(&mut runtime)?;
        game.lock().notices.clear();
        (self.runtime, self.game, self.story) = (runtime, game, None);
        Ok(())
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

    fn deliver(&mut self, sink: &mut dyn Sink) -> Result {
        std::mem::take(&mut self.events).into_iter().try_for_each(|mut event| {
            self.translate_story(&mut event);
            sink.emit(event)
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

    pub fn run_file(&mut self, path: &Path, sink: &mut dyn Sink) -> Result {
        self.settings.sources.workspace.watch(path);
        let text = self.settings.sources.read_text(path, sink)?;
        self.folder = path.parent().unwrap_or(path).into();
        self.run_text(&path.display().to_string(), &text, sink)
    }

    /// Runs lines until one fails. `file` is what its error calls them.
    pub fn run_text(&mut self, file: &str, text: &str, sink: &mut dyn Sink) -> Result {
        (1..)
            .zip(text.lines())
            .try_for_each(|(number, line)| self.run_line(file, number, line, sink))
    }

    /// Runs one line, and emits its mistakes. At the prompt, `number` is 0.
    pub fn run_line(&mut self, file: &str, number: u32, line: &str, sink: &mut dyn Sink) -> Result {
        let statement = parse(line, |label| self.find_speaker(label).is_some());
        let Some(statement) = statement.filter(|_| !self.has_quit) else { return Ok(()) };
        let (result, warnings) = (self.execute(&statement), std::mem::take(&mut self.warnings));
        self.deliver(sink)?;
        if self.settings.lenient {
            return Ok(());
        }
        let mut report = |severity, code, message: String, span: Range<usize>| {
            let mut it = Diagnostic::in_file(file, severity, code, message);
            let offset = line[..span.start].chars().count();
            let skipped = offset.saturating_sub(CONTEXT);
            (it.line, it.column) = (number, offset as u32 + 1);
            (it.length, it.source_offset) =
                (line[span].chars().count() as u32, (offset - skipped) as u32);
            if it.is_error() {
                it.source_line = line.chars().skip(skipped).take(2 * CONTEXT).collect();
            }
            sink.emit(Remark::Mistake(it.into()).into())
        };
        warnings
            .into_iter()
            .try_for_each(|it| report(Severity::Warning, "unknown-name", it, 0..0))?;
        let Err((failure, span)) = result else { return Ok(()) };
        let code = if Words::new(line).is_at("expect") { "expect" } else { "command" };
        report(Severity::Error, code, failure.to_string(), span).and(Err(Failure::Reported))
    }

    /// A failure comes with the bytes of the line that it points to.
    fn execute(
        &mut self,
        statement: &Statement,
    ) -> std::result::Result<(), (Failure, Range<usize>)> {
        if !matches!(
            statement.command,
            Ok(Command::Mount(_)
                | Command::Note(_)
                | Command::Seed(_)
                | Command::EarshotReaches(_))
        ) {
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
