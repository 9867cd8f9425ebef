//! Finds an included file, and keeps includes inside the folders that they may read.
//!
//! A path is first judged by its spelling alone, so a script cannot learn what exists elsewhere,
//! and then again with its links resolved.

use super::search::{Layers, below, from_entry, is_talker};
use crate::files::{FileSystem, without_dots};
use crate::model::Language;
use crate::suggest::suggest;
use ahash::AHashMap;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

// These keep thousands of bad includes quick to refuse.
const MAX_MISSES_HELPED: usize = 50;
const MAX_NAMES_COMPARED: usize = 500;
const MAX_NAMES_IN_A_PATH: usize = 32;

/// A folder that may be read, with all that is below it.
struct Root {
    canonical: PathBuf,
    shown: PathBuf,
    /// What goes before a path below it, in a database.
    stored_prefix: &'static str,
}

#[derive(Default)]
pub struct Sandbox {
    /// The search paths come first.
    roots: Vec<Root>,
    search_paths: usize,
    /// The entry file's path from a search path.
    searched_entry: Option<PathBuf>,
    /// Whether the first search path has given a file.
    pub has_read_addon: bool,
    /// Canonical paths.
    entry: Option<PathBuf>,
    include_dirs: Vec<PathBuf>,
    /// The names in each folder that has been searched, by their lower case.
    listings: AHashMap<PathBuf, BTreeMap<String, String>>,
    misses: usize,
}

pub struct Resolved {
    pub canonical: PathBuf,
    pub shown: PathBuf,
    pub stored_path: String,
    /// Where it was looked for first, in search paths that lack it.
    pub missed: Vec<PathBuf>,
}

pub enum IncludeError {
    /// `near` is a file with nearly that name.
    NotFound {
        tried: Vec<PathBuf>,
        near: Option<String>,
    },
    Outside,
}

