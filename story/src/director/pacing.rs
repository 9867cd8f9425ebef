//! Each player's intensity, and the phases that the highest of them drives.

use super::rng::{Rng, Timer};
use super::tuning::{FULL, ONE, Tuning};
use sayso::Time;
use sayso::wire::{wire_enum, wire_struct};

/// Intensity is kept this much finer than it is tuned, so that the shortest frame still decays it.
const FINE: u64 = 1 << 20;

/// Where the director is in its cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Every threat, until the team's intensity peaks.
    BuildUp = 0,
    /// Every threat, for a few seconds more.
    SustainPeak = 1,
    /// No new threat but bosses, until the fight is over.
    PeakFade = 2,
    /// No new threat but bosses, for a while or until the team has moved on.
    Relax = 3,
}

wire_enum!(Phase { 0 => BuildUp, 1 => SustainPeak, 2 => PeakFade, 3 => Relax, });

impl Phase {
    /// All four, in the order they come.
    pub const ALL: [Self; 4] = [Self::BuildUp, Self::SustainPeak, Self::PeakFade, Self::Relax];

    /// The word that the fact `director.phase` holds.
    pub fn name(self) -> &'static str {
        ["BuildUp", "SustainPeak", "PeakFade", "Relax"][self as usize]
    }

    pub(crate) fn is_threatening(self) -> bool {
        matches!(self, Self::BuildUp | Self::SustainPeak)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Player {
    pub id: u64,
    pub area: u32,
    pub engaged: bool,
    intensity: u64,
    combat_left: Time,
}

wire_struct!(Player { id, area, engaged, intensity, combat_left });

impl Player {
    pub fn new(id: u64, area: u32) -> Self {
        Self { id, area, engaged: false, intensity: 0, combat_left: 0 }
    }

    /// In thousandths.
    pub fn intensity(&self) -> u64 {
        (self.intensity / FINE).min(FULL)
    }

    pub fn in_combat(&self) -> bool {
        self.engaged || self.combat_left > 0
    }

    pub fn excite(&mut self, rise: u64, tuning: &Tuning) {
        if rise > 0 {
            self.intensity = self.intensity.saturating_add(rise.min(FULL) * FINE).min(FULL * FINE);
            self.combat_left = tuning.combat;
        }
    }

    pub fn see_kill(&mut self, distance: u64, tuning: &Tuning) {
        // Inverse to distance, from the whole rise within a tenth of the reach.
        let arms_length = (tuning.kill_reach / 10).max(1);
        if distance <= tuning.kill_reach {
            self.excite(tuning.kill * arms_length / distance.max(arms_length), tuning);
        }
    }

    pub fn take_damage(&mut self, damage: u64, tuning: &Tuning) {
        self.excite(damage * tuning.damage / ONE, tuning);
    }

    pub fn calm(&mut self, step: Time, tuning: &Tuning) {
        let quiet = if self.engaged { 0 } else { step.saturating_sub(self.combat_left) };
        self.combat_left = self.combat_left.saturating_sub(step);
        let fall = u128::from(quiet.min(tuning.decay)) * u128::from(FULL * FINE)
            / u128::from(tuning.decay);
        self.intensity = self.intensity.saturating_sub(fall as u64);
    }
}

#[derive(Clone, Debug)]
pub(super) struct Pacing {
    pub phase: Phase,
    timer: Timer,
    /// How far the team had come when Relax began.
    relaxed_at: u64,
    rng: Rng,
}

wire_struct!(Pacing { phase, timer, relaxed_at, rng });

impl Pacing {
    pub fn new(seed: u64) -> Self {
        let rng = Rng::new(seed, "pacing", "");
        Self { phase: Phase::BuildUp, timer: Timer::default(), relaxed_at: 0, rng }
    }

    /// Moves on by one phase at most, so that the game sees each.
    pub fn advance(&mut self, step: Time, team: &mut [Player], furthest: u64, tuning: &Tuning) {
        let at_peak = |team: &[Player]| team.iter().any(|player| player.intensity() >= tuning.peak);
        let peaked = at_peak(team);
        team.iter_mut().for_each(|player| player.calm(step, tuning));
        let moved_on = furthest.saturating_sub(self.relaxed_at) >= tuning.relax_distance;
        self.phase = match self.phase {
            Phase::BuildUp if peaked => {
                self.timer = Timer::new(tuning.sustain, &mut self.rng);
                Phase::SustainPeak
            }
            Phase::SustainPeak if self.timer.run(step, tuning.sustain) => Phase::PeakFade,
            Phase::PeakFade if !at_peak(team) && !team.iter().any(Player::in_combat) => {
                self.timer = Timer::new(tuning.relax, &mut self.rng);
                self.relaxed_at = furthest;
                Phase::Relax
            }
            Phase::Relax if self.timer.run(step, tuning.relax) || moved_on => Phase::BuildUp,
            phase => phase,
        };
    }
}
