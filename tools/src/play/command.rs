//! What a line of a play file says. Names are as they were typed.

use crate::facts::Pair;
use sayso::{Capacity, Time};
use std::ops::Range;

/// One line.
#[derive(Clone, Debug)]
pub struct Statement {
    /// What must hold before the command runs, in the order written, each with its bytes in the
    /// line. Those before a mistake of syntax are here too, so a line's first mistake is reported.
    pub conditions: Vec<(Condition, Range<usize>)>,
    /// What comes before the command, outermost first.
    pub flows: Vec<Flow>,
    /// Where the command starts, after those.
    pub start: usize,
    /// The command, or what is wrong with how it is written.
    pub command: Result<Command, String>,
    /// The bytes that a mistake in the command points to: the last word that was read.
    pub span: Range<usize>,
}

/// How often a command or a block runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flow {
    Times(u64),
    /// Until so much time has passed.
    For(Time),
    /// From 0 to 1.
    Chance(f64),
    /// One of the block's lines.
    OneOf,
}

/// A name that must be known, or an expectation.
#[rustfmt::skip]
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Speaker(String),
    /// One who is here, or has been.
    PastSpeaker(String),
    NewSpeaker(String),
    /// A speaker in the director's team.
    Player(String),
    /// A place, scene or other name, which may be new.
    Word(String),
    Concept(String),
    /// One that is to be removed: from this owner's memory, or else from facts.
    Key(Option<OwnerName>, String),
    /// Its key may be new, but gets a warning if it looks like a slip.
    Fact(Pair),
    /// The same, in a memory.
    Memory(OwnerName, MemoryPair),
    Database(String),
    RuleOrLine(String),
    Test(String),
    Quest(String),
    /// `QUEST` or `QUEST.POINT`.
    QuestOrPoint(String),
    DirectorRuns,

    /// The next line not yet checked. `names` has rules or lines, with `|` between.
    NextLine { speaker: Option<String>, names: Option<String> },
    Saying(String),
    CutOff,
    Finished,
    /// Each listener, and what it must call the speaker.
    HeardBy(Vec<(String, Option<String>)>),
    Silence,
    Remembers(OwnerName, MemoryPair),
    Sees(OwnerName, Pair),
    Status(String, &'static str),
    Journal(Vec<String>),
    Phase(&'static str),
}

#[rustfmt::skip]
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    AddSpeaker { label: String, name: String, facts: Vec<Pair> },
    ListSpeakers,
    RemoveSpeaker(String),
    SetParked(String, bool),
    StreamOut(String),
    StreamIn(String),
    SetPlace(String, Option<String>),
    SetPosition(String, Option<[f32; 3]>),
    EarshotReaches(f32),
    SetEarshot(String, String, Option<bool>),
    /// With no listeners, to strangers.
    KnownAs { speaker: String, name: String, to: Vec<String> },
    BeginConversation { name: String, members: Vec<String>, scene: Option<String> },
    EndConversation { name: String, member: Option<String> },
    OpenScene(String),
    CloseScene(String),

    Set(OwnerName, Vec<Pair>),
    Unset(OwnerName, Vec<String>),
    ListFacts(Option<OwnerName>),
    /// An empty value forgets.
    Remember(OwnerName, Vec<MemoryPair>, Option<Time>),
    ListMemory(Option<OwnerName>),
    AnswerTest { test: String, answer: bool, speaker: Option<String> },

    Say(Request),
    /// With no time, until the talk is over.
    Wait(Option<Time>),
    WaitBetween(Time, Time),
    Stimulus { concept: String, facts: Vec<Pair>, on: Vec<String> },
    SafeMoment(String),
    Cut(String),
    Finish(String),
    Fail(String),
    NoReturn(String),
    LimitVoices { limit: Option<u32>, concept: Option<String>, listener: Option<String> },
    AbandonTalk(String),

    /// Counts so many more lines as checked. An expectation's own work is in its conditions.
    CheckOff(usize),
    ListMoments,
    Explain { rule: Option<String>, query: Occasion },

    Mount(String),
    Unmount(String),
    SetRegionPlace(String, Option<String>),
    Reload,
    Save(String),
    Load(String),

    /// The parser moves this to the statement's `flows`, and reads on.
    Prefix(Flow),
    OpenBlock,
    CloseBlock,
    Include(String),
    Wear(Option<usize>),

    Audition(String),
    Find(String),
    Unspend(String),
    Reset,

    Seed(u64),
    SetCapacities(Vec<(Capacity, u32)>),
    /// In words a minute.
    Pace(Option<u32>),
    Note(String),
    Help(Option<String>),
    Quit,

    Event { concept: String, facts: Vec<Pair>, by: Option<String> },
    ListQuests,
    ListJournal,
    ExplainQuest(String),
    StartDirector { team: Vec<String>, level: Option<String> },
    /// Of one player, or of all.
    Report(Option<String>, sayso_story::Report),
    InSight(Vec<u32>),
    ClearEnemies,
    DirectorStatus,
    StopDirector,

    OnStage(StageCommand),
}

#[rustfmt::skip]
#[derive(Clone, Debug, PartialEq)]
pub enum StageCommand {
    Perform { strategy: String, cast: Vec<String> },
    /// With no name, the speaker's first action of the game's.
    Done { speaker: String, action: Option<String> },
    Leave(String),
    Stop(String),
    ListTracks(Option<String>),
    ListChoices,
    ExpectAction { speaker: String, action: Option<String> },
    ExpectBehaviours(Vec<String>),
}

impl Command {
    /// Whether it may come before `seed`, since starting afresh loses nothing of it.
    pub fn is_setup(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Mount(_) | Seed(_) | EarshotReaches(_) | SetCapacities(_) | Pace(_) | Note(_) | Help(_)
        )
    }
}

/// Whose facts or memory.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnerName {
    World,
    Region(String),
    Speaker(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub speaker: String,
    pub concept: String,
    pub facts: Vec<Pair>,
}

/// Which query to explain.
#[derive(Clone, Debug, PartialEq)]
pub enum Occasion {
    /// The last, or for a rule the last with its concept.
    Last,
    Numbered(usize),
    /// The one that this request would make.
    Preview(Request),
}

/// `KEY=VALUE`, or `KEY for INDEX=VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct MemoryPair {
    pub key: String,
    pub index: Option<String>,
    pub value: String,
}
