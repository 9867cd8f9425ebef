//! Values in a line's text. Each `{key}` becomes a payload field, which is what translations use too.

use super::lexer::{Kind, Lexer};
use super::parser::Parser;
use crate::model::{Field, FieldValue, Line, Role, Symbol};
use crate::reader::{Origin, Parsed};
use sayso_kernel::number::whole_decimal;

impl Parser<'_, '_> {
    /// Gives a line that says `fill` the fields that its text needs. `written` is that text as the
    /// file has it at `origin`.
    pub fn fill(&mut self, line: &mut Line, written: &str, origin: Option<Origin>) -> Parsed {
        if !line.options.filled {
            return Ok(());
        }
        let (at, given, mut count) = (line.at, line.payload.len(), 0);
        for (start, _) in written.match_indices('{') {
            let (before, rest) = written.split_at(start + 1);
            let end = rest.find(['{', '}']).unwrap_or(rest.len());
            let (inside, name) = (&rest[..end], rest[..end].trim());
            // The game's own placeholders are numbered.
            if whole_decimal(name.split([',', ':']).next().unwrap_or(name)).is_some() {
                continue;
            }
            if name.is_empty() || name.contains([',', '\\']) || !rest[end..].starts_with('}') {
                let help = "write a key alone between braces, as in {coins}; for \"1 coin\" and \"2 coins\", write two lines, one of them with: if coins=1";
                return self
                    .reader
                    .error(at, "syntax", "a { in this text holds no key to fill in")
                    .help(help)
                    .fail();
            }
            count += 1;
            let origin = origin.map(|origin| origin.after(before));
            let field = line.payload.iter().position(|it| it.name.eq_ignore_ascii_case(name));
            if field.is_some_and(|position| position < given) {
                self.reader.record_name(origin, inside, name, Role::Reads(Symbol::Field));
                continue;
            }
            let lexer = Lexer::for_cell(inside, at, origin);
            let key = Parser::cell(self.reader, lexer, &[], |parser| {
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
        if count == 0 {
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
