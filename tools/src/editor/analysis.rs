//! One reading of a whole project: its models, its index and its findings.

use super::index::{Contents, File, Index};
use super::play_names::cross_reference;
use super::setup::{Setup, mounted_by, read_verbatim};
use super::text::{Lines, Location, Span};
use crate::{Sources, Workspace};
use crate::{check::Inputs, sources::make_regional};
use sayso::Database;
use sayso_compiler::check::{Standings, check};
use sayso_compiler::model::{Model, Place, Symbol};
use sayso_compiler::{Diagnostic, Options, Project, Severity};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A diagnostic, at its place in an editor.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub span: Span,
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(it: &Diagnostic, span: Span) -> Self {
        let cell = it.cell.as_ref().map(|cell| format!("{cell}: ")).unwrap_or_default();
        Self {
            span,
            severity: it.severity,
            code: it.code,
            message: cell + &it.message,
            help: it.help.clone(),
        }
    }

    /// With no place in its line, it is about all of that.
    pub fn in_text(it: &Diagnostic, text: &str, lines: &Lines) -> Self {
        let (column, length) = if it.length == 0 { (1, u32::MAX) } else { (it.column, it.length) };
        Self::new(it, lines.span(lines.bytes(text, it.line, column, length)))
    }
}

/// How much is worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Names,
    /// All that `check` finds, but for the limits that only building a database meets.
    Findings,
    Everything,
}

/// The sources of one database, as they were read.
pub struct Part {
    pub project: Arc<Project>,
    pub options: Options,
    pub standings: Arc<Standings>,
    /// For each of the model's files, its position in the index.
    files: Vec<usize>,
}

pub struct Analysis {
    pub setup: Arc<Setup>,
    /// The setup's, with the files as they were for this reading.
    pub sources: Sources,
    pub parts: Vec<Part>,
    pub index: Index,
    /// By real path, with the path to show.
    pub problems: BTreeMap<PathBuf, (PathBuf, Vec<Problem>)>,
    /// The latest build of the main database, which the regions are read against.
    main: Option<Database>,
}

impl Analysis {
    pub fn new(
        setup: Arc<Setup>,
        workspace: Arc<dyn Workspace>,
        depth: Depth,
        before: Option<&Self>,
    ) -> Self {
        let sources = Sources { workspace, ..setup.sources.clone() };
        let (index, problems, main) =
            (Index::default(), BTreeMap::new(), before.and_then(|it| it.main.clone()));
        let mut analysis = Self { setup, sources, parts: Vec::new(), index, problems, main };
        analysis.read();
        analysis.read_plays();
        let mut found = analysis.setup.mistakes.clone();
        if depth != Depth::Names {
            // Otherwise such an error would come and go with each edit.
            let mut earlier =
                before.iter().flat_map(|it| it.problems.values()).flat_map(|it| &it.1);
            let builds = depth == Depth::Everything || earlier.any(|it| it.code == "limit");
            (0..analysis.parts.len()).for_each(|part| analysis.check(part, builds, &mut found));
        }
        analysis.place(found);
        analysis
    }

    pub fn real(&self, path: &Path) -> PathBuf {
        self.sources.workspace.files().canonicalize(path).unwrap_or_else(|_| path.into())
    }

    fn add_files(&mut self, project: &Arc<Project>) -> Vec<usize> {
        let add = |(at, source): (usize, &sayso_compiler::model::SourceFile)| {
            let (path, contents) =
                (PathBuf::from(&source.path), Contents::Source(project.clone(), at));
            self.index.add(File {
                real: self.real(&path),
                path,
                contents,
                lines: Default::default(),
            })
        };
        project.model.files.iter().enumerate().map(add).collect()
    }

    fn read(&mut self) {
        let setup = self.setup.clone();
        for (position, (unit, _)) in setup.units.iter().enumerate() {
            let mut options = setup.options.clone();
            options.files = Some(self.sources.workspace.files());
            if position > 0 {
                make_regional(&mut options, self.main.clone());
            }
            let project = Arc::new(sayso_compiler::read_file(&unit.entry, &options));
            project.files().iter().for_each(|file| self.sources.workspace.watch(file));
            if position == 0 && setup.units.len() > 1 {
                self.main = project.compile(&options).database().or(self.main.take());
            }
            let files = self.add_files(&project);
            options
                .base
                .iter()
                .filter(|_| position == 0)
                .for_each(|base| self.index.add_base(base, &project));
            let copies = BTreeSet::from_iter(project.model.adaptations.iter().map(|it| it.0));
            for (id, criterion) in project.model.criteria.iter().enumerate() {
                if let Some(name) = criterion.name.as_ref().filter(|_| !copies.contains(&id)) {
                    self.index
                        .entry(Symbol::Criterion, name)
                        .criterion
                        .get_or_insert((position, id));
                }
            }
            self.parts.push(Part { project, options, standings: Arc::default(), files });
        }
        if let Some(schema) =
            setup.units.first().and_then(|(_, it)| it.schema.as_ref()?.files().first())
        {
            self.add_files(&Arc::new(sayso_compiler::read_file(schema, &self.parts[0].options)));
        }
    }

