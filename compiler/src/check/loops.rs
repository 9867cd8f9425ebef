//! Followups that lead back to themselves, with nothing to stop them.

use super::graph::Graph;
use super::{Context, Findings, quoted};
use crate::model::{Followup, Group, Rule, Target, fold_key};
use crate::survey::{MAX_EXPANSION, NameId, RuleId, Survey, describe_with_name};
use ahash::{AHashMap, AHashSet};
use std::collections::BTreeMap;

const MAX_NAMED: usize = 6;

/// Who is asked to speak.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Respondent {
    Anyone,
    One(NameId),
    /// Stands for the rules that do not say who speaks.
    Unnamed,
}

/// Rules, then groups, then a node for each concept and who is asked. With those between them,
/// followups and their answers need edges in proportion to their sum, not their product.
struct FollowupGraph<'m> {
    survey: &'m Survey<'m>,
    graph: Graph,
    questions: AHashMap<(NameId, Respondent), usize>,
    /// For each concept, the speakers who have rules of their own.
    respondents: AHashMap<NameId, Vec<NameId>>,
}

impl<'m> FollowupGraph<'m> {
    fn new(survey: &'m Survey<'m>) -> Self {
        let model = survey.model;
        let graph = Graph::new(model.rules.len() + model.groups.len());
        let mut this =
            Self { survey, graph, questions: AHashMap::new(), respondents: AHashMap::new() };
        (0..model.rules.len()).for_each(|id| this.add_answer(id));
        for (id, rule) in model.rules.iter().enumerate() {
            rule.groups.iter().for_each(|group| this.graph.link(id, model.rules.len() + group));
            rule.followups.iter().for_each(|f| this.add_followup(id, f, survey.speaker(id)));
        }
        for (id, group) in model.groups.iter().enumerate() {
            let (node, owner) = (model.rules.len() + id, survey.groups[id].speakers.one());
            for line in &group.lines {
                line.group
                    .iter()
                    .for_each(|inner| this.graph.link(node, model.rules.len() + inner));
                let issuer = survey.speaker_of(line, owner);
                line.followups.iter().for_each(|f| this.add_followup(node, f, issuer));
            }
        }
        this
    }

    fn add_answer(&mut self, rule: RuleId) {
        let speaker = self.survey.speaker(rule);
        for &concept in self.survey.concepts[rule].iter().flat_map(|concepts| concepts.iter()) {
            for respondent in
                [Respondent::Anyone, speaker.map_or(Respondent::Unnamed, Respondent::One)]
            {
                let node = *self.questions.entry((concept, respondent)).or_insert_with(|| {
                    if let Respondent::One(speaker) = respondent {
                        self.respondents.entry(concept).or_default().push(speaker);
                    }
                    self.graph.add_node()
                });
                self.graph.link(node, rule);
            }
        }
    }

