//! Stores a value in a column of a given type, as SQLite would then hold it.

use geoferry_plugin::number::{integer_as_real, parse_integer, parse_real, real_as_integer};
use geoferry_plugin::{Date, DateTime, Mismatch, Time, Value};

use super::facts::ColumnFacts;
use super::plan::ColumnPlan;
use super::record::Records;
use crate::column_type::ColumnType;

/// Adds the value to the record, or adds nothing if the column cannot hold it unchanged.
#[inline(always)]
pub fn store(
    value: &Value<'_>,
    column: &ColumnPlan,
    out: &mut Records,
    facts: &mut ColumnFacts,
) -> Result<(), Mismatch> {
    match (value, column.column_type) {
        (Value::Missing | Value::Null, _) => out.null(),
        (Value::Integer(integer), ColumnType::Int64) => out.integer(*integer),
        (Value::Integer(integer), ColumnType::Int32) => out.integer(i32::try_from(*integer).or(Err(Mismatch))?.into()),
        (Value::Real(real), ColumnType::Real64) if !real.is_nan() => out.real(*real),
        (Value::Date(date), ColumnType::Date) if date.has_four_digit_year() => _ = out.text(|out| date.write(out)),
        (Value::Text(text), ColumnType::Text) => {
            out.text(|out| out.extend_from_slice(text.as_bytes()));
            facts.texts += 1;
            let exceeds = |width| text.len() > width && text.chars().count() > width;
            facts.exceeds_width |= column.width.is_some_and(|width| exceeds(width as usize));
        }
        _ => return convert(value, column, column.column_type, out, facts),
    }
    Ok(())
}

fn convert(
    value: &Value<'_>,
    column: &ColumnPlan,
    column_type: ColumnType,
    out: &mut Records,
    facts: &mut ColumnFacts,
) -> Result<(), Mismatch> {
    let exceeds = |stored: &[u8]| column.width.is_some_and(|width| stored.len() > width as usize);
    match (column_type, value) {
        (ColumnType::Text, _) => {
            facts.exceeds_width |= exceeds(out.text(|out| value.write_text(out)));
            facts.made_text += 1;
        }
        (ColumnType::Blob | ColumnType::Any, Value::Bytes(bytes)) => {
            facts.exceeds_width |= exceeds(out.blob(|out| out.extend_from_slice(bytes)));
        }
        (ColumnType::Blob, _) => return Err(Mismatch),
        (ColumnType::Date | ColumnType::DateTime, _) if is_beyond_calendar(value) => return Err(Mismatch),
        (_, Value::Real(_) | Value::Real32(_)) if real(value).is_some_and(f64::is_nan) => {
            out.null();
            facts.nans += 1;
        }
        (ColumnType::Real64, _) => out.real(real(value).ok_or(Mismatch)?),
        (ColumnType::Real32, _) => out.real(real(value).filter(|real| is_single(*real)).ok_or(Mismatch)?),
        (ColumnType::Date, _) => {
            let when = timestamp(value).filter(|when| when.time == Time(0) && when.offset_minutes.is_none());
            let date = when.ok_or(Mismatch)?.date;
            out.text(|out| date.write(out));
        }
        (ColumnType::DateTime, _) => {
            let when = timestamp(value).ok_or(Mismatch)?;
            out.text(|out| write_timestamp(when, column.assumes_utc, out));
        }
        // SQLite would make a number of `007` here.
        (ColumnType::Numeric, Value::Text(text)) if text.trim().parse::<f64>().is_ok_and(f64::is_finite) => {
            return convert(&Value::Real(real(value).ok_or(Mismatch)?), column, column_type, out, facts);
        }
        (ColumnType::Numeric | ColumnType::Any, _) => {
            let natural = match value {
                Value::Boolean(_) | Value::Integer(_) | Value::Unsigned(_) => ColumnType::Int64,
                Value::Real(_) | Value::Real32(_) | Value::Decimal { .. } => ColumnType::Real64,
                Value::Bytes(_) => ColumnType::Blob,
                _ => ColumnType::Text,
            };
            return convert(value, column, natural, out, facts);
        }
        (whole, _) => {
            let fits = |integer: &i64| whole.integers().is_some_and(|range| range.contains(integer));
            out.integer(integer(value).filter(fits).ok_or(Mismatch)?);
        }
    }
    Ok(())
}

/// The standard's years have four digits, and GDAL reads any other date as null.
pub fn is_beyond_calendar(value: &Value<'_>) -> bool {
    matches!(value, Value::Date(date) | Value::DateTime(DateTime { date, .. }) if !date.has_four_digit_year())
}

