//! Opens databases, compiling those that are given as sources.

use crate::project::Manifest;
use crate::{Event, Failure, Remark, Result, Sink, Workspace};
use sayso::{AlignedBytes, Config, Database, Runtime, Score};
use sayso_compiler::diagnostic::decode_file;
use sayso_compiler::{Compiled, Diagnostic, Dialect, Encoding, MemoryFiles, Options, Project};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Where files are, and how to compile those that are sources.
#[derive(Clone)]
pub struct Sources {
    pub workspace: Arc<dyn Workspace>,
    /// A database whose criteria, groups and memory the sources may use.
    pub base: Option<PathBuf>,
    pub fact_weights: Vec<(String, Score)>,
    pub include_dirs: Vec<PathBuf>,
    /// Add-ons, and then the game.
    pub search_paths: Vec<PathBuf>,
    /// That of sources, and of play, query and level files, that are not UTF.
    pub encoding: Option<Encoding>,
    pub dialect: Option<Dialect>,
    /// A Mapbase level whose rules are added.
    pub map: Option<String>,
    /// The project file, if the sources are in a project.
    pub manifest: Option<Arc<Manifest>>,
}

impl From<MemoryFiles> for Sources {
    fn from(files: MemoryFiles) -> Self {
        let workspace = Arc::new(Mutex::new(files));
        Self {
            workspace,
            base: None,
            fact_weights: Vec::new(),
            include_dirs: Vec::new(),
            search_paths: Vec::new(),
            encoding: None,
            dialect: None,
            map: None,
            manifest: None,
        }
    }
}

/// Turns the entry's options into a region's. A level's rules are the entry's alone.
pub(crate) fn make_regional(options: &mut Options, main: Option<Database>) {
    (options.base, options.map) = (main, None);
}

/// No files at all.
impl Default for Sources {
    fn default() -> Self {
        MemoryFiles::default().into()
    }
}

impl Sources {
    /// The compiler's options, with the base opened. They let lines lack ids.
    pub fn options(&self, sink: &mut dyn Sink) -> Result<Options> {
        let mut options = Options::default();
        options.files = Some(self.workspace.files());
        options.fact_weights = self.fact_weights.clone();
        options.include_dirs = self.include_dirs.clone();
        options.search_paths = self.search_paths.clone();
        options.encoding = self.encoding;
        options.dialect = self.dialect;
        options.draft = true;
        options.base =
            self.base.as_ref().map(|it| self.open(it, &options, &[], sink)).transpose()?;
        options.map = self.map.clone();
        Ok(options)
    }

    /// The same for the source at `path`, whose base is the project's entry if it is a region.
    pub fn options_for(&self, path: &Path, sink: &mut dyn Sink) -> Result<Options> {
        self.adapt(path, &self.options(sink)?, &[], sink)
    }

    fn adapt(
        &self,
        path: &Path,
        options: &Options,
        earlier: &[Database],
        sink: &mut dyn Sink,
    ) -> Result<Options> {
        let mut adapted = options.clone();
        if let Some(entry) = self.entry_under(path) {
            let opened = earlier.iter().find(|it| entry.file_stem() == Some(it.name().as_ref()));
            // Its warnings are not the region's.
            let errors = &mut |event| match event {
                Event::Remark(Remark::Compiled(found))
                    if !found.iter().any(Diagnostic::is_error) =>
                {
                    Ok(())
                }
                event => sink.emit(event),
            };
            let main =
                opened.cloned().map_or_else(|| self.open(entry, options, &[], errors), Ok)?;
            make_regional(&mut adapted, Some(main));
        } else if self
            .manifest
            .as_ref()
            .and_then(|it| it.base.as_ref())
            .is_some_and(|it| self.is_same_file(it, path))
        {
            adapted.base = None;
        }
        Ok(adapted)
    }

