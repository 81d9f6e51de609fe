//! The second pass: rows become columns.

use std::convert::Infallible;
use std::sync::Arc;

use geoferry_plugin::arrow_array::{cast::AsArray, types::Float64Type};
use geoferry_plugin::geometry::{Coordinate, Dimensions, write_point};
use geoferry_plugin::{Column, ColumnBuilder, DataType, Date, Error, GeometryBuilder, Mismatch, Result, Table, number};
use geoferry_tabular::numbers::short_real;
use geoferry_tabular::{Decimal, Fields, GeometrySource, PointColumns, Schema, Spelling};

use super::records::{Records, unescape};
use super::survey::{Piece, Row, Sheet};

const POINT_BYTES: usize = 21;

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
        let text = simdutf8::basic::from_utf8(&bytes).map_err(|_| changed())?;

        let mut builders = ColumnBuilder::for_all(&schema.layer.attributes, piece.rows)?;
        let shortcuts = self.shortcuts();
        let real_ordinates = self.real_ordinates();
        let mut geometry = schema.geometry.filter(|_| real_ordinates.is_none()).map(|source| {
            let size = if let GeometrySource::Wkt(_) = source { bytes.len() } else { piece.rows * POINT_BYTES };
            (source, GeometryBuilder::new(piece.rows, size))
        });
        let mut records = Records::new(&bytes, sheet.header.dialect);
        let (mut fields, mut unescaped, mut rows) = (Vec::new(), String::new(), 0);
        while records.next(&mut fields).map_err(|_| changed())? {
            let row = Row { text, fields: &fields, offset: 0, null_text: sheet.options.table.null_text.as_deref() };
            if row.is_empty() && !sheet.options.table.keep_empty_rows {
                continue;
            }
            rows += 1;
            for ((builder, &(column, spelling)), &shortcut) in builders.iter_mut().zip(&schema.columns).zip(&shortcuts)
            {
                let Some(value) = row.text(column) else {
                    builder.push_null();
                    continue;
                };
                let pushed = match spelling {
                    Some(spelling) => push_typed(builder, value.as_bytes(), shortcut, spelling),
                    None if fields[column].has_doubled_quotes() => {
                        unescaped.clear();
                        unescape(value, &mut unescaped);
                        builder.push_text(&unescaped)
                    }
                    None => builder.push_text(value),
                };
                pushed.map_err(|_| changed())?;
            }
            if let Some((source, builder)) = &mut geometry
                && builder.push_with(|out| source.read(&row, |column| schema.marks[column], out)).is_err()
            {
                if !sheet.options.table.allow_bad_geometry {
                    return Err(changed());
                }
                builder.push(None);
            }
        }
        let columns = ColumnBuilder::finish_all(builders)?;
        let geometry =
            real_ordinates.map(|[x, y]| points(&columns[x], &columns[y])).or(geometry.map(|(_, builder)| builder));
        Table::new(schema.layer.clone(), rows, columns, geometry.map(GeometryBuilder::finish).transpose()?)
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

fn points(x: &Column, y: &Column) -> GeometryBuilder {
    let [x, y] = [x, y].map(|column| column.values.as_primitive::<Float64Type>());
    let mut builder = GeometryBuilder::new(x.len(), x.len() * POINT_BYTES);
    for (x, y) in x.iter().zip(y) {
        let Ok(()) = builder.push_with(|out| {
            if let Some((x, y)) = x.zip(y) {
                write_point(out, Coordinate::xy(x, y), Dimensions::XY);
            }
            Ok::<_, Infallible>(())
        });
    }
    builder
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
