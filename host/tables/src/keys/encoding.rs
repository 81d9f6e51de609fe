//! Writes a value as bytes that sort as the value does.

use geoferry_data::number::{parse_integer, parse_real};
use geoferry_data::{Date, DateTime, Time, Value};
use geoferry_expr::as_text;

use crate::Number;

const MISSING: u8 = 1;
const NULL: u8 = 2;
const EMPTY: u8 = 3;
const NUMBER: u8 = 4;
const TEXT: u8 = 5;

/// What follows the nearest double, and says on which side of it the number is.
const BELOW: u8 = 0;
const EXACT: u8 = 1;
const ABOVE: u8 = 2;
const MORE_DIGITS: u8 = 3;

const NANOS_A_DAY: i128 = 86_400_000_000_000;

/// How values are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// Text equals a number only if it is the number's usual spelling: `7`, but not `007`. Missing, null and empty differ.
    Spelling,
    /// Text that reads as a number is that number. Missing, null and empty differ.
    Value,
    /// Everything is text. Missing, null and empty differ.
    Text,
    /// As `Value`, but missing, null and empty are alike.
    AutomaticOrder,
    /// As `Text`, but missing, null and empty are alike.
    AlphabeticOrder,
    /// What is no number is 0.
    NumericOrder,
    /// As `AlphabeticOrder`, with each row of digits as a number, so that `a2` comes before `a10`.
    NaturalOrder,
}

impl Comparison {
    #[inline]
    pub(super) fn encode(self, value: &Value<'_>, out: &mut Vec<u8>) {
        let blank = match value {
            Value::Missing => MISSING,
            Value::Null => NULL,
            Value::Text(text) if text.is_empty() => EMPTY,
            _ => return self.encode_filled(value, out),
        };
        match self {
            Self::Spelling | Self::Value | Self::Text => out.push(blank),
            Self::AutomaticOrder | Self::AlphabeticOrder | Self::NaturalOrder => out.push(EMPTY),
            Self::NumericOrder => real(0.0, EXACT, out),
        }
    }

    #[inline]
    fn encode_filled(self, value: &Value<'_>, out: &mut Vec<u8>) {
        match (self, value) {
            (Self::Text | Self::AlphabeticOrder, _) => {
                text(out, |out| out.extend_from_slice(as_text(value).as_bytes()))
            }
            (Self::NaturalOrder, _) => natural(as_text(value).as_bytes(), out),
            (_, Value::Integer(whole)) => integer((*whole).into(), out),
            (Self::Spelling, Value::Text(spelled)) if !is_usual_spelling(spelled) => {
                text(out, |out| out.extend_from_slice(spelled.as_bytes()));
            }
            _ => match Number::of(value) {
                Some(known) => number(known, value, out),
                None if self == Self::NumericOrder && !is_temporal(value) => real(0.0, EXACT, out),
                None => text(out, |out| write_comparably(value, out)),
            },
        }
    }
}

fn is_temporal(value: &Value<'_>) -> bool {
    matches!(value, Value::Date(_) | Value::Time(_) | Value::DateTime(_))
}

#[inline]
fn is_usual_spelling(text: &str) -> bool {
    let is_of_real = || parse_real(text.as_bytes()).is_some_and(|real| as_text(&Value::Real(real)) == text);
    let is_of_large = || text.len() > 18 && text.parse::<i128>().is_ok_and(|whole| whole.to_string() == text);
    parse_integer(text.as_bytes()).is_some() || is_of_real() || is_of_large()
}

/// ISO 8601 sorts as time does, once all zones are one.
#[inline]
fn write_comparably(value: &Value<'_>, out: &mut Vec<u8>) {
    let Value::DateTime(when @ DateTime { offset_minutes: Some(_), .. }) = value else { return value.write_text(out) };
    let (days, nanos) = (when.instant().div_euclid(NANOS_A_DAY), when.instant().rem_euclid(NANOS_A_DAY));
    DateTime { date: Date(days as i32), time: Time(nanos as i64), offset_minutes: None }.write(out);
    // Unlike `Z`, this sorts before the point of a fraction.
    out.extend_from_slice(b"+00:00");
}

/// UTF-8 never has the byte 255, so adding one to each leaves 0 free to mark the end.
#[inline]
fn text(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.push(TEXT);
    let start = out.len();
    write(out);
    out[start..].iter_mut().for_each(|byte| *byte += 1);
    out.push(0);
}

fn natural(spelled: &[u8], out: &mut Vec<u8>) {
    out.push(TEXT);
    for stretch in spelled.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()) {
        if stretch[0].is_ascii_digit() {
            let digits = &stretch[stretch.iter().take_while(|digit| **digit == b'0').count()..];
            out.push(b'0' + 1);
            out.extend((digits.len() as u32).to_be_bytes());
            out.extend_from_slice(digits);
        } else {
            out.extend(stretch.iter().map(|byte| byte + 1));
        }
    }
    out.push(0);
}

#[inline]
fn number(known: Number, value: &Value<'_>, out: &mut Vec<u8>) {
    match (known, value) {
        (Number::Whole(whole), _) => integer(whole, out),
        (Number::Real(nearest), Value::Decimal { .. }) => spelled_real(nearest, &value.to_string(), out),
        (Number::Real(nearest), Value::Text(spelled) | Value::Json(spelled)) => spelled_real(nearest, spelled, out),
        (Number::Real(exact), _) => real(exact, EXACT, out),
    }
}

