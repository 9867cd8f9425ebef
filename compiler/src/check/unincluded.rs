//! Scripts that lie beside a project's own, and that nothing includes.

use super::{Context, Findings, quoted};
use crate::behaviour::Repertoire;
use crate::files::{FileSystem, MemoryFiles};
use crate::model::{Language, Model, Place, Role, SourceFile, Symbol, fold_word};
use crate::options::Options;
use crate::project::{Project, read_file};
use crate::source::{Layers, language_of};
use ahash::{AHashMap, AHashSet};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

// A project may share its folder with anything.
const MAX_FILES: usize = 200;
const MAX_BYTES: usize = 8 << 20;

/// A file with rules in it, or with settings for the project's. Its names are folded.
struct Script {
    /// From the entry file's folder, with `/`.
    path: String,
    has_rules: bool,
    concepts: AHashSet<String>,
    /// A Source game's maps load scripts of their own, which use no other's names.
    may_stand_alone: bool,
    /// The first criterion that it uses and that nothing defines, as written.
    lacks: Option<String>,
}

pub struct Unincluded<'c> {
    context: &'c Context<'c>,
    project: &'c Project,
    files: &'c dyn FileSystem,
    /// Read only if a finding needs them.
    scripts: OnceCell<Vec<Script>>,
    /// The paths that another finding's help has named.
    named: RefCell<AHashSet<String>>,
}

impl<'c> Unincluded<'c> {
    pub fn new(context: &'c Context<'c>, project: &'c Project, options: &'c Options) -> Self {
        let (scripts, named) = Default::default();
        Self { context, project, files: options.file_system(), scripts, named }
    }

    /// What to do, if one of the scripts has a rule for `concept`.
    pub fn answer_to(&self, concept: &str) -> Option<String> {
        let script = self.scripts().iter().find(|it| it.concepts.contains(&*fold_word(concept)))?;
        self.named.borrow_mut().insert(script.path.clone());
        Some(format!("{} does, but nothing includes it; {}", script.path, self.advice(script)))
    }

    /// Reports the rest. Beside a project of one file, they are more likely other projects.
    pub fn check(&self, findings: &mut Findings<'_>) {
        let Some(at) = self.context.model.files.first().and_then(last_include) else { return };
        let is_left = |it: &&Script| !it.may_stand_alone && !self.named.borrow().contains(&it.path);
        for script in self.scripts().iter().filter(is_left) {
            let what = if script.has_rules { "rules" } else { "settings for your concepts" };
            let message = format!("{} has {what}, but nothing includes it", quoted(&script.path));
            findings
                .add("unincluded-file", at, message)
                .about(&script.path)
                .help(self.advice(script));
        }
    }

    fn advice(&self, script: &Script) -> String {
        let entry = &self.context.model.files[0];
        let keyword = if entry.language == Language::Txt { "#include" } else { "include" };
        let first = script.lacks.as_ref().map_or_else(String::new, |name| {
            format!("define the criteria that it lacks, such as {}, and ", quoted(name))
        });
        format!("{first}add this to {}: {keyword} \"{}\"", entry.stored_path, script.path)
    }

    fn scripts(&self) -> &[Script] {
        self.scripts.get_or_init(|| self.find().unwrap_or_default())
    }

