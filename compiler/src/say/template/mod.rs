//! The `template`, `list` and `use` statements, and the macros that they share with quests.
//!
//! A template is kept as tokens until every file has been read. Each use then fills in its
//! parameters and parses the result as any script, so a template can hold whatever a script can.

mod block;
mod list;
mod substitute;
mod token;

pub use block::{Library, Parameter, Template, parameters_in, symbol};
pub use list::{Lists, Member, Members};
pub use substitute::{Bindings, Instantiation};
pub use token::{OwnedToken, replay};

use super::parser::{Keywords, Parser};
use super::{STATEMENTS, statement};
use crate::limits::MAX_TEMPLATE_DEPTH;
use crate::model::Role::Reads;
use crate::model::{Place, Symbol};
use crate::reader::{Name, Parsed, Reader};
use block::find;

/// These start a statement, but unlike [`STATEMENTS`] they end none: `fact verb one of look use`.
pub(super) const KEYWORDS: Keywords = &["template", "list", "use"];
const KEYWORD: &str = "template";

/// A `use` statement.
struct Use {
    template: Name,
    members: Option<Members>,
    arguments: Vec<Parameter>,
    /// How many `replace rule` and `disable rule` statements were read before it.
    overrides_before: usize,
}

/// The templates, lists and uses that have been read so far.
#[derive(Default)]
pub struct Templates {
    library: Library,
    /// Those whose names were taken.
    repeats: Vec<Template>,
    pub lists: Lists,
    uses: Vec<Use>,
}

impl Templates {
    /// Reads what follows one of [`KEYWORDS`].
    pub fn read(&mut self, parser: &mut Parser<'_, '_>, keyword: &str) -> Parsed {
        match keyword {
            "list" => self.lists.read(parser)?,
            "use" => self.uses.push(parser.template_use()?),
            _ => {
                let template = parser.parameterized(KEYWORD)?;
                if let Some((repeat, first)) = self.library.add(KEYWORD, template) {
                    parser.reader.repeated(KEYWORD, &repeat.name.text, repeat.name.at, first);
                    self.repeats.push(repeat);
                }
            }
        }
        Ok(())
    }

    /// Stamps out every use. Call it when all files have been read.
    pub fn expand(self, reader: &mut Reader) {
        let mut expander = Expander { templates: &self, open: Vec::new() };
        let mut ranks = Vec::from_iter((0..reader.overrides_read()).map(|it| (it, true)));
        for it in &self.uses {
            _ = expander.expand(reader, it);
            ranks.resize(reader.overrides_read(), (it.overrides_before, false));
        }
        // The last override wins, and a template's count as read where it is used.
        reader.sort_overrides(ranks);
        if reader.errors() == 0 {
            self.lists.warn_of_unused_values(reader);
        }
        let own = self.library.own().into_iter().map(|(_, template)| template);
        for template in own.chain(&self.repeats) {
            let is_unused = !template.is_used.get();
            if is_unused {
                // Reports its unbound parameters.
                _ = Instantiation::standalone(KEYWORD, template).substitute(reader);
            }
            if (is_unused || reader.errors() > 0) && !reader.has_stopped() {
                template.skim(reader, KEYWORD, is_unused, |reader, body| {
                    _ = read_body(reader, body, |_, _| Ok(()))
                });
            }
        }
    }
}

struct Expander<'t> {
    templates: &'t Templates,
    /// The templates being stamped out, outermost first.
    open: Vec<&'t Template>,
}

