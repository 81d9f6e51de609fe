//! Reads a column value by value.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, BinaryArray, BooleanArray, Int16Array, StringArray};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{DataType, TimeUnit};

use crate::{Attribute, Column, Date, DateTime, Encoding, Error, Result, Time, Value};

const PREFETCHED_ROWS: usize = 256;
const CACHE_LINE: usize = 64;

/// A column with its type looked up once, so that [`Cells::get`] is cheap.
pub struct Cells<'a> {
    values: Values<'a>,
    nulls: Option<&'a NullBuffer>,
    missing: Option<&'a BooleanBuffer>,
}

enum Values<'a> {
    Boolean(&'a BooleanArray),
    Int8(&'a [i8]),
    Int16(&'a [i16]),
    Int32(&'a [i32]),
    Int64(&'a [i64]),
    UInt8(&'a [u8]),
    UInt16(&'a [u16]),
    UInt32(&'a [u32]),
    UInt64(&'a [u64]),
    Real32(&'a [f32]),
    Real64(&'a [f64]),
    Decimal(&'a [i128], i8),
    Text(&'a StringArray),
    Json(&'a StringArray),
    Bytes(&'a BinaryArray),
    Date(&'a [i32]),
    Time { ticks: &'a [i64], nanos_a_tick: i64 },
    DateTime { ticks: &'a [i64], ticks_a_second: i64, zone: Zone<'a> },
    List { offsets: &'a [i32], items: Box<Cells<'a>> },
    Record(Vec<(&'a str, Cells<'a>)>),
}

enum Zone<'a> {
    Fixed(Option<i16>),
    ByRow(&'a Int16Array),
}

impl<'a> Cells<'a> {
    pub fn new(attribute: &Attribute, column: &'a Column) -> Result<Self> {
        let mut cells = Self::of_array(column.values.as_ref()).map_err(|error| error.in_column(&attribute.name))?;
        cells.missing = column.missing.as_ref();
        match (&mut cells.values, &column.utc_offsets) {
            (Values::Text(text), _) if attribute.encoding == Encoding::Json => cells.values = Values::Json(text),
            (Values::DateTime { zone, .. }, Some(offsets)) => *zone = Zone::ByRow(offsets),
            _ => {}
        }
        Ok(cells)
    }

    fn of_array(array: &'a dyn Array) -> Result<Self> {
        fn slice<T: ArrowPrimitiveType>(array: &dyn Array) -> &[T::Native] {
            array.as_primitive::<T>().values()
        }
        let timestamps = |ticks, ticks_a_second, zone: &Option<_>| Values::DateTime {
            ticks,
            ticks_a_second,
            zone: Zone::Fixed(zone.is_some().then_some(0)),
        };
        let values = match array.data_type() {
            DataType::Boolean => Values::Boolean(array.as_boolean()),
            DataType::Int8 => Values::Int8(slice::<Int8Type>(array)),
            DataType::Int16 => Values::Int16(slice::<Int16Type>(array)),
            DataType::Int32 => Values::Int32(slice::<Int32Type>(array)),
            DataType::Int64 => Values::Int64(slice::<Int64Type>(array)),
            DataType::UInt8 => Values::UInt8(slice::<UInt8Type>(array)),
            DataType::UInt16 => Values::UInt16(slice::<UInt16Type>(array)),
            DataType::UInt32 => Values::UInt32(slice::<UInt32Type>(array)),
            DataType::UInt64 => Values::UInt64(slice::<UInt64Type>(array)),
            DataType::Float32 => Values::Real32(slice::<Float32Type>(array)),
            DataType::Float64 => Values::Real64(slice::<Float64Type>(array)),
            DataType::Decimal128(_, scale) => Values::Decimal(slice::<Decimal128Type>(array), *scale),
            DataType::Utf8 => Values::Text(array.as_string()),
            DataType::Binary => Values::Bytes(array.as_binary()),
            DataType::Date32 => Values::Date(slice::<Date32Type>(array)),
            DataType::Time64(TimeUnit::Microsecond) => {
                Values::Time { ticks: slice::<Time64MicrosecondType>(array), nanos_a_tick: 1000 }
            }
            DataType::Time64(TimeUnit::Nanosecond) => {
                Values::Time { ticks: slice::<Time64NanosecondType>(array), nanos_a_tick: 1 }
            }
            DataType::Timestamp(TimeUnit::Microsecond, zone) => {
                timestamps(slice::<TimestampMicrosecondType>(array), 1_000_000, zone)
            }
            DataType::Timestamp(TimeUnit::Nanosecond, zone) => {
                timestamps(slice::<TimestampNanosecondType>(array), 1_000_000_000, zone)
            }
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                Values::List { offsets: list.value_offsets(), items: Box::new(Self::of_array(list.values().as_ref())?) }
            }
            DataType::Struct(fields) => {
                let members = fields.iter().zip(array.as_struct().columns());
                let cells =
                    members.map(|(field, member)| Ok((field.name().as_str(), Self::of_array(member.as_ref())?)));
                Values::Record(cells.collect::<Result<_>>()?)
            }
            other => return Err(Error::unsupported(format!("columns of the Arrow type {other} are not supported"))),
        };
        Ok(Self { values, nulls: array.nulls(), missing: None })
    }

    /// The value in `row`, which must be within the table.
    #[inline(always)]
    pub fn get(&self, row: usize) -> Value<'a> {
        if self.nulls.is_some_and(|nulls| nulls.is_null(row)) {
            return if self.missing.is_some_and(|missing| missing.value(row)) { Value::Missing } else { Value::Null };
        }
        match &self.values {
            Values::Boolean(truths) => Value::Boolean(truths.value(row)),
            Values::Int8(numbers) => Value::Integer(numbers[row].into()),
            Values::Int16(numbers) => Value::Integer(numbers[row].into()),
            Values::Int32(numbers) => Value::Integer(numbers[row].into()),
            Values::Int64(numbers) => Value::Integer(numbers[row]),
            Values::UInt8(numbers) => Value::Integer(numbers[row].into()),
            Values::UInt16(numbers) => Value::Integer(numbers[row].into()),
            Values::UInt32(numbers) => Value::Integer(numbers[row].into()),
            Values::UInt64(numbers) => Value::Unsigned(numbers[row]),
            Values::Real32(numbers) => Value::Real32(numbers[row]),
            Values::Real64(numbers) => Value::Real(numbers[row]),
            Values::Decimal(units, scale) => Value::Decimal { units: units[row], scale: *scale },
            Values::Text(texts) => Value::Text(texts.value(row).into()),
            Values::Bytes(bytes) => Value::Bytes(bytes.value(row).into()),
            Values::Date(days) => Value::Date(Date(days[row])),
            _ => self.get_composite(row),
        }
    }

    /// Speeds up a loop that reads these columns row after row, if it is called for each row.
    ///
    /// Another core has mostly just filled them. Fetching many of their cache lines at once costs about as much as one.
    #[inline(always)]
    pub fn prefetch(columns: &[Self], row: usize) {
        if row.is_multiple_of(PREFETCHED_ROWS) {
            columns.iter().for_each(|column| column.touch_from(row));
        }
    }

    fn touch_from(&self, row: usize) {
        match &self.values {
            Values::Int32(numbers) | Values::Date(numbers) => touch(numbers, row),
            Values::Int64(numbers) | Values::DateTime { ticks: numbers, .. } => touch(numbers, row),
            Values::Real64(numbers) => touch(numbers, row),
            Values::Text(texts) => touch(texts.value_offsets(), row),
            _ => {}
        }
    }

    fn get_composite(&self, row: usize) -> Value<'a> {
        match &self.values {
            Values::Json(texts) => Value::from_json(texts.value(row)).unwrap_or_else(|_| texts.value(row).into()),
            Values::Time { ticks, nanos_a_tick } => Value::Time(Time(ticks[row].saturating_mul(*nanos_a_tick))),
            Values::DateTime { ticks, ticks_a_second, zone } => {
                let offset = match zone {
                    Zone::Fixed(offset) => *offset,
                    Zone::ByRow(offsets) => offsets.is_valid(row).then(|| offsets.value(row)),
                };
                Value::DateTime(DateTime::from_ticks(ticks[row], *ticks_a_second, offset))
            }
            Values::List { offsets, items } => {
                Value::List((offsets[row]..offsets[row + 1]).map(|item| items.get(item as usize)).collect())
            }
            Values::Record(members) => {
                Value::Record(members.iter().map(|(name, cells)| ((*name).into(), cells.get(row))).collect())
            }
            _ => self.get(row),
        }
    }
}

fn touch<T: Copy>(values: &[T], row: usize) {
    let ahead = values.iter().skip(row).take(PREFETCHED_ROWS);
    ahead.step_by(CACHE_LINE / size_of::<T>()).for_each(|value| _ = std::hint::black_box(*value));
}
