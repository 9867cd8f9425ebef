//! Macros: blocks that are kept as tokens, and their parameters.

use super::{Instantiation, OwnedToken};
use crate::diagnostic::Diagnostic;
use crate::limits::MAX_TEXT_BYTES;
use crate::model::Role::{Defines, Reads, Writes};
use crate::model::{Place, Symbol, fold_word};
use crate::reader::{Name, Origin, Parsed, Reader};
use crate::say::lexer::Kind;
use crate::say::parser::Parser;
use ahash::AHashMap;
use std::cell::Cell;
use std::collections::hash_map::Entry;

/// The most parameters that a macro may have.
const MAX_PARAMETERS: usize = 64;
/// How many tokens before a mistake a parameter may be, and still be its cause.
const MAX_LOOK_BACK: usize = 64;

/// A parameter, with its value or its default: one word or number, or several with `|` between.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub value: Vec<OwnedToken>,
}

impl Parameter {
    pub fn parts(&self) -> usize {
        self.value.iter().map(OwnedToken::parts).sum()
    }
}

/// A template, quest, pattern or encounter that has not been expanded.
pub struct Template {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// From its `{` to its `}`.
    pub body: Vec<OwnedToken>,
    pub is_built_in: bool,
    pub is_used: Cell<bool>,
}

impl Template {
    /// Records the names in a body that may never have been parsed. If nothing uses it, also
    /// reports the mistakes that it has whatever its parameters are.
    pub fn skim(
        &self,
        reader: &mut Reader,
        keyword: &'static str,
        is_unused: bool,
        parse: impl FnOnce(&mut Reader, &[OwnedToken]),
    ) {
        let mistakes = reader.skim(|reader| {
            let body = Instantiation::standalone(keyword, self).tokens(reader);
            parse(reader, &body);
        });
        for (at, Diagnostic { code, message, help, .. }) in mistakes {
            if is_unused && self.is_wrong_for_any_use(at, code) {
                let report = reader.error(at, code, message);
                if let Some(help) = help {
                    report.help(help);
                }
            }
        }
    }

    /// Whether a mistake that [`Instantiation::standalone`] shows at `at` is in the body's own
    /// grammar, and cannot come of a parameter's stand-in.
    fn is_wrong_for_any_use(&self, at: Place, code: &str) -> bool {
        let start = |at: Place| (at.file, at.line, at.column);
        let up_to = &self.body[..self.body.partition_point(|it| start(it.at) <= start(at))];
        let on_line =
            up_to.iter().rev().take_while(|it| (it.at.file, it.at.line) == (at.file, at.line));
        // What a word may mean depends on those before it, but a statement's keyword does not.
        let reach = match code {
            "unclosed-brace" | "unclosed-quote" | "unknown-keyword" => 1,
            "syntax" | "bad-escape" => MAX_LOOK_BACK,
            _ => return false,
        };
        let mut near = on_line.take(reach).peekable();
        near.peek().is_some() && near.all(|it| it.kind == Kind::Text || !it.text.contains('$'))
    }
}

