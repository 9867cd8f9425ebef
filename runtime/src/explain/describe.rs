//! Criteria put back into the words of `.say`.

use alloc::{format, string::String, vec::Vec};
use sayso_kernel::format::{Criterion, RuleView, Tables, TestFlags, TestKind};

pub(super) fn number(number: f32) -> String {
    format!("{number}")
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
            keys.sort_unstable();
            keys.dedup();
            keys
        }
    }
}

/// A name, in quotes if they are needed to see where it ends.
fn quoted(name: &str) -> String {
    let is_plain =
        !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || "\"|=<>!".contains(c));
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\\\"")) }
}

pub(super) fn test(tables: &Tables<'_>, criterion: &Criterion) -> String {
    let (negated, list) =
        (criterion.flags.has(TestFlags::NEGATED), || criterion.list.of(tables.rules.lists).iter());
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
            let words: Vec<_> = list().map(|&word| quoted(tables.word_name(word))).collect();
            format!("{}{equals}{}", quoted(tables.key_name(criterion.key)), words.join("|"))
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
            let member = |&position: &u32| {
                let member = &tables.rules.criteria[position as usize];
                let is_compound =
                    matches!(member.kind, TestKind::SUM | TestKind::ANY | TestKind::ALL);
                if is_compound {
                    format!("({})", test(tables, member))
                } else {
                    test(tables, member)
                }
            };
            let members = list().map(member).collect::<Vec<_>>().join(if kind == TestKind::ALL {
                " and "
            } else {
                " or "
            });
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
