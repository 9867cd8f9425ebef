//! The game's way to memory that is kept for each value of a fact.

use super::Runtime;
use crate::clock::Time;
use crate::error::{Error, Refusal};
use crate::facts::{Origin, Remembered};
use crate::marks::{KeyedMemory, Mark};
use crate::persist::Call;
use crate::request::Owner;
use crate::state::State;
use alloc::vec::Vec;
use sayso_kernel::fallible::list;
use sayso_kernel::{Fact, Key, Value};

/// The mark of a memory, and its index as it is kept.
fn mark(state: &State, owner: Owner, key: Key, index: Value) -> Result<(Mark, Value), Refusal> {
    state.names.check_fact(&Fact::new(key, index))?;
    let owner = match owner {
        Owner::World => None,
        Owner::Speaker(speaker) => Some(state.speakers.get(speaker)?),
        Owner::Region(_) => return Err(Refusal(&Error::Invalid("a region has no memory"))),
    };
    let found = state.keyed_mark((owner, key), state.as_speaker(index), false);
    let is_stale = found.1.is_missing() && !index.is_missing();
    if is_stale { Err(Refusal(&Error::StaleSpeaker)) } else { Ok(found) }
}

fn remember(
    state: &mut State,
    (owner, index): (Owner, Value),
    fact: Fact,
    lasts: Option<Time>,
) -> Result<(), Refusal> {
    state.names.check_fact(&fact)?;
    let (mark, index) = mark(state, owner, fact.key, index)?;
    if fact.value.is_missing() || lasts == Some(0) {
        state.marks.forget(mark);
        return Ok(());
    }
    let origin = Origin::new(0, state.clock.now(), lasts);
    state.marks.make_room_for_keyed()?;
    state.set_mark(mark, origin.expires)?;
    state.marks.fill(&(mark, KeyedMemory { index, value: fact.value, origin }));
    Ok(())
}

/// # Memory for each value
///
/// What a script calls `trust for from`. The index is a [`Speaker`](crate::Speaker), a word or a
/// number, and a word that is the name of just one speaker means that speaker. Each takes one of
/// [`Config::marks`](crate::Config::marks).
impl Runtime {
    /// As [`Runtime::remember`], for one index. It allocates, once, if no mounted database has had
    /// such memory.
    pub fn remember_for(
        &mut self,
        owner: impl Into<Owner>,
        index: impl Into<Value>,
        fact: Fact,
        lasts: Option<Time>,
    ) -> Result<(), Error> {
        let (owner, index) = (owner.into(), index.into());
        Ok(self.recorded(
            || Call::RememberFor { owner, index, fact, lasts },
            |engine| remember(&mut engine.state, (owner, index), fact, lasts),
        )?)
    }

    /// As [`Runtime::recall`], for one index.
    pub fn recall_for(
        &self,
        owner: impl Into<Owner>,
        index: impl Into<Value>,
        key: Key,
    ) -> Result<Value, Error> {
        let (mark, _) = mark(self.state(), owner.into(), key, index.into())?;
        Ok(self.state().marks.keyed(mark).map_or(Value::MISSING, |it| it.value))
    }

    /// All that is remembered for an index, each with that index, in order of key. Allocates.
    pub fn memory_for_each(
        &self,
        owner: impl Into<Owner>,
    ) -> Result<Vec<(Value, Remembered)>, Error> {
        let State { marks, speakers, .. } = self.state();
        let id = match owner.into() {
            Owner::Speaker(speaker) => Some(speakers.get(speaker)?.id),
            Owner::World => None,
            Owner::Region(_) => return Err(Error::Invalid("a region has no memory")),
        };
        let all = marks.keyed_among(&mut marks.all())?;
        let own = all.into_iter().filter_map(|(mark, KeyedMemory { index, value, origin })| {
            let Mark::Keyed { key, is_own, is_about_speaker, spends, speaker, index: about } = mark
            else {
                return None;
            };
            // One who has been streamed out and in again has another handle.
            let now = speakers.find(about).filter(|_| is_about_speaker).map_or(index, Value::from);
            (!spends && is_own.then_some(speaker) == id)
                .then(|| (now, Remembered::new(Fact::new(key, value), origin)))
        });
        list(own).map_err(|_| Error::OutOfMemory)
    }
}
