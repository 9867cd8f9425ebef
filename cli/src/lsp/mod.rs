//! The language server: messages in and out, and when to read a project again.
//!
//! One thread takes messages and another reads a project, so that this one is always free to answer.

mod requests;
mod shapes;
mod uri;

use crate::{files::Disk, output::remark};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use sayso_tools::editor::{Editor, Outcome, Problem};
use sayso_tools::{Failure, Result, Sources};
use serde_json::{Value, from_value, json};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

/// A project is read again once typing has paused for this long, or at once if a request needs it.
const PAUSE: Duration = Duration::from_millis(80);
/// How often the files that were read are looked at. Not every editor watches them.
const POLL: Duration = Duration::from_millis(500);
const STACK_BYTES: usize = 16 << 20;

enum Input {
    Message(io::Result<Option<Message>>),
    /// `None` if it panicked.
    Outcome(Option<Outcome>),
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Done,
    DueAt(Instant),
    Running,
}

struct Server {
    editor: Editor,
    disk: Arc<Disk>,
    uris: uri::Uris,
    work: Work,
    edited_at: Instant,
    /// Requests that wait for the work to be done.
    waiting: Vec<Request>,
    published: BTreeMap<PathBuf, Vec<Problem>>,
    is_shut_down: bool,
}

fn send(message: impl Into<Message>) -> Result {
    message.into().write(&mut io::stdout().lock()).map_err(Failure::Output)
}

fn notify(method: &str, params: Value) -> Result {
    send(Notification { method: method.into(), params })
}

fn refuse(id: RequestId, code: ErrorCode, message: impl ToString) -> Result {
    send(Response::new_err(id, code as i32, message.to_string()))
}

/// Serves on standard input and output until the editor leaves. `sources` are on `disk`.
pub fn serve(sources: Sources, disk: Arc<Disk>) -> Result {
    let (sender, inputs) = mpsc::channel();
    let messages = sender.clone();
    thread::spawn(move || {
        while messages.send(Input::Message(Message::read(&mut io::stdin().lock()))).is_ok() {}
    });
    let (uris, waiting, published) = Default::default();
    let (editor, work, edited_at) = (Editor::new(sources), Work::Done, Instant::now());
    let mut server =
        Server { editor, disk, uris, work, edited_at, waiting, published, is_shut_down: false };
    loop {
        let patience = match server.work {
            Work::DueAt(due) if server.waiting.is_empty() => {
                due.saturating_duration_since(Instant::now())
            }
            Work::DueAt(_) => Duration::ZERO,
            _ => POLL,
        };
        match inputs.recv_timeout(patience) {
            Ok(Input::Message(Ok(Some(Message::Request(request))))) => server.request(request)?,
            Ok(Input::Message(Ok(Some(Message::Notification(it))))) if it.method != "exit" => {
                server.hear(it)?
            }
            Ok(Input::Message(Ok(Some(Message::Response(_))))) => {}
            Ok(Input::Message(Ok(_))) if server.is_shut_down => return Ok(()),
            Ok(Input::Message(Ok(_))) => {
                return Err(Failure::new("the editor left with no shutdown request"));
            }
            Ok(Input::Message(Err(error))) => {
                return Err(Failure::new(format_args!(
                    "this command is for editors, and speaks the Language Server Protocol: {error}"
                )));
            }
            Ok(Input::Outcome(outcome)) => server.finish(outcome)?,
            Err(_) if matches!(server.work, Work::DueAt(_)) => server.start(sender.clone())?,
            Err(_) if server.disk.stamps().have_changed() => server.reload(),
            Err(_) => {}
        }
    }
}

impl Server {
    fn schedule(&mut self) {
        self.edited_at = Instant::now();
        if self.work != Work::Running {
            self.work = Work::DueAt(self.edited_at + PAUSE);
        }
    }

    fn reload(&mut self) {
        self.disk.stamps().refresh();
        self.editor.reload();
        self.schedule();
    }

    fn start(&mut self, outcomes: mpsc::Sender<Input>) -> Result {
        let Some(job) = self.editor.next_job() else {
            self.work = Work::Done;
            return self.publish().and_then(|()| self.resume());
        };
        self.work = Work::Running;
        let run = move || {
            outcomes.send(Input::Outcome(catch_unwind(AssertUnwindSafe(|| job.run())).ok()))
        };
        thread::Builder::new().stack_size(STACK_BYTES).spawn(run).map(drop).map_err(Failure::new)
    }

