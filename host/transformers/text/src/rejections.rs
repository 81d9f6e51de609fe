//! Rejects some rows of a table, each for its own reason.

use arrow_array::StringArray;
use arrow_buffer::BooleanBuffer;
use geoferry_data::{Result, Table};
use geoferry_graph::{Outlet, REJECTION_CODE, REJECTION_MESSAGE};
use geoferry_tables::{keep_rows, with_array};

/// For a transformer whose second output is `<Rejected>`.
pub struct Rejections {
    code: &'static str,
    reasons: Vec<Option<String>>,
}

impl Rejections {
    pub fn new(code: &'static str, table: &Table) -> Self {
        Self { code, reasons: vec![None; table.rows()] }
    }

    /// The first reason for a row counts.
    pub fn add(&mut self, row: usize, reason: String) {
        self.reasons[row].get_or_insert(reason);
    }

    /// Sends the good rows of `made` to the first output, and the others of `unmade` to the second.
    pub fn send(self, made: Table, unmade: Table, out: &mut Outlet<'_>) -> Result<()> {
        out.send(0, keep_rows(made, !&self.rows())?)?;
        self.send_rejected(unmade, out)
    }

    pub(crate) fn send_rejected(self, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let rejected = keep_rows(table, self.rows())?;
        if rejected.rows() == 0 {
            return Ok(());
        }
        let codes = StringArray::from_iter_values(std::iter::repeat_n(self.code, rejected.rows()));
        let reasons = StringArray::from(Vec::from_iter(self.reasons.into_iter().flatten()));
        out.send(1, with_array(&with_array(&rejected, REJECTION_CODE, codes)?, REJECTION_MESSAGE, reasons)?)
    }

    fn rows(&self) -> BooleanBuffer {
        self.reasons.iter().map(Option::is_some).collect()
    }
}
