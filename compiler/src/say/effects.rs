//! What speaking does: write-backs, followups and actions.

use super::parser::Parser;
use crate::model::Role::Writes;
use crate::model::{
    ActionKind, CarriedFact, Constant, Derivation, Followup, Language, Operand, Place, Symbol,
    Target, Time, Write, WriteOp, is_world_key,
};
use crate::reader::{Name, Parsed};

impl Parser<'_, '_> {
    /// What follows `remember`, `toggle` or `forget`: one or more keys, with commas between.
    pub fn writes(&mut self, keyword: &str) -> Parsed<Vec<Write>> {
        let mut writes = Vec::new();
        loop {
            let (key, memory) = self.memory_key()?;
            let op = match keyword {
                "toggle" => WriteOp::Toggle,
                "forget" => WriteOp::Forget,
                _ => self.change(&key.text)?,
            };
            let expiry = if op != WriteOp::Forget && self.eat("for") {
                Some(self.length_of_time()?)
            } else {
                None
            };
            let (to_world, at) = (is_world_key(&key.text), self.since(key.at));
            self.written(&memory);
            writes.push(Write { key: key.text, to_world, op, whole: false, expiry, at });
            if !self.eat(",")
                && (self.at_statement_end() || !self.ahead(1).is_any(&[":=", "+=", "-="]))
            {
                return Ok(writes);
            }
        }
    }

    /// The key that is written, and the memory that it belongs to.
    fn memory_key(&mut self) -> Parsed<(Name, Name)> {
        let key = self.key("a memory's key", Writes)?;
        if let Some(stem) = key.text.strip_suffix('.').filter(|_| self.token.is("{")) {
            let index = Target::Fact(self.ahead(1).text.to_owned());
            let help = format!(
                "to remember it apart for each, write \"{stem} for {index}\", and test it the same way"
            );
            return self
                .reader
                .error(key.at, "syntax", "a {key} cannot be part of a key")
                .help(help)
                .fail();
        }
        match self.reader.model.derivation(&key.text) {
            None => Ok((key.clone(), key)),
            Some(Derivation::Fact { key: text, owner: None, .. }) => {
                let memory = Name { text: text.clone(), at: key.at };
                Ok((key, memory))
            }
            Some(_) => {
                let message = format!("a rule can test \"{}\", but not change it", key.text);
                let help = "a rule writes only its speaker's memory and the world's; to change another's, cue them with \"then\"";
                self.reader.error(key.at, "conflict", message).help(help).fail()
            }
        }
    }

    /// A spreadsheet has nowhere to declare its memory.
    fn written(&mut self, key: &Name) {
        if self.reader.language(key.at) == Some(Language::Say) {
            self.reader.refer_to_memory(key.clone());
        }
    }

    fn change(&mut self, key: &str) -> Parsed<WriteOp> {
        if self.eat(":=") {
            return self.operand(key).map(WriteOp::Set);
        }
        if !self.token.is_any(&["+=", "-="]) {
            let key = key.split([':', '+']).next().unwrap_or(key);
            return self
                .expected(":=, += or -=")
                .help(format!("write {key}:=1 to set it, or {key}+=1 to count"))
                .fail();
        }
        let adds = self.advance().is("+=");
        let amount = match self.fact_reference()? {
            Some(key) => Operand::Fact(key),
            None => Operand::Constant(Constant::Number(self.number()?)),
        };
        Ok(if adds { WriteOp::Add(amount) } else { WriteOp::Subtract(amount) })
    }

    /// What follows the `then` at `start`.
    pub fn followup(&mut self, start: Place) -> Parsed<Followup> {
        let target = self.target()?;
        if !self.token.is_name() || self.token.is_any(&["after", "with"]) {
            return self
                .expected("a concept")
                .help("\"then\" takes who is to speak and a concept, as in: then any Reply")
                .fail();
        }
        let concept = self.name("a concept", Writes(Symbol::Concept))?.text;
        let (mut facts, mut delay) = (Vec::new(), None);
        while self.at_keyword(&["with", "after"]) {
            let keyword = self.advance();
            match keyword.is("with") {
                true => self.carried_facts(&mut facts)?,
                false => self.set(&mut delay, "after", keyword.at, Self::followup_delay)?,
            }
        }
        let (delay, from_start) = delay.unwrap_or_default();
        self.reader.count_parts(2, start);
        Ok(Followup { target, concept, facts, delay, from_start, at: self.since(start) })
    }

    fn followup_delay(&mut self) -> Parsed<(Time, bool)> {
        let delay = self.time()?;
        Ok((delay, self.eat("from") && self.one_of(&["start", "end"])? == "start"))
    }

    fn carried_facts(&mut self, facts: &mut Vec<CarriedFact>) -> Parsed {
        loop {
            let key = self.name("a key", Writes(Symbol::Key))?;
            let remembered = is_world_key(&key.text) && self.eat(":=");
            if remembered {
                self.written(&key);
            } else {
                self.expect("=")?;
            }
            facts.push(CarriedFact { value: self.operand(&key.text)?, key: key.text, remembered });
            if !self.eat(",") {
                break;
            }
        }
        if self.token.is_name() && self.ahead(1).is("=") {
            let help = "put a comma before it to pass it on; if it is a payload field, move it before \"then\"";
            let message =
                format!("it is not clear whether \"{}\" belongs to the followup", self.token.text);
            return self.reader.error(self.token.at, "syntax", message).help(help).fail();
        }
        Ok(())
    }

    /// What follows one of a rule's keywords for an action.
    pub(super) fn action(&mut self, keyword: &str) -> Parsed<ActionKind> {
        Ok(match keyword {
            "open scene" => {
                ActionKind::OpenScene(self.name("the scene's name", Writes(Symbol::Scene))?.text)
            }
            "close scene" => {
                ActionKind::CloseScene(self.name("the scene's name", Writes(Symbol::Scene))?.text)
            }
            "begin conversation" => self.conversation()?,
            "end conversation" if self.at_statement_end() => ActionKind::EndConversation(None),
            "end conversation" => ActionKind::EndConversation(Some(
                self.name("the conversation's name", Writes(Symbol::Conversation))?.text,
            )),
            "introduce" | "learn" => {
                let whom = self.single_target()?;
                self.expect("as")?;
                let label = self.name("what to call them", Writes(Symbol::Word))?.text;
                if keyword == "learn" {
                    ActionKind::Learn { whom, label }
                } else {
                    ActionKind::Introduce { whom, label }
                }
            }
            "stimulus" => {
                ActionKind::Stimulus(self.name("a concept", Writes(Symbol::Concept))?.text)
            }
            _ => ActionKind::AbandonTalk,
        })
    }

    fn conversation(&mut self) -> Parsed<ActionKind> {
        if self.token.is("with") {
            return self.expected("the conversation's name").fail();
        }
        let name = self.name("the conversation's name", Writes(Symbol::Conversation))?.text;
        let mut members = Vec::new();
        let mut goes_on = self.eat("with");
        while goes_on {
            members.push(self.single_target()?);
            goes_on = self.eat(",") | self.eat("and");
        }
        let scene = if self.eat("in") {
            Some(
                self.expect("scene")
                    .and_then(|()| self.name("the scene's name", Writes(Symbol::Scene)))?
                    .text,
            )
        } else {
            None
        };
        Ok(ActionKind::BeginConversation { name, members, scene })
    }
}
