//! Scripts and spreadsheets: read, checked, exported, compiled, and played for a moment.

use crate::{choices::noise, game::Game, parts, samples};
use sayso_compiler::check::{Baseline, CheckOptions, check};
use sayso_compiler::{
    Dialect, MemoryFiles, Options, Project, decode, export, read_file, read_text,
};
use std::io::{Cursor, Read, Write};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

pub fn say(input: &[u8]) -> bool {
    script("fuzz.say", input, None)
}

pub fn txt(input: &[u8]) -> bool {
    if input.starts_with(b"Manifest") {
        return manifest(input);
    }
    let dialects = [None, Some(Dialect::Mapbase), Some(Dialect::Source2)];
    dialects.map(|dialect| script("fuzz.txt", input, dialect)).contains(&true)
}

/// A Mapbase level's, in a game that lies in memory.
fn manifest(input: &[u8]) -> bool {
    let (mut files, mut options) = (MemoryFiles::default(), Options::default());
    files.insert("scripts/talker/rules.txt", "rule A { concept a required }");
    files.insert("maps/dock_talker.txt", "rule B { concept b required }");
    files.insert("maps/dock_manifest.txt", input);
    (options.dialect, options.map) = (Some(Dialect::Mapbase), Some("dock".into()));
    options.files = Some(std::sync::Arc::new(files));
    examine(&read_file("scripts/talker/rules.txt", &options), &options)
}

/// Text in memory has no folder, so its includes can read nothing.
fn script(name: &str, input: &[u8], dialect: Option<Dialect>) -> bool {
    let (text, mut options) = (decode(input), Options::default());
    options.dialect = dialect;
    options.base = text.contains("// base").then(|| samples::GAME.clone());
    options.strip = text.contains("// strip");
    Baseline::parse(&text);
    examine(&read_text(name, &text, &options), &options)
}

/// An input of several parts is zipped first. Each part's first line is its path.
pub fn sheet(input: &[u8]) -> bool {
    let parts = parts::split(input);
    let mut file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    file.write_all(&if parts.len() > 1 { zipped(&parts) } else { input.to_vec() }).unwrap();
    let options = Options::default();
    examine(&read_file(file.path(), &options), &options)
}

pub fn sheet_seeds() -> Vec<Vec<u8>> {
    let workbooks = [samples::of_kind("xlsx"), samples::of_kind("ods")].concat();
    let unzipped = workbooks.iter().map(|workbook| unzipped(workbook)).collect();
    [samples::of_kind("csv"), samples::of_kind("tsv"), workbooks, unzipped].concat()
}

fn zipped(parts: &[&[u8]]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for part in parts {
        let Some(end) = parts::find(part, b"\n") else { continue };
        if zip.start_file(String::from_utf8_lossy(&part[..end]), stored).is_ok() {
            zip.write_all(&part[end + 1..]).unwrap();
        }
    }
    zip.finish().map(Cursor::into_inner).unwrap_or_default()
}

/// Leaves out the large parts that no reader needs.
fn unzipped(workbook: &[u8]) -> Vec<u8> {
    let mut zip = ZipArchive::new(Cursor::new(workbook)).unwrap();
    let unread = ["Thumbnails", "theme", "docProps", "Configurations", "settings", "meta.xml"];
    let mut parts = Vec::new();
    for position in 0..zip.len() {
        let mut file = zip.by_index(position).unwrap();
        let path = String::from_utf8_lossy(file.name_raw()).into_owned();
        if !unread.iter().any(|it| path.contains(it)) && path != "styles.xml" {
            let mut part = format!("{path}\n").into_bytes();
            file.read_to_end(&mut part).unwrap();
            parts.push(part);
        }
    }
    parts.join(parts::SEPARATOR)
}

fn examine(project: &Project, options: &Options) -> bool {
    for finding in check(project, options, &CheckOptions::default()).findings() {
        let shown = finding.to_string();
        assert_ne!(finding.code, "internal", "{shown}");
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    }
    let Some(database) = project.compile(options).database() else { return false };
    if let Ok(tables) = export::call_sheets(project, &Default::default()) {
        export::to_csv(&tables);
    }
    _ = export::string_table(project);
    _ = export::followup_graph(project, None).map(|graph| (graph.to_dot(), graph.to_mermaid()));
    let mut game = Game::new(options.base.iter().chain([&database]), 0).expect("it mounts");
    assert!(game.tells_a_story(), "the story that the compiler wrote is refused");
    game.play(&noise(database.checksum(), 150));
    true
}
