//! Every file of a project, and where each name is written in them.

use super::text::{Lines, Location, Span, widen};
use ahash::AHashMap;
use sayso::Database;
use sayso_compiler::model::{CriterionId, CrossReference, Language, Occurrence, Place, Role};
use sayso_compiler::model::{SourceFile, Symbol, fold_key, fold_word};
use sayso_compiler::{Project, editing::with_keys};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub enum Contents {
    /// One of a project's files.
    Source(Arc<Project>, usize),
    Play(CrossReference),
}

pub struct File {
    /// As the project spells it.
    pub path: PathBuf,
    /// With no links, so that it is the same however the file was reached.
    pub real: PathBuf,
    pub contents: Contents,
    pub lines: OnceLock<Lines>,
}

impl File {
    /// `None` for a play file.
    pub fn source(&self) -> Option<&SourceFile> {
        match &self.contents {
            Contents::Source(project, at) => Some(&project.model.files[*at]),
            Contents::Play(_) => None,
        }
    }

    pub fn language(&self) -> Option<Language> {
        self.source().map(|source| source.language)
    }

    pub fn xref(&self) -> &CrossReference {
        match &self.contents {
            Contents::Source(project, at) => &project.model.files[*at].xref,
            Contents::Play(xref) => xref,
        }
    }

    /// Those that templates put together come after those that are written out.
    pub fn occurrence(&self, at: u32) -> &Occurrence {
        let CrossReference { occurrences, stamped, .. } = self.xref();
        occurrences.get(at as usize).unwrap_or_else(|| &stamped[at as usize - occurrences.len()])
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(&self.xref().text))
    }

    /// Its name, if it is a sheet of a workbook, which no text editor opens.
    pub fn sheet(&self) -> Option<&str> {
        self.source()?.sheet.as_deref()
    }

    pub fn span(&self, it: &Occurrence) -> Span {
        self.lines().span(widen(&it.bytes))
    }

    /// In a sheet, a place is a cell, and its row is shown.
    pub fn span_at(&self, Place { line, column, length, .. }: Place) -> Span {
        let is_cell = self.language() == Some(Language::Sheet) || length == 0 && column <= 1;
        let (column, length) = if is_cell { (1, u32::MAX) } else { (column, length) };
        self.lines().span(self.lines().bytes(&self.xref().text, line, column, length))
    }

    pub fn location(&self, span: Span) -> Location {
        Location {
            path: self.path.clone(),
            span: if self.sheet().is_some() { Span::default() } else { span },
        }
    }

    /// `barks.say:12`, for a line from 0.
    pub fn describe(&self, line: u32) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        match self.sheet() {
            Some(sheet) => format!("{name}, sheet {sheet}, row {}", line + 1),
            None => format!("{name}:{}", line + 1),
        }
    }
}

/// All that is known of one name.
#[derive(Default)]
pub struct Entry {
    /// That of its definition, or else its first.
    pub spelling: String,
    /// Positions in the files, and in their occurrences.
    pub uses: Vec<(u32, u32)>,
    pub is_defined: bool,
    pub is_in_base: bool,
    /// The unit that defines it, and its id there.
    pub criterion: Option<(usize, CriterionId)>,
}

pub fn fold(symbol: Symbol, name: &str) -> Cow<'_, str> {
    if symbol == Symbol::Key { fold_key(name) } else { fold_word(name) }
}

#[derive(Default)]
pub struct Index {
    pub files: Vec<File>,
    /// By folded name.
    names: BTreeMap<Symbol, AHashMap<String, Entry>>,
    /// For each folded key, how often each word or member is its value.
    values: AHashMap<String, AHashMap<String, usize>>,
}

fn entry_in<'m, T: Default>(map: &'m mut AHashMap<String, T>, name: Cow<'_, str>) -> &'m mut T {
    map.entry(name.into_owned()).or_default()
}

