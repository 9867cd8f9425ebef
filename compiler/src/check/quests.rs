//! Points that no event can reach, and tests of story facts that will never hold.
//!
//! Cycles, impossible joins and unbound parameters are errors, found while quests are read.

use super::usage::Name;
use super::{Context, Findings, dead_rules, quoted};
use crate::model::{fold_key, fold_word};
use crate::suggest::{Suggester, suggest};
use ahash::{AHashMap, AHashSet};
use sayso_kernel::identity::of_name;
use sayso_story::format::{
    Book, CAUSE_KEY, CONCEPT_PREFIX, CONCEPTS, DETAILS, DIRECTOR_KEYS, Quest,
};
use sayso_story::{Outcome, Phase, Status};

/// Whether the key is one that the story publishes, if it is spelled right.
pub fn is_story_key(key: &str) -> bool {
    let key = fold_key(key);
    key.starts_with("quest.") || key.starts_with("director.")
}

/// Whether the key comes with the story's concepts, and a rule answers one of those.
pub fn is_detail(context: &Context<'_>, key: &str) -> bool {
    let is_among =
        |names: &[&str], name: &str| names.iter().any(|it| it.eq_ignore_ascii_case(name));
    is_among(&DETAILS, key)
        && (context
            .model
            .rules
            .iter()
            .any(|rule| rule.generated && rule.name.starts_with(CONCEPT_PREFIX))
            || context.usage.concepts().any(|concept| is_among(&CONCEPTS, concept)))
}

pub fn check(context: &Context<'_>, base: Book, findings: &mut Findings<'_>) {
    let book = crate::quest::book(context.model);
    unreachable(context, &book, findings);
    // A quest with an error is not in the book, so tests of it would be blamed wrongly.
    if !context.may_lack_parts {
        let quests = base.quests.iter().chain(&book.quests);
        let known = Known {
            suggester: Suggester::new(quests.clone().map(|quest| &*quest.name)),
            quests: quests.map(|quest| (of_name(&quest.name), quest)).collect(),
        };
        known.check_facts(context, findings);
        if !known.quests.is_empty() {
            unknown_concepts(context, findings);
        }
    }
}

/// Concepts that are named like those that quests raise, in rules that ask which quest it is.
fn unknown_concepts(context: &Context<'_>, findings: &mut Findings<'_>) {
    let Context { model, survey, .. } = context;
    let raised = super::followups::raised(survey).into_iter().map(|(concept, ..)| concept);
    let listed = context.schema.iter().flat_map(|entry| entry.words());
    let mut known: AHashSet<_> =
        raised.chain(CONCEPTS).chain(listed.map(|it| &**it)).map(fold_word).collect();
    let of_quests = || CONCEPTS.into_iter().filter(|name| is_named_for_quests(name));
    for (id, rule) in context.rules() {
        let asks_which = || {
            let mut keys = rule.criteria.iter().filter_map(|&id| model.criteria[id].test.key());
            keys.any(|key| matches!(&*fold_key(key), "quest" | "point"))
        };
        for concept in survey.concepts[id].iter().flat_map(|concepts| concepts.iter()) {
            let name = survey.words.name(*concept);
            let is_suspect = is_named_for_quests(name) && asks_which()
                || of_quests().any(|meant| super::typo::is_slip(name, meant));
            if is_suspect && known.insert(fold_word(name)) {
                let message = format!("quests raise no concept called {}", quoted(name));
                let help = format!("they raise {}", of_quests().collect::<Vec<_>>().join(", "));
                findings
                    .add("unknown-story-fact", rule.at, message)
                    .about(name)
                    .rule(id)
                    .help(help);
            }
        }
    }
}

fn is_named_for_quests(concept: &str) -> bool {
    ["quest", "point"].iter().any(|start| fold_word(concept).starts_with(start))
}

fn unreachable(context: &Context<'_>, book: &Book, findings: &mut Findings<'_>) {
    let generated = context.model.rules.iter().filter(|rule| rule.generated);
    let dead = generated
        .filter_map(|rule| Some((rule, dead_rules::why_it_never_matches(context, rule).err()?)));
    let dead: AHashMap<_, _> =
        dead.map(|(rule, why)| (of_name(&rule.name), (rule.at, why))).collect();
    for (quest, point) in
        book.quests.iter().flat_map(|quest| quest.points.iter().map(move |point| (quest, point)))
    {
        let mut successes = point.encounters.iter().filter(|it| it.outcome == Outcome::Success);
        let is_hopeless =
            point.subquest.is_none() && successes.all(|it| dead.contains_key(&it.rule));
        let subject =
            format!("the point {} of the quest {}", quoted(&point.name), quoted(&quest.name));
        for encounter in &point.encounters {
            let Some((at, why)) = dead.get(&encounter.rule) else { continue };
            let (code, message) = match is_hopeless && encounter.outcome == Outcome::Success {
                true => ("unreachable-point", format!("{subject} can never succeed: {why}")),
                false => {
                    ("never-matches", format!("this encounter of {subject} can never match: {why}"))
                }
            };
            findings.add(code, *at, message).about(format!("{subject} {}", encounter.text));
        }
    }
}

