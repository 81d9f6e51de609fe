//! How much memory tables and their rows take.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_schema::DataType;
use geoferry_data::{Result, Table};

use crate::take_rows;

/// For the structs around an array's buffers, which outweigh a few rows.
const BYTES_AN_ARRAY: usize = 128;

fn arrays(table: &Table) -> impl Iterator<Item = &dyn Array> {
    let columns = table.columns().iter().map(|column| &*column.values);
    columns.chain(table.geometry().map(|wkb| wkb as &dyn Array))
}

/// The memory that holding the table keeps in use. For a slice, that is all of what it was cut from.
pub fn size_of_table(table: &Table) -> usize {
    let (mut pending, mut allocations) = (Vec::from_iter(arrays(table).map(Array::to_data)), Vec::new());
    let mut bytes = size_of::<u64>() * table.rows();
    while let Some(data) = pending.pop() {
        let buffers = data.buffers().iter().chain(data.nulls().map(|nulls| nulls.buffer()));
        allocations.extend(buffers.map(|buffer| (buffer.data_ptr(), buffer.capacity())));
        pending.extend_from_slice(data.child_data());
        bytes += BYTES_AN_ARRAY;
    }
    // All the columns of a table that was read back from a file are in one allocation.
    allocations.sort_unstable();
    allocations.dedup();
    bytes + allocations.iter().map(|(_, capacity)| capacity).sum::<usize>()
}

/// The bytes that a copy of each row would take.
pub fn row_sizes(table: &Table) -> Vec<u32> {
    let mut sizes = vec![size_of::<u64>() as u32; table.rows()];
    arrays(table).for_each(|array| add_sizes(array, &mut sizes));
    sizes
}

fn add_sizes(array: &dyn Array, sizes: &mut [u32]) {
    fn add_spans(offsets: &[i32], sizes: &mut [u32], size_of_span: impl Fn(usize, usize) -> u32) {
        for (size, ends) in sizes.iter_mut().zip(offsets.windows(2)) {
            let (start, end) = ((ends[0] - offsets[0]) as usize, (ends[1] - offsets[0]) as usize);
            *size = size.saturating_add(size_of_span(start, end)).saturating_add(size_of::<i32>() as u32);
        }
    }
    let length = |start, end| (end - start) as u32;
    match array.data_type() {
        DataType::Utf8 => add_spans(array.as_string::<i32>().value_offsets(), sizes, length),
        DataType::Binary => add_spans(array.as_binary::<i32>().value_offsets(), sizes, length),
        DataType::Struct(_) => array.as_struct().columns().iter().for_each(|member| add_sizes(member, sizes)),
        DataType::List(_) => {
            let (list, offsets) = (array.as_list::<i32>(), array.as_list::<i32>().value_offsets());
            let mut items = vec![0; (offsets[sizes.len()] - offsets[0]) as usize];
            add_sizes(&list.values().slice(offsets[0] as usize, items.len()), &mut items);
            add_spans(offsets, sizes, |start, end| items[start..end].iter().copied().fold(0, u32::saturating_add));
        }
        other => {
            let width = other.primitive_width().unwrap_or(1) as u32;
            sizes.iter_mut().for_each(|size| *size = size.saturating_add(width));
        }
    }
}

pub(crate) fn total(sizes: &[u32]) -> usize {
    sizes.iter().map(|size| *size as usize).sum()
}

/// A copy, if the table keeps far more memory in use than its rows need. `sizes` are its [`row_sizes`].
pub(crate) fn compacted(table: Table, sizes: &[u32]) -> Result<Table> {
    let needed = total(sizes) + BYTES_AN_ARRAY * (table.columns().len() + 1);
    if size_of_table(&table) > needed * 3 { take_rows(&table, 0..table.rows()) } else { Ok(table) }
}
