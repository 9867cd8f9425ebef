//! Mounting, unmounting and reloading. Each does all that can fail before it changes anything.

use super::{Mount, Mounted, Mounts, Spot};
use crate::error::{lengthen, reserved};
use crate::persist::Call;
use crate::query::Kept;
use crate::runtime::{Engine, Work};
use crate::state::FactTable;
use crate::vocabulary::keys;
use crate::{Database, Error, Key, Notice, Owner, Runtime, Word};
use alloc::vec::Vec;
use sayso_kernel::format::{Definition, GroupFlags, NONE};
use sayso_kernel::matcher::Matcher;

impl Mounts {
    /// Makes room for [`Mounts::reindex`] to take in `new`.
    fn make_room(&mut self, new: &Mounted, words: usize) -> Result<(), Error> {
        let rules = &new.tables().rules;
        self.list.try_reserve(1)?;
        lengthen(&mut self.answering, words, || 0)?;
        lengthen(&mut self.reported_tests, words, Default::default)?;
        self.overridden.try_reserve(rules.overrides.len()).map_err(|_| Error::OutOfMemory)?;
        self.concepts.try_reserve(rules.concepts.len()).map_err(|_| Error::OutOfMemory)
    }

    fn reindex(&mut self) {
        self.answering.fill(0);
        self.overridden.clear();
        self.concepts.clear();
        (self.answering_all, self.reads_labels) = (0, false);
        for (mount, mounted) in (0..).zip(&self.list) {
            let (tables, matcher) = (mounted.tables(), &mounted.matcher);
            for &concept in tables.names.answered_concepts {
                *match concept {
                    NONE => &mut self.answering_all,
                    _ => &mut self.answering[matcher.word(concept).0 as usize],
                } |= Self::bit(mount as usize);
            }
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
                    return Err(Error::FactWeightsDiffer(tables.key_name(position).into()));
                }
            }
        }
        Ok(())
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

impl Engine {
    /// Mounts `database` last, or in the place of `replaced`.
    fn install(
        &mut self,
        work: &mut Work,
        database: Database,
        replaced: Option<Mount>,
    ) -> Result<Mount, Error> {
        let position =
            replaced.map_or(Ok(self.mounts.list.len()), |mount| self.mounts.position(mount))?;
        let edition =
            self.mounts.edition.checked_add(1).ok_or(Error::Invalid("too many mounts"))?;
        let matcher = Matcher::new(database, &mut self.vocabulary.names);
        // Even a mount that fails may have added names.
        self.state.world.fit(&self.vocabulary)?;
        let matcher = matcher.map_err(|_| Error::OutOfMemory)?;
        self.mounts.check_fact_weights(&matcher, replaced)?;

        let tables = matcher.database().tables();
        let mut labels = reserved(tables.rules.actions.len() as u32)?;
        for action in tables.rules.actions {
            let text = Some(tables.text.get(action.label)).filter(|text| !text.is_empty());
            labels.push(text.map(|text| self.vocabulary.label_growing(text)).transpose()?);
        }
        let facts = FactTable::new(if replaced.is_some() { 0 } else { self.config.region_facts })?;
        let mut new =
            Mounted { handle: replaced.unwrap_or(Mount(edition)), edition, matcher, facts, labels };
        self.mounts.make_room(&new, self.vocabulary.names.words.end())?;
        let kept = Kept::new(self, &new)?;
        work.scratch.frames.try_reserve(1)?;
        work.scratch.frames.iter_mut().try_for_each(|kept| kept.make_room(self))?;

        let handle = new.handle;
        if replaced.is_some() {
            new.facts = core::mem::take(&mut self.mounts.list[position].facts);
            (self.mounts.list[position], work.scratch.frames[position]) = (new, kept);
        } else {
            self.mounts.list.push(new);
            work.scratch.frames.push(kept);
        }
        (self.mounts.edition, work.scratch.edition) = (edition, edition);
        self.mounts.reindex();
        if self.host.is_some() {
            let affected = position..self.mounts.list.len();
            affected
                .flat_map(|mount| self.mounts.notices(mount))
                .for_each(|notice| self.notify(notice));
        }
        Ok(handle)
    }

    fn unmount(&mut self, work: &mut Work, mount: Mount) -> Result<(), Error> {
        let position = self.mounts.position(mount)?;
        self.clear_facts(Owner::Region(mount))?;
        self.mounts.list.remove(position);
        work.scratch.frames.remove(position);
        self.mounts.edition = self.mounts.edition.saturating_add(1);
        work.scratch.edition = self.mounts.edition;
        self.mounts.reindex();
        Ok(())
    }
}

/// # Databases
///
/// All that are mounted are searched as one. Mounting costs time for each name in a database, and
/// none for each rule: the slow part is [`Database::open`], which a loader thread can do.
impl Runtime {
    /// Mounts a base game, a region or a mod. Later mounts win conflicts.
    pub fn mount(&mut self, database: Database) -> Result<Mount, Error> {
        let (name, checksum) = (database.clone(), database.checksum());
        let mount = self.engine.install(&mut self.work, database, None)?;
        self.recorded(
            || Call::Mount { mount, name: name.name().into(), checksum },
            |_, _| Ok(mount),
        )
    }

    /// Unmounts a database, with its facts. The runtime keeps nothing of its bytes, even in
    /// mid-conversation: lines from it run their time, but their cues have only ids.
    pub fn unmount(&mut self, mount: Mount) -> Result<(), Error> {
        self.recorded(|| Call::Unmount { mount }, |engine, work| engine.unmount(work, mount))
    }

    /// Swaps a database for a new build of it. Memory, spent rules, ids and its facts are kept.
    pub fn reload(&mut self, mount: Mount, database: Database) -> Result<(), Error> {
        let (name, checksum) = (database.clone(), database.checksum());
        self.engine.install(&mut self.work, database, Some(mount))?;
        self.recorded(|| Call::Reload { mount, name: name.name().into(), checksum }, |_, _| Ok(()))
    }

    /// The mounted databases, earliest first.
    pub fn mounts(&self) -> impl Iterator<Item = (Mount, &Database)> {
        self.engine.mounts.list.iter().map(|mounted| (mounted.handle, mounted.matcher.database()))
    }

    /// What mounted databases took from a base that is now different: the notices that mounting
    /// gives the [`Host`](crate::Host).
    pub fn mount_notices(&self) -> impl Iterator<Item = Notice<'_>> {
        (0..self.engine.mounts.list.len()).flat_map(|mount| self.engine.mounts.notices(mount))
    }

    /// Every concept that some rule is written for.
    pub fn concepts(&self) -> impl Iterator<Item = Word> {
        (0..)
            .zip(&self.engine.mounts.answering)
            .filter(|(_, bits)| **bits != 0)
            .map(|(word, _)| Word(word))
    }

    /// Every key that can matter when `concept` is raised, in rising order, so that the game need
    /// compute no others. Keys that only a game-defined test reads are not known. Allocates.
    pub fn keys_read_by(&self, concept: Word) -> Vec<Key> {
        let mounts = &self.engine.mounts;
        let mut read: Vec<Key> = mounts
            .answering(Some(concept))
            .flat_map(|mount| super::reads::keys(mounts, mount, concept))
            .collect();
        crate::sort::by(&mut read, Key::cmp);
        read.dedup();
        read
    }
}
