//! Finds and reads source files, and hands each to the front end for its language.

mod maps;
mod sandbox;
mod search;
mod unreplaced;

pub use search::Layers;

use crate::decode::{Decoded, Encoding, normalize};
use crate::diagnostic::EncodingWarning;
use crate::files::FileSystem;
use crate::limits::{MAX_FILE_BYTES, MAX_FILES, MAX_INCLUDE_DEPTH, MAX_TOTAL_BYTES};
use crate::model::{CrossReference, Dialect, Language, Place, SourceFile};
use crate::options::Options;
use crate::reader::{Qualifiers, Reader};
use crate::say::template::Templates;
use crate::{behaviour, quest, say, sheet, txt};
use ahash::{AHashMap, AHashSet};
use sandbox::{IncludeError, Resolved, Sandbox};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// One byte more than is allowed, so that a file that is too large is seen to be.
const READ_LIMIT: u64 = MAX_FILE_BYTES as u64 + 1;

/// Reads the entry file, or `text` in its place, and all that it includes; then resolves names.
/// Also gives the paths that were read or missed, and how the search paths were taken.
pub fn read(path: &Path, text: Option<&str>, options: &Options) -> (Reader, Vec<PathBuf>, Layers) {
    match read_with(Qualifiers::Unused, path, text, options) {
        (reader, ..) if reader.has_misread_qualifiers() => {
            read_with(Qualifiers::AreNames, path, text, options)
        }
        read => read,
    }
}

fn read_with(
    qualifiers: Qualifiers,
    path: &Path,
    text: Option<&str>,
    options: &Options,
) -> (Reader, Vec<PathBuf>, Layers) {
    let (fs, language) = (options.file_system(), language_of(path).unwrap_or_default());
    let part = |part: Option<&OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let mut reader = Reader::new(options);
    reader.qualifiers = qualifiers;
    reader.model.name = options.name.clone().unwrap_or_else(|| part(path.file_stem()));
    let layers = Layers::new(fs, &options.search_paths, text.is_none().then_some((path, language)));
    let mut sandbox = Sandbox::default();
    let searched = sandbox.search(fs, &layers);
    let (path, missed) =
        sandbox.find_entry(fs).map_or((path.into(), Vec::new()), |it| (it.shown, it.missed));
    let path = &*path;
    sandbox.open(fs, text.is_none().then_some(path), language, &options.include_dirs);
    let (shown, stored_path) = (path.to_string_lossy().into_owned(), part(path.file_name()));
    let file = SourceFile { path: shown, stored_path, language, ..SourceFile::default() };
    let mut loader = Loader {
        fs,
        encoding: options.encoding,
        sandbox,
        passed_over: Vec::new(),
        templates: Templates::default(),
        behaviours: behaviour::Statements::default(),
        story: quest::Statements::default(),
        read: AHashSet::new(),
        watched: Vec::new(),
        stack: Vec::new(),
        top: None,
        includes: 0,
        bytes: 0,
    };
    let is_mapbase = reader.dialect == Some(Dialect::Mapbase);
    loader.top =
        loader.sandbox.entry_folder().filter(|it| is_mapbase && maps::is_named(it, "maps"));
    match (searched, text) {
        (Err(folder), _) => {
            reader.model.files.push(file);
            let message = format!("the search path \"{}\" is not a folder", folder.display());
            reader.error(Place::default(), "unreadable-file", message);
        }
        (_, Some(text)) => loader.parse(&mut reader, file, text.as_bytes(), None, Place::default()),
        (_, None) => loader.read_entry(&mut reader, file, path),
    }
    if let Some(map) = options.map.as_deref().filter(|_| reader.errors() == 0) {
        loader.read_map(&mut reader, path, map);
    }
    loader.watched.extend(missed);
    loader.check_addons(&mut reader, &layers);

    loader.templates.expand(&mut reader);
    quest::expand(&mut reader, loader.story, options);
    loader.behaviours.lower(&mut reader, options);
    if !reader.has_stopped() {
        options.base.iter().for_each(|base| unreplaced::in_base(&mut reader, base));
        sheet::declare_memory(&mut reader);
        reader.resolve(options);
        quest::refuse_what_needs_talk(&mut reader);
    }
    let mut seen = AHashSet::new();
    loader.watched.retain(|path| seen.insert(path.clone()));
    (reader, loader.watched, layers)
}

