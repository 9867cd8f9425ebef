//! The dialect section, and the facts that Mapbase adds to each followup.

use super::Emitter;
use super::names::{Names, operand};
use crate::model::{Dialect, Followup, Model, Target, fold_word};
use crate::regex;
use sayso_kernel::format::dialect::{DialectTables, MAPBASE, Pattern, SOURCE2};
use sayso_kernel::format::{self, OperandKind, Span, TestKind};

impl<'m> Names<'m> {
    pub fn pattern(&mut self, written: &'m str) -> u32 {
        if let Some(&position) = self.patterns.get(&*fold_word(written)) {
            return position;
        }
        let table =
            |expression| regex::table(expression).unwrap_or_else(|_| regex::matching_nothing());
        let cells = written.strip_prefix(regex::PREFIX).map(table).unwrap_or_default();
        let text = self.text(written);
        let DialectTables { patterns, automata, .. } = &mut self.dialect;
        let automaton = Span { start: automata.len() as u32, len: cells.len() as u32 };
        automata.extend(cells);
        self.patterns.insert(fold_word(written).into_owned(), patterns.len() as u32);
        patterns.push(Pattern { text, automaton });
        patterns.len() as u32 - 1
    }

    pub fn matches_empty_text(&self, pattern: u32) -> bool {
        self.dialect.view().matches(self.text.view(), pattern, b"")
    }
}

/// `None` if the database needs no such section.
pub fn section(
    model: &Model,
    mut tables: DialectTables,
    criteria: &[format::Criterion],
) -> Option<DialectTables> {
    tables.code.extend(match model.dialect {
        Some(Dialect::Mapbase) => Some(MAPBASE),
        Some(Dialect::Source2) => Some(SOURCE2),
        Some(Dialect::Valve) | None => None,
    });
    let tests_bits = criteria.iter().any(|criterion| criterion.kind() == TestKind::Bits);
    (tests_bits || !tables.code.is_empty() || !tables.patterns.is_empty()).then_some(tables)
}

impl Emitter<'_> {
    /// These go before the followup's own. The runtime fills in the first two for each respondent.
    pub(super) fn implied_facts(&mut self, followup: &Followup) -> Vec<format::Write> {
        if self.model.dialect != Some(Dialect::Mapbase) {
            return Vec::new();
        }
        let target_type: f32 = match followup.target {
            Target::Any => 0.0,
            Target::All => 1.0,
            _ => 2.0,
        };
        let facts = [
            ("is_speaking", format::Operand::default()),
            ("followup_allowed_to_speak", format::Operand::default()),
            ("followup_target_type", operand(OperandKind::NUMBER, target_type.to_bits())),
            ("from_idx", operand(OperandKind::FACT, self.names.key("entindex"))),
            ("from_class", operand(OperandKind::FACT, self.names.key("classname"))),
        ];
        let set =
            |(key, value)| format::Write { key: self.names.key(key), value, ..Default::default() };
        facts.map(set).into()
    }
}
