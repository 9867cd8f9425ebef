//! Mounting databases, and reading their rules and lines.

use super::Runtime;
use crate::error::Error;
use crate::mounts::{Line, Mount, Rule};
use crate::notice::Notice;
use crate::persist::Call;
use crate::search;
use crate::speech::Engine;
use crate::state::State;
use alloc::vec::Vec;
use sayso_kernel::{Database, Key, RuleHandle, Word};

/// # Databases
///
/// All that are mounted are searched as one. Mounting costs time for each name in a database, and
/// a walk through its ids for clashes: the slow part is [`Database::open`], which a loader thread can do.
impl Runtime {
    /// Mounts a base game, a region or a mod. Later mounts win conflicts.
    pub fn mount(&mut self, database: Database) -> Result<Mount, Error> {
        let mount =
            Self::in_zone(&mut *self, c"sayso mount", |it| it.install(database.clone(), None))?;
        self.record(|| Call::Mount {
            mount,
            name: database.name().into(),
            checksum: database.checksum(),
        });
        Ok(mount)
    }

    /// Unmounts a database, with its facts. The runtime keeps nothing of its bytes, even in
    /// mid-conversation: lines from it that are playing run their time, and their cues have only ids.
    /// Those that the game has not yet been told to play are stopped instead.
    pub fn unmount(&mut self, mount: Mount) -> Result<(), Error> {
        self.recorded(
            || Call::Unmount { mount },
            |Engine { state, scratch, .. }| {
                let position = state.mounts.position(mount)?;
                state.mounts.remove(position);
                state.cues.doubt_lines();
                state.agenda.wake_all();
                state.facts.remove_region(position);
                scratch.remove(&state.mounts, position);
                Ok(())
            },
        )
    }

    /// Swaps a database for a new build of it. Memory, spent rules, ids and its facts are kept.
    pub fn reload(&mut self, mount: Mount, database: Database) -> Result<(), Error> {
        Self::in_zone(&mut *self, c"sayso mount", |it| it.install(database.clone(), Some(mount)))?;
        self.record(|| Call::Reload {
            mount,
            name: database.name().into(),
            checksum: database.checksum(),
        });
        Ok(())
    }

    /// Mounts `database` last, or in the place of `replaced`. All that can fail comes first.
    fn install(&mut self, database: Database, replaced: Option<Mount>) -> Result<Mount, Error> {
        let Engine { state, scratch, .. } = &mut self.engine;
        let new = state.mounts.prepare(database, replaced, &mut state.names);
        state.fit_names()?;
        let new = new?;
        let (handle, frame) = (new.handle(), state.search().prepare_frame(scratch, &new)?);
        let columns = state.facts.prepare_columns(new.matcher(), &state.names)?;
        if !new.tables().extensions.derived.is_empty() {
            state.marks.make_room_for_keyed()?;
        }
        if replaced.is_none() {
            state.facts.add_region()?;
        }

        let position = state.mounts.install(new);
        state.facts.install_columns(position, columns);
        if sayso_kernel::DIALECTS {
            let dialect = state.mounts.list()[position].tables().dialect;
            state.facts.set_mapbase(position, dialect.is_mapbase());
        }
        state.cues.doubt_lines();
        state.agenda.wake_all();
        scratch.install(&state.mounts, position, frame);
        if let Some(host) = state.callbacks.host() {
            state.mounts.notices_from(position).for_each(|notice| host.notice(&notice));
        }
        Ok(handle)
    }

    /// Makes a region's rules and facts apply only to the speakers in `place`, or with `None` to all.
    /// That goes for the rules that it replaces or switches off too, but not for what it declares of
    /// concepts and voices. A query with no speaker sees every region.
    pub fn set_region_place(&mut self, mount: Mount, place: Option<Word>) -> Result<(), Error> {
        let State { names, mounts, facts, .. } = self.state_mut();
        place.map_or(Ok(()), |place| names.check_word(place))?;
        facts.set_region_place(mounts.position(mount)?, place);
        self.record(|| Call::SetRegionPlace { mount, place });
        Ok(())
    }

    /// The mounted databases, earliest first.
    pub fn mounts(&self) -> impl Iterator<Item = (Mount, &Database)> {
        self.state().mounts.list().iter().map(|mounted| (mounted.handle(), mounted.database()))
    }

    /// What mounted databases took from a base that is now different, and the names that they
    /// clash over: the notices that mounting gives the [`Host`](crate::Host).
    pub fn mount_notices(&self) -> impl Iterator<Item = Notice<'_>> {
        self.state().mounts.notices_from(0)
    }

    /// Every concept that some rule is written for.
    pub fn concepts(&self) -> impl Iterator<Item = Word> {
        self.state().mounts.answered_concepts()
    }

    /// Every key that can matter when `concept` is raised, in rising order, so that the game need
    /// compute no others. Keys that only a game-defined test reads are not known. Allocates.
    pub fn keys_read_by(&self, concept: Word) -> Vec<Key> {
        self.try_keys_read_by(concept).expect("out of memory")
    }

    /// As [`Runtime::keys_read_by`], with an error in place of a panic if the allocator refuses.
    pub fn try_keys_read_by(&self, concept: Word) -> Result<Vec<Key>, Error> {
        Ok(search::keys_read_by(&self.state().mounts, concept)?)
    }
}

/// # Rules and lines
impl Runtime {
    /// The rule that a match found, unless the handle is stale.
    pub fn rule(&self, handle: RuleHandle) -> Option<Rule<'_>> {
        self.state().mounts.rule_by_handle(handle)
    }

    /// The rule with this identity.
    pub fn find_rule(&self, id: u64) -> Option<Rule<'_>> {
        let mounts = &self.state().mounts;
        Some(Rule::new(mounts, mounts.find_rule(id)?))
    }

    /// The line with this identity, so that a server can choose lines and its clients play them.
    pub fn find_line(&self, id: u64) -> Option<Line<'_>> {
        let mounts = &self.state().mounts;
        Some(Line::new(mounts, mounts.find_line(id)?))
    }

    /// The same in the database of this name, for games in which two may use one id. The server
    /// gets the name from [`Line::database`].
    pub fn find_line_in(&self, database: &str, id: u64) -> Option<Line<'_>> {
        let mounts = &self.state().mounts;
        Some(Line::new(mounts, mounts.find_line_in(database, id)?))
    }

    /// Every rule that is not replaced or switched off.
    pub fn rules(&self) -> impl Iterator<Item = Rule<'_>> {
        self.state().mounts.live_rules()
    }

    /// Every line, other than those that only refer to another group.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.state().mounts.spoken_lines()
    }
}
