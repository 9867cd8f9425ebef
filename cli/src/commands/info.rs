//! `sayso info`.

use crate::{arguments::SourceArgs, output::Output};
use sayso_tools::{Result, Sink, info};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// [default: the project's entry]
    #[arg(value_name = "DB")]
    database: Option<PathBuf>,
    /// How many of the costliest buckets to show
    #[arg(long, value_name = "N", default_value_t = 5)]
    buckets: usize,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let sources = arguments.sources.for_file(arguments.database.as_ref(), out)?;
    let path = sources.entry_or(arguments.database.as_deref())?;
    let database = sources.open(&path, &sources.options(out)?, &[], out)?;
    out.emit(info::describe(&database, arguments.buckets)?)
}
