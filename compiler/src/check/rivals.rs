//! Finds a rule that outscores a given one whenever that one matches.
//!
//! Such a rival requires nothing that the rule does not. So each is filed under its rarest
//! condition, and a rule meets only those filed under conditions that it implies. The work for one
//! rule is capped, which keeps the whole linear even if all rules are alike.

use super::Context;
use super::logic::{Bounds, Condition, ConditionId, Knowledge};
use crate::model::Rule;
use crate::survey::{LOOK_LIMIT, NameId, RuleId};
use ahash::AHashMap;
use sayso_kernel::criteria::{FineScore, fine};
use sayso_kernel::identity::mix;
use std::cmp::Reverse;

/// For each rule: how many rivals are glanced at, and how many compared in full.
const MOST_GLANCES: usize = 2048;
const MOST_COMPARISONS: usize = 32;

struct Rival {
    rule: RuleId,
    best_score: FineScore,
    /// A bit for each condition that it requires.
    needs: u128,
}

fn bit(condition: ConditionId) -> u128 {
    1 << (mix(condition as u64) % 128)
}

pub struct Rivals<'c> {
    context: &'c Context<'c>,
    meanings: &'c [u64],
    /// By condition, best score first.
    filed: Vec<Vec<Rival>>,
    /// Those that require no word or number test.
    unfiled: Vec<Rival>,
    implications: Implications<'c>,
}

impl<'c> Rivals<'c> {
    pub fn new(context: &'c Context<'c>, meanings: &'c [u64]) -> Self {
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

        let mut filed: Vec<Vec<Rival>> = counts.iter().map(|_| Vec::new()).collect();
        let mut unfiled = Vec::new();
        for (id, rule) in context.rules() {
            if rule.criteria.len() > LOOK_LIMIT || !survey.never_steps_aside(rule) {
                continue;
            }
            let needs = needs(rule);
            let rarest = needs.iter().min_by_key(|&&condition| counts[condition]);
            let sum: Bounds = logic.scores(rule, &Knowledge::default()).sum();
            rarest.map_or(&mut unfiled, |&condition| &mut filed[condition]).push(Rival {
                rule: id,
                best_score: forced(rule).unwrap_or(sum.high),
                needs: needs.iter().fold(0, |bits, &condition| bits | bit(condition)),
            });
        }
        for rivals in filed.iter_mut().chain([&mut unfiled]) {
            rivals.sort_by_key(|rival| Reverse(rival.best_score));
        }
        let implications = Implications::new(&logic.conditions, &counts);
        Self { context, meanings, filed, unfiled, implications }
    }

    /// `known` is what the rule requires.
    pub fn always_outscoring(&mut self, id: RuleId, known: &Knowledge<'_>) -> Option<RuleId> {
        let Context { model, logic, .. } = self.context;
        let rule = &model.rules[id];
        if rule.criteria.len() > LOOK_LIMIT {
            return None;
        }
        let mut implied = Vec::new();
        known.0.iter().for_each(|condition| implied.extend(self.implications.of(condition)));
        let offers = implied.iter().fold(0, |bits, &condition| bits | bit(condition));
        let meanings = rule.criteria.iter().map(|&criterion| self.meanings[criterion]);
        let scores: Vec<_> = meanings.zip(logic.scores(rule, known)).collect();
        let least = forced(rule).unwrap_or(scores.iter().map(|(_, score)| score.low).sum());

        let lists = implied.iter().map(|&condition| &self.filed[condition]).chain([&self.unfiled]);
        lists
            .flat_map(|rivals| rivals.iter().take_while(|rival| rival.best_score > least))
            .take(MOST_GLANCES)
            .filter(|rival| rival.rule != id && rival.needs & !offers == 0)
            .take(MOST_COMPARISONS)
            .map(|rival| rival.rule)
            .find(|&rival| self.outscores(&model.rules[rival], rule, &scores, known))
    }

    /// `scores` has the meaning of each of `rule`'s criteria, and what that scores.
    fn outscores(
        &self,
        rival: &Rule,
        rule: &Rule,
        scores: &[(u64, Bounds)],
        known: &Knowledge<'_>,
    ) -> bool {
        // A criterion that both have scores the same in both, whatever that is.
        let mut unshared = scores.to_vec();
        let (mut shared_least, mut rival_least) = (0, 0);
        for &id in &rival.criteria {
            if let Some(at) = unshared.iter().position(|&(meaning, _)| meaning == self.meanings[id])
            {
                shared_least += unshared.swap_remove(at).1.low;
                continue;
            }
            let required = self.context.model.criteria[id].required;
            let outcome = self.context.logic.outcome(id, known);
            if required && outcome.can_fail {
                return false;
            }
            rival_least += outcome.score(required).low;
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
    /// What each key's conditions are filed under, commonest first.
    shelves: AHashMap<(NameId, Shelf), Vec<ConditionId>>,
    exact: AHashMap<&'c Condition, ConditionId>,
    found: AHashMap<Condition, Vec<ConditionId>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shelf {
    /// Lists of words that include this one.
    Listing(NameId),
    /// Ranges and negations.
    Broad,
}

impl<'c> Implications<'c> {
    /// `counts` says how many rules require each condition.
    fn new(conditions: &'c [Condition], counts: &[usize]) -> Self {
        let mut required: Vec<_> = (0..counts.len()).filter(|&id| counts[id] > 0).collect();
        required.sort_by_key(|&id| Reverse(counts[id]));
        let mut shelves = AHashMap::<_, Vec<_>>::new();
        for &id in &required {
            let Condition { key, values } = &conditions[id];
            let mut shelve = |shelf| shelves.entry((*key, shelf)).or_default().push(id);
            match values.listed_words() {
                Some(words) => words.iter().for_each(|word| shelve(Shelf::Listing(word.id))),
                None if values.is_one_number() => {}
                None => shelve(Shelf::Broad),
            }
        }
        let exact = required.iter().map(|&id| (&conditions[id], id)).collect();
        Self { conditions, shelves, exact, found: AHashMap::new() }
    }

    fn of(&mut self, known: &Condition) -> &[ConditionId] {
        if !self.found.contains_key(known) {
            self.found.insert(known.clone(), self.search(known));
        }
        &self.found[known]
    }

    fn search(&self, known: &Condition) -> Vec<ConditionId> {
        let first_word = known.values.listed_words().and_then(|words| words.first());
        let shelves =
            first_word.map(|word| Shelf::Listing(word.id)).into_iter().chain([Shelf::Broad]);
        let shelved = shelves.filter_map(|shelf| self.shelves.get(&(known.key, shelf)));
        let mut implied: Vec<_> =
            shelved.flat_map(|ids| ids.iter().take(LOOK_LIMIT)).copied().collect();
        implied.retain(|&id| known.values.is_within(&self.conditions[id].values));
        implied.extend(self.exact.get(known).filter(|id| !implied.contains(id)));
        implied
    }
}
