//! Reads one layer, in ranges of rows on all cores.

use std::ops::RangeInclusive;
use std::sync::Arc;

use geoferry_plugin::{Context, OrderedTasks, Result, Table};

use super::part::{self, Part};
use super::selection::Selection;

/// More tasks than this at once would only take memory: no writer keeps up with them.
const MOST_TASKS: usize = 12;

pub struct Scan {
    pub selection: Arc<Selection>,
    tasks: OrderedTasks<Part>,
    queued: usize,
    /// The first rowid that no task has been given.
    unassigned: Option<i64>,
    /// What the last task left of its range, because the rows were larger than expected.
    left_over: Option<RangeInclusive<i64>>,
    pub rows_fetched: u64,
    has_given_a_table: bool,
}

impl Scan {
    pub fn new(selection: Selection, context: &Context) -> Self {
        Self {
            unassigned: Some(*selection.range.rowids.start()),
            selection: Arc::new(selection),
            tasks: OrderedTasks::new(context),
            queued: 0,
            left_over: None,
            rows_fetched: 0,
            has_given_a_table: false,
        }
    }

    /// A layer without a matching row is one empty table.
    pub fn next(&mut self) -> Result<Option<Table>> {
        let table = self.next_rows().map_err(|error| error.in_layer(&self.selection.layer.name))?;
        let is_first = !std::mem::replace(&mut self.has_given_a_table, true);
        Ok(table.or_else(|| is_first.then(|| Table::empty(self.selection.layer.clone()))))
    }

    fn next_rows(&mut self) -> Result<Option<Table>> {
        while let Some(part) = self.next_part()? {
            self.left_over = part.left_over;
            self.rows_fetched += part.rows_fetched;
            if part.table.rows() > 0 {
                return Ok(Some(part.table));
            }
        }
        if self.selection.fetches_all() {
            self.selection.check_count(self.rows_fetched)?;
        }
        Ok(None)
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        while let Some(first) = self.unassigned.filter(|_| !self.tasks.is_full() && self.queued < MOST_TASKS) {
            let range = self.selection.range_from(first)?;
            self.unassigned = range.as_ref().and_then(|range| range.end().checked_add(1));
            if let Some(range) = range {
                let selection = self.selection.clone();
                self.tasks.push(move || part::read(&selection, range));
                self.queued += 1;
            }
        }
        if let Some(range) = self.left_over.take() {
            return part::read(&self.selection, range).map(Some);
        }
        self.queued = self.queued.saturating_sub(1);
        self.tasks.pop()
    }
}
