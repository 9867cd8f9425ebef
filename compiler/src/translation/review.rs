//! Which of a file's translations hold for a database, and what is wrong with the others.

use super::catalog::{Catalog, Entry, Format, key};
use super::message::{self, Choice, Part};
use super::sources::{NAME_PREFIX, Source};
use super::{plurals, words};
use crate::diagnostic::{Diagnostic, Severity};
use crate::limits::MAX_TEXT_BYTES;
use crate::model::{PointOfNoReturn, Time};
use crate::say::line::{MARK, take_mark};
use crate::suggest::Suggester;
use ahash::{AHashMap, AHashSet};
use sayso_kernel::Database;
use sayso_kernel::language::plural::{CATEGORIES, Relation, category};
use std::collections::BTreeSet;

/// In seconds.
const LONGEST_DURATION: f64 = 86_400.0;

pub struct Review<'c> {
    pub catalog: &'c Catalog,
    pub language: Option<String>,
    /// Those that are fresh and well formed.
    pub translated: Vec<Translated>,
    pub problems: Vec<Problem>,
    /// How many ids have a text to translate.
    pub total: usize,
    pub(super) plurals: Vec<Relation>,
    /// The categories that a count up to 1,000 can have. French has another for millions.
    needed_forms: BTreeSet<u8>,
}

pub struct Translated {
    pub source: Source,
    pub(super) parts: Vec<Part>,
    pub(super) audio: Vec<Part>,
    pub(super) mark: Option<u32>,
    pub duration: Option<Time>,
    /// In the catalog's file.
    pub line: u32,
    /// It lacks or adds a placeholder.
    is_misfit: bool,
}

pub struct Problem {
    /// One of the checks' codes, or [`Problem::BROKEN`], which is an error.
    pub code: &'static str,
    pub id: String,
    pub diagnostic: Diagnostic,
}

impl Problem {
    pub const BROKEN: &str = "broken-translation";
    pub const MISSING: &str = "missing-translation";
    pub const STALE: &str = "stale-translation";
}

impl Translated {
    /// The text at its widest.
    pub fn longest(&self) -> String {
        message::longest(&self.parts)
    }

    /// Each way that it reads, after the keys that choose it.
    pub fn variants(&self) -> Vec<(String, String)> {
        message::variants(&self.parts)
    }

    /// The plurals and selects of its words and its audio.
    pub(crate) fn choices(&self) -> Vec<&Choice> {
        [names(&self.parts).1, names(&self.audio).1].concat()
    }

    /// Whether its words vary and its audio does not.
    pub(crate) fn has_unvoiced_variants(&self) -> bool {
        let wordings = BTreeSet::from_iter(self.variants().into_iter().map(|(_, text)| text));
        wordings.len() > 1 && BTreeSet::from_iter(self.audio()).len() < 2
    }

    /// Each file or event that it names.
    pub fn audio(&self) -> Vec<String> {
        let variants = message::variants(&self.audio).into_iter();
        variants.map(|(_, name)| name).filter(|name| !name.is_empty()).collect()
    }
}

impl<'c> Review<'c> {
    pub fn new(catalog: &'c Catalog, database: &Database) -> Self {
        let language = catalog.tag();
        let plurals = language.as_deref().map(plurals::rules).unwrap_or_default();
        let needed_forms =
            (0..=1000u16).map(|it| category(&plurals, f32::from(it).into())).collect();
        let (translated, problems) = Default::default();
        let mut review =
            Self { catalog, language, translated, problems, total: 0, plurals, needed_forms };

        let (entries, mut sources) = (review.entries_by_id(), Source::all(database));
        let names = catalog.entries.iter().filter(|it| it.is_translated() && it.is_added_name());
        sources.extend(
            names.filter_map(|it| it.id.trim().get(NAME_PREFIX.len()..)).map(Source::of_name),
        );
        let has_text = sources.iter().any(|it| it.position.is_some() && !it.text.is_empty());
        // `.txt` may list one recording many times, with its words noted differently.
        let wordings = AHashSet::from_iter(sources.iter().map(|it| (key(&it.id), words(&it.text))));
        let ids = AHashSet::from_iter(sources.iter().map(|it| key(&it.id)));
        let (mut seen, mut identities) = (AHashSet::new(), AHashSet::new());
        for source in sources.into_iter().filter(|source| identities.insert(source.identity)) {
            let entry = entries.get(&key(&source.id)).copied();
            if source.text.trim().is_empty() && (has_text || entry.is_none()) {
                continue;
            }
            let (is_first, problems) = (seen.insert(key(&source.id)), review.problems.len());
            review.total += usize::from(is_first);
            review.judge(source, entry, &wordings);
            if !is_first {
                review.problems.truncate(problems);
            }
        }
        review.report_strays(&ids);
        review
    }

