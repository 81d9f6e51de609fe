//! Matching with the right rows in memory.

use std::ops::Range;
use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_tables::{KeyIndex, KeyedSpool, Keys, gather};

use super::{ENOUGH_MATCHES, Matcher, Usage};

const END: u32 = u32::MAX;

/// For the slots of the index, and the arrays of [`Hashed`].
const BYTES_A_ROW: usize = 56;

pub(super) fn bytes_for(right: &KeyedSpool) -> usize {
    if right.rows() >= KeyIndex::MOST_KEYS { usize::MAX } else { 2 * right.keys.bytes() + BYTES_A_ROW * right.rows() }
}

pub(super) struct Hashed {
    tables: Vec<Table>,
    /// For each right row, its table and its row there.
    places: Vec<(u32, u32)>,
    index: KeyIndex,
    /// For each key its first row, and for each row the next with its key.
    firsts: Vec<u32>,
    nexts: Vec<u32>,
    /// The keys of the current left table.
    found: Vec<Option<u32>>,
    usage: Usage,
}

impl Hashed {
    pub fn new(
        tables: impl Iterator<Item = Result<Table>>,
        right: &KeyedSpool,
        takes_first_only: bool,
    ) -> Result<Self> {
        let mut tables = tables.collect::<Result<Vec<_>>>()?;
        if tables.is_empty() {
            tables.push(Table::empty(Arc::new(Layer::new("", Vec::new(), None))));
        }
        let places =
            tables.iter().zip(0..).flat_map(|(table, index)| (0..table.rows() as u32).map(move |row| (index, row)));
        let places = Vec::from_iter(places);
        let (mut index, mut usage) = (KeyIndex::with_capacity(places.len()), Usage::of_none(places.len()));
        let (mut firsts, mut lasts, mut nexts) = (Vec::new(), Vec::new(), Vec::with_capacity(places.len()));
        for keys in right.keys.iter() {
            let keys = keys?;
            for (place, key) in keys.iter().enumerate() {
                if place % KeyIndex::WARMED_AT_ONCE == 0 {
                    index.warm((place..keys.len()).map(|row| keys.get(row)));
                }
                let (row, (number, is_new)) = (nexts.len() as u32, index.insert(key));
                nexts.push(END);
                usage.is_repeated.set_bit(row as usize, !is_new);
                if is_new {
                    firsts.push(row);
                    lasts.push(row);
                } else if !takes_first_only {
                    nexts[std::mem::replace(&mut lasts[number], row) as usize] = row;
                }
            }
        }
        Ok(Self { tables, places, index, firsts, nexts, found: Vec::new(), usage })
    }
}

impl Matcher for Hashed {
    fn begin(&mut self, keys: &Keys) {
        self.found = self.index.find_all(keys);
    }

    fn matches(&mut self, rows: Range<usize>) -> Result<(Table, Vec<usize>)> {
        let (mut picked, mut ends) = (Vec::new(), Vec::new());
        for key in &self.found[rows] {
            let mut row = key.map_or(END, |key| self.firsts[key as usize]);
            while row != END {
                let (table, place) = self.places[row as usize];
                picked.push((table as usize, place as usize));
                self.usage.is_matched.set_bit(row as usize, true);
                row = self.nexts[row as usize];
            }
            ends.push(picked.len());
            if picked.len() >= ENOUGH_MATCHES {
                break;
            }
        }
        Ok((gather(&self.tables, &picked)?, ends))
    }

    fn into_usage(self: Box<Self>) -> Usage {
        self.usage
    }
}
