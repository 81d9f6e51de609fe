//! Reads a table's rows straight from the file's pages, which is several times as fast as stepping through a statement.
//!
//! It knows only sound files. Whatever it does not expect gives `None`, and SQLite then reads those rows or reports the damage.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use geoferry_plugin::{Result, SourceFile};
use rusqlite::types::ValueRef;

use super::database::Database;
use crate::sqlite::{Queries, quoted};
use crate::write::record::take_varint;

const INTERIOR: u8 = 5;
const LEAF: u8 = 13;
/// SQLite's own limit.
const MOST_LEVELS: usize = 20;
/// Small enough to stay in a core's cache.
const BYTES_A_READ: usize = 256 << 10;

/// The file, its time, its header with the count of changes, and the table's leaves.
pub type Version = (PathBuf, SystemTime, Vec<u8>, Vec<(u32, i64)>);

pub struct Pages {
    file: Arc<SourceFile>,
    size: usize,
    root: u32,
    /// In the order of a record.
    columns: Vec<(String, Storage)>,
    /// Each leaf, with the highest rowid that it may hold.
    leaves: Vec<(u32, i64)>,
}

/// How a column's stored values differ from those that SQLite gives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    Plain,
    /// Whole reals are stored as integers.
    Real,
    Rowid,
}

impl Storage {
    /// By SQLite's rules of affinity.
    fn of(declaration: &str) -> Self {
        let has = |words: &[&str]| words.iter().any(|word| declaration.to_ascii_uppercase().contains(word));
        if !has(&["INT", "CHAR", "CLOB", "TEXT", "BLOB"]) && has(&["REAL", "FLOA", "DOUB"]) {
            Self::Real
        } else {
            Self::Plain
        }
    }
}

