//! The followup graph: a box for each rule, and an oval for each concept that a followup raises.

use super::diagram::{Diagram, Shape};
use super::{Budget, ExportError};
use crate::behaviour::Repertoire;
use crate::model::{Followup, Group, Line, Target, fold_word};
use crate::project::Project;
use crate::survey::{NameId, RuleId, Survey};
use ahash::{AHashMap, AHashSet};
use sayso_agents::stage::format::{RULE_PREFIX, Strategy};
use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::mem::{discriminant, take};

const MAX_LINES_SHOWN: usize = 3;
const MAX_CHARACTERS_SHOWN: usize = 48;

/// How lines lead to one another, starting `from` a concept or a rule of that name. Without one,
/// it starts from every rule that has a followup. It also draws the strategy of that name, or all.
pub fn followup_graph(project: &Project, from: Option<&str>) -> Result<Diagram, ExportError> {
    let survey = Survey::new(&project.model, None);
    let summaries: Vec<_> = project.model.groups.iter().map(Summary::of).collect();
    let mut drawing = Drawing::new(&survey, &summaries);
    let all = Repertoire::of(&project.model, &Default::default());
    let is_wanted = |it: &&Strategy| from.is_none_or(|name| it.name.eq_ignore_ascii_case(name));
    for strategy in all.book.strategies.iter().filter(is_wanted) {
        super::strategies::draw(&mut drawing.diagram, &all, strategy, &mut drawing.budget)?;
    }
    match from {
        Some(_) if drawing.diagram.node_count() > 0 => {}
        Some(name) => drawing.start_from(name)?,
        None => {
            for (rule, it) in project.model.rules.iter().enumerate() {
                let is_behaviour = it.generated && it.name.starts_with(RULE_PREFIX);
                if !is_behaviour && !drawing.followups(rule)?.is_empty() {
                    drawing.rule_node(rule)?;
                }
            }
        }
    }
    while let Some((rule, node)) = drawing.pending.pop_front() {
        drawing.follow(rule, node)?;
    }
    Ok(drawing.diagram)
}

/// What a drawing needs of a group, so that the rules that share it do not each read its lines.
struct Summary<'m> {
    inner: Vec<usize>,
    /// The first to each target with each concept.
    followups: Vec<&'m Followup>,
    /// The lines that have text.
    spoken: Vec<&'m Line>,
}

impl<'m> Summary<'m> {
    fn of(group: &'m Group) -> Self {
        let (lines, mut seen) = (|| group.lines.iter(), AHashSet::new());
        let is_new = |it: &&'m Followup| {
            seen.insert((&*it.concept, discriminant(&it.target), label_of(&it.target)))
        };
        Self {
            inner: lines().filter_map(|line| line.group).collect(),
            followups: lines().flat_map(|line| &line.followups).filter(is_new).collect(),
            spoken: lines().filter(|line| !line.text.trim().is_empty()).collect(),
        }
    }
}

fn label_of(target: &Target) -> &str {
    match target {
        Target::Issuer => "self",
        Target::Named(name) | Target::Fact(name) | Target::Pattern(name) => name,
        Target::Last => "last",
        Target::Any => "any",
        Target::All => "all",
    }
}

struct Drawing<'m> {
    survey: &'m Survey<'m>,
    /// By group.
    summaries: &'m [Summary<'m>],
    diagram: Diagram,
    budget: Budget,
    rule_nodes: AHashMap<RuleId, usize>,
    concept_nodes: AHashMap<Cow<'m, str>, usize>,
    /// By concept and speaker: the answers that no arrow leads to yet.
    undrawn: AHashMap<NameId, BTreeMap<Option<NameId>, Vec<RuleId>>>,
    /// Rules whose followups are yet to be drawn, with their nodes.
    pending: VecDeque<(RuleId, usize)>,
}

