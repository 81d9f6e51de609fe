//! Group By: gives the features of each group together.

use std::sync::Arc;

use geoferry_data::{Result, Table, Value};
use geoferry_expr::AttributePath;
use geoferry_formats::{RowOrigin, Session};

use crate::sizes::total;
use crate::{ExternalSort, Keys, Memory, Spool, row_sizes};

/// It waits for the pool, so it is for the job's thread only.
pub struct Grouping {
    session: Arc<Session>,
    memory: Memory,
    group_by: Vec<AttributePath>,
    sort: ExternalSort,
    members: Vec<Members>,
}

/// The features that have the same values for the attributes of Group By.
pub struct Group<'a> {
    key: &'a [(String, Value<'static>)],
    members: &'a [Members],
}

/// The tables of one input in one group.
struct Members {
    /// A small group is never put on disk, however little memory is free, or each would get a file.
    first: Vec<Table>,
    first_bytes: usize,
    rest: Spool,
}

impl Grouping {
    pub fn new(session: &Arc<Session>, memory: &Memory, group_by: &[AttributePath], inputs: usize) -> Self {
        Self {
            session: session.clone(),
            memory: memory.clone(),
            group_by: group_by.to_vec(),
            sort: ExternalSort::new(session, memory),
            members: (0..inputs).map(|_| Members::new(memory)).collect(),
        }
    }

    pub fn push(&mut self, input: usize, table: Table) -> Result<()> {
        if self.group_by.is_empty() {
            return self.members[input].rest.push(table);
        }
        let keys = Keys::of_groups(&table, &self.group_by)?.followed_by(|_| [input as u8]);
        self.sort.push_from(input, table, keys)
    }

    /// In the order of the keys. Without Group By there is one group, even if no table has rows.
    pub fn for_each(self, mut visit: impl FnMut(Group<'_>) -> Result<()>) -> Result<()> {
        let Self { session, memory, group_by, sort, mut members } = self;
        if group_by.is_empty() {
            return visit(Group { key: &[], members: &members });
        }
        // No group has an empty key.
        let (mut sorted, mut key, mut values) = (sort.finish()?, Vec::new(), Vec::new());
        while let Some(stretch) = sorted.next_stretch()? {
            let (table, keys) = (&stretch.table, &stretch.keys);
            let columns = group_by.iter().map(|path| path.get(table)).collect::<Result<Vec<_>>>()?;
            let cells = columns.iter().map(|values| values.cells()).collect::<Result<Vec<_>>>()?;
            let (sizes, mut start) = (row_sizes(table), 0);
            while start < table.rows() {
                let end = (start..keys.len()).find(|row| keys.get(*row) != keys.get(start)).unwrap_or(keys.len());
                let without_input = &keys.get(start)[..keys.get(start).len() - 1];
                if without_input != key {
                    if !key.is_empty() {
                        session.check_cancelled()?;
                        visit(Group { key: &values, members: &members })?;
                        members.fill_with(|| Members::new(&memory));
                    }
                    without_input.clone_into(&mut key);
                    let names = group_by.iter().map(|path| path.as_str().to_owned());
                    values = names.zip(cells.iter().map(|cells| cells.get(start).into_owned())).collect();
                }
                members[stretch.input].push(RowOrigin::slice(table, start..end), total(&sizes[start..end]), &memory)?;
                start = end;
            }
        }
        if key.is_empty() { Ok(()) } else { visit(Group { key: &values, members: &members }) }
    }
}

impl Members {
    fn new(memory: &Memory) -> Self {
        Self { first: Vec::new(), first_bytes: 0, rest: Spool::within(memory).holding_at_most(memory.total() / 2) }
    }

    fn push(&mut self, table: Table, bytes: usize, memory: &Memory) -> Result<()> {
        if self.first_bytes > memory.table_bytes() {
            return self.rest.push(table);
        }
        self.first_bytes += bytes;
        self.first.push(table);
        Ok(())
    }
}

impl Group<'_> {
    /// The attributes of Group By, with their values on the group's first feature.
    pub fn key(&self) -> &[(String, Value<'static>)] {
        self.key
    }

    /// In the order in which the rows came. They may be slices of much larger tables.
    pub fn tables(&self, input: usize) -> impl Iterator<Item = Result<Table>> {
        let Members { first, rest, .. } = &self.members[input];
        first.iter().cloned().map(Ok).chain(rest.tables())
    }
}
