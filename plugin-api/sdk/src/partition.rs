//! Parts of a layer that another thread, process or machine can read.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::{Error, Result};

/// Some of a layer's rows, which follow each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    /// The reader's own description of them, which comes back as [`Source::partition`](crate::Source::partition).
    pub bytes: Vec<u8>,
    /// How many rows of the layer come before them. The host adds it to the rows that its errors name.
    pub rows_before: u64,
}

impl Partition {
    /// A partition that a few numbers describe, and that holds while `other_files` stay as they are. Those need not
    /// exist. The dataset's own file is the host's to watch.
    pub fn of_numbers(numbers: &[u64], other_files: &[PathBuf], rows_before: u64) -> Self {
        let words = numbers.iter().copied().chain(other_files.iter().flat_map(|file| size_and_time(file)));
        Self { bytes: words.flat_map(u64::to_le_bytes).collect(), rows_before }
    }

    /// What [`Partition::of_numbers`] was given, unless one of the files has changed since.
    pub fn numbers<const N: usize>(bytes: &[u8], other_files: &[PathBuf]) -> Result<[u64; N]> {
        let words = bytes.as_chunks().0;
        let numbers = words.first_chunk::<N>().map(|words| words.map(u64::from_le_bytes));
        numbers
            .filter(|numbers| Self::of_numbers(numbers, other_files, 0).bytes == bytes)
            .ok_or_else(|| Error::data("the dataset has changed since it was divided into partitions"))
    }

    /// Cuts `0..count` into at most `most` ranges of nearly one length. There is always one.
    pub fn even_ranges(count: u64, most: u32) -> impl Iterator<Item = Range<u64>> {
        let ranges = count.min(most.into()).max(1);
        let start = move |index: u64| (u128::from(count) * u128::from(index) / u128::from(ranges)) as u64;
        (0..ranges).map(move |index| start(index)..start(index + 1))
    }
}

/// An empty file counts as none, as merely opening a database may leave one.
fn size_and_time(file: &Path) -> [u64; 2] {
    let Some(metadata) = file.metadata().ok().filter(|metadata| metadata.len() > 0) else { return [0, 0] };
    let age = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    [metadata.len(), age.unwrap_or_default().as_nanos() as u64]
}
