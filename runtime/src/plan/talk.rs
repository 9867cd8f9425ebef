//! Planning a line of talk that keeps its place.

use super::{Plan, PlannedTask};
use crate::agenda::{Job, Kept, KeptPhase, Next, Talk};
use crate::choose::{self, Answer};
use crate::clock::NEVER;
use crate::error::Refusal;
use crate::mounts::{Line, Reference};
use crate::precedence::Precedence;
use crate::state::Context;
use core::ops::Range;
use sayso_kernel::Fact;

impl Plan {
    /// Opens a talk if the rule does, and marks the place of any that the line is part of.
    #[inline(never)]
    pub(super) fn keep_place(
        &mut self,
        context: &Context<'_>,
        &Answer { rule, pick, .. }: &Answer<'_>,
        precedence: Precedence,
    ) -> Result<(), Refusal> {
        if Talk::among(context.event).is_none() {
            self.opened = choose::talk::open(context, rule);
        }
        // A beat's own task knows its place.
        if rule.is_beat() || self.talk(context).is_none() {
            return Ok(());
        }
        let path = (pick.is_nested && pick.line.details.followups.len == 0)
            .then(|| choose::path(context, rule.spot));
        let outer = path.iter().flat_map(|path| path.steps().iter().rev());
        let mut outer = outer.map(|step| Line::new(&context.state.mounts, step.line));
        let leader = outer.find(|line| line.details.followups.len > 0).map_or(0, Line::id);
        let next = Next::Line { rule: rule.reference(), line: pick.line.reference(), leader };
        self.mark_place(context, next, precedence)
    }

    fn mark_place(
        &mut self,
        context: &Context<'_>,
        next: Next,
        precedence: Precedence,
    ) -> Result<(), Refusal> {
        let (Some(speaker), Some(concept)) = (context.speaker, context.concept) else {
            return Ok(());
        };
        let (speaker, facts) = (speaker.handle, self.carry_event(context)?);
        let job =
            Job::Kept(Kept { phase: KeptPhase::Speaking, next, concept, precedence, until: NEVER });
        self.task(PlannedTask { speaker, job, delay: 0, from_start: false, facts, remembered: 0 })
    }

    /// Plans a line that was cut off, and what follows it. Its rule has spent and written already.
    pub fn add_again(
        &mut self,
        context: &Context<'_>,
        answer: &Answer<'_>,
        Kept { next, precedence, .. }: Kept,
    ) -> Result<(), Refusal> {
        let mounts = &context.state.mounts;
        self.mark_place(context, next, precedence)?;
        self.add_line(context, answer, precedence)?;
        if let (Next::Line { line, leader: id @ 1.., .. }, Some(speaker)) = (next, context.speaker)
            && let Some(leader) = mounts.resolve_line(Reference { id, ..line })
        {
            let followups = Line::new(mounts, leader).details.followups;
            self.add_followups(context, speaker, leader, followups, precedence)?;
        }
        self.add_closing(context, answer.rule.spot, precedence)
    }

    /// The talk that the planned line is part of.
    pub(super) fn talk(&self, context: &Context<'_>) -> Option<Talk> {
        let keeps_places = context.state.mounts.keeps_places();
        keeps_places.then(|| self.opened.or_else(|| Talk::among(context.event)))?
    }

    /// Copies the event's facts for a task to carry, with those of any talk that has just opened.
    #[inline(never)]
    pub(super) fn carry_event(&mut self, context: &Context<'_>) -> Result<Range<usize>, Refusal> {
        let opened = self.opened.map(Talk::facts);
        let opened: &[Fact] = opened.as_ref().map_or(&[], |facts| facts);
        self.carry(opened.iter().chain(context.event).copied())
    }
}
