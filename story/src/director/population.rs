//! Who is spawned, where and when: wanderers, mobs, specials, bosses and caches.

use super::dice::{Dice, Timer};
use super::ground::Ground;
use super::level::Map;
use super::tuning::{self, Approach, ONE, Tuning};
use super::{Director, Order, Role};
use crate::Error;
use crate::error::filled;
use crate::wire::wire_struct;
use alloc::{string::String, vec::Vec};
use sayso::Time;

/// One kind of wanderer.
#[derive(Clone, Debug)]
pub(super) struct Herd {
    pub kind: String,
    /// For each area.
    pub counts: Vec<Count>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Count {
    /// Not in the game, until their area is active.
    pub waiting: u32,
    pub alive: u32,
}

/// The state of a mob or special.
#[derive(Clone, Debug)]
pub(super) struct Clock {
    pub role: Role,
    pub kind: String,
    pub alive: u32,
    /// The area of the player whom the game wants it sent at.
    pub victim: Option<u32>,
    timer: Timer,
    since_last: Time,
    dice: Dice,
}

#[derive(Clone, Debug)]
pub(super) struct Deck {
    /// The flow distance at which the next card is played.
    next: u64,
    /// The cards played since the last shuffle.
    pub played: Vec<String>,
    pub last_boss: String,
    last_was_blank: bool,
    dice: Dice,
}

wire_struct!(Herd: kind, counts);
wire_struct!(Count: waiting, alive);
wire_struct!(Clock: role, kind, alive, victim, timer, since_last, dice);
wire_struct!(Deck: next, played, last_boss, last_was_blank, dice);

impl Herd {
    /// Scatters the level's share of wanderers over its areas.
    pub fn new(wanderers: &tuning::Wanderers, map: &Map, seed: u64) -> Result<Self, Error> {
        let mut dice = Dice::new(seed, "wanderers", &wanderers.kind);
        let mut counts = filled(map.len(), Count::default())?;
        let open: Vec<u32> = (0..map.len() as u32).filter(|&area| !map.area(area).safe).collect();
        let total =
            u128::from(map.length()) * u128::from(wanderers.density) / u128::from(100 * ONE * ONE);
        let (total, places) = (total.min(u32::MAX.into()) as u64, open.len().max(1) as u64);
        // Past a few for each area, they go in bunches, so the work is bounded by the level's size.
        let bunch = total.div_ceil(8 * places).max(1);
        for placed in (0..total).step_by(bunch as usize) {
            if let Some(&area) = open.get(dice.below(places) as usize) {
                counts[area as usize].waiting += bunch.min(total - placed) as u32;
            }
        }
        Ok(Self { kind: wanderers.kind.clone(), counts })
    }
}

impl Clock {
    pub fn new(wave: &tuning::Wave, seed: u64) -> Self {
        let mut dice = Dice::new(seed, wave.role.name(), &wave.kind);
        let timer = Timer::new(wave.every, &mut dice);
        Self {
            role: wave.role,
            kind: wave.kind.clone(),
            alive: 0,
            victim: None,
            timer,
            since_last: 0,
            dice,
        }
    }

