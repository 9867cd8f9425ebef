//! Finds and reads source files, and hands each to the front end for its language.

mod folders;

use crate::files::FileSystem;
use crate::limits::{MAX_FILE_BYTES, MAX_FILES, MAX_INCLUDE_DEPTH, MAX_TOTAL_BYTES};
use crate::model::{Language, Place, SourceFile};
use crate::reader::Reader;
use crate::{Options, Project, decode, say, txt};
use ahash::AHashSet;
use folders::{Folders, Located, Miss};
use std::io;
use std::path::{Path, PathBuf};

/// Which files have been read, and which may be.
#[derive(Default)]
pub struct Files {
    options: Options,
    folders: Folders,
    /// The real paths of those that have been read.
    read: AHashSet<PathBuf>,
    /// Those that were read or missed, as they are shown.
    watched: Vec<PathBuf>,
    /// The language and folder of each file being read, outermost first. Text in memory has none.
    open: Vec<(Language, Option<PathBuf>)>,
    includes: usize,
    bytes: usize,
}

impl Files {
    /// Which limit a file of `size` more bytes would pass.
    fn excess(&self, size: usize, path: &str) -> Option<String> {
        if size > MAX_FILE_BYTES {
            return Some(format!("\"{path}\" is larger than {} MB", MAX_FILE_BYTES >> 20));
        }
        let most = MAX_TOTAL_BYTES >> 20;
        (self.bytes + size > MAX_TOTAL_BYTES)
            .then(|| format!("the sources are larger than {most} MB in all"))
    }

    pub fn into_paths(mut self) -> Vec<PathBuf> {
        let mut seen = AHashSet::new();
        self.watched.retain(|path| seen.insert(path.clone()));
        self.watched
    }
}

fn language_of(path: &Path) -> Option<Language> {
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

/// A reader that has not read yet, and the entry file without its text.
fn begin(path: &Path, options: &Options, is_file: bool) -> (Reader, SourceFile) {
    let language = language_of(path).unwrap_or_default();
    let folders = Folders::new(
        options.file_system(),
        is_file.then_some(path),
        language,
        &options.include_dirs,
    );
    let mut reader =
        Reader::new(options, Files { options: options.clone(), folders, ..Files::default() });
    let text =
        |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    reader.model.name = options.name.clone().unwrap_or_else(|| text(path.file_stem()));
    let (stored_path, path) = (text(path.file_name()), path.to_string_lossy().into_owned());
    (reader, SourceFile { path, stored_path, language, ..SourceFile::default() })
}

pub fn read_file(path: &Path, options: &Options) -> Project {
    let (mut reader, file) = begin(path, options, true);
    reader.files.watched.push(path.to_owned());
    reader.files.read.extend(options.file_system().canonicalize(path));
    match read_bytes(options.file_system(), path) {
        Ok(bytes) => {
            let folder = reader.files.folders.entry_folder();
            reader.read_source(file, &bytes, folder, Place::default());
        }
        Err(error) => {
            reader.model.files.push(file);
            reader.error(
                Place::default(),
                "unreadable-file",
                format!("this file cannot be read: {error}"),
            );
        }
    }
    reader.finish(options)
}

pub fn read_text(file_name: &str, text: &str, options: &Options) -> Project {
    let (mut reader, file) = begin(Path::new(file_name), options, false);
    reader.read_source(file, text.as_bytes(), None, Place::default());
    reader.finish(options)
}

/// Reads one byte more than is allowed, at most.
fn read_bytes(fs: &dyn FileSystem, path: &Path) -> io::Result<Vec<u8>> {
    fs.read(path, MAX_FILE_BYTES as u64 + 1)
}

impl Reader {
    /// Reads the file that an include at `at` names, unless it has been read already.
    pub fn include(&mut self, written: &str, at: Place) {
        let includer = self.language(at).unwrap_or_default();
        let files = &mut self.files;
        files.includes += 1;
        if files.includes > MAX_FILES {
            self.stop(at, format!("there are more than {MAX_FILES} includes"));
            return;
        }
        let beside = files.open.last().and_then(|(_, folder)| folder.as_deref());
        let outermost_txt = files.open.iter().find(|(language, _)| *language == Language::Txt);
        let scripts = outermost_txt.and_then(|(_, folder)| folder.as_deref()?.parent());
        let starts = scripts.filter(|_| includer == Language::Txt).into_iter().chain(beside);
        match files.folders.locate(files.options.file_system(), written, starts) {
            Ok(found) if files.read.contains(&found.real) => {}
            Ok(_) if files.open.len() > MAX_INCLUDE_DEPTH => {
                self.stop(at, format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep"));
            }
            Ok(found) => self.read_included(found, includer, at),
            Err(Miss::Absent { tried, near }) => {
                files.watched.extend(tried);
                let report =
                    self.mistake(at, "missing-include", format!("there is no file \"{written}\""));
                report.suggest(
                    written.rsplit(['/', '\\']).next().unwrap_or(written),
                    near.as_deref(),
                );
            }
            Err(Miss::Outside) => {
                let message = format!(
                    "\"{written}\" is outside the folders that may be read, so it is not included"
                );
                self.mistake(at, "forbidden-include", message)
                    .help("move it under the entry file's folder, or give its folder as an include folder");
            }
        }
    }

    fn read_included(&mut self, found: Located, includer: Language, at: Place) {
        let Located { real, shown, stored_path } = found;
        let path = shown.to_string_lossy().into_owned();
        let language = language_of(&shown).unwrap_or(includer);
        self.files.watched.push(shown);
        self.files.read.insert(real.clone());
        match read_bytes(self.files.options.file_system(), &real) {
            Ok(bytes) => {
                let file = SourceFile { path, stored_path, language, ..SourceFile::default() };
                self.read_source(file, &bytes, real.parent().map(Path::to_owned), at);
            }
            Err(error) => {
                _ = self.mistake(
                    at,
                    "unreadable-file",
                    format!("\"{path}\" cannot be read: {error}"),
                )
            }
        }
    }

    fn read_source(
        &mut self,
        file: SourceFile,
        bytes: &[u8],
        folder: Option<PathBuf>,
        from: Place,
    ) {
        if let Some((kind, help)) = other_kind(&file.path, bytes) {
            let message = format!("\"{}\" is {kind}, not a source", file.path);
            self.model.files.push(file);
            self.error(from, "not-a-source", message).help(help);
            return;
        }
        if let Some(message) = self.files.excess(bytes.len(), &file.path) {
            return self.refuse(file, message, from);
        }
        self.files.open.push((file.language, folder));
        match file.language {
            Language::Say => self.read_script(file, bytes, from, say::read),
            Language::Txt => self.read_script(file, bytes, from, txt::read),
            Language::Sheet => {
                let expanded = crate::sheet::read(self, file, bytes);
                self.files.bytes += expanded.max(bytes.len());
            }
        }
        self.files.open.pop();
    }

    /// Stops at a file that is too large.
    fn refuse(&mut self, file: SourceFile, message: String, from: Place) {
        self.model.files.push(file);
        self.stop(from, message);
    }

    fn read_script(
        &mut self,
        file: SourceFile,
        bytes: &[u8],
        from: Place,
        parse: fn(&mut Self, &str, u32),
    ) {
        let text = decode(bytes);
        let size = text.len().max(bytes.len());
        if let Some(message) = self.files.excess(size, &file.path) {
            return self.refuse(file, message, from);
        }
        self.files.bytes += size;
        let position = self.model.files.len() as u32;
        self.model.files.push(SourceFile { text: text.clone(), ..file });
        parse(self, &text, position);
    }
}
