//! Fills a column value by value.

mod store;

use arrow_array::Int16Array;
use arrow_buffer::{BooleanBuffer, NullBufferBuilder};

use self::store::Store;
use crate::{Attribute, Column, Date, Encoding, Error, Result, Value};

/// A value that the column's type cannot hold unchanged. Nothing was added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the value does not fit the column's type")]
pub struct Mismatch;

impl From<Mismatch> for Error {
    fn from(mismatch: Mismatch) -> Self {
        Self::data(mismatch)
    }
}

/// Builds the column of one attribute.
///
/// Each `push` converts the value if that changes nothing: an integer fits a real column if it is exact there, and
/// anything fits text and JSON. The typed methods are quicker ways to say the same as [`ColumnBuilder::push`].
///
/// ```
/// use arrow_schema::DataType;
/// use geoferry_data::{Attribute, Cells, ColumnBuilder, Mismatch, Value};
///
/// let height = Attribute::new("height", DataType::Float64);
/// let mut builder = ColumnBuilder::new(&height, 2)?;
/// builder.push_integer(3)?;
/// builder.push_missing();
/// assert_eq!(builder.push_text("tall"), Err(Mismatch));
///
/// let column = builder.finish()?;
/// let cells = Cells::new(&height, &column)?;
/// assert_eq!([cells.get(0), cells.get(1)], [Value::Real(3.0), Value::Missing]);
/// # Ok::<(), geoferry_data::Error>(())
/// ```
pub struct ColumnBuilder {
    store: Store,
    nulls: NullBufferBuilder,
    missing_rows: Vec<usize>,
}

impl ColumnBuilder {
    /// `capacity` is the number of rows to make room for.
    pub fn new(attribute: &Attribute, capacity: usize) -> Result<Self> {
        let store = Store::new(&attribute.data_type, &attribute.encoding, capacity);
        let store = store.map_err(|error| error.in_column(&attribute.name))?;
        Ok(Self { store, nulls: NullBufferBuilder::new(capacity), missing_rows: Vec::new() })
    }

    /// A builder for each of the attributes.
    pub fn for_all(attributes: &[Attribute], capacity: usize) -> Result<Vec<Self>> {
        attributes.iter().map(|attribute| Self::new(attribute, capacity)).collect()
    }

    fn nested(data_type: &arrow_schema::DataType) -> Result<Self> {
        let store = Store::new(data_type, &Encoding::Plain, 0)?;
        Ok(Self { store, nulls: NullBufferBuilder::new(0), missing_rows: Vec::new() })
    }

    /// The number of rows so far.
    #[inline]
    pub fn rows(&self) -> usize {
        self.nulls.len()
    }

    #[inline]
    pub fn push_null(&mut self) {
        self.store.push_placeholder();
        self.nulls.append_null();
    }

    #[inline]
    pub fn push_missing(&mut self) {
        self.missing_rows.push(self.rows());
        self.push_null();
    }

    #[inline(always)]
    pub fn push_integer(&mut self, integer: i64) -> Result<(), Mismatch> {
        match &mut self.store {
            Store::Integer { values, range, .. } if range.contains(&integer) => values.push(integer),
            _ => return self.push(&Value::Integer(integer)),
        }
        self.nulls.append_non_null();
        Ok(())
    }

    #[inline(always)]
    pub fn push_real(&mut self, real: f64) -> Result<(), Mismatch> {
        let Store::Real64(values) = &mut self.store else { return self.push(&Value::Real(real)) };
        values.push(real);
        self.nulls.append_non_null();
        Ok(())
    }

    #[inline(always)]
    pub fn push_date(&mut self, date: Date) -> Result<(), Mismatch> {
        let Store::Date(days) = &mut self.store else { return self.push(&Value::Date(date)) };
        days.push(date.0);
        self.nulls.append_non_null();
        Ok(())
    }

    #[inline(always)]
    pub fn push_text(&mut self, text: &str) -> Result<(), Mismatch> {
        let Store::Text(texts) = &mut self.store else { return self.push(&Value::Text(text.into())) };
        texts.push_with(|out| out.extend_from_slice(text.as_bytes()));
        self.nulls.append_non_null();
        Ok(())
    }

    /// Adds text to a text column, and leaves it to [`ColumnBuilder::finish`] to fail if it is not UTF-8. One check of
    /// the whole column is much quicker than one of each value.
    #[inline]
    pub fn push_utf8(&mut self, text: &[u8]) -> Result<(), Mismatch> {
        let Store::Text(texts) = &mut self.store else { return Err(Mismatch) };
        texts.push_with(|out| out.extend_from_slice(text));
        self.nulls.append_non_null();
        Ok(())
    }

    /// Adds any value. A [`Value::Json`] goes into a JSON column as it is, so it must be valid JSON.
    pub fn push(&mut self, value: &Value<'_>) -> Result<(), Mismatch> {
        match value {
            Value::Missing => self.push_missing(),
            Value::Null => self.push_null(),
            _ => {
                self.store.push(value)?;
                self.nulls.append_non_null();
            }
        }
        Ok(())
    }

    /// Takes back the rows after the first `rows`.
    pub fn truncate(&mut self, rows: usize) {
        self.store.truncate(rows);
        self.nulls.truncate(rows);
        self.missing_rows.truncate(self.missing_rows.partition_point(|row| *row < rows));
    }

    /// Fails if the column holds more than 2 GiB.
    pub fn finish(mut self) -> Result<Column> {
        let rows = self.rows();
        let missing = (!self.missing_rows.is_empty()).then(|| {
            let mut missing_rows = self.missing_rows.iter().peekable();
            BooleanBuffer::collect_bool(rows, |row| missing_rows.next_if_eq(&&row).is_some())
        });
        let utc_offsets = self.store.take_utc_offsets().map(Int16Array::from);
        Ok(Column { values: self.store.finish(rows, self.nulls.finish())?, missing, utc_offsets })
    }

    /// Finishes each of the builders.
    pub fn finish_all(builders: Vec<Self>) -> Result<Vec<Column>> {
        builders.into_iter().map(Self::finish).collect()
    }
}
