//! Cuts a file's features, or those that its index finds, into batches.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use geoferry_plugin::geometry::Envelope;
use geoferry_plugin::{Error, Partition, Result, SourceFile};

use super::search::Hits;
use crate::feature::{FlatTable, LARGEST_FEATURE, PREFIX};
use crate::header::Header;
use crate::tree::{self, NODE_BYTES, Node};

const BATCH_BYTES: usize = 1 << 20;
const READ_AHEAD: usize = 128 << 10;
const READ_AHEAD_IN_SEARCH: usize = 16 << 10;

/// An open file, and where its parts lie.
pub struct Dataset {
    pub file: SourceFile,
    pub header: Header,
    pub index_start: u64,
    /// Empty if there is no index.
    pub levels: Vec<Range<u64>>,
    features_start: u64,
}

impl Dataset {
    pub fn open(path: &Path) -> Result<Self> {
        let file = SourceFile::open(path)?;
        let (header, index_start) = Header::read(&file).map_err(|error| error.in_file(path))?;
        let cut_short = || {
            let message =
                format!("the file is cut short: it has no room for the index of {} features", header.features);
            Error::data(message).in_file(path).at_byte(index_start)
        };
        let levels = match header.node_size {
            0 => Vec::new(),
            _ if header.features > file.size() / NODE_BYTES as u64 => return Err(cut_short()),
            node_size => tree::levels(header.features, node_size),
        };
        let features_start = index_start + tree::size(&levels);
        if features_start > file.size() {
            return Err(cut_short());
        }
        Ok(Self { file, header, index_start, levels, features_start })
    }

    /// Only the index tells where a feature begins, so a file without one has no partitions.
    pub fn divide(&self, most: u32) -> Result<Vec<Partition>> {
        let Some(leaves) = self.levels.last() else { return Ok(Vec::new()) };
        let start_of = |row: u64| -> Result<u64> {
            let mut node = [0; NODE_BYTES];
            match row {
                0 => Ok(self.features_start),
                _ if row == self.header.features => Ok(self.file.size()),
                _ => {
                    self.file.read_into(self.index_start + (leaves.start + row) * NODE_BYTES as u64, &mut node)?;
                    Ok(self.features_start.saturating_add(Node::from_bytes(&node).offset))
                }
            }
        };
        let partition = |Range { start, end }: Range<u64>| -> Result<Partition> {
            Ok(Partition::of_numbers(&[start, start_of(start)?, end, start_of(end)?], &[], start))
        };
        Partition::even_ranges(self.header.features, most).map(partition).collect()
    }
}

/// Where a feature lies in the file.
#[derive(Clone, Copy)]
struct Place {
    /// Counted from 0.
    row: u64,
    byte: u64,
}

/// Some features, end to end.
pub struct Batch {
    bytes: Vec<u8>,
    /// Each with its size.
    places: Vec<(Place, usize)>,
}

impl Batch {
    pub fn rows(&self) -> usize {
        self.places.len()
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The place in the file after the last feature.
    pub fn end(&self) -> u64 {
        self.places.last().map_or(0, |(place, size)| place.byte + *size as u64)
    }

    /// Shows `visit` each feature and its bytes, and gives a failure its position.
    #[inline]
    pub fn for_each<'a>(&'a self, mut visit: impl FnMut(FlatTable<'a>, &'a [u8]) -> Result<()>) -> Result<()> {
        let mut start = 0;
        for (place, size) in &self.places {
            let bytes = &self.bytes[start..start + size];
            FlatTable::root(bytes).and_then(|feature| visit(feature, bytes)).map_err(|error| place.locate(error))?;
            start += size;
        }
        Ok(())
    }
}

impl Place {
    fn locate(self, error: Error) -> Error {
        error.at_row(self.row + 1).at_byte(self.byte)
    }
}

pub struct Batches {
    dataset: Arc<Dataset>,
    hits: Option<Hits>,
    /// The feature after the last that was taken.
    following: Place,
    /// The first feature of the next partition.
    end: Option<Place>,
    /// What was last read from the file.
    window: Vec<u8>,
    window_start: u64,
}

impl Batches {
    /// With an `area` and an index, features that lie elsewhere are passed over.
    pub fn new(dataset: &Arc<Dataset>, area: Option<Envelope>) -> Self {
        Self {
            dataset: dataset.clone(),
            hits: area.filter(|_| !dataset.levels.is_empty()).map(|area| Hits::new(dataset, area)),
            following: Place { row: 0, byte: dataset.features_start },
            end: None,
            window: Vec::new(),
            window_start: 0,
        }
    }

