//! Keys that order and match rows when they are compared as bytes.

mod encoding;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BinaryArray};
use arrow_buffer::{Buffer, OffsetBuffer};
use geoferry_data::{Cells, Error, Result, Table};
use geoferry_expr::{AttributePath, Values};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::encoding::Comparison;

/// The direction of a sort.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    Ascending,
    Descending,
}

/// A key for each row of a table.
#[derive(Clone, Debug)]
pub struct Keys {
    bytes: Vec<u8>,
    /// One more than there are keys.
    offsets: Vec<usize>,
}

/// One of the columns that keys are made of. No key of some columns is the beginning of another, so more may be appended.
pub struct KeyColumn<'a> {
    pub cells: &'a Cells<'a>,
    pub comparison: Comparison,
    pub is_descending: bool,
}

impl Default for Keys {
    fn default() -> Self {
        Self { bytes: Vec::new(), offsets: vec![0] }
    }
}

impl Keys {
    pub fn of(columns: &[KeyColumn<'_>], rows: usize) -> Self {
        const USUAL_BYTES: usize = 10;
        let mut keys = Self::default();
        keys.bytes.reserve(rows * columns.len() * USUAL_BYTES);
        keys.offsets.reserve(rows);
        for row in 0..rows {
            for column in columns {
                let start = keys.bytes.len();
                column.comparison.encode(&column.cells.get(row), &mut keys.bytes);
                if column.is_descending {
                    keys.bytes[start..].iter_mut().for_each(|byte| *byte = !*byte);
                }
            }
            keys.offsets.push(keys.bytes.len());
        }
        keys
    }

    /// Keys that are equal as Group By sees values. Without columns all are.
    pub fn for_matching(columns: &[Cells<'_>], rows: usize) -> Self {
        let column = |cells| KeyColumn { cells, comparison: Comparison::Spelling, is_descending: false };
        Self::of(&Vec::from_iter(columns.iter().map(column)), rows)
    }

    /// As [`Keys::for_matching`], of these attributes.
    pub fn of_groups(table: &Table, group_by: &[AttributePath]) -> Result<Self> {
        let values = group_by.iter().map(|path| path.get(table)).collect::<Result<Vec<_>>>()?;
        Ok(Self::for_matching(&values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?, table.rows()))
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.offsets[row]..self.offsets[row + 1]]
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        self.offsets.windows(2).map(|ends| &self.bytes[ends[0]..ends[1]])
    }

    #[inline]
    pub fn push(&mut self, key: &[u8]) {
        self.push_with(|bytes| bytes.extend_from_slice(key));
    }

    /// Adds what `append` appends as one key.
    #[inline]
    pub fn push_with(&mut self, append: impl FnOnce(&mut Vec<u8>)) {
        append(&mut self.bytes);
        self.offsets.push(self.bytes.len());
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.offsets.truncate(1);
    }

    /// Each key with what `suffix` gives for its row after it.
    pub fn followed_by<const N: usize>(&self, suffix: impl Fn(usize) -> [u8; N]) -> Self {
        let mut keys = Self::default();
        keys.bytes.reserve(self.bytes.len() + N * self.len());
        keys.offsets.reserve(self.len());
        for (row, key) in self.iter().enumerate() {
            keys.bytes.extend_from_slice(key);
            keys.push(&suffix(row));
        }
        keys
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        rows.map(|row| self.get(row)).collect()
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        self.bytes.capacity() + size_of::<usize>() * self.offsets.capacity()
    }

    pub(crate) fn into_array(self) -> Result<ArrayRef> {
        i32::try_from(self.bytes.len()).map_err(|_| Error::data("the keys of one table take more than 2 GiB"))?;
        let offsets = OffsetBuffer::new(self.offsets.iter().map(|offset| *offset as i32).collect());
        Ok(Arc::new(BinaryArray::new(offsets, Buffer::from_vec(self.bytes), None)))
    }

    pub(crate) fn from_array(array: &ArrayRef) -> Self {
        let array = array.as_binary::<i32>();
        let offsets = array.value_offsets().iter().map(|offset| *offset as usize).collect();
        Self { bytes: array.value_data().to_vec(), offsets }
    }
}

impl<K: AsRef<[u8]>> FromIterator<K> for Keys {
    fn from_iter<I: IntoIterator<Item = K>>(given: I) -> Self {
        let mut keys = Self::default();
        given.into_iter().for_each(|key| keys.push(key.as_ref()));
        keys
    }
}
