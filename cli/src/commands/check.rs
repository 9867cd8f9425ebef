//! `sayso check`.

use crate::output::{Output, remark};
use crate::{arguments::SourceArgs, progress::Progress};
use sayso_compiler::check::{Assets, Baseline, CODES, CheckOptions, Code, Report, check};
use sayso_compiler::{Diagnostic, Options, Project, Severity};
use sayso_tools::{
    Event, Failure, FileKind, Result, Sink, Sources, count, did_you_mean, event::Map,
};
use std::path::{Path, PathBuf};

/// A kind of note with more findings than this shows only its first, unless it is asked for.
const MOST_NOTES: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .say or .txt script, or a spreadsheet
    source: PathBuf,
    /// Looks in this folder for the files that lines name
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,
    /// A .say file whose `fact` statements say what the game sends
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Leaves out the findings with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code)]
    allow: Vec<&'static str>,
    /// Leaves out all but errors and the findings with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code)]
    only: Vec<&'static str>,
    /// Shows every note
    #[arg(long)]
    all: bool,
    /// Leaves out the findings that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Lists today's findings in this file, instead of showing them
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "only"])]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    sources: SourceArgs,
}

fn code(name: &str) -> std::result::Result<&'static str, String> {
    let names = CODES.iter().map(|code| code.name);
    let unknown = || format!("no warning or note has this code{}", did_you_mean(name, names));
    Code::find(name).map(|code| code.name).ok_or_else(unknown)
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let sources = arguments.sources.on_disk();
    let (options, check_options) = (sources.options(out)?, check_options(&sources, &arguments)?);
    let project = read_project(&sources, &arguments.source, &options)?;
    let progress = Progress::start(format!("Checking {}", arguments.source.display()));
    let report = check(&project, &options, &check_options);
    drop(progress);

    if let Some(path) = &arguments.write_baseline {
        return write_baseline(&sources, path, &report, out);
    }
    let shown = if out.is_json() { as_json(&report, out) } else { show(&report, &arguments, out) };
    match shown {
        // The verdict stands even if its reader has stopped reading.
        Err(Failure::Output(error)) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::Output(error))
        }
        _ if report.has_faults() => Err(Failure::Reported),
        shown => shown,
    }
}

/// Reads sources for a command that needs more of them than a database keeps.
pub fn read_project(sources: &Sources, path: &Path, options: &Options) -> Result<Project> {
    if sources.workspace.is_database(path) {
        return Err(Failure::at(path, "it is a built database; give its source instead"));
    }
    let _progress = Progress::start(format!("Reading {}", path.display()));
    let project = sayso_compiler::read_file(path, options);
    project.files().iter().for_each(|file| sources.workspace.watch(file));
    Ok(project)
}

/// Shows any errors, and fails if there are some.
pub fn refuse_errors(diagnostics: &[Diagnostic]) -> Result {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    if errors.inspect(|error| remark(error)).count() > 0 { Err(Failure::Reported) } else { Ok(()) }
}

pub fn list_assets(folder: &Path) -> Result<Assets> {
    let _progress = Progress::start(format!("Listing {}", folder.display()));
    Assets::list(folder)
        .map_err(|error| Failure::at(folder, format_args!("cannot list it: {error}")))
}

fn check_options(sources: &Sources, arguments: &Arguments) -> Result<CheckOptions> {
    let mut options = CheckOptions::default();
    let is_left_out = |name: &&str| {
        arguments.allow.contains(name)
            || !arguments.only.is_empty() && !arguments.only.contains(name)
    };
    options.allow =
        CODES.iter().map(|code| code.name).filter(is_left_out).map(Into::into).collect();
    options.assets = arguments.assets.as_deref().map(list_assets).transpose()?;
    options.baseline =
        arguments.baseline.as_deref().map(|it| read_baseline(sources, it)).transpose()?;
    if let Some(path) = &arguments.schema {
        let mut schema_options = Options::default();
        schema_options.encoding = sources.encoding;
        let schema = read_project(sources, path, &schema_options)?;
        schema.diagnostics().iter().filter(|it| it.code.ends_with("-encoding")).for_each(remark);
        refuse_errors(schema.diagnostics())?;
        if schema.model.schema.is_empty() {
            return Err(Failure::at(path, "it has no \"fact\" statements, so it is no schema"));
        }
        options.schema = Some(schema);
    }
    Ok(options)
}

fn read_baseline(sources: &Sources, path: &Path) -> Result<Baseline> {
    let baseline = Baseline::parse(&sources.workspace.read_text(path)?);
    baseline.ok_or_else(|| Failure::at(path, "it is not a baseline that --write-baseline wrote"))
}

fn write_baseline(sources: &Sources, path: &Path, report: &Report, out: &mut Output) -> Result {
    refuse_errors(report.findings())?;
    sources.workspace.replace(
        path,
        FileKind::Baseline,
        report.baseline().to_string().as_bytes(),
    )?;
    out.emit(Event::Baseline {
        file: path.display().to_string(),
        findings: report.findings().len(),
    })
}

/// The findings of each code. Errors keep the order of the sources, so they count as one kind.
fn kinds(report: &Report) -> impl Iterator<Item = &[Diagnostic]> {
    report
        .findings()
        .chunk_by(|a, b| a.severity == b.severity && (a.is_error() || a.code == b.code))
}

fn totals(report: &Report) -> [usize; 3] {
    [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| report.findings().iter().filter(|found| found.severity == severity).count())
}

fn show(report: &Report, arguments: &Arguments, out: &mut Output) -> Result {
    let shows_all = arguments.all || !arguments.only.is_empty();
    let mut hidden = 0;
    for kind in kinds(report) {
        let is_trivia = kind[0].severity == Severity::Note && kind.len() > MOST_NOTES;
        let shown = if is_trivia && !shows_all { &kind[..1] } else { kind };
        shown.iter().try_for_each(|finding| out.emit(finding.into()))?;
        hidden += kind.len() - shown.len();
    }
    for kind in kinds(report).filter(|kind| !kind[0].is_error()) {
        let Diagnostic { severity, code, .. } = &kind[0];
        let summary = Code::find(code).map_or("", |code| code.summary);
        out.line(format_args!(
            "{:>5} {:<8} {code:<24}{summary}",
            kind.len(),
            severity.to_string()
        ))?;
    }
    let [errors, warnings, notes] = totals(report);
    let mut total = match report.findings().len() {
        0 => "no findings".to_owned(),
        _ => [count(errors, "error"), count(warnings, "warning"), count(notes, "note")].join(", "),
    };
    let asides = [
        (hidden, "not shown (see --all, or --only CODE)"),
        (report.allowed(), "left out as asked"),
        (report.known(), "in the baseline"),
        (report.fixed(), "of the baseline's now gone"),
    ];
    for (number, aside) in asides.into_iter().filter(|&(number, _)| number > 0) {
        total += &format!("; {number} {aside}");
    }
    out.line(total)
}

fn as_json(report: &Report, out: &mut Output) -> Result {
    report.findings().iter().try_for_each(|finding| out.emit(finding.into()))?;
    let [errors, warnings, notes] = totals(report);
    let kinds = kinds(report).filter(|kind| !kind[0].is_error());
    let codes = Map(kinds.map(|kind| (kind[0].code.into(), kind.len())).collect());
    let (allowed, known, fixed) = (report.allowed(), report.known(), report.fixed());
    out.emit(Event::Summary { errors, warnings, notes, codes, allowed, known, fixed })
}
