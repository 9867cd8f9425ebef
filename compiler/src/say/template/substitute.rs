//! Filling in `$parameters`.

use super::OwnedToken;
use super::block::{Parameter, Template, find, split_at_parameter};
use crate::limits::MAX_TEXT_BYTES;
use crate::model::Place;
use crate::reader::{Name, Origin, Parsed, Reader, Reported};
use crate::say::lexer::Kind;

/// Values for parameters.
pub struct Bindings<'a> {
    /// What has the parameters, as in `the pattern "Bounty"`.
    pub owner: String,
    /// What to do about a parameter that has no value.
    pub help: &'static str,
    pub arguments: &'a [Parameter],
    /// Where they are given, with the stamp that they are for.
    pub at: Place,
}

impl Bindings<'_> {
    /// The value, if `text` is one parameter and nothing else.
    pub fn whole(&self, text: &str) -> Option<&[OwnedToken]> {
        Some(&find(self.arguments, text.strip_prefix('$')?)?.value)
    }

    /// `body` filled in, with any parameter that is unbound reported and left blank.
    pub fn tokens(&self, reader: &mut Reader, body: &[OwnedToken]) -> Vec<OwnedToken> {
        let (mut filled, stamp) = (Vec::<OwnedToken>::new(), self.at.stamp);
        for token in body {
            let (at, start) = (Place { stamp, ..token.at }, filled.len());
            match self.whole(&token.text).filter(|_| token.kind == Kind::Word) {
                Some(value) if stamp == 0 => filled.extend_from_slice(value),
                // A stamp names its use, so its values can stand where the template has them.
                Some(value) => filled.extend(value.iter().zip(0..).map(|(it, position)| {
                    let starts_line = token.starts_line && position == 0;
                    OwnedToken { at, starts_line, ..it.clone() }
                })),
                None => {
                    let text = self.text(reader, &token.text, at, |it| it.text.clone());
                    let origin = self.origin(token.origin, &token.text, &text);
                    filled.push(OwnedToken { text, at, origin, ..*token });
                }
            }
            reader.count_parts(filled[start..].iter().map(OwnedToken::parts).sum(), self.at);
            if reader.has_stopped() {
                break;
            }
        }
        filled
    }

    /// Where `filled` comes from, if it was made of `written`, which is at `origin`.
    pub fn origin(&self, origin: Option<Origin>, written: &str, filled: &str) -> Option<Origin> {
        if written == filled {
            return origin;
        }
        // Whatever the parameters are, a text may have a `{key}` that is written out.
        let is_silent = self.at.stamp == 0;
        let origin = origin.filter(|_| !is_silent || written.contains('{'))?;
        Some(Origin { is_silent, ..origin.stamped_from(written) })
    }

    /// A `$` before a letter starts a parameter's name, and `$$` is a `$`.
    pub fn text(
        &self,
        reader: &mut Reader,
        written: &str,
        at: Place,
        spell: impl Fn(&OwnedToken) -> String,
    ) -> String {
        let (mut text, mut rest) = (String::new(), written);
        while let Some((before, name, after)) =
            split_at_parameter(rest).filter(|_| text.len() <= MAX_TEXT_BYTES)
        {
            text += before;
            rest = after;
            match find(self.arguments, name) {
                Some(argument) => text.extend(argument.value.iter().map(&spell)),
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
        let message = format!("{} has no parameter called \"{name}\"", self.owner);
        let declared = || self.arguments.iter().map(|argument| &*argument.name.text);
        let runs_on = declared().find_map(|it| {
            let rest = name.strip_prefix(it).filter(|rest| rest.starts_with(char::is_uppercase))?;
            Some(format!("a parameter's name ends at _, so write ${it}_{rest}"))
        });
        let report = reader.error(at, "unbound-parameter", message);
        match runs_on {
            Some(help) => report.help(help),
            None => report.help(self.help).suggest(name, declared()),
        };
    }
}

/// One use of a template.
pub struct Instantiation<'a> {
    pub keyword: &'static str,
    pub template: &'a Template,
    pub arguments: Vec<Parameter>,
    /// The name of the quest that it is for, which is `$quest`.
    pub quest: Option<&'a Name>,
    pub at: Place,
}

impl<'a> Instantiation<'a> {
    /// A template by itself. Each parameter is `1`, which parses both as a name and as a number.
    pub fn standalone(keyword: &'static str, template: &'a Template) -> Self {
        let at = template.name.at;
        let one =
            OwnedToken { kind: Kind::Word, text: "1".into(), at, starts_line: false, origin: None };
        let dummy = |it: &Parameter| Parameter { name: it.name.clone(), value: vec![one.clone()] };
        Self {
            keyword,
            template,
            arguments: template.parameters.iter().map(dummy).collect(),
            quest: Some(&template.name).filter(|_| keyword != "template"),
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
        let Self { keyword, template, arguments, at, .. } = self;
        let help = match *keyword {
            "quest" => "only a pattern or an encounter has parameters; for a dollar sign, write $$",
            _ => "list it after \"needs\"; or for a dollar sign, write $$",
        };
        let owner = format!("the {keyword} \"{}\"", template.name.text);
        let bindings = Bindings { owner, help, arguments, at: *at };
        if !template.is_built_in {
            return bindings.tokens(reader, &template.body);
        }
        let at_use = template.body.iter().map(|token| OwnedToken { at: *at, ..token.clone() });
        bindings.tokens(reader, &Vec::from_iter(at_use))
    }

    fn bind(&mut self, reader: &mut Reader) -> Parsed {
        let (Template { name, parameters, .. }, keyword) = (self.template, self.keyword);
        self.template.accept(reader, keyword, &self.arguments)?;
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
            reader.count_parts(parameter.parts(), self.at);
            let value = parameter
                .value
                .iter()
                .map(|token| OwnedToken { at: self.at, ..token.clone() })
                .collect();
            self.arguments.push(Parameter { name: parameter.name.clone(), value });
        }
        if let Some(Name { text, at }) = self.quest.cloned() {
            let text = text.replace('\\', "\\\\");
            let value =
                vec![OwnedToken { kind: Kind::Text, text, at, starts_line: false, origin: None }];
            self.arguments.push(Parameter { name: Name { text: "quest".into(), at }, value });
        }
        Ok(())
    }
}

impl Template {
    /// Fails if one of `arguments` is for none of its parameters.
    pub fn accept(&self, reader: &mut Reader, keyword: &str, arguments: &[Parameter]) -> Parsed {
        let Self { name, parameters, .. } = self;
        let is_stray = |it: &&Parameter| find(parameters, &it.name.text).is_none();
        let Some(Parameter { name: stray, .. }) = arguments.iter().find(is_stray) else {
            return Ok(());
        };
        let message =
            format!("the {keyword} \"{}\" has no parameter called \"{}\"", name.text, stray.text);
        let declared = Vec::from_iter(parameters.iter().map(|parameter| &*parameter.name.text));
        let list = if declared.is_empty() { "none".to_owned() } else { declared.join(", ") };
        let report =
            reader.error(stray.at, "unknown-parameter", message).help(format!("it needs: {list}"));
        report.suggest(&stray.text, declared).fail()
    }
}
