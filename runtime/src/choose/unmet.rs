//! Which criterion keeps a rule from matching. Unlike an explanation, it allocates nothing.

use crate::mounts::Spot;
use crate::notice::UnsaidReason;
use crate::state::Context;
use sayso_kernel::format::{TestFlags, TestKind};

/// The first criterion that `rule` requires and the query fails, if there is one. The game's
/// tests are not asked, since a log holds each answer that the game gives.
pub(crate) fn unmet<'a>(context: &Context<'a>, rule: Spot) -> Option<UnsaidReason<'a>> {
    let state = context.state;
    let (tables, matcher) = (state.mounts.at(rule).tables(), state.mounts.at(rule).matcher());
    let rules = &tables.rules;
    let criterion = |position: u32| &rules.criteria[position as usize];
    let fails = |position: &&u32| !context.passes(matcher, **position);

    let all = state.mounts.rule(rule).criteria.of(rules.lists).iter();
    let mut required = all.filter(|&&it| criterion(it).flags.has(TestFlags::REQUIRED));
    let failed = criterion(*required.find(fails)?);
    let (mut part, mut has_failed) = (failed, true);
    loop {
        let members = match part.kind() {
            TestKind::Word
            | TestKind::Number
            | TestKind::Compare
            | TestKind::Pattern
            | TestKind::Bits => break,
            TestKind::Game => return None,
            TestKind::Sum | TestKind::Any | TestKind::All => part.list.of(rules.lists),
        };
        // A negated composite fails by a member that passes.
        has_failed ^= part.flags.has(TestFlags::NEGATED);
        part = criterion(*members.iter().find(|it| fails(it) == has_failed)?);
    }
    let (criterion, key) = (tables.text.get(failed.name), tables.key_name(part.key));
    Some(UnsaidReason::Unmet { criterion, key })
}