/// Numbers of more digits than a double has must not match for that reason alone.
fn spelled_real(nearest: f64, spelled: &str, out: &mut Vec<u8>) {
    let unsigned = spelled.trim_ascii().trim_start_matches(['+', '-', '0']);
    if unsigned.len() <= f64::DIGITS as usize || parse_real(unsigned.as_bytes()).is_some() {
        return real(nearest, EXACT, out);
    }
    real(nearest, MORE_DIGITS, out);
    let start = out.len();
    text(out, |out| out.extend(unsigned.trim_end_matches('0').bytes()));
    if nearest < 0.0 {
        out[start..].iter_mut().for_each(|byte| *byte = !*byte);
    }
}

#[inline]
fn integer(whole: i128, out: &mut Vec<u8>) {
    // Converting 64 bits is one instruction, and 128 a call.
    if let Some(small) = i64::try_from(whole).ok().filter(|small| small.unsigned_abs() >> f64::MANTISSA_DIGITS == 0) {
        return real(small as f64, EXACT, out);
    }
    let nearest = whole as f64;
    let beyond = whole - nearest as i128;
    if beyond == 0 {
        return real(nearest, EXACT, out);
    }
    real(nearest, if beyond < 0 { BELOW } else { ABOVE }, out);
    out.extend(beyond.to_be_bytes());
}

#[inline]
fn real(real: f64, side: u8, out: &mut Vec<u8>) {
    // Adding zero turns -0 into 0.
    let bits = (real + 0.0).to_bits();
    let mut key = [NUMBER; 10];
    key[1..9].copy_from_slice(&(if real < 0.0 { !bits } else { bits | 1 << 63 }).to_be_bytes());
    key[9] = side;
    out.extend_from_slice(&key);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(comparison: Comparison, value: &Value<'_>) -> Vec<u8> {
        let mut key = Vec::new();
        comparison.encode(value, &mut key);
        key
    }

    /// The values of each step are equal, and below those of the next.
    #[track_caller]
    fn assert_ascending(comparison: Comparison, steps: &[&[Value<'_>]]) {
        for step in steps {
            step.iter().for_each(|value| assert_eq!(key(comparison, value), key(comparison, &step[0]), "{value:?}"));
        }
        for pair in steps.windows(2) {
            let (lower, higher) = (key(comparison, &pair[0][0]), key(comparison, &pair[1][0]));
            assert!(lower < higher && !higher.starts_with(&lower), "{pair:?}");
        }
    }

    fn when(text: &str) -> Value<'static> {
        Value::DateTime(DateTime::parse(text.as_bytes()).unwrap())
    }

    #[test]
    fn numbers_are_equal_across_types_and_keep_all_their_digits() {
        let decimal = |units, scale| Value::Decimal { units, scale };
        assert_ascending(
            Comparison::Value,
            &[
                &[Value::Missing],
                &[Value::Null],
                &["".into()],
                &[f64::NEG_INFINITY.into()],
                &[i64::MIN.into()],
                &[(i64::MIN + 1).into()],
                &[(-0.5).into(), "-.5".into()],
                &[0.into(), (-0.0).into(), "0.00".into()],
                &[0.1.into(), Value::Real32(0.1), decimal(10, 2), "1e-1".into()],
                &["0.1000000000000000000001".into(), decimal(1_000_000_000_000_000_000_001, 22)],
                &["0.1000000000000000000002".into()],
                &[7.into(), 7.0.into(), "7".into(), "007".into(), " +7.0".into(), decimal(700, 2)],
                &[(1 << 53).into(), 9_007_199_254_740_992.0.into()],
                &[((1 << 53) + 1).into(), "9007199254740993".into()],
                &[(i64::MAX - 1).into()],
                &[i64::MAX.into()],
                &[Value::Unsigned(u64::MAX), "18446744073709551615".into()],
                &["123456789012345678901234567890".into()],
                &["123456789012345678901234567891".into()],
                &["a".into()],
                &["a\0".into()],
                &["nan".into()],
            ],
        );
    }

    #[test]
    fn only_the_usual_spelling_is_in_the_group_of_a_number() {
        let steps: [&[Value<'_>]; 4] =
            [&[7.into(), 7.0.into(), "7".into()], &[7.5.into(), "7.5".into()], &["007".into()], &["7.0".into()]];
        assert_ascending(Comparison::Spelling, &steps);
        assert_ascending(Comparison::Text, &[&["007".into()], &[10.into()], &[7.into(), 7.0.into(), "7".into()]]);
    }

    #[test]
    fn times_are_ordered_as_instants() {
        let noon = [when("2020-01-01T12:00:00Z"), when("2020-01-01T14:00:00+02:00")];
        let steps = [&[when("2020-01-02T01:00:00+14:00")][..], &noon, &[when("2020-01-01T12:00:00.5Z")]];
        assert_ascending(Comparison::AutomaticOrder, &steps);
    }

    #[test]
    fn natural_order_reads_digits_as_numbers() {
        let steps: [&[Value<'_>]; 5] =
            [&[Value::Null, "".into()], &["a".into()], &["a2".into(), "a02".into()], &["a2b".into()], &["a10".into()]];
        assert_ascending(Comparison::NaturalOrder, &steps);
    }
}
