//! Renaming across a project's scripts, text sheets and play files.
//!
//! The edits come from the cross-reference. The project is then read again with them made, and the
//! rename is refused unless every name is read as it was before.

mod dependents;
mod verify;

use super::Editor;
use super::analysis::{Analysis, Depth};
use super::documents::Overlay;
use super::index::{File, fold};
use super::setup::{Setup, guess_entry};
use super::text::{Edit, Position, widen};
use crate::{Failure, Result, Sources, did_you_mean};
use sayso_compiler::editing::{encode_edited, is_supplied};
use sayso_compiler::model::{Language, Occurrence, Role, Symbol, fold_key};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What can be renamed, and what each is called.
pub const KINDS: [(&str, Symbol); 5] = [
    ("key", Symbol::Key),
    ("concept", Symbol::Concept),
    ("criterion", Symbol::Criterion),
    ("rule", Symbol::Rule),
    ("group", Symbol::Group),
];

pub struct Change {
    pub path: PathBuf,
    pub edits: Vec<Edit>,
    pub before: Vec<u8>,
    /// In the same encoding.
    pub after: Vec<u8>,
}

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// Uses of the name that sayso cannot edit, each with its place and the cause.
    pub obstacles: Vec<String>,
    /// What else depends on the name.
    pub warnings: Vec<String>,
}

impl Plan {
    /// Why it is not carried out, if it has obstacles.
    pub fn refusal(&self) -> String {
        const MOST: usize = 10;
        let shown =
            String::from_iter(self.obstacles.iter().take(MOST).map(|it| format!("\n  {it}")));
        let more = self.obstacles.len().saturating_sub(MOST);
        let more = if more > 0 { format!("\n  and {more} more") } else { String::new() };
        format!("sayso cannot edit these uses:{shown}{more}\nNothing was renamed")
    }
}

struct Rename {
    symbol: Symbol,
    old: String,
    new: String,
}

fn kind_of(symbol: Symbol) -> Result<&'static str> {
    let kind = KINDS.iter().find(|kind| kind.1 == symbol).map(|kind| kind.0);
    kind.ok_or_else(|| {
        Failure::new("only a key, a concept, a criterion, a rule or a group can be renamed")
    })
}

fn read(sources: Sources, root: &Path) -> Result<Analysis> {
    let (workspace, setup) = (sources.workspace.clone(), Setup::load(sources, root));
    if let Some(mistake) = setup.mistakes.iter().find(|it| it.is_error() && setup.units.is_empty())
    {
        return Err(Failure::new(format_args!("the project cannot be read:\n{mistake}")));
    }
    Ok(Analysis::new(setup.into(), workspace, Depth::Names, None))
}

/// Plans a rename in the project that `file` is in, or with no file, in that of `sources`.
pub fn plan(
    sources: &Sources,
    file: Option<&Path>,
    symbol: Option<Symbol>,
    old: &str,
    new: &str,
) -> Result<Plan> {
    let whole = sources.manifest.as_ref().map(|it| read(sources.clone(), &it.path)).transpose()?;
    let whole = whole.filter(|it| file.is_none_or(|file| it.index.file(&it.real(file)).is_some()));
    let alone = || read(sources.clone(), &guess_entry(sources, &sources.entry_or(file)?));
    let analysis = whole.map_or_else(alone, Ok)?;
    if let Some(unread) = analysis
        .parts
        .iter()
        .flat_map(|it| it.project.diagnostics())
        // A sheet that lacks a column has none of its rows read.
        .find(|it| it.is_error() && (it.line == 0 || it.code == "missing-column"))
    {
        return Err(Failure::new(format_args!("the project cannot be read:\n{unread}")));
    }
    let asked = KINDS.iter().filter(|kind| symbol.is_none_or(|it| it == kind.1));
    let found =
        Vec::from_iter(asked.clone().filter(|kind| analysis.index.find(kind.1, old).is_some()));
    let kinds =
        |kinds: &[&(&str, Symbol)], joint| Vec::from_iter(kinds.iter().map(|it| it.0)).join(joint);
    match found[..] {
        [&(_, symbol)] => analysis.plan(Rename { symbol, old: old.into(), new: new.into() }),
        [] => {
            let names =
                asked.clone().flat_map(|kind| analysis.index.all(kind.1)).map(|it| &*it.spelling);
            let (kinds, hint) = (kinds(&Vec::from_iter(asked), " or "), did_you_mean(old, names));
            Err(Failure::new(format_args!("no {kinds} is called \"{old}\"{hint}")))
        }
        _ => Err(Failure::Usage(format!(
            "\"{old}\" is a {}; say which with --kind",
            kinds(&found, " and a ")
        ))),
    }
}

