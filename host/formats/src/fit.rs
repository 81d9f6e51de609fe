//! Converts one value to a declared type.

use arrow_schema::{DataType, TimeUnit};
use geoferry_data::{Attribute, Date, DateTime, Encoding, Time, Value, ValueKind, number};

pub fn is_timestamp(attribute: &Attribute) -> bool {
    matches!(attribute.data_type, DataType::Timestamp(..))
}

/// The type of timestamp that holds whatever a column of this attribute may mean.
pub fn timestamp_type_for(source: &Attribute) -> (DataType, Encoding) {
    let attribute = match source.data_type {
        DataType::Timestamp(..) => source.clone(),
        DataType::Date32 => Attribute::new("", DataType::Timestamp(TimeUnit::Microsecond, None)),
        _ => Attribute::timestamps_with_offsets("", TimeUnit::Microsecond),
    };
    (attribute.data_type, attribute.encoding)
}

pub fn described(attribute: &Attribute) -> String {
    match (attribute.width, attribute.precision) {
        (Some(width), Some(decimals)) => format!("a number {width} wide with {decimals} decimals"),
        (Some(width), None) => format!("{} of at most {width}", attribute.type_name()),
        (None, _) => attribute.type_name(),
    }
}

/// The value in a form that a column of the attribute may take, if that changes nothing. The column checks its range.
pub fn exactly_as<'a>(value: &Value<'a>, attribute: &Attribute) -> Option<Value<'a>> {
    let converted = converted(value, attribute)?;
    let is_within = match (&converted, attribute.width) {
        (Value::Missing | Value::Null, _) | (_, None) => true,
        (Value::Text(text), Some(width)) => text.chars().count() <= width as usize,
        (Value::Bytes(bytes), Some(width)) => bytes.len() <= width as usize,
        (number, Some(width)) => attribute.precision.is_none_or(|decimals| has_room(number, width, decimals)),
    };
    is_within.then_some(converted)
}

/// What is written instead, once the user has accepted the change. `None` is null.
pub fn nearest<'a>(value: &Value<'a>, attribute: &Attribute) -> Option<Value<'a>> {
    let width = attribute.width.map_or(usize::MAX, |width| width as usize);
    let real = || value.to_string().trim().parse::<f64>().ok();
    match (&attribute.data_type, converted(value, attribute)) {
        (_, Some(Value::Text(text))) => Some(text.chars().take(width).collect::<String>().into()),
        (_, Some(Value::Bytes(bytes))) => Some(Value::Bytes(bytes.iter().copied().take(width).collect())),
        (DataType::Float32, _) => Some(real()? as f32).filter(|real| real.is_finite()).map(Value::Real32),
        (DataType::Date32, _) => Some(Value::Date(date_time(value)?.date)),
        (DataType::Float64, _) if attribute.precision.is_none() => real().map(Value::Real),
        (data_type, _) if data_type.is_numeric() => {
            let decimals = attribute.precision.unwrap_or(0) as usize;
            exactly_as(&format!("{:.decimals$}", real()?).into(), attribute)
        }
        _ => None,
    }
}