    /// Translations whose ids are none of `ids`, and which no export has set aside.
    fn report_strays(&mut self, ids: &AHashSet<String>) {
        let missing = self.problems.iter().filter(|it| it.code == Problem::MISSING);
        let missing = Vec::from_iter(missing.map(|it| it.id.clone()));
        let suggester = Suggester::new(missing.iter().map(String::as_str));
        let entries = self.catalog.entries.iter();
        for entry in entries.filter(|it| it.is_translated() && !it.is_removed && !it.id.is_empty())
        {
            if ids.contains(&entry.key()) {
                continue;
            }
            let what = "is not used, since no text in the script has that id";
            self.report("unused-translation", &entry.id, entry.line, what.into()).help =
                Some(match suggester.nearest(&entry.id) {
                    Some(id) => format!("did you mean \"{id}\"?"),
                    None => "if its text is gone, export the strings again".into(),
                });
        }
    }

    /// Drops the translations whose placeholders differ, which could show a blank. Gives their ids.
    pub fn leave_out_misfits(&mut self) -> BTreeSet<String> {
        self.translated.extract_if(.., |it| it.is_misfit).map(|it| it.source.id).collect()
    }

    /// How many ids have a translation that holds.
    pub fn count(&self) -> usize {
        AHashSet::from_iter(self.translated.iter().map(|it| key(&it.source.id))).len()
    }

    /// A finding about an entry of the file.
    pub fn diagnostic(&self, code: &'static str, line: u32, message: String) -> Diagnostic {
        let severity = if code == Problem::BROKEN { Severity::Error } else { Severity::Warning };
        let whole_file = Diagnostic::in_file(&self.catalog.path, severity, code, message);
        Diagnostic { line, column: line.min(1), ..whole_file }
    }

    fn report(&mut self, code: &'static str, id: &str, line: u32, what: String) -> &mut Diagnostic {
        let diagnostic = self.diagnostic(code, line, format!("the translation of \"{id}\" {what}"));
        let at = self.problems.len();
        self.problems.push(Problem { code, id: id.into(), diagnostic });
        &mut self.problems[at].diagnostic
    }