impl Editor {
    /// Plans to rename what is at a place. The project is read afresh, so that no file is missed.
    pub fn rename(&self, path: &Path, at: Position, new: &str) -> Result<Plan> {
        let name = self.view(path).and_then(|view| view.name_at(at));
        let name = name.ok_or_else(|| Failure::new("there is no name here"))?;
        kind_of(name.symbol)?;
        let sources = self.sources().in_project_of(Some(path), &mut Vec::new());
        let sources = sources.map_err(|_| Failure::new("mend the mistakes in sayso.toml first"))?;
        let mut plan = plan(&sources, Some(path), Some(name.symbol), &name.text, new)?;
        for change in &mut plan.changes {
            let real = sources.workspace.files().canonicalize(&change.path).unwrap_or_default();
            change.path = self.path_of(&real, &change.path).into();
            // The editor would have to guess its encoding, and might save it garbled.
            let is_marked =
                change.before.starts_with(b"\xff\xfe") || change.before.starts_with(b"\xfe\xff");
            if !is_marked && (str::from_utf8(&change.before).is_err() || change.before.contains(&0))
            {
                plan.obstacles.push(format!("{}: it is not UTF-8", change.path.display()));
            }
        }
        Ok(plan)
    }
}

impl Analysis {
    fn plan(&self, asked: Rename) -> Result<Plan> {
        let mut plan = Plan { warnings: self.dependents(&asked), ..Plan::default() };
        let mut renames = self.escalation_keys(&asked);
        renames.insert(0, asked);
        let mut edits: BTreeMap<&Path, (&File, BTreeMap<u32, _>)> = BTreeMap::new();
        for rename in &renames {
            self.refuse_if_fixed(rename)?;
            for (file, it) in self.index.uses(rename.symbol, &rename.old) {
                match obstacle(self, file, it) {
                    Some(cause) => plan
                        .obstacles
                        .push(format!("{}: {cause}", file.describe(file.span(it).start.line))),
                    None => {
                        let spelled = (it, spell(file, it, rename)?);
                        edits
                            .entry(&file.path)
                            .or_insert((file, BTreeMap::new()))
                            .1
                            .insert(it.bytes.start, spelled);
                    }
                }
            }
        }
        for file in &self.index.files {
            let is_old = |it: &&Occurrence| {
                it.role == Role::Unparsed && renames[0].is_old(file.xref().name(it))
            };
            let places = file
                .xref()
                .occurrences
                .iter()
                .filter(is_old)
                .map(|it| file.describe(file.span(it).start.line));
            plan.obstacles.extend(
                places.map(|place| format!("{place}: a mistake there hides what the name is")),
            );
        }
        plan.obstacles.dedup();
        for (file, edits) in edits.into_values() {
            plan.changes.push(self.change(file, edits.into_values())?);
        }
        let changed = plan.changes.iter().map(|it| (&*it.path, &*it.after));
        let after = Analysis::new(
            self.setup.clone(),
            Overlay::new(&self.sources.workspace, changed),
            Depth::Names,
            None,
        );
        verify::compare(self, &after, &renames, &mut plan.obstacles)?;
        Ok(plan)
    }

    /// A concept's step is remembered under `LEVEL.CONCEPT`, which rules may test.
    fn escalation_keys(&self, rename: &Rename) -> Vec<Rename> {
        let concepts = self.models().flat_map(|model| &model.concepts);
        let keys = concepts.filter_map(|concept| {
            let (level, name) = (&concept.escalation.as_ref()?.level, &concept.name);
            let new =
                format!("{}.{}", rename.of(Symbol::Key, level), rename.of(Symbol::Concept, name));
            Some(Rename { symbol: Symbol::Key, old: format!("{level}.{name}"), new })
        });
        keys.filter(|it| it.old != it.new).collect()
    }

