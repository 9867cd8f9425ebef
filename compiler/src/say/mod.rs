//! The `.say` front end. Spreadsheets read their cells with it too.
//!
//! Each construct is a method of [`Parser`] that starts after its keyword. A method that fails has
//! reported why, and the block around it skips the rest of that statement and reads on.

mod criteria;
mod declarations;
mod effects;
mod fill;
pub mod keys;
pub mod lexer;
pub mod line;
pub mod options;
pub mod parser;
pub mod probe;
pub mod rule;
pub mod template;
mod values;

use crate::model::Role::Reads;
use crate::model::{Place, Symbol};
use crate::reader::{Parsed, Reader};
use crate::suggest::suggest;
use lexer::{Kind, Lexer, Token};
use parser::{AFTER_A_KEY, Keywords, Parser};

const STATEMENTS: Keywords = &[
    "rule",
    "replace rule",
    "disable rule",
    "response",
    "criterion",
    "test",
    "memory",
    "concept",
    "limit voices",
    "fact",
    "enumeration",
    "include",
    "quest",
    "pattern",
    "encounter",
    "director",
];

pub const BEHAVIOUR_KEYWORDS: Keywords = &["strategy", "behaviour", "behavior", "clip"];

/// These start statements too, but end none: older scripts may use them as names.
fn later_keywords() -> impl Iterator<Item = &'static str> + Clone {
    template::KEYWORDS.iter().chain(BEHAVIOUR_KEYWORDS).copied()
}

/// Reads a file. `outer` reads the rest of each statement that belongs to a higher layer:
/// `include`, the templates', the story's and the behaviours'.
pub fn read(
    reader: &mut Reader,
    text: &str,
    file: u32,
    mut outer: impl FnMut(&mut Parser<'_, '_>, &'static str, Place) -> Parsed,
) {
    let mut parser = Parser::new(reader, Lexer::for_file(text, file), STATEMENTS);
    while parser.token.kind != Kind::End {
        if parser.token.kind == Kind::LineEnd {
            parser.advance();
        } else if parser.token.is("}") {
            let at = parser.advance().at;
            parser.reader.error(at, "syntax", "this } closes nothing");
        } else if statement(&mut parser, &mut outer).is_err() {
            parser.recover();
        }
    }
}

fn statement(
    parser: &mut Parser<'_, '_>,
    outer: &mut impl FnMut(&mut Parser<'_, '_>, &'static str, Place) -> Parsed,
) -> Parsed {
    if let Some(keyword) = later_keywords().find(|keyword| parser.token.is(keyword)) {
        let at = parser.advance().at;
        return outer(parser, keyword, at);
    }
    let (keyword, at) = parser.keyword("a script")?;
    match keyword {
        "rule" => parser.rule(false),
        "replace rule" => parser.rule(true),
        "disable rule" => parser
            .name("a rule's name", Reads(Symbol::Rule))
            .map(|name| parser.reader.disable_rule(name)),
        "response" => parser.group(),
        "criterion" => parser.criterion(),
        "test" => parser.game_test(),
        "memory" => parser.memory(),
        "concept" => parser.concept(),
        "limit voices" => parser.voice_limit(at),
        "fact" => parser.fact(),
        "enumeration" => parser.enumeration(),
        _ => outer(parser, keyword, at),
    }
}

/// Help for a word that is right somewhere else, but stands where one of `keywords` should.
fn misplaced(word: Token<'_>, next: Token<'_>, keywords: Keywords) -> Option<String> {
    let begins = |keyword: &&str| keyword.split(' ').next().is_some_and(|first| word.is(first));
    let in_rule = keywords == rule::RULE_STATEMENTS;
    Some(if let Some(keyword) = keywords.iter().copied().find(begins) {
        format!("did you mean \"{keyword}\"?")
    } else if word.is_any(&["criterion", "criteria"]) && (in_rule || keywords == STATEMENTS) {
        "\"criterion\" defines one, outside any rule; \"criteria\" lists those of a rule".to_owned()
    } else if in_rule && word.is_any(FOR_A_SPEAKER) && !next.is_any(AFTER_A_KEY) {
        whose_rule(next)
    } else if in_rule && next.is_any(&[":=", "+=", "-="]) {
        "start the line with \"remember\"".to_owned()
    } else if in_rule && next.is_any(AFTER_A_KEY) {
        "start the line with \"criteria\"; or if this is a line's payload field, put it in { } after that line".to_owned()
    } else if keywords.contains(&"line") && word.is_any(line::LINE_OPTIONS) {
        "this is an option of a line: put it on that line, or in { } after it".to_owned()
    } else if keywords == STATEMENTS
        && let Some(keyword) = suggest(word.text, later_keywords())
        && suggest(word.text, STATEMENTS.iter().copied()).is_none()
    {
        format!("did you mean \"{keyword}\"?")
    } else if keywords != STATEMENTS
        && STATEMENTS.iter().copied().chain(later_keywords()).any(|it| begins(&it))
    {
        "this belongs outside any block; is a } missing above?".to_owned()
    } else if !in_rule && rule::RULE_STATEMENTS.iter().any(begins) {
        "this belongs directly inside a rule".to_owned()
    } else {
        say_equivalent(word.text)?
    })
}

/// What writers try, to say who speaks.
const FOR_A_SPEAKER: Keywords = &["speaker", "who", "character", "actor", "by"];

fn whose_rule(speaker: Token<'_>) -> String {
    let name = if speaker.kind == Kind::Word { speaker.text } else { "NAME" };
    format!("to say whose rule this is, write: criteria who={name}")
}

/// Help for someone who is used to `.txt`.
fn say_equivalent(word: &str) -> Option<String> {
    let ours = match word.to_ascii_lowercase().as_str() {
        "#include" => "include",
        "applycontext" | "applycontexttoworld" => "remember",
        "matchonce" | "speakonce" => "once",
        "forceweight" => "score",
        "norepeat" => "no repeat",
        "permitrepeats" => "permit repeats",
        "displayfirst" => "first",
        "displaylast" => "last",
        "respeakdelay" => "respeak",
        "speak" | "print" | "scene" | "sentence" => "line",
        _ => return None,
    };
    Some(format!("in .say, write \"{ours}\""))
}
