//! Macros: blocks kept as tokens, and substituting their `$parameters`.

use crate::limits::MAX_TEXT_BYTES;
use crate::model::Role::{Defines, Reads, Writes};
use crate::model::{Place, Symbol, fold_word};
use crate::reader::{Name, Origin, Parsed, Reader, Reported};
use crate::say::lexer::{Kind, Lexer, Token};
use crate::say::parser::Parser;
use ahash::AHashMap;
use std::cell::Cell;
use std::collections::hash_map::Entry;

/// The most parameters that a pattern or an encounter may have.
const MAX_PARAMETERS: usize = 64;
/// How many tokens before a mistake a parameter may be, and still be its cause.
const MAX_LOOK_BACK: usize = 64;

/// A [`Token`] that owns its text.
#[derive(Clone, Debug)]
pub struct OwnedToken {
    kind: Kind,
    text: String,
    at: Place,
    starts_line: bool,
    origin: Option<Origin>,
}

impl From<Token<'_>> for OwnedToken {
    fn from(Token { kind, text, at, starts_line, origin }: Token<'_>) -> Self {
        Self { kind, text: text.to_owned(), at, starts_line, origin }
    }
}

/// A parameter, with its value or its default: one word or number, or several with `|` between.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub value: Vec<OwnedToken>,
}

/// A quest, pattern or encounter that has not been expanded.
pub struct Template {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// From its `{` to its `}`.
    pub body: Vec<OwnedToken>,
    pub is_built_in: bool,
    pub is_used: Cell<bool>,
}

