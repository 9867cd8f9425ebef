//! Which line a rule says. A group deals its lines like a deck of cards.

use crate::Moment;
use crate::draw::{Dice, Purpose};
use crate::mounts::{Mounts, Spot};
use crate::state::{Mark, Marks};
use core::cell::Cell;
use sayso_kernel::format::{
    Group, GroupFlags, LineFlags, LineOptions, MAX_GROUP_DEPTH, NONE, RuleFlags,
};

/// How many lines of groups within groups one pick may look at. Groups of different databases can
/// form cycles that no compiler saw; what lies past this limit counts as exhausted.
const INNER_LINES: u32 = 1 << 16;

/// One line dealt from one group.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deal {
    pub group: Spot,
    pub line: Spot,
    /// Its turn in the round: 1 opens a round. 0 if the group keeps no count.
    pub turn: u32,
}

/// The lines that lead to the one that is spoken, which is the last.
#[derive(Default)]
pub(crate) struct Pick {
    deals: [Deal; MAX_GROUP_DEPTH + 1],
    len: usize,
}

impl Pick {
    /// One line, outside any round: a beat's.
    pub fn of_line(line: Spot) -> Self {
        let mut pick = Self { len: 1, ..Self::default() };
        pick.deals[0].line = line;
        pick
    }

    #[inline]
    pub fn deals(&self) -> &[Deal] {
        &self.deals[..self.len]
    }

    #[inline]
    pub fn line(&self) -> Spot {
        self.deals[self.len.saturating_sub(1)].line
    }
}

/// Picks among candidates that are offered one at a time.
#[derive(Default)]
struct Hand {
    first: Option<u32>,
    weighted: Option<u32>,
    total_weight: u64,
    weightless: Option<u32>,
    weightless_count: u64,
    last: Option<u32>,
}

impl Hand {
    /// Each candidate takes the place of the one held, with its share of the weight so far.
    #[inline]
    fn offer(
        &mut self,
        position: u32,
        id: u64,
        options: &LineOptions,
        is_ordered: bool,
        dice: Dice,
    ) {
        let weight = options.weight.get();
        if is_ordered && options.flags.has(LineFlags::FIRST) {
            self.first.get_or_insert(position);
        } else if is_ordered && options.flags.has(LineFlags::LAST) {
            self.last.get_or_insert(position);
        } else if weight > 0 {
            self.total_weight = self.total_weight.saturating_add(weight);
            let is_taken = dice.below(Purpose::Line, id, self.total_weight) < weight;
            self.weighted = if is_taken { Some(position) } else { self.weighted };
        } else {
            self.weightless_count += 1;
            if dice.below(Purpose::Line, id, self.weightless_count) == 0 {
                self.weightless = Some(position);
            }
        }
    }

    fn choice(&self) -> Option<u32> {
        self.first.or(self.weighted).or(self.weightless).or(self.last)
    }
}

struct Dealer<'a> {
    moment: &'a Moment<'a>,
    mounts: &'a Mounts,
    marks: &'a Marks,
    speaker: u64,
    dice: Dice,
    inner_lines_left: Cell<u32>,
}

fn lines_of(group: &Group, spot: Spot) -> impl Iterator<Item = Spot> + Clone + use<> {
    group.lines.range().map(move |position| Spot { position: position as u32, ..spot })
}

fn has_one_round(flags: GroupFlags) -> bool {
    flags.has(GroupFlags::NO_REPEAT) && !repeats_freely(flags)
}

fn repeats_freely(flags: GroupFlags) -> bool {
    flags.has(GroupFlags::PERMIT_REPEATS) && !flags.has(GroupFlags::SEQUENTIAL)
}

