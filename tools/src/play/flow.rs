//! Which lines run, and how often: blocks, `repeat`, `chance`, `one of` and `include`.

use super::command::{Command, Flow, Statement};
use super::{Session, parse};
use crate::event::Remark;
use crate::{Failure, Result, Sink, words::Words};
use sayso::Time;
use sayso_compiler::{Diagnostic, Severity};
use sayso_kernel::identity::{combine, of_name};
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How deep blocks, repeats and includes may nest, all counted together.
pub const MAX_DEPTH: usize = 64;
/// How many steps one `repeat` or `include` may take, with all that is inside it. A command, a
/// round and a tick of the clock are one each.
pub const MAX_STEPS: u64 = 5_000_000;
/// What a spoken line and an included file count for, since they take memory and time.
pub const STEPS_FOR_A_LINE: u64 = 10;
const STEPS_FOR_A_FILE: u64 = 100;
/// How many rounds in a row of `repeat for` may take no time.
const MAX_IDLE_ROUNDS: u32 = 10_000;
/// How much of a faulty line is shown on either side of the fault's start.
const CONTEXT: usize = 120;

/// A line, with those of the block that it opens.
pub struct Step {
    file: Arc<str>,
    /// At the prompt, 0.
    number: u32,
    text: String,
    statement: Statement,
    body: Vec<Step>,
}

pub struct Control {
    /// The blocks that `run_line` has opened, outermost first.
    open: Vec<Step>,
    /// Where each repeat and include that is running stands, with its round if it has one.
    within: Vec<(Arc<str>, u32, Option<u64>)>,
    depth: usize,
    /// The files that are running.
    files: Vec<PathBuf>,
    pub steps: u64,
    max_steps: u64,
    draws: u64,
    /// So that a line which runs many times warns once.
    warned: HashSet<(Arc<str>, u32, String)>,
}

impl Default for Control {
    fn default() -> Self {
        let (open, within, files, warned) = Default::default();
        Self { open, within, depth: 0, files, steps: 0, max_steps: MAX_STEPS, draws: 0, warned }
    }
}

impl Control {
    /// Whether what is running has taken too many steps.
    pub fn is_spent(&self) -> bool {
        self.depth > 0 && self.steps > self.max_steps
    }

    pub fn spent(&self) -> Failure {
        let most = self.max_steps;
        Failure::new(format_args!("stopped after {most} steps; repeat it fewer times"))
    }

    /// `in round 3 of the repeat at a.play:2, included at b.play:9`.
    fn whereabouts(&self) -> Option<String> {
        let parts = self.within.iter().rev().map(|(file, number, round)| {
            let at = if *number == 0 { "the prompt".into() } else { format!("{file}:{number}") };
            match round {
                Some(round) => format!("in round {round} of the repeat at {at}"),
                None => format!("included at {at}"),
            }
        });
        Some(format!("this is {}", Vec::from_iter(parts).join(", ")))
            .filter(|_| !self.within.is_empty())
    }
}

impl Session {
    /// Lowers the limit on the steps of a `repeat` or an `include`, for a caller that cannot wait.
    pub fn limit_steps(&mut self, most: u64) {
        self.control.max_steps = most.min(MAX_STEPS);
    }

    pub fn run_file(&mut self, path: &Path, sink: &mut dyn Sink) -> Result {
        let text = self.read_play_file(path, sink)?;
        self.run_read_file(path, &text, sink)
    }

    fn read_play_file(&mut self, path: &Path, sink: &mut dyn Sink) -> Result<String> {
        let sources = &self.settings.sources;
        if self.control.files.iter().any(|open| sources.is_same_file(open, path)) {
            return Err(Failure::at(path, "it includes itself"));
        }
        sources.workspace.watch(path);
        sources.read_text(path, sink)
    }

    fn run_read_file(&mut self, path: &Path, text: &str, sink: &mut dyn Sink) -> Result {
        self.folder = path.parent().unwrap_or(path).into();
        self.control.files.push(path.into());
        let result = self.run_text(&path.display().to_string(), text, sink);
        self.control.files.pop();
        result
    }

