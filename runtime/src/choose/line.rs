//! Which line a rule says. A group is a shuffle bag: each line once in a round, in weighted random order.

use super::beat_speaker;
use crate::draw::{Dice, Purpose};
use crate::marks::{Mark, Marks};
use crate::mounts::{Line, Mounted, Mounts, Rule, Spot};
use crate::state::{Context, State};
use core::cell::Cell;
use core::hint::select_unpredictable;
use sayso_kernel::format::{
    self, Group, GroupFlags, LineFlags, LineOptions, MAX_GROUP_DEPTH, NONE, RuleFlags,
};

/// How many lines of groups within groups one pick may look at. Groups of different databases can
/// form cycles that no compiler saw; what lies past this limit counts as exhausted.
const INNER_LINES: u32 = 1 << 16;

/// One line taken from one group.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    group: Spot,
    pub line: Spot,
    /// Its turn in the round: 1 opens a round. 0 if the group keeps no count.
    turn: u32,
}

impl Step {
    #[inline(always)]
    pub fn is_counted(&self) -> bool {
        self.turn > 0
    }

    /// Whether marking it takes room, with none given back.
    pub fn needs_room(&self, mounts: &Mounts, marks: &Marks) -> bool {
        let is_used = |line: &format::Line| marks.turn_of(line.id.get()).is_some();
        self.turn != 1 || !Bag::new(mounts, self.group).lines.iter().any(is_used)
    }

    /// The step must be counted, and there must be room.
    #[inline]
    pub fn mark_used(&self, mounts: &Mounts, marks: &mut Marks) {
        if self.turn == 1 {
            Bag::new(mounts, self.group).lines.iter().for_each(|it| marks.free_line(it.id.get()));
        }
        marks.use_line(mounts.line(self.line).id.get(), self.turn);
    }
}

/// The line that is spoken.
#[derive(Clone, Copy)]
pub(crate) struct Pick<'a> {
    pub line: Line<'a>,
    pub step: Step,
    /// Other lines led to its group. That is rare, so [`Path`] finds them again.
    pub is_nested: bool,
}

impl<'a> Pick<'a> {
    /// One line, outside any round: a beat's.
    pub fn of_line(line: Line<'a>) -> Self {
        Self { line, step: Step { line: line.spot, ..Step::default() }, is_nested: false }
    }
}

/// The lines that lead, through groups within groups, to the one that is spoken.
#[derive(Default)]
pub(crate) struct Path {
    steps: [Step; MAX_GROUP_DEPTH + 1],
    len: usize,
}

impl Path {
    /// Outermost first.
    pub fn steps(&self) -> &[Step] {
        &self.steps[..self.len]
    }
}

/// The line that the rule says, or `None` for silence. `path` takes the lines that led to it.
#[inline(always)]
pub(super) fn pick<'a>(
    context: &Context<'a>,
    rule: Rule<'a>,
    mut path: Option<&mut Path>,
) -> Option<Pick<'a>> {
    // Rules that lost must not cost the winner its line.
    context.reset_budget();
    let (mounts, picker) = (&context.state.mounts, Picker::new(context));
    let mut group = match *rule.groups() {
        _ if rule.is_beat() => return first_of_beat(context, rule.spot),
        [only] => mounts.bind_group(rule.spot.beside(only))?,
        _ => picker.draw_group(rule)?,
    };
    for depth in 0..=MAX_GROUP_DEPTH {
        let bag = Bag::new(mounts, group);
        let (position, turn) = match bag.flags.has(GroupFlags::SEQUENTIAL) {
            true => picker.next_in_sequence(bag, depth)?,
            false => picker.draw(bag, depth)?,
        };
        let line = bag.line(position);
        let step = Step { group, line: line.spot, turn };
        if line.details.group == NONE {
            return Some(Pick { line, step, is_nested: depth > 0 });
        }
        if let Some(path) = &mut path {
            (path.steps[depth], path.len) = (step, depth + 1);
        }
        group = mounts.bind_group(group.beside(line.details.group))?;
    }
    None
}

#[inline(never)]
fn first_of_beat<'a>(context: &Context<'a>, rule: Spot) -> Option<Pick<'a>> {
    let first = context.state.mounts.beat_lines(rule).next()?;
    beat_speaker(context, first).map(|_| Pick::of_line(first))
}

/// Whether the rule has groups, and all of them are exhausted for this speaker.
#[inline(always)]
pub(super) fn is_exhausted(context: &Context<'_>, rule: Rule<'_>) -> bool {
    const MAY_RUN_OUT: GroupFlags =
        GroupFlags::any_of(&[GroupFlags::NO_REPEAT, GroupFlags::MAY_BAR, GroupFlags::IMPORTED]);
    let groups = rule.mounted.tables().lines.groups;
    rule.groups().first().is_some_and(|&first| groups[first as usize].flags.has(MAY_RUN_OUT))
        && are_exhausted(context, rule.spot, rule.groups())
}

