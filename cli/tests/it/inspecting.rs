//! The server of `inspect`, on loopback. The page is tested in a browser, in `editors/inspector`.

use crate::support::{Folder, repository};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

struct Inspector {
    child: Child,
    /// Its host and port.
    address: String,
}

impl Inspector {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let mut command = folder.command(&format!("inspect {arguments}"));
        let (mut child, mut line) =
            (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { child, address: line.split('/').nth(2).unwrap_or_default().into() }
    }

    fn send(&self, request: &str, headers: &str) -> String {
        let (mut stream, mut response) =
            (TcpStream::connect(&self.address).unwrap(), String::new());
        let text = format!("{request} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n");
        stream.write_all(text.as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn get(&self, path: &str) -> String {
        self.send(&format!("GET {path}"), &format!("Host: {}\r\n", self.address))
    }
}

impl Drop for Inspector {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("sayso.toml", "entry = \"main.say\"").write("a.play", "speaker al\nsay al Hit");
    folder
}

#[test]
fn only_its_own_page_is_answered() {
    let folder = project();
    let inspector = Inspector::start(&folder, "");
    let own = &inspector.address;
    assert!(own.starts_with("127.0.0.1:"));
    for (headers, is_answered) in [
        (format!("Host: {own}"), true),
        (format!("Host: {own}\r\nOrigin: http://{own}\r\nSec-Fetch-Site: same-origin"), true),
        ("Host: localhost:8000\r\nSec-Fetch-Site: none".into(), true),
        ("Host: other.example".into(), false),
        ("Host: localhost.other.example".into(), false),
        ("Host: localhost:80@other.example".into(), false),
        ("Accept: */*".into(), false),
        (format!("Host: {own}\r\nHost: other.example"), false),
        (format!("Host: {own}\r\nOrigin: http://other.example"), false),
        (format!("Host: {own}\r\nOrigin: http://127.0.0.1:1"), false),
        (format!("Host: {own}\r\nOrigin: null"), false),
        (format!("Host: {own}\r\nSec-Fetch-Site: cross-site"), false),
        (format!("Host: {own}\r\nSec-Fetch-Site: same-site"), false),
    ] {
        let response = inspector.send("GET /api/timeline", &format!("{headers}\r\n"));
        assert_eq!(response.contains("Ow."), is_answered, "{headers}: {response}");
        assert_eq!(response.starts_with("HTTP/1.1 200"), is_answered, "{headers}: {response}");
    }
    assert!(
        inspector.send("POST /api/status", &format!("Host: {own}\r\n")).starts_with("HTTP/1.1 405")
    );
}

#[test]
fn it_serves_every_file_of_the_page_and_no_other() {
    let folder = project();
    let (inspector, root) = (Inspector::start(&folder, "a.play"), repository().join("cli/page"));
    for file in crate::manual::files_under(&root) {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let response = inspector.get(&format!("/{path}"));
        assert!(response.ends_with(&std::fs::read_to_string(&file).unwrap()), "{path}");
        assert!(response.contains("Content-Security-Policy: default-src 'none';"));
    }
    for path in ["/main.say", "/../Cargo.toml", "/api/nothing"] {
        assert!(inspector.get(path).starts_with("HTTP/1.1 404"), "{path}");
    }
    assert!(inspector.get("/api/why?mark=9").contains("there is no such mark"));
}

#[test]
fn what_cannot_start_says_why() {
    let folder = project();
    folder.run("inspect main.say").fails(2, "name one log or play file");
    folder.run("inspect b.play").fails(1, "b.play");
    folder.run("inspect a.saylog other.say").fails(1, "other.say");
    let first = Inspector::start(&folder, "a.play");
    let port = first.address.split(':').nth(1).unwrap();
    folder.run(&format!("inspect a.play --port {port}")).fails(1, "choose another with --port");
}
