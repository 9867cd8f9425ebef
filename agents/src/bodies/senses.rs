//! What one body sees, and what it remembers.

use crate::navigation::{Point, Tracer};
use crate::vector::Vec3;
use alloc::vec::Vec;
use sayso::{Time, Word};

use super::body::Body;
use super::event::EventKind;

/// Another body, as one knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Known {
    /// Its id.
    pub id: u64,
    /// Its kind.
    pub kind: Word,
    /// Whether its team is one of the knower's enemies.
    pub is_enemy: bool,
    /// Whether it has been in unbroken sight for the reaction time.
    pub is_in_sight: bool,
    /// Whether the knower has since looked at `position`, and not found it there.
    pub has_left: bool,
    /// Where it was last sensed.
    pub position: Point,
    /// When.
    pub time: Time,
}

/// A body that has been sensed, though perhaps not for long enough to be known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Percept {
    pub id: u64,
    /// Its position in the vocabulary.
    pub kind: u32,
    pub is_enemy: bool,
    pub position: Vec3,
    pub time: Time,
    pub visible_since: Option<Time>,
    /// When something that was heard or felt will sink in.
    pub known_from: Option<Time>,
    pub is_known: bool,
    pub is_in_sight: bool,
    pub has_left: bool,
    /// It has been removed, though another may have its id by now.
    pub is_gone: bool,
}

/// A body, as a watcher finds it.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub id: u64,
    pub body: &'a Body,
    pub kind: u32,
    pub position: Vec3,
}

#[derive(Default)]
pub(super) struct Senses {
    /// In order of id.
    pub percepts: Vec<Percept>,
    pub next_look: Time,
    /// A bit for each kind that was in sight at the last look.
    pub kinds_in_sight: u64,
    /// A hash of the facts that were last set, and of whose they were.
    pub published: u64,
}

/// One body's look round.
pub(super) struct Look<'a> {
    pub watcher: Subject<'a>,
    pub facing: Vec3,
    pub cone: f32,
    pub now: Time,
    pub tracer: Tracer<'a>,
}

impl Look<'_> {
    fn is_in_view(&self, point: Vec3) -> bool {
        let toward = point - self.watcher.body.eyes(self.watcher.position);
        let (squared, sight) = (toward.length_squared(), self.watcher.body.sight);
        squared <= sight * sight && self.facing.dot(toward) >= self.cone * libm::sqrtf(squared)
    }

    fn sees(&mut self, body: &Body, feet: Vec3) -> bool {
        let eyes = self.watcher.body.eyes(self.watcher.position);
        body.outline(feet).into_iter().any(|it| self.is_in_view(it) && self.tracer.sees(eyes, it))
    }

    fn notices(&self, it: &Subject<'_>) -> bool {
        self.watcher.body.notices >> it.body.team & 1 == 1 && it.id != self.watcher.id
    }

    /// Brings a percept up to date. False if it is to be forgotten.
    fn review(
        &mut self,
        percept: &mut Percept,
        subject: Option<Subject<'_>>,
        emit: &mut impl FnMut(EventKind),
    ) -> bool {
        let (body, now) = (self.watcher.body, self.now);
        let seen = subject.filter(|it| self.notices(it) && self.sees(it.body, it.position));
        percept.visible_since = seen.map(|_| percept.visible_since.unwrap_or(now));
        percept.is_known |= percept.known_from.take_if(|it| *it <= now).is_some();
        let is_in_sight =
            percept.visible_since.is_some_and(|it| now.saturating_sub(it) >= body.reaction);
        if core::mem::replace(&mut percept.is_in_sight, is_in_sight) != is_in_sight {
            emit(if is_in_sight {
                EventKind::Sight(percept.id)
            } else {
                EventKind::LostSight(percept.id)
            });
        }
        let Some(subject) = subject else { return false };
        if is_in_sight {
            *percept = Percept {
                is_known: true,
                is_in_sight,
                visible_since: percept.visible_since,
                ..Percept::of(body, &subject, now)
            };
        } else if seen.is_none() && percept.is_known && !percept.has_left {
            percept.has_left = self.sees(subject.body, percept.position);
        }
        percept.is_known &= now.saturating_sub(percept.time) <= body.memory;
        percept.is_known || seen.is_some() || percept.known_from.is_some()
    }
}

