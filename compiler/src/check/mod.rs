//! Finds mistakes that only the whole database shows, such as a rule that can never win.
//!
//! Each family of findings has a module here, with a `check` function. [`CODES`] lists them all.

mod addons;
mod allow;
mod assets;
mod baseline;
mod beats;
mod behaviours;
mod choices;
mod clashes;
mod codes;
mod dead_rules;
mod derived;
mod findings;
mod flags;
mod followups;
mod graph;
mod lines;
mod logic;
mod loops;
mod memory;
mod poses;
mod quests;
mod regions;
mod report;
mod rivals;
mod schema;
mod slips;
mod speakers;
mod spelling;
mod standings;
mod stray;
mod stuck_memory;
mod takes;
mod translations;
mod typo;
mod unincluded;
mod usage;
mod values;
mod weights;
mod words;
mod writes;

pub use crate::assets::Assets;
#[doc(hidden)]
pub use crate::assets::{Examiner, Takes};
pub use baseline::Baseline;
pub use codes::{CODES, Code};
pub(crate) use findings::Findings;
pub use report::Report;
pub(crate) use schema::{SUPPLIED, is_supplied};
#[doc(hidden)]
pub use standings::Standings;

use crate::behaviour::Repertoire;
use crate::model::{Language, Model, Place, Rule, fold_key, fold_word};
use crate::options::Options;
use crate::project::Project;
use crate::survey::{RuleId, Survey, Uses};
use ahash::AHashSet;
use sayso_kernel::format::{NONE, Tables, TestKind};
use sayso_story::format::Book;
use std::borrow::Cow;

/// Errors after which the model still has all that was written.
const HARMLESS_ERRORS: [&str; 3] = ["repeated-name", "no-concept", "undeclared-memory"];

/// How many characters of a line are searched for a name.
const MAX_SEARCHED: usize = 1000;

/// What to check, and what to leave out. Start from `CheckOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The files that lines may name. Without it, they are not looked for.
    pub assets: Option<Assets>,
    /// Sources whose `fact` statements count as the project's own, for `.txt` scripts and
    /// spreadsheets, which have none.
    pub schema: Option<Project>,
    /// Codes to leave out. Errors are never left out.
    pub allow: Vec<String>,
    /// Findings to leave out, because they are known.
    pub baseline: Option<Baseline>,
    /// With [`Options::search_paths`], also reports what the game has without the first of them.
    pub whole_game: bool,
    /// The length limit of lines that state none.
    pub length_limit: Option<u32>,
    #[doc(hidden)]
    pub translations: Vec<crate::translation::Catalog>,
    /// Also checks the pseudo-language, as one more translation.
    #[doc(hidden)]
    pub pseudo: bool,
    /// What a cast owes, in each language that it records.
    #[doc(hidden)]
    pub takes: Vec<Takes>,
    /// Those that are built against the project. What they use or answer is not reported as unused.
    #[doc(hidden)]
    pub regions: Vec<Project>,
    /// Builds no database unless translations need one, and so misses the limits of its format.
    #[doc(hidden)]
    pub skips_build: bool,
    /// Fills [`Report::standings`].
    #[doc(hidden)]
    pub keeps_standings: bool,
}

impl CheckOptions {
    /// Whether this language's audio is judged take by take. The script's own is `None`.
    fn has_takes(&self, language: Option<&str>) -> bool {
        self.takes.iter().any(|takes| takes.language.as_deref() == language)
    }
}

