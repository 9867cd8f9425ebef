//! `sayso lsp` over its pipes, and `sayso rename` on a disk. The tools' tests have the answers themselves.

use crate::client::{Client, uri};
use crate::support::{Folder, Run, SCRIPT};
use serde_json::{Value, json};

const BARKS: &str = "rule Wince { concept Hit line wince \"😬\" criteria Hurt who=al }\n";

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("sayso.toml", "entry = 'main.say'").write("my é.say", BARKS);
    folder.write(
        "main.say",
        format!("include \"my é.say\" // allow never-tested everywhere{SCRIPT}"),
    );
    folder
}

fn at(uri: &str, line: u32, character: u32) -> Value {
    json!({"textDocument": {"uri": uri}, "position": {"line": line, "character": character}})
}

#[test]
fn a_burst_of_edits_ends_in_the_last_texts_diagnostics() {
    let (folder, mut client) = (project(), Client::start());
    let barks = uri(&folder.path("my é.say"));
    client.open(&barks, BARKS);
    for _ in 0..200 {
        client.edit(&barks, 0, 50..50, "{");
        client.edit(&barks, 0, 50..51, "");
    }
    client.edit(&barks, 0, 51..53, "ru");
    client.ask("workspace/symbol", json!({"query": ""})).unwrap();
    let found = &client.heard.last().unwrap().params;
    assert_eq!(
        (&found["uri"], &found["diagnostics"][0]["code"]),
        (&json!(barks), &json!("unknown-criterion"))
    );
    let range = &found["diagnostics"][0]["range"].clone();
    assert_eq!(
        (&range["start"]["character"], &range["end"]["character"]),
        (&json!(50), &json!(54))
    );

    let fixes = client
        .ask("textDocument/codeAction", json!({"textDocument": {"uri": barks}, "range": range}))
        .unwrap();
    assert_eq!(fixes[0]["edit"]["changes"][&barks], json!([{"range": range, "newText": "Hurt"}]));
    client.heard.clear();
    client.tell("textDocument/didClose", json!({"textDocument": {"uri": barks}}));
    assert_eq!(client.diagnostics(&barks).len(), 0);
    client.stop();
}

#[test]
fn a_file_that_changes_on_disk_is_read_again() {
    let (folder, mut client) = (project(), Client::start());
    let barks = uri(&folder.path("my é.say"));
    client.open(&barks, BARKS);
    let found = client.ask("textDocument/definition", at(&barks, 0, 51)).unwrap();
    assert!(found[0]["uri"].as_str().unwrap().contains("/sayso%20caf%C3%A9%20"), "{found}");
    let main = folder.read("main.say");
    folder.write("main.say", "include \"my é.say\"");
    assert_eq!(client.diagnostics(&barks)[0]["code"], "unknown-criterion");
    folder.write("main.say", main);
    assert_eq!(client.diagnostics(&barks).len(), 0);
    folder.write("sayso.toml", "entry = 'mian.say'");
    assert_eq!(client.diagnostics("/sayso.toml")[0]["code"], "missing-file");
    client.stop();
}

#[test]
fn a_request_that_makes_no_sense_gets_an_error_and_the_server_goes_on() {
    let (folder, mut client) = (project(), Client::start());
    let barks = uri(&folder.path("my é.say"));
    client.open(&barks, BARKS);
    client.open("untitled:1", "rule");
    client.tell(
        "textDocument/didChange",
        json!({"textDocument": {"uri": barks}, "contentChanges": [{"range": 3}]}),
    );
    assert_eq!(client.ask("textDocument/nonsense", Value::Null).unwrap_err().code, -32601);
    assert_eq!(
        client.ask("textDocument/hover", json!({"position": "here"})).unwrap_err().code,
        -32602
    );
    for params in [at("untitled:1", 0, 0), at(&barks, u32::MAX, u32::MAX)] {
        assert_eq!(client.ask("textDocument/hover", params).unwrap(), Value::Null);
    }
    assert!(
        client
            .ask("textDocument/hover", at(&barks, 0, 6))
            .unwrap()
            .to_string()
            .contains("scores **3**")
    );
    client.stop();
    folder.run("lsp").fails(1, "no shutdown request");
}

#[test]
fn an_editor_is_not_asked_to_rename_in_a_file_whose_encoding_it_must_guess() {
    let (folder, mut client) = (project(), Client::start());
    let main = uri(&folder.path("main.say"));
    folder.write("my é.say", b"// caf\xe9\nrule W { concept Hit criteria Hurt line w \"W\" }");
    client.open(&main, str::from_utf8(&folder.read("main.say")).unwrap());
    let mut params = at(&main, 3, 11);
    params["newName"] = json!("Sore");
    assert!(
        client.ask("textDocument/rename", params).unwrap_err().message.contains("it is not UTF-8")
    );
    client.stop();
}

