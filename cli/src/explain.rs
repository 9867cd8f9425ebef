//! Asking why of a moment, and showing the answer: for `explain`, `play` and `replay`.

use crate::failure::{Failure, Result, did_you_mean};
use crate::json;
use crate::output::{Output, clock, in_words, seconds};
use sayso::{Database, Explanation, Moment, RuleReport, Time};

/// How many of the nearest misses are shown, unless the user says.
pub const MISSES: usize = 5;

#[derive(Clone)]
pub enum Question {
    /// Why the winner won, with so many of the nearest misses.
    Everything(usize),
    /// How the rules of this name fared.
    Rule(String),
}

pub enum Finding {
    Everything(Box<Explanation>),
    Rule { name: String, asked: Option<Asked>, reports: Vec<RuleReport> },
}

/// Who was asked what, and when.
pub struct Asked {
    time: Time,
    speaker: String,
    concept: String,
}

impl Question {
    /// About `rule`, which one of `databases` must have, or else about everything.
    pub fn new(rule: Option<String>, misses: usize, databases: &[Database]) -> Result<Self> {
        let Some(name) = rule else { return Ok(Self::Everything(misses)) };
        check_rule(&name, databases).map(|()| Self::Rule(name))
    }

    pub fn ask(&self, moment: &Moment<'_>) -> Finding {
        let asked = || {
            let speaker = moment.word_name(moment.speaker()?.name())?.into();
            let concept = moment.word_name(moment.concept()?)?.into();
            Some(Asked { time: moment.time(), speaker, concept })
        };
        match self {
            Self::Everything(misses) => Finding::Everything(moment.explain(*misses).into()),
            Self::Rule(name) => Finding::Rule {
                name: name.clone(),
                asked: asked(),
                reports: moment.explain_rule(name),
            },
        }
    }
}

/// Fails, with a suggestion, unless one of `databases` has a rule called `name`.
fn check_rule(name: &str, databases: &[Database]) -> Result {
    let names = || {
        let tables = databases.iter().map(Database::tables);
        tables.flat_map(|tables| tables.rules.rules.iter().map(|rule| tables.text.get(rule.name)))
    };
    if names().any(|known| known.eq_ignore_ascii_case(name)) {
        return Ok(());
    }
    let hint = did_you_mean(name, names());
    Err(Failure::new(format_args!("no rule called \"{name}\" is mounted{hint}")))
}

fn is_for_concept(report: &RuleReport) -> bool {
    !report.failures().any(|criterion| {
        let mut keys = criterion.found.iter().map(|fact| &fact.key);
        keys.len() > 0 && keys.all(|key| key.eq_ignore_ascii_case("concept"))
    })
}

impl Finding {
    /// False if the question was about a rule that is written for other concepts, or not mounted.
    pub fn concerns_concept(&self) -> bool {
        match self {
            Self::Everything(_) => true,
            Self::Rule { reports, .. } => reports.iter().any(is_for_concept),
        }
    }

    pub fn is_unmounted(&self) -> bool {
        matches!(self, Self::Rule { reports, .. } if reports.is_empty())
    }

    pub fn show(&self, out: &mut Output) -> Result {
        match self {
            Self::Everything(explanation) => {
                out.either(json::explanation(explanation), explanation)
            }
            Self::Rule { name, asked, reports } => show_rule(name, asked.as_ref(), reports, out),
        }
    }
}

fn show_rule(
    name: &str,
    asked: Option<&Asked>,
    reports: &[RuleReport],
    out: &mut Output,
) -> Result {
    let placed = |mut object: serde_json::Value| {
        object["time"] = asked.map(|asked| seconds(asked.time)).into();
        object["speaker"] = asked.map(|asked| &*asked.speaker).into();
        object["concept"] = asked.map(|asked| &*asked.concept).into();
        object
    };
    if let Some(Asked { time, speaker, concept }) = asked.filter(|_| !out.is_json()) {
        out.lines(format_args!("{concept}, asked of {speaker} at {}\n\n", in_words(*time)))?;
    }
    if reports.is_empty() {
        let object = serde_json::json!({"type": "verdict", "rule": name, "verdict": "not-mounted"});
        return out.either(placed(object), format_args!("{name} is not mounted"));
    }
    reports.iter().try_for_each(|report| out.either(placed(json::rule(report)), report))
}

/// One entry in a list of queries, as JSON and as text.
pub fn moment_entry(
    number: usize,
    time: Time,
    speaker: &str,
    concept: &str,
    outcome: &str,
) -> (serde_json::Value, String) {
    let object = serde_json::json!({
        "type": "moment", "moment": number, "time": seconds(time),
        "speaker": speaker, "concept": concept, "outcome": outcome,
    });
    (object, format!("{}  moment {number}: {speaker} {concept}, {outcome}", clock(time)))
}