    fn entries_by_id(&mut self) -> AHashMap<String, &'c Entry> {
        let mut entries = Vec::from_iter(&self.catalog.entries);
        entries.sort_by_key(|it| (!it.is_translated(), it.is_removed));
        let mut by_id = AHashMap::new();
        for entry in entries {
            let first: &Entry = by_id.entry(entry.key()).or_insert(entry);
            let is_rival = entry.is_translated() && !entry.is_removed && !entry.id.is_empty();
            if is_rival && first.translation != entry.translation {
                let what = format!("is given twice; the one at {} is used", first.line);
                self.report("repeated-name", &entry.id, entry.line, what);
            }
        }
        by_id
    }

    fn judge(
        &mut self,
        source: Source,
        entry: Option<&Entry>,
        wordings: &AHashSet<(String, String)>,
    ) {
        let (id, line) = (source.id.clone(), entry.map_or(0, |entry| entry.line));
        let Some(entry) = entry.filter(|entry| entry.is_translated()) else {
            self.report(Problem::MISSING, &id, line, "is missing".into());
            return;
        };
        // A name's text is its id, and stripped text can only be taken on trust.
        let is_sure =
            source.text.is_empty() || source.position.is_none() && id.starts_with(NAME_PREFIX);
        let now = if is_sure { &entry.text } else { &source.text };
        let from = entry.translated_from.as_ref().unwrap_or(&entry.text);
        if words(from) != words(now) && !wordings.contains(&(key(&id), words(from))) {
            let what = match &**from {
                Entry::UNKNOWN => "is marked as needing review".into(),
                _ => format!("was made for \"{from}\", and the text is now \"{now}\""),
            };
            let help = match self.catalog.format {
                Format::Sheet => {
                    "export the strings again, mend it, and empty its \"Translated from\""
                }
                Format::Po => "export the strings again, mend it, and remove its \"fuzzy\"",
                Format::Xliff => {
                    "export the strings again, mend it, and set its state to \"translated\""
                }
            };
            self.report(Problem::STALE, &id, line, what).help = Some(help.into());
            return;
        }
        let original = message::parse(&now.replace(MARK, "")).ok();
        match self.read(source, entry, original.is_some()) {
            Ok(mut translated) => {
                self.compare(&mut translated, &original.unwrap_or_default());
                self.translated.push(translated);
            }
            Err(cause) => {
                self.report(Problem::BROKEN, &id, line, format!("cannot be read: {cause}"));
            }
        }
    }

    /// Unless `has_syntax`, the source has stray braces, and so may its translation.
    fn read(&self, source: Source, entry: &Entry, has_syntax: bool) -> Result<Translated, String> {
        let (mut text, audio) =
            (entry.translation.trim().to_owned(), self.catalog.detail(entry, "audio"));
        if text.len().max(audio.map_or(0, str::len)) > MAX_TEXT_BYTES {
            return Err(format!("it is longer than {MAX_TEXT_BYTES} bytes"));
        }
        let parse = |text: &str| match message::parse(text) {
            Err(_) if !has_syntax => Ok(vec![Part::Text(text.into())]),
            parts => parts,
        };
        let mark = match take_mark(&mut message::longest(&parse(&text)?)) {
            Some(PointOfNoReturn::Mark(mark)) => Some(mark),
            _ => None,
        };
        while take_mark(&mut text).is_some() {}
        let (parts, audio) = (parse(&text)?, message::parse(audio.unwrap_or_default())?);
        let mut has_plural = false;
        message::walk(&parts, &mut |it| {
            has_plural |= matches!(it, Part::Choice(it) if it.is_plural)
        });
        if has_plural && self.language.is_none() {
            return Err("plurals need a language, and the file states none; export it again with --language".into());
        }
        let duration = self.catalog.detail(entry, "duration").map(duration).transpose()?;
        Ok(Translated { source, parts, audio, mark, duration, line: entry.line, is_misfit: false })
    }

    fn compare(&mut self, translated: &mut Translated, original: &[Part]) {
        let Translated { source, parts, line, mark, is_misfit, .. } = translated;
        let ((ours, chosen_by), (theirs, selectors)) = (names(original), names(parts));
        let is_field = |name: &str| source.fields.iter().any(|it| it.eq_ignore_ascii_case(name));
        let is_used = |name: &str| selectors.iter().chain(&chosen_by).any(|it| it.name == name);
        // A field's name has no case.
        let is_kept =
            |name: &str| is_field(name) && theirs.iter().any(|it| it.eq_ignore_ascii_case(name));
        let lacking = ours.difference(&theirs).filter(|name| !is_used(name) && !is_kept(name));
        let added = theirs.difference(&ours).filter(|name| !is_used(name) && !is_field(name));
        let lacking = lacking.map(|name| format!("lacks {{{name}}}"));
        let mut faults =
            Vec::from_iter(lacking.chain(added.map(|name| format!("adds {{{name}}}"))));
        *is_misfit = !faults.is_empty();
        let mut counted = BTreeSet::new();
        message::walk(parts, &mut |part| {
            counted.extend(if let Part::Count(name) = part { Some(&**name) } else { None })
        });
        let is_plural = |name: &str| selectors.iter().any(|it| it.is_plural && it.name == name);
        let unshown =
            ours.difference(&theirs).filter(|name| is_plural(name) && !counted.contains(*name));
        faults.extend(
            unshown.map(|name| format!("never shows {{{name}}}, as a # inside its variants would")),
        );
        if mark.is_none() && source.mark.is_some() {
            let what =
                format!("lacks {MARK}, so its point of no return is as far along as its source's");
            self.report("dropped-mark", &source.id, *line, what);
        }
        faults.extend((mark.is_some() && source.mark.is_none()).then(|| format!("adds {MARK}")));
        if !faults.is_empty() {
            self.report("different-placeholders", &source.id, *line, faults.join(", and "));
        }
        for choice in selectors.iter().filter(|choice| choice.is_plural) {
            let forms = self.needed_forms.iter().map(|&form| CATEGORIES[usize::from(form)]);
            let lacking = forms.filter(|form| choice.cases.iter().all(|(key, _)| key != form));
            let (lacking, name) = (Vec::from_iter(lacking).join(", "), &choice.name);
            if !lacking.is_empty() {
                let what = format!("lacks forms of {name} that its language has: {lacking}");
                self.report("missing-plural", &source.id, *line, what);
            }
        }
    }
}

/// A message's placeholders, and its choices.
pub(super) fn names(parts: &[Part]) -> (BTreeSet<&str>, Vec<&Choice>) {
    let (mut placeholders, mut choices) = (BTreeSet::new(), Vec::new());
    message::walk(parts, &mut |part| match part {
        Part::Placeholder(name) => _ = placeholders.insert(name.trim()),
        Part::Choice(choice) => choices.push(choice),
        _ => {}
    });
    (placeholders, choices)
}

/// Half the world writes 2,5.
fn duration(text: &str) -> Result<Time, String> {
    let seconds = text.trim_end_matches('s').trim().replace(',', ".").parse::<f64>().ok();
    let seconds = seconds.filter(|seconds| (0.0..=LONGEST_DURATION).contains(seconds));
    let refusal = || format!("its duration is \"{text}\", where seconds belong, such as 2.5");
    seconds.map(|seconds| (seconds * 1e6).round() as Time).ok_or_else(refusal)
}
