//! Which line a rule says. A group is a shuffle bag: each line once in a round, in weighted random order.

use super::beat_speaker;
use crate::draw::{Dice, Purpose};
use crate::error::Error;
use crate::marks::{Mark, Marks};
use crate::mounts::{Mounts, Spot};
use crate::state::{Context, State};
use core::cell::Cell;
use sayso_kernel::format::{
    Group, GroupFlags, LineFlags, LineOptions, MAX_GROUP_DEPTH, NONE, RuleFlags,
};

/// How many lines of groups within groups one pick may look at. Groups of different databases can
/// form cycles that no compiler saw; what lies past this limit counts as exhausted.
const INNER_LINES: u32 = 1 << 16;

/// One line taken from one group.
#[derive(Clone, Copy, Debug, Default)]
struct Step {
    group: Spot,
    line: Spot,
    /// Its turn in the round: 1 opens a round. 0 if the group keeps no count.
    turn: u32,
}

/// The lines that lead, through groups within groups, to the one that is spoken.
#[derive(Default)]
pub(crate) struct Pick {
    steps: [Step; MAX_GROUP_DEPTH + 1],
    len: usize,
}

impl Pick {
    /// One line, outside any round: a beat's.
    pub fn of_line(line: Spot) -> Self {
        let mut pick = Self { len: 1, ..Self::default() };
        pick.steps[0].line = line;
        pick
    }

    /// The line that is spoken.
    #[inline]
    pub fn line(&self) -> Spot {
        self.steps[self.len.saturating_sub(1)].line
    }

    /// The line that is spoken, then those that led to it, nearest first.
    #[inline]
    pub fn inside_out(&self) -> impl Iterator<Item = Spot> + Clone {
        self.steps[..self.len].iter().rev().map(|step| step.line)
    }

    #[inline]
    fn counted_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps[..self.len].iter().filter(|step| step.turn > 0)
    }

    /// Checks that there is room to [mark its lines as used](Pick::mark_used).
    #[inline]
    pub fn check_room(&self, mounts: &Mounts, marks: &Marks) -> Result<(), Error> {
        marks.check_room_for_lines(self.len).or_else(|_| {
            let is_used = |line| marks.turn_of(mounts.line(line).id.get()).is_some();
            let frees_one =
                |step: &Step| step.turn == 1 && mounts.lines_of(step.group).any(is_used);
            marks.check_room_for_lines(self.counted_steps().filter(|step| !frees_one(step)).count())
        })
    }

    #[inline]
    pub fn mark_used(&self, mounts: &Mounts, marks: &mut Marks) {
        for step in self.counted_steps() {
            if step.turn == 1 {
                mounts
                    .lines_of(step.group)
                    .for_each(|line| marks.free_line(mounts.line(line).id.get()));
            }
            marks.use_line(mounts.line(step.line).id.get(), step.turn);
        }
    }
}

/// The line that the rule says, or `None` for silence.
#[inline(always)]
pub(crate) fn pick(context: &Context<'_>, rule: Spot) -> Option<Pick> {
    // Rules that lost must not cost the winner its line.
    context.reset_budget();
    let (mounts, picker) = (&context.state.mounts, Picker::new(context));
    if mounts.is_beat(rule) {
        let first = mounts.beat_lines(rule).next()?;
        return beat_speaker(context, first).map(|_| Pick::of_line(first));
    }
    let mut groups = mounts.groups_of(rule);
    let mut group = if groups.len() == 1 {
        mounts.bind_group(groups.next()?)?
    } else {
        let repeats = u64::from(mounts.rule(rule).flags.has(RuleFlags::REPEATS_GROUP));
        let left = (0..).zip(groups).filter_map(|(at, it)| Some((at, picker.unexhausted(it, 0)?)));
        let draw = |&(at, group): &(u64, Spot)| {
            let listing = mounts.group(group).id.get().wrapping_add(at * repeats);
            context.dice.bits(Purpose::Group, listing)
        };
        left.max_by_key(draw)?.1
    };
    let mut pick = Pick::default();
    loop {
        let step = picker.step(group, pick.len)?;
        *pick.steps.get_mut(pick.len)? = step;
        pick.len += 1;
        match mounts.line_details(step.line).group {
            NONE => return Some(pick),
            position => group = mounts.bind_group(Spot { position, ..step.line })?,
        }
    }
}

/// Whether the rule has groups, and all of them are exhausted for this speaker.
#[inline]
pub(super) fn is_exhausted(context: &Context<'_>, rule: Spot) -> bool {
    let (picker, mut groups) = (Picker::new(context), context.state.mounts.groups_of(rule));
    let verdict = |group| match picker.unexhausted(group, 0) {
        Some(_) => Some(false),
        None => (!context.spend(1)).then_some(true),
    };
    groups.len() > 0 && groups.find_map(verdict).unwrap_or(true)
}

/// Weighted reservoir sampling: picks among candidates that are offered one at a time.
#[derive(Default)]
struct Reservoir {
    first: Option<u32>,
    weighted: Option<u32>,
    total_weight: u64,
    weightless: Option<u32>,
    weightless_count: u64,
    last: Option<u32>,
}

