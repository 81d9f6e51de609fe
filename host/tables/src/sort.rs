//! A stable sort of rows by their keys, in memory and beyond.

mod chunk;
mod held;
mod runs;

use std::collections::VecDeque;
use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_formats::Session;

use self::chunk::{Chunk, Part};
use self::held::Held;
use self::runs::Runs;
use crate::layers::Layers;
use crate::{Keys, Lease, Memory};

/// The chunks of a run are smaller than a usual table, because a merge holds one of each run.
const CHUNKS_A_TABLE: usize = 4;

/// Tables may differ in schema. It waits for the pool, so it is for the job's thread only.
pub struct ExternalSort {
    session: Arc<Session>,
    memory: Memory,
    lease: Lease,
    layers: Layers,
    held: Held,
    runs: Runs,
}

/// The rows in order. Last comes a table without rows for each layer that had none.
pub struct Sorted {
    chunks: Box<dyn Iterator<Item = Result<Chunk>>>,
    layers: Arc<Layers>,
    ready: VecDeque<Stretch>,
    empty: std::vec::IntoIter<Stretch>,
    _lease: Lease,
}

/// Neighbouring rows of one layer.
pub(crate) struct Stretch {
    pub input: usize,
    pub table: Table,
    pub keys: Keys,
}

impl ExternalSort {
    pub fn new(session: &Arc<Session>, memory: &Memory) -> Self {
        let (layers, held, runs) = Default::default();
        Self { session: session.clone(), memory: memory.clone(), lease: memory.lease(), layers, held, runs }
    }

    pub fn push(&mut self, table: Table, keys: Keys) -> Result<()> {
        self.push_from(0, table, keys)
    }

    pub(crate) fn push_from(&mut self, input: usize, table: Table, keys: Keys) -> Result<()> {
        let layer = self.layers.number(input, &table);
        if table.rows() == 0 {
            return Ok(());
        }
        self.held.push(Part { layer, table: table.described_as(self.layers.given(layer).clone())? }, keys)?;
        // What comes after the sort needs memory while the sort still has its own.
        if self.held.bytes() <= self.memory.total() / 2 && self.lease.covers(self.held.bytes()) {
            return Ok(());
        }
        self.spill()
    }

    fn spill(&mut self) -> Result<()> {
        let chunk_bytes = self.memory.table_bytes() / CHUNKS_A_TABLE;
        self.runs.add(std::mem::take(&mut self.held).sorted(&self.session, chunk_bytes)?)?;
        self.lease.release();
        Ok(())
    }

    pub fn finish(mut self) -> Result<Sorted> {
        if !self.runs.is_empty() {
            self.spill()?;
        }
        let (layers, table_bytes) = (Arc::new(self.layers), self.memory.table_bytes());
        let chunks: Box<dyn Iterator<Item = _>> = if self.runs.is_empty() {
            Box::new(self.held.sorted(&self.session, table_bytes)?)
        } else {
            self.runs.reduce(&self.session, &layers, table_bytes / CHUNKS_A_TABLE)?;
            Box::new(self.runs.merged(&self.session, &layers, table_bytes)?)
        };
        let empty = layers.common().iter().filter(|common| !common.has_rows).map(|common| Stretch {
            input: common.input,
            table: Table::empty(common.layer.clone()),
            keys: Keys::default(),
        });
        let empty = Vec::from_iter(empty).into_iter();
        Ok(Sorted { chunks, layers, ready: VecDeque::new(), empty, _lease: self.lease })
    }
}

impl Sorted {
    pub(crate) fn next_stretch(&mut self) -> Result<Option<Stretch>> {
        if self.ready.is_empty()
            && let Some(chunk) = self.chunks.next()
        {
            self.ready = chunk?.into_stretches(&self.layers)?.into();
        }
        Ok(self.ready.pop_front().or_else(|| self.empty.next()))
    }
}

impl Iterator for Sorted {
    type Item = Result<(Table, Keys)>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_stretch().transpose()?.map(|stretch| (stretch.table, stretch.keys)))
    }
}