impl Sandbox {
    /// Opens the search paths. Fails with one that is not a folder.
    pub fn search<'l>(&mut self, fs: &dyn FileSystem, layers: &'l Layers) -> Result<(), &'l Path> {
        for folder in &layers.folders {
            self.allow(fs, folder, "").filter(|it| fs.list(it).is_ok()).ok_or(&**folder)?;
            self.search_paths += 1;
        }
        self.searched_entry = layers.entry.clone();
        Ok(())
    }

    /// The entry file, from the first search path that has it.
    pub fn find_entry(&mut self, fs: &dyn FileSystem) -> Option<Resolved> {
        let entry = self.roots.first()?.canonical.join(self.searched_entry.as_ref()?);
        self.first_of(fs, &[entry]).ok()
    }

    /// Opens the entry file's folder, and the include folders.
    pub fn open(
        &mut self,
        fs: &dyn FileSystem,
        entry: Option<&Path>,
        language: Language,
        include_dirs: &[PathBuf],
    ) {
        if let Some(shown) = entry.and_then(Path::parent) {
            self.entry = self.allow(fs, shown, "");
            // Only Valve's own layout opens the folder above. Were every entry to, one mod could read the next.
            if language == Language::Txt && self.entry.as_deref().is_some_and(is_talker) {
                let canonical_above = self.entry.as_deref().and_then(Path::parent);
                let above = shown.parent().filter(|above| {
                    fs.canonicalize(&Path::new(".").join(above)).ok().as_deref() == canonical_above
                });
                self.allow(fs, &above.map_or_else(|| shown.join(".."), Path::to_owned), "../");
            }
        }
        self.include_dirs = include_dirs.iter().filter_map(|dir| self.allow(fs, dir, "")).collect();
    }

    pub fn allow(
        &mut self,
        fs: &dyn FileSystem,
        shown: &Path,
        stored_prefix: &'static str,
    ) -> Option<PathBuf> {
        let canonical = fs.canonicalize(&Path::new(".").join(shown)).ok()?;
        self.roots.push(Root {
            canonical: canonical.clone(),
            shown: shown.to_owned(),
            stored_prefix,
        });
        Some(canonical)
    }

    pub fn entry_folder(&self) -> Option<PathBuf> {
        self.entry.clone()
    }

    /// Tries `written` from each of `starts`, and then from each include folder and search path.
    pub fn resolve<'p>(
        &mut self,
        fs: &dyn FileSystem,
        written: &str,
        starts: impl Iterator<Item = &'p Path>,
    ) -> Result<Resolved, IncludeError> {
        let written = PathBuf::from(written.replace('\\', "/"));
        let from = |start: &Path| without_dots(&start.join(&written));
        let search_paths = self.roots[..self.search_paths].first().map(|it| &it.canonical);
        let others = self.include_dirs.iter().chain(search_paths).map(|dir| from(dir));
        self.first_of(fs, &Vec::from_iter(starts.map(from).chain(others)))
    }

    /// A file that `written` would name in an include folder, and the position of that folder.
    pub fn in_include_folder(
        &mut self,
        fs: &dyn FileSystem,
        written: &str,
    ) -> Option<(usize, Resolved)> {
        (0..self.include_dirs.len()).find_map(|position| {
            let path = without_dots(&self.include_dirs[position].join(written.replace('\\', "/")));
            let (roots, rest) = self.below_roots(&path)?;
            Some((position, self.walk(fs, roots.start, &rest).ok()??))
        })
    }

    /// Whether any of `files` is in the include folder at `position`.
    pub fn holds_any<'p>(
        &self,
        position: usize,
        mut files: impl Iterator<Item = &'p PathBuf>,
    ) -> bool {
        files.any(|file| file.starts_with(&self.include_dirs[position]))
    }

    fn first_of(
        &mut self,
        fs: &dyn FileSystem,
        candidates: &[PathBuf],
    ) -> Result<Resolved, IncludeError> {
        let (mut tried, mut near) = (Vec::new(), None);
        for candidate in candidates {
            let Some((roots, rest)) = self.below_roots(candidate) else { continue };
            let before = tried.len();
            for root in roots {
                match self.walk(fs, root, &rest) {
                    Ok(None) => return Err(IncludeError::Outside),
                    Ok(Some(found)) => {
                        self.has_read_addon |= root == 0;
                        return Ok(Resolved { missed: tried.split_off(before), ..found });
                    }
                    Err(nearest) => near = near.or(nearest),
                }
                tried.push(self.roots[root].shown.join(rest.iter().collect::<PathBuf>()));
            }
        }
        self.misses += 1;
        Err(if tried.is_empty() {
            IncludeError::Outside
        } else {
            IncludeError::NotFound { tried, near }
        })
    }

    /// The roots in which to look for `path`, and the names that lead down from them. What is
    /// spelled as being below one search path is looked for in all.
    fn below_roots<'p>(&self, path: &'p Path) -> Option<(Range<usize>, Vec<&'p OsStr>)> {
        let roots = self.roots.iter().enumerate();
        let mut found = roots.filter_map(|(at, root)| Some((at, below(&root.canonical, path)?)));
        let searched = found.clone().take_while(|&(at, _)| at < self.search_paths);
        match searched.min_by_key(|(_, rest)| rest.len()) {
            Some((_, rest)) => Some((0..self.search_paths, rest)),
            None => found.next().map(|(at, rest)| (at..at + 1, rest)),
        }
    }

    /// Follows `names` down from a root. `Ok(None)` if a link leads out of every root.
    fn walk(
        &mut self,
        fs: &dyn FileSystem,
        root: usize,
        names: &[&OsStr],
    ) -> Result<Option<Resolved>, Option<String>> {
        if names.len() > MAX_NAMES_IN_A_PATH {
            return Err(None);
        }
        let mut canonical = self.roots[root].canonical.clone();
        let mut spelled = Vec::new();
        for name in names {
            let name = self.spelling(fs, &canonical, &name.to_string_lossy())?;
            canonical = fs.canonicalize(&canonical.join(&name)).map_err(|_| None)?;
            if !self.roots.iter().any(|root| canonical.starts_with(&root.canonical)) {
                return Ok(None);
            }
            spelled.push(name);
        }
        let Root { shown, stored_prefix, .. } = &self.roots[root];
        let shown = shown.join(spelled.iter().collect::<PathBuf>());
        // So an add-on builds what it would if it were copied over the game.
        let stored_path = match self.searched_entry.as_ref().filter(|_| root < self.search_paths) {
            Some(entry) => from_entry(entry, &spelled),
            None => format!("{stored_prefix}{}", spelled.join("/")),
        };
        Ok(Some(Resolved { canonical, shown, stored_path, missed: Vec::new() }))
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
        let compared = if self.misses < MAX_MISSES_HELPED { MAX_NAMES_COMPARED } else { 0 };
        let nearest = || {
            suggest(name, listing.values().take(compared).map(String::as_str)).map(str::to_owned)
        };
        listing.get(&name.to_lowercase()).cloned().ok_or_else(nearest)
    }
}
