//! Text, numbers and dates, converted on demand as FME does it.

use std::borrow::Cow;

use arrow_schema::DataType;
use geoferry_data::{Attribute, ColumnBuilder, Encoding, Mismatch, Value};

use super::time::Moment;
use crate::convert;
use crate::number::Number;

/// The value as a number. Booleans are 0 and 1, and text counts if all of it is a number, blanks around it apart.
#[inline]
pub fn as_number(value: &Value<'_>) -> Option<f64> {
    Number::of(value).map(Number::real)
}

/// The value as FME shows it: the real 3.0 is `3`, a date is `20240131`, and null and missing are empty.
pub fn as_text<'a>(value: &'a Value<'_>) -> Cow<'a, str> {
    match value {
        Value::Text(text) | Value::Json(text) => Cow::Borrowed(text),
        _ => text_in(value, &mut Vec::new()).to_owned().into(),
    }
}

/// As [`as_text`], written to `scratch` unless it is text already.
#[inline]
pub fn text_in<'a>(value: &'a Value<'_>, scratch: &'a mut Vec<u8>) -> &'a str {
    if let Value::Text(text) | Value::Json(text) = value {
        return text;
    }
    scratch.clear();
    write_text(value, scratch);
    str::from_utf8(scratch).unwrap_or_default()
}

#[inline]
pub fn write_text(value: &Value<'_>, out: &mut Vec<u8>) {
    match value {
        Value::Real(_) | Value::Real32(_) => {
            value.write_text(out);
            if out.ends_with(b".0") {
                out.truncate(out.len() - 2);
            }
        }
        _ if let Some(moment) = Moment::of_typed(value) => moment.write(out),
        _ => value.write_text(out),
    }
}

/// Whether it is missing, null or empty.
#[inline]
pub fn is_blank(value: &Value<'_>) -> bool {
    matches!(value, Value::Text(text) if text.is_empty()) || !value.is_present()
}

/// Adds to FME's spellings of a boolean those that SQL knows.
pub fn as_truth(value: &Value<'_>) -> Option<bool> {
    match value {
        Value::Text(text) if text.eq_ignore_ascii_case("yes") => Some(true),
        Value::Text(text) if text.eq_ignore_ascii_case("no") => Some(false),
        _ => convert::truth(value).filter(|_| as_number(value).is_none_or(|number| number == 0.0 || number == 1.0)),
    }
}

/// Adds the value to a column of the type of `attribute`.
#[inline]
pub fn push_as(
    builder: &mut ColumnBuilder,
    attribute: &Attribute,
    value: &Value<'_>,
    scratch: &mut Vec<u8>,
) -> Result<(), Mismatch> {
    if !value.is_present() || attribute.encoding == Encoding::Json {
        return builder.push(value);
    }
    let number = || Number::of(value).ok_or(Mismatch);
    let moment = || Moment::of(value).ok_or(Mismatch);
    builder.push(&match (&attribute.data_type, value) {
        (DataType::Utf8, _) => return builder.push_text(text_in(value, scratch)),
        (DataType::Binary, Value::Text(text)) => Value::Bytes(text.as_bytes().into()),
        _ if is_blank(value) => Value::Null,
        (DataType::Boolean, _) => as_truth(value).ok_or(Mismatch)?.into(),
        // Whoever asks for real32 expects the nearest one.
        (DataType::Float32, _) => {
            Value::Real32(Some(number()?.real() as f32).filter(|real| real.is_finite()).ok_or(Mismatch)?)
        }
        (DataType::Float64, Value::Text(_) | Value::Decimal { .. }) => match number()? {
            whole @ Number::Integer(_) => whole.value(),
            other => other.real().into(),
        },
        (numeric, _) if numeric.is_numeric() => number()?.value(),
        (DataType::Timestamp(..), _) => Value::DateTime(moment()?.date_time().ok_or(Mismatch)?),
        (DataType::Date32 | DataType::Time64(_), _) => moment()?.value().ok_or(Mismatch)?,
        _ => return builder.push(value),
    })
}
