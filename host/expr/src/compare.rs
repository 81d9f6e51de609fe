//! Compares values, and whole columns.

use std::cmp::Ordering;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_schema::{DataType, TimeUnit};
use geoferry_data::{Value, ValueKind};

use crate::convert;
use crate::number::{Number, as_written};
use crate::tree::Comparison;
use crate::vector::{Truths, Vector};

/// Text is read as the type of the other value. `None` if they have no order, such as 'abc' and 5, or with NaN.
pub fn order(left: &Value<'_>, right: &Value<'_>) -> Option<Ordering> {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => Some(left.cmp(right)),
        (Value::Bytes(left), Value::Bytes(right)) => Some(left.cmp(right)),
        (Value::Date(_) | Value::DateTime(_), _) | (_, Value::Date(_) | Value::DateTime(_)) => {
            Some(convert::date_time(left)?.instant().cmp(&convert::date_time(right)?.instant()))
        }
        (Value::Time(_), _) | (_, Value::Time(_)) => Some(convert::time(left)?.cmp(&convert::time(right)?)),
        (Value::Boolean(_), Value::Text(text)) if let Some(truth) = Value::parse(text, ValueKind::Boolean) => {
            order(left, &truth)
        }
        (Value::Text(_), Value::Boolean(_)) => order(right, left).map(Ordering::reverse),
        _ => Number::of(left)?.compare(Number::of(right)?),
    }
}

pub fn equal(left: &Value<'_>, right: &Value<'_>) -> bool {
    order(left, right) == Some(Ordering::Equal)
}

impl Comparison {
    /// The same question with the sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Equal | Self::NotEqual => self,
        }
    }

    /// Answers for each row from its order, by a table, which keeps branches out of the loop.
    #[inline]
    fn over(self, rows: usize, mut order: impl FnMut(usize) -> Option<Ordering>) -> Truths {
        let answers = [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None].map(|o| self.of(o));
        Truths::collect(rows, |row| answers[order(row).map_or(3, |order| (order as i8 + 1) as usize)])
    }

    /// Values without an order are unequal, and which is greater is unknown.
    #[inline]
    pub fn of(self, order: Option<Ordering>) -> Option<bool> {
        match self {
            Self::Equal => Some(order == Some(Ordering::Equal)),
            Self::NotEqual => Some(order != Some(Ordering::Equal)),
            Self::Less => order.map(Ordering::is_lt),
            Self::LessOrEqual => order.map(Ordering::is_le),
            Self::Greater => order.map(Ordering::is_gt),
            Self::GreaterOrEqual => order.map(Ordering::is_ge),
        }
    }
}

pub fn vectors(left: &Vector<'_>, comparison: Comparison, right: &Vector<'_>, rows: usize) -> Truths {
    match (left, right) {
        (_, Vector::Constant(constant)) => with_constant(left, comparison, constant, rows),
        (Vector::Constant(constant), _) => with_constant(right, comparison.mirrored(), constant, rows),
        _ => Truths::collect(rows, |row| {
            let (left, right) = (left.get(row), right.get(row));
            if left.is_present() && right.is_present() { comparison.of(order(&left, &right)) } else { None }
        }),
    }
}

fn with_constant(vector: &Vector<'_>, comparison: Comparison, constant: &Value<'_>, rows: usize) -> Truths {
    if !constant.is_present() {
        return Truths::constant(rows, None);
    }
    let direct = vector.plain().and_then(|array| Some(typed(array, comparison, constant)?.except(array.nulls())));
    direct.unwrap_or_else(|| vector.test(rows, |value| comparison.of(order(value, constant))))
}

/// What [`order`] gives, for the usual column types, with the constant converted once and the buffer read directly.
fn typed(array: &dyn Array, comparison: Comparison, constant: &Value<'_>) -> Option<Truths> {
    fn each<T: ArrowPrimitiveType>(
        array: &dyn Array,
        comparison: Comparison,
        order: impl Fn(T::Native) -> Option<Ordering>,
    ) -> Truths {
        let values: &[T::Native] = array.as_primitive::<T>().values();
        comparison.over(values.len(), |row| order(values[row]))
    }
    let number = Number::of(constant);
    let integer = |value: i128, number| Number::Integer(value).compare(number);
    let instant = convert::date_time(constant).map(|when| when.instant());
    let ticks = |ticks: i64, nanos: i128, instant| Some((i128::from(ticks) * nanos).cmp(&instant));
    Some(match (array.data_type(), number, instant) {
        (DataType::Utf8, ..) => {
            let (Value::Text(text), texts) = (constant, array.as_string::<i32>()) else { return None };
            comparison.over(array.len(), |row| Some(texts.value(row).cmp(text)))
        }
        (DataType::Int32, Some(number), _) => each::<Int32Type>(array, comparison, |v| integer(v.into(), number)),
        (DataType::Int64, Some(number), _) => each::<Int64Type>(array, comparison, |v| integer(v.into(), number)),
        // Only the one real that is nearest to the constant needs a closer look.
        (DataType::Float64, Some(number), _) => {
            let nearest = number.real();
            let tie = Number::Real(nearest).compare(number)?;
            each::<Float64Type>(array, comparison, |value| Some(value.partial_cmp(&nearest)?.then(tie)))
        }
        (DataType::Float32, Some(number), _) => {
            let nearest = number.real() as f32;
            let tie = Number::Real(as_written(nearest)).compare(number)?;
            each::<Float32Type>(array, comparison, |value| Some(value.partial_cmp(&nearest)?.then(tie)))
        }
        (DataType::Date32, _, Some(instant)) => {
            each::<Date32Type>(array, comparison, |days| ticks(days.into(), 86_400_000_000_000, instant))
        }
        (DataType::Timestamp(TimeUnit::Microsecond, _), _, Some(instant)) => {
            each::<TimestampMicrosecondType>(array, comparison, |micros| ticks(micros, 1000, instant))
        }
        (DataType::Timestamp(TimeUnit::Nanosecond, _), _, Some(instant)) => {
            each::<TimestampNanosecondType>(array, comparison, |nanos| ticks(nanos, 1, instant))
        }
        _ => return None,
    })
}
