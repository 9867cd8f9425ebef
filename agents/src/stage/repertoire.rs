//! The strategies and behaviours of the mounted databases, and older editions that are still in use.

use super::format::{Behaviour, Book, Change, Kind, Name, RULE_PREFIX, Strategy, Value};
use alloc::vec::Vec;
use core::cmp::Reverse;
use sayso::library::fallible::{Grow, display, list};
use sayso::library::{Setup, identity};
use sayso::{Error, Mount, Runtime, Word};

/// A mounted behaviour, as a member of its category.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    category: u64,
    pub concept: Word,
    pub rule: u64,
    /// The checksum of its database, since a mod may have a rule of the same name.
    pub database: u64,
    pub edition: u64,
    pub is_default: bool,
}

pub(super) struct Repertoire {
    mounts: Vec<(Mount, u64)>,
    /// Each in order of edition.
    pub strategies: Vec<Strategy>,
    pub behaviours: Vec<Behaviour>,
    /// The identity and edition of each mounted strategy, in order.
    mounted: Vec<(u64, u64)>,
    /// In order of category and rule.
    candidates: Vec<Candidate>,
}

fn checksums(runtime: &Runtime) -> impl Iterator<Item = (Mount, u64)> {
    runtime.mounts().map(|(mount, database)| (mount, database.checksum()))
}

/// Sorts by `key`, and of those with one key keeps the last.
fn latest<T>(items: Vec<T>, key: impl Fn(&T) -> u64) -> Result<Vec<T>, Error> {
    let mut numbered = list(items.into_iter().enumerate())?;
    numbered.sort_unstable_by_key(|(at, item)| (key(item), Reverse(*at)));
    numbered.dedup_by_key(|(_, item)| key(item));
    Ok(list(numbered.into_iter().map(|(_, item)| item))?)
}

impl Repertoire {
    /// Also gives the error of a database whose section is damaged, and is left out.
    pub fn new(setup: &mut Setup<'_>, kept: Book) -> Result<(Self, Option<Error>), Error> {
        let (mut all, mut refusal) = (Book::default(), None);
        let (mut mounted, mut candidates) = (Vec::new(), Vec::new());
        for database in list(setup.mounts().map(|(_, database)| database.clone()))? {
            let book = match Book::of(&database) {
                Err(Error::Open(cause)) => {
                    let name = database.name().escape_debug();
                    let text = format_args!("the behaviours in \"{name}\" are left out: {cause}");
                    refusal = Some(Error::Library(display(&text)?));
                    continue;
                }
                book => book?,
            };
            mounted.try_extend(book.strategies.iter().map(|it| (it.name.id(), it.edition)))?;
            for behaviour in &book.behaviours {
                let prefixed = |name: &Name| display(&format_args!("{RULE_PREFIX}{name}"));
                candidates.try_push(Candidate {
                    category: behaviour.category.id(),
                    concept: setup.word(&prefixed(&behaviour.category)?)?,
                    rule: identity(&prefixed(&behaviour.name)?),
                    database: database.checksum(),
                    edition: behaviour.edition,
                    is_default: behaviour.is_default(),
                })?;
            }
            all.strategies.try_extend(book.strategies)?;
            all.behaviours.try_extend(book.behaviours)?;
        }
        all.strategies.try_extend(kept.strategies)?;
        all.behaviours.try_extend(kept.behaviours)?;
        give_names(setup, &all)?;
        let mut candidates = latest(candidates, |it| it.rule)?;
        candidates.sort_unstable_by_key(|it| (it.category, it.rule));
        let repertoire = Self {
            mounts: list(checksums(setup))?,
            strategies: latest(all.strategies, |it| it.edition)?,
            behaviours: latest(all.behaviours, |it| it.edition)?,
            mounted: latest(mounted, |it| it.0)?,
            candidates,
        };
        Ok((repertoire, refusal))
    }

    pub fn is_current(&self, runtime: &Runtime) -> bool {
        checksums(runtime).eq(self.mounts.iter().copied())
    }

    pub fn find_strategy(&self, edition: u64) -> Option<&Strategy> {
        self.strategies.get(self.strategies.binary_search_by_key(&edition, |it| it.edition).ok()?)
    }

    pub fn find_behaviour(&self, edition: u64) -> Option<&Behaviour> {
        self.behaviours.get(self.behaviours.binary_search_by_key(&edition, |it| it.edition).ok()?)
    }

    pub fn strategy(&self, edition: u64) -> &Strategy {
        self.find_strategy(edition).expect("a load checks every edition")
    }

    pub fn behaviour(&self, edition: u64) -> &Behaviour {
        self.find_behaviour(edition).expect("a load checks every edition")
    }

    pub fn mounted(&self, name: &str) -> Option<&Strategy> {
        let at = self.mounted.binary_search_by_key(&identity(name), |it| it.0).ok()?;
        Some(self.strategy(self.mounted[at].1))
    }

    pub fn all_mounted(&self) -> impl Iterator<Item = &Strategy> {
        self.mounted.iter().map(|&(_, edition)| self.strategy(edition))
    }

    pub fn candidates(&self, category: &Name) -> &[Candidate] {
        let start = self.candidates.partition_point(|it| it.category < category.id());
        let end = self.candidates.partition_point(|it| it.category <= category.id());
        &self.candidates[start..end]
    }
}

/// Gives the runtime every name that a performance will look up.
fn give_names(setup: &mut Setup<'_>, book: &Book) -> Result<(), Error> {
    let name_fact = |setup: &mut Setup<'_>, key: &str, value: Option<&Value>| {
        if let Some(Value::Text(word)) = value
            && !word.is_empty()
        {
            setup.word(word)?;
        }
        setup.key(key).map(drop)
    };
    for strategy in &book.strategies {
        strategy.roles.iter().try_for_each(|role| name_fact(setup, role, None))?;
        for event in strategy.blocks.iter().flat_map(|block| &block.events) {
            setup.word(event)?;
        }
    }
    for action in book.behaviours.iter().flat_map(|behaviour| &behaviour.actions) {
        if let Kind::Say(concept) = &action.kind {
            setup.word(concept)?;
            action.fields.iter().try_for_each(|(key, value)| name_fact(setup, key, Some(value)))?;
        } else if let Kind::Remember(writes) = &action.kind {
            for write in writes {
                let value = if let Change::Set(value) = &write.change { Some(value) } else { None };
                name_fact(setup, &write.key, value)?;
            }
        }
    }
    Ok(())
}
