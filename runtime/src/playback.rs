//! The lines in progress: at most one for each speaker, from its choice to the end of its delay.

use crate::clock::{NEVER, Time};
use crate::config::Config;
use crate::cues::{CueKind, Ticket, Utterance};
use crate::error::{Error, Refusal};
use crate::mounts::{Mounts, Spot};
use crate::precedence::Precedence;
use crate::storage::{lengthen, reserved};
use alloc::vec::Vec;
use core::hint::select_unpredictable;
use sayso_kernel::format::PointKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Chosen,
    Started,
    /// It has ended, but its speaker is busy until then.
    QuietUntil(Time),
}

/// Where a beat's point of no return lies in a line, until it is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Point {
    Elsewhere,
    After(Time),
    /// So many thousandths of the way through.
    Mark(u32),
    /// At the end, unless the game reports it sooner.
    End,
}

impl Point {
    /// Where it lies in a beat's line, counted from 0. With none stated, it ends the first.
    pub fn in_line(mounts: &Mounts, beat: Spot, line: u32) -> Self {
        let options = || mounts.beat_lines(beat).map(|line| line.options);
        let Some(own) = options().nth(line as usize) else { return Self::Elsewhere };
        match own.point_kind {
            PointKind::TIME => Self::After(own.point.get()),
            PointKind::MARK if own.point.get() < 1000 => Self::Mark(own.point.get() as u32),
            PointKind::MARK | PointKind::REPORTED => Self::End,
            _ if line == 0 && options().all(|it| it.point_kind == PointKind::ELSEWHERE) => {
                Self::End
            }
            _ => Self::Elsewhere,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ActiveLine {
    pub utterance: Utterance,
    pub phase: Phase,
    pub starts: Time,
    /// How long it lasts. Unless `is_timed`, only a guess by which to place a mark.
    pub length: Time,
    pub is_timed: bool,
    /// How long its speaker stays busy after it.
    pub delay: Time,
    pub point: Point,
    pub precedence: Precedence,
    pub is_reaction: bool,
    pub in_beat: bool,
}

impl ActiveLine {
    /// Fills a place until a line is written there.
    pub const BLANK: Self = Self {
        utterance: Utterance::BLANK,
        phase: Phase::Chosen,
        starts: 0,
        length: 0,
        is_timed: false,
        delay: 0,
        point: Point::Elsewhere,
        precedence: Precedence { priority: 0, guard: None, depth: 0, since: 0 },
        is_reaction: false,
        in_beat: false,
    };

    #[inline]
    pub fn ends(&self) -> Time {
        if self.is_timed { self.starts.saturating_add(self.length) } else { NEVER }
    }

    #[inline]
    pub fn reaches_point(&self) -> Time {
        self.starts.saturating_add(match self.point {
            Point::After(time) => time,
            Point::Mark(thousandths) => self.length.saturating_mul(thousandths.into()) / 1000,
            Point::Elsewhere | Point::End => NEVER,
        })
    }

    /// The cue that tells the game of its present phase, unless it has ended.
    pub fn cue_kind(&self) -> Option<CueKind> {
        match self.phase {
            Phase::Chosen => Some(CueKind::Chosen),
            Phase::Started => Some(CueKind::Started),
            Phase::QuietUntil(_) => None,
        }
    }

    /// When something next happens to it.
    #[inline]
    pub fn due(&self) -> Time {
        match self.phase {
            Phase::Chosen => self.starts,
            Phase::Started => self.ends().min(self.reaches_point()),
            Phase::QuietUntil(time) => time,
        }
    }
}

pub(crate) struct Playback {
    by_slot: Vec<Option<ActiveLine>>,
    /// By slot, when each line is next due. They lie apart, so that an update reads little else.
    dues: Vec<Time>,
    /// The slots that have a line, oldest first.
    busy: Vec<u32>,
    guards_in_use: bool,
}

impl Playback {
    pub fn new(config: &Config) -> Result<Self, Refusal> {
        let (mut by_slot, mut dues) = (Vec::new(), Vec::new());
        lengthen(&mut dues, config.speakers as usize, || NEVER)?;
        lengthen(&mut by_slot, config.speakers as usize, || None)?;
        Ok(Self { by_slot, dues, busy: reserved(config.speakers)?, guards_in_use: false })
    }

    /// The slots of the speakers with a line, oldest first.
    #[inline]
    pub fn busy(&self) -> &[u32] {
        &self.busy
    }

    /// Each line with its speaker's slot, oldest first.
    #[inline]
    pub fn lines(&self) -> impl Iterator<Item = (u32, &ActiveLine)> + Clone {
        self.busy.iter().filter_map(|&slot| Some((slot, self.get(slot)?)))
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&ActiveLine> {
        self.by_slot[slot as usize].as_ref()
    }

    /// Changes the slot's line, if it has one, and gives it back.
    #[inline(always)]
    pub fn change(
        &mut self,
        slot: u32,
        change: impl FnOnce(&mut ActiveLine),
    ) -> Option<&ActiveLine> {
        let line = self.by_slot[slot as usize].as_mut()?;
        change(line);
        self.dues[slot as usize] = line.due();
        Some(line)
    }

    /// The slot of the line that is due first, and when that is. Of equals, the older comes first.
    #[inline(always)]
    pub fn earliest(&self) -> (u32, Time) {
        self.busy.iter().fold((0, NEVER), |(first, soonest), &slot| {
            let due = self.dues[slot as usize];
            (select_unpredictable(due < soonest, slot, first), due.min(soonest))
        })
    }

    /// The line that `ticket` names and its speaker's slot, unless it is over.
    pub fn find(&self, ticket: Ticket) -> Result<(u32, &ActiveLine), Refusal> {
        self.lines()
            .find(|(_, line)| {
                line.utterance.ticket == ticket.to_bits() && line.cue_kind().is_some()
            })
            .ok_or(Refusal(&Error::StaleTicket))
    }

    /// The slot must have no line.
    #[inline]
    pub fn add(&mut self, slot: u32, line: &ActiveLine) {
        self.by_slot[slot as usize] = Some(*line);
        self.dues[slot as usize] = line.due();
        self.busy.push(slot);
        self.note_guard(&line.precedence);
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) {
        self.by_slot[slot as usize] = None;
        if let Some(at) = self.busy.iter().position(|&other| other == slot) {
            self.busy.remove(at);
        }
    }

    #[inline]
    pub fn note_guard(&mut self, precedence: &Precedence) {
        self.guards_in_use |= precedence.guard.is_some();
    }

    /// Until an uninterruptible line has been spoken, requests need not look for one.
    #[inline]
    pub fn guards_in_use(&self) -> bool {
        self.guards_in_use
    }
}
