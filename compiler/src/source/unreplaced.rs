//! Files that seem meant to take the place of the game's, and do not.

use crate::files::FileSystem;
use crate::model::{Place, fold_word};
use crate::reader::Reader;
use ahash::{AHashMap, AHashSet};
use sayso_kernel::Database;
use std::path::{Path, PathBuf};

const HOW: &str = "to lay an add-on's files over the game's, give the game's entry file, with --search-path ADDON --search-path GAME";

fn file_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase()
}

/// The include at `at` found `read`, and so passed over the same path in an include folder.
pub fn in_include_folder(reader: &mut Reader, at: Place, read: &Path, unread: &Path) {
    let (read, unread) = (read.display(), unread.display());
    let message = format!("\"{unread}\" is not read: an include folder comes after \"{read}\"");
    reader.warning(at, "unreplaced-file", message).help(HOW);
}

/// Nothing was read from `addon`, the first search path. It may have been given a level too high or low.
pub fn in_search_path(reader: &mut Reader, fs: &dyn FileSystem, addon: &Path) {
    let files = reader.model.files.iter().zip(0..);
    let read: AHashMap<_, u32> = files.map(|(file, at)| (file_name(&file.path), at)).collect();
    let namesake = |path: PathBuf| Some((*read.get(&file_name(path.to_str()?))?, path));
    let mut held = fs.walk(&Path::new(".").join(addon)).unwrap_or_default().into_iter();
    if let Some((file, path)) = held.find_map(namesake) {
        let message = format!("\"{}\" does not take this file's place", addon.join(path).display());
        reader.warning(Place { file, ..Place::default() }, "unreplaced-file", message).help(
            "give both the add-on and the game as search paths, so that each file has the same path from both",
        );
    }
}

/// A file with the name of one of the base's, and one of that file's rules, is a changed copy.
pub fn in_base(reader: &mut Reader, base: &Database) {
    let tables = base.tables();
    let names =
        Vec::from_iter(tables.source.files.iter().map(|&it| file_name(tables.text.get(it))));
    let own = Vec::from_iter(reader.model.files.iter().map(|file| file_name(&file.path)));
    if !own.iter().any(|name| names.contains(name)) {
        return;
    }
    let placed = tables.rules.rules.iter().zip(tables.source.rules);
    let theirs: AHashSet<_> = placed
        .filter_map(|(rule, at)| {
            Some((names.get(at.file as usize)?, fold_word(tables.text.get(rule.name))))
        })
        .collect();
    let (mut copies, mut seen) = (Vec::new(), AHashSet::new());
    for rule in reader.model.rules.iter().filter(|rule| !rule.replaces && !rule.generated) {
        let Some(file) = own.get(rule.at.file as usize) else { continue };
        if theirs.contains(&(file, fold_word(&rule.name))) && seen.insert(rule.at.file) {
            copies.push((rule.at, file));
        }
    }
    for (at, file) in copies {
        let message = format!(
            "this file does not replace the base's \"{file}\": the rules of both are mounted, and compete"
        );
        reader.warning(at, "unreplaced-file", message).help(HOW);
    }
}
