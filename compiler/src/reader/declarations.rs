//! Memory, enumerations, concepts, fact weights and the schema.

use super::criteria::End;
use super::{Name, Reader};
use crate::model::{
    Concept, Constant, EnumerationMember, FactWeight, Memory, Place, SchemaEntry, SchemaValues,
    Score, Test, VoiceLimit, fold_key, fold_word, is_world_key,
};
use crate::suggest::Suggester;
use sayso_kernel::format;
use std::{mem::take, ops::Bound};

pub fn member_name(enumeration: &str, member: &str) -> String {
    format!("[{enumeration}::{member}]")
}

/// Whether a word is spelled like an enumeration's member: `[Mood::calm]`.
pub fn is_member_name(word: &str) -> bool {
    word.starts_with('[') && word.ends_with(']') && word.contains("::")
}

/// What to do about `word`, if it would be a member's name with brackets around it.
pub fn help_with_brackets(word: &str) -> Option<String> {
    let bare = word.trim_matches(['[', ']']);
    bare.contains("::").then(|| format!("an enumeration's member is written in brackets: [{bare}]"))
}

impl Reader {
    /// Two files may declare one key, if they agree.
    pub fn declare_memory(&mut self, key: Name, default: Option<Constant>) {
        self.count_parts(4, key.at);
        let memories = &mut self.model.memories;
        let position =
            *self.memories.entry(fold_key(&key.text).into_owned()).or_insert(memories.len());
        let memory = Memory { key: key.text, default, imported: false, at: key.at };
        match memories.get(position) {
            None => memories.push(memory),
            Some(first) if first.imported => memories[position] = memory,
            Some(first)
                if first.default == memory.default
                    && first.key.eq_ignore_ascii_case(&memory.key) => {}
            Some(&Memory { at, .. }) => _ = self.repeated("memory", &memory.key, memory.at, at),
        }
    }

    /// Two files may set one limit, if they agree.
    pub fn limit_voices(&mut self, new: VoiceLimit) {
        let (limits, phrase) = (&mut self.model.voice_limits, new.voices.phrase());
        match limits.iter().find(|it| it.voices.phrase().eq_ignore_ascii_case(&phrase)) {
            Some(first) if first.limit == new.limit => {}
            Some(&VoiceLimit { limit, .. }) => {
                let message = format!("voices {phrase} are already limited, to {limit}");
                self.mistake(new.at, "repeated-name", message);
            }
            None if limits.len() == format::VoiceLimit::MOST => {
                let message =
                    format!("a database may have {} limits on voices at most", limits.len());
                self.mistake(new.at, "limit", message);
            }
            None => limits.push(new),
        }
    }

    /// The key is written, so it must be declared somewhere.
    pub fn refer_to_memory(&mut self, key: Name) {
        let reference = self.reference(key);
        self.memory_references.push(reference);
    }

    pub(super) fn resolve_memories(&mut self) {
        for concept in self.model.concepts.clone() {
            let level = concept.escalation.map(|escalation| escalation.level);
            if let Some(text) = level.filter(|key| !self.memories.contains_key(&*fold_key(key))) {
                self.declare_memory(Name { text, at: concept.at }, Some(Constant::Number(0.0)));
            }
        }
        let memories = self.model.memories.clone();
        let keys = Suggester::new(memories.iter().map(|memory| memory.key.as_str()));
        for reference in take(&mut self.memory_references) {
            let key = &reference.name.text;
            let declared = self.memories.get(&*fold_key(key)).map(|&at| &memories[at]);
            if declared.is_some_and(|m| m.imported || is_world_key(&m.key) == is_world_key(key)) {
                continue;
            }
            let elsewhere =
                if is_world_key(key) { key[6..].to_owned() } else { format!("world.{key}") };
            let near =
                declared.or(self.memories.get(&*fold_key(&elsewhere)).map(|&at| &memories[at]));
            let report = self.mistake_in(
                &reference,
                "undeclared-memory",
                format!("no memory is called \"{key}\""),
            );
            // `from.trust` is one key, however many there are to trust.
            let about = key.split_once('.').filter(|(whom, _)| {
                ["from", "subject"].iter().any(|it| it.eq_ignore_ascii_case(whom))
            });
            if let Some((whom, stem)) = about {
                report.help(format!(
                    "to remember it apart for each, write \"{stem} for {whom}\", and declare: memory {stem} default 0"
                ));
                continue;
            }
            match near {
                Some(near) => report.help(format!("did you mean \"{}\"?", near.key)),
                None => report
                    .help(format!("declare it outside any rule: memory {key} default 0"))
                    .suggest_from(key, &keys),
            };
        }
    }