impl Percept {
    fn of(watcher: &Body, it: &Subject<'_>, time: Time) -> Self {
        Self {
            id: it.id,
            kind: it.kind,
            is_enemy: watcher.enemies >> it.body.team & 1 == 1,
            position: it.position,
            time,
            visible_since: None,
            known_from: None,
            is_known: false,
            is_in_sight: false,
            has_left: false,
            is_gone: false,
        }
    }

    /// The higher this is, the sooner it makes room for another.
    fn remoteness(&self, from: Vec3) -> f32 {
        let is_sensed = self.visible_since.or(self.known_from).is_some();
        self.position.distance_squared(from) * if is_sensed { 1.0 } else { 4.0 }
    }
}

impl Senses {
    /// The most events that a look gives, with room for so many percepts.
    pub fn max_events(known: usize) -> usize {
        3 * known
    }

    pub fn known(&self) -> impl Iterator<Item = &Percept> + Clone {
        self.percepts.iter().filter(|it| it.is_known)
    }

    /// The most remote percept, if it is much more so than something at `position`.
    fn worse_than(
        &self,
        from: Vec3,
        position: Vec3,
        may_go: impl Fn(&Percept) -> bool,
    ) -> Option<usize> {
        let all = self.percepts.iter().enumerate().filter(|it| may_go(it.1));
        let (at, worst) = all.max_by_key(|it| it.1.remoteness(from).to_bits())?;
        (worst.remoteness(from) > 1.5 * position.distance_squared(from)).then_some(at)
    }

    fn insert(&mut self, percept: Percept) {
        self.percepts.insert(self.percepts.partition_point(|it| it.id < percept.id), percept);
    }

    /// `find` gives a body by its id.
    pub fn look<'a>(
        &mut self,
        look: &mut Look<'_>,
        room: usize,
        all: impl Iterator<Item = Subject<'a>>,
        find: impl Fn(u64) -> Option<Subject<'a>>,
        mut emit: impl FnMut(EventKind),
    ) {
        let (from, mut allowance) = (look.watcher.position, room);
        self.percepts
            .retain_mut(|it| look.review(it, find(it.id).filter(|_| !it.is_gone), &mut emit));
        for subject in all {
            let reach = look.watcher.body.sight + look.watcher.body.height + subject.body.height;
            if !look.notices(&subject)
                || subject.position.distance_squared(from) > reach * reach
                || self.percepts.binary_search_by_key(&subject.id, |it| it.id).is_ok()
            {
                continue;
            }
            let is_full = self.percepts.len() >= room;
            let victim =
                is_full.then(|| self.worse_than(from, subject.position, |_| true)).flatten();
            let mut percept = Percept::of(look.watcher.body, &subject, look.now);
            if allowance > 0
                && is_full == victim.is_some()
                && look.review(&mut percept, Some(subject), &mut emit)
            {
                let dropped = victim.map(|at| self.percepts.remove(at));
                dropped
                    .filter(|it| it.is_in_sight)
                    .into_iter()
                    .for_each(|it| emit(EventKind::LostSight(it.id)));
                self.insert(percept);
                allowance -= 1;
            }
        }
    }

    /// The next look tells of the loss, if it was in sight.
    pub fn forget(&mut self, id: u64) {
        if let Ok(at) = self.percepts.binary_search_by_key(&id, |it| it.id) {
            (self.percepts[at].is_known, self.percepts[at].is_gone) = (false, true);
        }
    }

    /// Takes in a body that is heard or felt.
    pub fn alert(&mut self, watcher: &Subject<'_>, about: &Subject<'_>, now: Time, room: usize) {
        let known_from = Some(now.saturating_add(watcher.body.reaction));
        let fresh = Percept { known_from, ..Percept::of(watcher.body, about, now) };
        if let Ok(at) = self.percepts.binary_search_by_key(&about.id, |it| it.id) {
            let it = &mut self.percepts[at];
            (it.position, it.time, it.has_left) = (about.position, now, false);
            it.known_from = it.known_from.or(known_from);
        } else if self.percepts.len() < room {
            self.insert(fresh);
        } else if let Some(at) =
            self.worse_than(watcher.position, about.position, |it| !it.is_in_sight)
        {
            // Only an update can tell of lost sight, so nothing in sight makes way.
            self.percepts.remove(at);
            self.insert(fresh);
        }
    }
}