    fn add_followup(&mut self, from: usize, followup: &Followup, issuer: Option<NameId>) {
        let words = &self.survey.words;
        let Some(concept) = words.find(&followup.concept) else { return };
        let respondents = self.respondents.get(&concept).map_or(&[][..], Vec::as_slice);
        let respondent: Vec<Respondent> = match (&followup.target, issuer) {
            (Target::Issuer, Some(issuer)) => vec![Respondent::One(issuer)],
            (Target::Named(name), _) => words.find(name).map(Respondent::One).into_iter().collect(),
            (Target::Any | Target::All, Some(issuer)) => {
                let others = respondents.iter().filter(|&&speaker| speaker != issuer);
                others.take(MAX_EXPANSION).map(|&speaker| Respondent::One(speaker)).collect()
            }
            _ => vec![Respondent::Anyone],
        };
        for respondent in respondent.into_iter().chain([Respondent::Unnamed]) {
            if let Some(&node) = self.questions.get(&(concept, respondent)) {
                self.graph.link(from, node);
            }
        }
    }
}

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    let (model, survey) = (context.model, context.survey);
    let mut graph = FollowupGraph::new(survey).graph;
    let always_goes_on = |group: &Group| {
        group.lines.iter().all(|line| line.group.is_some() || !line.followups.is_empty())
    };
    let always_goes_on: Vec<_> = model.groups.iter().map(always_goes_on).collect();
    let cooling = model.concepts.iter().filter(|concept| concept.cooldown.is_some());
    let cooling: AHashSet<_> =
        cooling.filter_map(|concept| survey.words.find(&concept.name)).collect();

    for rules in rules_in_loops(&graph, model.rules.len()) {
        let writes = rules.iter().flat_map(|&id| &model.rules[id].writes);
        let source = |key| model.source_key(key).map(fold_key);
        let mut changing: AHashSet<_> = writes.filter_map(|write| source(&write.key)).collect();
        changing.insert("randomnum".into());
        let may_end = |rule: &Rule| {
            let changes = |&id: &usize| {
                model.criteria[id].test.keys().filter_map(source).any(|key| changing.contains(&key))
            };
            let goes_on = rule.beat.is_some()
                || !rule.followups.is_empty()
                || rule.groups.iter().all(|&group| always_goes_on[group]);
            !goes_on
                || !survey.is_always_eligible(rule)
                || survey.plain_tests(rule).is_none_or(|tests| tests.iter().any(changes))
        };
        let cools = |id: RuleId| {
            survey.concepts[id].iter().flat_map(|it| it.iter()).any(|it| cooling.contains(it))
        };
        rules
            .iter()
            .filter(|&&id| cools(id) || may_end(&model.rules[id]))
            .for_each(|&id| graph.cut(id));
    }

    rules_in_loops(&graph, model.rules.len())
        .iter()
        .for_each(|rules| report(survey, rules, findings));
}

fn report(survey: &Survey<'_>, rules: &[RuleId], findings: &mut Findings<'_>) {
    let model = survey.model;
    let named = rules.iter().take(MAX_NAMED).map(|&id| quoted(&model.rules[id].name));
    let mut names = named.collect::<Vec<_>>().join(", ");
    if rules.len() > MAX_NAMED {
        names += &format!(" and {} more", rules.len() - MAX_NAMED);
    }
    let message = match rules.len() {
        1 => format!("rule {names} answers its own followup, in a loop"),
        _ => format!("rules {names} answer one another's followups, in a loop"),
    };
    // A nag that repeats until the player acts is a loop that the game ends.
    let is_lasting = |key: &str| ["concept", "from", survey.speaker_key].contains(&&*fold_key(key));
    let mut tests = rules.iter().filter_map(|&id| survey.plain_tests(&model.rules[id])).flatten();
    let (code, help) = match tests.find(|&id| !model.criteria[id].test.keys().all(is_lasting)) {
        Some(test) => {
            let test = describe_with_name(model, test);
            ("conditional-loop", format!("only a change in the facts ends it, as tested by {test}"))
        }
        None => {
            let help = "it ends only if a speaker is cut off or a better rule matches; add \"once\", a cooldown, or memory that a rule tests";
            ("followup-loop", help.to_owned())
        }
    };
    findings.add(code, model.rules[rules[0]].at, message).rule(rules[0]).help(help);
}

/// The rules of each loop. A rule never links straight to itself, so a loop has several nodes.
fn rules_in_loops(graph: &Graph, rule_count: usize) -> Vec<Vec<RuleId>> {
    let components = graph.components();
    let mut sizes = vec![0usize; components.len()];
    components.iter().for_each(|&component| sizes[component] += 1);
    let mut loops = BTreeMap::<_, Vec<_>>::new();
    for rule in (0..rule_count).filter(|&rule| sizes[components[rule]] > 1) {
        loops.entry(components[rule]).or_default().push(rule);
    }
    loops.into_values().collect()
}
