//! The text and name sections: strings, keys, words, and what is shared with other databases.

use super::{Emitter, fingerprint, identities};
use crate::model::{Constant, Operand, Place, Score, Target, fold_key, fold_word};
use ahash::{AHashMap, AHashSet};
use sayso_kernel::format::dialect::DialectTables;
use sayso_kernel::format::{
    self, Definition, KeyFlags, KeyRecord, MAX_KEYS, NameTables, OperandKind, TargetKind,
    TestFlags, Text, TextTables, Wide, WordRecord,
};
use sayso_kernel::identity::of_name;
use sayso_kernel::index::encoding::{MAX_WORDS, views_of};
use sayso_kernel::number::reading;
use std::borrow::Cow;

/// Each name keeps the spelling in which it first arrives.
#[derive(Default)]
pub struct Names<'m> {
    pub tables: NameTables,
    pub dialect: DialectTables,
    pub patterns: AHashMap<String, u32>,
    pub text: TextTables,
    texts: AHashMap<Cow<'m, str>, Text>,
    keys: AHashMap<String, u32>,
    words: AHashMap<String, u32>,
}

impl<'m> Names<'m> {
    pub fn text(&mut self, text: impl Into<Cow<'m, str>>) -> Text {
        let text = text.into();
        if text.is_empty() {
            return 0;
        }
        *self.texts.entry(text).or_insert_with_key(|text| self.text.push(text))
    }

    pub fn find_key(&self, name: &str) -> Option<u32> {
        self.keys.get(&*fold_key(name)).copied()
    }

    pub fn key(&mut self, name: impl Into<Cow<'m, str>>) -> u32 {
        let name = name.into();
        self.find_key(&name).unwrap_or_else(|| {
            let position = self.tables.keys.len() as u32;
            self.keys.insert(fold_key(&name).into_owned(), position);
            let weight = Wide::from_signed(Score::ONE.thousandths());
            let name = self.text(name);
            self.tables.keys.push(KeyRecord { name, weight, ..KeyRecord::default() });
            position
        })
    }

    fn find_word(&self, name: &str) -> Option<u32> {
        self.words.get(&*fold_word(name)).copied()
    }

    pub fn word(&mut self, name: &'m str) -> u32 {
        self.find_word(name).unwrap_or_else(|| {
            let position = self.tables.words.len() as u32;
            self.words.insert(fold_word(name).into_owned(), position);
            let record = WordRecord { name: self.text(name), reading: reading(name).to_bits() };
            self.tables.words.push(record);
            position
        })
    }

    pub fn constant(&mut self, constant: &'m Constant) -> format::Operand {
        match constant {
            Constant::Number(number) => operand(OperandKind::NUMBER, number.to_bits()),
            Constant::Word(word) if word.is_empty() => format::Operand::default(),
            Constant::Word(word) => operand(OperandKind::WORD, self.word(word)),
        }
    }

    pub fn operand(&mut self, value: &'m Operand) -> format::Operand {
        match value {
            Operand::Constant(constant) => self.constant(constant),
            Operand::Fact(key) => operand(OperandKind::FACT, self.key(key)),
        }
    }

    pub fn target(&mut self, target: &'m Target) -> format::Target {
        let (kind, name) = match target {
            Target::Issuer => (TargetKind::ISSUER, 0),
            Target::Named(name) => (TargetKind::NAMED, self.word(name)),
            Target::Fact(key) => (TargetKind::FACT, self.key(key)),
            Target::Pattern(pattern) => (TargetKind::PATTERN, self.pattern(pattern)),
            Target::Last => (TargetKind::LAST, 0),
            Target::Any => (TargetKind::ANY, 0),
            Target::All => (TargetKind::ALL, 0),
        };
        format::Target { kind, name }
    }