/// Macros, by their keyword and folded name.
#[derive(Default)]
pub struct Library(AHashMap<(&'static str, String), Template>);

impl Library {
    /// If the name is taken, gives the template back, with the place of the earlier one.
    pub fn add(&mut self, keyword: &'static str, template: Template) -> Option<(Template, Place)> {
        match self.0.entry((keyword, fold_word(&template.name.text).into_owned())) {
            Entry::Occupied(first) => Some((template, first.get().name.at)),
            Entry::Vacant(place) => {
                place.insert(template);
                None
            }
        }
    }

    pub fn fall_back_on(&mut self, other: Self) {
        other.0.into_iter().for_each(|((keyword, _), template)| _ = self.add(keyword, template));
    }

    pub fn find(&self, keyword: &'static str, name: &str) -> Option<&Template> {
        self.0.get(&(keyword, fold_word(name).into_owned()))
    }

    /// Those that are not built in, in the order written.
    pub fn own(&self) -> Vec<(&'static str, &Template)> {
        let all = self.0.iter().map(|(&(keyword, _), template)| (keyword, template));
        let mut own: Vec<_> = all.filter(|(_, template)| !template.is_built_in).collect();
        own.sort_unstable_by_key(|(_, template)| template.name.at);
        own
    }

    pub fn names(&self, keyword: &str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(key, _)| key.0 == keyword)
            .map(|(_, template)| &*template.name.text)
    }
}

impl Parser<'_, '_> {
    /// Reads statements up to the end of the text.
    pub fn statements(
        &mut self,
        holder: &str,
        mut statement: impl FnMut(&mut Self, &'static str, Place) -> Parsed,
    ) -> Parsed {
        while self.token.kind != Kind::End {
            if self.token.kind == Kind::LineEnd {
                self.advance();
            } else {
                let (keyword, at) = self.keyword(holder)?;
                statement(self, keyword, at)?;
            }
        }
        Ok(())
    }

    /// What follows `template`, `pattern` or `encounter`.
    pub fn parameterized(&mut self, keyword: &str) -> Parsed<Template> {
        let name = self.name(&format!("the {keyword}'s name"), Defines(symbol(keyword)))?;
        let parameters = if self.eat("needs") { self.parameters(false)? } else { Vec::new() };
        self.keep_block(name, parameters, keyword == "template")
    }

    /// Whether the next block has its `}` before the file ends or another template starts.
    fn block_is_closed(&self) -> bool {
        let (mut depth, mut before) = (0usize, [self.token; 2]);
        for token in self.tokens_ahead() {
            let starts_template = before[0].is("template") && token.is_any(&["{", "needs"]);
            if starts_template || depth == 0 && token.kind != Kind::LineEnd && !token.is("{") {
                break;
            }
            if token.is("}") && depth == 1 {
                return true;
            }
            depth = depth + usize::from(token.is("{")) - usize::from(token.is("}"));
            before = [before[1], token];
        }
        false
    }

    /// `a=1, b=two`. Where they are declared, the values may be left out.
    pub fn parameters(&mut self, need_values: bool) -> Parsed<Vec<Parameter>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        loop {
            let role =
                if need_values { Writes(Symbol::Parameter) } else { Defines(Symbol::Parameter) };
            let name = self.name("a parameter's name", role)?;
            if !name.text.chars().all(char::is_alphanumeric)
                || name.text.eq_ignore_ascii_case("quest")
            {
                let message = "a parameter's name is letters and digits only, and not \"quest\"";
                return self
                    .reader
                    .error(name.at, "syntax", message)
                    .help("write the $ only where it is used")
                    .fail();
            }
            if let Some(first) = find(&parameters, &name.text) {
                return self
                    .reader
                    .repeated("parameter", &name.text, name.at, first.name.at)
                    .fail();
            }
            if parameters.len() == MAX_PARAMETERS {
                return self
                    .reader
                    .error(
                        name.at,
                        "limit",
                        format!("there are more than {MAX_PARAMETERS} parameters"),
                    )
                    .fail();
            }
            let value = if need_values || self.token.is("=") {
                self.parameter_value()?
            } else {
                Vec::new()
            };
            parameters.push(Parameter { name, value });
            if !self.eat(",") && !(self.token.is_name() && (!need_values || self.ahead(1).is("=")))
            {
                return Ok(parameters);
            }
        }
    }

    fn parameter_value(&mut self) -> Parsed<Vec<OwnedToken>> {
        self.expect("=")?;
        let mut value = Vec::new();
        loop {
            if !self.token.is_name() {
                return self.expected("a word or a number").fail();
            }
            if self.token.text.len() > MAX_TEXT_BYTES {
                return self
                    .reader
                    .stop(
                        self.token.at,
                        format!("a parameter may be {MAX_TEXT_BYTES} bytes long at most"),
                    )
                    .fail();
            }
            value.push(self.advance().into());
            if !self.token.is_any(&["|", ".."]) {
                return Ok(value);
            }
            value.push(self.advance().into());
        }
    }

    /// Records each `$name` in `text`, which starts at `origin`.
    pub fn record_parameters(reader: &mut Reader, text: &str, origin: Option<Origin>) {
        for (start, name) in parameters_in(text) {
            let origin = origin.map(|origin| origin.after(&text[..start]));
            reader.record_name(origin, name, name, Reads(Symbol::Parameter));
        }
    }

    /// Whether this can only be the start of a `template` or a `use`.
    fn at_template_statement(&self) -> bool {
        let then = |words| self.ahead(1).is_name() && self.ahead(2).is_any(words);
        self.token.is("template") && then(&["needs", "{"])
            || self.token.is("use") && then(&["for", "with"])
    }

    /// Keeps the block that comes next.
    pub fn template(&mut self, name: Name) -> Parsed<Template> {
        self.keep_block(name, Vec::new(), false)
    }

    fn keep_block(
        &mut self,
        name: Name,
        parameters: Vec<Parameter>,
        is_template: bool,
    ) -> Parsed<Template> {
        // A template's rules may start in the first column, so only its braces show where it ends.
        let is_closed = is_template && self.block_is_closed();
        if !self.at_block() {
            let help = "what it holds goes between { and }, even \"uses\"";
            return self.expected("{").help(help).fail();
        }
        if self.token.kind == Kind::LineEnd {
            self.advance();
        }
        let (mut body, mut depth) = (Vec::<OwnedToken>::new(), 0usize);
        loop {
            let token = self.advance();
            depth = depth + usize::from(token.is("{")) - usize::from(token.is("}"));
            self.reader.count_parts(1, token.at);
            Self::record_parameters(self.reader, token.text, token.origin);
            body.push(token.into());
            // If a } was left out, expanding it reports that.
            let starts_statement =
                || self.at_statement_end() || is_template && self.at_template_statement();
            let is_outside = !is_closed
                && self.token.at.column == 1
                && !self.at_line_end()
                && starts_statement();
            if depth == 0 || self.token.kind == Kind::End || is_outside {
                return Ok(Template {
                    name,
                    parameters,
                    body,
                    is_built_in: false,
                    is_used: Cell::new(false),
                });
            }
        }
    }
}

/// The text before the first `$`, the letters and digits after it, and the rest.
pub(super) fn split_at_parameter(text: &str) -> Option<(&str, &str, &str)> {
    let (before, after) = text.split_once('$')?;
    let rest = after.trim_start_matches(char::is_alphanumeric);
    Some((before, &after[..after.len() - rest.len()], rest))
}

/// The name of each parameter in `text`, and where that starts.
pub fn parameters_in(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    let all = std::iter::from_fn(move || {
        let (_, name, after) = split_at_parameter(rest)?;
        rest = after.strip_prefix('$').filter(|_| name.is_empty()).unwrap_or(after);
        Some((text.len() - after.len() - name.len(), name))
    });
    all.filter(|(_, name)| name.starts_with(char::is_alphabetic))
}

pub fn symbol(keyword: &str) -> Symbol {
    match keyword {
        "template" => Symbol::Template,
        "pattern" => Symbol::Pattern,
        _ => Symbol::Encounter,
    }
}

pub(super) fn find<'p>(parameters: &'p [Parameter], name: &str) -> Option<&'p Parameter> {
    parameters.iter().find(|parameter| parameter.name.text.eq_ignore_ascii_case(name))
}
