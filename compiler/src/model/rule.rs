//! Rules, and what concepts declare for all of theirs.

use super::{
    CriterionId, Followup, GroupId, Interval, Operand, Place, Score, Target, Time, fold_word,
};

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub name: String,
    /// The test on `concept` is one of these. One listed twice scores twice.
    pub criteria: Vec<CriterionId>,
    pub groups: Vec<GroupId>,
    pub writes: Vec<Write>,
    /// Issued with any of its lines, or after the last line of its beat.
    pub followups: Vec<Followup>,
    pub actions: Vec<Action>,
    /// Above 0.
    pub forced_score: Option<Score>,
    pub once: Option<Spending>,
    pub cooldown: Option<(Time, Spending)>,
    /// The millionths of the time that it takes part.
    pub chance: Option<u32>,
    pub policy: Policy,
    /// Its one group is then the beat's lines, in order.
    pub beat: Option<Resuming>,
    /// The talk that it opens waits while its criteria fail.
    pub keeps_place: Option<Resuming>,
    /// It stands in for the rules of its name in other databases.
    pub replaces: bool,
    /// The compiler made it for a quest or a behaviour, and it never speaks.
    pub generated: bool,
    /// The compiler made it for the next line of a Source 2 chain.
    pub is_link: bool,
    /// Its write-backs that are not the world's go to these, if to any, and not to the speaker.
    pub to_squad: bool,
    pub to_enemy: bool,
    pub at: Place,
}

impl Rule {
    /// What it is spent for each of.
    pub fn indexes(&self) -> impl Iterator<Item = &Target> {
        let spendings = self.once.iter().chain(self.cooldown.as_ref().map(|it| &it.1));
        spendings.filter_map(|it| it.index.as_ref())
    }

    /// The concept that it names to bridge back to its talk.
    pub fn rejoin(&self) -> Option<&String> {
        self.keeps_place.iter().chain(&self.beat).find_map(|it| it.rejoin.as_ref())
    }
}

/// Whom and what a `once` or a cooldown holds for.
#[derive(Clone, Debug, PartialEq)]
pub struct Spending {
    pub scope: Scope,
    /// It holds apart for each value of this.
    pub index: Option<Target>,
}

impl From<Scope> for Spending {
    fn from(scope: Scope) -> Self {
        Self { scope, index: None }
    }
}

/// Whom a rule is spent for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Everyone,
    EachSpeaker,
}

#[derive(Clone, Debug)]
pub struct Write {
    /// As criteria test it, so with `world` in front if `to_world`.
    pub key: String,
    pub to_world: bool,
    pub op: WriteOp,
    /// The old value is cut to a whole number first, as in `.txt`.
    pub whole: bool,
    pub expiry: Option<Time>,
    pub at: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WriteOp {
    Set(Operand),
    Add(Operand),
    Subtract(Operand),
    Multiply(Operand),
    /// Cuts toward zero, and gives 0 for a divisor of 0.
    Divide(Operand),
    Toggle,
    Forget,
}

impl WriteOp {
    pub fn operand(&self) -> Option<&Operand> {
        match self {
            Self::Set(it)
            | Self::Add(it)
            | Self::Subtract(it)
            | Self::Multiply(it)
            | Self::Divide(it) => Some(it),
            Self::Toggle | Self::Forget => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    pub priority: Option<i32>,
    pub when_busy: Option<WhenBusy>,
    pub uninterruptible: Option<Guard>,
}

/// What a request does when its speaker, or someone nearby, is talking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhenBusy {
    Interrupt,
    /// For so long at most.
    Wait(Time),
    Drop,
    /// As in Source 2: only its own speaker's line is in its way, and only one of lower priority yields.
    Outrank,
}

/// What happens to requests that arrive during an uninterruptible line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// For so long at most.
    Wait(Time),
    Ignore,
}

/// How talk that is interrupted is taken up again.
#[derive(Clone, Debug)]
pub struct Resuming {
    /// The concept that bridges back after an interruption, if not `Rejoin`.
    pub rejoin: Option<String>,
    /// How long it may stay interrupted.
    pub lapse: Time,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub kind: ActionKind,
    pub at: Place,
}

impl Action {
    /// Those whom it names.
    pub fn targets(&self) -> &[Target] {
        match &self.kind {
            ActionKind::BeginConversation { members, .. } => members,
            ActionKind::Introduce { whom, .. } | ActionKind::Learn { whom, .. } => {
                std::slice::from_ref(whom)
            }
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ActionKind {
    /// While it is open, the fact `scene.NAME` is 1.
    OpenScene(String),
    CloseScene(String),
    /// The speaker is always a member.
    BeginConversation {
        name: String,
        members: Vec<Target>,
        scene: Option<String>,
    },
    /// The speaker's latest conversation, or its latest of this name.
    EndConversation(Option<String>),
    /// The line's listeners learn what to call someone.
    Introduce {
        whom: Target,
        label: String,
    },
    /// The speaker learns what to call someone.
    Learn {
        whom: Target,
        label: String,
    },
    /// The speaker's interrupted talk will not be resumed.
    AbandonTalk,
    /// This concept reaches the line's listeners as a stimulus.
    Stimulus(String),
}

impl ActionKind {
    /// The folded key that it sets or removes.
    pub fn key_written(&self) -> Option<String> {
        match self {
            Self::OpenScene(name) | Self::CloseScene(name) => {
                Some(format!("scene.{}", fold_word(name)))
            }
            Self::BeginConversation { .. } | Self::EndConversation(_) => {
                Some("conversation".into())
            }
            _ => None,
        }
    }
}

/// A top-level `concept` statement.
#[derive(Clone, Debug, Default)]
pub struct Concept {
    pub name: String,
    pub policy: Policy,
    /// As a stimulus: the delay before each reaction.
    pub reaction: Option<Interval>,
    /// As a stimulus: it waits for a safe moment, for so long at most.
    pub hold: Option<Time>,
    pub escalation: Option<Escalation>,
    /// After any of its rules has spoken, none answers for so long.
    pub cooldown: Option<(Time, Spending)>,
    pub at: Place,
}

/// Each reaction takes the speaker's `level` to one above this concept's last step, unless it is
/// already higher. The step is remembered under `LEVEL.CONCEPT`.
#[derive(Clone, Debug)]
pub struct Escalation {
    /// A key in the speaker's memory.
    pub level: String,
    pub top_step: u32,
}
