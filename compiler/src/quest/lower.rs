//! Drafts to the stored form of quests, and their encounters to rules.

use super::draft::{EffectsDraft, EntryDraft, PointDraft, QuestDraft};
use super::order;
use crate::model::{
    self, Constant, Followup, Operand, Place, Rule, Target, Test, WriteOp, fold_key, fold_word,
};
use crate::options::Options;
use crate::reader::{Expression, Modifiers, Name, Reader};
use crate::say::template::Template;
use crate::suggest::Suggester;
use ahash::AHashMap;
use sayso_kernel::identity::of_name;
use sayso_kernel::number::whole_decimal;
use sayso_story::Outcome;
use sayso_story::format::{
    Book, CONCEPT_PREFIX, Effects, Encounter, Entry, MAX_DEPTH, MAX_QUESTS, MAX_TOTAL_POINTS, Op,
    Point, Quest, Write,
};
use std::collections::BTreeMap;

pub struct Lowering<'s> {
    quests: Vec<Quest>,
    points: usize,
    strip_text: bool,
    /// All these are by folded name.
    names: AHashMap<String, Place>,
    suggester: Suggester<'s>,
    concepts: BTreeMap<String, String>,
    journal_ids: AHashMap<String, Place>,
    defaults: AHashMap<String, f32>,
    /// For each subquest, the quest that it is in, and where that says so.
    parents: BTreeMap<String, (String, Name)>,
}

impl<'s> Lowering<'s> {
    pub fn new(reader: &Reader, quests: &'s [(Template, String)], options: &Options) -> Self {
        let names = quests.iter().map(|(template, _)| &template.name);
        let defaults = reader.model.memories.iter().filter_map(|memory| match memory.default {
            Some(Constant::Number(number)) => Some((fold_key(&memory.key).into_owned(), number)),
            _ => None,
        });
        Self {
            quests: Vec::new(),
            points: 0,
            strip_text: options.strip_text,
            names: names
                .clone()
                .rev()
                .map(|name| (fold_word(&name.text).into_owned(), name.at))
                .collect(),
            suggester: Suggester::new(names.map(|name| &*name.text)),
            concepts: BTreeMap::new(),
            journal_ids: AHashMap::new(),
            defaults: defaults.collect(),
            parents: BTreeMap::new(),
        }
    }

    /// A draft that is not whole has had a mistake reported, so its graph is not judged.
    pub fn add(&mut self, reader: &mut Reader, draft: QuestDraft, title: &str, is_whole: bool) {
        let Name { text: name, at } = &draft.name;
        self.points += draft.points.len();
        if self.quests.len() == MAX_QUESTS || self.points > MAX_TOTAL_POINTS {
            reader.stop(
                *at,
                format!("there are more than {MAX_QUESTS} quests or {MAX_TOTAL_POINTS} points"),
            );
        }
        if let Some(&first) = self.names.get(&*fold_word(name)).filter(|&first| first != at) {
            reader.repeated("quest", name, *at, first);
            return;
        }
        draft
            .points
            .iter()
            .map(|point| &point.name)
            .chain([&draft.name])
            .for_each(|name| check_name(reader, name));
        if reader.has_stopped() || !is_whole {
            return;
        }
        let Ok(graph) = order::graph(reader, &draft) else { return };
        let mut positions = vec![0; draft.points.len()];
        (0..).zip(&graph.order).for_each(|(position, &point)| positions[point] = position);
        let points = graph.order.iter().map(|&point| {
            let mut after: Vec<u32> =
                graph.after[point].iter().map(|&enabler| positions[enabler]).collect();
            after.sort_unstable();
            Point {
                after,
                needs: graph.needs[point] as u32,
                ..self.point(reader, name, &draft.points[point])
            }
        });
        let points = points.collect();
        let [success, failure] = self.effects(reader, name, &draft.effects, *at);
        self.quests.push(Quest {
            name: name.as_str().into(),
            title: title.into(),
            points,
            end: positions[graph.end],
            success,
            failure,
        });
    }