/// Checks a project. Pass the options that it was read with.
///
/// The report also has all that compiling it would say.
pub fn check(project: &Project, options: &Options, check_options: &CheckOptions) -> Report {
    let model = &project.model;
    let survey = Survey::new(model, None);
    let errors = project.diagnostics().iter().filter(|diagnostic| diagnostic.is_error());
    let repertoire = Repertoire::of(model, &Repertoire::base(options));
    let context = Context {
        roles: repertoire
            .book
            .strategies
            .iter()
            .flat_map(|it| &it.roles)
            .map(|it| fold_key(it))
            .collect(),
        model,
        survey: &survey,
        logic: logic::Logic::new(&survey),
        usage: usage::Usage::new(&survey),
        schema: [Some(project), check_options.schema.as_ref()]
            .into_iter()
            .flatten()
            .flat_map(|project| &project.model.schema)
            .collect(),
        base: options.base.as_ref().map(|base| base.tables()),
        declared_memory: model.memories.iter().map(|memory| fold_key(&memory.key)).collect(),
        may_lack_parts: errors.clone().any(|error| !HARMLESS_ERRORS.contains(&error.code))
            || project.diagnostics().iter().any(|it| it.code == "needs-game"),
        misread_rules: errors.filter_map(|error| error.rule.as_deref().map(fold_word)).collect(),
    };

    let mut findings = Findings::new(&survey);
    let is_translated = check_options.pseudo || !check_options.translations.is_empty();
    let compiled = (is_translated || !check_options.skips_build).then(|| project.compile(options));
    let diagnostics = compiled.as_ref().map_or(project.diagnostics(), |it| it.diagnostics());
    diagnostics.iter().for_each(|found| findings.adopt(found));
    // Some checks keep quiet about what an earlier one has explained.
    dead_rules::check(&context, &mut findings);
    schema::check(&context, &mut findings);
    let unincluded = unincluded::Unincluded::new(&context, project, options);
    followups::check(&context, &unincluded, &mut findings);
    unincluded.check(&mut findings);
    speakers::check(&context, &mut findings);
    loops::check(&context, &mut findings);
    writes::check(&context, &mut findings);
    memory::check(&context, &mut findings);
    stuck_memory::check(&context, &mut findings);
    derived::check(&context, &mut findings);
    flags::check(&context, &mut findings);
    spelling::check(&context, &mut findings);
    words::check(&context, &mut findings);
    weights::check(&context, &mut findings);
    lines::check(&context, &mut findings);
    slips::check(&context, &mut findings);
    clashes::check(&context, &mut findings);
    beats::check(&context, &mut findings);
    let base_quests = options.base.as_ref().and_then(|base| Book::of(base).ok());
    quests::check(&context, base_quests.unwrap_or_default(), &mut findings);
    behaviours::check(&context, &repertoire, &mut findings);
    if let Some(assets) = &check_options.assets {
        assets::check(&context, assets, check_options.has_takes(None), &mut findings);
    }
    check_options.takes.iter().for_each(|takes| takes::check(takes, &mut findings));
    translations::check(
        &context,
        compiled.and_then(|it| it.database()),
        check_options,
        &mut findings,
    );
    let allowances = allow::Allowances::read(model, &check_options.allow, &mut findings);
    let mut findings = findings.finish();
    regions::excuse(&check_options.regions, &mut findings);
    let inherited = addons::leave_out_the_games(project, (options, check_options), &mut findings);
    let mut report = Report::new(model, findings, &allowances, check_options.baseline.as_ref());
    report.inherited = inherited;
    if check_options.keeps_standings {
        report.standings = Standings::new(&context).into();
    }
    report
}

/// What the checks share.
struct Context<'m> {
    model: &'m Model,
    survey: &'m Survey<'m>,
    logic: logic::Logic<'m>,
    usage: usage::Usage<'m>,
    /// The project's own entries come first.
    schema: Vec<&'m crate::model::SchemaEntry>,
    base: Option<&'m Tables<'m>>,
    /// Folded.
    declared_memory: AHashSet<Cow<'m, str>>,
    /// Folded. Each is a key in the queries that its strategy makes.
    roles: AHashSet<Cow<'m, str>>,
    /// After an error, what seems to be missing may be in what could not be read.
    may_lack_parts: bool,
    /// The folded names of rules with errors. The model may lack parts of them.
    misread_rules: AHashSet<Cow<'m, str>>,
}

impl<'m> Context<'m> {
    /// The rules that a writer wrote, and that were read whole.
    fn rules(&self) -> impl Iterator<Item = (RuleId, &'m Rule)> {
        let is_misread = |rule: &Rule| {
            !self.misread_rules.is_empty() && self.misread_rules.contains(&fold_word(&rule.name))
        };
        self.model.rules.iter().enumerate().filter(move |(_, r)| !r.generated && !is_misread(r))
    }

    fn language(&self, at: Place) -> Language {
        self.model.files.get(at.file as usize).map(|file| file.language).unwrap_or_default()
    }

