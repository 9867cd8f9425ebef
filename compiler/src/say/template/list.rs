//! Lists of characters, each with values for a template's parameters.

use super::{OwnedToken, Parameter};
use crate::model::Role::{Defines, Reads};
use crate::model::{Place, Symbol, fold_word};
use crate::reader::{Name, Parsed, Reader};
use crate::say::lexer::Kind;
use crate::say::parser::Parser;
use crate::suggest::suggest;
use ahash::{AHashMap, AHashSet};
use std::cell::{Cell, RefCell};

/// How many names of lists or templates are compared with one that is unknown.
pub(super) const MAX_COMPARED: usize = 200;

pub struct Member {
    pub name: Name,
    token: OwnedToken,
    pub values: Vec<Parameter>,
}

impl Member {
    /// The member itself, as the value of a parameter.
    pub fn as_argument(&self, parameter: &str) -> Parameter {
        let name = Name { text: parameter.into(), at: self.name.at };
        Parameter { name, value: vec![self.token.clone()] }
    }
}

/// What follows `for`.
pub enum Members {
    List(Name),
    /// Written with `|` between them.
    These(Vec<Member>),
}

struct List {
    name: Name,
    members: Vec<Member>,
    is_used: Cell<bool>,
    /// The parameters of all that it has been used for, in lower case.
    wanted: RefCell<AHashSet<String>>,
}

#[derive(Default)]
pub struct Lists {
    in_order: Vec<List>,
    /// By folded name.
    positions: AHashMap<String, usize>,
}

impl Lists {
    /// Reads what follows `list`.
    pub(super) fn read(&mut self, parser: &mut Parser<'_, '_>) -> Parsed {
        let name = parser.name("the list's name", Defines(Symbol::List))?;
        let mut members = Vec::new();
        let read = parser.braces(&[], |parser| {
            let mut member = parser.member()?;
            if parser.eat("with") {
                member.values = parser.parameters(true)?;
            }
            parser.eat(",");
            members.push(member);
            Ok(())
        });
        drop_repeats(parser.reader, &mut members);
        let next = self.in_order.len();
        let position = *self.positions.entry(fold_word(&name.text).into_owned()).or_insert(next);
        if let Some(first) = self.in_order.get(position) {
            parser.reader.repeated("list", &name.text, name.at, first.name.at);
        } else {
            let (is_used, wanted) = Default::default();
            self.in_order.push(List { name, members, is_used, wanted });
        }
        read
    }

    /// Who is meant, for something that has `parameters`. `help` is for a list that is unknown.
    pub fn members<'a, 'p>(
        &'a self,
        reader: &mut Reader,
        members: &'a Members,
        parameters: impl Iterator<Item = &'p str>,
        help: &str,
    ) -> Parsed<&'a [Member]> {
        let name = match members {
            Members::These(members) => return Ok(members),
            Members::List(name) => name,
        };
        let Some(&position) = self.positions.get(&*fold_word(&name.text)) else {
            let names = self.in_order.iter().take(MAX_COMPARED).map(|list| &*list.name.text);
            let message = format!("no list is called \"{}\"", name.text);
            let report = reader.error(name.at, "unknown-list", message).help(help);
            return report.suggest(&name.text, names).fail();
        };
        let list = &self.in_order[position];
        list.is_used.set(true);
        list.wanted.borrow_mut().extend(parameters.map(str::to_ascii_lowercase));
        Ok(&list.members)
    }

    /// A template takes only the values that it needs, so one that is misspelt would give way to
    /// its default in silence.
    pub(super) fn warn_of_unused_values(&self, reader: &mut Reader) {
        for list in self.in_order.iter().filter(|list| list.is_used.get()) {
            let mut known = list.wanted.take();
            let mut wanted = Vec::from_iter(known.iter().cloned());
            wanted.sort_unstable();
            for Parameter { name, .. } in list.members.iter().flat_map(|member| &member.values) {
                if known.insert(name.text.to_ascii_lowercase()) {
                    let message = format!(
                        "nothing that uses the list \"{}\" needs \"{}\"",
                        list.name.text, name.text
                    );
                    let near =
                        suggest(&name.text, wanted.iter().take(MAX_COMPARED).map(|it| &**it));
                    reader.warning(name.at, "unused-value", message).suggest(&name.text, near);
                }
            }
        }
    }
}

fn drop_repeats(reader: &mut Reader, members: &mut Vec<Member>) {
    let mut firsts = AHashMap::<_, Place>::new();
    members.retain(|Member { name, .. }| {
        let is_new = firsts.insert(fold_word(&name.text).into_owned(), name.at).is_none();
        if !is_new {
            let message = format!("\"{}\" is listed twice", name.text);
            reader.error(name.at, "repeated-name", message).help("remove one of them");
        }
        is_new
    });
}

impl Parser<'_, '_> {
    fn member(&mut self) -> Parsed<Member> {
        let token = self.token;
        if token.kind == Kind::Word && self.ahead(1).is("=") {
            let message = "a value must follow a member's name and \"with\", on the same line";
            let help = format!("write it as: gus with {}=VALUE", token.text);
            return self.reader.error(token.at, "syntax", message).help(help).fail();
        }
        let name = self.word("a member's name")?;
        self.reader.count_parts(3, name.at);
        Ok(Member { name, token: token.into(), values: Vec::new() })
    }

    /// What follows `for`.
    pub fn listed(&mut self) -> Parsed<Members> {
        if !self.ahead(1).is("|") {
            return self.name("a list's name", Reads(Symbol::List)).map(Members::List);
        }
        let mut members = vec![self.member()?];
        while self.eat("|") {
            members.push(self.member()?);
        }
        drop_repeats(self.reader, &mut members);
        Ok(Members::These(members))
    }
}