impl Index {
    /// Gives its position. A file that two databases include is added once.
    pub fn add(&mut self, file: File) -> usize {
        let is_same =
            |it: &File| it.real.as_os_str() == file.real.as_os_str() && it.sheet() == file.sheet();
        if let Some(position) = self.files.iter().position(is_same) {
            return position;
        }
        let (position, xref) = (self.files.len(), file.xref());
        for (at, (it, key)) in
            with_keys(xref).chain(xref.stamped.iter().map(|it| (it, None))).enumerate()
        {
            let Some(symbol) = it.role.symbol() else { continue };
            let (name, defines) = (xref.name(it), matches!(it.role, Role::Defines(_)));
            let entry = self.entry(symbol, name);
            entry.uses.push((position as u32, at as u32));
            if defines && !std::mem::replace(&mut entry.is_defined, true) {
                name.clone_into(&mut entry.spelling);
            }
            if let Some(key) = key.filter(|_| matches!(symbol, Symbol::Word | Symbol::Member)) {
                *entry_in(entry_in(&mut self.values, fold_key(key)), fold_word(name)) += 1;
            }
        }
        self.files.push(file);
        position
    }

    pub fn entry(&mut self, symbol: Symbol, name: &str) -> &mut Entry {
        let entry = entry_in(self.names.entry(symbol).or_default(), fold(symbol, name));
        if entry.spelling.is_empty() {
            entry.spelling = name.into();
        }
        entry
    }

    pub fn add_base(&mut self, base: &Database, project: &Project) {
        let (tables, model) = (base.tables(), &project.model);
        let mut add = |symbol, name: &str| self.entry(symbol, name).is_in_base = true;
        tables.names.keys.iter().for_each(|it| add(Symbol::Key, tables.text.get(it.name)));
        tables.rules.rules.iter().for_each(|it| add(Symbol::Rule, tables.text.get(it.name)));
        let answered = tables.names.answered_concepts.iter().copied();
        let concepts = answered.chain(tables.rules.followups.iter().map(|it| it.concept));
        concepts
            .filter(|&it| it != sayso_kernel::format::NONE)
            .for_each(|it| add(Symbol::Concept, tables.word_name(it)));
        let criteria = model.criteria.iter().filter(|it| it.imported);
        criteria.flat_map(|it| &it.name).for_each(|name| add(Symbol::Criterion, name));
        model.groups.iter().filter(|it| it.imported).for_each(|it| add(Symbol::Group, &it.name));
    }

    pub fn find(&self, symbol: Symbol, name: &str) -> Option<&Entry> {
        self.names.get(&symbol)?.get(&*fold(symbol, name))
    }

    /// In no order.
    pub fn entries(&self) -> impl Iterator<Item = (Symbol, &Entry)> {
        self.names.iter().flat_map(|(&symbol, names)| names.values().map(move |it| (symbol, it)))
    }

    /// In no order.
    pub fn all(&self, symbol: Symbol) -> impl Iterator<Item = &Entry> {
        self.names.get(&symbol).into_iter().flat_map(|names| names.values())
    }

    /// The words and members that `key` is given or tested for, and how often. In no order.
    pub fn values_of(&self, key: &str) -> impl Iterator<Item = (&Entry, usize)> {
        let values = self.values.get(&*fold_key(key)).into_iter().flatten();
        values.filter_map(|(word, &count)| {
            Some((self.find(Symbol::Word, word).or(self.find(Symbol::Member, word))?, count))
        })
    }

    pub fn uses(
        &self,
        symbol: Symbol,
        name: &str,
    ) -> impl Iterator<Item = (&File, &Occurrence)> + use<'_> {
        let uses = self.find(symbol, name).into_iter().flat_map(|entry| &entry.uses);
        uses.map(|&(file, at)| {
            let file = &self.files[file as usize];
            (file, file.occurrence(at))
        })
    }

    pub fn file(&self, real: &std::path::Path) -> Option<&File> {
        self.files.iter().find(|file| file.real == real)
    }
}
