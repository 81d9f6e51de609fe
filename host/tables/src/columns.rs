//! Changes which columns a table has. The others are shared, not copied.

use std::sync::Arc;

use arrow_array::BinaryArray;
use geoferry_data::{Attribute, Column, GeometryField, Layer, Result, Table};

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
