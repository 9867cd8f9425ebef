//! A seeded team that walks and fights its way through a level, for tuning the director.
//!
//! The team is crude on purpose. It walks the route, stops when it is attacked, and kills and is
//! hurt at fixed odds: enough to show what a change of tuning does to the rhythm.

pub mod bots;
mod chart;

pub use chart::is_chart;

use crate::event::{Event, Seconds};
use sayso::{SECOND, Time};
use sayso_story::format::{ONE, Tuning};
use sayso_story::{Director, Error, Level, Phase, Report, Rng, Role, Side, thousandths};

/// The time between updates.
pub const STEP: Time = SECOND / 4;
/// The length of the street that stands in for a level, unless the user gives one.
pub const STREET: u32 = 1000;
/// A run stops here, even if the team is stuck.
const LONGEST: Time = 2 * 3600 * SECOND;

/// The simulated players.
#[derive(Clone, Copy, Debug)]
pub struct Team {
    /// How many there are.
    pub players: u32,
    /// From 1 to 100. Better players kill sooner and are hurt less.
    pub skill: u32,
    /// Lengths walked in a second.
    pub pace: f32,
}

impl Default for Team {
    fn default() -> Self {
        Self { players: 4, skill: 50, pace: 2.0 }
    }
}

impl Team {
    /// Refuses a team that cannot be simulated.
    pub fn check(self) -> Result<(), Error> {
        let problem = match self {
            Self { players: 0, .. } => return Err(Error::EmptyTeam),
            _ if self.players as usize > Director::MAX_PLAYERS => "a team has 64 players at most",
            _ if !(1..=100).contains(&self.skill) => "the team's skill must be from 1 to 100",
            _ if !(0.01..=1e6).contains(&self.pace) => {
                "the team's pace must be from 0.01 to 1,000,000"
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(problem))
    }
}

/// The state of things after one update.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The director's phase.
    pub phase: Phase,
    /// The team's intensity.
    pub intensity: u32,
    /// How far along it is, in percent.
    pub progress: u32,
    /// Living wanderers, members of mobs, specials and bosses.
    pub alive: [u32; 4],
}

/// The coming of a mob, special or boss.
#[derive(Clone, Debug)]
pub struct Arrival {
    /// When.
    pub time: Time,
    /// In what role.
    pub role: Role,
    /// Of what kind.
    pub kind: String,
    /// How many.
    pub count: u32,
    /// From where.
    pub side: Side,
}

/// What happened in a simulation.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// One for each [`STEP`].
    pub samples: Vec<Sample>,
    /// In order of time.
    pub arrivals: Vec<Arrival>,
    /// Whether the team got to the exit.
    pub finished: bool,
    /// Nobody is left alive.
    is_lost: bool,
    seed: u64,
    peak: u64,
}

impl From<&Run> for Event {
    fn from(run: &Run) -> Self {
        Self::Simulation {
            seed: run.seed,
            finished: run.finished,
            duration: Seconds(run.duration()),
            peaks: run.peaks(),
            mobs: run.count(Role::Mob),
            specials: run.count(Role::Special),
            bosses: run.count(Role::Boss),
            percent_in_relax: run.percent_in_relax(),
            summary: run.summary(),
        }
    }
}

/// A street of areas 10 apart, with ids from 0, a raised side room off every third, and spots
/// for each kind of cache. The two ends are safe.
pub fn street(length: u32, tuning: &Tuning) -> Level {
    let exit = length.div_ceil(10).clamp(1, Level::MAX_AREAS as u32 / 2);
    let mut level = Level::new(0, exit);
    level.safe_area(0, 0.0).safe_area(exit, 0.0).link(exit - 1, exit, 10.0);
    for area in 1..exit {
        level.area(area, 0.0).link(area - 1, area, 10.0);
        if area % 3 == 0 {
            level.area(exit + area, 4.0).link(area, exit + area, 6.0);
            if let Some(caches) =
                tuning.caches.get((area as usize / 3) % tuning.caches.len().max(1))
            {
                level.cache(area, exit + area, &caches.kind);
            }
        }
    }
    level
}

/// Enemies that were spawned together.
struct Band {
    role: Role,
    kind: String,
    area: u32,
    flow: u64,
    count: u32,
    /// When they reach the team. Wanderers and bosses wait to be found instead.
    attacks_at: Option<Time>,
}

struct Simulation {
    director: Director,
    team: Team,
    rng: Rng,
    bands: Vec<Band>,
    walked: u64,
    area: Option<u32>,
    now: Time,
}