    fn refuse_if_fixed(&self, rename @ Rename { symbol, old, new }: &Rename) -> Result {
        let (kind, refuse) = (kind_of(*symbol)?, |message| Err(Failure::Fault(message)));
        let is_built_in = |name: &&String| match symbol {
            Symbol::Key => is_supplied(&fold_key(name)),
            Symbol::Concept => sayso_story::format::CONCEPTS
                .iter()
                .chain(&["Rejoin"])
                .any(|it| it.eq_ignore_ascii_case(name)),
            _ => false,
        };
        let is_worlds = |key: &str| fold_key(key).len() < key.len();
        if new.is_empty() || !new.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
            return refuse(format!(
                "\"{new}\" cannot be a name here: use letters, digits, _, - and ."
            ));
        }
        if let Some(name) = [old, new].into_iter().find(is_built_in) {
            return refuse(format!("the {kind} \"{name}\" is sayso's own"));
        }
        if *symbol == Symbol::Key && is_worlds(new) && !fold_key(old).starts_with("world") {
            return refuse(format!(
                "\"{new}\" would be the world's memory, which \"{old}\" is not"
            ));
        }
        if self.index.find(*symbol, old).is_some_and(|it| it.is_in_base) {
            return refuse(format!(
                "the {kind} \"{old}\" is the base's, which is not part of this project"
            ));
        }
        if self.index.find(*symbol, new).is_some() && !rename.is_old(new) {
            let first = self.index.uses(*symbol, new).next();
            let place = first
                .map_or("the base".into(), |(file, it)| file.describe(file.span(it).start.line));
            return refuse(format!("there is already a {kind} called \"{new}\", in {place}"));
        }
        Ok(())
    }

    fn change<'a>(
        &self,
        file: &File,
        spelled: impl Iterator<Item = (&'a Occurrence, String)>,
    ) -> Result<Change> {
        let (text, before) = (&file.xref().text, self.sources.workspace.read(&file.path)?);
        let (mut edited, mut copied, mut edits) = (String::new(), 0, Vec::new());
        for (it, new_text) in spelled {
            edited.extend([&text[copied..widen(&it.bytes).start], &new_text]);
            copied = widen(&it.bytes).end;
            edits.push(Edit { range: file.span(it), new_text });
        }
        edited += &text[copied..];
        let after =
            encode_edited(&edited, (text, &before), self.sources.encoding).ok_or_else(|| {
                Failure::at(
                    &file.path,
                    "its encoding is mixed, or lacks a letter of the new name; save it as UTF-8",
                )
            })?;
        Ok(Change { path: file.path.clone(), edits, before, after })
    }
}

impl Rename {
    fn is_old(&self, name: &str) -> bool {
        fold(self.symbol, name) == fold(self.symbol, &self.old)
    }

    /// What any name is called afterwards.
    fn of<'a>(&'a self, symbol: Symbol, name: &'a str) -> &'a str {
        if symbol == self.symbol && self.is_old(name) { &self.new } else { name }
    }
}

fn obstacle(analysis: &Analysis, file: &File, it: &Occurrence) -> Option<&'static str> {
    let (all, folders) = (&file.xref().occurrences, &analysis.sources.search_paths);
    // An add-on may lie inside the game's folder, or the game inside the add-on's.
    let holder =
        folders.iter().filter(|it| file.path.starts_with(it)).max_by_key(|it| it.iter().count());
    let alike = all[all.partition_point(|other| other.bytes.start < it.bytes.start)..].iter();
    let mut others = alike
        .take_while(|other| other.bytes.start < it.bytes.end)
        .filter_map(|other| other.role.symbol());
    match others.find(|&other| Some(other) != it.role.symbol()) {
        _ if file.sheet().is_some() => Some("sayso cannot write in a workbook"),
        _ if file.xref().stamped.as_ptr_range().contains(&std::ptr::from_ref(it)) => {
            Some("a template puts the name together")
        }
        _ if holder != folders.first() && file.source().is_some() => {
            Some("it is the game's file, not the add-on's")
        }
        Some(Symbol::Line) if file.language() == Some(Language::Sheet) => {
            Some("the rule is named after its line's id; name it in a Rule column")
        }
        Some(_) => Some("the same word is also another kind of name, or part of one"),
        None => None,
    }
}

/// The new name, as this use of the old one must have it. A key of the world's memory is spelled
/// `world.bell`, `worldbell` or just `bell`, depending on where it stands.
fn spell(file: &File, it: &Occurrence, Rename { symbol, old, new }: &Rename) -> Result<String> {
    if *symbol != Symbol::Key {
        return Ok(new.clone());
    }
    let (written, name) = (file.xref().spelling(&it.bytes), file.xref().name(it));
    let has_dot = |key: &str| fold_key(key).len() < key.len();
    let start = if has_dot(new) { "world." } else { "world" }.len();
    let own =
        new.get(start..).filter(|rest| fold_key(new).starts_with("world") && !rest.is_empty());
    match own {
        Some(own) if written.len() < name.len() => Ok(own.into()),
        Some(own) if has_dot(written) => Ok(format!("world.{own}")),
        Some(own) if fold_key(written).starts_with("world") => Ok(format!("world{own}")),
        None if written.len() < name.len() || has_dot(written) => Err(Failure::new(format_args!(
            "\"{old}\" is the world's memory, so its new name must start with \"world.\" too"
        ))),
        _ => Ok(new.clone()),
    }
}