    fn point(&mut self, reader: &mut Reader, quest: &str, draft: &PointDraft) -> Point {
        let path = format!("{quest}.{}", draft.name.text);
        let encounters = (1..).zip(&draft.encounters).map(|(number, encounter): (u32, _)| {
            for concept in &encounter.concepts {
                self.concepts
                    .entry(fold_word(concept).into_owned())
                    .or_insert_with(|| concept.clone());
            }
            let name = format!("{CONCEPT_PREFIX}{path}.{number}");
            let rule = of_name(&name);
            reader.add_rule(Rule {
                name,
                criteria: encounter.criteria.clone(),
                generated: true,
                at: encounter.at,
                ..Rule::default()
            });
            Encounter { rule, outcome: encounter.outcome, text: encounter.text.clone() }
        });
        let encounters: Vec<_> = encounters.collect();
        if let Some((_, at)) =
            draft.times.filter(|_| encounters.iter().all(|it| it.outcome == Outcome::Failure))
        {
            reader.error(
                at,
                "conflict",
                "\"times\" counts encounters, and this point succeeds on none",
            );
        }
        draft.subquest.iter().for_each(|subquest| self.add_subquest(reader, quest, subquest));
        let [success, failure] = self.effects(reader, &path, &draft.effects, draft.name.at);
        Point {
            name: draft.name.text.as_str().into(),
            subquest: draft.subquest.as_ref().map(|subquest| subquest.text.clone()),
            encounters,
            times: draft.times.map_or(1, |(times, _)| times),
            not_early: draft.not_early,
            success,
            failure,
            ..Point::default()
        }
    }

    fn add_subquest(&mut self, reader: &mut Reader, parent: &str, subquest: &Name) {
        let (name, folded) = (&subquest.text, fold_word(&subquest.text).into_owned());
        if !self.names.contains_key(&folded) {
            reader
                .error(subquest.at, "unknown-quest", format!("no quest is called \"{name}\""))
                .suggest_from(name, &self.suggester);
        } else if let Some((_, first)) =
            self.parents.insert(folded, (fold_word(parent).into_owned(), subquest.clone()))
        {
            let message =
                format!("\"{name}\" is already a subquest, at {}", reader.location(first.at));
            reader
                .error(subquest.at, "conflict", message)
                .help("make it a pattern, and use that in two quests");
        }
    }

    fn effects(
        &mut self,
        reader: &mut Reader,
        path: &str,
        drafts: &[EffectsDraft; 2],
        at: Place,
    ) -> [Effects; 2] {
        add_effects_rule(reader, path, drafts, at);
        let quest = path.split_once('.').map_or(path, |(quest, _)| quest);
        drafts.each_ref().map(|draft| Effects {
            journal: draft.journal.as_ref().map(|entry| self.entry(reader, quest, entry)),
            writes: draft.writes.iter().filter_map(|write| self.write(reader, write)).collect(),
            concepts: draft.concepts.iter().map(|concept| concept.text.clone()).collect(),
        })
    }

    fn entry(&mut self, reader: &mut Reader, quest: &str, draft: &EntryDraft) -> Entry {
        let EntryDraft { id, at, text, is_in_pattern } = draft;
        let id = id.clone().or_else(|| {
            // Each quest that uses a pattern has an entry of its own.
            let id = format!("{quest}@{}", reader.draft_id_of("journal entry", *at).ok()?.text);
            let quest = (!is_in_pattern).then(|| quest.to_owned());
            let entry = model::DraftEntry { quest, text: text.clone() };
            reader.model.draft_entries.entry(*at).or_insert(entry);
            Some(id)
        });
        if let Some(id) = &id
            && let Some(first) = self.journal_ids.insert(fold_word(id).into_owned(), *at)
        {
            let help =
                "give each entry its own id; in a pattern, start it with $quest, as in $quest_done";
            reader.repeated("journal entry", id, *at, first).help(help);
        }
        Entry {
            name: id.unwrap_or_default().as_str().into(),
            text: if self.strip_text { "" } else { text }.into(),
        }
    }

