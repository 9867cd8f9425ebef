//! A rule that tests one "already said" flag and sets another, as a pasted rule often does.

use super::memory::is_named_like_memory;
use super::typo::is_slip;
use super::{Context, Findings, quoted};
use crate::model::{Constant, CriterionId, Operand, Rule, Write, WriteOp, fold_key};
use crate::survey::{MAX_EXPANSION, NameId, RuleId};
use ahash::AHashSet;

/// The most flags of one rule that are compared.
const MAX_FLAGS: usize = 8;

/// How rules treat a key.
#[derive(Clone, Copy, Default)]
struct KeyStats {
    /// How many rules require it to be unset.
    guarded: usize,
    /// How many of those also write it.
    minded: usize,
    /// Some rule waits for it, so setting it is a step in a sequence.
    is_awaited: bool,
}

struct Flags<'c> {
    context: &'c Context<'c>,
    /// For each key.
    stats: Vec<KeyStats>,
    speakers: AHashSet<NameId>,
}

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    let flags = Flags::new(context);
    let malformed = findings.subjects(&["malformed-write"]);
    let is_explained = |rule: &Rule| rule.writes.iter().any(|write| malformed.contains(&write.key));
    let rules = context.rules().filter(|(_, rule)| !is_explained(rule));
    rules.for_each(|(id, rule)| flags.check(id, rule, findings));
}

impl<'c> Flags<'c> {
    fn new(context: &'c Context<'c>) -> Self {
        let Context { model, usage, survey, .. } = context;
        let stats = vec![KeyStats::default(); usage.keys.len()];
        let mut flags = Self { context, stats, speakers: survey.all_speakers() };
        for id in (0..model.criteria.len()).filter(|&id| survey.criterion_uses[id].count > 0) {
            if let Some(key) = flags.key_of(id) {
                flags.stats[key].is_awaited |= !flags.requires_unset(id);
            }
        }
        for (_, rule) in context.rules() {
            let written = flags.written_by(rule);
            for key in flags.guards(rule) {
                flags.stats[key].guarded += 1;
                flags.stats[key].minded += usize::from(written.contains(&key));
            }
        }
        flags
    }

    fn key_of(&self, criterion: CriterionId) -> Option<NameId> {
        self.context.usage.key_id(self.context.model.criteria[criterion].test.key()?)
    }

    fn name(&self, key: NameId) -> &str {
        self.context.usage.keys[key].spelling
    }

    fn requires_unset(&self, criterion: CriterionId) -> bool {
        self.context.logic.condition(criterion).is_some_and(|condition| {
            let values = &condition.values;
            (values.has_missing() || values.has_number(0.0)) && !values.has_number(1.0)
        })
    }

    /// The keys that the rule requires to be unset.
    fn guards(&self, rule: &Rule) -> Vec<NameId> {
        let tests = self.context.logic.required_tests(rule).into_iter().map(|(id, _)| id);
        let guards = tests.filter(|&id| self.requires_unset(id));
        guards.filter_map(|id| self.key_of(id)).take(MAX_EXPANSION).collect()
    }

    fn written_by(&self, rule: &Rule) -> AHashSet<NameId> {
        rule.writes.iter().filter_map(|write| self.context.usage.key_id(&write.key)).collect()
    }

    /// Whether a rule that tests this flag would be expected to set it: because most such rules
    /// do, or because nothing else does.
    fn should_be_minded(&self, key: NameId) -> bool {
        let KeyStats { guarded, minded, .. } = self.stats[key];
        if self.context.usage.keys[key].written.any() {
            return minded * 2 >= guarded;
        }
        let name = self.name(key);
        is_named_like_memory(name) || self.context.declared_memory.contains(&fold_key(name))
    }

    fn check(&self, id: RuleId, rule: &Rule, findings: &mut Findings<'_>) {
        let written = self.written_by(rule);
        let (mut minded, mut unminded): (Vec<_>, Vec<_>) =
            self.guards(rule).into_iter().partition(|key| written.contains(key));
        let is_misspelt = |key| {
            let mut unread = rule.writes.iter().take(MAX_FLAGS);
            unread.any(|it| {
                !self.context.usage.key(&it.key).read.any() && is_slip(&it.key, self.name(key))
            })
        };
        unminded.retain(|&key| self.should_be_minded(key) || is_misspelt(key));
        unminded.truncate(MAX_FLAGS);
        minded.truncate(MAX_FLAGS);
        if unminded.is_empty() {
            return;
        }
        for (key, write) in self.untested_flags(rule) {
            // A rule that minds one flag properly sets others of the kind on purpose.
            if minded.iter().any(|&flag| self.are_of_a_kind(flag, key)) {
                continue;
            }
            let is_pasted = |&&guard: &&NameId| {
                let is_anothers = self.stats[key].minded > 0 && self.stats[guard].minded == 0;
                self.are_of_a_kind(guard, key) || is_anothers && minded.is_empty()
            };
            if let Some(&guard) = unminded.iter().find(is_pasted) {
                let (rule, guard) = (quoted(&rule.name), quoted(self.name(guard)));
                let message =
                    format!("rule {rule} tests the flag {guard} but sets {}", quoted(&write.key));
                let help = "so speaking does not keep it from being said again; was it pasted?";
                findings.add("wrong-flag", write.at, message).rule(id).help(help);
                return;
            }
        }
    }

    /// What the rule sets to 1, without testing it and without any rule waiting for it.
    fn untested_flags<'r>(&self, rule: &'r Rule) -> Vec<(NameId, &'r Write)> {
        let Some(tests) = self.context.survey.plain_tests(rule) else { return Vec::new() };
        let tested: AHashSet<_> = tests.into_iter().filter_map(|test| self.key_of(test)).collect();
        let one = WriteOp::Set(Operand::Constant(Constant::Number(1.0)));
        let writes = rule.writes.iter().filter(|write| write.op == one);
        let set = writes.filter_map(|write| Some((self.context.usage.key_id(&write.key)?, write)));
        let untested = set.filter(|(key, _)| !tested.contains(key) && !self.stats[*key].is_awaited);
        untested.take(MAX_FLAGS).collect()
    }

    /// Whether two keys are named as flags of one kind: `saidDoor` and `saidLamp`, but not
    /// `nickHurt` and `nickBored`.
    fn are_of_a_kind(&self, a: NameId, b: NameId) -> bool {
        let [a, b] = [a, b].map(|key| fold_key(self.name(key)));
        let [a, b] = [&a, &b].map(|key| key.strip_prefix("world").unwrap_or(key));
        let shared =
            a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
        let speaker = self.context.survey.words.find(a[..shared].trim_end_matches(['_', '.']));
        a == b
            || is_slip(a, b)
            || a.contains("said") && b.contains("said")
            || shared >= 4
                && a.starts_with(char::is_alphabetic)
                && !speaker.is_some_and(|word| self.speakers.contains(&word))
    }
}
