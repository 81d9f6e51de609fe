//! Sorts keys that have no rows, because they hold all that there is to know.

use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_formats::Session;

use crate::{ExternalSort, Keys, Memory, Sorted};

pub struct KeySort {
    sort: ExternalSort,
    layer: Arc<Layer>,
}

/// Goes through sorted keys.
pub struct KeyCursor {
    rest: Sorted,
    keys: Keys,
    row: usize,
}

impl KeySort {
    pub fn new(session: &Arc<Session>, memory: &Memory) -> Self {
        Self { sort: ExternalSort::new(session, memory), layer: Arc::new(Layer::new("keys", Vec::new(), None)) }
    }

    pub fn push(&mut self, keys: Keys) -> Result<()> {
        self.sort.push(Table::new(self.layer.clone(), keys.len(), Vec::new(), None)?, keys)
    }

    pub fn finish(self) -> Result<KeyCursor> {
        let mut cursor = KeyCursor { rest: self.sort.finish()?, keys: Keys::default(), row: 0 };
        cursor.advance()?;
        Ok(cursor)
    }
}

impl KeyCursor {
    /// `None` after the last.
    #[inline]
    pub fn key(&self) -> Option<&[u8]> {
        (self.row < self.keys.len()).then(|| self.keys.get(self.row))
    }

    #[inline]
    pub fn advance(&mut self) -> Result<()> {
        self.row += 1;
        if self.row >= self.keys.len()
            && let Some(next) = self.rest.next()
        {
            (self.keys, self.row) = (next?.1, 0);
        }
        Ok(())
    }
}
