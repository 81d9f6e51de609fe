//! The kinds of value that FME's Python shows as plain numbers and text, there and back.

use geoferry_data::{Value, ValueKind, number};

/// A kind of value that does not show in Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hidden {
    Real32,
    Decimal,
    Json,
    Date,
    Time,
    DateTime,
}

/// What Python is given. A decimal is text if no number of Python's holds it exactly.
pub(crate) fn plain(value: &Value<'_>) -> Value<'static> {
    let text = value.to_string();
    match value {
        Value::Real32(real) => Value::Real(text.parse().unwrap_or(f64::from(*real))),
        Value::Decimal { scale, .. } => {
            let digits = if *scale > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
            let real = || digits.parse().ok().filter(|real: &f64| real.to_string() == digits).map(Value::Real);
            let number = if *scale > 0 { real() } else { digits.parse().ok().map(Value::Integer) };
            number.unwrap_or_else(|| text.into())
        }
        Value::Date(_) | Value::Time(_) | Value::DateTime(_) => fme_time(&text).into(),
        _ => text.into(),
    }
}

/// From ISO 8601 to FME's form, such as `20240229235959.5+01:00`.
fn fme_time(iso: &str) -> String {
    let clock = iso.find('T').unwrap_or(iso.len());
    let (local, zone) = iso.split_at(iso[clock..].find(['Z', '+', '-']).map_or(iso.len(), |offset| clock + offset));
    let sign = if local.starts_with('-') { "-" } else { "" };
    [sign, &local.replace(['-', ':', 'T'], ""), if zone == "Z" { "+00:00" } else { zone }].concat()
}

impl Hidden {
    /// What a plain value stands for, if it can be of this kind.
    pub fn restore(self, value: &Value<'_>) -> Option<Value<'static>> {
        match (self, value) {
            (Self::Real32, Value::Real(real)) => {
                Some(Value::Real32(*real as f32)).filter(|narrow| plain(narrow) == *value)
            }
            (Self::Decimal, Value::Integer(_) | Value::Real(_) | Value::Text(_)) => {
                number::parse_decimal(&value.to_string()).map(|(units, scale)| Value::Decimal { units, scale })
            }
            (Self::Json, Value::Text(text)) => Value::from_json(text).ok().map(Value::into_owned),
            (Self::Date, Value::Text(text)) => parsed(&iso_date(text)?, ValueKind::Date),
            (Self::Time, Value::Text(text)) => parsed(&iso_time(text)?, ValueKind::Time),
            (Self::DateTime, Value::Text(text)) => {
                let (date, time) = text.split_at_checked(8)?;
                parsed(&format!("{}T{}", iso_date(date)?, iso_time(time)?), ValueKind::DateTime)
            }
            _ => None,
        }
    }
}

fn parsed(iso: &str, kind: ValueKind) -> Option<Value<'static>> {
    Value::parse(iso, kind).map(Value::into_owned)
}

fn iso_date(fme: &str) -> Option<String> {
    Some([fme.get(..4)?, fme.get(4..6)?, fme.get(6..)?].join("-"))
}

fn iso_time(fme: &str) -> Option<String> {
    Some([fme.get(..2)?, fme.get(2..4)?, fme.get(4..)?].join(":"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_look_as_in_fme_and_come_back() {
        let cases = [
            (Hidden::Date, ValueKind::Date, "2024-02-29", Value::from("20240229")),
            (Hidden::Time, ValueKind::Time, "08:05:00.250", "080500.250".into()),
            (Hidden::DateTime, ValueKind::DateTime, "2024-02-29T08:05:00", "20240229080500".into()),
            (Hidden::DateTime, ValueKind::DateTime, "2024-02-29T08:05:00Z", "20240229080500+00:00".into()),
            (Hidden::DateTime, ValueKind::DateTime, "2024-02-29T08:05:00-03:30", "20240229080500-03:30".into()),
            (Hidden::Decimal, ValueKind::Decimal, "-12.35", Value::Real(-12.35)),
            (Hidden::Decimal, ValueKind::Decimal, "1200", Value::Integer(1200)),
            (Hidden::Decimal, ValueKind::Decimal, "0.12345678901234567891", "0.12345678901234567891".into()),
            (Hidden::Json, ValueKind::Json, "[1]", "[1]".into()),
        ];
        for (hidden, kind, text, shown) in cases {
            let value = Value::parse(text, kind).unwrap();
            assert_eq!(plain(&value), shown);
            assert_eq!(hidden.restore(&shown), Some(value));
        }
        assert_eq!(plain(&Value::Real32(0.1)), Value::Real(0.1));
        assert_eq!(Hidden::Real32.restore(&Value::Real(0.1)), Some(Value::Real32(0.1)));
    }

    #[test]
    fn a_value_that_no_longer_fits_its_kind_is_not_restored() {
        assert_eq!(Hidden::Date.restore(&"20230229".into()), None);
        assert_eq!(Hidden::Date.restore(&"1 März".into()), None);
        assert_eq!(Hidden::Real32.restore(&Value::Real(0.123456789012)), None);
    }
}
