//! Who can hear a speaker, and what they call it.

use crate::persist::Call;
use crate::runtime::Engine;
use crate::state::{Character, Mark};
use crate::vocabulary::Label;
use crate::{Error, Runtime, Speaker, Value, Word};

/// How far a speaker's line gets towards someone else.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    None,
    /// Too far off to overhear, but a followup that singles them out gets there.
    ByName,
    Heard,
}

impl Character {
    pub(crate) fn distance_to(&self, other: &Self) -> Option<f32> {
        let (a, b) = (self.position?, other.position?);
        let along = |axis: usize| f64::from(a[axis]) - f64::from(b[axis]);
        Some(libm::sqrt(along(0) * along(0) + along(1) * along(1) + along(2) * along(2)) as f32)
    }
}

impl Engine {
    /// Followups, priorities, listeners and stimuli all come through here.
    fn reach(&self, speaker: &Character, listener: &Character) -> Reach {
        if listener.parked || listener.handle == speaker.handle {
            return Reach::None;
        }
        if let Some(conversation) = self.state.scenes.current(speaker.handle) {
            return if conversation.members.contains(&listener.handle) {
                Reach::Heard
            } else {
                Reach::None
            };
        }
        let is_here = speaker.place == listener.place;
        let is_heard = self.ask_earshot(speaker, listener).unwrap_or_else(|| {
            is_here
                && speaker
                    .distance_to(listener)
                    .is_none_or(|distance| distance <= self.config.earshot)
        });
        match (is_heard, is_here) {
            (true, _) => Reach::Heard,
            (false, true) => Reach::ByName,
            (false, false) => Reach::None,
        }
    }

    pub(crate) fn hears(&self, speaker: &Character, listener: &Character) -> bool {
        self.reach(speaker, listener) == Reach::Heard
    }

    /// Whether `listener` is `speaker`, or hears it.
    pub(crate) fn is_near(&self, speaker: Speaker, listener: &Character) -> bool {
        speaker == listener.handle
            || self.state.speakers.get(speaker).is_ok_and(|it| self.hears(it, listener))
    }

    /// Whether a followup that is aimed at `respondent` alone gets to it.
    pub(crate) fn may_address(&self, issuer: Speaker, respondent: Speaker) -> bool {
        let (Ok(from), Ok(to)) =
            (self.state.speakers.get(issuer), self.state.speakers.present(respondent))
        else {
            return false;
        };
        issuer == respondent || self.reach(from, to) != Reach::None
    }

    pub(crate) fn listeners_of(
        &self,
        speaker: &Character,
    ) -> impl Iterator<Item = &Character> + Clone {
        self.state.speakers.all().filter(move |listener| self.hears(speaker, listener))
    }

    /// Whom `value` means to `asker`: the speaker that it was made from, or else one of that name.
    /// Of several, the nearest who hears the asker; of equals, the first added.
    pub(crate) fn speaker_meant(&self, asker: &Character, value: Value) -> Option<&Character> {
        let speakers = &self.state.speakers;
        if let Some(speaker) = Speaker::from_value(value) {
            return speakers.present(speaker).ok();
        }
        let name = value.as_word()?;
        let namesakes = speakers.order.iter().filter(|speaker| speaker.name() == name);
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
    pub(crate) fn label_for(&self, listener: &Character, whom: &Character) -> Option<Label> {
        let learnt = self.state.marks.get(Mark::Knows { whom: whom.id, speaker: listener.id });
        learnt.map(|label| Label(label as u32)).or(whom.label)
    }
}

/// # Who hears
///
/// A line reaches those in its speaker's place and within [earshot](crate::Config::earshot), unless
/// the speaker is in a conversation or the [`Host`](crate::Host) decides otherwise.
impl Runtime {
    /// Says where a speaker is. One with no position is within earshot of all in its place.
    pub fn set_position(
        &mut self,
        speaker: Speaker,
        position: Option<[f32; 3]>,
    ) -> Result<(), Error> {
        if position.iter().flatten().any(|coordinate| !coordinate.is_finite()) {
            return Err(Error::Invalid("a position must be three finite numbers"));
        }
        self.recorded(
            || Call::SetPosition { speaker, position },
            |engine, _| {
                engine
                    .state
                    .speakers
                    .get_mut(speaker)
                    .map(|character| character.position = position)
            },
        )
    }

    /// Moves a speaker to a place, which rules see as the fact `place`. All start in one with no name.
    pub fn set_place(&mut self, speaker: Speaker, place: Option<Word>) -> Result<(), Error> {
        place.map_or(Ok(()), |place| self.engine.vocabulary.check_word(place))?;
        self.recorded(
            || Call::SetPlace { speaker, place },
            |engine, _| {
                engine.state.speakers.get_mut(speaker).map(|character| character.place = place)
            },
        )
    }

    /// Whether `listener` would hear a line of `speaker`'s now.
    pub fn hears(&self, speaker: Speaker, listener: Speaker) -> Result<bool, Error> {
        let speakers = &self.engine.state.speakers;
        Ok(self.engine.hears(speakers.get(speaker)?, speakers.get(listener)?))
    }

    /// Sets what `listener` calls `whom`. With no listener, sets what strangers do, such as "a man".
    pub fn set_known_as(
        &mut self,
        whom: Speaker,
        listener: Option<Speaker>,
        name: &str,
    ) -> Result<(), Error> {
        let ids = (
            self.speaker_id(whom)?,
            listener.map(|listener| self.speaker_id(listener)).transpose()?,
        );
        if name.is_empty() {
            return Err(Error::Invalid("a name cannot be empty"));
        }
        let label = self.engine.vocabulary.label(name)?;
        self.recorded(
            || Call::SetKnownAs { whom, listener, label },
            |Engine { state, .. }, _| match ids {
                (whom, Some(speaker)) => {
                    state.marks.set(Mark::Knows { whom, speaker }, label.0.into(), state.now)
                }
                _ => state.speakers.get_mut(whom).map(|character| character.label = Some(label)),
            },
        )
    }

    /// What `listener` calls `whom`: what it has learnt, or what strangers do, or else its name.
    pub fn known_as(&self, whom: Speaker, listener: Speaker) -> Result<&str, Error> {
        let Engine { state, vocabulary, .. } = &self.engine;
        let label = self.engine.label_for(state.speakers.get(listener)?, state.speakers.get(whom)?);
        Ok(label.map_or(vocabulary.word_name(whom.name()), |label| vocabulary.label_text(label)))
    }
}
