//! Running a play file, or one rule, as the buffers have them. What a play file saves stays in memory.

use super::analysis::{Analysis, Part, Problem};
use super::play_names::statements;
use super::setup::paths_in;
use super::situation::commands_for;
use super::text::Lines;
use super::{Editor, View};
use crate::play::{Session, Settings};
use crate::{Event, Failure, Remark, Result, Sink, Sources, Workspace};
use sayso_compiler::Severity;
use sayso_compiler::diagnostic::printable;
use sayso_compiler::model::Symbol;
use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

/// A run that shows more than this is stopped, so that the editor is not kept waiting.
const MOST_EVENTS: usize = 20_000;
/// How far a `repeat` is followed while the file is being typed.
const MOST_STEPS: u64 = 50_000;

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

impl View<'_> {
    /// The rule that `line` is in. Of a template's, the first that was stamped out.
    fn rule_at(&self, line: u32) -> Result<(&Part, usize)> {
        let nowhere = || Failure::new("put the cursor in a rule, or open a play file");
        let around = self.outline().into_iter().rfind(|it| it.span.start.line <= line);
        let (around, analysis) = (around.ok_or_else(nowhere)?, self.analysis);
        let rules = analysis.parts.iter().flat_map(|part| {
            part.project.model.rules.iter().enumerate().map(move |(id, rule)| (part, id, rule))
        });
        let inside = rules.filter(|&(part, _, rule)| {
            !rule.generated
                && (around.span.start.line + 1..=line.saturating_add(1)).contains(&rule.at.line)
                && analysis.file_at(part, rule.at).is_some_and(|it| std::ptr::eq(it, self.file))
        });
        let nearest = inside.min_by_key(|(_, _, rule)| (Reverse(rule.at.line), rule.at.stamp));
        let is_stamped = || {
            let names = analysis.models().flat_map(|it| &it.stamps).flat_map(|it| &it.template);
            { names }.any(|it| it.eq_ignore_ascii_case(&around.name))
        };
        match (nearest, around.symbol) {
            (Some((part, id, _)), _) => Ok((part, id)),
            (_, Some(Symbol::Rule)) => {
                analysis.rule(&around.name, &self.document.real, line).ok_or_else(nowhere)
            }
            (_, Some(Symbol::Template)) if !is_stamped() => Err(Failure::new(format_args!(
                "the template \"{}\" has no rules to play until a \"use\" stamps it out",
                around.name
            ))),
            _ => Err(nowhere()),
        }
    }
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
            let (part, id) = view.rule_at(line)?;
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
