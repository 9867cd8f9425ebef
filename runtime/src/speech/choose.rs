//! Which rule answers.

use crate::draw::{Dice, Purpose};
use crate::mounts::Spot;
use crate::state::Mark;
use crate::{Moment, Score, Scratch, Time, Word};
use sayso_kernel::format::{RuleFlags, TestFlags, TestKind};

/// Why a rule that matches steps aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Spent,
    CoolingUntil(Time),
    Exhausted,
    Chance,
    FailedTest(Word),
    UnknownTest(Word),
}

impl Moment<'_> {
    /// The speaker's lasting id, and its dice. Bare matches never come here.
    #[inline]
    pub(crate) fn drawer(&self) -> (u64, Dice) {
        (self.character.map_or(0, |character| character.id), self.dice.unwrap_or_default())
    }

    /// When the speaker may speak of the concept again, if it may not now.
    #[inline]
    pub(crate) fn quiet_until(&self) -> Option<Time> {
        let state = &self.engine.state;
        state
            .marks
            .held_until(Mark::Quiet { concept: self.concept?, speaker: self.drawer().0 }, state.now)
    }

    /// The best rule that nothing stands in the way of. Of those that tie, each draws a lot.
    #[inline]
    pub(crate) fn winner(&self, scratch: &mut Scratch) -> Option<(Spot, Score)> {
        if self.quiet_until().is_some() {
            return None;
        }
        let mut best = None;
        self.engine.search(scratch, self.own_layers(), self.concept, |spot, score| {
            let is_accepted = self.obstacle(spot).is_none();
            if is_accepted && best.is_none_or(|best| self.beats((spot, score), best)) {
                best = Some((spot, score));
            }
            is_accepted
        });
        best
    }

    /// A rule of a later database beats one with the same identity in an earlier.
    #[inline]
    pub(crate) fn beats(
        &self,
        (spot, score): (Spot, Score),
        (other, other_score): (Spot, Score),
    ) -> bool {
        let lot = |spot: Spot| {
            (self.drawer().1.bits(Purpose::Tie, self.engine.mounts.rule(spot).id.get()), spot.mount)
        };
        score > other_score || score == other_score && lot(spot) > lot(other)
    }

    /// The game's tests come last, since they are the dearest.
    #[inline]
    pub(crate) fn obstacle(&self, spot: Spot) -> Option<Obstacle> {
        let (mounts, state) = (&self.engine.mounts, &self.engine.state);
        let (record, options) = (mounts.rule(spot), mounts.rule_options(spot));
        let (rule, (speaker, dice)) = (record.id.get(), self.drawer());
        let holds = |flag, mark| record.flags.has(flag) && state.marks.get(mark).is_some();

        if holds(RuleFlags::ONCE, Mark::Spent { rule })
            || holds(RuleFlags::ONCE_EACH, Mark::SpentFor { rule, speaker })
        {
            return Some(Obstacle::Spent);
        }
        if options.cooldown.get() > 0
            && let Some(until) =
                state.marks.held_until(cooling_mark(record.flags, rule, speaker), state.now)
        {
            return Some(Obstacle::CoolingUntil(until));
        }
        if options.miss_chance > 0
            && dice.below(Purpose::Chance, rule, 1_000_000) < options.miss_chance.into()
        {
            return Some(Obstacle::Chance);
        }
        if self.is_exhausted(spot) {
            return Some(Obstacle::Exhausted);
        }
        match record.flags.has(RuleFlags::ASKS_GAME) {
            true if self.spend(record.criteria.len) => self.ask_game(spot),
            true => Some(Obstacle::Exhausted),
            false => None,
        }
    }

    fn ask_game(&self, spot: Spot) -> Option<Obstacle> {
        let mounted = self.engine.mounts.at(spot);
        let rules = &mounted.tables().rules;
        let criteria = self.engine.mounts.rule(spot).criteria.of(rules.lists).iter();
        let tests = criteria.map(|&position| &rules.criteria[position as usize]);
        tests.filter(|test| test.kind == TestKind::GAME).find_map(|test| {
            let name = mounted.matcher.word(test.key);
            match self.engine.ask_test(name, self) {
                None => Some(Obstacle::UnknownTest(name)),
                Some(answer) => (answer == test.flags.has(TestFlags::NEGATED))
                    .then_some(Obstacle::FailedTest(name)),
            }
        })
    }
}

pub(super) fn cooling_mark(flags: RuleFlags, rule: u64, speaker: u64) -> Mark {
    if flags.has(RuleFlags::COOLDOWN_EACH) {
        Mark::CoolingFor { rule, speaker }
    } else {
        Mark::Cooling { rule }
    }
}
