//! Reads numbers such as `-12.5` with at most 15 digits from within a text, sixteen bytes at a time.

use std::ops::Range;

use geoferry_plugin::number::parse_integer;
use wide::u8x16;

const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// For each count, the low four bits of so many last bytes.
const LAST_DIGITS: [[u8; 16]; 17] = {
    let (mut masks, mut count) = ([[0; 16]; 17], 1);
    while count <= 16 {
        masks[count] = masks[count - 1];
        masks[count][16 - count] = 0x0f;
        count += 1;
    }
    masks
};

pub struct ShortReal<'a> {
    /// It ends where the number does.
    window: &'a [u8; 17],
    is_negative: bool,
    digits: usize,
    decimals: usize,
}

/// The power of ten of a real's first digit, and in the low four bits that digit.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Magnitude(usize);

impl Magnitude {
    /// 60 for all from 50 up to 60.
    pub fn bound(self) -> u64 {
        (self.0 as u64 % 16 + 1) * 10_u64.pow(self.0 as u32 >> 4)
    }
}

impl<'a> ShortReal<'a> {
    /// `None` for anything else, and also near the start of the text.
    #[inline(always)]
    pub fn find(text: &'a [u8], field: Range<usize>) -> Option<Self> {
        let window: &[u8; 17] = text[..field.end].last_chunk()?;
        let is_negative = *text.get(field.start)? == b'-';
        let length = field.len().checked_sub(is_negative.into()).filter(|length| (3..=16).contains(length))?;
        let bytes = u8x16::from_array(*window.last_chunk()?);
        let values = bytes - u8x16::splat(b'0');
        let within = 0xffff & (0xffff << (16 - length));
        let others = !values.min(u8x16::splat(9)).simd_eq(values).to_bitmask() & within;
        let points = bytes.simd_eq(u8x16::splat(b'.')).to_bitmask() & within;
        let decimals = 15_usize.wrapping_sub(points.trailing_zeros() as usize);
        let whole = (length - 1).wrapping_sub(decimals);
        let is_real =
            (others == points) & (points & points.wrapping_sub(1) == 0) & (decimals.wrapping_sub(1) < length - 2);
        (is_real & ((whole == 1) | (window[17 - length] != b'0'))).then_some(Self {
            window,
            is_negative,
            digits: length - 1,
            decimals,
        })
    }

    #[inline(always)]
    pub fn magnitude(&self) -> Magnitude {
        Magnitude((self.digits - self.decimals - 1) << 4 | usize::from(self.window[16 - self.digits] & 0x0f))
    }

    /// Its digits and its power of ten are both exact in a double, so one division rounds correctly.
    #[inline(always)]
    pub fn value(&self) -> f64 {
        let [in_place, moved_up] = [self.window.last_chunk(), self.window.first_chunk()]
            .map(|bytes| u8x16::from_array(*bytes.unwrap_or(&[0; 16])));
        let (fraction, all) =
            (u8x16::from_array(LAST_DIGITS[self.decimals]), u8x16::from_array(LAST_DIGITS[self.digits]));
        let digits = u128::from_le_bytes(((in_place & fraction) | (moved_up & (all ^ fraction))).to_array());
        let magnitude =
            (eight(digits as u64) * 100_000_000 + eight((digits >> 64) as u64)) as i64 as f64 / POWERS[self.decimals];
        f64::from_bits(magnitude.to_bits() | u64::from(self.is_negative) << 63)
    }
}

#[inline(always)]
pub fn short_real_in(text: &[u8], field: Range<usize>) -> Option<f64> {
    ShortReal::find(text, field).map(|real| real.value())
}

/// For a plainly spelled integer of up to 53 bits, one that fits the same types. It is read only if its length does not tell.
#[inline(always)]
pub fn short_integer_like(text: &[u8], field: Range<usize>) -> Option<i64> {
    let is_negative = *text.get(field.start)? == b'-';
    let length = field.len().wrapping_sub(is_negative.into());
    // Ten digits may or may not fit in 32 bits, and sixteen in a real.
    let window = text[..field.end].last_chunk().filter(|_| matches!(length, 1..=9 | 11..=15));
    let Some(window): Option<&[u8; 16]> = window else {
        return parse_integer(&text[field]).filter(|own| own.unsigned_abs() <= 1 << 53);
    };
    let values = u8x16::from_array(*window) - u8x16::splat(b'0');
    let others = (!values.min(u8x16::splat(9)).simd_eq(values).to_bitmask() & 0xffff) >> (16 - length);
    let like = if length > 9 { 10_000_000_000 } else { 1 };
    ((others == 0) & ((window[16 - length] != b'0') | (field.len() == 1))).then_some(if is_negative {
        -like
    } else {
        like
    })
}

/// The number of eight digits, the first in the lowest byte.
#[inline(always)]
fn eight(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

#[cfg(test)]
#[test]
fn an_integer_is_like_one_of_the_same_types() {
    let fits = |integer: i64| (integer < 0, i32::try_from(integer).is_ok());
    let edges = (0..19).map(|power| 10_i64.pow(power)).chain([1 << 31, 1 << 53]);
    let numbers =
        edges.flat_map(|edge| [edge - 1, edge, edge + 1]).flat_map(|own| [own.to_string(), format!("-{own}")]);
    for number in numbers.chain(["", "-", "007", "+7", "1.5", "1 ", "1-2", "--1"].map(String::from)) {
        let text = format!("9.9,9.9,9.9,9.9,9{number},");
        let like = short_integer_like(text.as_bytes(), 17..text.len() - 1);
        assert_eq!(
            like.map(fits),
            parse_integer(number.as_bytes()).filter(|own| own.unsigned_abs() <= 1 << 53).map(fits),
            "{number}"
        );
    }
}

#[cfg(test)]
#[test]
fn a_bound_is_the_next_round_number() {
    for (number, bound) in [("0.5", 1), ("-9.99", 10), ("89.9", 90), ("90.0", 100), ("-179.25", 200)] {
        let text = format!("9.9,9.9,9.9,9.9,9{number}");
        assert_eq!(ShortReal::find(text.as_bytes(), 17..text.len()).unwrap().magnitude().bound(), bound);
    }
}

#[cfg(test)]
#[test]
fn short_reals_agree_with_the_full_parser() {
    let read = |number: &str| short_real_in(format!("9.9,9.9,9.9,9.9,9{number},").as_bytes(), 17..17 + number.len());
    let mut state = 1u64;
    for _ in 0..200_000 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let mut text = format!("{:020}", state >> 8)[4..][..2 + (state >> 60) as usize % 15].to_owned();
        let fits = text.len() <= 15;
        text.insert(1 + (state >> 40) as usize % (text.len() - 1), '.');
        for text in [format!("-{text}"), text] {
            let expected = geoferry_plugin::number::parse_real(text.as_bytes()).filter(|_| fits);
            assert_eq!(read(&text).map(f64::to_bits), expected.map(f64::to_bits), "{text}");
        }
    }
    for text in ["", "-", "123", "12.", ".55", "1.5e3", "1.2.3", "--1.5", "1 .5", "-.5"] {
        assert_eq!(read(text), None, "{text}");
    }
}