impl Pages {
    /// `table` must have a rowid.
    pub fn of(database: &Database, table: &str) -> Result<Option<Self>> {
        let Some(file) = database.whole_file() else { return Ok(None) };
        let sql = "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = ?1 COLLATE NOCASE
                   AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(?1) WHERE hidden)";
        let (root, declared) = database
            .with(|connection| Ok((connection.first(sql, [table], |row| row.get(0))?, connection.columns(table)?)))?;
        let header = file.read(0, 100)?;
        let size = usize::from(u16::from_be_bytes([header[16], header[17]]));
        let is_usual = header[20] == 0 && header[56..60] == [0, 0, 0, 1];
        let Some(root) = root.filter(|root| is_usual && *root > 1) else { return Ok(None) };
        let columns = declared
            .iter()
            .map(|own| (quoted(&own.name), if own.is_rowid { Storage::Rowid } else { Storage::of(&own.declaration) }));
        let mut pages = Self {
            file,
            size: if size == 1 { 65536 } else { size },
            root,
            columns: columns.collect(),
            leaves: Vec::new(),
        };
        let found = pages.height().and_then(|height| pages.add_leaves(root, i64::MAX, height));
        Ok(found.filter(|()| pages.leaves.is_sorted_by(|before, after| before.1 < after.1)).map(|()| pages))
    }

    fn read(&self, first: u32, bytes: usize) -> Option<Vec<u8>> {
        self.file.read(u64::from(first.checked_sub(1)?) * self.size as u64, bytes).ok()
    }

    fn height(&self) -> Option<usize> {
        let mut number = self.root;
        (0..MOST_LEVELS).find(|_| match self.read(number, 12).as_deref() {
            Some([INTERIOR, .., a, b, c, d]) => {
                number = u32::from_be_bytes([*a, *b, *c, *d]);
                false
            }
            _ => true,
        })
    }

    fn add_leaves(&mut self, number: u32, highest: i64, height: usize) -> Option<()> {
        if height == 0 {
            self.leaves.push((number, highest));
            // More leaves than pages means a circle.
            return (self.leaves.len() as u64 <= self.file.size() / self.size as u64).then_some(());
        }
        let page = self.read(number, self.size).filter(|page| page[0] == INTERIOR)?;
        for cell in cells(&page, 12)? {
            let (child, mut key) = cell?.split_first_chunk()?;
            self.add_leaves(u32::from_be_bytes(*child), take_varint(&mut key)? as i64, height - 1)?;
        }
        self.add_leaves(u32::from_be_bytes(*page[8..].first_chunk()?), highest, height - 1)
    }

    /// Differs for any other table, and after any change to this one.
    pub fn version(&self) -> Option<Version> {
        let modified = self.file.path().metadata().and_then(|about| about.modified()).ok()?;
        Some((self.file.path().to_owned(), modified, self.read(1, 100)?, self.leaves.clone()))
    }

    pub fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    /// The rows in these of the leaves.
    pub fn count_rows(&self, leaves: std::ops::Range<usize>) -> Option<u64> {
        let rows = |(number, _): &(u32, i64)| {
            let mut header = [0; 5];
            self.file.read_into(u64::from(number.checked_sub(1)?) * self.size as u64, &mut header).ok()?;
            (header[0] == LEAF).then(|| u64::from(u16::from_be_bytes([header[3], header[4]])))
        };
        self.leaves[leaves].iter().map(rows).sum()
    }

    /// Where each of these columns, as SQL spells them, is in a row.
    pub fn places_of(&self, names: &[String]) -> Option<Vec<usize>> {
        names.iter().map(|name| self.columns.iter().position(|(own, _)| own.eq_ignore_ascii_case(name))).collect()
    }

    /// Shows `visit` all columns of each row, until it gives false. The result is then the rowid of that row.
    pub fn for_each_row(
        &self,
        range: &RangeInclusive<i64>,
        mut visit: impl FnMut(&[ValueRef<'_>]) -> Option<bool>,
    ) -> Option<Option<i64>> {
        let [first, last] =
            [range.start(), range.end()].map(|rowid| self.leaves.partition_point(|(_, highest)| highest < rowid));
        let runs = self.leaves.get(first..=last)?.chunk_by(|before, after| before.0.checked_add(1) == Some(after.0));
        let mut latest = None;
        for run in runs.flat_map(|run| run.chunks(BYTES_A_READ / self.size)) {
            let (bytes, mut values) = (self.read(run[0].0, run.len() * self.size)?, Vec::new());
            for page in bytes.chunks_exact(self.size) {
                for cell in cells(page, 8).filter(|_| page[0] == LEAF)? {
                    let mut cell = cell?;
                    let (length, rowid) =
                        (usize::try_from(take_varint(&mut cell)?).ok()?, take_varint(&mut cell)? as i64);
                    if latest.replace(rowid) >= Some(rowid) {
                        return None;
                    }
                    let goes_on = if !range.contains(&rowid) {
                        true
                    } else if length <= self.size - 35 {
                        self.split(cell.get(..length)?, rowid, &mut values)?;
                        visit(&values)?
                    } else {
                        let (record, mut values) = (self.overflowing(cell, length)?, Vec::new());
                        self.split(&record, rowid, &mut values)?;
                        visit(&values)?
                    };
                    if !goes_on {
                        return Some(Some(rowid));
                    }
                }
            }
        }
        Some(None)
    }

    /// A record whose end lies in a chain of further pages.
    fn overflowing(&self, cell: &[u8], length: usize) -> Option<Vec<u8>> {
        let (least, room) = ((self.size - 12) * 32 / 255 - 23, self.size - 4);
        let local = Some(least + (length - least) % room).filter(|local| *local <= self.size - 35).unwrap_or(least);
        let mut record = cell.get(..local).filter(|_| length as u64 <= self.file.size().min(1 << 30))?.to_vec();
        let mut next = u32::from_be_bytes(*cell[local..].first_chunk()?);
        while record.len() < length {
            // The pages of a chain mostly follow each other.
            let hoped = (length - record.len()).div_ceil(room).min(BYTES_A_READ / self.size);
            let pages = self.read(next, hoped * self.size).or_else(|| self.read(next, self.size))?;
            for (page, following) in pages.chunks_exact(self.size).zip(u64::from(next) + 1..) {
                record.extend_from_slice(&page[4..][..room.min(length - record.len())]);
                next = u32::from_be_bytes(*page.first_chunk()?);
                if u64::from(next) != following {
                    break;
                }
            }
        }
        Some(record)
    }

    /// A record from before a column was added is too short, and needs SQLite for that column's default.
    #[inline(always)]
    fn split<'a>(&self, record: &'a [u8], rowid: i64, values: &mut Vec<ValueRef<'a>>) -> Option<()> {
        let mut after_size = record;
        let (header, mut body) = record.split_at_checked(take_varint(&mut after_size)? as usize)?;
        let mut types = header.get(record.len() - after_size.len()..)?;
        values.clear();
        for (_, storage) in &self.columns {
            let mut take = |length: u64| body.split_off(..usize::try_from(length).ok()?);
            let integer = |integer: i64| {
                if *storage == Storage::Real { ValueRef::Real(integer as f64) } else { ValueRef::Integer(integer) }
            };
            values.push(match take_varint(&mut types)? {
                0 if *storage == Storage::Rowid => ValueRef::Integer(rowid),
                0 => ValueRef::Null,
                code @ 1..=6 => {
                    let (first, rest) = take([1, 2, 3, 4, 6, 8][code as usize - 1])?.split_first()?;
                    integer(rest.iter().fold(i64::from(*first as i8), |sum, byte| sum << 8 | i64::from(*byte)))
                }
                7 => ValueRef::Real(Some(f64::from_be_bytes(take(8)?.try_into().ok()?)).filter(|real| !real.is_nan())?),
                code @ 8..=9 => integer(code as i64 - 8),
                10..=11 => return None,
                code if code % 2 == 0 => ValueRef::Blob(take(code / 2 - 6)?),
                code => ValueRef::Text(take(code / 2 - 6)?),
            });
        }
        (types.is_empty() && body.is_empty()).then_some(())
    }
}

/// The page from the start of each cell on.
#[inline]
fn cells(page: &[u8], header_size: usize) -> Option<impl Iterator<Item = Option<&[u8]>>> {
    let end = header_size + 2 * usize::from(u16::from_be_bytes([page[3], page[4]]));
    let starts = page.get(header_size..end)?.as_chunks().0.iter().map(|start| usize::from(u16::from_be_bytes(*start)));
    Some(starts.map(move |start| page.get(start..).filter(|_| start >= end)))
}
