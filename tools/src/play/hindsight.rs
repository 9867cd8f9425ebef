//! What no query shows: followups that were never asked, and lines that a winning rule left unsaid.

use super::{Session, transcript::Spoken};
use crate::explain::Unasked;
use crate::lookup;
use crate::output::in_words;
use sayso::{StopReason, Time};

fn was_cut_off(line: &Spoken) -> bool {
    line.stop.is_some_and(|reason| reason != StopReason::Ended)
}

impl Session {
    /// Why no speaker called `name` can be asked, if none can.
    fn absence(&self, name: &str) -> Option<&'static str> {
        let (runtime, word) = (&self.runtime, self.runtime.find_word(name));
        let mut namesakes =
            runtime.speakers().iter().filter(|it| Some(it.name()) == word).peekable();
        let why = if namesakes.peek().is_none() { "not among the speakers" } else { "parked" };
        namesakes.all(|&it| runtime.is_parked(it) == Ok(true)).then_some(why)
    }

    /// Those whom followups would ask for a concept of `rule`, and who cannot answer.
    pub(super) fn absent_speakers(&self, rule: &str) -> Vec<Unasked> {
        let absent = |name: &str| Some((name.to_owned(), self.absence(name)?));
        lookup::speakers_asked_for(rule, &self.databases()).into_iter().filter_map(absent).collect()
    }

    /// A remark for each of the line's followups whose speaker is not there.
    pub(super) fn unissued_followups(&self, line: &Spoken) -> Vec<String> {
        let remark = |followup: lookup::Followup<'_>| {
            let (concept, speaker) = (followup.concept, followup.speaker?);
            Some(format!(
                "{concept} will not be asked of {speaker}, who is {}",
                self.absence(speaker)?
            ))
        };
        let followups = lookup::followups_of(&self.runtime, line.rule_id, line.line_id);
        followups.into_iter().filter_map(remark).collect()
    }

    /// The last line that was cut off before it could raise a concept of `rule`, if that was not
    /// before the concept was last `raised`.
    pub(super) fn cancelled_followup(&self, rule: &str, raised: Option<Time>) -> Option<String> {
        let concepts = lookup::concepts(rule, &self.databases());
        let lines = self.transcript.lines().iter().rev();
        let since = lines.take_while(|line| raised.is_none_or(|raised| line.time > raised));
        since.filter(|line| was_cut_off(line)).find_map(|line| {
            let mut followups =
                lookup::followups_of(&self.runtime, line.rule_id, line.line_id).into_iter();
            let concept =
                followups.find(|it| concepts.contains(&it.concept.to_ascii_lowercase()))?.concept;
            let (name, time) = (&line.line, in_words(line.time));
            Some(format!(
                "The line {name}, begun at {time}, was cut off before it could raise {concept}."
            ))
        })
    }

    /// How the line `name` of `rule` has fared. A rule can win and say another.
    pub(super) fn fate_of_line(&self, name: &str, rule: &str, raised: Option<Time>) -> String {
        let lines = self.transcript.lines();
        let heard = lines.iter().rfind(|line| line.line.eq_ignore_ascii_case(name));
        let fate = match heard {
            Some(line) => format!("The line {name} was last heard at {}.", in_words(line.time)),
            None => format!("The line {name} has not been heard."),
        };
        if heard.is_some_and(|line| Some(line.time) >= raised) {
            return fate;
        }
        let is_instead = |line: &&Spoken| {
            raised.is_some_and(|raised| line.time >= raised) && line.rule.eq_ignore_ascii_case(rule)
        };
        let shown =
            |line: &Spoken| line.line.clone() + if was_cut_off(line) { " (cut off)" } else { "" };
        match lines.iter().filter(is_instead).map(shown).collect::<Vec<_>>() {
            instead if instead.is_empty() => fate,
            instead => format!("{fate} This time, its rule said only {}.", instead.join(", ")),
        }
    }
}
