//! What holds across a whole model, worked out once for the checks and the exports: who can speak
//! each rule, on which concepts, and what uses each criterion and group.

mod describe;
mod groups;

pub use describe::{describe, describe_with_name};
pub use groups::{GroupSummary, Speakers};

use crate::model::{
    CriterionId, Derivation, Followup, GroupId, Line, Model, Restrictions, Rule, Target, Test,
    fold_key, fold_word,
};
use ahash::{AHashMap, AHashSet};
use std::borrow::Cow;
use std::rc::Rc;

/// A position in [`Model::rules`].
pub type RuleId = usize;
/// A number that all spellings of one key, or of one word, share.
pub type NameId = usize;

/// Lists and composites larger than this are not expanded for each rule that uses them. That
/// keeps the work linear; it can hide a finding, but never make a false one.
pub const MAX_EXPANSION: usize = 64;

/// The keys by which games say who is speaking, most telling first.
const SPEAKER_KEYS: [&str; 4] = ["who", "playerclass", "model", "classname"];

/// Numbers names in order of arrival.
pub struct Interner<'m> {
    fold: fn(&str) -> Cow<'_, str>,
    ids: AHashMap<Cow<'m, str>, NameId>,
    spellings: Vec<&'m str>,
}

impl<'m> Interner<'m> {
    pub fn of_keys() -> Self {
        Self { fold: fold_key, ids: AHashMap::new(), spellings: Vec::new() }
    }

    pub fn of_words() -> Self {
        Self { fold: fold_word, ..Self::of_keys() }
    }

    pub fn add(&mut self, name: &'m str) -> NameId {
        *self.ids.entry((self.fold)(name)).or_insert_with(|| {
            self.spellings.push(name);
            self.spellings.len() - 1
        })
    }

    pub fn find(&self, name: &str) -> Option<NameId> {
        self.ids.get(&*(self.fold)(name)).copied()
    }

    /// As it was first spelled.
    pub fn name(&self, id: NameId) -> &'m str {
        self.spellings[id]
    }
}

/// How rules use a criterion, directly or through composites.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub count: usize,
    pub first_rule: Option<RuleId>,
}

impl Uses {
    pub fn add(&mut self, more: Self) {
        self.count = self.count.saturating_add(more.count);
        self.first_rule = self.first_rule.into_iter().chain(more.first_rule).min();
    }

    pub fn by(rule: Option<RuleId>) -> Self {
        Self { count: 1, first_rule: rule }
    }
}

/// The words that a rule requires a fact to be one of. `None` if others may do.
pub type Required = Option<Rc<[NameId]>>;

pub struct Survey<'m> {
    pub model: &'m Model,
    /// Every word that a criterion names.
    pub words: Interner<'m>,
    pub speaker_key: &'m str,
    /// For each criterion, how many tests it expands to.
    pub sizes: Vec<usize>,
    pub criterion_uses: Vec<Uses>,
    /// For each rule.
    pub concepts: Vec<Required>,
    pub speakers: Vec<Required>,
    pub groups: Vec<GroupSummary>,
}

impl<'m> Survey<'m> {
    /// Without a `speaker_key`, it is `who`, or what Source games use in its place.
    pub fn new(model: &'m Model, speaker_key: Option<&'m str>) -> Self {
        let mut words = Interner::of_words();
        let concepts = required_words(model, "concept", &mut words);
        let mut candidates =
            SPEAKER_KEYS.into_iter().map(|key| (key, required_words(model, key, &mut words)));
        let is_common = |(key, speakers): &(&str, Vec<Required>)| {
            let count = speakers.iter().flatten().count();
            count > 0 && (*key == "who" || count * 4 >= speakers.len())
        };
        let found = speaker_key.is_none().then(|| candidates.find(is_common)).flatten();
        let (speaker_key, speakers) = found.unwrap_or_else(|| {
            let key = speaker_key.unwrap_or("who");
            (key, required_words(model, key, &mut words))
        });
        let groups = groups::survey(model, &speakers);
        let (sizes, criterion_uses) = (sizes(model), criterion_uses(model, &groups));
        Self { model, words, speaker_key, sizes, criterion_uses, concepts, speakers, groups }
    }

    /// The one speaker whose rule it is.
    pub fn speaker(&self, rule: RuleId) -> Option<NameId> {
        Speakers::of(&self.speakers[rule]).one()
    }

    /// Everyone who has a rule.
    pub fn all_speakers(&self) -> AHashSet<NameId> {
        self.speakers.iter().flatten().flat_map(|speakers| speakers.iter().copied()).collect()
    }

    /// Whether the rule answers whenever it is the best match, never stepping aside for the next.
    pub fn is_always_eligible(&self, rule: &Rule) -> bool {
        let asks_game =
            |&id: &CriterionId| matches!(self.model.criteria[id].test, Test::Game { .. });
        let lasts = |&group: &GroupId| self.groups[group].never_runs_out;
        rule.once.is_none()
            && rule.cooldown.is_none()
            && rule.keeps_place.is_none()
            && rule.chance.is_none()
            && !rule.criteria.iter().any(asks_game)
            && (rule.groups.is_empty() || rule.groups.iter().any(lasts))
    }

