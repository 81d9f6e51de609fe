//! Numbers to and from text, only where the value survives.

/// The largest whole number up to which a double holds them all.
const EXACT_INTEGERS: u64 = 1 << f64::MANTISSA_DIGITS;

/// Any decimal number of this many digits survives in a double.
const SAFE_DIGITS: usize = f64::DIGITS as usize;

const ONES: u64 = u64::from_le_bytes([1; 8]);
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// A whole number in its plain spelling. `007`, `+7` and `-0` are not, since the spelling would be lost.
#[inline(always)]
pub fn parse_integer(text: &[u8]) -> Option<i64> {
    let (negative, digits) = match text {
        [b'-', digits @ ..] => (true, digits),
        _ => (false, text),
    };
    if digits.is_empty() || digits.len() > 19 || (digits[0] == b'0' && text.len() > 1) {
        return None;
    }
    // Eight digits at a time, and the few that are left over one by one.
    let (eights, digits) = digits.as_chunks();
    let mut magnitude =
        eights.iter().try_fold(0, |sum, eight| Some(sum * 100_000_000 + eight_digits(u64::from_le_bytes(*eight))?))?;
    for byte in digits {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        magnitude = magnitude * 10 + u64::from(digit);
    }
    if negative { 0i64.checked_sub_unsigned(magnitude) } else { i64::try_from(magnitude).ok() }
}

/// The number that eight ASCII digits spell, the first in the lowest byte.
#[inline(always)]
fn eight_digits(word: u64) -> Option<u64> {
    let digits = word ^ ZEROS;
    if (digits | digits.wrapping_add(ONES * 0x76)) & (ONES * 0x80) != 0 {
        return None;
    }
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

/// A number such as `-12.5` with at most 15 digits, which is most reals in most files. Its digits and its power of ten
/// are both exact in a double, so one division rounds correctly. No branch depends on how many digits there are.
#[inline(always)]
pub fn parse_short_real(text: &[u8]) -> Option<f64> {
    const POWERS: [f64; 15] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let length = unsigned.len();
    // Loads that overlap give all the bytes without reading past the end.
    let (start, end, width) = match (unsigned.first_chunk(), unsigned.last_chunk(), unsigned) {
        _ if length > 16 => return None,
        (Some(start), Some(end), _) => (u64::from_le_bytes(*start), u64::from_le_bytes(*end), 8),
        (.., [a, b, _]) => (u64::from(*a) | u64::from(*b) << 8, unsigned[2].into(), 1),
        _ => {
            (u32::from_le_bytes(*unsigned.first_chunk()?).into(), u32::from_le_bytes(*unsigned.last_chunk()?).into(), 4)
        }
    };
    // A longer whole part is left to the full parser.
    let others = start ^ (ONES * u64::from(b'.'));
    let point = (others.wrapping_sub(ONES) & !others & (ONES * 0x80)).trailing_zeros() as usize / 8;
    if point == 0 || point >= (length - 1).min(8) || (unsigned[0] == b'0' && point > 1) {
        return None;
    }
    let bytes = u128::from(start) | u128::from(end) << (8 * (length - width));
    let whole = u128::from(start & ((1 << (8 * point)) - 1));
    let digits = (bytes >> (8 * point + 8) << (8 * point) | whole) << (8 * (17 - length));
    let digits = digits | (u128::from(ZEROS) << 64 | u128::from(ZEROS)) >> (8 * (length - 1));
    let units = eight_digits(digits as u64)? * 100_000_000 + eight_digits((digits >> 64) as u64)?;
    let magnitude = units as i64 as f64 / POWERS.get(length - point - 1)?;
    Some(if length < text.len() { -magnitude } else { magnitude })
}

/// A decimal number whose digits survive in a double: `1.50` and `-2e3`, but not `02134`, `+49`, `nan` or twenty digits of pi.
#[inline]
pub fn parse_real(text: &[u8]) -> Option<f64> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    match unsigned {
        [b'0', b'0'..=b'9', ..] => return None,
        [b'0'..=b'9' | b'.', ..] => {}
        _ => return None,
    }
    let value: f64 = fast_float2::parse(text).ok()?;
    ((unsigned.len() <= SAFE_DIGITS && value.is_normal()) || digits_survive(unsigned, value)).then_some(value)
}

