//! The file system that sources are read through: the disk, or files in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::io::{self, Read};
use std::ops::Bound::{Excluded, Unbounded};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Everything that the compiler asks of files. Set one in [`Options::files`](crate::Options::files).
///
/// The compiler itself keeps includes inside the folders that they may read, whichever this is.
pub trait FileSystem: Debug + Send + Sync {
    /// The file's first `limit` bytes, or all of them if it has fewer.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// The one absolute path of a file or folder, with no links and no `..`. Fails if there is none.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    /// The names of the files and folders directly in `folder`, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<String>>;

    /// Every file under `folder`, at any depth, by its path from there.
    fn walk(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;
}

/// The operating system's files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl FileSystem for Disk {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        // Merely opening a pipe can block for ever.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            let what =
                if metadata.is_dir() { "it is a folder" } else { "it is a device or a pipe" };
            return Err(io::Error::other(what));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(metadata.len().min(limit) as usize)?;
        std::fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let entries = folder.read_dir()?.flatten();
        Ok(entries.filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }

    fn walk(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        folder.read_dir()?;
        // What cannot be read, such as a broken link, is as good as missing.
        let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
        let files = entries.into_iter().flatten().filter(|entry| entry.file_type().is_file());
        Ok(files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.into())).collect())
    }
}

/// Files in memory: a whole project, or an editor's unsaved buffers laid over the disk.
///
/// ```
/// use sayso_compiler::{MemoryFiles, Options, compile_file};
///
/// let mut files = MemoryFiles::default();
/// files.insert("game/main.say", "include barks.say");
/// files.insert("game/barks.say", "rule Hello { concept Greet  line hello \"Hello.\" }");
/// let mut options = Options::default();
/// options.files = Some(std::sync::Arc::new(files));
/// assert!(compile_file("game/main.say", &options).database().is_some());
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    /// By canonical path. A folder exists while a file is in it.
    files: BTreeMap<PathBuf, Arc<[u8]>>,
    below: Option<Arc<dyn FileSystem>>,
}

impl MemoryFiles {
    /// An overlay: what it does not hold is looked for in `below`.
    pub fn over(below: Arc<dyn FileSystem>) -> Self {
        Self { files: BTreeMap::new(), below: Some(below) }
    }

    /// Adds or replaces a file. With nothing below, a relative path starts from `/`.
    pub fn insert(&mut self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        self.files.insert(self.resolve(path.as_ref()), contents.as_ref().into());
    }

    /// Forgets a file, so that the one below shows again.
    pub fn remove(&mut self, path: impl AsRef<Path>) {
        self.files.remove(&self.resolve(path.as_ref()));
    }

    /// The canonical form of as much of `path` as exists below, then the rest as it is spelled.
    fn resolve(&self, path: &Path) -> PathBuf {
        let path = Path::new(".").join(path);
        let real = path.ancestors().find_map(|start| {
            let real = self.below.as_ref()?.canonicalize(start).ok()?;
            Some(real.join(path.strip_prefix(start).ok()?))
        });
        without_dots(&real.unwrap_or_else(|| Path::new("/").join(&path)))
    }

    /// The files held under a canonical `folder`, by their paths from there.
    fn under<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let later = self.files.range::<Path, _>((Excluded(folder), Unbounded));
        later.map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }

    fn below(&self) -> io::Result<&dyn FileSystem> {
        self.below.as_deref().ok_or(io::ErrorKind::NotFound.into())
    }

    /// An `entry` for each file held under `folder`, merged with what is `below`.
    fn merge<T: Ord>(
        &self,
        folder: &Path,
        entry: impl Fn(&Path) -> Option<T>,
        below: io::Result<Vec<T>>,
    ) -> io::Result<Vec<T>> {
        let mut all: BTreeSet<T> = self.under(&self.resolve(folder)).filter_map(entry).collect();
        if all.is_empty() {
            return below;
        }
        all.extend(below.unwrap_or_default());
        Ok(Vec::from_iter(all))
    }
}

impl FileSystem for MemoryFiles {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let real = self.resolve(path);
        match self.files.get(&real) {
            Some(bytes) => Ok(bytes[..limit.min(bytes.len() as u64) as usize].to_vec()),
            None if self.under(&real).next().is_some() => Err(io::Error::other("it is a folder")),
            None => self.below()?.read(path, limit),
        }
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let real = self.resolve(path);
        let is_held = self.files.contains_key(&real) || self.under(&real).next().is_some();
        if is_held { Ok(real) } else { self.below()?.canonicalize(path) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let name = |path: &Path| Some(path.iter().next()?.to_str()?.to_owned());
        self.merge(folder, name, self.below().and_then(|below| below.list(folder)))
    }

    fn walk(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let below = self.below().and_then(|below| below.walk(folder));
        self.merge(folder, |path| Some(path.to_owned()), below)
    }
}

/// Resolves `.` and `..` by spelling alone.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}
