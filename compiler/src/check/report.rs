//! The findings that are left after silencing, in the order a writer should read them.

use super::allow::Allowances;
use super::baseline::Baseline;
use super::codes::Code;
use super::findings::Finding;
use crate::diagnostic::{Diagnostic, Severity, fold_stamps};
use crate::model::{Model, fold_word};
use ahash::AHashMap;

/// What [`check`](super::check) found.
#[derive(Clone, Debug)]
pub struct Report {
    findings: Vec<Diagnostic>,
    baseline: Baseline,
    allowed: usize,
    known: usize,
    fixed: usize,
    pub(super) inherited: usize,
    #[doc(hidden)]
    pub standings: std::sync::Arc<super::Standings>,
}

/// One error often causes the next, so they keep the order of the sources.
fn kind(found: &Diagnostic) -> impl Ord + use<> {
    (found.severity, (!found.is_error()).then(|| (Code::rank(found.code), found.code)))
}

/// Keeps only the first use of each name that nothing defines.
fn fold_names(all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (mut positions, mut kept) = (AHashMap::new(), Vec::<(Diagnostic, usize)>::new());
    for found in all {
        let name = found.undefined.as_deref().map(|name| fold_word(name).into_owned());
        let first = name
            .map(|it| *positions.entry((found.is_error(), found.code, it)).or_insert(kept.len()));
        match first.and_then(|position| kept.get_mut(position)) {
            Some((_, others)) => *others += 1,
            None => kept.push((found, 0)),
        }
    }
    let finish = |(mut found, others): (Diagnostic, usize)| {
        match others {
            0 => {}
            1 => found.message += "; 1 other place uses it too",
            _ => found.message += &format!("; {others} other places use it too"),
        }
        found
    };
    kept.into_iter().map(finish).collect()
}

impl Report {
    pub(super) fn new(
        model: &Model,
        mut all: Vec<Finding>,
        allowances: &Allowances,
        known: Option<&Baseline>,
    ) -> Self {
        all.sort_by_cached_key(|Finding { diagnostic: found, lines, .. }| {
            (kind(found), lines[0], found.column)
        });
        let mut unmatched = known.cloned().unwrap_or_default();
        let (findings, baseline, standings) = Default::default();
        let mut report =
            Self { findings, baseline, allowed: 0, known: 0, fixed: 0, inherited: 0, standings };
        for finding in all {
            let is_error = finding.diagnostic.is_error();
            let is_known = !is_error && unmatched.take(&finding);
            if !is_error && allowances.silence(&finding) {
                report.allowed += 1;
                continue;
            }
            if !is_error {
                report.baseline.add(&finding);
            }
            if is_known {
                report.known += 1;
            } else {
                report.findings.push(finding.diagnostic);
            }
        }
        Self {
            fixed: unmatched.count(),
            findings: fold_names(fold_stamps(model, report.findings)),
            ..report
        }
    }

    /// Adds the report on another database, which was checked with the same baseline.
    #[doc(hidden)]
    pub fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.findings.sort_by_cached_key(kind);
        self.baseline.absorb(other.baseline);
        self.allowed += other.allowed;
        self.known += other.known;
        self.inherited += other.inherited;
        self.fixed = self.fixed.saturating_sub(other.known);
    }

    #[doc(hidden)]
    pub fn retain(&mut self, keep: impl FnMut(&Diagnostic) -> bool) {
        self.findings.retain(keep);
    }

    /// Errors, then warnings, then notes. Within those, the kinds that most surely cost a line come
    /// first, and each kind is in the order of the sources.
    pub fn findings(&self) -> &[Diagnostic] {
        &self.findings
    }

    /// Whether there is anything worse than a note.
    pub fn has_faults(&self) -> bool {
        self.findings.first().is_some_and(|worst| worst.severity != Severity::Note)
    }

    /// How many findings were silenced by comments or by [`CheckOptions::allow`](super::CheckOptions).
    pub fn allowed(&self) -> usize {
        self.allowed
    }

    /// How many were left out because the baseline has them.
    pub fn known(&self) -> usize {
        self.known
    }

    /// How many were left out of an add-on's because the game has them too.
    pub fn inherited(&self) -> usize {
        self.inherited
    }

    /// How many in the baseline are no longer found.
    pub fn fixed(&self) -> usize {
        self.fixed
    }

    /// A baseline of all that was found, known or new, but for errors and what was silenced.
    pub fn baseline(&self) -> &Baseline {
        &self.baseline
    }
}
