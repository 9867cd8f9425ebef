//! Gathers the rows below a header into rules.

mod cells;
mod lower;

use super::columns::{Column, Columns, Table};
use super::grid::{Anomaly, Grid, Row};
use super::normal_form;
use crate::model::Role::Defines;
use crate::model::{Group, Place, Symbol, fold_word};
use crate::reader::{Name, Reader};
use crate::say::rule::RuleDraft;
use ahash::AHashMap;
use cells::Cells;

/// Rows that agree in all of this are one rule. So what a row says holds for that row's line, and
/// never for another's.
#[derive(PartialEq, Eq, Hash)]
struct RuleKey {
    criteria: Vec<String>,
    memory: String,
    options: Vec<String>,
}

#[derive(Default)]
struct Rules {
    drafts: Vec<RuleDraft>,
    /// By situation, and by the folded name that the rule's first row gave it, if any.
    positions: AHashMap<RuleKey, AHashMap<String, usize>>,
}

/// Gives the tables that it found, in order.
pub fn read(reader: &mut Reader, grid: &Grid, file: u32, header: u32) -> Vec<Table> {
    let (mut rules, mut tables, mut open) = (Rules::default(), Vec::new(), None::<Table>);
    for (&line, row) in grid.rows.range(header..) {
        let at = Place { file, line, column: 1, length: 0 };
        if reader.has_stopped() {
            return tables;
        }
        // Long sheets repeat their header, and a second table may order its columns otherwise.
        if line == header || Columns::headings_in(row) >= 4 {
            tables.extend(open);
            let table = |columns| Table { header: at, columns, rows: Vec::new() };
            open = Columns::read(reader, row, at).map(table);
        } else if let Some(Table { header, columns, rows }) = &mut open
            && holds_a_line(reader, row, columns, at)
        {
            rows.push(line);
            let width = grid.widths.get(&header.line).copied();
            if let Ok(cells) = Cells::read(reader, grid, row, columns, width, at) {
                check_text_is_whole(reader, grid, header.line, cells.place(Column::Text));
                rules.add(reader, &cells);
            }
        }
    }
    rules.drafts.into_iter().for_each(|draft| lower::finish(reader, draft));
    tables.extend(open);
    tables
}

/// Warns if a delimiter with no quotes around it seems to have cut short the `text`.
fn check_text_is_whole(reader: &mut Reader, grid: &Grid, header: u32, text: Place) {
    let (Some(delimiter), row) = (grid.delimiter, &grid.rows[&text.line]) else { return };
    let cell = |wanted| row.iter().find(|(column, _)| *column == wanted).map(|(_, cell)| cell);
    let is_bare = cell(text.column).is_some_and(|cell| cell.is_bare);
    let Some(next) = cell(text.column + 1).filter(|_| is_bare) else { return };
    let others = row.iter().filter(|(column, _)| *column != text.column + 1);
    let mut usual = grid.rows[&header].iter().take(row.len()).chain(others);
    let blanks_are_usual =
        usual.any(|(column, cell)| *column > 1 && cell.anomaly == Some(Anomaly::AfterBlank));
    let is_long = grid.widths.get(&text.line) > grid.widths.get(&header);
    if is_long || next.anomaly == Some(Anomaly::AfterBlank) && !blanks_are_usual {
        let message = format!(
            "this text ends at a {delimiter:?}, and what follows is taken for the next cell"
        );
        reader
            .warning(text, "split-text", message)
            .help("if that belongs to the line, put quotes around the whole text");
    }
}

/// False for a comment, a note in a column of its own, or a heading between lines.
fn holds_a_line(reader: &mut Reader, row: &Row, columns: &Columns, at: Place) -> bool {
    let mut read = row.iter().filter(|&&(column, _)| columns.is_read(column));
    let is_comment = row.first().is_some_and(|(_, cell)| {
        let comment =
            cell.text.strip_prefix("//").map(|comment| comment.trim_start().to_ascii_lowercase());
        // `// allow CODE` is about the row's line, even in the first column.
        comment.is_some_and(|comment| !comment.starts_with("allow "))
            || row.len() == 1 && cell.text.starts_with('#')
    });
    match (read.next(), read.next()) {
        _ if is_comment => false,
        (Some(&(column, _)), None) if columns.of(Column::Text) != Some(column) || column == 1 => {
            reader
                .warning(
                    Place { column, ..at },
                    "skipped-row",
                    "this row has only one cell, so it is skipped",
                )
                .help("if it is a heading or a note, start it with //");
            false
        }
        (first, _) => first.is_some(),
    }
}

impl Rules {
    fn add(&mut self, reader: &mut Reader, cells: &Cells<'_>) {
        cells.record(reader, Column::Id, Defines(Symbol::Line));
        cells.record(reader, Column::Rule, Defines(Symbol::Rule));
        let Ok(mut line) = lower::line(reader, cells) else { return lower::skim(reader, cells) };
        let named = cells.get(Column::Rule).map(|(text, at)| Name { text: text.to_owned(), at });
        let key = named.as_ref().map(|name| fold_word(&name.text).into_owned());
        let name = named.unwrap_or_else(|| Name { text: line.name.clone(), at: line.at });
        reader.rule = Some(name.text.as_str().into());
        let mut draft = RuleDraft::new(name);
        let options = lower::options(reader, cells, &mut line, &mut draft);

        let by_name = self.positions.entry(rule_key(cells, options)).or_default();
        // A name need only be on its rule's first row.
        let position =
            by_name.get(key.as_deref().unwrap_or_default()).copied().unwrap_or(self.drafts.len());
        by_name.extend(key.into_iter().chain([String::new()]).map(|key| (key, position)));
        match self.drafts.get_mut(position) {
            Some(RuleDraft { lines, .. }) => {
                let Group { sequential, no_repeat, permit_repeats, .. } = draft.lines;
                lines.sequential |= sequential;
                lines.no_repeat |= no_repeat;
                lines.permit_repeats |= permit_repeats;
                lines.lines.push(line);
                lower::skim(reader, cells);
            }
            None => {
                if cells.get(Column::Rule).is_none() {
                    cells.record(reader, Column::Id, Defines(Symbol::Rule));
                }
                lower::rule_cells(reader, cells, &mut draft);
                draft.lines.lines.push(line);
                self.drafts.push(draft);
            }
        }
        reader.rule = None;
    }
}

fn rule_key(cells: &Cells<'_>, mut options: Vec<String>) -> RuleKey {
    let text = |role| cells.get(role).map_or("", |(text, _)| text);
    let mut criteria = normal_form::each_criterion(text(Column::Criteria));
    for (role, key) in [(Column::Concept, "concept"), (Column::Speaker, "who")] {
        let cell =
            cells.get(role).filter(|(text, _)| role == Column::Concept || !lower::is_anyone(text));
        criteria.extend(cell.map(|(text, _)| normal_form::normal(&format!("{key}={text}"))));
    }
    criteria.sort_unstable();
    options.sort_unstable();
    RuleKey { criteria, memory: normal_form::normal(text(Column::Memory)), options }
}
