//! A project file's text into a [`Manifest`], with a place for each mistake.

use super::{Manifest, Unit, dialect, encoding, fact_weight};
use sayso::Score;
use sayso_compiler::model::{Model, Place, SourceFile};
use sayso_compiler::suggest::suggest;
use sayso_compiler::{Diagnostic, FileSystem, Severity};
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

type Value<'t> = Spanned<DeValue<'t>>;
type Read = fn(&mut Reader<'_>, &mut Manifest, &Value<'_>);

/// Every key, and how to read its value, in the order of reading.
#[rustfmt::skip]
pub const KEYS: &[(&str, Read)] = &[
    ("search-paths", |r, it, value| { it.search_paths = r.list(value, Reader::file); r.first_search_path = it.search_paths.first().cloned() }),
    ("entry", |r, it, value| it.main.entry = r.source(value).unwrap_or_default()),
    ("regions", |r, it, value| it.regions = r.list(value, Reader::region)),
    ("base", |r, it, value| it.base = r.file(value)),
    ("dialect", |r, it, value| it.dialect = r.parsed(value, dialect)),
    ("map", |r, it, value| it.map = r.text(value).map(String::from)),
    ("include-dirs", |r, it, value| it.include_dirs = r.list(value, Reader::file)),
    ("encoding", |r, it, value| it.encoding = r.parsed(value, encoding)),
    ("fact-weights", |r, it, value| it.fact_weights = r.weights(value)),
    ("languages", |r, it, value| it.main.languages = r.list(value, Reader::language)),
    ("cast", |r, it, value| it.cast = r.file(value)),
    ("assets", |r, it, value| it.assets = r.list(value, Reader::file)),
    ("durations", |r, it, value| it.durations = r.file(value)),
    ("schema", |r, it, value| it.schema = r.file(value)),
    ("baseline", |r, it, value| it.baseline = r.file(value)),
    ("output", |r, it, value| it.output = r.path(value).unwrap_or_default()),
];
const REGION_KEYS: [&str; 2] = ["entry", "languages"];
/// Each mistake may list a folder, so there is a limit.
const MOST_MISTAKES: usize = 50;
const MOST_BYTES: usize = 1 << 20;

pub struct Reader<'a> {
    files: &'a dyn FileSystem,
    folder: &'a Path,
    /// Holds the project file, for excerpts.
    model: Model,
    found: Vec<Diagnostic>,
    first_search_path: Option<PathBuf>,
}

impl Manifest {
    /// `text` is that of the file at `path`, with `\n` line ends.
    pub fn parse(files: &dyn FileSystem, path: &Path, text: &str) -> Result<Self, Vec<Diagnostic>> {
        let file = SourceFile {
            path: path.display().to_string(),
            text: text.into(),
            ..Default::default()
        };
        let (folder, model) =
            (path.parent().unwrap_or(path), Model { files: vec![file], ..Model::default() });
        let mut reader =
            Reader { files, folder, model, found: Vec::new(), first_search_path: None };
        let mut manifest =
            Self { path: path.into(), output: folder.join("build"), ..Self::default() };
        match (text.len() <= MOST_BYTES).then(|| DeTable::parse(text)) {
            Some(Ok(table)) => reader.project(table.get_ref(), &mut manifest),
            Some(Err(error)) => reader.syntax(&error, text),
            None => reader.error(
                "limit",
                0..0,
                "a project file may be 1 MB at most",
                "it lists files, and holds no rules",
            ),
        }
        reader.found.sort_by_key(|it| (it.line, it.column));
        match reader.found.iter().any(Diagnostic::is_error) {
            true => Err(reader.found),
            false => Ok(Self { warnings: reader.found, ..manifest }),
        }
    }
}

