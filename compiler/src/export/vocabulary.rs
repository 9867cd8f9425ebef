//! The names that a game shares with its rules, listed for writing out in a programming language.

use crate::behaviour::Repertoire;
use crate::model::{
    ActionKind, Constant, FieldValue, Followup, Operand, Rule, Target, Test, fold_key, fold_word,
};
use crate::project::Project;
use sayso_agents::stage::format::RULE_PREFIX;
use sayso_story::format::CONCEPT_PREFIX;
use std::collections::BTreeMap;

/// Each list has a name once, as it was first spelled, in alphabetical order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vocabulary {
    /// Those that rules test, write or copy, and those that `memory` and `fact` declare.
    pub keys: Vec<String>,
    /// Facts' values, and the names of speakers, scenes, conversations and the game's tests.
    pub words: Vec<String>,
    /// Those that rules answer, raise or declare, and the events that quests wait for.
    pub concepts: Vec<String>,
}

/// Lists a project's names, with any that it takes from its base.
pub fn vocabulary(project: &Project) -> Vocabulary {
    let (model, mut names) = (&project.model, Names::default());
    model.memories.iter().for_each(|memory| names.key(&memory.key));
    for entry in &model.schema {
        names.fact(&entry.key, entry.words());
    }
    model.concepts.iter().for_each(|concept| names.concept(&concept.name));
    model.enumerations.iter().for_each(|member| names.word(&member.word));
    model.memories.iter().filter_map(|it| it.default.as_ref()).for_each(|it| names.constant(it));
    for criterion in &model.criteria {
        match &criterion.test {
            Test::Game { name, .. } => names.word(name),
            test => test.keys().for_each(|key| names.fact(key, test.words())),
        }
    }
    model.rules.iter().for_each(|rule| names.rule(rule));
    for line in model.groups.iter().flat_map(|group| &group.lines) {
        line.followups.iter().for_each(|followup| names.followup(followup));
        line.options.by.iter().for_each(|target| names.target(target));
        for field in &line.payload {
            if let FieldValue::Fact(key) = &field.value {
                names.key(key);
            }
        }
    }
    for link in model.rules.iter().filter(|rule| rule.is_link) {
        names.concepts.remove(&*fold_word(&link.name));
    }
    let book = Repertoire::of(model, &Default::default()).book;
    for strategy in &book.strategies {
        strategy
            .blocks
            .iter()
            .flat_map(|block| &block.events)
            .for_each(|event| names.concept(event));
    }
    let cooldowns = model.concepts.iter().filter_map(|it| it.cooldown.as_ref()?.1.index.as_ref());
    cooldowns.for_each(|index| names.target(index));
    for derived in model.derived.values() {
        // The game gives only what it is worked out from.
        names.keys.remove(&*fold_key(&derived.key));
        model.source_key(&derived.key).into_iter().for_each(|key| names.key(key));
        derived.derivation.targets().for_each(|target| names.target(target));
    }
    let [keys, words, concepts] =
        [names.keys, names.words, names.concepts].map(|list| list.into_values().collect());
    Vocabulary { keys, words, concepts }
}

/// Spellings, by their folded forms.
#[derive(Default)]
struct Names {
    keys: BTreeMap<String, String>,
    words: BTreeMap<String, String>,
    concepts: BTreeMap<String, String>,
}

fn add(list: &mut BTreeMap<String, String>, folded: &str, name: &str) {
    if !name.is_empty() && !list.contains_key(folded) {
        list.insert(folded.into(), name.into());
    }
}

impl Names {
    fn key(&mut self, name: &str) {
        add(&mut self.keys, &fold_key(name), name);
    }

    fn word(&mut self, name: &str) {
        add(&mut self.words, &fold_word(name), name);
    }

    fn concept(&mut self, name: &str) {
        let name = name.strip_prefix(CONCEPT_PREFIX).unwrap_or(name);
        if !name.starts_with(RULE_PREFIX) {
            add(&mut self.concepts, &fold_word(name), name);
        }
    }

    fn fact(&mut self, key: &str, words: &[String]) {
        self.key(key);
        let add = if fold_key(key) == "concept" { Self::concept } else { Self::word };
        words.iter().for_each(|word| add(self, word));
    }

    fn constant(&mut self, constant: &Constant) {
        if let Constant::Word(word) = constant {
            self.word(word);
        }
    }

    fn operand(&mut self, operand: &Operand) {
        match operand {
            Operand::Constant(constant) => self.constant(constant),
            Operand::Fact(key) => self.key(key),
        }
    }

    fn target(&mut self, target: &Target) {
        match target {
            Target::Named(name) => self.word(name),
            Target::Fact(key) => self.key(key),
            _ => {}
        }
    }

    fn followup(&mut self, followup: &Followup) {
        self.target(&followup.target);
        self.concept(&followup.concept);
        for fact in &followup.facts {
            self.key(&fact.key);
            self.operand(&fact.value);
        }
    }

    fn rule(&mut self, rule: &Rule) {
        rule.followups.iter().for_each(|followup| self.followup(followup));
        rule.rejoin().into_iter().for_each(|concept| self.concept(concept));
        rule.indexes().for_each(|index| self.target(index));
        for write in &rule.writes {
            self.key(&write.key);
            if let Some(value) = write.op.operand() {
                self.operand(value);
            }
        }
        for action in &rule.actions {
            action.targets().iter().for_each(|target| self.target(target));
            match &action.kind {
                ActionKind::OpenScene(name)
                | ActionKind::CloseScene(name)
                | ActionKind::EndConversation(Some(name)) => self.word(name),
                ActionKind::BeginConversation { name, scene, .. } => {
                    scene.iter().chain([name]).for_each(|name| self.word(name))
                }
                ActionKind::Stimulus(concept) => self.concept(concept),
                _ => {}
            }
        }
    }
}
