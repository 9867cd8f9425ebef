//! Mounting, unmounting and reloading. All that can fail is done before anything changes.

use super::{Declared, Mount, Mounted, Mounts, Spot};
use crate::error::{Error, Refusal};
use crate::labels::Label;
use crate::names::{Names, keys};
use crate::notice::Notice;
use crate::storage::{lengthen, reserved, room, table_bytes};
use alloc::vec::Vec;
use sayso_kernel::fallible::string;
use sayso_kernel::format::{
    Definition, GroupFlags, NONE, OperandKind, Target, TargetKind, VoiceLimit, VoiceScope,
};
use sayso_kernel::matcher::Matcher;
use sayso_kernel::{Database, Word};

/// Whether a rule copies what a listener calls a speaker into memory, a followup or a payload,
/// or tests it in a way that needs its own word.
fn keeps_labels(matcher: &Matcher) -> bool {
    let tables = matcher.database().tables();
    let written = tables.rules.writes.iter().map(|write| write.value);
    let operands = written.chain(tables.lines.fields.iter().map(|field| field.value));
    let deferred = tables.rules.criteria.iter().filter(|it| it.kind().is_deferred());
    let labels = [keys::FROM_KNOWN_AS, keys::SUBJECT_KNOWN_AS].into_iter();
    labels.filter_map(|key| matcher.key_position(key)).any(|key| {
        let index = Target { kind: TargetKind::FACT, name: key };
        operands.clone().any(|it| it.kind == OperandKind::FACT && it.a == key)
            || deferred.clone().any(|it| it.key == key || it.low == key)
            || tables.extensions.derived.iter().any(|it| it.index == index)
    })
}

fn voice_limits(matcher: &Matcher) -> Result<Vec<(Declared, u32)>, Error> {
    let records = VoiceLimit::read(matcher.database())?;
    let mut limits = reserved(records.len() as u32)?;
    limits.extend(records.iter().map(|it| match it.scope {
        VoiceScope::CONCEPT => (Declared::Concept(matcher.word(it.word)), it.limit),
        VoiceScope::AROUND => (Declared::Around(matcher.word(it.word)), it.limit),
        _ => (Declared::All, it.limit),
    }));
    Ok(limits)
}

impl Mounts {
    /// The most that mounting `database` takes here.
    pub fn bytes(database: &Database) -> u64 {
        let rules = &database.tables().rules;
        let voice_limits = VoiceLimit::read(database).map_or(0, <[_]>::len);
        // The lists double as they grow, and the tables of names and concepts are shared.
        room::<Mounted>(4)
            + room::<Option<Label>>(rules.actions.len() as u32)
            + room::<(Declared, u32)>(voice_limits as u32)
            + 2 * table_bytes::<(u64, u32)>(rules.overrides.len() as u64)
            + 2 * table_bytes::<(Word, Spot)>(rules.concepts.len() as u64)
    }

    /// What all mounts share, with so many keys and words in the game.
    pub fn index_bytes((keys, words): (u64, u64)) -> u64 {
        8 * keys + 10 * words
    }

    /// Readies `database` to be mounted last, or in the place of `replaced`. Even if this fails, it
    /// may have added names.
    pub fn prepare(
        &mut self,
        database: Database,
        replaced: Option<Mount>,
        names: &mut Names,
    ) -> Result<Mounted, Error> {
        replaced.map(|mount| self.position(mount)).transpose()?;
        let generation = self.generation.checked_add(1).ok_or(Error::Invalid("too many mounts"))?;
        let matcher = Matcher::new(database, generation, keys::CONCEPT, names.tables_mut())?;
        self.check_fact_weights(&matcher, replaced)?;

        let tables = matcher.database().tables();
        let mut labels = reserved(tables.rules.actions.len() as u32)?;
        for action in tables.rules.actions {
            let text = Some(tables.text.get(action.label)).filter(|text| !text.is_empty());
            labels.push(text.map(|text| names.lasting_label(text)).transpose()?);
        }
        let voice_limits = voice_limits(&matcher)?;
        if keeps_labels(&matcher) {
            names.make_labels_words()?;
        }
        self.list.try_reserve(1)?;
        lengthen(&mut self.answering, names.words_end(), || 0)?;
        lengthen(&mut self.reading, names.keys_end(), || 0)?;
        lengthen(&mut self.reported_tests, names.words_end(), Default::default)?;
        if !tables.extensions.reads.is_empty() {
            lengthen(&mut self.deriving, names.words_end(), || false)?;
        }
        let rules = &tables.rules;
        self.overridden.try_reserve(rules.overrides.len()).map_err(|_| Error::OutOfMemory)?;
        self.concepts.try_reserve(rules.concepts.len()).map_err(|_| Error::OutOfMemory)?;
        Ok(Mounted { handle: replaced.unwrap_or(Mount(generation)), matcher, labels, voice_limits })
    }

