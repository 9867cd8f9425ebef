//! The answer in a writer's words.

use super::{Asked, Heard, LineHistory, Why};
use crate::explain::Seconds;
use crate::state::Audibility;
use alloc::{format, string::String, vec::Vec};
use core::fmt::{self, Display, Formatter};

/// Follows "who is".
impl Display for Audibility {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Candidate => "a candidate",
            Self::Parked => "parked",
            Self::OutsideConversation => "not in the conversation",
            Self::Elsewhere => "in another place",
            Self::OutOfEarshot => "out of earshot",
            Self::Absent => "not among the speakers",
        })
    }
}

impl Why {
    /// If the rule was never scored, a stable name for the cause, and what follows its name.
    pub fn unscored(&self) -> Option<(&'static str, &'static str)> {
        match self.never_raised {
            Some(_) if self.since.is_some() => {
                Some(("never-raised", "has not been asked since the save"))
            }
            Some(_) => Some(("never-raised", "has had no chance: its concept was never raised")),
            None => self.reports.is_empty().then_some(("not-mounted", "is not mounted")),
        }
    }

    /// A sentence for each thing that no query shows.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let cut_off = self.cut_off.iter().map(|(Heard { line, time, .. }, concept)| {
            let time = Seconds(*time);
            format!(
                "The line {line}, begun at {time}, was cut off before it could raise {concept}."
            )
        });
        let no_voice = self.no_voice.iter().map(|(line, speaker)| {
            let called = speaker.as_ref().map_or_else(String::new, |it| format!(" called {it}"));
            format!("The beat ended before {line}: nobody{called} was there to speak it.")
        });
        let loss = self.loss.iter().map(|notice| format!("Afterwards, {notice}."));
        let line = self.line.iter().map(|history| format!("{history}"));
        let condition =
            self.condition.iter().map(|(_, it)| format!("It is in its group only if {it}."));
        let odds = self.odds.filter(|_| self.condition.is_none());
        let odds = odds.map(|odds| format!("It takes part in only {odds}% of picks."));
        let since = self.since.filter(|_| self.says_never()).map(|time| {
            format!("Nothing is known of what came before the save of {}.", Seconds(time))
        });
        cut_off.chain(no_voice).chain(loss).chain(line).chain(condition).chain(odds).chain(since)
    }

    pub(super) fn says_never(&self) -> bool {
        self.never_raised.is_some() || self.line.as_ref().is_some_and(|it| it.last_heard.is_none())
    }

    fn write_heading(&self, asked: &Asked, f: &mut Formatter<'_>) -> fmt::Result {
        let (Asked { speaker, concept, .. }, time) = (asked, Seconds(asked.time));
        match asked.barrier() {
            Some(it) => {
                writeln!(f, "{concept}, at {time}, was not asked of {speaker}, who was {it}")?
            }
            None => writeln!(f, "{concept}, asked of {speaker} at {time}")?,
        }
        let others =
            self.unasked.iter().filter(|(who, it)| (who, Some(*it)) != (speaker, asked.barrier()));
        let others: Vec<_> = others.map(|(who, barrier)| format!("{who} ({barrier})")).collect();
        if !others.is_empty() {
            writeln!(f, "Not asked: {}", others.join(", "))?;
        }
        writeln!(f)
    }
}

impl Display for Why {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.asked.iter().try_for_each(|asked| self.write_heading(asked, f))?;
        self.reports.iter().try_for_each(|report| write!(f, "{report}"))?;
        if let Some((_, reason)) = self.unscored() {
            write!(f, "{} {reason}", self.rule)?;
            if let Some(tests) = &self.never_raised {
                f.write_str(".")?;
                tests.iter().try_for_each(|test| write!(f, " It needs {test}."))?;
                for (speaker, absence) in &self.unasked {
                    write!(f, " A followup would ask it of {speaker}, who is {absence}.")?;
                }
            }
            writeln!(f)?;
        }
        self.remarks().try_for_each(|remark| writeln!(f, "{remark}"))
    }
}

impl Display for LineHistory {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.last_heard {
            Some(time) => write!(f, "The line {} was last heard at {}.", self.line, Seconds(time))?,
            None => write!(f, "The line {} has not been heard.", self.line)?,
        }
        if self.was_cut_off {
            f.write_str(" It was cut off.")?;
        }
        let shown = |it: &Heard| it.line.clone() + if it.was_cut_off { " (cut off)" } else { "" };
        match self.instead.iter().map(shown).collect::<Vec<_>>() {
            instead if instead.is_empty() => Ok(()),
            instead => write!(f, " This time, its rule said only {}.", instead.join(", ")),
        }
    }
}
