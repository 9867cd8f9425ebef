//! What matching gives back.

use crate::Score;

/// A rule that a match found. It goes stale when its database is unmounted or reloaded; to keep or
/// send a rule, use its id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// Laid out as `to_bits`, so that arrays from C are written in place.
#[repr(C)]
pub struct RuleHandle {
    #[doc(hidden)]
    pub generation: u32,
    #[doc(hidden)]
    pub position: u32,
}

impl RuleHandle {
    /// The handle as a number.
    #[inline(always)]
    pub fn to_bits(self) -> u64 {
        u64::from(self.position) << 32 | u64::from(self.generation)
    }

    /// The handle that gave `bits`.
    #[inline(always)]
    pub fn from_bits(bits: u64) -> Self {
        Self { generation: bits as u32, position: (bits >> 32) as u32 }
    }
}

/// The best match for one speaker of a crowd.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Winner {
    /// The best score, or zero if no rule matches.
    pub score: Score,
    /// How many rules have it.
    pub count: usize,
    rule: RuleHandle,
}

impl Winner {
    /// A rule with the best score. Of several, it is the first in the earliest mounted database.
    #[inline(always)]
    pub fn rule(&self) -> Option<RuleHandle> {
        (self.count > 0).then_some(self.rule)
    }

    /// Takes in a rule that matches. Databases must come in the order they were mounted.
    #[doc(hidden)]
    #[inline(always)]
    pub fn offer(&mut self, rule: RuleHandle, score: Score) {
        if score > self.score {
            *self = Self { score, count: 1, rule };
        } else if score == self.score {
            self.count += 1;
            if rule.generation == self.rule.generation {
                self.rule.position = self.rule.position.min(rule.position);
            }
        }
    }
}
