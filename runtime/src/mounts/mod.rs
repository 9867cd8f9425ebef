//! The databases that are mounted, and what lets them be searched as one.

mod clashes;
mod mounting;
mod views;

pub(crate) use views::payload_of;
pub use views::{Line, Location, Payload, Rule};

use crate::error::{Error, Refusal};
use crate::labels::Label;
use crate::names::Names;
use crate::storage::IdMap;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use sayso_kernel::format::{self, GroupFlags, RuleFlags, Tables};
use sayso_kernel::matcher::Matcher;
use sayso_kernel::{Database, Fact, RuleHandle, Word};

/// A handle to a mounted database. It lasts through reloads, and goes stale at unmount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mount(u32);

impl Mount {
    /// The handle as a number, which is never 0.
    pub fn to_bits(self) -> u32 {
        self.0
    }

    /// The handle that gave `bits`. Other numbers give stale handles.
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

pub(crate) struct Mounted {
    handle: Mount,
    /// Its generation changes at each reload, since positions in the old database then mean nothing.
    matcher: Matcher,
    /// The label of each action in the database, where it has one.
    labels: Vec<Option<Label>>,
    voice_limits: Vec<(Declared, u32)>,
}

/// Which lines a writer's limit on voices counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Declared {
    All,
    Concept(Word),
    /// Those around each speaker of this name.
    Around(Word),
}

impl Mounted {
    pub fn handle(&self) -> Mount {
        self.handle
    }

    #[inline]
    pub fn matcher(&self) -> &Matcher {
        &self.matcher
    }

    pub fn database(&self) -> &Database {
        self.matcher.database()
    }

    #[inline]
    pub fn tables(&self) -> &Tables<'_> {
        self.matcher.database().tables()
    }

    pub fn action_label(&self, action: usize) -> Option<Label> {
        self.labels[action]
    }
}

/// The position of a record in a mounted database. It is good until the next mount, unmount or reload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spot {
    /// A position in [`Mounts::list`].
    pub mount: u32,
    pub position: u32,
}

impl Spot {
    /// Another position in the same database.
    #[inline(always)]
    pub fn beside(self, position: u32) -> Self {
        Self { position, ..self }
    }
}

/// A rule or line by identity, with a hint of where it was last seen. It may outlive its database.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reference {
    pub id: u64,
    /// The handle of its database, or 0. Another may have one of the same identity.
    pub home: u32,
    pub position: u32,
}

#[derive(Default)]
pub(crate) struct Mounts {
    /// In the order they were mounted.
    list: Vec<Mounted>,
    /// The last number given to a mount or generation, or to an unmount.
    generation: u32,
    /// For each word, a bit for each database that answers it as a concept. See [`Mounts::bit`].
    answering: Vec<u64>,
    /// The databases that may answer any concept.
    answering_all: u64,
    /// Every database.
    all: u64,
    /// For each key, likewise, the databases that have it.
    reading: Vec<u64>,
    /// For the name of each rule that is replaced or switched off, the last database to do so.
    overridden: IdMap<u64, u32>,
    concepts: IdMap<Word, Spot>,
    /// Some rule tests what a listener calls a speaker.
    reads_labels: bool,
    limits_voices: bool,
    keeps_places: bool,
    /// For each word, whether a rule for that concept tests a derived fact. Often it is empty.
    deriving: Vec<bool>,
    /// A rule for any concept does.
    always_derives: bool,
    /// For each word, whether it has been reported as a test that the game lacks.
    reported_tests: Vec<AtomicBool>,
    /// How many names there were at the last [`Mounts::learn_names`].
    learnt: usize,
}

impl Mounts {
    /// In the order they were mounted.
    #[inline]
    pub fn list(&self) -> &[Mounted] {
        &self.list
    }

    /// Changes at each mount, unmount and reload.
    #[inline]
    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// Whether any rule is replaced or switched off.
    #[inline(always)]
    pub fn has_overrides(&self) -> bool {
        !self.overridden.is_empty()
    }

    /// Makes new names quick to match with. Call it whenever one may have been added.
    #[inline]
    pub fn learn_names(&mut self, names: &Names) {
        if self.learnt != names.keys_end() + names.words_end() {
            self.learnt = names.keys_end() + names.words_end();
            self.list.iter_mut().for_each(|mounted| mounted.matcher.learn_names(names.tables()));
        }
    }

    #[inline]
    pub fn spot_of(&self, rule: RuleHandle) -> Option<Spot> {
        self.hinted(rule.generation, rule.position)
    }

    #[inline]
    pub fn reads_labels(&self) -> bool {
        self.reads_labels
    }

    #[inline(always)]
    pub fn limits_voices(&self) -> bool {
        self.limits_voices
    }