impl Dealer<'_> {
    #[inline]
    fn turn_of(&self, line: Spot) -> Option<u32> {
        self.marks.used.get(&self.mounts.line(line).id.get()).copied()
    }

    /// `group` as a rule or line names it, if it can still give a line or a deliberate silence.
    #[inline]
    fn unexhausted(&self, group: Spot, depth: usize) -> Option<Spot> {
        let spot = self.mounts.bind_group(group).filter(|_| depth <= MAX_GROUP_DEPTH)?;
        let group = self.mounts.group(spot);
        let one_round = has_one_round(group.flags);
        if group.lines.len == 0 || !one_round && !group.flags.has(GroupFlags::MAY_BAR) {
            return Some(spot);
        }
        let is_left = |line| {
            !(one_round && self.turn_of(line).is_some() || self.is_barred(group, line, depth))
        };
        lines_of(group, spot).take_while(|_| self.may_look(depth)).any(is_left).then_some(spot)
    }

    /// Whether one more line may be looked at.
    fn may_look(&self, depth: usize) -> bool {
        let left = self.inner_lines_left.get().checked_sub(u32::from(depth > 0));
        self.inner_lines_left.set(left.unwrap_or(0));
        left.is_some() && self.moment.spend(1)
    }

    #[inline]
    fn is_barred(&self, group: &Group, line: Spot, depth: usize) -> bool {
        group.flags.has(GroupFlags::MAY_BAR) && self.is_barred_for_speaker(line, depth)
    }

    fn is_barred_for_speaker(&self, spot: Spot, depth: usize) -> bool {
        let line = self.mounts.line(spot);
        let said = Mark::Said { line: line.id.get(), speaker: self.speaker };
        if self.mounts.line_options(spot).flags.has(LineFlags::ONCE_EACH)
            && self.marks.get(said).is_some()
        {
            return true;
        }
        let position = self.mounts.line_details(spot).group;
        position != NONE && self.unexhausted(Spot { position, ..spot }, depth + 1).is_none()
    }

    #[inline]
    fn deal(&self, spot: Spot, depth: usize) -> Option<Deal> {
        let group = self.mounts.group(spot);
        let (line, turn) = if group.flags.has(GroupFlags::SEQUENTIAL) {
            self.next_in_sequence(group, spot, depth)?
        } else {
            self.draw(group, spot, depth)?
        };
        Some(Deal { group: spot, line, turn })
    }

    fn next_in_sequence(&self, group: &Group, spot: Spot, depth: usize) -> Option<(Spot, u32)> {
        let lines = lines_of(group, spot);
        let (turn, dealt) = lines
            .clone()
            .filter_map(|line| Some((self.turn_of(line)?, line.position)))
            .max()
            .unzip();
        let (one_round, next_turn) =
            (has_one_round(group.flags), turn.unwrap_or(0).saturating_add(1));
        let is_left = |&line: &Spot| {
            !(one_round && self.turn_of(line).is_some() || self.is_barred(group, line, depth))
        };
        match lines.clone().filter(|line| Some(line.position) > dealt).find(is_left) {
            Some(line) => Some((line, next_turn)),
            None => Some((lines.into_iter().find(is_left)?, if one_round { next_turn } else { 1 })),
        }
    }

    #[inline]
    fn draw(&self, group: &Group, spot: Spot, depth: usize) -> Option<(Spot, u32)> {
        let (is_ordered, one_round) = (!repeats_freely(group.flags), has_one_round(group.flags));
        let is_counted = is_ordered && (one_round || group.lines.len > 1);
        let offer = |hand: &mut Hand, line: Spot| {
            let (id, options) = (self.mounts.line(line).id.get(), self.mounts.line_options(line));
            let takes_part = options.odds >= 100
                || self.dice.below(Purpose::Odds, id, 100) < options.odds.into();
            if takes_part && !self.is_barred(group, line, depth) {
                hand.offer(line.position, id, options, is_ordered, self.dice);
            }
        };
        let at = |position| Spot { position, ..spot };

        let (mut hand, mut latest) = (Hand::default(), None);
        for line in lines_of(group, spot) {
            match if is_counted { self.turn_of(line) } else { None } {
                Some(turn) => latest = latest.max(Some((turn, line.position))),
                None => offer(&mut hand, line),
            }
        }
        if let Some(position) = hand.choice() {
            let turn =
                if is_counted { latest.map_or(1, |(turn, _)| turn.saturating_add(1)) } else { 0 };
            return Some((at(position), turn));
        }

        // A new round opens with the line that closed the last only if it comes first, or must.
        let closer = at(latest.filter(|_| !one_round)?.1);
        let comes_first = self.mounts.line_options(closer).flags.has(LineFlags::FIRST);
        lines_of(group, spot)
            .filter(|&line| line != closer || comes_first)
            .for_each(|line| offer(&mut hand, line));
        if hand.choice().is_none() {
            offer(&mut hand, closer);
        }
        Some((at(hand.choice()?), 1))
    }
}

