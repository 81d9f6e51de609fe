//! Reprojection, for a caller that has tables of its own.

use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_formats::Session;

use crate::RequestedCrs;
use crate::steps::{self, Step};

/// It works on any thread, and on several tables at once.
pub struct Reprojection(Vec<Box<dyn Step>>);

impl Reprojection {
    /// With `from`, the tables' own CRS is disregarded.
    pub fn new(session: &Arc<Session>, from: Option<RequestedCrs>, to: RequestedCrs) -> Result<Self> {
        let mut steps = Vec::from_iter(from.map(|crs| steps::for_crs(session, crs)));
        steps.extend(steps::for_recipient(session, None, Some(to))?);
        Ok(Self(steps))
    }

    pub fn apply(&self, table: Table) -> Result<Table> {
        steps::apply_all(&self.0, table)
    }

    /// Tells the user which operations were used.
    pub fn finish(&self) -> Result<()> {
        self.0.iter().try_for_each(|step| step.finish())
    }
}
