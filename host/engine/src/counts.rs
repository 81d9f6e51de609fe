//! Accounts for every row.

use std::sync::atomic::{AtomicU64, Ordering};

use geoferry_data::{Error, Result};
use geoferry_formats::Session;

/// What became of the rows that the readers delivered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub read: u64,
    pub written: u64,
    pub filtered: u64,
    pub rejected: u64,
}

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, rows: usize) {
        self.0.fetch_add(rows as u64, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// Counts as they grow, from any thread.
#[derive(Default)]
pub(crate) struct Tally {
    pub read: Counter,
    /// Rows that go to a second writer, or a third.
    pub copied: Counter,
    pub filtered: Counter,
    pub given_to_writers: Counter,
}

impl Tally {
    /// Fails if a row is unaccounted for.
    pub fn balance(&self, session: &Session) -> Result<Counts> {
        let rejected = session.rejected();
        let rejected_by_writers = rejected.saturating_sub(session.rejected_before_writing());
        let written = self.given_to_writers.get().saturating_sub(rejected_by_writers);
        let counts = Counts { read: self.read.get(), written, filtered: self.filtered.get(), rejected };
        if counts.read + self.copied.get() != counts.written + counts.filtered + counts.rejected {
            return Err(Error::bug(format!("internal error: the rows do not add up: {counts:?}")));
        }
        Ok(counts)
    }
}
