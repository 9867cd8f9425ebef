//! Options that are written as something else, and how to write them rightly.

use super::lexer::{Kind, Token};
use super::line::{LINE_OPTIONS, UNRESERVED};
use super::parser::{Keywords, Parser};
use super::rule::{RULE_STATEMENTS, percent_meant};
use crate::model::{Language, Line, OptionAsField};
use crate::reader::Parsed;

/// The statements of a rule that are no options, and those that a line has too.
pub const NOT_RULE_OPTIONS: Keywords = &[
    "concept", "criteria", "optional", "line", "response", "silence", "beat", "remember", "toggle",
    "forget", "then", "once",
];
const WITHOUT_VALUE: Keywords = &[
    "first",
    "last",
    "once",
    "sequential",
    "no repeat",
    "permit repeats",
    "uninterruptible",
    "abandon talk",
];
/// No game has a use for fields of these names, so even a build warns of them.
const NEVER_FIELDS: Keywords = &["weight", "odds", "predelay", "respeak"];

fn options() -> impl Iterator<Item = &'static str> {
    let of_rules = RULE_STATEMENTS.iter().filter(|it| !NOT_RULE_OPTIONS.contains(it));
    LINE_OPTIONS.iter().chain(of_rules).copied()
}

/// `NoRepeat` and `no_repeat` are `no repeat`.
fn option_named(name: &str) -> Option<&'static str> {
    let letters = |text: &str| text.replace([' ', '_', '-'], "").to_ascii_lowercase();
    let first = name.get(..1)?;
    options().find(|it| it[..1].eq_ignore_ascii_case(first) && letters(it) == letters(name))
}

/// `priority:80` is one word, and `priority: 80` is two.
fn split_at_colon<'t>(token: Token<'t>) -> (&'t str, &'t str) {
    token.text.split_once(':').unwrap_or((token.text, ""))
}

impl Parser<'_, '_> {
    /// Warns if the field that comes next has an option's name, or leaves that to the checks.
    pub(super) fn check_field_name(&mut self, line: &mut Line) {
        let Token { kind, text, at, .. } = self.token;
        let is_fact = self.ahead(2).is("{") && !self.token.is_any(NEVER_FIELDS);
        let Some(option) = option_named(text).filter(|_| kind == Kind::Word && !is_fact) else {
            return;
        };
        let help = format!(
            "{}; or if the field is meant, write \"{text}\"=",
            self.how_to_write(option, "", 2)
        );
        let field = OptionAsField { name: text.to_owned(), at, help };
        match self.token.is_any(NEVER_FIELDS) {
            true => {
                _ = self.reader.warning(at, "option-as-field", field.message()).help(field.help)
            }
            false => line.options_as_fields.push(field),
        }
    }

    pub(super) fn unknown_option(&mut self) -> Parsed {
        let (token, next) = (self.token, self.ahead(1));
        if token.kind != Kind::Word {
            return self.expected("an option, or a payload field such as sound=\"ow.wav\"").fail();
        }
        let ((name, joined), (second, after)) = (split_at_colon(token), split_at_colon(next));
        let help = if let Some(option) = option_named(name) {
            Some(self.how_to_write(option, joined, 1))
        } else if let Some(option) = option_named(&format!("{name}{second}")) {
            Some(self.how_to_write(option, after, 2))
        } else if next.is_any(&[":=", "+=", "-="]) {
            Some(match self.is_in_sheet() {
                true => "to remember this, put it in the column Memory".to_owned(),
                false => "to remember this, put it in the rule, after \"remember\"".to_owned(),
            })
        } else if super::FOR_A_SPEAKER.iter().any(|it| it.eq_ignore_ascii_case(name)) {
            Some(super::whose_rule(next))
        } else {
            super::say_equivalent(name)
        };
        let unreserved = Vec::from_iter(UNRESERVED.iter().map(|it| it.0));
        let message = format!("a line has no option called \"{}\"", token.text);
        let report = self.reader.error(token.at, "unknown-keyword", message);
        match help {
            Some(help) => report.help(help).fail(),
            None => report
                .help(format!(
                    "write {name}=VALUE for a payload field; the options are: {}, {}",
                    LINE_OPTIONS.join(", "),
                    unreserved.join(", ")
                ))
                .suggest(name, options().chain(unreserved))
                .fail(),
        }
    }

    fn is_in_sheet(&self) -> bool {
        self.reader.language(self.token.at) == Some(Language::Sheet)
    }

    /// The option's value is `joined` to its colon, or else is so many tokens `ahead`.
    fn how_to_write(&self, option: &str, joined: &str, ahead: usize) -> String {
        let word = |distance| Some(self.ahead(distance)).filter(Token::is_name).map(|it| it.text);
        let ahead = ahead + usize::from(self.ahead(ahead).is_any(&["=", ":="]));
        let (value, end) = match joined {
            "" => (word(ahead).unwrap_or("VALUE"), ahead + 1),
            _ => (joined, ahead),
        };
        let written = match (value.parse(), word(end + 1)) {
            _ if WITHOUT_VALUE.contains(&option) => option.to_owned(),
            (Ok(number), _) if option == "chance" => format!("chance {}%", percent_meant(number)),
            (_, Some(high)) if self.ahead(end).is("..") => format!("{option} {value}..{high}"),
            (_, _) if option == "then" => {
                format!("then {value} {}", word(end).unwrap_or("CONCEPT"))
            }
            _ => format!("{option} {value}"),
        };
        match LINE_OPTIONS.contains(&option) || self.is_in_sheet() {
            true => format!("write \"{written}\""),
            false => format!("write \"{written}\" in the rule, on a row of its own"),
        }
    }
}
