//! The answers behind `sayso inspect`. Each is JSON that only its page reads, and may change.

mod actions;
mod catalog;
mod changes;
mod index;
mod level;
mod params;
mod recording;
mod stage;
mod story;
mod views;

pub use params::Params;

use crate::play::{Session, Settings};
use crate::workspace::MAX_BYTES;
use crate::{Event, Failure, Remark, Result, Sink, Sources};
use recording::Recording;
use sayso::Database;
use serde::Serialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// How much of a log's start, and of what was last read, must be unchanged for it to have only grown.
const OVERLAP: usize = 64 << 10;

/// What is inspected.
#[derive(Clone, Debug)]
pub enum Input {
    Log(PathBuf),
    Play(PathBuf),
}

impl Input {
    pub fn path(&self) -> &Path {
        let (Self::Log(path) | Self::Play(path)) = self;
        path
    }
}

/// Something to tell the user, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    pub is_error: bool,
    pub message: String,
    pub help: &'static str,
}

impl Problem {
    fn error(message: impl ToString, help: &'static str) -> Self {
        Self { is_error: true, message: message.to_string(), help }
    }

    fn note(message: impl ToString, help: &'static str) -> Self {
        Self { is_error: false, ..Self::error(message, help) }
    }
}

/// The play file's first run, which later runs are compared with.
struct FirstRun {
    file: Vec<u8>,
    lines: Vec<changes::Said>,
}

pub struct Inspector {
    input: Input,
    paths: Vec<PathBuf>,
    sources: Sources,
    /// The last that compiled.
    databases: Option<Vec<Database>>,
    /// The first that compiled. A log holds no text, so rewording is told from these.
    first_databases: Vec<Database>,
    first_run: Option<FirstRun>,
    recording: Option<Recording>,
    source_problems: Vec<Problem>,
    log_problem: Option<Problem>,
    /// It rises when marks get new numbers, and `version` when anything changes.
    epoch: u64,
    version: u64,
    /// Bytes of log between checkpoints, in place of the usual.
    spacing: Option<usize>,
}

impl Inspector {
    /// Reads `input`, with the databases or sources at `paths`, or else its project's. Whatever
    /// goes wrong is a [`Problem`].
    pub fn open(input: Input, paths: Vec<PathBuf>, sources: Sources) -> Self {
        Self::open_with_spacing(input, paths, sources, None)
    }

    /// For tests, whose logs are too short for the usual spacing of checkpoints.
    pub fn open_with_spacing(
        input: Input,
        paths: Vec<PathBuf>,
        sources: Sources,
        spacing: Option<usize>,
    ) -> Self {
        let mut inspector = Self {
            input,
            paths,
            sources,
            databases: None,
            first_databases: Vec::new(),
            first_run: None,
            recording: None,
            source_problems: Vec::new(),
            log_problem: None,
            epoch: 0,
            version: 0,
            spacing,
        };
        inspector.reload();
        inspector
    }

    /// The JSON of the view called `name`, or `None` if there is no such view.
    pub fn answer(&self, name: &str, params: &Params) -> Option<Result<Value>> {
        views::answer(self, name, params)
    }

    /// Call it when a watched file has been saved. Sources with errors leave the old rules in place.
    pub fn reload(&mut self) {
        self.version += 1;
        self.sources.workspace.rewatch();
        let mut remarks = Vec::new();
        let mut sink = |event| {
            remarks.extend(if let Event::Remark(it) = event { Some(it) } else { None });
            Ok(())
        };
        let result = self.project(&mut sink).and_then(|sources| match self.input.clone() {
            Input::Log(_) => self.compile(&sources, &mut sink),
            Input::Play(path) => self.play(&path, &sources, &mut sink),
        });
        self.source_problems = remarks.into_iter().flat_map(problems_in).collect();
        if let Err(failure @ (Failure::Fault(_) | Failure::Usage(_))) = result {
            self.source_problems.push(Problem::error(failure, SAVE_AGAIN));
        }
    }

    /// The project of the first database, or else of the input, or else of the working folder.
    fn project(&self, sink: &mut dyn Sink) -> Result<Sources> {
        let file = self.paths.first().map_or(self.input.path(), |it| it);
        let sources = self.sources.clone().in_project_of(Some(file), sink)?;
        let is_alone = self.paths.is_empty() && matches!(self.input, Input::Log(_));
        if sources.manifest.is_none() && is_alone {
            sources.in_project_of(None, sink)
        } else {
            Ok(sources)
        }
    }

    fn compile(&mut self, sources: &Sources, sink: &mut dyn Sink) -> Result {
        let databases = sources.databases(&sources.entries_or(self.paths.clone()), sink)?;
        if self.databases.as_deref().is_none_or(|old| !are_same_builds(old, &databases)) {
            self.set_databases(databases);
            self.read_log();
        }
        Ok(())
    }

    fn set_databases(&mut self, databases: Vec<Database>) {
        if self.databases.is_none() {
            self.first_databases = databases.clone();
        }
        self.databases = Some(databases);
    }

