//! Tallies that are kept up as features come, so that those need not be held and sorted.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::AttributePath;
use geoferry_tables::{KeyIndex, Keys, Lease, Likeness, NumbersSeen, Tally, take_rows};

pub(super) struct Running {
    groups: KeyIndex,
    /// For each attribute, what has been seen of it and the tally of each group.
    pub attributes: Vec<(NumbersSeen, Vec<Tally>)>,
    lease: Lease,
    /// Once the memory has run out, further groups are left to the sort.
    is_full: bool,
}

/// What becomes of rows whose group has a tally.
#[derive(Clone, Copy)]
struct Fate {
    group: usize,
    /// The group's first, if that is among them.
    held_row: usize,
}

struct Tallying<'a> {
    seen: &'a mut NumbersSeen,
    tallies: &'a mut [Tally],
}

impl Tallying<'_> {
    fn add<'a>(&mut self, fates: impl Iterator<Item = (usize, Option<Fate>)>, value_of: impl Fn(usize) -> Value<'a>) {
        for (row, fate) in fates {
            let Some(Fate { group, held_row }) = fate else { continue };
            let value = value_of(row);
            self.tallies[group].add(&value);
            if row != held_row {
                self.seen.observe(&value);
            }
        }
    }
}

impl Running {
    pub fn new(attributes: usize, lease: Lease) -> Self {
        Self { groups: KeyIndex::default(), attributes: vec![Default::default(); attributes], lease, is_full: false }
    }

    /// Gives the rows that must still be held: the first of each group, and all of a group that has no tally.
    pub fn absorb(&mut self, table: &Table, group_by: &[AttributePath], paths: &[AttributePath]) -> Result<Table> {
        let Likeness { kinds, first_rows } = Likeness::of(table, group_by)?;
        let keys = Keys::of_groups(&take_rows(table, first_rows.iter().copied())?, group_by)?;
        let most_groups = self.groups.len() + keys.len();
        let bytes = 2 * (self.groups.bytes() + most_groups * paths.len() * size_of::<Tally>());
        self.is_full = self.is_full || most_groups > MOST_GROUPS || !self.lease.covers(bytes);
        let fate_of = |(key, first_row)| match self.groups.find(key) {
            Some(group) => Some(Fate { group, held_row: usize::MAX }),
            None => (!self.is_full).then(|| Fate { group: self.groups.insert(key).0, held_row: first_row }),
        };
        let fates = Vec::from_iter(keys.iter().zip(first_rows).map(fate_of));
        let fates = || kinds.iter().map(|kind| fates[*kind as usize]).enumerate();
        for (path, (seen, tallies)) in paths.iter().zip(&mut self.attributes) {
            tallies.resize_with(self.groups.len(), Tally::default);
            let values = path.get(table)?;
            let (cells, array) = (values.cells()?, &values.column.values);
            let mut tallying = Tallying { seen, tallies };
            match array.as_primitive_opt::<Float64Type>() {
                // A loop of their own spares reals the look at each value's type.
                Some(reals) => tallying.add(fates(), |row| match reals.is_null(row) {
                    true => Value::Null,
                    false => Value::Real(reals.value(row)),
                }),
                None => tallying.add(fates(), |row| cells.get(row)),
            }
        }
        let held = fates().filter(|(row, fate)| fate.is_none_or(|fate| fate.held_row == *row));
        take_rows(table, Vec::from_iter(held.map(|(row, _)| row)))
    }

    pub fn group_of(&self, key: &[u8]) -> Option<usize> {
        self.groups.find(key)
    }
}

/// Beyond this, most groups are small and tallying gains little.
const MOST_GROUPS: usize = 1 << 20;
