//! Values in a line's text. Each `{key}` becomes a payload field, which is what translations use too.

use super::lexer::{Kind, Lexer, Token};
use super::parser::Parser;
use crate::model::{Field, FieldValue, Line, Place, Role, Symbol};
use crate::reader::{Origin, Parsed};
use sayso_kernel::number::whole_decimal;

/// What follows each `{`, up to the next brace; where that is; and whether a `}` ends it.
fn holes(
    text: &str,
    mut origin: Option<Origin>,
) -> impl Iterator<Item = (&str, Option<Origin>, bool)> {
    let pieces = text.split('{').map(move |piece| {
        let (start, closed) = (origin, piece.split_once('}'));
        origin = origin.map(|it| it.after(piece).after("{"));
        (closed.map_or(piece, |it| it.0), start, closed.is_some())
    });
    pieces.skip(1)
}

/// The last is the end.
fn tokens(text: &str, at: Place, origin: Option<Origin>) -> Vec<Token<'_>> {
    let mut lexer = Lexer::for_cell(text, at, origin);
    let first = Some(lexer.next());
    std::iter::successors(first, |last| (last.kind != Kind::End).then(|| lexer.next())).collect()
}

/// Gives each of `filled` the origin of the token that a template made it from.
fn trace(filled: &mut [Token<'_>], source: &[Token<'_>]) {
    if filled.len() == source.len() {
        for (token, from) in filled.iter_mut().zip(source) {
            let is_same = token.text == from.text;
            token.origin =
                from.origin.map(|it| if is_same { it } else { it.stamped_from(from.text) });
        }
    }
}

impl Parser<'_, '_> {
    /// Gives a line that says `fill` the fields that its text needs. `written` is that text as the
    /// file has it at `origin`, but for a template's parameters.
    pub fn fill(&mut self, line: &mut Line, written: &str, origin: Option<Origin>) -> Parsed {
        if !line.options.filled {
            return Ok(());
        }
        self.add_keys(line, written, origin).inspect_err(|_| self.skip_keys(written, origin))
    }

    /// After a mistake, records the words between a text's braces, since they may be keys.
    pub fn skip_keys(&mut self, written: &str, origin: Option<Origin>) {
        let source = self.reader.stamped_source(origin);
        let (text, origin) = source.as_ref().map_or((written, origin), |it| (&it.0, Some(it.1)));
        for (inside, origin, _) in holes(text, origin) {
            let mut lexer = Lexer::for_cell(inside, self.token.at, origin);
            let all = std::iter::repeat_with(|| lexer.next()).take_while(|it| it.kind != Kind::End);
            for word in all.filter(|it| it.is_name() && !it.text.contains('$')) {
                self.reader.record_name(word.origin, word.text, word.text, Role::Unparsed);
            }
        }
    }

    fn add_keys(&mut self, line: &mut Line, written: &str, origin: Option<Origin>) -> Parsed {
        let (at, given, mut count) = (line.at, line.payload.len(), 0);
        let source = self.reader.stamped_source(origin);
        // A stand-in makes a number of `{$key}`.
        let may_have_key = source.is_some() && self.reader.is_skimming;
        // If a parameter brings braces of its own, they cannot be paired.
        let source = source.filter(|it| it.0.matches('{').count() == written.matches('{').count());
        let mut sources = source.iter().flat_map(|(text, origin)| holes(text, Some(*origin)));
        for (inside, origin, is_closed) in holes(written, origin) {
            let (name, source) = (inside.trim(), sources.next());
            // The game's own placeholders are numbered.
            if whole_decimal(name.split([',', ':']).next().unwrap_or(name)).is_some() {
                continue;
            }
            if name.is_empty() || name.contains([',', '\\']) || !is_closed {
                let help = "write a key alone between braces, as in {coins}; for \"1 coin\" and \"2 coins\", write two lines, one of them with: if coins=1";
                return self
                    .reader
                    .error(at, "syntax", "a { in this text holds no key to fill in")
                    .help(help)
                    .fail();
            }
            count += 1;
            let origin = source.filter(|it| it.0 == inside).map_or(origin, |it| it.1);
            let field = line.payload.iter().position(|it| it.name.eq_ignore_ascii_case(name));
            if field.is_some_and(|position| position < given) {
                self.reader.record_name(origin, inside, name, Role::Reads(Symbol::Field));
                continue;
            }
            let mut filled = tokens(inside, at, origin);
            if let Some((text, origin, _)) = source {
                trace(&mut filled, &tokens(text, at, origin));
            }
            let key = Parser::cell(self.reader, Lexer::for_tokens(&filled), &[], |parser| {
                let key = parser.key("a key", Role::Reads)?;
                match parser.token.kind {
                    Kind::End => Ok(key.text),
                    _ => parser.expected("the } after a key").fail(),
                }
            })?;
            if field.is_none() {
                self.add_field(
                    line,
                    Field { name: name.to_owned(), value: FieldValue::Fact(key) },
                    at,
                )?;
            }
        }
        if count == 0 && !may_have_key {
            let help = "put a key in the text, as in \"I have {coins} coins.\"";
            return self
                .reader
                .error(at, "syntax", "this line has nothing to fill in")
                .help(help)
                .fail();
        }
        Ok(())
    }
}
