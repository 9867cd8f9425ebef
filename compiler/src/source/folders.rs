//! Finds an included file, and keeps includes inside the folders that they may read.
//!
//! A path is first judged by its spelling alone, so a script cannot learn what exists elsewhere,
//! and then again with its links resolved.

use crate::files::{FileSystem, without_dots};
use crate::model::Language;
use crate::suggest::suggest;
use ahash::AHashMap;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

// These keep thousands of bad includes quick to refuse.
const MOST_MISSES_HELPED: usize = 50;
const MOST_NAMES_COMPARED: usize = 500;
const MOST_NAMES_IN_A_PATH: usize = 32;

/// A folder that may be read, with all that is below it.
struct Root {
    real: PathBuf,
    shown: PathBuf,
    /// What goes before a path below it, in a database.
    stored_prefix: &'static str,
}

#[derive(Default)]
pub struct Folders {
    roots: Vec<Root>,
    /// Real paths.
    entry: Option<PathBuf>,
    include_dirs: Vec<PathBuf>,
    /// The names in each folder that has been searched, by their lower case.
    listings: AHashMap<PathBuf, BTreeMap<String, String>>,
    misses: usize,
}

pub struct Located {
    pub real: PathBuf,
    pub shown: PathBuf,
    pub stored_path: String,
}

pub enum Miss {
    /// `near` is a file with nearly that name.
    Absent {
        tried: Vec<PathBuf>,
        near: Option<String>,
    },
    Outside,
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|last| last.eq_ignore_ascii_case(name))
}

impl Folders {
    pub fn new(
        fs: &dyn FileSystem,
        entry: Option<&Path>,
        language: Language,
        include_dirs: &[PathBuf],
    ) -> Self {
        let mut folders = Self::default();
        if let Some(shown) = entry.and_then(Path::parent) {
            folders.entry = folders.allow(fs, shown, "");
            // Only Valve's own layout opens the folder above. Were every entry to, one mod could read the next.
            let is_talker = |real: &Path| {
                is_named(real, "talker") && real.parent().is_some_and(|up| is_named(up, "scripts"))
            };
            if language == Language::Txt && folders.entry.as_deref().is_some_and(is_talker) {
                let real_above = folders.entry.as_deref().and_then(Path::parent);
                let above = shown.parent().filter(|above| {
                    fs.canonicalize(&Path::new(".").join(above)).ok().as_deref() == real_above
                });
                folders.allow(fs, &above.map_or_else(|| shown.join(".."), Path::to_owned), "../");
            }
        }
        folders.include_dirs =
            include_dirs.iter().filter_map(|dir| folders.allow(fs, dir, "")).collect();
        folders
    }

    fn allow(
        &mut self,
        fs: &dyn FileSystem,
        shown: &Path,
        stored_prefix: &'static str,
    ) -> Option<PathBuf> {
        let real = fs.canonicalize(&Path::new(".").join(shown)).ok()?;
        self.roots.push(Root { real: real.clone(), shown: shown.to_owned(), stored_prefix });
        Some(real)
    }

    pub fn entry_folder(&self) -> Option<PathBuf> {
        self.entry.clone()
    }

    /// Tries `written` from each of `starts`, and then from each include folder.
    pub fn locate<'p>(
        &mut self,
        fs: &dyn FileSystem,
        written: &str,
        starts: impl Iterator<Item = &'p Path>,
    ) -> Result<Located, Miss> {
        let written = PathBuf::from(written.replace('\\', "/"));
        let from = |start: &Path| without_dots(&start.join(&written));
        let candidates: Vec<_> =
            starts.map(from).chain(self.include_dirs.iter().map(|dir| from(dir))).collect();

        let (mut tried, mut near) = (Vec::new(), None);
        for candidate in &candidates {
            let Some((root, rest)) = self.below_a_root(candidate) else { continue };
            tried.push(self.roots[root].shown.join(rest.iter().collect::<PathBuf>()));
            match self.walk(fs, root, &rest) {
                Ok(found) => return found.ok_or(Miss::Outside),
                Err(nearest) => near = near.or(nearest),
            }
        }
        self.misses += 1;
        Err(if tried.is_empty() { Miss::Outside } else { Miss::Absent { tried, near } })
    }

    /// The first root that `path` is spelled as being below, and the names that lead down from it.
    fn below_a_root<'p>(&self, path: &'p Path) -> Option<(usize, Vec<&'p OsStr>)> {
        self.roots.iter().enumerate().find_map(|(position, root)| {
            let mut names = path.iter();
            let is_below = root
                .real
                .iter()
                .all(|name| names.next().is_some_and(|n| n.eq_ignore_ascii_case(name)));
            is_below.then(|| (position, names.collect()))
        })
    }

    /// Follows `names` down from a root. `Ok(None)` if a link leads out of every root.
    fn walk(
        &mut self,
        fs: &dyn FileSystem,
        root: usize,
        names: &[&OsStr],
    ) -> Result<Option<Located>, Option<String>> {
        if names.len() > MOST_NAMES_IN_A_PATH {
            return Err(None);
        }
        let mut real = self.roots[root].real.clone();
        let mut spelled = Vec::new();
        for name in names {
            let name = self.spelling(fs, &real, &name.to_string_lossy())?;
            real = fs.canonicalize(&real.join(&name)).map_err(|_| None)?;
            if !self.roots.iter().any(|root| real.starts_with(&root.real)) {
                return Ok(None);
            }
            spelled.push(name);
        }
        let Root { shown, stored_prefix, .. } = &self.roots[root];
        let shown = shown.join(spelled.iter().collect::<PathBuf>());
        Ok(Some(Located {
            real,
            shown,
            stored_path: format!("{stored_prefix}{}", spelled.join("/")),
        }))
    }

    /// How `folder` spells `name`, which matches in any letter case; or else the nearest name in it.
    fn spelling(
        &mut self,
        fs: &dyn FileSystem,
        folder: &Path,
        name: &str,
    ) -> Result<String, Option<String>> {
        if fs.canonicalize(&folder.join(name)).is_ok() {
            return Ok(name.to_owned());
        }
        let listing = self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let mut names = fs.list(folder).unwrap_or_default();
            names.sort();
            names.into_iter().map(|name| (name.to_lowercase(), name)).collect()
        });
        let compared = if self.misses < MOST_MISSES_HELPED { MOST_NAMES_COMPARED } else { 0 };
        let nearest = || {
            suggest(name, listing.values().take(compared).map(String::as_str)).map(str::to_owned)
        };
        listing.get(&name.to_lowercase()).cloned().ok_or_else(nearest)
    }
}
