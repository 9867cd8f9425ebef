//! Every line that can be spoken, with who speaks it, when, and in answer to what.

use super::casting::{Casting, Performer};
use super::{Budget, ExportError};
use crate::model::{Followup, Language, Line, Model, Rule, Target, Test, fold_key, fold_word};
use crate::survey::{MAX_EXPANSION, NameId, RuleId, Survey, describe};
use ahash::{AHashMap, AHashSet};

const MAX_PROMPTS: usize = 3;
const MAX_CRITERIA: usize = 20;

/// A line, as one speaker has it.
#[derive(Clone, Copy)]
pub struct Part<'m> {
    pub line: &'m Line,
    /// `None` if it may be anyone.
    pub speaker: Option<&'m str>,
    /// A position among the cast's roles, if it is the rule's speaker who has the line.
    pub role: Option<usize>,
    /// The first rule that gives it to that speaker.
    pub rule: RuleId,
    /// In a beat, the position of the part before it.
    after: Option<usize>,
}

pub struct Script<'m> {
    pub survey: &'m Survey<'m>,
    /// In the order of the rules.
    pub parts: Vec<Part<'m>>,
    /// By concept: the parts whose followups raise it, and whom they ask.
    prompts: AHashMap<NameId, Vec<(usize, &'m Target)>>,
}

impl<'m> Script<'m> {
    pub fn new(casting: &Casting<'m>, budget: &mut Budget) -> Result<Self, ExportError> {
        let survey = casting.survey;
        let mut script = Self { survey, parts: Vec::new(), prompts: AHashMap::new() };
        let mut visited = AHashSet::new();
        for (id, rule) in survey.model.rules.iter().enumerate() {
            for &performer in &casting.performers[id] {
                let first = script.parts.len();
                let mut groups: Vec<_> = rule.groups.iter().rev().collect();
                while let Some(&group) = groups.pop() {
                    budget.spend(0)?;
                    if visited.insert((group, performer)) {
                        let lines = survey.model.groups[group].lines.iter();
                        let lines =
                            Vec::from_iter(lines.filter(|it| casting.may_say(performer, it)));
                        groups.extend(lines.iter().rev().filter_map(|line| line.group.as_ref()));
                        script.add_lines(&lines, id, performer, budget)?;
                    }
                }
                // A rule's own followups come after any of its lines, or the last of its beat.
                let mut own = first..script.parts.len();
                let prompting: Vec<_> = match rule.beat {
                    Some(_) => own.next_back().into_iter().collect(),
                    None => own.take(MAX_PROMPTS).collect(),
                };
                prompting
                    .into_iter()
                    .try_for_each(|at| script.add_prompts(at, &rule.followups, budget))?;
            }
        }
        Ok(script)
    }

