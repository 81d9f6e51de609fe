//! A column's values while it is being built.

use std::ops::RangeInclusive;
use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, FieldRef, Fields, TimeUnit};

use super::{ColumnBuilder, Mismatch};
use crate::ffi::as_texts;
use crate::geometry_builder::Runs;
use crate::number::{integer_as_real, parse_decimal, parse_real, real_as_integer};
use crate::{Encoding, Error, Result, Value};

pub(super) enum Store {
    Boolean(Vec<bool>),
    Integer { values: Vec<i64>, range: RangeInclusive<i64>, data_type: DataType },
    Unsigned(Vec<u64>),
    Real32(Vec<f32>),
    Real64(Vec<f64>),
    Decimal { units: Vec<i128>, digits: u8, scale: i8 },
    Text(Runs),
    Json(Runs),
    Bytes(Runs),
    Date(Vec<i32>),
    Time { ticks: Vec<i64>, unit: TimeUnit },
    DateTime { ticks: Vec<i64>, unit: TimeUnit, zone: Option<Arc<str>>, offsets: Option<Vec<Option<i16>>> },
    List { field: FieldRef, lengths: Vec<usize>, items: Box<ColumnBuilder> },
    Record { fields: Fields, members: Vec<ColumnBuilder> },
}

impl Store {
    pub(super) fn new(data_type: &DataType, encoding: &Encoding, capacity: usize) -> Result<Self> {
        let integer = |low: i64, high: i64| Self::Integer {
            values: Vec::with_capacity(capacity),
            range: low..=high,
            data_type: data_type.clone(),
        };
        Ok(match data_type {
            DataType::Boolean => Self::Boolean(Vec::with_capacity(capacity)),
            DataType::Int8 => integer(i8::MIN.into(), i8::MAX.into()),
            DataType::Int16 => integer(i16::MIN.into(), i16::MAX.into()),
            DataType::Int32 => integer(i32::MIN.into(), i32::MAX.into()),
            DataType::Int64 => integer(i64::MIN, i64::MAX),
            DataType::UInt8 => integer(0, u8::MAX.into()),
            DataType::UInt16 => integer(0, u16::MAX.into()),
            DataType::UInt32 => integer(0, u32::MAX.into()),
            DataType::UInt64 => Self::Unsigned(Vec::with_capacity(capacity)),
            DataType::Float32 => Self::Real32(Vec::with_capacity(capacity)),
            DataType::Float64 => Self::Real64(Vec::with_capacity(capacity)),
            &DataType::Decimal128(digits, scale) => {
                Self::Decimal { units: Vec::with_capacity(capacity), digits, scale }
            }
            DataType::Utf8 if *encoding == Encoding::Json => Self::Json(Runs::new(capacity, 0)),
            DataType::Utf8 => Self::Text(Runs::new(capacity, 0)),
            DataType::Binary => Self::Bytes(Runs::new(capacity, 0)),
            DataType::Date32 => Self::Date(Vec::with_capacity(capacity)),
            &DataType::Time64(unit @ (TimeUnit::Microsecond | TimeUnit::Nanosecond)) => {
                Self::Time { ticks: Vec::with_capacity(capacity), unit }
            }
            DataType::Timestamp(unit @ (TimeUnit::Microsecond | TimeUnit::Nanosecond), zone) => Self::DateTime {
                ticks: Vec::with_capacity(capacity),
                unit: *unit,
                zone: zone.clone(),
                offsets: (*encoding == Encoding::UtcOffsets).then(Vec::new),
            },
            DataType::List(field) => {
                let items = Box::new(ColumnBuilder::nested(field.data_type())?);
                Self::List { field: field.clone(), lengths: Vec::with_capacity(capacity), items }
            }
            DataType::Struct(fields) => {
                let members = fields.iter().map(|field| ColumnBuilder::nested(field.data_type()));
                Self::Record { fields: fields.clone(), members: members.collect::<Result<_>>()? }
            }
            other => return Err(Error::unsupported(format!("columns of the Arrow type {other} cannot be built"))),
        })
    }

    /// Fills the slot of a null.
    #[inline]
    pub(super) fn push_placeholder(&mut self) {
        match self {
            Self::Boolean(truths) => truths.push(false),
            Self::Integer { values: ticks, .. } | Self::Time { ticks, .. } => ticks.push(0),
            Self::Unsigned(values) => values.push(0),
            Self::Real32(values) => values.push(0.0),
            Self::Real64(values) => values.push(0.0),
            Self::Decimal { units, .. } => units.push(0),
            Self::Text(runs) | Self::Json(runs) | Self::Bytes(runs) => runs.push_with(|_| {}),
            Self::Date(days) => days.push(0),
            Self::DateTime { ticks, offsets, .. } => {
                ticks.push(0);
                offsets.iter_mut().for_each(|offsets| offsets.push(None));
            }
            Self::List { lengths, .. } => lengths.push(0),
            Self::Record { members, .. } => members.iter_mut().for_each(ColumnBuilder::push_null),
        }
    }

