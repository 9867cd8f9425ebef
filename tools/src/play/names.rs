//! From the names in a command to the runtime's handles, and back.

use super::{Session, words::Words};
use crate::facts::{self, excerpt};
use crate::failure::{Failure, Result, did_you_mean};
use sayso::{Fact, Key, Owner, Runtime, Speaker, Value, Word};
use sayso_kernel::identity;

/// A speaker's lasting id comes from what the play file calls it, so saves suit any play file.
pub fn id_of(label: &str) -> u64 {
    identity::of_name(label)
}

impl Session {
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
        by_id.or_else(|| all.find(|&speaker| self.label(speaker).eq_ignore_ascii_case(label)))
    }

    pub(super) fn no_such_speaker(&self, label: &str) -> Failure {
        let (mut hint, label) = (did_you_mean(label, self.speaker_labels()), excerpt(label));
        let word = self.runtime.find_word(&label);
        if self.runtime.concepts().any(|concept| Some(concept) == word) {
            hint = "; that is a concept, so put a speaker before it".into();
        } else if hint.is_empty() {
            hint = format!("; add one with: speaker {label}");
        }
        Failure::new(format_args!("no speaker is called \"{label}\"{hint}"))
    }

    pub(super) fn speaker(&self, words: &mut Words<'_>) -> Result<Speaker> {
        let label = words.word("a speaker")?;
        self.find_speaker(&label).ok_or_else(|| self.no_such_speaker(&label))
    }

    /// One or more speakers, up to a fact, the end of the line or the phrase `until`.
    pub(super) fn speakers(&self, words: &mut Words<'_>, until: &str) -> Result<Vec<Speaker>> {
        let mut speakers = vec![self.speaker(words)?];
        while !(words.is_done() || words.is_fact() || words.clone().keyword(until)) {
            words.keyword("and");
            speakers.push(self.speaker(words)?);
        }
        Ok(speakers)
    }

    /// A speaker, `world`, or `region` and the name of a database.
    pub(super) fn owner(&self, words: &mut Words<'_>) -> Result<Owner> {
        if words.keyword("world") {
            Ok(Owner::World)
        } else if words.keyword("region") {
            Ok(Owner::Region(self.find_mount(&words.word("a database")?)?))
        } else if words.is_done() || words.is_fact() {
            Err(words.unexpected("a speaker or \"world\""))
        } else {
            Ok(Owner::Speaker(self.speaker(words)?))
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

    pub(super) fn word(&mut self, words: &mut Words<'_>, what: &str) -> Result<Word> {
        Ok(self.runtime.word(&words.word(what)?)?)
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
        if self.runtime.find_key(name).is_none() {
            self.check_for_slip(|runtime| facts::key_slip(runtime, name));
        }
        Ok(self.runtime.key(name)?)
    }

    /// For the world's memory, the `world.` of a key may be left out.
    pub(super) fn memory_key(&mut self, owner: Owner, name: &str) -> Result<Key> {
        let in_full = self.runtime.find_key(&format!("world.{name}"));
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
            None => Ok(self.runtime.value(text)?),
        }
    }

    pub(super) fn fact(&mut self, words: &mut Words<'_>) -> Result<Fact> {
        let (key, value) = words.fact()?;
        Ok(Fact::new(self.key(&key)?, self.value(&value)?))
    }

    /// Facts, to the end of the line.
    pub(super) fn facts(&mut self, words: &mut Words<'_>) -> Result<Vec<Fact>> {
        std::iter::from_fn(|| (!words.is_done()).then(|| self.fact(words))).collect()
    }
}