#[test]
fn a_rename_keeps_each_files_encoding_and_line_ends() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let files = |key: &str| {
        let latin = format!("criterion Sore {key} \"<1\" // café\r\n");
        [
            (
                "main.say",
                format!("\u{feff}include a.say\r\ninclude b.txt\r\ninclude c.csv\r\nfact {key}")
                    .into_bytes(),
            ),
            (
                "a.say",
                utf16(&format!(
                    "\u{feff}rule A {{ concept A line a \"😬\" criteria {key}>1 }}\r\n"
                )),
            ),
            ("b.txt", latin.chars().map(|c| c as u8).collect()),
            (
                "c.csv",
                format!("Id;Concept;Criteria;Text\rc;C;\"w=\"\"a b\"\" {key}<2\";health\r")
                    .into_bytes(),
            ),
            ("a.play", format!("speaker al {key}=1 // health\r\n").into_bytes()),
        ]
    };
    let folder = project();
    files("health").into_iter().for_each(|(name, bytes)| _ = folder.write(name, bytes));
    let is_named = |key| files(key).into_iter().all(|(name, bytes)| folder.read(name) == bytes);
    folder.run("rename health здоровье").fails(1, "b.txt: its encoding");
    assert!(
        folder.run("rename health santé --dry-run").out.contains("c.csv: 1 place")
            && is_named("health")
    );
    folder
        .run("rename health santé")
        .fails(0, "the game's code sends it, and must now send \"santé\"");
    assert!(is_named("santé"));
    assert_eq!(folder.run("rename Sore Hurt --format json").json()[0]["count"], 1);
}

#[test]
fn a_rename_changes_every_file_or_none() {
    let folder = project();
    let (main, path) = (folder.read("main.say"), folder.path("my é.say"));
    let writable = path.metadata().unwrap().permissions();
    let mut locked = writable.clone();
    locked.set_readonly(true);
    std::fs::set_permissions(&path, locked).unwrap();
    folder.run("rename Hurt Sore").fails(1, "read-only, so nothing was renamed");
    assert_eq!(folder.read("main.say"), main);
    std::fs::set_permissions(&path, writable).unwrap();

    let (mut book, rows) = (
        rust_xlsxwriter::Workbook::new(),
        [["Id", "Concept", "Criteria", "Text"], ["x", "Hit", "Hurt", "Oh."]],
    );
    book.add_worksheet().set_name("Barks").unwrap().write_row_matrix(0, 0, rows).unwrap();
    folder.write("b.xlsx", book.save_to_buffer().unwrap()).write("my é.say", "include b.xlsx");
    let cell = "b.xlsx, sheet Barks, row 2: sayso cannot write in a workbook";
    folder.run("rename Hurt Sore").fails(1, cell);
    assert_eq!(folder.read("main.say"), main);
    folder.run("rename Hurt Sore --partial").fails(0, cell);
    assert_ne!(folder.read("main.say"), main);
}

#[test]
fn input_that_is_no_message_ends_the_server_with_its_cause() {
    let framed = |json: &str| format!("Content-Length: {}\r\n\r\n{json}", json.len());
    let with = |params: &str| framed(&format!(r#"{{"method":"x","params":{params}}}"#));
    let folder = Folder::new();
    for (input, cause) in [
        ("Content-Length: 134217729\r\n\r\n".into(), "134217729 bytes, over the limit of 128 MB"),
        ("Content-Length: 134217728\r\n\r\n{".into(), "ends inside a message"),
        ("Content-Length: -1\r\n\r\n".into(), "is no Content-Length"),
        ("Content-Type: a\r\n\r\n".into(), "has no Content-Length"),
        ("Content-Type: a\r\n".repeat(300), "over the limit of 4096 bytes"),
        ("hello\n".into(), "\"hello\\n\" is no header"),
        (framed("{"), "line 1 column 1"),
        (with(&format!(r#"["\\"{}]"#, ",0".repeat(1 << 20))), "2 MB outside its strings"),
        // These are read to their end.
        (with(&format!(r#""\"{}""#, ",0".repeat(1 << 20))), "no shutdown request"),
        (with("0").replace("Content-Length: ", "A: b\r\ncontent-length:"), "no shutdown request"),
    ] {
        let input = std::fs::File::open(folder.write("input", input).path("input")).unwrap();
        Run::of(folder.command("lsp").stdin(input)).fails(1, cause);
    }
}
