//! Criteria put back into the words of `.say`.

use alloc::{format, string::String, vec::Vec};
use core::cell::Cell;
use sayso_kernel::format::{Criterion, RuleView, Tables, TestFlags, TestKind};

/// The fewest digits that read back as `number`. The standard library's way adds 14 KB to a game.
pub(super) fn number(number: f32) -> String {
    let sign = if number < 0.0 { "-" } else { "" };
    let mut unit = 1e39;
    for power in (-54..=38i32).rev().filter(|_| number.is_finite() && number != 0.0) {
        unit /= 10.0;
        let digits = (f64::from(number.abs()) / unit + 0.5) as u64;
        if (digits as f64 * unit) as f32 == number.abs() {
            let (zeros, places) = (power.max(0) as usize, (-power).max(0) as usize);
            let text = format!("{digits:0width$}{:0<zeros$}", "", width = places + 1);
            let (whole, fraction) = text.split_at(text.len() - places);
            return format!("{sign}{whole}{}{fraction}", if places > 0 { "." } else { "" });
        }
    }
    if number.is_infinite() { format!("{sign}inf") } else { "0".into() }
}

/// The positions of the keys that a criterion looks at, each once.
pub(super) fn keys_tested(rules: &RuleView<'_>, criterion: &Criterion) -> Vec<u32> {
    match criterion.kind {
        TestKind::WORD | TestKind::NUMBER => alloc::vec![criterion.key],
        TestKind::GAME => Vec::new(),
        _ => {
            let members = criterion.list.of(rules.lists).iter();
            let mut keys: Vec<u32> = members
                .flat_map(|&member| keys_tested(rules, &rules.criteria[member as usize]))
                .collect();
            crate::sort::by(&mut keys, Ord::cmp);
            keys.dedup();
            keys
        }
    }
}

/// For each criterion, the position of the key that it tests, if it tests only one.
pub(super) fn sole_keys(rules: &RuleView<'_>) -> Vec<Option<u32>> {
    let mut keys: Vec<Option<u32>> = Vec::with_capacity(rules.criteria.len());
    for criterion in rules.criteria {
        keys.push(match criterion.kind {
            TestKind::WORD | TestKind::NUMBER => Some(criterion.key),
            TestKind::GAME => None,
            _ => {
                let members = criterion.list.of(rules.lists).iter().map(|&at| keys[at as usize]);
                members.reduce(|key, other| key.filter(|_| key == other)).flatten()
            }
        });
    }
    keys
}

/// A name, in quotes if they are needed to see where it ends.
fn quoted(name: &str) -> String {
    let is_plain =
        !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || "\"|=<>!".contains(c));
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\\\"")) }
}

/// How many words and members of one criterion are spelled out.
const MAX_ITEMS: usize = 256;

pub(super) fn test(tables: &Tables<'_>, criterion: &Criterion) -> String {
    spell(tables, criterion, &Cell::new(MAX_ITEMS))
}

/// The items of `list` for which there is room, and then `…`.
fn join(list: &[u32], between: &str, room: &Cell<usize>, item: impl Fn(u32) -> String) -> String {
    let has_room = |_: &&u32| room.replace(room.get().saturating_sub(1)) > 0;
    let mut items: Vec<_> = list.iter().take_while(has_room).map(|&it| item(it)).collect();
    items.extend((items.len() < list.len()).then(|| "…".into()));
    items.join(between)
}

fn spell(tables: &Tables<'_>, criterion: &Criterion, room: &Cell<usize>) -> String {
    let (negated, list) =
        (criterion.flags.has(TestFlags::NEGATED), || criterion.list.of(tables.rules.lists));
    let (equals, not) = if negated { ("!=", "not ") } else { ("=", "") };
    match criterion.kind {
        TestKind::GAME => format!("{not}{}", tables.word_name(criterion.key)),
        TestKind::WORD if criterion.list.len == 0 => {
            format!(
                "{} is {}",
                quoted(tables.key_name(criterion.key)),
                if negated { "present" } else { "missing" }
            )
        }
        TestKind::WORD => {
            let words = join(list(), "|", room, |word| quoted(tables.word_name(word)));
            format!("{}{equals}{words}", quoted(tables.key_name(criterion.key)))
        }
        TestKind::NUMBER
            if criterion.low == criterion.high && !criterion.flags.has(TestFlags::LOW_EXCLUDED) =>
        {
            let sign = if criterion.flags.has(TestFlags::HIGH_EXCLUDED) { "<" } else { equals };
            format!(
                "{}{sign}{}",
                quoted(tables.key_name(criterion.key)),
                number(f32::from_bits(criterion.low))
            )
        }
        TestKind::NUMBER => {
            format!("{not}{}", range(&quoted(tables.key_name(criterion.key)), criterion))
        }
        kind => {
            let member = |position: u32| {
                let member = &tables.rules.criteria[position as usize];
                let is_compound =
                    matches!(member.kind, TestKind::SUM | TestKind::ANY | TestKind::ALL);
                let text = spell(tables, member, room);
                if is_compound { format!("({text})") } else { text }
            };
            let between = if kind == TestKind::ALL { " and " } else { " or " };
            let members = join(list(), between, room, member);
            if negated { format!("not ({members})") } else { members }
        }
    }
}

fn range(key: &str, criterion: &Criterion) -> String {
    let (low, high) = (f32::from_bits(criterion.low), f32::from_bits(criterion.high));
    let or_equal = |excluded| if criterion.flags.has(excluded) { "" } else { "=" };
    let (from, to) = (or_equal(TestFlags::LOW_EXCLUDED), or_equal(TestFlags::HIGH_EXCLUDED));
    match (low == f32::NEG_INFINITY, high == f32::INFINITY) {
        (true, _) => format!("{key}<{to}{}", number(high)),
        (_, true) => format!("{key}>{from}{}", number(low)),
        _ => format!("{}<{from}{key}<{to}{}", number(low), number(high)),
    }
}

#[cfg(test)]
mod tests {
    use super::number;

    #[test]
    fn numbers_are_short_and_read_back() {
        for text in ["0", "0.3", "-0.001", "1", "100", "12.5", "16777216", "-inf"] {
            assert_eq!(number(text.parse().unwrap()), text);
        }
        for each in (0..f32::MAX.to_bits()).step_by(100_003).map(f32::from_bits) {
            assert_eq!(number(each).parse(), Ok(each));
        }
    }
}
