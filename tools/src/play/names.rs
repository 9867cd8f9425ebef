//! From the names in a command to the runtime's handles, and back.

use super::{
    Session,
    command::{MemoryPair, OwnerName},
};
use crate::facts::{self, Pair, excerpt};
use crate::{Failure, Result, did_you_mean};
use sayso::{Fact, Key, Owner, Runtime, Speaker, Value, Word};
use sayso_kernel::{format::TestKind, identity};

/// A speaker's lasting id comes from what the play file calls it, so saves suit any play file.
pub fn id_of(label: &str) -> u64 {
    identity::of_name(label)
}

impl Session {
    pub(super) fn word(&mut self, name: &str) -> std::result::Result<Word, sayso::Error> {
        let name = facts::as_meant(&self.runtime, name);
        self.warnings.extend(facts::value_slip(&self.runtime, &name));
        self.runtime.word(&name)
    }

    pub(super) fn word_name(&self, word: Word) -> &str {
        self.runtime.word_name(word).unwrap_or_default()
    }

    pub(super) fn label_of(&self, id: u64, speaker: Speaker) -> &str {
        self.labels.get(&id).map_or(self.word_name(speaker.name()), String::as_str)
    }

    pub(super) fn label(&self, speaker: Speaker) -> &str {
        self.label_of(self.runtime.speaker_id(speaker).unwrap_or(0), speaker)
    }

    pub(super) fn speaker_labels(&self) -> impl Iterator<Item = &str> {
        self.runtime.speakers().iter().map(|&speaker| self.label(speaker))
    }

    /// Those from a game's save have ids of the game's, and are found by name.
    pub(super) fn find_speaker(&self, label: &str) -> Option<Speaker> {
        let mut all = self.runtime.speakers().iter().copied();
        let by_id = self.runtime.find_speaker(id_of(label));
        by_id.or_else(|| {
            let label = facts::plain(label);
            all.find(|&speaker| facts::plain(self.label(speaker)).eq_ignore_ascii_case(&label))
        })
    }

    fn no_such_speaker(&self, label: &str) -> Failure {
        let (mut hint, label) = (did_you_mean(label, self.speaker_labels()), excerpt(label));
        let word = self.runtime.find_word(&label);
        if self.game.lock().away.contains_key(&id_of(&label)) {
            hint = format!("; it is streamed out, so bring it back with: stream in {label}");
        } else if self.runtime.concepts().any(|concept| Some(concept) == word) {
            hint = "; that is a concept, so put a speaker before it".into();
        } else if hint.is_empty() {
            hint = format!("; add one with: speaker {label}");
        }
        Failure::new(format_args!("no speaker is called \"{label}\"{hint}"))
    }

    pub(super) fn speaker(&self, label: &str) -> Result<Speaker> {
        self.find_speaker(label).ok_or_else(|| self.no_such_speaker(label))
    }

    pub(super) fn speakers(&self, labels: &[String]) -> Result<Vec<Speaker>> {
        labels.iter().map(|label| self.speaker(label)).collect()
    }

    /// The label of a speaker who is here, or who has been.
    pub(super) fn past_label(&self, label: &str) -> Result<&str> {
        let known = self.find_speaker(label).map(|speaker| self.label(speaker));
        let known = known.or(self.labels.get(&id_of(label)).map(String::as_str));
        known.ok_or_else(|| self.no_such_speaker(label))
    }

    pub(super) fn owner(&self, owner: &OwnerName) -> Result<Owner> {
        match owner {
            OwnerName::World => Ok(Owner::World),
            OwnerName::Region(database) => self.find_mount(database).map(Owner::Region),
            OwnerName::Speaker(label) => self.speaker(label).map(Owner::Speaker),
        }
    }

    pub(super) fn owner_name(&self, owner: Owner) -> String {
        let region = |mount| self.runtime.mounts().find(|(known, _)| *known == mount);
        match owner {
            Owner::Speaker(speaker) => self.label(speaker).into(),
            Owner::Region(mount) => {
                format!("region {}", region(mount).map_or("", |(_, database)| database.name()))
            }
            _ => "world".into(),
        }
    }

