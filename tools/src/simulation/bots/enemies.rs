//! What enemies do, as actions. They are speakers of a runtime of their own, which has no rules, so
//! that they never say the team's lines.

use parry3d::math::Vec3;
use sayso::library::{Setup, combine};
use sayso::{Runtime, SECOND, Time};
use sayso_agents::actions::{self, Action, Context, Priority, Response, Transition};
use sayso_agents::bodies::{Bodies, EventKind};

/// How far an enemy's arms reach.
pub const REACH: f32 = 1.3;

#[derive(Clone, Copy)]
pub enum Conduct {
    /// Shuffles about until it senses someone.
    Wander,
    /// Runs at the nearest of the team. It knows where they are, as the director does.
    Chase {
        next_plan: Time,
    },
    Strike {
        victim: u64,
        next_blow: Time,
    },
    /// It could not get to anyone, and is to be removed.
    GiveUp,
}

/// One of the team, as enemies see it.
#[derive(Clone, Copy)]
pub struct Prey {
    pub id: u64,
    pub position: Vec3,
    pub is_down: bool,
}

/// What an update of the enemies asks of the game.
pub enum Deed {
    Roused,
    Strikes(u64),
    Leaves,
}

pub struct Hunt<'a> {
    pub runtime: &'a mut Runtime,
    pub bodies: &'a mut Bodies,
    pub prey: &'a [Prey],
    pub seed: u64,
    /// Each after the enemy's id.
    pub deeds: Vec<(u64, Deed)>,
}

impl actions::World for Hunt<'_> {
    fn runtime(&mut self) -> &mut Runtime {
        self.runtime
    }
}

impl Action for Conduct {
    type World<'w> = Hunt<'w>;
    type Event = EventKind;

    fn name(&self) -> &str {
        match self {
            Self::Wander => "Wander",
            Self::Chase { .. } => "Chase",
            Self::Strike { .. } => "Strike",
            Self::GiveUp => "GiveUp",
        }
    }

    fn save(&self, _: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        Err(sayso::Error::Unsupported("a simulation is not saved"))
    }

    fn load(_: &str, _: &[u8], _: &mut Setup<'_>) -> Result<Option<Self>, sayso::Error> {
        Ok(None)
    }

    fn start(&mut self, cx: &mut Context<'_, '_, Self>) -> Transition<Self> {
        let deed = match self {
            Self::Chase { .. } => Some(Deed::Roused),
            Self::GiveUp => Some(Deed::Leaves),
            _ => None,
        };
        cx.world.deeds.extend(deed.map(|it| (cx.id, it)));
        let _ = cx.world.bodies.stop(cx.id);
        Transition::Continue
    }

    fn update(&mut self, cx: &mut Context<'_, '_, Self>) -> Transition<Self> {
        let (id, hunt) = (cx.id, &mut *cx.world);
        let (now, Ok(state)) = (hunt.runtime.now(), hunt.bodies.state(id)) else {
            return Transition::Continue;
        };
        let here = Vec3::from(state.position);
        let is_at_hand =
            |it: &Prey, reach| it.position.distance(here) <= reach && state.crossing.is_none();
        match self {
            Self::Wander if hunt.bodies.known(id).is_ok_and(|mut it| it.any(|it| it.is_enemy)) => {
                return Transition::change_to(Self::Chase { next_plan: 0 }, "sensed someone");
            }
            Self::Wander => {
                let draw = combine(combine(hunt.seed, id), now);
                if state.goal.is_none() && draw.is_multiple_of(80) {
                    let [x, z] = [draw >> 8, draw >> 24].map(|it| f32::from(it as u8) / 40.0 - 3.2);
                    let _ = hunt.bodies.go_to(id, (here + Vec3::new(x, 0.0, z)).into(), 0.5);
                }
            }
            Self::Chase { next_plan } => {
                let remoteness = |it: &&Prey| {
                    (it.position.distance(here) + if it.is_down { 4.0 } else { 0.0 }).to_bits()
                };
                let Some(prey) = hunt.prey.iter().min_by_key(remoteness) else {
                    return Transition::Continue;
                };
                if is_at_hand(prey, REACH) {
                    let next = Self::Strike { victim: prey.id, next_blow: now + SECOND / 2 };
                    return Transition::suspend_for(next, "in reach");
                } else if now >= *next_plan {
                    *next_plan = now + SECOND / 2;
                    let _ = hunt.bodies.go_to(id, prey.position.into(), 0.6 * REACH);
                }
            }
            Self::Strike { victim, next_blow } => {
                if !hunt.prey.iter().any(|it| it.id == *victim && is_at_hand(it, 1.3 * REACH)) {
                    return Transition::done("out of reach");
                } else if now >= *next_blow {
                    *next_blow = now + SECOND;
                    hunt.deeds.push((id, Deed::Strikes(*victim)));
                }
            }
            Self::GiveUp => {}
        }
        Transition::Continue
    }

    fn on_event(
        &mut self,
        _: &mut Context<'_, '_, Self>,
        event: &EventKind,
    ) -> Option<Response<Self>> {
        let has_failed = matches!((self, event), (Self::Chase { .. }, EventKind::Failed(_)));
        Transition::change_to(Self::GiveUp, "no way to anyone")
            .at(Priority::Try)
            .filter(|_| has_failed)
    }
}
