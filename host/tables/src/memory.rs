//! The memory that those who hold tables share.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The share of a memory that each holder may use without a lease. Whoever comes first cannot then starve the others.
const SHARE_WITHOUT_LEASE: usize = 16;

/// A number of bytes to share out. Clones draw on the same ones.
#[derive(Clone)]
pub struct Memory {
    total: usize,
    free: Arc<AtomicUsize>,
}

/// Bytes of a [`Memory`] that are in use until this is dropped.
pub struct Lease {
    memory: Memory,
    bytes: usize,
}

impl Memory {
    pub fn new(bytes: usize) -> Self {
        Self { total: bytes, free: Arc::new(bytes.into()) }
    }

    pub fn total(&self) -> usize {
        self.total
    }

    /// The size to which tables are gathered.
    pub fn table_bytes(&self) -> usize {
        (self.total / 64).clamp(16 << 10, 4 << 20)
    }

    pub fn lease(&self) -> Lease {
        Lease { memory: self.clone(), bytes: 0 }
    }
}

impl Lease {
    /// Takes so many bytes more, or none if they are not free.
    #[must_use]
    pub fn grow(&mut self, bytes: usize) -> bool {
        let take = |free: usize| free.checked_sub(bytes);
        let is_granted = self.memory.free.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok();
        self.bytes += if is_granted { bytes } else { 0 };
        is_granted
    }

    /// Whether its holder may use so many bytes in all. It grows as far as that needs.
    #[must_use]
    pub fn covers(&mut self, bytes: usize) -> bool {
        let without_lease = (self.memory.total / SHARE_WITHOUT_LEASE).max(self.memory.table_bytes());
        self.grow(bytes.saturating_sub(without_lease + self.bytes))
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn release(&mut self) {
        self.memory.free.fetch_add(std::mem::take(&mut self.bytes), Ordering::Relaxed);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.release();
    }
}
