//! Surveys some rows of one column of a grid. Plain numbers and dates are taken in together, and other values one by one.

use std::ops::Range;

use fearless_simd::Simd;
use geoferry_plugin::{Date, Value};
use geoferry_tabular::{Evidence, Spelling};

use super::grid::Grid;
use super::numbers::{Tails, places};

/// At most [`CELLS`](super::numbers::CELLS) rows of a column.
pub struct Stretch<'a> {
    pub grid: &'a Grid<'a>,
    pub column: usize,
    pub rows: Range<usize>,
    /// Where the grid begins in the file.
    pub start: u64,
}

impl Stretch<'_> {
    /// If all rows hold plain reals, gives their greatest magnitude.
    #[inline(always)]
    pub fn observe(
        &self,
        simd: impl Simd,
        evidence: &mut Evidence,
        tails: &mut Tails,
        spellings: &[Spelling; 2],
    ) -> Option<f64> {
        if let Some(count) = self.count_if_all_are_dates() {
            evidence.observe_stored(Value::Date(Date(0)), count);
            return None;
        }
        let numbers = self.grid.numbers(simd, tails, self.rows.clone(), self.column);
        let reals = if evidence.takes_plain_reals(spellings) { numbers.reals } else { 0 };
        evidence.observe_plain_reals(reals.count_ones().into());
        let [least, greatest] = numbers.range(simd);
        if numbers.integers != 0 {
            // Only the range decides an integer's type, and the whole part of a real needs no wider one than the real does.
            evidence.observe_stored(Value::Integer(least as i64), numbers.integers.count_ones().into());
            evidence.observe_stored(Value::Integer(greatest as i64), 0);
        }
        let all = u64::MAX >> (64 - self.rows.len());
        places(all & !(reals | numbers.integers)).for_each(|index| self.observe_one(evidence, index, spellings));
        (reals == all).then_some(greatest.max(-least))
    }

    #[inline(never)]
    fn observe_one(&self, evidence: &mut Evidence, index: usize, spellings: &[Spelling; 2]) {
        let row = self.rows.start + index;
        if let Some(cell) = self.grid.cell(row, self.column) {
            evidence.observe(&self.grid.bytes[cell.bytes], self.start + self.grid.offset(row) as u64, spellings);
        }
    }

    #[inline(always)]
    fn count_if_all_are_dates(&self) -> Option<u64> {
        let mut count = 0;
        for cell in self.grid.cells(self.rows.clone(), self.column).flatten() {
            Date::parse(&self.grid.bytes[cell.bytes])?;
            count += 1;
        }
        (count > 0).then_some(count)
    }
}
