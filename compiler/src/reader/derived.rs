//! Derived keys, and the criteria that stand outside rules: those of counts and of lines.

use super::criteria::UNKNOWN;
use super::{Name, Reader};
use crate::model::{CriterionId, Derivation, Derived, Place, Target, Test, fold_key};
use std::mem::take;

/// What `for` and `of` are among criteria. A script that has criteria of those names keeps them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Qualifiers {
    #[default]
    Unused,
    Used,
    AreNames,
}

impl Reader {
    /// Gives `key` back.
    pub fn derive(&mut self, key: String, derivation: Derivation, at: Place) -> String {
        self.count_parts(8, at);
        let new = Derived { key: key.clone(), derivation, imported: false, at };
        let known = self.model.derived.entry(fold_key(&key).into_owned()).or_insert(new.clone());
        if known.imported {
            *known = new;
        }
        key
    }

    /// The key of the fact `name` of `owner`, for `index`.
    pub fn qualify(&mut self, name: Name, index: Option<Target>, owner: Option<Target>) -> String {
        if index.is_none() && owner.is_none() {
            return name.text;
        }
        let mut key = name.text.clone();
        key.extend(index.iter().map(|index| format!(" for {index}")));
        key.extend(owner.iter().map(|owner| format!(" of {owner}")));
        self.derive(key, Derivation::Fact { key: name.text, index, owner }, name.at)
    }

    /// Whether `word`, which is `for` or `of`, qualifies the key before it.
    pub fn take_for_qualifier(&mut self, word: &str) -> bool {
        let is_name =
            self.qualifiers == Qualifiers::AreNames || self.find_criterion(word).is_some();
        if !is_name {
            self.qualifiers = Qualifiers::Used;
        }
        !is_name
    }

    /// Whether one was taken for a qualifier before a criterion of its name was read.
    pub fn has_misread_qualifiers(&self) -> bool {
        self.qualifiers == Qualifiers::Used
            && ["for", "of"].iter().any(|word| self.find_criterion(word).is_some())
    }

    /// Gives the criteria of counts and lines their final ids, or leaves out those that have none.
    pub(super) fn place_conditions(&mut self, placed: &dyn Fn(CriterionId) -> CriterionId) {
        let (mut derived, mut groups) =
            (take(&mut self.model.derived), take(&mut self.model.groups));
        let counts = derived.values_mut().filter_map(|it| match &mut it.derivation {
            Derivation::Count(criterion) => Some((criterion, it.at, "in a count")),
            _ => None,
        });
        let lines = groups.iter_mut().flat_map(|group| &mut group.lines);
        for (id, at, place) in counts
            .chain(lines.map(|it| (&mut it.options.condition, it.at, "after a line's \"if\"")))
        {
            *id = id.map(placed).filter(|&id| id != UNKNOWN);
            if let Some(Test::Game { name, .. }) = id.map(|id| &self.model.criteria[id].test) {
                let message =
                    format!("\"{name}\" is a test of the game's, so it cannot stand {place}");
                self.error(at, "misplaced-test", message)
                    .help("list it by itself after \"criteria\"");
            }
        }
        (self.model.derived, self.model.groups) = (derived, groups);
        self.refuse_nested_counts();
    }

    /// A named criterion can bring one into another.
    fn refuse_nested_counts(&mut self) {
        let model = &self.model;
        if model.counted_criteria().next().is_none() {
            return;
        }
        let counts = model.derived_keys_tested(|it| matches!(it, Derivation::Count(_)));
        let nested = model.counted_criteria().filter(|&(_, id)| counts[id].is_some());
        for at in Vec::from_iter(nested.map(|(derived, _)| derived.at)) {
            self.error(at, "conflict", "a count cannot hold another");
        }
    }
}
