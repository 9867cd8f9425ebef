//! The language server's pipes and threads.
//!
//! One thread takes messages and another reads a project, so that this one is always free to answer.

use crate::files::Disk;
use sayso_tools::editor::{Job, Outcome};
use sayso_tools::lsp::{Message, Server, read_message};
use sayso_tools::{Failure, Result, Sources};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::{io, thread, time::Duration};

/// How often the files that were read are looked at. Not every editor watches them.
const POLL: Duration = Duration::from_millis(500);
const STACK_BYTES: usize = 16 << 20;

enum Input {
    Message(Result<Option<Message>>),
    /// `None` if it panicked.
    Outcome(Option<Outcome>),
}

/// Serves on standard input and output until the editor leaves. `sources` are on `disk`.
pub fn serve(sources: Sources, disk: Arc<Disk>) -> Result {
    // With no queue, messages that come faster than they are dealt with wait in the pipe.
    let (sender, inputs) = mpsc::sync_channel(0);
    let messages = sender.clone();
    thread::spawn(move || {
        while messages.send(Input::Message(read_message(&mut io::stdin().lock()))).is_ok() {}
    });
    let mut server = Server::new(sources);
    loop {
        let due_in = server.due_in();
        match inputs.recv_timeout(due_in.unwrap_or(POLL)) {
            Ok(Input::Message(message)) => {
                if server.receive(message?)?.is_break() {
                    return Ok(());
                }
            }
            Ok(Input::Outcome(outcome)) => server.finish(outcome),
            Err(_) if due_in.is_some() => {
                server.start().map_or(Ok(()), |job| spawn(job, sender.clone()))?
            }
            Err(_) if disk.stamps().have_changed() => server.reload(),
            Err(_) => {}
        }
        for message in server.take_messages() {
            message.write(&mut io::stdout().lock()).map_err(Failure::Output)?;
        }
    }
}

fn spawn(job: Job, outcomes: mpsc::SyncSender<Input>) -> Result {
    let run =
        move || outcomes.send(Input::Outcome(catch_unwind(AssertUnwindSafe(|| job.run())).ok()));
    thread::Builder::new().stack_size(STACK_BYTES).spawn(run).map(drop).map_err(Failure::new)
}
