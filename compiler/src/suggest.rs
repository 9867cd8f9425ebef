//! "Did you mean": the nearest name by edit distance, after filtering by length and letters.

use std::cell::Cell;

/// Roughly the character comparisons that one [`Suggester`] may spend.
const BUDGET: usize = 40_000_000;
const LONGEST: usize = 96;

/// The nearest of a few `names` to `unknown`, if any is near. For many, keep a [`Suggester`].
pub fn suggest<'a>(unknown: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    Suggester::new(names).nearest(unknown)
}

/// Suggests from a fixed set of names. Its total work is bounded: once that is spent it suggests
/// nothing more, so a script with thousands of unknown names is still read quickly.
pub struct Suggester<'a> {
    /// In order of length, then spelling.
    names: Vec<Candidate<'a>>,
    budget: Cell<usize>,
}

struct Candidate<'a> {
    name: &'a str,
    /// In characters.
    length: usize,
    letters: u64,
}

/// Which characters occur, folded to 64 kinds. One edit changes at most two of these bits.
fn letters(name: &str) -> u64 {
    let kind = |c: char| match c.to_ascii_lowercase() {
        c @ 'a'..='z' => c as u32 - 'a' as u32,
        c => 26 + c as u32 % 38,
    };
    name.chars().fold(0, |set, c| set | 1 << kind(c))
}

impl<'a> Suggester<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let short = names.into_iter().filter(|name| name.len() <= LONGEST);
        let mut names: Vec<_> = short
            .map(|name| Candidate { name, length: name.chars().count(), letters: letters(name) })
            .collect();
        names.sort_unstable_by_key(|candidate| (candidate.length, candidate.name));
        Self { names, budget: Cell::new(BUDGET) }
    }

    /// The nearest name, whatever order the names came in.
    pub fn nearest(&self, unknown: &str) -> Option<&'a str> {
        if unknown.len() > LONGEST {
            return None;
        }
        let length = unknown.chars().count();
        let reach = ((length + 1) / 4).min(3);
        let (folded, wanted) = (unknown.to_ascii_lowercase(), letters(unknown));
        let shortest = self.names.partition_point(|c| c.length + reach < length);
        let mut best = (reach + 1, None);
        for candidate in self.names[shortest..].iter().take_while(|c| c.length <= length + reach) {
            self.spend(1)?;
            if ((candidate.letters ^ wanted).count_ones() as usize).div_ceil(2) < best.0 {
                self.spend(unknown.len() * candidate.name.len())?;
                let distance = strsim::osa_distance(&folded, &candidate.name.to_ascii_lowercase());
                if distance < best.0 {
                    best = (distance, Some(candidate.name));
                }
            }
        }
        best.1
    }

    fn spend(&self, work: usize) -> Option<()> {
        let left = self.budget.get().checked_sub(work);
        self.budget.set(left.unwrap_or(0));
        left.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_name_is_suggested() {
        let near = |unknown| suggest(unknown, ["IsHurt", "IsHurtBadly", "Calm", "rule"]);
        assert_eq!(
            ["ishrut", "clam", "rul", "Alone", "x"].map(near),
            [Some("IsHurt"), Some("Calm"), Some("rule"), None, None]
        );
    }

    #[test]
    fn a_spent_budget_ends_suggestions() {
        let suggester = Suggester::new(["criteria"]);
        suggester.budget.set(100);
        assert_eq!([(); 2].map(|()| suggester.nearest("critera")), [Some("criteria"), None]);
    }
}
