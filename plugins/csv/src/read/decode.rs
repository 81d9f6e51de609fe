//! The second pass: rows become columns.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};
use geoferry_plugin::arrow_array::{Array, BinaryArray, cast::AsArray, types::Float64Type};
use geoferry_plugin::arrow_buffer::{NullBuffer, OffsetBuffer};
use geoferry_plugin::{Column, ColumnBuilder, DataType, Date, Error, GeometryBuilder, Mismatch, Result, Table, number};
use geoferry_tabular::numbers::short_real;
use geoferry_tabular::{Decimal, Fields, GeometrySource, PointColumns, Schema, Spelling};

use super::grid::{Cell, Grid, GridRow};
use super::numbers::{Numbers, Tails, places};
use super::records::{Records, unescape};
use super::survey::{Piece, Row, Sheet};

const POINT_BYTES: usize = 21;
const POINT_HEADER: [u8; 5] = [1, 1, 0, 0, 0];

/// Where each row's geometry comes from and goes, unless there is none or it is made of the finished columns.
type Geometry = Option<(GeometrySource, GeometryBuilder)>;

/// The spelling that is tried first, because most values of the column's type have it.
#[derive(Clone, Copy)]
enum Shortcut {
    Integer,
    Real,
    Date,
    None,
}

/// Makes tables of the pieces that the survey found.
pub struct Decoder {
    pub sheet: Arc<Sheet>,
    pub schema: Schema,
}

impl Decoder {
    pub fn decode(&self, piece: &Piece) -> Result<Table> {
        let Self { sheet, schema } = self;
        // The survey found nothing wrong with these bytes.
        let changed = || Error::data("the file changed while it was being read").in_file(sheet.text.path());
        let bytes = sheet.text.read(piece.bytes.clone())?;

        let mut builders = ColumnBuilder::for_all(&schema.layer.attributes, piece.rows)?;
        let real_ordinates = self.real_ordinates();
        let mut geometry = schema.geometry.filter(|_| real_ordinates.is_none()).map(|source| {
            let size = if let GeometrySource::Wkt(_) = source { bytes.len() } else { piece.rows * POINT_BYTES };
            (source, GeometryBuilder::new(piece.rows, size))
        });
        let rows = match sheet.grid(&bytes) {
            Some(grid) => {
                dispatch!(Level::new(), simd => self.fill_by_column(simd, &grid, &mut builders, &mut geometry))
            }
            None => self.fill_by_row(&bytes, &mut builders, &mut geometry),
        };
        let (rows, columns) = (rows.map_err(|Mismatch| changed())?, ColumnBuilder::finish_all(builders)?);
        let points = real_ordinates.map(|[x, y]| points(&columns[x], &columns[y]));
        let geometry = points.or(geometry.map(|(_, builder)| builder.finish()));
        Table::new(schema.layer.clone(), rows, columns, geometry.transpose()?)
    }

    /// Gives the number of rows.
    #[inline(always)]
    fn fill_by_column(
        &self,
        simd: impl Simd,
        grid: &Grid<'_>,
        builders: &mut [ColumnBuilder],
        geometry: &mut Geometry,
    ) -> Result<usize, Mismatch> {
        let (shortcuts, text, mut unescaped) = (self.shortcuts(), grid.bytes, String::new());
        let mut tails = Tails::default();
        for rows in grid.stretches() {
            for ((builder, &(column, spelling)), shortcut) in
                builders.iter_mut().zip(&self.schema.columns).zip(&shortcuts)
            {
                let rows = rows.clone();
                match (spelling, shortcut) {
                    (None, _) => fill(builder, grid, column, rows, |builder, cell| match cell.has_doubled_quotes {
                        true => push_unescaped(builder, as_text(&text[cell.bytes])?, &mut unescaped),
                        false => builder.push_utf8_prefix(&text[cell.bytes.start..], cell.bytes.len()),
                    }),
                    (Some(spelling), &shortcut @ (Shortcut::Real | Shortcut::Integer)) => {
                        let numbers = grid.numbers(simd, &mut tails, rows.clone(), column);
                        fill_numbers(builder, &numbers, rows.len(), |builder, index| {
                            match grid.cell(rows.start + index, column) {
                                Some(cell) => push_typed(builder, &text[cell.bytes], shortcut, spelling),
                                None => {
                                    builder.push_null();
                                    Ok(())
                                }
                            }
                        })
                    }
                    (Some(spelling), other) => fill(builder, grid, column, rows, |builder, cell| {
                        push_typed(builder, &text[cell.bytes], *other, spelling)
                    }),
                }?;
            }
        }
        if geometry.is_some() {
            let text = as_text(text)?;
            (0..grid.rows()).try_for_each(|row| {
                self.push_geometry(&GridRow { grid, text, row, start: 0, has_decimal_points: false }, geometry)
            })?;
        }
        Ok(grid.rows())
    }

    fn fill_by_row(
        &self,
        bytes: &[u8],
        builders: &mut [ColumnBuilder],
        geometry: &mut Geometry,
    ) -> Result<usize, Mismatch> {
        let (Self { sheet, schema }, shortcuts) = (self, self.shortcuts());
        let text = as_text(bytes)?;
        let mut records = Records::new(bytes, sheet.header.dialect);
        let (mut fields, mut unescaped, mut rows) = (Vec::new(), String::new(), 0);
        while records.next(&mut fields).or(Err(Mismatch))? {
            let row = Row { text, fields: &fields, offset: 0, null_text: sheet.options.table.null_text.as_deref() };
            if row.is_empty() && !sheet.options.table.keep_empty_rows {
                continue;
            }
            rows += 1;
            for ((builder, &(column, spelling)), &shortcut) in builders.iter_mut().zip(&schema.columns).zip(&shortcuts)
            {
                match (row.text(column), spelling) {
                    (None, _) => builder.push_null(),
                    (Some(value), Some(spelling)) => push_typed(builder, value.as_bytes(), shortcut, spelling)?,
                    (Some(value), None) if fields[column].has_doubled_quotes() => {
                        push_unescaped(builder, value, &mut unescaped)?
                    }
                    (Some(value), None) => builder.push_text(value)?,
                }
            }
            self.push_geometry(&row, geometry)?;
        }
        Ok(rows)
    }

