//! What `check` reads beside the sources, and its report as events.

use crate::event::{Event, Map};
use crate::{Failure, Remark, Result, Sink, Sources};
use sayso_compiler::check::{Baseline, Report};
use sayso_compiler::{Diagnostic, Options, Project, Severity};
use std::path::Path;

pub fn read_baseline(sources: &Sources, path: &Path) -> Result<Baseline> {
    let baseline = Baseline::parse(&sources.workspace.read_text(path)?);
    baseline.ok_or_else(|| Failure::at(path, "it is not a baseline that --write-baseline wrote"))
}

/// A script whose `fact` statements say what the game sends.
pub fn read_schema(sources: &Sources, path: &Path, sink: &mut dyn Sink) -> Result<Project> {
    let mut options = Options::default();
    (options.files, options.encoding) = (Some(sources.workspace.files()), sources.encoding);
    let schema = sources.project(path, &options)?;
    let mut doubts = schema.diagnostics().iter().filter(|it| it.code.ends_with("-encoding"));
    doubts.try_for_each(|it| emit_remark(it, sink))?;
    refuse_errors(schema.diagnostics(), sink)?;
    if schema.model.schema.is_empty() {
        return Err(Failure::at(path, "it has no \"fact\" statements, so it is no schema"));
    }
    Ok(schema)
}

/// Emits any errors, and fails if there are some.
pub fn refuse_errors(diagnostics: &[Diagnostic], sink: &mut dyn Sink) -> Result {
    let errors = Vec::from_iter(diagnostics.iter().filter(|it| it.is_error()));
    errors.iter().try_for_each(|error| emit_remark(error, sink))?;
    if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}

fn emit_remark(diagnostic: &Diagnostic, sink: &mut dyn Sink) -> Result {
    sink.emit(Remark::Compiled(vec![diagnostic.clone()]).into())
}

/// The findings of each code. Errors keep the order of the sources, so they count as one kind.
pub fn kinds(report: &Report) -> impl Iterator<Item = &[Diagnostic]> {
    report
        .findings()
        .chunk_by(|a, b| a.severity == b.severity && (a.is_error() || a.code == b.code))
}

/// How many errors, warnings and notes.
pub fn totals(report: &Report) -> [usize; 3] {
    [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| report.findings().iter().filter(|found| found.severity == severity).count())
}

/// Every finding, and then the summary.
pub fn emit_report(report: &Report, sink: &mut dyn Sink) -> Result {
    report.findings().iter().try_for_each(|finding| sink.emit(finding.into()))?;
    let [errors, warnings, notes] = totals(report);
    let kinds = kinds(report).filter(|kind| !kind[0].is_error());
    let codes = Map(kinds.map(|kind| (kind[0].code.into(), kind.len())).collect());
    let (allowed, known, fixed) = (report.allowed(), report.known(), report.fixed());
    sink.emit(Event::Summary { errors, warnings, notes, codes, allowed, known, fixed })
}
