//! Strings that C reads in place.
//!
//! A `&str` does not promise a NUL after it, so none is taken here. Each function takes the thing
//! that owns the string, and there are three places that those keep it, each with a NUL: a
//! database's text section, a runtime's tables of names, and a library's stored text. What is absent is "".

use core::ffi::c_char;
use sayso::{Database, Key, Line, Listener, Location, Moment, Payload, Rule, Runtime, Speaker};
use sayso::{Error, Word};

type Pointer = *const c_char;

/// `text` must be empty, or be followed in memory by a NUL.
#[inline]
fn in_place(text: &str) -> Pointer {
    if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }
}

pub(crate) fn database_name(database: &Database) -> Pointer {
    in_place(database.name())
}

pub(crate) fn rule_name(rule: Option<Rule<'_>>) -> Pointer {
    in_place(rule.map_or("", Rule::name))
}

pub(crate) fn line_name(line: Option<Line<'_>>) -> Pointer {
    in_place(line.map_or("", Line::name))
}

pub(crate) fn line_text(line: Option<Line<'_>>) -> Pointer {
    in_place(line.map_or("", Line::text))
}

pub(crate) fn file(location: Option<Location<'_>>) -> Pointer {
    in_place(location.map_or("", |location| location.file))
}

/// The name and the text of an item of a line's or a cue's payload. A value has null for its text.
pub(crate) fn field((name, payload): (&str, Payload<'_>)) -> (Pointer, Pointer) {
    let text = if let Payload::Text(text) = payload { in_place(text) } else { core::ptr::null() };
    (in_place(name), text)
}

pub(crate) fn knows_as(listener: &Listener<'_>) -> Pointer {
    in_place(listener.knows_as)
}

pub(crate) fn known_as(
    runtime: &Runtime,
    whom: Speaker,
    listener: Speaker,
) -> Result<Pointer, Error> {
    runtime.known_as(whom, listener).map(in_place)
}

pub(crate) fn key_name(runtime: &Runtime, key: Key) -> Result<Pointer, Error> {
    runtime.key_name(key).map(in_place).ok_or(Error::UnknownName)
}

pub(crate) fn word_name(runtime: &Runtime, word: Word) -> Result<Pointer, Error> {
    runtime.word_name(word).map(in_place).ok_or(Error::UnknownName)
}

pub(crate) fn word_name_during(moment: &Moment<'_>, word: Word) -> Result<Pointer, Error> {
    moment.word_name(word).map(in_place).ok_or(Error::UnknownName)
}

#[cfg(feature = "story")]
pub(crate) mod story {
    use super::{Pointer, in_place};
    use sayso_story::{JournalEntry, Point, Quest};

    pub fn quest_name(quest: Option<Quest<'_>>) -> Pointer {
        in_place(quest.map_or("", Quest::name))
    }

    pub fn quest_title(quest: Quest<'_>) -> Pointer {
        in_place(quest.title())
    }

    pub fn point_name(point: Option<Point<'_>>) -> Pointer {
        in_place(point.map_or("", Point::name))
    }

    pub fn entry_name(entry: &JournalEntry<'_>) -> Pointer {
        in_place(entry.name)
    }

    pub fn entry_text(entry: &JournalEntry<'_>) -> Pointer {
        in_place(entry.text)
    }
}

#[cfg(feature = "agents")]
pub(crate) mod stage {
    use super::{Pointer, in_place};
    use sayso_agents::stage::{Cue, Field};

    /// The strategy, block, behaviour, role and name.
    pub fn names(cue: Cue<'_>) -> [Pointer; 5] {
        [cue.strategy(), cue.block(), cue.behaviour(), cue.role(), cue.name()].map(in_place)
    }

    /// As [`super::field`], for an item of an action's payload.
    pub fn field((name, field): (&str, Field<'_>)) -> (Pointer, Pointer) {
        (
            in_place(name),
            if let Field::Text(text) = field { in_place(text) } else { core::ptr::null() },
        )
    }
}
