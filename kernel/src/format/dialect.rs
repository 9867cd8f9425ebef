//! What only the dialects of Valve's language need. A database that uses none has no such section.

use super::{MAX_NAME_BYTES, Span, Tables, Text, section};
use crate::DIALECTS;
use crate::container::{Container, OpenError};
use bytemuck::{Pod, Zeroable};

/// In `code`. Its queries take their layers in Mapbase's order.
pub const MAPBASE: u32 = 1;
/// In `code`.
pub const SOURCE2: u32 = 2;

/// A wildcard pattern, or a regular expression with its automaton.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Pattern {
    /// As it was written.
    pub text: Text,
    /// In `automata`. Empty for wildcards.
    pub automaton: Span,
}

section! {
    /// The dialect, and the patterns of its tests and targets.
    b"DIAL", 1, "dialect section", DialectTables, DialectView, {
        /// One at most: [`MAPBASE`] or [`SOURCE2`].
        code: u32,
        patterns: Pattern,
        /// Pairs of the cells that [`Automaton`](super::automaton::Automaton) reads.
        automata: u32,
    }
}

impl<'a> DialectView<'a> {
    pub(crate) fn read_if_built(file: &Container<'a>) -> Result<Self, OpenError> {
        match file.section(DialectTables::TAG) {
            _ if DIALECTS => Self::read(file),
            Some(_) => Err(OpenError::NeedsDialects),
            None => Ok(Self::default()),
        }
    }

    #[inline(always)]
    pub fn is_mapbase(&self) -> bool {
        DIALECTS && self.code == [MAPBASE]
    }
}

pub(super) fn is_sound(Tables { dialect, text, .. }: &Tables<'_>) -> bool {
    // Automata follow one another, so checking them all takes one pass.
    let mut next = 0;
    let is_sound = |&Pattern { text: written, automaton }: &Pattern| {
        let is_in_turn = u64::from(automaton.start) == next;
        next += u64::from(automaton.len);
        is_in_turn
            && next <= dialect.automata.len() as u64
            && (written as usize) < text.count()
            && text.get(written).len() <= MAX_NAME_BYTES
            && (automaton.len == 0
                || super::automaton::Automaton(automaton.of(dialect.automata)).is_sound())
    };
    matches!(dialect.code, [] | [MAPBASE | SOURCE2]) && dialect.patterns.iter().all(is_sound)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::container::{self, Section};
    use crate::{AlignedBytes, format::DATABASE};

    #[test]
    fn only_a_build_with_dialects_reads_the_section() {
        let tables = DialectTables { code: alloc::vec![MAPBASE], ..Default::default() };
        let (tag, version, bytes) = (DialectTables::TAG, DialectTables::VERSION, tables.to_bytes());
        let file = container::write(&DATABASE, &[Section { tag, version, bytes: &bytes.unwrap() }]);
        let file = AlignedBytes::from(&file.unwrap()[..]);
        let read = DialectView::read_if_built(&Container::open(&DATABASE, file.as_ref()).unwrap());
        let expected = if DIALECTS { Ok(true) } else { Err(OpenError::NeedsDialects) };
        assert_eq!(read.map(|view| view.is_mapbase()), expected);
    }
}
