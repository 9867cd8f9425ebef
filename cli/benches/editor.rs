//! Times `sayso lsp` through its pipes against one `sayso check`, on Left 4 Dead 2's scripts.
//!
//! `SAYSO_CORPUS=DIR cargo bench -p sayso-cli --bench editor`. It fails if a target is missed.

#[path = "../tests/it/client.rs"]
mod client;

use client::{Client, uri};
use serde_json::json;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

const ROUNDS: usize = if cfg!(debug_assertions) { 1 } else { 15 };
/// The words at the end of which a cursor is tried: a criterion, a group, a rule, a key and a concept.
const PLACES: [&str; 5] =
    ["\tcriteria ", "\tresponse ", "\nrule ", "applycontext \"", " then any "];

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn main() -> ExitCode {
    let corpus = PathBuf::from(std::env::var_os("SAYSO_CORPUS").expect("set SAYSO_CORPUS"));
    let talker = std::path::absolute(corpus.join("l4d2/scripts/talker")).unwrap();
    let files = talker.read_dir().unwrap().map(|it| it.unwrap().path());
    let largest = files.max_by_key(|path| path.metadata().unwrap().len()).unwrap();
    let (text, uri) = (sayso_compiler::decode(&std::fs::read(&largest).unwrap()), uri(&largest));
    let (folded, document) = (text.to_ascii_lowercase(), json!({"uri": uri}));
    let cursors = PLACES.map(|before| {
        let start = folded.rfind(before).unwrap() + before.len();
        let line = text[..start].rsplit('\n').next().unwrap();
        let position = json!({"line": text[..start].matches('\n').count(), "character": line.encode_utf16().count()});
        json!({"textDocument": document, "position": position})
    });

    let mut client = Client::start();
    client.open(&uri, &text);
    client.diagnostics(&uri);
    let (mut check, mut diagnostics) = (f64::INFINITY, f64::INFINITY);
    let mut answers = [[f64::INFINITY; PLACES.len()]; 2];
    for round in 0..ROUNDS {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sayso"));
        command.arg("check").arg(talker.join("response_rules.txt")).stdout(Stdio::null());
        check = check.min(milliseconds(|| command.status().unwrap()));

        // A request that needs the edit ends the server's wait for more typing, which is no work.
        client.heard.clear();
        diagnostics = diagnostics.min(milliseconds(|| {
            client.edit(&uri, 0, 0..0, &format!("criterion Unused{round} a b\n"));
            client
                .ask(
                    "textDocument/references",
                    json!({"textDocument": document, "position": {"line": 0, "character": 0}}),
                )
                .unwrap();
            assert!(client.diagnostics(&uri).iter().any(|it| it["range"]["start"]["line"] == 0));
        }));

        // Each is asked straight after a keystroke, before the project has been read again.
        for (method, times) in
            ["textDocument/completion", "textDocument/hover"].iter().zip(&mut answers)
        {
            for (cursor, best) in cursors.iter().zip(times) {
                let mut cursor = cursor.clone();
                cursor["position"]["line"] =
                    json!(cursor["position"]["line"].as_u64().unwrap() + round as u64 + 1);
                *best = best.min(milliseconds(|| {
                    client.edit(&uri, 0, 0..0, " ");
                    let answer = client.ask(method, cursor).unwrap();
                    assert!(answer.is_object(), "{method} has no answer");
                }));
            }
        }
        client.ask("textDocument/codeLens", json!({"textDocument": document})).unwrap();
    }
    client.stop();

    println!("{:<28}{check:8.2} ms", "check");
    let [completion, hover] = answers.map(|times| times.into_iter().fold(0.0, f64::max));
    let rows = [
        ("diagnostics after an edit", diagnostics, 1.0),
        ("the slowest completion", completion, 0.05),
        ("the slowest hover", hover, 0.05),
    ];
    for (name, time, target) in rows {
        println!("{name:<28}{time:8.2} ms  {:.3} of a check, at most {target}", time / check);
    }
    ExitCode::from(u8::from(rows.iter().any(|(_, time, target)| time / check > *target)))
}