    pub(super) fn push(&mut self, value: &Value<'_>) -> Result<(), Mismatch> {
        match (self, value) {
            (Self::Boolean(truths), Value::Boolean(truth)) => truths.push(*truth),
            (Self::Integer { values, range, .. }, _) => {
                values.push(whole_number(value)?.try_into().ok().filter(|n| range.contains(n)).ok_or(Mismatch)?);
            }
            (Self::Unsigned(values), _) => values.push(whole_number(value)?.try_into().or(Err(Mismatch))?),
            (Self::Real32(values), Value::Real32(real)) => values.push(*real),
            (Self::Real32(values), _) => {
                let real = real_number(value)?;
                values.push(Some(real as f32).filter(|r| f64::from(*r) == real || real.is_nan()).ok_or(Mismatch)?);
            }
            (Self::Real64(values), _) => values.push(real_number(value)?),
            (Self::Decimal { units, digits, scale }, _) => units.push(decimal_units(value, *digits, *scale)?),
            (Self::Text(runs), _) => runs.push_with(|out| value.write_text(out)),
            (Self::Json(runs), _) => runs.push_with(|out| value.write_json(out)),
            (Self::Bytes(runs), Value::Bytes(bytes)) => runs.push_with(|out| out.extend_from_slice(bytes)),
            (Self::Date(days), Value::Date(date)) => days.push(date.0),
            (Self::Time { ticks, unit }, Value::Time(time)) => ticks.push(in_unit(time.0.into(), *unit)?),
            (Self::DateTime { ticks, unit, zone, offsets }, Value::DateTime(when)) => {
                let tick = in_unit(when.instant(), *unit)?;
                match offsets {
                    Some(offsets) => offsets.push(when.offset_minutes),
                    None if when.offset_minutes == zone.is_some().then_some(0) => {}
                    None => return Err(Mismatch),
                }
                ticks.push(tick);
            }
            (Self::List { lengths, items, .. }, Value::List(values)) => {
                let before = items.rows();
                values.iter().try_for_each(|item| items.push(item)).inspect_err(|_| items.truncate(before))?;
                lengths.push(values.len());
            }
            (Self::Record { fields, members }, Value::Record(values)) => push_record(fields, members, values)?,
            _ => return Err(Mismatch),
        }
        Ok(())
    }

    pub(super) fn truncate(&mut self, rows: usize) {
        match self {
            Self::Boolean(truths) => truths.truncate(rows),
            Self::Integer { values: ticks, .. } | Self::Time { ticks, .. } => ticks.truncate(rows),
            Self::Unsigned(values) => values.truncate(rows),
            Self::Real32(values) => values.truncate(rows),
            Self::Real64(values) => values.truncate(rows),
            Self::Decimal { units, .. } => units.truncate(rows),
            Self::Text(runs) | Self::Json(runs) | Self::Bytes(runs) => runs.truncate(rows),
            Self::Date(days) => days.truncate(rows),
            Self::DateTime { ticks, offsets, .. } => {
                ticks.truncate(rows);
                offsets.iter_mut().for_each(|offsets| offsets.truncate(rows));
            }
            Self::List { lengths, items, .. } => {
                let dropped: usize = lengths.drain(rows.min(lengths.len())..).sum();
                items.truncate(items.rows() - dropped);
            }
            Self::Record { members, .. } => members.iter_mut().for_each(|member| member.truncate(rows)),
        }
    }

    pub(super) fn take_utc_offsets(&mut self) -> Option<Vec<Option<i16>>> {
        if let Self::DateTime { offsets, .. } = self { offsets.take() } else { None }
    }

    pub(super) fn finish(self, rows: usize, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        fn array<T: ArrowPrimitiveType>(values: Vec<T::Native>, nulls: Option<NullBuffer>) -> PrimitiveArray<T> {
            PrimitiveArray::new(values.into(), nulls)
        }
        macro_rules! narrowed {
            ($values:ident, $arrow:ty) => {
                Arc::new(array::<$arrow>($values.iter().map(|value| *value as _).collect(), nulls))
            };
        }
        Ok(match self {
            Self::Boolean(truths) => Arc::new(BooleanArray::new(truths.into(), nulls)),
            Self::Integer { values, data_type, .. } => match data_type {
                DataType::Int8 => narrowed!(values, Int8Type),
                DataType::Int16 => narrowed!(values, Int16Type),
                DataType::Int32 => narrowed!(values, Int32Type),
                DataType::UInt8 => narrowed!(values, UInt8Type),
                DataType::UInt16 => narrowed!(values, UInt16Type),
                DataType::UInt32 => narrowed!(values, UInt32Type),
                _ => Arc::new(array::<Int64Type>(values, nulls)),
            },
            Self::Unsigned(values) => Arc::new(array::<UInt64Type>(values, nulls)),
            Self::Real32(values) => Arc::new(array::<Float32Type>(values, nulls)),
            Self::Real64(values) => Arc::new(array::<Float64Type>(values, nulls)),
            Self::Decimal { units, digits, scale } => {
                Arc::new(array::<Decimal128Type>(units, nulls).with_precision_and_scale(digits, scale)?)
            }
            Self::Text(runs) | Self::Json(runs) => {
                Arc::new(as_texts(runs.finish(nulls)?).ok_or_else(|| Error::data("the text is not UTF-8"))?)
            }
            Self::Bytes(runs) => Arc::new(runs.finish(nulls)?),
            Self::Date(days) => Arc::new(array::<Date32Type>(days, nulls)),
            Self::Time { ticks, unit: TimeUnit::Nanosecond } => Arc::new(array::<Time64NanosecondType>(ticks, nulls)),
            Self::Time { ticks, .. } => Arc::new(array::<Time64MicrosecondType>(ticks, nulls)),
            Self::DateTime { ticks, unit: TimeUnit::Nanosecond, zone, .. } => {
                Arc::new(array::<TimestampNanosecondType>(ticks, nulls).with_timezone_opt(zone))
            }
            Self::DateTime { ticks, zone, .. } => {
                Arc::new(array::<TimestampMicrosecondType>(ticks, nulls).with_timezone_opt(zone))
            }
            Self::List { field, lengths, items } => {
                Arc::new(ListArray::try_new(field, OffsetBuffer::from_lengths(lengths), items.finish()?.values, nulls)?)
            }
            Self::Record { fields, members } => {
                let members = ColumnBuilder::finish_all(members)?.into_iter().map(|column| column.values).collect();
                Arc::new(StructArray::try_new_with_length(fields, members, nulls, rows)?)
            }
        })
    }
}

