//! The extension section: derived facts and which concepts need them, what is spent for one value
//! of a fact, and talk that keeps its place.

use super::Emitter;
use crate::model::{
    CriterionId, Derivation, Derived, Model, Place, Restrictions, Rule, Scope, Spending, Target,
    Time, fold_key, fold_word, is_world_key,
};
use ahash::{AHashMap, AHashSet};
use sayso_kernel::format::{
    self, ConceptCooldown, DerivedFlags, DerivedKind, DerivedRead, KeyFlags, MAX_KEYED_WRITES,
    MAX_TESTED_DERIVED, NONE, Opener, OperandKind, Wide, WriteFlags,
};
use std::collections::BTreeSet;

/// A bit for each derived key that is tested. It is empty if none is set.
#[derive(Clone, Default)]
struct Bits(Vec<u64>);

impl Bits {
    fn set(&mut self, bit: usize) {
        self.0.resize(self.0.len().max(bit / 64 + 1), 0);
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    fn ones(&self) -> impl Iterator<Item = usize> {
        (0..64 * self.0.len()).filter(|bit| self.0[bit / 64] >> (bit % 64) & 1 == 1)
    }
}

/// The most pairs of a concept and a derived key that its rules test.
const MAX_READS: usize = 1 << 20;

/// The keys that a talk's own rules write, found by following its followups.
struct OwnWrites<'m> {
    model: &'m Model,
    answering: AHashMap<String, Vec<&'m Rule>>,
    /// Scripts can be large, and all of their rules may keep their place.
    steps_left: usize,
}

impl<'m> OwnWrites<'m> {
    fn new(model: &'m Model) -> Self {
        let restrictions = Restrictions::on("concept", model);
        let mut answering = AHashMap::<_, Vec<_>>::new();
        for rule in &model.rules {
            for word in
                restrictions.of_rule(rule).take(1).flat_map(|id| model.criteria[id].test.words())
            {
                answering.entry(fold_word(word).into_owned()).or_default().push(rule);
            }
        }
        Self { model, answering, steps_left: 1 << 24 }
    }

    /// `None` if it has taken too long.
    fn of_talk(&mut self, opener: &'m Rule) -> Option<AHashSet<String>> {
        let (model, mut written) = (self.model, AHashSet::new());
        let (mut rules, mut concepts, mut groups) =
            (vec![opener], AHashSet::new(), AHashSet::new());
        while let Some(rule) = rules.pop() {
            let (mut followups, mut queue) = (Vec::from_iter(&rule.followups), rule.groups.clone());
            while let Some(group) = queue.pop() {
                for line in
                    groups.insert(group).then(|| &model.groups[group].lines).into_iter().flatten()
                {
                    self.steps_left = self.steps_left.checked_sub(1)?;
                    followups.extend(&line.followups);
                    queue.extend(line.group);
                }
            }
            self.steps_left =
                self.steps_left.checked_sub(1 + rule.writes.len() + followups.len())?;
            let carried = followups.iter().flat_map(|it| &it.facts).filter(|it| it.remembered);
            let keys = rule.writes.iter().map(|it| &it.key).chain(carried.map(|it| &it.key));
            written
                .extend(keys.filter_map(|key| Some(fold_key(model.source_key(key)?).into_owned())));
            written.extend(rule.actions.iter().filter_map(|it| it.kind.key_written()));
            for concept in followups.iter().map(|it| fold_word(&it.concept)) {
                let answers = self.answering.get(&*concept).filter(|_| concepts.insert(concept));
                rules.extend(answers.into_iter().flatten());
            }
        }
        Some(written)
    }
}

fn tests_any(model: &Model, id: CriterionId, keys: &AHashSet<String>) -> bool {
    let test = &model.criteria[id].test;
    test.keys().filter_map(|key| model.source_key(key)).any(|key| keys.contains(&*fold_key(key)))
        || test.members().iter().any(|&member| tests_any(model, member, keys))
}

