//! Which of a file's tables are layers.

use geoferry_plugin::{Context, Error, Result, Source};
use rusqlite::Connection;

use crate::sqlite::Queries;

/// How the tables of SQLite, the standard and its extensions begin. They are skipped without a warning.
const SYSTEM_PREFIXES: [&str; 6] = ["sqlite_", "gpkg_", "gpkgext_", "rtree_", "nga_", "ogr_empty_table"];

pub struct Entry {
    pub name: String,
    pub description: String,
}

pub fn check(connection: &Connection) -> Result<()> {
    if !connection.has_table("gpkg_contents")? {
        return Err(Error::data("this is an SQLite database but not a GeoPackage: it has no table gpkg_contents"));
    }
    Ok(())
}

/// The wanted layers, in the file's order. The user is told of each table that is passed over.
pub fn layers(connection: &Connection, source: &Source, context: &Context) -> Result<Vec<Entry>> {
    if crate::is_plain(context) {
        // Virtual tables, which have no pages, need modules that may not be there.
        let sql = "SELECT name FROM sqlite_master WHERE (type = 'view' OR type = 'table' AND rootpage)
                   AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'";
        let names: Vec<String> = connection.all(sql, [], |row| row.get(0))?;
        let wanted = names.into_iter().filter(|name| source.wants(name));
        return Ok(wanted.map(|name| Entry { name, description: String::new() }).collect());
    }
    let listed = connection.all("SELECT * FROM gpkg_contents", [], |row| {
        let entry = Entry { name: row.get("table_name")?, description: row.get("description").unwrap_or_default() };
        Ok((entry, row.get::<_, String>("data_type").unwrap_or_default().to_lowercase()))
    })?;
    let mut layers = Vec::new();
    for (entry, data_type) in listed.into_iter().filter(|(entry, _)| source.wants(&entry.name)) {
        let name = &entry.name;
        if data_type.contains("tiles") || data_type.contains("coverage") {
            context.warn(&format!("the table \"{name}\" is skipped: it holds tiles, not features"));
        } else if !connection.has_table(name)? {
            context.warn(&format!("the layer \"{name}\" is skipped: the GeoPackage lists it but has no such table"));
        } else if name != "ogr_empty_table" {
            layers.push(entry);
        }
    }
    for name in unlisted_tables(connection)?.into_iter().filter(|name| source.wants(name)) {
        if source.layers.is_some() {
            layers.push(Entry { name, description: String::new() });
        } else if !SYSTEM_PREFIXES.iter().any(|prefix| name.to_lowercase().starts_with(prefix)) {
            context.warn(&format!("the table \"{name}\" is skipped: gpkg_contents does not list it; --layer reads it"));
        }
    }
    Ok(layers)
}

fn unlisted_tables(connection: &Connection) -> Result<Vec<String>> {
    let sql = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')
               AND name COLLATE NOCASE NOT IN (SELECT table_name FROM gpkg_contents WHERE table_name NOT NULL)";
    connection.all(sql, [], |row| row.get(0))
}
