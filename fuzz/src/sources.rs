//! Scripts and spreadsheets: read, checked, exported, compiled, and played for a moment.

use crate::{choices::noise, game::Game, pace::goes_deep, parts, samples};
use sayso_compiler::check::{Baseline, CheckOptions, check};
use sayso_compiler::{
    Diagnostic, Dialect, MemoryFiles, Options, Project, decode, export, read_file, read_text,
};
use std::io::{Cursor, Write};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub fn say(input: &[u8]) -> bool {
    script("fuzz.say", input, None)
}

pub fn txt(input: &[u8]) -> bool {
    if input.starts_with(b"Manifest") {
        return manifest(input);
    }
    let dialects = [None, Some(Dialect::Mapbase), Some(Dialect::Source2)];
    script("fuzz.txt", input, dialects[input.len() % 3])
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
    let (mut files, mut options) = (MemoryFiles::default(), Options::default());
    // Only a workbook needs to be long. So much text would be dozens of rows, and as slow.
    let longest = if input.starts_with(b"PK") { input.len() } else { input.len().min(320) };
    files.insert("a.csv", if parts.len() > 1 { zipped(&parts) } else { input[..longest].to_vec() });
    options.files = Some(std::sync::Arc::new(files));
    examine(&read_file("a.csv", &options), &options)
}

pub fn sheet_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::from([XLSX, ODS].map(|it| it.join("\n--8<--\n").into_bytes()));
    seeds.extend([XLSX, ODS].map(|it| zipped(&Vec::from_iter(it.iter().map(|it| it.as_bytes())))));
    seeds.iter().for_each(|it| assert!(sheet(it), "it is refused: {}", it.escape_ascii()));
    for sample in [samples::of_kind("csv"), samples::of_kind("tsv")].concat() {
        let rows = Vec::from_iter(
            sample
                .split_inclusive(|&it| it == b'\n')
                .skip_while(|row| parts::find(row, b"Text").is_none()),
        );
        let Some((headings, rows)) = rows.split_first() else { continue };
        seeds.extend(
            rows.chunks(1)
                .chain(rows.chunks(4))
                .map(|rows| [headings, &rows.concat()[..]].concat()),
        );
    }
    seeds
}

/// The least that makes a workbook. What spreadsheet programs write is many times as long.
const XLSX: &[&str] = &[
    "_rels/.rels\n<Relationships><Relationship Id='r' Target='xl/workbook.xml' Type='http://schemas.\
    openxmlformats.org/officeDocument/2006/relationships/officeDocument'/></Relationships>",
    "xl/_rels/workbook.xml.rels\n<Relationships><Relationship Id='r' Target='s.xml' Type='http://\
    schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet'/></Relationships>",
    "xl/workbook.xml\n<workbook xmlns:r='r'><workbookPr date1904='1'/><sheets>\
    <sheet name='S' r:id='r' state='visible'/></sheets></workbook>",
    "xl/sharedStrings.xml\n<sst><si><t>Id</t></si><si><r><t>Te</t></r><r><t>xt</t></r></si>\
    <si><t xml:space='preserve'>Concept</t></si></sst>",
    "xl/styles.xml\n<styleSheet><numFmts><numFmt numFmtId='164' formatCode='0.0%;[Red]h:mm'/></numFmts>\
    <cellXfs><xf numFmtId='0'/><xf numFmtId='164'/><xf numFmtId='14'/></cellXfs></styleSheet>",
    "xl/s.xml\n<worksheet><sheetData><row r='1'><c r='A1' t='s'><v>0</v></c><c t='s'><v>1</v></c>\
    <c t='s'><v>2</v></c><c t='str'><v>Criteria</v></c></row><row><c t='inlineStr'><is><t>a</t></is></c><c s='1'><f>1/2</f>\
    <v>0.5</v></c><c t='str'><v>C</v></c></row></sheetData><mergeCells><mergeCell ref='E1:E2'/>\
    </mergeCells></worksheet>",
];

const ODS: &[&str] = &[
    "mimetype\napplication/vnd.oasis.opendocument.spreadsheet",
    "content.xml\n<table:table table:name='S'><table:table-row><table:table-cell><text:p>Id</text:p>\
    </table:table-cell><table:table-cell><text:p>Text</text:p></table:table-cell><table:table-cell>\
    <text:p>Concept</text:p></table:table-cell><table:table-cell><text:p>Criteria</text:p>\
    </table:table-cell></table:table-row><table:table-row \
    table:number-rows-repeated='1'><table:table-cell table:number-columns-repeated='3' \
    table:number-rows-spanned='1'><text:p>a<text:s text:c='0'/></text:p><office:annotation/>\
    </table:table-cell><table:covered-table-cell/></table:table-row></table:table>",
];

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

fn examine(project: &Project, options: &Options) -> bool {
    let judge = |finding: &Diagnostic| {
        let shown = finding.to_string();
        assert_ne!(finding.code, "internal", "{shown}");
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    };
    project.diagnostics().iter().take(2).for_each(judge);
    // Most inputs have mistakes, and would otherwise take most of the time.
    let draw: usize = project.diagnostics().iter().map(|it| it.message.len()).sum();
    if project.has_errors() && !draw.is_multiple_of(8) || !goes_deep() {
        return false;
    }
    check(project, options, &CheckOptions::default()).findings().iter().for_each(judge);
    let Some(database) = project.compile(options).database() else { return false };
    export_all(project);
    let mut game = Game::new(options.base.iter().chain([&database]), 0).expect("it mounts");
    assert!(game.tells_a_story(), "the story that the compiler wrote is refused");
    game.play(&noise(database.checksum(), 150));
    true
}

fn export_all(project: &Project) {
    let names = export::vocabulary(project);
    _ = export::call_sheets(project, &Default::default()).map(|tables| export::to_csv(&tables));
    _ = (export::string_table(project), export::shoot_list(project));
    _ = (export::to_cpp_header(&names, None), export::to_csharp(&names, None));
    for graph in [export::followup_graph(project, None), export::quest_graph(project, None)] {
        _ = graph.map(|graph| (graph.to_dot(), graph.to_mermaid()));
    }
}
