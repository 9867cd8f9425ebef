//! Strategies, behaviours and clips as a database stores them. They refer to each other by name, so
//! a mod can specialise its base's categories.

mod name;
mod validate;

pub use name::Name;

use alloc::vec::Vec;
use sayso::library::{Section, database_section};
use sayso::wire::{self, wire_enum, wire_struct};
use sayso::{Database, Error, OpenError, Time};

/// Goes before a category to make the concept of its rules, and before a behaviour to name its rule.
pub const RULE_PREFIX: &str = "behaviour:";
/// The most roles in a strategy, and tracks in a behaviour.
pub const MAX_ROLES: usize = 8;
/// The most blocks and branches in a strategy, and actions in a behaviour. A set of either is a `u64`.
pub const MAX_PARTS: usize = 64;
/// The most clips that an action chooses from, and its most fields.
pub const MAX_CHOICES: usize = 16;
/// The most branches that are under way at once in a performance.
pub const MAX_DEPTH: usize = 4;
/// The most bytes in the section.
pub const MAX_BYTES: usize = 16 << 20;
/// The `times` of a clip that loops until something stops it.
pub const FOREVER: u32 = u32::MAX;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Book {
    pub strategies: Vec<Strategy>,
    pub behaviours: Vec<Behaviour>,
    /// Each with its note for the shoot. Actions hold copies, so that a behaviour stands alone.
    pub clips: Vec<(Clip, alloc::string::String)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strategy {
    /// A hash of all the rest, which tells one edition from another.
    pub edition: u64,
    pub name: Name,
    pub roles: Vec<Name>,
    pub blocks: Vec<Block>,
}

/// A block or, if it has events, a branch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub name: Name,
    pub category: Name,
    /// The blocks that must be complete first.
    pub after: u64,
    pub events: Vec<Name>,
    /// The branches that cannot take its roles.
    pub locks: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Behaviour {
    /// As a strategy's.
    pub edition: u64,
    pub name: Name,
    /// Its own name, if it is the default.
    pub category: Name,
    pub is_outro: bool,
    /// The role of each track.
    pub tracks: Vec<Name>,
    /// First the halt of each track, in their order, and then the rest.
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub label: Name,
    pub track: u32,
    pub kind: Kind,
    pub inputs: Vec<Input>,
    pub fields: Vec<(Name, Value)>,
    pub is_uninterruptible: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// The paper's container action. It waits for a clip's boundary `within` so long, and then
    /// stops what its role was doing before the branch.
    Halt {
        within: Time,
        afterwards: Afterwards,
    },
    Say(Name),
    Do(Name),
    Play {
        clips: Vec<Clip>,
        times: u32,
    },
    Wait(Interval),
    Remember(Vec<Write>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Afterwards {
    Resume,
    Restart,
    Drop,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    /// With none, the start of the behaviour.
    pub action: Option<u32>,
    pub on_start: bool,
    pub delay: Interval,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub low: Time,
    pub high: Time,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(Name),
    Number {
        low: f32,
        high: f32,
    },
    /// Whoever plays it.
    Role(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub key: Name,
    pub to_world: bool,
    pub change: Change,
    pub lasts: Option<Time>,
}

/// A `default` stands in for what is not remembered.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Set(Value),
    Add { amount: f32, default: f32 },
    Toggle { default: f32 },
    Forget,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    pub name: Name,
    pub length: Time,
    pub from: Pose,
    pub to: Pose,
    /// Things that it leaves changed (`true`), or puts back as they were.
    pub changes: Vec<(Name, bool)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    pub name: Name,
    /// Only the lower half of the body is in it.
    pub is_lower: bool,
}

/// What is known of how a character stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// It has played no clip yet.
    #[default]
    Free,
    /// A clip was cut off between its poses.
    Between,
    /// In the pose with this identity.
    Whole(u64),
    Lower(u64),
}

wire_struct!(Book { strategies, behaviours, clips });
wire_struct!(Strategy { edition, name, roles, blocks });
wire_struct!(Block { name, category, after, events, locks });
wire_struct!(Behaviour { edition, name, category, is_outro, tracks, actions });
wire_struct!(Action { label, track, kind, inputs, fields, is_uninterruptible });
wire_enum!(Kind {
    0 => Halt { within, afterwards },
    1 => Say(concept),
    2 => Do(name),
    3 => Play { clips, times },
    4 => Wait(time),
    5 => Remember(writes),
});
wire_enum!(Afterwards { 0 => Resume, 1 => Restart, 2 => Drop, });
wire_struct!(Input { action, on_start, delay });
wire_struct!(Interval { low, high });
wire_enum!(Value { 0 => Text(text), 1 => Number { low, high }, 2 => Role(role), });
wire_struct!(Write { key, to_world, change, lasts });
wire_enum!(Change { 0 => Set(value), 1 => Add { amount, default }, 2 => Toggle { default }, 3 => Forget, });
wire_struct!(Clip { name, length, from, to, changes });
wire_struct!(Pose { name, is_lower });
wire_enum!(Stance { 0 => Free, 1 => Between, 2 => Whole(pose), 3 => Lower(pose), });

/// The positions in a set, in rising order.
pub fn members(set: u64) -> impl Iterator<Item = usize> + Clone {
    let rest = |&set: &u64| Some(set & set.wrapping_sub(1));
    let sets = core::iter::successors(Some(set), rest).take_while(|&set| set != 0);
    sets.map(|set| set.trailing_zeros() as usize)
}

/// Those of `count` nodes that wait for a cycle or are in one, given the set that each waits for.
pub fn deadlocked(count: usize, waits_for: impl Fn(usize) -> u64) -> u64 {
    let mut left = (0..count).fold(0, |set, node| set | 1 << node);
    while let Some(node) = members(left).find(|&node| waits_for(node) & left == 0) {
        left &= !(1 << node);
    }
    left
}

impl Book {
    pub const TAG: [u8; 4] = *b"BHVR";
    pub const VERSION: u32 = 1;

    pub fn read(section: Section<'_>) -> Result<Self, Error> {
        let bytes = section.in_version(Self::VERSION)?;
        match (bytes.len() <= MAX_BYTES).then(|| wire::decode::<Self>(bytes)) {
            Some(Ok(book)) if book.is_sound() => Ok(book),
            Some(Err(Error::OutOfMemory)) => Err(Error::OutOfMemory),
            _ => Err(OpenError::Damaged { part: "behaviours" }.into()),
        }
    }

    /// Empty if the database has none.
    pub fn of(database: &Database) -> Result<Self, Error> {
        database_section(database, Self::TAG).map_or_else(|| Ok(Self::default()), Self::read)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        wire::encode(self)
    }

    /// Gives everything its edition.
    pub fn seal(&mut self) -> Result<(), Error> {
        let hash =
            |bytes: Vec<u8>| bytes.into_iter().map(u64::from).fold(0, sayso::library::combine);
        for strategy in &mut self.strategies {
            strategy.edition = hash(wire::encode(strategy)?);
        }
        for behaviour in &mut self.behaviours {
            behaviour.edition = hash(wire::encode(behaviour)?);
        }
        Ok(())
    }
}

impl Strategy {
    pub fn role(&self, name: &Name) -> Option<usize> {
        self.roles.iter().position(|role| role == name)
    }

    /// All the blocks that come before this one.
    pub fn before(&self, block: usize) -> u64 {
        let widen = |set: u64| members(set).fold(set, |set, at| set | self.blocks[at].after);
        self.blocks.iter().fold(self.blocks[block].after, |set, _| widen(set))
    }
}

impl Block {
    pub fn is_branch(&self) -> bool {
        !self.events.is_empty()
    }
}

impl Behaviour {
    pub fn is_default(&self) -> bool {
        self.name == self.category
    }

    pub fn track(&self, role: &Name) -> Option<usize> {
        self.tracks.iter().position(|track| track == role)
    }

    /// A character who has played no clip yet is taken to be in the pose that this starts from.
    pub fn first_clip(&self, track: usize) -> Option<&Clip> {
        let actions = self.actions.iter().filter(|action| action.track as usize == track);
        actions.flat_map(Action::clips).next()
    }

    pub fn role_of(&self, action: &Action) -> &Name {
        &self.tracks[action.track as usize]
    }
}

impl Action {
    /// The actions that its inputs come from.
    pub fn sources(&self) -> u64 {
        self.inputs.iter().flat_map(|input| input.action).fold(0, |set, at| set | 1 << at)
    }

    /// None, unless it plays one.
    pub fn clips(&self) -> &[Clip] {
        if let Kind::Play { clips, .. } = &self.kind { clips } else { &[] }
    }

    /// Which of its clips to play: one that starts from `stance`, and of those one that ends in the
    /// pose that the branch took the character from. Otherwise the first.
    pub fn clip_for(&self, stance: Stance, left: Stance) -> usize {
        let rank = |clip: &Clip| {
            let fits = stance.fits(&clip.from);
            (!fits, !(fits && left.pose() == Some(clip.to.name.id())))
        };
        self.clips().iter().enumerate().min_by_key(|(_, clip)| rank(clip)).map_or(0, |(at, _)| at)
    }
}

impl Clip {
    /// Whether the lower half keeps one pose throughout, so that any moment is a boundary.
    pub fn holds_pose(&self) -> bool {
        self.from == self.to && self.from.is_lower
    }

    /// How it leaves a character when it is cut off.
    pub fn midway(&self) -> Stance {
        if self.holds_pose() { self.to.stance() } else { Stance::Between }
    }
}

impl Pose {
    pub fn stance(&self) -> Stance {
        if self.is_lower { Stance::Lower(self.name.id()) } else { Stance::Whole(self.name.id()) }
    }
}

impl Stance {
    pub fn pose(self) -> Option<u64> {
        if let Self::Whole(pose) | Self::Lower(pose) = self { Some(pose) } else { None }
    }

    /// Whether a clip that starts from `pose` follows with no seam.
    pub fn fits(self, pose: &Pose) -> bool {
        match self {
            Self::Free => true,
            Self::Between => false,
            Self::Whole(id) => id == pose.name.id(),
            Self::Lower(id) => id == pose.name.id() && pose.is_lower,
        }
    }
}