/// By its ending.
pub fn language_of(path: &Path) -> Option<Language> {
    let is_say =
        |path: &Path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("say"));
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "say" => Some(Language::Say),
        // Notepad saves barks.say as barks.say.txt.
        "txt" if is_say(path.file_stem()?.as_ref()) => Some(Language::Say),
        "txt" => Some(Language::Txt),
        "csv" | "tsv" | "xlsx" | "xlsm" | "xls" | "ods" => Some(Language::Sheet),
        _ => None,
    }
}

/// What a file is and what to do, if it is one of sayso's own that holds no rules to read.
fn other_kind(path: &str, bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    if bytes.starts_with(&sayso_kernel::format::DATABASE.magic) {
        Some(("a built database", "give the source that it was built from"))
    } else if bytes.starts_with(b"SAYSOLOG") {
        Some(("a log", "read it with \"sayso replay\""))
    } else if Path::new(path).extension().is_some_and(|it| it.eq_ignore_ascii_case("play")) {
        Some(("a play file", "run it with \"sayso play\"; here, give the script that it mounts"))
    } else {
        None
    }
}

/// Follows includes, depth first.
struct Loader<'f> {
    fs: &'f dyn FileSystem,
    encoding: Option<Encoding>,
    sandbox: Sandbox,
    /// Includes that an include folder could have met too: each with what it read, the folder's
    /// position, and the folder's file.
    passed_over: Vec<(Place, PathBuf, usize, PathBuf)>,
    templates: Templates,
    behaviours: behaviour::Statements,
    story: quest::Statements,
    /// The canonical paths of the files that have been read.
    read: AHashSet<PathBuf>,
    /// Those that were read or missed, as they are shown.
    watched: Vec<PathBuf>,
    /// The language and folder of each file being read, outermost first. Bare text has no folder.
    stack: Vec<(Language, Option<PathBuf>)>,
    /// In a Mapbase level's file, the folder that takes the place of `scripts` for its includes.
    top: Option<PathBuf>,
    includes: usize,
    bytes: usize,
}

