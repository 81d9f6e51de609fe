//! Describes a table or a view as a layer.

use std::sync::Arc;

use geoferry_plugin::geometry::{Dimensions, GeometryType, Kind, TypeSet};
use geoferry_plugin::{Context, Error, GeometryField, Key, Layer, Result};
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::cell::Reading;
use super::contents::Entry;
use super::database::{Database, copy_of};
use super::index::Index;
use super::pages::Pages;
use super::rows::{RowSet, TABLE_BYTES};
use super::survey::{Survey, survey};
use super::user_sql;
use crate::column_notes::Note;
use crate::column_type::ColumnType;
use crate::geometry_class::GeometryClass;
use crate::sqlite::{DeclaredColumn, Explained, GeometryColumn, OPTIONAL, Queries, quoted};
use crate::{FORMAT, crs};

/// How many rows are checked against the declared types. Checking all would nearly double the time of reading.
const SURVEYED_ROWS: u64 = 50_000;

/// A view can give rows without end. It may grow to so many times the file's size, or to so many bytes if that is more.
const MOST_GROWTH: u64 = 500;
const ALLOWED_BYTES: u64 = 512 << 20;
/// What a value counts for beside its text or bytes.
const VALUE_BYTES: u64 = 32;

/// A layer and the way to its rows.
pub struct LayerSource {
    pub layer: Arc<Layer>,
    pub rows: RowSet,
    pub readings: Vec<Reading>,
    pub rows_a_table: usize,
    pub geometry_column: Option<GeometryColumn>,
    pub index: Option<Index>,
    /// Where the rows are a copy, the column that says whether the original met `fme_where`.
    pub copied_verdict: Option<String>,
}

impl LayerSource {
    pub fn new(layer: Layer, rows: RowSet, survey: Survey) -> Self {
        Self {
            layer: Arc::new(layer),
            rows,
            readings: survey.readings,
            rows_a_table: (TABLE_BYTES / survey.bytes_a_row.max(32)).max(1),
            geometry_column: None,
            index: None,
            copied_verdict: None,
        }
    }
}

/// The description is of all rows, so that it is the same for every search.
pub fn describe(
    database: &Arc<Database>,
    entry: &Entry,
    clause: Option<&str>,
    count: Option<u64>,
    context: &Context,
) -> Result<LayerSource> {
    let table = &entry.name;
    let (mut columns, geometry) =
        database.with(|connection| Ok((connection.columns(table)?, connection.geometry_column(table)?)))?;
    let geometry = geometry.filter(|_| !crate::is_plain(context));
    let rowid = database.with(|connection| rowid_name(connection, table, &columns))?;
    let rowid = rowid.filter(|_| !database.is_virtual(table));
    if let Some(GeometryColumn { name, .. }) = &geometry {
        let at = columns.iter().position(|column| column.name.eq_ignore_ascii_case(name));
        columns.remove(at.ok_or_else(|| Error::data("the table lacks its geometry column").in_column(name))?);
    }
    let names = columns.iter().map(|column| &column.name).chain(geometry.as_ref().map(|geometry| &geometry.name));
    let names: Vec<String> = names.map(|name| quoted(name)).collect();
    let (rows, copied_verdict) = match &rowid {
        Some(rowid) => {
            let pages = Pages::of(database, table)?;
            (RowSet::with_pages(database.clone(), &quoted(table), rowid, names, pages, count)?, None)
        }
        None => {
            database.with(|connection| copied(connection, database.size()?, &quoted(table), names, clause, context))?
        }
    };

    let declared: Vec<_> = columns.iter().map(|column| ColumnType::parse(&column.declaration)).collect();
    let is_untyped = |column_type| matches!(column_type, ColumnType::Numeric | ColumnType::Any);
    let checks_all = context.flag("CHECK_ALL_ROWS", false)
        || rowid.is_none()
        || declared.iter().any(|(column_type, _)| is_untyped(*column_type));
    let limit = if checks_all { rows.count } else { rows.count.min(SURVEYED_ROWS) };
    let notes = database.with(|connection| notes(connection, table, &columns))?;
    let candidates = notes
        .iter()
        .zip(&declared)
        .map(|(note, (column_type, _))| Reading::candidates(*column_type, note.as_ref().is_some_and(Note::is_json)));
    let survey = survey(&rows, candidates.collect(), limit, context)?;

    let mut attributes = Vec::new();
    for ((column, &(column_type, width)), &reading) in columns.iter().zip(&declared).zip(&survey.readings) {
        let key = (column.is_rowid && !crate::is_plain(context))
            .then(|| Key { format: FORMAT.into(), implicit: rows.counts_from_one() });
        let is_as_declared = reading == Reading::As(column_type);
        let attribute = reading.attribute(&column.name).with_size(width.filter(|_| is_as_declared), None);
        let (name, read_as) = (&column.name, attribute.type_name());
        if reading == Reading::Anything {
            warn_of_mixture(name, table, context);
        } else if !is_as_declared && !is_untyped(column_type) && matches!(reading, Reading::As(_)) {
            let declared = &column.declaration;
            context.warn(&format!(
                "column \"{name}\" of \"{table}\" is read as {read_as}: not all its values are {declared}"
            ));
        }
        attributes.push(attribute.with_key(key));
    }
    let field = geometry.as_ref().map(|column| {
        let crs = database.with(|connection| crs::of(connection, column.srs_id, context))?;
        let types = geometry_types(column, survey.geometry_types, limit == rows.count);
        Ok::<_, Error>(GeometryField::new(crs).named(&column.name).with_types(types))
    });
    let mut layer = Layer::new(table, attributes, field.transpose()?);
    if !entry.description.is_empty() {
        layer.metadata.insert("description".into(), entry.description.clone());
    }
    for (note, column) in notes.iter().zip(&columns) {
        note.iter().for_each(|note| note.attach(&mut layer, &column.name));
    }
    // Other rowids may change, and then the R-tree's would be of other rows.
    let has_key = rowid.is_some() && columns.iter().any(|column| column.is_rowid);
    let index = geometry.as_ref().filter(|_| has_key).and_then(|column| Index::of(&rows, table, &column.name));
    Ok(LayerSource { geometry_column: geometry, index, copied_verdict, ..LayerSource::new(layer, rows, survey) })
}

