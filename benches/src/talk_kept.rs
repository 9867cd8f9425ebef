//! The talk's method with facts kept in dense arrays, and no API at all.
#![allow(unsafe_code)]

use crate::script::{CROWD, SPEAKERS, Script, Step};
use crate::talk::{Cell, Facts, MISSING, Talk};

/// In a speaker's array, leaves the key to the world. It is a NaN that no fact has.
const ABSENT: u32 = u32::MAX;

type Change = (usize, [(u16, Cell); 4]);

/// Arrays with a cell for each of a [`Talk`]'s keys, the first uppermost.
struct Layered<'a, const N: usize>([&'a [Cell]; N]);

impl<const N: usize> Facts for Layered<'_, N> {
    #[inline(always)]
    fn at(&self, slot: usize) -> f32 {
        // SAFETY: only that `Talk` reads them, and its tests have none but its own keys.
        let values = self.0.map(|cells| *unsafe { cells.as_flattened().get_unchecked(slot) });
        if values[0].to_bits() == ABSENT { values[N - 1] } else { values[0] }
    }
}

pub struct KeptTalk {
    pub talk: Talk,
    own: Vec<Vec<Cell>>,
    world: Vec<Cell>,
    crowd: Vec<Vec<Cell>>,
    events: Vec<Change>,
    changes: Vec<Change>,
}

impl KeptTalk {
    pub fn new(script: &Script<'_>) -> Self {
        let talk = Talk::new(script.workload, script.workload.speaker_key);
        let array = |blank, facts: &mut dyn Iterator<Item = _>| {
            let mut cells = vec![blank; talk.key_count];
            facts
                .map(|at: (_, _)| talk.queries[at])
                .for_each(|(key, cell)| cells[usize::from(key)] = cell);
            cells
        };
        let own = |query| array([f32::from_bits(ABSENT); 2], &mut script.kept(query));
        let members = 0..CROWD.min(talk.queries.count());
        let change = |step: &Step| (step.speaker, step.facts.map(|at| talk.queries[at]));
        Self {
            own: (0..SPEAKERS).map(own).collect(),
            world: array(MISSING, &mut script.impersonal(SPEAKERS)),
            crowd: members.map(|query| array(MISSING, &mut script.kept(query))).collect(),
            events: script.events.iter().map(change).collect(),
            changes: script.changes.iter().map(change).collect(),
            talk,
        }
    }

    /// Lays an event over its speaker's facts, matches, and takes it off.
    #[inline]
    pub fn event(&mut self, nth: usize) -> i32 {
        let (speaker, facts) = &self.events[nth];
        let own = &mut self.own[*speaker];
        let under = facts.map(|(key, cell)| std::mem::replace(&mut own[usize::from(key)], cell));
        let score = self.talk.find_best(&Layered([own, &self.world]));
        facts.iter().zip(under).rev().for_each(|(fact, cell)| own[usize::from(fact.0)] = cell);
        score
    }

    #[inline]
    pub fn change(&mut self, nth: usize) {
        let (speaker, facts) = &self.changes[nth];
        facts.iter().for_each(|&(key, cell)| self.own[*speaker][usize::from(key)] = cell);
    }

    /// Matches the concept of an event for one of the crowd.
    #[inline]
    pub fn member(&mut self, event: usize, member: usize) -> i32 {
        let ((key, concept), cells) = (self.events[event].1[0], &mut self.crowd[member]);
        cells[usize::from(key)] = concept;
        self.talk.find_best(&Layered([cells]))
    }
}