    /// The area and size of the wave, if it comes now.
    fn run(
        &mut self,
        step: Time,
        threatening: bool,
        wave: &tuning::Wave,
        ground: &Ground,
    ) -> Option<(u32, u32)> {
        self.since_last = self.since_last.saturating_add(step);
        let is_running =
            threatening && (wave.role == Role::Mob || u64::from(self.alive) < wave.most);
        let is_due = is_running && self.timer.run(step, wave.every);
        if !(is_due || self.victim.is_some()) || !ground.has_room() {
            return None;
        }
        let area = match (self.victim.take(), wave.approach) {
            (Some(victim), _) => ground.find_spot_near(victim, &mut self.dice),
            (None, Approach::Behind) if self.dice.below(100) >= wave.behind => {
                ground.find_spot(Approach::Ahead, &mut self.dice)
            }
            (None, approach) => ground.find_spot(approach, &mut self.dice),
        }?;
        let range = wave.size.high - wave.size.low;
        let grown =
            (range * self.since_last.min(wave.growth)).checked_div(wave.growth).unwrap_or(range);
        let size = (wave.size.low + grown) as u32;
        (self.timer, self.since_last) = (Timer::new(wave.every, &mut self.dice), 0);
        self.alive = self.alive.saturating_add(size);
        Some((area, size))
    }
}

impl Deck {
    pub fn new(tuning: &Tuning, seed: u64) -> Self {
        let mut dice = Dice::new(seed, "bosses", "");
        let next = dice.within(tuning.boss_spacing);
        Self { next, played: Vec::new(), last_boss: String::new(), last_was_blank: false, dice }
    }
}

/// A [`Deck`]'s names as positions in the tuning's list, so that dealing allocates nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hand {
    pub played: u64,
    pub last_boss: Option<usize>,
}

impl Director {
    /// How many wanderers and members of mobs are in the game.
    fn crowd(&self) -> u64 {
        let mobs = self.state.clocks.iter().filter(|clock| clock.role == Role::Mob);
        self.wanderers_alive + mobs.map(|clock| u64::from(clock.alive)).sum::<u64>()
    }

    fn order(&mut self, role: Role, kind: usize, area: u32, count: u32) -> &mut Order {
        let side = self.ground.side(area);
        let at = self.orders.len();
        self.orders.push(Order { despawn: false, role, kind, area, count, side, spot: 0 });
        &mut self.orders[at]
    }

    fn recall_wanderers(&mut self, herd: usize, area: u32, most: u64) {
        let count = &mut self.state.herds[herd].counts[area as usize];
        let recalled = u64::from(count.alive).min(most) as u32;
        if recalled > 0 {
            (count.alive, count.waiting) =
                (count.alive - recalled, count.waiting.saturating_add(recalled));
            self.wanderers_alive -= u64::from(recalled);
            self.order(Role::Wanderer, herd, area, recalled).despawn = true;
        }
    }

    pub(super) fn recall_those_left_behind(&mut self) {
        // A new tuning may have shrunk the active set, so at first every area is looked at.
        let everywhere = core::mem::take(&mut self.is_fresh);
        for at in 0..if everywhere { self.ground.map.len() } else { self.ground.left.len() } {
            let area = if everywhere { at as u32 } else { self.ground.left[at] };
            if !self.ground.is_active(area) {
                (0..self.state.herds.len())
                    .for_each(|herd| self.recall_wanderers(herd, area, u64::MAX));
            }
        }
        self.ground.left.clear();
    }

    /// Takes unseen wanderers out, furthest first, until the crowd fits.
    fn thin_crowd(&mut self) {
        for at in (0..self.ground.active().len()).rev() {
            let area = self.ground.active()[at];
            if self.ground.is_hidden(area) {
                for herd in 0..self.state.herds.len() {
                    self.recall_wanderers(
                        herd,
                        area,
                        self.crowd().saturating_sub(self.tuning.crowd),
                    );
                }
            }
        }
    }

    pub(super) fn populate_wanderers(&mut self) {
        let mut room = self.tuning.crowd.saturating_sub(self.crowd());
        for herd in 0..self.state.herds.len() {
            let counts = &mut self.state.herds[herd].counts;
            self.ground.in_sight.iter().for_each(|&area| counts[area as usize].waiting = 0);
            for at in 0..self.ground.active().len() {
                let area = self.ground.active()[at];
                let count = &mut self.state.herds[herd].counts[area as usize];
                if !self.state.pacing.phase.is_threatening() || !self.ground.is_hidden(area) {
                    count.waiting = 0;
                }
                let spawned = u64::from(count.waiting).min(room) as u32;
                if spawned > 0 {
                    (count.waiting, count.alive) =
                        (count.waiting - spawned, count.alive.saturating_add(spawned));
                    self.wanderers_alive += u64::from(spawned);
                    room -= u64::from(spawned);
                    self.order(Role::Wanderer, herd, area, spawned);
                }
            }
        }
    }

