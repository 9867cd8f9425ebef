//! The editor's open buffers, the projects that they are in, and which of those need reading again.
//!
//! Reading is a [`Job`], which owns all that it needs, so that it may run on another thread while
//! completion and hover go on with the reading before it.

use super::analysis::{Analysis, Depth, Problem};
use super::setup::{Setup, guess_entry};
use super::text::{Lines, Span};
use super::{View, running};
use crate::project::{FILE_NAME, Manifest};
use crate::workspace::has_ending;
use crate::{Result, Sources, Workspace};
use sayso_compiler::{FileSystem, MemoryFiles, editing::language_of};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

pub struct Document {
    pub path: PathBuf,
    pub real: PathBuf,
    pub text: String,
    pub lines: Lines,
    /// Whether it is read even if no project includes it. A `.txt` may be anything.
    stands_alone: bool,
    manifest: Option<PathBuf>,
    guessed_entry: OnceLock<PathBuf>,
}

/// The disk with buffers laid over it. What is written stays in memory.
pub struct Overlay {
    files: Mutex<MemoryFiles>,
    below: Arc<dyn Workspace>,
}

impl Overlay {
    pub fn new<'a>(
        below: &Arc<dyn Workspace>,
        buffers: impl Iterator<Item = (&'a Path, &'a [u8])>,
    ) -> Arc<Self> {
        let mut files = MemoryFiles::over(below.files());
        buffers.for_each(|(path, bytes)| files.insert(path, bytes));
        Arc::new(Self { files: Mutex::new(files), below: below.clone() })
    }
}

impl Workspace for Overlay {
    fn files(&self) -> Arc<dyn FileSystem> {
        self.files.files()
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result {
        self.files.write(path, bytes)
    }

    fn watch(&self, path: &Path) {
        self.below.watch(path);
    }
}

/// How many times anything has changed, and how many of those were not just typing in a source.
#[derive(Clone, Copy, Default, PartialEq)]
struct Revision {
    edits: u64,
    reloads: u64,
}

pub struct Job(Box<dyn FnOnce() -> Outcome + Send>);

pub struct Outcome(Revision, PathBuf, Product);

enum Product {
    Analysis(Arc<Analysis>),
    Run(Vec<Problem>),
}

impl Job {
    pub fn run(self) -> Outcome {
        self.0()
    }
}

pub struct Editor {
    /// The disk, and what flags say.
    sources: Sources,
    /// The one that was edited last comes last.
    documents: Vec<Document>,
    /// By project file, or else by entry.
    analyses: BTreeMap<PathBuf, (Revision, Arc<Analysis>)>,
    /// What running each open play file came to.
    runs: BTreeMap<PathBuf, (Revision, Vec<Problem>)>,
    revision: Revision,
}

impl Editor {
    /// Paths are absolute, here and in all that follows.
    pub fn new(sources: Sources) -> Self {
        let (documents, analyses, runs, revision) = Default::default();
        Self { sources, documents, analyses, runs, revision }
    }

    /// The sources as the editor has them now.
    pub(super) fn sources(&self) -> Sources {
        let buffers = self.documents.iter().map(|it| (&*it.path, it.text.as_bytes()));
        Sources {
            workspace: Overlay::new(&self.sources.workspace, buffers),
            ..self.sources.clone()
        }
    }

    /// `is_script` is whether the editor takes it for one of sayso's.
    pub fn open(&mut self, path: &Path, text: String, is_script: bool) {
        self.documents.retain(|it| it.path != path);
        let mut files = MemoryFiles::over(self.sources.workspace.files());
        files.insert(path, "");
        self.documents.push(Document {
            path: path.into(),
            real: files.canonicalize(path).unwrap_or_else(|_| path.into()),
            lines: Lines::new(&text),
            text,
            stands_alone: has_ending(path, "play") || is_script && language_of(path).is_some(),
            manifest: None,
            guessed_entry: OnceLock::new(),
        });
        self.reload();
    }

    /// Replaces a span of a buffer, or with none, all of it.
    pub fn edit(&mut self, path: &Path, span: Option<Span>, new_text: &str) {
        let Some(position) = self.documents.iter().position(|it| it.path == path) else { return };
        let mut it = self.documents.remove(position);
        let offsets =
            span.map(|span| [span.start, span.end].map(|at| it.lines.offset(&it.text, at)));
        let [start, end] = offsets.unwrap_or([0, it.text.len()]);
        it.text.replace_range(start..end.max(start), new_text);
        it.lines = Lines::new(&it.text);
        if has_ending(path, "play") {
            it.guessed_entry.take();
        }
        let is_indexed =
            self.analyses.values().any(|(_, analysis)| analysis.index.file(&it.real).is_some());
        self.documents.push(it);
        self.revision.edits += 1;
        // The project file, a translation or the like.
        if !is_indexed {
            self.reload();
        }
    }

    pub fn close(&mut self, path: &Path) {
        self.documents.retain(|it| it.path != path);
        self.runs.remove(path);
        self.reload();
    }

    /// Hears that something has changed on disk.
    pub fn reload(&mut self) {
        self.revision =
            Revision { edits: self.revision.edits + 1, reloads: self.revision.reloads + 1 };
        let files = self.sources().workspace.files();
        for it in &mut self.documents {
            it.manifest = Manifest::find(&*files, it.path.parent().unwrap_or(&it.path));
            it.guessed_entry.take();
        }
    }