pub fn warn_of_mixture(column: &str, layer: &str, context: &Context) {
    context.warn(&format!(
        "column \"{column}\" of \"{layer}\" mixes bytes with other values; they are read as hexadecimal"
    ));
}

/// Copies rows that have no rowid. `clause` is judged on the way, where the columns have their affinities and collations.
fn copied(
    connection: &Connection,
    file_size: u64,
    table: &str,
    mut columns: Vec<String>,
    clause: Option<&str>,
    context: &Context,
) -> Result<(RowSet, Option<String>)> {
    let own = columns.len();
    if let Some(clause) = clause {
        // The stand-in keeps the strict check away from the view's own SQL.
        let (names, nulls) = (columns.join(","), vec!["NULL"; own].join(","));
        let query = format!("WITH {table} ({names}) AS (SELECT {nulls}) SELECT 1 FROM {table}");
        columns.push(format!("{} IS TRUE", user_sql::condition(connection, &query, clause)?));
    }
    let mut query = connection.prepare(&format!("SELECT {} FROM {table}", columns.join(","))).explained()?;
    let mut names = Vec::from_iter((0..columns.len()).map(|index| format!("c{index}")));
    let (most_bytes, mut bytes) = (file_size.saturating_mul(MOST_GROWTH).max(ALLOWED_BYTES), 0);
    let count = |_, stored: ValueRef<'_>| {
        bytes += VALUE_BYTES + stored.as_bytes().map_or(0, <[u8]>::len) as u64;
        if bytes <= most_bytes {
            return Ok(());
        }
        Err(Error::unsupported(format!(
            "the view gives over {} MiB, the limit for the file's size; --sql reads it without one",
            most_bytes >> 20
        )))
    };
    let copy = copy_of(&mut query, None, &names, count, context)?;
    let verdict = names.split_off(own).pop();
    Ok((RowSet::of(Arc::new(copy), "copy", "rowid", names)?, verdict))
}

/// How SQL names the table's rowid. Views and some tables have none to read ranges by.
fn rowid_name(connection: &Connection, table: &str, columns: &[DeclaredColumn]) -> Result<Option<String>> {
    // A table `WITHOUT ROWID` is an index as well.
    let is_index = connection.first("SELECT 1 FROM pragma_index_info(?)", [table], |_| Ok(()))?.is_some();
    if is_index || !connection.table_exists(Some("main"), table).explained()? {
        return Ok(None);
    }
    if let Some(key) = columns.iter().find(|column| column.is_rowid) {
        return Ok(Some(quoted(&key.name)));
    }
    let is_free = |name: &&str| !columns.iter().any(|column| column.name.eq_ignore_ascii_case(name));
    Ok(["rowid", "_rowid_", "oid"].into_iter().find(is_free).map(String::from))
}

/// The note of each column that has one.
fn notes(connection: &Connection, table: &str, columns: &[DeclaredColumn]) -> Result<Vec<Option<Note>>> {
    let has_notes = connection.has_column("gpkg_data_columns", "column_name")?;
    columns
        .iter()
        .map(|column| if has_notes { Note::load(connection, table, &column.name) } else { Ok(None) })
        .collect()
}

/// The types that were seen or, if there is no geometry, those declared. A declaration is no promise about rows that were
/// not seen: GDAL puts multipolygons into the `POLYGON` column that it makes of a shapefile.
fn geometry_types(column: &GeometryColumn, seen: TypeSet, saw_all: bool) -> TypeSet {
    if column.class == GeometryClass::Geometry || !saw_all {
        return TypeSet::EMPTY;
    }
    if !seen.is_empty() {
        return seen;
    }
    let allows = |flag: u8, present: bool| flag >= OPTIONAL || flag == u8::from(present);
    let dimensions = Dimensions::ALL.into_iter().filter(|has| allows(column.z, has.z) && allows(column.m, has.m));
    let kinds = Kind::ALL.into_iter().filter(|kind| column.class.holds(*kind));
    kinds.flat_map(|kind| dimensions.clone().map(move |has| GeometryType::new(kind, has))).collect()
}