    /// The word and number tests in a rule's criteria, or `None` if there are too many to list.
    pub fn plain_tests(&self, rule: &Rule) -> Option<Vec<CriterionId>> {
        if rule.criteria.iter().any(|&id| self.sizes[id] > MAX_EXPANSION) {
            return None;
        }
        let (mut pending, mut tests) = (rule.criteria.clone(), Vec::new());
        while let Some(id) = pending.pop() {
            let test = &self.model.criteria[id].test;
            pending.extend(test.members());
            tests.extend(test.key().map(|_| id));
        }
        Some(tests)
    }

    /// Every followup that a rule can issue.
    pub fn followups(&self) -> impl Iterator<Item = Issued<'m>> {
        let rules = self.model.rules.iter().enumerate().flat_map(|(id, rule)| {
            let issuer = self.speaker(id);
            rule.followups.iter().map(move |followup| Issued { followup, rule: id, issuer })
        });
        let groups = self.model.groups.iter().zip(&self.groups);
        let used = groups.filter_map(|(group, facts)| Some((group, facts.first_rule?, facts)));
        rules.chain(used.flat_map(move |(group, rule, facts)| {
            group.lines.iter().flat_map(move |line| {
                let issuer = self.speaker_of(line, facts.speakers.one());
                line.followups.iter().map(move |followup| Issued { followup, rule, issuer })
            })
        }))
    }

    /// Who speaks a line in a rule of `owner`'s. In a beat, it may be someone else.
    pub fn speaker_of(&self, line: &Line, owner: Option<NameId>) -> Option<NameId> {
        match &line.options.by {
            None | Some(Target::Issuer) => owner,
            Some(Target::Named(name)) => self.words.find(name),
            Some(_) => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Issued<'m> {
    pub followup: &'m Followup,
    /// The first rule that can issue it.
    pub rule: RuleId,
    /// The one speaker who can.
    pub issuer: Option<NameId>,
}

fn sizes(model: &Model) -> Vec<usize> {
    let mut sizes: Vec<usize> = Vec::with_capacity(model.criteria.len());
    for criterion in &model.criteria {
        let members = criterion.test.members().iter().map(|&member| sizes[member]);
        sizes.push(members.fold(1, usize::saturating_add));
    }
    sizes
}

fn criterion_uses(model: &Model, groups: &[GroupSummary]) -> Vec<Uses> {
    let mut direct = vec![Uses::default(); model.criteria.len()];
    for (id, rule) in model.rules.iter().enumerate() {
        rule.criteria.iter().for_each(|&criterion| direct[criterion].add(Uses::by(Some(id))));
    }
    for (group, summary) in model.groups.iter().zip(groups) {
        let conditions = group.lines.iter().filter_map(|line| line.options.condition);
        conditions.for_each(|id| direct[id].add(Uses::by(summary.first_rule)));
    }
    let mut uses = with_members(model, direct.clone());
    // A count is used by the tests that read it, or else by some text or write.
    let mut counts = AHashMap::from_iter(
        model.counted_criteria().filter(|it| !it.0.imported).map(|it| (it.1, None)),
    );
    for (criterion, used) in model.criteria.iter().zip(&uses).filter(|it| it.1.count > 0) {
        for derivation in criterion.test.keys().filter_map(|key| model.derivation(key)) {
            if let Derivation::Count(Some(id)) = *derivation {
                counts.insert(id, used.first_rule);
            }
        }
    }
    if !counts.is_empty() {
        counts.into_iter().for_each(|(id, rule)| direct[id].add(Uses::by(rule)));
        uses = with_members(model, direct);
    }
    uses
}

fn with_members(model: &Model, mut uses: Vec<Uses>) -> Vec<Uses> {
    for (id, criterion) in model.criteria.iter().enumerate().rev() {
        let outer = uses[id];
        criterion.test.members().iter().for_each(|&member| uses[member].add(outer));
    }
    uses
}

/// For each rule, the shortest list of words that it restricts `key` to.
fn required_words<'m>(model: &'m Model, key: &str, names: &mut Interner<'m>) -> Vec<Required> {
    let restrictions = Restrictions::on(key, model);
    let mut of_criteria: Vec<Required> = Vec::with_capacity(model.criteria.len());
    for (id, criterion) in model.criteria.iter().enumerate() {
        let mut members = criterion.test.members().iter().map(|&member| &of_criteria[member]);
        let words: Option<Vec<NameId>> = match &criterion.test {
            _ if !restrictions.by(id) => None,
            Test::Word { words, .. } => Some(words.iter().map(|word| names.add(word)).collect()),
            Test::All { .. } => members.find_map(|words| words.as_deref()).map(Vec::from),
            _ => members.try_fold(Vec::new(), |mut all, words| {
                all.extend(words.as_deref()?);
                (all.len() <= MAX_EXPANSION).then_some(all)
            }),
        };
        let listed = words.filter(|words| (1..=MAX_EXPANSION).contains(&words.len()));
        of_criteria.push(listed.map(|mut words| {
            words.sort_unstable();
            words.dedup();
            words.into()
        }));
    }
    let of_rule = |rule: &Rule| {
        restrictions
            .of_rule(rule)
            .filter_map(|id| of_criteria[id].as_ref())
            .min_by_key(|words| words.len())
            .cloned()
    };
    model.rules.iter().map(of_rule).collect()
}
