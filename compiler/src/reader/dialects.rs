//! What the dialects of `.txt` need beyond one file: redefinition, exempt concepts, and the signs of
//! a dialect that was not named.

use super::{Expression, Modifiers, Name, Reader};
use crate::model::{
    Criterion, CriterionId, Dialect, Place, Restrictions, Rule, Score, Test, fold_word,
};
use ahash::{AHashMap, AHashSet};
use std::mem::take;

/// The priority of Source 2's `nopriority`, which any other line outranks.
pub const NO_PRIORITY: i32 = i32::MIN;

#[derive(Default)]
pub struct DialectState {
    /// The first sign of the likeliest dialect.
    sign: Option<(Dialect, Place)>,
    /// The criteria that have been defined again, in order, each as often as it has been.
    redefined: Vec<CriterionId>,
    /// How often each name has been made up for a rule, by its folded text.
    made_up: AHashMap<String, usize>,
}

impl Reader {
    /// Only `dialect` has what is written at `at`. Source 2's signs are the harder to write by chance.
    pub fn note_sign(&mut self, dialect: Dialect, at: Place) {
        let sign = &mut self.dialects.sign;
        if sign.is_none_or(|(first, _)| first != dialect && dialect == Dialect::Source2) {
            *sign = Some((dialect, at));
        }
    }

    /// The message and help for scripts that look like a dialect, if none was named.
    pub(super) fn dialect_advice(&self) -> Option<(String, String)> {
        let (dialect, at) = self.dialects.sign.filter(|_| self.dialect.is_none())?;
        let engine = if dialect == Dialect::Source2 { "Source 2" } else { "Mapbase" };
        Some((
            format!(
                "these scripts look like {engine}'s, as at {}, but were read as Valve's",
                self.location(at)
            ),
            format!("try --dialect {}; or, to keep this reading, --dialect valve", dialect.name()),
        ))
    }

    /// `wanted`, with a number after it if it has been given out before.
    pub fn make_up_name(&mut self, wanted: String) -> String {
        let count = self.dialects.made_up.entry(fold_word(&wanted).into_owned()).or_default();
        *count += 1;
        if *count == 1 { wanted } else { format!("{wanted}+{count}") }
    }

    /// Mapbase's [`Reader::define_criterion`]: all that names an earlier definition sees this one.
    pub fn redefine_criterion(&mut self, name: Name, expression: Expression, modifiers: Modifiers) {
        let earlier = self.find_criterion(&name.text);
        match (earlier.filter(|&id| self.is_txt(self.model.criteria[id].at)), expression) {
            (Some(id), Expression::Test(test)) => {
                self.count_parts(1, name.at);
                self.dialects.redefined.push(id);
                self.model.criteria[id] = Criterion {
                    name: Some(name.text),
                    test,
                    weight: modifiers.weight.unwrap_or(Score::ONE),
                    required: modifiers.required == Some(true),
                    imported: false,
                    at: name.at,
                };
            }
            (_, expression) => self.define_criterion(name, expression, modifiers),
        }
    }

    /// Only a composite that was defined again can close a cycle. Each takes its members in the
    /// order of the last definitions, and skips those that lead back to it.
    pub(super) fn skip_cyclic_members(&mut self) {
        let (mut seen, mut composites) = (AHashSet::new(), Vec::new());
        for id in take(&mut self.dialects.redefined).into_iter().rev() {
            if let (true, Test::Sum(members)) = (seen.insert(id), &mut self.model.criteria[id].test)
            {
                composites.push((id, take(members)));
            }
        }
        for (id, mut members) in composites.into_iter().rev() {
            members.retain(|&member| !self.closes_cycle(member, id));
            self.model.criteria[id].test = Test::Sum(members);
        }
    }

    fn closes_cycle(&mut self, member: CriterionId, composite: CriterionId) -> bool {
        let at = self.model.criteria[composite].at;
        let (mut seen, mut pending) = (AHashSet::new(), vec![member]);
        while let Some(id) = pending.pop().filter(|_| !self.has_stopped()) {
            if id == composite {
                let [member, composite] = [member, composite]
                    .map(|id| self.model.criteria[id].name.as_deref().unwrap_or_default());
                let message =
                    format!("\"{member}\" leads back to \"{composite}\", so it is skipped");
                self.warning(at, "cycle", message);
                return true;
            }
            self.count_parts(1, at);
            if seen.insert(id) {
                pending.extend(self.model.criteria[id].test.members());
            }
        }
        self.has_stopped()
    }

    /// Lets the lines that only answer `nopriority` concepts pass by one that is being said.
    pub(super) fn exempt_from_priority(&mut self) {
        let model = &mut self.model;
        let exempt = model.concepts.iter().filter(|it| it.policy.priority == Some(NO_PRIORITY));
        let exempt: AHashSet<_> = exempt.map(|concept| fold_word(&concept.name)).collect();
        if exempt.is_empty() || self.dialect != Some(Dialect::Source2) {
            return;
        }
        let restrictions = Restrictions::on("concept", model);
        let is_exempt = |rule: &Rule| {
            let mut words = restrictions.of_rule(rule).map(|id| model.criteria[id].test.words());
            words.any(|words| matches!(words, [only] if exempt.contains(&fold_word(only))))
        };
        let reached = |by_exempt: bool| {
            let rules = model.rules.iter().filter(|rule| is_exempt(rule) == by_exempt);
            let mut pending: Vec<_> = rules.flat_map(|rule| rule.groups.clone()).collect();
            let mut reached = vec![false; model.groups.len()];
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut reached[id], true) {
                    pending.extend(model.groups[id].lines.iter().filter_map(|line| line.group));
                }
            }
            reached
        };
        let users = reached(true).into_iter().zip(reached(false));
        for (group, _) in model.groups.iter_mut().zip(users).filter(|it| it.1 == (true, false)) {
            group.lines.iter_mut().for_each(|line| line.options.passing = true);
        }
    }
}
