//! `sayso.toml`: which sources make up a project, and how they are read.

mod read;

pub use read::KEYS;

use crate::{Failure, Remark, Result, Sink, Sources, did_you_mean, workspace::has_ending};
use sayso::Score;
use sayso_compiler::{Diagnostic, Dialect, Encoding, FileSystem};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub const FILE_NAME: &str = "sayso.toml";

/// The sources of one database.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    pub entry: PathBuf,
    /// Its translated string tables.
    pub languages: Vec<PathBuf>,
}

/// A project file. Its paths have its folder joined on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    pub path: PathBuf,
    pub main: Unit,
    /// Each is built against `main`.
    pub regions: Vec<Unit>,
    pub base: Option<PathBuf>,
    pub dialect: Option<Dialect>,
    pub map: Option<String>,
    pub search_paths: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub encoding: Option<Encoding>,
    pub fact_weights: Vec<(String, Score)>,
    pub assets: Vec<PathBuf>,
    pub cast: Option<PathBuf>,
    pub durations: Option<PathBuf>,
    pub schema: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    /// The folder that databases are built into.
    pub output: PathBuf,
    /// Files that it names and that are missing, though not every command needs them.
    pub warnings: Vec<Diagnostic>,
}

impl Manifest {
    /// The nearest project file in `folder` or above it, spelled as a path from there.
    pub fn find(files: &dyn FileSystem, folder: &Path) -> Option<PathBuf> {
        let mut folder =
            PathBuf::from_iter(folder.components().filter(|&it| it != Component::CurDir));
        loop {
            let path = folder.join(FILE_NAME);
            if files.canonicalize(&path).is_ok() {
                return Some(path);
            }
            if folder.file_name().is_some() {
                folder.pop();
            } else {
                files.canonicalize(&Path::new(".").join(&folder)).ok()?.parent()?;
                folder.push("..");
            }
        }
    }

    /// Reads the file at `path`, and emits its errors.
    pub fn load(sources: &Sources, path: &Path, sink: &mut dyn Sink) -> Result<Self> {
        let text = sources.read_text(path, sink)?;
        Self::parse(&*sources.workspace.files(), path, &text).or_else(|errors| {
            errors.into_iter().try_for_each(|it| sink.emit(Remark::Mistake(it.into()).into()))?;
            Err(Failure::Reported)
        })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The main one, and then the regions.
    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        [&self.main].into_iter().chain(&self.regions)
    }

    pub fn entries(&self) -> Vec<PathBuf> {
        self.units().map(|unit| unit.entry.clone()).collect()
    }

    /// Every play file in its folder or below, but those of another project or in a hidden folder.
    pub fn play_files(&self, files: &dyn FileSystem) -> Vec<PathBuf> {
        let all = files.walk(&Path::new(".").join(self.folder())).unwrap_or_default();
        let is_hidden = |path: &Path| path.iter().any(|it| it.as_encoded_bytes().starts_with(b"."));
        let others = all.iter().filter(|it| it.ends_with(FILE_NAME)).filter_map(|it| it.parent());
        let others = Vec::from_iter(others.filter(|folder| folder.file_name().is_some()));
        let is_own = |path: &&PathBuf| {
            has_ending(path, "play")
                && !is_hidden(path)
                && !others.iter().any(|it| path.starts_with(it))
        };
        all.iter().filter(is_own).map(|path| self.folder().join(path)).collect()
    }
}

impl Sources {
    /// Joins the project that `file` is in, or with no file the working folder's, if there is one.
    pub fn in_project_of(self, file: Option<&Path>, sink: &mut dyn Sink) -> Result<Self> {
        let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
        match Manifest::find(&*self.workspace.files(), folder) {
            Some(path) => {
                self.workspace.watch(&path);
                Manifest::load(&self, &path, sink).map(|manifest| self.with(manifest))
            }
            None => Ok(self),
        }
    }

    /// Takes from `manifest` whatever flags have not said.
    pub fn with(mut self, manifest: Manifest) -> Self {
        self.base = self.base.or_else(|| manifest.base.clone());
        self.dialect = self.dialect.or(manifest.dialect);
        self.map = self.map.or_else(|| manifest.map.clone());
        self.encoding = self.encoding.or(manifest.encoding);
        if self.include_dirs.is_empty() {
            self.include_dirs = manifest.include_dirs.clone();
        }
        if self.search_paths.is_empty() {
            self.search_paths = manifest.search_paths.clone();
        }
        if self.fact_weights.is_empty() {
            self.fact_weights = manifest.fact_weights.clone();
        }
        Self { manifest: Some(Arc::new(manifest)), ..self }
    }

    /// The project, for a command that was given no source.
    pub fn require_manifest(&self) -> Result<&Manifest> {
        self.manifest.as_deref().ok_or_else(|| {
            Failure::Usage(format!(
                "name a script, a spreadsheet or a database; or run this in a project, which has a {FILE_NAME}"
            ))
        })
    }

    /// `given`, or else the project's entry.
    pub fn entry_or(&self, given: Option<&Path>) -> Result<PathBuf> {
        given.map_or_else(|| Ok(self.require_manifest()?.main.entry.clone()), |it| Ok(it.into()))
    }

    /// `given`, or if there are none, the entry and the regions of any project.
    pub fn entries_or(&self, given: Vec<PathBuf>) -> Vec<PathBuf> {
        self.manifest.as_ref().filter(|_| given.is_empty()).map_or(given, |it| it.entries())
    }

    pub fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        let files = self.workspace.files();
        let real = |path| files.canonicalize(path).ok();
        one == other || real(one).is_some_and(|one| Some(one) == real(other))
    }

    /// What `path` is built against, if it is a region and no flag has given another base.
    pub(crate) fn entry_under(&self, path: &Path) -> Option<&Path> {
        let manifest = self.manifest.as_deref().filter(|it| it.base == self.base)?;
        let is_region = manifest.regions.iter().any(|it| self.is_same_file(&it.entry, path));
        is_region.then_some(&*manifest.main.entry)
    }
}

/// Reads the number of a fact weight.
pub fn fact_weight(text: &str) -> std::result::Result<Score, String> {
    const MOST: f64 = sayso_kernel::format::MAX_WEIGHT as f64;
    match text.trim().parse::<f64>().map(|weight| (weight * 1000.0).round()) {
        Ok(weight) if (0.0..=MOST).contains(&weight) => Ok(Score::from_thousandths(weight as i64)),
        _ => Err(format!("the weight must be a number from 0 to {}", MOST / 1000.0)),
    }
}

/// Reads the label of an encoding.
pub fn encoding(label: &str) -> std::result::Result<Encoding, &'static str> {
    Encoding::for_label(label).ok_or(
        "sayso knows no such encoding; it knows windows-1250 to windows-1258, shift_jis, gbk, big5, euc-kr, macintosh and others",
    )
}

/// Reads the name of a dialect.
pub fn dialect(name: &str) -> std::result::Result<Dialect, String> {
    let names = || Dialect::ALL.iter().map(|it| it.name());
    let unknown = || {
        format!(
            "the dialects are {}{}",
            Vec::from_iter(names()).join(", "),
            did_you_mean(name, names())
        )
    };
    Dialect::for_name(name).ok_or_else(unknown)
}
