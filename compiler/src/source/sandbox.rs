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
    roots: Vec<Root>,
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
}

pub enum IncludeError {
    /// `near` is a file with nearly that name.
    NotFound {
        tried: Vec<PathBuf>,
        near: Option<String>,
    },
    Outside,
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|last| last.eq_ignore_ascii_case(name))
}

impl Sandbox {
    pub fn new(
        fs: &dyn FileSystem,
        entry: Option<&Path>,
        language: Language,
        include_dirs: &[PathBuf],
    ) -> Self {
        let mut sandbox = Self::default();
        if let Some(shown) = entry.and_then(Path::parent) {
            sandbox.entry = sandbox.allow(fs, shown, "");
            // Only Valve's own layout opens the folder above. Were every entry to, one mod could read the next.
            let is_talker = |canonical: &Path| {
                is_named(canonical, "talker")
                    && canonical.parent().is_some_and(|up| is_named(up, "scripts"))
            };
            if language == Language::Txt && sandbox.entry.as_deref().is_some_and(is_talker) {
                let canonical_above = sandbox.entry.as_deref().and_then(Path::parent);
                let above = shown.parent().filter(|above| {
                    fs.canonicalize(&Path::new(".").join(above)).ok().as_deref() == canonical_above
                });
                sandbox.allow(fs, &above.map_or_else(|| shown.join(".."), Path::to_owned), "../");
            }
        }
        sandbox.include_dirs =
            include_dirs.iter().filter_map(|dir| sandbox.allow(fs, dir, "")).collect();
        sandbox
    }

    fn allow(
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

    /// Tries `written` from each of `starts`, and then from each include folder.
    pub fn resolve<'p>(
        &mut self,
        fs: &dyn FileSystem,
        written: &str,
        starts: impl Iterator<Item = &'p Path>,
    ) -> Result<Resolved, IncludeError> {
        let written = PathBuf::from(written.replace('\\', "/"));
        let from = |start: &Path| without_dots(&start.join(&written));
        let candidates: Vec<_> =
            starts.map(from).chain(self.include_dirs.iter().map(|dir| from(dir))).collect();

        let (mut tried, mut near) = (Vec::new(), None);
        for candidate in &candidates {
            let Some((root, rest)) = self.below_a_root(candidate) else { continue };
            tried.push(self.roots[root].shown.join(rest.iter().collect::<PathBuf>()));
            match self.walk(fs, root, &rest) {
                Ok(found) => return found.ok_or(IncludeError::Outside),
                Err(nearest) => near = near.or(nearest),
            }
        }
        self.misses += 1;
        Err(if tried.is_empty() {
            IncludeError::Outside
        } else {
            IncludeError::NotFound { tried, near }
        })
    }

    /// The first root that `path` is spelled as being below, and the names that lead down from it.
    fn below_a_root<'p>(&self, path: &'p Path) -> Option<(usize, Vec<&'p OsStr>)> {
        self.roots.iter().enumerate().find_map(|(position, root)| {
            let mut names = path.iter();
            let is_below = root
                .canonical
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
        Ok(Some(Resolved {
            canonical,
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
        let compared = if self.misses < MAX_MISSES_HELPED { MAX_NAMES_COMPARED } else { 0 };
        let nearest = || {
            suggest(name, listing.values().take(compared).map(String::as_str)).map(str::to_owned)
        };
        listing.get(&name.to_lowercase()).cloned().ok_or_else(nearest)
    }
}
