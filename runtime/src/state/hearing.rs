//! Who can hear a speaker, and what they call it.

use super::State;
use crate::error::Refusal;
use crate::labels::Label;
use crate::marks::Mark;
use crate::speakers::{Speaker, SpeakerRecord};
use sayso_kernel::Value;

/// How far a speaker's line gets towards someone else.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    None,
    /// Too far off to overhear, but a followup that singles them out gets there.
    ByName,
    Heard,
}

/// How a speaker stands to a followup that may pass it over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audibility {
    /// It hears a followup to `any`, which only one will answer.
    Candidate,
    /// It is parked.
    Parked,
    /// It is not in the issuer's conversation.
    OutsideConversation,
    /// It is in another place.
    Elsewhere,
    /// It is too far off, or the game says that it cannot hear.
    OutOfEarshot,
    /// No speaker has the name that the followup gives.
    Absent,
}

impl State {
    /// Followups, priorities, listeners and stimuli all come through here.
    fn reach(&self, speaker: &SpeakerRecord, listener: &SpeakerRecord) -> Reach {
        if listener.status.parked || listener.handle == speaker.handle {
            return Reach::None;
        }
        if let Some(conversation) = self.conversations.current(speaker.handle) {
            let is_member = conversation.members.contains(&listener.handle);
            return if is_member { Reach::Heard } else { Reach::None };
        }
        let is_here = speaker.status.place == listener.status.place;
        let is_heard = self.callbacks.in_earshot(speaker, listener).unwrap_or_else(|| {
            is_here && speaker.distance_to(listener).is_none_or(|it| it <= self.config.earshot)
        });
        match (is_heard, is_here) {
            (true, _) => Reach::Heard,
            (false, true) => Reach::ByName,
            (false, false) => Reach::None,
        }
    }

    /// Why [`State::reach`] left `listener` out.
    pub fn why_unheard(&self, speaker: &SpeakerRecord, listener: &SpeakerRecord) -> Audibility {
        match self.conversations.current(speaker.handle) {
            _ if listener.status.parked => Audibility::Parked,
            Some(_) => Audibility::OutsideConversation,
            None if speaker.status.place != listener.status.place => Audibility::Elsewhere,
            None => Audibility::OutOfEarshot,
        }
    }

    pub fn hears(&self, speaker: &SpeakerRecord, listener: &SpeakerRecord) -> bool {
        self.reach(speaker, listener) == Reach::Heard
    }

    /// Whether `listener` is `speaker`, or hears it.
    pub fn is_near(&self, speaker: Speaker, listener: &SpeakerRecord) -> bool {
        speaker == listener.handle
            || self.speakers.get(speaker).is_ok_and(|it| self.hears(it, listener))
    }

    /// Whether a followup that is aimed at `respondent` alone gets to it.
    pub fn may_address(&self, issuer: Speaker, respondent: Speaker) -> bool {
        let (Ok(from), Ok(to)) = (self.speakers.get(issuer), self.speakers.present(respondent))
        else {
            return false;
        };
        issuer == respondent || self.reach(from, to) != Reach::None
    }

    /// Gives `each` the slot of everyone who hears `speaker`, in the order they were added.
    pub fn for_each_listener(
        &mut self,
        speaker: Speaker,
        mut each: impl FnMut(&mut Self, u32) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let Ok(speaker) = self.speakers.present(speaker).map(|it| it.slot) else { return Ok(()) };
        for position in 0..self.speakers.handles().len() {
            let listener = self.speakers.get(self.speakers.handles()[position])?;
            if self.hears(self.speakers.at(speaker), listener) {
                each(self, listener.slot)?;
            }
        }
        Ok(())
    }

    /// Whom `value` means to `asker`: the speaker that it was made from, or else one of that name.
    /// Of several, the nearest who hears the asker; of equals, the first added.
    pub fn speaker_meant(&self, asker: &SpeakerRecord, value: Value) -> Option<&SpeakerRecord> {
        let speakers = &self.speakers;
        if let Some(speaker) = Speaker::from_value(value) {
            return speakers.present(speaker).ok();
        }
        let name = value.as_word()?;
        let namesakes = speakers.handles().iter().filter(|speaker| speaker.name() == name);
        let mut namesakes = namesakes.filter_map(|&speaker| speakers.present(speaker).ok());
        if namesakes.clone().nth(1).is_none() {
            return namesakes.next();
        }
        // Distances are never negative, so their bits are in order.
        namesakes.min_by_key(|other| {
            (
                core::cmp::Reverse(self.reach(asker, other)),
                asker.distance_to(other).map_or(u32::MAX, f32::to_bits),
            )
        })
    }

    /// What `listener` calls `whom`, if not by its name.
    pub fn label_for(&self, listener: &SpeakerRecord, whom: &SpeakerRecord) -> Option<Label> {
        let learnt = self.marks.get(Mark::Knows { whom: whom.id, speaker: listener.id });
        learnt.map(|label| Label(label as u32)).or(whom.status.label)
    }
}
