//! Which keys a concept's rules can read.

use crate::mounts::{Line, Mounts, Rule, Spot};
use crate::names::keys;
use alloc::{collections::TryReserveError, vec::Vec};
use sayso_kernel::fallible::{Grow, filled, list, try_list};
use sayso_kernel::format::{
    DerivedFlags, DerivedKind, NONE, Operand, OperandKind, Span, Target, TargetKind, TestKind,
};
use sayso_kernel::index::{rules_answering, try_keys_read};
use sayso_kernel::{Key, Word};

type Outcome<T = ()> = Result<T, TryReserveError>;

/// Every key that can matter when `concept` is raised, in rising order.
pub(crate) fn keys_read_by(mounts: &Mounts, concept: Word) -> Outcome<Vec<Key>> {
    let unseen = mounts.list().iter().map(|it| filled(it.tables().lines.groups.len(), false));
    let unread = mounts.list().iter().map(|it| filled(it.tables().names.keys.len(), false));
    let (seen_groups, seen_keys) = (try_list(unseen)?, try_list(unread)?);
    let mut reads = Reads { mounts, keys: Vec::new(), seen_groups, seen_keys, is_counting: false };
    for mount in mounts.answering(Some(concept)) {
        reads.database(mount, concept)?;
    }
    let mut read = reads.keys;
    for (label, speaker) in
        [(keys::FROM_KNOWN_AS, keys::FROM), (keys::SUBJECT_KNOWN_AS, keys::SUBJECT)]
    {
        if read.contains(&label) {
            read.try_push(speaker)?;
        }
    }
    crate::sort::by(&mut read, Key::cmp);
    read.dedup();
    Ok(read)
}

struct Reads<'a> {
    mounts: &'a Mounts,
    keys: Vec<Key>,
    /// By mount and position. Sets would add several KB to a game.
    seen_groups: Vec<Vec<bool>>,
    seen_keys: Vec<Vec<bool>>,
    is_counting: bool,
}

impl Reads<'_> {
    /// Adds the keys read by the tests, write-backs, payloads and followups of the rules in one
    /// database that `concept` does not rule out. A key may be listed more than once.
    fn database(&mut self, mount: usize, concept: Word) -> Outcome {
        let mounted = &self.mounts.list()[mount];
        let (tables, matcher) = (mounted.tables(), mounted.matcher());
        let mut words = 0..tables.names.words.len() as u32;
        let concept = words.find(|&word| matcher.word(word) == concept).unwrap_or(NONE);
        let database = Spot { mount: mount as u32, position: 0 };
        try_keys_read(tables, concept)?.into_iter().try_for_each(|key| self.key(database, key))?;
        if let Some(cooldown) = tables.extensions.cooldown_of(concept) {
            self.key(database, cooldown.key)?;
        }
        rules_answering(tables, concept)?
            .try_for_each(|position| self.rule(Spot { mount: mount as u32, position }))
    }

    fn rule(&mut self, spot: Spot) -> Outcome {
        let Rule { mounted, record: rule, options, .. } = Rule::new(self.mounts, spot);
        let rules = &mounted.tables().rules;
        for write in rule.writes.of(rules.writes) {
            self.operand(spot, &write.value)?;
            if mounted.tables().extensions.find_derived(write.key).is_some() {
                self.key(spot, write.key)?;
            }
        }
        self.followups(spot, options.followups)?;
        for action in options.actions.of(rules.actions) {
            action.targets.of(rules.targets).iter().try_for_each(|it| self.target(spot, it))?;
        }
        let mut groups =
            list(rule.groups.of(rules.lists).iter().map(|&position| Spot { position, ..spot }))?;
        while let Some(group) = groups.pop() {
            let Some(group) = self.mounts.bind_group(group) else { continue };
            let seen = &mut self.seen_groups[group.mount as usize][group.position as usize];
            if !core::mem::replace(seen, true) {
                for position in self.mounts.group(group).lines.range() {
                    groups.try_extend(self.line(Spot { position: position as u32, ..group })?)?;
                }
            }
        }
        Ok(())
    }

    /// Returns the group that the line refers to.
    fn line(&mut self, spot: Spot) -> Outcome<Option<Spot>> {
        let Line { details: line, options, .. } = Line::new(self.mounts, spot);
        for field in line.fields.of(self.mounts.at(spot).tables().lines.fields) {
            self.operand(spot, &field.value)?;
        }
        self.followups(spot, line.followups)?;
        self.target(spot, &options.by)?;
        if let Some(criterion) =
            self.mounts.at(spot).tables().extensions.condition_of(spot.position)
        {
            self.criterion(spot, criterion)?;
        }
        Ok((line.group != NONE).then_some(Spot { position: line.group, ..spot }))
    }

    fn followups(&mut self, spot: Spot, followups: Span) -> Outcome {
        let rules = &self.mounts.at(spot).tables().rules;
        followups.of(rules.followups).iter().try_for_each(|followup| {
            self.target(spot, &followup.target)?;
            followup.facts.of(rules.writes).iter().try_for_each(|it| self.operand(spot, &it.value))
        })
    }

    fn operand(&mut self, spot: Spot, operand: &Operand) -> Outcome {
        if operand.kind == OperandKind::FACT { self.key(spot, operand.a) } else { Ok(()) }
    }

    fn target(&mut self, spot: Spot, target: &Target) -> Outcome {
        if target.kind == TargetKind::FACT { self.key(spot, target.name) } else { Ok(()) }
    }

    fn criterion(&mut self, spot: Spot, position: u32) -> Outcome {
        let rules = &self.mounts.at(spot).tables().rules;
        let Some(criterion) = rules.criteria.get(position as usize) else { return Ok(()) };
        criterion.keys().try_for_each(|key| self.key(spot, key))?;
        let is_composite =
            matches!(criterion.kind(), TestKind::Sum | TestKind::Any | TestKind::All);
        let members = if is_composite { criterion.list.of(rules.lists) } else { &[] };
        members.iter().try_for_each(|&member| self.criterion(spot, member))
    }

    /// Of a derived key, the game gives only what it is worked out from.
    fn key(&mut self, spot: Spot, position: u32) -> Outcome {
        let mounted = self.mounts.at(spot);
        let Some(derived) = mounted.tables().extensions.find_derived(position) else {
            return self.keys.try_push(mounted.matcher().key(position));
        };
        let seen = &mut self.seen_keys[spot.mount as usize][position as usize];
        if core::mem::replace(seen, true) {
            return Ok(());
        }
        let named = [derived.owner, derived.index].into_iter();
        let mut plain = list(named.filter(|it| it.kind == TargetKind::FACT).map(|it| it.name))?;
        match derived.kind {
            DerivedKind::COUNT if !core::mem::replace(&mut self.is_counting, true) => {
                self.criterion(spot, derived.source)?;
                self.is_counting = false;
            }
            // A count inside a count is missing, but it may stand by itself elsewhere.
            DerivedKind::COUNT => self.seen_keys[spot.mount as usize][position as usize] = false,
            DerivedKind::HEARS => {}
            _ if derived.flags.has(DerivedFlags::SPENDS) => {}
            _ => plain.try_push(derived.source)?,
        }
        plain.into_iter().try_for_each(|key| self.keys.try_push(mounted.matcher().key(key)))
    }
}
