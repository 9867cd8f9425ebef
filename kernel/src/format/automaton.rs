//! A regular expression, as the compiler stores it.

/// A DFA, in cells of 16 bits: the length of a row, the number of states, the column of each byte,
/// and a row for each state. A row says whether its state accepts, then where each column leads.
#[derive(Clone, Copy)]
pub struct Automaton<'a>(pub &'a [u32]);

impl Automaton<'_> {
    /// The cells before the first row, which is the start's.
    pub const HEADER: usize = 2 + 256;

    pub fn matches(self, text: &[u8]) -> bool {
        let (header, rows) = bytemuck::cast_slice::<u32, u16>(self.0).split_at(Self::HEADER);
        let cell = |state: u16, column: u16| {
            rows[usize::from(state) * usize::from(header[0]) + usize::from(column)]
        };
        let step = |state, &byte: &u8| cell(state, header[2 + usize::from(byte)]);
        cell(text.iter().fold(0, step), 0) != 0
    }

    pub(crate) fn is_sound(self) -> bool {
        let cells = bytemuck::cast_slice::<u32, u16>(self.0);
        let Some((&[width, states, ref columns @ ..], rows)) =
            cells.split_first_chunk::<{ Automaton::HEADER }>()
        else {
            return false;
        };
        let used = rows.get(..usize::from(width) * usize::from(states));
        states > 0
            && columns.iter().all(|column| (1..width).contains(column))
            && used.is_some_and(|rows| {
                rows.chunks(width.into()).all(|row| row[1..].iter().all(|&next| next < states))
            })
    }
}
