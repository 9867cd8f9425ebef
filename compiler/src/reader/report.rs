//! Collects mistakes, up to a limit, and stops the reading when a limit is passed.

use super::stamps::help_if_stamped_twice;
use super::{Reader, Reference};
use crate::diagnostic::{Diagnostic, EncodingWarning, Severity, fold_stamps};
use crate::limits::MAX_DIAGNOSTICS;
use crate::model::Place;
use crate::suggest::{Suggester, suggest};

#[derive(Default)]
pub(super) struct Reports {
    pub list: Vec<(Place, Diagnostic)>,
    errors: usize,
    warnings: usize,
    stopped: bool,
}

/// A mistake has been reported, and the rest of the statement should be skipped.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Parsed<T = ()> = Result<T, Reported>;

/// A mistake that has been reported, and to which help may still be added.
pub struct DiagnosticBuilder<'r>(Option<&'r mut Diagnostic>);

impl DiagnosticBuilder<'_> {
    /// Gives up on the statement.
    pub fn fail<T>(self) -> Parsed<T> {
        Err(Reported)
    }

    pub fn help(mut self, help: impl AsRef<str>) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            **diagnostic = diagnostic.clone().with_help(help);
        }
        self
    }

    /// If one of a few `names` is near `unknown`, that takes the place of other help.
    pub fn suggest<'a>(self, unknown: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.did_you_mean(|| suggest(unknown, names))
    }

    pub fn suggest_from(self, unknown: &str, suggester: &Suggester<'_>) -> Self {
        self.did_you_mean(|| suggester.nearest(unknown))
    }

    fn did_you_mean<'a>(mut self, nearest: impl FnOnce() -> Option<&'a str>) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            **diagnostic = diagnostic.clone().with_suggestion(nearest());
        }
        self
    }

    /// If `word` looks like the start of a remark that lacks its `//`, that takes the place of other help.
    pub fn help_if_remark(self, word: &str) -> Self {
        match word.starts_with(['-', '–', '—', '#', ';', '/', '*', '(']) {
            true => self.help("if a remark starts here, put // before it"),
            false => self,
        }
    }

    /// Keeps the help that it has, whatever is offered later.
    pub fn keep_help(self) -> Self {
        Self(None)
    }

    pub fn rule(mut self, rule: Option<&str>) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            diagnostic.rule = rule.map(str::to_owned);
        }
        self
    }
}

