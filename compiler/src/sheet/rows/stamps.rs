//! Rows whose options start with `for`, which stand for one row for each member of a list.

use super::cells::Cells;
use super::lower;
use crate::model::Place;
use crate::reader::{Parsed, Reader};
use crate::say::lexer::{Kind, Lexer};
use crate::say::parser::Parser;
use crate::say::template::{Bindings, Lists, Members, OwnedToken, parameters_in};
use crate::sheet::columns::Column;

/// The columns that are read as `.say`. They are filled in token by token, so that a value stays
/// one word, and the other names in the cell keep their places.
const PARSED: [Column; 4] = [Column::Concept, Column::Criteria, Column::Memory, Column::Followup];

/// Gives `add` the row; or if it is for a list, the row that each member makes of it.
pub fn each(
    reader: &mut Reader,
    lists: &Lists,
    cells: &Cells<'_>,
    mut add: impl FnMut(&mut Reader, &Cells<'_>),
) {
    let options = cells.get(Column::Options).filter(|&(text, at)| {
        let mut lexer = Lexer::for_cell(text, at, None);
        lexer.next().is("for") && lexer.next().is_name()
    });
    match options {
        Some((text, at)) => _ = stamp(reader, lists, cells, text, at, add),
        None => add(reader, cells),
    }
}

fn stamp(
    reader: &mut Reader,
    lists: &Lists,
    cells: &Cells<'_>,
    options: &str,
    at: Place,
    mut add: impl FnMut(&mut Reader, &Cells<'_>),
) -> Parsed {
    let lexer = Lexer::for_cell(options, at, cells.origin(Column::Options));
    let (members, options): (Members, _) = Parser::cell(reader, lexer, &[], |parser| {
        parser.advance();
        let members = parser.listed()?;
        parser.eat(",");
        Ok((members, rest(parser)))
    })?;
    let mut parsed = vec![(Column::Options, options)];
    for role in PARSED {
        let Some((text, at)) = cells.get(role) else { continue };
        let lexer = Lexer::for_cell(text, at, cells.origin(role));
        parsed.push((role, Parser::cell(reader, lexer, &[], |parser| Ok(rest(parser)))?));
    }
    let cells = &cells.with_remarks();
    for (_, text, origin) in &cells.texts {
        Parser::record_parameters(reader, text, *origin);
    }
    let wanted = cells.texts.iter().flat_map(|(_, text, _)| parameters_in(text).map(|it| it.1));
    let help = "define it in the script that includes this sheet, above the include; or name the speakers here: for gus|hal";
    let members = lists.members(reader, &members, wanted, help);
    let mut is_read = false;
    for member in members.unwrap_or_default() {
        let at = reader.begin_stamp(at, None, Some(&member.name));
        let mut arguments = vec![member.as_argument("who")];
        arguments.extend_from_slice(&member.values);
        reader.count_parts(arguments.iter().map(|it| it.parts()).sum(), at);
        let help = "a row has $who, and the values in its list; for a dollar sign, write $$";
        let bindings = Bindings { owner: "this row".into(), help, arguments: &arguments, at };
        let errors = reader.errors();
        let row = fill(reader, cells, &parsed, &bindings);
        if reader.has_stopped() {
            break;
        } else if reader.errors() == errors {
            add(reader, &row);
            is_read = true;
        }
    }
    if !is_read {
        lower::skim(reader, cells);
    }
    Ok(())
}

fn rest(parser: &mut Parser<'_, '_>) -> Vec<OwnedToken> {
    std::iter::from_fn(|| (parser.token.kind != Kind::End).then(|| parser.advance().into()))
        .collect()
}

fn fill<'c>(
    reader: &mut Reader,
    cells: &Cells<'c>,
    parsed: &[(Column, Vec<OwnedToken>)],
    bindings: &Bindings<'_>,
) -> Cells<'c> {
    let mut row = cells.clone();
    row.row.stamp = bindings.at.stamp;
    row.tokens = parsed.iter().map(|(role, body)| (*role, bindings.tokens(reader, body))).collect();
    for (column, text, origin) in &mut row.texts {
        let at = Place { column: *column, ..row.row };
        let is_here = |role| cells.columns.of(role) == Some(*column);
        let filled = match row.tokens.iter().find(|(role, _)| is_here(*role)) {
            // Rows are gathered into rules by this text.
            Some((_, tokens)) => Vec::from_iter(tokens.iter().map(OwnedToken::source)).join(" "),
            None => bindings.text(reader, text, at, OwnedToken::plain),
        };
        reader.count_parts(1 + filled.len() / 32, at);
        *origin = match bindings.whole(text) {
            Some([value]) if value.text == filled => value.origin,
            _ => bindings.origin(*origin, text, &filled),
        };
        *text = filled;
    }
    if row.get(Column::Speaker).is_none() {
        row.speaker = bindings.whole("$who").and_then(<[_]>::first).cloned();
    }
    row
}
