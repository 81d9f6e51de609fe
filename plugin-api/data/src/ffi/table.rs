//! Record batches, over the Arrow C Data Interface.

use std::mem::{replace, transmute};
use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::{Array, BinaryArray, RecordBatch, RecordBatchOptions, StructArray};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Schema};
use geoferry_abi::{ArrowArray, ArrowSchema, GfTable};

use super::as_texts;
use super::structure::{check_array, check_schema};
use crate::{Error, Result};

/// Whether imported arrays are checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// They come from the host, which has checked them.
    Checked,
    /// They come from a plugin.
    Unchecked,
}

/// The `count` items at `items`; none for NULL.
///
/// # Safety
/// `items` is NULL or points to `count` items that stay unchanged for `'a`.
pub unsafe fn slice_from_c<'a, T>(items: *const T, count: usize) -> &'a [T] {
    // SAFETY: it is not NULL, and the caller vouches for the rest.
    if items.is_null() || count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } }
}

/// Whoever ends up with the result must release it.
pub fn schema_to_c(schema: &Schema) -> Result<ArrowSchema> {
    // SAFETY: both types are the struct of the Arrow C Data Interface; the duty to release moves with the bits.
    Ok(unsafe { transmute::<FFI_ArrowSchema, ArrowSchema>(FFI_ArrowSchema::try_from(schema)?) })
}

/// Whoever ends up with the result must release it.
pub fn batch_to_c(batch: RecordBatch) -> Result<GfTable> {
    let schema = schema_to_c(batch.schema_ref())?;
    let array = FFI_ArrowArray::new(&StructArray::from(batch).into_data());
    // SAFETY: both types are the struct of the Arrow C Data Interface; the duty to release moves with the bits.
    Ok(GfTable { schema, array: unsafe { transmute::<FFI_ArrowArray, ArrowArray>(array) }, origin: std::ptr::null() })
}

/// Releases what is still in the table.
///
/// # Safety
/// Its schema and array are each released or valid under the Arrow C Data Interface.
pub unsafe fn release_table(table: &mut GfTable) {
    let GfTable { schema, array, .. } = replace(table, GfTable::released());
    // SAFETY: the types have the same layout, and dropping calls `release` where it is set.
    drop(unsafe {
        (transmute::<ArrowSchema, FFI_ArrowSchema>(schema), transmute::<ArrowArray, FFI_ArrowArray>(array))
    });
}

/// Moves the schema out.
///
/// # Safety
/// It is released or valid under the Arrow C Data Interface.
pub unsafe fn schema_from_c(schema: &mut ArrowSchema) -> Result<Schema> {
    if schema.release.is_none() || schema.format.is_null() {
        return Err(Error::bug("the Arrow schema was not filled in"));
    }
    // SAFETY: the caller vouches for the pointers.
    let checked = unsafe { check_schema(schema, 0) };
    // SAFETY: the types have the same layout, and the source is left marked as released.
    let schema = unsafe { transmute::<ArrowSchema, FFI_ArrowSchema>(replace(schema, ArrowSchema::released())) };
    checked.and_then(|()| Ok(Schema::try_from(&schema)?))
}

/// Moves the table's schema and array out.
///
/// # Safety
/// Each is released, or its pointers lead to as much memory as its lengths and offsets say. With [`Trust::Checked`] the
/// contents are valid too.
pub unsafe fn batch_from_c(table: &mut GfTable, trust: Trust) -> Result<RecordBatch> {
    // SAFETY: the caller vouches for the schema.
    let schema = unsafe { schema_from_c(&mut table.schema) }.and_then(|schema| {
        table.array.release.ok_or_else(|| Error::bug("the Arrow array was not filled in"))?;
        // SAFETY: it is not released, so the caller vouches for its pointers.
        unsafe { check_array(&table.array, &DataType::Struct(schema.fields().clone())) }.map(|()| schema)
    });
    // SAFETY: the types have the same layout, and the source is left marked as released.
    let array = unsafe { transmute::<ArrowArray, FFI_ArrowArray>(replace(&mut table.array, ArrowArray::released())) };
    let schema = schema?;
    // SAFETY: the caller vouches for the buffers' sizes, and their contents are checked below before any use.
    let mut data = unsafe { from_ffi_and_data_type(array, DataType::Struct(schema.fields().clone())) }?;
    data.align_buffers();
    if trust == Trust::Unchecked {
        for (field, column) in schema.fields().iter().zip(data.child_data()) {
            check_column(column).map_err(|error| Error::bug(error).in_column(field.name()))?;
        }
        data.validate_data()?;
        if data.null_count() > 0 {
            return Err(Error::bug("a table's rows cannot themselves be null"));
        }
    }
    let rows = StructArray::from(data);
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    Ok(RecordBatch::try_new_with_options(Arc::new(schema), rows.into_parts().1, &options)?)
}

/// Arrow's own check has the last word, and words the error.
fn check_column(column: &ArrayData) -> Result<(), ArrowError> {
    let as_bytes = || column.clone().into_builder().data_type(DataType::Binary).build().ok().map(BinaryArray::from);
    let is_sound_text = *column.data_type() == DataType::Utf8 && as_bytes().and_then(as_texts).is_some();
    if is_sound_text { Ok(()) } else { column.validate_full() }
}
