//! The mounted databases' stories, with every name looked up so that events need look up none.

use super::Match;
use crate::director::tuning::Tuning;
use crate::error::reserved;
use crate::quest::book::{self, Book, CONCEPT_PREFIX, CONCEPTS, DETAILS, DIRECTOR_KEYS};
use crate::quest::{Graph, NodeId};
use crate::{Error, Outcome, Phase, Role, Side, Status};
use alloc::{collections::BTreeMap, format, vec::Vec};
use sayso::library::{Setup, database_section, identity};
use sayso::{Database, Key, Mount, Runtime, Word};

/// What an encounter's rule means.
#[derive(Clone, Copy)]
pub(super) struct Trigger {
    pub rule: u64,
    /// The checksum of its database, since a mod's quest may have rules of the same names.
    pub database: u64,
    pub node_id: NodeId,
    pub outcome: Outcome,
}

/// The names of a quest or of a point.
#[derive(Clone, Copy)]
pub(super) struct Names {
    pub word: Word,
    /// Only facts that something reads are published, so that quests cost no capacity otherwise.
    pub status: Option<Key>,
    pub count: Option<Key>,
}

/// The names that the story itself uses.
pub(super) struct Vocabulary {
    pub who: Key,
    pub topics: Vec<Word>,
    pub details: Vec<Key>,
    pub director: Vec<Key>,
    pub statuses: Vec<Word>,
    pub phases: Vec<Word>,
}

pub(super) struct Binding {
    /// What was mounted, with checksums.
    mounts: Vec<(Mount, u64)>,
    pub graph: Graph,
    pub tuning: Tuning,
    /// In order of rule and database.
    pub triggers: Vec<Trigger>,
    /// Each event's concept and the one that its encounters answer, in order of the first.
    pub concepts: Vec<(Word, Word)>,
    /// The concepts that some rule is written for, in order.
    pub answered: Vec<Word>,
    /// For each quest, its own and then its points'.
    names: Vec<Vec<Names>>,
    /// The keys of points that a patch has taken away.
    pub obsolete: Vec<Key>,
    pub vocabulary: Vocabulary,
    /// Why a database was left out, until that has been reported.
    pub refusal: Option<Error>,
    /// Room for one event's work.
    pub matches: Vec<Match>,
    pub dirty: Vec<u32>,
}

/// The keys of a quest's or a point's status and count, if anything has named them.
pub(super) fn keys_of(
    runtime: &Runtime,
    quest: &str,
    point: Option<&str>,
) -> (Option<Key>, Option<Key>) {
    let find = |ending: &str| runtime.find_key(&format!("quest.{quest}{ending}"));
    match point {
        Some(point) => (find(&format!(".{point}")), find(&format!(".{point}.count"))),
        None => (find(""), None),
    }
}

fn read(database: &Database) -> Result<(Book, Option<Tuning>), sayso::Error> {
    Ok((
        Book::of(database)?,
        database_section(database, Tuning::TAG).map(Tuning::read).transpose()?,
    ))
}

fn words<'a>(
    setup: &mut Setup<'_>,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<Word>, Error> {
    names.into_iter().map(|name| Ok(setup.word(name)?)).collect()
}

fn keys<'a>(
    setup: &mut Setup<'_>,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<Key>, Error> {
    names.into_iter().map(|name| Ok(setup.key(name)?)).collect()
}

impl Vocabulary {
    fn new(setup: &mut Setup<'_>, tuning: &Tuning) -> Result<Self, Error> {
        // These are found again by name when they are needed, which is seldom.
        words(setup, [Role::Mob, Role::Special, Role::Boss].map(Role::name))?;
        words(setup, [Side::Behind, Side::Beside, Side::Ahead].map(Side::name))?;
        words(setup, tuning.kinds().map(|(_, kind)| kind))?;
        Ok(Self {
            who: setup.key("who")?,
            topics: words(setup, CONCEPTS)?,
            details: keys(setup, DETAILS)?,
            director: keys(setup, DIRECTOR_KEYS)?,
            statuses: words(setup, Status::NAMES)?,
            phases: words(setup, Phase::ALL.map(Phase::name))?,
        })
    }
}

