//! `sayso replay`.

use crate::explain::{self, Question};
use crate::failure::{Failure, Result};
use crate::logs::{self, Ending, Step, diff};
use crate::output::{Output, clock, count, remark, seconds};
use crate::play::{outcome_code, time_argument};
use crate::{files, load::SourceArgs, progress::Progress};
use sayso::{Database, Moment, Outcome, Runtime, SpokenLine, Time};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The log, and the databases that it mounts or edited versions of them
    #[arg(value_name = "LOG|DB", required = true)]
    inputs: Vec<PathBuf>,
    /// Explains the queries nearest to this time
    #[arg(long, value_name = "TIME", value_parser = time_argument, conflicts_with = "moment")]
    at: Option<Time>,
    /// Explains the query with this number
    #[arg(long, value_name = "N")]
    moment: Option<usize>,
    /// Says how this rule fared then, or else each time that its concept was raised
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Numbers every query, including those that met silence
    #[arg(long, conflicts_with_all = ["at", "moment", "rule"])]
    moments: bool,
    /// Fails if edited rules would change which lines are chosen, or when. Wording is not compared
    #[arg(long, conflicts_with_all = ["at", "moment", "rule", "moments"])]
    deny_changes: bool,
    #[command(flatten)]
    sources: SourceArgs,
}

struct Log {
    path: PathBuf,
    bytes: Vec<u8>,
    databases: Vec<Database>,
    /// A question about one rule may concern a speaker whom a followup passed over.
    asks_of_rule: bool,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let (found, paths): (Vec<_>, Vec<_>) =
        arguments.inputs.into_iter().partition(|it| logs::is_log(it));
    let Ok([path]) = <[_; 1]>::try_from(found) else {
        paths
            .iter()
            .try_for_each(|path| path.metadata().map(drop).map_err(|why| Failure::at(path, why)))?;
        return Err(Failure::Usage("name one log, and the databases that it mounts".into()));
    };
    let asks_of_rule = arguments.rule.is_some();
    let log = Log {
        bytes: files::read(&path)?,
        databases: arguments.sources.databases(&paths)?,
        path,
        asks_of_rule,
    };
    let question = Question::new(arguments.rule, explain::MISSES, &log.databases)?;
    match (arguments.at, arguments.moment) {
        (Some(time), _) => {
            let nearest = log.nearest_time(time)?;
            log.explain(question, move |_, moment| Some(moment.time()) == nearest, out)
        }
        (_, Some(wanted)) => log.explain(question, move |number, _| number == wanted, out),
        _ if asks_of_rule => log.follow_rule(question, out),
        _ if arguments.moments => log.list_moments(out),
        _ => log.compare(arguments.deny_changes, out),
    }
}

impl Log {
    fn replay<T: Send + 'static>(
        &self,
        progress: fn(String) -> Progress,
        look: impl FnMut(usize, &Moment<'_>, Outcome) -> Option<T> + Send + 'static,
        mut each: impl FnMut(Step<'_, T>) -> Result,
    ) -> Result<Ending> {
        let progress = progress(format!("Replaying {}", self.path.display()));
        let each = |step: Step<'_, T>| each(step).inspect(|()| progress.step());
        logs::replay(&self.bytes, self.databases.clone(), self.asks_of_rule, look, each).map_err(
            |failure| match failure {
                Failure::Fault(why) => Failure::at(&self.path, why),
                other => other,
            },
        )
    }

    fn nearest_time(&self, wanted: Time) -> Result<Option<Time>> {
        let mut nearest = None;
        self.replay(
            Progress::start,
            |_, moment, _| Some(moment.time()),
            |step| {
                nearest =
                    nearest.into_iter().chain(step.seen).min_by_key(|time| time.abs_diff(wanted));
                Ok(())
            },
        )?;
        Ok(nearest)
    }

    fn explain(
        &self,
        question: Question,
        is_wanted: impl Fn(usize, &Moment<'_>) -> bool + Send + 'static,
        out: &mut Output,
    ) -> Result {
        let look = move |number, moment: &Moment<'_>, _| {
            is_wanted(number, moment).then(|| question.ask(moment))
        };
        self.show_findings(look, "it has no such query; --moments lists them", out)
    }

    fn follow_rule(&self, question: Question, out: &mut Output) -> Result {
        let mut concerns = HashMap::new();
        let look = move |_, moment: &Moment<'_>, _| {
            // Scoring every rule is slow, so a concept that the rule is not for is tried only once.
            let is_concerned = concerns.entry(moment.concept()).or_insert(true);
            let finding = is_concerned.then(|| question.ask(moment))?;
            *is_concerned = finding.concerns_concept() || finding.is_unmounted();
            finding.concerns_concept().then_some(finding)
        };
        self.show_findings(
            look,
            "the rule's concept is never raised while the rule is mounted",
            out,
        )
    }

