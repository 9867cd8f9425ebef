//! Who can be given each rule: by its criteria, and by whom its concept is asked of.

use super::cast::Role;
use super::{Budget, ExportError};
use crate::model::{
    ActionKind, Criterion, CriterionId, Language, Line, Model, Target, Test, fold_key, fold_word,
};
use crate::survey::{MAX_EXPANSION, NameId, RuleId, Survey};
use ahash::{AHashMap, AHashSet};
use sayso_kernel::number::whole_decimal;
use std::ops::RangeBounds;

/// The speaker of lines whose rules do not say who speaks.
pub const ANYONE: &str = "anyone";

/// One who can be given a rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Performer<'m> {
    /// `None` if it may be anyone.
    pub speaker: Option<&'m str>,
    /// A position among the cast's roles.
    pub role: Option<usize>,
}

pub struct Casting<'m> {
    pub survey: &'m Survey<'m>,
    /// For each rule.
    pub performers: Vec<Vec<Performer<'m>>>,
    /// For each role, its `who`, or else its first word.
    pub speakers: Vec<&'m str>,
    /// For each role, whether each criterion passes, if that can be told.
    verdicts: Vec<Vec<Option<bool>>>,
}

impl<'m> Casting<'m> {
    pub fn new(
        survey: &'m Survey<'m>,
        roles: &[&'m Role],
        budget: &mut Budget,
    ) -> Result<Self, ExportError> {
        let (model, asked) = (survey.model, asked_of(survey));
        let by_name = (survey.speaker_key != "who").then(|| Survey::new(model, Some("who")));
        let required = |survey: &Survey<'m>, rule: RuleId| {
            Some(Vec::from_iter(
                survey.speakers[rule].as_ref()?.iter().map(|&it| survey.words.name(it)),
            ))
        };
        let only_asked = |rule: RuleId| {
            let lists = survey.concepts[rule].as_ref()?.iter().map(|concept| asked.get(concept));
            Some(Vec::from_iter(lists.collect::<Option<Vec<_>>>()?.into_iter().flatten().copied()))
        };
        let key_of =
            |key: &'m Option<String>| fold_key(key.as_deref().unwrap_or(survey.speaker_key));
        let facts = |role: &'m Role| {
            AHashMap::from_iter(role.0.iter().map(|(key, it)| (key_of(key), &**it)))
        };
        let facts = Vec::from_iter(roles.iter().map(|role| facts(role)));
        let speakers =
            roles.iter().zip(&facts).map(|(role, it)| *it.get("who").unwrap_or(&&*role.0[0].1));
        let speakers = Vec::from_iter(speakers);
        // A role that does not state one of these keys has none of the values that rules test for.
        let identities = roles.iter().map(|role| key_of(&role.0[0].0)).chain(["who".into()]);
        let identities = AHashSet::from_iter(identities);
        let mut verdicts = Vec::new();
        for facts in &facts {
            budget.spend(model.criteria.len())?;
            verdicts.push(judge(model, |key| {
                let key = fold_key(key);
                facts
                    .get(&key)
                    .map(|&value| Some(value))
                    .or(identities.contains(&key).then_some(None))
            }));
        }

        let mut performers = Vec::new();
        for (id, rule) in model.rules.iter().enumerate() {
            let stated = required(survey, id).or_else(|| required(by_name.as_ref()?, id));
            let asked = only_asked(id).filter(|_| stated.is_none());
            let is = |name: &str, role: usize| fold_word(name) == fold_word(speakers[role]);
            budget.take(
                roles.len() * (1 + rule.criteria.len() + asked.as_ref().map_or(0, Vec::len)),
            )?;
            let fits = |&role: &usize| {
                let fails =
                    |&it: &usize| model.criteria[it].required && verdicts[role][it] == Some(false);
                !rule.criteria.iter().any(fails)
                    && asked.iter().all(|names| names.iter().any(|it| is(it, role)))
            };
            let cast = (0..roles.len()).filter(fits);
            let mut all = Vec::from_iter(
                cast.map(|at| Performer { speaker: Some(speakers[at]), role: Some(at) }),
            );
            let is_cast = |name: &str| {
                facts.iter().any(|it| it.values().any(|it| fold_word(it) == fold_word(name)))
            };
            let uncast = |speaker| Performer { speaker, role: None };
            match stated.or(asked) {
                Some(names) => {
                    let has_none = all.is_empty();
                    let names = names.into_iter().filter(|name| has_none || !is_cast(name));
                    all.extend(names.map(|name| uncast(Some(name))));
                }
                None if all.is_empty() => all.push(uncast((!roles.is_empty()).then_some(ANYONE))),
                None => {}
            }
            budget.spend(all.len() * size_of::<Performer<'_>>())?;
            performers.push(all);
        }
        Ok(Self { survey, performers, speakers, verdicts })
    }

