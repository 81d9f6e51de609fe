//! Counts the features of each group as they pass.

use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_tables::{KeyIndex, Keys};

/// Where a feature stands. Both count from 0, and groups are in the order of their first features.
#[derive(Clone, Copy)]
pub struct Turn {
    pub group: usize,
    pub before: u64,
}

#[derive(Default)]
pub struct Tally {
    groups: KeyIndex,
    /// The number of features so far in each group.
    sizes: Vec<u64>,
    /// Where groups are consecutive, the key and the number of the latest.
    run: Option<(Vec<u8>, usize)>,
    is_consecutive: bool,
}

impl Tally {
    /// With `is_consecutive`, a group ends where the key changes.
    pub fn new(is_consecutive: bool) -> Self {
        Self { is_consecutive, ..Self::default() }
    }

    /// Counts the table's rows, and gives the turn of each.
    pub fn add(&mut self, table: &Table, group_by: &[AttributePath]) -> Result<Vec<Turn>> {
        if group_by.is_empty() {
            self.sizes.resize(1, 0);
            return Ok((0..table.rows()).map(|_| self.take_turn(0)).collect());
        }
        let keys = Keys::of_groups(table, group_by)?;
        let turn = |row| {
            let key = keys.get(row);
            let group = if self.is_consecutive { self.run_of(key) } else { self.groups.insert(key).0 };
            self.sizes.extend((group == self.sizes.len()).then_some(0));
            self.take_turn(group)
        };
        Ok((0..table.rows()).map(turn).collect())
    }

    /// Makes ready for a second pass over the same features, and gives the sizes that the first has found.
    pub fn rewind(&mut self) -> Vec<u64> {
        self.run = None;
        let zeros = vec![0; self.sizes.len()];
        std::mem::replace(&mut self.sizes, zeros)
    }

    fn run_of(&mut self, key: &[u8]) -> usize {
        let next = match &self.run {
            Some((latest, number)) if latest == key => return *number,
            Some((_, number)) => number + 1,
            None => 0,
        };
        self.run.insert((key.to_vec(), next)).1
    }

    fn take_turn(&mut self, group: usize) -> Turn {
        self.sizes[group] += 1;
        Turn { group, before: self.sizes[group] - 1 }
    }
}
