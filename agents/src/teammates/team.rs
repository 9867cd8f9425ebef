//! The calls that a game makes.

use super::config::Config;
use super::member::{Condition, Controls, Member};
use super::squad::{Names, Roster, Squad};
use super::steps::Step;
use crate::actions::{self, Actions};
use crate::bodies::Bodies;
use crate::navigation::{Error, Open, Point, Surroundings, sound};
use crate::vector::Vec3;
use sayso::Runtime;
use sayso::library::Setup;
use sayso::library::fallible::reserved;

/// One team of humans and bots.
///
/// It is a [`Library`](sayso::library::Library), for saves and logs. List it after its [`Bodies`].
pub struct Teammates {
    pub(super) roster: Roster,
    pub(super) actions: Actions<Step>,
}

pub(super) fn room_for(config: &Config) -> actions::Config {
    // The actor of a speaker that was removed keeps its room until the end of the next update.
    let (actors, actions) = (2 * config.members, 24 * config.members);
    actions::Config { actors, actions, behaviours: 2, ..Default::default() }
}

impl Teammates {
    /// Reserves all the room that `config` asks for.
    pub fn new(runtime: &mut Runtime, config: Config) -> Result<Self, Error> {
        Self::reserve(&mut Setup::new(runtime), config)
    }

    pub(super) fn reserve(setup: &mut Setup<'_>, config: Config) -> Result<Self, Error> {
        config.check()?;
        config.kit.map(|it| setup.word_name(it).ok_or(sayso::Error::UnknownName)).transpose()?;
        let (names, members) = (Names::new(setup)?, reserved(config.members as usize)?);
        let roster = Roster { config, names, members, goal: None };
        Ok(Self { roster, actions: Actions::new(room_for(&config))? })
    }

    /// Adds a human or a bot, which must have a speaker and a body of this id. A bot's body should
    /// notice its enemies and the team of items. A teammate leaves when its body or speaker is removed.
    pub fn add(
        &mut self,
        runtime: &mut Runtime,
        bodies: &mut Bodies,
        id: u64,
        is_human: bool,
    ) -> Result<(), Error> {
        let facing = bodies.state(id)?.facing;
        self.drop_those_gone(runtime, bodies);
        if runtime.find_speaker(id).is_none() {
            return Err(Error::Invalid("a teammate needs a speaker of its id"));
        } else if self.roster.find(id).is_ok() {
            return Err(Error::Duplicate(id));
        } else if self.roster.members.len() == self.roster.config.members as usize {
            return Err(Error::Full("members"));
        }
        self.roster.members.push(Member::new(id, facing.into()));
        self.set_human(runtime, bodies, id, is_human).inspect_err(|_| _ = self.roster.members.pop())
    }

    /// Lets a player take a bot over, or hand it back. The body of a human is
    /// [driven](Bodies::set_driven): report where it is and where it looks.
    pub fn set_human(
        &mut self,
        runtime: &mut Runtime,
        bodies: &mut Bodies,
        id: u64,
        is_human: bool,
    ) -> Result<(), Error> {
        let (at, facing) = (self.roster.find(id)?, bodies.state(id)?.facing);
        let speaker = runtime.find_speaker(id).ok_or(Error::Unknown(id))?;
        let old = self.roster.members[at];
        if !is_human && bodies.body(id)?.speed == 0.0 {
            return Err(Error::Invalid("a bot's body needs a speed"));
        } else if old.is_human != is_human {
            self.end_actions(runtime, bodies, speaker);
            self.roster.members[at] =
                Member { is_human, condition: old.condition, ..Member::new(id, facing.into()) };
        }
        if is_human {
            bodies.stop(id).and(bodies.set_driven(id, true))
        } else {
            bodies.set_driven(id, false)
        }
    }

    fn end_actions(&mut self, runtime: &mut Runtime, bodies: &mut Bodies, speaker: sayso::Speaker) {
        let squad =
            &mut Squad { runtime, bodies, roster: &mut self.roster, game: &mut Open, error: None };
        // A human has none.
        let _ = self.actions.remove(squad, speaker);
    }