fn push_record(
    fields: &Fields,
    members: &mut [ColumnBuilder],
    values: &[(std::borrow::Cow<'_, str>, Value<'_>)],
) -> Result<(), Mismatch> {
    if values.iter().any(|(name, _)| fields.find(name).is_none()) {
        return Err(Mismatch);
    }
    let before = members.first().map_or(0, ColumnBuilder::rows);
    let pushed = fields.iter().zip(&mut *members).try_for_each(|(field, member)| {
        member.push(values.iter().find(|(name, _)| name == field.name()).map_or(&Value::Null, |(_, value)| value))
    });
    pushed.inspect_err(|_| members.iter_mut().for_each(|member| member.truncate(before)))
}

fn whole_number(value: &Value<'_>) -> Result<i128, Mismatch> {
    match *value {
        Value::Integer(integer) => Ok(integer.into()),
        Value::Unsigned(integer) => Ok(integer.into()),
        Value::Decimal { .. } => decimal_units(value, 38, 0),
        _ => real_as_integer(real_number(value)?).map(i128::from).ok_or(Mismatch),
    }
}

fn real_number(value: &Value<'_>) -> Result<f64, Mismatch> {
    let real = match *value {
        Value::Real(real) => Some(real),
        Value::Real32(real) => Some(real.into()),
        Value::Integer(integer) => integer_as_real(integer.into()),
        Value::Unsigned(integer) => integer_as_real(integer.into()),
        Value::Decimal { .. } => parse_real(value.to_string().as_bytes()),
        _ => None,
    };
    real.ok_or(Mismatch)
}

fn decimal_units(value: &Value<'_>, digits: u8, scale: i8) -> Result<i128, Mismatch> {
    let (units, given_scale) = match *value {
        Value::Decimal { units, scale } => (units, scale),
        Value::Integer(integer) => (integer.into(), 0),
        Value::Unsigned(integer) => (integer.into(), 0),
        Value::Real(real) => shortest_decimal(real).ok_or(Mismatch)?,
        Value::Real32(real) => parse_decimal(&real.to_string()).ok_or(Mismatch)?,
        _ => return Err(Mismatch),
    };
    let factor = 10i128.checked_pow(scale.abs_diff(given_scale).into()).ok_or(Mismatch)?;
    let rescaled =
        if scale >= given_scale { units.checked_mul(factor) } else { (units % factor == 0).then(|| units / factor) };
    rescaled.filter(|units| units.unsigned_abs() < 10u128.saturating_pow(digits.into())).ok_or(Mismatch)
}

/// The units and scale of the fewest digits that read back as `real`.
fn shortest_decimal(real: f64) -> Option<(i128, i8)> {
    // A double keeps any 15 digits, so up to there no other decimal gives the same one.
    let powers = std::iter::successors(Some(1.0), |power| Some(power * 10.0)).zip(0..=15);
    let scaled = powers.map(|(power, scale): (f64, i8)| ((real * power).round(), power, scale));
    let short = scaled.take_while(|(units, ..)| units.abs() < 1e15).find(|(units, power, _)| units / power == real);
    short.map(|(units, _, scale)| (units as i128, scale)).or_else(|| parse_decimal(&real.to_string()))
}

fn in_unit(nanos: i128, unit: TimeUnit) -> Result<i64, Mismatch> {
    let nanos_a_tick = if unit == TimeUnit::Nanosecond { 1 } else { 1000 };
    if nanos % nanos_a_tick == 0 { (nanos / nanos_a_tick).try_into().or(Err(Mismatch)) } else { Err(Mismatch) }
}