impl<'m> Emitter<'m> {
    /// A key under which `name` is spent, for the speaker or for all, and for the value of `index`.
    fn spending_key(&mut self, name: String, Spending { scope, index }: &'m Spending) -> u32 {
        let (key, flags) = (self.names.key(name), DerivedFlags::SPENDS);
        let target = self.target_or_none(index);
        self.extensions.derived.push(format::Derived {
            key,
            kind: DerivedKind::KEYED,
            flags: flags
                .with(DerivedFlags::WORLD, *scope == Scope::Everyone)
                .with(DerivedFlags::INDEXED, index.is_some()),
            source: key,
            owner: Default::default(),
            index: target,
        });
        key
    }

    fn target_or_none(&mut self, target: &'m Option<Target>) -> format::Target {
        target.as_ref().map(|target| self.names.target(target)).unwrap_or_default()
    }

    /// The writes by which a rule is spent for one value of a fact.
    pub(super) fn spending_writes(&mut self, rule: &'m Rule) -> Vec<format::Write> {
        let once = rule.once.iter().map(|spending| ("once", 0, spending));
        let cooldown =
            rule.cooldown.iter().filter(|it| it.0 > 0).map(|it| ("cooldown", it.0, &it.1));
        let keyed = once.chain(cooldown).filter(|(.., spending)| spending.index.is_some());
        let writes = Vec::from_iter(keyed.map(|(what, time, spending)| format::Write {
            key: self.spending_key(format!("({what} of {})", rule.name), spending),
            op: format::WriteOp::SET,
            flags: WriteFlags::KEYED,
            value: super::names::operand(OperandKind::NUMBER, 1f32.to_bits()),
            expiry: self.limits.time(time, rule.at),
        }));
        let own = rule.writes.iter().filter(|it| self.model.derivation(&it.key).is_some());
        // One is left for the concept's cooldown.
        if writes.len() + own.count() >= MAX_KEYED_WRITES {
            let most = MAX_KEYED_WRITES - 1;
            let message =
                format!("a rule may remember or spend {most} things \"for\" a value at most");
            self.limits.passed(rule.at, message);
        }
        writes
    }

    pub(super) fn concept_cooldown(
        &mut self,
        name: &'m str,
        cooldown: &'m (Time, Spending),
        at: Place,
    ) {
        let key = self.spending_key(format!("(cooldown of the concept {name})"), &cooldown.1);
        let (concept, time): (_, Wide) = (self.names.word(name), self.limits.time(cooldown.0, at));
        self.extensions.cooldowns.push(ConceptCooldown { concept, key, time });
    }

    /// Comes after all else that names a key, since only those that are used are kept.
    pub(super) fn extensions(&mut self) {
        self.openers();
        for derived in self.model.derived.values() {
            if let Some(key) = self.names.find_key(&derived.key) {
                let record = self.derived(key, derived);
                self.extensions.derived.push(record);
            }
        }
        self.derived_reads();
        self.extensions.derived.sort_by_key(|it| it.key);
        self.extensions.cooldowns.sort_by_key(|it| it.concept);
        for derived in &self.extensions.derived {
            let flags = &mut self.names.tables.keys[derived.key as usize].flags;
            *flags = flags.with(KeyFlags::DERIVED, true);
        }
    }

    fn derived(&mut self, key: u32, derived: &'m Derived) -> format::Derived {
        let blank = format::Derived { key, ..Default::default() };
        match &derived.derivation {
            Derivation::Fact { key: source, index, owner } => format::Derived {
                kind: if index.is_some() { DerivedKind::KEYED } else { DerivedKind::FACT },
                flags: DerivedFlags::default()
                    .with(DerivedFlags::OWNED, owner.is_some())
                    .with(DerivedFlags::INDEXED, index.is_some())
                    .with(DerivedFlags::WORLD, is_world_key(source)),
                source: self.names.key(source),
                owner: self.target_or_none(owner),
                index: self.target_or_none(index),
                ..blank
            },
            Derivation::Hears(target) => {
                let (flags, owner) = (DerivedFlags::OWNED, self.names.target(target));
                format::Derived { kind: DerivedKind::HEARS, flags, owner, ..blank }
            }
            Derivation::Count(criterion) => {
                let source = criterion.map_or(NONE, |id| self.criterion_positions[id]);
                format::Derived { kind: DerivedKind::COUNT, source, ..blank }
            }
        }
    }

