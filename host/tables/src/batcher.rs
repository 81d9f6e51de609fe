//! Joins small tables into large ones.

use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_formats::Session;

use crate::layers::united;
use crate::sizes::{compacted, total};
use crate::{concatenated, row_sizes};

const ENOUGH_ROWS: usize = 4096;
const ENOUGH_BYTES: usize = 2 << 20;

/// Keeps the order of rows, so it joins only neighbours, and only those of the same attributes.
pub struct Batcher {
    session: Arc<Session>,
    /// That of all the waiting tables, with the geometry types of all.
    layer: Option<Arc<Layer>>,
    waiting: Vec<Table>,
    rows: usize,
    bytes: usize,
}

impl Batcher {
    pub fn new(session: &Arc<Session>) -> Self {
        Self { session: session.clone(), layer: None, waiting: Vec::new(), rows: 0, bytes: 0 }
    }

    /// Gives the tables that are ready, which is mostly none.
    pub fn push(&mut self, table: Table) -> Result<Vec<Table>> {
        self.session.check_cancelled()?;
        let common = self.layer.as_ref().and_then(|layer| common_layer(layer, table.layer()));
        let mut ready = Vec::from_iter(if common.is_none() { self.take()? } else { None });
        self.layer = Some(common.unwrap_or_else(|| table.layer().clone()));
        let sizes = row_sizes(&table);
        self.rows += table.rows();
        self.bytes += total(&sizes);
        if table.rows() > 0 || self.waiting.is_empty() {
            self.waiting.push(compacted(table, &sizes)?);
        }
        if self.rows >= ENOUGH_ROWS || self.bytes >= ENOUGH_BYTES {
            ready.extend(self.take()?);
        }
        Ok(ready)
    }

    /// Gives all that waits.
    pub fn take(&mut self) -> Result<Option<Table>> {
        (self.rows, self.bytes) = (0, 0);
        let Some(layer) = self.layer.take() else { return Ok(None) };
        concatenated(&std::mem::take(&mut self.waiting))?.described_as(layer).map(Some)
    }
}

fn common_layer(one: &Arc<Layer>, other: &Arc<Layer>) -> Option<Arc<Layer>> {
    if Arc::ptr_eq(one, other) || one == other {
        return Some(one.clone());
    }
    let is_alike = one.attributes == other.attributes && one.geometry.is_some() == other.geometry.is_some();
    is_alike.then(|| united(one, other)).flatten().map(Arc::new)
}
