//! The room that all bodies take.

use super::body::Config;
use super::corridor::{Corridor, STRAY_ROOM};
use super::entry::Entry;
use super::event::Event;
use super::facts::Vocabulary;
use super::neighbours::Neighbours;
use super::senses::{Senses, Subject};
use super::walker::MAX_EVENTS;
use crate::navigation::{Error, Graph, PathQuery, Pathfinder, Point, Surroundings};
use crate::vector::{Vec2, Vec3};
use alloc::vec::Vec;
use sayso::Time;
use sayso::library::Setup;
use sayso::library::fallible::{reserved, try_list};

/// All the bodies of one level, beside one runtime.
///
/// It is a [`Library`](sayso::library::Library), for saves and logs. A save does not hold the mesh.
pub struct Bodies {
    pub(super) config: Config,
    /// In order of id.
    pub(super) entries: Vec<Entry>,
    /// Room for those that are yet to be added.
    pub(super) spare: Vec<(Corridor, Senses)>,
    pub(super) pathfinder: Option<Pathfinder>,
    /// The checksum of the mesh that areas and paths refer to.
    pub(super) mesh_checksum: u64,
    pub(super) neighbours: Neighbours,
    pub(super) vocabulary: Vocabulary,
    pub(super) events: Vec<Event>,
    pub(super) updated_at: Time,
    /// The number of the period of `log_every` that the last picture fell in.
    pub(super) logged_period: Option<u64>,
    /// The id from which bodies take their turns to plan.
    pub(super) next_planner: u64,
}

impl Entry {
    pub(super) fn subject(&self) -> Subject<'_> {
        Subject { id: self.id, body: &self.body, kind: self.kind, position: self.position }
    }
}

impl Bodies {
    pub(super) fn reserve(setup: &mut Setup<'_>, config: Config) -> Result<Self, Error> {
        config.check()?;
        let (bodies, known) = (config.bodies as usize, config.known as usize);
        let room = |_| {
            let corridor =
                Corridor { steps: reserved(config.path as usize + STRAY_ROOM)?, strays: 0 };
            Ok::<_, Error>((corridor, Senses { percepts: reserved(known)?, ..Senses::default() }))
        };
        Ok(Self {
            config,
            entries: reserved(bodies)?,
            spare: try_list((0..bodies).map(room))?,
            pathfinder: None,
            mesh_checksum: 0,
            neighbours: Neighbours::new(bodies)?,
            vocabulary: Vocabulary::new(setup)?,
            events: reserved(Self::sight_room(&config) + MAX_EVENTS * bodies)?,
            updated_at: setup.now(),
            logged_period: None,
            next_planner: 0,
        })
    }

    /// How many events of sight an update may give.
    pub(super) fn sight_room(config: &Config) -> usize {
        2 * config.bodies as usize + Senses::max_events(config.known as usize)
    }

    pub(crate) fn graph(&self) -> Option<&Graph> {
        self.pathfinder.as_ref().map(|it| &*it.mesh.0)
    }

    /// Whether the body could get from `from` to where it now is.
    pub(crate) fn has_way_back(
        &mut self,
        id: u64,
        from: Point,
        game: &mut dyn Surroundings,
    ) -> bool {
        let Ok(entry) = self.entry(id) else { return false };
        let (reach, climb) = (entry.body.reach(), entry.body.climb);
        let query = PathQuery { from, to: entry.position.into(), body: id, reach, climb };
        self.pathfinder
            .as_mut()
            .is_some_and(|it| it.find(&query, game).is_ok_and(|it| it.is_complete()))
    }

    /// Where a straight walk toward `target` would take the body, with no link on the way.
    pub(crate) fn walk_toward(&self, id: u64, target: Vec2) -> Option<Vec3> {
        Some(self.graph()?.slide(self.entry(id).ok()?.foot?, target, |_, _, _| true).0.point)
    }

    pub(super) fn find(&self, id: u64) -> Result<usize, Error> {
        self.entries.binary_search_by_key(&id, |it| it.id).map_err(|_| Error::Unknown(id))
    }

    pub(super) fn entry(&self, id: u64) -> Result<&Entry, Error> {
        self.find(id).map(|at| &self.entries[at])
    }

    /// With the mesh, if there is one.
    pub(super) fn entry_mut(&mut self, id: u64) -> Result<(&mut Entry, Option<&Graph>), Error> {
        let at = self.find(id)?;
        Ok((&mut self.entries[at], self.pathfinder.as_ref().map(|it| &*it.mesh.0)))
    }
}
