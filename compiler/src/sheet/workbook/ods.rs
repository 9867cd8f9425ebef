//! Reads an `.ods` workbook. It stores a run of equal cells or rows once, with a count; calamine
//! would expand even the blank runs, so that a few bytes could take gigabytes.

use super::{Merge, damaged, plain_number};
use crate::sheet::grid::{Anomaly, Budget, Cell, Grid, SheetError};
use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};

type Xml<'x> = quick_xml::Reader<&'x [u8]>;

/// Runs of blanks in a cell are cut to this length.
const MAX_BLANKS: u32 = 16;

pub fn read(content: &[u8], budget: &mut Budget) -> Result<Vec<Grid>, SheetError> {
    let mut xml = Xml::from_reader(content);
    xml.config_mut().expand_empty_elements = true;
    let mut grids = Vec::new();
    loop {
        match xml.read_event().map_err(damaged)? {
            Event::Start(tag) if is(&tag, "table:table") => {
                let grid = Grid { name: attribute(&tag, "table:name"), ..Grid::default() };
                budget.count_cell()?;
                let grid = table(&mut xml, grid, budget)?;
                grids.extend((!grid.rows.is_empty()).then_some(grid));
            }
            Event::Eof => return Ok(grids),
            _ => {}
        }
    }
}

fn is(tag: &BytesStart<'_>, name: &str) -> bool {
    tag.name().as_ref() == name
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = tag.try_get_attribute(name).ok()??;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn count(tag: &BytesStart<'_>, name: &str) -> u32 {
    attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1).max(1)
}

/// The next event inside an element, or `None` at the end tag `name`.
fn next_in<'x>(xml: &mut Xml<'x>, name: &str) -> Result<Option<Event<'x>>, SheetError> {
    match xml.read_event().map_err(damaged)? {
        Event::End(tag) if tag.name().as_ref() == name => Ok(None),
        Event::Eof => Err(damaged("it ends early")),
        event => Ok(Some(event)),
    }
}

fn table(xml: &mut Xml<'_>, mut grid: Grid, budget: &mut Budget) -> Result<Grid, SheetError> {
    let (mut rows, mut columns, mut merges) = (1u32..1, 1u32..1, Vec::new());
    while let Some(event) = next_in(xml, "table:table")? {
        let Event::Start(tag) = event else { continue };
        if is(&tag, "table:table-row") {
            rows = rows.end..rows.end.saturating_add(count(&tag, "table:number-rows-repeated"));
            columns = 1..1;
        } else if is(&tag, "table:table-cell") || is(&tag, "table:covered-table-cell") {
            let repeats = count(&tag, "table:number-columns-repeated");
            columns = columns.end..columns.end.saturating_add(repeats);
            let cell = cell(xml, &tag)?;
            if cell.text.trim_matches(crate::sheet::grid::is_blank).is_empty() || columns.is_empty()
            {
                continue;
            }
            let spanned = count(&tag, "table:number-rows-spanned");
            let (row, column) = (rows.start, columns.start);
            merges.extend((spanned > 1).then_some(Merge {
                row,
                column,
                last_row: row.saturating_add(spanned - 1),
            }));
            for (row, column) in rows.clone().flat_map(|row| columns.clone().map(move |c| (row, c)))
            {
                grid.put(row, column, cell.clone(), budget)?;
            }
        }
    }
    super::finish(grid, &merges, budget)
}

fn cell(xml: &mut Xml<'_>, tag: &BytesStart<'_>) -> Result<Cell, SheetError> {
    let shown = shown_text(xml, tag.name().as_ref())?.trim().to_owned();
    let kind = attribute(tag, "office:value-type");
    if [&kind, &attribute(tag, "calcext:value-type")]
        .iter()
        .any(|it| it.as_deref() == Some("error"))
    {
        // It is stored with a semicolon for each comma.
        let formula =
            attribute(tag, "table:formula").map(|f| f.trim_start_matches("of:").replace(';', ","));
        return Ok(Cell {
            text: formula.unwrap_or(shown),
            anomaly: Some(Anomaly::FailedFormula),
            ..Cell::default()
        });
    }
    let value = match kind.as_deref() {
        Some("float" | "percentage" | "currency") => {
            attribute(tag, "office:value").and_then(|it| it.parse().ok()).map(plain_number)
        }
        Some("boolean") => attribute(tag, "office:boolean-value").map(|it| it.to_uppercase()),
        _ => None,
    };
    // A program that writes workbooks may store a value, and nothing to show.
    let stored = ["office:string-value", "office:date-value", "office:time-value"];
    let stored = || value.clone().or_else(|| stored.iter().find_map(|name| attribute(tag, name)));
    let text = if shown.is_empty() { stored().unwrap_or(shown) } else { shown };
    let anomaly = matches!(kind.as_deref(), Some("date" | "time")).then_some(Anomaly::Date);
    Ok(Cell { text, value: value.map(Into::into), anomaly, ..Cell::default() })
}

fn shown_text(xml: &mut Xml<'_>, end: &str) -> Result<String, SheetError> {
    let (mut text, mut in_paragraph) = (String::new(), false);
    while let Some(event) = next_in(xml, end)? {
        match event {
            Event::Start(tag) => match tag.name().as_ref() {
                "text:p" => {
                    in_paragraph = true;
                    text.push('\n');
                }
                "text:line-break" => text.push('\n'),
                "text:tab" => text.push('\t'),
                "text:s" => text.extend((0..count(&tag, "text:c").min(MAX_BLANKS)).map(|_| ' ')),
                // Comments and pictures.
                name if !name.starts_with("text:") => {
                    _ = xml.read_to_end(tag.name()).map_err(damaged)?
                }
                _ => {}
            },
            Event::End(tag) if tag.name().as_ref() == "text:p" => in_paragraph = false,
            Event::Text(part) if in_paragraph => text.push_str(&part.xml10_content()),
            Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(damaged)? {
                Some(character) => text.push(character),
                None => text.push_str(resolve_xml_entity(&entity).unwrap_or_default()),
            },
            _ => {}
        }
    }
    Ok(text)
}
