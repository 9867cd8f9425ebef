//! The parts that commands are made of. Reading one notes what it takes for granted.

use super::command::{Condition, MemoryPair, OwnerName, Request};
use crate::{Result, facts::Pair, words::Words};
use std::ops::{Deref, DerefMut, Range};

pub struct Parser<'a> {
    pub words: Words<'a>,
    pub conditions: Vec<(Condition, Range<usize>)>,
}

impl<'a> Deref for Parser<'a> {
    type Target = Words<'a>;

    fn deref(&self) -> &Words<'a> {
        &self.words
    }
}

impl DerefMut for Parser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.words
    }
}

impl Parser<'_> {
    /// Adds a condition, at the word that was last read.
    pub fn need(&mut self, condition: Condition) {
        self.conditions.push((condition, self.span()));
    }

    /// A name that must meet `condition`. `what` describes it, as in "a speaker".
    pub fn name(&mut self, what: &str, condition: fn(String) -> Condition) -> Result<String> {
        let name = self.word(what)?;
        self.need(condition(name.clone()));
        Ok(name)
    }

    /// What follows `phrase`, if that comes next.
    pub fn after<T>(
        &mut self,
        phrase: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.keyword(phrase).then(|| read(self)).transpose()
    }

    /// `None` if `phrase` comes in its place.
    pub fn unless<T>(
        &mut self,
        phrase: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        (!self.keyword(phrase)).then(|| read(self)).transpose()
    }

    /// `None` at the end of the line.
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        (!self.is_done()).then(|| read(self)).transpose()
    }

    /// Any number of items, until the line ends or `stops`.
    pub fn until<T>(
        &mut self,
        stops: impl Fn(&Self) -> bool,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        std::iter::from_fn(|| (!self.is_done() && !stops(self)).then(|| read(self))).collect()
    }

    /// Any number of items, to the end of the line.
    pub fn all<T>(&mut self, read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.until(|_| false, read)
    }

    /// The same, but at least one.
    pub fn some<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        Ok([read(self)?].into_iter().chain(self.all(read)?).collect())
    }

    /// One of `names`. `what` describes them.
    pub fn one_of(&mut self, names: &[&'static str], what: &str) -> Result<&'static str> {
        names.iter().copied().find(|name| self.keyword(name)).ok_or_else(|| self.unexpected(what))
    }

    pub fn speaker(&mut self) -> Result<String> {
        self.name("a speaker", Condition::Speaker)
    }

    /// One or more speakers, up to a fact, the end of the line or the phrase `until`.
    pub fn speakers(&mut self, until: &str) -> Result<Vec<String>> {
        let first = self.speaker()?;
        let others = self.until(
            |p| p.is_fact() || p.is_at(until),
            |p| {
                p.keyword("and");
                p.speaker()
            },
        );
        Ok([vec![first], others?].concat())
    }

    /// A speaker, `world`, or `region` and the name of a database.
    pub fn owner(&mut self) -> Result<OwnerName> {
        if self.keyword("world") {
            Ok(OwnerName::World)
        } else if self.keyword("region") {
            self.name("a database", Condition::Database).map(OwnerName::Region)
        } else if self.is_done() || self.is_fact() {
            Err(self.unexpected("a speaker or \"world\""))
        } else {
            self.speaker().map(OwnerName::Speaker)
        }
    }

    pub fn concept(&mut self) -> Result<String> {
        self.name("a concept", Condition::Concept)
    }

    /// A key with no value.
    pub fn key(&mut self, memory_of: Option<&OwnerName>) -> Result<String> {
        let key = self.word("a key")?;
        self.need(Condition::Key(memory_of.cloned(), key.clone()));
        Ok(key)
    }

    /// `KEY=VALUE`, which must meet `condition`.
    pub fn pair(&mut self, condition: impl FnOnce(Pair) -> Condition) -> Result<Pair> {
        let pair = self.words.fact()?;
        self.need(condition(pair.clone()));
        Ok(pair)
    }

    /// Whether `KEY=VALUE` or `KEY for WHOM=VALUE` comes next.
    pub fn is_memory(&self) -> bool {
        let mut ahead = self.words.clone();
        self.is_fact() || ahead.word("a key").is_ok() && ahead.keyword("for") && ahead.is_fact()
    }

    /// One of those, which must meet `condition`.
    pub fn memory(
        &mut self,
        condition: impl FnOnce(MemoryPair) -> Condition,
    ) -> Result<MemoryPair> {
        let stem = (!self.is_fact() && self.is_memory()).then(|| self.word("a key")).transpose()?;
        stem.as_ref().map_or(Ok(()), |_| self.require("for"))?;
        let (last, value) = self.words.fact()?;
        let pair = match stem {
            Some(key) => MemoryPair { key, index: Some(last), value },
            None => MemoryPair { key: last, index: None, value },
        };
        self.need(condition(pair.clone()));
        Ok(pair)
    }

    pub fn fact(&mut self) -> Result<Pair> {
        self.pair(Condition::Fact)
    }

    /// `SPEAKER CONCEPT [KEY=VALUE...]`.
    pub fn request(&mut self) -> Result<Request> {
        Ok(Request {
            speaker: self.speaker()?,
            concept: self.concept()?,
            facts: self.all(Self::fact)?,
        })
    }
}
