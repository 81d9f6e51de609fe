//! An origin in a form that can be sent to another process.

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{RowOrigin, Rows};

/// Holds only the reads that its rows came from, however many tables they were picked out of.
#[derive(Serialize, Deserialize)]
pub(crate) struct PortableOrigin {
    reads: Vec<Option<Read>>,
    /// For each row, one of the reads and a row of that. `None` for the rows of the one read, as they are.
    picked: Option<Vec<(u32, u32)>>,
}

#[derive(Serialize, Deserialize)]
struct Read {
    file: OsString,
    layer: Option<String>,
    rows_before: u64,
    is_searched: bool,
}

impl Read {
    fn of(origin: &RowOrigin) -> Option<Self> {
        let Rows::Read { file, layer, rows_before, is_searched } = &origin.rows else { return None };
        Some(Self { file: file.into(), layer: layer.clone(), rows_before: *rows_before, is_searched: *is_searched })
    }

    fn restore(self) -> Arc<RowOrigin> {
        let Self { file, layer, rows_before, is_searched } = self;
        Arc::new(RowOrigin { rows: Rows::Read { file: file.into(), layer, rows_before, is_searched } })
    }
}

/// Follows a row back as far as it is known.
fn traced(origin: &RowOrigin, row: u32) -> (&RowOrigin, u32) {
    if let Rows::Marked(Some(earlier)) = &origin.rows {
        return traced(earlier, row);
    }
    let Rows::Picked { from, rows } = &origin.rows else { return (origin, row) };
    let (index, earlier_row) = rows.get(row as usize).copied().unwrap_or_default();
    match from.get(index as usize) {
        Some(Some(earlier)) => traced(earlier, earlier_row),
        _ => (origin, row),
    }
}

impl PortableOrigin {
    pub fn of(origin: &RowOrigin) -> Self {
        if let Rows::Marked(Some(earlier)) = &origin.rows {
            return Self::of(earlier);
        }
        let (first, _) = traced(origin, 0);
        let mut reads = vec![Read::of(first)];
        let Rows::Picked { rows, .. } = &origin.rows else { return Self { reads, picked: None } };
        let mut indexes = HashMap::new();
        let picked = (0..rows.len() as u32).map(|row| match traced(origin, row) {
            (read, row) if std::ptr::eq(read, first) => (0, row),
            (read, row) => {
                let index = indexes.entry(std::ptr::from_ref(read)).or_insert_with(|| {
                    reads.push(Read::of(read));
                    reads.len() as u32 - 1
                });
                (*index, row)
            }
        });
        let picked = Some(picked.collect());
        Self { reads, picked }
    }

    pub fn restore(self) -> Option<Arc<RowOrigin>> {
        let mut from = self.reads.into_iter().map(|read| read.map(Read::restore));
        let Some(rows) = self.picked else { return from.next().flatten() };
        Some(Arc::new(RowOrigin { rows: Rows::Picked { from: from.collect(), rows } }))
    }
}

#[cfg(test)]
mod tests {
    use geoferry_data::Error;

    use super::*;

    #[test]
    fn every_row_is_placed_as_before() {
        let read = |file: &str, before| Some(Arc::new(RowOrigin::new(file.into(), "towns", before, before > 0)));
        let picked = |from: Vec<_>, rows| RowOrigin { rows: Rows::Picked { from: from.into(), rows } };
        let inner = picked(vec![read("a.csv", 0), read("unused.csv", 0), read("b.csv", 70)], vec![(2, 4), (0, 9)]);
        let origin = picked(vec![Some(Arc::new(inner)), None], vec![(0, 0), (1, 3), (0, 1), (0, 0)]);

        let portable = PortableOrigin::of(&origin);
        assert_eq!(portable.reads.iter().flatten().count(), 2);
        let restored = portable.restore().unwrap();
        for row in [None, Some(0), Some(1), Some(2), Some(3), Some(4)] {
            let placed = |origin: &RowOrigin| origin.place(Error::data("bad"), row).to_string();
            assert_eq!(placed(&restored), placed(&origin));
        }
    }
}