fn converted<'a>(value: &Value<'a>, attribute: &Attribute) -> Option<Value<'a>> {
    let from_text = |kind| Value::parse(&value.to_string(), kind).map(Value::into_owned);
    Some(match (&attribute.data_type, value) {
        (_, Value::Missing | Value::Null) => value.clone(),
        (DataType::Utf8, Value::Text(_)) if attribute.encoding == Encoding::Json => {
            from_text(ValueKind::Json).unwrap_or(value.clone())
        }
        (DataType::Utf8, _) if attribute.encoding == Encoding::Json => value.clone(),
        (DataType::Utf8, Value::Text(_)) | (DataType::Binary, Value::Bytes(_)) => value.clone(),
        (DataType::Utf8, _) => value.to_string().into(),
        (DataType::Binary, _) => Value::Bytes(value.to_string().into_bytes().into()),
        (_, Value::Text(text)) if text.trim().is_empty() => Value::Null,
        (data_type, Value::Text(text)) if data_type.is_numeric() && is_zero_padded(text) => return None,
        (DataType::Boolean, _) => Value::Boolean(truth(&value.to_string())?),
        (DataType::Date32, _) => Value::Date(date_time(value).filter(|when| *when == midnight(when.date))?.date),
        (DataType::Timestamp(..), _) => Value::DateTime(date_time(value)?),
        (DataType::Time64(_), _) => Value::Time(Time::parse(punctuated(&value.to_string(), "##:##:##").as_bytes())?),
        (_, Value::Boolean(truth)) => Value::Integer(i64::from(*truth)),
        // A real32 is the number as it is written: 0.1 fits, though its bits differ from the real64's.
        (DataType::Float32, _) => {
            let (text, exact) = (value.to_string(), real(&value.to_string())?);
            let narrow: f32 = text.trim().parse().ok()?;
            (f64::from(narrow) == exact || narrow.to_string().parse() == Ok(exact)).then_some(Value::Real32(narrow))?
        }
        (DataType::Float64, Value::Text(_) | Value::Real32(_) | Value::Decimal { .. }) => {
            Value::Real(real(&value.to_string())?)
        }
        (DataType::Decimal128(..), _) | (_, Value::Text(_)) => from_text(ValueKind::Decimal)?,
        _ => value.clone(),
    })
}

/// The zero of a code such as 02134 is part of it.
fn is_zero_padded(text: &str) -> bool {
    matches!(text.trim().as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// `None` if the text has more digits than a real keeps.
fn real(text: &str) -> Option<f64> {
    let parsed: f64 = text.trim().parse().ok()?;
    let digits = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(|letter: char| !letter.is_ascii_digit(), "").trim_matches('0').to_owned()
    };
    let given = digits(text);
    let printed = |precision: usize| digits(&format!("{parsed:.precision$e}"));
    (!parsed.is_finite() && given.is_empty() || parsed.is_finite() && printed(given.len().saturating_sub(1)) == given)
        .then_some(parsed)
}

fn has_room(number: &Value<'_>, width: u32, decimals: u32) -> bool {
    let text = match number {
        Value::Real(real) => real.to_string(),
        Value::Real32(real) => real.to_string(),
        other => other.to_string(),
    };
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let after_whole = if decimals == 0 { 0 } else { decimals + 1 };
    number::parse_decimal(whole).is_some()
        && fraction.trim_end_matches('0').len() <= decimals as usize
        && whole.len() + after_whole as usize <= width as usize
}

fn truth(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" => Some(true),
        "false" | "f" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

fn midnight(date: Date) -> DateTime {
    DateTime { date, time: Time(0), offset_minutes: None }
}

/// Text may be in ISO 8601 form, or in FME's, which has no punctuation.
fn date_time(value: &Value<'_>) -> Option<DateTime> {
    match value {
        Value::DateTime(when) => Some(*when),
        Value::Date(date) => Some(midnight(*date)),
        _ => {
            let text = punctuated(&punctuated(&value.to_string(), "####-##-##T##:##:##"), "####-##-##");
            DateTime::parse(text.as_bytes()).or_else(|| Date::parse(text.as_bytes()).map(midnight))
        }
    }
}

/// If the text begins with just as many digits as the pattern has `#`, those digits in that pattern; otherwise the text.
fn punctuated(text: &str, pattern: &str) -> String {
    let text = text.trim();
    let (digits, rest) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
    if digits.len() != pattern.matches('#').count() {
        return text.to_owned();
    }
    let mut digits = digits.chars();
    pattern
        .chars()
        .map(|slot| if slot == '#' { digits.next().unwrap_or(slot) } else { slot })
        .chain(rest.chars())
        .collect()
}
