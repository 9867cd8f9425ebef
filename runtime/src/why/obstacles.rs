//! The answer as things that can be counted across many queries.

use super::Why;
use crate::explain::{CriterionReport, Hindrance, RuleReport, Verdict};
use alloc::{format, string::String, string::ToString, vec, vec::Vec};

/// One thing that kept a rule from being spoken. Its text has no time in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// That of a verdict or a hindrance, or `needs` for a criterion.
    pub code: &'static str,
    /// It follows the rule's name.
    pub text: String,
    /// For a criterion, the facts that it found instead.
    pub found: Option<String>,
}

fn timeless(code: &'static str, text: &str) -> Obstacle {
    Obstacle { code, text: text.split(" until ").next().unwrap_or(text).into(), found: None }
}

impl Why {
    /// What kept the rule from being spoken in this query. There are none if it was.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        let of_reports = self.reports.iter().map(obstacles_of);
        let mut all = of_reports.min_by_key(Vec::len).unwrap_or_default();
        if let Some((asked, barrier)) = self.asked.as_ref().and_then(|it| Some((it, it.barrier()?)))
        {
            let text = format!("is not asked of {}, who is {barrier}", asked.speaker);
            all.insert(0, Obstacle { code: Hindrance::NotAsked.code(), text, found: None });
        }
        all
    }

    /// What kept the line that was asked about out of its group, though its rule may have spoken.
    pub fn line_obstacle(&self) -> Option<Obstacle> {
        let (line, criterion) = self.condition.as_ref()?;
        Some(needs("left-out", &format!("has the line {line} only if"), criterion))
    }
}

fn obstacles_of(report: &RuleReport) -> Vec<Obstacle> {
    match (&report.verdict, &report.hindrance) {
        (Verdict::Won, None | Some(Hindrance::NotAsked)) => Vec::new(),
        (Verdict::Won, Some(it)) => vec![timeless(it.code(), &format!("would win, but {it}"))],
        (Verdict::Failed, _) => {
            Vec::from_iter(report.failures().map(|it| needs("needs", "needs", it)))
        }
        (verdict, _) => vec![timeless(verdict.code(), &verdict.to_string())],
    }
}

fn needs(code: &'static str, lead: &str, criterion: &CriterionReport) -> Obstacle {
    let found = criterion.found.iter().map(|fact| format!("{}", fact.finding()));
    Obstacle {
        code,
        text: match &criterion.name {
            Some(name) => format!("{lead} {name} ({})", criterion.test),
            None => format!("{lead} {}", criterion.test),
        },
        found: Some(Vec::from_iter(found).join(" and ")).filter(|it| !it.is_empty()),
    }
}
