//! Reads each kind of cell with the `.say` parser.

use super::cells::Cells;
use crate::limits::MAX_NAME_BYTES;
use crate::model::Role::Reads;
use crate::model::{Field, Line, Place, Symbol};
use crate::reader::{Modifiers, Name, Parsed, Reader};
use crate::say::lexer::{Lexer, Token};
use crate::say::line::LINE_OPTIONS;
use crate::say::options::NOT_RULE_OPTIONS;
use crate::say::parser::{Keywords, Parser};
use crate::say::rule::{RULE_STATEMENTS, RuleDraft};
use crate::sheet::columns::Column;
use crate::sheet::normal_form::normal;

const MEMORY: Keywords = &["remember", "toggle", "forget"];
const GROUP_OPTIONS: Keywords = &["sequential", "no repeat", "permit repeats"];

/// The line, but for its options. Fails if the row lacks something that every line needs.
pub fn line(reader: &mut Reader, cells: &Cells<'_>) -> Parsed<Line> {
    let id = cells.get(Column::Id).map_or("", |(id, _)| id);
    let (text, at) =
        (cells.get(Column::Text).map_or("", |(text, _)| text), cells.place(Column::Id));
    let lacks_id = id.is_empty();
    let id = &if lacks_id { reader.draft_id(at)?.text } else { id.to_owned() };
    for (name, at) in [Column::Id, Column::Rule].into_iter().filter_map(|role| cells.get(role)) {
        if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            let message = format!("a name is one line of {MAX_NAME_BYTES} bytes at most");
            return reader.error(at, "odd-character", message).fail();
        }
    }
    if cells.get(Column::Concept).is_none() {
        return reader
            .error(
                cells.place(Column::Concept),
                "no-concept",
                format!("the line \"{id}\" has no concept"),
            )
            .help("fill in every row's concept, even where it is the same as the one above")
            .rule(Some(id))
            .fail();
    }
    reader.count_line(at);
    let (name, text) = (id.to_owned(), text.to_owned());
    let mut line = Line { name, has_own_id: true, lacks_id, text, at, ..Line::default() };
    for cell in cells.fields() {
        reader.count_parts(2 + cell.name.len() / 32, cell.at);
        line.payload.push(Field { name: cell.name.to_owned(), value: cell.value(reader) });
    }
    followups(reader, cells, &mut line);
    line.production = super::production::read(reader, cells);
    Ok(line)
}

/// The column's heading stands for the first `then`.
fn followups(reader: &mut Reader, cells: &Cells<'_>, line: &mut Line) {
    read_cell(reader, cells, Column::Followup, &["then"], |parser, at| {
        parser.eat("then");
        parser.followup(at).map(|followup| line.followups.push(followup))
    });
}

/// Records the names in a row that is broken, or whose rule was read from an earlier row.
pub fn skim(reader: &mut Reader, cells: &Cells<'_>) {
    reader.skim(|reader| {
        let name = Name { text: String::new(), at: cells.place(Column::Id) };
        let (mut line, mut draft) = (Line::default(), RuleDraft::new(name));
        line.text.extend(cells.get(Column::Text).map(|it| it.0));
        followups(reader, cells, &mut line);
        options(reader, cells, &mut line, &mut draft);
        rule_cells(reader, cells, &mut draft);
    });
}

/// Reads a cell, if it is not blank, as one or more items.
fn read_cell(
    reader: &mut Reader,
    cells: &Cells<'_>,
    role: Column,
    keywords: Keywords,
    mut item: impl FnMut(&mut Parser<'_, '_>, Place) -> Parsed,
) {
    let Some((text, at)) = cells.get(role) else { return };
    // A failure has been reported, and keeps the database from being built.
    let stamped = cells.tokens.iter().find(|(column, _)| *column == role);
    let stamped = stamped.map(|(_, tokens)| Vec::from_iter(tokens.iter().map(|it| it.token())));
    let lexer = match &stamped {
        Some(tokens) => Lexer::for_tokens(tokens),
        None => Lexer::for_cell(text, at, cells.origin(role)),
    };
    let _ = Parser::cell(reader, lexer, keywords, |parser| {
        while !parser.at_line_end() {
            item(parser, at)?;
            parser.eat(",");
        }
        Ok(())
    });
}