#[inline(never)]
fn are_exhausted(context: &Context<'_>, rule: Spot, groups: &[u32]) -> bool {
    let picker = Picker::new(context);
    let verdict = |&group| match picker.unexhausted(rule.beside(group), 0) {
        Some(_) => Some(false),
        None => (!context.spend(1)).then_some(true),
    };
    groups.iter().find_map(verdict).unwrap_or(true)
}

/// Whether a rule that is exhausted would not be, if its lines had no conditions.
pub(crate) fn awaits_condition(context: &Context<'_>, rule: Spot) -> bool {
    let picker = Picker { heeds_conditions: false, ..Picker::new(context) };
    let mut groups = Rule::new(picker.mounts, rule).groups().iter();
    picker.mounts.list().iter().any(|it| !it.tables().extensions.conditions.is_empty())
        && groups.any(|&group| picker.unexhausted(rule.beside(group), 0).is_some())
}

/// A group that is bound, with its lines.
#[derive(Clone, Copy)]
struct Bag<'a> {
    mounted: &'a Mounted,
    /// Its first line.
    first: Spot,
    flags: GroupFlags,
    lines: &'a [format::Line],
}

impl<'a> Bag<'a> {
    #[inline(always)]
    fn new(mounts: &'a Mounts, spot: Spot) -> Self {
        let (mounted, &Group { flags, lines, .. }) = (mounts.at(spot), mounts.group(spot));
        let first = spot.beside(lines.start);
        Self { mounted, first, flags, lines: lines.of(mounted.tables().lines.lines) }
    }

    /// Each line's position and identity.
    #[inline(always)]
    fn ids(self) -> impl Iterator<Item = (u32, u64)> + Clone {
        (self.first.position..).zip(self.lines.iter().map(|line| line.id.get()))
    }

    #[inline(always)]
    fn line(self, position: u32) -> Line<'a> {
        Line::in_database(self.mounted, self.first.beside(position))
    }

    #[inline(always)]
    fn has_one_round(self) -> bool {
        self.flags.has(GroupFlags::NO_REPEAT) && !self.repeats_freely()
    }

    #[inline(always)]
    fn repeats_freely(self) -> bool {
        self.flags.has(GroupFlags::PERMIT_REPEATS) && !self.flags.has(GroupFlags::SEQUENTIAL)
    }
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
    #[inline(always)]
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
            self.weighted = select_unpredictable(is_taken, Some(position), self.weighted);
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

struct Picker<'a> {
    context: &'a Context<'a>,
    mounts: &'a Mounts,
    marks: &'a Marks,
    inner_lines_left: Cell<u32>,
    heeds_conditions: bool,
}

impl<'a> Picker<'a> {
    #[inline(always)]
    fn new(context: &'a Context<'a>) -> Self {
        let State { mounts, marks, .. } = context.state;
        Self {
            context,
            mounts,
            marks,
            inner_lines_left: Cell::new(INNER_LINES),
            heeds_conditions: true,
        }
    }

    /// One of the rule's groups that are not exhausted.
    #[inline(never)]
    fn draw_group(&self, rule: Rule<'_>) -> Option<Spot> {
        let repeats = u64::from(rule.record.flags.has(RuleFlags::REPEATS_GROUP));
        let left = (0..).zip(rule.groups());
        let left =
            left.filter_map(|(at, &it)| Some((at, self.unexhausted(rule.spot.beside(it), 0)?)));
        let draw = |&(at, group): &(u64, Spot)| {
            let listing = self.mounts.group(group).id.get().wrapping_add(at * repeats);
            self.context.dice.bits(Purpose::Group, listing)
        };
        Some(left.max_by_key(draw)?.1)
    }

    /// `group` as a rule or line names it, if it can still give a line or a deliberate silence.
    fn unexhausted(&self, group: Spot, depth: usize) -> Option<Spot> {
        let spot = self.mounts.bind_group(group).filter(|_| depth <= MAX_GROUP_DEPTH)?;
        let bag = Bag::new(self.mounts, spot);
        if bag.lines.is_empty() || !bag.has_one_round() && !bag.flags.has(GroupFlags::MAY_BAR) {
            return Some(spot);
        }
        let mut lines = bag.ids().take_while(|_| self.may_look(depth));
        lines.any(|line| self.is_left(bag, line, depth)).then_some(spot)
    }