impl Reader<'_> {
    fn report(
        &mut self,
        (severity, code): (Severity, &'static str),
        bytes: Range<usize>,
        message: &str,
        finish: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        if self.found.iter().filter(|it| it.severity == severity).count() == MOST_MISTAKES {
            return;
        }
        let text = &self.model.files[0].text;
        let count = |part: &str| part.chars().count() as u32;
        let before = text.get(..bytes.start).unwrap_or(text);
        let at = Place {
            file: 0,
            line: before.matches('\n').count() as u32 + 1,
            column: before.rsplit('\n').next().map_or(0, count) + 1,
            length: text.get(bytes).and_then(|it| it.lines().next()).map_or(1, count),
            stamp: 0,
        };
        self.found.push(finish(Diagnostic::new(&self.model, at, severity, code, message)));
    }

    fn error(&mut self, code: &'static str, bytes: Range<usize>, message: &str, help: &str) {
        self.report((Severity::Error, code), bytes, message, |it| it.with_help(help));
    }

    fn syntax(&mut self, error: &toml::de::Error, text: &str) {
        let bytes = error.span().unwrap_or_default();
        let line = text.lines().nth(text.get(..bytes.start).unwrap_or(text).matches('\n').count());
        let help = match line.unwrap_or_default() {
            line if line.contains(['“', '”', '„', '‘', '’']) => {
                "replace the curly quotes with straight ones: \""
            }
            line if line.contains('\\') => "write a path with / between its folders",
            line if line.contains("//") => "a comment starts with # in this file",
            line if line.contains(|c: char| !c.is_ascii() && !c.is_alphanumeric()) => {
                "this line has an unusual blank or sign in it; type it again"
            }
            _ => "write one setting a line, as in: entry = \"main.say\"",
        };
        self.error("syntax", bytes, error.message(), help);
    }

    fn project(&mut self, table: &DeTable<'_>, manifest: &mut Manifest) {
        self.refuse_unknown(table, &Vec::from_iter(KEYS.iter().map(|it| it.0)));
        for (name, read) in KEYS {
            table.get(*name).into_iter().for_each(|value| read(self, manifest, value));
        }
        self.need_entry(table, 0..0);
        let mut names = Vec::new();
        for entry in manifest.entries() {
            let name = entry.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            if let Some(regions) = table.get("regions").filter(|_| names.contains(&name)) {
                let message = format!("two databases would be called \"{name}\"");
                self.error(
                    "repeated-name",
                    regions.span(),
                    &message,
                    "give each entry file a name of its own",
                );
            }
            names.push(name);
        }
    }

    fn need_entry(&mut self, table: &DeTable<'_>, bytes: Range<usize>) {
        if !table.contains_key("entry") && !self.found.iter().any(|it| it.code == "unknown-keyword")
        {
            let help = "name the script that includes the others, as in: entry = \"main.say\"";
            self.error("missing-argument", bytes, "there is no \"entry\"", help);
        }
    }

    fn refuse_unknown(&mut self, table: &DeTable<'_>, known: &[&str]) {
        for key in table.keys().filter(|key| !known.contains(&&**key.get_ref())) {
            let message = format!("there is no setting called \"{}\" here", key.get_ref());
            self.report((Severity::Error, "unknown-keyword"), key.span(), &message, |it| {
                it.with_help(format!("the settings are: {}", known.join(", ")))
                    .with_suggestion(suggest(key.get_ref(), known.iter().copied()))
            });
        }
    }

    fn mistyped<T>(&mut self, value: &Value<'_>, wanted: &str, example: &str) -> Option<T> {
        let message = format!("expected {wanted}, but found a TOML {}", value.get_ref().type_str());
        self.error("syntax", value.span(), &message, &format!("write it like this: {example}"));
        None
    }

    fn text<'v>(&mut self, value: &'v Value<'_>) -> Option<&'v str> {
        match value.get_ref().as_str() {
            Some("") => {
                self.error("syntax", value.span(), "this is empty", "fill it in, or remove it")
            }
            Some(text) => return Some(text),
            None => return self.mistyped(value, "text in quotes", "\"name\""),
        }
        None
    }

    fn parsed<T, E: AsRef<str>>(
        &mut self,
        value: &Value<'_>,
        parse: fn(&str) -> Result<T, E>,
    ) -> Option<T> {
        let parsed = parse(self.text(value)?);
        parsed
            .map_err(|why| {
                self.report((Severity::Error, "syntax"), value.span(), why.as_ref(), |it| it)
            })
            .ok()
    }

    /// One value alone is a list too.
    fn list<T>(
        &mut self,
        value: &Value<'_>,
        read: fn(&mut Self, &Value<'_>) -> Option<T>,
    ) -> Vec<T> {
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |it| &it[..]);
        items.iter().filter_map(|item| read(self, item)).collect()
    }

    fn path(&mut self, value: &Value<'_>) -> Option<PathBuf> {
        // A project that was written on Windows works everywhere.
        Some(self.folder.join(self.text(value)?.replace('\\', "/")))
    }

    fn existing(&mut self, value: &Value<'_>, severity: Severity) -> Option<PathBuf> {
        let (path, files) = (self.path(value)?, self.files);
        if files.canonicalize(&path).is_err() {
            let written = value.get_ref().as_str()?;
            let message = format!("there is no \"{written}\"");
            self.report((severity, "missing-file"), value.span(), &message, |it| {
                let name = written.rsplit(['/', '\\']).next().unwrap_or(written);
                let folder = Path::new(".").join(path.parent().unwrap_or(&path));
                let names = files.list(&folder).unwrap_or_default();
                it.with_suggestion(suggest(name, names.iter().map(String::as_str)))
            });
        }
        Some(path)
    }

    fn source(&mut self, value: &Value<'_>) -> Option<PathBuf> {
        let path = self.path(value)?;
        match &self.first_search_path {
            // The compiler looks for it in each of them.
            Some(first) if self.files.canonicalize(&path).is_err() => {
                Some(first.join(path.strip_prefix(self.folder).unwrap_or(&path)))
            }
            _ => self.existing(value, Severity::Error),
        }
    }

    /// One that some commands can do without.
    fn file(&mut self, value: &Value<'_>) -> Option<PathBuf> {
        self.existing(value, Severity::Warning)
    }

    fn language(&mut self, value: &Value<'_>) -> Option<PathBuf> {
        if self.text(value)? == "pseudo" { Some("pseudo".into()) } else { self.file(value) }
    }

    fn region(&mut self, value: &Value<'_>) -> Option<Unit> {
        let Some(table) = value.get_ref().as_table() else {
            return Some(Unit { entry: self.source(value)?, languages: Vec::new() });
        };
        self.refuse_unknown(table, &REGION_KEYS);
        self.need_entry(table, value.span());
        let languages = table.get("languages").map(|it| self.list(it, Self::language));
        Some(Unit {
            entry: self.source(table.get("entry")?)?,
            languages: languages.unwrap_or_default(),
        })
    }

    fn weights(&mut self, value: &Value<'_>) -> Vec<(String, Score)> {
        let table = value.get_ref().as_table();
        let table = table.or_else(|| self.mistyped(value, "keys and weights", "{ concept = 5 }"));
        let mut weights = Vec::new();
        for (key, value) in table.into_iter().flatten() {
            match fact_weight(self.model.files[0].text.get(value.span()).unwrap_or_default()) {
                Ok(weight) => weights.push((key.get_ref().to_string(), weight)),
                Err(why) => self.error(
                    "out-of-range",
                    value.span(),
                    &why,
                    "put a key that has a dot in quotes",
                ),
            }
        }
        weights
    }
}
