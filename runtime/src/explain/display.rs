//! Explanations as text, for the command line and for a console in the game.

use super::{CriterionReport, Explanation, FactReport, Hindrance, RuleReport, Verdict};
use crate::clock::{SECOND, Time};
use crate::error::Error;
use crate::facts::Layer;
use core::fmt::{self, Display, Formatter, Write};
use sayso_kernel::Score;

/// How many of the other matches are spelled out.
const MATCHES_SHOWN: usize = 10;

pub(crate) struct Seconds(pub Time);

impl Display for Seconds {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} s", Score::from_thousandths((self.0 / (SECOND / 1000)) as i64))
    }
}

/// Counts what is written to it, so that a column can be padded with no allocation.
struct Width(usize);

impl Write for Width {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}

impl Display for Layer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Event => "event",
            Self::SpeakerMemory => "speaker's memory",
            Self::SpeakerFacts => "speaker's facts",
            Self::Runtime => "supplied by sayso",
            Self::Region => "region's facts",
            Self::WorldMemory => "world's memory",
            Self::WorldFacts => "world's facts",
            Self::Default => "its default",
        })
    }
}

/// A fact's key and value, as a clause.
struct Finding<'a>(&'a FactReport);

impl Display for Finding<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let FactReport { key, value, layer, .. } = self.0;
        match (
            key.strip_suffix(" is here").filter(|_| *layer == Some(Layer::Runtime)),
            value.as_deref(),
        ) {
            (Some(who), Some("1")) => write!(f, "{who} can hear"),
            (Some(who), _) => write!(f, "{who} cannot hear, or is no speaker"),
            (None, value) => write!(f, "{key} is {}", value.unwrap_or("missing")),
        }
    }
}

impl FactReport {
    pub(crate) fn finding(&self) -> impl Display {
        Finding(self)
    }
}

impl Display for FactReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(layer) = self.layer else { return self.finding().fmt(f) };
        write!(f, "{} ({layer}", self.finding())?;
        if let Some(written) = self.written_at {
            write!(
                f,
                ", written by {} at {}",
                self.written_by.as_deref().unwrap_or("the game"),
                Seconds(written)
            )?;
        }
        if let Some(expires) = self.expires_at {
            write!(f, ", expires at {}", Seconds(expires))?;
        }
        f.write_str(if self.hidden { "; hidden by an earlier layer)" } else { ")" })
    }
}

impl Display for CriterionReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{name} ({})", self.test)?,
            None => f.write_str(&self.test)?,
        }
        if !self.required {
            f.write_str(", optional")?;
        }
        let mut lead = if self.passed { ": " } else { ", but " };
        self.found
            .iter()
            .try_for_each(|fact| write!(f, "{}{fact}", core::mem::replace(&mut lead, " and ")))?;
        self.blamed.iter().try_for_each(|test| write!(f, "; {test} fails"))
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Won => f.write_str("wins"),
            Self::Tied { by } => write!(f, "ties with {by}, and lost the draw this time"),
            Self::Outscored { by, score } => {
                write!(f, "is outscored by {by}, which scores {score}")
            }
            Self::Failed => f.write_str("does not match"),
            Self::ScoresNothing => {
                f.write_str("passes its tests, but their weights add up to nothing")
            }
            Self::Spent => f.write_str("is spent: it is said only once, and has been"),
            Self::CoolingDown { until } => write!(f, "is cooling down until {}", Seconds(*until)),
            Self::OutOfLines => f.write_str("is spent: it has no lines left"),
            Self::KeepingPlace => f.write_str("has begun already, and is keeping its place"),
            Self::NoLineFits => f.write_str("has lines left, but none whose \"if\" holds"),
            Self::LostToChance => {
                f.write_str("takes part only some of the time, and not this time")
            }
            Self::FailedGameTest { test } => write!(f, "fails the game's test {test}"),
            Self::UnknownGameTest { test } => {
                write!(f, "needs the test {test}, which the game has not provided")
            }
            Self::NoRoom(capacity) => write!(f, "steps aside: {}", Error::Full(*capacity)),
            Self::OtherPlace { place } => write!(f, "applies only to those in \"{place}\""),
            Self::SwitchedOff { by } => write!(f, "is replaced or switched off by \"{by}\""),
        }
    }
}

