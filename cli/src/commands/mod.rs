//! One module for each command.

mod build;
mod check;
mod completions;
mod coverage;
mod explain;
mod export;
mod ids;
mod info;
mod inspect;
mod lsp;
mod new;
mod play;
mod query;
mod rename;
mod replay;
mod simulate;

use crate::output::Output;
use sayso_tools::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Starts a writer's project
    New(new::Arguments),
    /// Runs a play file or a prompt, and prints who says what, when
    Play(play::Arguments),
    /// Compiles a script or a spreadsheet into a database
    Build(build::Arguments),
    /// Finds the best rule for some facts
    Query(query::Arguments),
    /// Says why a rule wins for some facts, and why the others do not
    Explain(explain::Arguments),
    /// Plays a log again, explains any moment of it, or shows what edited rules would change
    Replay(replay::Arguments),
    /// Shows what logs and play files never heard, heard too often, or met with silence
    Coverage(coverage::Arguments),
    /// Opens a page that shows who said what in a log, a play file or a running game, and why
    Inspect(inspect::Arguments),
    /// Finds mistakes across all of a project's rules
    Check(check::Arguments),
    /// Gives an id to each line that has none, in its source file
    Ids(ids::Arguments),
    /// Renames a key, concept, criterion, rule or group in all of a project
    Rename(rename::Arguments),
    /// Writes call sheets, a shoot list, a string table, names for C++ or C#, or a picture
    Export(export::Arguments),
    /// Takes a seeded team through a level, and draws the director's pacing
    Simulate(simulate::Arguments),
    /// Shows a database's counts, sizes and costliest buckets
    Info(info::Arguments),
    /// Serves an editor, by the Language Server Protocol
    Lsp(lsp::Arguments),
    /// Prints a script that teaches a shell to complete sayso's commands
    Completions(completions::Arguments),
}

impl Command {
    pub fn run(self, out: &mut Output) -> Result {
        match self {
            Self::New(arguments) => new::run(arguments, out),
            Self::Play(arguments) => play::run(arguments, out),
            Self::Build(arguments) => build::run(arguments, out),
            Self::Query(arguments) => query::run(arguments, out),
            Self::Explain(arguments) => explain::run(arguments, out),
            Self::Replay(arguments) => replay::run(arguments, out),
            Self::Coverage(arguments) => coverage::run(arguments, out),
            Self::Inspect(arguments) => inspect::run(arguments, out),
            Self::Check(arguments) => check::run(arguments, out),
            Self::Ids(arguments) => ids::run(arguments, out),
            Self::Rename(arguments) => rename::run(arguments, out),
            Self::Lsp(arguments) => lsp::run(arguments),
            Self::Export(arguments) => export::run(arguments, out),
            Self::Simulate(arguments) => simulate::run(arguments, out),
            Self::Info(arguments) => info::run(arguments, out),
            Self::Completions(arguments) => completions::run(arguments, out),
        }
    }
}
