//! Tallies that are kept up as features come, so that those need not be held and sorted.

use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Values};
use geoferry_tables::{KeyIndex, Keys, Lease, NumbersSeen, Tally, take_rows};

pub(super) struct Running {
    groups: KeyIndex,
    /// For each attribute, what has been seen of it and the tally of each group.
    pub attributes: Vec<(NumbersSeen, Vec<Tally>)>,
    lease: Lease,
    /// Once the memory has run out, further groups are left to the sort.
    is_full: bool,
}

impl Running {
    pub fn new(attributes: usize, lease: Lease) -> Self {
        Self { groups: KeyIndex::default(), attributes: vec![Default::default(); attributes], lease, is_full: false }
    }

    /// Gives the rows that must still be held: the first of each group, and all of a group that has no tally.
    pub fn absorb(&mut self, table: &Table, keys: &Keys, paths: &[AttributePath]) -> Result<Table> {
        let most_groups = self.groups.len() + keys.len();
        let bytes = 2 * (self.groups.bytes() + most_groups * paths.len() * size_of::<Tally>());
        self.is_full = self.is_full || most_groups > MOST_GROUPS || !self.lease.covers(bytes);
        let mut held = Vec::new();
        let group_of = |(row, key)| {
            let found = self.groups.find(key);
            held.extend(found.is_none().then_some(row));
            (found.or_else(|| (!self.is_full).then(|| self.groups.insert(key).0)), found.is_some())
        };
        let groups = Vec::from_iter(keys.iter().enumerate().map(group_of));
        for (path, (seen, tallies)) in paths.iter().zip(&mut self.attributes) {
            let values: Values = path.get(table)?;
            let cells = values.cells()?;
            tallies.resize_with(self.groups.len(), Tally::default);
            for (row, (group, is_absorbed)) in groups.iter().enumerate() {
                let Some(group) = group else { continue };
                let value = cells.get(row);
                tallies[*group].add(&value);
                if *is_absorbed {
                    seen.observe(&value);
                }
            }
        }
        take_rows(table, held)
    }

    pub fn group_of(&self, key: &[u8]) -> Option<usize> {
        self.groups.find(key)
    }
}

/// Beyond this, most groups are small and tallying gains little.
const MOST_GROUPS: usize = 1 << 20;