    fn finish(&mut self, outcome: Option<Outcome>) -> Result {
        // After a panic, the same work is not tried again before the next edit.
        self.work =
            if outcome.is_some() { Work::DueAt(self.edited_at + PAUSE) } else { Work::Done };
        if outcome.is_some_and(|it| self.editor.accept(it)) {
            self.publish()?;
        }
        self.resume()
    }

    fn resume(&mut self) -> Result {
        std::mem::take(&mut self.waiting).into_iter().try_for_each(|it| self.request(it))
    }

    /// Sends the problems of each file whose problems have changed.
    fn publish(&mut self) -> Result {
        let now = self.editor.problems();
        let mended =
            Vec::from_iter(self.published.keys().filter(|it| !now.contains_key(&***it)).cloned());
        for (path, problems) in mended.iter().map(|it| (&**it, &[][..])).chain(now) {
            if self.published.get(path).is_none_or(|it| it != problems) {
                let diagnostics = Vec::from_iter(problems.iter().map(shapes::diagnostic));
                notify(
                    "textDocument/publishDiagnostics",
                    json!({"uri": self.uris.of(path), "diagnostics": diagnostics}),
                )?;
                self.published.insert(path.into(), problems.to_vec());
            }
        }
        self.published.retain(|_, problems| !problems.is_empty());
        Ok(())
    }

    fn request(&mut self, request: Request) -> Result {
        let Request { id, method, params } = &request;
        if self.is_shut_down {
            return refuse(request.id, ErrorCode::InvalidRequest, "the server has been shut down");
        }
        self.is_shut_down = method == "shutdown";
        let Some(handler) = requests::HANDLERS.iter().find(|it| it.method == method) else {
            return refuse(
                id.clone(),
                ErrorCode::MethodNotFound,
                format_args!("sayso does not answer {method}"),
            );
        };
        let asked = requests::Asked::new(&self.editor, &self.uris, params);
        if self.work != Work::Done && !handler.can_answer_early(&asked) {
            self.waiting.push(request);
            return Ok(());
        }
        match catch_unwind(AssertUnwindSafe(|| (handler.answer)(&asked))) {
            Ok(Ok(result)) => send(Response { id: request.id, response_result: Ok(result) }),
            Ok(Err(failure @ Failure::Usage(_))) => {
                refuse(request.id, ErrorCode::InvalidParams, failure)
            }
            Ok(Err(failure)) => refuse(request.id, ErrorCode::RequestFailed, failure),
            Err(_) => refuse(request.id, ErrorCode::InternalError, "this is a bug in sayso"),
        }
    }

    fn give_up(&mut self, code: ErrorCode, is_meant: impl Fn(&Request) -> bool) -> Result {
        self.waiting
            .extract_if(.., |it| is_meant(it))
            .try_for_each(|it| refuse(it.id, code, "it is no longer wanted"))
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> Result {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str().unwrap_or_default();
        match (&*method, uri::to_path(uri)) {
            ("textDocument/didOpen", Some(path)) => {
                let is_script =
                    document["languageId"].as_str().is_some_and(|it| it.starts_with("say"));
                self.uris.remember(&path, uri);
                self.editor.open(
                    &path,
                    document["text"].as_str().unwrap_or_default().into(),
                    is_script,
                );
            }
            ("textDocument/didChange", Some(path)) => {
                for change in params["contentChanges"].as_array().into_iter().flatten() {
                    match (from_value(change["range"].clone()), change["text"].as_str()) {
                        (Ok(span), Some(text)) => self.editor.edit(&path, span, text),
                        _ => remark(format_args!("warning: a change to {uri} makes no sense")),
                    }
                }
                self.give_up(ErrorCode::ContentModified, |Request { params, .. }| {
                    params["textDocument"]["uri"] == uri
                        && (params["position"].is_object() || params["range"].is_object())
                })?;
            }
            ("textDocument/didClose", Some(path)) => self.editor.close(&path),
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => self.reload(),
            ("$/cancelRequest", _) => {
                return self.give_up(ErrorCode::RequestCanceled, |it| json!(it.id) == params["id"]);
            }
            _ => return Ok(()),
        }
        self.schedule();
        Ok(())
    }
}
