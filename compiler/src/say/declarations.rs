//! The top-level statements other than rules and groups.

use super::criteria::{CONNECTIVES, presence};
use super::lexer::{Kind, Token};
use super::parser::{Keywords, Parser};
use super::rule::RULE_STATEMENTS;
use crate::model::Role::{Defines, Reads, Writes};
use crate::model::{
    Concept, Escalation, Place, SchemaEntry, SchemaValues, Symbol, Test, is_world_key,
};
use crate::model::{VoiceLimit, Voices};
use crate::reader::{Expression, Modifiers, Name, Parsed, member_name};

const CONCEPT_STATEMENTS: Keywords =
    &["priority", "when busy", "uninterruptible", "reaction", "hold", "escalates", "cooldown"];

impl<'t> Parser<'t, '_> {
    /// What follows `include`.
    pub fn path(&mut self) -> Parsed<Token<'t>> {
        // A path has no escapes, so that it may be written with backslashes.
        if !self.token.is_name() || self.token.text.is_empty() {
            return self.expected("a file's name in quotes").fail();
        }
        let path = self.advance();
        self.reader.record_name(path.origin, path.text, path.text, Reads(Symbol::File));
        Ok(path)
    }

    pub(super) fn memory(&mut self) -> Parsed {
        let key = self.name("the memory's key", Defines(Symbol::Key))?;
        let default = match self.at_statement_end() {
            true => Ok(None),
            false if self.eat("default") => self.constant(&key.text).map(Some),
            false if self.token.is("for") => self
                .expected("\"default\"")
                .help(format!("declare it as: memory {0} default 0; rules then write and test \"{0} for from\", or the like", key.text))
                .fail(),
            false => self
                .expected("\"default\"")
                .help(format!("write it as: memory {} default 0", key.text))
                .fail(),
        };
        self.reader.declare_memory(key, default.clone().unwrap_or(None));
        default.map(drop)
    }

    pub(super) fn fact(&mut self) -> Parsed {
        let names_a_key = self.ahead(1).is_name() && !self.ahead(1).is_any(&["number", "one"]);
        if names_a_key && self.eat("weight") {
            let key = self.name("a key", Reads(Symbol::Key))?;
            let weight = self.weight()?;
            self.reader.weigh_fact(&key.text, weight, key.at);
            return Ok(());
        }
        let key = self.name("the fact's key", Defines(Symbol::Key))?;
        let values = match self.at_statement_end() {
            true => SchemaValues::Anything,
            false if self.one_of(&["number", "one of"])? == "one of" => {
                SchemaValues::Words(self.schema_words(&key.text)?)
            }
            false if self.at_statement_end() => {
                SchemaValues::Numbers { low: f32::NEG_INFINITY, high: f32::INFINITY }
            }
            false => self.number_range().map(|(low, high)| SchemaValues::Numbers { low, high })?,
        };
        self.reader.declare_fact(SchemaEntry { key: key.text, values, at: key.at });
        Ok(())
    }

    /// The rest of the line, or a block of any length.
    fn schema_words(&mut self, key: &str) -> Parsed<Vec<String>> {
        let mut words = Vec::new();
        let mut word = |parser: &mut Self| {
            words.push(parser.name("a word", Defines(Symbol::value_of(key)))?.text);
            let _ = parser.eat(",") || parser.eat("|");
            Ok(())
        };
        if self.at_block() {
            self.braces(&[], word)?;
        } else {
            word(self)?;
            while !self.at_line_end() {
                word(self)?;
            }
        }
        Ok(words)
    }

    pub(super) fn enumeration(&mut self) -> Parsed {
        let enumeration = self.name("the enumeration's name", Defines(Symbol::Enumeration))?;
        self.braces(&[], |parser| {
            let (token, member) = (parser.token, parser.word("a member's name")?);
            let word = member_name(&enumeration.text, &member.text);
            parser.reader.record_name(token.origin, token.text, &word, Defines(Symbol::Member));
            parser.eat("=");
            let value = parser.number()?;
            parser.eat(",");
            parser.reader.define_member(word, value, member.at);
            Ok(())
        })
    }

    /// A name that cannot be taken for a keyword where criteria are listed.
    fn criterion_name(&mut self, what: &str) -> Parsed<Name> {
        let token = self.token;
        if token.is_any(CONNECTIVES) || token.is_any(RULE_STATEMENTS) {
            let message = format!("\"{}\" is a keyword, so it cannot be {what}", token.text);
            return self
                .reader
                .error(token.at, "reserved-name", message)
                .help(format!("call it something else, such as Is{}", token.text))
                .fail();
        }
        if self.at_number() {
            return self.expected(what).fail();
        }
        self.name(what, Defines(Symbol::Criterion))
    }

    pub(super) fn game_test(&mut self) -> Parsed {
        let name = self.criterion_name("a test's name")?;
        let test = Test::Game { name: name.text.clone(), negated: false };
        self.reader.define_criterion(name, Expression::Test(test), Modifiers::default());
        Ok(())
    }

    pub(super) fn criterion(&mut self) -> Parsed {
        let name = self.criterion_name("a criterion's name")?;
        match self.criterion_body() {
            Ok((expression, modifiers)) => {
                self.reader.define_criterion(name, expression, modifiers)
            }
            Err(reported) => {
                // So that its uses are not mistakes too.
                self.reader.define_criterion(name, presence("concept", true), Modifiers::default());
                return Err(reported);
            }
        }
        Ok(())
    }

    fn criterion_body(&mut self) -> Parsed<(Expression, Modifiers)> {
        if self.token.kind == Kind::Sign && !self.token.is("(") {
            return self
                .expected("a test")
                .help("a criterion has a name and then a test, as in: criterion Hurt health<0.3")
                .fail();
        }
        let expression = self.expression()?;
        let modifiers = Modifiers { weight: self.criterion_weight()?, required: Some(true) };
        if !self.at_statement_end() {
            let help =
                "a criterion is one test, such as who=nick; join several with \"and\" or \"or\"";
            let surplus = self.token.text;
            return self.expected("the end of the line").help(help).help_if_remark(surplus).fail();
        }
        Ok((expression, modifiers))
    }

    pub(super) fn concept(&mut self) -> Parsed {
        let name = self.name("the concept's name", Defines(Symbol::Concept))?;
        let mut concept = Concept { name: name.text, at: name.at, ..Concept::default() };
        self.block("a concept", CONCEPT_STATEMENTS, |parser, keyword, at| match keyword {
            "reaction" => parser.set(&mut concept.reaction, keyword, at, Self::interval),
            "hold" => parser.set(&mut concept.hold, keyword, at, Self::time),
            "cooldown" => parser.set(&mut concept.cooldown, keyword, at, Self::cooldown),
            "escalates" => parser.set(&mut concept.escalation, keyword, at, Self::escalation),
            _ => parser.policy(&mut concept.policy, keyword, at),
        })?;
        self.reader.define_concept(concept);
        Ok(())
    }

    /// `to 8`, `to 2 for Idle` or `to 3 around player`.
    pub(super) fn voice_limit(&mut self, at: Place) -> Parsed {
        if !self.eat("to") {
            return self.expected("\"to\"").help("write it as: limit voices to 8").fail();
        }
        let limit = self.whole_number(0..=65_536)? as u32;
        let voices = match self.at_statement_end() {
            true => Voices::All,
            false if self.one_of(&["for", "around"])? == "for" => {
                Voices::Concept(self.name("a concept", Reads(Symbol::Concept))?.text)
            }
            false => Voices::Around(self.name("a listener's name", Reads(Symbol::Speaker))?.text),
        };
        self.reader.limit_voices(VoiceLimit { voices, limit, at });
        Ok(())
    }

    fn escalation(&mut self) -> Parsed<Escalation> {
        let level = self.name("a memory's key", Writes(Symbol::Key))?;
        if is_world_key(&level.text) {
            return self
                .reader
                .error(
                    level.at,
                    "conflict",
                    "each speaker escalates alone, so this cannot be a key of the world's",
                )
                .fail();
        }
        self.expect("up to")?;
        Ok(Escalation { level: level.text, top_step: self.whole_number(1..=1000)? as u32 })
    }
}
