//! What would be said: which rule answers, with which line, and who speaks it. It changes nothing.

mod line;
mod rule;

pub(crate) use line::{Pick, pick};
pub(crate) use rule::{
    Rejection, best_rule, best_rule_below, outranks, quiet_until, rejection, still_answers,
};

use crate::mounts::{Mounts, Spot};
use crate::search::Scratch;
use crate::speakers::SpeakerRecord;
use crate::state::Context;
use sayso_kernel::format::LineFlags;

/// A rule, the line that it picked, and the slot of the speaker whose line that is.
pub(crate) struct Answer {
    pub rule: Spot,
    pub pick: Pick,
    pub slot: u32,
}

impl Answer {
    /// Whether its line leaves one that the speaker is saying alone.
    #[inline]
    pub fn is_passing(&self, mounts: &Mounts) -> bool {
        mounts.line_options(self.pick.line()).flags.has(LineFlags::PASSING)
    }
}

/// The line that `rule` says and who says it, or `None` for silence.
#[inline(always)]
pub(crate) fn answer(context: &Context<'_>, rule: Spot) -> Option<Answer> {
    let pick = pick(context, rule)?;
    let is_beat = context.state.mounts.is_beat(rule);
    let speaker = if is_beat { beat_speaker(context, pick.line()) } else { context.speaker }?;
    Some(Answer { rule, pick, slot: speaker.slot })
}

/// Who speaks a line of a beat that the query's speaker began.
pub(crate) fn beat_speaker<'a>(context: &Context<'a>, line: Spot) -> Option<&'a SpeakerRecord> {
    context.find_target(context.speaker?, line, &context.state.mounts.line_options(line).by)
}

/// Whether the query would get a line.
pub(crate) fn has_line(context: &Context<'_>, scratch: &mut Scratch) -> bool {
    best_rule(context, scratch).is_some_and(|(rule, _)| pick(context, rule).is_some())
}