impl Reservoir {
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

fn has_one_round(flags: GroupFlags) -> bool {
    flags.has(GroupFlags::NO_REPEAT) && !repeats_freely(flags)
}

fn repeats_freely(flags: GroupFlags) -> bool {
    flags.has(GroupFlags::PERMIT_REPEATS) && !flags.has(GroupFlags::SEQUENTIAL)
}

struct Picker<'a> {
    context: &'a Context<'a>,
    mounts: &'a Mounts,
    marks: &'a Marks,
    inner_lines_left: Cell<u32>,
}

impl<'a> Picker<'a> {
    #[inline]
    fn new(context: &'a Context<'a>) -> Self {
        let State { mounts, marks, .. } = context.state;
        Self { context, mounts, marks, inner_lines_left: Cell::new(INNER_LINES) }
    }

    #[inline]
    fn turn_of(&self, line: Spot) -> Option<u32> {
        self.marks.turn_of(self.mounts.line(line).id.get())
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
        self.mounts.lines_of(spot).take_while(|_| self.may_look(depth)).any(is_left).then_some(spot)
    }

    /// Whether one more line may be looked at.
    fn may_look(&self, depth: usize) -> bool {
        let left = self.inner_lines_left.get().checked_sub(u32::from(depth > 0));
        self.inner_lines_left.set(left.unwrap_or(0));
        left.is_some() && self.context.spend(1)
    }

    #[inline]
    fn is_barred(&self, group: &Group, line: Spot, depth: usize) -> bool {
        group.flags.has(GroupFlags::MAY_BAR) && self.is_barred_for_speaker(line, depth)
    }

    fn is_barred_for_speaker(&self, spot: Spot, depth: usize) -> bool {
        let line = self.mounts.line(spot);
        let said = Mark::Said { line: line.id.get(), speaker: self.context.speaker_id() };
        if self.mounts.line_options(spot).flags.has(LineFlags::ONCE_EACH)
            && self.marks.get(said).is_some()
        {
            return true;
        }
        let position = self.mounts.line_details(spot).group;
        position != NONE && self.unexhausted(Spot { position, ..spot }, depth + 1).is_none()
    }

    #[inline]
    fn step(&self, spot: Spot, depth: usize) -> Option<Step> {
        let group = self.mounts.group(spot);
        let (line, turn) = if group.flags.has(GroupFlags::SEQUENTIAL) {
            self.next_in_sequence(group, spot, depth)?
        } else {
            self.draw(group, spot, depth)?
        };
        Some(Step { group: spot, line, turn })
    }

    fn next_in_sequence(&self, group: &Group, spot: Spot, depth: usize) -> Option<(Spot, u32)> {
        let lines = self.mounts.lines_of(spot);
        let (turn, latest) = lines
            .clone()
            .filter_map(|line| Some((self.turn_of(line)?, line.position)))
            .max()
            .unzip();
        let (one_round, next_turn) =
            (has_one_round(group.flags), turn.unwrap_or(0).saturating_add(1));
        let is_left = |&line: &Spot| {
            !(one_round && self.turn_of(line).is_some() || self.is_barred(group, line, depth))
        };
        match lines.clone().filter(|line| Some(line.position) > latest).find(is_left) {
            Some(line) => Some((line, next_turn)),
            None => Some((lines.into_iter().find(is_left)?, if one_round { next_turn } else { 1 })),
        }
    }

    #[inline]
    fn draw(&self, group: &Group, spot: Spot, depth: usize) -> Option<(Spot, u32)> {
        let (is_ordered, one_round) = (!repeats_freely(group.flags), has_one_round(group.flags));
        let is_counted = is_ordered && (one_round || group.lines.len > 1);
        let offer = |reservoir: &mut Reservoir, line: Spot| {
            let (id, options) = (self.mounts.line(line).id.get(), self.mounts.line_options(line));
            let takes_part = options.odds >= 100
                || self.context.dice.below(Purpose::Odds, id, 100) < options.odds.into();
            if takes_part && !self.is_barred(group, line, depth) {
                reservoir.offer(line.position, id, options, is_ordered, self.context.dice);
            }
        };
        let at = |position| Spot { position, ..spot };

        let (mut reservoir, mut latest) = (Reservoir::default(), None);
        for line in self.mounts.lines_of(spot) {
            match if is_counted { self.turn_of(line) } else { None } {
                Some(turn) => latest = latest.max(Some((turn, line.position))),
                None => offer(&mut reservoir, line),
            }
        }
        if let Some(position) = reservoir.choice() {
            let turn =
                if is_counted { latest.map_or(1, |(turn, _)| turn.saturating_add(1)) } else { 0 };
            return Some((at(position), turn));
        }

        // A new round opens with the line that closed the last only if it comes first, or must.
        let closer = at(latest.filter(|_| !one_round)?.1);
        let comes_first = self.mounts.line_options(closer).flags.has(LineFlags::FIRST);
        self.mounts
            .lines_of(spot)
            .filter(|&line| line != closer || comes_first)
            .for_each(|line| offer(&mut reservoir, line));
        if reservoir.choice().is_none() {
            offer(&mut reservoir, closer);
        }
        Some((at(reservoir.choice()?), 1))
    }
}
