//! What the transformers share that work on each feature by itself. Their first port takes the result, and a second
//! what is rejected.

use std::borrow::Cow;

use arrow_array::{BinaryArray, StringArray};
use arrow_buffer::BooleanBuffer;
use geoferry_data::{Error, GeometryBuilder, Result, Table};
use geoferry_geometry::{TypeSet, WkbError};
use geoferry_graph::{Outlet, REJECTION_CODE, REJECTION_MESSAGE};
use geoferry_tables::{keep_rows, take_rows, with_array, with_geometry};

use crate::geometry::Flaw;

/// Why nothing was made of a feature.
pub(crate) enum Failure {
    Rejected { code: &'static str, message: Cow<'static, str> },
    Fatal(Error),
}

impl From<Flaw> for Failure {
    fn from(Flaw { code, message }: Flaw) -> Self {
        Self::Rejected { code, message: message.into() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl From<WkbError> for Failure {
    fn from(error: WkbError) -> Self {
        Self::Fatal(error.into())
    }
}

/// The rows of one table that were rejected, in their order.
#[derive(Default)]
pub(crate) struct Rejections(Vec<(usize, &'static str, Cow<'static, str>)>);

impl Rejections {
    pub fn note<T>(&mut self, row: usize, attempt: Result<T, Failure>) -> Result<Option<T>> {
        match attempt {
            Ok(made) => return Ok(Some(made)),
            Err(Failure::Fatal(error)) => return Err(error),
            Err(Failure::Rejected { code, message }) => self.0.push((row, code, message)),
        }
        Ok(None)
    }

    /// `made` has a row for each of `source`. Rejected features leave as they came.
    pub fn send(self, source: &Table, made: Table, out: &mut Outlet<'_>) -> Result<()> {
        if self.0.is_empty() {
            return out.send(0, made);
        }
        let mut is_kept = vec![true; source.rows()];
        self.0.iter().for_each(|(row, ..)| is_kept[*row] = false);
        out.send(0, keep_rows(made, BooleanBuffer::from(is_kept))?)?;
        let rejected = take_rows(source, self.0.iter().map(|(row, ..)| *row))?;
        let codes = StringArray::from_iter_values(self.0.iter().map(|(_, code, _)| code));
        let messages = StringArray::from_iter_values(self.0.iter().map(|(.., message)| message));
        out.send(1, with_array(&with_array(&rejected, REJECTION_CODE, codes)?, REJECTION_MESSAGE, messages)?)
    }
}

/// The table with other geometries, of these types and in its own CRS.
pub(crate) fn with_shapes(table: &Table, types: TypeSet, geometry: BinaryArray) -> Result<Table> {
    with_geometry(table, Some((table.layer().geometry.clone().unwrap_or_default().with_types(types), geometry)))
}

/// The table in this CRS. One without geometry gets an empty column, so that a geometry made later has the CRS.
pub(crate) fn with_crs(table: &Table, crs: Option<&str>) -> Result<Table> {
    if crs.is_none() && table.geometry().is_none() {
        return Ok(table.clone());
    }
    let mut field = table.layer().geometry.clone().unwrap_or_default();
    field.crs = crs.map(str::to_owned);
    with_geometry(
        table,
        Some((field, table.geometry().cloned().unwrap_or_else(|| BinaryArray::new_null(table.rows())))),
    )
}

/// Those that the table may hold. Empty if that is not known.
pub(crate) fn types_of(table: &Table) -> TypeSet {
    table.layer().geometry.as_ref().map_or(TypeSet::EMPTY, |field| field.types)
}

/// Gives each row the geometry that `write` appends, or none if it appends nothing.
pub(crate) fn rewritten(
    table: &Table,
    types: TypeSet,
    mut write: impl FnMut(usize, &mut Vec<u8>) -> Result<(), Failure>,
) -> Result<(Table, Rejections)> {
    let (mut geometry, mut rejections) = (GeometryBuilder::new(table.rows(), 0), Rejections::default());
    for row in 0..table.rows() {
        if rejections.note(row, geometry.push_with(|wkb| write(row, wkb)))?.is_none() {
            geometry.push(None);
        }
    }
    Ok((with_shapes(table, types, geometry.finish()?)?, rejections))
}

/// Sends the table on with what `write` makes of each geometry. Features without one pass as they are.
pub(crate) fn change(
    table: Table,
    types: TypeSet,
    out: &mut Outlet<'_>,
    mut write: impl FnMut(usize, &[u8], &mut Vec<u8>) -> Result<(), Failure>,
) -> Result<()> {
    if table.geometry().is_none() {
        return out.send(0, table);
    }
    let (made, rejections) =
        rewritten(&table, types, |row, new| table.wkb(row).map_or(Ok(()), |old| write(row, old, new)))?;
    rejections.send(&table, made, out)
}
