//! Search paths: folders that are laid over each other, so that the first which has a path wins.

use crate::files::{FileSystem, without_dots};
use crate::model::Language;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// How a project was found in its search paths.
#[derive(Clone, Debug, Default)]
pub struct Layers {
    /// As they were given, and then the game's folder if that was left out.
    pub folders: Vec<PathBuf>,
    /// The entry file's path from any of them, unless it lies elsewhere.
    pub entry: Option<PathBuf>,
}

impl Layers {
    pub fn new(fs: &dyn FileSystem, given: &[PathBuf], entry: Option<(&Path, Language)>) -> Self {
        let mut folders = given.to_vec();
        let Some((entry, language)) = entry.filter(|_| !given.is_empty()) else {
            return Self { folders, entry: None };
        };
        let real = real_folder(fs, entry);
        let from = |folder: &PathBuf| {
            let rest = below(&fs.canonicalize(&Path::new(".").join(folder)).ok()?, &real)?;
            Some(PathBuf::from_iter(rest))
        };
        // An add-on may lie inside the game's folder.
        let mut found = given.iter().filter_map(from).min_by_key(|rest| rest.iter().count());
        if found.is_none() && fs.canonicalize(entry).is_err() {
            found = entry.is_relative().then(|| without_dots(entry));
        } else if found.is_none() && given.len() == 1 {
            // One folder alone can only be meant to lie over the entry file's game.
            let is_talker = language == Language::Txt && real.parent().is_some_and(is_talker);
            let mut game = entry.to_owned();
            for _ in 0..if is_talker { 3 } else { 1 } {
                if game.file_name().is_some() { _ = game.pop() } else { game.push("..") }
            }
            found = from(&game);
            folders.push(game);
        }
        Self { folders, entry: found }
    }
}

/// `file`, whether or not it exists, with as much of its folder as does made canonical.
fn real_folder(fs: &dyn FileSystem, file: &Path) -> PathBuf {
    let file = Path::new(".").join(file);
    let real = file
        .ancestors()
        .skip(1)
        .find_map(|start| Some(fs.canonicalize(start).ok()?.join(file.strip_prefix(start).ok()?)));
    without_dots(&real.unwrap_or(file))
}

/// Whether `folder` is where a Source game keeps its rules.
pub fn is_talker(folder: &Path) -> bool {
    let is_named =
        |path: &Path, name| path.file_name().is_some_and(|last| last.eq_ignore_ascii_case(name));
    is_named(folder, "talker") && folder.parent().is_some_and(|up| is_named(up, "scripts"))
}

/// The names that lead from `folder` down to `path`, if it is spelled as being below that.
pub fn below<'p>(folder: &Path, path: &'p Path) -> Option<Vec<&'p OsStr>> {
    let mut names = path.iter();
    let is_next = |name| names.next().is_some_and(|it| it.eq_ignore_ascii_case(name));
    folder.iter().all(is_next).then(|| names.collect())
}

/// The way from the folder of `entry` to the file that `names` lead to, both from a search path.
pub fn from_entry(entry: &Path, names: &[String]) -> String {
    let folder = Vec::from_iter(entry.parent().into_iter().flatten());
    let shared = folder.iter().zip(names).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    "../".repeat(folder.len() - shared) + &names[shared..].join("/")
}
