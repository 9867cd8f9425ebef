//! `sayso lsp`.

use crate::{arguments::SourceArgs, files::Disk};
use sayso_tools::Result;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Arguments {
    /// Some editors add this. It changes nothing
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments) -> Result {
    let disk = Arc::<Disk>::default();
    crate::lsp::serve(arguments.sources.on(disk.clone()), disk)
}
