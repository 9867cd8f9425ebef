//! The concepts that bots raise on the project's rules, and who the bots are.

use crate::{Result, did_you_mean};
use sayso::{Database, Fact, Request, Runtime, Value};
use sayso_kernel::format::{TestFlags, TestKind};
use std::cmp::Reverse;

/// All that a run can raise. The manual says when.
pub(super) const CONCEPTS: [&str; 19] = [
    "LevelStart",
    "Idle",
    "Sight",
    "LostSight",
    "Killed",
    "Hurt",
    "Grabbed",
    "Freed",
    "Downed",
    "Reviving",
    "Revived",
    "Healing",
    "PickedUp",
    "Crossing",
    "Stuck",
    "TeammateDied",
    "LevelEnd",
    "DirectorPhase",
    "DirectorSpawn",
];

/// A fact of a concept.
#[derive(Clone, Copy)]
pub(super) enum Detail<'a> {
    Kind(&'a str),
    /// A teammate, by its id.
    Subject(u64),
    Number(&'a str, f32),
}

/// Raises `concept` on the speaker with this id, if there still is one.
pub(super) fn raise(
    runtime: &mut Runtime,
    id: u64,
    concept: &str,
    details: &[Detail<'_>],
) -> Result {
    debug_assert!(CONCEPTS.contains(&concept));
    let Some(speaker) = runtime.find_speaker(id) else { return Ok(()) };
    let mut facts = Vec::new();
    for &detail in details {
        let (key, value) = match detail {
            Detail::Kind(kind) => ("kind", runtime.word(kind)?.into()),
            Detail::Subject(id) => {
                ("subject", runtime.find_speaker(id).map_or(Value::MISSING, Value::from))
            }
            Detail::Number(key, number) => (key, number.into()),
        };
        facts.push(Fact::new(runtime.key(key)?, value));
    }
    let request = Request::new(speaker, runtime.word(concept)?);
    Ok(runtime.raise(&request.with(&facts)).map(drop)?)
}

fn answered(runtime: &Runtime) -> Vec<&str> {
    runtime.concepts().filter_map(|it| runtime.word_name(it)).collect()
}

fn is_among(all: &[&str], name: &str) -> bool {
    all.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// Those of the concepts that no rule answers.
pub(super) fn unwritten(runtime: &Runtime) -> Vec<&'static str> {
    let answered = answered(runtime);
    CONCEPTS.into_iter().filter(|it| !is_among(&answered, it)).collect()
}

/// Warnings of names, in the rules or for the bots, that look like slips.
pub fn doubts(runtime: &Runtime, databases: &[Database], bots: &[String]) -> Vec<String> {
    let (wanted, unwritten) = (indexed_names(databases), unwritten(runtime));
    let (wanted, bots) = (
        Vec::from_iter(wanted.iter().map(|it| &*it.0)),
        Vec::from_iter(bots.iter().map(|it| &**it)),
    );
    let unplayed = Vec::from_iter(wanted.iter().copied().filter(|it| !is_among(&bots, it)));
    let concepts = answered(runtime).into_iter().filter(|it| !is_among(&CONCEPTS, it));
    let concepts = concepts.map(|it| {
        (format!("bots never raise {it:?}"), did_you_mean(it, unwritten.iter().copied()))
    });
    let names = bots.iter().filter(|it| !is_among(&wanted, it));
    let names = names.map(|it| {
        (format!("no rule wants {it:?} as who"), did_you_mean(it, unplayed.iter().copied()))
    });
    concepts
        .chain(names)
        .filter(|it| !it.1.is_empty())
        .map(|(doubt, guess)| doubt + &guess)
        .collect()
}

/// Names for so many bots: first those that the most rules want as `who`.
pub fn cast(databases: &[Database], count: usize) -> Vec<String> {
    let mut wanted = indexed_names(databases);
    wanted.sort_by_key(|it| Reverse(it.1));
    let strangers = (wanted.len() + 1..).map(|number| format!("bot{number}"));
    wanted.into_iter().map(|it| it.0).chain(strangers).take(count).collect()
}

/// Each name that a rule wants as `who`, and how many do, in the order they are first wanted.
fn indexed_names(databases: &[Database]) -> Vec<(String, usize)> {
    let mut names = Vec::<(String, usize)>::new();
    for tables in databases.iter().map(Database::tables) {
        let rules = &tables.rules;
        let tests = rules
            .rules
            .iter()
            .flat_map(|it| it.criteria.of(rules.lists))
            .map(|&it| &rules.criteria[it as usize]);
        let of_words =
            tests.filter(|it| it.kind() == TestKind::Word && !it.flags.has(TestFlags::NEGATED));
        let of_who = of_words.filter(|it| tables.key_name(it.key).eq_ignore_ascii_case("who"));
        for name in of_who.flat_map(|it| it.list.of(rules.lists)).map(|&it| tables.word_name(it)) {
            match names.iter_mut().find(|it| it.0.eq_ignore_ascii_case(name)) {
                Some(known) => known.1 += 1,
                None => names.push((name.into(), 1)),
            }
        }
    }
    names
}
