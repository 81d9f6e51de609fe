//! What FME does around a plugin beyond the protocol. Formats in Python were written for FME, and count on it.

use std::sync::Arc;

use arrow_schema::DataType;
use geoferry_catalogue::Format;
use geoferry_data::{
    Attribute, Cells, Column, ColumnBuilder, Encoding, Error, Feature, Layer, Mixed, Result, Table, TypeGuess, Value,
};
use geoferry_geometry::GeometryType;

use crate::fit::{described, exactly_as};
use crate::fme_geometry_of;
use crate::services::Services;

pub fn apply_to(format: &Format) -> bool {
    format.python_module.is_some()
}

/// Whether the attribute only says what kind the geometry is.
pub(crate) fn is_geometry_mark(name: &str, format: &Format) -> bool {
    apply_to(format)
        && (["fme_type", "fme_geometry"].contains(&name)
            || format.metafile.geometry_type_field.as_deref() == Some(name))
}

/// Gives a writer's feature the format's own name for its geometry.
#[inline]
pub(crate) fn mark_geometry(feature: &mut Feature, format: &Format) {
    let Some(field) = format.metafile.geometry_type_field.as_ref().filter(|_| apply_to(format)) else { return };
    let found = feature.wkb.as_deref().and_then(|wkb| GeometryType::of(wkb).ok());
    let fme = found.map_or("fme_no_geom", |found| fme_geometry_of(found.kind));
    let map = &format.metafile.geometry_map;
    let native = map.from_fme(fme).or_else(|| map.from_fme(&fme.replace("fme_polygon", "fme_area")));
    if let (Some(native), Value::Missing) = (native, feature.get(field)) {
        feature.set(field, native);
    }
}

/// A DEF line with the metafile's options that it lacks. They stand before the attributes, where writers count them off.
pub(crate) fn with_options(line: &[String], format: &Format) -> Vec<String> {
    let (mut line, mut at) = (line.to_vec(), line.len().min(2));
    for (name, value) in format.metafile.def_line_options.iter().filter(|_| apply_to(format)) {
        if !line.iter().skip(2).step_by(2).any(|given| given == name) {
            line.splice(at..at, [name.clone(), value.clone()]);
            at += 2;
        }
    }
    line
}

/// What a value stands for in a column that is declared so. In FME a date is text, and any number may be.
pub fn meaning<'a>(value: &Value<'a>, declared: &Attribute) -> Option<Value<'a>> {
    match value {
        // Other text in a column of JSON is taken for a string, which is how a writer is given one.
        Value::Text(text) if declared.encoding == Encoding::Json && !text.starts_with(['[', '{']) => {
            Some(value.clone())
        }
        _ => exactly_as(value, declared),
    }
}

/// A reader's table without marks of geometry, and with each value of its declared type unless that would change it.
pub(crate) fn as_declared(table: Table, schemas: &[Layer], services: &Services) -> Result<Table> {
    let format = &services.dataset.format;
    if !apply_to(format) {
        return Ok(table);
    }
    let mut layer = Layer::clone(table.layer());
    let schema = schemas.iter().find(|schema| schema.name == layer.name);
    let mut columns = Vec::new();
    for (found, column) in std::mem::take(&mut layer.attributes).into_iter().zip(table.columns()) {
        let (attribute, column) =
            match schema.and_then(|schema| Some(&schema.attributes[schema.index_of(&found.name)?])) {
                None if is_geometry_mark(&found.name, format) => continue,
                Some(declared) if found != *declared || declared.encoding == Encoding::Json => {
                    converted(&Cells::new(&found, column)?, table.rows(), declared, services)?
                }
                _ => (found, column.clone()),
            };
        layer.attributes.push(attribute);
        columns.push(column);
    }
    table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
}

/// Each value is judged by itself, so that no result depends on where a table ends.
fn converted(cells: &Cells<'_>, rows: usize, declared: &Attribute, services: &Services) -> Result<(Attribute, Column)> {
    // FME's types do not say whether times have offsets or nanoseconds.
    let is_time = matches!(declared.data_type, DataType::Timestamp(..) | DataType::Time64(_));
    let (mut builder, mut values, mut misfits) = (ColumnBuilder::new(declared, rows)?, Vec::with_capacity(rows), 0);
    for given in (0..rows).map(|row| cells.get(row)) {
        let meant = meaning(&given, declared).filter(|meant| is_time || builder.push(meant).is_ok());
        misfits += u64::from(meant.is_none());
        values.push(meant.unwrap_or(given));
    }
    if misfits > 0 {
        let (name, kind) = (&declared.name, described(declared));
        services
            .warn(&format!("the reader declares \"{name}\" as {kind}, but gave other values, which are kept"), misfits);
    } else if !is_time {
        return Ok((declared.clone(), builder.finish()?));
    }
    let mut guess = TypeGuess::default();
    values.iter().for_each(|value| guess.observe(value));
    let attribute = if guess.is_blank() { declared.clone() } else { guess.attribute(&declared.name, Mixed::Text) };
    let mut builder = ColumnBuilder::new(&attribute, rows)?;
    for value in &values {
        builder.push(value).map_err(|_| Error::bug("a value does not fit its column").in_column(&declared.name))?;
    }
    Ok((attribute, builder.finish()?))
}
