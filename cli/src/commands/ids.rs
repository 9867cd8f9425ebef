//! `sayso ids`.

use crate::{arguments::SourceArgs, output::Output, replace::rehearse};
use sayso_tools::{Event, Failure, Result, Sink, Sources, check::refuse_errors};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .say script or a spreadsheet. The files that it includes get ids too [default: all of the project]
    source: Option<PathBuf>,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let sources = arguments.sources.for_file(arguments.source.as_ref(), out)?;
    let entries = match arguments.source {
        Some(source) => vec![source],
        None => sources.require_manifest()?.entries(),
    };
    entries.iter().try_for_each(|source| write_ids(&sources, source, out))
}

fn write_ids(sources: &Sources, source: &Path, out: &mut Output) -> Result {
    let mut options = sources.options_for(source, out)?;
    options.keep_cut = true;
    let project = sources.project(source, &options)?;
    refuse_errors(project.diagnostics(), out)?;
    let files = sayso_compiler::ids::write_ids(&project, &options);
    let files = files.map_err(|(path, cause)| Failure::at(path.as_ref(), cause))?;
    for path in files.iter().map(|file| Path::new(&file.path)) {
        rehearse(path).map_err(|error| crate::files::cannot_write(path, &error))?;
    }
    files.iter().try_for_each(|file| sources.workspace.write(file.path.as_ref(), &file.bytes))?;
    if files.is_empty() {
        return out.emit(Event::Ids { file: source.display().to_string(), count: 0 });
    }
    files.into_iter().try_for_each(|it| out.emit(Event::Ids { file: it.path, count: it.count }))
}
