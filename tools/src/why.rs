//! Questions about a moment of play. [`sayso::why`] answers them.

use crate::event::{Event, Explanation, Seconds, Verdict};
use crate::{Failure, Result, Sink, did_you_mean};
use sayso::why::{Why, rules_meant};
use sayso::{Database, Moment, Time};

/// How many of the nearest misses are shown, unless the user says.
pub const MISSES: usize = 5;

#[derive(Clone)]
pub enum Question {
    /// Why the winner won, with so many of the nearest misses.
    Everything(usize),
    /// How the rules of this name fared.
    Rule(String),
}

impl Question {
    /// About `rule`, a rule or a line that one of `databases` must have, or else about everything.
    pub fn new(rule: Option<&str>, misses: usize, databases: &[Database]) -> Result<Self> {
        let Some(name) = rule else { return Ok(Self::Everything(misses)) };
        match rules_meant(name, databases)[..] {
            [rule] => Ok(Self::Rule(rule.into())),
            [] => {
                let tables = || databases.iter().map(Database::tables);
                let rules = tables()
                    .flat_map(|it| it.rules.rules.iter().map(|rule| it.text.get(rule.name)));
                let lines = tables()
                    .flat_map(|it| it.lines.lines.iter().map(|line| it.text.get(line.name)));
                let hint = did_you_mean(name, rules.chain(lines));
                Err(Failure::new(format_args!(
                    "no rule called \"{name}\" is mounted, nor any such line{hint}"
                )))
            }
            ref several => Err(Failure::new(format_args!(
                "several rules have the line \"{name}\"; ask about one, such as {}",
                several[..several.len().min(5)].join(" or ")
            ))),
        }
    }

    pub fn ask(&self, moment: &Moment<'_>) -> Event {
        match self {
            Self::Everything(misses) => {
                Event::Explanation(Explanation::from(moment.explain(*misses)).into())
            }
            Self::Rule(name) => Event::Why(Why::of_moment(moment, name).into()),
        }
    }
}

/// Emits an answer. One about a rule is followed by its verdicts, and its remarks as of `now`.
pub fn emit(answer: Event, now: Time, sink: &mut dyn Sink) -> Result {
    let mut parts = Vec::new();
    if let Event::Why(why) = &answer {
        parts.extend(Verdict::all_of(why).into_iter().map(|it| Event::Verdict(it.into())));
        parts.extend(why.remarks().map(|message| Event::WhyNotice { time: Seconds(now), message }));
    }
    [answer].into_iter().chain(parts).try_for_each(|event| sink.emit(event))
}
