//! Numbers, dates and truth values as `.dbf` files spell them.

use geoferry_plugin::{Date, number};

/// Zero in each byte that is a blank or NUL, which alone have no other bit than 0x20.
#[inline]
fn content_of(word: &[u8; 8]) -> u64 {
    u64::from_le_bytes(*word) & !u64::from_le_bytes([b' '; 8])
}

/// Without the blanks and NULs that fill a field on the right.
#[inline]
pub fn trim_end(mut bytes: &[u8]) -> &[u8] {
    // Text fields are mostly padding, so take eight bytes at a time.
    while let Some((rest, last)) = bytes.split_last_chunk::<8>() {
        let content = content_of(last);
        if content != 0 {
            return &bytes[..bytes.len() - content.leading_zeros() as usize / 8];
        }
        bytes = rest;
    }
    &bytes[..bytes.iter().rposition(|byte| byte & !b' ' != 0).map_or(0, |last| last + 1)]
}

/// The spelling in a field that is not text, or `None` for null, which programs write as blanks, `*` or `?`.
#[inline]
pub fn spelling(bytes: &[u8]) -> Option<&[u8]> {
    let blank_words = bytes.as_chunks().0.iter().take_while(|word| content_of(word) == 0).count();
    let bytes = &bytes[8 * blank_words..];
    let bytes = match bytes.first_chunk() {
        Some(word) => &bytes[content_of(word).trailing_zeros() as usize / 8..],
        None => &bytes[bytes.iter().position(|byte| byte & !b' ' != 0)?..],
    };
    let text = trim_end(bytes);
    let is_null = matches!(text, b"?" | b"." | b"-") || text.iter().all(|byte| *byte == b'*');
    (!is_null).then_some(text)
}

/// A whole number, perhaps with a sign, leading zeros or a fraction of zeros.
#[inline]
pub fn integer(text: &[u8]) -> Option<i64> {
    number::parse_integer(text).or_else(|| match decimal(text) {
        Some((units, 0)) => units.try_into().ok(),
        Some(_) => None,
        None => number::real_as_integer(real(text)?),
    })
}

#[inline]
pub fn real(text: &[u8]) -> Option<f64> {
    // Fields are filled with zeros to their full number of decimals. Zeros after a point can go without changing the value.
    let zeros = text
        .last_chunk::<16>()
        .map_or(0, |end| (u128::from_le_bytes(*end) ^ u128::from_le_bytes([b'0'; 16])).leading_zeros() / 8);
    let short = number::parse_short_real(&text[..text.len() - zeros as usize]);
    short.or_else(|| fast_float2::parse(text).ok()).or_else(|| with_point(text)?.parse().ok())
}

/// Units and the smallest scale that holds them.
pub fn decimal(text: &[u8]) -> Option<(i128, i8)> {
    let text = with_point(text)?;
    number::parse_decimal(if text.contains('.') { text.trim_end_matches('0') } else { &text })
}

/// Programs that follow the user's locale write a decimal comma. None groups digits.
fn with_point(text: &[u8]) -> Option<String> {
    Some(str::from_utf8(text).ok()?.replace(',', "."))
}

/// Whether the number is the spelling of a double, rounded or cut at any place.
pub fn is_double(text: &[u8]) -> bool {
    if number::parse_real(text).is_some() {
        return true;
    }
    let Some(value) = real(text) else { return false };
    let digits = |text: &[u8]| -> Vec<u8> {
        let mantissa = text.iter().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
        mantissa.filter(|byte| byte.is_ascii_digit()).skip_while(|digit| **digit == b'0').copied().collect()
    };
    let mut spelled = digits(text);
    while spelled.pop_if(|digit| *digit == b'0').is_some() {}
    let printed = |places: usize| digits(format!("{value:.places$e}").as_bytes());
    spelled.is_empty() || printed(spelled.len() - 1) == spelled || printed(spelled.len() + 20).starts_with(&spelled)
}

/// `YYYYMMDD`. All zeros are null, which is `Some(None)`.
#[inline]
pub fn date(text: &[u8]) -> Option<Option<Date>> {
    let date = match *text {
        [y1, y2, y3, y4, m1, m2, d1, d2] => Date::parse(&[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2]),
        _ => Date::parse(text),
    };
    (date.is_some() || text.iter().all(|byte| b"0 ".contains(byte))).then_some(date)
}

pub fn truth(text: &[u8]) -> Option<bool> {
    match text {
        [b'T' | b't' | b'Y' | b'y' | b'1'] => Some(true),
        [b'F' | b'f' | b'N' | b'n' | b'0'] => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_trimmed_at_every_length() {
        for length in 0..20 {
            for padding in 0..20 {
                let text = "@".repeat(length);
                assert_eq!(trim_end(format!("{text}{}", &" \0".repeat(10)[..padding]).as_bytes()), text.as_bytes());
            }
        }
    }

    #[test]
    fn integers_have_many_spellings() {
        for text in ["12", "+12", "0012", "12.", "12.000", "12,0", "1.2e1"] {
            assert_eq!(integer(text.as_bytes()), Some(12), "{text}");
        }
        for text in ["12.5", "twelve", "9223372036854775808", "1 2"] {
            assert_eq!(integer(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn long_spellings_of_a_double_are_told_from_longer_numbers() {
        for text in ["0.1", "123.450000000000003", "123.450000000000002", "+007,50", "1e300", "100000000000000000000"] {
            assert!(is_double(text.as_bytes()), "{text}");
        }
        for text in ["123456789012345678.91", "9007199254740993", "1e999", "x"] {
            assert!(!is_double(text.as_bytes()), "{text}");
        }
    }
}
