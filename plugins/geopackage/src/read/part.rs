//! Reads a range of a table's rows into columns.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use geoferry_plugin::geometry::envelope;
use geoferry_plugin::{Attribute, ColumnBuilder, Date, Error, GeometryBuilder, Mismatch, Result, Table};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

use super::cell::{self, Reading};
use super::rows::{OUT_OF_ORDER, TABLE_BYTES};
use super::selection::Selection;
use crate::blob;
use crate::column_type::ColumnType;
use crate::sqlite::{Explained, Queries};

const REMEDY: &str = "-r CHECK_ALL_ROWS=yes finds a type for all the values";

pub struct Part {
    pub table: Table,
    /// With those that turned out not to match.
    pub rows_fetched: u64,
    /// The rest of the range, if the table grew too large before its end.
    pub left_over: Option<RangeInclusive<i64>>,
}

pub fn read(selection: &Selection, range: RangeInclusive<i64>) -> Result<Part> {
    if let Some(part) = read_from_pages(selection, &range) {
        return Ok(part);
    }
    let (source, mut builders) = (&selection.source, Builders::new(selection)?);
    let left_over =
        source.rows.database.with(|connection| {
            let is_complete = builders.fill(selection, connection, &range);
            let next_rowid = || rowid_at(selection, connection, &range, builders.rows_fetched);
            match is_complete {
                Ok(true) => Ok(None),
                Ok(false) => Ok(Some(next_rowid()?..=*range.end())),
                Err(error) if selection.fetches_all() => Err(error
                    .at_row(source.rows.row_number(connection, *range.start()).saturating_add(builders.rows_fetched))),
                Err(error) => Err(match next_rowid() {
                    Ok(rowid) => error.at_row(source.rows.row_number(connection, rowid)),
                    Err(_) => error,
                }),
            }
        })?;
    builders.finish(selection, left_over)
}

/// `None` if it takes SQLite to read these rows, or to say what is wrong with them.
fn read_from_pages(selection: &Selection, range: &RangeInclusive<i64>) -> Option<Part> {
    let pages =
        selection.source.rows.pages.as_ref().filter(|_| selection.fetches_all() && selection.comparisons.is_empty())?;
    let (places, mut builders) = (pages.places_of(&selection.fetched)?, Builders::new(selection).ok()?);
    let next_rowid = pages.for_each_row(range, |values| {
        if builders.is_full() {
            return Some(false);
        }
        builders.push::<false>(selection, |index| values[places[index]]).ok()?;
        builders.rows_fetched += 1;
        Some(true)
    })?;
    builders.finish(selection, next_rowid.map(|rowid| rowid..=*range.end())).ok()
}

/// The rowid of the row that is fetched after so many others.
fn rowid_at(selection: &Selection, connection: &Connection, range: &RangeInclusive<i64>, others: u64) -> Result<i64> {
    let query = selection.query(std::slice::from_ref(&selection.source.rows.rowid), range);
    let parameters = params_from_iter(&selection.parameters);
    let rowid = connection.first(&format!("{query} LIMIT 1 OFFSET {others}"), parameters, |row| row.get(0))?;
    rowid.filter(|rowid| others == 0 || rowid > range.start()).ok_or_else(|| Error::data(OUT_OF_ORDER))
}

struct Builders {
    columns: Vec<ColumnBuilder>,
    geometry: Option<GeometryBuilder>,
    rows_fetched: u64,
    rows: usize,
    bytes: usize,
}

impl Builders {
    fn new(selection: &Selection) -> Result<Self> {
        let (layer, capacity) = (&selection.layer, selection.source.rows_a_table.min(selection.most_rows() as usize));
        Ok(Self {
            columns: ColumnBuilder::for_all(&layer.attributes, capacity)?,
            geometry: layer.geometry.as_ref().map(|_| GeometryBuilder::new(capacity, TABLE_BYTES.min(capacity * 1024))),
            rows_fetched: 0,
            rows: 0,
            bytes: 0,
        })
    }

    fn finish(self, selection: &Selection, left_over: Option<RangeInclusive<i64>>) -> Result<Part> {
        let geometry = self.geometry.map(GeometryBuilder::finish).transpose()?;
        let table = Table::new(selection.layer.clone(), self.rows, ColumnBuilder::finish_all(self.columns)?, geometry)?;
        Ok(Part { table, rows_fetched: self.rows_fetched, left_over })
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.bytes > 2 * TABLE_BYTES
    }