    /// Lists a definition as a copy from the base, or as one that others may copy.
    pub fn share(&mut self, kind: &str, name: &str, fingerprint: u64, imported: bool) {
        let name_id = if kind == "memory" { fingerprint::of_key(name) } else { of_name(name) };
        let fingerprint = Wide::new(identities::of_definition(kind, name_id, fingerprint));
        if imported {
            let description = self.text(format!("{kind} {name}"));
            self.tables.imports.push(Definition { fingerprint, description });
        } else {
            self.tables.exports.push(fingerprint);
        }
    }

    /// Saves each mount from reading every criterion to learn how keys are tested.
    pub fn note_views(&mut self, criteria: &[format::Criterion]) {
        for (key, view) in criteria.iter().flat_map(views_of) {
            let flags = &mut self.tables.keys[key as usize].flags;
            *flags = flags.with(view, true);
        }
    }

    pub fn finish(mut self, title: &'m str) -> (TextTables, NameTables) {
        self.tables.title = vec![self.text(title)];
        self.tables.exports.sort_unstable_by_key(|fingerprint| fingerprint.get());
        (self.text, self.tables)
    }
}

pub fn operand(kind: OperandKind, a: u32) -> format::Operand {
    format::Operand { kind, a, b: 0 }
}

impl Emitter<'_> {
    /// These keys are in the table even if nothing here uses them: mounting compares the weights,
    /// and mods use the memory.
    pub(super) fn declared_names(&mut self) {
        let model = self.model;
        for memory in model.memories.iter().filter(|memory| !memory.imported) {
            self.names.key(&memory.key);
        }
        for fact in &model.fact_weights {
            let key = self.names.key(&fact.key);
            self.names.tables.keys[key as usize].weight =
                self.limits.weight(fact.weight, Place::default());
        }
    }

    /// Comes last, since a copy from the base is kept only if something has used it.
    pub(super) fn definitions(&mut self) {
        self.memories();
        self.enumerations();
    }

    fn memories(&mut self) {
        let model = self.model;
        let (copies, own): (Vec<_>, Vec<_>) = model.memories.iter().partition(|m| m.imported);
        for memory in own.into_iter().chain(copies) {
            let Some(key) = self.names.find_key(&memory.key) else { continue };
            if self.names.tables.keys[key as usize].flags.has(KeyFlags::MEMORY) {
                continue;
            }
            let default = memory.default.as_ref().map(|value| self.names.constant(value));
            let record = &mut self.names.tables.keys[key as usize];
            record.flags = KeyFlags::MEMORY;
            record.default = default.unwrap_or_default();
            let fingerprint = fingerprint::of_default(memory.default.as_ref());
            self.names.share("memory", &memory.key, fingerprint, memory.imported);
        }
    }

    /// A test that reads words can meet any member as a fact, so then all of them count as used.
    fn enumerations(&mut self) {
        let reads_words = self.rules.criteria.iter().any(|c| c.flags.has(TestFlags::READS_WORDS));
        let mut defined = AHashSet::new();
        for member in &self.model.enumerations {
            let is_used = reads_words || self.names.find_word(&member.word).is_some();
            if member.imported && !is_used {
                continue;
            }
            let word = self.names.word(&member.word);
            if defined.insert(word) {
                self.names.tables.words[word as usize].reading = member.value.to_bits();
                self.names.tables.enumerated.push(word);
                let fingerprint = fingerprint::of_number(member.value);
                self.names.share("enumeration", &member.word, fingerprint, member.imported);
            }
        }
    }

    pub(super) fn check_name_counts(&mut self) {
        let NameTables { keys, words, .. } = &self.names.tables;
        for (count, limit, what) in
            [(keys.len(), MAX_KEYS, "keys"), (words.len(), MAX_WORDS, "words")]
        {
            if count > limit {
                let message = format!(
                    "a database may name {limit} {what} at most, and this one names {count}; split it into regions"
                );
                self.limits.passed(Place::default(), message);
            }
        }
    }
}
