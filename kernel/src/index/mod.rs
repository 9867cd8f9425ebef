//! The matching data: a tree of buckets, each a chain of blocks of tests.
//!
//! # Layout
//! The section has four flat tables.
//!
//! - **`rows`**: eight tests side by side. A test has a key, says which of its two views is meant
//!   (see [`encoding`]), and has an interval of `f32` bits and a mask of the block's entries that are
//!   out if it fails. A test that many entries share runs once, and blocks with the same tests
//!   share their rows.
//! - **`nodes`**: splits and blocks. A [`Split`] turns one key's value into a position in a run
//!   of nodes. A [`Block`] has some rows, up to 31 entries in descending order of score, and the
//!   node to go on to: the bucket's next block or, after its last, the rules that the nearest split
//!   above could not file. If those are few, the buckets have copies of them instead.
//! - **`entries`**: a rule and its score. A rule with an "or" or an optional criterion has an entry
//!   for each way that it can match, and no query passes two of them.
//! - **`words`**: the word that each code stands for. The words that one key is tested for have
//!   consecutive codes, which makes most splits a subtraction.
//!
//! Node 0 is the end, and the last node is the root. Every link leads to a lower position, so a
//! query is one walk with no stack, and cannot loop. Each node holds the best score that can be
//! reached from it, and the walk ends at the first whose best is too low.

pub mod encoding;
mod reads;
mod validate;

pub use reads::{keys_read, rules_answering, try_keys_read};
pub(crate) use validate::validate;

use crate::format::section;
use bytemuck::{Pod, Zeroable};

/// How many tests a row has.
pub const ROW_TESTS: usize = 8;
/// The most entries that a block has: one for each bit of a mask but the top one.
pub const BLOCK_ENTRIES: usize = 31;

section! {
    /// Buckets and blocks.
    b"INDX", 1, "index section", IndexTables, IndexView, {
        rows: Row,
        nodes: Node,
        entries: Entry,
        /// Positions in the word table, by code.
        words: u32,
    }
}

impl<'a> IndexView<'a> {
    /// # Safety
    /// `position` must be the root's, or one that a node of this validated index leads to.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) unsafe fn node(&self, position: u32) -> &'a Node {
        debug_assert!((position as usize) < self.nodes.len());
        // SAFETY: the caller's promise.
        unsafe { self.nodes.get_unchecked(position as usize) }
    }

    /// The size of the matching data.
    pub fn bytes(&self) -> usize {
        size_of_val(self.rows)
            + size_of_val(self.nodes)
            + size_of_val(self.entries)
            + size_of_val(self.words)
    }
}

/// What a test looks at: a key's exact value, or its reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub key: u16,
    pub reading: bool,
}

/// Eight tests. Test `i` fails if `value - low[i] > span[i]`, in wrapping, signed arithmetic.
///
/// An interval may wrap around, so "is not" needs nothing of its own. Floats are only ever handled
/// as integers, so no floating-point mode changes a result. A spare lane has an empty mask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub keys: [u16; ROW_TESTS],
    pub low: [i32; ROW_TESTS],
    pub span: [i32; ROW_TESTS],
    /// The entries that need each test to pass. The top bit is set if it tests a reading.
    pub needed_by: [u32; ROW_TESTS],
}

/// One lane of a [`Row`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub key: u16,
    pub low: i32,
    pub span: i32,
}

impl Test {
    /// Equal to no test of any database.
    pub const NONE: Self = Self { key: u16::MAX, low: 0, span: 0 };

    /// Passes the bits from `first` upwards, around if need be, to `last`.
    #[inline(always)]
    pub fn new(key: u16, (first, last): (u32, u32)) -> Self {
        // Flipping the top bits makes the signed comparison, which all CPUs have, an unsigned one.
        Self { key, low: first as i32 ^ i32::MIN, span: last.wrapping_sub(first) as i32 ^ i32::MIN }
    }

    #[inline(always)]
    pub fn passes(self, cell: u32) -> bool {
        (cell as i32).wrapping_sub(self.low) <= self.span
    }
}

impl Row {
    #[inline(always)]
    pub fn test(&self, lane: usize) -> Test {
        Test { key: self.keys[lane], low: self.low[lane], span: self.span[lane] }
    }

