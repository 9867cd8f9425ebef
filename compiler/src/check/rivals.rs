//! Finds a rule that outscores a given one whenever that one matches.
//!
//! Such a rival requires nothing that the rule does not. So an inverted index lists each rule
//! under its rarest condition, and a rule is compared only with those under conditions that it
//! implies. The work for one rule is capped, which keeps the whole linear even if all are alike.

use super::Context;
use super::logic::{Bounds, Condition, ConditionId, Constraints};
use crate::model::Rule;
use crate::survey::{MAX_EXPANSION, NameId, RuleId};
use ahash::AHashMap;
use sayso_kernel::criteria::{FineScore, fine};
use sayso_kernel::identity::mix;
use std::cmp::Reverse;

/// For each rule: how many rivals go through the Bloom filter, and how many are compared in full.
const MAX_CANDIDATES: usize = 2048;
const MAX_COMPARISONS: usize = 32;

struct Rival {
    rule: RuleId,
    best_score: FineScore,
    /// A Bloom filter, with one hash, of the conditions that it requires.
    needs: u128,
}

fn bit(condition: ConditionId) -> u128 {
    1 << (mix(condition as u64) % 128)
}

pub struct Rivals<'c> {
    context: &'c Context<'c>,
    fingerprints: &'c [u64],
    /// By condition, best score first.
    by_condition: Vec<Vec<Rival>>,
    /// Those that require no word or number test.
    unconditional: Vec<Rival>,
    implications: Implications<'c>,
}

impl<'c> Rivals<'c> {
    pub fn new(context: &'c Context<'c>, fingerprints: &'c [u64]) -> Self {
        let Context { logic, survey, .. } = context;
        let needs = |rule: &Rule| -> Vec<ConditionId> {
            logic
                .required_tests(rule)
                .iter()
                .filter_map(|&(id, _)| logic.condition_id(id))
                .collect()
        };
        let mut counts = vec![0usize; logic.conditions.len()];
        context.rules().flat_map(|(_, rule)| needs(rule)).for_each(|id| counts[id] += 1);

        let mut by_condition: Vec<Vec<Rival>> = counts.iter().map(|_| Vec::new()).collect();
        let mut unconditional = Vec::new();
        for (id, rule) in context.rules() {
            if rule.criteria.len() > MAX_EXPANSION || !survey.is_always_eligible(rule) {
                continue;
            }
            let needs = needs(rule);
            let rarest = needs.iter().min_by_key(|&&condition| counts[condition]);
            let sum: Bounds = logic.scores(rule, &Constraints::default()).sum();
            rarest.map_or(&mut unconditional, |&condition| &mut by_condition[condition]).push(
                Rival {
                    rule: id,
                    best_score: forced(rule).unwrap_or(sum.high),
                    needs: needs.iter().fold(0, |bits, &condition| bits | bit(condition)),
                },
            );
        }
        for rivals in by_condition.iter_mut().chain([&mut unconditional]) {
            rivals.sort_by_key(|rival| Reverse(rival.best_score));
        }
        let implications = Implications::new(&logic.conditions, &counts);
        Self { context, fingerprints, by_condition, unconditional, implications }
    }

    /// `known` is what the rule requires.
    pub fn always_outscoring(&mut self, id: RuleId, known: &Constraints<'_>) -> Option<RuleId> {
        let Context { model, logic, .. } = self.context;
        let rule = &model.rules[id];
        if rule.criteria.len() > MAX_EXPANSION {
            return None;
        }
        let mut implied = Vec::new();
        known.0.iter().for_each(|condition| implied.extend(self.implications.of(condition)));
        let offers = implied.iter().fold(0, |bits, &condition| bits | bit(condition));
        let fingerprints = rule.criteria.iter().map(|&criterion| self.fingerprints[criterion]);
        let scores: Vec<_> = fingerprints.zip(logic.scores(rule, known)).collect();
        let least = forced(rule).unwrap_or(scores.iter().map(|(_, score)| score.low).sum());

        let lists = implied
            .iter()
            .map(|&condition| &self.by_condition[condition])
            .chain([&self.unconditional]);
        lists
            .flat_map(|rivals| rivals.iter().take_while(|rival| rival.best_score > least))
            .take(MAX_CANDIDATES)
            .filter(|rival| rival.rule != id && rival.needs & !offers == 0)
            .take(MAX_COMPARISONS)
            .map(|rival| rival.rule)
            .find(|&rival| self.outscores(&model.rules[rival], rule, &scores, known))
    }

