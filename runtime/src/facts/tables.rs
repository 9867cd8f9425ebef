//! Small tables of facts, in order of key, that never grow past their first capacity.

use crate::clock::{NEVER, Time};
use crate::error::Error;
use crate::storage::{has_room, lengthen, reserved};
use alloc::vec::Vec;
use sayso_kernel::{Fact, Key, Value};

#[derive(Default)]
pub(super) struct FactTable {
    facts: Vec<Fact>,
    /// Where each fact of the last [`FactTable::set_all`] was found. Only ever a guess.
    guesses: Vec<u16>,
}

impl FactTable {
    pub fn new(capacity: u32) -> Result<Self, Error> {
        let mut guesses = Vec::new();
        lengthen(&mut guesses, capacity.min(u16::MAX.into()) as usize, || 0)?;
        Ok(Self { facts: reserved(capacity)?, guesses })
    }

    #[inline]
    pub fn as_slice(&self) -> &[Fact] {
        &self.facts
    }

    #[inline]
    fn position(&self, key: Key) -> Result<usize, usize> {
        self.facts.binary_search_by_key(&key, |fact| fact.key)
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Value> {
        self.position(key).ok().map(|at| self.facts[at].value)
    }

    /// Whether all of `facts` can be set, taking none of them to free a place.
    pub fn has_room_for(&self, facts: impl Iterator<Item = Fact> + Clone) -> bool {
        if facts.size_hint().1.is_some_and(|most| has_room(&self.facts, most)) {
            return true;
        }
        let added = facts.filter(|fact| !fact.value.is_missing() && self.get(fact.key).is_none());
        let first_of_its_key =
            |&(at, fact): &(usize, Fact)| added.clone().take(at).all(|other| other.key != fact.key);
        let spare = self.facts.capacity() - self.facts.len();
        added.clone().count() <= spare
            || added.clone().enumerate().filter(first_of_its_key).nth(spare).is_none()
    }

    /// Sets a fact, or removes it if it is missing. The caller has checked that there is room.
    #[inline]
    pub fn set(&mut self, fact: Fact) {
        match (self.position(fact.key), fact.value.is_missing()) {
            (Ok(at), false) => self.facts[at] = fact,
            (Ok(at), true) => _ = self.facts.remove(at),
            (Err(at), false) => self.facts.insert(at, fact),
            (Err(_), true) => {}
        }
    }

    /// Whether `facts` has the keys of the last [`FactTable::set_all`], and so needs no more room.
    pub fn is_repeat(&self, facts: &[Fact]) -> bool {
        let is_held = |(fact, &at): (&Fact, &u16)| {
            self.facts.get(usize::from(at)).is_some_and(|held| held.key == fact.key)
                && !fact.value.is_missing()
        };
        facts.len() <= self.guesses.len() && facts.iter().zip(&self.guesses).all(is_held)
    }

    /// Sets many. A game sends the same keys in the same order each frame, so each is first looked
    /// for where it was the last time.
    pub fn set_all(&mut self, facts: &[Fact]) {
        for (nth, &fact) in facts.iter().enumerate() {
            let guess = self.guesses.get(nth).and_then(|&at| self.facts.get_mut(usize::from(at)));
            match guess {
                Some(held) if held.key == fact.key && !fact.value.is_missing() => *held = fact,
                _ => match (self.position(fact.key), self.guesses.get_mut(nth)) {
                    (Ok(at), Some(guess)) if !fact.value.is_missing() => {
                        (self.facts[at], *guess) = (fact, at as u16);
                    }
                    _ => self.set(fact),
                },
            }
        }
    }

    pub fn clear(&mut self) {
        self.facts.clear();
    }
}

/// How a fact came to be remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    /// The identity of the rule that wrote it, or 0 for the game.
    pub rule: u64,
    pub written: Time,
    pub expires: Time,
}

impl Origin {
    /// For a fact written `now`, which `lasts` so long or for good.
    #[inline]
    pub fn new(rule: u64, now: Time, lasts: Option<Time>) -> Self {
        Self { rule, written: now, expires: lasts.map_or(NEVER, |time| now.saturating_add(time)) }
    }
}

/// Facts with origins. Those that have expired are removed as time passes, so all are current.
pub(super) struct Memory {
    table: FactTable,
    origins: Vec<Origin>,
    next_expiry: Time,
}

impl Memory {
    pub fn new(capacity: u32) -> Result<Self, Error> {
        Ok(Self {
            table: FactTable::new(capacity)?,
            origins: reserved(capacity)?,
            next_expiry: NEVER,
        })
    }

    #[inline]
    pub fn table(&self) -> &FactTable {
        &self.table
    }

    pub fn entries(&self) -> impl Iterator<Item = (Fact, Origin)> + Clone {
        self.table.facts.iter().copied().zip(self.origins.iter().copied())
    }

    pub fn origin(&self, key: Key) -> Option<Origin> {
        self.table.position(key).ok().map(|at| self.origins[at])
    }

    /// Writes a fact, or forgets it if it is missing. The caller has checked that there is room.
    pub fn write(&mut self, fact: Fact, origin: Origin) {
        match (self.table.position(fact.key), fact.value.is_missing()) {
            (Ok(at), false) => (self.table.facts[at], self.origins[at]) = (fact, origin),
            (Ok(at), true) => _ = (self.table.facts.remove(at), self.origins.remove(at)),
            (Err(at), false) => {
                self.table.facts.insert(at, fact);
                self.origins.insert(at, origin);
            }
            (Err(_), true) => {}
        }
        self.next_expiry = self.next_expiry.min(origin.expires);
    }

    /// Nothing here expires before this.
    pub fn next_expiry(&self) -> Time {
        self.next_expiry
    }

    /// Forgets what has expired by `now`, naming each key to `forgotten`.
    pub fn expire(&mut self, now: Time, mut forgotten: impl FnMut(Key)) {
        if self.next_expiry > now {
            return;
        }
        self.next_expiry = NEVER;
        let mut kept = 0;
        for at in 0..self.origins.len() {
            let (fact, origin) = (self.table.facts[at], self.origins[at]);
            if origin.expires <= now {
                forgotten(fact.key);
            } else {
                (self.table.facts[kept], self.origins[kept]) = (fact, origin);
                self.next_expiry = self.next_expiry.min(origin.expires);
                kept += 1;
            }
        }
        self.table.facts.truncate(kept);
        self.origins.truncate(kept);
    }

    pub fn clear(&mut self) {
        self.table.clear();
        self.origins.clear();
        self.next_expiry = NEVER;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_many_is_setting_each_however_wrong_the_guesses_are() {
        let (mut many, mut each) = (FactTable::new(8).unwrap(), FactTable::new(8).unwrap());
        let lists: [&[u32]; 4] = [&[5, 2, 7], &[7, 1, 1, 5], &[3, 2, 2, 4, 5, 6, 7, 1, 2, 3], &[2]];
        for round in 0..24 {
            let value = |key| if (key + round) % 7 == 0 { f32::NAN } else { round as f32 };
            let keys = lists[round as usize / 3 % 4].iter();
            let facts: Vec<_> = keys.map(|&key| Fact::new(Key(key), value(key))).collect();
            let is_held = |fact: &Fact| each.get(fact.key).is_some();
            assert!(!many.is_repeat(&facts) || facts.iter().all(is_held));
            many.set_all(&facts);
            facts.iter().for_each(|&fact| each.set(fact));
            assert_eq!(many.as_slice(), each.as_slice());
        }
    }
}