    /// Lists the derived keys that each concept's rules test, so that a query works out no others.
    fn derived_reads(&mut self) {
        let model = self.model;
        if model.derived.is_empty() {
            return;
        }
        let (mut keys, mut bits_of_keys) = (Vec::new(), AHashMap::new());
        let mut tested: Vec<Bits> = Vec::with_capacity(model.criteria.len());
        for (criterion, &position) in model.criteria.iter().zip(&self.criterion_positions) {
            let mut bits = Bits::default();
            let derived = criterion
                .test
                .keys()
                .filter(|key| position != NONE && model.derivation(key).is_some());
            for key in derived.filter_map(|key| self.names.find_key(key)) {
                let bit = *bits_of_keys.entry(key).or_insert(keys.len());
                if bit == MAX_TESTED_DERIVED {
                    let message = format!(
                        "a database may test {bit} different facts with \"for\", \"of\" or \"here\" at most; split it into regions"
                    );
                    return self.limits.passed(criterion.at, message);
                }
                keys.extend((bit == keys.len()).then_some(key));
                bits.set(bit);
            }
            criterion.test.members().iter().for_each(|&member| bits.add(&tested[member]));
            tested.push(bits);
        }
        // What rules test goes down from their tests on the concept to the words of those.
        let restrictions = Restrictions::on("concept", model);
        let (mut wanted, mut always) = (vec![Bits::default(); tested.len()], Bits::default());
        for rule in &model.rules {
            let bits = restrictions.of_rule(rule).next().map_or(&mut always, |id| &mut wanted[id]);
            rule.criteria.iter().for_each(|&id| bits.add(&tested[id]));
        }
        let mut reads = BTreeSet::from_iter(always.ones().map(|bit| (NONE, keys[bit])));
        let mut steps = 0;
        for (id, criterion) in model.criteria.iter().enumerate().rev() {
            let bits = std::mem::take(&mut wanted[id]);
            for &member in criterion.test.members().iter().filter(|&&it| restrictions.by(it)) {
                wanted[member].add(&bits);
            }
            for bit in bits.ones() {
                steps += criterion.test.words().len();
                if steps > MAX_READS {
                    let message = "too many concepts test too many facts with \"for\", \"of\" or \"here\"; split the database into regions";
                    return self.limits.passed(criterion.at, message.into());
                }
                reads.extend(
                    criterion.test.words().iter().map(|it| (self.names.word(it), keys[bit])),
                );
            }
        }
        self.extensions
            .reads
            .extend(reads.into_iter().map(|(concept, key)| DerivedRead { concept, key }));
    }

    fn openers(&mut self) {
        let (model, mut writes) = (self.model, None);
        for (position, rule) in (0..).zip(&model.rules).filter(|(_, it)| it.keeps_place.is_some()) {
            let Some(mut ignored) =
                writes.get_or_insert_with(|| OwnWrites::new(model)).of_talk(rule)
            else {
                let message = "too much talk keeps its place; split the database into regions";
                return self.limits.passed(rule.at, message.into());
            };
            ignored.extend(["concept", "randomnum"].map(String::from));
            let lasts =
                |id: CriterionId| model.criteria[id].required && !tests_any(model, id, &ignored);
            let mut criteria = 0;
            for (bit, _) in rule.criteria.iter().enumerate().filter(|&(_, &id)| lasts(id)) {
                if bit >= Opener::CRITERIA {
                    let most = Opener::CRITERIA;
                    let message = format!(
                        "a rule that keeps its place may have {most} criteria at most; join some with \"and\""
                    );
                    self.limits.passed(rule.at, message);
                    break;
                }
                criteria |= 1 << bit;
            }
            let name = self.names.word(&rule.name);
            self.extensions.openers.push(Opener { rule: position, name, criteria });
        }
    }
}