    /// The game-defined tests that mounted rules use.
    pub(super) fn test_names(&self) -> impl Iterator<Item = &str> {
        self.runtime.mounts().flat_map(|(_, database)| {
            let tables = database.tables();
            let tests = tables.rules.criteria.iter().filter(|it| it.kind() == TestKind::Game);
            tests.map(|criterion| tables.word_name(criterion.key))
        })
    }

    fn check_for_slip(&mut self, check: impl FnOnce(&Runtime) -> Option<String>) {
        if self.slip_checks > 0 {
            self.slip_checks -= 1;
            self.warnings.extend(check(&self.runtime));
        }
    }

    /// Warns if no rule is written for `concept`.
    pub(super) fn check_concept(&mut self, concept: Word) {
        if !self.runtime.concepts().any(|known| known == concept) {
            let name = self.word_name(concept).to_owned();
            self.check_for_slip(|runtime| facts::unknown_concept(runtime, &name));
        }
    }

    /// Warns if the rules know `key` only with `world.` in front.
    pub(super) fn check_is_not_world_memory(&mut self, key: Key) {
        self.check_for_slip(|runtime| {
            let name = runtime.key_name(key)?;
            let is_named = |(_, database): (_, &sayso::Database)| {
                let tables = database.tables();
                tables
                    .names
                    .keys
                    .iter()
                    .any(|it| tables.text.get(it.name).eq_ignore_ascii_case(name))
            };
            runtime
                .find_key(&format!("world.{name}"))
                .filter(|_| !runtime.mounts().any(is_named))?;
            Some(format!(
                "no rule tests \"{name}\"; to change world.{name}, write: remember world {name}=..."
            ))
        });
    }

    pub(super) fn key(&mut self, name: &str) -> Result<Key> {
        let name = &facts::key_as_meant(&self.runtime, name);
        if self.runtime.find_key(name).is_none() {
            self.check_for_slip(|runtime| facts::key_slip(runtime, name));
        }
        Ok(self.runtime.key(name)?)
    }

    /// A memory's key, and what it is for if that is given.
    pub(super) fn memory(
        &mut self,
        owner: Owner,
        pair: &MemoryPair,
    ) -> Result<(Key, Option<Value>)> {
        let index = pair.index.as_ref().map(|index| self.value(index)).transpose()?;
        Ok((self.memory_key(owner, &pair.key)?, index))
    }

    /// For the world's memory, the `world.` of a key may be left out.
    fn memory_key(&mut self, owner: Owner, name: &str) -> Result<Key> {
        let in_full = format!("world.{name}");
        let in_full = self.runtime.find_key(&facts::key_as_meant(&self.runtime, &in_full));
        in_full.filter(|_| owner == Owner::World).map_or_else(|| self.key(name), Ok)
    }

    /// A word means a speaker by its name alone, unless that could be another's.
    pub(super) fn value(&mut self, text: &str) -> Result<Value> {
        let needs_handle = |&speaker: &Speaker| {
            let mut all = self.runtime.speakers().iter();
            !self.word_name(speaker.name()).eq_ignore_ascii_case(text)
                || all.any(|&other| other != speaker && other.name() == speaker.name())
        };
        match self.runtime.find_speaker(id_of(text)).filter(needs_handle) {
            Some(speaker) => Ok(speaker.into()),
            None => {
                let text = facts::as_meant(&self.runtime, text);
                self.warnings.extend(facts::value_slip(&self.runtime, &text));
                Ok(self.runtime.value(&text)?)
            }
        }
    }

    pub(super) fn facts(&mut self, pairs: &[Pair]) -> Result<Vec<Fact>> {
        pairs.iter().map(|(key, value)| Ok(Fact::new(self.key(key)?, self.value(value)?))).collect()
    }
}
