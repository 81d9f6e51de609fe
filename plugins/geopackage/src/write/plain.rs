//! The tables of a plain database. Each is made before its first row, and then added to like any that was there.

use geoferry_plugin::{Context, Error, Layer, Mode, Result};
use rusqlite::Connection;

use super::plan;
use crate::sqlite::{Queries, quoted};

pub fn ensure_table(connection: &Connection, name: &str, layer: &Layer, mode: Mode, context: &Context) -> Result<()> {
    if layer.geometry.is_some() {
        return Err(Error::unsupported("SQLITE3 holds no geometry; write a GeoPackage or SpatiaLite"));
    }
    let table = quoted(name);
    match connection.kind_of(name)? {
        Some(_) if matches!(mode, Mode::Append | Mode::Upsert) => return Ok(()),
        Some(kind) => drop(connection.run(&format!("DROP {kind} {table}"), [])?),
        None => {}
    }
    let (unique, mut definitions) = (context.setting("UNIQUE").unwrap_or_default(), Vec::new());
    for column in plan::columns(layer, None, context) {
        let qualified = format!("{name}.{}", column.name);
        let constraint = match layer.attributes[column.attribute].is_key_of(context.format_name()) {
            true => " PRIMARY KEY",
            false if unique.split(',').any(|own| own.trim() == column.name || own.trim() == qualified) => " UNIQUE",
            false => "",
        };
        definitions.push(format!("{} {}{constraint}", quoted(&column.name), column.column_type.name()));
    }
    if definitions.is_empty() {
        return Err(Error::unsupported("a table needs at least one column"));
    }
    connection.run(&format!("CREATE TABLE {table} ({})", definitions.join(", ")), []).map(drop)
}
