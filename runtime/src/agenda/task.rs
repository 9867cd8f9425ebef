//! The kinds of thing that can be pending.

use super::{Kept, KeptPhase};
use crate::clock::Time;
use crate::labels::Label;
use crate::mounts::Reference;
use crate::precedence::Precedence;
use crate::speakers::Speaker;
use alloc::vec::Vec;
use sayso_kernel::{Fact, Key, Word};

pub(crate) struct Task {
    /// Orders tasks that fall due together.
    pub serial: u64,
    pub speaker: Speaker,
    /// The line that issued it, which cancels it if cut off. 0 if none did.
    pub ticket: u64,
    /// While that line's end is unknown: how long after it the task falls due.
    pub after_end: Option<Time>,
    pub due: Time,
    pub job: Job,
    pub facts: Vec<Fact>,
    /// How many of the last `facts` the world remembers if the respondent speaks.
    pub remembered: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Job {
    /// The task's speaker asks someone to answer.
    Followup {
        asked: Respondents,
        concept: Word,
        precedence: Precedence,
    },
    /// The task's speaker will be asked when it is quiet. It gives up when the task falls due.
    Waiting {
        concept: Word,
        precedence: Precedence,
        is_reaction: bool,
        /// Who would have spoken when it was made, if anything answered it then.
        voice: Option<Speaker>,
        /// It waits only for more urgent requests to have their turn, and not for quiet.
        is_held: bool,
    },
    /// The task's speaker will react. Until `held_from` it has not noticed; from then until the
    /// task falls due, it waits for a safe moment.
    Stimulus {
        concept: Word,
        held_from: Time,
    },
    Action(DeferredAction),
    /// A beat. It falls due when it lapses.
    Beat(ActiveBeat),
    /// It falls due when its line ends, and while it waits each time that it looks again.
    Kept(Kept),
}

/// Who a followup asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Respondents {
    One(Speaker),
    Any,
    /// Those before `next`, in the order they were added, have been asked.
    All {
        next: u32,
    },
}

/// An action that waits for a line's start or end.
#[derive(Clone, Copy, Debug)]
pub(crate) enum DeferredAction {
    CloseScene { scene: Word, key: Key },
    EndConversation { name: Option<Word> },
    Introduce { whom: Speaker, label: Label },
    Stimulate { concept: Word },
}

impl DeferredAction {
    /// A goodbye that is cut off still ends the call, but a name that is cut off is not learnt.
    pub fn survives_a_cut(self) -> bool {
        matches!(self, Self::CloseScene { .. } | Self::EndConversation { .. })
    }
}

/// A beat under way. Its task has the speaker who began it, the request's facts, and the ticket of
/// the line in progress.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ActiveBeat {
    pub phase: BeatPhase,
    pub concept: Word,
    pub rule: Reference,
    /// Which of the beat's lines is in progress, from 0.
    pub line: u32,
    pub passed: bool,
    pub precedence: Precedence,
    pub is_reaction: bool,
    pub rejoin: Word,
    pub lapse: Time,
}

impl ActiveBeat {
    pub fn is_playing(&self) -> bool {
        self.phase == BeatPhase::Playing
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BeatPhase {
    Playing,
    Interrupted,
    /// The line that bridges back has been asked for.
    Rejoining,
    /// The next line is for this speaker, who is in one that the beat may not cut off.
    Paused(Speaker),
}

/// A line that is ready to be spoken but waits, and that no line of lower priority may delay.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub voice: Speaker,
    pub concept: Word,
    pub priority: i32,
    pub until: Time,
    /// An interrupted beat makes way for new requests and reactions, but not for endless chatter.
    pub admits_requests: bool,
}

impl Job {
    /// What it will ask about, unless it says nothing.
    pub fn concept(&self) -> Option<Word> {
        match *self {
            Self::Followup { concept, .. }
            | Self::Waiting { concept, .. }
            | Self::Stimulus { concept, .. }
            | Self::Beat(ActiveBeat { concept, .. })
            | Self::Kept(Kept { concept, .. })
            | Self::Action(DeferredAction::Stimulate { concept }) => Some(concept),
            Self::Action(_) => None,
        }
    }

    pub fn is_interrupted_talk(&self) -> bool {
        match self {
            Self::Beat(beat) => !beat.is_playing(),
            Self::Kept(kept) => kept.phase != KeptPhase::Speaking,
            _ => false,
        }
    }

    /// What it carries on from the line or request that it came of.
    pub fn precedence(&self) -> Option<&Precedence> {
        match self {
            Self::Followup { precedence, .. }
            | Self::Waiting { precedence, .. }
            | Self::Kept(Kept { precedence, .. })
            | Self::Beat(ActiveBeat { precedence, .. }) => Some(precedence),
            Self::Stimulus { .. } | Self::Action(_) => None,
        }
    }
}

impl Task {
    /// Fills a vacant place.
    pub const BLANK: Self = Self::new(
        Speaker::gone(Word(0)),
        0,
        Job::Action(DeferredAction::EndConversation { name: None }),
    );

    /// A task that no line issued. The agenda gives it its facts.
    #[inline]
    pub const fn new(speaker: Speaker, due: Time, job: Job) -> Self {
        Self {
            serial: 0,
            speaker,
            ticket: 0,
            after_end: None,
            due,
            job,
            facts: Vec::new(),
            remembered: 0,
        }
    }

    /// Who is to speak, if that is one speaker and may not be the task's own.
    #[inline]
    pub fn voice(&self) -> Option<Speaker> {
        match self.job {
            Job::Followup { asked: Respondents::One(voice), .. }
            | Job::Beat(ActiveBeat { phase: BeatPhase::Paused(voice), .. }) => Some(voice),
            Job::Waiting { voice, .. } => voice,
            _ => None,
        }
    }

    /// Whether it is a followup to `all` that has stopped part of the way round.
    pub fn is_unfinished_round(&self) -> bool {
        matches!(self.job, Job::Followup { asked: Respondents::All { next: 1.. }, .. })
    }

    #[inline]
    pub fn claim(&self) -> Option<Claim> {
        let (voice, concept, precedence, admits_requests) = match self.job {
            Job::Waiting { concept, precedence, voice, .. } => (voice?, concept, precedence, false),
            Job::Beat(ActiveBeat { concept, precedence, phase, .. }) => match phase {
                BeatPhase::Playing => return None,
                BeatPhase::Paused(voice) => (voice, concept, precedence, false),
                _ => (self.speaker, concept, precedence, true),
            },
            _ => return None,
        };
        Some(Claim {
            voice,
            concept,
            priority: precedence.priority,
            until: self.due,
            admits_requests,
        })
    }

    /// If this is a beat, it waits to resume until it lapses.
    pub fn interrupt_beat(&mut self, now: Time) {
        if let Job::Beat(beat) = &mut self.job {
            (beat.phase, self.due) = (BeatPhase::Interrupted, now.saturating_add(beat.lapse));
        }
    }
}
