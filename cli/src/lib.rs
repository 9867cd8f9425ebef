//! The inside of the `sayso` program. It is a library only so that tests and fuzzers can reach it,
//! and promises nothing to other programs.
#![doc(hidden)]

mod commands;
pub use sayso_tools::*;

pub use commands::query::answer_queries;

use clap::Parser;
use output::{Format, Output};
use std::process::ExitCode;

/// Decides what a game character says next.
///
/// Wherever a command takes a database (DB), a script or a spreadsheet will do too.
#[derive(Parser)]
#[command(name = "sayso", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// How to print results
    #[arg(long, global = true, value_enum, default_value_t, display_order = 100)]
    format: Format,
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut out = Output::standard(arguments.format);
    let outcome = arguments.command.run(&mut out);
    let flushed = out.flush();
    outcome.and(flushed).map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}
