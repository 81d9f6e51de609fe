//! `--bbox` and `--where`.

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Error, Result, Table};
use geoferry_expr::Filter;
use geoferry_formats::{RowOrigin, Session, parse_crs};
use geoferry_geometry::{Envelope, envelope};
use geoferry_tables::keep_rows;

use super::Step;
use crate::RequestedCrs;
use crate::counts::Tally;

pub(super) struct Bbox {
    pub session: Arc<Session>,
    pub tally: Arc<Tally>,
    pub bbox: Envelope,
    pub crs: Option<RequestedCrs>,
}

impl Step for Bbox {
    fn apply(&self, table: Table) -> Result<Table> {
        if table.geometry().is_none() {
            let layer = &table.layer().name;
            self.session.warn(&format!("layer \"{layer}\" has no geometry, so --bbox keeps none of its rows"), 0);
        }
        if let (Some(expected), Some(own)) = (&self.crs, table.layer().crs())
            && !parse_crs(own)?.is_equivalent(&expected.crs)
        {
            let message =
                format!("the search envelope is in {}, and must be in the source's own CRS", expected.crs.name());
            return Err(RowOrigin::place_in(&table, Error::unsupported(message), None));
        }
        let touches = |row| -> Result<bool> {
            let extent = table.wkb(row).map(envelope).transpose()?.flatten();
            Ok(extent.is_some_and(|extent| extent.intersects(&self.bbox)))
        };
        let keep = (0..table.rows()).map(touches).collect::<Result<_>>()?;
        filtered(table, keep, &self.tally)
    }
}

pub(super) struct Where {
    pub tally: Arc<Tally>,
    pub filter: Filter,
}

impl Step for Where {
    fn apply(&self, table: Table) -> Result<Table> {
        let keep =
            self.filter.check(table.layer()).and_then(|()| self.filter.evaluate(&table)).map_err(failed_on_data)?;
        filtered(table, keep, &self.tally)
    }
}

fn filtered(table: Table, keep: BooleanBuffer, tally: &Tally) -> Result<Table> {
    tally.filtered.add(table.rows() - keep.count_set_bits());
    keep_rows(table, keep)
}

/// A condition that does not fit this data could fit other data, so it is the job that has failed and not the usage.
fn failed_on_data(error: Error) -> Error {
    let mut failure = Error::data(error.message());
    *failure.position_mut() = error.position().clone();
    failure
}
