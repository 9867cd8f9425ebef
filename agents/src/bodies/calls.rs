//! The calls that a game makes between updates.

use super::body::{Body, Config};
use super::entry::{Entry, Plan, State, Trip};
use super::event::Event;
use super::senses::Known;
use super::table::Bodies;
use crate::actions::Text;
use crate::navigation::{Error, Mesh, NONE, Pathfinder, Point, Waypoint, sound};
use crate::vector::{LARGEST, TINY, Vec2};
use sayso::library::{Setup, combine};
use sayso::{Runtime, Word};

/// # Setting up
impl Bodies {
    /// Reserves all the room that `config` asks for.
    pub fn new(runtime: &mut Runtime, config: Config) -> Result<Self, Error> {
        Self::reserve(&mut Setup::new(runtime), config)
    }

    /// Gives them a mesh, in place of any before it. Unless it is the same as that one, or as a
    /// loaded save's, each body is found on it afresh and plans again. Allocates.
    pub fn set_mesh(&mut self, mesh: &Mesh) -> Result<(), Error> {
        self.pathfinder = Some(Pathfinder::new(mesh)?);
        let is_same =
            core::mem::replace(&mut self.mesh_checksum, mesh.0.checksum) == mesh.0.checksum;
        for entry in self.entries.iter_mut().filter(|it| !is_same || !it.fits(&mesh.0)) {
            entry.trip.iter_mut().for_each(|it| it.shunned = [NONE; 4]);
            entry.passage.iter_mut().for_each(|it| it.crossing.link = None);
            let position = entry.position;
            entry.position = entry.passage.map_or(position, |it| it.crossing.to.into());
            entry.relocate(Some(&mesh.0));
            entry.position = position;
        }
        Ok(())
    }

    /// The mesh that they were given.
    pub fn mesh(&self) -> Option<&Mesh> {
        self.pathfinder.as_ref().map(|it| &it.mesh)
    }

    fn kind(&mut self, runtime: &mut Runtime, word: Word) -> Result<u32, Error> {
        if let Some(known) = self.vocabulary.find_kind(word) {
            return Ok(known);
        }
        let name = Text::<72>::from(runtime.word_name(word).ok_or(sayso::Error::UnknownName)?);
        self.vocabulary.add_kind(word, &name, |it| runtime.key(it))
    }

    /// Adds a body, with the game's lasting id. A new kind takes two of the runtime's `names`.
    pub fn add(
        &mut self,
        runtime: &mut Runtime,
        id: u64,
        body: &Body,
        position: Point,
    ) -> Result<(), Error> {
        let position = body.check().and(sound(position))?;
        let at =
            self.entries.binary_search_by_key(&id, |it| it.id).err().ok_or(Error::Duplicate(id))?;
        let kind = self.kind(runtime, body.kind)?;
        let mut entry =
            Entry::new(id, *body, kind, position, self.spare.pop().ok_or(Error::Full("bodies"))?);
        // Those that are added together take their looks in turn.
        let phase = combine(id, 0) % self.config.look_every.max(1);
        entry.senses.next_look = runtime.now().saturating_add(phase);
        entry.relocate(self.graph());
        self.entries.insert(at, entry);
        Ok(())
    }

    /// Changes what a body is like, as when it limps. With no speed, it keeps its goal for later.
    pub fn change(&mut self, runtime: &mut Runtime, id: u64, body: &Body) -> Result<(), Error> {
        let at = body.check().and(self.find(id))?;
        let kind = self.kind(runtime, body.kind)?;
        let entry = &mut self.entries[at];
        (entry.body, entry.kind) = (*body, kind);
        entry.trip.iter_mut().for_each(|it| it.time_left = None);
        entry.plan_again();
        Ok(())
    }

    /// Removes a body, and others forget it. Its speaker keeps the facts that it has.
    pub fn remove(&mut self, id: u64) -> Result<(), Error> {
        let Entry { mut corridor, mut senses, .. } = self.entries.remove(self.find(id)?);
        self.entries.iter_mut().for_each(|it| it.senses.forget(id));
        corridor.clear();
        senses.percepts.clear();
        (senses.kinds_in_sight, senses.published) = (0, 0);
        self.spare.push((corridor, senses));
        Ok(())
    }
}

