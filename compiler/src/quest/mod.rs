//! The `quest`, `pattern`, `encounter` and `director` statements.
//!
//! The first three are kept as tokens until every file has been read, since a pattern may be
//! defined after its use. Each quest is then expanded into a draft, and the draft is checked and
//! lowered: its graph to a section for `sayso-story`, and its encounters to ordinary rules.

mod director;
mod draft;
mod expand;
mod lower;
mod order;

use crate::limits::MAX_DIAGNOSTICS;
use crate::model::Role::Defines;
use crate::model::{ExtraSection, Model, Place, Symbol, Test};
use crate::options::Options;
use crate::reader::{Parsed, Reader};
use crate::say::lexer::{Kind, Lexer};
use crate::say::parser::Parser;
use crate::say::template::{Instantiation, Library, Template};
use expand::Expander;
use sayso_kernel::container::Section;
use sayso_story::format::{Book, CONCEPT_PREFIX, MAX_BYTES, Tuning};

/// The story's statements that have been read so far.
#[derive(Default)]
pub(crate) struct Statements {
    quests: Vec<(Template, String)>,
    library: Library,
    /// Patterns and encounters whose names were taken.
    repeats: Vec<(&'static str, Template)>,
    director: Option<Place>,
}

impl Statements {
    /// Reads what follows `quest`, `pattern`, `encounter` or `director`.
    pub(crate) fn read(
        &mut self,
        parser: &mut Parser<'_, '_>,
        keyword: &'static str,
        at: Place,
    ) -> Parsed {
        match keyword {
            "director" => return parser.director(at, self.director.replace(at)),
            "quest" => {
                let name = parser.name("the quest's name", Defines(Symbol::Quest))?;
                let title = if parser.token.kind == Kind::Text {
                    parser.text("a title")?
                } else {
                    String::new()
                };
                self.quests.push((parser.template(name)?, title));
            }
            _ => {
                let template = parser.parameterized(keyword)?;
                if let Some((repeat, first)) = self.library.add(keyword, template) {
                    parser.reader.repeated(keyword, &repeat.name.text, repeat.name.at, first);
                    self.repeats.push((keyword, repeat));
                }
            }
        }
        Ok(())
    }
}

/// The catalogue's templates, whose mistakes are reported where they are used.
fn catalogue() -> Library {
    let (mut reader, mut library) = (Reader::default(), Library::default());
    let mut parser = Parser::new(
        &mut reader,
        Lexer::for_built_in(include_str!("catalogue.say")),
        &["pattern", "encounter"],
    );
    let read = parser.statements("the catalogue", |parser, keyword, _| {
        library.add(keyword, Template { is_built_in: true, ..parser.parameterized(keyword)? });
        Ok(())
    });
    debug_assert!(read.is_ok() && reader.errors() == 0, "the catalogue has a mistake");
    library
}

/// Turns the quests into rules and a section. Names of criteria are still to be bound.
pub(crate) fn expand(reader: &mut Reader, statements: Statements, options: &Options) {
    let Statements { quests, mut library, repeats, .. } = statements;
    if quests.is_empty() && library.own().is_empty() {
        return;
    }
    library.fall_back_on(catalogue());
    let mut expander = Expander::new(&library);
    if let Some((last, _)) = quests.last() {
        let bytes = expand_quests(reader, &quests, &mut expander, options).to_bytes();
        if !Book::fits(&bytes) {
            let message =
                format!("the quests take more than {} MB, or too much memory", MAX_BYTES >> 20);
            reader.stop(last.name.at, message);
        }
        reader.model.sections.push(ExtraSection { tag: Book::TAG, version: Book::VERSION, bytes });
    }
    let (used, unused): (Vec<_>, Vec<_>) =
        library.own().into_iter().partition(|(_, template)| template.is_used.get());
    for (keyword, template) in unused {
        // Reports its unbound parameters.
        _ = Instantiation::standalone(keyword, template).substitute(reader);
        expander.skim(reader, keyword, template, true);
    }
    if reader.errors() > 0 && !reader.has_stopped() {
        let repeats = repeats.iter().map(|(keyword, template)| (*keyword, template));
        let quests = quests.iter().map(|(template, _)| ("quest", template));
        for (keyword, template) in used.into_iter().chain(repeats).chain(quests) {
            expander.skim(reader, keyword, template, false);
        }
    }
}

fn expand_quests(
    reader: &mut Reader,
    quests: &[(Template, String)],
    expander: &mut Expander<'_>,
    options: &Options,
) -> Book {
    let mut lowering = lower::Lowering::new(reader, quests, options);
    for (template, title) in quests {
        let errors = reader.errors();
        let draft = expander.quest(reader, template);
        let is_whole = reader.errors() == errors;
        lowering.add(reader, draft, title, is_whole);
    }
    lowering.finish(reader)
}

/// A bare match, which is what an event is, takes every test of the game's to pass. It has no
/// speaker and no listeners, so it derives nothing.
pub(crate) fn refuse_what_needs_talk(reader: &mut Reader) {
    let model = &reader.model;
    if !model.rules.iter().any(|rule| rule.generated) {
        return;
    }
    let derived = &model.derived_keys_tested(|_| true);
    let misplaced = model.rules.iter().filter(|rule| rule.generated).flat_map(|rule| {
        let is_encounter = rule.name.starts_with(CONCEPT_PREFIX);
        let user = if is_encounter { "an encounter" } else { "a behaviour" };
        rule.criteria.iter().filter_map(move |&id| {
            let what = match &model.criteria[id].test {
                Test::Game { name, .. } => format!("\"{name}\" is a test of the game's"),
                _ => format!("\"{}\" is worked out for talk", derived[id]?),
            };
            Some((rule.at, format!("{what}, which {user} cannot use")))
        })
    });
    for (at, message) in misplaced.take(MAX_DIAGNOSTICS).collect::<Vec<_>>() {
        reader
            .error(at, "misplaced-test", message)
            .help("have the game send the answer as a fact of the event");
    }
}

fn section(model: &Model, tag: [u8; 4]) -> Option<Section<'_>> {
    let found = model.sections.iter().find(|section| section.tag == tag)?;
    Some(Section { tag, version: found.version, bytes: &found.bytes })
}

/// The model's quests that have no mistakes.
pub fn book(model: &Model) -> Book {
    section(model, Book::TAG).and_then(|section| Book::read(section).ok()).unwrap_or_default()
}

/// The model's `director` statement, if it has one.
pub fn tuning(model: &Model) -> Option<Tuning> {
    Tuning::read(section(model, Tuning::TAG)?).ok()
}