impl RuleReport {
    fn write_heading(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.location.as_ref().unwrap_or(&self.database))?;
        match self.verdict {
            Verdict::Failed
            | Verdict::ScoresNothing
            | Verdict::SwitchedOff { .. }
            | Verdict::OtherPlace { .. } => {}
            _ if self.score_is_forced => write!(f, " has a fixed score of {} and", self.score)?,
            _ => write!(f, " scores {} and", self.score)?,
        }
        match &self.hindrance {
            Some(hindrance @ Hindrance::NoLine) => writeln!(f, " wins, but {hindrance}"),
            Some(hindrance) => writeln!(f, " would win, but {hindrance}"),
            None => writeln!(f, " {}", self.verdict),
        }
    }
}

/// The verdict, then a line for each criterion.
impl Display for RuleReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_heading(f)?;
        self.criteria.iter().try_for_each(|criterion| {
            if !criterion.passed {
                return writeln!(f, "  fails  {criterion}");
            }
            let (score, mut width) = (criterion.score, Width(0));
            let sign = if score < Score::ZERO { "" } else { "+" };
            write!(width, "{sign}{score}")?;
            writeln!(f, "  {:1$}{sign}{score}  {criterion}", "", 5usize.saturating_sub(width.0))
        })
    }
}

impl Explanation {
    fn write_answer(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.winner(), &self.line, self.quiet_until) {
            (_, _, Some(until)) => writeln!(
                f,
                "Silence: the speaker keeps off this concept until {}.",
                Seconds(until)
            )?,
            (Some(winner), Some(super::LineReport { name, text }), _) => {
                writeln!(f, "{winner}  It picks the line {name}: \"{text}\"")?
            }
            (Some(winner), None, _) => writeln!(f, "{winner}  So there is silence.")?,
            (None, ..)
                if self.matches.is_empty() && self.misses.is_empty() && self.concept.is_some() =>
            {
                writeln!(f, "Silence: no mounted rule is written for this concept.")?;
            }
            (None, ..) => writeln!(f, "Silence: no rule can answer.")?,
        }
        // A winner's own heading says what is in its way.
        match self.in_the_way.as_ref().filter(|_| self.winner().is_none()) {
            Some(line) => writeln!(f, "  It cannot be said now, because {line}."),
            None => Ok(()),
        }
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let (Some(speaker), Some(concept)) = (&self.speaker, &self.concept) {
            writeln!(f, "{concept}, asked of {speaker} at {}\n", Seconds(self.time))?;
        }
        self.write_answer(f)?;
        let others =
            &self.matches[usize::from(self.winner().is_some() && self.quiet_until.is_none())..];
        if !others.is_empty() {
            f.write_str("\nOther matches:\n")?;
            others
                .iter()
                .take(MATCHES_SHOWN)
                .try_for_each(|rule| f.write_str("  ").and(rule.write_heading(f)))?;
        }
        if others.len() > MATCHES_SHOWN {
            writeln!(f, "  and {} more", others.len() - MATCHES_SHOWN)?;
        }
        if !self.misses.is_empty() {
            f.write_str("\nNearest misses:\n")?;
        }
        for rule in &self.misses {
            f.write_str("  ")?;
            rule.write_heading(f)?;
            rule.failures().try_for_each(|criterion| writeln!(f, "    needs {criterion}"))?;
        }
        if !self.facts.is_empty() {
            f.write_str("\nFacts:\n")?;
        }
        self.facts.iter().try_for_each(|fact| writeln!(f, "  {fact}"))
    }
}
