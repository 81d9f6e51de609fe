//! The keys by which two inputs are matched.

use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Values};
use geoferry_graph::{Context, Pairs, mistake_in};
use geoferry_tables::{Comparison, KeyColumn, Keys};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LEFT;

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Compare {
    #[default]
    Automatic,
    Text,
}

pub(crate) struct JoinKeys {
    /// For each input, the attributes of Group By and then its own.
    paths: [Vec<AttributePath>; 2],
    groups: usize,
    comparison: Comparison,
    /// For each of those, whether any table has had it. `None` until a feature comes.
    found: [Option<Vec<bool>>; 2],
}

impl JoinKeys {
    pub fn check(on: &Pairs<AttributePath, AttributePath>) -> Result<()> {
        if on.0.is_empty() { Err(mistake_in("on", "name at least one pair of attributes")) } else { Ok(()) }
    }

    pub fn new(on: &Pairs<AttributePath, AttributePath>, group_by: &[AttributePath], compare: Compare) -> Self {
        let (left, right): (Vec<_>, Vec<_>) = on.0.iter().cloned().unzip();
        let comparison = if let Compare::Text = compare { Comparison::Text } else { Comparison::Value };
        Self {
            paths: [left, right].map(|own| [group_by, &own].concat()),
            groups: group_by.len(),
            comparison,
            found: [None, None],
        }
    }

    /// The keys, and for each row whether one of its own values is missing or null.
    pub fn of(&mut self, side: usize, table: &Table) -> Result<(Keys, Vec<bool>)> {
        let paths = &self.paths[side];
        if table.rows() > 0 {
            let found = self.found[side].get_or_insert_with(|| vec![false; paths.len()]);
            found.iter_mut().zip(paths).for_each(|(found, path)| *found |= path.exists_in(table.layer()));
        }
        let values = paths.iter().map(|path| path.get(table)).collect::<Result<Vec<_>>>()?;
        let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
        let column = |(index, cells)| {
            let comparison = if index < self.groups { Comparison::Spelling } else { self.comparison };
            KeyColumn { cells, comparison, is_descending: false }
        };
        let lacks_value = |row| cells[self.groups..].iter().any(|cells| !cells.get(row).is_present());
        let keys = Keys::of(&Vec::from_iter(cells.iter().enumerate().map(column)), table.rows());
        Ok((keys, (0..table.rows()).map(lacks_value).collect()))
    }

    /// As [`JoinKeys::of`], with keys that match nothing for the rows that lack a value.
    pub fn without_nulls(&mut self, side: usize, table: &Table) -> Result<Keys> {
        let (keys, lack_values) = self.of(side, table)?;
        let unmatched: &[u8] = if side == LEFT { b"\0L" } else { b"\0R" };
        let own = |(key, lacks_value): (_, &bool)| if *lacks_value { unmatched } else { key };
        Ok(if lack_values.contains(&true) { keys.iter().zip(&lack_values).map(own).collect() } else { keys })
    }

    /// The graph's own warning would miss an attribute that only the other input has.
    pub fn warn_of_absent_attributes(&self, context: &Context, ports: &[&str]) {
        for ((paths, found), port) in self.paths.iter().zip(&self.found).zip(ports) {
            for (path, _) in paths.iter().zip(found.iter().flatten()).filter(|(_, found)| !**found) {
                context
                    .warn(&format!("no feature at {port} has the attribute \"{path}\", so they all have one key"), 0);
            }
        }
    }
}
