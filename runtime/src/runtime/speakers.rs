//! Speakers, where they are, and what they are called.

use super::Runtime;
use crate::error::Error;
use crate::marks::Mark;
use crate::names::check_name;
use crate::persist::{Call, LabelText};
use crate::speakers::{Speaker, SpeakerRecord};
use crate::speech::{Engine, lines};
use crate::state::State;
use sayso_kernel::Word;

/// # Speakers
impl Runtime {
    /// Adds a speaker. `id` is the game's own lasting number for it, by which saves and logs know
    /// it; `name` need not be unique.
    pub fn add_speaker(&mut self, id: u64, name: Word) -> Result<Speaker, Error> {
        self.state().names.check_word(name)?;
        self.recorded(
            || Call::AddSpeaker { id, name },
            |engine| engine.state.speakers.add(id, name),
        )
    }

    /// Removes a speaker for good, with its facts and memory. Its line, if it has one, is cut off.
    pub fn remove_speaker(&mut self, speaker: Speaker) -> Result<(), Error> {
        let &SpeakerRecord { slot, id, .. } = self.state().speakers.get(speaker)?;
        self.recorded(
            || Call::RemoveSpeaker { speaker },
            |Engine { state, .. }| {
                lines::withdraw(state, slot);
                state.agenda.skip_removed(speaker, state.speakers.handles());
                state.marks.forget_speaker(id);
                state.write_facts().remove_speaker(slot);
                state.speakers.remove(slot);
            },
        );
        Ok(())
    }

    /// Parks a speaker who is streamed out, or brings it back. While parked it neither speaks nor
    /// hears, and it leaves its conversations; it keeps its handle, facts and memory.
    pub fn set_parked(&mut self, speaker: Speaker, parked: bool) -> Result<(), Error> {
        self.recorded(
            || Call::SetParked { speaker, parked },
            |Engine { state, .. }| {
                state.speakers.status_mut(speaker)?.parked = parked;
                if parked {
                    lines::withdraw(state, state.speakers.get(speaker)?.slot);
                }
                Ok(())
            },
        )
    }

    /// Whether the speaker is parked.
    pub fn is_parked(&self, speaker: Speaker) -> Result<bool, Error> {
        Ok(self.state().speakers.get(speaker)?.status.parked)
    }

    /// The speaker with this lasting id: the way back to a handle after a load.
    pub fn find_speaker(&self, id: u64) -> Option<Speaker> {
        self.state().speakers.find(id)
    }

    /// The lasting id that the speaker was added with.
    pub fn speaker_id(&self, speaker: Speaker) -> Result<u64, Error> {
        Ok(self.state().speakers.get(speaker)?.id)
    }

    /// Every speaker, parked ones too, in the order they were added.
    pub fn speakers(&self) -> &[Speaker] {
        self.state().speakers.handles()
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
        Ok(self.recorded(
            || Call::SetPosition { speaker, position },
            |engine| engine.state.speakers.status_mut(speaker).map(|it| it.position = position),
        )?)
    }

    /// Moves a speaker to a place, which rules see as the fact `place`. All start in one with no name.
    pub fn set_place(&mut self, speaker: Speaker, place: Option<Word>) -> Result<(), Error> {
        place.map_or(Ok(()), |place| self.state().names.check_word(place))?;
        Ok(self.recorded(
            || Call::SetPlace { speaker, place },
            |engine| engine.state.speakers.status_mut(speaker).map(|it| it.place = place),
        )?)
    }

    /// Whether `listener` would hear a line of `speaker`'s now.
    pub fn hears(&self, speaker: Speaker, listener: Speaker) -> Result<bool, Error> {
        let state = self.state();
        Ok(state.hears(state.speakers.get(speaker)?, state.speakers.get(listener)?))
    }

    /// Sets what `listener` calls `whom`. With no listener, sets what strangers do, such as "a man".
    pub fn set_known_as(
        &mut self,
        whom: Speaker,
        listener: Option<Speaker>,
        name: &str,
    ) -> Result<(), Error> {
        let id = self.speaker_id(whom)?;
        let listener_id = listener.map(|listener| self.speaker_id(listener)).transpose()?;
        check_name(name)?;
        Ok(self.recorded(
            || Call::SetKnownAs { whom, listener, name: LabelText(name.into()) },
            |Engine { state, .. }| {
                let mark = listener_id.map(|speaker| Mark::Knows { whom: id, speaker });
                mark.map_or(Ok(()), |mark| state.check_room_for_marks(&[(mark, 0)], 0))?;
                let label = state.label(name)?;
                match mark {
                    Some(mark) => state.set_mark(mark, label.0.into()),
                    None => state.speakers.status_mut(whom).map(|it| it.label = Some(label)),
                }
            },
        )?)
    }

    /// What `listener` calls `whom`: what it has learnt, or what strangers do, or else its name.
    pub fn known_as(&self, whom: Speaker, listener: Speaker) -> Result<&str, Error> {
        let State { speakers, names, .. } = self.state();
        let label = self.state().label_for(speakers.get(listener)?, speakers.get(whom)?);
        Ok(label.map_or(names.word_name(whom.name()), |label| names.label_text(label)))
    }
}
