//! What a bot's actions work on.

use super::config::Config;
use super::member::Member;
use crate::actions::{World, ask_rules};
use crate::bodies::{Bodies, Body, Known};
use crate::navigation::{Error, Surroundings};
use crate::vector::Vec3;
use alloc::vec::Vec;
use sayso::library::{Setup, combine};
use sayso::{Fact, Key, Request, Runtime, Speaker, Time, Value, Word};

/// The queries that rules can answer, and their facts.
#[derive(Clone, Copy)]
pub(super) struct Names {
    pub how_dangerous: Word,
    pub should_pick_up: Word,
    pub should_heal: Word,
    pub should_advance: Word,
    pub kind: Key,
    pub distance: Key,
    pub subject: Key,
    pub subject_health: Key,
    pub subject_is_human: Key,
}

impl Names {
    pub fn new(setup: &mut Setup<'_>) -> Result<Self, sayso::Error> {
        Ok(Self {
            how_dangerous: setup.word("HowDangerous")?,
            should_pick_up: setup.word("ShouldPickUp")?,
            should_heal: setup.word("ShouldHeal")?,
            should_advance: setup.word("ShouldAdvance")?,
            kind: setup.key("kind")?,
            distance: setup.key("distance")?,
            subject: setup.key("subject")?,
            subject_health: setup.key("subject.health")?,
            subject_is_human: setup.key("subject.human")?,
        })
    }
}

/// All of the team's state but its action stacks.
pub(super) struct Roster {
    pub config: Config,
    pub names: Names,
    /// In the order they were added.
    pub members: Vec<Member>,
    pub goal: Option<Vec3>,
}

impl Roster {
    pub fn find(&self, id: u64) -> Result<usize, Error> {
        self.members.iter().position(|it| it.id == id).ok_or(Error::Unknown(id))
    }
}

/// The team in its surroundings, for the length of one update. Every member has a body.
pub(super) struct Squad<'a> {
    pub runtime: &'a mut Runtime,
    pub bodies: &'a mut Bodies,
    pub roster: &'a mut Roster,
    pub game: &'a mut dyn Surroundings,
    /// The first thing that went wrong.
    pub error: Option<Error>,
}

impl World for Squad<'_> {
    fn runtime(&mut self) -> &mut Runtime {
        self.runtime
    }
}

impl Squad<'_> {
    pub fn now(&self) -> Time {
        self.runtime.now()
    }

    pub fn note<T>(&mut self, outcome: Result<T, impl Into<Error>>) -> Option<T> {
        outcome.map_err(|error| _ = self.error.get_or_insert(error.into())).ok()
    }

    /// Of a teammate. Bots learn where anything else is only from [`Squad::known`].
    pub fn position(&self, member: &Member) -> Vec3 {
        self.bodies.state(member.id).map_or(Vec3::ZERO, |it| it.position.into())
    }

    pub fn distance(&self, one: &Member, other: &Member) -> f32 {
        self.position(one).distance(self.position(other))
    }

    pub fn body(&self, id: u64) -> Option<Body> {
        self.bodies.body(id).ok().copied()
    }

    pub fn member(&self, id: u64) -> Option<&Member> {
        self.roster.members.iter().find(|it| it.id == id)
    }

    pub fn others(&self, me: &Member) -> impl Iterator<Item = &Member> + Clone + use<'_> {
        let id = me.id;
        self.roster.members.iter().filter(move |it| it.id != id)
    }

    /// What `me` knows of, and has not looked for in vain.
    pub fn known(&self, me: &Member) -> impl Iterator<Item = Known> + use<'_> {
        let all = self.bodies.known(me.id).into_iter().flatten();
        all.filter(|it| !it.has_left)
    }

    /// The nearest human, or else the first bot that is on its feet. It may be `me`.
    pub fn leader<'m>(&'m self, me: &'m Member) -> &'m Member {
        let (all, nearness) =
            (self.roster.members.iter(), |it: &&Member| self.distance(me, it).to_bits());
        let human = all.clone().filter(|it| it.is_human).min_by_key(nearness);
        human.or_else(|| all.clone().find(|it| it.condition.is_able())).unwrap_or(me)
    }

    /// The rules' answer, if it is a number. Facts that are missing are left out.
    pub fn ask<const N: usize>(
        &mut self,
        speaker: Speaker,
        concept: Word,
        mut facts: [Fact; N],
    ) -> Option<f32> {
        let mut count = 0;
        for at in 0..N {
            facts[count] = facts[at];
            count += usize::from(!facts[at].value.is_missing());
        }
        let answer = ask_rules(self.runtime, &Request::new(speaker, concept).with(&facts[..count]));
        self.note(answer)??.value.as_number()
    }

    pub fn subject(&self, id: u64) -> Fact {
        Fact::new(
            self.roster.names.subject,
            self.runtime.find_speaker(id).map_or(Value::MISSING, Value::from),
        )
    }

    /// Two numbers from -1 to 1, which are the same for `me` all through each `period`.
    pub fn draw(&self, me: &Member, period: Time) -> [f32; 2] {
        let own = combine(combine(self.roster.config.seed, me.id), period);
        let bits = combine(own, self.now().wrapping_add(own % period) / period);
        [bits as u16, (bits >> 32) as u16].map(|it| f32::from(it) / 32767.5 - 1.0)
    }
}

impl From<crate::actions::Error> for Error {
    fn from(error: crate::actions::Error) -> Self {
        match error {
            crate::actions::Error::Runtime(error) => Self::Runtime(error),
            error => Self::Invalid(error.message().unwrap_or_default()),
        }
    }
}
