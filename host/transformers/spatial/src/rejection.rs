//! Sets aside the features that cannot be worked on.

use geoferry_data::{Result, Table};
use geoferry_graph::Outlet;
use geoferry_tables::keep_rows;

use crate::geometry::Flaw;

/// Rejects the rows that have a flaw, and gives the others.
pub(crate) fn without_flawed(table: Table, flaws: &[Option<Flaw>], out: &mut Outlet<'_>) -> Result<Table> {
    let mut told = Vec::new();
    for flaw in flaws.iter().flatten() {
        if !told.contains(flaw) {
            told.push(*flaw);
            let flawed = keep_rows(table.clone(), flaws.iter().map(|own| *own == Some(*flaw)).collect())?;
            out.reject(flawed, flaw.code, flaw.message)?;
        }
    }
    if told.is_empty() { Ok(table) } else { keep_rows(table, flaws.iter().map(Option::is_none).collect()) }
}