/// Takes `team` through `level`.
pub fn simulate(tuning: &Tuning, level: Level, team: Team, seed: u64) -> Result<Run, Error> {
    team.check()?;
    let stride = thousandths(team.pace).unwrap_or(0) * STEP / SECOND;
    let players: Vec<u64> = (0..u64::from(team.players)).collect();
    let director = Director::new(tuning.clone(), level, &players, seed)?;
    let rng = Rng::new(seed, "simulation", "");
    let mut simulation =
        Simulation { director, team, rng, bands: Vec::new(), walked: 0, area: None, now: 0 };
    let mut run = Run { seed, peak: tuning.peak / ONE, ..Run::default() };
    while !run.finished && simulation.now < LONGEST {
        let attackers = simulation.fight()?;
        simulation.walk(if attackers > 2 { 0 } else { stride })?;
        simulation.now += STEP;
        simulation.director.advance(STEP);
        simulation.obey(&mut run.arrivals);
        run.samples.push(simulation.sample());
        run.finished = simulation.director.progress() == 100;
    }
    Ok(run)
}

impl Simulation {
    /// The team sees the neighbours of its area.
    fn walk(&mut self, stride: u64) -> Result<(), Error> {
        let map = self.director.map();
        self.walked = (self.walked + stride).min(map.length());
        let position = map.along_route(self.walked).unwrap_or(0);
        let id = map.id(position);
        if self.area.replace(id) != Some(id) {
            let seen: Vec<u32> =
                map.neighbours(position).iter().map(|step| map.id(step.0)).collect();
            self.director.set_in_sight(&seen)?;
            (0..self.team.players)
                .try_for_each(|player| self.director.report(player.into(), Report::Moved(id)))?;
        }
        Ok(())
    }

    /// One step of combat. Gives its weight: the number of attackers, with a boss counting as many.
    fn fight(&mut self) -> Result<u64, Error> {
        let (players, skill) = (u64::from(self.team.players), u64::from(self.team.skill));
        let (mut weight, mut shots) = (0, players);
        for band in &mut self.bands {
            let is_found = band.flow.abs_diff(self.walked) <= 8 * ONE;
            band.attacks_at = band.attacks_at.or(is_found.then_some(self.now));
            if band.attacks_at.is_none_or(|time| time > self.now) {
                continue;
            }
            let (toughness, menace, damage) = match band.role {
                Role::Boss => (60, 8, 15.0),
                Role::Special => (5, 4, 8.0),
                Role::Mob => (1, 2, 3.0),
                _ => (1, 1, 2.0),
            };
            let threat = u64::from(band.count.min(12)) * menace;
            weight += threat;
            if self.rng.below(1200) < threat * (110 - skill) {
                self.director.report(self.rng.below(players), Report::Hurt(damage))?;
            }
            while shots > 0 && band.count > 0 {
                shots -= 1;
                if self.rng.below(400 * toughness) < 20 + skill {
                    band.count -= 1;
                    let distance = 1 + self.rng.below(12);
                    self.director.report(self.rng.below(players), Report::Kill(distance as f32))?;
                    self.director.report_gone(band.role, &band.kind, band.area, 1)?;
                }
            }
        }
        self.bands.retain(|band| band.count > 0);
        (0..players).try_for_each(|player| {
            self.director.report(player, Report::Engaged(player < weight))
        })?;
        Ok(weight)
    }

    fn obey(&mut self, arrivals: &mut Vec<Arrival>) {
        let map = self.director.map();
        for spawn in self.director.spawns().filter(|spawn| spawn.role != Role::Cache) {
            let (role, area, mut count) = (spawn.role, spawn.area, spawn.count);
            if spawn.despawn {
                let is_meant = |band: &&mut Band| {
                    (band.role, &*band.kind, band.area) == (role, spawn.kind, area)
                };
                for band in self.bands.iter_mut().filter(is_meant) {
                    let removed = count.min(band.count);
                    (band.count, count) = (band.count - removed, count - removed);
                }
                continue;
            }
            let flow = map.position(area).map_or(0, |area| map.flow_of(area));
            let attacks_at =
                matches!(role, Role::Mob | Role::Special).then_some(self.now + 6 * SECOND);
            self.bands.push(Band { role, kind: spawn.kind.into(), area, flow, count, attacks_at });
            if role != Role::Wanderer {
                arrivals.push(Arrival {
                    time: self.now,
                    role,
                    kind: spawn.kind.into(),
                    count,
                    side: spawn.side,
                });
            }
        }
    }

    fn sample(&self) -> Sample {
        let mut alive = [0u32; 4];
        for band in &self.bands {
            alive[band.role as usize] = alive[band.role as usize].saturating_add(band.count);
        }
        let director = &self.director;
        Sample {
            phase: director.phase(),
            intensity: director.intensity(),
            progress: director.progress(),
            alive,
        }
    }
}
