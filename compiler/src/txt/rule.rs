//! Rules and their write-backs.

use super::Parser;
use super::lexer::{Kind, Token};
use crate::model::Role::{Reads, Writes};
use crate::model::{
    Constant, Dialect, Operand, Place, Rule, Scope, Score, Symbol, WhenBusy, Write, WriteOp,
};

/// A rule's write-backs, which `applycontexttoworld` may yet send to the world.
#[derive(Default)]
pub(super) struct WriteBacks<'t> {
    /// Each with its key as it is written.
    list: Vec<(Write, &'t str)>,
    to_world: bool,
}

impl<'t> Parser<'t, '_> {
    pub(super) fn rule(&mut self, keyword: Token<'_>) -> Option<()> {
        let name = self.defined_name(keyword, Symbol::Rule)?;
        self.reader.rule = Some(name.text.as_str().into());
        let opening = self.open_block("rule", &name);
        if let Some(opening) = opening {
            let mut rule = Rule { name: name.text, at: name.at, ..Rule::default() };
            let mut writes = WriteBacks::default();
            while !self.close_block(opening) {
                self.rule_statement(&mut rule, &mut writes);
            }
            self.add_rule(rule, writes);
        }
        self.reader.rule = None;
        opening.map(drop)
    }

    pub(super) fn add_rule(&mut self, mut rule: Rule, writes: WriteBacks<'t>) {
        for (mut write, key) in writes.list {
            if writes.to_world && !write.to_world && (rule.to_squad || rule.to_enemy) {
                self.record_as(key, &write.key, Writes(Symbol::Key));
                rule.writes.push(write.clone());
            }
            write.to_world |= writes.to_world;
            if write.to_world {
                write.key.insert_str(0, "world");
            }
            self.record_as(key, &write.key, Writes(Symbol::Key));
            rule.writes.push(write);
        }
        if self.is(Dialect::Source2) {
            rule.policy.when_busy = Some(WhenBusy::Outrank);
        }
        self.reader.add_rule(rule);
    }

    pub(super) fn rule_statement(&mut self, rule: &mut Rule, writes: &mut WriteBacks<'t>) {
        let flag = self.token.among(&["applycontexttosquad", "applycontexttoenemy"]);
        if let Some(flag) = flag.filter(|_| !self.is(Dialect::Mapbase)) {
            let (at, outcome) =
                (self.advance().at, "it is ignored, so the write-back does not go there");
            match self.reader.dialect {
                None => self.only_in_mapbase(at, &format!("\"{flag}\""), outcome),
                Some(_) => {
                    _ = self.reader.warning(
                        at,
                        "mapbase",
                        format!("only Mapbase has \"{flag}\": {outcome}"),
                    )
                }
            }
            return;
        }
        let Some(keyword) = self.token.among(self.grammar.rule_statements) else {
            return rule.criteria.extend(self.inline_criterion());
        };
        let token = self.advance();
        match keyword {
            "matchonce" => rule.once = Some(Scope::Everyone.into()),
            "applycontexttoworld" => writes.to_world = true,
            "applycontexttosquad" => rule.to_squad = true,
            "applycontexttoenemy" => rule.to_enemy = true,
            _ if self.at_end_or(self.grammar.rule_statements) => _ = self.incomplete(token),
            "applycontext" => {
                let text = self.advance();
                let mut column = text.at.column + u32::from(text.kind != Kind::Bare);
                for entry in text.text.split(',') {
                    let at = Place { column, length: entry.chars().count() as u32, ..text.at };
                    column += at.length + 1;
                    let written = self.write(entry, text.at);
                    writes.list.extend(written.map(|(write, key)| (Write { at, ..write }, key)));
                }
            }
            "forceweight" => rule.forced_score = self.forced_score().or(rule.forced_score),
            _ => {
                while !self.token.starts_line
                    && !self.token.is_bare(&["}"])
                    && !self.token.is_bare(self.grammar.rule_statements)
                {
                    match keyword {
                        "response" => rule.groups.push(self.group_by_name()),
                        _ => rule.criteria.push(self.criterion_by_name()),
                    }
                }
            }
        }
    }

    fn group_by_name(&mut self) -> usize {
        let token = self.advance();
        self.record(token.text, Reads(Symbol::Group));
        self.reader.count_parts(1, token.at);
        self.reader.find_group(token.text).unwrap_or_else(|| {
            let name = self.name(token);
            self.reader.refer_to_group(name)
        })
    }

    fn forced_score(&mut self) -> Option<Score> {
        let token = self.advance();
        if sayso_kernel::number::reading(token.text) > 0.0 {
            return Some(self.weight(token, false).max(Score::LOWEST_WINNING));
        }
        self.reader.warning(
            token.at,
            "out-of-range",
            "a forceweight must be above 0, so this one is ignored",
        );
        None
    }

    /// One `KEY:VALUE[:SECONDS]`. The key does not have its `world` yet.
    fn write(&mut self, entry: &'t str, at: Place) -> Option<(Write, &'t str)> {
        self.reader.count_parts(2, at);
        let mut parts = entry.split(':');
        let written = parts.next().unwrap_or_default();
        let key = written.strip_prefix('$').unwrap_or(written);
        let Some(value) = parts.next().filter(|_| !key.is_empty()) else {
            let lacks = if entry.contains(':') { "key" } else { "colon" };
            self.reader
                .warning(at, "malformed-write", format!("the write-back \"{entry}\" has no {lacks}, so it is skipped"))
                .help("write \"key:value\" or \"key:value:seconds\" in quotes, with commas between several");
            return None;
        };
        let mut op = self.change(value, at);
        if let WriteOp::Set(Operand::Constant(Constant::Word(_))) = op {
            self.record(value, Writes(Symbol::value_of(key)));
        }
        let seconds =
            parts.next().filter(|text| !text.is_empty()).map_or(0.0, |text| self.precise(text, at));
        if parts.next().is_some() {
            let message = format!(
                "the write-back \"{entry}\" has more than three parts, and the rest are ignored"
            );
            self.reader.warning(at, "malformed-write", message).help("is a comma missing?");
        }
        if seconds < 0.0 {
            self.reader.warning(
                at,
                "malformed-write",
                format!("the write-back \"{entry}\" expires as soon as it is written"),
            );
            op = WriteOp::Forget;
        }
        let expiry = (seconds > 0.0).then(|| self.time(seconds, at).max(1));
        let whole = !matches!(op, WriteOp::Set(_) | WriteOp::Forget);
        let to_world = key != written;
        Some((Write { key: self.word(key, at), to_world, op, whole, expiry, at }, key))
    }

    fn change(&mut self, value: &str, at: Place) -> WriteOp {
        if self.is(Dialect::Mapbase)
            && let Some(op) = self.operator(value, at)
        {
            return op;
        }
        let mut amount = |text| Operand::Constant(Constant::Number(self.number(text, at)));
        match value.split_at_checked(2) {
            Some(("++", text)) => WriteOp::Add(amount(text)),
            Some(("--", text)) => WriteOp::Subtract(amount(text)),
            _ if value.starts_with('!') => WriteOp::Toggle,
            _ if value.is_empty() => WriteOp::Forget,
            _ => WriteOp::Set(Operand::Constant(self.constant(value, at))),
        }
    }
}
