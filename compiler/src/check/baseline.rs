//! A record of known findings, so that an old project sees only its new ones.

use super::findings::Finding;
use crate::diagnostic::printable;
use std::collections::BTreeMap;
use std::fmt;

const HEADING: &str = "// sayso check baseline: a code, then what it was found in";

/// Known findings. They are known by name, not by place, so moving things about changes nothing.
///
/// It prints as the text that [`Baseline::parse`] reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline {
    /// How many times each line is there.
    entries: BTreeMap<String, usize>,
}

/// Whatever an editor does to blanks or letter case, the line means the same.
fn normal(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase()
}

fn entry(finding: &Finding) -> String {
    normal(&printable(&format!("{} {}", finding.diagnostic.code, finding.subject)))
}

impl Baseline {
    /// `None` if the text is some other kind of file. An empty one is an empty baseline.
    pub fn parse(text: &str) -> Option<Self> {
        let mut lines = text.lines().map(normal).filter(|line| !line.is_empty());
        let mut baseline = Self::default();
        if lines.next().is_some_and(|first| !first.starts_with("// sayso check baseline")) {
            return None;
        }
        lines.filter(|line| !line.starts_with("//")).for_each(|line| baseline.add_line(line));
        Some(baseline)
    }

    fn add_line(&mut self, line: String) {
        *self.entries.entry(line).or_default() += 1;
    }

    pub(super) fn add(&mut self, finding: &Finding) {
        self.add_line(entry(finding));
    }

    /// Uses up the entry for `finding`, if there is one. A second such finding is a new one.
    pub(super) fn take(&mut self, finding: &Finding) -> bool {
        let left = self.entries.get_mut(&entry(finding)).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    }

    pub(super) fn absorb(&mut self, other: Self) {
        other.entries.into_iter().for_each(|(line, n)| *self.entries.entry(line).or_default() += n);
    }

    pub(super) fn count(&self) -> usize {
        self.entries.values().sum()
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING}")?;
        let mut lines = self.entries.iter().flat_map(|(line, &n)| std::iter::repeat_n(line, n));
        lines.try_for_each(|line| writeln!(f, "{line}"))
    }
}