    fn drop_those_gone(&mut self, runtime: &mut Runtime, bodies: &mut Bodies) {
        for at in (0..self.roster.members.len()).rev() {
            let id = self.roster.members[at].id;
            let speaker = runtime.find_speaker(id);
            if speaker.is_none() || bodies.body(id).is_err() {
                speaker.into_iter().for_each(|it| self.end_actions(runtime, bodies, it));
                self.roster.members.remove(at);
                let _ = bodies.stop(id);
            }
        }
    }

    fn member(&mut self, id: u64) -> Result<&mut Member, Error> {
        self.roster.find(id).map(|at| &mut self.roster.members[at])
    }

    /// Says how a teammate is. Report a human's too.
    pub fn set_condition(&mut self, id: u64, condition: Condition) -> Result<(), Error> {
        if condition.health.is_nan() {
            return Err(Error::Invalid("health is not a number"));
        }
        let condition = Condition { health: condition.health.clamp(0.0, 1.0), ..condition };
        let old = core::mem::replace(&mut self.member(id)?.condition, condition);
        // A scratch is no reason for everyone to think again.
        if old != (Condition { health: old.health.max(condition.health), ..condition }) {
            self.roster.members.iter_mut().for_each(|it| it.next_thought = 0);
        }
        Ok(())
    }

    /// Says where a team with no human makes for.
    pub fn set_goal(&mut self, goal: Option<Point>) -> Result<(), Error> {
        self.roster.goal = goal.map(sound).transpose()?;
        Ok(())
    }

    /// Tells a bot to go somewhere and stay there, or with `None` to keep near the team again. It
    /// still leaves its post to help someone or to take something.
    pub fn order(&mut self, id: u64, post: Option<Point>) -> Result<(), Error> {
        let (post, member) = (post.map(sound).transpose()?, self.member(id)?);
        (member.order, member.next_stride) = (post, 0);
        Ok(())
    }

    /// Lets each bot decide. Call it once after each [`Bodies::update`], when the game has reported
    /// where every teammate is, and then carry out the [controls](Teammates::controls).
    ///
    /// If a rule gives an answer that makes no sense, the rest of the update happens, and the first
    /// error is returned.
    pub fn update(
        &mut self,
        runtime: &mut Runtime,
        bodies: &mut Bodies,
        game: &mut dyn Surroundings,
    ) -> Result<(), Error> {
        self.drop_those_gone(runtime, bodies);
        for it in self.roster.members.iter_mut().filter(|it| !it.is_human) {
            (it.act, it.errand, it.move_to) = (None, None, None);
            // One who is helpless is not pushed about, but is not left on a ladder either.
            let is_crossing = bodies.state(it.id)?.crossing.is_some();
            bodies.set_driven(it.id, !it.condition.is_able() && !is_crossing)?;
            // It has none if it is new, or if its speaker has been removed and added again.
            if let Some(speaker) = runtime.find_speaker(it.id)
                && self.actions.history(speaker).is_err()
            {
                self.actions.add(runtime, speaker, "main", Step::Watch)?;
                self.actions.add(runtime, speaker, "legs", Step::KeepNear)?;
            }
        }
        let squad = &mut Squad { runtime, bodies, roster: &mut self.roster, game, error: None };
        for at in 0..squad.bodies.events().len() {
            let event = squad.bodies.events()[at];
            let bot = squad.member(event.body).filter(|it| !it.is_human);
            if let Some(speaker) = bot.and_then(|it| squad.runtime.find_speaker(it.id)) {
                let sent = self.actions.send(squad, speaker, event.kind);
                squad.note(sent);
            }
        }
        let updated = self.actions.update(squad);
        squad.note(updated);
        for it in squad.roster.members.iter().filter(|it| !it.is_human) {
            squad.bodies.set_facing(it.id, Some(it.aim.into()))?;
        }
        squad.error.take().map_or(Ok(()), Err)
    }

    /// What a bot asks of the game. A human asks nothing.
    pub fn controls(&self, id: u64) -> Result<Controls, Error> {
        let it = &self.roster.members[self.roster.find(id)?];
        Ok(Controls { aim: it.aim.into(), act: it.act, move_to: it.move_to.map(Vec3::into) })
    }

    /// The name of the action that a bot's `main` behaviour has chosen, such as `Revive`.
    pub fn task(&self, id: u64) -> Result<&'static str, Error> {
        Ok(self.roster.members[self.roster.find(id)?].task.title())
    }
}
