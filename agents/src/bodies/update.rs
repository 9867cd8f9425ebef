//! An update: bodies look, then plan, then walk.

use super::entry::Plan;
use super::event::{Event, EventKind, Failure};
use super::senses::{Look, Senses};
use super::table::Bodies;
use super::walker::Walker;
use crate::navigation::{Error, Surroundings, Tracer, Traveller};
use crate::vector::{TINY, seconds};
use sayso::{Runtime, SECOND, Time};

/// The most walking that one update does, so that a hitch sends nobody through a prop.
const LONGEST_STEP: Time = SECOND / 4;

impl Bodies {
    /// Brings every body up to the runtime's clock. Call it after [`Runtime::advance`], and then read
    /// the [events](Bodies::events).
    ///
    /// If a speaker has no room for a fact or a stimulus, or a line of sight gives NaN, the rest of
    /// the update happens, and the first error is returned.
    pub fn update(
        &mut self,
        runtime: &mut Runtime,
        game: &mut dyn Surroundings,
    ) -> Result<(), Error> {
        let now = runtime.now();
        let elapsed = now.saturating_sub(core::mem::replace(&mut self.updated_at, now));
        self.events.clear();
        // Looking comes first, so that it is at where bodies really are and not where they would go.
        let mut outcome = Ok(());
        for at in 0..self.entries.len() {
            outcome = outcome.and(self.look(at, runtime, game));
        }
        if elapsed > 0 {
            self.plan(game);
            self.walk(runtime, game, seconds(elapsed.min(LONGEST_STEP)));
        }
        outcome.and(self.log_bodies(runtime))
    }

    /// Finds paths for those that want one, in turn, until the update's allowance is spent.
    fn plan(&mut self, game: &mut dyn Surroundings) {
        let Some(pathfinder) = &mut self.pathfinder else { return };
        let first = self.entries.partition_point(|it| it.id < self.next_planner);
        let (earlier, later) = self.entries.split_at_mut(first);
        let mut allowance = self.config.search;
        for entry in later.iter_mut().chain(earlier).filter(|it| it.passage.is_none() && it.walks())
        {
            let wanting = entry.trip.as_mut().filter(|it| it.plan == Plan::Wanted);
            let Some((trip, foot)) = wanting.zip(entry.foot) else { continue };
            if allowance == 0 {
                self.next_planner = entry.id;
                return;
            }
            let (body, shunned) = (&entry.body, &trip.shunned);
            let shunned =
                &shunned[..shunned.iter().take_while(|&&it| it != crate::navigation::NONE).count()];
            let traveller = Traveller {
                body: entry.id,
                climb: body.climb,
                shunned,
                penalty: 30.0 * body.height,
            };
            let path = pathfinder.search(foot, trip.goal, body.reach(), &traveller, game);
            allowance = allowance.saturating_sub(path.work);

            let left_out = path.steps.len().saturating_sub(self.config.path as usize);
            entry.corridor.clear();
            entry.corridor.steps.extend_from_slice(&path.steps[left_out..]);
            (trip.end, trip.end_area) = (path.end.point, path.end.area);
            trip.plan = if path.is_complete() { Plan::ToGoal } else { Plan::ToNearest };
            // Planning again may find a longer way, and must not put the end off for ever.
            let ample = 3.0 * path.length() / body.speed.max(TINY) + 20.0;
            let is_longer = ample > 1.25 * trip.allowed;
            if trip.time_left.is_none() || is_longer {
                (trip.time_left, trip.allowed) = (Some(ample), ample);
            }
            if let Some(&last) = path.steps.get(left_out).filter(|_| left_out > 0) {
                let last = last.waypoint(&pathfinder.mesh.0);
                (trip.plan, trip.end, trip.end_area) =
                    (Plan::Partial, last.point.into(), last.area);
            }
        }
    }

    fn walk(&mut self, runtime: &mut Runtime, game: &mut dyn Surroundings, elapsed: f32) {
        let Self { entries, pathfinder, neighbours, vocabulary, events, .. } = self;
        let Some(graph) = pathfinder.as_ref().map(|it| &*it.mesh.0) else {
            for entry in entries.iter_mut().filter(|it| it.trip.is_some()) {
                entry.stop();
                events.push(Event { body: entry.id, kind: EventKind::Failed(Failure::OffMesh) });
            }
            return;
        };
        neighbours.refill(entries);
        for (number, entry) in entries.iter_mut().enumerate() {
            let tracer = Tracer::new(game, entry.id);
            Walker { entry, graph, tracer, runtime, vocabulary, events, elapsed }
                .walk(neighbours, number);
        }
    }

    fn look(
        &mut self,
        at: usize,
        runtime: &mut Runtime,
        game: &mut dyn Surroundings,
    ) -> Result<(), Error> {
        let (now, room, entry) = (runtime.now(), self.config.known as usize, &mut self.entries[at]);
        // With no room for its events, it looks in the next update.
        if now < entry.senses.next_look
            || entry.body.notices == 0 && entry.senses.percepts.is_empty()
            || self.events.len() + Senses::max_events(room) > Self::sight_room(&self.config)
        {
            return Ok(());
        }
        let mut senses = core::mem::take(&mut entry.senses);
        let period = self.config.look_every.max(1);
        senses.next_look = (now - (now - senses.next_look) % period).saturating_add(period);

        let (entries, events, entry) = (&self.entries, &mut self.events, &self.entries[at]);
        let (watcher, tracer) = (entry.subject(), Tracer::new(game, entry.id));
        let mut look = Look { watcher, facing: entry.facing, cone: entry.body.cone(), now, tracer };
        let find =
            |id| entries.binary_search_by_key(&id, |it| it.id).ok().map(|at| entries[at].subject());
        let emit = |kind| events.push(Event { body: watcher.id, kind });
        senses.look(&mut look, room, entries.iter().map(|it| it.subject()), find, emit);
        let mut outcome = if look.tracer.has_failed { Err(Tracer::FAILED) } else { Ok(()) };

        let kinds =
            senses.known().filter(|it| it.is_in_sight).fold(0, |all, it| all | 1 << it.kind);
        let before = core::mem::replace(&mut senses.kinds_in_sight, kinds);
        let speaker =
            runtime.find_speaker(entry.id).filter(|&it| runtime.is_parked(it) == Ok(false));
        if let Some(speaker) = speaker {
            let (words, from) = (&mut self.vocabulary, entry.position);
            outcome = outcome.and(words.publish(runtime, speaker, &mut senses, from));
            outcome = outcome.and(words.stimulate(runtime, speaker, &senses, before, from));
        }
        self.entries[at].senses = senses;
        outcome
    }
}
