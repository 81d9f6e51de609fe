//! Splits regular text with vector instructions, so that both passes can then work a column at a time.
//!
//! Text is regular if every row is full, ends in a line feed and has its quotes where RFC 4180 puts them. Any other is left
//! to [`Records`](super::records::Records), which gives the same fields for regular text.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use geoferry_tabular::Fields;
use geoferry_tabular::numbers::short_real;

use super::numbers::{CELLS, Numbers, Tails};
use super::records::Dialect;

const BLOCK: usize = 64;
/// Marks the end of a field that has doubled quotes.
const ESCAPED: u32 = 1 << 31;

pub struct Grid<'a> {
    pub bytes: &'a [u8],
    width: usize,
    /// Where each field starts, row after row, and then the end of the text.
    starts: Vec<u32>,
    null_text: Option<&'a str>,
}

/// A field that is not null, without its quotes.
pub struct Cell {
    pub bytes: Range<usize>,
    pub has_doubled_quotes: bool,
}

/// A bit for each byte of a block that equals `byte`.
#[inline(always)]
fn bits_of<S: Simd>(block: u8x64<S>, byte: u8) -> u64 {
    block.simd_eq(byte).to_bitmask()
}

/// Gives each bit at the place after its own, across blocks.
#[derive(Default)]
struct Following(u64);

impl Following {
    #[inline(always)]
    fn of(&mut self, bits: u64) -> u64 {
        bits << 1 | std::mem::replace(&mut self.0, bits >> 63)
    }
}