    fn find(&self) -> Option<Vec<Script>> {
        let model = self.context.model;
        // After other errors, an include may be in what could not be read.
        let mut errors = self.project.diagnostics().iter().filter(|it| it.is_error());
        if errors.any(|error| matches!(error.code, "limit" | "syntax" | "unclosed-brace")) {
            return None;
        }
        let others = self.read_neighbours()?;
        let includes = |file: &SourceFile| -> Vec<_> {
            names(file, Role::Reads(Symbol::File)).map(file_name).collect()
        };
        let own: AHashSet<_> = model.files.iter().map(|it| file_name(&it.stored_path)).collect();
        let theirs: AHashSet<_> =
            others.iter().flat_map(|(_, it)| &it.files).flat_map(includes).collect();
        // What is being checked is then only a part of the project.
        if theirs.contains(&file_name(&model.files[0].stored_path)) {
            return None;
        }
        let defined: AHashSet<_> = model.files.iter().flat_map(definitions).collect();
        let comments = model.files.iter().flat_map(|file| {
            file.xref.comments.iter().map(|comment| file.xref.spelling(&comment.bytes))
        });
        let left_out: Vec<_> =
            comments.filter(|it| it.contains("include")).map(str::to_lowercase).collect();
        let is_source_game = file_name(&model.files[0].path) == "response_rules.txt";
        let concepts_of_criteria = self.concepts_of_criteria();
        let all_files = model.files.iter().chain(others.iter().flat_map(|(_, it)| &it.files));
        let named = all_files.flat_map(|it| names(it, Role::Defines(Symbol::Criterion)));
        let known_criteria: AHashSet<_> = named.map(|it| fold_word(it).into_owned()).collect();

        let answered = model.files.iter().flat_map(|it| names(it, Role::Reads(Symbol::Concept)));
        let mut without_settings: AHashSet<_> = answered.map(fold_word).collect();
        model.concepts.iter().for_each(|it| _ = without_settings.remove(&fold_word(&it.name)));

        let scripts = others.into_iter().filter_map(|(path, other)| {
            let files = &other.files;
            let rules: Vec<_> = files.iter().flat_map(definitions).collect();
            let folded = |role| files.iter().flat_map(move |it| names(it, role)).map(fold_word);
            let criteria: Vec<_> = folded(Role::Reads(Symbol::Criterion)).collect();
            let named = criteria.iter().filter_map(|it| concepts_of_criteria.get(&**it)).copied();
            let concepts = named.flatten().map(|it| fold_word(it));
            // A branch waits for its event, and does not answer it.
            let book = Repertoire::of(&other, &Default::default()).book;
            let blocks = book.strategies.iter().flat_map(|it| &it.blocks);
            let mut events =
                Vec::from_iter(blocks.flat_map(|it| &it.events).map(|it| fold_word(it)));
            let read = folded(Role::Reads(Symbol::Concept)).filter(|concept| {
                events
                    .iter()
                    .position(|it| it == concept)
                    .map(|at| events.swap_remove(at))
                    .is_none()
            });
            let concepts = concepts.chain(read);
            let concepts: AHashSet<_> = concepts.map(String::from).collect();

            let is_prose = concepts.is_empty() && criteria.is_empty();
            let is_copy =
                rules.iter().filter(|it| defined.contains(*it)).count() * 2 >= rules.len();
            let has_rules = !is_prose && !is_copy;
            let has_settings = rules.is_empty()
                && other.concepts.iter().any(|it| without_settings.contains(&*fold_word(&it.name)));
            let is_another_project = files.iter().flat_map(includes).any(|it| own.contains(&it));
            let own_criteria: AHashSet<_> = folded(Role::Defines(Symbol::Criterion)).collect();
            let may_stand_alone =
                is_source_game && criteria.iter().all(|it| own_criteria.contains(it));
            let mut used = files.iter().flat_map(|it| names(it, Role::Reads(Symbol::Criterion)));
            let lacks = used.find(|it| !known_criteria.contains(&*fold_word(it)));
            let lacks = lacks.filter(|_| self.context.base.is_none()).map(String::from);
            let name = file_name(&path);
            let is_known = theirs.contains(&name) || left_out.iter().any(|it| it.contains(&name));
            ((has_rules || has_settings) && !is_another_project && !is_known).then_some(Script {
                path,
                has_rules,
                concepts,
                may_stand_alone,
                lacks,
            })
        });
        Some(scripts.collect())
    }

