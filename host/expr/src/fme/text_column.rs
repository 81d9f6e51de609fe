//! Text for each row, written into one buffer.

use arrow_array::{Array, StringArray};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use geoferry_data::{Error, Result};

/// What Arrow's offsets can count.
pub const MOST_BYTES: usize = i32::MAX as usize;

pub fn too_long() -> Error {
    Error::unsupported("an expression gives over 2 GiB of text for one batch of features")
}

pub struct TextColumn {
    /// The current row's text goes on the end.
    pub bytes: Vec<u8>,
    ends: Vec<i32>,
}

impl TextColumn {
    pub fn new(rows: usize) -> Self {
        let mut ends = Vec::with_capacity(rows + 1);
        ends.push(0);
        Self { bytes: Vec::with_capacity(rows * 16), ends }
    }

    pub fn repeating(text: &str, rows: usize) -> Result<StringArray> {
        if text.len().saturating_mul(rows) > MOST_BYTES {
            return Err(too_long());
        }
        let ends = (0..=rows).map(|row| (row * text.len()) as i32).collect();
        Self { bytes: text.as_bytes().repeat(rows), ends }.finish(None)
    }

    #[inline]
    pub fn end_row(&mut self) -> Result<()> {
        self.ends.push(self.bytes.len().try_into().map_err(|_| too_long())?);
        Ok(())
    }

    pub fn finish(self, nulls: Option<NullBuffer>) -> Result<StringArray> {
        Ok(StringArray::try_new(OffsetBuffer::new(self.ends.into()), self.bytes.into(), nulls)?)
    }
}

/// An operand as text. Null and missing read as empty.
pub enum Texts {
    Constant(Option<String>),
    Column(StringArray),
}

impl Texts {
    #[inline]
    pub fn get(&self, row: usize) -> &str {
        match self {
            Self::Constant(text) => text.as_deref().unwrap_or(""),
            Self::Column(texts) if texts.is_valid(row) => texts.value(row),
            Self::Column(_) => "",
        }
    }

    pub fn nulls(&self, rows: usize) -> Option<NullBuffer> {
        match self {
            Self::Constant(text) => text.is_none().then(|| NullBuffer::new_null(rows)),
            Self::Column(texts) => texts.nulls().cloned(),
        }
    }
}
