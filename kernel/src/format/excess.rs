//! Records share criteria, spans and texts, so a small file could stand for no end of work or
//! memory. The compiler and validation both measure a database as if nothing in it were shared.

use super::*;
use crate::OpenError;
use alloc::vec::Vec;

/// A limit that a database is past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    /// [`MAX_NAME_BYTES`].
    Name,
    /// [`MAX_TEXT_BYTES`].
    Text,
    /// [`MAX_STEPS`].
    Steps,
}

/// A list of words is searched this many at a time.
const WORDS_IN_A_STEP: u64 = 16;

/// Every position in `tables` must be sound.
pub fn excess(tables: &Tables<'_>) -> Result<Option<Excess>, OpenError> {
    let longest = tables.text.longest();
    Ok(if longest > MAX_TEXT_BYTES {
        Some(Excess::Text)
    } else if longest > MAX_NAME_BYTES && !names_are_short(tables) {
        Some(Excess::Name)
    } else {
        count_steps(tables, room_for_criteria(tables)?).is_none().then_some(Excess::Steps)
    })
}

/// An empty list with room for an item for each criterion.
pub(super) fn room_for_criteria<T>(tables: &Tables<'_>) -> Result<Vec<T>, OpenError> {
    crate::fallible::reserved(tables.rules.criteria.len()).map_err(|_| OpenError::OutOfMemory)
}

/// A line's name is not among these: in a Source script it may be all that the line says.
fn names_are_short(tables: &Tables<'_>) -> bool {
    let Tables { names, rules, lines, source, text, .. } = tables;
    (names.title.iter().chain(source.files).copied())
        .chain(names.keys.iter().map(|it| it.name))
        .chain(names.words.iter().map(|it| it.name))
        .chain(names.imports.iter().map(|it| it.description))
        .chain(rules.rules.iter().map(|it| it.name))
        .chain(rules.criteria.iter().map(|it| it.name))
        .chain(rules.overrides.iter().map(|it| it.name))
        .chain(rules.actions.iter().map(|it| it.label))
        .chain(lines.groups.iter().map(|it| it.name))
        .chain(lines.fields.iter().map(|it| it.name))
        .all(|name| text.get(name).len() <= MAX_NAME_BYTES)
}

/// Counts up to [`MAX_STEPS`]. Whatever is walked is counted, so the walk is short too.
struct Steps(u64);

impl Steps {
    fn add(&mut self, steps: impl Into<u64>) -> Option<()> {
        self.0 += steps.into();
        (self.0 <= MAX_STEPS).then_some(())
    }

    fn add_followups(&mut self, followups: &[Followup]) -> Option<()> {
        followups.iter().try_for_each(|followup| self.add(1 + u64::from(followup.facts.len)))
    }
}

fn count_steps(tables: &Tables<'_>, mut of_criteria: Vec<u32>) -> Option<()> {
    let Tables { rules, lines, extensions, .. } = tables;
    let mut steps = Steps(0);
    let sum = |of_criteria: &[u32], list: Span| -> u64 {
        list.of(rules.lists).iter().map(|&at| u64::from(of_criteria[at as usize])).sum()
    };
    for criterion in rules.criteria {
        let own = 1 + match criterion.kind() {
            TestKind::Word => u64::from(criterion.list.len) / WORDS_IN_A_STEP,
            TestKind::Number | TestKind::Game | TestKind::Compare | TestKind::Bits => 0,
            TestKind::Pattern => tables.pattern_text(criterion.low).len() as u64,
            TestKind::Sum | TestKind::Any | TestKind::All => sum(&of_criteria, criterion.list),
        };
        steps.add(own)?;
        of_criteria.push(own as u32);
    }
    for rule in rules.rules {
        let options = &rules.options[rule.options as usize];
        steps.add(1 + sum(&of_criteria, rule.criteria) + u64::from(rule.writes.len))?;
        steps.add_followups(options.followups.of(rules.followups))?;
        for action in options.actions.of(rules.actions) {
            steps.add(1 + u64::from(action.targets.len))?;
        }
    }
    let counts = extensions.derived.iter().filter(|it| it.kind == DerivedKind::COUNT);
    for criterion in counts.map(|it| it.source) {
        steps.add(of_criteria.get(criterion as usize).copied().unwrap_or(0))?;
    }
    for condition in extensions.conditions {
        steps.add(of_criteria[condition.criterion as usize])?;
    }
    for line in lines.lines {
        let details = &lines.details[line.details as usize];
        steps.add(details.fields.len)?;
        steps.add_followups(details.followups.of(rules.followups))?;
    }
    lines.groups.iter().try_for_each(|group| steps.add(group.lines.len))
}
