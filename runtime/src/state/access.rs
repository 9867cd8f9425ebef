//! The game's hand on speakers, facts and memory.

use super::{FactTable, Job, Memory, Origin};
use crate::persist::Call;
use crate::runtime::Engine;
use crate::{
    Capacity, Error, Fact, Key, Mount, NEVER, Runtime, Speaker, StopReason, Time, Value, Word,
};

/// Whose facts or memory are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Owner {
    /// Seen in every query. Rules know the world's memory by keys that start with `world.`.
    World,
    /// Seen in this speaker's queries.
    Speaker(Speaker),
    /// Seen in every query while this database is mounted. It has facts, but no memory.
    Region(Mount),
}

impl From<Speaker> for Owner {
    fn from(speaker: Speaker) -> Self {
        Self::Speaker(speaker)
    }
}

impl From<Mount> for Owner {
    fn from(mount: Mount) -> Self {
        Self::Region(mount)
    }
}

/// One thing in a memory.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remembered {
    /// What is remembered.
    pub fact: Fact,
    /// The identity of the rule that wrote it, unless the game did.
    pub rule_id: Option<u64>,
    /// When it was written.
    pub written_at: Time,
    /// When it will be forgotten, if ever.
    pub expires_at: Option<Time>,
}

impl Remembered {
    pub(crate) fn new(fact: Fact, origin: Origin) -> Self {
        Self {
            fact,
            rule_id: Some(origin.rule).filter(|&rule| rule != 0),
            written_at: origin.written,
            expires_at: Some(origin.expires).filter(|&time| time != NEVER),
        }
    }
}

impl Engine {
    fn fact_table(&self, owner: Owner) -> Result<(&FactTable, Capacity), Error> {
        Ok(match owner {
            Owner::World => (&self.state.world.facts, Capacity::WorldFacts),
            Owner::Speaker(speaker) => {
                (&self.state.speakers.get(speaker)?.facts, Capacity::SpeakerFacts)
            }
            Owner::Region(mount) => {
                (&self.mounts.list[self.mounts.position(mount)?].facts, Capacity::RegionFacts)
            }
        })
    }

    fn fact_table_mut(&mut self, owner: Owner) -> Result<&mut FactTable, Error> {
        Ok(match owner {
            Owner::World => &mut self.state.world.facts,
            Owner::Speaker(speaker) => &mut self.state.speakers.get_mut(speaker)?.facts,
            Owner::Region(mount) => {
                let position = self.mounts.position(mount)?;
                &mut self.mounts.list[position].facts
            }
        })
    }

    pub(crate) fn set_facts(&mut self, owner: Owner, facts: &[Fact]) -> Result<(), Error> {
        facts.iter().try_for_each(|fact| self.vocabulary.check_fact(fact))?;
        let (table, capacity) = self.fact_table(owner)?;
        capacity.check(table.is_repeat(facts) || table.has_room_for(facts.iter().copied()))?;
        self.fact_table_mut(owner)?.set_all(facts);
        if !matches!(owner, Owner::Speaker(_)) {
            facts.iter().for_each(|fact| self.state.world.merge(&self.mounts, fact.key));
        }
        Ok(())
    }

    pub(crate) fn clear_facts(&mut self, owner: Owner) -> Result<(), Error> {
        let mut table = core::mem::take(self.fact_table_mut(owner)?);
        if !matches!(owner, Owner::Speaker(_)) {
            table.as_slice().iter().for_each(|fact| self.state.world.merge(&self.mounts, fact.key));
        }
        table.clear();
        *self.fact_table_mut(owner)? = table;
        Ok(())
    }

    pub(crate) fn memory(&self, owner: Owner) -> Result<(&Memory, Capacity), Error> {
        match owner {
            Owner::World => Ok((&self.state.world.memory, Capacity::WorldMemory)),
            Owner::Speaker(speaker) => {
                Ok((&self.state.speakers.get(speaker)?.memory, Capacity::SpeakerMemory))
            }
            Owner::Region(_) => Err(Error::Invalid("a region has facts, but no memory")),
        }
    }

    /// Writes to `speaker`'s memory, or with none the world's. The caller has checked for room.
    pub(crate) fn write_memory(&mut self, speaker: Option<Speaker>, fact: Fact, origin: Origin) {
        let state = &mut self.state;
        match speaker.map(|speaker| state.speakers.get_mut(speaker)) {
            None => {
                state.world.memory.write(fact, origin);
                state.world.merge(&self.mounts, fact.key);
            }
            Some(Ok(character)) => {
                let (handle, is_listed) =
                    (character.handle, character.memory.next_expiry() != NEVER);
                character.memory.write(fact, origin);
                if !is_listed && origin.expires != NEVER {
                    state.speakers.expiring.push(handle);
                }
            }
            Some(Err(_)) => {}
        }
        state.next_expiry = state.next_expiry.min(origin.expires);
    }

    pub(crate) fn remember(
        &mut self,
        owner: Owner,
        fact: Fact,
        lasts: Option<Time>,
    ) -> Result<(), Error> {
        self.vocabulary.check_fact(&fact)?;
        let (memory, capacity) = self.memory(owner)?;
        let fact = if lasts == Some(0) { Fact::new(fact.key, Value::MISSING) } else { fact };
        capacity.check(memory.table().has_room_for([fact].into_iter()))?;
        let expires = lasts.map_or(NEVER, |time| self.state.after(time));
        let speaker = if let Owner::Speaker(speaker) = owner { Some(speaker) } else { None };
        self.write_memory(speaker, fact, Origin { rule: 0, written: self.state.now, expires });
        Ok(())
    }

