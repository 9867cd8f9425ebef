//! What holds for each group, given the rules and groups that use it.

use super::{NameId, Required, RuleId};
use crate::model::{Group, GroupId, Line, Model};

/// Who can speak something.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Speakers {
    #[default]
    Nobody,
    One(NameId),
    Several,
}

impl Speakers {
    pub fn of(required: &Required) -> Self {
        match required.as_deref() {
            Some(&[speaker]) => Self::One(speaker),
            _ => Self::Several,
        }
    }

    pub fn one(self) -> Option<NameId> {
        if let Self::One(speaker) = self { Some(speaker) } else { None }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nobody, speakers) | (speakers, Self::Nobody) => speakers,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct GroupSummary {
    /// The first rule that can speak from it, directly or through other groups.
    pub first_rule: Option<RuleId>,
    pub speakers: Speakers,
    /// It cannot be exhausted for any speaker.
    pub never_runs_out: bool,
}

impl GroupSummary {
    fn used_by(&mut self, rule: Option<RuleId>, speakers: Speakers) {
        self.first_rule = self.first_rule.into_iter().chain(rule).min();
        self.speakers = self.speakers.and(speakers);
    }
}

pub fn survey(model: &Model, speakers: &[Required]) -> Vec<GroupSummary> {
    let mut facts = vec![GroupSummary::default(); model.groups.len()];
    for (id, rule) in model.rules.iter().enumerate() {
        rule.groups.iter().for_each(|&at| facts[at].used_by(Some(id), Speakers::of(&speakers[id])));
    }
    let order = outermost_first(model);
    for &at in &order {
        let outer = facts[at];
        for inner in model.groups[at].lines.iter().filter_map(|line| line.group) {
            facts[inner].used_by(outer.first_rule, outer.speakers);
        }
    }
    for &at in order.iter().rev() {
        facts[at].never_runs_out = never_runs_out(&model.groups[at], &facts);
    }
    facts
}

fn never_runs_out(group: &Group, facts: &[GroupSummary]) -> bool {
    let is_never_barred = |line: &Line| {
        !line.options.once_each
            && line.options.condition.is_none()
            && line.group.is_none_or(|inner| facts[inner].never_runs_out)
    };
    let has_one_round = group.no_repeat && (group.sequential || !group.permit_repeats);
    !group.imported
        && (group.lines.is_empty() || !has_one_round && group.lines.iter().any(is_never_barred))
}

/// Each group comes before those it refers to. Any in a cycle, which is an error, are left out.
fn outermost_first(model: &Model) -> Vec<GroupId> {
    let references = |at: GroupId| model.groups[at].lines.iter().filter_map(|line| line.group);
    let mut waiting = vec![0usize; model.groups.len()];
    (0..model.groups.len()).flat_map(references).for_each(|inner| waiting[inner] += 1);
    let mut order: Vec<_> = (0..waiting.len()).filter(|&at| waiting[at] == 0).collect();
    let mut next = 0;
    while let Some(&at) = order.get(next) {
        next += 1;
        for inner in references(at) {
            waiting[inner] -= 1;
            order.extend((waiting[inner] == 0).then_some(inner));
        }
    }
    order
}
