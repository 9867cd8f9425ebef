//! The records in a database's tables. Every field is four bytes wide, so none needs padding.
//!
//! A field called `key`, `word`, `concept` or the like is a position in that table, or [`NONE`]
//! where its comment allows. Times are microseconds, and weights thousandths.

use super::Relation;
use bytemuck::{Pod, Zeroable};
use core::ops::Range;

/// In place of a position: there is none.
pub const NONE: u32 = u32::MAX;

/// The position of a string in the text section. 0 is the empty string.
pub type Text = u32;

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }
    )*};
}

/// Numbered choices. Any bit pattern is a value, so validation checks `is_known`.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$choice_doc:meta])* $choice:ident = $number:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(u32);
        impl $name {
            $($(#[$choice_doc])* pub const $choice: Self = Self($number);)*
            pub fn is_known(self) -> bool { [$(Self::$choice),*].contains(&self) }
        }
    )*};
}

macro_rules! flags {
    ($($(#[$doc:meta])* $name:ident { $($(#[$flag_doc:meta])* $flag:ident = $bit:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(u32);
        impl $name {
            $($(#[$flag_doc])* pub const $flag: Self = Self(1 << $bit);)*
            pub const fn any_of(flags: &[Self]) -> Self {
                match flags {
                    [] => Self(0),
                    [first, rest @ ..] => Self(first.0 | Self::any_of(rest).0),
                }
            }
            /// Whether any of `flags` is set.
            #[inline(always)]
            pub fn has(self, flags: Self) -> bool { self.0 & flags.0 != 0 }
            #[must_use]
            pub fn with(self, flags: Self, set: bool) -> Self {
                if set { Self(self.0 | flags.0) } else { self }
            }
        }
    )*};
}

pub(super) use {choices, flags, records};

/// 64 bits that need only four-byte alignment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Wide([u32; 2]);

impl Wide {
    pub const fn new(number: u64) -> Self {
        Self([number as u32, (number >> 32) as u32])
    }

    #[inline]
    pub const fn get(self) -> u64 {
        self.0[0] as u64 | (self.0[1] as u64) << 32
    }

    pub const fn from_signed(number: i64) -> Self {
        Self::new(number as u64)
    }

    #[inline]
    pub const fn signed(self) -> i64 {
        self.get() as i64
    }
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// The records of `table` that this span covers.
    #[inline]
    pub fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.range()]
    }
}

/// What a criterion tests. Match on it with no wildcard, so that a new kind cannot be overlooked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestKind {
    /// The fact is one of the words in `list`. With no words, only its presence is tested.
    Word = 0,
    /// The fact lies between `low` and `high`.
    Number = 1,
    /// Valve's composite: scores the sum of the criteria in `list`, and fails if that is 0.
    Sum = 2,
    /// Any of the criteria in `list` passes.
    Any = 3,
    /// All of the criteria in `list` pass.
    All = 4,
    /// The game's function, whose name is the word in `key`. The kernel takes it to pass.
    Game = 5,
    /// The fact stands in the [`Relation`] in `high` to the fact whose key is in `low`.
    Compare = 6,
    /// The fact's text fits the pattern whose position is in `low`.
    Pattern = 7,
    /// The fact's reading, as 32 bits, shares one with `low`.
    Bits = 8,
}

impl TestKind {
    pub fn from_code(code: u32) -> Option<Self> {
        use TestKind::*;
        let known = if crate::DIALECTS { Bits } else { Compare };
        let all = [Word, Number, Sum, Any, All, Game, Compare, Pattern, Bits];
        all[..=known as usize].get(code as usize).copied()
    }

    /// Whether lanes can only screen it, and what passes them is tested again by itself.
    pub fn is_deferred(self) -> bool {
        self as u32 >= Self::Compare as u32
    }
}

impl Policy {
    /// Whether it declares nothing.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.flags.0 | self.when_busy.0 | self.guard.0 == 0
    }
}

