//! The `sayso` program: arguments, files, printing and the prompt, over `sayso-tools`.

mod arguments;
mod commands;
mod files;
mod inspector;
mod lsp;
mod output;
mod progress;
mod prompt;
mod replace;
mod watch;

use clap::Parser;
use output::{Format, Output};
use sayso_tools::Failure;
use std::process::ExitCode;

/// Decides what a game character says next.
///
/// Wherever a command takes a database (DB), a script or a spreadsheet will do too. In a project,
/// which is a folder with a sayso.toml, they may be left out.
#[derive(Parser)]
#[command(name = "sayso", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// How to print results
    #[arg(long, global = true, value_enum, default_value_t, display_order = 100)]
    format: Format,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse_from(wild::args_os());
    let mut out = Output::standard(arguments.format);
    let result = arguments.command.run(&mut out);
    let flushed = out.flush();
    result.and(flushed).map_or_else(report, |()| ExitCode::SUCCESS)
}

/// Shows a failure on standard error.
fn report(failure: Failure) -> ExitCode {
    match &failure {
        _ if failure.is_closed_pipe() => return ExitCode::SUCCESS,
        Failure::Reported => {}
        _ => output::remark(format_args!("error: {failure}")),
    }
    ExitCode::from(if matches!(failure, Failure::Usage(_)) { 2 } else { 1 })
}