    /// Its project file, unless that has been read and does not lead to it.
    pub(super) fn root_of<'a>(&'a self, it: &'a Document) -> Option<&'a PathBuf> {
        let leads_to_it = |root: &&PathBuf| {
            self.analyses
                .get(*root)
                .is_none_or(|(_, analysis)| analysis.index.file(&it.real).is_some())
        };
        let guess = || it.guessed_entry.get_or_init(|| guess_entry(&self.sources(), &it.path));
        it.manifest.as_ref().filter(leads_to_it).or_else(|| it.stands_alone.then(guess))
    }

    /// The most pressing work that is left. The outcome of one must be accepted before the next.
    pub fn next_job(&mut self) -> Option<Job> {
        let (revision, latest_first) = (self.revision, self.documents.iter().rev());
        let roots = latest_first.flat_map(|it| it.manifest.iter().chain(self.root_of(it)));
        let roots = Vec::from_iter(roots.cloned());
        self.analyses.retain(|root, _| roots.contains(root));
        let is_stale = |root: &PathBuf| self.analyses.get(root).is_none_or(|it| it.0 != revision);
        if let Some(root) = roots.into_iter().find(is_stale) {
            let (sources, before) = (self.sources(), self.analyses.get(&root).cloned());
            return Some(Job(Box::new(move || {
                let reloads = before.as_ref().is_none_or(|it| it.0.reloads != revision.reloads);
                let analysis = analyse(sources, &root, before.as_ref().map(|it| &*it.1), reloads);
                Outcome(revision, root, Product::Analysis(analysis.into()))
            })));
        }
        let is_stale = |it: &&Document| self.runs.get(&it.path).is_none_or(|run| run.0 != revision);
        let play =
            self.documents.iter().rev().filter(|it| has_ending(&it.path, "play")).find(is_stale)?;
        let (path, text, sources) = (play.path.clone(), play.text.clone(), self.sources());
        let analysis = self.analyses.get(self.root_of(play)?)?.1.clone();
        Some(Job(Box::new(move || {
            let problems = running::problems(&analysis, sources.workspace, &path, &text);
            Outcome(revision, path, Product::Run(problems))
        })))
    }

    /// Gives whether nothing has changed since its job was made.
    pub fn accept(&mut self, Outcome(revision, path, product): Outcome) -> bool {
        match product {
            Product::Analysis(analysis) => _ = self.analyses.insert(path, (revision, analysis)),
            Product::Run(problems) => _ = self.runs.insert(path, (revision, problems)),
        }
        revision == self.revision
    }

    /// Does all the work that is left, on this thread.
    pub fn catch_up(&mut self) {
        while let Some(job) = self.next_job() {
            self.accept(job.run());
        }
    }

    pub(super) fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.iter().find(|it| it.path == path)
    }

    /// The path by which the editor knows a file.
    pub(super) fn path_of<'a>(&'a self, real: &Path, path: &'a Path) -> &'a Path {
        self.documents.iter().find(|it| it.real == real).map_or(path, |it| &it.path)
    }

    /// An open buffer, with the latest reading of its project if there has been one.
    pub fn view(&self, path: &Path) -> Option<View<'_>> {
        let document = self.document(path)?;
        let (_, analysis) = self.analyses.get(self.root_of(document)?)?;
        let file = analysis.index.file(&document.real)?;
        Some(View { document, analysis, file })
    }

    /// Project files come first, since they know best.
    pub(super) fn analyses(&self) -> impl Iterator<Item = &Analysis> {
        let of = |is_project| {
            self.analyses.iter().filter(move |it| it.0.ends_with(FILE_NAME) == is_project)
        };
        of(true).chain(of(false)).map(|(_, (_, analysis))| &**analysis)
    }

    /// Those of every file that has any, open or not.
    pub fn problems(&self) -> BTreeMap<&Path, &[Problem]> {
        let (mut all, mut covered) = (BTreeMap::new(), BTreeSet::new());
        for analysis in self.analyses() {
            for (real, (path, problems)) in
                analysis.problems.iter().filter(|it| !covered.contains(it.0))
            {
                all.entry(self.path_of(real, path)).or_insert(&problems[..]);
            }
            covered.extend(analysis.index.files.iter().map(|file| &file.real));
        }
        let runs = self
            .runs
            .iter()
            .filter(|(path, run)| !run.1.is_empty() && self.document(path).is_some());
        all.extend(runs.map(|(path, run)| (&**path, &run.1[..])));
        all
    }
}

fn analyse(sources: Sources, root: &Path, before: Option<&Analysis>, reloads: bool) -> Analysis {
    let workspace = sources.workspace.clone();
    if let Some(before) = before.filter(|_| !reloads) {
        return Analysis::new(before.setup.clone(), workspace, Depth::Findings, Some(before));
    }
    let mut setup = Setup::load(sources, root);
    // While the project file is half typed, the scripts are read as they were.
    if let Some(before) = before.filter(|_| setup.units.is_empty() && !setup.mistakes.is_empty()) {
        setup = Setup { mistakes: setup.mistakes, ..Setup::clone(&before.setup) };
    }
    Analysis::new(setup.into(), workspace, Depth::Everything, before)
}
