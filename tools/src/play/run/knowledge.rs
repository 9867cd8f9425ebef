//! Facts and memory.

use crate::Result;
use crate::event::{Event, OwnedFact, Seconds};
use crate::facts::{Pair, text_of};
use crate::play::{
    Session,
    command::{MemoryPair, OwnerName},
};
use sayso::{Fact, Owner, Speaker, Time, Value};

impl Session {
    pub(super) fn set(&mut self, owner: Owner, facts: &[Pair]) -> Result {
        let facts = self.facts(facts)?;
        if owner == Owner::World {
            facts.iter().for_each(|fact| self.check_is_not_world_memory(fact.key));
        }
        Ok(self.runtime.set_facts(owner, &facts)?)
    }

    pub(super) fn unset(&mut self, owner: Owner, keys: &[String]) -> Result {
        let missing = |key: &String| Ok(Fact::new(self.key(key)?, Value::MISSING));
        let facts = keys.iter().map(missing).collect::<Result<Vec<_>>>()?;
        Ok(self.runtime.set_facts(owner, &facts)?)
    }

    pub(super) fn remember(
        &mut self,
        owner: Owner,
        facts: &[MemoryPair],
        lasts: Option<Time>,
    ) -> Result {
        facts.iter().try_for_each(|pair| {
            let (key, index) = self.memory(owner, pair)?;
            let fact = Fact::new(key, self.value(&pair.value)?);
            Ok(match index {
                Some(index) => self.runtime.remember_for(owner, index, fact, lasts),
                None => self.runtime.remember(owner, fact, lasts),
            }?)
        })
    }

    pub(super) fn list_facts(&mut self, owner: Option<&OwnerName>) -> Result {
        let (regions, mut entries) =
            (self.runtime.mounts().map(|(mount, _)| mount.into()), Vec::new());
        for owner in self.owners(owner, regions.collect())? {
            let facts = self.runtime.facts(owner)?.iter();
            entries.extend(facts.map(|&fact| Event::Fact(self.owned(owner, fact))));
        }
        self.list(entries, "no facts are set");
        Ok(())
    }

    pub(super) fn list_memory(&mut self, owner: Option<&OwnerName>) -> Result {
        let name =
            |id| self.runtime.find_rule(id).map_or("a rule that is gone", |rule| rule.name());
        let mut entries = Vec::new();
        for owner in self.owners(owner, Vec::new())? {
            let keyed = self.runtime.memory_for_each(owner)?.into_iter();
            let all = self.runtime.memory(owner)?.map(|it| (None, it));
            entries.extend(all.chain(keyed.map(|(index, it)| (Some(index), it))).map(
                |(index, it)| Event::Memory {
                    fact: self.owned_for(owner, it.fact, index),
                    written_by: it.rule_id.map(name).map(Into::into),
                    written_at: Seconds(it.written_at),
                    expires_at: it.expires_at.map(Seconds),
                },
            ));
        }
        self.list(entries, "nothing is remembered");
        Ok(())
    }

    /// The one that is `named`, or else the world, `others` and every speaker.
    fn owners(&self, named: Option<&OwnerName>, others: Vec<Owner>) -> Result<Vec<Owner>> {
        let speakers = self.runtime.speakers().iter().map(|&speaker| speaker.into());
        match named {
            Some(name) => Ok(vec![self.owner(name)?]),
            None => Ok([Owner::World].into_iter().chain(others).chain(speakers).collect()),
        }
    }

    fn owned(&self, owner: Owner, fact: Fact) -> OwnedFact {
        let key = self.runtime.key_name(fact.key).unwrap_or("").into();
        OwnedFact { owner: self.owner_name(owner), key, value: text_of(&self.runtime, fact.value) }
    }

    fn owned_for(&self, owner: Owner, fact: Fact, index: Option<Value>) -> OwnedFact {
        let mut owned = self.owned(owner, fact);
        owned.key.extend(index.map(|index| match Speaker::from_value(index) {
            Some(speaker) => format!(" for {}", self.label(speaker)),
            None if index.is_missing() => " for nothing".to_owned(),
            None => format!(" for {}", text_of(&self.runtime, index)),
        }));
        owned
    }

    fn list(&mut self, mut entries: Vec<Event>, none: &'static str) {
        entries.sort_by_cached_key(|entry| entry.to_string().to_ascii_lowercase());
        self.events.extend(entries.is_empty().then_some(Event::Caption(none)));
        self.events.extend(entries);
    }
}
