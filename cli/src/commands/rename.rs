//! `sayso rename`.

use crate::files::{self, cannot_write};
use crate::{arguments::SourceArgs, output::Output, replace::rehearse};
use clap::builder::PossibleValuesParser;
use sayso_tools::editor::rename::{Change, KINDS, plan};
use sayso_tools::{Event, Failure, Result, Sink};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A key, concept, criterion, rule or group
    old: String,
    /// What it is to be called
    new: String,
    /// Any file of the project [default: the working folder's project]
    source: Option<PathBuf>,
    /// Which kind of name OLD is, if it is several
    #[arg(long, value_parser = PossibleValuesParser::new(KINDS.map(|kind| kind.0)))]
    kind: Option<String>,
    /// Goes ahead even if some uses cannot be edited, and lists those
    #[arg(long)]
    partial: bool,
    /// Says what would change, and changes nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let sources = arguments.sources.for_file(arguments.source.as_ref(), out)?;
    let symbol =
        KINDS.iter().find(|kind| arguments.kind.as_deref() == Some(kind.0)).map(|kind| kind.1);
    let plan = plan(&sources, arguments.source.as_deref(), symbol, &arguments.old, &arguments.new)?;
    if !plan.obstacles.is_empty() && !arguments.partial {
        return Err(Failure::new(format_args!("{}; --partial renames the rest", plan.refusal())));
    }
    if !arguments.dry_run {
        write_all(&plan.changes)?;
    }
    let left = plan.obstacles.iter().map(|it| format!("left for you to edit: {it}"));
    left.chain(plan.warnings).try_for_each(|warning| out.warn(warning))?;
    let renamed =
        |it: &Change| Event::Renamed { file: it.path.display().to_string(), count: it.edits.len() };
    plan.changes.iter().try_for_each(|it| out.emit(renamed(it)))
}

/// If one cannot be written, those before it are put back.
fn write_all(changes: &[Change]) -> Result {
    for Change { path, .. } in changes {
        // As a file is that Perforce has not checked out.
        if path.metadata().is_ok_and(|it| it.permissions().readonly()) {
            return Err(Failure::at(path, "it is read-only, so nothing was renamed"));
        }
        rehearse(path).map_err(|error| cannot_write(path, &error))?;
    }
    for (done, change) in changes.iter().enumerate() {
        if let Err(failure) = files::write(&change.path, &change.after) {
            let stuck =
                changes[..done].iter().filter(|it| files::write(&it.path, &it.before).is_err());
            return Err(Failure::new(
                match &*Vec::from_iter(stuck.map(|it| it.path.display().to_string())) {
                    [] => format!("{failure}; nothing was renamed"),
                    stuck => format!(
                        "{failure}; these have the new name, and could not be put back: {}",
                        stuck.join(", ")
                    ),
                },
            ));
        }
    }
    Ok(())
}
