//! A text that may vary with facts, and writing it out.

use crate::cues::Cue;
use crate::mounts::{Line, Payload};
use crate::request::Owner;
use crate::runtime::Runtime;
use crate::speakers::Speaker;
use core::fmt;
use sayso_kernel::Value;
use sayso_kernel::language::{Pack, Span, Step, plural};

/// Words for a player to read, or the name of their audio.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    fixed: Option<&'a str>,
    pack: Option<&'a Pack>,
    message: Span,
    /// `fixed` is a line of the source with values to fill in.
    is_filled: bool,
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub(super) fn source(text: &'a str) -> Self {
        Self { fixed: Some(text), pack: None, message: Span::default(), is_filled: false }
    }

    #[inline(always)]
    pub(super) fn of_line(line: Line<'a>) -> Self {
        Self { is_filled: line.is_filled(), ..Self::source(line.text()) }
    }

    #[inline(always)]
    pub(super) fn in_pack(pack: &'a Pack, message: Span) -> Self {
        Self { fixed: pack.view().get_text(message), pack: Some(pack), message, is_filled: false }
    }

    /// The text in place, unless it varies.
    #[inline(always)]
    pub fn as_str(self) -> Option<&'a str> {
        self.fixed.filter(|_| !self.is_filled)
    }

    /// The tag of the language that it is in, unless that is the source's. A NUL follows it in memory.
    pub fn language(self) -> Option<&'a str> {
        self.pack.map(Pack::language)
    }

    /// The text as it reads now. Writing it allocates nothing.
    ///
    /// It may vary with the payload and the speaker of `cue`, with `listener`, and with the world.
    pub fn display(
        self,
        runtime: &'a Runtime,
        cue: Option<Cue<'a>>,
        listener: Option<Speaker>,
    ) -> impl fmt::Display + 'a {
        Filled { text: self, runtime, cue, listener }
    }
}

struct Filled<'a> {
    text: Text<'a>,
    runtime: &'a Runtime,
    cue: Option<Cue<'a>>,
    listener: Option<Speaker>,
}

#[derive(Clone, Copy)]
enum Loaded<'a> {
    Missing,
    Number(f32),
    Word(&'a str),
}

impl<'a> Filled<'a> {
    fn load(&self, name: &str) -> Loaded<'a> {
        let value = match (name.strip_prefix("listener."), self.cue) {
            (Some(key), _) => self.listener.and_then(|listener| self.of_speaker(listener, key)),
            (None, cue) => match cue.and_then(|cue| cue.field(name)) {
                Some(Payload::Text(text)) => return Loaded::Word(text),
                Some(Payload::Value(value)) => Some(value),
                None => {
                    let own = cue.and_then(|cue| self.of_speaker(cue.speaker(), name));
                    own.or_else(|| self.of_owner(Owner::World, name))
                }
            },
        };
        let word = value.and_then(|value| self.runtime.word_name(value.as_word()?));
        let number = value.and_then(Value::as_number);
        word.map(Loaded::Word).or(number.map(Loaded::Number)).unwrap_or(Loaded::Missing)
    }

    fn of_speaker(&self, speaker: Speaker, key: &str) -> Option<Value> {
        let name = || key.eq_ignore_ascii_case("who").then(|| speaker.name().into());
        self.of_owner(speaker.into(), key).or_else(name)
    }

    /// Memory hides facts, as it does in a query.
    fn of_owner(&self, owner: Owner, key: &str) -> Option<Value> {
        let key = self.runtime.find_key(key)?;
        let remembered = self.runtime.recall(owner, key).ok().filter(|value| !value.is_missing());
        remembered.or_else(|| {
            let facts = self.runtime.facts(owner).ok()?;
            Some(facts[facts.binary_search_by_key(&key, |fact| fact.key).ok()?].value)
        })
    }
}

impl fmt::Display for Filled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(cue) = self.cue.filter(|_| self.text.is_filled) {
            return cue.filled_text().fmt(f);
        }
        let (None, Some(pack)) = (self.text.fixed, self.text.pack) else {
            return f.write_str(self.text.fixed.unwrap_or_default());
        };
        let (view, mut loaded, mut category) = (pack.view(), Loaded::Missing, None);
        let mut steps = view.get_steps(self.text.message).unwrap_or_default();
        while let [Step { kind, skip, text, number }, ref rest @ ..] = *steps {
            let (text, mut skips) = (view.get_text(text).unwrap_or_default(), false);
            match (kind, loaded) {
                (Step::WRITE, _) => f.write_str(text)?,
                (Step::LOAD, _) => (loaded, category) = (self.load(text), None),
                (Step::DEFAULT, Loaded::Missing) if text.is_empty() => {
                    loaded = Loaded::Number(number)
                }
                (Step::DEFAULT, Loaded::Missing) => loaded = Loaded::Word(text),
                (Step::PRINT, Loaded::Word(word)) => f.write_str(word)?,
                (Step::PRINT, Loaded::Number(it)) => write!(f, "{}", plural::Decimal::from(it))?,
                (Step::DEFAULT | Step::PRINT, _) => {}
                (Step::UNLESS_EQUAL, Loaded::Word(word)) => {
                    skips = text.is_empty() || !word.eq_ignore_ascii_case(text)
                }
                (Step::UNLESS_EQUAL, Loaded::Number(it)) => {
                    skips = !text.is_empty() || it != number
                }
                (Step::UNLESS_CATEGORY, Loaded::Number(it)) => {
                    let find = || plural::category(view.plurals, it.into());
                    skips = *category.get_or_insert_with(find) != number as u8
                }
                _ => skips = true,
            }
            steps = rest.get(if skips { skip as usize } else { 0 }..).unwrap_or_default();
        }
        Ok(())
    }
}