    /// `scores` has the fingerprint of each of `rule`'s criteria, and what that scores.
    fn outscores(
        &self,
        rival: &Rule,
        rule: &Rule,
        scores: &[(u64, Bounds)],
        known: &Constraints<'_>,
    ) -> bool {
        // A criterion that both have scores the same in both, whatever that is.
        let mut unshared = scores.to_vec();
        let (mut shared_least, mut rival_least) = (0, 0);
        for &id in &rival.criteria {
            if let Some(at) =
                unshared.iter().position(|&(fingerprint, _)| fingerprint == self.fingerprints[id])
            {
                shared_least += unshared.swap_remove(at).1.low;
                continue;
            }
            let required = self.context.model.criteria[id].required;
            let evaluation = self.context.logic.evaluation(id, known);
            if required && evaluation.can_fail {
                return false;
            }
            rival_least += evaluation.score(required).low;
        }
        let most = |scores: &[(u64, Bounds)]| scores.iter().map(|(_, s)| s.high).sum::<FineScore>();
        let rival_sum = shared_least + rival_least;
        let lead = match (forced(rival), forced(rule)) {
            (None, None) => rival_least - most(&unshared),
            // A forced score counts only where the sum is above 0.
            _ if rival_sum < fine(1) => 0,
            (theirs, ours) => theirs.unwrap_or(rival_sum) - ours.unwrap_or_else(|| most(scores)),
        };
        // A smaller lead could be rounded away.
        lead >= fine(1)
    }
}

fn forced(rule: &Rule) -> Option<FineScore> {
    rule.forced_score.map(|score| fine(score.thousandths()))
}

/// Finds the required conditions that follow from another on the same key.
struct Implications<'c> {
    conditions: &'c [Condition],
    /// The conditions on each key, commonest first.
    index: AHashMap<(NameId, IndexKey), Vec<ConditionId>>,
    exact: AHashMap<&'c Condition, ConditionId>,
    found: AHashMap<Condition, Vec<ConditionId>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum IndexKey {
    /// Lists of words that include this one.
    Word(NameId),
    /// Ranges and negations.
    Broad,
}

impl<'c> Implications<'c> {
    /// `counts` says how many rules require each condition.
    fn new(conditions: &'c [Condition], counts: &[usize]) -> Self {
        let mut required: Vec<_> = (0..counts.len()).filter(|&id| counts[id] > 0).collect();
        required.sort_by_key(|&id| Reverse(counts[id]));
        let mut index = AHashMap::<_, Vec<_>>::new();
        for &id in &required {
            let Condition { key, values } = &conditions[id];
            let mut add = |index_key| index.entry((*key, index_key)).or_default().push(id);
            match values.listed_words() {
                Some(words) => words.iter().for_each(|word| add(IndexKey::Word(word.id))),
                None if values.is_one_number() => {}
                None => add(IndexKey::Broad),
            }
        }
        let exact = required.iter().map(|&id| (&conditions[id], id)).collect();
        Self { conditions, index, exact, found: AHashMap::new() }
    }

    fn of(&mut self, known: &Condition) -> &[ConditionId] {
        if !self.found.contains_key(known) {
            self.found.insert(known.clone(), self.search(known));
        }
        &self.found[known]
    }

    fn search(&self, known: &Condition) -> Vec<ConditionId> {
        let first_word = known.values.listed_words().and_then(|words| words.first());
        let index =
            first_word.map(|word| IndexKey::Word(word.id)).into_iter().chain([IndexKey::Broad]);
        let candidates = index.filter_map(|index_key| self.index.get(&(known.key, index_key)));
        let mut implied: Vec<_> =
            candidates.flat_map(|ids| ids.iter().take(MAX_EXPANSION)).copied().collect();
        implied.retain(|&id| known.values.is_within(&self.conditions[id].values));
        implied.extend(self.exact.get(known).filter(|id| !implied.contains(id)));
        implied
    }
}
