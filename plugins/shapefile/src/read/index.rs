//! Finds the records of a `.shp`: from the `.shx`, or else by stepping from one to the next.

use std::ops::Range;
use std::sync::Arc;

use geoferry_plugin::{Context, Error, Result, SourceFile};

use super::shp::{Shp, words_as_bytes};
use crate::shape_type::{FILE_HEADER_SIZE, RECORD_HEADER_SIZE};

const WINDOW_SIZE: usize = 64 << 10;
/// A shape is held in memory whole.
const LARGEST_SHAPE: u64 = 1 << 30;
const HEADER: u64 = RECORD_HEADER_SIZE as u64;

/// Where a record lies, header included. It is within the file.
#[derive(Clone, Copy)]
pub struct Span {
    pub offset: u64,
    pub length: u64,
}

impl Span {
    #[inline]
    pub fn end(self) -> u64 {
        self.offset + self.length
    }
}

/// Spares a system call for each entry.
#[derive(Default)]
struct Window {
    start: u64,
    bytes: Vec<u8>,
}

impl Window {
    /// The two big-endian words at `offset`, which never goes back.
    #[inline]
    fn pair(&mut self, file: &SourceFile, offset: u64) -> Result<[u64; 2]> {
        if offset + HEADER > self.start + self.bytes.len() as u64 {
            let left = file.size().saturating_sub(offset).clamp(HEADER, WINDOW_SIZE as u64);
            (self.start, self.bytes) = (offset, file.read(offset, left as usize)?);
        }
        let words = self.bytes[(offset - self.start) as usize..].as_chunks().0;
        Ok([words_as_bytes(words[0]), words_as_bytes(words[1])])
    }
}

pub struct Index {
    shp: Arc<Shp>,
    window: Window,
    /// The place of the next entry, in the `.shx` if there is one.
    position: u64,
    end: u64,
    /// The end of the last record in the `.shp`.
    reached: u64,
    rows: u64,
}

impl Index {
    pub fn new(shp: Arc<Shp>) -> Self {
        let end = shp.shx.as_ref().map_or(shp.declared_size.min(shp.file.size()), SourceFile::size);
        let start = FILE_HEADER_SIZE as u64;
        Self { shp, window: Window::default(), position: start, end, reached: start, rows: 0 }
    }

    /// How many records there are, if the `.shx` tells it.
    pub fn count(shp: &Shp) -> Option<u64> {
        shp.shx.as_ref().map(|shx| (shx.size() - FILE_HEADER_SIZE as u64) / HEADER)
    }

    /// Only these records. It takes a `.shx`.
    pub fn within(self, rows: Range<u64>) -> Self {
        let [position, end] = [rows.start, rows.end].map(|row| FILE_HEADER_SIZE as u64 + row * HEADER);
        Self { position, end, rows: rows.start, ..self }
    }

    /// The next records, up to about `size` bytes when each counts `extra` more. Empty after the last.
    pub fn next(&mut self, size: usize, extra: usize) -> Result<Vec<Span>> {
        let (mut spans, mut total) = (Vec::new(), 0);
        while total < size as u64 && self.position < self.end {
            self.rows += 1;
            let span = self.next_span().map_err(|error| error.at_row(self.rows))?;
            self.reached = self.reached.max(span.end());
            total += span.length.max(HEADER) + extra as u64;
            spans.push(span);
        }
        Ok(spans)
    }

    #[inline]
    fn next_span(&mut self) -> Result<Span> {
        let (file, position) = (&self.shp.file, self.position);
        let mut span;
        if let Some(shx) = &self.shp.shx {
            let [offset, length] = self.window.pair(shx, position)?;
            self.position += HEADER;
            if length == 0 {
                return Ok(Span { offset: 0, length });
            }
            if offset < FILE_HEADER_SIZE as u64 {
                return Err(Error::data("the entry points into the header").in_file(shx.path()).at_byte(position));
            }
            span = Span { offset, length: length + HEADER };
            // An index that counts each record's header twice overshoots at the last one.
            if span.end() == file.size() + HEADER && self.shp.declared_size == file.size() && length > HEADER {
                span.length = length;
            }
        } else {
            let [_, length] = self.window.pair(file, position)?;
            if length == 0 {
                return Err(Error::data("the record has no content").in_file(file.path()).at_byte(position));
            }
            span = Span { offset: position, length: length + HEADER };
            self.position = span.end();
        }
        if span.end() > file.size() {
            let (end, size) = (span.end(), file.size());
            let message = format!("the file is cut short or damaged: it has {size} bytes, but this record needs {end}");
            return Err(Error::data(message).in_file(file.path()).at_byte(span.offset));
        }
        if span.length > LARGEST_SHAPE {
            let error = Error::unsupported("the shape is larger than the limit of 1 GiB");
            return Err(error.in_file(file.path()).at_byte(span.offset));
        }
        Ok(span)
    }

    pub fn report_progress(&self, context: &Context) {
        context.progress(self.position.min(self.end), self.end);
    }

    /// After the last record, speaks up if the files disagree on how many there are.
    pub fn check_end(self, dbf_rows: Option<u64>, context: &Context) -> Result<()> {
        let (file, shapes, declared) = (&self.shp.file, self.rows, self.shp.declared_size);
        let (name, size) = (file.path().display(), file.size());
        let may_be_cut = self.shp.shx.is_none() && declared > size;
        match dbf_rows {
            Some(rows) if rows == shapes => {}
            Some(rows) if rows > shapes && may_be_cut => {
                let message = format!("the file is cut short: it ends after {shapes} of {rows} shapes");
                return Err(Error::data(message).in_file(file.path()).at_byte(size));
            }
            Some(rows) => {
                let lacking = if rows > shapes { "geometry" } else { "attributes" };
                context.warn(&format!(
                    "{name} has {shapes} shapes, but its .dbf has {rows} records; \
                     they were paired in order, and the rest have no {lacking}"
                ));
            }
            None if may_be_cut => {
                context.warn(&format!("{name} may be cut short: it has {size} bytes, but its header says {declared}"));
            }
            None if self.reached < size => {
                context.warn(&format!("{name} has {} bytes after its last known shape", size - self.reached));
            }
            None => {}
        }
        Ok(())
    }
}