impl<'m> Drawing<'m> {
    fn new(survey: &'m Survey<'m>, summaries: &'m [Summary<'m>]) -> Self {
        let mut undrawn = AHashMap::<_, BTreeMap<_, Vec<_>>>::new();
        for (rule, concepts) in survey.concepts.iter().enumerate() {
            for &concept in concepts.iter().flat_map(|concepts| concepts.iter()) {
                undrawn
                    .entry(concept)
                    .or_default()
                    .entry(survey.speaker(rule))
                    .or_default()
                    .push(rule);
            }
        }
        let (diagram, rule_nodes, concept_nodes, pending) = Default::default();
        let budget = Budget::new();
        Self { survey, summaries, diagram, budget, rule_nodes, concept_nodes, undrawn, pending }
    }

    fn start_from(&mut self, name: &str) -> Result<(), ExportError> {
        let Survey { model, words, .. } = self.survey;
        if let Some(concept) = words.find(name).filter(|concept| self.undrawn.contains_key(concept))
        {
            return self.concept_node(words.name(concept), None).map(drop);
        }
        for (id, _) in
            model.rules.iter().enumerate().filter(|(_, r)| r.name.eq_ignore_ascii_case(name))
        {
            self.rule_node(id)?;
        }
        if self.pending.is_empty() {
            let concepts = self.undrawn.keys().map(|&concept| words.name(concept));
            let names = concepts.chain(model.rules.iter().map(|rule| &*rule.name));
            return Err(ExportError::unknown("concept or rule", name, names));
        }
        Ok(())
    }

    /// The rule's groups, and those that they refer to.
    fn groups(&mut self, rule: RuleId) -> Result<Vec<&'m Summary<'m>>, ExportError> {
        let mut queue: VecDeque<_> = self.survey.model.rules[rule].groups.iter().copied().collect();
        let (mut seen, mut groups) = (AHashSet::new(), Vec::new());
        while let Some(group) = queue.pop_front() {
            self.budget.step()?;
            if seen.insert(group) {
                queue.extend(&self.summaries[group].inner);
                groups.push(&self.summaries[group]);
            }
        }
        Ok(groups)
    }

    fn followups(&mut self, rule: RuleId) -> Result<Vec<&'m Followup>, ExportError> {
        let of_lines = self.groups(rule)?.into_iter().flat_map(|group| &group.followups).copied();
        let all = of_lines.chain(&self.survey.model.rules[rule].followups);
        all.map(|followup| self.budget.step().map(|()| followup)).collect()
    }

    fn rule_node(&mut self, rule: RuleId) -> Result<usize, ExportError> {
        if let Some(&node) = self.rule_nodes.get(&rule) {
            return Ok(node);
        }
        let mut label = self.survey.model.rules[rule].name.clone();
        if let Some(speaker) = self.survey.speaker(rule) {
            label = format!("{label} ({})", self.survey.words.name(speaker));
        }
        let groups = self.groups(rule)?;
        for line in groups.iter().flat_map(|group| &group.spoken).take(MAX_LINES_SHOWN) {
            let text = line.text.trim();
            let cut = text.char_indices().nth(MAX_CHARACTERS_SHOWN).map(|(at, _)| at);
            label += &match &line.options.by {
                Some(Target::Named(name) | Target::Fact(name)) => format!("\n{name}: "),
                _ => "\n".into(),
            };
            label +=
                &format!("“{}{}”", &text[..cut.unwrap_or(text.len())], cut.map_or("", |_| "…"));
        }
        let spoken: usize = groups.iter().map(|group| group.spoken.len()).sum();
        if let more @ 1.. = spoken.saturating_sub(MAX_LINES_SHOWN) {
            label += &format!("\nand {more} more");
        }
        let node = self.diagram.node(Shape::Box, &label);
        self.rule_nodes.insert(rule, node);
        self.pending.push_back((rule, node));
        Ok(node)
    }

    /// Also draws the answers to it that `asked` can give, or everyone's.
    fn concept_node(&mut self, name: &'m str, asked: Option<NameId>) -> Result<usize, ExportError> {
        let answers =
            self.survey.words.find(name).and_then(|concept| self.undrawn.get_mut(&concept));
        let node = *self.concept_nodes.entry(fold_word(name)).or_insert_with(|| match answers {
            Some(_) => self.diagram.node(Shape::Oval, name),
            None => self.diagram.node(Shape::Missing, &format!("{name}\n(no rule)")),
        });
        let answers = match (answers, asked) {
            (None, _) => Vec::new(),
            (Some(answers), None) => take(answers).into_values().collect(),
            (Some(answers), _) => {
                [asked, None].iter().filter_map(|who| answers.remove(who)).collect()
            }
        };
        for rule in answers.into_iter().flatten() {
            let answer = self.rule_node(rule)?;
            self.diagram.edge(node, answer, "");
        }
        Ok(node)
    }

    fn follow(&mut self, rule: RuleId, node: usize) -> Result<(), ExportError> {
        let mut drawn = AHashSet::new();
        for followup in self.followups(rule)? {
            let label = label_of(&followup.target);
            let asked = match &followup.target {
                Target::Issuer => self.survey.speaker(rule),
                Target::Named(name) => self.survey.words.find(name),
                _ => None,
            };
            let concept = self.concept_node(&followup.concept, asked)?;
            if drawn.insert((concept, fold_word(label))) {
                self.budget.spend(label.len())?;
                self.diagram.edge(node, concept, label);
            }
        }
        Ok(())
    }
}
