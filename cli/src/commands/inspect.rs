//! `sayso inspect`.

use crate::inspector::{Server, Watched};
use crate::output::{Output, remark};
use crate::{arguments::SourceArgs, files::Disk};
use sayso_tools::inspect::Input;
use sayso_tools::{Event, Failure, Result, Sink, workspace::has_ending};
use std::io::IsTerminal;
use std::{path::PathBuf, sync::Arc};

#[derive(clap::Args)]
pub struct Arguments {
    /// A log or a play file, and the databases that it needs [default: the project's, and its play
    /// file that was saved last]
    #[arg(value_name = "LOG|FILE.play|DB")]
    inputs: Vec<PathBuf>,
    /// The port to listen on [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only prints the address, and starts no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let disk = Arc::<Disk>::default();
    let sources = arguments.sources.on(disk.clone());
    let is_input = |path: &PathBuf| has_ending(path, "play") || sources.workspace.is_log(path);
    let (mut found, paths): (Vec<_>, Vec<_>) = arguments.inputs.into_iter().partition(is_input);
    if found.is_empty() && paths.is_empty() {
        let project = arguments.sources.for_file(None, out)?.manifest;
        let plays = project.iter().flat_map(|it| it.play_files(&*sources.workspace.files()));
        found.extend(plays.max_by_key(|path| path.metadata().and_then(|it| it.modified()).ok()));
    }
    // Only a log may be yet to come.
    let needed = paths.iter().chain(found.iter().filter(|it| has_ending(it, "play")));
    needed
        .into_iter()
        .try_for_each(|it| it.metadata().map(drop).map_err(|why| Failure::at(it, why)))?;
    let input = match <[_; 1]>::try_from(found) {
        Ok([path]) if has_ending(&path, "play") => Input::Play(path),
        Ok([path]) => Input::Log(path),
        Err(_) => {
            let usage = "name one log or play file, and the databases that it needs";
            return Err(Failure::Usage(usage.into()));
        }
    };
    let server = Server::bind(arguments.port.unwrap_or(0))?;
    let watched = Watched::open(input, paths, sources, disk);
    for problem in watched.inspector.problems() {
        remark(format_args!("{}\n{}", problem.message.trim_end(), problem.help));
    }
    out.emit(Event::Listening { address: server.address() })?;
    out.flush()?;
    if !arguments.no_open && std::io::stdout().is_terminal() {
        // With no browser to be had, the address will do.
        _ = open::that_detached(server.address());
    }
    server.serve(watched)
}
