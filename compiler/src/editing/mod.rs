//! What an editor asks of the front ends: a script's tokens, and what belongs at a place in it.

mod cursor;
mod lexemes;

pub use crate::source::language_of;
pub use crate::survey::{describe, describe_with_name};
pub use cursor::{Cursor, Expected};
pub use lexemes::{Lexeme, LexemeKind, lexemes};

use crate::decode::{Decoded, Encoding, encode_like};
use crate::model::{CrossReference, Occurrence, Role, Symbol};

/// Whether sayso itself supplies the fact with this folded key.
pub fn is_supplied(key: &str) -> bool {
    crate::check::is_supplied(key)
}

/// The keys of the facts that sayso always supplies.
pub fn supplied_keys() -> impl Iterator<Item = &'static str> {
    crate::check::SUPPLIED.into_iter().filter(|key| !key.ends_with('.'))
}

/// A file's text, with its byte order mark and line ends kept.
pub fn decode_verbatim(bytes: &[u8], encoding: Option<Encoding>) -> String {
    Decoded::new(bytes, encoding).text.into_owned()
}

/// `edited`, in the encoding in which `original` is `bytes`. `None` if that would lose anything.
pub fn encode_edited(
    edited: &str,
    original: (&str, &[u8]),
    encoding: Option<Encoding>,
) -> Option<Vec<u8>> {
    encode_like(edited, original, encoding)
        .filter(|bytes| decode_verbatim(bytes, encoding) == edited)
}

/// Each name, and if it is a value, the key that it is a value of.
pub fn with_keys(xref: &CrossReference) -> impl Iterator<Item = (&Occurrence, Option<&str>)> {
    let (mut key, mut end): (Option<&Occurrence>, u32) = (None, 0);
    xref.occurrences.iter().map(move |it| {
        let gap = std::mem::replace(&mut end, it.bytes.end)..it.bytes.start;
        // Only the words that a `fact` statement lists may go on to another line.
        let follows = || matches!(it.role, Role::Defines(_)) || !xref.spelling(&gap).contains('\n');
        key = match it.role.symbol() {
            Some(Symbol::Key) => {
                key = Some(it);
                return (it, None);
            }
            Some(Symbol::Word | Symbol::Member | Symbol::Concept | Symbol::Speaker) => {
                key.filter(|_| follows())
            }
            _ => None,
        };
        (it, key.map(|key| xref.name(key)))
    })
}