    /// Whether any talk keeps its place.
    #[inline(always)]
    pub fn keeps_places(&self) -> bool {
        self.keeps_places
    }

    /// Whether a query for `concept` must have its derived facts.
    #[inline(always)]
    pub fn derives(&self, concept: Word) -> bool {
        self.always_derives | self.deriving.get(concept.0 as usize).is_some_and(|&it| it)
    }

    /// The writers' limits on voices, latest mounted first.
    pub fn voice_limits(&self) -> impl Iterator<Item = (Declared, u32)> {
        let list = if self.limits_voices { &self.list[..] } else { &[] };
        list.iter().rev().flat_map(|mounted| mounted.voice_limits.iter().copied())
    }

    /// Notes that the game lacks this test, and returns whether that is news.
    pub fn report_unknown_test(&self, name: Word) -> bool {
        !self.reported_tests[name.0 as usize].swap(true, Relaxed)
    }

    /// Every concept that some rule is written for.
    pub fn answered_concepts(&self) -> impl Iterator<Item = Word> {
        (0..).zip(&self.answering).filter(|(_, bits)| **bits != 0).map(|(word, _)| Word(word))
    }

    /// The last bit stands for every database from there on.
    #[inline]
    fn bit(position: usize) -> u64 {
        1 << position.min(63)
    }

    pub fn position(&self, mount: Mount) -> Result<usize, Refusal> {
        self.list
            .iter()
            .position(|mounted| mounted.handle == mount)
            .ok_or(Refusal(&Error::StaleMount))
    }

    /// The positions of the databases that may have a rule for `concept`.
    #[inline(always)]
    pub fn answering(&self, concept: Option<Word>) -> impl Iterator<Item = usize> + use<> {
        self.positions(self.answering_bits(concept))
    }