    /// A play file is another project's if it mounts scripts, and none of them is this one's.
    fn read_plays(&mut self) {
        for path in &self.setup.clone().plays {
            self.sources.workspace.watch(path);
            let Some(text) = read_verbatim(&self.sources, path) else { continue };
            let xref = cross_reference(text, &self.index);
            let scripts = mounted_by(&self.sources, path).into_iter();
            let own = Vec::from_iter(scripts.map(|it| self.index.file(&self.real(&it)).is_some()));
            if own.is_empty() || own.contains(&true) {
                let contents = Contents::Play(xref);
                self.index.add(File {
                    path: path.clone(),
                    real: self.real(path),
                    contents,
                    lines: Default::default(),
                });
            }
        }
    }

    fn check(&mut self, part: usize, builds: bool, found: &mut Vec<Diagnostic>) {
        let mut options = self.setup.units[part].1.clone();
        (options.skips_build, options.keeps_standings) = (!builds, true);
        if part == 0 {
            options.regions =
                self.parts[1..].iter().map(|it| Project::clone(&it.project)).collect();
        }
        let Part { project, options: read_with, standings, .. } = &mut self.parts[part];
        let report = Inputs::default().check(
            &self.sources,
            (project, read_with),
            &mut options,
            &mut Vec::new(),
        );
        let report = report.unwrap_or_else(|failure| {
            let file = self.sources.manifest.as_ref().map(|it| it.path.display().to_string());
            found.push(Diagnostic::in_file(
                &file.unwrap_or_default(),
                Severity::Error,
                "unreadable-file",
                failure.to_string(),
            ));
            check(project, read_with, &options)
        });
        *standings = report.standings.clone();
        // Until the entry has built, a region lacks its names.
        if part == 0 || self.main.is_some() {
            found.extend_from_slice(report.findings());
        }
    }

    fn place(&mut self, mut found: Vec<Diagnostic>) {
        found.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
        found.dedup();
        for group in found.chunk_by(|a, b| a.file == b.file) {
            let path = PathBuf::from(&group[0].file);
            let real = self.real(&path);
            let problems: Vec<_> = match self.index.file(&real) {
                Some(file) => {
                    let at = |it: &Diagnostic| Place {
                        line: it.line,
                        column: it.column,
                        length: it.length,
                        ..Place::default()
                    };
                    group
                        .iter()
                        .map(|it| Problem::new(it, file.location(file.span_at(at(it))).span))
                        .collect()
                }
                None => {
                    let text = read_verbatim(&self.sources, &path).unwrap_or_default();
                    let lines = Lines::new(&text);
                    group.iter().map(|it| Problem::in_text(it, &text, &lines)).collect()
                }
            };
            self.problems.entry(real).or_insert((path, Vec::new())).1.extend(problems);
        }
    }

    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.parts.iter().map(|part| &part.project.model)
    }

    /// The file that a place in a part's model is in. `None` if it is in the base.
    pub fn file_at(&self, part: &Part, at: Place) -> Option<&File> {
        part.files
            .get(at.file as usize)
            .filter(|_| at.line > 0)
            .map(|&file| &self.index.files[file])
    }

    pub fn location(&self, part: &Part, at: Place) -> Option<Location> {
        self.file_at(part, at).map(|file| file.location(file.span_at(at)))
    }

    /// The rule of this name. Of several, the nearest that starts by `line` of the file at `real`.
    pub fn rule(&self, name: &str, real: &Path, line: u32) -> Option<(&Part, usize)> {
        let rules = self.parts.iter().flat_map(|part| {
            let rules = part.project.model.rules.iter().enumerate();
            rules
                .filter(|(_, rule)| rule.name.eq_ignore_ascii_case(name))
                .map(move |(id, rule)| (part, id, rule.at))
        });
        let nearest = rules.max_by_key(|&(part, _, at)| {
            (at.line - 1.min(at.line) <= line
                && self.file_at(part, at).is_some_and(|it| it.real == real))
            .then_some(at.line)
        });
        nearest.map(|(part, id, _)| (part, id))
    }
}
