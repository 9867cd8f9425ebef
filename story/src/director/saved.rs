//! The director's state as it is saved. Kinds go by name, so it fits a tuning that has changed.

use super::ground::Ground;
use super::level::{Level, Map};
use super::pacing::{Pacing, Player};
use super::population::{Clock, Deck, Hand, Herd};
use super::tuning::Tuning;
use super::{Director, Role};
use crate::Error;
use crate::error::reserved;
use crate::wire::wire_struct;
use alloc::{string::String, vec::Vec};
use sayso_kernel::OpenError;

/// All that cannot be worked out again from the level and the tuning.
#[derive(Clone, Debug)]
pub(super) struct State {
    pub seed: u64,
    pub team: Vec<Player>,
    /// Where the team was at the last update, which is what the active set is centred on.
    pub surveyed: Vec<Player>,
    pub pacing: Pacing,
    pub furthest: u64,
    pub herds: Vec<Herd>,
    pub clocks: Vec<Clock>,
    pub deck: Deck,
    pub caches_placed: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Saved {
    level: Level,
    in_sight: Vec<u32>,
    state: State,
}

wire_struct!(State: seed, team, surveyed, pacing, furthest, herds, clocks, deck, caches_placed);
wire_struct!(Saved: level, in_sight, state);

impl State {
    fn fits(&self, map: &Map) -> bool {
        let players = self.team.iter().chain(&self.surveyed).map(|player| player.area);
        let mut areas = players.chain(self.clocks.iter().flat_map(|clock| clock.victim));
        (1..=Director::MAX_PLAYERS).contains(&self.team.len())
            && self.surveyed.len() <= Director::MAX_PLAYERS
            && self.herds.len().max(self.clocks.len()).max(self.deck.played.len()) <= Tuning::KINDS
            && self.herds.iter().all(|herd| herd.counts.len() == map.len())
            && self.furthest <= map.flow.iter().copied().max().unwrap_or(0)
            && areas.all(|area| (area as usize) < map.len())
    }

    /// Puts the kinds in the tuning's order, starts the new ones, and names those that are gone.
    fn retune(&mut self, tuning: &Tuning, map: &Map) -> Result<Vec<(Role, String)>, Error> {
        let (mut herds, mut clocks) =
            (core::mem::take(&mut self.herds), core::mem::take(&mut self.clocks));
        for wanderers in &tuning.wanderers {
            let known =
                herds.iter().position(|herd| herd.kind.eq_ignore_ascii_case(&wanderers.kind));
            self.herds.push(
                known.map_or_else(
                    || Herd::new(wanderers, map, self.seed),
                    |at| Ok(herds.remove(at)),
                )?,
            );
        }
        for wave in &tuning.waves {
            let is_same = |clock: &Clock| {
                clock.role == wave.role && clock.kind.eq_ignore_ascii_case(&wave.kind)
            };
            let known = clocks.iter().position(is_same);
            self.clocks
                .push(known.map_or_else(|| Clock::new(wave, self.seed), |at| clocks.remove(at)));
        }
        let herds = herds.into_iter().map(|herd| (Role::Wanderer, herd.kind));
        Ok(herds.chain(clocks.into_iter().map(|clock| (clock.role, clock.kind))).collect())
    }
}

impl Hand {
    fn of(deck: &Deck, cards: &[String]) -> Self {
        let named =
            |name| (0..cards.len()).filter(move |&card| cards[card].eq_ignore_ascii_case(name));
        let played = deck.played.iter().fold(0, |played, name| {
            named(name)
                .find(|card| played >> card & 1 == 0)
                .map_or(played, |card| played | 1 << card)
        });
        Self { played, last_boss: named(&deck.last_boss).find(|&card| !cards[card].is_empty()) }
    }
}

impl Director {
    pub(crate) fn to_saved(&self) -> Saved {
        let (mut state, cards) = (self.state.clone(), &self.tuning.bosses);
        let played = (0..cards.len()).filter(|card| self.hand.played >> card & 1 == 1);
        state.deck.played = played.map(|card| cards[card].clone()).collect();
        state.deck.last_boss =
            self.hand.last_boss.map(|card| cards[card].clone()).unwrap_or_default();
        let in_sight = self.ground.in_sight.iter().map(|&area| self.ground.map.id(area)).collect();
        Saved { level: self.ground.map.level.clone(), in_sight, state }
    }

    /// Also gives the kinds that `tuning` no longer has.
    pub(crate) fn from_saved(
        saved: Saved,
        tuning: Tuning,
    ) -> Result<(Self, Vec<(Role, String)>), Error> {
        let damaged = || Error::from(OpenError::Damaged { part: "director" });
        let blame = |error| if matches!(error, Error::Runtime(_)) { error } else { damaged() };
        let map = Map::new(saved.level).map_err(blame)?;
        if !saved.state.fits(&map) {
            return Err(damaged());
        }
        let (mut director, gone) = Self::assemble(tuning, map, saved.state)?;
        director.ground.set_in_sight(&saved.in_sight).map_err(blame)?;
        Ok((director, gone))
    }

    pub(super) fn assemble(
        tuning: Tuning,
        map: Map,
        mut state: State,
    ) -> Result<(Self, Vec<(Role, String)>), Error> {
        let gone = state.retune(&tuning, &map)?;
        for players in [&mut state.team, &mut state.surveyed] {
            players.try_reserve_exact(Self::MAX_PLAYERS - players.len())?;
        }
        // In one update an area's wanderers are ordered in once and out once, at most.
        let most_orders =
            2 * map.len() * state.herds.len() + state.clocks.len() + 1 + map.level.caches.len();
        let mut ground = Ground::new(map)?;
        ground.survey(&state.surveyed, &tuning);
        let counts = state.herds.iter().flat_map(|herd| &herd.counts);
        let director = Self {
            wanderers_alive: counts.map(|count| u64::from(count.alive)).sum(),
            hand: Hand::of(&state.deck, &tuning.bosses),
            orders: reserved(most_orders)?,
            is_fresh: true,
            tuning,
            ground,
            state,
        };
        Ok((director, gone))
    }
}