    /// Takes the numbers of a partition from [`Dataset::divide`].
    pub fn within(self, [row, byte, end_row, end_byte]: [u64; 4]) -> Self {
        let end = Some(Place { row: end_row, byte: end_byte }).filter(|end| end.row < self.dataset.header.features);
        Self { following: Place { row, byte }, end, ..self }
    }

    /// Takes fewer features the more `columns` they are to fill, since even a null takes room there.
    pub fn next(&mut self, columns: usize) -> Result<Option<Batch>> {
        let most_rows = (2 * BATCH_BYTES / (32 + 8 * columns)).max(1);
        let mut batch = Batch { bytes: Vec::with_capacity(BATCH_BYTES + READ_AHEAD), places: Vec::new() };
        while batch.size() < BATCH_BYTES
            && batch.rows() < most_rows
            && let Some(place) = self.next_place()?
        {
            let size = self.copy_feature(place.byte, &mut batch.bytes).map_err(|error| place.locate(error))?;
            batch.places.push((place, size));
            self.following = Place { row: place.row + 1, byte: place.byte + size as u64 };
        }
        Ok((batch.rows() > 0).then_some(batch))
    }

    #[inline]
    fn next_place(&mut self) -> Result<Option<Place>> {
        let (Dataset { file, header, features_start, .. }, following) = (&*self.dataset, self.following);
        if let Some(hits) = &mut self.hits {
            let mut found = std::iter::from_fn(|| hits.next().transpose());
            let found = found.find(|hit| !matches!(hit, Ok((row, _)) if *row < following.row)).transpose()?;
            let Some((row, offset)) = found.filter(|(row, _)| self.end.is_none_or(|end| *row < end.row)) else {
                return Ok(None);
            };
            let place = Place { row, byte: features_start.saturating_add(offset) };
            if place.byte < following.byte {
                return Err(place.locate(Error::data("the index is damaged: it is not in the order of the features")));
            }
            return Ok(Some(place));
        }
        if let Some(end) = self.end.filter(|end| end.row == following.row) {
            let damaged = || following.locate(Error::data("the index is damaged: it has this feature elsewhere"));
            return if end.byte == following.byte { Ok(None) } else { Err(damaged()) };
        }
        let counted = header.features;
        let fault = match following.byte < file.size() {
            true if counted == 0 || following.row < counted => return Ok(Some(following)),
            false if following.row >= counted => return Ok(None),
            true => format!("more data follows the {counted} features that the header counts"),
            false => format!("the file is cut short: it has {} of its {counted} features", following.row),
        };
        Err(Error::data(fault).at_byte(following.byte))
    }

    /// Appends the feature at `start` to `out`, and returns its size.
    #[inline]
    fn copy_feature(&mut self, start: u64, out: &mut Vec<u8>) -> Result<usize> {
        let prefix = self.bytes(start, PREFIX)?;
        let size = u32::from_le_bytes([prefix[0], prefix[1], prefix[2], prefix[3]]) as usize;
        if size > LARGEST_FEATURE {
            return Err(Error::data(format!("the feature claims {size} bytes, and the limit is 1 GiB")));
        }
        out.extend_from_slice(self.bytes(start, PREFIX + size)?);
        Ok(PREFIX + size)
    }

    #[inline]
    fn bytes(&mut self, start: u64, length: usize) -> Result<&[u8]> {
        let skipped = start.saturating_sub(self.window_start);
        if start < self.window_start || skipped.saturating_add(length as u64) > self.window.len() as u64 {
            self.move_window(start, length)?;
        }
        Ok(&self.window[(start - self.window_start) as usize..][..length])
    }

    fn move_window(&mut self, start: u64, length: usize) -> Result<()> {
        let file = &self.dataset.file;
        let ahead = if self.hits.is_some() { READ_AHEAD_IN_SEARCH } else { READ_AHEAD };
        let ahead = file.size().saturating_sub(start).min(ahead as u64) as usize;
        self.window_start = start;
        if length > ahead {
            // This checks the length against the file's before it allocates.
            self.window = file.read(start, length)?;
            return Ok(());
        }
        self.window.resize(ahead, 0);
        file.read_into(start, &mut self.window)
    }
}