impl Reader {
    pub fn error(
        &mut self,
        at: Place,
        code: &'static str,
        message: impl AsRef<str>,
    ) -> DiagnosticBuilder<'_> {
        self.report(Severity::Error, at, code, message.as_ref())
    }

    pub fn warning(
        &mut self,
        at: Place,
        code: &'static str,
        message: impl AsRef<str>,
    ) -> DiagnosticBuilder<'_> {
        self.report(Severity::Warning, at, code, message.as_ref())
    }

    /// A warning in `.txt`, which shipped games get away with, and an error anywhere else.
    pub fn mistake(
        &mut self,
        at: Place,
        code: &'static str,
        message: impl AsRef<str>,
    ) -> DiagnosticBuilder<'_> {
        let severity = if self.is_txt(at) { Severity::Warning } else { Severity::Error };
        self.report(severity, at, code, message.as_ref())
    }

    /// Reports that nothing defines the name in `reference`.
    pub(super) fn mistake_in(
        &mut self,
        reference: &Reference,
        code: &'static str,
        message: String,
    ) -> DiagnosticBuilder<'_> {
        let mut report = self.mistake(reference.name.at, code, message);
        if let Some(diagnostic) = &mut report.0 {
            diagnostic.undefined = Some(reference.name.text.as_str().into());
        }
        report.rule(reference.rule.as_deref())
    }

    /// Reports that `name` was defined before, at `first`.
    pub fn repeated(
        &mut self,
        kind: &str,
        name: &str,
        at: Place,
        first: Place,
    ) -> DiagnosticBuilder<'_> {
        let (stamped, first) = (help_if_stamped_twice(at, first), self.location(first));
        let help = match self.is_txt(at) {
            true if kind == "criterion" && self.dialect.is_none() => {
                "the first definition is used; in a Mapbase game, the last would be"
            }
            true => "the first definition is used",
            false => "rename one of them, or remove one",
        };
        let message = format!("the {kind} \"{name}\" is already defined at {first}");
        let report = self.mistake(at, "repeated-name", message);
        match stamped {
            Some(help) => report.help(help).keep_help(),
            None => report.help(help),
        }
    }

    pub(crate) fn warn_of_encoding(&mut self, warning: Option<EncodingWarning>) {
        if let Some(EncodingWarning { at, code, message, help }) = warning {
            self.report(Severity::Warning, at, code, &message).help(help);
        }
    }

    /// Warns if `text` is a whole number that a fact cannot hold exactly.
    pub fn check_exact(&mut self, text: &str, at: Place) {
        const EXACT: f64 = (1 << 24) as f64;
        if text.trim().parse::<f64>().is_ok_and(|number| number.abs() > EXACT) {
            let message = format!(
                "{text} cannot be told from the numbers next to it: whole numbers are exact only up to {EXACT}"
            );
            self.warning(at, "large-integer", message)
                .help("use a word, such as an id with a letter in front");
        }
    }

    /// Reports that a limit was passed, and ends the reading.
    pub fn stop(&mut self, at: Place, message: impl AsRef<str>) -> DiagnosticBuilder<'_> {
        if std::mem::replace(&mut self.reports.stopped, true) {
            return DiagnosticBuilder(None);
        }
        self.push(Severity::Error, at, "limit", message.as_ref())
    }

    /// A limit was passed, so front ends should return as soon as they can.
    pub fn has_stopped(&self) -> bool {
        self.reports.stopped
    }

    /// How many errors there have been so far.
    pub fn errors(&self) -> usize {
        self.reports.errors + usize::from(self.reports.stopped)
    }

    fn report(
        &mut self,
        severity: Severity,
        at: Place,
        code: &'static str,
        message: &str,
    ) -> DiagnosticBuilder<'_> {
        if self.reports.stopped {
            return DiagnosticBuilder(None);
        }
        let is_error = severity == Severity::Error;
        let count = if is_error { &mut self.reports.errors } else { &mut self.reports.warnings };
        *count += 1;
        if *count <= MAX_DIAGNOSTICS {
            return self.push(severity, at, code, message);
        }
        self.count_parts(1, at);
        if is_error {
            self.stop(at, format!("reading stops here, after {MAX_DIAGNOSTICS} errors"));
        }
        DiagnosticBuilder(None)
    }

    fn push(
        &mut self,
        severity: Severity,
        at: Place,
        code: &'static str,
        message: &str,
    ) -> DiagnosticBuilder<'_> {
        let mut diagnostic = Diagnostic::new(&self.model, at, severity, code, message);
        diagnostic.rule = self.rule.as_deref().map(str::to_owned);
        self.reports.list.push((at, diagnostic));
        DiagnosticBuilder(self.reports.list.last_mut().map(|(_, diagnostic)| diagnostic))
    }

    /// In order of place, with what concerns a whole file last.
    pub(super) fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        let unshown = self.reports.warnings.saturating_sub(MAX_DIAGNOSTICS);
        if unshown > 0 {
            let message = format!("{unshown} more warnings are not shown");
            self.push(Severity::Warning, Place::default(), "more-warnings", &message);
        }
        if let Some((message, help)) = self.dialect_advice() {
            self.push(Severity::Warning, Place::default(), "dialect", &message).help(help);
        }
        let mut list = std::mem::take(&mut self.reports.list);
        list.sort_by_key(|(at, _)| (at.line == 0, at.file, at.line, at.column));
        fold_stamps(&self.model, list.into_iter().map(|(_, diagnostic)| diagnostic).collect())
    }
}