    /// Makes `lane` pass the bits in `passing`, as [`Test::new`] does.
    pub fn set(&mut self, lane: usize, slot: Slot, passing: (u32, u32), needed_by: u32) {
        let Test { key, low, span } = Test::new(slot.key, passing);
        (self.keys[lane], self.low[lane], self.span[lane]) = (key, low, span);
        self.needed_by[lane] = needed_by | u32::from(slot.reading) << 31;
    }
}

/// One way for a rule to match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The rule's position, and perhaps [`Entry::EVALUATED`] or [`Entry::DEFERRED`].
    pub rule: u32,
    /// In thousandths. If the entry is evaluated, the most it can be; `u32::MAX` is no limit.
    pub score: u32,
}

impl Entry {
    /// The rows hold only some of the rule's criteria, so a survivor is scored test by test.
    pub const EVALUATED: u32 = 1 << 31;
    /// The score is exact, but a survivor must still pass the tests that lanes only screen. This
    /// includes the bit of [`Entry::EVALUATED`], so one comparison finds both.
    pub const DEFERRED: u32 = 3 << 30;

    #[inline(always)]
    pub fn position(&self) -> u32 {
        self.rule & !Self::DEFERRED
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct NodeKind(u8);

impl NodeKind {
    pub const BLOCK: Self = Self(0);
    /// Each word from `factor` up has a node of its own, and the last node takes all others. The
    /// tests that this settles are left out of the rows below.
    pub const DIRECT: Self = Self(1);
    /// Values are hashed with `factor`. They may share a node, so the rows below still test them.
    pub const HASHED: Self = Self(2);
}

/// A [`Split`] or a [`Block`], as `kind` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// The highest score of any entry that can be reached from here.
    pub best: u32,
    words: [u32; 3],
    bytes: [u8; 3],
    pub kind: NodeKind,
}

impl Node {
    #[inline(always)]
    pub fn as_split(&self) -> &Split {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub fn as_block(&self) -> &Block {
        bytemuck::cast_ref(self)
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Split {
    pub best: u32,
    /// The first of the nodes that it chooses from.
    pub table: u32,
    /// How many there are. At least 1.
    pub size: u32,
    pub factor: u32,
    pub key: u16,
    /// Not 0 if it looks at the reading.
    pub reading: u8,
    pub kind: NodeKind,
}

impl Split {
    /// Which of its nodes `value` leads to. Always below `size`.
    #[inline(always)]
    pub fn choose(&self, value: u32) -> u32 {
        if self.kind == NodeKind::DIRECT {
            value.wrapping_sub(self.factor).min(self.size - 1)
        } else {
            ((u64::from(value.wrapping_mul(self.factor)) * u64::from(self.size)) >> 32) as u32
        }
    }

    /// A test that `value` passes, and that passes only values with the same choice.
    #[inline(always)]
    pub fn test_for_same_choice(&self, value: u32) -> Test {
        let others = self.size - 1;
        if self.kind == NodeKind::DIRECT && self.choose(value) == others {
            Test::new(self.key, (self.factor.wrapping_add(others), self.factor.wrapping_sub(1)))
        } else {
            Test::new(self.key, (value, value))
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    pub best: u32,
    pub next: u32,
    pub first_row: u32,
    pub first_entry: u32,
    /// Its rows start with this many pairs whose tests are all on one key, and need no gather.
    pub uniform_pairs: u8,
    /// This many others follow. At least 1.
    pub mixed_rows: u8,
    pub entries: u8,
    pub kind: NodeKind,
}

impl Block {
    #[inline(always)]
    pub fn rows(&self) -> usize {
        2 * usize::from(self.uniform_pairs) + usize::from(self.mixed_rows)
    }

    #[inline(always)]
    pub fn rows_in<'a>(&self, index: &IndexView<'a>) -> &'a [Row] {
        &index.rows[self.first_row as usize..][..self.rows()]
    }

    #[inline(always)]
    pub fn entries_in<'a>(&self, index: &IndexView<'a>) -> &'a [Entry] {
        &index.entries[self.first_entry as usize..][..self.entries.into()]
    }
}

impl From<Split> for Node {
    fn from(split: Split) -> Self {
        bytemuck::cast(split)
    }
}

impl From<Block> for Node {
    fn from(block: Block) -> Self {
        bytemuck::cast(block)
    }
}
