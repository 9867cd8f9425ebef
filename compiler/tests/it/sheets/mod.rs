//! Spreadsheets as sources.

mod misreadings;
mod text;
#[cfg(feature = "workbooks")]
mod workbooks;

use sayso_compiler::model::Line;
use sayso_compiler::{Options, Project, read_file};

/// What [`CLEAN`] says.
const SAY: &str = r#"
    rule ow_1 { concept OnHit criteria who=mira line ow_1 "Ow." line ow_2 "Café’s shut, \"friend\"." }
    rule low_1 { concept OnHit criteria who=mira health<0.3 map="old mill" line low_1 "=2+2, they say" }"#;

const CLEAN: &str = r#"Id,Text,Concept,Criteria
ow_1,Ow.,OnHit,who=mira
low_1,"=2+2, they say",OnHit,"who=mira health<0.3 map=""old mill"""
ow_2,"Café’s shut, ""friend"".",OnHit,who=mira
"#;

fn read(file_name: &str, bytes: impl AsRef<[u8]>) -> Project {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file_name), bytes).unwrap();
    read_file(folder.path().join(file_name), &Options::default())
}

fn shown(project: &Project) -> String {
    project.diagnostics().iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

/// Each diagnostic's code and cell.
fn marks(project: &Project) -> String {
    let marks = project
        .diagnostics()
        .iter()
        .map(|d| format!("{} {}", d.code, d.cell.as_deref().unwrap_or("-")));
    marks.collect::<Vec<_>>().join("; ")
}

/// The database, which holds all that the rules mean and nothing of where they were written.
#[track_caller]
fn meaning(mut project: Project) -> Vec<u8> {
    let mut options = Options::default();
    options.strip = true;
    project.model.name.clear();
    project.compile(&options).bytes().unwrap_or_else(|| panic!("{}", shown(&project))).to_vec()
}

#[track_caller]
fn assert_means(project: Project, say: &str) {
    let rules = format!("{:#?}", (&project.model.rules, &project.model.groups));
    assert!(meaning(project) == meaning(read("a.say", say)), "{say}\n{rules}");
}

/// Each line's id, text and payload values.
fn lines(project: &Project) -> Vec<String> {
    let lines = project.model.groups.iter().flat_map(|group| &group.lines);
    let values =
        |line: &Line| line.payload.iter().map(|it| format!("|{:?}", it.value)).collect::<String>();
    lines.map(|line| format!("{}|{}{}", line.name, line.text, values(line))).collect()
}
