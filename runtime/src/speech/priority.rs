//! Whether a line may be said now, given who else is talking.

use super::Speaking;
use crate::mounts::Spot;
use crate::runtime::Engine;
use crate::state::{Character, Job};
use crate::{Time, Word};
use sayso_kernel::format::{self, Policy, PolicyFlags, RuleFlags, WhenBusy};

/// What an uninterruptible line does with the requests that arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Guard {
    Wait(Time),
    Ignore,
}

/// How a line stands against others. Its followups carry this on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Standing {
    pub priority: i32,
    pub guard: Option<Guard>,
    /// How many followups have come in a rush, and when the rush began.
    pub depth: u32,
    pub since: Time,
}

/// Why a request is being made.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cause {
    /// That of the line that issued it. A rule that declares no priority takes this one.
    pub standing: Standing,
    /// The line that issued it, which does not stand in its way.
    pub issuer: u64,
    /// How many of the request's last facts the world remembers if it is spoken.
    pub remembered: u32,
    pub is_reaction: bool,
    /// The serial of the followup that is being asked.
    pub followup: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ruling {
    /// Speak, replacing the speaker's own line but leaving others to talk on.
    Speak,
    /// Cut off whoever is in the way, and speak.
    Interrupt,
    Wait(Time),
    Drop,
}

impl Engine {
    /// Whether `other`'s line stands in the way of `speaker`.
    pub(super) fn is_in_the_way(
        &self,
        speaker: &Character,
        cause: &Cause,
        other: &Character,
        line: &Speaking,
    ) -> bool {
        let is_own = other.handle == speaker.handle;
        // Those who are startled together do not wait for each other.
        let reacts_too = cause.is_reaction && line.is_reaction && !is_own;
        line.take.ticket != cause.issuer && !reacts_too && (is_own || self.hears(other, speaker))
    }

    pub(crate) fn lines_in_the_way(
        &self,
        speaker: &Character,
        cause: &Cause,
    ) -> impl Iterator<Item = &Speaking> {
        let lines = self.state.speakers.lines();
        lines
            .filter(move |(other, line)| self.is_in_the_way(speaker, cause, other, line))
            .map(|(_, line)| line)
    }

    /// The strictest guard over `speaker`. One lasts until its line's followups have been asked,
    /// and lets those through.
    pub(crate) fn guard_over(&self, speaker: &Character, cause: &Cause) -> Option<Guard> {
        if !self.state.guards_in_use || cause.standing.guard.is_some() {
            return None;
        }
        let between_lines = self.state.agenda.tasks.iter().filter_map(|task| {
            let Job::Followup { standing, .. } = task.job else { return None };
            standing.guard.filter(|_| self.is_near(task.speaker, speaker))
        });
        self.lines_in_the_way(speaker, cause)
            .filter_map(|line| line.standing.guard)
            .chain(between_lines)
            .max()
    }

    /// What a rule declares, or failing that its concept. With no rule, only the concept's.
    #[inline]
    fn policy(&self, rule: Option<Spot>, concept: Word) -> Policy {
        let mut policy =
            rule.map_or_else(Policy::default, |rule| self.mounts.rule_options(rule).policy);
        if let Some((_, format::Concept { policy: shared, .. })) = self.mounts.concept(concept) {
            if !policy.flags.has(PolicyFlags::PRIORITY) {
                (policy.flags, policy.priority) = (shared.flags, shared.priority);
            }
            if policy.when_busy == WhenBusy::UNDECLARED {
                (policy.when_busy, policy.wait_limit) = (shared.when_busy, shared.wait_limit);
            }
            if policy.guard == format::Guard::UNDECLARED {
                (policy.guard, policy.guard_wait_limit) = (shared.guard, shared.guard_wait_limit);
            }
        }
        policy
    }

    /// Rules on a request that `rule` answers, or that meets silence for now.
    #[inline]
    pub(crate) fn rule_on(
        &self,
        speaker: &Character,
        concept: Word,
        rule: Option<Spot>,
        cause: &Cause,
    ) -> (Ruling, Standing) {
        let policy = self.policy(rule, concept);
        let has_priority = policy.flags.has(PolicyFlags::PRIORITY);
        let priority = if has_priority { policy.priority } else { cause.standing.priority };
        let guard = match policy.guard {
            format::Guard::WAIT => Some(Guard::Wait(policy.guard_wait_limit.get())),
            format::Guard::IGNORE => Some(Guard::Ignore),
            _ => None,
        };
        let beat = rule.filter(|&rule| {
            self.mounts.rule(rule).flags.has(RuleFlags::BEAT) && !cause.is_reaction
        });
        let wish = match (policy.when_busy, beat) {
            (WhenBusy::WAIT, _) => Ruling::Wait(policy.wait_limit.get()),
            (WhenBusy::DROP, _) => Ruling::Drop,
            (WhenBusy::INTERRUPT, _) => Ruling::Interrupt,
            (_, Some(beat)) => Ruling::Wait(self.mounts.rule_options(beat).lapse.get()),
            _ if has_priority || cause.is_reaction => Ruling::Interrupt,
            _ => Ruling::Speak,
        };
        let outranks =
            |line: &Speaking| line.standing.priority > priority && line.take.ticket != cause.issuer;
        let ruling = match (self.guard_over(speaker, cause), wish) {
            (Some(Guard::Ignore), _) => Ruling::Drop,
            (Some(Guard::Wait(limit)), _) => Ruling::Wait(limit),
            (None, Ruling::Speak) if speaker.speaking.as_ref().is_some_and(outranks) => {
                Ruling::Drop
            }
            (None, Ruling::Speak) => Ruling::Speak,
            (None, Ruling::Interrupt) if self.lines_in_the_way(speaker, cause).any(outranks) => {
                Ruling::Drop
            }
            (None, _) if self.lines_in_the_way(speaker, cause).next().is_none() => Ruling::Speak,
            (None, wish) => wish,
        };
        (ruling, Standing { priority, guard, ..cause.standing })
    }
}
