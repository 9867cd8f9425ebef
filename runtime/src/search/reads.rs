//! Which keys a concept's rules can read.

use crate::mounts::{Line, Mounts, Rule, Spot};
use crate::names::keys;
use alloc::{vec, vec::Vec};
use sayso_kernel::format::{NONE, Operand, OperandKind, Span, Target, TargetKind};
use sayso_kernel::index::{keys_read, rules_answering};
use sayso_kernel::{Key, Word};

/// Every key that can matter when `concept` is raised, in rising order.
pub(crate) fn keys_read_by(mounts: &Mounts, concept: Word) -> Vec<Key> {
    let answering = mounts.answering(Some(concept));
    let mut read: Vec<Key> = answering.flat_map(|mount| keys_in(mounts, mount, concept)).collect();
    crate::sort::by(&mut read, Key::cmp);
    read.dedup();
    read
}

/// The keys read by the tests, write-backs, payloads and followups of the rules in one database
/// that `concept` does not rule out. A key may be listed more than once.
fn keys_in(mounts: &Mounts, mount: usize, concept: Word) -> Vec<Key> {
    let (tables, matcher) = (mounts.list()[mount].tables(), mounts.list()[mount].matcher());
    let mut words = 0..tables.names.words.len() as u32;
    let concept = words.find(|&word| matcher.word(word) == concept).unwrap_or(NONE);
    let tested = keys_read(tables, concept).into_iter().map(|key| matcher.key(key)).collect();
    let unseen = mounts.list().iter().map(|it| vec![false; it.tables().lines.groups.len()]);
    let mut reads = Reads { mounts, keys: tested, seen_groups: unseen.collect() };
    for position in rules_answering(tables, concept) {
        reads.rule(Spot { mount: mount as u32, position });
    }
    for (label, speaker) in
        [(keys::FROM_KNOWN_AS, keys::FROM), (keys::SUBJECT_KNOWN_AS, keys::SUBJECT)]
    {
        if reads.keys.contains(&label) {
            reads.keys.push(speaker);
        }
    }
    reads.keys
}

struct Reads<'a> {
    mounts: &'a Mounts,
    keys: Vec<Key>,
    /// By mount and position. Sets would add several KB to a game.
    seen_groups: Vec<Vec<bool>>,
}

impl Reads<'_> {
    fn rule(&mut self, spot: Spot) {
        let Rule { mounted, record: rule, options, .. } = Rule::new(self.mounts, spot);
        let rules = &mounted.tables().rules;
        rule.writes.of(rules.writes).iter().for_each(|write| self.operand(spot, &write.value));
        self.followups(spot, options.followups);
        for action in options.actions.of(rules.actions) {
            action.targets.of(rules.targets).iter().for_each(|target| self.target(spot, target));
        }
        let mut groups: Vec<Spot> =
            rule.groups.of(rules.lists).iter().map(|&position| Spot { position, ..spot }).collect();
        while let Some(group) = groups.pop() {
            let Some(group) = self.mounts.bind_group(group) else { continue };
            let seen = &mut self.seen_groups[group.mount as usize][group.position as usize];
            if !core::mem::replace(seen, true) {
                for position in self.mounts.group(group).lines.range() {
                    groups.extend(self.line(Spot { position: position as u32, ..group }));
                }
            }
        }
    }

    /// Returns the group that the line refers to.
    fn line(&mut self, spot: Spot) -> Option<Spot> {
        let Line { details: line, options, .. } = Line::new(self.mounts, spot);
        for field in line.fields.of(self.mounts.at(spot).tables().lines.fields) {
            self.operand(spot, &field.value);
        }
        self.followups(spot, line.followups);
        self.target(spot, &options.by);
        (line.group != NONE).then_some(Spot { position: line.group, ..spot })
    }

    fn followups(&mut self, spot: Spot, followups: Span) {
        let rules = &self.mounts.at(spot).tables().rules;
        for followup in followups.of(rules.followups) {
            self.target(spot, &followup.target);
            followup.facts.of(rules.writes).iter().for_each(|fact| self.operand(spot, &fact.value));
        }
    }

    fn operand(&mut self, spot: Spot, operand: &Operand) {
        if operand.kind == OperandKind::FACT {
            self.key(spot, operand.a);
        }
    }

    fn target(&mut self, spot: Spot, target: &Target) {
        if target.kind == TargetKind::FACT {
            self.key(spot, target.name);
        }
    }

    fn key(&mut self, spot: Spot, position: u32) {
        self.keys.push(self.mounts.at(spot).matcher().key(position));
    }
}