    fn play(&mut self, path: &Path, sources: &Sources, sink: &mut dyn Sink) -> Result {
        let mut has_compiled = true;
        let mut run = |lenient: bool| {
            let sink = &mut |event: Event| {
                if let Event::Remark(Remark::Compiled(all)) = &event {
                    has_compiled &= !all.iter().any(|it| it.is_error());
                }
                if lenient { Ok(()) } else { sink.emit(event) }
            };
            let sources = sources.clone();
            sources.workspace.watch(path);
            let mut session = Session::new(Settings { seed: None, sources, lenient })?;
            self.paths.iter().try_for_each(|path| session.mount(path, sink))?;
            session.run_file(path, sink).map(|()| session)
        };
        // What follows a failed expectation is worth seeing too.
        let session = run(false).or_else(|failure| run(true).map_err(|_| failure))?;
        if !has_compiled {
            return Err(Failure::Reported);
        }
        let file = self.sources.workspace.read(path)?;
        // What an edited play file says differently is not the rules' doing.
        if self.first_run.as_ref().is_some_and(|first| first.file != file) {
            (self.first_run, self.databases) = (None, None);
        }
        self.set_databases(session.databases().into());
        self.start(session.log());
        if let Some(recording) = &mut self.recording {
            let lines = recording.changes.replayed.clone();
            let first = self.first_run.get_or_insert(FirstRun { file, lines });
            recording.changes.compare_with(first.lines.clone());
        }
        Ok(())
    }

    fn start(&mut self, log: Vec<u8>) {
        let Some(databases) = self.databases.clone() else { return };
        let keeps_all = matches!(self.input, Input::Play(_));
        // The old one goes first, since each may be large.
        (self.recording, self.epoch) = (None, self.epoch + 1);
        (self.recording, self.log_problem) =
            match Recording::open(log, databases, keeps_all, self.spacing) {
                Ok(recording) => (Some(recording), None),
                Err(error) => (None, Some(problem_of(self.input.path(), error))),
            };
    }

    fn read_log(&mut self) {
        let (path, workspace) = (self.input.path(), &self.sources.workspace);
        let is_missing = |it: std::io::Error| it.kind() == std::io::ErrorKind::NotFound;
        match workspace.read(path) {
            Ok(log) => self.start(log),
            Err(failure) => {
                self.log_problem =
                    Some(match workspace.read_from(path, 0, 1).is_err_and(is_missing) {
                        true => Problem::note(format!("{} is not there.", path.display()), WAITING),
                        false => Problem::error(failure, "It is read again when it changes."),
                    });
                // What was last read stays in view, by the latest rules.
                if let Some(old) = self.recording.take() {
                    let problem = self.log_problem.take();
                    self.start(old.log);
                    self.log_problem = problem;
                }
            }
        }
    }

    /// Call it when the log has changed. If it has only grown, only what is new is read.
    pub fn follow(&mut self) {
        if let Input::Log(_) = self.input {
            self.version += 1;
            if self.read_on().is_none() {
                self.read_log();
            }
        }
    }

    fn read_on(&mut self) -> Option<()> {
        let (recording, path) = (self.recording.as_mut()?, self.input.path());
        let read =
            |from: usize, limit| self.sources.workspace.read_from(path, from as u64, limit).ok();
        let settled = recording.settled_bytes()?;
        let (head, from) = (settled.min(OVERLAP), settled.saturating_sub(OVERLAP));
        let tail = read(from, MAX_BYTES + 1 - from as u64)?;
        let has_grown = (from + tail.len()) as u64 <= MAX_BYTES
            && tail.starts_with(&recording.log[from..settled])
            && read(0, head as u64)? == recording.log[..head];
        has_grown.then(|| {
            recording.log.truncate(from);
            recording.log.extend(tail);
            recording.read_on();
            self.log_problem = None;
        })
    }

    /// Errors first.
    pub fn problems(&self) -> Vec<Problem> {
        let mut all = self.source_problems.clone();
        all.extend(self.log_problem.clone());
        if let Some(recording) = &self.recording {
            all.extend(recording.failure.clone().map(|it| problem_of(self.input.path(), it)));
            let differences = recording.changes.differences().len();
            match (&self.input, &recording.edited[..]) {
                (Input::Play(_), _) => {}
                (_, []) if differences > 0 => all.push(Problem::error(
                    "The log does not replay exactly, though the rules are the same.",
                    "Changes lists the lines. Check that the game and this program are of one version.",
                )),
                (_, []) => {}
                (_, edited) => all.push(Problem::note(
                    format!("The game ran another build of {}.", edited.join(", ")),
                    "This is what the rules would say now; Changes lists what differs. To see what was said, give the build that the game ran.",
                )),
            }
        }
        all.sort_by_key(|it| !it.is_error);
        all
    }
}

fn are_same_builds(a: &[Database], b: &[Database]) -> bool {
    a.iter().map(Database::checksum).eq(b.iter().map(Database::checksum))
}

const SAVE_AGAIN: &str = "Mend it and save, and this page follows.";
const WAITING: &str = "Start the game with recording on, and this page fills as it plays.";
/// How many of a source's errors are shown.
const MOST_ERRORS: usize = 5;

fn problems_in(remark: Remark) -> Vec<Problem> {
    match remark {
        Remark::Compiled(all) => {
            let errors = all.into_iter().filter(|it| it.is_error()).take(MOST_ERRORS);
            let help =
                "Mend it and save. Until then, this page keeps the last rules that compiled.";
            errors.map(|it| Problem::error(it, help)).collect()
        }
        Remark::Mistake(it) if it.is_error() => vec![Problem::error(it, SAVE_AGAIN)],
        Remark::Mistake(it) => vec![Problem::note(it, SAVE_AGAIN)],
        _ => Vec::new(),
    }
}

fn problem_of(path: &Path, error: sayso::Error) -> Problem {
    let message = format!("{}: {error}", path.display());
    match error {
        sayso::Error::Open(sayso::OpenError::Truncated { .. }) => {
            Problem::note(format!("{} holds nothing yet.", path.display()), WAITING)
        }
        sayso::Error::DatabaseNeeded(_) => Problem::error(
            message,
            "Run sayso inspect again, with that database or its script after the log.",
        ),
        _ => Problem::error(message, "Only what comes before that can be shown."),
    }
}
