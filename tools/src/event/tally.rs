//! What stood in a rule's way over a whole log, and how often.

use super::{Seconds, count};
use serde::Serialize;
use std::fmt::{self, Display, Formatter};

/// How many obstacles the text shows.
const SHOWN: usize = 12;

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub rule: String,
    /// Set if the question was about a line.
    pub line: Option<String>,
    /// How often its concept was raised.
    pub asked: usize,
    /// How many of those were explained. All that follows but `line_chosen` and `unsaid` is of these.
    pub examined: usize,
    pub spoken: usize,
    pub line_chosen: Option<usize>,
    /// Commonest first, as in the other lists.
    pub obstacles: Vec<Obstacle>,
    /// The notices that a request on its concept lapsed or went unsaid.
    pub unsaid: Vec<Counted>,
}

#[derive(Debug, Serialize)]
pub struct Obstacle {
    pub code: &'static str,
    pub reason: String,
    pub times: usize,
    /// How many of those times nothing else was found in the way.
    pub alone: usize,
    /// The first time that it stood alone, or else the first of all.
    pub time: Seconds,
    pub moment: Option<usize>,
    /// The commonest facts that a criterion found instead.
    pub found: Vec<Counted>,
}

#[derive(Debug, Serialize)]
pub struct Counted {
    pub text: String,
    pub times: usize,
}

impl Tally {
    pub fn summary(&self) -> String {
        let Self { rule, asked, examined, spoken, .. } = self;
        let times = |number: usize| if number == 1 { "once".into() } else { count(number, "time") };
        let fate =
            if *spoken == 0 { "never spoken".into() } else { format!("spoken {}", times(*spoken)) };
        let of_rule = match asked {
            0 => {
                format!("{rule} had no chance: its concept was never raised while it was mounted.")
            }
            _ if examined < asked => format!(
                "{rule} was asked {}. In an even sample of {examined}, it was {fate}.",
                times(*asked)
            ),
            _ => format!("{rule} was asked {}, and {fate}.", times(*asked)),
        };
        match self.line.as_ref().zip(self.line_chosen) {
            Some((line, 0)) if *spoken > 0 => {
                format!("{of_rule} It said only other lines than {line}.")
            }
            Some((line, chosen @ 1..)) => format!("{of_rule} It chose {line} {}.", times(chosen)),
            _ => of_rule,
        }
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary())?;
        if !self.obstacles.is_empty() {
            f.write_str("\nWhat stood in its way, and how often:\n")?;
        }
        for Obstacle { reason, times, alone, time, found, .. } in self.obstacles.iter().take(SHOWN)
        {
            write!(f, "{times:>6}  it {reason}")?;
            let time = (time.as_f64() * 1000.0).floor() / 1000.0;
            match alone {
                0 => writeln!(f, " (first at {time} s)")?,
                _ => writeln!(f, " ({alone} with nothing else, first at {time} s)")?,
            }
            found.iter().try_for_each(|it| writeln!(f, "{:>14}  {}", it.times, it.text))?;
        }
        if let more @ 1.. = self.obstacles.len().saturating_sub(SHOWN) {
            writeln!(f, "        and {more} more")?;
        }
        if !self.unsaid.is_empty() {
            f.write_str("\nRequests on its concept that were lost:\n")?;
        }
        self.unsaid.iter().try_for_each(|it| writeln!(f, "{:>6}  {}", it.times, it.text))
    }
}