    pub(super) fn populate_waves(&mut self, step: Time) {
        let threatening = self.state.pacing.phase.is_threatening();
        let mut due = [None; Tuning::KINDS];
        for ((clock, wave), due) in
            self.state.clocks.iter_mut().zip(&self.tuning.waves).zip(&mut due)
        {
            *due = clock
                .run(step, threatening, wave, &self.ground)
                .map(|(area, size)| (wave.role, area, size));
        }
        if due.iter().flatten().any(|wave| wave.0 == Role::Mob) {
            self.thin_crowd();
        }
        for (kind, wave) in due.into_iter().enumerate() {
            if let Some((role, area, size)) = wave {
                self.order(role, kind, area, size);
            }
        }
    }

    pub(super) fn populate_bosses(&mut self) {
        let (ground, deck) = (&self.ground, &mut self.state.deck);
        let Some(planned) = ground.map.along_route(deck.next) else { return };
        // A team that takes a side road still meets its boss.
        let is_due = ground.is_active(planned) || ground.front >= deck.next;
        if !is_due || self.tuning.bosses.is_empty() {
            return;
        }
        let spot = Some(planned).filter(|&area| ground.can_spawn_in(area));
        let Some(area) = spot.or_else(|| ground.find_spot(Approach::Ahead, &mut deck.dice)) else {
            return;
        };
        deck.next += deck.dice.within(self.tuning.boss_spacing);
        if let Some(boss) = self.deal() {
            self.order(Role::Boss, boss, area, 1);
        }
    }

    /// The next card, unless it is a blank. A blank between two of one boss does not excuse the
    /// repeat, if the deck has another.
    fn deal(&mut self) -> Option<usize> {
        let (cards, deck, hand) = (&self.tuning.bosses, &mut self.state.deck, &mut self.hand);
        if hand.played.count_ones() as usize >= cards.len() {
            hand.played = 0;
        }
        let is_only_boss = cards.iter().filter(|card| !card.is_empty()).count() == 1;
        let (played, last_boss, after_blank) = (hand.played, hand.last_boss, deck.last_was_blank);
        let is_repeat = move |card: usize| match cards[card].is_empty() {
            true => after_blank,
            false => last_boss == Some(card) && !(is_only_boss && after_blank),
        };
        let left = (0..cards.len()).filter(move |card| played >> card & 1 == 0);
        let card = deck.dice.pick(left.clone().filter(|&card| !is_repeat(card)));
        let card = card.or_else(|| deck.dice.pick(left))?;
        hand.played |= 1 << card;
        deck.last_was_blank = cards[card].is_empty();
        let boss = Some(card).filter(|_| !deck.last_was_blank);
        hand.last_boss = boss.or(last_boss);
        boss
    }

    /// Picks among the candidates by selection sampling, which needs no room of its own.
    pub(super) fn place_caches(&mut self) {
        for kind in 0..self.tuning.caches.len() {
            let caches = &self.tuning.caches[kind];
            let mut dice = Dice::new(self.state.seed, "caches", &caches.kind);
            let map = &self.ground.map;
            let candidates = map
                .level
                .caches
                .iter()
                .filter(|cache| cache.kind.eq_ignore_ascii_case(&caches.kind));
            let (mut wanted, mut left) =
                (dice.within(caches.count), candidates.clone().count() as u64);
            for (spot, area) in
                candidates.flat_map(|cache| Some((cache.spot, map.position(cache.area).ok()?)))
            {
                if dice.below(left) < wanted {
                    wanted -= 1;
                    let side = self.ground.side(area);
                    self.orders.push(Order {
                        despawn: false,
                        role: Role::Cache,
                        kind,
                        area,
                        count: 1,
                        side,
                        spot,
                    });
                }
                left -= 1;
            }
        }
    }
}
