//! The explanation of a choice of behaviour.

use super::{format::RULE_PREFIX, state::Performance};
use alloc::{string::String, vec::Vec};
use core::fmt;
use sayso::{RuleReport, Time, Verdict};

/// Why a block was filled as it was. It prints itself in a writer's words.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// Where it was made.
    pub performance: Performance,
    /// When.
    pub time: Time,
    /// The block or branch.
    pub block: String,
    /// The behaviour that was chosen.
    pub behaviour: String,
    /// How each specialisation did, under its own name.
    pub specialisations: Vec<RuleReport>,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { block, behaviour, specialisations, .. } = self;
        let why = match specialisations.iter().any(|it| it.name == *behaviour) {
            true => "the best specialisation that matched",
            false if specialisations.is_empty() => "the default, which has no specialisation",
            false => "the default, as no specialisation matched",
        };
        write!(f, "{block} took {behaviour}: {why}")?;
        for it in specialisations {
            let has_matched = matches!(
                it.verdict,
                Verdict::Won | Verdict::Tied { .. } | Verdict::Outscored { .. }
            );
            match has_matched {
                true => write!(f, "\n  {} scores {}", it.name, it.score)?,
                false => write!(f, "\n  {} {}", it.name, it.verdict)?,
            }
            for criterion in it.criteria.iter().filter(|it| !it.test.contains(RULE_PREFIX)) {
                write!(
                    f,
                    "\n    {} {criterion}",
                    if criterion.passed { "passes" } else { "needs" }
                )?;
            }
        }
        Ok(())
    }
}
