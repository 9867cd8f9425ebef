//! `sayso play`.

use crate::files::{Disk, check_ahead};
use crate::output::{Output, remark};
use crate::{arguments::SourceArgs, prompt};
use sayso::Capacity;
use sayso_tools::play::{Overrides, PACES, Session, Settings, USUAL_PACE, parse_capacity};
use sayso_tools::{Failure, FileKind, Result, Workspace, workspace::has_ending};
use std::{path::PathBuf, sync::Arc};

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases to mount first. A play file may mount its own [default: the project's]
    #[arg(value_name = "DB")]
    databases: Vec<PathBuf>,
    /// The play file to run. Without one, commands come from a prompt or a pipe
    #[arg(long, value_name = "FILE.play")]
    file: Option<PathBuf>,
    /// Goes on to the prompt after the play file
    #[arg(long)]
    prompt: bool,
    /// Where chance comes from [default: the play file's, or 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Writes a log of the session, for `sayso replay` and `sayso coverage`
    #[arg(long, value_name = "LOG")]
    record: Option<PathBuf>,
    /// When a file is saved, reloads the rules at the prompt, or runs the play file again
    #[arg(long)]
    watch: bool,
    /// Shows each line's id and payload
    #[arg(long)]
    details: bool,
    /// Leaves out the play file's transcript, and ends with the lines that were heard most
    #[arg(long)]
    quiet: bool,
    /// Makes each line last as long as it takes to say, at so many words a minute [default: 150]
    #[arg(long, value_name = "N", require_equals = true, value_parser = pace)]
    pace: Option<Option<u32>>,
    /// Sets how much room the runtime has, as in speakers=1000
    #[arg(long, value_name = "NAME=N", value_parser = capacity)]
    capacity: Vec<(Capacity, u32)>,
    /// Speaks a translated string table, or `pseudo`. Each falls back on the next
    #[arg(long, value_name = "FILE")]
    strings: Vec<PathBuf>,
    #[command(flatten)]
    sources: SourceArgs,
}

fn pace(text: &str) -> std::result::Result<u32, String> {
    let pace = text.parse().ok().filter(|pace| PACES.contains(pace));
    pace.ok_or_else(|| {
        format!("a pace is from {} to {} words a minute", PACES.start(), PACES.end())
    })
}

fn capacity(text: &str) -> std::result::Result<(Capacity, u32), String> {
    let (name, size) = text.split_once('=').unwrap_or((text, ""));
    parse_capacity(name, size).map_err(|why| why.to_string())
}

pub fn run(mut arguments: Arguments, out: &mut Output) -> Result {
    // `sayso play scene.play` can mean only one thing.
    for path in arguments.databases.extract_if(.., |path| has_ending(path, "play")) {
        if arguments.file.replace(path).is_some() {
            return Err(Failure::Usage("give one play file at a time".into()));
        }
    }
    if arguments.quiet && arguments.file.is_none() {
        return Err(Failure::Usage(
            "--quiet needs a play file; at the prompt, type \"wear\"".into(),
        ));
    }
    let wants_prompt = arguments.prompt || arguments.file.is_none();
    out.details = arguments.details;
    loop {
        let disk = Arc::<Disk>::default();
        let result = arguments.start(&disk, out);
        if wants_prompt {
            let mut session = result?;
            session.leave_folder();
            let (session, watch) = (prompt::Shared::new(session), arguments.watch.then_some(&disk));
            return prompt::run(&session, watch, out, |it| arguments.record(it, &disk));
        }
        match result {
            Err(failure @ Failure::Output(_)) => return Err(failure),
            result if !arguments.watch => return result.map(drop),
            result => _ = result.map_err(crate::report),
        }
        remark("\nWaiting for a file to be saved. Ctrl-C leaves.");
        while !disk.stamps().poll() {}
        remark("\n");
    }
}

impl Arguments {
    fn start(&self, disk: &Arc<Disk>, out: &mut Output) -> Result<Session> {
        let file = self.databases.first().or(self.file.as_ref()).map(|it| &**it);
        let sources = self.sources.on(disk.clone()).in_project_of(file, out)?;
        let mut session = Session::new(Settings { seed: self.seed, sources, lenient: false })?;
        let pace = self.pace.map(|pace| pace.unwrap_or(USUAL_PACE));
        session.set_overrides(Overrides { capacities: self.capacity.clone(), pace })?;
        self.run_file(&mut session, disk, out).and(Ok(session))
    }

    /// Mounts the databases, and runs the play file if there is one.
    fn run_file(&self, session: &mut Session, disk: &Disk, out: &mut Output) -> Result {
        session.set_strings(&self.strings)?;
        let given = self.databases.clone();
        // The session mounts the project for a play file, if that mounts nothing itself.
        let paths = if self.file.is_some() { given } else { session.sources().entries_or(given) };
        paths.iter().try_for_each(|path| session.mount(path, out))?;
        // It is an input, though it has not been read yet.
        self.file.iter().for_each(|path| disk.watch(path));
        check_ahead(disk, self.record.as_deref(), FileKind::Log)?;
        if self.quiet {
            session.begin_quiet();
        }
        let result = self.file.iter().try_for_each(|path| session.run_file(path, out));
        let result = result.and_then(|()| if self.quiet { session.end_quiet(out) } else { Ok(()) });
        // The log of a run that failed is the one that is wanted most.
        let (flushed, recorded) = (out.flush(), self.record(session, disk));
        recorded.and(result).and(flushed)
    }

    fn record(&self, session: &Session, disk: &Disk) -> Result {
        let Some(path) = &self.record else { return Ok(()) };
        <dyn Workspace>::replace(disk, path, FileKind::Log, &session.log())
    }
}
