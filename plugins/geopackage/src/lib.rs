//! The OGCGEOPACKAGE format: OGC GeoPackage 1.0 to 1.4, features and attributes. And SQLITE3, the plain tables of any
//! SQLite database.

#![forbid(unsafe_code)]

mod blob;
mod column_notes;
mod column_type;
mod crs;
mod geometry_class;
mod liveness;
mod read;
mod sqlite;
mod write;

/// The format's short name, which marks the key that it owns.
const FORMAT: &str = "OGCGEOPACKAGE";

/// Whether the file is taken for a plain database, in which a GeoPackage's own tables are tables like any other.
fn is_plain(context: &geoferry_plugin::Context) -> bool {
    context.format_name() == "SQLITE3"
}

geoferry_plugin::export_format!(reader: read::GeoPackageReader, writer: write::GeoPackageWriter);