    fn write(&self, reader: &mut Reader, write: &model::Write) -> Option<Write> {
        let (key, at) = (&write.key, write.at);
        if !write.to_world {
            let message = "a quest has no speaker, so it can write only the world's memory";
            reader.error(at, "not-world-memory", message).help(format!("call it world.{key}"));
            return None;
        }
        let (op, number, word) = match &write.op {
            WriteOp::Set(Operand::Constant(Constant::Word(word))) => {
                (Op::Set, 0.0, Some(word.clone()))
            }
            WriteOp::Set(Operand::Constant(Constant::Number(number))) => (Op::Set, *number, None),
            WriteOp::Add(Operand::Constant(Constant::Number(number))) => (Op::Add, *number, None),
            WriteOp::Subtract(Operand::Constant(Constant::Number(number))) => {
                (Op::Add, -number, None)
            }
            WriteOp::Toggle => (Op::Toggle, 0.0, None),
            WriteOp::Forget => (Op::Forget, 0.0, None),
            _ => {
                let message = "a point may be reached long after its encounter, so it cannot remember a {fact}";
                reader.error(at, "syntax", message).help("write a number or a word");
                return None;
            }
        };
        let default = self.defaults.get(&*fold_key(key)).copied().unwrap_or(0.0);
        Some(Write { key: key.clone(), op, number, word, default, lasts: write.expiry })
    }

    pub fn finish(self, reader: &mut Reader) -> Book {
        for (subquest, (parent, name)) in &self.parents {
            let outer =
                std::iter::successors(Some(parent), |&quest| Some(&self.parents.get(quest)?.0));
            let outer: Vec<_> = outer.take(MAX_DEPTH + 1).collect();
            if outer.contains(&subquest) {
                reader.error(
                    name.at,
                    "cycle",
                    format!("the quest \"{}\" is a subquest of itself", name.text),
                );
            } else if outer.len() > MAX_DEPTH && !outer[..MAX_DEPTH].contains(&outer[MAX_DEPTH]) {
                reader.error(
                    name.at,
                    "limit",
                    format!("subquests are nested more than {MAX_DEPTH} deep"),
                );
            }
        }
        Book { concepts: self.concepts.into_values().collect(), quests: self.quests }
    }
}

/// Names become parts of keys, and words that rules test.
fn check_name(reader: &mut Reader, name: &Name) {
    if name.text.contains('.') || whole_decimal(&name.text).is_some() {
        reader.error(
            name.at,
            "syntax",
            "the name of a quest or a point cannot be a number, or hold a full stop",
        );
    }
}

/// A rule that nothing raises, which shows the checks what is written and raised.
fn add_effects_rule(reader: &mut Reader, path: &str, drafts: &[EffectsDraft; 2], at: Place) {
    let followup = |concept: &Name| Followup {
        target: Target::Any,
        concept: concept.text.clone(),
        facts: Vec::new(),
        delay: 0,
        from_start: false,
        at: concept.at,
    };
    for (draft, outcome) in drafts.iter().zip(["succeeded", "failed"]) {
        if !draft.writes.is_empty() || !draft.concepts.is_empty() {
            let test = Test::Word {
                key: "concept".into(),
                words: vec![CONCEPT_PREFIX.into()],
                negated: false,
                if_missing: false,
            };
            let criteria =
                vec![reader.add_criterion(Expression::Test(test), Modifiers::default(), at)];
            let (writes, followups) =
                (draft.writes.clone(), draft.concepts.iter().map(followup).collect());
            let name = format!("{CONCEPT_PREFIX}{path}:{outcome}");
            reader.add_rule(Rule {
                name,
                criteria,
                writes,
                followups,
                generated: true,
                at,
                ..Rule::default()
            });
        }
    }
}
