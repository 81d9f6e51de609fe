//! Fits a layer to a table that is there already.

use std::sync::Arc;

use geoferry_plugin::geometry::Kind;
use geoferry_plugin::{Context, CrsForm, Error, Layer, Result};
use rusqlite::Connection;

use super::plan::{self, GeometryPlan, KeyPlan, OnClash, Plan};
use super::rules::Rules;
use crate::column_type::ColumnType;
use crate::crs;
use crate::geometry_class::GeometryClass;
use crate::sqlite::{Queries, quoted};

/// Whether the file has a layer of this name. It fails if the name belongs to something else, which must not be touched.
pub fn has_layer(connection: &Connection, name: &str) -> Result<bool> {
    if !connection.has_table(name)? {
        return Ok(false);
    }
    let sql = "SELECT lower(data_type) FROM gpkg_contents WHERE table_name = ? COLLATE NOCASE";
    match connection.first(sql, [name], |row| row.get::<_, String>(0))?.as_deref() {
        Some("features" | "attributes" | "aspatial") => Ok(true),
        _ => Err(Error::data("the GeoPackage has a table of this name that is not a layer of features or attributes")),
    }
}

/// Its extent is then measured again.
pub fn empty(connection: &Connection, name: &str) -> Result<()> {
    connection.run(&format!("DELETE FROM {}", quoted(name)), [])?;
    if connection.geometry_column(name)?.is_some() {
        let sql = "UPDATE gpkg_contents SET min_x = NULL WHERE table_name = ? COLLATE NOCASE";
        connection.run(sql, [name])?;
    }
    Ok(())
}

pub fn plan(
    connection: &Connection,
    name: &str,
    layer: &Arc<Layer>,
    matched_by: Vec<usize>,
    context: &Context,
) -> Result<Plan> {
    if connection.kind_of(name)?.as_deref() == Some("view") {
        return Err(Error::unsupported("rows cannot be appended to a view, or changed in one"));
    }
    let sql = "SELECT table_name FROM gpkg_contents WHERE table_name = ? COLLATE NOCASE";
    let listed = if crate::is_plain(context) { None } else { connection.first(sql, [name], |row| row.get(0))? };
    let table = listed.unwrap_or_else(|| name.to_owned());
    let geometry = geometry(connection, &table, layer, context)?;
    let mut declared = connection.columns(&table)?;
    let stored_geometry = connection.geometry_column(&table)?.map(|geometry| geometry.name);
    declared.retain(|column| stored_geometry.as_ref().is_none_or(|name| !column.name.eq_ignore_ascii_case(name)));
    let key_name = declared.iter().find(|column| column.is_rowid).map_or("_rowid_", |column| &column.name);
    let mut key = KeyPlan { name: key_name.into(), attribute: None, on_clash: OnClash::RenumberAndWarn };
    let is_data_here = |index: &usize| {
        let name = &layer.attributes[*index].name;
        declared.iter().any(|column| !column.is_rowid && column.name.eq_ignore_ascii_case(name))
    };
    let own_key = plan::own_key(layer).filter(|index| !is_data_here(index));
    key.attribute = own_key.filter(|_| !plan::has_counting_key(layer));
    if own_key.is_some_and(|index| matched_by.contains(&index)) {
        (key.attribute, key.on_clash) = (own_key, OnClash::Fail);
    }

    let (mut columns, mut absent) = (Vec::new(), Vec::new());
    for mut column in plan::columns(layer, own_key, context) {
        let is_whole = key.attribute.is_none() && column.column_type.integers().is_some();
        let may_give_keys = is_whole || (matched_by.contains(&column.attribute) && key.on_clash != OnClash::Fail);
        let exact = declared.iter().find(|declared| declared.name == column.name);
        match exact.or_else(|| declared.iter().find(|other| other.name.to_lowercase() == column.name.to_lowercase())) {
            Some(target) if !target.is_rowid => {
                column.name.clone_from(&target.name);
                (column.column_type, column.width) = (ColumnType::parse(&target.declaration).0, None);
                if column.column_type == ColumnType::Text {
                    let is_key = matched_by.contains(&column.attribute);
                    context.check_text_target(&layer.attributes[column.attribute], is_key)?;
                }
                columns.push(column);
            }
            Some(_) if may_give_keys => {
                (key.attribute, key.on_clash) = (Some(column.attribute), OnClash::Fail);
            }
            _ => absent.push(format!("\"{}\"", column.name)),
        }
    }
    if !absent.is_empty() {
        let (noun, names) = (if absent.len() == 1 { "column" } else { "columns" }, absent.join(", "));
        return Err(Error::data(format!("the table lacks the {noun} {names}; use --select, or --mode replace")));
    }
    let rules = Rules::of(connection, &table)?;
    Ok(Plan {
        layer: layer.clone(),
        table,
        is_new: false,
        wants_index: false,
        key,
        geometry,
        columns,
        stored_geometry,
        matched_by,
        rules,
    })
}

fn geometry(connection: &Connection, table: &str, layer: &Layer, context: &Context) -> Result<Option<GeometryPlan>> {
    let Some(field) = &layer.geometry else { return Ok(None) };
    let Some(column) = connection.geometry_column(table)? else {
        return Err(Error::data("the table has no geometry column; use --mode replace"));
    };
    let name_of = |crs: &str| match context.crs_code(crs) {
        Ok(Some((authority, code))) => format!("{authority}:{code}"),
        _ => context.crs_text(crs, CrsForm::Name).unwrap_or_default(),
    };
    match (field.crs.as_deref(), crs::of(connection, column.srs_id, context)?.as_deref()) {
        (Some(ours), Some(theirs)) if !context.crs_equal(ours, theirs) => {
            let codes = [ours, theirs].map(|crs| context.crs_code(crs).ok().flatten());
            if codes[0].is_none() || codes[0] != codes[1] {
                let (ours, theirs) = (name_of(ours), name_of(theirs));
                return Err(Error::data(format!(
                    "the table is in {theirs} but the new rows are in {ours}; use --to-crs"
                )));
            }
        }
        (None, Some(theirs)) => {
            context.warn(&format!("rows of unknown CRS are appended to \"{table}\", which is in {}", name_of(theirs)));
        }
        (Some(ours), None) => {
            context.warn(&format!("rows in {} are appended to \"{table}\", whose CRS is unknown", name_of(ours)));
        }
        _ => {}
    }
    let promoted_to = match column.class {
        GeometryClass::Of(kind) if kind == kind.multi() && kind != Kind::GeometryCollection => Some(kind),
        _ => None,
    };
    Ok(Some(GeometryPlan { name: column.name, srs_id: column.srs_id, class: column.class, promoted_to }))
}