    /// Runs lines until one fails. `file` is what its error calls them.
    pub fn run_text(&mut self, file: &str, text: &str, sink: &mut dyn Sink) -> Result {
        let mut lines = (1..).zip(text.lines());
        let result = lines.try_for_each(|(number, line)| self.run_line(file, number, line, sink));
        let result = result.and_then(|()| self.end_input(sink));
        self.control.open.clear();
        result
    }

    /// Whether lines are being kept until a `}`.
    pub fn is_in_block(&self) -> bool {
        !self.control.open.is_empty()
    }

    /// Fails if the lines have ended inside a block.
    pub fn end_input(&mut self, sink: &mut dyn Sink) -> Result {
        let Some(step) = std::mem::take(&mut self.control.open).pop() else { return Ok(()) };
        self.fail(&step, "this { is never closed; add a } on a line of its own", sink)
    }

    /// Runs one line, or keeps it until its block is closed, and emits its mistakes. At the prompt,
    /// `number` is 0.
    pub fn run_line(&mut self, file: &str, number: u32, line: &str, sink: &mut dyn Sink) -> Result {
        let statement = parse(line, |label| self.find_speaker(label).is_some());
        let Some(statement) = statement.filter(|_| !self.has_quit) else { return Ok(()) };
        let (file, text, body) = (file.into(), line.into(), Vec::new());
        let mut step = Step { file, number, text, statement, body };
        let may_not_run = self.is_in_block() || !step.statement.flows.is_empty();
        match &step.statement.command {
            Ok(Command::OpenBlock) if self.control.open.len() == MAX_DEPTH => {
                return self.fail(&step, too_deep(), sink);
            }
            Ok(Command::OpenBlock) => {
                self.control.open.push(step);
                return Ok(());
            }
            Ok(Command::CloseBlock) => match self.control.open.pop() {
                Some(block) => step = block,
                None => return self.fail(&step, "this } closes nothing", sink),
            },
            // Chance must not hide it.
            Err(mistake) if may_not_run => return self.fail(&step, mistake, sink),
            _ => {}
        }
        if let Some(block) = self.control.open.last_mut() {
            block.body.push(step);
            return Ok(());
        }
        if self.control.depth == 0 {
            self.control.steps = 0;
            self.control.warned.clear();
        }
        self.run_step(&step, &step.statement.flows, sink)
    }

    /// Runs `step` under these, the rest of its flows.
    fn run_step(&mut self, step: &Step, flows: &[Flow], sink: &mut dyn Sink) -> Result {
        self.control.steps += 1;
        if self.has_quit {
            return Ok(());
        } else if self.control.is_spent() {
            return self.fail(step, self.control.spent(), sink).and(Err(Failure::Reported));
        }
        let command = step.statement.command.as_ref();
        if flows.is_empty() && !matches!(command, Ok(Command::OpenBlock | Command::Include(_))) {
            return self.run_command(step, sink);
        } else if self.control.depth == MAX_DEPTH {
            return self.fail(step, too_deep(), sink);
        }
        self.control.depth += 1;
        let result = match (flows, command) {
            ([], Ok(Command::Include(file))) => self.include(step, file, sink),
            ([], _) => {
                step.body.iter().try_for_each(|it| self.run_step(it, &it.statement.flows, sink))
            }
            ([Flow::Chance(share), rest @ ..], _) => match self.draw() < *share {
                true => self.run_step(step, rest, sink),
                false => Ok(()),
            },
            ([Flow::OneOf, ..], _) => {
                let chosen = step.body.get((self.draw() * step.body.len() as f64) as usize);
                chosen.map_or(Ok(()), |it| self.run_step(it, &it.statement.flows, sink))
            }
            ([Flow::Times(times), rest @ ..], _) => {
                self.repeat(step, rest, *times, Time::MAX, sink)
            }
            ([Flow::For(time), rest @ ..], _) => self.repeat(step, rest, u64::MAX, *time, sink),
        };
        self.control.depth -= 1;
        result
    }

