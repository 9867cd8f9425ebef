//! The mistakes that only all strategies and behaviours together show: in categories, and in roles.

use super::{Repertoire, Site, Statements};
use crate::reader::{Name, Reader};
use crate::suggest::Suggester;
use ahash::AHashMap;
use sayso_agents::stage::format::{self, Change, Kind, MAX_ROLES, Strategy, Value};
use sayso_kernel::identity::of_name;

pub fn check(reader: &mut Reader, statements: &Statements, all: &Repertoire) {
    check_categories(reader, statements, all);
    let mut roles = AHashMap::new();
    all.book.strategies.iter().for_each(|strategy| check_roles(reader, strategy, all, &mut roles));
}

/// The category of a branch that `event` starts, if that has another name.
fn category_of_event<'a>(statements: &'a Statements, event: &str) -> Option<&'a str> {
    let is_it = |name: &Name| name.text.eq_ignore_ascii_case(event);
    let mut blocks = statements.strategies.iter().flat_map(|it| &it.blocks);
    let branch = blocks.find(|it| it.events.iter().any(is_it) && !is_it(&it.category))?;
    Some(&branch.category.text)
}

/// Every category that is named must have its default.
fn check_categories(reader: &mut Reader, statements: &Statements, all: &Repertoire) {
    let behaviours = || all.book.behaviours.iter();
    let by_name: AHashMap<_, _> = behaviours().map(|it| (it.name.id(), it)).collect();
    let suggester = Suggester::new(behaviours().filter(|it| it.is_default()).map(|it| &*it.name));
    let of_blocks = statements.strategies.iter().flat_map(|it| &it.blocks).map(|it| &it.category);
    for Name { text, at } in
        statements.behaviours.iter().flat_map(|it| &it.category).chain(of_blocks)
    {
        match by_name.get(&of_name(text)) {
            Some(it) if !it.is_default() => {
                let report = reader.error(
                    *at,
                    "no-default",
                    format!("\"{text}\" is a specialisation, and not a category"),
                );
                report.help(format!("write \"{}\", whose rules may choose it", it.category));
            }
            None if !statements.is_defined("behaviour", text) => {
                let report = reader.error(
                    *at,
                    "no-default",
                    format!("the category \"{text}\" has no default behaviour"),
                );
                match category_of_event(statements, text) {
                    Some(category) => report.help(format!(
                        "that is an event; its branch takes a behaviour for {category}"
                    )),
                    None => report
                        .help(format!("write one: behaviour {text} {{ ... }}"))
                        .suggest_from(text, &suggester),
                };
            }
            _ => {}
        }
    }
}

/// A role that a category uses: whether for a track, and where.
type Use<'a> = (&'a format::Name, bool, Site<'a>);

/// The first use of each role, up to more than a strategy can have.
fn roles_in<'a>(all: &'a Repertoire, category: &format::Name) -> Vec<Use<'a>> {
    let mut uses = Vec::<Use<'_>>::new();
    for behaviour in all.category(category) {
        for (at, action) in behaviour.actions.iter().enumerate() {
            let writes = if let Kind::Remember(writes) = &action.kind { &writes[..] } else { &[] };
            let written = writes.iter().filter_map(|it| {
                if let Change::Set(value) = &it.change { Some(value) } else { None }
            });
            let values = action.fields.iter().map(|it| &it.1).chain(written);
            let named = values.filter_map(|it| {
                if let Value::Role(role) = it { Some((role, false)) } else { None }
            });
            for (role, has_track) in named.chain([(behaviour.role_of(action), true)]) {
                if uses.len() <= 2 * MAX_ROLES
                    && !uses.iter().any(|it| (it.0, it.1) == (role, has_track))
                {
                    uses.push((role, has_track, Site::Action(&behaviour.name, at)));
                }
            }
        }
    }
    uses
}

/// Its behaviours may use only its roles, and blocks that can run together must share none.
fn check_roles<'a>(
    reader: &mut Reader,
    strategy: &Strategy,
    all: &'a Repertoire,
    known: &mut AHashMap<u64, Vec<Use<'a>>>,
) {
    let mut casts = Vec::new();
    for (at, block) in strategy.blocks.iter().enumerate() {
        let here = Site::Block(&strategy.name, at).place(&reader.model);
        let uses = known
            .entry(block.category.id())
            .or_insert_with(|| roles_in(all, &block.category))
            .clone();
        for &(role, _, site) in uses.iter().filter(|it| strategy.role(it.0).is_none()) {
            let Some(place) = site.place(&reader.model).or(here) else { continue };
            let message = format!(
                "the strategy \"{}\", which uses this for \"{}\", has no role \"{role}\"",
                strategy.name, block.name
            );
            reader
                .error(place, "unknown-role", message)
                .suggest(role, strategy.roles.iter().map(|it| &**it));
        }
        casts.push((!block.is_branch()).then(|| (strategy.before(at), uses)));
        let Some((before, uses)) = &casts[at] else { continue };
        let clash = casts[..at].iter().enumerate().find_map(|(other, cast)| {
            let (_, its) =
                cast.as_ref().filter(|it| before >> other & 1 == 0 && it.0 >> at & 1 == 0)?;
            let (own, its) = uses
                .iter()
                .filter(|it| it.1)
                .find_map(|own| Some((own, its.iter().find(|it| it.1 && it.0 == own.0)?)))?;
            Some((
                &strategy.blocks[other].name,
                own.0,
                here.or(own.2.place(&reader.model)).or(its.2.place(&reader.model))?,
            ))
        });
        if let Some((other, role, place)) = clash {
            let message = format!(
                "the blocks \"{other}\" and \"{}\" can run at once, and both have a track for \"{role}\"",
                block.name
            );
            reader.error(place, "conflict", message).help("put one after the other");
        }
    }
}
