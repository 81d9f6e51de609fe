//! Reads reals such as `-12.5` with at most 15 digits from within a text, sixteen bytes at a time.

use std::ops::Range;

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

    /// Whether its magnitude is below a limit of at most a thousand.
    #[inline(always)]
    pub fn is_below(&self, limit: usize) -> bool {
        let whole = &self.window[16 - self.digits..16 - self.decimals];
        whole.len() <= 3 && whole.iter().fold(0, |sum, digit| sum * 10 + usize::from(digit & 0x0f)) < limit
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

/// The number of eight digits, the first in the lowest byte.
#[inline(always)]
fn eight(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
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
