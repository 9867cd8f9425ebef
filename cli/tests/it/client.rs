//! A bare client of `sayso lsp`, for the tests and the benchmark.

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

pub struct Client {
    server: Child,
    messages: Receiver<Message>,
    last_id: i32,
    /// Those that came while a response was awaited.
    pub heard: Vec<Notification>,
}

/// With every byte escaped that may be, as no editor does, so that the server must decode it.
pub fn uri(path: &Path) -> String {
    let path = path.to_str().unwrap().replace('\\', "/");
    let names = path.split('/').filter(|name| !name.is_empty());
    let escape = |name: &str| String::from_iter(name.bytes().map(|byte| format!("%{byte:02x}")));
    format!("file:///{}", Vec::from_iter(names.map(escape)).join("/"))
}

impl Client {
    pub fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sayso"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) =
            (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap())
                .try_for_each(|it| sender.send(it).ok())
        });
        let mut client = Self { server, messages, last_id: 0, heard: Vec::new() };
        client.ask("initialize", json!({"capabilities": {}})).unwrap();
        client.tell("initialized", json!({}));
        client
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        self.messages.recv_timeout(Duration::from_secs(120)).expect("the server says nothing more")
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(Notification { method: method.into(), params }.into());
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.last_id += 1;
        self.send(Request { id: self.last_id.into(), method: method.into(), params }.into());
        loop {
            match self.receive() {
                Message::Response(response) => return response.response_result,
                Message::Notification(it) => self.heard.push(it),
                Message::Request(it) => panic!("{it:?}"),
            }
        }
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        self.tell("textDocument/didOpen", json!({"textDocument": {"uri": uri, "languageId": "sayso", "version": 1, "text": text}}));
    }

    /// Replaces some units of one line.
    pub fn edit(&mut self, uri: &str, line: usize, units: std::ops::Range<usize>, text: &str) {
        let [start, end] =
            [units.start, units.end].map(|at| json!({"line": line, "character": at}));
        let change = json!({"range": {"start": start, "end": end}, "text": text});
        self.tell(
            "textDocument/didChange",
            json!({"textDocument": {"uri": uri}, "contentChanges": [change]}),
        );
    }

    /// The next that are published for a file whose URI ends so.
    pub fn diagnostics(&mut self, uri_end: &str) -> Vec<Value> {
        loop {
            let is_meant = |it: &Notification| {
                it.params["uri"].as_str().is_some_and(|it| it.ends_with(uri_end))
            };
            if let Some(at) = self.heard.iter().position(is_meant) {
                return self.heard.remove(at).params["diagnostics"].as_array().unwrap().clone();
            }
            let Message::Notification(it) = self.receive() else { panic!("nothing was asked") };
            self.heard.push(it);
        }
    }

    pub fn stop(mut self) {
        self.ask("shutdown", Value::Null).unwrap();
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}
