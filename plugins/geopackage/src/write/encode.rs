//! Turns a table's rows into records. This runs on the pool.

use geoferry_plugin::geometry::{self, GeometryType, Kind, TypeSet};
use geoferry_plugin::{Cells, Context, Error, Loss, Operation, Result, Table, Value, Verdict};

use super::facts::{Facts, Shape};
use super::plan::{GeometryPlan, OnClash, Plan};
use super::record::Records;
use super::rtree::{self, Bounds};
use super::store;
use crate::blob;
use crate::geometry_class::GeometryClass;

/// SQLite refuses to read a longer row.
const LONGEST_RECORD: usize = 1_000_000_000;

pub struct Encoded {
    pub records: Records,
    /// One for each record.
    pub rows: Vec<Row>,
    /// One for each record if the plan is row by row. The facts then lack the shapes, since a row may yet be refused.
    pub steps: Vec<Step>,
    pub facts: Facts,
}

pub struct Row {
    pub key: Option<i64>,
    pub bounds: Option<Bounds>,
}

pub struct Step {
    /// The row of the table that was given.
    pub row: usize,
    pub operation: Operation,
    pub shape: Option<Shape>,
}

/// Without `operations`, all rows are inserted.
pub fn encode(
    table: &Table,
    operations: Option<&[Option<Operation>]>,
    plan: &Plan,
    context: &Context,
) -> Result<Encoded> {
    let names = |layer: &geoferry_plugin::Layer| layer.attributes.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    if names(table.layer()) != names(&plan.layer) {
        return Err(Error::bug("the columns changed while the layer was written").in_layer(&plan.layer.name));
    }
    let wkb_bytes = table.geometry().map_or(0, |wkb| wkb.value_offsets()[table.rows()] - wkb.value_offsets()[0]);
    let bytes = wkb_bytes as usize + table.rows() * (49 + 12 * plan.columns.len());
    let mut encoder = Encoder {
        table,
        plan,
        context,
        cells: table.cells()?,
        is_row_by_row: plan.is_row_by_row(),
        buffers: Default::default(),
        out: Encoded {
            records: Records::with_capacity(table.rows(), plan.columns.len() + 2, bytes),
            rows: Vec::with_capacity(table.rows()),
            steps: Vec::new(),
            facts: Facts::new(plan),
        },
    };
    for row in 0..table.rows() {
        Cells::prefetch(&encoder.cells, row);
        match operations.map_or(Some(Operation::Insert), |operations| operations[row]) {
            Some(Operation::Delete) => encoder.deletion(row),
            Some(operation) => encoder.row(row, operation)?,
            None => {}
        }
    }
    Ok(encoder.out)
}

struct Encoder<'a> {
    table: &'a Table,
    plan: &'a Plan,
    context: &'a Context,
    cells: Vec<Cells<'a>>,
    is_row_by_row: bool,
    /// For a geometry that is changed once or twice.
    buffers: [Vec<u8>; 2],
    out: Encoded,
}

