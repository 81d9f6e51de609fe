//! Any value as a number, with whole numbers exact.

use geoferry_data::{Value, ValueKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i128),
    /// Never NaN.
    Real(f64),
}

impl Number {
    /// Text is a number if it is written as a decimal one.
    #[inline(always)]
    pub fn of(value: &Value<'_>) -> Option<Self> {
        match value {
            Value::Integer(whole) => Some(Self::Whole((*whole).into())),
            Value::Unsigned(whole) => Some(Self::Whole((*whole).into())),
            Value::Real(real) => (!real.is_nan()).then_some(Self::Real(*real)),
            _ => Self::of_other(value),
        }
    }

    fn of_other(value: &Value<'_>) -> Option<Self> {
        match value {
            Value::Text(text) | Value::Json(text) => Self::parse(text),
            // By way of text, so that 0.1 stays 0.1.
            Value::Real32(real) => Self::of(&Value::Real(real.to_string().parse().ok()?)),
            Value::Decimal { .. } => Self::parse(&value.to_string()),
            _ => None,
        }
    }

    #[inline]
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim_ascii();
        let is_numeral = |byte: u8| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E');
        if !text.bytes().all(is_numeral) {
            return None;
        }
        let without_zeros = text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
        match without_zeros.map_or(text, |(whole, _)| whole).parse() {
            Ok(whole) => Some(Self::Whole(whole)),
            Err(_) => Self::of(&Value::parse(text, ValueKind::Real)?),
        }
    }

    /// If it is whole and fits.
    #[inline]
    pub fn to_integer(self) -> Option<i64> {
        if let Self::Whole(whole) = self { whole.try_into().ok() } else { None }
    }

    #[inline]
    pub fn to_real(self) -> f64 {
        match self {
            Self::Whole(whole) => i64::try_from(whole).map_or_else(|_| whole as f64, |small| small as f64),
            Self::Real(real) => real,
        }
    }
}