impl Template {
    /// Whether a mistake that [`Instantiation::standalone`] shows at `at` is in the body's own
    /// grammar, and cannot come of a parameter's stand-in.
    pub fn is_wrong_for_any_use(&self, at: Place, code: &str) -> bool {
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

/// Patterns and encounters, by their keyword and folded name.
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
    pub(super) fn statements(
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

    /// What follows `pattern` or `encounter`.
    pub(super) fn parameterized(&mut self, keyword: &str) -> Parsed<Template> {
        let name = self.name(&format!("the {keyword}'s name"), Defines(symbol(keyword)))?;
        let parameters = if self.eat("needs") { self.parameters(false)? } else { Vec::new() };
        self.template(name, parameters)
    }

    /// `a=1, b=two`. Where they are declared, the values may be left out.
    pub(super) fn parameters(&mut self, need_values: bool) -> Parsed<Vec<Parameter>> {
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

    fn record_parameters(&mut self, token: Token<'_>) {
        let mut rest = token.text;
        while let Some((_, name, after)) = split_at_parameter(rest) {
            let before = &token.text[..token.text.len() - after.len() - name.len()];
            if name.starts_with(char::is_alphabetic) {
                let origin = token.origin.map(|origin| origin.after(before));
                self.reader.record_name(origin, name, name, Reads(Symbol::Parameter));
            }
            rest = after.strip_prefix('$').filter(|_| name.is_empty()).unwrap_or(after);
        }
    }

    /// Keeps the block that comes next.
    pub(super) fn template(&mut self, name: Name, parameters: Vec<Parameter>) -> Parsed<Template> {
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
            self.record_parameters(token);
            body.push(token.into());
            // If a } was left out, expanding it reports that.
            let is_outside =
                self.token.at.column == 1 && !self.at_line_end() && self.at_statement_end();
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
fn split_at_parameter(text: &str) -> Option<(&str, &str, &str)> {
    let (before, after) = text.split_once('$')?;
    let rest = after.trim_start_matches(char::is_alphanumeric);
    Some((before, &after[..after.len() - rest.len()], rest))
}

pub fn symbol(keyword: &str) -> Symbol {
    if keyword == "pattern" { Symbol::Pattern } else { Symbol::Encounter }
}

fn find<'p>(parameters: &'p [Parameter], name: &str) -> Option<&'p Parameter> {
    parameters.iter().find(|parameter| parameter.name.text.eq_ignore_ascii_case(name))
}

/// One use of a template.
pub struct Instantiation<'a> {
    pub keyword: &'static str,
    pub template: &'a Template,
    pub arguments: Vec<Parameter>,
    /// The name of the quest that it is for, which is `$quest`.
    pub quest: &'a Name,
    pub at: Place,
}

impl<'a> Instantiation<'a> {
    /// A template by itself. Each parameter is `1`, which parses both as a name and as a number.
    pub fn standalone(keyword: &'static str, template: &'a Template) -> Self {
        let (quest, at) = (&template.name, template.name.at);
        let one =
            OwnedToken { kind: Kind::Word, text: "1".into(), at, starts_line: false, origin: None };
        let dummy = |it: &Parameter| Parameter { name: it.name.clone(), value: vec![one.clone()] };
        Self {
            keyword,
            template,
            arguments: template.parameters.iter().map(dummy).collect(),
            quest,
            at,
        }
    }

    /// The template's body with every parameter filled in.
    pub fn substitute(mut self, reader: &mut Reader) -> Parsed<Vec<OwnedToken>> {
        self.template.is_used.set(true);
        self.bind(reader)?;
        let (errors, filled) = (reader.errors(), self.tokens(reader));
        if reader.errors() == errors { Ok(filled) } else { Err(Reported) }
    }

    /// The body, with any parameter that is unbound reported and left blank.
    pub fn tokens(&self, reader: &mut Reader) -> Vec<OwnedToken> {
        let mut filled = Vec::new();
        for token in &self.template.body {
            let at = if self.template.is_built_in { self.at } else { token.at };
            let start = filled.len();
            let whole = token.text.strip_prefix('$').and_then(|name| find(&self.arguments, name));
            match whole.filter(|_| token.kind == Kind::Word) {
                Some(argument) => filled.extend(argument.value.iter().cloned()),
                None => {
                    let text = self.substitute_text(reader, token, at);
                    let origin = token.origin.filter(|_| text == token.text);
                    filled.push(OwnedToken { text, at, origin, ..*token });
                }
            }
            reader.count_parts(
                filled[start..].iter().map(|token| 1 + token.text.len() / 32).sum(),
                self.at,
            );
            if reader.has_stopped() {
                break;
            }
        }
        filled
    }

    fn bind(&mut self, reader: &mut Reader) -> Parsed {
        let (Template { name, parameters, .. }, keyword) = (self.template, self.keyword);
        let declared = || parameters.iter().map(|parameter| &*parameter.name.text);
        if let Some(stray) =
            self.arguments.iter().find(|it| find(parameters, &it.name.text).is_none())
        {
            let message = format!(
                "the {keyword} \"{}\" has no parameter called \"{}\"",
                name.text, stray.name.text
            );
            let list = if parameters.is_empty() {
                "none".to_owned()
            } else {
                declared().collect::<Vec<_>>().join(", ")
            };
            let report = reader
                .error(stray.name.at, "unknown-parameter", message)
                .help(format!("it needs: {list}"));
            return report.suggest(&stray.name.text, declared()).fail();
        }
        for parameter in parameters {
            if find(&self.arguments, &parameter.name.text).is_some() {
                continue;
            }
            let wanted = &parameter.name.text;
            if parameter.value.is_empty() {
                let message =
                    format!("the {keyword} \"{}\" needs a value for \"{wanted}\"", name.text);
                return reader
                    .error(self.at, "unbound-parameter", message)
                    .help(format!("add: with {wanted}=VALUE"))
                    .fail();
            }
            let value = parameter
                .value
                .iter()
                .map(|token| OwnedToken { at: self.at, ..token.clone() })
                .collect();
            self.arguments.push(Parameter { name: parameter.name.clone(), value });
        }
        let Name { text, at } = self.quest.clone();
        let value = vec![OwnedToken {
            kind: Kind::Text,
            text: text.replace('\\', "\\\\"),
            at,
            starts_line: false,
            origin: None,
        }];
        self.arguments.push(Parameter { name: Name { text: "quest".into(), at }, value });
        Ok(())
    }

    /// A `$` before a letter starts a parameter's name, and `$$` is a `$`.
    fn substitute_text(&self, reader: &mut Reader, token: &OwnedToken, at: Place) -> String {
        let (mut text, mut rest) = (String::new(), &*token.text);
        while let Some((before, name, after)) =
            split_at_parameter(rest).filter(|_| text.len() <= MAX_TEXT_BYTES)
        {
            text += before;
            rest = after;
            match find(&self.arguments, name) {
                Some(argument) => text.extend(argument.value.iter().map(|token| &*token.text)),
                None if name.starts_with(char::is_alphabetic) => {
                    self.report_unbound(reader, name, at)
                }
                None => {
                    text.extend(["$", name]);
                    rest = rest.strip_prefix('$').filter(|_| name.is_empty()).unwrap_or(rest);
                }
            }
        }
        text + rest
    }

    fn report_unbound(&self, reader: &mut Reader, name: &str, at: Place) {
        let message = format!(
            "the {} \"{}\" has no parameter called \"{name}\"",
            self.keyword, self.template.name.text
        );
        let help = match self.keyword {
            "quest" => "only a pattern or an encounter has parameters; for a dollar sign, write $$",
            _ => "list it after \"needs\"; or for a dollar sign, write $$",
        };
        let declared = self.arguments.iter().map(|argument| &*argument.name.text);
        reader.error(at, "unbound-parameter", message).help(help).suggest(name, declared);
    }
}

/// Parses kept tokens with `read`.
pub fn replay(
    reader: &mut Reader,
    kept: &[OwnedToken],
    read: impl FnOnce(&mut Parser<'_, '_>) -> Parsed,
) -> Parsed {
    let tokens: Vec<_> = kept
        .iter()
        .map(|it| Token {
            kind: it.kind,
            text: &it.text,
            at: it.at,
            starts_line: it.starts_line,
            origin: it.origin,
        })
        .collect();
    let count = |brace| tokens.iter().filter(|token| token.is(brace)).count();
    let mut parser = Parser::new(reader, Lexer::for_tokens(&tokens), &[]);
    parser.is_balanced = count("{") == count("}");
    read(&mut parser)
}
