//! Seeds and dictionaries, gathered from the project's own examples and manual.

use crate::parts::SEPARATOR;
use sayso::Database;
use sayso_compiler::{Options, compile_text};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, sync::LazyLock};

/// Rules that use every feature of the runtime and the story.
pub static GAME: LazyLock<Database> =
    LazyLock::new(|| build("game.say", include_str!("../samples/game.say"), None));

/// Rules that are built against [`GAME`], and replace some of its own.
pub static MOD: LazyLock<Database> =
    LazyLock::new(|| build("mod.say", include_str!("../samples/mod.say"), Some(GAME.clone())));

/// Group behaviours.
pub static STAGE: LazyLock<Database> = LazyLock::new(|| {
    build("blackout.say", include_str!("../../examples/piano/stage/blackout.say"), None)
});

/// Stand-ins for those three, which mount many times as fast.
pub static STUBS: LazyLock<[Database; 3]> = LazyLock::new(|| {
    let names = ["game", "mod", "blackout"];
    names.map(|it| {
        build(&format!("{it}.say"), &format!("rule {it} {{ concept Greet silence }}"), None)
    })
});

fn build(name: &str, text: &str, base: Option<Database>) -> Database {
    let mut options = Options::default();
    options.base = base;
    let compiled = compile_text(name, text, &options);
    compiled.database().unwrap_or_else(|| panic!("{:#?}", compiled.diagnostics()))
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// `folder` is relative to the repository's root.
pub fn files_under(folder: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root().join(folder)).sort_by_file_name();
    entries.into_iter().flatten().map(|it| it.into_path()).filter(|path| path.is_file()).collect()
}

/// The sample files with this ending, and the manual's blocks of code in that language.
pub fn of_kind(ending: &str) -> Vec<Vec<u8>> {
    let folders = ["fuzz/samples", "examples", "cli/template", "compiler/tests", "docs"];
    let mut samples = Vec::new();
    for path in folders.into_iter().flat_map(files_under) {
        if path.extension().is_some_and(|it| it == "md") {
            let page = fs::read_to_string(&path).unwrap();
            let blocks = page.split("```").filter_map(|block| block.strip_prefix(ending));
            samples.extend(blocks.filter(|block| block.starts_with('\n')).map(Vec::from));
        } else if path.extension().is_some_and(|it| it == ending) {
            samples.push(fs::read(&path).unwrap());
        }
    }
    samples
}

/// The same, each cut where a line starts afresh into pieces of at most about `most` bytes.
pub fn pieces(ending: &str, most: usize) -> Vec<Vec<u8>> {
    let mut pieces = Vec::new();
    for sample in of_kind(ending) {
        let (mut start, mut end) = (0, 0);
        let is_fresh = |at: &usize| sample[at - 1] == b'\n' && sample[*at].is_ascii_alphabetic();
        for next in (1..sample.len()).filter(is_fresh).chain([sample.len()]) {
            if next - start > most {
                pieces.push(sample[start..end].to_vec());
                start = end;
            }
            end = next;
        }
        pieces.push(sample[start..].to_vec());
    }
    pieces
}

/// A libFuzzer dictionary of the words in `seeds`, and of those in the code of `pages`.
pub fn dictionary(seeds: &[Vec<u8>], pages: &[&str]) -> String {
    let pages = pages
        .iter()
        .map(|page| fs::read_to_string(root().join(format!("docs/{page}.md"))).unwrap());
    let code = pages.map(|page| page.split('`').skip(1).step_by(2).collect::<Vec<_>>().join(" "));
    let texts: Vec<_> = code.chain(seeds.iter().flat_map(|it| it.clone().try_into())).collect();
    let words = texts.iter().flat_map(|text| text.split_whitespace());
    let edges = ["\u{feff}", "\u{a0}", "“", "”", "é", "\x1b[2J", "\r", "1e39", "nan", "4294967296"];
    let words: BTreeSet<_> = words.chain(edges).map(str::as_bytes).chain([SEPARATOR]).collect();
    let entry = |word: &[u8]| word.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    words.iter().filter(|it| it.len() <= 32).map(|it| format!("\"{}\"\n", entry(it))).collect()
}
