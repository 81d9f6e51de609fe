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
}

impl Tally {
    /// Counts the table's rows, and gives the turn of each.
    pub fn add(&mut self, table: &Table, group_by: &[AttributePath]) -> Result<Vec<Turn>> {
        if group_by.is_empty() {
            self.sizes.resize(1, 0);
            return Ok((0..table.rows()).map(|_| self.take_turn(0)).collect());
        }
        let keys = Keys::of_groups(table, group_by)?;
        let turn = |row| {
            let (group, is_new) = self.groups.insert(keys.get(row));
            self.sizes.extend(is_new.then_some(0));
            self.take_turn(group)
        };
        Ok((0..table.rows()).map(turn).collect())
    }

    /// Makes ready for a second pass over the same features, and gives the sizes that the first has found.
    pub fn rewind(&mut self) -> Vec<u64> {
        let zeros = vec![0; self.sizes.len()];
        std::mem::replace(&mut self.sizes, zeros)
    }

    fn take_turn(&mut self, group: usize) -> Turn {
        self.sizes[group] += 1;
        Turn { group, before: self.sizes[group] - 1 }
    }
}