    #[inline]
    fn push_geometry(&self, row: &impl Fields, geometry: &mut Geometry) -> Result<(), Mismatch> {
        if let Some((source, builder)) = geometry
            && builder.push_with(|out| source.read(row, |column| self.schema.marks[column], out)).is_err()
        {
            if !self.sheet.options.table.allow_bad_geometry {
                return Err(Mismatch);
            }
            builder.push(None);
        }
        Ok(())
    }

    /// The attributes that hold x and y as reals, if points can be made of them without reading the text again.
    fn real_ordinates(&self) -> Option<[usize; 2]> {
        let Some(GeometrySource::Points(PointColumns { x, y, z: None, .. })) = self.schema.geometry else {
            return None;
        };
        let real = |wanted| {
            let index = self.schema.columns.iter().position(|&(column, _)| column == wanted)?;
            (self.schema.layer.attributes[index].data_type == DataType::Float64).then_some(index)
        };
        (!self.sheet.options.table.allow_bad_geometry).then_some([real(x)?, real(y)?])
    }

    fn shortcuts(&self) -> Vec<Shortcut> {
        let columns = self.schema.layer.attributes.iter().zip(&self.schema.columns);
        let shortcuts = columns.map(|(attribute, &(column, _))| match attribute.data_type {
            DataType::Int32 | DataType::Int64 => Shortcut::Integer,
            DataType::Float64 if self.schema.marks[column] == Some(Decimal::Point) => Shortcut::Real,
            DataType::Date32 => Shortcut::Date,
            _ => Shortcut::None,
        });
        shortcuts.collect()
    }
}

/// A column of text is checked as it is finished, so most grids need not be.
fn as_text(bytes: &[u8]) -> Result<&str, Mismatch> {
    simdutf8::basic::from_utf8(bytes).or(Err(Mismatch))
}

/// A loop of its own for each type of column.
#[inline(never)]
fn fill(
    builder: &mut ColumnBuilder,
    grid: &Grid<'_>,
    column: usize,
    rows: Range<usize>,
    mut push: impl FnMut(&mut ColumnBuilder, Cell) -> Result<(), Mismatch>,
) -> Result<(), Mismatch> {
    for cell in grid.cells(rows, column) {
        match cell {
            Some(cell) => push(builder, cell)?,
            None => builder.push_null(),
        }
    }
    Ok(())
}

/// `push_other` adds a cell that is no plain number.
#[inline(always)]
fn fill_numbers(
    builder: &mut ColumnBuilder,
    numbers: &Numbers,
    count: usize,
    push_other: impl Fn(&mut ColumnBuilder, usize) -> Result<(), Mismatch>,
) -> Result<(), Mismatch> {
    let mut done = 0;
    for other in places(!(numbers.integers | numbers.reals) & u64::MAX >> (64 - count)) {
        builder.push_reals(&numbers.values[done..other])?;
        push_other(builder, other)?;
        done = other + 1;
    }
    builder.push_reals(&numbers.values[done..count])
}

fn push_unescaped(builder: &mut ColumnBuilder, text: &str, scratch: &mut String) -> Result<(), Mismatch> {
    scratch.clear();
    unescape(text, scratch);
    builder.push_text(scratch)
}

fn points(x: &Column, y: &Column) -> Result<BinaryArray> {
    let [x, y] = [x, y].map(|column| column.values.as_primitive::<Float64Type>());
    let nulls = NullBuffer::union(x.nulls(), y.nulls());
    let has_point = |row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
    let mut wkb = Vec::with_capacity(x.len());
    wkb.extend((0..x.len()).filter(|row| has_point(*row)).map(|row| {
        let mut point = [0; POINT_BYTES];
        point[..5].copy_from_slice(&POINT_HEADER);
        point[5..].copy_from_slice([x.value(row), y.value(row)].map(f64::to_le_bytes).as_flattened());
        point
    }));
    let offsets = OffsetBuffer::from_lengths((0..x.len()).map(|row| POINT_BYTES * usize::from(has_point(row))));
    Ok(BinaryArray::try_new(offsets, wkb.into_flattened().into(), nulls)?)
}

#[inline(always)]
fn push_typed(
    builder: &mut ColumnBuilder,
    text: &[u8],
    shortcut: Shortcut,
    spelling: Spelling,
) -> Result<(), Mismatch> {
    let pushed = match shortcut {
        Shortcut::Integer => number::parse_integer(text).map(|integer| builder.push_integer(integer)),
        // The survey has checked that the digits survive.
        Shortcut::Real if let Some(real) = short_real(text) => Some(builder.push_real(real)),
        Shortcut::Real => fast_float2::parse(text).ok().map(|real| builder.push_real(real)),
        Shortcut::Date => Date::parse(text).map(|date| builder.push_date(date)),
        Shortcut::None => None,
    };
    pushed.unwrap_or_else(|| push_spelled(builder, text.trim_ascii(), spelling))
}

/// Only text can be empty, so elsewhere `""` is null.
fn push_spelled(builder: &mut ColumnBuilder, text: &[u8], spelling: Spelling) -> Result<(), Mismatch> {
    if text.is_empty() {
        builder.push_null();
        return Ok(());
    }
    builder.push(&spelling.read(text).ok_or(Mismatch)?.0)
}
