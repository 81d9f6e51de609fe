//! Chooses rows of a table.

use arrow_array::cast::AsArray;
use arrow_array::{Array, BooleanArray};
use arrow_buffer::BooleanBuffer;
use arrow_select::filter::FilterBuilder;
use geoferry_data::{Column, Result, Table};
use geoferry_formats::RowOrigin;

use crate::gather;

/// These rows in this order. A row may be named several times.
pub fn take_rows(table: &Table, rows: impl IntoIterator<Item = usize>) -> Result<Table> {
    gather(std::slice::from_ref(table), &Vec::from_iter(rows.into_iter().map(|row| (0, row))))
}

/// The rows that are set in `keep`.
pub fn keep_rows(table: Table, keep: BooleanBuffer) -> Result<Table> {
    let rows = keep.count_set_bits();
    if rows == table.rows() {
        return Ok(table);
    }
    let origin = RowOrigin::keeping(&table, keep.set_indices());
    let predicate = FilterBuilder::new(&BooleanArray::new(keep, None)).optimize().build();
    let kept = |array: &dyn Array| predicate.filter(array);
    let column = |old: &Column| -> Result<Column> {
        let mut column = Column::new(kept(&old.values)?);
        if let Some(missing) = &old.missing {
            column.missing = Some(kept(&BooleanArray::new(missing.clone(), None))?.as_boolean().values().clone());
        }
        if let Some(offsets) = &old.utc_offsets {
            column.utc_offsets = Some(kept(offsets)?.as_primitive().clone());
        }
        Ok(column)
    };
    let columns = table.columns().iter().map(column).collect::<Result<_>>()?;
    let geometry = table.geometry().map(|geometry| kept(geometry)).transpose()?.map(|array| array.as_binary().clone());
    Ok(Table::new(table.layer().clone(), rows, columns, geometry)?.with_origin(origin))
}
