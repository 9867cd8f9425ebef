//! `sayso coverage`.

use crate::arguments::SourceArgs;
use crate::files::Disk;
use crate::output::{Output, remark};
use sayso::Time;
use sayso_tools::logs::{Log, coverage::Coverage};
use sayso_tools::{Event, Failure, Result, Sink, Workspace, time_argument, workspace::has_ending};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases, logs and play files, in any order [default: the project's play files]
    #[arg(value_name = "DB|LOG|FILE.play")]
    inputs: Vec<PathBuf>,
    /// A line is heard too often if it comes more than N times within the window
    #[arg(long, value_name = "N", default_value_t = 3)]
    often: usize,
    /// That window, in seconds or with a unit
    #[arg(long, value_name = "TIME", default_value = "5min", value_parser = time_argument)]
    within: Time,
    /// Runs each play file with this many seeds, so that chance hides less
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// Shows every entry of each list, not only the first 20
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let workspace: &dyn Workspace = &Disk::default();
    let is_played = |path: &PathBuf| has_ending(path, "play") || workspace.is_log(path);
    let (mut played, named): (Vec<_>, Vec<_>) = arguments.inputs.into_iter().partition(is_played);
    let (sources, mut paths) =
        arguments.sources.for_databases(named.clone(), played.first(), out)?;
    let workspace = &*sources.workspace;
    if let Some(manifest) = sources.manifest.as_ref().filter(|_| played.is_empty()) {
        played = manifest.play_files(&*workspace.files());
    } else if !played.iter().any(|path| workspace.is_log(path)) {
        // Play files that are named are measured against what they mount.
        paths = named.clone();
    }
    if played.is_empty() {
        return Err(Failure::Usage("name at least one log or play file".into()));
    }
    let (databases, mut coverage) =
        (&sources.databases(&paths, out)?, Coverage::new(arguments.within));
    // A play file's mistakes are no part of this command's JSON.
    let remarks = &mut |event: Event| {
        remark(event);
        Ok(())
    };
    for path in &played {
        if workspace.is_log(path) {
            coverage.add_log(
                &Log { path, bytes: &workspace.read(path)?, databases, workspace },
                remarks,
            )?;
        } else {
            coverage.add_play_file(path, arguments.runs, (&named, databases), &sources, remarks)?;
        }
    }
    coverage.add_unmounted(databases)?;
    out.emit(coverage.totals())?;
    let most = if arguments.all || out.is_json() { usize::MAX } else { 20 };
    for (title, entries) in coverage.lists(arguments.often) {
        if !entries.is_empty() && !out.is_json() {
            out.lines(format_args!("\n{title}:"))?;
        }
        let more = entries.len().saturating_sub(most);
        entries.into_iter().take(most).try_for_each(|entry| out.emit(entry))?;
        if more > 0 {
            out.line(format_args!("  and {more} more, which --all shows"))?;
        }
    }
    Ok(())
}
