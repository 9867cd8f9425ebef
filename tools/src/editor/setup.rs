//! What is read once for a project, and again only when something changes on disk.

use super::index::Index;
use super::play_names::cross_reference;
use crate::check::Inputs;
use crate::project::{FILE_NAME, Unit};
use crate::workspace::has_ending;
use crate::{Event, Failure, Remark, Result, Sources};
use sayso_compiler::check::CheckOptions;
use sayso_compiler::editing::{decode_verbatim, language_of};
use sayso_compiler::model::{CrossReference, Language, Role, Symbol};
use sayso_compiler::{Diagnostic, FileSystem, MemoryFiles, Options, Severity, limits};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A script may share its folder with anything.
const MOST_NEIGHBOURS: usize = 200;

#[derive(Clone)]
pub struct Setup {
    pub sources: Sources,
    pub options: Options,
    /// The main one first.
    pub units: Vec<(Unit, CheckOptions)>,
    /// Those that may be this project's.
    pub plays: Vec<PathBuf>,
    pub mistakes: Vec<Diagnostic>,
}

impl Setup {
    /// `root` is a project file, an entry, or a play file that mounts nothing. `sources` has only
    /// what flags say. What goes wrong is kept in `mistakes`.
    pub fn load(sources: Sources, root: &Path) -> Self {
        let (options, mut events) = (Options::default(), Vec::new());
        let mut setup =
            Self { sources, options, units: Vec::new(), plays: Vec::new(), mistakes: Vec::new() };
        if let Err(failure) = setup.fill(root, &mut events) {
            setup.fail(root, &failure);
        }
        for event in events {
            match event {
                Event::Remark(Remark::Mistake(it)) => setup.mistakes.push(*it),
                Event::Remark(Remark::Compiled(all)) => {
                    setup.mistakes.extend(all.into_iter().filter(Diagnostic::is_error))
                }
                _ => {}
            }
        }
        setup
    }

    fn fail(&mut self, root: &Path, failure: &Failure) {
        if !matches!(failure, Failure::Reported) {
            let (file, message) = (root.display().to_string(), failure.to_string());
            self.mistakes.push(Diagnostic::in_file(
                &file,
                Severity::Error,
                "unreadable-file",
                message,
            ));
        }
    }

    fn fill(&mut self, root: &Path, events: &mut Vec<Event>) -> Result {
        let (files, folder) = (self.sources.workspace.files(), root.parent().unwrap_or(root));
        // A folder changes when a file is added to it.
        self.sources.workspace.watch(folder);
        self.sources = self.sources.clone().in_project_of(Some(root), events)?;
        let units = match self.sources.manifest.clone().filter(|_| root.ends_with(FILE_NAME)) {
            Some(manifest) => {
                self.mistakes.extend(manifest.warnings.iter().cloned());
                manifest.assets.iter().for_each(|path| self.sources.workspace.watch(path));
                self.plays = manifest.play_files(&*files);
                manifest.units().cloned().collect()
            }
            None if has_ending(root, "play") => {
                self.plays = vec![root.into()];
                Vec::new()
            }
            None => {
                self.plays = neighbours(&*files, folder, |path| has_ending(path, "play"));
                vec![Unit { entry: root.into(), languages: Vec::new() }]
            }
        };
        self.options = self.sources.options(events)?;
        for unit in units {
            unit.languages.iter().for_each(|path| self.sources.workspace.watch(path));
            // The scripts can still be checked without their translations or assets.
            let read = Inputs::default().read(&self.sources, &unit, events);
            let options = read.map_err(|failure| self.fail(root, &failure)).unwrap_or_default();
            self.units.push((unit, options));
        }
        Ok(())
    }
}

fn neighbours(files: &dyn FileSystem, folder: &Path, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut names = files.list(&Path::new(".").join(folder)).unwrap_or_default();
    names.sort();
    names
        .iter()
        .map(|name| folder.join(name))
        .filter(|it| is_wanted(it))
        .take(MOST_NEIGHBOURS)
        .collect()
}

pub fn read_verbatim(sources: &Sources, path: &Path) -> Option<String> {
    let bytes = sources.workspace.files().read(path, limits::MAX_FILE_BYTES as u64).ok()?;
    Some(decode_verbatim(&bytes, sources.encoding))
}

/// The paths that a script includes, or that a play file mounts or includes.
pub fn paths_in(xref: &CrossReference) -> impl Iterator<Item = String> {
    let paths = xref.occurrences.iter().filter(|it| it.role == Role::Reads(Symbol::File));
    paths.map(|it| xref.name(it).replace('\\', "/"))
}

/// The scripts that a play file mounts, itself or through those that it includes.
pub fn mounted_by(sources: &Sources, play: &Path) -> Vec<PathBuf> {
    let (mut paths, mut next) = (vec![play.to_owned()], 0);
    while let Some(path) = paths.get(next).cloned().filter(|_| next < MOST_NEIGHBOURS) {
        next += 1;
        if let Some(text) =
            has_ending(&path, "play").then(|| read_verbatim(sources, &path)).flatten()
        {
            let named = Vec::from_iter(paths_in(&cross_reference(text, &Index::default())));
            let new =
                named.iter().map(|it| path.with_file_name(it)).filter(|it| !paths.contains(it));
            paths.extend(Vec::from_iter(new));
        }
    }
    paths.into_iter().filter(|path| language_of(path).is_some()).collect()
}

/// For a file that no project file accounts for: the script beside it that leads to it by includes.
pub fn guess_entry(sources: &Sources, file: &Path) -> PathBuf {
    let mut entry = file.to_owned();
    if has_ending(file, "play") {
        return mounted_by(sources, file).into_iter().next().unwrap_or(entry);
    }
    let is_script = |path: &Path| language_of(path).is_some_and(|it| it != Language::Sheet);
    let scripts = neighbours(&*sources.workspace.files(), file.parent().unwrap_or(file), is_script);
    let mut options = Options::default();
    options.files = Some(Arc::new(MemoryFiles::default()));
    let mut includers = Vec::from_iter(scripts.into_iter().filter_map(|path| {
        let text = read_verbatim(sources, &path)
            .filter(|it| it.to_ascii_lowercase().contains("include"))?;
        let read = sayso_compiler::read_text(&path.to_string_lossy(), &text, &options);
        Some((path, Vec::from_iter(paths_in(&read.model.files.first()?.xref))))
    }));
    let names = |written: &String, path: &Path| {
        Path::new(written)
            .file_name()
            .zip(path.file_name())
            .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    while let Some(at) = includers.iter().position(|it| it.1.iter().any(|it| names(it, &entry))) {
        entry = includers.remove(at).0;
    }
    entry
}