    /// Whether one more line may be looked at.
    fn may_look(&self, depth: usize) -> bool {
        let left = self.inner_lines_left.get().checked_sub(u32::from(depth > 0));
        self.inner_lines_left.set(left.unwrap_or(0));
        left.is_some() && self.context.spend(1)
    }

    /// Whether the line can be said in this round or a later one.
    fn is_left(&self, bag: Bag<'_>, (position, id): (u32, u64), depth: usize) -> bool {
        !(bag.has_one_round() && self.marks.turn_of(id).is_some()
            || self.is_barred(bag, position, depth))
    }

    #[inline(always)]
    fn is_barred(&self, bag: Bag<'_>, position: u32, depth: usize) -> bool {
        bag.flags.has(GroupFlags::MAY_BAR)
            && self.is_barred_for_speaker(bag.first.beside(position), depth)
    }

    #[inline(never)]
    fn is_barred_for_speaker(&self, spot: Spot, depth: usize) -> bool {
        let line = Line::new(self.mounts, spot);
        let said = Mark::Said { line: line.id(), speaker: self.context.speaker_id() };
        if line.options.flags.has(LineFlags::ONCE_EACH) && self.marks.get(said).is_some() {
            return true;
        }
        let (mounted, is_conditional) =
            (line.mounted, self.heeds_conditions && line.options.flags.has(LineFlags::CONDITIONAL));
        let condition =
            is_conditional.then(|| mounted.tables().extensions.condition_of(spot.position));
        if condition.flatten().is_some_and(|it| !self.context.passes(mounted.matcher(), it)) {
            return true;
        }
        let group = line.details.group;
        group != NONE && self.unexhausted(spot.beside(group), depth + 1).is_none()
    }

    /// The position of a line, and its turn.
    #[inline(never)]
    fn next_in_sequence(&self, bag: Bag<'_>, depth: usize) -> Option<(u32, u32)> {
        let turns =
            bag.ids().filter_map(|(position, id)| Some((self.marks.turn_of(id)?, position)));
        let (turn, latest) = turns.max().unzip();
        let next_turn = turn.unwrap_or(0).saturating_add(1);
        let is_left = |&line: &(u32, u64)| self.is_left(bag, line, depth);
        match bag.ids().filter(|&(position, _)| Some(position) > latest).find(is_left) {
            Some((position, _)) => Some((position, next_turn)),
            None => {
                Some((bag.ids().find(is_left)?.0, if bag.has_one_round() { next_turn } else { 1 }))
            }
        }
    }

    /// The position of a line, and its turn.
    #[inline(always)]
    fn draw(&self, bag: Bag<'_>, depth: usize) -> Option<(u32, u32)> {
        let is_counted = !bag.repeats_freely() && (bag.has_one_round() || bag.lines.len() > 1);
        // The turn of the latest line, over its position plus 1.
        let (mut reservoir, mut latest) = (Reservoir::default(), 0);
        for (position, id) in bag.ids() {
            match if is_counted { self.marks.turn_of(id) } else { None } {
                Some(turn) => latest = latest.max(u64::from(turn) << 32 | u64::from(position + 1)),
                None => self.offer(&mut reservoir, bag, position, depth),
            }
        }
        match reservoir.choice() {
            Some(position) => {
                Some((position, ((latest >> 32) as u32).saturating_add(is_counted.into())))
            }
            None if latest == 0 || bag.has_one_round() => None,
            None => Some((self.open_round(bag, latest as u32 - 1, depth)?, 1)),
        }
    }

    /// A new round opens with the line that closed the last only if it comes first, or must.
    #[inline(never)]
    fn open_round(&self, bag: Bag<'_>, closer: u32, depth: usize) -> Option<u32> {
        let mut reservoir = Reservoir::default();
        let comes_first = bag.line(closer).options.flags.has(LineFlags::FIRST);
        for (position, _) in bag.ids().filter(|&(position, _)| position != closer || comes_first) {
            self.offer(&mut reservoir, bag, position, depth);
        }
        reservoir
            .choice()
            .or_else(|| self.takes_part(bag, bag.line(closer), depth).then_some(closer))
    }

    #[inline(always)]
    fn offer(&self, reservoir: &mut Reservoir, bag: Bag<'_>, position: u32, depth: usize) {
        let line = bag.line(position);
        if self.takes_part(bag, line, depth) {
            let is_ordered = !bag.repeats_freely();
            reservoir.offer(position, line.id(), line.options, is_ordered, self.context.dice);
        }
    }

    #[inline(always)]
    fn takes_part(&self, bag: Bag<'_>, line: Line<'_>, depth: usize) -> bool {
        let odds = line.options.odds;
        (odds >= 100 || self.context.dice.below(Purpose::Odds, line.id(), 100) < odds.into())
            && !self.is_barred(bag, line.spot.position, depth)
    }
}
