//! Running a play file, or one rule, as the buffers have them. What a play file saves stays in memory.

use super::Editor;
use super::analysis::{Analysis, Problem};
use super::play_names::statements;
use super::setup::paths_in;
use super::text::Lines;
use super::witness::Witness;
use crate::play::{Session, Settings};
use crate::{Event, Failure, Remark, Result, Sink, Sources, Workspace};
use sayso_compiler::Severity;
use sayso_compiler::diagnostic::printable;
use sayso_compiler::model::{Model, Rule, Symbol};
use std::path::Path;
use std::sync::Arc;

/// A run that shows more than this is stopped, so that the editor is not kept waiting.
const MOST_EVENTS: usize = 20_000;
/// How far a `repeat` is followed while the file is being typed.
const MOST_STEPS: u64 = 50_000;
/// How many of the project's speakers stand by, to answer a rule's followups.
const MOST_LISTENERS: usize = 8;

/// The events of a session, and how it ended.
fn run(
    analysis: &Analysis,
    workspace: Arc<dyn Workspace>,
    play: impl FnOnce(&mut Session, &mut dyn Sink) -> Result,
) -> (Vec<Event>, Result) {
    let (sources, mut events) = (Sources { workspace, ..analysis.sources.clone() }, Vec::new());
    let mut sink = |event| {
        match event {
            // The scripts' own findings are shown in the scripts.
            Event::Remark(Remark::Compiled(found)) if !found.iter().any(|it| it.is_error()) => {}
            event => events.push(event),
        }
        let too_long = || {
            Failure::new(format_args!(
                "stopped after {MOST_EVENTS} events; \"sayso play\" runs it all"
            ))
        };
        if events.len() < MOST_EVENTS { Ok(()) } else { Err(too_long()) }
    };
    let result = Session::new(Settings { sources, ..Settings::default() })
        .and_then(|mut it| play(&mut it, &mut sink));
    (events, result)
}

/// What running it comes to, and any mistakes of syntax after the line at which that stops.
pub fn problems(
    analysis: &Analysis,
    workspace: Arc<dyn Workspace>,
    path: &Path,
    text: &str,
) -> Vec<Problem> {
    let (lines, mut problems, mut reached) = (Lines::new(text), Vec::new(), 0);
    // One that is part of another needs that one's speakers.
    let (real, files) = (analysis.real(path), analysis.index.files.iter());
    let mut plays = files.filter(|it| it.source().is_none());
    let is_part = plays.any(|it| {
        paths_in(it.xref()).any(|name| analysis.real(&it.path.with_file_name(name)) == real)
    });
    if !is_part
        && !analysis.parts.is_empty()
        && !analysis.parts.iter().any(|it| it.project.has_errors())
    {
        let (events, result) = run(analysis, workspace, |session, sink| {
            session.limit_steps(MOST_STEPS);
            session.run_file(path, sink)
        });
        reached = if result.is_ok() { u32::MAX } else { 0 };
        for event in events {
            let Event::Remark(Remark::Mistake(it)) = event else { continue };
            if Path::new(&it.file) != path && it.is_error() {
                let message = format!("{}:{}: {}", it.file, it.line, it.message);
                problems.push(Problem { message, ..Problem::new(&it, lines.span(lines.line(0))) });
            } else if Path::new(&it.file) == path && !it.message.starts_with("stopped after") {
                problems.push(Problem::in_text(&it, text, &lines));
            }
            if it.is_error() {
                reached = if Path::new(&it.file) == path { it.line } else { 0 };
            }
        }
    }
    for (line, statement) in statements(text, &lines) {
        let span = lines.span(line.start + statement.span.start..line.start + statement.span.end);
        if let Some(message) = statement.command.err().filter(|_| span.start.line >= reached) {
            problems.push(Problem {
                span,
                severity: Severity::Error,
                code: "command",
                message,
                help: None,
            });
        }
    }
    problems
}

fn word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    if is_plain { text.into() } else { format!("\"{}\"", text.replace('"', "\\\"")) }
}

/// The commands that put a speaker in a rule's situation.
fn commands_for(analysis: &Analysis, model: &Model, rule: &Rule) -> String {
    let witness = Witness::of(model, rule);
    let mut facts = witness.facts();
    let [who, concept] = [("who", "someone"), ("concept", "Anything")]
        .map(|(key, or)| facts.remove(key).map_or(or.into(), |it| it.1));
    let mut others = Vec::from_iter(
        analysis.index.all(Symbol::Speaker).filter(|it| !it.spelling.eq_ignore_ascii_case(&who)),
    );
    others.sort_by_key(|it| (std::cmp::Reverse(it.uses.len()), &it.spelling));
    let speakers =
        [&who].into_iter().chain(others.iter().take(MOST_LISTENERS).map(|it| &it.spelling));
    let speakers = String::from_iter(speakers.map(|name| format!("speaker \"{name}\"\n")));
    let tests = witness.tests.iter().map(|(name, answer)| {
        format!("test {} {}\n", word(name), if *answer { "yes" } else { "no" })
    });
    let facts = String::from_iter(
        facts.values().map(|(key, value)| format!(" {}={}", word(key), word(value))),
    );
    let (tests, name) = (String::from_iter(tests), word(&rule.name));
    format!("{speakers}{tests}say {} {}{facts}\nwait\nwhy {name} 1\n", word(&who), word(&concept))
}

impl Editor {
    /// The transcript of a play file, or of the rule at `line` of a script.
    pub fn run(&self, path: &Path, line: u32) -> Result<String> {
        let view = self
            .view(path)
            .ok_or_else(|| Failure::at(path, "it is no script or play file of sayso's"))?;
        let (analysis, workspace, mut shown) =
            (view.analysis, self.sources().workspace, String::new());
        let (events, result) = if view.file.source().is_none() {
            run(analysis, workspace, |session, sink| session.run_file(path, sink))
        } else {
            let around = view.outline().into_iter().rfind(|it| it.span.start.line <= line);
            let around = around.filter(|it| it.symbol == Some(Symbol::Rule));
            let found = around.and_then(|it| analysis.rule(&it.name, &view.document.real, line));
            let (part, id) = found
                .ok_or_else(|| Failure::new("put the cursor in a rule, or open a play file"))?;
            let commands =
                commands_for(analysis, &part.project.model, &part.project.model.rules[id]);
            shown = commands
                .lines()
                .filter(|it| !it.starts_with("speaker "))
                .map(|it| format!("> {it}\n"))
                .collect();
            run(analysis, workspace, |session, sink| {
                analysis
                    .setup
                    .units
                    .iter()
                    .try_for_each(|(unit, _)| session.mount(&unit.entry, sink))?;
                session.run_text("the commands above", &commands, sink)
            })
        };
        let failure = result
            .err()
            .filter(|it| !matches!(it, Failure::Reported))
            .map(|it| format!("error: {it}"));
        let texts = Vec::from_iter(
            [shown].into_iter().chain(events.iter().map(Event::to_string)).chain(failure),
        );
        Ok(texts.iter().flat_map(|text| text.lines()).map(|line| printable(line) + "\n").collect())
    }
}
