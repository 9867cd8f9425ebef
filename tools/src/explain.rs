//! Asking why of a moment, and showing the answer: for `explain`, `play` and `replay`.

use crate::failure::Result;
use crate::json;
use crate::lookup::find_rule;
use crate::output::{Output, clock, in_words, seconds};
use sayso::{Aside, CriterionReport, Database, Explanation, Moment, RuleReport, Time, Verdict};
use serde_json::{Value, json};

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
    Rule {
        name: String,
        asked: Option<Asked>,
        reports: Vec<RuleReport>,
    },
    /// The rule's concept, as its criteria put it, has not come up.
    NeverRaised {
        name: String,
        tests: Vec<String>,
        /// Those whom followups on that concept name, and who cannot answer.
        absent: Vec<Unasked>,
    },
}

/// A speaker whom a followup does not reach, and why.
pub type Unasked = (String, &'static str);

/// Who was asked what, and when.
pub struct Asked {
    time: Time,
    speaker: String,
    concept: String,
    speaker_id: u64,
    followup: Option<u64>,
    aside: Option<Aside>,
    unasked: Vec<Unasked>,
}

impl Asked {
    fn why_not(&self) -> Option<&'static str> {
        match self.aside? {
            Aside::Candidate => None,
            Aside::Parked => Some("parked"),
            Aside::OutsideConversation => Some("not in the conversation"),
            Aside::Elsewhere => Some("in another place"),
            Aside::OutOfEarshot => Some("out of earshot"),
        }
    }
}

impl Question {
    /// About `rule`, a rule or a line that one of `databases` must have, or else about everything.
    pub fn new(rule: Option<String>, misses: usize, databases: &[Database]) -> Result<Self> {
        let Some(name) = rule else { return Ok(Self::Everything(misses)) };
        find_rule(name, databases).map(Self::Rule)
    }

