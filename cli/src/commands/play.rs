//! `sayso play`.

use crate::failure::{Failure, Result};
use crate::output::{Output, remark};
use crate::play::{Session, Settings, prompt};
use crate::{files, load::SourceArgs};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases to mount first. A play file may mount its own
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
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(mut arguments: Arguments, out: &mut Output) -> Result {
    // `sayso play scene.play` can mean only one thing.
    for path in arguments.databases.extract_if(.., |path| files::has_ending(path, "play")) {
        if arguments.file.replace(path).is_some() {
            return Err(Failure::Usage("give one play file at a time".into()));
        }
    }
    let wants_prompt = arguments.prompt || arguments.file.is_none();
    loop {
        let mut session = Session::new(arguments.settings(), Output::standard(out.format()))?;
        let outcome = arguments.run_file(&mut session);
        if wants_prompt {
            outcome?;
            session.leave_folder();
            return prompt::run(&prompt::Shared::new(session), arguments.watch, |it| {
                arguments.record(it)
            });
        }
        match outcome {
            Err(failure @ Failure::Output(_)) => return Err(failure),
            outcome if !arguments.watch => return outcome,
            outcome => _ = outcome.map_err(Failure::report),
        }
        remark("\nWaiting for a file to be saved. Ctrl-C leaves.");
        while !session.stamps().poll() {}
        remark("\n");
    }
}

impl Arguments {
    fn settings(&self) -> Settings {
        let (seed, details) = (self.seed, self.details);
        Settings { seed, details, sources: self.sources.clone(), ..Settings::default() }
    }

    /// Mounts the databases, and runs the play file if there is one.
    fn run_file(&self, session: &mut Session) -> Result {
        self.databases.iter().try_for_each(|path| session.mount(path))?;
        let outcome = self.file.iter().try_for_each(|path| session.run_file(path));
        // The log of a run that failed is the one that is wanted most.
        let (flushed, recorded) = (session.flush(), self.record(session));
        recorded.and(outcome).and(flushed)
    }

    fn record(&self, session: &Session) -> Result {
        let Some(path) = &self.record else { return Ok(()) };
        files::check_is_not_input(path, session.stamps().paths())?;
        files::replace(path, &session.log())
    }
}