/// # Moving
impl Bodies {
    /// Sends a body to within so far of `goal`. Unless it is stopped or sent elsewhere first, that
    /// ends in one event: it arrives or it fails. Following a goal that moves costs little.
    pub fn go_to(&mut self, id: u64, goal: Point, within: f32) -> Result<(), Error> {
        let ((entry, graph), goal) = (self.entry_mut(id)?, sound(goal)?);
        if !(0.0..=LARGEST).contains(&within) {
            return Err(Error::Invalid("within must be from 0 to 1,000,000"));
        } else if !entry.walks() {
            return Err(Error::Invalid(
                "only the game moves this body: it is driven, or has no speed",
            ));
        }
        let trip = entry.trip.get_or_insert(Trip::new(entry.position, goal, within));
        let is_same = trip.goal == goal;
        let end = graph
            .filter(|_| trip.plan == Plan::ToGoal)
            .and_then(|it| it.locate(goal, entry.body.reach()));
        match end.filter(|it| it.area == trip.end_area) {
            _ if is_same => {}
            Some(end) => {
                let more = 3.0 * end.point.distance(trip.end) / entry.body.speed.max(TINY);
                (trip.end, trip.time_left) = (end.point, trip.time_left.map(|it| it + more));
            }
            None => (trip.plan, trip.time_left) = (Plan::Wanted, None),
        }
        (trip.goal, trip.within) = (goal, within);
        Ok(())
    }

    /// Makes a body give its goal up, with no event. It finishes any crossing.
    pub fn stop(&mut self, id: u64) -> Result<(), Error> {
        self.entry_mut(id).map(|it| it.0.stop())
    }

    /// Says where a body really is: where physics, animation or a player has taken it, near or far.
    pub fn set_position(&mut self, id: u64, position: Point) -> Result<(), Error> {
        let ((entry, graph), position) = (self.entry_mut(id)?, sound(position)?);
        entry.is_reported = true;
        if position != entry.position {
            entry.place(graph, position);
        }
        Ok(())
    }

    /// Says where a body looks. With `None`, it looks where it walks.
    pub fn set_facing(&mut self, id: u64, facing: Option<Point>) -> Result<(), Error> {
        let ((entry, _), facing) = (self.entry_mut(id)?, facing.map(sound).transpose()?);
        if let Some(facing) = facing {
            let facing = Some(facing).filter(|it| it.length_squared() > TINY);
            entry.facing = facing.ok_or(Error::Invalid("the facing has no length"))?.normalize();
        }
        entry.is_facing_held = facing.is_some();
        Ok(())
    }

    /// While a body is driven, as by a player, only the game moves it, and others go round it. Any
    /// crossing ends, and any goal is kept for later.
    pub fn set_driven(&mut self, id: u64, is_driven: bool) -> Result<(), Error> {
        let (entry, graph) = self.entry_mut(id)?;
        entry.is_driven = is_driven;
        if is_driven {
            entry.velocity = Vec2::ZERO;
            entry.break_off_crossing(graph);
        }
        Ok(())
    }

    /// Says that the animation of a body's crossing is over. The next update puts it at the end.
    pub fn end_crossing(&mut self, id: u64) -> Result<(), Error> {
        let passage = self.entry_mut(id)?.0.passage.as_mut();
        passage
            .map(|it| it.crossing.progress = 1.0)
            .ok_or(Error::Invalid("the body is not crossing"))
    }

    /// Lets a body hear or feel another, as when it is hit from behind. After its reaction time it
    /// knows where that one was.
    pub fn alert(&mut self, runtime: &Runtime, id: u64, about: u64) -> Result<(), Error> {
        let (at, other) = (self.find(id)?, self.find(about)?);
        if at != other {
            let mut senses = core::mem::take(&mut self.entries[at].senses);
            let (watcher, about) = (self.entries[at].subject(), self.entries[other].subject());
            senses.alert(&watcher, &about, runtime.now(), self.config.known as usize);
            self.entries[at].senses = senses;
        }
        Ok(())
    }
}

/// # Reading
impl Bodies {
    /// What happened in the last update, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Every body's id, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u64> {
        self.entries.iter().map(|it| it.id)
    }

    /// What a body is like.
    pub fn body(&self, id: u64) -> Result<&Body, Error> {
        self.entry(id).map(|it| &it.body)
    }

    /// How a body stands.
    pub fn state(&self, id: u64) -> Result<State, Error> {
        self.entry(id).map(Entry::state)
    }

    /// What is left of a body's path, unsmoothed.
    pub fn path(&self, id: u64) -> Result<impl Iterator<Item = Waypoint>, Error> {
        let entry = self.entry(id)?;
        let planned = self.graph().zip(entry.trip.filter(|it| it.plan != Plan::Wanted));
        Ok(planned.into_iter().flat_map(|(graph, trip)| {
            let end = Waypoint { point: trip.end.into(), area: trip.end_area, link: None };
            entry.corridor.steps.iter().rev().map(|it| it.waypoint(graph)).chain([end])
        }))
    }

    /// The others that a body knows of, in order of id.
    pub fn known(&self, id: u64) -> Result<impl Iterator<Item = Known> + Clone, Error> {
        Ok(self.entry(id)?.senses.known().map(|it| Known {
            id: it.id,
            kind: self.vocabulary.kinds[it.kind as usize].word,
            is_enemy: it.is_enemy,
            is_in_sight: it.is_in_sight,
            has_left: it.has_left,
            position: it.position.into(),
            time: it.time,
        }))
    }
}
