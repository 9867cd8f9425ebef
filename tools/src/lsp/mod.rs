//! The Language Server Protocol: what each message does, and when to read a project again.

mod framing;
mod requests;
mod shapes;
pub mod uri;

pub use framing::read_message;
pub use lsp_server::Message;

use crate::editor::{Editor, Job, Outcome, Problem};
use crate::{Failure, Result, Sources, Workspace};
use lsp_server::{ErrorCode, Notification, Request, RequestId, Response};
use serde_json::{Value, from_value, json};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{path::PathBuf, sync::Arc};

/// A project is read again once typing has paused for this long, or at once if a request needs it.
const PAUSE: Duration = Duration::from_millis(80);

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Done,
    DueAt(Instant),
    Running,
}

/// Its owner gives it messages, runs its jobs, and sends what it has to say.
pub struct Server {
    editor: Editor,
    workspace: Arc<dyn Workspace>,
    uris: uri::Uris,
    work: Work,
    edited_at: Instant,
    /// Requests that wait for the work to be done.
    waiting: Vec<Request>,
    published: BTreeMap<PathBuf, Vec<Problem>>,
    outbox: Outbox,
    is_shut_down: bool,
}

#[derive(Default)]
struct Outbox(Vec<Message>);

impl Outbox {
    fn notify(&mut self, method: &str, params: Value) {
        self.0.push(Notification { method: method.into(), params }.into());
    }

    fn warn(&mut self, method: &str, warning: impl std::fmt::Display) {
        const WARNING: u32 = 2;
        self.notify(method, json!({"type": WARNING, "message": format!("sayso: {warning}")}));
    }

    fn refuse(&mut self, id: RequestId, code: ErrorCode, message: impl ToString) {
        self.0.push(Response::new_err(id, code as i32, message.to_string()).into());
    }
}

impl Server {
    pub fn new(sources: Sources) -> Self {
        let (uris, waiting, published, outbox, is_shut_down) = Default::default();
        let (workspace, work, edited_at) = (sources.workspace.clone(), Work::Done, Instant::now());
        let editor = Editor::new(sources);
        Self { editor, workspace, uris, work, edited_at, waiting, published, outbox, is_shut_down }
    }

    /// `None` is the end of the input. It breaks when the editor has left.
    pub fn receive(&mut self, message: Option<Message>) -> Result<ControlFlow<()>> {
        match message {
            Some(Message::Request(request)) => self.request(request),
            Some(Message::Notification(it)) if it.method != "exit" => self.hear(it),
            Some(Message::Response(_)) => {}
            _ if self.is_shut_down => return Ok(ControlFlow::Break(())),
            _ => return Err(Failure::new("the editor left with no shutdown request")),
        }
        Ok(ControlFlow::Continue(()))
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.outbox.0)
    }

    /// How long until [`Server::start`] should be called, if there is work and no job is running.
    pub fn due_in(&self) -> Option<Duration> {
        let Work::DueAt(due) = self.work else { return None };
        let pause = due.saturating_duration_since(Instant::now());
        Some(if self.waiting.is_empty() { pause } else { Duration::ZERO })
    }

    fn schedule(&mut self) {
        self.edited_at = Instant::now();
        if self.work != Work::Running {
            self.work = Work::DueAt(self.edited_at + PAUSE);
        }
    }

    /// Hears that something has changed on disk.
    pub fn reload(&mut self) {
        self.workspace.rewatch();
        self.editor.reload();
        self.schedule();
    }

    /// The next job, whose outcome goes to [`Server::finish`].
    pub fn start(&mut self) -> Option<Job> {
        let job = self.editor.next_job();
        self.work = if job.is_some() { Work::Running } else { Work::Done };
        if job.is_none() {
            self.publish();
            self.resume();
        }
        job
    }

    /// `None` if the job panicked. The same work is then not tried again before the next edit.
    pub fn finish(&mut self, outcome: Option<Outcome>) {
        self.work =
            if outcome.is_some() { Work::DueAt(self.edited_at + PAUSE) } else { Work::Done };
        if outcome.is_some_and(|it| self.editor.accept(it)) {
            self.publish();
        }
        self.resume();
    }

    fn resume(&mut self) {
        std::mem::take(&mut self.waiting).into_iter().for_each(|it| self.request(it));
    }

    /// Sends the problems of each file whose problems have changed.
    fn publish(&mut self) {
        let now = self.editor.problems();
        let mended =
            Vec::from_iter(self.published.keys().filter(|it| !now.contains_key(&***it)).cloned());
        for (path, problems) in mended.iter().map(|it| (&**it, &[][..])).chain(now) {
            if self.published.get(path).is_none_or(|it| it != problems) {
                let diagnostics = Vec::from_iter(problems.iter().map(shapes::diagnostic));
                self.outbox.notify(
                    "textDocument/publishDiagnostics",
                    json!({"uri": self.uris.of(path), "diagnostics": diagnostics}),
                );
                self.published.insert(path.into(), problems.to_vec());
            }
        }
        self.published.retain(|_, problems| !problems.is_empty());
    }

    fn request(&mut self, request: Request) {
        let (Request { method, params, .. }, outbox) = (&request, &mut self.outbox);
        if self.is_shut_down {
            let why = "the server has been shut down";
            return outbox.refuse(request.id, ErrorCode::InvalidRequest, why);
        }
        self.is_shut_down = method == "shutdown";
        let Some(handler) = requests::HANDLERS.iter().find(|it| it.method == method) else {
            let why = format!("sayso does not answer {method}");
            return outbox.refuse(request.id, ErrorCode::MethodNotFound, why);
        };
        let asked = requests::Asked::new(&self.editor, &self.uris, params);
        if self.work != Work::Done && !handler.can_answer_early(&asked) {
            return self.waiting.push(request);
        }
        let answer = catch_unwind(AssertUnwindSafe(|| (handler.answer)(&asked)));
        asked.warnings.take().iter().for_each(|it| outbox.warn("window/showMessage", it));
        let id = request.id;
        match answer {
            Ok(Ok(result)) => outbox.0.push(Response { id, response_result: Ok(result) }.into()),
            Ok(Err(failure @ Failure::Usage(_))) => {
                outbox.refuse(id, ErrorCode::InvalidParams, failure)
            }
            Ok(Err(failure)) => outbox.refuse(id, ErrorCode::RequestFailed, failure),
            Err(_) => outbox.refuse(id, ErrorCode::InternalError, "this is a bug in sayso"),
        }
    }

    fn give_up(&mut self, code: ErrorCode, is_meant: impl Fn(&Request) -> bool) {
        for request in self.waiting.extract_if(.., |it| is_meant(it)) {
            self.outbox.refuse(request.id, code, "it is no longer wanted");
        }
    }

    fn hear(&mut self, Notification { method, params }: Notification) {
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
                        _ => self.outbox.warn(
                            "window/logMessage",
                            format_args!("a change to {uri} makes no sense"),
                        ),
                    }
                }
                self.give_up(ErrorCode::ContentModified, |Request { params, .. }| {
                    params["textDocument"]["uri"] == uri
                        && (params["position"].is_object() || params["range"].is_object())
                });
            }
            ("textDocument/didClose", Some(path)) => self.editor.close(&path),
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => self.reload(),
            ("$/cancelRequest", _) => {
                return self.give_up(ErrorCode::RequestCanceled, |it| json!(it.id) == params["id"]);
            }
            _ => return,
        }
        self.schedule();
    }
}
