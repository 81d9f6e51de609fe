//! The losses that a step finds in one table.

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Result, Table};
use geoferry_formats::{Loss, RowOrigin, Session, Verdict};
use geoferry_tables::keep_rows;

pub(crate) struct Losses<'a> {
    session: &'a Session,
    table: &'a Table,
    /// From the first loss on: the origin, and whether each row stays.
    found: Option<(Option<Arc<RowOrigin>>, Vec<bool>)>,
}

impl<'a> Losses<'a> {
    pub fn new(session: &'a Session, table: &'a Table) -> Self {
        Self { session, table, found: None }
    }

    /// The step goes on with the nearest value. If the row is to go, [`Losses::applied_to`] takes it out.
    pub fn report(&mut self, row: usize, loss: &Loss<'_>) -> Result<()> {
        let first = || (self.session.origin_for_losses(self.table), vec![true; self.table.rows()]);
        let (origin, stays) = self.found.get_or_insert_with(first);
        if stays[row] && self.session.judge(loss, origin.as_deref(), row)? == Verdict::LeaveRowOut {
            stays[row] = false;
            self.session.count_rejected_before_writing();
        }
        Ok(())
    }

    /// What the step has made of the table, less the rows that are to go.
    pub fn applied_to(self, result: Table) -> Result<Table> {
        match self.found {
            Some((_, stays)) => keep_rows(result, BooleanBuffer::from(stays)),
            None => Ok(result),
        }
    }
}