impl Loader<'_> {
    fn read_entry(&mut self, reader: &mut Reader, file: SourceFile, path: &Path) {
        self.watched.push(path.to_owned());
        self.read.extend(self.fs.canonicalize(path));
        let nowhere = Place::default();
        match self.fs.read(path, READ_LIMIT) {
            Ok(bytes) => self.parse(reader, file, &bytes, self.sandbox.entry_folder(), nowhere),
            Err(error) => {
                reader.model.files.push(file);
                let message = format!("this file cannot be read: {error}");
                reader.error(nowhere, "unreadable-file", message);
            }
        }
    }

    /// Says whether there may be one more.
    fn count_include(&mut self, reader: &mut Reader, at: Place) -> bool {
        self.includes += 1;
        if self.includes > MAX_FILES {
            reader.stop(at, format!("there are more than {MAX_FILES} includes"));
        }
        self.includes <= MAX_FILES
    }

    /// Reads the file that an include at `at` names, unless it has been read already.
    fn include(&mut self, reader: &mut Reader, written: &str, at: Place) {
        let includer = reader.language(at).unwrap_or_default();
        if !self.count_include(reader, at) {
            return;
        }
        let beside = self.stack.last().and_then(|(_, folder)| folder.as_deref());
        let outermost_txt = self.stack.iter().find(|(language, _)| *language == Language::Txt);
        let scripts = outermost_txt.and_then(|(_, folder)| folder.as_deref()?.parent());
        let starts = self
            .top
            .as_deref()
            .or(scripts)
            .filter(|_| includer == Language::Txt)
            .into_iter()
            .chain(beside);
        match self.sandbox.resolve(self.fs, written, starts) {
            Ok(found) if self.read.contains(&found.canonical) => {}
            Ok(_) if self.stack.len() > MAX_INCLUDE_DEPTH => {
                reader.stop(at, format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep"));
            }
            Ok(found) => {
                let other = self.sandbox.in_include_folder(self.fs, written);
                if let Some((folder, other)) = other.filter(|it| it.1.canonical != found.canonical)
                {
                    self.passed_over.push((at, found.shown.clone(), folder, other.shown));
                }
                self.read_included(reader, found, includer, at)
            }
            Err(IncludeError::NotFound { tried, near }) => {
                self.watched.extend(tried);
                let name = written.rsplit(['/', '\\']).next().unwrap_or(written);
                let message = format!("there is no file \"{written}\"");
                reader.mistake(at, "missing-include", message).suggest(name, near.as_deref());
            }
            Err(IncludeError::Outside) => {
                let message = format!(
                    "\"{written}\" is outside the folders that may be read, so it is not included"
                );
                reader.mistake(at, "forbidden-include", message)
                    .help("move it under the entry file's folder, or give its folder as an include folder");
            }
        }
    }

    /// A folder that gives no file at all, though it has some with the right names, is an add-on
    /// that has been given in the wrong way.
    fn check_addons(&self, reader: &mut Reader, layers: &Layers) {
        let mut is_used = AHashMap::new();
        for (at, read, folder, unread) in &self.passed_over {
            let holds_any = || self.sandbox.holds_any(*folder, self.read.iter());
            if !*is_used.entry(folder).or_insert_with(holds_any) {
                unreplaced::in_include_folder(reader, *at, read, unread);
            }
        }
        let is_unread = !self.sandbox.has_read_addon && reader.errors() == 0;
        if let Some(addon) = layers.folders.first().filter(|_| is_unread) {
            unreplaced::in_search_path(reader, self.fs, addon);
        }
    }

    fn read_included(
        &mut self,
        reader: &mut Reader,
        found: Resolved,
        includer: Language,
        at: Place,
    ) {
        let Resolved { canonical, shown, stored_path, missed } = found;
        let path = shown.to_string_lossy().into_owned();
        let language = language_of(&shown).unwrap_or(includer);
        self.watched.push(shown);
        self.watched.extend(missed);
        self.read.insert(canonical.clone());
        match self.fs.read(&canonical, READ_LIMIT) {
            Ok(bytes) => {
                let file = SourceFile { path, stored_path, language, ..SourceFile::default() };
                self.parse(reader, file, &bytes, canonical.parent().map(Path::to_owned), at);
            }
            Err(error) => {
                let message = format!("\"{path}\" cannot be read: {error}");
                reader.mistake(at, "unreadable-file", message);
            }
        }
    }

    /// `from` is the include that names the file.
    fn parse(
        &mut self,
        reader: &mut Reader,
        file: SourceFile,
        bytes: &[u8],
        folder: Option<PathBuf>,
        from: Place,
    ) {
        if let Some((kind, help)) = other_kind(&file.path, bytes) {
            let message = format!("\"{}\" is {kind}, not a source", file.path);
            reader.model.files.push(file);
            reader.error(from, "not-a-source", message).help(help);
            return;
        }
        let is_script = file.language != Language::Sheet && bytes.len() <= MAX_FILE_BYTES;
        let decoded =
            if is_script { Decoded::new(bytes, self.encoding) } else { Decoded::default() };
        let text = normalize(&decoded.text);
        let size = text.len().max(bytes.len());
        if let Some(message) = self.passed_limit(size, &file.path) {
            reader.model.files.push(file);
            reader.stop(from, message);
            return;
        }
        if file.language == Language::Sheet {
            self.bytes +=
                sheet::read(reader, file, bytes, self.encoding, &self.templates.lists).max(size);
            return;
        }
        self.bytes += size;
        let (position, language) = (reader.model.files.len() as u32, file.language);
        let xref = CrossReference::new(&*decoded.text);
        reader.model.files.push(SourceFile { text: text.clone(), xref, ..file });
        self.stack.push((language, folder));
        if language == Language::Txt {
            txt::read(reader, &text, position, |reader, path, at| self.include(reader, path, at));
        } else {
            say::read(reader, &text, position, |parser, keyword, at| match keyword {
                "include" => {
                    parser.path().map(|path| self.include(parser.reader, path.text, path.at))
                }
                "template" | "list" | "use" => self.templates.read(parser, keyword),
                _ if say::BEHAVIOUR_KEYWORDS.contains(&keyword) => {
                    self.behaviours.read(parser, keyword)
                }
                _ => self.story.read(parser, keyword, at),
            });
        }
        self.stack.pop();
        if decoded.doubt.is_some() {
            let comments = &reader.model.files[position as usize].xref.comments;
            let unread: Vec<_> =
                comments.iter().filter(|it| !it.is_text).map(|it| it.bytes.clone()).collect();
            reader.warn_of_encoding(EncodingWarning::in_lines(&decoded, position, &unread));
        }
    }

    /// Which limit a file of `size` more bytes would pass.
    fn passed_limit(&self, size: usize, path: &str) -> Option<String> {
        if size > MAX_FILE_BYTES {
            return Some(format!("\"{path}\" is larger than {} MB", MAX_FILE_BYTES >> 20));
        }
        let most = MAX_TOTAL_BYTES >> 20;
        (self.bytes + size > MAX_TOTAL_BYTES)
            .then(|| format!("the sources are larger than {most} MB in all"))
    }
}
