//! The first pass: where rows begin, what the columns hold, and whether anything is malformed.
//!
//! A line break may be inside quotes, which only the text before it can tell. So each chunk is surveyed on the
//! assumption that it begins a row, and again if the chunk before it turns out to end within one.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use geoferry_plugin::{Error, Result};
use geoferry_tabular::{
    Decimal, Evidence, Fields, GeometryEvidence, GeometrySource, Headings, PointColumns, Spelling, Tally,
};

use super::column_survey::Stretch;
use super::grid::{Grid, GridRow};
use super::header::Header;
use super::numbers::Tails;
use super::options::Options;
use super::records::{Field, Malformed, Records};
use super::text::{Text, not_utf8};

/// A quote that stays open for longer is taken for a mistake, so that the rest of the file is not held in memory.
const LONGEST_OPEN_QUOTE: u64 = 32 << 20;

/// Bounds a table when rows are much shorter than the header.
const CELLS_A_PIECE: usize = 1 << 19;

/// A file whose header has been read.
pub struct Sheet {
    pub text: Text,
    pub options: Options,
    pub header: Header,
    pub headings: Headings,
    pub(super) spellings: [Spelling; 2],
}

/// One record's values.
pub struct Row<'a> {
    pub text: &'a str,
    pub fields: &'a [Field],
    /// Where it begins in the file.
    pub offset: u64,
    pub null_text: Option<&'a str>,
}

impl Fields for Row<'_> {
    #[inline(always)]
    fn offset(&self) -> u64 {
        self.offset
    }

    /// The field as it is written within any quotes.
    #[inline(always)]
    fn text(&self, column: usize) -> Option<&str> {
        let field = self.fields.get(column)?;
        let text = &self.text[field.bytes.clone()];
        (field.is_quoted() || !(text.is_empty() || Some(text) == self.null_text)).then_some(text)
    }
}

impl Row<'_> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.fields.iter().all(|field| field.is_blank(self.text.as_bytes()))
    }
}

/// Whole rows that will make one table.
#[derive(Clone, Debug)]
pub struct Piece {
    pub bytes: Range<u64>,
    pub rows: usize,
}

/// What is known of a run of rows.
pub struct Survey {
    /// Where the last whole row ends.
    end: u64,
    pub pieces: Vec<Piece>,
    pub columns: Vec<Evidence>,
    /// One for each of the headings' geometry sources.
    pub geometry: Vec<GeometryEvidence>,
    /// Skipped rows that could be rows of nulls.
    pub empty_rows: Tally,
    pub short_rows: Tally,
    /// Rows with empty fields beyond the header's.
    pub long_rows: Tally,
}

/// The survey of one chunk, which holds only if the chunk does begin a row.
pub struct Part {
    pub chunk: Range<u64>,
    survey: Survey,
    fault: Option<(u64, Error)>,
}

impl Sheet {
    pub fn new(text: Text, options: Options, extension: &str) -> Result<Self> {
        let header = Header::find(&text, &options, extension)?;
        let headings =
            Headings::new(header.names.clone(), &options.table).map_err(|error| error.in_file(text.path()))?;
        Ok(Self { spellings: Spelling::candidates(&options.table), text, options, header, headings })
    }

    pub fn grid<'a>(&'a self, text: &'a [u8]) -> Option<Grid<'a>> {
        Grid::of(text, self.header.dialect, self.headings.names.len(), self.options.table.null_text.as_deref())
    }

    /// Whole lines from `start`.
    pub fn chunk_at(&self, start: u64) -> Result<Range<u64>> {
        Ok(start..self.text.end_of_line(start + self.options.chunk_bytes - 1)?)
    }

    pub fn survey(&self, chunk: Range<u64>) -> Result<Part> {
        let bytes = self.text.read(chunk.clone())?;
        let mut survey = Survey::new(self, chunk.start);
        let fault = match simdutf8::compat::from_utf8(&bytes) {
            Ok(text) => survey.observe(self, text, chunk.end == self.text.size()).err(),
            Err(error) => {
                // A fault in an earlier line comes first, as it would with smaller chunks.
                let valid = str::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default();
                let lines = &valid[..valid.rfind(['\n', '\r']).map_or(0, |last| last + 1)];
                survey.observe(self, lines, false).err().or(Some((chunk.start + valid.len() as u64, not_utf8())))
            }
        };
        Ok(Part { chunk, survey, fault })
    }
}

impl Survey {
    pub fn new(sheet: &Sheet, start: u64) -> Self {
        Self {
            end: start,
            pieces: Vec::new(),
            columns: vec![Evidence::default(); sheet.headings.names.len()],
            geometry: vec![GeometryEvidence::default(); sheet.headings.geometry_sources().len()],
            empty_rows: Tally::default(),
            short_rows: Tally::default(),
            long_rows: Tally::default(),
        }
    }

