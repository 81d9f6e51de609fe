//! Holds keys for a second pass, alone or with their tables.

use std::sync::Arc;

use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, Layer, Result, Table};

use crate::{Keys, Memory, Spool};

pub struct KeySpool {
    spool: Spool,
    layer: Arc<Layer>,
}

/// Each takes only a share of the memory, because whoever makes the second pass needs some too.
pub struct KeyedSpool {
    pub tables: Spool,
    pub keys: KeySpool,
}

impl KeySpool {
    pub fn within(memory: &Memory) -> Self {
        let layer = Arc::new(Layer::new("keys", vec![Attribute::new("key", DataType::Binary)], None));
        Self { spool: Spool::within(memory).holding_at_most(memory.total() / 16), layer }
    }

    pub fn push(&mut self, keys: Keys) -> Result<()> {
        self.spool.push(Table::new(self.layer.clone(), keys.len(), vec![Column::new(keys.into_array()?)], None)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<Keys>> {
        self.spool.tables().map(|table| Ok(Keys::from_array(&table?.columns()[0].values)))
    }

    pub fn is_empty(&self) -> bool {
        self.spool.entries().is_empty()
    }

    /// In memory and on disk.
    pub fn bytes(&self) -> usize {
        self.spool.bytes()
    }
}

impl KeyedSpool {
    pub fn within(memory: &Memory) -> Self {
        Self { tables: Spool::within(memory).holding_at_most(memory.total() / 3), keys: KeySpool::within(memory) }
    }

    pub fn push(&mut self, table: Table, keys: Keys) -> Result<()> {
        self.tables.push(table)?;
        self.keys.push(keys)
    }

    pub fn rows(&self) -> usize {
        self.tables.entries().iter().map(|entry| entry.rows).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<(Table, Keys)>> {
        self.tables.tables().zip(self.keys.iter()).map(|(table, keys)| Ok((table?, keys?)))
    }
}