/// Writes the place of each bit, counted from `first`, and gives their number. Writing several at a time, needed or not,
/// spares a branch that would often be mispredicted.
#[inline(always)]
fn write_places<S: Simd>(simd: S, mut bits: u64, first: u32, places: &mut [u32]) -> usize {
    let count = bits.count_ones() as usize;
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx512().is_some() {
        let packed = u8x64::from_fn(simd, |place| place as u8).compress(SimdMask::from_bitmask(simd, bits));
        let (early, late) = packed.widen();
        for (places, half) in places.chunks_exact_mut(32).zip([early, late]).take(1 + usize::from(count > 32)) {
            let (early, late) = half.widen();
            (early + first).store_slice(&mut places[..16]);
            (late + first).store_slice(&mut places[16..]);
        }
        return count;
    }
    for eight in places.as_chunks_mut::<8>().0 {
        for place in eight {
            *place = first + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
    count
}

/// Also gives the number of rows.
#[inline(always)]
fn starts_of<S: Simd>(simd: S, text: &[u8], separator: u8, width: usize) -> Option<(Vec<u32>, usize)> {
    let (blocks, rest) = text.as_chunks();
    let mut last = [0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    let (mut starts, mut count) = (vec![0; text.len() / 8 + 2 * BLOCK], 1);
    let (mut after_end, mut after_close, mut after_return) = (Following(1), Following::default(), Following::default());
    let (mut is_open, mut faults, mut rows, mut escaped) = (0, 0, 0, Vec::new());
    for (block, next) in blocks.iter().chain([&last]).zip((1..).step_by(BLOCK)) {
        let block = u8x64::from_slice(simd, block);
        let quotes = bits_of(block, b'"');
        let inside = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, shift| bits ^ bits << shift) ^ is_open;
        is_open = ((inside as i64) >> 63) as u64;
        let (feeds, returns) = (bits_of(block, b'\n') & !inside, bits_of(block, b'\r') & !inside);
        let ends = bits_of(block, separator) & !inside | feeds;
        let (opening, closed) = (quotes & inside, after_close.of(quotes & !inside));
        faults |= opening & !(after_end.of(ends) | closed)
            | closed & !(ends | opening | returns)
            | after_return.of(returns) & !feeds;
        let mut doubled = opening & closed;
        while doubled != 0 {
            escaped.push(count + (ends & ((1 << doubled.trailing_zeros()) - 1)).count_ones() as usize);
            doubled &= doubled - 1;
        }
        if starts.len() < count + BLOCK {
            starts.resize(2 * starts.len(), 0);
        }
        let found = write_places(simd, ends, next, &mut starts[count..count + BLOCK]);
        (count, rows) = (count + found, rows + feeds.count_ones() as usize);
    }
    starts.truncate(count);
    let begins_row = |start: &u32| text[*start as usize - 1] == b'\n';
    if faults != 0
        || is_open != 0
        || count != rows * width + 1
        || !starts[width..].iter().step_by(width).all(begins_row)
    {
        return None;
    }
    escaped.into_iter().for_each(|end| starts[end] |= ESCAPED);
    Some((starts, rows))
}

impl<'a> Grid<'a> {
    pub fn of(bytes: &'a [u8], dialect: Dialect, width: usize, null_text: Option<&'a str>) -> Option<Self> {
        if dialect.is_padded || width == 0 || !bytes.ends_with(b"\n") || bytes.len() >= ESCAPED as usize {
            return None;
        }
        let (starts, rows) = dispatch!(Level::new(), simd => starts_of(simd, bytes, dialect.separator, width))?;
        let grid = Self { bytes, width, starts, null_text };
        let is_blank = |row| {
            bytes[grid.offset(row)..grid.offset(row + 1)]
                .iter()
                .all(|byte| byte.is_ascii_whitespace() || *byte == dialect.separator)
        };
        (!(0..rows).any(is_blank)).then_some(grid)
    }

    pub fn rows(&self) -> usize {
        self.starts.len() / self.width - usize::from(self.width == 1)
    }

    /// Where the row begins, or for the one after the last, where the text ends.
    #[inline]
    pub fn offset(&self, row: usize) -> usize {
        (self.starts[row * self.width] & !ESCAPED) as usize
    }

    /// So few rows stay in the first-level cache while each column is gone through.
    pub fn stretches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let rows = self.rows();
        (0..rows).step_by(CELLS).map(move |first| first..rows.min(first + CELLS))
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> Option<Cell> {
        let index = row * self.width + column;
        self.between(self.starts[index], self.starts[index + 1], column + 1 == self.width)
    }

    /// As [`Grid::cell`] for each row, with what does not change kept out of the loop.
    #[inline(always)]
    pub fn cells(&self, rows: Range<usize>, column: usize) -> impl Iterator<Item = Option<Cell>> {
        let (starts, is_last) =
            (&self.starts[rows.start * self.width + column..=rows.end * self.width], column + 1 == self.width);
        starts.array_windows().step_by(self.width).map(move |&[start, next]| self.between(start, next, is_last))
    }

    /// The plain numbers in one of the [`Grid::stretches`].
    #[inline(always)]
    pub fn numbers(&self, simd: impl Simd, tails: &mut Tails, rows: Range<usize>, column: usize) -> Numbers {
        let starts = &self.starts[rows.start * self.width + column..=rows.end * self.width];
        let whole = |&[start, next]: &[u32; 2]| (start & !ESCAPED) as usize..(next & !ESCAPED) as usize - 1;
        // Looking for quotes is a third of the work. A cell that has them after all is merely left unread.
        let first = self.cell(rows.start, column).map(|cell| cell.bytes);
        match self.null_text.is_none() && first == starts.first_chunk().map(whole) {
            true => tails.read(simd, self.bytes, starts.array_windows().step_by(self.width).map(whole)),
            false => {
                tails.read(simd, self.bytes, self.cells(rows, column).map(|cell| cell.map_or(0..0, |cell| cell.bytes)))
            }
        }
    }

    #[inline(always)]
    fn between(&self, start: u32, next: u32, is_last: bool) -> Option<Cell> {
        let bytes = self.bytes;
        let (start, mut end) = ((start & !ESCAPED) as usize, (next & !ESCAPED) as usize - 1);
        if is_last && end > start && bytes[end - 1] == b'\r' {
            end -= 1;
        }
        if bytes[start] == b'"' {
            return Some(Cell { bytes: start + 1..end - 1, has_doubled_quotes: next & ESCAPED != 0 });
        }
        let is_null = start == end || self.null_text.is_some_and(|null| *null.as_bytes() == bytes[start..end]);
        (!is_null).then_some(Cell { bytes: start..end, has_doubled_quotes: false })
    }
}

/// One row of a grid.
pub struct GridRow<'a> {
    pub grid: &'a Grid<'a>,
    /// The grid's bytes.
    pub text: &'a str,
    pub row: usize,
    /// Where the grid begins in the file.
    pub start: u64,
    /// A point is the decimal mark wherever it may be.
    pub has_decimal_points: bool,
}

impl Fields for GridRow<'_> {
    #[inline(always)]
    fn offset(&self) -> u64 {
        self.start + self.grid.offset(self.row) as u64
    }

    #[inline(always)]
    fn text(&self, column: usize) -> Option<&str> {
        self.grid.cell(self.row, column).map(|cell| &self.text[cell.bytes])
    }

    #[inline(always)]
    fn number(&self, column: usize) -> Option<f64> {
        short_real(self.text(column).filter(|_| self.has_decimal_points)?.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::super::records::Records;
    use super::super::survey::Row;
    use super::*;

    #[test]
    fn a_grid_has_the_fields_of_the_records() {
        let pieces = [
            "a",
            "",
            "\"\"",
            "\"x,\ny\"",
            "\"q\"\"\"",
            "12.5",
            " ",
            "NA",
            "a long field of text",
            "\"",
            "\r",
            "\"a\" b",
            ",",
        ];
        let (dialect, mut state, mut regular) = (Dialect { separator: b',', is_padded: false }, 1_u64, 0);
        let mut random = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % limit
        };
        for round in 0..20_000 {
            let (width, choices) = (1 + round % 4, if round % 3 == 0 { pieces.len() } else { 9 });
            let row =
                |_| Vec::from_iter((0..width).map(|_| pieces[random(choices)])).join(",") + ["\n", "\r\n"][round % 2];
            let text = String::from_iter((0..1 + round % 13).map(row));
            let Some(grid) = Grid::of(text.as_bytes(), dialect, width, Some("NA")) else { continue };
            let (mut records, mut fields) = (Records::new(text.as_bytes(), dialect), Vec::new());
            for row in 0..grid.rows() {
                assert_eq!((records.next(&mut fields), fields.len()), (Ok(true), width), "{text:?}");
                let record = Row { text: &text, fields: &fields, offset: 0, null_text: Some("NA") };
                for (column, field) in fields.iter().enumerate() {
                    let own = grid.cell(row, column).map(|cell| (&text[cell.bytes], cell.has_doubled_quotes));
                    assert_eq!(own, record.text(column).map(|text| (text, field.has_doubled_quotes())), "{text:?}");
                }
                assert!(!record.is_empty(), "{text:?}");
            }
            assert_eq!(records.position(), text.len());
            regular += 1;
        }
        assert!(regular > 5000);
    }
}