    fn add_lines(
        &mut self,
        lines: &[&'m Line],
        rule: RuleId,
        performer: Performer<'m>,
        budget: &mut Budget,
    ) -> Result<(), ExportError> {
        let is_beat = self.survey.model.rules[rule].beat.is_some();
        let mut after = None;
        for &line in lines.iter().filter(|line| line.group.is_none()) {
            budget.spend(0)?;
            let (speaker, role) = match &line.options.by {
                None | Some(Target::Issuer) => (performer.speaker, performer.role),
                Some(Target::Named(name)) => (Some(name.as_str()), None),
                Some(_) => (None, None),
            };
            let position = self.parts.len();
            self.parts.push(Part { line, speaker, role, rule, after });
            self.add_prompts(position, &line.followups, budget)?;
            after = is_beat.then_some(position);
        }
        Ok(())
    }

    fn add_prompts(
        &mut self,
        part: usize,
        followups: &'m [Followup],
        budget: &mut Budget,
    ) -> Result<(), ExportError> {
        for followup in followups {
            budget.spend(0)?;
            if let Some(concept) = self.survey.words.find(&followup.concept) {
                self.prompts.entry(concept).or_default().push((part, &followup.target));
            }
        }
        Ok(())
    }

    /// The lines that `part` may be an answer to, one a line: `coach: Got it!`
    ///
    /// Each is in the words that `translate` gives, or else in the script's.
    pub fn answers(&self, part: &Part<'_>, translate: impl Fn(&Line) -> Option<String>) -> String {
        let concepts = self.survey.concepts[part.rule].iter().flat_map(|concepts| concepts.iter());
        let prompts = concepts.filter_map(|concept| self.prompts.get(concept)).flatten();
        let from = required_word(self.survey.model, &self.survey.model.rules[part.rule], "from");
        let fitting = prompts.take(MAX_EXPANSION * 4).filter(|&&(at, target)| {
            let issuer = self.parts[at].speaker;
            may_be(issuer, from)
                && match target {
                    Target::Issuer => may_be(issuer, part.speaker),
                    Target::Named(name) => {
                        self.survey.speaker_key != "who" || may_be(Some(name), part.speaker)
                    }
                    _ => true,
                }
        });
        let earlier =
            part.after.map_or_else(|| fitting.map(|&(at, _)| at).collect(), |at| vec![at]);
        let earlier = earlier.into_iter().map(|at| &self.parts[at]);
        let mut quoted = Vec::new();
        for Part { line, speaker, .. } in
            earlier.filter(|part| !is_relay(self.survey.model, part.line))
        {
            let words = if line.text.is_empty() { &line.name } else { &line.text };
            let words = translate(line).unwrap_or_else(|| words.clone());
            let quote = speaker.map_or_else(|| words.clone(), |who| format!("{who}: {words}"));
            if quoted.contains(&quote) {
                continue;
            } else if quoted.len() == MAX_PROMPTS {
                quoted.push("(and others)".into());
                break;
            }
            quoted.push(quote);
        }
        quoted.join("\n")
    }

    /// `OnHit, when Hurt, map=circus`
    pub fn situation(&self, &Part { rule, line, .. }: &Part<'_>) -> String {
        let Survey { model, words, concepts, speaker_key, .. } = self.survey;
        let concept = concepts[rule].as_ref().map_or("anything".to_owned(), |concepts| {
            concepts.iter().map(|&concept| words.name(concept)).collect::<Vec<_>>().join(" or ")
        });
        let is_told = |&&id: &&usize| match &model.criteria[id].test {
            Test::Word { key, negated: false, .. } => {
                fold_key(key) == "concept" || fold_key(key) == fold_key(speaker_key)
            }
            _ => false,
        };
        let criteria =
            model.rules[rule].criteria.iter().take(MAX_CRITERIA).filter(|id| !is_told(id));
        let required = criteria.filter(|&&id| model.criteria[id].required);
        let named = (required.chain(&line.options.condition))
            .map(|&id| model.criteria[id].name.clone().unwrap_or_else(|| describe(model, id)));
        match named.collect::<Vec<_>>().join(", ") {
            criteria if criteria.is_empty() => concept,
            criteria => format!("{concept}, when {criteria}"),
        }
    }
}

/// Whether two speakers, either of whom may be unknown, can be the same.
fn may_be(a: Option<&str>, b: Option<&str>) -> bool {
    a.zip(b).is_none_or(|(a, b)| fold_word(a) == fold_word(b))
}

fn required_word<'m>(model: &'m Model, rule: &Rule, wanted: &str) -> Option<&'m str> {
    let criteria = rule.criteria.iter().take(MAX_EXPANSION).map(|&id| &model.criteria[id]);
    criteria.filter(|criterion| criterion.required).find_map(|criterion| match &criterion.test {
        Test::Word { key, words, negated: false, .. } if words.len() == 1 => {
            key.eq_ignore_ascii_case(wanted).then_some(&*words[0])
        }
        _ => None,
    })
}

pub fn is_txt(model: &Model, line: &Line) -> bool {
    model.files.get(line.at.file as usize).is_some_and(|file| file.language == Language::Txt)
}

/// A line that says nothing, and is there for its followup or its payload.
pub fn is_relay(model: &Model, line: &Line) -> bool {
    line.text.trim().is_empty() && (!is_txt(model, line) || line.options.duration == Some(0))
}