impl Criterion {
    /// Validation refuses a criterion of no known kind.
    #[inline]
    pub fn kind(&self) -> TestKind {
        TestKind::from_code(self.kind_code).unwrap_or(TestKind::Game)
    }

    /// For a comparison of two facts: what it asks, and the other fact's key.
    pub fn comparison(&self) -> (Relation, u32) {
        (Relation::from_code(self.high).unwrap_or(Relation::Equal), self.low)
    }

    /// The keys that it reads itself, and not through members.
    pub fn keys(&self) -> impl Iterator<Item = u32> + use<> {
        let count = match self.kind() {
            TestKind::Word | TestKind::Number | TestKind::Pattern | TestKind::Bits => 1,
            TestKind::Compare => 2,
            TestKind::Sum | TestKind::Any | TestKind::All | TestKind::Game => 0,
        };
        [self.key, self.low].into_iter().take(count)
    }
}

choices! {
    OperandKind {
        MISSING = 0,
        /// `a` is the number's bits.
        NUMBER = 1,
        /// `a` is a word.
        WORD = 2,
        /// `a` is a key, whose value in the query is meant.
        FACT = 3,
        /// `a` is a text. Only in payloads.
        TEXT = 4,
        /// A number drawn between those whose bits are `a` and `b`. Only in payloads.
        BETWEEN = 5,
        /// The line's own name, as text. Only in payloads.
        LINE_NAME = 6,
    }
    WriteOp {
        SET = 0,
        ADD = 1,
        SUBTRACT = 2,
        TOGGLE = 3,
        FORGET = 4,
        MULTIPLY = 16,
        /// Cuts toward zero, and gives 0 for a divisor of 0.
        DIVIDE = 17,
    }
    TargetKind {
        ISSUER = 0,
        /// The speaker whose name is the word in `name`.
        NAMED = 1,
        /// The speaker that the query's fact with the key in `name` refers to.
        FACT = 2,
        /// Whoever spoke before the issuer.
        LAST = 3,
        ANY = 4,
        ALL = 5,
        /// The first speaker whose name fits the pattern whose position is in `name`.
        PATTERN = 16,
    }
    ActionKind {
        OPEN_SCENE = 0,
        CLOSE_SCENE = 1,
        BEGIN_CONVERSATION = 2,
        END_CONVERSATION = 3,
        /// The line's listeners learn to call the target by `label`.
        INTRODUCE = 4,
        /// The speaker learns to call the target by `label`.
        LEARN = 5,
        /// The speaker's interrupted talk will not be resumed.
        ABANDON_TALK = 6,
        /// The concept in `name` reaches the line's listeners as a stimulus.
        STIMULUS = 7,
    }
    /// What a request does when its speaker, or someone nearby, is talking.
    WhenBusy {
        UNDECLARED = 0,
        INTERRUPT = 1,
        WAIT = 2,
        DROP = 3,
        /// Cut off the speaker's own line if it has a lower priority, and otherwise say nothing.
        OUTRANK = 16,
    }
    /// What happens to requests that arrive during an uninterruptible line.
    Guard {
        UNDECLARED = 0,
        WAIT = 1,
        IGNORE = 2,
    }
    /// Where a beat's point of no return lies in a line.
    PointKind {
        ELSEWHERE = 0,
        /// `point` after the line starts.
        TIME = 1,
        /// `point` thousandths of the way through the line's text.
        MARK = 2,
        /// When the game says so.
        REPORTED = 3,
    }
}

