//! `sayso check`.

use crate::output::Output;
use crate::{arguments::SourceArgs, files::check_ahead};
use sayso_compiler::check::{CODES, Code, Report};
use sayso_compiler::{Diagnostic, Severity};
use sayso_tools::check::{Inputs, emit_report, kinds, refuse_errors, totals};
use sayso_tools::{Event, Failure, FileKind, Result, Sink, Sources, count, did_you_mean};
use std::path::{Path, PathBuf};

/// A kind of note with more findings than this shows only its first, unless it is asked for.
const MOST_NOTES: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .say or .txt script, or a spreadsheet. In a project, it is checked as part of that [default: all of the project]
    source: Option<PathBuf>,
    /// Looks for lines' files and events in this folder, list of events or sound script
    #[arg(long, value_name = "PATH")]
    assets: Vec<PathBuf>,
    /// Also looks in --assets for each take by this cast's actors, and with --strings, for their dubs
    #[arg(long, value_name = "FILE")]
    cast: Option<PathBuf>,
    /// The fact that says who speaks, for --cast [default: who]
    #[arg(long, value_name = "KEY")]
    speaker_key: Option<String>,
    /// Also checks a translated string table, or `pseudo`
    #[arg(long, value_name = "FILE")]
    strings: Vec<PathBuf>,
    /// The length limit of lines that state none, in characters
    #[arg(long, value_name = "N")]
    length_limit: Option<u32>,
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
    /// With --search-path, also shows what the game has without the first of them
    #[arg(long)]
    whole_game: bool,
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
    let sources = arguments.sources.for_file(arguments.source.as_ref(), out)?;
    check_ahead(&*sources.workspace, arguments.write_baseline.as_deref(), FileKind::Baseline)?;
    let report =
        arguments.inputs(&sources)?.check_project(&sources, arguments.source.as_deref(), out)?;
    if let Some(path) = &arguments.write_baseline {
        return write_baseline(&sources, path, &report, out);
    }
    let shown =
        if out.is_json() { emit_report(&report, out) } else { show(&report, &arguments, out) };
    match shown {
        // The verdict stands even if its reader has stopped reading.
        Err(failure @ Failure::Output(_)) if !failure.is_closed_pipe() => Err(failure),
        _ if report.has_faults() => Err(Failure::Reported),
        shown => shown,
    }
}

impl Arguments {
    fn inputs(&self, sources: &Sources) -> Result<Inputs> {
        let manifest = sources.manifest.clone().unwrap_or_default();
        if self.cast.is_some() && self.assets.is_empty() && manifest.assets.is_empty() {
            return Err(Failure::Usage("--cast needs --assets, in which to look for takes".into()));
        }
        if self.speaker_key.is_some() && self.cast.is_none() && manifest.cast.is_none() {
            return Err(Failure::Usage("--speaker-key needs --cast".into()));
        }
        let is_left_out = |name: &&str| {
            self.allow.contains(name) || !self.only.is_empty() && !self.only.contains(name)
        };
        Ok(Inputs {
            assets: self.assets.clone(),
            cast: self.cast.clone(),
            speaker_key: self.speaker_key.clone(),
            strings: self.strings.clone(),
            schema: self.schema.clone(),
            baseline: self.baseline.clone(),
            opens_takes: true,
            ignores_baseline: self.write_baseline.is_some(),
            allow: CODES.iter().map(|code| code.name).filter(is_left_out).map(Into::into).collect(),
            length_limit: self.length_limit,
            whole_game: self.whole_game,
        })
    }
}

fn write_baseline(sources: &Sources, path: &Path, report: &Report, out: &mut Output) -> Result {
    refuse_errors(report.findings(), out)?;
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

fn show(report: &Report, arguments: &Arguments, out: &mut Output) -> Result {
    let shows_all = arguments.all || !arguments.only.is_empty();
    let lacks_game =
        report.findings().iter().any(|it| ["no-rules", "needs-game"].contains(&it.code));
    let mut hidden = 0;
    for kind in kinds(report) {
        let is_the_games =
            lacks_game && !kind[0].is_error() && kind[0].code.starts_with("unknown-");
        let is_trivia =
            (kind[0].severity == Severity::Note || is_the_games) && kind.len() > MOST_NOTES;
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
        (report.inherited(), "that the game has too (see --whole-game)"),
        (report.known(), "in the baseline"),
        (report.fixed(), "of the baseline's now gone"),
    ];
    for (number, aside) in asides.into_iter().filter(|&(number, _)| number > 0) {
        total += &format!("; {number} {aside}");
    }
    out.line(total)
}
