//! Reads numbers such as `-12.5`, of at most 15 digits, from many cells at once with vector instructions.
//!
//! Each cell is seen as the sixteen bytes that it ends with, and each `u16` here has a bit for each of those.

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i16x32, i32x16, mask8x64, u8x64, u16x32};

/// A bit for each fits in a `u64`.
pub const CELLS: usize = 64;

const LAST: u16 = 1 << 15;

/// Room to work in.
pub struct Tails([[u8; 16]; CELLS]);

/// What some cells hold. Those that are neither integers nor reals are left to the full parsers.
pub struct Numbers {
    /// Exact for integers, and 0 for cells that were not read.
    pub values: [f64; CELLS],
    /// A bit for each cell that is a number without a point.
    pub integers: u64,
    /// A bit for each cell that is a number with one.
    pub reals: u64,
}

/// One kind of byte in each cell, as the bytes of a `u16`.
type Bits = [[u8; 2]; CELLS];

/// Where the parts of each number are. A cell that is no number has none.
struct Forms {
    signs: [u16; CELLS],
    points: [u16; CELLS],
    /// Up to the point, each byte takes the one before it, which closes the gap.
    moved: Bits,
    /// Where the digits then are.
    digits: Bits,
}

impl Numbers {
    /// The least and the greatest of the values.
    #[inline(always)]
    pub fn range<S: Simd>(&self, simd: S) -> [f64; 2] {
        let [mut least, mut greatest] = [f64x8::splat(simd, self.values[0]); 2];
        for eight in self.values.chunks_exact(8) {
            let eight = f64x8::from_slice(simd, eight);
            (least, greatest) = (least.min(eight), greatest.max(eight));
        }
        [least.reduce_min(), greatest.reduce_max()]
    }
}

impl Default for Tails {
    fn default() -> Self {
        Self([[0; 16]; CELLS])
    }
}

impl Tails {
    /// Cells near the start of the text are not read.
    #[inline(always)]
    pub fn read<S: Simd>(&mut self, simd: S, text: &[u8], cells: impl Iterator<Item = Range<usize>>) -> Numbers {
        let mut within = [0; CELLS];
        for (index, cell) in (0..CELLS).zip(cells) {
            let length = cell.end.wrapping_sub(cell.start);
            if let (Some(tail), ..=16) = (text.array_windows().nth(cell.end.wrapping_sub(16)), length) {
                (self.0[index], within[index]) = (*tail, (0xffff_0000_u32 >> length) as u16);
            }
        }
        let forms = self.forms(simd, &within);
        let reals = nonzero(simd, &forms.points);
        let integers = nonzero(simd, &forms.digits.map(u16::from_le_bytes)) & !reals;
        let (halves, mut values) = (self.halves(simd, black_box(&forms)), [0.0; CELLS]);
        for (index, value) in values.iter_mut().enumerate() {
            // The digits and the power of ten are both exact in a double, so one division rounds correctly.
            let digits = f64::from(halves[index][0]) * 1e8 + f64::from(halves[index][1]);
            let factor = |places: u16, power| if forms.points[index] & places != 0 { power } else { 1.0 };
            let power = factor(0x5555, 1e1) * factor(0x3333, 1e2) * (factor(0x0f0f, 1e4) * factor(0x00ff, 1e8));
            *value = f64::from_bits((digits / power).to_bits() | u64::from(forms.signs[index] != 0) << 63);
        }
        Numbers { values, integers, reals }
    }

    #[inline(always)]
    fn four<S: Simd>(&self, simd: S, four: usize) -> u8x64<S> {
        u8x64::from_slice(simd, self.0[4 * four..][..4].as_flattened())
    }

    #[inline(always)]
    fn forms<S: Simd>(&self, simd: S, within: &[u16; CELLS]) -> Forms {
        let mut kinds: [Bits; 4] = [[[0; 2]; CELLS]; 4];
        for four in 0..CELLS / 4 {
            let bytes = self.four(simd, four);
            let found = [(bytes - b'0').simd_le(9), bytes.simd_eq(b'0'), bytes.simd_eq(b'.'), bytes.simd_eq(b'-')];
            for (kind, found) in kinds.iter_mut().zip(found) {
                kind.as_flattened_mut().as_chunks_mut().0[four] = found.to_bitmask().to_le_bytes();
            }
        }
        // Otherwise the compiler passes the bits through registers, which takes three times as long as through memory.
        let kinds = black_box(&kinds);
        let mut forms =
            Forms { signs: [0; CELLS], points: [0; CELLS], moved: [[0; 2]; CELLS], digits: [[0; 2]; CELLS] };
        // No step branches, so that the compiler gives each cell a lane of a vector.
        for (index, &within) in within.iter().enumerate() {
            let of = |kind: usize| u16::from_le_bytes(kinds[kind][index]);
            let (digits, zeros, point) = (of(0), of(1), of(2) & within);
            let sign = of(3) & within & !(within << 1);
            let body = within ^ sign;
            let leading = body & !(body << 1);
            let is_number = (body & !(digits | point) == 0)
                & (point & (point.wrapping_sub(1) | leading | LAST) == 0)
                & (body & !point != u16::MAX)
                & ((zeros & leading == 0) | (point & leading << 1 != 0) | (within == LAST));
            let [sign, point, body] = [sign & body >> 1, point, body].map(|bits| if is_number { bits } else { 0 });
            let (moved, digits) = if point == 0 { (0, body) } else { (point | point.wrapping_sub(1), body << 1) };
            (forms.signs[index], forms.points[index]) = (sign, point);
            (forms.moved[index], forms.digits[index]) = (moved.to_le_bytes(), digits.to_le_bytes());
        }
        forms
    }

