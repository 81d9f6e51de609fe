//! Ranges of a table's rowids, for other processes to read.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use geoferry_plugin::{Partition, Result};

use super::rows::RowSet;
use crate::sqlite::logs;

#[derive(Clone)]
pub struct RowRange {
    pub rowids: RangeInclusive<i64>,
    pub count: u64,
    /// Counting the table again would take every reader through all its pages.
    pub table_count: u64,
}

/// A change may be in one of these alone.
fn other_files(path: &Path) -> Result<[PathBuf; 2]> {
    Ok(logs(&path.canonicalize()?))
}

impl RowRange {
    pub fn whole(rows: &RowSet) -> Self {
        Self { rowids: rows.rowids.clone(), count: rows.count, table_count: rows.count }
    }

    pub fn of_partition(bytes: &[u8], path: &Path) -> Result<Self> {
        let [first, last, count, table_count] = Partition::numbers::<4>(bytes, &other_files(path)?)?;
        Ok(Self { rowids: first.cast_signed()..=last.cast_signed(), count, table_count })
    }
}

pub fn divide(rows: &RowSet, most: u32, path: &Path) -> Result<Vec<Partition>> {
    let (other_files, mut first, mut partitions) = (other_files(path)?, *rows.rowids.start(), Vec::new());
    for range in Partition::even_ranges(rows.count, most).filter(|range| !range.is_empty()) {
        let count = range.end - range.start;
        let last = *rows.range_from(first, count as usize)?.end();
        let numbers = [first.cast_unsigned(), last.cast_unsigned(), count, rows.count];
        partitions.push(Partition::of_numbers(&numbers, &other_files, range.start));
        first = last.saturating_add(1);
    }
    Ok(partitions)
}
