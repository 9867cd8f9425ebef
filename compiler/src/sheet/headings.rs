//! Warns of columns that are probably not read as they were meant: those that are ignored though
//! they look like sayso's, and those whose heading can mean two things.

use super::columns::{Column, Columns, HEADINGS, ID_OR_TEXT, NAME_FIELDS, Table, is_near, plain};
use super::grid::Grid;
use super::neighbours::{Neighbours, names_speaker};
use super::tidy::is_left_blank;
use crate::model::Place;
use crate::reader::Reader;
use crate::say::lexer::Lexer;
use crate::say::line::LINE_OPTIONS;
use crate::say::parser::AFTER_A_KEY;
use crate::say::rule::RULE_STATEMENTS;
use ahash::{AHashMap, AHashSet};

/// Keywords that are no option, or that head writers' own columns more often than not.
const NOT_OPTIONS: [&str; 8] =
    ["concept", "criteria", "line", "response", "then", "remember", "by", "beat"];
/// Valve's names for options, and what people guess.
const OTHER_NAMES: [(&str, &str); 8] = [
    ("speakonce", "once"),
    ("matchonce", "once"),
    ("playonce", "once"),
    ("onceonly", "once"),
    ("respeakdelay", "respeak"),
    ("displayfirst", "first"),
    ("displaylast", "last"),
    ("probability", "chance"),
];
/// How headings start that may mean a payload field, such as `Audio file`.
const ASSET_HEADINGS: [(&str, &str); 3] =
    [("sound", "Sound"), ("audio", "Sound"), ("anim", "Animation")];

pub fn check(reader: &mut Reader, grid: &Grid, tables: &[Table]) {
    // A long sheet repeats its header, and is told once.
    let mut told = AHashSet::new();
    for Table { header, columns, rows } in tables {
        let mut below = AHashMap::<u32, Vec<&str>>::new();
        for (column, cell) in rows.iter().flat_map(|row| &grid.rows[row]) {
            below
                .entry(*column)
                .or_default()
                .extend(Some(&*cell.text).filter(|it| !is_left_blank(it)));
        }
        let cells_in =
            |column: Option<u32>| column.and_then(|it| below.get(&it)).map_or(&[][..], |it| it);
        let neighbours = Neighbours::new(|role| cells_in(columns.of(role)), columns);
        for (column, cell) in &grid.rows[&header.line] {
            let (heading, cells) = (&*cell.text, cells_in(Some(*column)));
            let found = if columns.is_read(*column) {
                let criteria = cells_in(columns.of(Column::Criteria));
                other_meaning(columns, *column, heading, cells, criteria)
                    .map(|(what, help)| ("unclear-column", what, help.to_owned()))
            } else {
                let advice = way_in(columns, heading, cells)
                    .or_else(|| neighbours.way_in(heading, cells))
                    .filter(|_| !heading.starts_with("//"));
                let help =
                    |advice| format!("{advice}; or if it is your own, start its heading with //");
                advice.map(|advice| ("unknown-column", "is ignored", help(advice)))
            };
            if let Some((code, what, help)) = found
                && told.insert(heading)
            {
                let at = Place { column: *column, ..*header };
                reader.warning(at, code, format!("the column \"{heading}\" {what}")).help(help);
            }
        }
    }
}

