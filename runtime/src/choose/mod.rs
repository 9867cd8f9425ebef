//! What would be said: which rule answers, with which line, and who speaks it. It changes nothing.

pub(crate) mod crowd;
mod line;
mod rule;
pub(crate) mod talk;
mod unmet;

pub(crate) use line::{Path, Pick, Step, awaits_condition};
pub(crate) use rule::{
    Rejection, best_rule, best_rule_below, cooling_until, outranks, quiet_until, rejection,
    still_answers,
};
pub(crate) use unmet::unmet;

use crate::mounts::{Line, Rule, Spot};
use crate::search::Scratch;
use crate::speakers::SpeakerRecord;
use crate::state::Context;
use sayso_kernel::format::LineFlags;

/// A rule, the line that it picked, and the speaker whose line that is.
#[derive(Clone, Copy)]
pub(crate) struct Answer<'a> {
    pub rule: Rule<'a>,
    pub pick: Pick<'a>,
    pub voice: &'a SpeakerRecord,
}

impl Answer<'_> {
    /// Whether its line takes time, and so counts against limits on voices.
    pub fn needs_a_voice(&self) -> bool {
        self.pick.line.duration() != Some(0) || self.rule.is_beat()
    }

    /// Whether its line leaves one that the speaker is saying alone.
    #[inline(always)]
    pub fn is_passing(&self) -> bool {
        self.pick.line.options.flags.has(LineFlags::PASSING)
    }
}

/// The line that `rule` says and who says it, or `None` for silence.
#[inline(always)]
pub(crate) fn answer<'a>(context: &Context<'a>, rule: Spot) -> Option<Answer<'a>> {
    answer_along(context, rule, None)
}

/// The lines that lead to that one. Nothing is spent or drawn afresh, so it is the same each time.
#[cold]
pub(crate) fn path(context: &Context<'_>, rule: Spot) -> Path {
    let mut path = Path::default();
    answer_along(context, rule, Some(&mut path));
    path
}

#[inline(never)]
fn answer_along<'a>(
    context: &Context<'a>,
    rule: Spot,
    path: Option<&mut Path>,
) -> Option<Answer<'a>> {
    let rule = Rule::new(&context.state.mounts, rule);
    let pick = line::pick(context, rule, path)?;
    let voice = if rule.is_beat() { beat_speaker(context, pick.line) } else { context.speaker }?;
    Some(Answer { rule, pick, voice })
}

/// The line that `rule` would say in a bare match, which may have no speaker.
pub(crate) fn bare_line<'a>(context: &Context<'a>, rule: Spot) -> Option<Line<'a>> {
    Some(line::pick(context, Rule::new(&context.state.mounts, rule), None)?.line)
}

/// Who speaks a line of a beat that the query's speaker began.
pub(crate) fn beat_speaker<'a>(context: &Context<'a>, line: Line<'_>) -> Option<&'a SpeakerRecord> {
    context
        .find_target(context.speaker?, line.spot, &line.options.by)
        .filter(|it| !it.status.parked)
}

/// Whether the query would get a line.
pub(crate) fn has_line(context: &Context<'_>, scratch: &mut Scratch) -> bool {
    best_rule(context, scratch).is_some_and(|(rule, _)| answer(context, rule).is_some())
}
