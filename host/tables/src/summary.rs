//! Makes one feature of the features of a group.

mod aggregate;
mod list;
mod totals;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::Int64Array;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, Layer, Result, Table};
use geoferry_formats::RowOrigin;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::aggregate::Aggregates;
pub use self::aggregate::{Parts, aggregated};
use self::list::Lists;
use self::totals::Totals;
use crate::gather::gather_column;
use crate::merging::missing_rows;
use crate::{blank_row, gather, keep_columns, null_rows, take_rows, with_column, with_geometry};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Accumulation {
    /// Only the attributes that are grouped by are kept.
    #[default]
    Drop,
    /// The attributes are those of the first feature.
    First,
    /// Each attribute is that of the first feature which has it.
    Merge,
}

/// What is kept of a group.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub accumulation: Accumulation,
    /// With [`Accumulation::Merge`], the last feature that has an attribute gives it.
    pub prefers_last: bool,
    /// With [`Accumulation::Merge`], a value wins over a null.
    pub ignore_nulls: bool,
    /// Attributes that are kept even with [`Accumulation::Drop`].
    pub keep: Vec<String>,
    /// The attribute that gets the number of features.
    pub count: Option<String>,
    pub sum: Vec<String>,
    pub average: Vec<String>,
    /// The attribute by which averages are weighted.
    pub weight: Option<String>,
    pub concatenate: Vec<String>,
    pub separator: String,
    /// The list that gets an element for each feature.
    pub list: Option<String>,
    /// The attributes of each element. None stands for all.
    pub list_attributes: Vec<String>,
    /// `None` gives features without geometry.
    pub geometry: Option<Parts>,
}

impl Summary {
    /// A row for each group. Each of `ends` is the row after a group's last, and a group may be empty.
    pub fn of(&self, members: &Table, ends: &[usize]) -> Result<Table> {
        let mut summariser = Summariser::new(self, members.layer())?;
        summariser.observe(members)?;
        summariser.push(members, ends)
    }
}

/// Summarises groups that may span several tables, which are all of one layer.
pub struct Summariser<'a> {
    summary: &'a Summary,
    blank: Table,
    /// The attributes so far of the group that has not ended, as one row.
    open: Table,
    open_rows: usize,
    totals: Totals<'a>,
    lists: Lists,
    aggregates: Aggregates,
}

/// The rows that each group has in a table. The last range is of a group that does not end there.
fn ranges(ends: &[usize], rows: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = [0].into_iter().chain(ends.iter().copied());
    starts.zip(ends.iter().copied().chain([rows])).map(|(start, end)| start..end)
}

impl<'a> Summariser<'a> {
    pub fn new(summary: &'a Summary, layer: &Arc<Layer>) -> Result<Self> {
        let blank = accumulated_columns(summary, &blank_row(layer)?)?;
        let (lists, aggregates) = Default::default();
        Ok(Self { summary, open: blank.clone(), blank, open_rows: 0, totals: Totals::new(summary), lists, aggregates })
    }

    /// Must be shown every table before the first is pushed, because the type of a sum depends on all its values.
    pub fn observe(&mut self, members: &Table) -> Result<()> {
        self.totals.observe(members)
    }

    /// A row for each group that ends in this table. The rows after the last of `ends` go on in the next.
    pub fn push(&mut self, members: &Table, ends: &[usize]) -> Result<Table> {
        let mut counts = Vec::from_iter(ranges(ends, members.rows()).map(|rows| rows.len() as i64));
        counts[0] += self.open_rows as i64;
        let accumulated = self.accumulated(&accumulated_columns(self.summary, members)?, ends)?;
        self.open = take_rows(&accumulated, [ends.len()])?;
        self.open_rows = counts.pop().unwrap_or_default() as usize;

        let mut table = RowOrigin::slice(&accumulated, 0..ends.len());
        for (attribute, column) in self.totals.push(members, ends)? {
            table = with_column(&table, attribute, column)?;
        }
        if let Some(name) = &self.summary.count {
            let column = Column::new(Arc::new(Int64Array::from(counts.clone())));
            table = with_column(&table, Attribute::new(name, DataType::Int64), column)?;
        }
        if let Some(name) = &self.summary.list {
            let (attribute, column) = self.lists.push(name, &self.summary.list_attributes, members, ends, &counts)?;
            table = with_column(&table, attribute, column)?;
        }
        let Some(parts) = self.summary.geometry else { return Ok(table) };
        with_geometry(&table, self.aggregates.push(parts, members, ends)?)
    }

    /// What the user should know of, and how many values it concerns.
    pub fn warnings(&self) -> Vec<(String, u64)> {
        self.totals.warnings().chain(self.aggregates.warning()).filter(|(_, count)| *count > 0).collect()
    }

    /// A row for each of the [`ranges`].
    fn accumulated(&self, members: &Table, ends: &[usize]) -> Result<Table> {
        const MEMBERS: usize = 0;
        const OPEN: usize = 1;
        const BLANK: usize = 2;
        let sources = [members.clone(), self.open.clone(), self.blank.clone()];
        let candidates = |(group, rows): (usize, Range<usize>)| {
            let earlier = (group == 0 && self.open_rows > 0).then_some((OPEN, 0));
            earlier.into_iter().chain(rows.map(|row| (MEMBERS, row)))
        };
        let groups = || ranges(ends, members.rows()).enumerate().map(candidates);
        let firsts = gather(&sources, &Vec::from_iter(groups().map(|mut rows| rows.next().unwrap_or((BLANK, 0)))))?;
        if self.summary.accumulation != Accumulation::Merge {
            return Ok(firsts);
        }
        let merged = |index: usize| {
            let columns = sources.each_ref().map(|source| &source.columns()[index]);
            let (missing, null) = (columns.map(missing_rows), columns.map(null_rows));
            let weakness = |&(source, row): &(usize, usize)| {
                (missing[source].value(row), self.summary.ignore_nulls && null[source].value(row))
            };
            let best = groups().map(|rows| match self.summary.prefers_last {
                true => rows.rev().min_by_key(weakness),
                false => rows.min_by_key(weakness),
            });
            gather_column(&columns, &Vec::from_iter(best.map(|row| row.unwrap_or((BLANK, 0)))))
        };
        let columns = (0..members.columns().len()).map(merged).collect::<Result<_>>()?;
        firsts.reshaped(firsts.layer().clone(), columns, None)
    }
}

fn accumulated_columns(summary: &Summary, members: &Table) -> Result<Table> {
    let stays =
        |attribute: &Attribute| summary.accumulation != Accumulation::Drop || summary.keep.contains(&attribute.name);
    with_geometry(&keep_columns(members, stays)?, None)
}
