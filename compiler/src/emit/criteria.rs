//! The criterion table, and the concepts that the rules can answer.

use super::{Emitter, place};
use crate::model::{Criterion, CriterionId, Derivation, Model, Restrictions, Test, stored_bound};
use ahash::AHashMap;
use sayso_kernel::format::{
    self, MAX_COMPOSITE_DEPTH, MAX_COMPOSITE_TESTS, NONE, OperandKind, TestFlags, TestKind,
};

/// Those that a rule, a line or a count uses, and those that a mod could.
fn kept_criteria(model: &Model) -> Vec<bool> {
    let mut kept: Vec<_> = model.criteria.iter().map(|c| c.name.is_some() && !c.imported).collect();
    let lines = model.groups.iter().flat_map(|group| &group.lines);
    let counted = model.counted_criteria().filter(|(derived, _)| !derived.imported);
    let others = lines.filter_map(|line| line.options.condition).chain(counted.map(|it| it.1));
    for criterion in model.rules.iter().flat_map(|rule| &rule.criteria).copied().chain(others) {
        kept[criterion] = true;
    }
    // A count from the base comes with a criterion that tests it, and holds no other count.
    for _ in 0..1 + usize::from(model.counted_criteria().any(|(derived, _)| derived.imported)) {
        for (id, Criterion { test, .. }) in model.criteria.iter().enumerate().rev() {
            let derivations = test.keys().filter_map(|key| model.derivation(key));
            let counted = derivations
                .filter_map(|it| if let Derivation::Count(id) = it { *id } else { None });
            if kept[id] {
                test.members().iter().copied().chain(counted).for_each(|used| kept[used] = true);
            }
        }
    }
    kept
}

/// How deep a criterion nests, and how many tests it expands to.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: u32,
    tests: u32,
}

impl<'m> Emitter<'m> {
    pub(super) fn criteria(&mut self) {
        let model = self.model;
        let kept = kept_criteria(model);
        let mut extents = vec![Extent::default(); kept.len()];
        let mut distinct = AHashMap::new();
        self.criterion_positions = vec![NONE; kept.len()];
        for (id, criterion) in model.criteria.iter().enumerate().filter(|&(id, _)| kept[id]) {
            extents[id] = self.extent(criterion, &extents);
            let position = *distinct
                .entry(self.criterion(criterion))
                .or_insert_with_key(|(record, list)| self.push_criterion(id, record, list));
            self.criterion_positions[id] = position;
        }
    }

    fn extent(&mut self, criterion: &Criterion, extents: &[Extent]) -> Extent {
        let mut extent = Extent::default();
        for &member in criterion.test.members() {
            extent.depth = extent.depth.max(extents[member].depth + 1);
            extent.tests = extent.tests.saturating_add(extents[member].tests);
        }
        let message = if extent.depth > MAX_COMPOSITE_DEPTH {
            format!("criteria may be nested {MAX_COMPOSITE_DEPTH} deep at most")
        } else if extent.tests > MAX_COMPOSITE_TESTS {
            format!("a criterion may combine {MAX_COMPOSITE_TESTS} tests at most")
        } else {
            return Extent { tests: extent.tests.max(1), ..extent };
        };
        self.limits.passed(criterion.at, message);
        // Those that contain it are not blamed too.
        Extent::default()
    }