    pub fn ask(&self, moment: &Moment<'_>) -> Finding {
        let asked = || {
            let speaker = moment.word_name(moment.speaker()?.name())?.into();
            let concept = moment.word_name(moment.concept()?)?.into();
            let (speaker_id, followup, aside) =
                (moment.speaker_id()?, moment.followup(), moment.aside());
            Some(Asked {
                time: moment.time(),
                speaker,
                concept,
                speaker_id,
                followup,
                aside,
                unasked: Vec::new(),
            })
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

pub fn tests_key<'a>(criteria: impl Iterator<Item = &'a CriterionReport>, key: &str) -> bool {
    criteria.flat_map(|criterion| &criterion.found).any(|fact| fact.key.eq_ignore_ascii_case(key))
}

/// Of the findings about one followup, keeps that for the speaker whom the rule suits best.
pub fn one_for_each_followup(findings: Vec<Finding>) -> Vec<Finding> {
    let followup = |finding: &Finding| finding.asked()?.followup;
    let (mut findings, mut kept) = (findings.into_iter().peekable(), Vec::new());
    while let Some(first) = findings.next() {
        let (serial, mut all) = (followup(&first), vec![first]);
        all.extend(std::iter::from_fn(|| {
            findings.next_if(|next| serial.is_some() && followup(next) == serial)
        }));
        kept.extend(best_suited(all));
    }
    kept
}

fn best_suited(mut all: Vec<Finding>) -> Option<Finding> {
    let asked = || all.iter().filter_map(Finding::asked);
    let unasked = asked().filter_map(|it| Some((it.speaker.clone(), it.why_not()?))).collect();
    // The one who answers a followup to `any` was a candidate first.
    let chosen = asked().find(|it| it.aside.is_none()).map(|it| it.speaker_id);
    all.retain(|it| {
        it.asked().is_none_or(|it| it.aside.is_none() || Some(it.speaker_id) != chosen)
    });
    let mut best = all.into_iter().min_by_key(|finding| {
        let Finding::Rule { asked: Some(asked), reports, .. } = finding else { return None };
        let distances = reports.iter().map(|report| {
            let is_spoken = report.verdict == Verdict::Won && report.hindrance.is_none();
            let misfit = (tests_key(report.failures(), "who"), report.failures().count());
            (misfit, asked.why_not().is_some(), !is_spoken, asked.aside.is_some())
        });
        distances.min()
    })?;
    if let Finding::Rule { asked: Some(asked), .. } = &mut best {
        asked.unasked = unasked;
    }
    Some(best)
}

fn is_for_concept(report: &RuleReport) -> bool {
    !report.failures().any(|criterion| {
        let mut keys = criterion.found.iter().map(|fact| &fact.key);
        keys.len() > 0 && keys.all(|key| key.eq_ignore_ascii_case("concept"))
    })
}

impl Finding {
    /// For a rule whose concept has not come up. `moment` may be any.
    pub fn never_raised(name: String, moment: &Moment<'_>, absent: Vec<Unasked>) -> Self {
        let criteria = moment.explain_rule(&name).into_iter().flat_map(|report| report.criteria);
        let on_concept = criteria.filter(|it| tests_key([it].into_iter(), "concept"));
        Self::NeverRaised { tests: on_concept.map(|it| it.test).collect(), name, absent }
    }

    fn asked(&self) -> Option<&Asked> {
        if let Self::Rule { asked, .. } = self { asked.as_ref() } else { None }
    }

    /// When the query was made, if there was one.
    pub fn time(&self) -> Option<Time> {
        self.asked().map(|asked| asked.time)
    }

    /// False if the question was about a rule that is written for other concepts, or not mounted.
    pub fn concerns_concept(&self) -> bool {
        match self {
            Self::Everything(_) => true,
            Self::NeverRaised { .. } => false,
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
            Self::NeverRaised { name, tests, absent } => {
                let reason = "has had no chance: its concept was never raised";
                let needs = tests.iter().map(|test| format!(" It needs {test}."));
                let absent_ones = absent.iter().map(|(speaker, why)| {
                    format!(" A followup would ask it of {speaker}, who is {why}.")
                });
                let hints: String = needs.chain(absent_ones).collect();
                let verdict = json::unscored_rule(name, "never-raised", reason);
                out.either(placed(verdict, None, absent), format_args!("{name} {reason}.{hints}"))
            }
        }
    }
}

/// A verdict that stands by itself, with who was asked and who was not.
fn placed(mut verdict: Value, asked: Option<&Asked>, unasked: &[Unasked]) -> Value {
    verdict["time"] = asked.map(|asked| seconds(asked.time)).into();
    verdict["speaker"] = asked.map(|asked| &*asked.speaker).into();
    verdict["concept"] = asked.map(|asked| &*asked.concept).into();
    let entry = |(speaker, reason): &Unasked| json!({"speaker": speaker, "reason": reason});
    verdict["not_asked"] = unasked.iter().map(entry).collect();
    verdict
}

fn show_rule(
    name: &str,
    asked: Option<&Asked>,
    reports: &[RuleReport],
    out: &mut Output,
) -> Result {
    let unasked = asked.map_or(&[][..], |asked| &asked.unasked);
    if let Some(asked @ Asked { time, speaker, concept, .. }) = asked.filter(|_| !out.is_json()) {
        let time = in_words(*time);
        out.line(match asked.why_not() {
            Some(why) => format!("{concept}, at {time}, was not asked of {speaker}, who was {why}"),
            None => format!("{concept}, asked of {speaker} at {time}"),
        })?;
        let others =
            unasked.iter().filter(|(who, why)| (who, Some(*why)) != (speaker, asked.why_not()));
        let others: Vec<_> = others.map(|(who, why)| format!("{who} ({why})")).collect();
        if !others.is_empty() {
            out.line(format_args!("Not asked: {}", others.join(", ")))?;
        }
        out.line("")?;
    }
    if reports.is_empty() {
        let object = json::unscored_rule(name, "not-mounted", "is not mounted");
        return out.either(placed(object, asked, unasked), format_args!("{name} is not mounted"));
    }
    reports
        .iter()
        .try_for_each(|report| out.either(placed(json::rule(report), asked, unasked), report))
}

/// One entry in a list of queries, as JSON and as text.
pub fn moment_entry(
    number: usize,
    time: Time,
    speaker: &str,
    concept: &str,
    outcome: &str,
) -> (Value, String) {
    let object = json!({
        "type": "moment", "moment": number, "time": seconds(time),
        "speaker": speaker, "concept": concept, "outcome": outcome,
    });
    (object, format!("{}  moment {number}: {speaker} {concept}, {outcome}", clock(time)))
}
