//! Output ports that the settings name.

use std::collections::HashSet;

use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, text_in};
use geoferry_graph::{REJECTED, mistake_in};
use geoferry_tables::KeyIndex;

pub const UNFILTERED: &str = "<Unfiltered>";

pub fn check(setting: &str, ports: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    match ports.iter().find(|port| port.is_empty() || *port == REJECTED || !seen.insert(*port)) {
        Some(port) => Err(mistake_in(setting, format!("there cannot be a further port named \"{port}\""))),
        None => Ok(()),
    }
}

/// For each row, the index in `listed` of the attribute's text, or else what `other` makes of its value.
pub fn indexes<'a>(
    table: &Table,
    attribute: &AttributePath,
    listed: impl Iterator<Item = &'a String>,
    other: impl Fn(&Value<'_>) -> usize,
) -> Result<Vec<usize>> {
    let (values, mut index, mut scratch) = (attribute.get(table)?, KeyIndex::default(), Vec::new());
    listed.for_each(|text| _ = index.insert(text.as_bytes()));
    let cells = values.cells()?;
    let index_of = |row| {
        let value = cells.get(row);
        let found = index.find(text_in(&value, &mut scratch).as_bytes());
        found.filter(|_| value.is_present()).unwrap_or_else(|| other(&value))
    };
    Ok((0..table.rows()).map(index_of).collect())
}