    /// The position of a database, if no other may have a rule for `concept`.
    #[inline(always)]
    pub fn sole_answering(&self, concept: Option<Word>) -> Option<usize> {
        let bits = self.answering_bits(concept);
        ((bits & bits.wrapping_sub(1) == 0) & (bits << 1 != 0))
            .then_some(bits.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn answering_bits(&self, concept: Option<Word>) -> u64 {
        let of_concept = |word: Word| self.answering.get(word.0 as usize).copied().unwrap_or(0);
        concept.map_or(self.all, |word| of_concept(word) | self.answering_all)
    }

    /// The positions of the databases that have the key of any of `facts`.
    #[inline(always)]
    pub fn reading(&self, facts: &[Fact]) -> impl Iterator<Item = usize> + use<> {
        let of_key = |fact: &Fact| self.reading.get(fact.key.0 as usize).copied().unwrap_or(0);
        self.positions(facts.iter().fold(0, |bits, fact| bits | of_key(fact)))
    }

    #[inline(always)]
    fn positions(&self, mut bits: u64) -> impl Iterator<Item = usize> + use<> {
        let mut beyond = 63..self.list.len();
        core::iter::from_fn(move || {
            if bits << 1 == 0 {
                return (bits != 0).then(|| beyond.next())?;
            }
            let position = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(position)
        })
    }

    #[inline]
    pub fn at(&self, spot: Spot) -> &Mounted {
        &self.list[spot.mount as usize]
    }

    #[inline]
    pub fn rule(&self, spot: Spot) -> &format::Rule {
        &self.at(spot).tables().rules.rules[spot.position as usize]
    }

    /// The lines of a beat, in order. Other rules have none.
    pub fn beat_lines(&self, rule: Spot) -> impl Iterator<Item = Line<'_>> {
        let rule = Rule::new(self, rule);
        let group = rule.groups().first().filter(|_| rule.is_beat());
        let lines = group.map_or(0..0, |&it| self.group(rule.spot.beside(it)).lines.range());
        lines.map(move |position| Line::new(self, rule.spot.beside(position as u32)))
    }

    #[inline]
    pub fn group(&self, spot: Spot) -> &format::Group {
        &self.at(spot).tables().lines.groups[spot.position as usize]
    }

    #[inline]
    pub fn line(&self, spot: Spot) -> &format::Line {
        &self.at(spot).tables().lines.lines[spot.position as usize]
    }

    /// The latest declaration of `concept`.
    #[inline(always)]
    pub fn concept(&self, concept: Word) -> Option<(&Mounted, &format::Concept)> {
        if self.concepts.is_empty() { None } else { self.find_concept(concept) }
    }

    #[inline(never)]
    fn find_concept(&self, concept: Word) -> Option<(&Mounted, &format::Concept)> {
        let spot = self.concepts.get(&concept)?;
        let mounted = self.at(*spot);
        Some((mounted, &mounted.tables().rules.concepts[spot.position as usize]))
    }

    /// The position of the database that replaces the rule or switches it off, if one does.
    #[inline(always)]
    pub fn overrider(&self, spot: Spot) -> Option<u32> {
        if self.overridden.is_empty() { None } else { self.overrider_among(spot, &|_| true) }
    }

    #[inline(never)]
    pub fn is_live(&self, rule: RuleHandle) -> bool {
        self.spot_of(rule).is_some_and(|spot| self.overrider(spot).is_none())
    }

    /// The same, among the databases whose positions `applies` picks.
    #[inline(never)]
    pub fn overrider_among(&self, spot: Spot, applies: &dyn Fn(usize) -> bool) -> Option<u32> {
        let rule = self.rule(spot);
        let name = self.at(spot).tables().name_id(rule);
        let mut last = *self.overridden.get(&name)? as usize;
        if !applies(last) {
            let overrides = |mount: usize| self.list[mount].tables().rules.overrides.iter();
            let names_it = |mount| overrides(mount).any(|it| it.name_id.get() == name);
            last = (0..last).rev().find(|&mount| applies(mount) && names_it(mount))?;
        }
        Some(last as u32).filter(|&it| it != spot.mount || !rule.flags.has(RuleFlags::REPLACES))
    }

    /// Looks in each database, latest first.
    fn find(&self, find: impl Fn(&Tables<'_>) -> Option<u32>) -> impl Iterator<Item = Spot> {
        let latest_first = self.list.iter().enumerate().rev();
        latest_first.filter_map(move |(mount, mounted)| {
            Some(Spot { mount: mount as u32, position: find(mounted.tables())? })
        })
    }

    #[inline(never)]
    pub fn find_rule(&self, id: u64) -> Option<Spot> {
        self.find(|tables| tables.find_rule(id)).min_by_key(|&spot| self.overrider(spot).is_some())
    }

    /// Whether several rules of this identity are in force.
    pub fn is_ambiguous(&self, rule: u64) -> bool {
        let all = self.find(|tables| tables.find_rule(rule));
        self.list.len() > 1 && all.filter(|&spot| self.overrider(spot).is_none()).nth(1).is_some()
    }

    /// The line with this identity in the latest database of this name that has one.
    pub fn find_line_in(&self, database: &str, id: u64) -> Option<Spot> {
        let mut all = self.find(|tables| tables.find_line(id));
        all.find(|&spot| self.at(spot).database().name().eq_ignore_ascii_case(database))
    }

    #[inline(never)]
    pub fn find_line(&self, id: u64) -> Option<Spot> {
        self.find(|tables| tables.find_line(id)).next()
    }

    /// The group itself, or if it is imported the latest of its name.
    #[inline(always)]
    pub fn bind_group(&self, spot: Spot) -> Option<Spot> {
        let group = self.group(spot);
        if group.flags.has(GroupFlags::IMPORTED) {
            self.find_group(group.id.get())
        } else {
            Some(spot)
        }
    }

    #[cold]
    fn find_group(&self, id: u64) -> Option<Spot> {
        self.find(|tables| tables.find_group(id)).next()
    }

    #[inline]
    fn hinted(&self, generation: u32, position: u32) -> Option<Spot> {
        let mount =
            self.list.iter().position(|mounted| mounted.matcher.generation() == generation)?;
        Some(Spot { mount: mount as u32, position })
    }

    /// Where it was last seen, if it is still there.
    #[inline(always)]
    fn unmoved(
        &self,
        Reference { id, home, position }: Reference,
        id_at: impl Fn(&Tables<'_>, usize) -> Option<format::Wide>,
    ) -> Option<Spot> {
        let mount = self.list.iter().position(|mounted| mounted.handle.0 == home)?;
        let found = id_at(self.list[mount].tables(), position as usize)?;
        (found.get() == id).then_some(Spot { mount: mount as u32, position })
    }

    /// Where it is now: in its own database, if that is still mounted, or else in any.
    #[cold]
    fn moved(&self, it: Reference, is_rule: bool) -> Option<Spot> {
        let at_home = || {
            let mount = self.list.iter().position(|mounted| mounted.handle.0 == it.home)?;
            let find = if is_rule { Tables::find_rule } else { Tables::find_line };
            Some(Spot { mount: mount as u32, position: find(self.list[mount].tables(), it.id)? })
        };
        at_home().or_else(|| if is_rule { self.find_rule(it.id) } else { self.find_line(it.id) })
    }

    #[inline(always)]
    pub fn resolve_rule(&self, rule: Reference) -> Option<Spot> {
        self.unmoved(rule, |tables, at| Some(tables.rules.rules.get(at)?.id))
            .or_else(|| self.moved(rule, true))
    }

    #[inline(always)]
    pub fn resolve_line(&self, line: Reference) -> Option<Spot> {
        self.unmoved(line, |tables, at| Some(tables.lines.lines.get(at)?.id))
            .or_else(|| self.moved(line, false))
    }
}