    /// Goes round until it has done so `times`, or until so much time has passed.
    fn repeat(
        &mut self,
        step: &Step,
        flows: &[Flow],
        times: u64,
        mut left: Time,
        sink: &mut dyn Sink,
    ) -> Result {
        let mut idle = 0;
        for round in 1..=times {
            if left == 0 || self.has_quit {
                break;
            } else if idle == MAX_IDLE_ROUNDS && times == u64::MAX {
                return self.fail(
                    step,
                    "no time passes in this repeat; put a \"wait\" in it",
                    sink,
                );
            }
            // The clock itself goes back on a load.
            let start = self.waited;
            self.control.within.push((step.file.clone(), step.number, Some(round)));
            let result = self.run_step(step, flows, sink);
            self.control.within.pop();
            result?;
            left = left.saturating_sub(self.waited - start);
            idle = if self.waited == start { idle + 1 } else { 0 };
        }
        Ok(())
    }

    fn include(&mut self, step: &Step, file: &str, sink: &mut dyn Sink) -> Result {
        let path = self.path(file);
        let text = match self.read_play_file(&path, sink) {
            Err(failure @ Failure::Output(_)) => return Err(failure),
            Err(failure) => return self.fail(step, failure, sink),
            Ok(text) => text,
        };
        self.control.steps += STEPS_FOR_A_FILE + text.len() as u64 / 64;
        self.control.within.push((step.file.clone(), step.number, None));
        let folder = self.folder.clone();
        let result = self.run_read_file(&path, &text, sink);
        self.folder = folder;
        self.control.within.pop();
        result
    }

    /// From 0 up to 1. It comes of the seed, and takes nothing from the runtime's own chance.
    pub(super) fn draw(&mut self) -> f64 {
        (self.has_begun, self.control.draws) = (true, self.control.draws + 1);
        let stream = combine(of_name("play"), self.runtime.config().seed);
        (combine(stream, self.control.draws) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn run_command(&mut self, step: &Step, sink: &mut dyn Sink) -> Result {
        let result = self.execute(&step.statement);
        self.deliver(sink)?;
        for warning in std::mem::take(&mut self.warnings) {
            let key = (step.file.clone(), step.number, warning.clone());
            if self.control.depth == 0 || self.control.warned.insert(key) {
                self.emit_mistake(step, Severity::Warning, "unknown-name", &warning, 0..0, sink)?;
            }
        }
        let Err((failure, span)) = result else { return Ok(()) };
        let is_expect = Words::new(&step.text[step.statement.start..]).is_at("expect");
        let code = if is_expect { "expect" } else { "command" };
        self.emit_mistake(step, Severity::Error, code, &failure.to_string(), span, sink)
    }

    fn fail(&self, step: &Step, why: impl ToString, sink: &mut dyn Sink) -> Result {
        let span = step.statement.span.clone();
        self.emit_mistake(step, Severity::Error, "command", &why.to_string(), span, sink)
    }

    /// Fails if it is an error.
    fn emit_mistake(
        &self,
        Step { file, number, text: line, .. }: &Step,
        severity: Severity,
        code: &'static str,
        message: &str,
        span: Range<usize>,
        sink: &mut dyn Sink,
    ) -> Result {
        // A limit ends even a lenient run, which must then say why.
        if self.settings.lenient && !self.control.is_spent() {
            return Ok(());
        }
        let mut it = Diagnostic::in_file(file, severity, code, message);
        let offset = line[..span.start].chars().count();
        let skipped = offset.saturating_sub(CONTEXT);
        (it.line, it.column) = (*number, offset as u32 + 1);
        (it.length, it.source_offset) =
            (line[span].chars().count() as u32, (offset - skipped) as u32);
        if !it.is_error() {
            return sink.emit(Remark::Mistake(it.into()).into());
        }
        it.source_line = line.chars().skip(skipped).take(2 * CONTEXT).collect();
        if let Some(whereabouts) = self.control.whereabouts() {
            it = it.with_help(whereabouts);
        }
        sink.emit(Remark::Mistake(it.into()).into()).and(Err(Failure::Reported))
    }
}

pub fn too_deep() -> Failure {
    Failure::new(format_args!("blocks, repeats and includes are nested more than {MAX_DEPTH} deep"))
}
