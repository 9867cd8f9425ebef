//! The answer as a flat list, for C and the languages that bind to it.

use super::Why;
use crate::clock::Time;
use crate::error::Error;
use crate::explain::{CriterionReport, Hindrance, RuleReport, Verdict};
use crate::state::Audibility;
use alloc::vec::Vec;

/// One part of a [`Why`]. `docs/runtime.md` says what the fields hold for each code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reason<'a> {
    pub code: &'static str,
    pub subject: &'a str,
    pub detail: &'a str,
    pub time: Option<Time>,
}

fn reason<'a>(
    code: &'static str,
    subject: &'a str,
    detail: &'a str,
    time: Option<Time>,
) -> Reason<'a> {
    Reason { code, subject, detail, time }
}

impl Audibility {
    fn code(self) -> &'static str {
        match self {
            Self::Candidate => "candidate",
            Self::Parked => "parked",
            Self::OutsideConversation => "outside-conversation",
            Self::Elsewhere => "elsewhere",
            Self::OutOfEarshot => "out-of-earshot",
            Self::Absent => "absent",
        }
    }
}

impl Why {
    /// The query, those whom it did not reach, each rule's verdict, and what no query shows.
    pub fn reasons(&self) -> Vec<Reason<'_>> {
        let mut all = Vec::new();
        all.extend(
            self.asked.iter().map(|it| reason("query", &it.speaker, &it.concept, Some(it.time))),
        );
        all.extend(self.unasked.iter().map(|(who, barrier)| reason(barrier.code(), who, "", None)));
        self.reports.iter().for_each(|report| add_report(&mut all, report));
        all.extend(self.unscored().map(|(code, _)| reason(code, &self.rule, "", None)));
        all.extend(self.never_raised.iter().flatten().map(|test| reason("needs", test, "", None)));
        if let Some((heard, concept)) = &self.cut_off {
            all.push(reason("cut-off", &heard.line, concept, Some(heard.time)));
        }
        if let Some((line, speaker)) = &self.no_voice {
            all.push(reason("no-voice", line, speaker.as_deref().unwrap_or(""), None));
        }
        all.extend(self.loss.iter().map(|notice| reason("unsaid", "", notice, None)));
        if let Some(history) = &self.line {
            let code = if history.last_heard.is_some() { "heard" } else { "unheard" };
            let ending = if history.was_cut_off { "cut-off" } else { "" };
            all.push(reason(code, &history.line, ending, history.last_heard));
            all.extend(history.instead.iter().map(|it| {
                let ending = if it.was_cut_off { "cut-off" } else { "" };
                reason("said-instead", &it.line, ending, Some(it.time))
            }));
        }
        if let Some((line, criterion)) = &self.condition {
            all.push(reason("left-out", line, "", None));
            add_failure(&mut all, criterion);
        }
        let since = self.since.filter(|_| self.says_never());
        all.extend(since.map(|time| reason("since", "", "", Some(time))));
        all
    }
}

fn add_report<'a>(all: &mut Vec<Reason<'a>>, report: &'a RuleReport) {
    let (detail, time) = match &report.verdict {
        Verdict::Tied { by } | Verdict::Outscored { by, .. } | Verdict::SwitchedOff { by } => {
            (&**by, None)
        }
        Verdict::FailedGameTest { test } | Verdict::UnknownGameTest { test } => (&**test, None),
        Verdict::OtherPlace { place } => (&**place, None),
        Verdict::NoRoom(capacity) => (capacity.name(), None),
        Verdict::CoolingDown { until } => ("", Some(*until)),
        _ => ("", None),
    };
    all.push(reason(report.verdict.code(), &report.name, detail, time));
    all.extend(report.hindrance.iter().map(|hindrance| match hindrance {
        Hindrance::Dropped { behind: Some(line) } | Hindrance::Waiting { behind: Some(line) } => {
            reason(hindrance.code(), &line.speaker, &line.rule, None)
        }
        Hindrance::GivesWay { speaker, concept, .. } => {
            reason(hindrance.code(), speaker, concept, None)
        }
        Hindrance::NoFreeVoice { limit, .. } => reason(hindrance.code(), "", limit, None),
        Hindrance::Fails(Error::Full(capacity)) => {
            reason(hindrance.code(), "", capacity.name(), None)
        }
        Hindrance::KeepsQuiet { until } => reason(hindrance.code(), "", "", Some(*until)),
        _ => reason(hindrance.code(), "", "", None),
    }));
    report.failures().for_each(|criterion| add_failure(all, criterion));
}

fn add_failure<'a>(all: &mut Vec<Reason<'a>>, criterion: &'a CriterionReport) {
    all.push(reason("needs", &criterion.test, criterion.name.as_deref().unwrap_or(""), None));
    all.extend(criterion.found.iter().map(|fact| match &fact.value {
        Some(value) => reason("found", &fact.key, value, fact.written_at),
        None => reason("missing", &fact.key, "", None),
    }));
}
