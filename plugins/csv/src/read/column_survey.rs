//! Surveys some rows of one column of a grid. Where all are spelled alike, their form is checked without reading their values.

use std::ops::Range;

use geoferry_plugin::{Date, Value};
use geoferry_tabular::{Evidence, Spelling};
use multiversion::multiversion;

use super::grid::{Cell, Grid};
use super::reals::{Magnitude, ShortReal, short_integer_like};

/// If all rows hold plain reals, gives a number above their magnitudes.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub fn observe_column(
    evidence: &mut Evidence,
    grid: &Grid,
    column: usize,
    rows: Range<usize>,
    start: u64,
    spellings: &[Spelling; 2],
) -> Option<u64> {
    let text = grid.text.as_bytes();
    let observe = |evidence: &mut Evidence, row| {
        if let Some(cell) = grid.cell(row, column) {
            evidence.observe(&text[cell.bytes], start + grid.offset(row) as u64, spellings);
        }
    };
    if evidence.takes_plain_reals(spellings) {
        let (mut reals, mut largest) = (0, Magnitude::default());
        for row in rows.clone() {
            match grid.cell(row, column).and_then(|cell| ShortReal::find(text, cell.bytes)) {
                Some(real) => (reals, largest) = (reals + 1, largest.max(real.magnitude())),
                None => observe(evidence, row),
            }
        }
        evidence.observe_plain_reals(reals as u64);
        return (reals == rows.len()).then(|| largest.bound());
    }
    let (mut least, mut greatest) = (i64::MAX, i64::MIN);
    let integers = count_if_all(grid, column, rows.clone(), |cell| {
        short_integer_like(text, cell.bytes).map(|like| (least, greatest) = (least.min(like), greatest.max(like)))
    });
    let dates = || count_if_all(grid, column, rows.clone(), |cell| Date::parse(&text[cell.bytes]).map(drop));
    if let Some(count) = integers {
        evidence.observe_stored(Value::Integer(least), count);
        evidence.observe_stored(Value::Integer(greatest), 0);
    } else if let Some(count) = dates() {
        evidence.observe_stored(Value::Date(Date(0)), count);
    } else {
        rows.for_each(|row| observe(evidence, row));
    }
    None
}

/// The number of values, if there are some and all pass.
#[inline(always)]
fn count_if_all(
    grid: &Grid,
    column: usize,
    rows: Range<usize>,
    mut check: impl FnMut(Cell) -> Option<()>,
) -> Option<u64> {
    let mut count = 0;
    for row in rows {
        if let Some(cell) = grid.cell(row, column) {
            check(cell)?;
            count += 1;
        }
    }
    (count > 0).then_some(count)
}