fn significant_digits(text: &[u8]) -> impl Iterator<Item = u8> + Clone {
    let end = text.iter().position(|byte| matches!(byte, b'e' | b'E')).unwrap_or(text.len());
    let is_significant = |byte: &u8| matches!(byte, b'1'..=b'9');
    let first = text[..end].iter().position(is_significant).unwrap_or(0);
    let last = text[..end].iter().rposition(is_significant).map_or(0, |index| index + 1);
    text[first..last].iter().copied().filter(u8::is_ascii_digit)
}

fn digits_survive(text: &[u8], value: f64) -> bool {
    let digits = significant_digits(text);
    let count = digits.clone().count();
    if count == 0 || (count <= SAFE_DIGITS && value.is_normal()) {
        return true;
    }
    if !value.is_finite() || count > usize::from(u16::MAX) {
        return false;
    }
    // Programs print a double either as briefly as they can or to a fixed number of digits.
    digits.clone().eq(significant_digits(zmij::Buffer::new().format_finite(value).as_bytes()))
        || digits.eq(significant_digits(format!("{value:.*e}", count - 1).as_bytes()))
}

/// The double that equals `integer`, within the range in which doubles hold every integer.
#[inline]
pub fn integer_as_real(integer: i128) -> Option<f64> {
    let real = integer as f64;
    (integer.unsigned_abs() <= u128::from(EXACT_INTEGERS)).then_some(real)
}

/// The integer that equals `real`, if there is one.
#[inline]
pub fn real_as_integer(real: f64) -> Option<i64> {
    (real.fract() == 0.0 && real >= i64::MIN as f64 && real < i64::MAX as f64).then_some(real as i64)
}

#[inline]
pub fn write_integer(integer: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(integer).as_bytes());
}

/// Appends the shortest text that reads back as `real`. A whole number keeps its `.0`; `NaN`, `inf` and `-inf` are so spelled.
#[inline]
pub fn write_real(real: impl zmij::Float, out: &mut Vec<u8>) {
    out.extend_from_slice(zmij::Buffer::new().format(real).as_bytes());
}

/// Appends `units` times ten to the power of minus `scale`, with `scale` decimals.
pub fn write_decimal(units: i128, scale: i8, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(units.unsigned_abs()).as_bytes();
    if units < 0 {
        out.push(b'-');
    }
    let places = usize::from(scale.unsigned_abs());
    if scale <= 0 {
        out.extend_from_slice(digits);
        out.resize(out.len() + if units == 0 { 0 } else { places }, b'0');
        return;
    }
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    out.push(b'.');
    out.resize(out.len() + places - fraction.len(), b'0');
    out.extend_from_slice(fraction);
}

/// The units and scale of a plain decimal number of at most 38 digits.
pub fn parse_decimal(text: &str) -> Option<(i128, i8)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let units: i128 = format!("{whole}{fraction}").parse().ok()?;
    let is_plain = fraction.bytes().all(|byte| byte.is_ascii_digit()) && fraction.len() <= 38;
    (is_plain && units.unsigned_abs() < 10u128.pow(38)).then_some((units, fraction.len() as i8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_spellings_are_integers() {
        for (text, integer) in
            [("0", 0), ("-12", -12), ("9223372036854775807", i64::MAX), ("-9223372036854775808", i64::MIN)]
        {
            assert_eq!(parse_integer(text.as_bytes()), Some(integer));
        }
        for text in ["", "-", "-0", "007", "+7", "1.0", " 1", "9223372036854775808", "99999999999999999999"] {
            assert_eq!(parse_integer(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn reals_are_numbers_only_if_their_digits_survive() {
        let numbers = [
            "1.50",
            "-0.0",
            "0",
            ".5",
            "2e3",
            "0.10000000000000001",
            "0.30000000000000004",
            "2000000000.500000000000000",
            "5e-324",
        ];
        for text in numbers {
            assert_eq!(parse_real(text.as_bytes()), text.parse().ok(), "{text}");
        }
        for text in [
            "02134",
            "+49",
            "nan",
            "inf",
            "1e999",
            "1e-999",
            "9007199254740993",
            "3.14159265358979323846",
            "1.2.3",
            ".",
        ] {
            assert_eq!(parse_real(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn decimals_keep_their_places() {
        for text in ["0.05", "-0.050", "12", "-12.5", "0"] {
            let (units, scale) = parse_decimal(text).unwrap();
            let mut out = Vec::new();
            write_decimal(units, scale, &mut out);
            assert_eq!(out, text.as_bytes());
        }
        assert_eq!(parse_decimal("1.-5"), None);
    }
}