    /// The numbers that each cell's first and last eight digits spell.
    #[inline(always)]
    fn halves<S: Simd>(&self, simd: S, forms: &Forms) -> [[i32; 2]; CELLS] {
        let mut halves = [[0; 2]; CELLS];
        for (eight, halves) in halves.as_flattened_mut().chunks_exact_mut(16).enumerate() {
            let quarters =
                self.quarters(simd, forms, 2 * eight).relaxed_narrow(self.quarters(simd, forms, 2 * eight + 1));
            joined(quarters, 10_000).store_slice(halves);
        }
        halves
    }

    /// For four cells, the numbers that each four digits spell.
    #[inline(always)]
    fn quarters<S: Simd>(&self, simd: S, forms: &Forms, four: usize) -> i32x16<S> {
        let (values, zeros) = (self.four(simd, four) & 0x0f, u8x64::splat(simd, 0));
        let closed = mask_of(simd, &forms.moved, four).select(zeros.slide_within_blocks::<15>(values), values);
        let digits: u16x32<S> = mask_of(simd, &forms.digits, four).select(closed, zeros).bitcast();
        joined(((digits * (10 << 8 | 1)) >> 8).bitcast(), 100)
    }
}

#[inline(always)]
fn mask_of<S: Simd>(simd: S, bits: &Bits, four: usize) -> mask8x64<S> {
    mask8x64::from_bitmask(simd, u64::from_le_bytes(bits.as_flattened().as_chunks().0[four]))
}

/// Takes each two neighbours as digits in this base.
#[inline(always)]
fn joined<S: Simd>(digits: i16x32<S>, base: i32) -> i32x16<S> {
    digits.pairwise_dot_product(i32x16::splat(digits.simd, 1 << 16 | base).bitcast::<i16x32<S>>())
}

#[inline(always)]
fn nonzero<S: Simd>(simd: S, words: &[u16; CELLS]) -> u64 {
    let (first, second) = words.split_at(CELLS / 2);
    u16x32::from_slice(simd, first).simd_ne(0).to_bitmask()
        | u16x32::from_slice(simd, second).simd_ne(0).to_bitmask() << 32
}

/// The places of the bits that are set, from the lowest.
pub fn places(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use geoferry_plugin::number::{parse_integer, parse_real};

    use super::*;

    /// Also whether it has a point.
    fn read(number: &str) -> Option<(u64, bool)> {
        let text = format!("9.9,9.9,9.9,9.-.9{number},");
        let cells = || std::iter::once(17..17 + number.len());
        let [plain, widest] = [Level::baseline(), Level::new()].map(|level| {
            let own = dispatch!(level, simd => Tails::default().read(simd, text.as_bytes(), cells()));
            assert!((own.integers | own.reals) < 2);
            (own.integers | own.reals == 1).then_some((own.values[0].to_bits(), own.reals == 1))
        });
        assert_eq!(plain, widest, "{number}");
        plain
    }

    fn expected(number: &str) -> Option<(u64, bool)> {
        let is_short = number.len() <= 16 && number.bytes().filter(u8::is_ascii_digit).count() <= 15;
        let has_bare_point = number.trim_start_matches('-').starts_with('.') || number.ends_with('.');
        let value = match number.contains('.') {
            true => parse_real(number.as_bytes()),
            false => parse_integer(number.as_bytes()).map(|integer| integer as f64),
        };
        value.filter(|_| is_short && !has_bare_point).map(|value| (value.to_bits(), number.contains('.')))
    }

    #[test]
    fn numbers_agree_with_the_full_parsers() {
        let mut state = 1u64;
        for _ in 0..200_000 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let integer = format!("{:020}", state >> 4)[3..][..2 + (state >> 60) as usize].to_owned();
            let mut real = integer.clone();
            real.insert(1 + (state >> 40) as usize % (real.len() - 1), '.');
            for text in [format!("-{real}"), real, format!("-{integer}"), integer] {
                assert_eq!(read(&text), expected(&text), "{text}");
            }
        }
    }

    #[test]
    fn every_short_spelling_agrees_too() {
        let characters = ['0', '7', '.', '-', '/', 'é'];
        for length in 0..=6 {
            for code in 0..6_usize.pow(length) {
                let text = String::from_iter((0..length).map(|place| characters[code / 6_usize.pow(place) % 6]));
                assert_eq!(read(&text), expected(&text), "{text}");
            }
        }
        for text in ["1.5e3", "1 .5", "+7", "\"12\"", "12\r", "1.2345678.9", "x0000000000000012.5"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