/// Reads the options into the line and its rule. Gives the normal form of each that is the rule's.
pub fn options(
    reader: &mut Reader,
    cells: &Cells<'_>,
    line: &mut Line,
    draft: &mut RuleDraft,
) -> Vec<String> {
    let (mut has_rule_options, errors) = (false, reader.errors());
    read_cell(reader, cells, Column::Options, &ALL_OPTIONS, |parser, _| {
        let is_lines = !parser.at_keyword(RULE_STATEMENTS) || parser.at_keyword(NOT_RULE_OPTIONS);
        if is_lines && !parser.at_once_for_each() {
            return parser.line_option(line);
        }
        let (keyword, at) = parser.keyword("a row")?;
        parser.rule_statement(draft, keyword, at)?;
        has_rule_options |= !GROUP_OPTIONS.contains(&keyword);
        Ok(())
    });
    let (text, lexer) = (line.text.clone(), Lexer::for_cell("", line.at, None));
    let origin = cells.origin(Column::Text);
    _ = Parser::cell(reader, lexer, &[], |parser| {
        // The mistake may hide a `fill`.
        if parser.reader.errors() > errors && !line.options.filled {
            parser.skip_keys(&text, origin);
        }
        parser.fill(line, &text, origin)
    });
    if line.options.by.is_some()
        || line.options.point_of_no_return.is_some()
        || line.text.contains("[!]")
    {
        reader
            .error(
                line.at,
                "outside-beat",
                "only a line in a beat can have \"by\" or a point of no return",
            )
            .help("write beats in a .say file");
    }
    if !has_rule_options {
        return Vec::new();
    }
    let rule = &draft.rule;
    let actions = rule.actions.iter().map(|action| normal(&format!("{:?}", action.kind)));
    actions
        .chain([format!("{:?}", (rule.forced_score, rule.chance, rule.policy))])
        .chain([normal(&format!("{:?}", (&rule.once, &rule.cooldown, &rule.keeps_place)))])
        .collect()
}

/// Any of these ends the option before it.
static ALL_OPTIONS: [&str; RULE_STATEMENTS.len() + LINE_OPTIONS.len()] = {
    let mut all = [""; RULE_STATEMENTS.len() + LINE_OPTIONS.len()];
    let (rule, line) = all.split_at_mut(RULE_STATEMENTS.len());
    rule.copy_from_slice(RULE_STATEMENTS);
    line.copy_from_slice(LINE_OPTIONS);
    all
};

/// Reads what all of a rule's rows share, from the first of them.
pub fn rule_cells(reader: &mut Reader, cells: &Cells<'_>, draft: &mut RuleDraft) {
    let errors = reader.errors();
    read_cell(reader, cells, Column::Concept, &[], |parser, at| {
        parser.rule_statement(draft, "concept", at)
    });
    if let Some((text, at)) = cells.get(Column::Speaker).filter(|(text, _)| !is_anyone(text)) {
        // A name with blanks in it needs no quotes in a cell of its own.
        let is_phrase = text.contains(' ')
            && !text.contains(['|', ',', '=', '"', '“', '\\'])
            && !text.contains(" or ");
        let (text, origin) = if is_phrase {
            cells.record(reader, Column::Speaker, Reads(Symbol::Speaker));
            (format!("\"{text}\""), None)
        } else {
            (text.to_owned(), cells.origin(Column::Speaker))
        };
        if text.contains(',') && !text.contains(['"', '“']) {
            let help = "put | between speakers, or quotes around one name";
            reader.error(at, "syntax", "a speaker's cell cannot hold a comma").help(help);
        } else if let Ok(expression) =
            Parser::cell(reader, Lexer::for_cell(&text, at, origin), &[], |parser| {
                parser.equality("who", false)
            })
        {
            draft.rule.criteria.push(reader.add_criterion(expression, Modifiers::default(), at));
        }
    }
    if let Some(member) = &cells.speaker {
        let at = cells.place(Column::Options);
        let tokens = [Token { at, ..member.token() }];
        let who = |parser: &mut Parser<'_, '_>| parser.equality("who", false);
        if let Ok(expression) = Parser::cell(reader, Lexer::for_tokens(&tokens), &[], who) {
            draft.rule.criteria.push(reader.add_criterion(expression, Modifiers::default(), at));
        }
    }
    read_cell(reader, cells, Column::Criteria, &["optional"], |parser, at| {
        let is_optional = parser.at_keyword(&["optional"]) && parser.eat("optional");
        parser.rule_statement(draft, if is_optional { "optional" } else { "criteria" }, at)
    });
    read_cell(reader, cells, Column::Memory, MEMORY, |parser, at| {
        let keyword =
            if parser.at_keyword(MEMORY) { parser.keyword("a row")?.0 } else { "remember" };
        parser.rule_statement(draft, keyword, at)
    });
    draft.has_errors = reader.errors() > errors;
}

pub fn is_anyone(speaker: &str) -> bool {
    ["any", "anyone"].iter().any(|word| word.eq_ignore_ascii_case(speaker))
}

pub fn finish(reader: &mut Reader, draft: RuleDraft) {
    reader.rule = Some(draft.rule.name.as_str().into());
    let _ = Parser::cell(reader, Lexer::for_cell("", draft.rule.at, None), &[], |parser| {
        parser.finish_rule(draft);
        Ok(())
    });
    reader.rule = None;
}
