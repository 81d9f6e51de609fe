//! Numbers as each country writes them.

use geoferry_plugin::Value;
pub use geoferry_plugin::number::parse_short_real as short_real;
use geoferry_plugin::number::{parse_integer, parse_real};

use crate::settings::Decimal;

/// Marks between thousands that are never decimal marks. An ordinary space is not one, as it also splits postcodes.
const SPACERS: [&str; 5] = ["\u{a0}", "\u{202f}", "\u{2009}", "'", "\u{2019}"];

const LONGEST_NUMBER: usize = 64;

/// Whether a number uses the point or comma that is not its decimal mark to group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    None,
    /// As in `1,234` and `10.200.100`, which may be something else.
    Doubtful,
    /// As in `1,234.5`.
    Certain,
}

/// The number, if its value survives.
pub fn read(text: &[u8], mark: Decimal) -> Option<(Value<'static>, Grouping)> {
    if is_code_with_e(text) {
        return None;
    }
    if mark == Decimal::Point
        && let Some(number) = plain(text)
    {
        return Some((number, Grouping::None));
    }
    let mut buffer = [0; LONGEST_NUMBER];
    let (respelled, grouping) = respell(text, mark, &mut buffer)?;
    Some((plain(respelled)?, grouping))
}

/// Such as `12E3`. A program that writes an exponent puts one digit before it, or a point, or gives it a sign.
fn is_code_with_e(text: &[u8]) -> bool {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    digits > 1 && matches!(&text[digits..], [b'E' | b'e', b'0'..=b'9', ..])
}

/// The values that the writer spells in letters.
pub fn non_finite(text: &[u8]) -> Option<f64> {
    match text {
        b"NaN" => Some(f64::NAN),
        b"inf" => Some(f64::INFINITY),
        b"-inf" => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

/// Any finite number. A plus sign, leading zeros and excess digits do a coordinate no harm.
#[inline]
pub fn coordinate(text: &[u8], mark: Decimal) -> Option<f64> {
    let direct = if mark == Decimal::Point { fast_float2::parse(text).ok() } else { None };
    let respelled = || fast_float2::parse(respell(text, mark, &mut [0; LONGEST_NUMBER])?.0).ok();
    direct.or_else(respelled).filter(|number: &f64| number.is_finite())
}

fn plain(text: &[u8]) -> Option<Value<'static>> {
    let unsigned = || match text {
        [b'1'..=b'9', ..] if text.len() >= 19 => str::from_utf8(text).ok()?.parse().ok().map(Value::Unsigned),
        _ => None,
    };
    parse_integer(text).map(Value::Integer).or_else(unsigned).or_else(|| parse_real(text).map(Value::Real))
}

/// The number with an ASCII sign, a decimal point and no marks between thousands.
fn respell<'a>(text: &[u8], mark: Decimal, buffer: &'a mut [u8; LONGEST_NUMBER]) -> Option<(&'a [u8], Grouping)> {
    let (decimal, thousands) = if mark == Decimal::Point { (b'.', ",") } else { (b',', ".") };
    let mut length = 0;
    let mut append = |bytes: &[u8]| {
        buffer.get_mut(length..length + bytes.len())?.copy_from_slice(bytes);
        length += bytes.len();
        Some(())
    };
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();

    let mut rest = text;
    if let Some(unsigned) = rest.strip_prefix(b"-").or(rest.strip_prefix("\u{2212}".as_bytes())) {
        append(b"-")?;
        rest = unsigned;
    } else if let Some(unsigned) = rest.strip_prefix(b"+") {
        append(b"+")?;
        rest = unsigned;
    }
    let (first, mut rest) = rest.split_at(digits(rest));
    append(first)?;
    let may_group = (1..=3).contains(&first.len()) && first[0] != b'0' && rest.len() > 3;
    let spacer = SPACERS.into_iter().chain([thousands]).find(|spacer| may_group && rest.starts_with(spacer.as_bytes()));
    while let Some(group) = spacer.and_then(|spacer| rest.strip_prefix(spacer.as_bytes())) {
        append(group.get(..3).filter(|_| digits(group) == 3)?)?;
        rest = &group[3..];
    }
    let fraction = rest.strip_prefix(&[decimal]);
    if fraction.is_some() {
        append(b".")?;
    }
    let tail = fraction.unwrap_or(rest);
    append(Some(tail).filter(|tail| !tail.contains(&b'.') && fraction.is_none_or(|places| digits(places) > 0))?)?;
    let grouping = match (spacer == Some(thousands), fraction) {
        (false, _) => Grouping::None,
        (true, None) => Grouping::Doubtful,
        (true, Some(_)) => Grouping::Certain,
    };
    Some((&buffer[..length], grouping))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_reads_its_own_spellings() {
        let cases = [
            ("2,35", None, Some("2.35")),
            ("2.35", Some("2.35"), None),
            ("1,234", Some("1234"), Some("1.234")),
            ("0,234", None, Some("0.234")),
            ("1234,567", None, Some("1234.567")),
            ("-1.234.567,5", None, Some("-1234567.5")),
            ("1,234.5", Some("1234.5"), None),
            ("1\u{a0}234,5", None, Some("1234.5")),
            ("1'234", Some("1234"), Some("1234")),
            ("\u{2212}7", Some("-7"), Some("-7")),
            ("1,5E3", None, Some("1500.0")),
            ("18446744073709551615", Some("18446744073709551615"), Some("18446744073709551615")),
            ("1,23,456", None, None),
            ("1,2,3", None, None),
            ("1,", None, None),
            ("02,5", None, None),
            ("+49", None, None),
            ("12E3", None, None),
            ("12E+3", Some("12000.0"), Some("12000.0")),
            ("2e3", Some("2000.0"), Some("2000.0")),
            ("123 456", None, None),
        ];
        for (text, with_point, with_comma) in cases {
            let [point, comma] = [Decimal::Point, Decimal::Comma]
                .map(|mark| read(text.as_bytes(), mark).map(|(number, _)| number.to_string()));
            assert_eq!((point.as_deref(), comma.as_deref()), (with_point, with_comma), "{text}");
        }
    }

    #[test]
    fn short_reals_agree_with_the_full_parser() {
        let mut state = 1u64;
        for _ in 0..200_000 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let mut text = format!("{:020}", state >> 8)[4..][..2 + (state >> 60) as usize % 15].to_owned();
            let fits = text.len() <= 15;
            text.insert(1 + (state >> 40) as usize % (text.len() - 1), '.');
            let fits = fits && text.find('.') < Some(if text.len() < 8 { 4 } else { 8 });
            for text in [format!("-{text}"), text] {
                let expected = parse_real(text.as_bytes()).filter(|_| fits);
                assert_eq!(short_real(text.as_bytes()).map(f64::to_bits), expected.map(f64::to_bits), "{text}");
            }
        }
        for text in ["", "-", "1", "1.", ".5", "1.5e3", "1.2.3", "--1.5"] {
            assert_eq!(short_real(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn coordinates_may_be_spelled_freely_but_must_be_finite() {
        assert_eq!(coordinate(b"+007.50", Decimal::Point), Some(7.5));
        assert_eq!(coordinate(b"+007,50", Decimal::Comma), Some(7.5));
        for text in ["", "NaN", "inf", "1e999", "7.5E"] {
            assert_eq!(coordinate(text.as_bytes(), Decimal::Point), None, "{text}");
        }
    }
}
