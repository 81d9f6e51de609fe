//! Encodes a table's rows, and sorts them by their kind of geometry.

use std::path::PathBuf;
use std::sync::Arc;

use geoferry_plugin::{Cells, Context, Error, ErrorKind, Loss, Result, Table, Value, Verdict};

use super::fields::{Field, Measure};
use super::shapes::Shapes;
use super::values::{self, Adaptation, Outcome, Records};
use super::wkb::{Family, Parts};
use crate::shape_type::ShapeType;

/// Slot 0 is for the first kind of geometry and for rows without any. The others are for each further kind.
pub const SLOTS: usize = 4;

const REMEDY: &str = "write a GeoPackage";

/// A table's rows for one output.
#[derive(Default)]
pub struct Piece {
    pub shapes: Shapes,
    pub records: Records,
}

/// How tables become rows.
pub struct Plan {
    pub fields: Arc<[Field]>,
    /// The table's column for each field.
    columns: Vec<Option<usize>>,
    has_shapes: bool,
    /// Whether further kinds of geometry get files of their own.
    pub may_split: bool,
    /// Set while the target's old rows are copied, which no option may change or divert.
    pub rewritten_file: Option<PathBuf>,
    context: Context,
}

impl Plan {
    pub fn new(fields: Arc<[Field]>, columns: Vec<Option<usize>>, has_shapes: bool, context: &Context) -> Self {
        Self { fields, columns, has_shapes, may_split: true, rewritten_file: None, context: context.clone() }
    }

    /// Sets `first_family`, if it is not known yet, from the first shape that is not left out.
    pub fn encode(&self, table: &Table, first_family: &mut Option<Family>) -> Result<[Piece; SLOTS]> {
        let cells = table.cells()?;
        let mut pieces: [Piece; SLOTS] = Default::default();
        pieces.iter_mut().for_each(|piece| piece.records.measures.resize(self.fields.len(), Measure::default()));
        pieces[0].records.bytes.reserve(table.rows() * self.fields.len() * 10);
        if let Some(geometry) = table.geometry().filter(|_| self.has_shapes) {
            let offsets = geometry.value_offsets();
            pieces[0].shapes.bytes.reserve((offsets[table.rows()] - offsets[0]) as usize + table.rows() * 48);
        }
        let mut parts = Parts::default();
        let mut adapted = [0; Adaptation::WORDS.len()];
        // A row that is left out must not widen a field or be counted, so it is settled once it is whole.
        let mut measures = vec![Measure::default(); self.fields.len()];
        let mut adaptations = Vec::new();

        'rows: for row in 0..table.rows() {
            Cells::prefetch(&cells, row);
            let Some(shape_type) = self.read_geometry(table, row, &mut parts)? else { continue };
            let family = shape_type.map(Family::of);
            let slot = family.filter(|f| first_family.is_some_and(|first| first != *f)).map_or(0, |f| f as usize + 1);
            if slot > 0 && !self.may_split {
                let loss = Loss::of_row("the existing shapefile holds another kind of geometry");
                if !self.accepts(table, row, loss.with_remedy("append such rows to another file"))? {
                    continue;
                }
            }
            let Piece { shapes, records } = &mut pieces[slot];
            let start = records.bytes.len();
            adaptations.clear();
            for ((field, column), measure) in self.fields.iter().zip(&self.columns).zip(&mut measures) {
                let value = column.map_or(Value::Null, |column| cells[column].get(row));
                let outcome;
                (*measure, outcome) = values::write(field.field_type, &value, &mut records.bytes);
                match outcome {
                    Outcome::Exact => {}
                    Outcome::Adapted(adaptation) => adaptations.push(adaptation),
                    Outcome::Lost(what) => {
                        let name = column.map_or(&field.name, |column| &table.layer().attributes[column].name);
                        if !self.accepts_change(table, row, Some(name), what)? {
                            records.bytes.truncate(start);
                            continue 'rows;
                        }
                    }
                }
            }
            records.rows += 1;
            *first_family = first_family.or(family);
            records.measures.iter_mut().zip(&measures).for_each(|(all, measure)| all.include(*measure));
            adaptations.iter().for_each(|adaptation| adapted[*adaptation as usize] += 1);
            if self.has_shapes {
                shapes.push(shape_type, &parts.sequences);
            }
        }
        Adaptation::WORDS.iter().zip(adapted).for_each(|(what, count)| self.context.adapted(what, count));
        parts.report(&self.context);
        let closed = pieces.iter().map(|piece| piece.shapes.closed_rings).sum();
        self.context
            .adapted("a shapefile's rings must be closed, so open ones had their first vertex repeated", closed);
        Ok(pieces)
    }

    /// Reads a row's geometry into `parts`. The outer `None` leaves the row out, and the inner is a null shape.
    #[inline]
    fn read_geometry<'a>(
        &self,
        table: &'a Table,
        row: usize,
        parts: &mut Parts<'a>,
    ) -> Result<Option<Option<ShapeType>>> {
        let Some(wkb) = table.wkb(row) else { return Ok(Some(None)) };
        let (nearest, what) = if self.has_shapes {
            match parts.read(wkb)? {
                Some(_) if !parts.is_finite() => (None, "a geometry with an infinite or NaN x or y would become null"),
                shape_type if parts.dropped_members => {
                    (shape_type, "a collection of several kinds of geometry would keep only its highest dimension")
                }
                shape_type => return Ok(Some(shape_type)),
            }
        } else {
            (None, "a .dbf on its own would drop the geometry")
        };
        Ok(self.accepts_change(table, row, None, what)?.then_some(nearest))
    }

    #[cold]
    fn accepts_change(&self, table: &Table, row: usize, column: Option<&str>, what: &str) -> Result<bool> {
        if let Some(file) = &self.rewritten_file {
            let message = format!("appending writes the existing rows again, and in one of them {what}");
            let error = Error::new(ErrorKind::Loss, message).in_file(file);
            return Err(column.into_iter().fold(error, Error::in_column));
        }
        let loss = column.map_or(Loss::of_geometry(what), |column| Loss::of_value(column, what));
        self.accepts(table, row, loss.with_remedy(REMEDY))
    }

    fn accepts(&self, table: &Table, row: usize, loss: Loss<'_>) -> Result<bool> {
        Ok(self.context.report_loss(table, row, loss)? == Verdict::AcceptChange)
    }
}