    /// Makes room for every name that `names` has room for. Call it whenever that may have grown.
    pub fn fit(&mut self, names: &Names) -> Result<(), Refusal> {
        for mounted in &mut self.list {
            mounted.matcher.reserve_names(names.tables())?;
            mounted.matcher.learn_names(names.tables());
        }
        Ok(())
    }

    /// Mounts what [`Mounts::prepare`] last gave, and returns its position.
    pub fn install(&mut self, new: Mounted) -> usize {
        self.generation = new.matcher.generation();
        let position = self.position(new.handle).unwrap_or(self.list.len());
        match self.list.get_mut(position) {
            Some(replaced) => *replaced = new,
            None => self.list.push(new),
        }
        self.reindex();
        position
    }

    pub fn remove(&mut self, position: usize) {
        self.list.remove(position);
        self.generation = self.generation.saturating_add(1);
        self.reindex();
    }

    fn reindex(&mut self) {
        self.answering.fill(0);
        self.reading.fill(0);
        self.deriving.fill(false);
        (self.always_derives, self.keeps_places) = (false, false);
        self.overridden.clear();
        self.concepts.clear();
        (self.all, self.answering_all, self.reads_labels) = (0, 0, false);
        self.limits_voices = self.list.iter().any(|mounted| !mounted.voice_limits.is_empty());
        for (mount, mounted) in (0..).zip(&self.list) {
            let (tables, matcher) = (mounted.tables(), &mounted.matcher);
            self.all |= Self::bit(mount as usize);
            for &concept in tables.names.answered_concepts {
                *match concept {
                    NONE => &mut self.answering_all,
                    _ => &mut self.answering[matcher.word(concept).0 as usize],
                } |= Self::bit(mount as usize);
            }
            for key in 0..tables.names.keys.len() as u32 {
                self.reading[matcher.key(key).0 as usize] |= Self::bit(mount as usize);
            }
            for read in tables.extensions.reads {
                *match read.concept {
                    NONE => &mut self.always_derives,
                    word => &mut self.deriving[matcher.word(word).0 as usize],
                } = true;
            }
            self.keeps_places |= !tables.extensions.openers.is_empty();
            for rule in tables.rules.overrides {
                self.overridden.insert(rule.name_id.get(), mount);
            }
            for (position, concept) in (0..).zip(tables.rules.concepts) {
                self.concepts.insert(matcher.word(concept.word), Spot { mount, position });
            }
            let labels = [keys::FROM_KNOWN_AS, keys::SUBJECT_KNOWN_AS];
            self.reads_labels |= labels.iter().any(|&key| matcher.key_position(key).is_some());
        }
    }

    fn check_fact_weights(&self, new: &Matcher, replaced: Option<Mount>) -> Result<(), Error> {
        let tables = new.database().tables();
        for other in self.list.iter().filter(|other| Some(other.handle) != replaced) {
            for (position, key) in (0..).zip(tables.names.keys) {
                let theirs = other.matcher.key_position(new.key(position));
                if theirs
                    .is_some_and(|at| other.tables().names.keys[at as usize].weight != key.weight)
                {
                    return Err(Error::FactWeightsDiffer(string(tables.key_name(position))?));
                }
            }
        }
        Ok(())
    }

    /// The stale copies, missing groups and clashes of the databases from position `first` on.
    pub fn notices_from(&self, first: usize) -> impl Iterator<Item = Notice<'_>> {
        (first..self.list.len()).flat_map(|mount| self.notices(mount).chain(self.clashes(mount)))
    }

    /// What the database at `mount` took from a base that the others no longer bear out.
    fn notices(&self, mount: usize) -> impl Iterator<Item = Notice<'_>> {
        let (tables, database) =
            (self.list[mount].tables(), self.list[mount].matcher.database().name());
        let is_current = move |copy: &Definition| {
            self.list.iter().enumerate().filter(|&(other, _)| other != mount).any(|(_, other)| {
                let exports = other.tables().names.exports;
                exports.binary_search_by_key(&copy.fingerprint.get(), |export| export.get()).is_ok()
            })
        };
        let stale = tables
            .names
            .imports
            .iter()
            .filter(move |copy| self.list.len() > 1 && !is_current(copy));
        // Imported groups are the ones that the order by id leaves out.
        let imported = tables.lines.groups.len().saturating_sub(tables.lines.groups_by_id.len());
        let groups = (0..)
            .zip(tables.lines.groups)
            .filter(|(_, group)| group.flags.has(GroupFlags::IMPORTED));
        let unbound = groups.take(imported).filter(move |&(position, _)| {
            self.bind_group(Spot { mount: mount as u32, position }).is_none()
        });
        stale
            .map(move |copy| Notice::StaleCopy {
                database,
                definition: tables.text.get(copy.description),
            })
            .chain(unbound.map(move |(_, group)| Notice::MissingGroup {
                database,
                group: tables.text.get(group.name),
            }))
    }
}
