//! The order in which FME, which takes each feature as far as it can go before the next, would see the rows of a wave.

use std::sync::Arc;

/// A key for each row: its row in the table that started the wave, and then which copy it is wherever it was multiplied.
#[derive(Clone)]
pub(crate) struct Order {
    depth: usize,
    keys: Arc<[u32]>,
}

impl Order {
    pub fn of_rows(rows: usize) -> Self {
        Self { depth: 1, keys: (0..rows as u32).collect() }
    }

    /// Shorter keys are filled with zeros. Two features always differ before one of their keys ends.
    pub fn of_keys<'a>(keys: impl Iterator<Item = &'a [u32]> + Clone) -> Self {
        let depth = keys.clone().map(<[u32]>::len).max().unwrap_or(1);
        let filled = |key: &'a [u32]| key.iter().copied().chain(std::iter::repeat(0)).take(depth);
        Self { depth, keys: keys.flat_map(filled).collect() }
    }

    pub fn key(&self, row: usize) -> &[u32] {
        &self.keys[row * self.depth..][..self.depth]
    }

    /// For rows that were made of these.
    pub fn of_parents(&self, parents: &[u32]) -> Self {
        Self { depth: self.depth, keys: parents.iter().flat_map(|row| self.key(*row as usize)).copied().collect() }
    }

    /// With which copy each row is.
    pub fn deepened(&self, copy_of_row: impl Fn(usize) -> u32) -> Self {
        let keys = self.keys.chunks(self.depth).enumerate();
        let keys = keys.flat_map(|(row, key)| key.iter().copied().chain([copy_of_row(row)]));
        Self { depth: self.depth + 1, keys: keys.collect() }
    }
}