    /// The record without its list, and that list.
    fn criterion(&mut self, criterion: &'m Criterion) -> (format::Criterion, Vec<u32>) {
        let members = criterion.test.members().iter();
        let mut list: Vec<_> = members.map(|&member| self.criterion_positions[member]).collect();
        let mut record = format::Criterion {
            name: self.names.text(criterion.name.as_deref().unwrap_or_default()),
            key: criterion.test.key().map_or(NONE, |key| self.names.key(key)),
            weight: self.limits.weight(criterion.weight, criterion.at),
            ..Default::default()
        };
        let mut flags = TestFlags::default().with(TestFlags::REQUIRED, criterion.required);
        let (kind, negated) = match &criterion.test {
            Test::Word { words, negated, if_missing, .. } => {
                list.extend(words.iter().map(|word| self.names.word(word)));
                flags = flags.with(TestFlags::PASSES_IF_MISSING, *if_missing);
                (TestKind::Word, *negated)
            }
            Test::Number { low, high, negated, if_missing, reads_words, .. } => {
                let (low, low_excluded) = stored_bound(*low, f32::NEG_INFINITY);
                let (high, high_excluded) = stored_bound(*high, f32::INFINITY);
                (record.low, record.high) = (low.to_bits(), high.to_bits());
                flags = flags
                    .with(TestFlags::PASSES_IF_MISSING, *if_missing)
                    .with(TestFlags::READS_WORDS, *reads_words)
                    .with(TestFlags::LOW_EXCLUDED, low_excluded)
                    .with(TestFlags::HIGH_EXCLUDED, high_excluded);
                (TestKind::Number, *negated)
            }
            Test::Compare { relation, other, .. } => {
                (record.low, record.high) = (self.names.key(other), *relation as u32);
                (TestKind::Compare, false)
            }
            Test::Pattern { pattern, negated, .. } => {
                record.low = self.names.pattern(pattern);
                let passes = self.names.matches_empty_text(record.low) != *negated;
                flags = flags.with(TestFlags::PASSES_IF_MISSING, passes);
                (TestKind::Pattern, *negated)
            }
            Test::Bits { mask, negated, .. } => {
                record.low = *mask;
                flags = flags
                    .with(TestFlags::PASSES_IF_MISSING, *negated)
                    .with(TestFlags::READS_WORDS, true);
                (TestKind::Bits, *negated)
            }
            Test::Sum(_) => (TestKind::Sum, false),
            Test::Any { negated, .. } => (TestKind::Any, *negated),
            Test::All { negated, .. } => (TestKind::All, *negated),
            Test::Game { name, negated } => {
                record.key = self.names.word(name);
                (TestKind::Game, *negated)
            }
        };
        let flags = flags.with(TestFlags::NEGATED, negated);
        (format::Criterion { kind_code: kind as u32, flags, ..record }, list)
    }

    fn push_criterion(&mut self, id: CriterionId, record: &format::Criterion, list: &[u32]) -> u32 {
        let criterion = &self.model.criteria[id];
        let position = self.rules.criteria.len() as u32;
        let list = self.list(list);
        self.rules.criteria.push(format::Criterion { list, ..*record });
        self.source.criteria.push(place(criterion.at));
        if let Some(name) = &criterion.name {
            self.names.share("criterion", name, self.fingerprints[id], criterion.imported);
            if !criterion.imported {
                self.rules.named_criteria.push(position);
            }
        }
        position
    }

    /// The runtime skips a database that does not list a query's concept, so this may list too
    /// many but never too few.
    pub(super) fn answered_concepts(&mut self) -> Vec<u32> {
        let (model, restrictions) = (self.model, Restrictions::on("concept", self.model));
        let default = |key: u32| self.names.tables.keys[key as usize].default.kind;
        // A default stands in for a concept that the query lacks, so nothing can be skipped.
        let can_skip = self.names.find_key("concept").map(default) == Some(OperandKind::MISSING);
        let (mut concepts, mut reached) = (Vec::new(), vec![false; model.criteria.len()]);
        for rule in &model.rules {
            match restrictions.of_rule(rule).next().filter(|_| can_skip) {
                Some(id) => reached[id] = true,
                None => concepts.push(NONE),
            }
        }
        for (id, Criterion { test, .. }) in model.criteria.iter().enumerate().rev() {
            if reached[id] {
                concepts.extend(test.words().iter().map(|word| self.names.word(word)));
                test.members().iter().for_each(|&id| reached[id] |= restrictions.by(id));
            }
        }
        concepts.sort_unstable();
        concepts.dedup();
        concepts
    }
}
