//! A runtime, and all that a play file has done to it.

use super::extension::{self, Extension};
use super::{commands, host::SharedGame, mounts::Mounts, transcript::Transcript, words::Words};
use crate::failure::{Failure, Result};
use crate::output::{Output, remark};
use crate::{files, json, load::SourceArgs};
use sayso::{Config, Runtime};
use sayso_compiler::{Diagnostic, Severity};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// How much of a faulty line is shown on either side of the fault's start.
const CONTEXT: usize = 120;

#[derive(Clone, Default)]
pub struct Settings {
    /// Takes the place of any seed that the play file gives.
    pub seed: Option<u64>,
    pub sources: SourceArgs,
    /// Shows each line's id and payload.
    pub details: bool,
    /// Passes over mistakes and failed expectations without showing them, for a run with a seed
    /// that the play file was not written for.
    pub lenient: bool,
    /// Refuses the commands that read or write files, and shows no mistakes. For fuzzing.
    pub sealed: bool,
}

pub struct Session {
    pub(super) runtime: Runtime,
    pub(super) out: Output,
    pub(super) settings: Settings,
    pub(super) game: SharedGame,
    pub(super) mounts: Mounts,
    pub(super) transcript: Transcript,
    pub(super) extensions: Vec<Box<dyn Extension>>,
    /// What the play file calls each speaker, by lasting id.
    pub(super) labels: HashMap<u64, String>,
    /// Where the paths in commands start from.
    pub(super) folder: PathBuf,
    /// What the command in hand has found suspect.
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
    pub fn new(settings: Settings, out: Output) -> Result<Self> {
        let mut config = Config::roomy();
        config.seed = settings.seed.unwrap_or(0);
        let (runtime, game) = new_runtime(config)?;
        Ok(Self {
            runtime,
            out,
            settings,
            game,
            mounts: Mounts::default(),
            transcript: Transcript::default(),
            extensions: extension::all(),
            labels: HashMap::new(),
            folder: PathBuf::new(),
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
        (self.runtime, self.game, self.extensions) = (runtime, game, extension::all());
        Ok(())
    }

    /// Offers each extension the session in turn, until one gives something back.
    pub(super) fn ask_extensions<T>(
        &mut self,
        mut ask: impl FnMut(&mut dyn Extension, &mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let mut extensions = std::mem::take(&mut self.extensions);
        let answer = extensions.iter_mut().find_map(|each| ask(&mut **each, self).transpose());
        self.extensions = extensions;
        answer.transpose()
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

    pub fn flush(&mut self) -> Result {
        self.out.flush()
    }

    pub fn run_file(&mut self, path: &Path) -> Result {
        self.mounts.note_read(path);
        let text = files::read_text(path)?;
        self.folder = path.parent().unwrap_or(path).into();
        self.run_text(&path.display().to_string(), &text)
    }

    /// Runs lines until one fails. `file` is what its error calls them.
    pub fn run_text(&mut self, file: &str, text: &str) -> Result {
        (1..).zip(text.lines()).try_for_each(|(number, line)| self.run_line(file, number, line))
    }

    /// Runs one line, and shows its mistakes. At the prompt, `number` is 0.
    pub fn run_line(&mut self, file: &str, number: u32, line: &str) -> Result {
        let mut words = Words::new(line);
        if words.is_done() || self.has_quit {
            return Ok(());
        }
        let is_expectation = words.clone().keyword("expect");
        let outcome = commands::run(self, &mut words).and_then(|()| self.settle());
        if self.settings.lenient {
            return Ok(());
        }
        let source = Source { file, number, line };
        for warning in std::mem::take(&mut self.warnings) {
            self.show_mistake(source.mistake(Severity::Warning, "unknown-name", &warning, (0, 0)))?;
        }
        match outcome {
            Err(Failure::Fault(why) | Failure::Usage(why)) => {
                let code = if is_expectation { "expect" } else { "command" };
                self.show_mistake(source.mistake(Severity::Error, code, &why, words.position()))?;
                Err(Failure::Reported)
            }
            outcome => outcome,
        }
    }

    fn show_mistake(&mut self, mistake: Diagnostic) -> Result {
        if self.out.is_json() {
            self.out.json(&json::diagnostic(&mistake))?;
        }
        // The transcript comes first, but a mistake is worth showing even if that is lost.
        let flushed = self.flush();
        match mistake.line {
            _ if self.settings.sealed => {}
            0 => remark(format_args!("{}: {}", mistake.severity, mistake.message)),
            _ => remark(&mistake),
        }
        if mistake.is_error() { Ok(()) } else { flushed }
    }
}

struct Source<'a> {
    file: &'a str,
    number: u32,
    line: &'a str,
}

impl Source<'_> {
    fn mistake(
        &self,
        severity: Severity,
        code: &'static str,
        message: &str,
        (offset, length): (usize, usize),
    ) -> Diagnostic {
        let mut mistake = Diagnostic::in_file(self.file, severity, code, message);
        let skipped = offset.saturating_sub(CONTEXT);
        (mistake.line, mistake.column) = (self.number, offset as u32 + 1);
        (mistake.length, mistake.source_offset) = (length as u32, (offset - skipped) as u32);
        if mistake.is_error() {
            mistake.source_line = self.line.chars().skip(skipped).take(2 * CONTEXT).collect();
        }
        mistake
    }
}