impl<'t> Expander<'t> {
    fn expand(&mut self, reader: &mut Reader, it: &Use) -> Parsed {
        let (template, at) = (self.template(reader, &it.template)?, it.template.at);
        template.accept(reader, KEYWORD, &it.arguments)?;
        let Some(members) = &it.members else {
            return self.stamp(reader, template, it.arguments.clone(), None, at);
        };
        let Some((first, others)) = template.parameters.split_first() else {
            let name = &template.name.text;
            let message = format!("the template \"{name}\" has no parameter for a list to fill");
            let help = format!("write: template {name} needs who");
            return reader.error(at, "unknown-parameter", message).help(help).fail();
        };
        if let Some(Parameter { name, .. }) = find(&it.arguments, &first.name.text) {
            let message = format!("\"{}\" is the first parameter, which \"for\" fills", name.text);
            return reader.error(name.at, "conflict", message).help("keep one of them").fail();
        }
        let wanted = others.iter().map(|parameter| &*parameter.name.text);
        let help = "define it, as in: list Guards { gus hal }; or for one character, write \"with\" and a value";
        for member in self.templates.lists.members(reader, members, wanted.clone(), help)? {
            let value = |name| find(&member.values, name).or_else(|| find(&it.arguments, name));
            let mut arguments = vec![member.as_argument(&first.name.text)];
            arguments.extend(wanted.clone().filter_map(value).cloned());
            _ = self.stamp(reader, template, arguments, Some(member), at);
            if reader.has_stopped() {
                break;
            }
        }
        Ok(())
    }

    fn template(&self, reader: &mut Reader, Name { text, at }: &Name) -> Parsed<&'t Template> {
        let library = &self.templates.library;
        let Some(template) = library.find(KEYWORD, text) else {
            let message = format!("no template is called \"{text}\"");
            let names = library.names(KEYWORD).take(list::MAX_COMPARED);
            return reader.error(*at, "unknown-template", message).suggest(text, names).fail();
        };
        if self.open.iter().any(|&open| std::ptr::eq(open, template)) {
            let message = format!("the template \"{text}\" leads back to itself");
            return reader.error(*at, "cycle", message).fail();
        }
        if self.open.len() == MAX_TEMPLATE_DEPTH {
            let message = format!("templates are nested more than {MAX_TEMPLATE_DEPTH} deep");
            return reader.stop(*at, message).fail();
        }
        Ok(template)
    }

    fn stamp(
        &mut self,
        reader: &mut Reader,
        template: &'t Template,
        arguments: Vec<Parameter>,
        member: Option<&Member>,
        at: Place,
    ) -> Parsed {
        let at = reader.begin_stamp(at, Some(&template.name), member.map(|it| &it.name));
        reader.count_parts(arguments.iter().map(Parameter::parts).sum(), at);
        let body = Instantiation { keyword: KEYWORD, template, arguments, quest: None, at }
            .substitute(reader)?;
        self.open.push(template);
        let read = read_body(reader, &body, |reader, it| self.expand(reader, it));
        self.open.pop();
        read
    }
}

/// Parses a template's body, in which parameters have been filled in.
fn read_body(
    reader: &mut Reader,
    body: &[OwnedToken],
    mut expand: impl FnMut(&mut Reader, &Use) -> Parsed,
) -> Parsed {
    let mut outer = |parser: &mut Parser<'_, '_>, keyword, at| match keyword {
        "use" => parser.template_use().and_then(|it| expand(parser.reader, &it)),
        _ => {
            let message = format!("a template cannot hold \"{keyword}\"");
            let help = "move it outside the template; or is a } missing above?";
            parser.reader.error(at, "unknown-keyword", message).help(help).fail()
        }
    };
    replay(reader, body, |parser| parser.braces(STATEMENTS, |it| statement(it, &mut outer)))
}

impl Parser<'_, '_> {
    /// What follows `use`.
    fn template_use(&mut self) -> Parsed<Use> {
        let template = self.name("a template's name", Reads(Symbol::Template))?;
        let (mut members, mut arguments) = (None, None);
        loop {
            let at = self.token.at;
            if self.eat("for") {
                self.set(&mut members, "for", at, Self::listed)?;
            } else if self.eat("with") {
                self.set(&mut arguments, "with", at, |parser| parser.parameters(true))?;
            } else if self.at_statement_end() || self.token.is_any(KEYWORDS) {
                break;
            } else {
                let help =
                    "write: use Sentry for Guards with post=gate; or without a list: for gus|hal";
                return self.expected("\"for\" or \"with\"").help(help).fail();
            }
        }
        let (arguments, overrides_before) =
            (arguments.unwrap_or_default(), self.reader.overrides_read());
        Ok(Use { template, members, arguments, overrides_before })
    }
}
