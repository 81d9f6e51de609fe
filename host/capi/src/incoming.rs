//! A caller's Arrow stream as tables.

mod ffi;
mod schema;
mod spelling;

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::types::{BinaryType, ByteArrayType, LargeBinaryType, LargeUtf8Type, Utf8Type};
use arrow_array::{
    Array, ArrayRef, GenericByteArray, RecordBatch, RecordBatchOptions, StructArray, UInt32Array, new_empty_array,
};
use arrow_buffer::{ArrowNativeType, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, SchemaRef};
use geoferry_data::{Error, ErrorKind, Result, Table};
use geoferry_formats::{RowOrigin, table_of};

use self::ffi::Producer;
use self::spelling::Spelling;

/// What messages call the file.
const SOURCE: &str = "<stream>";
const TABLE_BYTES: usize = 4 << 20;
const FEWEST_ROWS: usize = 256;
const MOST_ROWS: usize = 1 << 15;

/// Gives at least one table. A whole data frame often comes as one batch, which is cut up for the pool to share.
pub struct Incoming {
    stream: Producer,
    layer: String,
    schema: SchemaRef,
    /// For each column that is geometry, how the stream spells it.
    spellings: Vec<Option<Spelling>>,
    /// The rows of the current batch that are still to come, and how many of them make a table.
    rest: Option<(StructArray, usize)>,
    rows_before: u64,
    has_ended: bool,
}

impl Incoming {
    /// `geometry` is the user's choice of column.
    pub fn open(
        stream: FFI_ArrowArrayStream,
        layer: String,
        geometry: Option<&str>,
        warn: impl Fn(&str),
    ) -> Result<Self> {
        let stream = Producer::new(stream).map_err(|error| error.in_file(SOURCE))?;
        let (schema, spellings) =
            schema::for_layer(&stream.field, &layer, geometry, warn).map_err(|error| error.in_file(SOURCE))?;
        Ok(Self { stream, layer, schema: schema.into(), spellings, rest: None, rows_before: 0, has_ended: false })
    }

    fn read(&mut self) -> Result<Option<Table>> {
        while !self.has_ended {
            if let Some((rest, step)) = self.rest.take().filter(|(rest, _)| !rest.is_empty()) {
                let rows = step.min(rest.len());
                self.rest = Some((rest.slice(rows, rest.len() - rows), step));
                return self.table(&rest.slice(0, rows)).map(Some);
            }
            match self.stream.next_array().map_err(|error| error.in_file(SOURCE))? {
                Some(batch) => self.rest = Some((batch.as_struct().clone(), rows_in_a_table(&batch))),
                None if self.rows_before > 0 => self.has_ended = true,
                None => {
                    self.has_ended = true;
                    return self.table(new_empty_array(self.stream.field.data_type()).as_struct()).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn table(&mut self, rows: &StructArray) -> Result<Table> {
        let origin = RowOrigin::new(SOURCE.into(), &self.layer, self.rows_before, false);
        if let Some(row) = rows.nulls().and_then(|nulls| nulls.iter().position(|is_valid| !is_valid)) {
            return Err(origin.place(Error::data("the row itself is null"), Some(row)));
        }
        let table = self.standardised(rows).map_err(|error| origin.place(blaming_the_data(error), None))?;
        self.rows_before += rows.len() as u64;
        Ok(table.with_origin(Some(Arc::new(origin))))
    }

    fn standardised(&self, rows: &StructArray) -> Result<Table> {
        let prepared = |column: &ArrayRef, spelling: Option<Spelling>| match spelling {
            Some(native @ Spelling::Native(_)) => native.to_wkb(column.clone(), self.rows_before),
            Some(spelling) => spelling.to_wkb(trimmed(column)?, self.rows_before),
            None => Ok(trimmed(column)?),
        };
        let columns = self.schema.fields().iter().zip(rows.columns()).zip(&self.spellings);
        let columns = columns.map(|((field, column), spelling)| {
            prepared(column, *spelling).map_err(|error| error.in_column(field.name()))
        });
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        table_of(&RecordBatch::try_new_with_options(self.schema.clone(), columns.collect::<Result<_>>()?, &options)?)
    }
}

impl Iterator for Incoming {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

fn rows_in_a_table(batch: &ArrayRef) -> usize {
    let bytes_in_a_row = batch.to_data().get_slice_memory_size().unwrap_or(0) / batch.len().max(1);
    (TABLE_BYTES / bytes_in_a_row.max(1)).clamp(FEWEST_ROWS, MOST_ROWS)
}

/// A slice still holds the values of its whole batch, which casts and steps would work through for every table.
fn trimmed(column: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    match column.data_type() {
        DataType::Utf8 => trimmed_bytes::<Utf8Type>(column),
        DataType::LargeUtf8 => trimmed_bytes::<LargeUtf8Type>(column),
        DataType::Binary => trimmed_bytes::<BinaryType>(column),
        DataType::LargeBinary => trimmed_bytes::<LargeBinaryType>(column),
        DataType::Dictionary(..) => {
            let dictionary = column.as_any_dictionary();
            arrow_select::take::take(dictionary.values(), dictionary.keys(), None)
        }
        nested if nested.is_nested() => {
            arrow_select::take::take(column, &UInt32Array::from_iter_values(0..column.len() as u32), None)
        }
        _ => Ok(column.clone()),
    }
}

/// Shares the bytes, and checks that text is UTF-8.
fn trimmed_bytes<T: ByteArrayType>(column: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let (offsets, values, nulls) = column.as_bytes::<T>().clone().into_parts();
    let (start, end) = (offsets.first(), offsets.last());
    let values = values.slice_with_length(start.as_usize(), (end - start).as_usize());
    Ok(Arc::new(GenericByteArray::<T>::try_new(OffsetBuffer::from_lengths(offsets.lengths()), values, nulls)?))
}

/// The checks are those that plugins' tables get, where a fault is the program's.
fn blaming_the_data(error: Error) -> Error {
    if error.kind() != ErrorKind::Bug {
        return error;
    }
    let mut blamed = Error::data(error.message());
    *blamed.position_mut() = error.position().clone();
    blamed
}
