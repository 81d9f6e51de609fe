//! The names under which a job keeps its variables.

use geoferry_data::{Result, Table};
use geoferry_expr::{Expression, as_text};
use geoferry_graph::Context;

pub const KIND: &str = "variable";

/// For each row. That of a local variable starts with the name of the custom transformer's instance.
pub fn keys(name: &Expression, is_local: bool, table: &Table, context: &Context) -> Result<Vec<String>> {
    let instance = context.name.rsplit_once('/').map_or("", |(instance, _)| instance);
    let scope = if is_local { format!("{instance}\0") } else { String::new() };
    let names = name.evaluate(table, &context.session)?;
    let names = names.cells()?;
    Ok((0..table.rows()).map(|row| format!("{scope}{}", as_text(&names.get(row)))).collect())
}