flags! {
    KeyFlags {
        /// A `memory` statement declares it.
        MEMORY = 0,
        /// The views of it that tests take: see `index::encoding`. If no key has either, the
        /// criteria must be read to learn them.
        EXACT_VIEW = 1,
        READING_VIEW = 2,
        /// The runtime works it out: see `Derived`.
        DERIVED = 3,
    }
    TestFlags {
        REQUIRED = 0,
        /// Reverses the result for a fact that is present, or for `ANY`, `ALL` and `GAME`.
        NEGATED = 1,
        PASSES_IF_MISSING = 2,
        /// A word counts as its reading, as in Valve's scripts. Otherwise it fails, negated or not.
        READS_WORDS = 3,
        LOW_EXCLUDED = 4,
        HIGH_EXCLUDED = 5,
    }
    RuleFlags {
        ONCE = 0,
        ONCE_EACH = 1,
        /// `cooldown` is kept for each speaker.
        COOLDOWN_EACH = 2,
        /// It stands in for the other rules of its name.
        REPLACES = 3,
        /// Its one group is a beat: the lines are spoken one after another.
        BEAT = 4,
        /// One of its criteria is a `GAME` test.
        ASKS_GAME = 5,
        /// Another rule has its name, so its id is not the identity of that name.
        SHARES_NAME = 6,
        /// It lists a group more than once, and each listing is a chance of being picked.
        REPEATS_GROUP = 7,
        /// One of its writes is to a derived key that spends it, for one value of a fact.
        SPENT_BY_VALUE = 8,
        /// It has an `Opener`. Its `rejoin` and `lapse` are those of the talk.
        KEEPS_PLACE = 9,
    }
    GroupFlags {
        PERMIT_REPEATS = 0,
        SEQUENTIAL = 1,
        NO_REPEAT = 2,
        /// Another database defines it. It has no lines here, and is found by its id.
        IMPORTED = 3,
        /// A line of it is `ONCE_EACH` or refers to a group, so some may be barred.
        MAY_BAR = 4,
        /// It was written inside a rule, so other databases cannot name it.
        INLINE = 5,
    }
    LineFlags {
        FIRST = 0,
        LAST = 1,
        ONCE_EACH = 2,
        /// These four say which options the script states, since outer lines supply the others.
        PREDELAY = 3,
        DELAY = 4,
        RESPEAK = 5,
        DURATION = 6,
        /// It leaves a line that its speaker is saying alone, as Valve's `print` does.
        PASSING = 7,
        /// Its rule's write-backs are not made, as with Valve's `entityio`.
        NO_WRITES = 8,
        /// It ends after `duration` even in a game that reports ends, as Mapbase's `print` does.
        TIMED = 16,
        /// Under `OUTRANK` it is spoken whatever its priority. It cancels its speaker's followups.
        CUTS_IN = 17,
        /// It has a `Condition`.
        CONDITIONAL = 9,
        /// Each `{name}` in its text stands for the payload field of that name.
        FILLED = 10,
    }
    WriteFlags {
        /// To the world's memory. Among a followup's facts: remembered if the respondent speaks.
        WORLD = 0,
        /// The old value is cut to a whole number first, as in Valve's scripts.
        WHOLE = 1,
        /// To each of the speaker's squad, or to its enemy, or both, and not to the speaker as such.
        SQUAD = 16,
        ENEMY = 17,
        /// Its key is derived, and `KEYED`.
        KEYED = 2,
    }
    FollowupFlags {
        /// `delay` counts from the start of the line, not its end.
        FROM_START = 0,
    }
    PolicyFlags {
        PRIORITY = 0,
    }
    ConceptFlags {
        REACTION = 0,
        /// As a stimulus, it waits for a safe moment, for `hold` at most.
        HELD = 1,
        /// It has a `ConceptCooldown`.
        COOLS = 2,
    }
}