    /// Adds the next chunk.
    pub fn extend(&mut self, sheet: &Sheet, mut part: Part) -> Result<()> {
        if part.chunk.start != self.end {
            part = sheet.survey(self.end..part.chunk.end)?;
        }
        if let Some((offset, error)) = part.fault {
            return Err(sheet.text.locate(error, offset));
        }
        let later = part.survey;
        self.end = later.end;
        self.pieces.extend(later.pieces);
        self.columns.iter_mut().zip(later.columns).for_each(|(column, later)| column.merge(later));
        self.geometry.iter_mut().zip(later.geometry).for_each(|(geometry, later)| geometry.merge(later));
        self.empty_rows.merge(later.empty_rows);
        self.short_rows.merge(later.short_rows);
        self.long_rows.merge(later.long_rows);
        Ok(())
    }

    fn observe(&mut self, sheet: &Sheet, text: &str, is_last: bool) -> Result<(), (u64, Error)> {
        let (start, width) = (self.end, sheet.headings.names.len());
        let rows_a_piece = (CELLS_A_PIECE / width.max(1)).max(1);
        if let Some(grid) = sheet.grid(text.as_bytes()) {
            dispatch!(Level::new(), simd => self.observe_grid(simd, sheet, &grid, text, rows_a_piece));
            return Ok(());
        }
        let mut records = Records::new(text.as_bytes(), sheet.header.dialect);
        let (mut fields, mut wkb) = (Vec::new(), Vec::new());
        loop {
            match records.next(&mut fields) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(Malformed::Open(at)) if !is_last && ((text.len() - at) as u64) < LONGEST_OPEN_QUOTE => {
                    return Ok(());
                }
                Err(fault) => return Err((start + fault.offset() as u64, fault.error())),
            }
            let row =
                Row { text, fields: &fields, offset: self.end, null_text: sheet.options.table.null_text.as_deref() };
            self.end = start + records.position() as u64;
            if row.is_empty() && !sheet.options.table.keep_empty_rows {
                self.empty_rows.add(u64::from(fields.len() == width), row.offset);
                continue;
            }
            if fields.len() != width {
                self.observe_width(&row, width).map_err(|error| (row.offset, error))?;
            }
            for (index, column) in self.columns.iter_mut().enumerate().take(fields.len()) {
                column.observe(row.text(index).unwrap_or_default().as_bytes(), row.offset, &sheet.spellings);
            }
            for (geometry, source) in self.geometry.iter_mut().zip(sheet.headings.geometry_sources()) {
                geometry.observe(*source, &row, sheet.options.table.decimal, &mut wkb);
            }
            match self.pieces.last_mut().filter(|piece| piece.rows < rows_a_piece) {
                Some(piece) => (piece.bytes.end, piece.rows) = (self.end, piece.rows + 1),
                None => self.pieces.push(Piece { bytes: row.offset..self.end, rows: 1 }),
            }
        }
    }

    #[inline(always)]
    fn observe_grid(&mut self, simd: impl Simd, sheet: &Sheet, grid: &Grid<'_>, text: &str, rows_a_piece: usize) {
        let (start, mark, mut wkb) = (self.end, sheet.options.table.decimal, Vec::new());
        let offset = |row| start + grid.offset(row) as u64;
        let (mut bounds, mut tails) = (vec![None; self.columns.len()], Tails::default());
        for rows in grid.stretches() {
            for (index, (column, bound)) in self.columns.iter_mut().zip(&mut bounds).enumerate() {
                *bound = match column.is_plainly_text() {
                    true => None,
                    false => Stretch { grid, column: index, rows: rows.clone(), start }.observe(
                        simd,
                        column,
                        &mut tails,
                        &sheet.spellings,
                    ),
                };
            }
            for (geometry, source) in self.geometry.iter_mut().zip(sheet.headings.geometry_sources()) {
                let is_settled = !geometry.types.is_empty() && mark != Some(Decimal::Comma);
                if let (GeometrySource::Points(PointColumns { x, y, z: None, is_lon_lat }), true) =
                    (*source, is_settled)
                {
                    // Further plain points would tell nothing new, unless they are the first beyond degrees.
                    let limits =
                        if is_lon_lat && geometry.beyond_degrees.is_none() { [360.0, 90.0] } else { [f64::MAX; 2] };
                    let is_below = |column: usize, limit| bounds[column].is_some_and(|bound| bound < limit);
                    if is_below(x, limits[0]) && is_below(y, limits[1]) {
                        continue;
                    }
                }
                for row in rows.clone() {
                    let row = GridRow { grid, text, row, start, has_decimal_points: mark != Some(Decimal::Comma) };
                    geometry.observe(*source, &row, mark, &mut wkb);
                }
            }
        }
        for first in (0..grid.rows()).step_by(rows_a_piece) {
            let rows = rows_a_piece.min(grid.rows() - first);
            self.pieces.push(Piece { bytes: offset(first)..offset(first + rows), rows });
        }
        self.end = offset(grid.rows());
    }

    fn observe_width(&mut self, row: &Row<'_>, width: usize) -> Result<()> {
        let count = row.fields.len();
        if (width..count).any(|column| !row.trimmed(column).is_empty()) {
            return Err(Error::data(format!(
                "this row has {count} fields, but the header has {width}; a value that holds the separator needs \
                 quotes (if the header or separator was mistaken, give -r HEADER=N or -r SEPARATOR)"
            )));
        }
        if count < width { &mut self.short_rows } else { &mut self.long_rows }.add(1, row.offset);
        Ok(())
    }
}
