//! Sample rows as a table.

use maud::{Markup, html};

use crate::sample::{Cell, MOST_COLUMNS, Row};

/// The rows may differ in their attributes, so it has the columns of all.
pub fn table(rows: &[Row]) -> Markup {
    let mut names: Vec<&str> = Vec::new();
    for (name, _) in rows.iter().flat_map(|row| &row.cells) {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let is_cut = names.len() > MOST_COLUMNS || rows.iter().any(|row| row.has_more_cells);
    names.truncate(MOST_COLUMNS);
    let has_reasons = rows.iter().any(|row| !row.rejection_code.is_empty() || !row.rejection_message.is_empty());
    let has_sources = rows.iter().any(|row| !row.source.is_empty());
    let has_geometry = rows.iter().any(|row| row.geometry.is_some());
    html! {
        div.scrolling { table.rows {
            thead { tr {
                @if has_reasons { th.own { "reason" } }
                @if has_sources { th.own { "from" } }
                th.own { "feature type" }
                @for name in &names {
                    th.number[rows.iter().any(|row| matches!(cell_of(row, name), Cell::Number(_)))] { (name) }
                }
                @if has_geometry { th.own { "geometry" } }
            } }
            tbody {
                @for row in rows { tr {
                    @if has_reasons { td.reason { code { (row.rejection_code) } " " (row.rejection_message) } }
                    @if has_sources { td.faint { (row.source) } }
                    td.faint { (row.feature_type) }
                    @for name in &names {
                        @match cell_of(row, name) {
                            Cell::Missing => td.absent { "missing" },
                            Cell::Null => td.absent { "null" },
                            Cell::Number(number) => td.number { (number) },
                            Cell::Text(text) => td { (text) },
                        }
                    }
                    @if has_geometry {
                        @match &row.geometry {
                            Some(geometry) => td { code { (geometry) } },
                            None => td.absent { "null" },
                        }
                    }
                } }
            }
        } }
        @if is_cut { p.faint { "Only the first " (MOST_COLUMNS) " attributes are shown." } }
    }
}

fn cell_of<'a>(row: &'a Row, name: &str) -> &'a Cell {
    row.cells.iter().find(|(own, _)| own == name).map_or(&Cell::Missing, |(_, cell)| cell)
}