impl Encoder<'_> {
    #[inline]
    fn row(&mut self, row: usize, operation: Operation) -> Result<()> {
        if self.is_row_by_row
            && let Some(key) = self.unusable_key(row)
        {
            return self.leave_out_for_key(row, key);
        }
        self.out.records.begin();
        let mut shape = None;
        match (&self.plan.geometry, self.table.wkb(row)) {
            (None, _) => {}
            (Some(_), None) => self.out.records.null(),
            (Some(column), Some(wkb)) => match self.geometry(column, wkb)? {
                Ok(written) => shape = Some(written),
                Err(kind) => {
                    let what = format!("a {kind} does not fit the table's {} column", column.class.name());
                    return self.leave_out(row, Loss::of_row(&what).with_remedy("use --mode replace"));
                }
            },
        }
        for (column, facts) in self.plan.columns.iter().zip(&mut self.out.facts.columns) {
            let value = self.cells[column.attribute].get(row);
            if store::store(&value, column, &mut self.out.records, facts).is_err() {
                if self.plan.matched_by.contains(&column.attribute) {
                    return self.leave_out_for_key(row, column.attribute);
                }
                let what = format!("the value does not fit the table's {} column", column.column_type.name());
                let name = &self.plan.layer.attributes[column.attribute].name;
                let loss = if store::is_beyond_calendar(&value) {
                    Loss::of_value(name, "a date outside the years 0 to 9999 would become null")
                } else {
                    Loss::of_value(name, &what).with_remedy("use --mode replace")
                };
                match self.context.report_loss(self.table, row, loss)? {
                    Verdict::AcceptChange => self.out.records.null(),
                    Verdict::LeaveRowOut => return Ok(()),
                }
            }
        }
        if self.out.records.open_size() > LONGEST_RECORD {
            return self.leave_out(row, Loss::of_row("the row is larger than the 1 GB that SQLite holds"));
        }
        self.end(Step { row, operation, shape });
        Ok(())
    }

    /// Only the key matters. One that the column cannot hold is null, which matches no row.
    fn deletion(&mut self, row: usize) {
        let Encoded { records, facts, .. } = &mut self.out;
        records.begin();
        self.plan.geometry.iter().for_each(|_| records.null());
        for (column, facts) in self.plan.columns.iter().zip(&mut facts.columns) {
            let is_key = self.plan.matched_by.contains(&column.attribute);
            if !is_key || store::store(&self.cells[column.attribute].get(row), column, records, facts).is_err() {
                records.null();
            }
        }
        self.end(Step { row, operation: Operation::Delete, shape: None });
    }

    #[inline(always)]
    fn end(&mut self, step: Step) {
        self.out.records.end();
        let key = self.plan.key.attribute.and_then(|attribute| store::integer(&self.cells[attribute].get(step.row)));
        self.out.rows.push(Row { key, bounds: step.shape.and_then(|(_, extent)| extent).map(rtree::bounds) });
        if self.is_row_by_row {
            self.out.steps.push(step);
        } else if let Some(shape) = step.shape {
            self.out.facts.add_shape(shape);
        }
    }

    /// An attribute that is to be the rowid and is no integer, or a key that is NaN and would be stored as null.
    fn unusable_key(&self, row: usize) -> Option<usize> {
        let value = |attribute: &usize| self.cells[*attribute].get(row);
        let rowid = self.plan.key.attribute.filter(|_| self.plan.key.on_clash == OnClash::Fail);
        let is_nan = |attribute: &usize| match value(attribute) {
            Value::Real(real) => real.is_nan(),
            Value::Real32(real) => real.is_nan(),
            _ => false,
        };
        rowid
            .filter(|attribute| value(attribute).is_present() && store::integer(&value(attribute)).is_none())
            .or_else(|| self.plan.matched_by.iter().copied().find(is_nan))
    }

    fn leave_out_for_key(&self, row: usize, attribute: usize) -> Result<()> {
        let what =
            format!("the key \"{}\" does not fit the table's column", self.plan.layer.attributes[attribute].name);
        self.leave_out(row, Loss::of_row(&what))
    }

    fn leave_out(&self, row: usize, loss: Loss<'_>) -> Result<()> {
        self.context.report_loss(self.table, row, loss).map(drop)
    }

    /// Adds the geometry and gives its type and extent, or gives its kind if the column cannot hold that.
    #[inline]
    fn geometry(&mut self, column: &GeometryPlan, wkb: &[u8]) -> Result<Result<Shape, Kind>> {
        let ([first, second], facts) = (&mut self.buffers, &mut self.out.facts);
        let (mut wkb, mut geometry_type) = (wkb, GeometryType::of(wkb)?);
        if geometry_type.kind.code() >= Kind::GeometryCollection.code() {
            first.clear();
            geometry::surfaces_to_polygons(wkb, first)?;
            facts.surfaces += u64::from(first != wkb);
            (wkb, geometry_type) = (first.as_slice(), GeometryType::of(first)?);
            facts.curves = facts.curves.union(curves_in(wkb)?);
        }
        let multi = geometry_type.kind.multi();
        if multi != geometry_type.kind && column.promoted_to.is_some_and(|kind| GeometryClass::Of(kind).holds(multi)) {
            second.clear();
            geometry::promote_to_multi(wkb, second)?;
            (wkb, geometry_type) = (second, geometry_type.with_kind(multi));
            facts.promoted += 1;
        }
        if column.class != GeometryClass::Geometry && !column.class.holds(geometry_type.kind) {
            return Ok(Err(geometry_type.kind));
        }
        let extent = geometry::envelope(wkb)?;
        self.out.records.blob(|out| {
            blob::write_header(column.srs_id, extent, geometry_type.kind == Kind::Point, out);
            out.extend_from_slice(wkb);
        });
        Ok(Ok((geometry_type, extent)))
    }
}

/// The curve types of a geometry and of its members, each of which the file must declare as an extension.
fn curves_in(wkb: &[u8]) -> Result<TypeSet> {
    let mut curves = TypeSet::EMPTY;
    let mut cursor = geometry::Cursor::new(wkb);
    // Members follow their parent's count directly, so the parts can be passed in one flat run.
    while !cursor.is_finished() {
        let part = cursor.header()?;
        if part.kind.is_curve() {
            curves.insert(part);
        }
        match part.kind {
            Kind::Point => _ = cursor.point(part.dimensions)?,
            Kind::LineString | Kind::CircularString => _ = cursor.sequence(part.dimensions)?,
            Kind::Polygon => (0..cursor.count()?).try_for_each(|_| cursor.sequence(part.dimensions).map(drop))?,
            _ => _ = cursor.count()?,
        }
    }
    Ok(curves)
}
