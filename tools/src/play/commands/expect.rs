//! Expectations, which make a play file a test.

use super::Command;
use crate::facts::text_of;
use crate::failure::{Failure, Result, did_you_mean};
use crate::output::in_words;
use crate::play::transcript::{Spoken, list_listeners};
use crate::play::{Session, names::id_of, words::Words};
use sayso::{Key, Owner, Query, StopReason, Value};
use sayso_kernel::format::OperandKind;

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    Command(
        "expect SPEAKER|anyone [RULE|LINE] [saying TEXT] [cut off|finished] [heard by SPEAKER [as NAME]...]",
        "Checks the next line not yet checked",
        line,
    ),
    Command("expect silence", "Checks that there is no such line", silence),
    Command("expect memory OWNER KEY=VALUE...", "Checks what is remembered, or its default", memory),
    Command("expect fact OWNER KEY=VALUE...", "Checks what a query would see. KEY= means missing", fact),
    Command("skip", "Counts every line so far as checked", skip),
];

const CLAUSES: [&str; 4] = ["saying", "cut off", "finished", "heard by"];

fn ends_a_list(words: &Words<'_>) -> bool {
    words.is_done() || CLAUSES.iter().any(|clause| words.clone().keyword(clause))
}

fn describe(spoken: &Spoken) -> String {
    let Spoken { speaker, rule, line, .. } = spoken;
    format!("{speaker} said {rule} ({line}) at {}", in_words(spoken.time))
}

/// A speaker who is here, or who has been.
fn label(session: &Session, words: &mut Words<'_>) -> Result<String> {
    let label = words.word("a speaker")?;
    let known = session.find_speaker(&label).map(|speaker| session.label(speaker));
    let known = known.or(session.labels.get(&id_of(&label)).map(String::as_str));
    known.map(Into::into).ok_or_else(|| session.no_such_speaker(&label))
}

fn line(session: &mut Session, words: &mut Words<'_>) -> Result {
    let speaker = if words.keyword("anyone") { None } else { Some(label(session, words)?) };
    let names = (!ends_a_list(words)).then(|| words.word("a rule or a line")).transpose()?;
    let next = session.transcript.next_unchecked();
    let fits = |spoken: &&Spoken| {
        let is_named = |name: &str| {
            name.eq_ignore_ascii_case(&spoken.rule) || name.eq_ignore_ascii_case(&spoken.line)
        };
        speaker.as_ref().is_none_or(|speaker| speaker.eq_ignore_ascii_case(&spoken.speaker))
            && names.as_ref().is_none_or(|names| is_named(names) || names.split('|').any(is_named))
    };
    let Some(spoken) = next.filter(fits) else {
        let found = next.map_or_else(|| nothing_more(session).into(), describe);
        let hint = names.as_deref().map(|names| hint_for(session, names)).unwrap_or_default();
        let who = speaker.as_deref().unwrap_or("someone");
        let what = names.map_or("speak".into(), |names| format!("say {names}"));
        return Err(Failure::new(format_args!("expected {who} to {what}, but {found}{hint}")));
    };
    while !words.is_done() {
        if let Some(fault) = clause(session, spoken, words)? {
            return Err(Failure::new(format_args!("{}, but {fault}", describe(spoken))));
        }
    }
    session.transcript.check_off(1);
    Ok(())
}

fn nothing_more(session: &Session) -> &'static str {
    match session.runtime.is_idle() {
        true => "nothing more was said",
        false => "nothing more was said yet: the talk is not over, so put \"wait\" before this",
    }
}

fn hint_for(session: &Session, names: &str) -> String {
    let (rules, lines) = (|| session.runtime.rules(), || session.runtime.lines());
    let known = || rules().map(|rule| rule.name()).chain(lines().map(|line| line.name()));
    let unknown = names.split('|').find(|name| !known().any(|it| it.eq_ignore_ascii_case(name)));
    let hint =
        |name| format!("; no rule or line is called \"{name}\"{}", did_you_mean(name, known()));
    unknown.map(hint).unwrap_or_default()
}

