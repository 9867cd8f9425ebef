//! `sayso completions`.

use crate::output::Output;
use clap::CommandFactory;
use sayso_tools::Result;

#[derive(clap::Args)]
pub struct Arguments {
    shell: clap_complete::Shell,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut crate::Arguments::command(),
        "sayso",
        &mut script,
    );
    out.verbatim(&script)
}
