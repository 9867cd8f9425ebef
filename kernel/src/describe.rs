//! Prints a criterion as `.say` spells it, for explanations and the compiler's findings alike.

use alloc::{format, string::String, vec::Vec};
use core::cell::Cell;

/// A criterion's test, whether from a database or from the compiler's model.
pub enum Form<'a, Id> {
    /// A key, and its words. With none, "is missing".
    Words(&'a str, Vec<&'a str>),
    /// A key, and each end with whether it is excluded. An infinite end is no limit.
    Range(&'a str, (f32, bool), (f32, bool)),
    /// A test of the game's, or a composite that is not to be opened.
    Name(&'a str),
    /// One of its members passes.
    Any(Vec<Id>),
    /// All of its members pass.
    All(Vec<Id>),
}

/// Gives a criterion's form, and whether it is negated.
pub type FormOf<'f, 'a, Id> = &'f dyn Fn(Id) -> (Form<'a, Id>, bool);

/// Each list ends in `…` after `per_list` items, and all of them do after 256 in total.
pub fn describe<Id: Copy>(criterion: Id, per_list: usize, form_of: FormOf<'_, '_, Id>) -> String {
    Printer { form_of, per_list, room: Cell::new(256) }.criterion(criterion, false)
}

struct Printer<'f, 'a, Id> {
    form_of: FormOf<'f, 'a, Id>,
    per_list: usize,
    room: Cell<usize>,
}

impl<Id: Copy> Printer<'_, '_, Id> {
    fn criterion(&self, id: Id, is_member: bool) -> String {
        let (form, negated) = (self.form_of)(id);
        let (equals, not) = if negated { ("!=", "not ") } else { ("=", "") };
        let composite = |members: &[Id], between| {
            let members = self.join(members, between, |member| self.criterion(member, true));
            if negated || is_member { format!("{not}({members})") } else { members }
        };
        match form {
            Form::Name(name) => format!("{not}{name}"),
            Form::Words(key, words) if words.is_empty() => {
                format!("{} is {}", quoted(key), if negated { "present" } else { "missing" })
            }
            Form::Words(key, words) => {
                format!("{}{equals}{}", quoted(key), self.join(&words, "|", quoted))
            }
            Form::Range(key, (low, above), (high, below)) => {
                let (key, a, b) = (quoted(key), number(low), number(high));
                let [from, to] = [above, below].map(|excluded| if excluded { "" } else { "=" });
                match (above || below, low == f32::NEG_INFINITY, high == f32::INFINITY) {
                    (false, ..) if low == high => format!("{key}{equals}{a}"),
                    (_, true, _) => format!("{not}{key}<{to}{b}"),
                    (_, _, true) => format!("{not}{key}>{from}{a}"),
                    (false, ..) => format!("{key}{equals}{a}..{b}"),
                    _ => format!("{not}{a}<{from}{key}<{to}{b}"),
                }
            }
            Form::Any(members) => composite(&members, " or "),
            Form::All(members) => composite(&members, " and "),
        }
    }

    fn join<T: Copy>(&self, list: &[T], between: &str, item: impl Fn(T) -> String) -> String {
        let has_room = |_: &&T| self.room.replace(self.room.get().saturating_sub(1)) > 0;
        let shown = list.iter().take(self.per_list).take_while(has_room);
        let mut items: Vec<_> = shown.map(|&it| item(it)).collect();
        items.extend((items.len() < list.len()).then(|| "…".into()));
        items.join(between)
    }
}

/// A name, in quotes if they are needed to see where it ends.
fn quoted(name: &str) -> String {
    let is_plain =
        !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || "\"|=<>!".contains(c));
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\\\"")) }
}

/// The fewest digits that read back as `number`. The standard library's way adds 14 KB to a game.
pub fn number(number: f32) -> String {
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
