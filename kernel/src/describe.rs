//! Prints a criterion as `.say` spells it, for explanations and the compiler's findings alike.

use crate::fallible::display;
use crate::format::Relation;
use alloc::{collections::TryReserveError, string::String, vec::Vec};
use core::cell::Cell;
use core::fmt::{self, Display, Formatter, Write};

/// A criterion's test, whether from a database or from the compiler's model.
pub enum Form<'a, Id> {
    /// A key, and its words. With none, "is missing".
    Words(&'a str, Vec<&'a str>),
    /// A key, and each end with whether it is excluded. An infinite end is no limit.
    Range(&'a str, (f32, bool), (f32, bool)),
    /// Two keys, and what holds between their facts.
    Compare(&'a str, Relation, &'a str),
    /// A key, and the pattern that its text must fit.
    Pattern(&'a str, &'a str),
    /// A key, and the bits of which it must have one.
    Bits(&'a str, u32),
    /// A test of the game's, or a composite that is not to be opened.
    Name(&'a str),
    /// One of its members passes.
    Any(Vec<Id>),
    /// All of its members pass.
    All(Vec<Id>),
}

/// A criterion's form, and whether it is negated.
pub type Test<'a, Id> = (Form<'a, Id>, bool);

/// [`try_describe`], for the compiler.
pub fn describe<'a, Id: Copy>(
    criterion: Id,
    per_list: usize,
    is_derived: &dyn Fn(&str) -> bool,
    test_of: &dyn Fn(Id) -> Test<'a, Id>,
) -> String {
    try_describe(criterion, per_list, is_derived, &|id| Ok(test_of(id))).expect("out of memory")
}

/// Each list ends in `…` after `per_list` items, and all of them do after 256 in total. A key that
/// `is_derived` is already as a script spells it.
pub fn try_describe<'a, Id: Copy>(
    criterion: Id,
    per_list: usize,
    is_derived: &dyn Fn(&str) -> bool,
    test_of: &dyn Fn(Id) -> Result<Test<'a, Id>, TryReserveError>,
) -> Result<String, TryReserveError> {
    let printer = Printer {
        criterion,
        is_derived,
        test_of,
        per_list,
        room: Cell::new(256),
        refusal: Cell::new(None),
    };
    let text = display(&printer);
    printer.refusal.take().map_or(text, Err)
}

struct Printer<'f, 'a, Id> {
    criterion: Id,
    is_derived: &'f dyn Fn(&str) -> bool,
    test_of: &'f dyn Fn(Id) -> Result<Test<'a, Id>, TryReserveError>,
    per_list: usize,
    room: Cell<usize>,
    refusal: Cell<Option<TryReserveError>>,
}

impl<Id: Copy> Display for Printer<'_, '_, Id> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.criterion(f, self.criterion, false)
    }
}

