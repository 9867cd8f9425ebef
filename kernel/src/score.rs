//! Scores and weights, exact to a thousandth.

use core::fmt;

/// How well a rule matches: the sum of its criteria's weights. The highest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score(i64);

impl Score {
    /// The score of no match.
    pub const ZERO: Self = Self(0);
    /// The lowest score that can win.
    #[doc(hidden)]
    pub const LOWEST_WINNING: Self = Self(1);
    /// What a criterion scores unless it has a weight.
    pub const ONE: Self = Self(1000);

    /// A score of so many thousandths.
    pub const fn from_thousandths(thousandths: i64) -> Self {
        Self(thousandths)
    }

    /// The exact score, in thousandths.
    pub const fn thousandths(self) -> i64 {
        self.0
    }
}

/// Prints the shortest exact decimal: `4`, `0.25`.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let (whole, part) = (self.0.unsigned_abs() / 1000, self.0.unsigned_abs() % 1000);
        match part {
            0 => write!(f, "{sign}{whole}"),
            _ if part % 100 == 0 => write!(f, "{sign}{whole}.{}", part / 100),
            _ if part % 10 == 0 => write!(f, "{sign}{whole}.{:02}", part / 10),
            _ => write!(f, "{sign}{whole}.{part:03}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Score;
    use alloc::string::ToString;

    #[test]
    fn prints_the_shortest_exact_decimal() {
        let printed = [4000, 250, 1500, 1, 10, -1050].map(|n| Score(n).to_string());
        assert_eq!(printed, ["4", "0.25", "1.5", "0.001", "0.01", "-1.05"]);
    }
}
