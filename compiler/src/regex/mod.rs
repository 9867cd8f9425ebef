//! Mapbase's regular expressions, as tables that a game can match with no regex library.

mod ecmascript;

use ahash::AHashMap;
use regex_automata::dfa::{Automaton as _, StartKind, dense};
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures, pikevm::PikeVM};
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, Input, MatchKind};
use sayso_kernel::format::automaton::Automaton;

/// What marks a pattern as a regular expression.
pub const PREFIX: &str = "@/";
/// The most bytes in one table.
pub const MAX_TABLE_BYTES: usize = 64 << 10;
/// The most memory that each step towards a table may take.
const MAX_WORKING_BYTES: usize = 1 << 20;

/// Why an expression matches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Invalid,
    Backreference,
    TooLarge,
}

fn nfa(expression: &str, captures: WhichCaptures) -> Result<NFA, Refusal> {
    let whole = format!("^(?:{})$", ecmascript::translate(&expression.to_ascii_lowercase())?);
    let config = thompson::Config::new().utf8(false).which_captures(captures);
    thompson::Compiler::new()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .configure(config.nfa_size_limit(Some(MAX_WORKING_BYTES)))
        .build(&whole)
        .map_err(|error| error.size_limit().map_or(Refusal::Invalid, |_| Refusal::TooLarge))
}

/// The cells of an [`Automaton`] that matches all of a text, as if that were in lower case.
pub fn table(expression: &str) -> Result<Vec<u32>, Refusal> {
    let config = dense::Config::new()
        .start_kind(StartKind::Anchored)
        .match_kind(MatchKind::All)
        .dfa_size_limit(Some(MAX_WORKING_BYTES))
        .determinize_size_limit(Some(MAX_WORKING_BYTES));
    let dfa = dense::Builder::new()
        .configure(config)
        .build_from_nfa(&nfa(expression, WhichCaptures::None)?)
        .map_err(|_| Refusal::TooLarge)?;
    let first = dfa.start_state(&start::Config::new().anchored(Anchored::Yes));

    // One byte of each class stands for all of it.
    let mut samples: Vec<u8> = Vec::new();
    let mut column_of = |byte: u8| {
        let class = |byte| dfa.byte_classes().get(byte);
        let found = samples.iter().position(|&sample| class(sample) == class(byte));
        1 + found.unwrap_or_else(|| {
            samples.push(byte);
            samples.len() - 1
        }) as u16
    };
    let mut cells = vec![0; 2];
    cells.extend((0..=u8::MAX).map(|byte| column_of(byte.to_ascii_lowercase())));

    let mut states = vec![first.map_err(|_| Refusal::Invalid)?];
    let mut rows = AHashMap::from([(states[0], 0)]);
    while let Some(&state) = states.get(usize::from(cells[1])) {
        cells.push(dfa.is_match_state(dfa.next_eoi_state(state)).into());
        for next in samples.iter().map(|&byte| dfa.next_state(state, byte)) {
            cells.push(*rows.entry(next).or_insert_with(|| {
                states.push(next);
                states.len() as u16 - 1
            }));
        }
        cells[1] += 1;
        if size_of_val(&cells[..]) > MAX_TABLE_BYTES {
            return Err(Refusal::TooLarge);
        }
    }
    cells[0] = 1 + samples.len() as u16;
    Ok(in_pairs(&cells))
}

/// The table of an expression that is refused: one state, which does not accept.
pub fn matching_nothing() -> Vec<u32> {
    in_pairs(&[&[2, 1][..], &[1; Automaton::HEADER - 2], &[0, 0]].concat())
}

fn in_pairs(cells: &[u16]) -> Vec<u32> {
    let pair = |pair: &[u16]| pair.iter().rfold(0, |high, &cell| high << 16 | u32::from(cell));
    cells.chunks(2).map(pair).collect()
}

/// Matches with no table, for the naive matcher.
pub struct Interpreter(Option<PikeVM>);

impl Interpreter {
    pub fn new(expression: &str) -> Self {
        let nfa = table(expression).and_then(|_| nfa(expression, WhichCaptures::Implicit));
        Self(nfa.ok().and_then(|nfa| PikeVM::new_from_nfa(nfa).ok()))
    }

    pub fn matches(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        self.0.as_ref().is_some_and(|it| it.is_match(&mut it.create_cache(), Input::new(&text)))
    }
}