    /// Forgets whatever has expired by now.
    pub(crate) fn expire_memory(&mut self) {
        let state = &mut self.state;
        state.world.expire(&self.mounts, state.now);
        state.next_expiry = state.world.memory.next_expiry();
        let mut expiring = core::mem::take(&mut state.speakers.expiring);
        expiring.retain(|&speaker| {
            let Ok(character) = state.speakers.get_mut(speaker) else { return false };
            character.memory.expire(state.now, |_| ());
            state.next_expiry = state.next_expiry.min(character.memory.next_expiry());
            character.memory.next_expiry() != NEVER
        });
        state.speakers.expiring = expiring;
    }

    /// Takes a speaker out of all that it is saying and is about to say.
    fn withdraw(&mut self, speaker: Speaker) {
        self.stop_speaking(speaker, StopReason::SpeakerGone);
        self.state
            .agenda
            .cancel(|task| task.speaker == speaker && !matches!(task.job, Job::Deed(_)));
        self.leave_conversations(speaker);
    }
}

/// # Speakers
impl Runtime {
    /// Adds a speaker. `id` is the game's own lasting number for it, by which saves and logs know
    /// it; `name` need not be unique.
    pub fn add_speaker(&mut self, id: u64, name: Word) -> Result<Speaker, Error> {
        self.engine.vocabulary.check_word(name)?;
        self.recorded(
            || Call::AddSpeaker { id, name },
            |engine, _| engine.state.speakers.add(id, name),
        )
    }

    /// Removes a speaker for good, with its facts and memory. Its line, if it has one, is cut off.
    pub fn remove_speaker(&mut self, speaker: Speaker) -> Result<(), Error> {
        let id = self.speaker_id(speaker)?;
        self.recorded(
            || Call::RemoveSpeaker { speaker },
            |engine, _| {
                engine.withdraw(speaker);
                engine.state.marks.forget_speaker(id);
                engine.state.speakers.remove(speaker)
            },
        )
    }

    /// Parks a speaker who is streamed out, or brings it back. While parked it neither speaks nor
    /// hears, and it leaves its conversations; it keeps its handle, facts and memory.
    pub fn set_parked(&mut self, speaker: Speaker, parked: bool) -> Result<(), Error> {
        self.recorded(
            || Call::SetParked { speaker, parked },
            |engine, _| {
                engine.state.speakers.get_mut(speaker)?.parked = parked;
                if parked {
                    engine.withdraw(speaker);
                }
                Ok(())
            },
        )
    }

    /// Whether the speaker is parked.
    pub fn is_parked(&self, speaker: Speaker) -> Result<bool, Error> {
        Ok(self.engine.state.speakers.get(speaker)?.parked)
    }

    /// The speaker with this lasting id: the way back to a handle after a load.
    pub fn find_speaker(&self, id: u64) -> Option<Speaker> {
        self.engine.state.speakers.find(id)
    }

    /// The lasting id that the speaker was added with.
    pub fn speaker_id(&self, speaker: Speaker) -> Result<u64, Error> {
        Ok(self.engine.state.speakers.get(speaker)?.id)
    }

    /// Every speaker, parked ones too, in the order they were added.
    pub fn speakers(&self) -> &[Speaker] {
        &self.engine.state.speakers.order
    }
}

/// # Facts and memory
///
/// Facts are the game's to set, and stay until it changes them. Memory is what rules write, though
/// the game may too.
impl Runtime {
    /// Sets all of `facts`, or none. A missing value removes its key.
    pub fn set_facts(&mut self, owner: impl Into<Owner>, facts: &[Fact]) -> Result<(), Error> {
        let owner = owner.into();
        self.recorded(
            || Call::SetFacts { owner, facts: facts.into() },
            |engine, _| engine.set_facts(owner, facts),
        )
    }

    /// Removes all of an owner's facts.
    pub fn clear_facts(&mut self, owner: impl Into<Owner>) -> Result<(), Error> {
        let owner = owner.into();
        self.recorded(|| Call::ClearFacts { owner }, |engine, _| engine.clear_facts(owner))
    }

    /// An owner's facts, in order of key.
    pub fn facts(&self, owner: impl Into<Owner>) -> Result<&[Fact], Error> {
        Ok(self.engine.fact_table(owner.into())?.0.as_slice())
    }

    /// Writes to memory, for so long or for good. A missing value forgets the key.
    pub fn remember(
        &mut self,
        owner: impl Into<Owner>,
        fact: Fact,
        lasts: Option<Time>,
    ) -> Result<(), Error> {
        let owner = owner.into();
        self.recorded(
            || Call::Remember { owner, fact, lasts },
            |engine, _| engine.remember(owner, fact, lasts),
        )
    }

    /// What is remembered under `key`: missing if it is unwritten or expired, whatever its default.
    pub fn recall(&self, owner: impl Into<Owner>, key: Key) -> Result<Value, Error> {
        Ok(self.engine.memory(owner.into())?.0.table().get(key).unwrap_or(Value::MISSING))
    }

    /// All that is remembered, in order of key.
    pub fn memory(
        &self,
        owner: impl Into<Owner>,
    ) -> Result<impl Iterator<Item = Remembered>, Error> {
        let (memory, _) = self.engine.memory(owner.into())?;
        Ok(memory.entries().map(|(fact, origin)| Remembered::new(fact, origin)))
    }
}
