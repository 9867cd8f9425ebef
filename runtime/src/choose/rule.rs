//! Which rule answers.

use super::line::is_exhausted;
use super::talk;
use crate::clock::{NEVER, Time};
use crate::draw::Purpose;
use crate::error::Capacity;
use crate::marks::Mark;
use crate::mounts::{Mounted, Rule, Spot};
use crate::search::{Derive, Scratch};
use crate::state::{Context, State};
use sayso_kernel::format::{Criterion, RuleFlags, TestFlags, TestKind};
use sayso_kernel::matcher::Ties;
use sayso_kernel::{Score, Word};

/// Why a rule that matches steps aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rejection {
    Spent,
    CoolingUntil(Time),
    Exhausted,
    /// Its talk is waiting to go on.
    KeepingPlace,
    Chance,
    FailedTest(Word),
    UnknownTest(Word),
    /// Only planning finds this, so [`rejection`] never gives it.
    NoRoom(Capacity),
}

/// The best rule that is not rejected.
#[inline]
pub(crate) fn best_rule(context: &Context<'_>, scratch: &mut Scratch) -> Option<(Spot, Score)> {
    best_rule_below(context, scratch, None)
}

/// The same, among the rules that `ceiling` outranks.
#[inline(never)]
pub(crate) fn best_rule_below(
    context: &Context<'_>,
    scratch: &mut Scratch,
    ceiling: Option<(Spot, Score)>,
) -> Option<(Spot, Score)> {
    if quiet_until(context).is_some() {
        return None;
    }
    let mut best = None;
    let (search, ties) = (context.state.search(), &mut Ties::new(&mut []));
    let derives = context.concept.is_some_and(|it| context.state.mounts.derives(it));
    let derive: Derive<'_> = &|mount, facts| context.derive_all(mount, facts);
    search.best_deriving(
        scratch,
        &context.layers(),
        derives.then_some(derive),
        ties,
        |spot, score| {
            let is_accepted = ceiling.is_none_or(|it| outranks(context, it, (spot, score)))
                && rejection(context, spot).is_none();
            if is_accepted && best.is_none_or(|best| outranks(context, (spot, score), best)) {
                best = Some((spot, score));
            }
            is_accepted
        },
    );
    best
}

/// The rule with this identity, which matched in a preview, unless it has been rejected since.
pub(crate) fn still_answers(context: &Context<'_>, id: u64) -> Option<Spot> {
    let mounts = &context.state.mounts;
    mounts.find_rule(id).filter(|&spot| {
        mounts.overrider(spot).is_none()
            && quiet_until(context).is_none()
            && rejection(context, spot).is_none()
    })
}

/// When the speaker may speak of the concept again, if it may not now.
#[inline]
pub(crate) fn quiet_until(context: &Context<'_>) -> Option<Time> {
    let mark = Mark::Quiet { concept: context.concept?, speaker: context.speaker_id() };
    let quiet = context.state.marks.held_until(mark);
    if context.cools { quiet.max(cooling_until(context)) } else { quiet }
}

/// When the concept's own cooldown ends, if it is running.
#[cold]
pub(crate) fn cooling_until(context: &Context<'_>) -> Option<Time> {
    context.state.marks.held_until(context.concept_cooldown()?.0)
}

/// A tie goes to the higher random draw, and between rules of one identity to the later database.
#[inline]
pub(crate) fn outranks(
    context: &Context<'_>,
    (spot, score): (Spot, Score),
    (other, other_score): (Spot, Score),
) -> bool {
    let draw = |spot: Spot| {
        (context.dice.bits(Purpose::Tie, context.state.mounts.rule(spot).id.get()), spot.mount)
    };
    score > other_score || score == other_score && draw(spot) > draw(other)
}

/// The game's tests come last, since they cost the most.
#[inline(always)]
pub(crate) fn rejection(context: &Context<'_>, spot: Spot) -> Option<Rejection> {
    let State { mounts, marks, .. } = context.state;
    let view @ Rule { record, options, .. } = Rule::new(mounts, spot);
    let (rule, speaker) = (record.id.get(), context.speaker_id());
    let holds = |flag, mark| record.flags.has(flag) && marks.get(mark).is_some();

    if holds(RuleFlags::ONCE, Mark::Spent { rule })
        || holds(RuleFlags::ONCE_EACH, Mark::SpentFor { rule, speaker })
    {
        return Some(Rejection::Spent);
    }
    if options.cooldown.get() > 0
        && let Some(until) = marks.held_until(Mark::cooldown(record.flags, rule, speaker))
    {
        return Some(Rejection::CoolingUntil(until));
    }
    if record.flags.has(RuleFlags::any_of(&[RuleFlags::SPENT_BY_VALUE, RuleFlags::KEEPS_PLACE]))
        && let rejection @ Some(_) = rare_rejection(context, view)
    {
        return rejection;
    }
    if options.miss_chance > 0
        && context.dice.below(Purpose::Chance, rule, 1_000_000) < options.miss_chance.into()
    {
        return Some(Rejection::Chance);
    }
    if is_exhausted(context, view) {
        return Some(Rejection::Exhausted);
    }
    match record.flags.has(RuleFlags::ASKS_GAME) {
        true if context.spend(record.criteria.len) => ask_game(context, spot),
        true => Some(Rejection::Exhausted),
        false => None,
    }
}

#[cold]
fn rare_rejection(context: &Context<'_>, rule: Rule<'_>) -> Option<Rejection> {
    let (state, matcher) = (context.state, rule.mounted.matcher());
    if rule.record.flags.has(RuleFlags::KEEPS_PLACE) && talk::is_waiting(context, rule) {
        return Some(Rejection::KeepingPlace);
    }
    let writes = rule.record.writes.of(rule.mounted.tables().rules.writes).iter();
    let marks = writes.filter_map(|write| Some(context.mark_of(matcher, write.key)?.0));
    let spent = marks.filter(|it| matches!(it, Mark::Keyed { spends: true, .. }));
    let until = spent.filter_map(|mark| state.marks.held_until(mark)).max()?;
    Some(if until == NEVER { Rejection::Spent } else { Rejection::CoolingUntil(until) })
}

#[inline(never)]
fn ask_game(context: &Context<'_>, spot: Spot) -> Option<Rejection> {
    let mounted = context.state.mounts.at(spot);
    let rules = &mounted.tables().rules;
    let criteria = context.state.mounts.rule(spot).criteria.of(rules.lists).iter();
    let tests = criteria.map(|&position| &rules.criteria[position as usize]);
    let mut tests = tests.filter(|test| test.kind() == TestKind::Game);
    tests.find_map(|test| game_rejection(context, mounted, test))
}

pub(super) fn game_rejection(
    context: &Context<'_>,
    mounted: &Mounted,
    test: &Criterion,
) -> Option<Rejection> {
    let name = mounted.matcher().word(test.key);
    match context.state.callbacks.test(name, context) {
        None => Some(Rejection::UnknownTest(name)),
        Some(answer) => {
            (answer == test.flags.has(TestFlags::NEGATED)).then_some(Rejection::FailedTest(name))
        }
    }
}
