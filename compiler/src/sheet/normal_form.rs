//! A normal form for cells, which tells whether two rows say the same, however their cells are spaced, ordered or capitalised.

use crate::model::Place;
use crate::say::keys::QUALIFIERS;
use crate::say::lexer::{Kind, Lexer, Token};
use crate::say::parser::AFTER_A_KEY;
use sayso_kernel::number::whole_decimal;

/// The words that join what is on either side of them into one criterion.
const JOINING: [&str; 4] = ["and", "or", "is", "weight"];

fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut lexer = Lexer::for_cell(text, Place::default(), None);
    std::iter::repeat_with(move || lexer.next()).take_while(|token| token.kind != Kind::End)
}

fn push_token(normal: &mut String, token: Token<'_>) {
    match whole_decimal(token.text) {
        Some(number) => normal.push_str(&number.to_string()),
        None => normal.push_str(&token.text.to_ascii_lowercase()),
    }
    // Quotes keep a word from being a keyword or a sign.
    let is_plain = token.text.chars().all(char::is_alphanumeric)
        && !["not", "any"].iter().chain(&JOINING).any(|word| word.eq_ignore_ascii_case(token.text));
    normal.push(if token.kind == Kind::Text && !is_plain { '\u{1}' } else { '\0' });
}

/// A form that all spellings of `text` share.
pub fn normal(text: &str) -> String {
    let mut normal = String::new();
    tokens(text).for_each(|token| push_token(&mut normal, token));
    normal
}

/// The normal form of each criterion in a cell.
pub fn each_criterion(text: &str) -> Vec<String> {
    // What follows `optional` is optional, so there the order matters, as it does in a derived key.
    let is_ordered =
        |token: Token<'_>| token.is_any(&["optional", "here", "{"]) || token.is_any(QUALIFIERS);
    let (mut ordered, mut next) = (tokens(text).map(is_ordered), tokens(text).skip(1));
    if ordered.any(|it| !next.next().is_some_and(|next| next.is_any(AFTER_A_KEY)) && it) {
        return vec![normal(text)];
    }
    let mut criteria = vec![String::new()];
    let (mut depth, mut is_complete) = (0usize, false);
    for token in tokens(text).filter(|token| !token.is(",")) {
        let starts_one = token.is("(") || token.is_name() && !token.is_any(&JOINING);
        if depth == 0 && is_complete && starts_one {
            criteria.push(String::new());
        }
        depth = (depth + usize::from(token.is("("))).saturating_sub(usize::from(token.is(")")));
        is_complete =
            token.is(")") || token.is_name() && !token.is_any(&JOINING) && !token.is("not");
        if let Some(last) = criteria.last_mut() {
            push_token(last, token);
        }
    }
    criteria.retain(|criterion| !criterion.is_empty());
    criteria
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_split_where_the_parser_splits_it() {
        let parts =
            ["a = 1", "not Hurt or b is missing weight 2", "(c d) and 0<e<=1", "f=x|y", "Calm"];
        assert_eq!(each_criterion(&parts.join(" ")), parts.map(normal));
        assert_eq!(normal("A<0.30 b=“X”"), normal("a < .3  B=x"));
    }
}
