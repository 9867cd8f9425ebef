//! The language server's answers, on files in memory.

mod answers;
mod completion;
mod half_typed;
mod renaming;

use sayso_compiler::MemoryFiles;
use sayso_tools::Sources;
use sayso_tools::editor::{Edit, Editor, Lines, Position, Span, View};
use std::path::{Path, PathBuf};

/// A project with every kind of file, and every way of spelling a name.
const FILES: [(&str, &str); 7] = [
    ("sayso.toml", "entry = 'main.say'\nregions = ['docks.say']\n"),
    ("main.say", include_str!("inn/main.say")),
    ("barks.say", include_str!("inn/barks.say")),
    ("old.txt", include_str!("inn/old.txt")),
    ("rows.csv", include_str!("inn/rows.csv")),
    ("docks.say", include_str!("inn/docks.say")),
    ("main.play", include_str!("inn/main.play")),
];

fn path(name: &str) -> PathBuf {
    Path::new("/inn").join(name)
}

fn text_of(name: &str) -> String {
    FILES.iter().find(|file| file.0 == name).unwrap().1.replace("\r\n", "\n")
}

fn disk() -> Sources {
    let mut files = MemoryFiles::default();
    FILES.iter().for_each(|(name, _)| files.insert(path(name), text_of(name)));
    files.into()
}

/// One file of the project, open.
struct Buffer {
    editor: Editor,
    path: PathBuf,
    text: String,
    at: Position,
}

impl Buffer {
    fn open(name: &str) -> Self {
        let (mut editor, text) = (Editor::new(disk()), text_of(name));
        editor.open(&path(name), text.clone(), true);
        editor.catch_up();
        Self { editor, path: path(name), text, at: Position::default() }
    }

    /// Replaces the text, and does not read the project again. The cursor goes to the `¦`.
    fn set(&mut self, marked: &str) -> &mut Self {
        self.text = marked.replace('¦', "");
        self.at = Lines::new(&self.text).position(marked.find('¦').unwrap_or(0));
        self.editor.edit(&self.path, None, &self.text);
        self
    }

    /// Replaces the first `old`, and reads the project again.
    fn changed(name: &str, old: &str, marked: &str) -> Self {
        let mut buffer = Self::open(name);
        assert!(buffer.text.contains(old), "{old}");
        buffer.set(&text_of(name).replacen(old, marked, 1)).editor.catch_up();
        buffer
    }

    fn at(name: &str, marked: &str) -> Self {
        Self::changed(name, &marked.replace('¦', ""), marked)
    }

    fn view(&self) -> View<'_> {
        self.editor.view(&self.path).unwrap()
    }

    fn cursor(&self) -> Span {
        Span { start: self.at, end: self.at }
    }

    /// `file:line code` for each problem in the project.
    fn problems(&self) -> Vec<String> {
        let all = self
            .editor
            .problems()
            .into_iter()
            .flat_map(|(path, all)| all.iter().map(move |it| (path, it)));
        all.map(|(path, it)| format!("{} {}", place(path, it.span), it.code)).collect()
    }
}

fn place(path: &Path, span: Span) -> String {
    format!("{}:{}", path.file_name().unwrap().display(), span.start.line + 1)
}

fn apply(text: &str, edits: &[Edit]) -> String {
    let (lines, mut edited) = (Lines::new(text), text.to_owned());
    for Edit { range, new_text } in edits.iter().rev() {
        edited.replace_range(
            lines.offset(text, range.start)..lines.offset(text, range.end),
            new_text,
        );
    }
    edited
}
