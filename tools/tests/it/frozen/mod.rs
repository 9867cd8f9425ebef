//! Saves, messages and logs that the second release wrote. They are never made again.
//!
//! Between them they hold every variant of everything that those formats encode. Beside each file,
//! `.heard` names its databases on the first line, and then has all that was read from it.

mod logs;
mod saves;

use sayso::{AlignedBytes, Database, Payload, Runtime};
use std::fs;
use std::path::Path;

/// Cues, as a game would show them.
fn poll(runtime: &mut Runtime, heard: &mut Vec<String>) {
    while let Some(cue) = runtime.poll() {
        let field = |(name, value)| match value {
            Payload::Text(text) => format!(" {name}={text}"),
            Payload::Value(value) => format!(" {name}={:?}", value.as_number()),
            _ => String::new(),
        };
        heard.push(format!(
            "{} {:?} {} {} {:?} to {}{}",
            cue.time(),
            cue.kind(),
            cue.speaker_id(),
            cue.line().map_or("", |line| line.name()),
            cue.text(),
            cue.listeners().count(),
            String::from_iter(cue.payload().map(field)),
        ));
    }
}

fn read(file: &Path, databases: &str) -> Vec<String> {
    let open = |name| {
        let bytes = fs::read(file.with_file_name(format!("databases/{name}.saydb"))).unwrap();
        Database::open(AlignedBytes::from(&bytes[..])).unwrap()
    };
    let (bytes, databases) = (fs::read(file).unwrap(), databases.split_whitespace().map(open));
    match file.extension().unwrap().to_str().unwrap() {
        "saylog" => logs::read(&bytes, databases.collect()),
        kind => saves::read(kind, &bytes, databases),
    }
}

#[test]
fn every_frozen_file_reads_as_it_did() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/release-2");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = Vec::from_iter(files.filter(|it| it.extension().is_some_and(|it| it != "heard")));
    assert_eq!(files.len(), 42);
    for file in files {
        let frozen = fs::read_to_string(file.with_extension("heard")).unwrap();
        let (databases, frozen) = frozen.split_once('\n').unwrap();
        assert_eq!(read(&file, databases), Vec::from_iter(frozen.lines()), "{}", file.display());
    }
}