records! {
    /// A run of records in some table.
    Span { start: u32, len: u32, }
    /// A time drawn between two, both included. `low <= high`.
    Interval { low: Wide, high: Wide, }
    Operand { kind: OperandKind, a: u32, b: u32, }
    Target { kind: TargetKind, name: u32, }

    KeyRecord {
        name: Text,
        flags: KeyFlags,
        weight: Wide,
        /// What this database's tests see while no layer has the key: missing, a number or a word.
        default: Operand,
    }
    WordRecord {
        name: Text,
        /// The bits of its reading, which for a member of an enumeration is the member's value.
        reading: u32,
    }
    Criterion {
        /// A [`TestKind`].
        kind_code: u32,
        flags: TestFlags,
        /// Empty if it was written inside a rule.
        name: Text,
        key: u32,
        /// The bits of the `f32` bounds. An absent bound is an infinity, included.
        low: u32,
        high: u32,
        /// In `lists`: words, or criteria that come before this one.
        list: Span,
        weight: Wide,
    }
    Rule {
        id: Wide,
        name: Text,
        flags: RuleFlags,
        options: u32,
        /// In `lists`.
        criteria: Span,
        /// In `lists`.
        groups: Span,
        writes: Span,
    }
    RuleOptions {
        /// Its score when it matches, or 0 for the sum of its criteria.
        forced_score: Wide,
        cooldown: Wide,
        /// The millionths of the time that it steps aside.
        miss_chance: u32,
        policy: Policy,
        actions: Span,
        /// Issued with any of its lines, or after the last line of its beat.
        followups: Span,
        /// For a beat: the concept that bridges back to it, or `NONE`.
        rejoin: u32,
        /// For a beat: how long it may stay interrupted.
        lapse: Wide,
    }
    /// What a rule leaves undeclared, it takes from its concept.
    Policy {
        flags: PolicyFlags,
        priority: i32,
        when_busy: WhenBusy,
        wait_limit: Wide,
        guard: Guard,
        guard_wait_limit: Wide,
    }
    Concept {
        word: u32,
        flags: ConceptFlags,
        policy: Policy,
        reaction: Interval,
        hold: Wide,
        /// The memory that holds the shared level of escalation, or `NONE`.
        level_key: u32,
        /// The memory that holds the step this concept last reached, or `NONE`.
        step_key: u32,
        top_step: u32,
    }
    Group { id: Wide, name: Text, flags: GroupFlags, lines: Span, }
    Line {
        id: Wide,
        /// The id as written, or in Valve's scripts the line's value.
        name: Text,
        details: u32,
    }
    /// What lines can have in common. Once stripped, most of a Source game's lines share a few.
    LineDetails {
        text: Text,
        options: u32,
        /// The group that picks in this line's place, or `NONE`.
        group: u32,
        fields: Span,
        followups: Span,
    }
    LineOptions {
        flags: LineFlags,
        weight: Wide,
        /// Percent, 0 to 100.
        odds: u32,
        predelay: Interval,
        delay: Interval,
        respeak: Interval,
        duration: Wide,
        point_kind: PointKind,
        point: Wide,
        /// In a beat: who speaks it. Never `ANY` or `ALL`.
        by: Target,
    }
    /// One field of a line's payload.
    Field { name: Text, value: Operand, }
    Write {
        key: u32,
        op: WriteOp,
        flags: WriteFlags,
        value: Operand,
        /// How long it is remembered, or 0 for good.
        expiry: Wide,
    }
    Followup {
        target: Target,
        concept: u32,
        flags: FollowupFlags,
        delay: Wide,
        /// In `writes`, each a `SET`.
        facts: Span,
    }
    Action {
        kind: ActionKind,
        /// The scene, conversation or concept, as a word. `NONE` where the kind needs none.
        name: u32,
        /// For a scene, the key that is 1 while it is open, or `NONE`.
        key: u32,
        /// The scene that owns a conversation, as a word, or `NONE`.
        scene: u32,
        label: Text,
        targets: Span,
    }
    /// A definition copied from the base.
    Definition {
        /// A hash of its kind, name and meaning. The copy is stale if the base no longer exports it.
        fingerprint: Wide,
        /// For messages: `criterion IsHurt`.
        description: Text,
    }
    /// A rule that this database replaces or switches off.
    Override { name_id: Wide, name: Text, }
    /// Where something was written. Line 0 is unknown.
    Place { file: u32, line: u32, column: u32, }
}