    /// Reads a play, query or level file, however an editor saved it. Every line ends in `\n`.
    pub fn read_text(&self, path: &Path, sink: &mut dyn Sink) -> Result<String> {
        let bytes = self.workspace.read_undecoded(path)?;
        let (text, warning) = self.decode(&path.display().to_string(), &bytes);
        warning.into_iter().try_for_each(|it| sink.emit(Remark::Mistake(it.into()).into()))?;
        Ok(text)
    }

    /// The text of such a file, and a warning if more than its comments may be garbled.
    pub fn decode(&self, file: &str, bytes: &[u8]) -> (String, Option<Diagnostic>) {
        decode_file(file, bytes, self.encoding, |line| {
            let (before, _) = line.split_once("//")?;
            let may_be_text = before.matches(['"', '“', '”', '„']).count() % 2 == 1;
            (!may_be_text && !before.ends_with(|c: char| !c.is_whitespace()))
                .then_some(before.len())
        })
    }

    /// Opens each path in turn. A source may use the names of one before it.
    pub fn databases(&self, paths: &[PathBuf], sink: &mut dyn Sink) -> Result<Vec<Database>> {
        let (options, mut databases) = (self.options(sink)?, Vec::new());
        for path in paths {
            databases.push(self.open(path, &options, &databases, sink)?);
        }
        Ok(databases)
    }

    /// A runtime with all of `paths` mounted.
    pub fn runtime(&self, paths: &[PathBuf], sink: &mut dyn Sink) -> Result<Runtime> {
        let mut runtime = Runtime::new(Config::roomy())?;
        for (path, database) in paths.iter().zip(self.databases(paths, sink)?) {
            runtime.mount(database).map_err(|error| Failure::at(path, error))?;
        }
        runtime.mount_notices().try_for_each(|notice| sink.warn(notice.to_string()))?;
        Ok(runtime)
    }

    /// Opens a database, or compiles a source. Unless `options` has a base, the base is the first
    /// of `earlier` that the source compiles against, if there is one.
    pub fn open(
        &self,
        path: &Path,
        options: &Options,
        earlier: &[Database],
        sink: &mut dyn Sink,
    ) -> Result<Database> {
        self.workspace.watch(path);
        if self.workspace.is_database(path) {
            let bytes = AlignedBytes::from(&self.workspace.read(path)?[..]);
            return Database::open(bytes).map_err(|error| Failure::at(path, error));
        }
        self.workspace.refuse_pack(path)?;
        let options = &self.adapt(path, options, earlier, sink)?;
        let guesses = earlier.iter().filter(|_| options.base.is_none()).cloned().map(Some);
        let mut attempts = guesses.chain([options.base.clone()]).map(|base| {
            let mut options = options.clone();
            options.base = base;
            self.compile(path, &options)
        });
        let mut compiled = attempts.next().expect("the last attempt is always there");
        if compiled.bytes().is_none() {
            compiled = attempts.find(|attempt| attempt.bytes().is_some()).unwrap_or(compiled);
        }
        sink.emit(Remark::Compiled(compiled.diagnostics().to_vec()).into())?;
        compiled.database().ok_or(Failure::Reported)
    }

    /// Reads sources for a command that needs more of them than a database keeps.
    pub fn project(&self, path: &Path, options: &Options) -> Result<Project> {
        if self.workspace.is_database(path) {
            return Err(Failure::at(path, "it is a built database; give its source instead"));
        }
        let _progress = self.workspace.progress(format!("Reading {}", path.display()), false);
        let project = sayso_compiler::read_file(path, options);
        project.files().iter().for_each(|file| self.workspace.watch(file));
        Ok(project)
    }

    pub fn compile(&self, path: &Path, options: &Options) -> Compiled {
        let _progress = self.workspace.progress(format!("Compiling {}", path.display()), false);
        let compiled = sayso_compiler::compile_file(path, options);
        compiled.files().iter().for_each(|file| self.workspace.watch(file));
        compiled
    }
}
