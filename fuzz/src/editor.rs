//! Every request of the language server, on a buffer of each kind; and project files.

use crate::pace::{Spare, goes_deep, reuse};
use crate::samples;
use sayso_compiler::MemoryFiles;
use sayso_tools::editor::{Editor, Lines};
use std::hint::black_box;
use std::path::Path;

const NAMES: [&str; 5] = ["/a.say", "/b.txt", "/c.csv", "/d.play", "/sayso.toml"];
const PROJECT: &str =
    "entry = 'main.say'\nregions = [{ entry = 'mod.say' }]\nfact-weights = { who = 2 }\n";
const SCRIPT: &str = "criterion Hurt health<1 rule Ouch { concept Hit line ouch \"Ow.\" }";
const CURSORS: usize = 3;

thread_local!(static SPARE: Spare<Editor> = Spare::default());

/// It has read its project, and has every file open.
fn editor() -> Editor {
    let mut files = MemoryFiles::default();
    NAMES.iter().for_each(|name| files.insert(name, ""));
    files.insert("/sayso.toml", PROJECT);
    files.insert("/main.say", "include a.say\ninclude b.txt\ninclude c.csv");
    files.insert("/mod.say", "rule Region { concept Region silence }");
    let mut editor = Editor::new(files.into());
    for (name, text) in NAMES.into_iter().zip([SCRIPT, "", "", "", PROJECT]) {
        editor.open(name.as_ref(), text.into(), true);
    }
    editor.catch_up();
    editor
}

/// The first byte says which file the rest is.
pub fn run(input: &[u8]) -> bool {
    let Some((&kind, text)) = input.split_first() else { return false };
    let (path, text) =
        (Path::new(NAMES[usize::from(kind) % NAMES.len()]), String::from_utf8_lossy(text));
    let lines = Lines::new(&text);
    let ask = |editor: &mut Editor| {
        editor.edit(path, None, &text);
        let at = lines.position(text.len());
        editor.view(path).inspect(|view| _ = black_box((view.outline(), view.hover(at))));
    };
    reuse(&SPARE, editor, ask);
    if !goes_deep() {
        return false;
    }
    let mut editor = editor();
    editor.edit(path, None, &text);
    let cursors =
        Vec::from_iter((1..=CURSORS).map(|nth| lines.position(text.len() * nth / CURSORS)));
    for (view, &at) in editor.view(path).iter().cycle().zip(&cursors) {
        black_box((view.complete(at), view.hover(at)));
    }

    editor.catch_up();
    let problems = editor.problems().get(path).copied().unwrap_or_default();
    if let Some(view) = editor.view(path) {
        black_box((
            view.outline(),
            view.colours(),
            view.fixes(lines.span(0..text.len()), problems),
        ));
        for &at in &cursors {
            black_box((view.hover(at), view.definition(at), view.references(at, true)));
        }
        black_box((
            editor.search("a"),
            editor.run(path, cursors[0].line).ok(),
            editor.rename(path, cursors[0], "New").ok(),
        ));
    }
    problems.iter().all(|it| it.code != "syntax")
}

pub fn seeds() -> Vec<Vec<u8>> {
    let texts = ["say", "txt", "csv", "play"]
        .map(|ending| samples::pieces(ending, 290))
        .into_iter()
        .chain([vec![PROJECT.into()]]);
    let seeds = (0..).zip(texts).flat_map(|(kind, texts)| {
        texts.into_iter().take(40).map(move |it| [vec![kind], it].concat())
    });
    seeds.collect()
}
