//! Queries that rules answer.

use super::config::Error;
use super::text::{Name, notify};
use sayso::{Payload, Request, Runtime, Value};

/// The answer to a query, and who gave it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// A number, a word or a speaker. Yes is 1, and no is 0.
    pub value: Value,
    /// Who gave it.
    pub source: Source,
}

impl Answer {
    /// Whether it is a number other than 0.
    pub fn is_yes(&self) -> bool {
        self.value.as_number().is_some_and(|number| number.to_bits() << 1 != 0)
    }
}

/// Who answered a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// An action.
    Action {
        /// The name of its behaviour.
        behaviour: Name,
        /// Its own.
        action: Name,
    },
    /// The rule with this identity. [`Runtime::moment`] explains why it won.
    Rule(u64),
}

/// The `answer` field of the line that raising `query` would choose. Nothing is spoken or spent.
///
/// It is a number, `yes`, `no`, or a word that the game has named. If no rule matches, or the one
/// that wins is silent, there is no answer.
pub fn ask_rules(runtime: &mut Runtime, query: &Request<'_>) -> Result<Option<Answer>, Error> {
    let Some(choice) = runtime.preview(query)? else { return Ok(None) };
    // Two databases may use one id for a line.
    let own = runtime.find_rule(choice.rule_id).map(|rule| rule.database().name());
    let line = own.and_then(|database| runtime.find_line_in(database, choice.line_id));
    let Some(line) = line.or_else(|| runtime.find_line(choice.line_id)) else { return Ok(None) };
    let field = line.payload().find(|(name, _)| name.eq_ignore_ascii_case("answer"));
    let value = match field.map(|(_, value)| value) {
        Some(Payload::Text(text)) if text.eq_ignore_ascii_case("yes") => Ok(Value::number(1.0)),
        Some(Payload::Text(text)) if text.eq_ignore_ascii_case("no") => Ok(Value::number(0.0)),
        Some(Payload::Text(text)) => (runtime.find_word(text).map(Value::word))
            .ok_or("its answer is not yes, no, a number, or a word that the game has named"),
        Some(Payload::Value(value)) if !value.is_missing() => Ok(value),
        Some(_) => Err("its answer cannot be a {key}"),
        None => Err("it has no field answer="),
    };
    let value = value.map_err(|why| {
        let concept = runtime.word_name(query.concept).unwrap_or_default();
        let line = line.name();
        notify(runtime, format_args!("the line {line} does not answer {concept}: {why}"));
        Error::Invalid("the line that the rules chose has no usable answer; a notice says which")
    })?;
    Ok(Some(Answer { value, source: Source::Rule(choice.rule_id) }))
}
