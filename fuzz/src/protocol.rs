//! The language server's messages: their framing, their JSON, their URIs and what they do.

use crate::pace::goes_deep;
use sayso_compiler::MemoryFiles;
use sayso_tools::lsp::{Message, Server, read_message, uri};
use serde_json::{Value, json};

const URI: &str = "file:///a.say";
const SCRIPT: &str = "criterion Hurt hp<1\nrule R { concept C criteria Hurt Hrt line r \"😬\" }";
const INTERNAL_ERROR: i32 = -32603;

fn framed(json: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", json.len()).as_bytes(), json].concat()
}

/// An input is what an editor sends or, if it starts as JSON does, a message on each line. A
/// mutation would seldom keep a header's length right.
pub fn run(input: &[u8]) -> bool {
    String::from_utf8_lossy(input).split('"').for_each(convert);
    let stream = match input {
        [b'{', ..] => input.split(|&byte| byte == b'\n').flat_map(framed).collect(),
        _ => input.to_vec(),
    };
    let mut stream = &stream[..];
    let messages = Vec::from_iter(std::iter::from_fn(|| read_message(&mut stream).ok()?));
    !messages.is_empty() && goes_deep() && serve(messages)
}

/// The URI that is made for a path must name that path again.
fn convert(text: &str) {
    for is_windows in [false, true] {
        let Some(path) = uri::decode(text, is_windows) else { continue };
        let made = uri::encode(&path, is_windows);
        let is_plain = |name: &str| !matches!(name, "" | "." | ".." | "?" | "localhost");
        let root = if is_windows { r"\\" } else { "/" };
        let mut names = path.strip_prefix(root).unwrap_or(&path).split(['/', '\\']);
        if names.all(is_plain) {
            assert_eq!(uri::decode(&made, is_windows), Some(path), "{text:?} became {made:?}");
        }
    }
}

fn work(server: &mut Server) {
    while server.due_in().is_some() {
        if let Some(job) = server.start() {
            server.finish(Some(job.run()));
        }
    }
}

/// Each request must get one response. Gives whether any got a result.
fn serve(messages: Vec<Message>) -> bool {
    let mut files = MemoryFiles::default();
    files.insert("/b.say", "include a.say");
    let (mut server, mut asked) = (Server::new(files.into()), Vec::new());
    let opening = serde_json::from_value(open(URI, SCRIPT)).unwrap();
    for message in [opening].into_iter().chain(messages) {
        match &message {
            Message::Request(request) => asked.push(request.id.clone()),
            // The server ignores these, so they can stand for a pause in typing.
            Message::Response(_) => work(&mut server),
            Message::Notification(_) => {}
        }
        if !server.receive(Some(message)).is_ok_and(|flow| flow.is_continue()) {
            break;
        }
    }
    work(&mut server);
    let (mut answered, mut has_result) = (Vec::new(), false);
    for message in server.take_messages() {
        message.write(&mut Vec::new()).unwrap();
        if let Message::Response(response) = message {
            let error = response.response_result.err();
            assert!(error.as_ref().is_none_or(|it| it.code != INTERNAL_ERROR));
            has_result |= error.is_none();
            answered.push(response.id);
        }
    }
    [&mut asked, &mut answered].into_iter().for_each(|ids| ids.sort());
    assert_eq!(asked, answered);
    has_result
}

fn open(uri: &str, text: &str) -> Value {
    let document = json!({"uri": uri, "languageId": "sayso", "text": text});
    json!({"method": "textDocument/didOpen", "params": {"textDocument": document}})
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (document, at) = (json!({"uri": URI}), |column| json!({"line": 1, "character": column}));
    let range = json!({"start": at(33), "end": at(36)});
    let ask = |method: &str, params| json!({"id": 1, "method": method, "params": params});
    let tell = |method: &str, params| json!({"method": method, "params": params});
    let of_document = |name, mut params: Value| {
        params["textDocument"] = document.clone();
        ask(&format!("textDocument/{name}"), params)
    };
    let run = |uri| {
        ask("workspace/executeCommand", json!({"command": "sayso.run", "arguments": [uri, 1]}))
    };
    let change = |change| {
        tell(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        )
    };
    let (pause, search) =
        (json!({"id": 0, "result": 0}), ask("workspace/symbol", json!({"query": "r"})));
    let hover = of_document("hover", json!({"position": at(29)}));

    let at_cursor = ["completion", "hover", "prepareRename", "definition", "references"];
    let mut talks =
        Vec::from_iter(at_cursor.map(|it| vec![of_document(it, json!({"position": at(29)}))]));
    let whole = ["documentSymbol", "semanticTokens/full", "codeLens"];
    talks.extend(whole.map(|it| vec![of_document(it, json!({}))]));
    talks.extend([
        vec![of_document("codeAction", json!({"range": range}))],
        vec![of_document("rename", json!({"position": at(29), "newName": "Low"}))],
        vec![change(json!({"range": range, "text": ""})), run(URI)],
        vec![pause.clone(), change(json!({"range": range, "text": "é\r\n"})), hover.clone()],
        vec![hover.clone(), change(json!({"text": "rule"}))],
        vec![search.clone(), tell("$/cancelRequest", json!({"id": 1}))],
        vec![
            pause.clone(),
            tell("textDocument/didClose", json!({"textDocument": document})),
            hover,
        ],
        vec![pause, tell("textDocument/didSave", json!({})), search.clone()],
        vec![open("file:///c.play", "mount b.say\nspeaker a"), run("file:///c.play")],
        vec![open("file:///sayso.toml", "entry = 'b.say'"), search.clone()],
        vec![open("file://localhost/c%3A/d%20%C3%A9/../e.say", "rule"), search],
        vec![open("file://studio/share/f.txt", "")],
        vec![ask("initialize", json!({})), ask("shutdown", Value::Null), tell("exit", Value::Null)],
    ]);
    let forms = |talk: Vec<Value>| {
        let lines = Vec::from_iter(talk.iter().map(Value::to_string));
        [lines.iter().flat_map(|it| framed(it.as_bytes())).collect(), lines.join("\n").into()]
    };
    talks.into_iter().flat_map(forms).collect()
}
