//! Fills a geometry column by writing WKB straight into its buffer.

use arrow_array::BinaryArray;
use arrow_buffer::{NullBuffer, NullBufferBuilder, OffsetBuffer};

use crate::{Error, Result};

/// Byte strings, end to end.
pub(crate) struct Runs {
    bytes: Vec<u8>,
    offsets: Vec<i32>,
}

impl Runs {
    pub(crate) fn new(rows: usize, bytes: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self { bytes: Vec::with_capacity(bytes), offsets }
    }

    #[inline]
    pub(crate) fn push_with<T>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let outcome = write(&mut self.bytes);
        // An offset that wraps here is caught by `finish`.
        self.offsets.push(self.bytes.len() as i32);
        outcome
    }

    pub(crate) fn truncate(&mut self, rows: usize) {
        if rows + 1 < self.offsets.len() {
            self.offsets.truncate(rows + 1);
            self.bytes.truncate(self.offsets[rows] as u32 as usize);
        }
    }

    pub(crate) fn finish(self, nulls: Option<NullBuffer>) -> Result<BinaryArray> {
        if i32::try_from(self.bytes.len()).is_err() {
            return Err(Error::unsupported("one column of one batch of features holds more than 2 GiB"));
        }
        Ok(BinaryArray::try_new(OffsetBuffer::new(self.offsets.into()), self.bytes.into(), nulls)?)
    }
}

/// Builds a column of WKB.
pub struct GeometryBuilder {
    runs: Runs,
    nulls: NullBufferBuilder,
}

impl GeometryBuilder {
    /// Makes room for so many rows, and so many bytes of WKB in all.
    pub fn new(rows: usize, bytes: usize) -> Self {
        Self { runs: Runs::new(rows, bytes), nulls: NullBufferBuilder::new(rows) }
    }

    #[inline]
    pub fn push(&mut self, wkb: Option<&[u8]>) {
        self.runs.push_with(|out| out.extend_from_slice(wkb.unwrap_or_default()));
        self.nulls.append(wkb.is_some());
    }

    /// Adds the geometry that `write` appends to the buffer. If it appends nothing the row is null, and if it fails no row
    /// is added.
    #[inline]
    pub fn push_with<T, E>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<T, E>) -> Result<T, E> {
        let before = self.runs.bytes.len();
        let outcome = write(&mut self.runs.bytes).inspect_err(|_| self.runs.bytes.truncate(before))?;
        self.runs.push_with(|_| {});
        self.nulls.append(self.runs.bytes.len() > before);
        Ok(outcome)
    }

    /// The number of rows so far.
    pub fn rows(&self) -> usize {
        self.nulls.len()
    }

    /// The size of the WKB so far.
    pub fn bytes(&self) -> usize {
        self.runs.bytes.len()
    }

    /// Takes back the rows after the first `rows`.
    pub fn truncate(&mut self, rows: usize) {
        self.runs.truncate(rows);
        self.nulls.truncate(rows);
    }

    /// Fails if the column holds more than 2 GiB.
    pub fn finish(mut self) -> Result<BinaryArray> {
        self.runs.finish(self.nulls.finish())
    }
}