struct Known<'b> {
    quests: AHashMap<u64, &'b Quest>,
    suggester: Suggester<'b>,
}

/// What is wrong with a name, and what may have been meant.
type Problem = (String, Option<String>);

impl Known<'_> {
    fn check_facts(&self, context: &Context<'_>, findings: &mut Findings<'_>) {
        let mut report = |name: &Name<'_>, (problem, meant): Problem| {
            let finding =
                findings.add("unknown-story-fact", name.read.first, problem).about(name.spelling);
            finding.rule(name.read.uses.first_rule).suggest(meant.as_deref());
        };
        let written: AHashSet<_> =
            context.schema.iter().map(|entry| fold_key(&entry.key)).collect();
        for (key, words) in context.usage.keys.iter().zip(&context.usage.words) {
            let folded = fold_key(key.spelling);
            if !key.read.any() || key.is_paired() || written.contains(&folded) {
                continue;
            }
            let words = words.iter().filter(|word| word.read.any());
            match self.words_of(key.spelling) {
                Err(doubt) => report(key, doubt),
                Ok(Some(held)) => {
                    for word in words.filter(|word| {
                        !held.iter().any(|it| it.eq_ignore_ascii_case(word.spelling))
                    }) {
                        let choices = if held.is_empty() {
                            "it is a number".into()
                        } else {
                            format!("it is one of {}", held.join(", "))
                        };
                        let problem = format!(
                            "{} is never {}: {choices}",
                            key.spelling,
                            quoted(word.spelling)
                        );
                        report(
                            word,
                            (problem, suggest(word.spelling, held.iter().copied()).map(Into::into)),
                        );
                    }
                }
                Ok(None) if folded == "quest" => {
                    words.for_each(|word| {
                        self.quest(word.spelling)
                            .err()
                            .into_iter()
                            .for_each(|doubt| report(word, doubt))
                    });
                }
                Ok(None) => {}
            }
        }
    }

    /// A name that is near no quest's may be that of a quest in another database.
    fn quest(&self, name: &str) -> Result<Option<&Quest>, Problem> {
        let quest = self.quests.get(&of_name(name)).copied();
        match quest.is_none().then(|| self.suggester.nearest(name)).flatten() {
            Some(meant) => {
                Err((format!("no quest is called {}", quoted(name)), Some(meant.into())))
            }
            None => Ok(quest),
        }
    }

    /// The words that a key of the story's can hold. `None` if it is not the story's.
    fn words_of(&self, key: &str) -> Result<Option<Vec<&'static str>>, Problem> {
        use Status::{Active, Closed, Early, Enabled, Failed, Succeeded, Waiting};
        let parts: Vec<_> = key.splitn(4, '.').collect();
        if key.eq_ignore_ascii_case(CAUSE_KEY) && !self.quests.contains_key(&of_name(parts[1])) {
            return Ok(None);
        }
        let (quest, point, rest) = match (&*fold_word(parts[0]), &parts[1..]) {
            ("director", [_, ..]) => {
                let problem = format!("the director has no fact called {}", quoted(key));
                return match DIRECTOR_KEYS.iter().position(|it| it.eq_ignore_ascii_case(key)) {
                    Some(0) => Ok(Some(Phase::ALL.map(Phase::name).into())),
                    Some(_) => Ok(Some(Vec::new())),
                    None => Err((problem, suggest(key, DIRECTOR_KEYS).map(Into::into))),
                };
            }
            ("quest", [quest, more @ ..]) => (self.quest(quest)?, more.first(), more.get(1)),
            _ => return Ok(None),
        };
        if let Some((quest, point)) = quest.zip(point) {
            let names = quest.points.iter().map(|point| &*point.name);
            if !names.clone().any(|name| name.eq_ignore_ascii_case(point)) {
                let problem = format!(
                    "the quest {} has no point called {}",
                    quoted(&quest.name),
                    quoted(point)
                );
                return Err((problem, suggest(point, names).map(Into::into)));
            }
        }
        let statuses: &[Status] = match (point, rest) {
            (None, _) => &[Waiting, Active, Succeeded, Failed, Closed],
            (_, None) => &[Waiting, Early, Enabled, Succeeded, Failed, Closed],
            (_, Some(rest)) if rest.eq_ignore_ascii_case("count") => &[],
            (_, Some(rest)) => {
                return Err((
                    format!("a point has no fact called {}", quoted(rest)),
                    Some("count".into()),
                ));
            }
        };
        Ok(Some(statuses.iter().map(|status| status.name()).collect()))
    }
}
