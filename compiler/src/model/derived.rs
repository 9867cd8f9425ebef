//! Facts that the runtime works out: another speaker's, a memory for one value, and who is here.

use super::{CriterionId, Model, Place, Target, fold_key};
use std::fmt;

/// Tests and writes name it as they would any key.
#[derive(Clone, Debug)]
pub struct Derived {
    /// As a writer would spell it: `trust for from`.
    pub key: String,
    pub derivation: Derivation,
    /// Copied from the base.
    pub imported: bool,
    /// Where it is first written.
    pub at: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Derivation {
    /// The fact or memory `key` of `owner`, or else of the speaker, for `index` if there is one.
    Fact { key: String, index: Option<Target>, owner: Option<Target> },
    /// 1 if that speaker can hear, and otherwise 0.
    Hears(Target),
    /// How many can hear, and pass the criterion.
    Count(Option<CriterionId>),
}

impl Derivation {
    /// The speakers and facts that it names.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        let (first, second) = match self {
            Self::Fact { index, owner, .. } => (index.as_ref(), owner.as_ref()),
            Self::Hears(target) => (Some(target), None),
            Self::Count(_) => (None, None),
        };
        first.into_iter().chain(second)
    }
}

impl Model {
    /// For each criterion, a key that it or a member tests whose derivation is `wanted`.
    pub(crate) fn derived_keys_tested(
        &self,
        wanted: impl Fn(&Derivation) -> bool,
    ) -> Vec<Option<&str>> {
        let mut found: Vec<Option<&str>> = Vec::new();
        // Members come before the criteria that hold them.
        for criterion in &self.criteria {
            let own = criterion.test.keys().find(|key| self.derivation(key).is_some_and(&wanted));
            found.push(own.or_else(|| criterion.test.members().iter().find_map(|&id| found[id])));
        }
        found
    }

    pub fn derivation(&self, key: &str) -> Option<&Derivation> {
        // Most models have none, and folding may allocate.
        let derived = (!self.derived.is_empty()).then(|| self.derived.get(&*fold_key(key)))??;
        Some(&derived.derivation)
    }

    /// The key that the game or a rule gives a value to: `trust` for `trust for from`. A count has none.
    pub fn source_key<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        match self.derivation(key) {
            None => Some(key),
            Some(Derivation::Fact { key, .. }) => Some(key),
            Some(_) => None,
        }
    }

    /// The criteria that count listeners.
    pub fn counted_criteria(&self) -> impl Iterator<Item = (&Derived, CriterionId)> {
        self.derived.values().filter_map(|derived| match derived.derivation {
            Derivation::Count(criterion) => Some((derived, criterion?)),
            _ => None,
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RESERVED: [&str; 6] = ["self", "subject", "from", "last", "any", "all"];
        let is_reserved = |name: &str| RESERVED.iter().any(|it| it.eq_ignore_ascii_case(name));
        match self {
            Self::Issuer => f.write_str("self"),
            Self::Last => f.write_str("last"),
            Self::Any => f.write_str("any"),
            Self::All => f.write_str("all"),
            Self::Fact(key) if matches!(&*key.to_ascii_lowercase(), "subject" | "from") => {
                f.write_str(key)
            }
            Self::Fact(key) => write!(f, "{{{key}}}"),
            Self::Named(name) if is_reserved(name) || name.contains([' ', '{']) => {
                write!(f, "\"{name}\"")
            }
            Self::Named(name) | Self::Pattern(name) => f.write_str(name),
        }
    }
}