impl Moment<'_> {
    #[inline]
    fn dealer(&self) -> Dealer<'_> {
        let (speaker, dice) = self.drawer();
        let (mounts, marks) = (&self.engine.mounts, &self.engine.state.marks);
        Dealer {
            moment: self,
            mounts,
            marks,
            speaker,
            dice,
            inner_lines_left: Cell::new(INNER_LINES),
        }
    }

    #[inline]
    fn groups_of(&self, rule: Spot) -> impl ExactSizeIterator<Item = Spot> {
        let lists = self.engine.mounts.at(rule).tables().rules.lists;
        self.engine
            .mounts
            .rule(rule)
            .groups
            .of(lists)
            .iter()
            .map(move |&position| Spot { position, ..rule })
    }

    /// Whether the rule has groups, and all of them are exhausted for this speaker.
    #[inline]
    pub(crate) fn is_exhausted(&self, rule: Spot) -> bool {
        let (dealer, groups) = (self.dealer(), self.groups_of(rule));
        let verdict = |group| match dealer.unexhausted(group, 0) {
            Some(_) => Some(false),
            None => (!self.spend(1)).then_some(true),
        };
        groups.len() > 0 && groups.into_iter().find_map(verdict).unwrap_or(true)
    }

    /// The line that the rule says, or `None` for silence.
    #[inline(always)]
    pub(crate) fn pick(&self, rule: Spot) -> Option<Pick> {
        // Rules that lost must not cost the winner its line.
        self.restore_spare_steps();
        let (mounts, dealer) = (&self.engine.mounts, self.dealer());
        if mounts.rule(rule).flags.has(RuleFlags::BEAT) {
            let first = mounts.beat_lines(rule).next()?;
            return self.voice_of(first).map(|_| Pick::of_line(first));
        }
        let mut groups = self.groups_of(rule);
        let mut group = if groups.len() == 1 {
            mounts.bind_group(groups.next()?)?
        } else {
            let left = groups.filter_map(|group| dealer.unexhausted(group, 0));
            left.max_by_key(|&group| {
                dealer.dice.bits(Purpose::Group, mounts.group(group).id.get())
            })?
        };
        let mut pick = Pick::default();
        loop {
            let deal = dealer.deal(group, pick.len)?;
            *pick.deals.get_mut(pick.len)? = deal;
            pick.len += 1;
            match mounts.line_details(deal.line).group {
                NONE => return Some(pick),
                position => group = mounts.bind_group(Spot { position, ..deal.line })?,
            }
        }
    }
}

impl Marks {
    /// How many more lines will count as used once `pick` is spoken.
    #[inline]
    pub(crate) fn lines_added_by(&self, mounts: &Mounts, pick: &Pick) -> usize {
        let is_used = |line| self.used.contains_key(&mounts.line(line).id.get());
        let frees_one = |deal: &Deal| {
            deal.turn == 1 && lines_of(mounts.group(deal.group), deal.group).any(is_used)
        };
        pick.deals().iter().filter(|deal| deal.turn > 0 && !frees_one(deal)).count()
    }

    #[inline]
    pub(crate) fn use_lines(&mut self, mounts: &Mounts, pick: &Pick) {
        for deal in pick.deals().iter().filter(|deal| deal.turn > 0) {
            if deal.turn == 1 {
                for line in lines_of(mounts.group(deal.group), deal.group) {
                    self.used.remove(&mounts.line(line).id.get());
                }
            }
            self.used.insert(mounts.line(deal.line).id.get(), deal.turn);
        }
    }
}