    /// Says whether the whole range fitted.
    fn fill(&mut self, selection: &Selection, connection: &Connection, range: &RangeInclusive<i64>) -> Result<bool> {
        let mut query = connection.prepare(&selection.query(&selection.fetched, range)).explained()?;
        let mut rows = query.query(params_from_iter(&selection.parameters)).explained()?;
        while let Some(row) = rows.next().explained()? {
            if self.is_full() {
                return Ok(false);
            }
            if selection.comparisons.iter().all(|(place, comparison)| comparison.passes(row.get_ref_unwrap(*place))) {
                self.push::<true>(selection, |index| row.get_ref_unwrap(index))?;
            }
            self.rows_fetched += 1;
        }
        Ok(true)
    }

    /// Adds the row, unless it lies outside the box. Without `CHECKS_TEXT`, only finishing finds text that is not UTF-8.
    #[inline(always)]
    fn push<'a, const CHECKS_TEXT: bool>(
        &mut self,
        selection: &Selection,
        fetched: impl Fn(usize) -> ValueRef<'a>,
    ) -> Result<()> {
        if let (Some(builder), Some(field)) = (&mut self.geometry, &selection.layer.geometry) {
            let stored = fetched(self.columns.len());
            let wkb = geometry_of(stored).map_err(|error| error.in_column(&field.name))?;
            if let Some(wanted) = &selection.envelope
                && !wkb.as_deref().map(envelope).transpose()?.flatten().is_some_and(|own| own.intersects(wanted))
            {
                return Ok(());
            }
            self.bytes += cell::size(stored);
            builder.push(wkb.as_deref());
        }
        for (index, (builder, reading)) in self.columns.iter_mut().zip(&selection.readings).enumerate() {
            let stored = fetched(index);
            self.bytes += cell::size(stored);
            let pushed = match (*reading, stored) {
                (_, ValueRef::Null) => {
                    builder.push_null();
                    Ok(())
                }
                (Reading::As(ColumnType::Text), ValueRef::Text(text)) if !CHECKS_TEXT => builder.push_utf8(text),
                (Reading::As(ColumnType::Int32 | ColumnType::Int64), ValueRef::Integer(integer)) => {
                    builder.push_integer(integer)
                }
                (Reading::As(ColumnType::Real64), ValueRef::Real(real)) => builder.push_real(real),
                (Reading::As(ColumnType::Date), ValueRef::Text(text)) if let Some(date) = Date::parse(text) => {
                    builder.push_date(date)
                }
                _ => push_value(builder, *reading, stored),
            };
            pushed.map_err(|_| misfit(&selection.layer.attributes[index], stored))?;
        }
        self.rows += 1;
        Ok(())
    }
}

fn push_value(builder: &mut ColumnBuilder, reading: Reading, stored: ValueRef<'_>) -> Result<(), Mismatch> {
    builder.push(&reading.value(stored).ok_or(Mismatch)?)
}

#[inline]
pub fn geometry_of(stored: ValueRef<'_>) -> Result<Option<Cow<'_, [u8]>>> {
    match stored {
        ValueRef::Null | ValueRef::Blob([]) => Ok(None),
        ValueRef::Blob(bytes) => blob::wkb(bytes).map(Some),
        other => Err(Error::data(format!("the geometry is {}, not a blob", shown(other)))),
    }
}

#[cold]
fn misfit(attribute: &Attribute, stored: ValueRef<'_>) -> Error {
    let message = match Reading::Anything.value(stored) {
        Some(_) => format!("{} does not fit the column's type, {}; {REMEDY}", shown(stored), attribute.type_name()),
        None => format!("{} is not UTF-8", shown(stored)),
    };
    Error::data(message).in_column(&attribute.name)
}

fn shown(stored: ValueRef<'_>) -> String {
    match stored {
        ValueRef::Null => "null".into(),
        ValueRef::Integer(integer) => format!("the number {integer}"),
        ValueRef::Real(real) => format!("the number {real:?}"),
        ValueRef::Text(text) => format!("the text {:?}", String::from_utf8_lossy(&text[..text.len().min(40)])),
        ValueRef::Blob(bytes) => format!("a blob of {} bytes", bytes.len()),
    }
}
