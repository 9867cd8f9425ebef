//! Facts, memory and game-defined tests.

use super::Command;
use crate::facts::text_of;
use crate::failure::{Failure, Result, did_you_mean};
use crate::output::{in_words, seconds};
use crate::play::{Session, words::Words};
use sayso::{Fact, Owner, Remembered, Value};
use sayso_kernel::format::TestKind;
use serde_json::json;

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    Command("set OWNER KEY=VALUE...", "Sets facts of a speaker, of \"world\" or of \"region DB\"", set),
    Command("unset OWNER KEY...", "Removes facts", unset),
    Command("facts [OWNER]", "Lists facts", facts),
    Command("remember OWNER KEY=VALUE... [for TIME]", "Writes to a speaker's or the world's memory", remember),
    Command("forget OWNER KEY...", "Removes keys from a memory", forget),
    Command("memory [OWNER]", "Lists memory, with who wrote it and when it expires", memory),
    Command("test TEST yes|no [for SPEAKER]", "Answers a test of the game's from now on", test),
];

fn set(session: &mut Session, words: &mut Words<'_>) -> Result {
    let owner = session.owner(words)?;
    let facts = [vec![session.fact(words)?], session.facts(words)?].concat();
    if owner == Owner::World {
        facts.iter().for_each(|fact| session.check_is_not_world_memory(fact.key));
    }
    Ok(session.runtime.set_facts(owner, &facts)?)
}

/// One or more keys, to the end of the line.
fn keys(words: &mut Words<'_>) -> Result<Vec<String>> {
    let mut keys = vec![words.word("a key")?];
    while !words.is_done() {
        keys.push(words.word("a key")?);
    }
    Ok(keys)
}

fn unset(session: &mut Session, words: &mut Words<'_>) -> Result {
    let owner = session.owner(words)?;
    let missing = |key: &String| Ok(Fact::new(session.key(key)?, Value::MISSING));
    let facts = keys(words)?.iter().map(missing).collect::<Result<Vec<_>>>()?;
    Ok(session.runtime.set_facts(owner, &facts)?)
}

fn remember(session: &mut Session, words: &mut Words<'_>) -> Result {
    let (owner, mut facts) = (session.owner(words)?, Vec::new());
    while facts.is_empty() || words.is_fact() {
        let (key, value) = words.fact()?;
        facts.push(Fact::new(session.memory_key(owner, &key)?, session.value(&value)?));
    }
    let lasts = words.keyword("for").then(|| words.time()).transpose()?;
    words.finish()?;
    facts.into_iter().try_for_each(|fact| Ok(session.runtime.remember(owner, fact, lasts)?))
}

fn forget(session: &mut Session, words: &mut Words<'_>) -> Result {
    let owner = session.owner(words)?;
    keys(words)?.iter().try_for_each(|key| {
        let missing = Fact::new(session.memory_key(owner, key)?, Value::MISSING);
        Ok(session.runtime.remember(owner, missing, None)?)
    })
}

/// The owner that the line names, or else the world, every speaker and `others`.
fn owners(session: &Session, words: &mut Words<'_>, others: &[Owner]) -> Result<Vec<Owner>> {
    if words.is_done() {
        let speakers = session.runtime.speakers().iter().map(|&speaker| speaker.into());
        return Ok([Owner::World].into_iter().chain(others.to_vec()).chain(speakers).collect());
    }
    let owner = session.owner(words)?;
    words.finish().map(|()| vec![owner])
}

/// One fact of a listing, as JSON and as text.
fn entry(session: &Session, kind: &str, owner: Owner, fact: Fact) -> (serde_json::Value, String) {
    let (owner, runtime) = (session.owner_name(owner), &session.runtime);
    let (key, value) = (runtime.key_name(fact.key).unwrap_or(""), text_of(runtime, fact.value));
    let object = json!({"type": kind, "owner": owner, "key": key, "value": value});
    (object, format!("{owner}: {key}={value}"))
}

fn show(
    session: &mut Session,
    mut entries: Vec<(serde_json::Value, String)>,
    none: &str,
) -> Result {
    if entries.is_empty() && !session.out.is_json() {
        return session.out.line(none);
    }
    entries.sort_by_cached_key(|(_, text)| text.to_ascii_lowercase());
    entries.into_iter().try_for_each(|(object, text)| session.out.either(object, text))
}

fn facts(session: &mut Session, words: &mut Words<'_>) -> Result {
    let regions: Vec<_> = session.runtime.mounts().map(|(mount, _)| mount.into()).collect();
    let mut entries = Vec::new();
    for owner in owners(session, words, &regions)? {
        let facts = session.runtime.facts(owner)?.iter();
        entries.extend(facts.map(|&fact| entry(session, "fact", owner, fact)));
    }
    show(session, entries, "no facts are set")
}

fn memory(session: &mut Session, words: &mut Words<'_>) -> Result {
    let mut entries = Vec::new();
    for owner in owners(session, words, &[])? {
        entries.extend(session.runtime.memory(owner)?.map(|it| memory_entry(session, owner, it)));
    }
    show(session, entries, "nothing is remembered")
}

fn memory_entry(session: &Session, owner: Owner, it: Remembered) -> (serde_json::Value, String) {
    let (mut object, text) = entry(session, "memory", owner, it.fact);
    let name = |id| session.runtime.find_rule(id).map_or("a rule that is gone", |rule| rule.name());
    let rule = it.rule_id.map(name);
    object["written_by"] = rule.into();
    object["written_at"] = seconds(it.written_at).into();
    object["expires_at"] = it.expires_at.map(seconds).into();
    let expires =
        it.expires_at.map(|at| format!(", expires at {}", in_words(at))).unwrap_or_default();
    let (writer, written) = (rule.unwrap_or("the game"), in_words(it.written_at));
    (object, format!("{text} (written by {writer} at {written}{expires})"))
}

/// The game-defined tests that mounted rules use.
pub fn test_names(session: &Session) -> impl Iterator<Item = &str> {
    session.runtime.mounts().flat_map(|(_, database)| {
        let tables = database.tables();
        let tests = tables.rules.criteria.iter().filter(|it| it.kind == TestKind::GAME);
        tests.map(|criterion| tables.word_name(criterion.key))
    })
}

fn test(session: &mut Session, words: &mut Words<'_>) -> Result {
    let name = words.word("the test's name")?;
    if !test_names(session).any(|known| known.eq_ignore_ascii_case(&name)) {
        let hint = did_you_mean(&name, test_names(session));
        return Err(Failure::new(format_args!("no mounted rule uses a test \"{name}\"{hint}")));
    }
    let answer = words.yes_or_no()?;
    let speaker = words.keyword("for").then(|| session.speaker(words)).transpose()?;
    words.finish()?;
    let id = speaker.map(|speaker| session.runtime.speaker_id(speaker)).transpose()?;
    let test = session.runtime.word(&name)?;
    session.game.lock().tests.insert((test, id), answer);
    Ok(())
}