/// Whether a reader that takes the number as 32 bits sees the same digits.
fn is_single(real: f64) -> bool {
    f64::from(real as f32) == real || (real as f32).to_string().parse() == Ok(real)
}

pub fn integer(value: &Value<'_>) -> Option<i64> {
    match value {
        Value::Boolean(truth) => Some((*truth).into()),
        Value::Integer(integer) => Some(*integer),
        Value::Unsigned(integer) => (*integer).try_into().ok(),
        Value::Decimal { units, scale: 0 } => (*units).try_into().ok(),
        Value::Text(text) => parse_integer(text.as_bytes()),
        _ => real_as_integer(real(value)?),
    }
}

fn real(value: &Value<'_>) -> Option<f64> {
    match value {
        Value::Real(real) => Some(*real),
        Value::Real32(real) => Some((*real).into()),
        Value::Integer(integer) => integer_as_real((*integer).into()),
        Value::Unsigned(integer) => integer_as_real((*integer).into()),
        // Both numbers are exact as doubles, so their quotient is rounded correctly.
        Value::Decimal { units, scale: scale @ 0..=15 } if units.unsigned_abs() < 10u128.pow(15) => {
            Some(*units as f64 / 10u64.pow(*scale as u32) as f64)
        }
        Value::Decimal { .. } => parse_real(value.to_string().as_bytes()),
        Value::Text(text) => parse_real(text.as_bytes()),
        _ => None,
    }
}

fn timestamp(value: &Value<'_>) -> Option<DateTime> {
    let midnight = |date| DateTime { date, time: Time(0), offset_minutes: None };
    match value {
        Value::DateTime(when) => Some(*when),
        Value::Date(date) => Some(midnight(*date)),
        Value::Text(text) => DateTime::parse(text.as_bytes()).or_else(|| Date::parse(text.as_bytes()).map(midnight)),
        _ => None,
    }
}

/// The standard asks for milliseconds even where they are zero.
fn write_timestamp(when: DateTime, assumes_utc: bool, out: &mut Vec<u8>) {
    if assumes_utc {
        return DateTime { offset_minutes: when.offset_minutes.or(Some(0)), ..when }.write(out);
    }
    when.write(out);
    if when.time.nanosecond() == 0 {
        let zone_length =
            when.offset_minutes.map_or(0, |minutes| if minutes == 0 { "Z".len() } else { "+hh:mm".len() });
        let at = out.len() - zone_length;
        out.splice(at..at, *b".000");
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::types::Value as Stored;

    use super::super::record::values;
    use super::*;

    fn stored(value: Value<'_>, column_type: ColumnType) -> Option<Stored> {
        let column = ColumnPlan { name: String::new(), attribute: 0, column_type, width: None, assumes_utc: false };
        let mut records = Records::default();
        records.begin();
        store(&value, &column, &mut records, &mut ColumnFacts::default()).ok()?;
        records.end();
        values(&records.get(0).concat()).nth(1).map(Stored::from)
    }

    #[test]
    fn a_value_is_converted_only_where_it_survives() {
        use ColumnType as C;
        let text = |text: &str| Some(Stored::Text(text.into()));
        assert_eq!(stored("7".into(), C::Int8), Some(Stored::Integer(7)));
        assert_eq!(stored("007".into(), C::Int64), None);
        assert_eq!(stored("007".into(), C::Numeric), None);
        assert_eq!(stored(Value::Integer(128), C::Int8), None);
        assert_eq!(stored(Value::Real(1.5), C::Int64), None);
        assert_eq!(stored(Value::Real(0.123456789012), C::Real32), None);
        assert_eq!(stored(Value::Real(f64::NAN), C::Real64), Some(Stored::Null));
        assert_eq!(stored(Value::Integer(i64::MAX), C::Real64), None);
        assert_eq!(stored(Value::Decimal { units: 1234, scale: 2 }, C::Real64), Some(Stored::Real(12.34)));
        assert_eq!(stored(Value::Unsigned(u64::MAX), C::Text), text("18446744073709551615"));
        assert_eq!(stored("2020-01-02T03:04:05".into(), C::Date), None);
        let far = Value::Date(Date::new(10_000, 1, 1).unwrap());
        let types = [C::Date, C::DateTime, C::Text];
        assert_eq!(types.map(|own| stored(far.clone(), own)), [None, None, text("+10000-01-01")]);
        assert_eq!(stored("2020-01-02T03:04:05-03:30".into(), C::DateTime), text("2020-01-02T03:04:05.000-03:30"));
        assert_eq!(stored("2020-01-02T03:04:05.000001Z".into(), C::DateTime), text("2020-01-02T03:04:05.000001Z"));
    }
}