    /// By folded name, the project's criteria that test for concepts.
    fn concepts_of_criteria(&self) -> AHashMap<String, &'c [String]> {
        let criteria = self.context.model.criteria.iter();
        let on_concept =
            criteria.filter(|it| it.test.key().is_some_and(|k| fold_word(k) == "concept"));
        on_concept
            .filter_map(|it| Some((fold_word(it.name.as_ref()?).into_owned(), it.test.words())))
            .collect()
    }

    /// The sources that were not read, in those of the project's folders that are under the entry
    /// file's. Each is parsed by itself. A workbook gives a file for each sheet.
    fn read_neighbours(&self) -> Option<Vec<(String, Model)>> {
        let (files, model) = (self.files, self.context.model);
        let entry = model.files.first().filter(|it| it.language != Language::Sheet)?;
        // Text from memory has no folder.
        let path = self.project.files().first().filter(|it| it.as_os_str() == &*entry.path)?;
        let root = files.canonicalize(&Path::new(".").join(path.parent()?)).ok()?;
        let read: AHashSet<_> =
            self.project.files().iter().filter_map(|it| files.canonicalize(it).ok()).collect();
        // The entry file's folder is in each search path.
        let Layers { folders: layers, entry: searched } = &self.project.layers;
        let searched = searched.as_deref().and_then(Path::parent);
        let layers = layers.iter().filter_map(|it| Some(Path::new(".").join(it).join(searched?)));
        let roots = Vec::from_iter(layers.flat_map(|it| files.canonicalize(&it)).chain([root]));
        let is_below = |folder: &&Path| roots.iter().any(|root| folder.starts_with(root));
        let folders = read.iter().filter_map(|it| it.parent()).filter(is_below);
        let folders: BTreeSet<_> = folders.chain(roots.iter().map(|it| &**it)).collect();
        let replaced: AHashSet<_> =
            model.files.iter().map(|it| it.stored_path.to_lowercase()).collect();
        let has_txt = model.files.iter().any(|it| it.language == Language::Txt);
        let could_be_included = |path: &PathBuf| match language_of(path) {
            Some(Language::Txt) => has_txt,
            language => language.is_some() && entry.language == Language::Say,
        };
        let listed = folders.into_iter().flat_map(|folder| {
            files.list(folder).unwrap_or_default().into_iter().map(|name| folder.join(name))
        });
        let paths = listed.filter(could_be_included).filter_map(|it| files.canonicalize(&it).ok());
        let paths: BTreeSet<_> = paths.filter(|it| !read.contains(it)).collect();

        let mut room = MAX_BYTES;
        let parsed = paths.iter().take(MAX_FILES).filter_map(|path| {
            let parts = roots.iter().find_map(|root| path.strip_prefix(root).ok())?.iter();
            let from_root = Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/");
            if searched.is_some() && replaced.contains(&from_root.to_lowercase()) {
                return None;
            }
            let bytes = files.read(path, room as u64 + 1).ok()?;
            room = room.checked_sub(bytes.len())?;
            let (mut alone, name) = (MemoryFiles::default(), path.file_name()?);
            alone.insert(name, bytes);
            let options = Options { files: Some(Arc::new(alone)), ..Options::default() };
            Some((from_root, read_file(name, &options).model))
        });
        Some(parsed.collect())
    }
}

fn names(file: &SourceFile, role: Role) -> impl Iterator<Item = &str> {
    file.xref.occurrences.iter().filter(move |it| it.role == role).map(|it| file.xref.name(it))
}

/// The folded names of a file's rules and quests.
fn definitions(file: &SourceFile) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let defined = |symbol| names(file, Role::Defines(symbol));
    defined(Symbol::Rule).chain(defined(Symbol::Quest)).map(fold_word)
}

fn file_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase()
}

/// The entry file's last include, which is where another belongs.
fn last_include(entry: &SourceFile) -> Option<Place> {
    let include = entry.xref.occurrences.iter().rfind(|it| it.role == Role::Reads(Symbol::File))?;
    let before = crate::decode::normalize(entry.xref.spelling(&(0..include.bytes.start)));
    Some(Place {
        file: 0,
        line: before.matches('\n').count() as u32 + 1,
        column: 1,
        length: 0,
        stamp: 0,
    })
}