/// Reads one clause, and says what is wrong if `spoken` does not meet it.
fn clause(session: &Session, spoken: &Spoken, words: &mut Words<'_>) -> Result<Option<String>> {
    let ending = match spoken.stop {
        None => "it is still being said; put \"wait\" before this",
        Some(StopReason::Ended) => "it was finished",
        Some(_) => "it was cut off",
    };
    let (is_met, found) = if words.keyword("cut off") {
        (spoken.stop.is_some_and(|reason| reason != StopReason::Ended), ending.into())
    } else if words.keyword("finished") {
        (spoken.stop == Some(StopReason::Ended), ending.into())
    } else if words.keyword("saying") {
        let text = words.word("the text")?;
        (plain(&text) == plain(&spoken.text), format!("its text is \"{}\"", spoken.text))
    } else if words.keyword("heard by") {
        let heard_by = list_listeners(&spoken.listeners, |_| true);
        (listeners_fit(session, spoken, words)?, format!("it was heard by {heard_by}"))
    } else {
        return Err(words.unexpected("\"saying\", \"cut off\", \"finished\" or \"heard by\""));
    };
    Ok((!is_met).then_some(found))
}

/// A word processor may have curled the quotes on one side only.
fn plain(text: &str) -> String {
    text.replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace("\\n", "\n")
}

/// Whether those listed heard it, and nobody else.
fn listeners_fit(session: &Session, spoken: &Spoken, words: &mut Words<'_>) -> Result<bool> {
    if words.keyword("nobody") {
        return Ok(spoken.listeners.is_empty());
    }
    let (mut unlisted, mut all_heard) = (spoken.listeners.clone(), true);
    loop {
        let listener = label(session, words)?;
        let name = words.keyword("as").then(|| words.word("a name")).transpose()?;
        let position = unlisted.iter().position(|(who, knows_as)| {
            who.eq_ignore_ascii_case(&listener)
                && name
                    .as_ref()
                    .is_none_or(|name| plain(name).eq_ignore_ascii_case(&plain(knows_as)))
        });
        all_heard &= position.map(|position| unlisted.swap_remove(position)).is_some();
        if !words.keyword("and") && ends_a_list(words) {
            return Ok(all_heard && unlisted.is_empty());
        }
    }
}

fn silence(session: &mut Session, words: &mut Words<'_>) -> Result {
    words.finish()?;
    session.transcript.next_unchecked().map_or(Ok(()), |spoken| {
        Err(Failure::new(format_args!("expected silence, but {}", describe(spoken))))
    })
}

fn skip(session: &mut Session, words: &mut Words<'_>) -> Result {
    words.finish()?;
    session.transcript.check_off(usize::MAX);
    Ok(())
}

fn memory(session: &mut Session, words: &mut Words<'_>) -> Result {
    check_values(session, words, |session, owner, name| {
        let key = session.memory_key(owner, name)?;
        Ok((key, session.runtime.recall(owner, key)?))
    })
}

fn fact(session: &mut Session, words: &mut Words<'_>) -> Result {
    check_values(session, words, |session, owner, name| {
        let (key, runtime) = (session.key(name)?, &session.runtime);
        let value = match owner {
            Owner::Speaker(it) => runtime.bare_moment(&Query::new(&[]).speaker(it))?.fact(key),
            Owner::World => runtime.bare_moment(&Query::new(&[]))?.fact(key),
            _ => {
                let fact = runtime.facts(owner)?.iter().find(|fact| fact.key == key);
                fact.map_or(Value::MISSING, |fact| fact.value)
            }
        };
        Ok((key, value))
    })
}

fn check_values(
    session: &mut Session,
    words: &mut Words<'_>,
    look_up: fn(&mut Session, Owner, &str) -> Result<(Key, Value)>,
) -> Result {
    let owner = session.owner(words)?;
    loop {
        let (name, typed) = words.fact()?;
        let ((key, found), wanted) = (look_up(session, owner, &name)?, session.value(&typed)?);
        let (mut found, wanted) =
            (text_of(&session.runtime, found), text_of(&session.runtime, wanted));
        if found.is_empty() && !wanted.is_empty() {
            found = default_of(session, key).unwrap_or_default();
        }
        if !found.eq_ignore_ascii_case(&wanted) {
            let [wanted, found] =
                [wanted, found].map(|it| if it.is_empty() { "missing".into() } else { it });
            return Err(Failure::new(format_args!(
                "expected {name} to be {wanted}, but it is {found}"
            )));
        }
        if words.is_done() {
            return Ok(());
        }
    }
}

/// The default that a mounted `memory` statement gives `key`.
fn default_of(session: &Session, key: Key) -> Option<String> {
    session.runtime.mounts().find_map(|(_, database)| {
        let tables = database.tables();
        let mut records = tables.names.keys.iter();
        let record =
            records.find(|it| session.runtime.find_key(tables.text.get(it.name)) == Some(key))?;
        match record.default.kind {
            OperandKind::NUMBER => Some(f32::from_bits(record.default.a).to_string()),
            OperandKind::WORD => Some(tables.word_name(record.default.a).into()),
            _ => None,
        }
    })
}
