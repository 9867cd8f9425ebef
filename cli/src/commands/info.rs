//! `sayso info`.

use crate::{arguments::SourceArgs, output::Output};
use sayso_tools::{Result, Sink, info};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "DB")]
    database: PathBuf,
    /// How many of the costliest buckets to show
    #[arg(long, value_name = "N", default_value_t = 5)]
    buckets: usize,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let sources = arguments.sources.on_disk();
    let database = sources.open(&arguments.database, &sources.options(out)?, &[], out)?;
    out.emit(info::describe(&database, arguments.buckets)?)
}