impl<Id: Copy> Printer<'_, '_, Id> {
    fn criterion(&self, f: &mut Formatter<'_>, id: Id, is_member: bool) -> fmt::Result {
        let (form, negated) = (self.test_of)(id).map_err(|refusal| {
            self.refusal.set(Some(refusal));
            fmt::Error
        })?;
        let (equals, not) = if negated { ("!=", "not ") } else { ("=", "") };
        let mut composite = |members: &[Id], between| {
            let (open, close) = if negated || is_member { ("(", ")") } else { ("", "") };
            write!(f, "{not}{open}")?;
            self.join(f, members.len(), between, &|f, at| self.criterion(f, members[at], true))?;
            f.write_str(close)
        };
        match form {
            Form::Any(members) => composite(&members, " or "),
            Form::All(members) => composite(&members, " and "),
            Form::Name(name) => write!(f, "{not}{name}"),
            Form::Compare(key, relation, other) => {
                write!(f, "{}{}{{{}}}", self.key(key), relation.sign(), self.key(other))
            }
            Form::Pattern(..) | Form::Bits(..) if !crate::DIALECTS => Ok(()),
            Form::Pattern(key, pattern) => {
                write!(f, "{} is {not}like {}", self.key(key), Quoted(pattern))
            }
            Form::Bits(key, mask) => {
                write!(
                    f,
                    "{} has {} bit of {mask}",
                    self.key(key),
                    if negated { "no" } else { "a" }
                )
            }
            Form::Words(key, words) if words.is_empty() => {
                write!(f, "{} is {}", self.key(key), if negated { "present" } else { "missing" })
            }
            Form::Words(key, words) => {
                write!(f, "{}{equals}", self.key(key))?;
                self.join(f, words.len(), "|", &|f, at| Quoted(words[at]).fmt(f))
            }
            Form::Range(key, ..) if (self.is_derived)(key) && key.ends_with(" is here") => {
                write!(f, "{}{not}here", key.trim_end_matches("here"))
            }
            Form::Range(key, (low, above), (high, below)) => {
                let (key, a, b) = (self.key(key), Number(low), Number(high));
                let [from, to] = [above, below].map(|excluded| if excluded { "" } else { "=" });
                match (above || below, low == f32::NEG_INFINITY, high == f32::INFINITY) {
                    (false, ..) if low == high => write!(f, "{key}{equals}{a}"),
                    (_, true, _) => write!(f, "{not}{key}<{to}{b}"),
                    (_, _, true) => write!(f, "{not}{key}>{from}{a}"),
                    (false, ..) => write!(f, "{key}{equals}{a}..{b}"),
                    _ => write!(f, "{not}{a}<{from}{key}<{to}{b}"),
                }
            }
        }
    }

    fn key<'k>(&self, name: &'k str) -> KeyName<'k> {
        KeyName { name, is_derived: (self.is_derived)(name) }
    }

    fn join(
        &self,
        f: &mut Formatter<'_>,
        count: usize,
        between: &str,
        item: &dyn Fn(&mut Formatter<'_>, usize) -> fmt::Result,
    ) -> fmt::Result {
        for at in 0..count {
            f.write_str(if at > 0 { between } else { "" })?;
            if at == self.per_list || self.room.replace(self.room.get().saturating_sub(1)) == 0 {
                return f.write_str("…");
            }
            item(f, at)?;
        }
        Ok(())
    }
}

struct KeyName<'a> {
    name: &'a str,
    is_derived: bool,
}

impl Display for KeyName<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_derived { f.write_str(self.name) } else { Quoted(self.name).fmt(f) }
    }
}

/// A name, in quotes if they are needed to see where it ends.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(name) = self;
        if !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || "\"|=<>!".contains(c))
        {
            return f.write_str(name);
        }
        f.write_char('"')?;
        name.chars()
            .try_for_each(|c| if c == '"' { f.write_str("\\\"") } else { f.write_char(c) })?;
        f.write_char('"')
    }
}

/// The fewest digits that read back as the number. The standard library's way adds 14 KB to a game.
pub struct Number(pub f32);

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(number) = *self;
        let sign = if number < 0.0 { "-" } else { "" };
        let mut unit = 1e39;
        for power in (-54..=38i32).rev().filter(|_| number.is_finite() && number != 0.0) {
            unit /= 10.0;
            let digits = (f64::from(number.abs()) / unit + 0.5) as u64;
            if (digits as f64 * unit) as f32 == number.abs() {
                let places = power.unsigned_abs() as usize;
                if power >= 0 {
                    return write!(f, "{sign}{digits}{:0<places$}", "");
                }
                let one = 10u64.saturating_pow(power.unsigned_abs());
                return write!(f, "{sign}{}.{:0places$}", digits / one, digits % one);
            }
        }
        if number.is_infinite() { write!(f, "{sign}inf") } else { f.write_str("0") }
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::{String, ToString};

    fn number(number: f32) -> String {
        super::Number(number).to_string()
    }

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
