//! The `strategy`, `behaviour` and `clip` statements.
//!
//! They are read into drafts, whose names are bound when every file has been read. The result is a
//! section for `sayso-agents`, and an ordinary rule for each behaviour.

mod casting;
mod clip;
mod lower;
mod repertoire;
mod strategy;
mod track;

pub(crate) use repertoire::{Repertoire, Site};

use crate::model::{ExtraSection, Place};
use crate::options::Options;
use crate::reader::{Name, Parsed, Reader};
use crate::say::parser::Parser;
use ahash::AHashMap;
use sayso_agents::stage::format::{self, Book, MAX_BYTES};
use sayso_kernel::identity::of_name;

/// Those that have been read so far.
#[derive(Default)]
pub(crate) struct Statements {
    strategies: Vec<strategy::Draft>,
    behaviours: Vec<track::Draft>,
    clips: Vec<clip::Draft>,
    /// Where each is defined, by kind and identity, even if it has a mistake.
    defined: AHashMap<(&'static str, u64), Place>,
}

impl Statements {
    /// Reads what follows one of [`say::BEHAVIOUR_KEYWORDS`](crate::say::BEHAVIOUR_KEYWORDS).
    pub(crate) fn read(&mut self, parser: &mut Parser<'_, '_>, keyword: &str) -> Parsed {
        use crate::model::{Role::Defines, Symbol};
        let (kind, symbol) = match keyword {
            "strategy" => ("strategy", Symbol::Strategy),
            "clip" => ("clip", Symbol::Clip),
            _ => ("behaviour", Symbol::Behaviour),
        };
        let (name, errors) =
            (parser.name(&format!("the {kind}'s name"), Defines(symbol))?, parser.reader.errors());
        let first = *self.defined.entry((kind, of_name(&name.text))).or_insert(name.at);
        if first != name.at {
            parser.reader.repeated(kind, &name.text, name.at, first);
        }
        fn keep<T>(list: &mut Vec<T>, draft: T, is_whole: bool) {
            list.extend(is_whole.then_some(draft));
        }
        match symbol {
            Symbol::Strategy => keep(
                &mut self.strategies,
                strategy::read(parser, name)?,
                parser.reader.errors() == errors,
            ),
            Symbol::Clip => {
                keep(&mut self.clips, clip::read(parser, name)?, parser.reader.errors() == errors)
            }
            _ => keep(
                &mut self.behaviours,
                track::read(parser, name)?,
                parser.reader.errors() == errors,
            ),
        }
        Ok(())
    }

    fn is_defined(&self, kind: &'static str, name: &str) -> bool {
        self.defined.contains_key(&(kind, of_name(name)))
    }

    /// Turns them into rules and a section. Names of criteria are still to be bound.
    pub(crate) fn lower(self, reader: &mut Reader, options: &Options) {
        let Some(&last) = self.defined.values().max().filter(|_| !reader.has_stopped()) else {
            return;
        };
        let mut book = lower::book(reader, &self, &Repertoire::base(options));
        match book.seal().and_then(|()| book.to_bytes()) {
            Ok(bytes) if bytes.len() <= MAX_BYTES => reader.model.sections.push(ExtraSection {
                tag: Book::TAG,
                version: Book::VERSION,
                bytes,
            }),
            _ => {
                _ = reader
                    .stop(last, format!("the behaviours take more than {} MB", MAX_BYTES >> 20))
            }
        }
    }
}

fn stored(name: &Name) -> format::Name {
    name.text.as_str().into()
}

fn is_same(one: &Name, other: &Name) -> bool {
    one.text.eq_ignore_ascii_case(&other.text)
}

/// One or more items, with a comma or `and` between them.
fn some<T>(
    parser: &mut Parser<'_, '_>,
    mut item: impl FnMut(&mut Parser<'_, '_>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut items = vec![item(parser)?];
    while parser.eat(",") | parser.eat("and") {
        items.push(item(parser)?);
    }
    Ok(items)
}

/// Fails if `count` is more than `most`. `what` is as in "a strategy may have", and then "roles".
fn within(reader: &mut Reader, count: usize, most: usize, what: [&str; 2], at: Place) -> Parsed {
    match count > most {
        true => reader
            .error(at, "limit", format!("{} may have {most} {} at most", what[0], what[1]))
            .fail(),
        false => Ok(()),
    }
}

/// Names one cycle among `stuck`, given the set that each waits for.
fn cycle_in(stuck: u64, waits_for: impl Fn(usize) -> u64) -> Vec<usize> {
    let (mut path, mut next) = (Vec::new(), format::members(stuck).next());
    while let Some(node) = next {
        if let Some(start) = path.iter().position(|&it| it == node) {
            return path.split_off(start);
        }
        path.push(node);
        next = format::members(waits_for(node) & stuck).next();
    }
    path
}

/// Reports a cycle, if `names` that wait for each other have one.
fn refuse_cycle(reader: &mut Reader, names: &[&Name], waits_for: impl Fn(usize) -> u64) -> Parsed {
    let cycle = cycle_in(format::deadlocked(names.len(), &waits_for), &waits_for);
    let Some(&first) = cycle.first() else { return Ok(()) };
    let others: Vec<_> =
        cycle[1..].iter().chain([&first]).map(|&at| format!("\"{}\"", names[at].text)).collect();
    let message = format!(
        "\"{}\" can never start: it waits for {}",
        names[first].text,
        others.join(", which waits for ")
    );
    reader.error(names[first].at, "cycle", message).help("remove one \"after\"").fail()
}
