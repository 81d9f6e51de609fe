//! Encodes a value as its column's type.

use flatgeobuf::ColumnType;
use geoferry_plugin::{Date, DateTime, Value, number};

/// GDAL refuses a file that has a longer one.
const LONGEST_DATE_TIME: usize = 32;

/// Appends the value's bytes, or returns `None` if it would change; some of them may have been appended by then.
#[inline(always)]
pub fn write(value: &Value<'_>, column_type: ColumnType, out: &mut Vec<u8>) -> Option<()> {
    match (column_type, value) {
        (ColumnType::Long, Value::Integer(integer)) => out.extend_from_slice(&integer.to_le_bytes()),
        (ColumnType::Int, Value::Integer(integer)) => {
            out.extend_from_slice(&i32::try_from(*integer).ok()?.to_le_bytes())
        }
        (ColumnType::Double, Value::Real(real)) => out.extend_from_slice(&real.to_le_bytes()),
        (ColumnType::String, Value::Text(text)) => sized(out, |out| out.extend_from_slice(text.as_bytes())),
        (ColumnType::DateTime, Value::Date(date)) if date.has_four_digit_year() => sized(out, |out| date.write(out)),
        _ => return convert(value, column_type, out),
    }
    Some(())
}

/// Why [`write`] refused a value.
pub fn misfit(value: &Value<'_>, column_type: ColumnType) -> String {
    match (column_type, value) {
        (ColumnType::DateTime, Value::Date(date) | Value::DateTime(DateTime { date, .. }))
            if !date.has_four_digit_year() =>
        {
            "a date outside the years 0 to 9999 would become null".into()
        }
        _ => format!("a value that does not fit the column's type, {column_type:?}, would become null"),
    }
}

fn convert(value: &Value<'_>, column_type: ColumnType, out: &mut Vec<u8>) -> Option<()> {
    macro_rules! integer {
        ($type:ty) => {
            out.extend_from_slice(&<$type>::try_from(whole_number(value)?).ok()?.to_le_bytes())
        };
    }
    match (column_type, value) {
        (ColumnType::DateTime, _) => date_time(value, out)?,
        (ColumnType::Bool, Value::Boolean(truth)) => out.push((*truth).into()),
        (ColumnType::Bool, _) => out.push(u8::try_from(whole_number(value)?).ok().filter(|bit| *bit <= 1)?),
        (ColumnType::Byte, _) => integer!(i8),
        (ColumnType::UByte, _) => integer!(u8),
        (ColumnType::Short, _) => integer!(i16),
        (ColumnType::UShort, _) => integer!(u16),
        (ColumnType::Int, _) => integer!(i32),
        (ColumnType::UInt, _) => integer!(u32),
        (ColumnType::Long, _) => integer!(i64),
        (ColumnType::ULong, _) => integer!(u64),
        (ColumnType::Float, Value::Real32(real)) => out.extend_from_slice(&real.to_le_bytes()),
        (ColumnType::Float, _) => {
            let real = real_number(value).filter(|real| f64::from(*real as f32) == *real || real.is_nan())?;
            out.extend_from_slice(&(real as f32).to_le_bytes());
        }
        (ColumnType::Double, _) => out.extend_from_slice(&real_number(value)?.to_le_bytes()),
        (ColumnType::String, _) => sized(out, |out| value.write_text(out)),
        (ColumnType::Json, _) => sized(out, |out| value.write_json(out)),
        (ColumnType::Binary, Value::Bytes(bytes)) => sized(out, |out| out.extend_from_slice(bytes)),
        _ => return None,
    }
    Some(())
}

/// Puts its length before what `write` appends.
#[inline(always)]
fn sized(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.extend_from_slice(&[0; 4]);
    write(out);
    let length = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
}

fn date_time(value: &Value<'_>, out: &mut Vec<u8>) -> Option<()> {
    let date = match value {
        Value::Date(date) | Value::DateTime(DateTime { date, .. }) => *date,
        Value::Text(text) => Date::parse(text.as_bytes()).or_else(|| Some(DateTime::parse(text.as_bytes())?.date))?,
        _ => return None,
    };
    let start = out.len();
    sized(out, |out| value.write_text(out));
    (date.has_four_digit_year() && out.len() - start - 4 <= LONGEST_DATE_TIME).then_some(())
}

fn whole_number(value: &Value<'_>) -> Option<i128> {
    match *value {
        Value::Boolean(truth) => Some(truth.into()),
        Value::Integer(integer) => Some(integer.into()),
        Value::Unsigned(integer) => Some(integer.into()),
        Value::Decimal { units, scale: scale @ 0.. } => {
            10i128.checked_pow(scale as u32).filter(|power| units % power == 0).map(|power| units / power)
        }
        _ => number::real_as_integer(real_number(value)?).map(i128::from),
    }
}

fn real_number(value: &Value<'_>) -> Option<f64> {
    match *value {
        Value::Real(real) => Some(real),
        Value::Real32(real) => Some(real.into()),
        Value::Integer(integer) => number::integer_as_real(integer.into()),
        Value::Unsigned(integer) => number::integer_as_real(integer.into()),
        // Both numbers are exact as doubles, so their quotient is the nearest double.
        Value::Decimal { units, scale: scale @ 0..=15 } if units.unsigned_abs() < 10u128.pow(15) => {
            Some(units as i64 as f64 / 10i64.pow(scale as u32) as f64)
        }
        Value::Decimal { .. } => number::parse_real(value.to_string().as_bytes()),
        _ => None,
    }
}