    fn show_findings(
        &self,
        look: impl FnMut(usize, &Moment<'_>, Outcome) -> Option<explain::Finding> + Send + 'static,
        if_none: &str,
        out: &mut Output,
    ) -> Result {
        let mut shown = 0;
        let ending = self.replay(Progress::unless_results_show, look, |step| {
            explain::one_for_each_followup(step.seen).iter().try_for_each(|finding| {
                if shown > 0 && !out.is_json() {
                    out.line("")?;
                }
                shown += 1;
                finding.show(out)
            })
        })?;
        self.warn(&ending, out)?;
        if shown == 0 { Err(Failure::at(&self.path, if_none)) } else { Ok(()) }
    }

    fn list_moments(&self, out: &mut Output) -> Result {
        let look = |number, moment: &Moment<'_>, outcome| {
            let speaker = moment.word_name(moment.speaker()?.name())?;
            let concept = moment.word_name(moment.concept()?)?;
            Some(explain::moment_entry(
                number,
                moment.time(),
                speaker,
                concept,
                outcome_code(outcome),
            ))
        };
        let ending = self.replay(Progress::unless_results_show, look, |step| {
            step.seen.into_iter().try_for_each(|(object, text)| out.either(object, text))
        })?;
        self.warn(&ending, out)
    }

    fn warn(&self, ending: &Ending, out: &mut Output) -> Result {
        out.flush()?;
        if !ending.edited.is_empty() {
            remark(
                "warning: the rules have changed since the log was made; this is what they do now",
            );
        }
        if ending.was_cut_short {
            remark(format_args!(
                "warning: {} is cut short at {} s",
                self.path.display(),
                seconds(ending.time)
            ));
        }
        Ok(())
    }

    /// Prints what was said or, if the rules have been edited, what would differ.
    fn compare(&self, deny_changes: bool, out: &mut Output) -> Result {
        let (mut recorded, mut replayed) = (Lines::default(), Lines::default());
        let ending = self.replay(
            Progress::start,
            |_, _, _| None::<()>,
            |step| {
                recorded.extend(step.lines.recorded, step.runtime);
                replayed.extend(step.lines.replayed, step.runtime);
                Ok(())
            },
        );
        // What came before any damage is still worth seeing.
        if ending.as_ref().map_or(true, |ending| ending.edited.is_empty()) {
            (0..recorded.spoken.len()).try_for_each(|at| recorded.show(at, out))?;
        }
        let (ending, differences) =
            (ending?, diff::differences(&recorded.spoken, &replayed.spoken));
        let shown =
            differences.iter().try_for_each(|it| show_difference(it, &recorded, &replayed, out));
        let shown =
            shown.and_then(|()| summarize(&ending, recorded.spoken.len(), differences.len(), out));
        match differences.len() {
            1.. if ending.edited.is_empty() => Err(Failure::at(
                &self.path,
                "it does not replay exactly, though the rules are the same",
            )),
            1.. if deny_changes => Err(Failure::Reported),
            _ => shown,
        }
    }
}

/// Lines, with the names that only the runtime of their moment could give.
#[derive(Default)]
struct Lines {
    spoken: Vec<SpokenLine>,
    /// The speaker, concept and text of each.
    names: Vec<[String; 3]>,
}

impl Lines {
    fn extend(&mut self, lines: Vec<SpokenLine>, runtime: &Runtime) {
        self.names.extend(lines.iter().map(|line| {
            let text = runtime.find_line(line.line_id).map(|line| line.text());
            let names =
                [runtime.word_name(line.speaker_name), runtime.word_name(line.concept), text];
            names.map(|name| name.unwrap_or_default().to_owned())
        }));
        self.spoken.extend(lines);
    }

    fn json(&self, at: usize) -> Value {
        let (line, [speaker, concept, text]) = (&self.spoken[at], &self.names[at]);
        crate::json::chosen(
            line.time,
            (speaker, line.speaker_id),
            concept,
            &line.rule,
            (&line.line, text),
        )
    }

    fn text(&self, at: usize) -> String {
        let (line, [speaker, _, text]) = (&self.spoken[at], &self.names[at]);
        format!(
            "{}  {speaker}: {}  [{}]",
            clock(line.time),
            crate::play::said(&line.line, text),
            line.rule
        )
    }

    fn show(&self, at: usize, out: &mut Output) -> Result {
        if out.is_json() { out.json(&self.json(at)) } else { out.line(self.text(at)) }
    }
}

fn show_difference(
    it: &diff::Difference,
    recorded: &Lines,
    replayed: &Lines,
    out: &mut Output,
) -> Result {
    if out.is_json() {
        let (was, now) = (it.was.map(|at| recorded.json(at)), it.now.map(|at| replayed.json(at)));
        return out.json(&json!({"type": "difference", "was": was, "now": now}));
    }
    it.was.iter().try_for_each(|&at| out.line(format_args!("-{}", recorded.text(at))))?;
    it.now.iter().try_for_each(|&at| out.line(format_args!("+{}", replayed.text(at))))
}

fn summarize(ending: &Ending, lines: usize, differences: usize, out: &mut Output) -> Result {
    let Ending { calls, was_cut_short, edited, .. } = ending;
    let (time, all) = (seconds(ending.time), count(lines, "line"));
    let mut text = match (edited.is_empty(), differences) {
        (true, 0) => format!("Replayed {all} exactly, over {time} s."),
        (true, _) => format!("Replayed {all}, with {}.", count(differences, "difference")),
        (false, _) => format!(
            "The edits to {} make {} to which lines are chosen, or when, among the log's {all}. \
             Wording is not compared: a log holds no text.",
            edited.join(", "),
            count(differences, "change")
        ),
    };
    if *was_cut_short {
        text += &format!(" The log is cut short at {time} s.");
    }
    let object = json!({
        "type": "replayed", "calls": calls, "time": time, "lines": lines,
        "differences": differences, "edited": edited, "cut_short": was_cut_short,
    });
    out.either(object, text)
}