    pub fn define_member(&mut self, word: String, value: f32, at: Place) {
        self.count_parts(8 + word.len() / 8, at);
        let members = &mut self.model.enumerations;
        let position =
            *self.enumerations.entry(fold_word(&word).into_owned()).or_insert(members.len());
        match members.get(position) {
            None => members.push(EnumerationMember { word, value, imported: false }),
            Some(first) if first.imported => {
                members[position] = EnumerationMember { word, value, imported: false }
            }
            Some(first) if first.value == value => {}
            Some(&EnumerationMember { value, .. }) => {
                self.mistake(at, "repeated-name", format!("{word} is already defined, as {value}"));
            }
        }
    }

    /// The value of the member of that name, among those read so far.
    pub fn find_member(&self, word: &str) -> Option<f32> {
        self.enumerations.get(&*fold_word(word)).map(|&at| self.model.enumerations[at].value)
    }

    /// The member must be defined somewhere.
    pub fn refer_to_member(&mut self, word: Name) {
        let reference = self.reference(word);
        self.member_references.push((reference, None));
    }

    pub(super) fn resolve_members(&mut self) {
        let members = self.model.enumerations.clone();
        let words = Suggester::new(members.iter().map(|member| member.word.as_str()));
        // An equality refers to its member twice, once for each bound.
        let mut reported = None;
        for (reference, bound) in take(&mut self.member_references) {
            let word = &reference.name.text;
            let Some(value) = self.find_member(word) else {
                if reported.replace(reference.name.at) != Some(reference.name.at) {
                    self.mistake_in(
                        &reference,
                        "unknown-member",
                        format!("no enumeration defines {word}"),
                    )
                    .suggest_from(word, &words);
                }
                continue;
            };
            if let Some((id, end)) = bound
                && let Test::Number { low, high, .. } = &mut self.model.criteria[id].test
            {
                let bound: &mut Bound<f32> = match end {
                    End::Low => low,
                    End::High => high,
                };
                *bound = bound.map(|_| value);
            }
        }
    }

    pub fn define_concept(&mut self, concept: Concept) {
        self.count_parts(8, concept.at);
        let concepts = &mut self.model.concepts;
        let position =
            *self.concepts.entry(fold_word(&concept.name).into_owned()).or_insert(concepts.len());
        match concepts.get(position) {
            None => concepts.push(concept),
            Some(&Concept { at, .. }) => {
                _ = self.repeated("concept", &concept.name, concept.at, at)
            }
        }
    }

    /// Lists of words for one key add up.
    pub fn declare_fact(&mut self, entry: SchemaEntry) {
        self.count_parts(4, entry.at);
        let schema = &mut self.model.schema;
        let position =
            *self.schema.entry(fold_key(&entry.key).into_owned()).or_insert(schema.len());
        let Some(first) = schema.get_mut(position) else {
            return schema.push(entry);
        };
        let first_at = first.at;
        match (&mut first.values, entry.values) {
            (SchemaValues::Words(words), SchemaValues::Words(more)) => words.extend(more),
            (first, second) if *first == second => {}
            _ => _ = self.repeated("fact", &entry.key, entry.at, first_at),
        }
    }

    /// `at` is nowhere for a weight from the options, which takes the place of the sources'.
    pub fn weigh_fact(&mut self, key: &str, weight: Score, at: Place) {
        self.count_parts(4, at);
        let weights = &mut self.model.fact_weights;
        let position =
            *self.fact_weights.entry(fold_key(key).into_owned()).or_insert(weights.len());
        let before = weights.get(position).map(|entry| entry.weight);
        if let Some(count) = self.base_fact_weights {
            let in_base = before.filter(|_| position < count).unwrap_or(Score::ONE);
            if before.is_none() {
                weights.push(FactWeight { key: key.to_owned(), weight: Score::ONE });
            }
            if weight != in_base {
                let message =
                    format!("the fact \"{key}\" weighs {weight} here but {in_base} in the base");
                self.error(at, "fact-weight", message).help(
                    "databases that are mounted together must agree, so leave this weight out",
                );
            }
            return;
        }
        match before {
            None => weights.push(FactWeight { key: key.to_owned(), weight }),
            Some(before) if before == weight || at.line == 0 => weights[position].weight = weight,
            Some(before) => {
                _ = self.error(
                    at,
                    "fact-weight",
                    format!("the fact \"{key}\" already weighs {before}"),
                )
            }
        }
    }
}