    /// Whether a line's `if` lets this performer say it.
    pub fn may_say(&self, performer: Performer<'_>, line: &Line) -> bool {
        let (model, Some(id)) = (self.survey.model, line.options.condition) else { return true };
        let verdict = match (performer.role, performer.speaker.filter(|&it| it != ANYONE)) {
            (Some(role), _) => self.verdicts[role][id],
            (None, Some(name)) if self.survey.sizes[id] <= MAX_EXPANSION => {
                let is_name = |key: &str| fold_key(key) == fold_key(self.survey.speaker_key);
                verdict_of(model, id, &|key| is_name(key).then_some(Some(name)))
            }
            _ => None,
        };
        verdict != Some(false)
    }
}

/// Whether each criterion passes, if that can be told. `fact` gives `Some(None)` for a key whose
/// value is none of those tested for, and `None` for one that may hold anything.
fn judge<'v>(model: &Model, fact: impl Fn(&str) -> Option<Option<&'v str>>) -> Vec<Option<bool>> {
    let mut verdicts = Vec::with_capacity(model.criteria.len());
    for criterion in &model.criteria {
        verdicts.push(verdict(criterion, &fact, &|member| verdicts[member]));
    }
    verdicts
}

type Facts<'f, 'v> = &'f dyn Fn(&str) -> Option<Option<&'v str>>;

/// As [`judge`], for one small criterion.
fn verdict_of(model: &Model, id: CriterionId, fact: Facts<'_, '_>) -> Option<bool> {
    verdict(&model.criteria[id], fact, &|member| verdict_of(model, member, fact))
}

fn verdict(
    criterion: &Criterion,
    fact: Facts<'_, '_>,
    of_member: &dyn Fn(CriterionId) -> Option<bool>,
) -> Option<bool> {
    // One member with the verdict `decisive` settles it, as do all with the other.
    let combine = |decisive: bool| {
        let mut so_far = Some(!decisive);
        for verdict in criterion.test.members().iter().map(|&member| of_member(member)) {
            if verdict == Some(decisive) {
                return verdict;
            }
            so_far = so_far.and(verdict);
        }
        so_far
    };
    match (&criterion.test, criterion.test.key().and_then(fact)) {
        (Test::Word { words, negated, .. }, Some(Some(value))) => {
            Some(words.iter().any(|word| word.eq_ignore_ascii_case(value)) != *negated)
        }
        (Test::Number { low, high, negated, .. }, Some(Some(value))) => {
            whole_decimal(value).map(|number| (*low, *high).contains(&number) != *negated)
        }
        (
            Test::Word { negated: false, if_missing: false, .. }
            | Test::Number { negated: false, if_missing: false, .. },
            Some(None),
        ) => Some(false),
        (Test::Sum(_), _) => combine(true),
        (Test::Any { negated, .. }, _) => combine(true).map(|it| it != *negated),
        (Test::All { negated, .. }, _) => combine(false).map(|it| it != *negated),
        _ => None,
    }
}

/// The concepts that only followups raise, and only on speakers whom they name, with those names.
fn asked_of<'m>(survey: &Survey<'m>) -> AHashMap<NameId, Vec<&'m str>> {
    let (model, find) = (survey.model, |name: &str| survey.words.find(name));
    let (mut asked, mut open) = (AHashMap::<_, Vec<_>>::new(), Vec::new());
    let (mut leads_to, mut sources) = (AHashMap::<_, Vec<_>>::new(), AHashMap::<_, usize>::new());
    for issued in survey.followups() {
        let Some(concept) = find(&issued.followup.concept) else { continue };
        // Source games name entities, and raise the same concepts themselves.
        let file = model.files.get(issued.followup.at.file as usize);
        match &issued.followup.target {
            Target::Named(name) if file.is_some_and(|it| it.language != Language::Txt) => {
                asked.entry(concept).or_default().push(&**name)
            }
            _ => open.push(concept),
        }
        for &from in survey.concepts[issued.rule].iter().flat_map(|it| it.iter()) {
            leads_to.entry(from).or_default().push(concept);
            *sources.entry(concept).or_default() += 1;
        }
    }
    // Where concepts lead to each other in a ring, the game must raise one of them.
    let mut ready = Vec::from_iter(leads_to.keys().copied().filter(|it| !sources.contains_key(it)));
    while let Some(concept) = ready.pop() {
        for next in leads_to.remove(&concept).unwrap_or_default() {
            ready.extend(
                (*sources.entry(next).and_modify(|it| *it -= 1).or_default() == 0).then_some(next),
            );
        }
    }
    open.extend(leads_to.keys());
    let sent =
        model.schema.iter().filter(|it| fold_key(&it.key) == "concept").flat_map(|it| it.words());
    let rejoins = model.rules.iter().filter_map(|rule| rule.rejoin());
    let stimuli =
        model.rules.iter().flat_map(|rule| &rule.actions).filter_map(|it| match &it.kind {
            ActionKind::Stimulus(concept) => Some(concept),
            _ => None,
        });
    open.extend(sent.chain(rejoins).chain(stimuli).filter_map(|name| find(name)));
    open.iter().for_each(|concept| _ = asked.remove(concept));
    for names in asked.values_mut() {
        names.sort_by_cached_key(|name| fold_word(name));
        names.dedup_by_key(|name| fold_word(name));
    }
    asked
}