impl Binding {
    pub fn new(setup: &mut Setup<'_>) -> Result<Self, Error> {
        let mounted: Vec<(Mount, Database)> =
            setup.mounts().map(|(mount, database)| (mount, database.clone())).collect();
        let (mut tuning, mut refusal, mut concepts) = (Tuning::default(), None, Vec::new());
        let (mut plans, mut sources, mut positions) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (_, database) in &mounted {
            let (book, its_tuning) = match read(database) {
                Err(sayso::Error::Open(cause)) => {
                    refusal = Some(Error::Database { name: database.name().into(), cause });
                    Default::default()
                }
                read => read?,
            };
            tuning = its_tuning.unwrap_or(tuning);
            for concept in &book.concepts {
                concepts.push((
                    setup.word(concept)?,
                    setup.word(&format!("{CONCEPT_PREFIX}{concept}"))?,
                ));
            }
            // A later quest takes the place of an earlier one of its name.
            for plan in book.quests {
                let position = *positions.entry(identity(&plan.name)).or_insert(plans.len());
                if position == plans.len() {
                    plans.push(plan);
                    sources.push(database.checksum());
                } else {
                    (plans[position], sources[position]) = (plan, database.checksum());
                }
            }
        }
        concepts.sort_unstable();
        let triggers = triggers(&plans, &sources);
        Ok(Self {
            mounts: mounted.iter().map(|(mount, database)| (*mount, database.checksum())).collect(),
            names: plans.iter().map(|plan| name_all(setup, plan)).collect::<Result<_, _>>()?,
            vocabulary: Vocabulary::new(setup, &tuning)?,
            obsolete: Vec::new(),
            answered: setup.concepts().collect(),
            matches: reserved(triggers.len())?,
            dirty: reserved(triggers.len())?,
            graph: Graph::new(plans)?,
            tuning,
            triggers,
            concepts,
            refusal,
        })
    }

    pub fn is_current(&self, runtime: &Runtime) -> bool {
        runtime
            .mounts()
            .map(|(mount, database)| (mount, database.checksum()))
            .eq(self.mounts.iter().copied())
    }

    pub fn names(&self, node_id: NodeId) -> Names {
        self.names[node_id.quest as usize][node_id.point.map_or(0, |point| point as usize + 1)]
    }
}

fn triggers(plans: &[book::Quest], sources: &[u64]) -> Vec<Trigger> {
    let mut triggers = Vec::new();
    for (quest, (plan, &database)) in (0..).zip(plans.iter().zip(sources)) {
        for (point, plan) in (0..).zip(&plan.points) {
            let node_id = NodeId { quest, point: Some(point) };
            let encounters = plan.encounters.iter();
            triggers.extend(encounters.map(|it| Trigger {
                rule: it.rule,
                database,
                node_id,
                outcome: it.outcome,
            }));
        }
    }
    triggers.sort_unstable_by_key(|trigger| {
        (trigger.rule, trigger.database, trigger.node_id, trigger.outcome)
    });
    triggers
}

fn name_all(setup: &mut Setup<'_>, plan: &book::Quest) -> Result<Vec<Names>, Error> {
    for effects in plan.all_effects() {
        keys(setup, effects.writes.iter().map(|write| &*write.key))?;
        words(setup, effects.writes.iter().flat_map(|write| write.word.as_deref()))?;
    }
    let points = plan.points.iter().map(|point| Some(&*point.name));
    let name = |point: Option<&str>| {
        let (status, count) = keys_of(setup, &plan.name, point);
        Ok(Names { word: setup.word(point.unwrap_or(&plan.name))?, status, count })
    };
    [None].into_iter().chain(points).map(name).collect()
}
