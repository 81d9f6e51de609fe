//! Holds tables for a second pass: in memory at first, then in a temporary file.

use std::sync::Arc;

use geoferry_data::{Layer, Origin, Result, Table};
use geoferry_formats::{RowOrigin, Session};

use crate::shelf::Shelf;
use crate::{Lease, Memory, size_of_table};

const MEMORY_BYTES: usize = 32 << 20;
/// Beyond this, tables that go to the file forget which rows they were read as, or memory would grow with the data.
const ORIGIN_BYTES: usize = 32 << 20;

/// Small tables whose layers take turns share them, if there are no more than this.
const LAYERS_IN_TURN: usize = 8;

pub struct Spool {
    lease: Lease,
    entries: Vec<Entry>,
    origin_bytes: usize,
    shelf: Shelf,
    bytes: usize,
    most_held: usize,
}

pub struct Entry {
    pub layer: Arc<Layer>,
    pub rows: usize,
    pub has_geometries: bool,
    place: Place,
}

enum Place {
    Memory(Table),
    File { offset: u64, origin: Option<Origin> },
}

impl Spool {
    /// A spool with a little memory of its own.
    pub fn new(session: &Session) -> Self {
        Self::within(&Self::usual_memory(session))
    }

    /// Enough that small data never reaches the disk.
    pub fn usual_memory(session: &Session) -> Memory {
        Memory::new(MEMORY_BYTES.min(session.memory_limit() / 4))
    }

    pub fn within(memory: &Memory) -> Self {
        Self {
            lease: memory.lease(),
            entries: Vec::new(),
            origin_bytes: 0,
            shelf: Shelf::default(),
            bytes: 0,
            most_held: usize::MAX,
        }
    }

    /// Leaves the rest of the memory to others.
    pub fn holding_at_most(self, bytes: usize) -> Self {
        Self { most_held: bytes, ..self }
    }

    pub fn push(&mut self, table: Table) -> Result<()> {
        let mut latest = self.entries.iter().rev().take(LAYERS_IN_TURN).map(|entry| &entry.layer);
        let known = latest.find(|layer| *layer == table.layer());
        let (layer, rows) = (known.unwrap_or(table.layer()).clone(), table.rows());
        let has_geometries = (0..rows).any(|row| table.wkb(row).is_some());
        let size = size_of_table(&table);
        self.bytes += size;
        let place = if self.lease.bytes() + size <= self.most_held && self.lease.grow(size) {
            Place::Memory(table.described_as(layer.clone())?)
        } else {
            let offset = self.shelf.put(&table)?;
            let bytes = RowOrigin::of(&table).map_or(0, |origin| origin.bytes());
            self.origin_bytes += bytes;
            let origin = table.origin().filter(|_| bytes == 0 || self.origin_bytes <= ORIGIN_BYTES).cloned();
            Place::File { offset, origin }
        };
        self.entries.push(Entry { layer, rows, has_geometries, place });
        Ok(())
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// In the order in which they were pushed.
    pub fn tables(&self) -> impl Iterator<Item = Result<Table>> {
        self.entries.iter().map(|entry| self.load(entry))
    }

    pub fn load(&self, entry: &Entry) -> Result<Table> {
        match &entry.place {
            Place::Memory(table) => Ok(table.clone()),
            Place::File { offset, origin } => Ok(self.shelf.get(*offset, &entry.layer)?.with_origin(origin.clone())),
        }
    }

    /// What the tables would take if all were in memory.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// What those take that are.
    pub fn bytes_held(&self) -> usize {
        self.lease.bytes()
    }
}