    /// `rule "Ouch" (and 2 other rules)`.
    fn users(&self, uses: Uses) -> String {
        let first = uses.first_rule.map_or("", |rule| &self.model.rules[rule].name);
        format!("rule {}{}", quoted(first), and_others(uses.count, "rule"))
    }

    /// A script's text from `at` to the end of its line, or to a comment. Of a long line, the start.
    fn text_from(&self, at: Place) -> &'m str {
        let file = self.model.files.get(at.file as usize);
        let Some(file) = file.filter(|file| at.line > 0 && file.language != Language::Sheet) else {
            return "";
        };
        let rest = &file.text[file.offset_of(at)..];
        let end = rest.char_indices().take(MAX_SEARCHED).take_while(|&(_, c)| c != '\n').last();
        let line = &rest[..end.map_or(0, |(at, c)| at + c.len_utf8())];
        line.split("//").next().unwrap_or(line)
    }

    /// Where `name` is spelled in what starts at `at`, or else `at` itself.
    fn place_of(&self, name: &str, at: Place) -> Place {
        let text = self.text_from(at);
        let goes_on = |c: char| c.is_alphanumeric() || c == '_';
        let found = text.match_indices(name).map(|(start, _)| start).filter(|&start| {
            !text[..start].ends_with(goes_on) && !text[start + name.len()..].starts_with(goes_on)
        });
        // A criterion's place is its name, which may be the word that it tests for.
        let Some(start) = found.min_by_key(|&start| start <= 1) else { return at };
        let count = |text: &str| text.chars().count() as u32;
        Place { column: at.column + count(&text[..start]), length: count(name), ..at }
    }

    /// Every key that the base uses in any way.
    fn base_keys(&self) -> impl Iterator<Item = &'m str> + use<'m> {
        let keys = |base: &'m Tables<'m>| base.names.keys.iter().map(|key| base.text.get(key.name));
        self.base.into_iter().flat_map(keys)
    }

    /// The speakers that the base has rules for.
    fn base_speakers(&self) -> impl Iterator<Item = &'m str> + use<'m> {
        self.base.into_iter().flat_map(|base| {
            let tests = base.rules.criteria.iter().filter(|test| {
                test.kind() == TestKind::Word && base.key_name(test.key).eq_ignore_ascii_case("who")
            });
            tests.flat_map(|test| test.list.of(base.rules.lists)).map(|&word| base.word_name(word))
        })
    }

    /// The words that the schema lists for `key`, each with its statement, if that is in the project.
    fn listed_words(&self, key: &str) -> impl Iterator<Item = (&'m str, Option<Place>)> {
        let entries = self.schema.iter().enumerate();
        entries.filter(move |(_, it)| it.key.eq_ignore_ascii_case(key)).flat_map(
            |(position, it)| {
                let at = self.model.schema.get(position).map(|own| own.at);
                it.words().iter().map(move |word| (&**word, at))
            },
        )
    }

    /// The concepts that the base answers.
    fn base_concepts(&self) -> impl Iterator<Item = &'m str> + use<'m> {
        self.base.into_iter().flat_map(|base| {
            let words = base.names.answered_concepts.iter().filter(|&&word| word != NONE);
            words.map(|&word| base.word_name(word))
        })
    }

    /// The concepts that the base's followups raise.
    fn base_followups(&self) -> impl Iterator<Item = &'m str> + use<'m> {
        let raised =
            |base: &'m Tables<'m>| base.rules.followups.iter().map(|f| base.word_name(f.concept));
        self.base.into_iter().flat_map(raised)
    }
}

pub(crate) fn quoted(name: &str) -> String {
    format!("\"{name}\"")
}

/// ` (and 3 other rules)`, or nothing if there is only the one.
fn and_others(count: usize, what: &str) -> String {
    match count {
        0 | 1 => String::new(),
        2 => format!(" (and 1 other {what})"),
        _ => format!(" (and {} other {what}s)", count - 1),
    }
}

/// `coach.txt:12`, for mentioning a second place.
fn location(model: &Model, at: Place) -> String {
    let Some(file) = model.files.get(at.file as usize) else { return "an unknown place".into() };
    match &file.sheet {
        Some(sheet) => format!("{}, sheet {sheet}, row {}", file.stored_path, at.line),
        None => format!("{}:{}", file.stored_path, at.line),
    }
}
