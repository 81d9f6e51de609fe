//! Makes one table of rows of several.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BinaryArray};
use arrow_buffer::BooleanBuffer;
use arrow_select::interleave::interleave;
use geoferry_data::{Column, Layer, Result, Table};
use geoferry_formats::RowOrigin;

/// Each of `rows` is an index in `tables`, which are of one layer and at least one, and a row of that table.
pub fn gather(tables: &[Table], rows: &[(usize, usize)]) -> Result<Table> {
    let column =
        |index: usize| gather_column(&Vec::from_iter(tables.iter().map(|table| &table.columns()[index])), rows);
    let layer = tables[0].layer();
    let columns = (0..layer.attributes.len()).map(column).collect::<Result<_>>()?;
    let geometry = picked(tables.iter().map(|table| Some(table.geometry()? as &dyn Array)).collect(), rows)?;
    let table = Table::new(layer.clone(), rows.len(), columns, geometry.map(|wkb| wkb.as_binary().clone()))?;
    let is_traceable = tables.iter().any(|table| table.origin().is_some());
    Ok(table.with_origin(is_traceable.then(|| RowOrigin::gathered(tables, rows))))
}

pub(crate) fn gather_column(parts: &[&Column], rows: &[(usize, usize)]) -> Result<Column> {
    let mut column = Column::new(interleave(&Vec::from_iter(parts.iter().map(|part| &*part.values)), rows)?);
    let is_missing = |at: usize| parts[rows[at].0].missing.as_ref().is_some_and(|missing| missing.value(rows[at].1));
    if parts.iter().any(|part| part.missing.is_some()) {
        column.missing = Some(BooleanBuffer::collect_bool(rows.len(), is_missing));
    }
    let offsets = picked(parts.iter().map(|part| Some(part.utc_offsets.as_ref()? as &dyn Array)).collect(), rows)?;
    column.utc_offsets = offsets.map(|offsets| offsets.as_primitive().clone());
    Ok(column)
}

fn picked(arrays: Option<Vec<&dyn Array>>, rows: &[(usize, usize)]) -> Result<Option<ArrayRef>> {
    Ok(arrays.map(|arrays| interleave(&arrays, rows)).transpose()?)
}

/// All the rows of tables that are of one layer and at least one.
pub fn concatenated(tables: &[Table]) -> Result<Table> {
    if let [table] = tables {
        return Ok(table.clone());
    }
    let rows = tables.iter().enumerate().flat_map(|(index, table)| (0..table.rows()).map(move |row| (index, row)));
    gather(tables, &Vec::from_iter(rows))
}

/// One row in which everything is missing.
pub fn blank_row(layer: &Arc<Layer>) -> Result<Table> {
    let columns = layer.attributes.iter().map(|attribute| Column::all_missing(attribute, 1)).collect();
    Table::new(layer.clone(), 1, columns, layer.geometry.as_ref().map(|_| BinaryArray::new_null(1)))
}
