//! What a body knows, as its speaker's facts and stimuli.

use super::senses::{Percept, Senses};
use crate::navigation::Error;
use crate::vector::Vec3;
use alloc::{string::String, vec::Vec};
use sayso::library::fallible::{reserved, string, try_list};
use sayso::library::{Setup, combine};
use sayso::{Fact, Key, Runtime, SECOND, Speaker, Value, Word};

use crate::actions::Text;

pub(super) const MAX_KINDS: usize = 64;

pub(super) struct Kind {
    pub word: Word,
    sees: Key,
    knows: Key,
}

/// The names that bodies use.
pub(super) struct Vocabulary {
    pub kinds: Vec<Kind>,
    pub choose_climb: Word,
    /// For sight, and for its loss.
    stimuli: [Word; 2],
    pub kind: Key,
    pub height: Key,
    count: Key,
    distance: Key,
    enemy: Key,
    subject: Key,
    /// The nearest known enemy's kind, its distance, and the time since it was sensed.
    threat: [Key; 3],
    /// Room for all the facts of one speaker.
    facts: Vec<Fact>,
}

fn rounded_distance(percept: &Percept, from: Vec3) -> f32 {
    libm::roundf(percept.position.distance(from))
}

fn nearest<'a>(all: impl Iterator<Item = &'a Percept>, from: Vec3) -> Option<&'a Percept> {
    all.min_by_key(|it| it.position.distance_squared(from).to_bits())
}

impl Vocabulary {
    pub fn new(setup: &mut Setup<'_>) -> Result<Self, Error> {
        Ok(Self {
            kinds: reserved(MAX_KINDS)?,
            choose_climb: setup.word("ChooseClimb")?,
            stimuli: [setup.word("Sight")?, setup.word("LostSight")?],
            kind: setup.key("kind")?,
            height: setup.key("height")?,
            count: setup.key("count")?,
            distance: setup.key("distance")?,
            enemy: setup.key("enemy")?,
            subject: setup.key("subject")?,
            threat: [
                setup.key("threat")?,
                setup.key("threat.distance")?,
                setup.key("threat.unseen")?,
            ],
            facts: reserved(2 * MAX_KINDS + 3)?,
        })
    }

    pub fn find_kind(&self, word: Word) -> Option<u32> {
        self.kinds.iter().position(|it| it.word == word).map(|it| it as u32)
    }

    /// In order of position.
    pub fn kind_names(&self, runtime: &Runtime) -> Result<Vec<String>, sayso::Error> {
        try_list(
            self.kinds.iter().map(|it| Ok(string(runtime.word_name(it.word).unwrap_or_default())?)),
        )
    }

    /// Gives the position of a new kind. `key` makes a key from its name.
    pub fn add_kind(
        &mut self,
        word: Word,
        name: &str,
        mut key: impl FnMut(&str) -> Result<Key, sayso::Error>,
    ) -> Result<u32, Error> {
        if name.len() > 63 {
            return Err(Error::Invalid("a kind's name takes 63 bytes at most"));
        } else if self.kinds.len() == MAX_KINDS {
            return Err(Error::Invalid("there are 64 kinds of body already"));
        }
        let mut key = |prefix| key(&Text::<72>::from(format_args!("{prefix}.{name}")));
        self.kinds.push(Kind { word, sees: key("sees")?, knows: key("knows")? });
        Ok(self.kinds.len() as u32 - 1)
    }

    /// Sets the facts of `speaker`, who is at `from`, if they have changed.
    pub fn publish(
        &mut self,
        runtime: &mut Runtime,
        speaker: Speaker,
        senses: &mut Senses,
        from: Vec3,
    ) -> Result<(), Error> {
        let mut counts = [[0u16; 2]; MAX_KINDS];
        for it in senses.known() {
            counts[it.kind as usize][0] += u16::from(it.is_in_sight);
            counts[it.kind as usize][1] += 1;
        }
        let threat = nearest(senses.known().filter(|it| it.is_enemy), from).map(|it| {
            let unseen =
                if it.is_in_sight { 0 } else { runtime.now().saturating_sub(it.time) / SECOND };
            (it.kind, rounded_distance(it, from), unseen as f32)
        });
        let numbers = counts[..self.kinds.len()].as_flattened().iter().map(|&it| u32::from(it));
        let of_threat = threat.into_iter().flat_map(|it| [it.0, it.1.to_bits(), it.2.to_bits()]);
        let hash =
            numbers.chain(of_threat).fold(speaker.to_bits(), |sum, it| combine(sum, it.into()));
        if hash == senses.published {
            return Ok(());
        }
        // A count of 0 is left out, so that it takes none of the speaker's room.
        let counted = |key, count| {
            Fact::new(key, if count == 0 { Value::MISSING } else { f32::from(count).into() })
        };
        self.facts.clear();
        for (kind, [sees, knows]) in self.kinds.iter().zip(counts) {
            self.facts.extend([counted(kind.sees, sees), counted(kind.knows, knows)]);
        }
        let values = threat.map_or([Value::MISSING; 3], |(kind, distance, unseen)| {
            [self.kinds[kind as usize].word.into(), distance.into(), unseen.into()]
        });
        self.facts
            .extend(self.threat.into_iter().zip(values).map(|(key, value)| Fact::new(key, value)));
        runtime.set_facts(speaker, &self.facts)?;
        senses.published = hash;
        Ok(())
    }

    /// Gives a stimulus for each kind whose first has come into sight, or whose last has gone. One
    /// for each body would bury a speaker under a mob.
    pub fn stimulate(
        &self,
        runtime: &mut Runtime,
        speaker: Speaker,
        senses: &Senses,
        before: u64,
        from: Vec3,
    ) -> Result<(), Error> {
        let changed = (0..self.kinds.len() as u32)
            .filter(|kind| (before ^ senses.kinds_in_sight) >> kind & 1 == 1);
        let mut outcome = Ok(());
        for kind in changed {
            let is_lost = before >> kind & 1 == 1;
            let all = senses.known().filter(|it| it.kind == kind && it.is_in_sight != is_lost);
            // What has gone because it was removed is forgotten, and is no loss.
            let Some(first) = nearest(all.clone(), from) else { continue };
            let facts = [
                Fact::new(self.kind, self.kinds[kind as usize].word),
                Fact::new(self.count, all.count() as f32),
                Fact::new(self.distance, rounded_distance(first, from)),
                Fact::new(self.enemy, f32::from(first.is_enemy)),
                Fact::new(
                    self.subject,
                    runtime.find_speaker(first.id).map_or(Value::MISSING, Value::from),
                ),
            ];
            let facts = &facts[..facts.len() - usize::from(facts[4].value.is_missing())];
            let concept = self.stimuli[usize::from(is_lost)];
            outcome = outcome.and(runtime.stimulate(concept, facts, &[speaker]));
        }
        Ok(outcome?)
    }
}