/// How to have an ignored column read, if it looks meant for sayso.
fn way_in(columns: &Columns, heading: &str, cells: &[&str]) -> Option<String> {
    let name = plain(heading);
    let missing = HEADINGS.iter().filter(|(role, _)| columns.of(*role).is_none());
    let mut meant = missing.flat_map(|(role, headings)| {
        [headings[0]].into_iter().chain((*role == Column::Speaker).then_some("character"))
    });
    if let Some(meant) = meant.find(|meant| is_near(&name, meant)) {
        return Some(format!("did you mean \"{meant}\"? Then head it so"));
    }
    let first = cells.first()?;
    let means = |known: &str| is_spelling_of(&name, &plain(known));
    let renamed = OTHER_NAMES.iter().find(|(other, _)| means(other)).map(|&(_, option)| option);
    if let Some(option) = options().find(|option| means(option)).or(renamed) {
        let column = match option {
            "optional" => "Criteria",
            "toggle" | "forget" => "Memory",
            _ => "Options",
        };
        return Some(format!(
            "write \"{option}\", with any value after it, in the column {column}"
        ));
    }
    let roles = HEADINGS.iter().flat_map(|(_, all)| all.iter().map(|known| (*known, all[0])));
    let mut roles = roles.chain(NAME_FIELDS.map(|field| (field, field)));
    if let Some((_, role)) = roles.find(|(known, _)| means(known)) {
        return Some(format!("put it all in one column, headed \"{role}\""));
    }
    if heading.split(|c: char| !c.is_alphanumeric()).next()?.eq_ignore_ascii_case("field") {
        return Some("head a payload field \"Field NAME\", with one word for its name".to_owned());
    }
    if ID_OR_TEXT.contains(&&*name) && cells.iter().any(|cell| is_wording(cell)) {
        return Some("put the lines' words in the column Text".to_owned());
    }
    let has_field = |field: &str| columns.fields.iter().any(|it| it.1.eq_ignore_ascii_case(field));
    let is_asset = |cell: &&str| cell.contains(['.', '/', '_']) && !cell.contains(' ');
    if let Some((_, field)) = ASSET_HEADINGS.iter().find(|(start, _)| name.starts_with(start))
        && !has_field(field)
        && cells.iter().all(is_asset)
    {
        return Some(format!("head it \"{field}\" to send it to the game"));
    }
    let column = column_for(first).filter(|_| cells.iter().all(|it| column_for(it).is_some()))?;
    Some(format!("its cells look as if they belong in the column {column}"))
}

fn options() -> impl Iterator<Item = &'static str> {
    LINE_OPTIONS.iter().chain(RULE_STATEMENTS).copied().filter(|it| !NOT_OPTIONS.contains(it))
}

/// Whether it is `known`, its plural or `known 2`, or one slip from a long one. Short words are one
/// slip from too many others: `height`, `change`.
fn is_spelling_of(name: &str, known: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_long = known.len() > 7 && stem.len().abs_diff(known.len()) <= 1;
    stem == known
        || stem.strip_suffix('s') == Some(known)
        || is_long && strsim::osa_distance(stem, known) == 1
}

/// Whether a cell reads as speech, unlike an id such as `ida_01` or `Scene 2 a`.
pub fn is_wording(cell: &str) -> bool {
    cell.ends_with(['.', '!', '?', '…', '。', '！', '？'])
        || cell.contains(' ') && !cell.contains(|c: char| c.is_ascii_digit() || c == '_')
}

/// The column in whose words a cell is written, if any.
fn column_for(cell: &str) -> Option<&'static str> {
    let mut lexer = Lexer::for_cell(cell, Place::default(), None);
    let [first, second] = [lexer.next(), lexer.next()];
    let has_amount = second.text.starts_with(|c: char| c.is_ascii_digit());
    if second.is_any(&[":=", "+=", "-="]) {
        Some("Memory")
    } else if second.is_any(AFTER_A_KEY) && !second.is("is")
        || first.is_any(&["<", "<=", ">", ">="]) && has_amount
    {
        Some("Criteria")
    } else {
        (options().any(|option| first.is(option)) && has_amount || cell == "once")
            .then_some("Options")
    }
}

/// What a column is read as, and the way out, if its cells suggest the heading's other meaning.
fn other_meaning(
    columns: &Columns,
    column: u32,
    heading: &str,
    cells: &[&str],
    criteria: &[&str],
) -> Option<(&'static str, &'static str)> {
    let (name, holds) = (plain(heading), |role| columns.of(role) == Some(column));
    let is_full_name = |cell: &&str| {
        cell.contains(' ') && cell.split(' ').all(|word| word.starts_with(char::is_uppercase))
    };
    let is_number = |cell: &&str| cell.bytes().all(|b| b.is_ascii_digit());
    let is_id_or_text = ID_OR_TEXT.contains(&&*name);
    if cells.is_empty() {
        None
    } else if name == "actor"
        && (cells.iter().any(is_full_name) || criteria.iter().any(names_speaker))
    {
        Some((
            "is read as the speaker, but seems to name the cast; a line plays only for a speaker of that name",
            "head it Cast if these are the actors' own names, or Speaker if they are the characters'",
        ))
    } else if is_id_or_text && holds(Column::Id) && cells.iter().any(|cell| is_wording(cell)) {
        Some((
            "is read as the lines' ids, but seems to hold their words",
            "head the ids Id, and the words Text",
        ))
    } else if is_id_or_text && holds(Column::Text) && cells.iter().all(is_number) {
        Some(("is read as the lines' words, but holds only numbers", "head the words Text"))
    } else {
        None
    }
}
