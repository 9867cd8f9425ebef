//! The cross-reference of a play file, from what its parser says each line takes for granted.

use super::index::Index;
use super::text::Lines;
use crate::play::command::OwnerName;
use crate::play::{Command, Condition, Statement, parse};
use sayso_compiler::model::Role::{Defines, Reads, Writes};
use sayso_compiler::model::{CrossReference, Occurrence, Role, Symbol};
use sayso_kernel::number::whole_decimal;
use std::ops::Range;

/// Each line that holds a command, with its bytes.
pub fn statements<'t>(
    text: &'t str,
    lines: &'t Lines,
) -> impl Iterator<Item = (Range<usize>, Statement)> + 't {
    lines.iter().filter_map(|line| Some((line.clone(), parse(&text[line], |_| false)?)))
}

/// What some names stand for depends on what the scripts have, which `index` says.
pub fn cross_reference(text: String, index: &Index) -> CrossReference {
    let (lines, mut xref) = (Lines::new(&text), CrossReference::default());
    for (line, statement) in statements(&text, &lines) {
        let mut names = Names { index, text: &text, found: &mut xref.occurrences, within: 0..0 };
        let in_text = |span: &Range<usize>| line.start + span.start..line.start + span.end;
        for (condition, span) in &statement.conditions {
            names.within = in_text(span);
            names.of_condition(condition);
        }
        if let Ok(Command::Mount(path) | Command::Include(path)) = &statement.command {
            names.within = in_text(&statement.span);
            names.add(path, Reads(Symbol::File));
        }
    }
    xref.occurrences.sort_by_key(|it| it.bytes.start);
    xref.text = text;
    xref
}

struct Names<'a> {
    index: &'a Index,
    text: &'a str,
    found: &'a mut Vec<Occurrence>,
    /// What is left of the words in hand.
    within: Range<usize>,
}

impl Names<'_> {
    fn add(&mut self, name: &str, role: Role) -> Option<&mut Occurrence> {
        let start = self.within.start
            + self.text[self.within.clone()].find(name).filter(|_| !name.is_empty())?;
        self.within.start = start + name.len();
        let bytes = start as u32..self.within.start as u32;
        self.found.push(Occurrence { role, bytes, implied_name: None });
        self.found.last_mut()
    }

    /// A key of the world's memory may leave out its `world.`.
    fn fact(
        &mut self,
        memory_of: Option<&OwnerName>,
        key: &str,
        value: &str,
        role: fn(Symbol) -> Role,
    ) {
        let in_full = format!("world.{key}");
        let is_short = memory_of == Some(&OwnerName::World)
            && self.index.find(Symbol::Key, &in_full).is_some();
        if let Some(added) = self.add(key, role(Symbol::Key)) {
            added.implied_name = is_short.then(|| in_full.into());
        }
        if whole_decimal(value).is_none() {
            self.add(value, role(Symbol::value_of(key)));
        }
    }

    fn of_condition(&mut self, condition: &Condition) {
        use Condition::*;
        match condition {
            NewSpeaker(name) => _ = self.add(name, Defines(Symbol::Speaker)),
            Speaker(name) | PastSpeaker(name) | Player(name) => {
                _ = self.add(name, Reads(Symbol::Speaker))
            }
            Concept(name) => _ = self.add(name, Writes(Symbol::Concept)),
            Test(name) => _ = self.add(name, Reads(Symbol::Criterion)),
            Quest(name) | QuestOrPoint(name) => {
                _ = self.add(name.split('.').next().unwrap_or(name), Reads(Symbol::Quest))
            }
            Key(memory_of, key) => self.fact(memory_of.as_ref(), key, "", Writes),
            Fact((key, value)) => self.fact(None, key, value, Writes),
            Memory(owner, it) => self.fact(Some(owner), &it.key, &it.value, Writes),
            Remembers(owner, it) => self.fact(Some(owner), &it.key, &it.value, Reads),
            Sees(_, (key, value)) => self.fact(None, key, value, Reads),
            RuleOrLine(names) | NextLine { names: Some(names), .. } => {
                for name in names.split('|') {
                    let is_defined =
                        |symbol| self.index.find(symbol, name).is_some_and(|it| it.is_defined);
                    let is_line = is_defined(Symbol::Line) && !is_defined(Symbol::Rule);
                    self.add(name, Reads(if is_line { Symbol::Line } else { Symbol::Rule }));
                }
            }
            _ => {}
        }
    }
}
