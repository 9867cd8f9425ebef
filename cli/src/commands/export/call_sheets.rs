//! `sayso export call-sheets`.

use super::{Job, Sheet, write_tables};
use crate::{files, output::Output};
use sayso_compiler::export::{self, CallSheetOptions, Sessions, Table};
use sayso_compiler::{Options, Project};
use sayso_tools::production::{self, Strings};
use sayso_tools::{Failure, Result, Sink, Sources, check::refuse_errors};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A sheet that says which actors play which characters and voice types
    #[arg(long, value_name = "FILE")]
    cast: Option<PathBuf>,
    /// Only this actor's lines
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// The lines in the language of this translated string table
    #[arg(long, value_name = "FILE")]
    strings: Option<PathBuf>,
    /// Only what is new or reworded since these call sheets. Give each session's, oldest first
    #[arg(long, value_name = "OLD")]
    since: Vec<PathBuf>,
    /// Only the lines that have no audio yet
    #[arg(long)]
    unrecorded: bool,
    /// A folder, list of events or sound script in which --unrecorded looks for audio
    #[arg(long, value_name = "PATH", requires = "unrecorded")]
    assets: Vec<PathBuf>,
    /// The fact that says who speaks [default: who, or what a Source game has in its place]
    #[arg(long, value_name = "KEY")]
    speaker_key: Option<String>,
    /// Makes OUT a folder, with a file for each actor
    #[arg(long, requires = "output")]
    split: bool,
    #[command(flatten)]
    job: Job<Sheet>,
}

pub fn run(mut arguments: Arguments, out: &mut Output) -> Result {
    let Arguments { job, cast, assets, unrecorded, split, .. } = &mut arguments;
    let kind = if *split { job.kind.unwrap_or_default() } else { job.kind(out)? };
    let (project, sources) = job.read(out)?;
    if let Some(manifest) = sources.manifest.as_ref().filter(|_| job.source.is_none()) {
        *cast = cast.take().or_else(|| manifest.cast.clone());
        if *unrecorded && assets.is_empty() {
            *assets = manifest.assets.clone();
        }
    }
    let Arguments { job, split, .. } = &arguments;
    let sessions = arguments.sessions(&project, &sources, out)?;
    let has_cast = arguments.cast.is_some();
    match job.output.as_deref() {
        Some(folder) if *split => write_each(folder, &sessions, kind, has_cast, &sources, out)?,
        path => {
            let outputs = Vec::from_iter(path.map(|path| (path, &*sessions.tables)));
            let warnings = production::keep_records(&outputs, has_cast, &sources)?;
            let lines = sessions.totals.iter().map(|[lines, _]| lines).sum();
            write_tables(path, &sessions.tables, lines, kind, out)?;
            warnings.into_iter().try_for_each(|warning| out.warn(warning))?
        }
    }
    production::report_sessions(&sessions, has_cast && job.output.is_some(), out)
}

impl Arguments {
    fn sessions(&self, project: &Project, sources: &Sources, out: &mut Output) -> Result<Sessions> {
        let mut options = CallSheetOptions::default();
        (options.actor, options.speaker_key) = (self.actor.clone(), self.speaker_key.clone());
        options.unrecorded = self.unrecorded;
        options.assets = production::read_takes(sources, &self.assets, self.cast.is_some())?;
        options.cast =
            self.cast.as_ref().map(|it| production::read_cast(sources, it)).transpose()?;
        options.since = production::read_earlier_sheets(sources, &self.since)?;
        let Some(path) = &self.strings else {
            return Ok(export::sessions(project, &options, None)?);
        };

        let (table, compiled) =
            (Strings::read(sources, path)?, project.compile(&Options::default()));
        refuse_errors(compiled.diagnostics(), out)?;
        let database = compiled.database().ok_or(Failure::Reported)?;
        let catalog = table.catalog(&database);
        let review = Strings::review(&catalog, &database, out)?;
        production::language_of(&review)?;
        Ok(export::sessions(project, &options, Some(&review))?)
    }
}

fn write_each(
    folder: &Path,
    sessions: &Sessions,
    kind: Sheet,
    has_cast: bool,
    sources: &Sources,
    out: &mut Output,
) -> Result {
    std::fs::create_dir_all(folder).map_err(|error| files::cannot_write(folder, &error))?;
    let ending = if kind == Sheet::Csv { "csv" } else { "xlsx" };
    let names = Table::safe_names(&sessions.tables);
    let paths = Vec::from_iter(names.iter().map(|name| folder.join(format!("{name}.{ending}"))));
    // Nothing is written if any of it may not be.
    let outputs = Vec::from_iter(paths.iter().map(|it| &**it).zip(sessions.tables.chunks(1)));
    let warnings = production::keep_records(&outputs, has_cast, sources)?;
    for (&(path, table), [lines, _]) in outputs.iter().zip(&sessions.totals) {
        write_tables(Some(path), table, *lines, kind, out)?;
    }
    warnings.into_iter().try_for_each(|warning| out.warn(warning))
}
