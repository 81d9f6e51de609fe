//! Fills a column value by value.

mod store;

use std::ops::RangeInclusive;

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

    /// Adds several. If one does not fit, those before it stay.
    #[inline(always)]
    pub fn push_reals(&mut self, reals: &[f64]) -> Result<(), Mismatch> {
        match &mut self.store {
            Store::Real64(values) => values.extend_from_slice(reals),
            Store::Integer { values, range, .. } if are_small_integers_in(reals, range) => {
                values.extend(reals.iter().map(|real| nearest_small_integer(*real)));
            }
            _ => return reals.iter().try_for_each(|real| self.push(&Value::Real(*real))),
        }
        self.nulls.append_n_non_nulls(reals.len());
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

    /// As [`ColumnBuilder::push_utf8`] of the first `length` bytes. It is quicker where more bytes follow a short text.
    #[inline(always)]
    pub fn push_utf8_prefix(&mut self, text: &[u8], length: usize) -> Result<(), Mismatch> {
        let (Store::Text(texts), Some(block), ..=32) = (&mut self.store, text.first_chunk::<32>(), length) else {
            return self.push_utf8(&text[..length]);
        };
        texts.push_with(|out| {
            out.extend_from_slice(block);
            out.truncate(out.len() - block.len() + length);
        });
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

/// Added to a real below 2^51, this leaves the nearest integer in the low bits. Unlike `as`, that can be vectorised.
const SHIFT: f64 = (3_u64 << 51) as f64;

#[inline(always)]
fn nearest_small_integer(real: f64) -> i64 {
    ((real + SHIFT).to_bits() as i64).wrapping_sub(SHIFT.to_bits() as i64)
}

#[inline(always)]
fn are_small_integers_in(reals: &[f64], range: &RangeInclusive<i64>) -> bool {
    let (least, greatest) = ((*range.start() as f64).max(-1e15), (*range.end() as f64).min(1e15));
    let fits = |real: f64| ((real + SHIFT - SHIFT).to_bits() == real.to_bits()) & (least <= real) & (real <= greatest);
    reals.iter().fold(true, |all, real| all & fits(*real))
}

#[cfg(test)]
#[test]
fn several_reals_are_taken_as_each_alone_would_be() {
    use arrow_schema::DataType;

    let reals = [0.0, -0.0, 1.0, -128.0, 255.0, 0.5, 2e9, 3e9, -1e15, 4e15 + 1.0, 1e19, f64::NAN, f64::INFINITY];
    for data_type in [DataType::Int8, DataType::UInt8, DataType::Int32, DataType::Int64, DataType::Utf8] {
        for real in reals {
            let [mut together, mut alone] =
                [(); 2].map(|()| ColumnBuilder::new(&Attribute::new("n", data_type.clone()), 0).unwrap());
            assert_eq!(together.push_reals(&[7.0, real]), alone.push_real(7.0).and(alone.push_real(real)));
            assert_eq!(&together.finish().unwrap().values, &alone.finish().unwrap().values, "{real} as {data_type}");
        }
    }
}
