//! Source 2's priorities, which weigh a line only against the one that its own speaker is saying.

use super::Decision;
use crate::choose::Answer;
use crate::playback::ActiveLine;
use crate::precedence::Cause;
use sayso_kernel::format::{LineFlags, WhenBusy};

#[inline(always)]
pub(super) fn governs(answer: &Answer<'_>) -> bool {
    sayso_kernel::DIALECTS && answer.rule.options.policy.when_busy == WhenBusy::OUTRANK
}

pub(super) fn decide(
    answer: &Answer<'_>,
    replaced: Option<&ActiveLine>,
    priority: i32,
    cause: &Cause,
) -> Decision {
    let stands = |line: &ActiveLine| {
        line.precedence.priority >= priority && line.utterance.ticket != cause.issuer
    };
    let cuts_in = answer.pick.line.options.flags.has(LineFlags::CUTS_IN);
    if replaced.is_some_and(stands) && !cuts_in { Decision::Drop } else { Decision::Speak }
}
