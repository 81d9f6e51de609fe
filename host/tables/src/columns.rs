//! Changes which columns a table has. The others are shared, not copied.

use std::sync::Arc;

use arrow_array::{Array, BinaryArray};
use geoferry_data::{Attribute, Column, GeometryField, Layer, Result, Table};
use geoferry_expr::{AttributePath, Values};

/// Replaces the column of that name where it stands, or else adds it at the end.
pub fn with_column(table: &Table, attribute: Attribute, column: Column) -> Result<Table> {
    let (mut layer, mut columns) = (Layer::clone(table.layer()), table.columns().to_vec());
    match layer.index_of(&attribute.name) {
        Some(index) => (layer.attributes[index], columns[index]) = (attribute, column),
        None => {
            layer.attributes.push(attribute);
            columns.push(column);
        }
    }
    table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
}

pub fn keep_columns(table: &Table, stays: impl Fn(&Attribute) -> bool) -> Result<Table> {
    let mut layer = Layer::clone(table.layer());
    let kept = table.layer().attributes.iter().zip(table.columns()).filter(|(attribute, _)| stays(attribute));
    let columns;
    (layer.attributes, columns) = kept.map(|(attribute, column)| (attribute.clone(), column.clone())).unzip();
    table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
}

/// `None` takes the geometry away.
pub fn with_geometry(table: &Table, geometry: Option<(GeometryField, BinaryArray)>) -> Result<Table> {
    let (mut layer, wkb) = (Layer::clone(table.layer()), geometry.as_ref().map(|(_, wkb)| wkb.clone()));
    layer.geometry = geometry.map(|(field, _)| field);
    table.reshaped(Arc::new(layer), table.columns().to_vec(), wkb)
}

pub fn with_feature_type(table: &Table, name: &str) -> Result<Table> {
    let mut layer = Layer::clone(table.layer());
    name.clone_into(&mut layer.name);
    table.described_as(Arc::new(layer))
}

/// A key that merely counts the rows is no data of the user's.
pub fn is_row_counter(attribute: &Attribute) -> bool {
    attribute.key.as_ref().is_some_and(|key| key.implicit)
}

/// The table with its keys as plain attributes, for rows that are no longer in their order or may be repeated.
pub fn without_keys(table: Table) -> Result<Table> {
    if table.layer().attributes.iter().all(|attribute| attribute.key.is_none() || is_row_counter(attribute)) {
        return Ok(table);
    }
    let mut layer = Layer::clone(table.layer());
    layer.attributes.iter_mut().filter(|own| !is_row_counter(own)).for_each(|attribute| attribute.key = None);
    table.described_as(Arc::new(layer))
}

/// The table with a column for each path, also for those that name a part of a list or the feature type.
pub fn with_columns_for(table: &Table, paths: &[AttributePath]) -> Result<Table> {
    paths.iter().try_fold(table.clone(), |with, path| {
        let Values { mut attribute, column } = path.get(table)?;
        attribute.key = None;
        if path.exists_in(table.layer()) { with_column(&with, attribute, column) } else { Ok(with) }
    })
}

/// Sets a column to these values.
pub fn with_array(table: &Table, name: &str, values: impl Array + 'static) -> Result<Table> {
    with_column(table, Attribute::new(name, values.data_type().clone()), Column::new(Arc::new(values)))
}
