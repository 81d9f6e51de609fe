//! What the transformers share that relate features to others: one input of each group is indexed, and the other passes
//! by.

mod indexed;
mod members;

use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_formats::RowOrigin;
use geoferry_geometry::GeometryType;
use geoferry_graph::{Context, Outlet, State, Transformer};
use geoferry_tables::{CommonCrs, Grouping, on_pool, take_rows};

pub(crate) use self::indexed::Indexed;
pub(crate) use self::members::{Gift, Matches, Members};
use crate::deaggregator::deaggregated;
use crate::geometry::{Flaw, flaw_of, straightened};
use crate::rejection::without_flawed;

pub(crate) type Tables<'a> = &'a mut dyn Iterator<Item = Result<Table>>;

pub(crate) trait Relation: Transformer + Sized {
    /// The input that is indexed.
    const INDEXED: usize;

    fn group_by(&self) -> &[AttributePath];

    /// Whether each part of a multi-geometry is a feature of its own.
    fn deaggregates(&self) -> bool {
        false
    }

    /// Why the indexed features after the first of a group are rejected, if they are.
    fn surplus(&self) -> Option<Flaw> {
        None
    }

    /// Why a feature with this geometry, or with none, is rejected. `usual` is what keeps it from being compared at
    /// all.
    fn flaw(&self, _input: usize, _found: Option<GeometryType>, usual: Option<Flaw>) -> Option<Flaw> {
        usual
    }

    /// Works on one group.
    fn relate(
        self: &Arc<Self>,
        indexed: &Arc<Indexed>,
        others: Tables<'_>,
        context: &Context,
        out: &mut Outlet<'_>,
    ) -> Result<()>;

    /// Gives what `work` makes of each of the other tables on the pool, in their order.
    fn for_each_table<T: Send + 'static>(
        self: &Arc<Self>,
        indexed: &Arc<Indexed>,
        tables: Tables<'_>,
        context: &Context,
        work: fn(&Self, &Indexed, Table) -> Result<T>,
    ) -> impl Iterator<Item = Result<T>> {
        let task = move |table: Table| {
            let (settings, indexed) = (self.clone(), indexed.clone());
            move || work(&settings, &indexed, table)
        };
        on_pool(&context.session, tables.map(move |table| table.map(task)))
    }
}

/// The flaw of a feature that must be an area.
pub(crate) fn unless_area(found: Option<GeometryType>, usual: Option<Flaw>) -> Option<Flaw> {
    usual.or(found.filter(|found| found.kind.dimension() != Some(2)).map(|_| Flaw::of_type("it is not an area")))
}

/// Sends a table to each port, each with the rows of `source` that it was made of. Where the ports rejoin, features are
/// in their old order.
pub(crate) fn send_in_order(source: Table, parts: Vec<(Table, Vec<usize>)>, out: &mut Outlet<'_>) -> Result<()> {
    out.in_order_of(source, |source, out| {
        parts.into_iter().enumerate().try_for_each(|(port, (table, rows))| {
            out.send(port, table.with_origin(RowOrigin::keeping(&source, rows.into_iter())))
        })
    })
}

/// The tables with only their first row. The others are rejected.
fn only_first(tables: Vec<Table>, flaw: Flaw, out: &mut Outlet<'_>) -> Result<Vec<Table>> {
    let (mut kept, mut room) = (Vec::new(), 1);
    for table in tables {
        let rows = table.rows().min(room);
        room -= rows;
        kept.push(take_rows(&table, 0..rows)?);
        if rows < table.rows() {
            out.reject(take_rows(&table, rows..table.rows())?, flaw.code, flaw.message)?;
        }
    }
    Ok(kept)
}

pub(crate) fn start<R: Relation>(settings: Arc<R>, context: &Context) -> Result<Box<dyn State>> {
    let grouping = Grouping::new(&context.session, &context.memory, settings.group_by(), 2);
    Ok(Box::new(Relating { settings, context: context.clone(), crs: CommonCrs::default(), grouping }))
}

struct Relating<R> {
    settings: Arc<R>,
    context: Context,
    crs: CommonCrs,
    grouping: Grouping,
}

impl<R: Relation> State for Relating<R> {
    fn accept(&mut self, input: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let table = if self.settings.deaggregates() { deaggregated(&table)? } else { table };
        let flaw = |row| {
            let wkb = table.wkb(row).map(straightened).transpose()?;
            let found = wkb.as_deref().map(GeometryType::of).transpose()?;
            Ok(self.settings.flaw(input, found, wkb.as_deref().map_or(Some(Flaw::NO_GEOMETRY), flaw_of)))
        };
        let flaws = (0..table.rows()).map(flaw).collect::<Result<Vec<_>>>()?;
        let table = without_flawed(table, &flaws, out)?;
        self.crs.check(&table)?;
        self.grouping.push(input, table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context, grouping, .. } = *self;
        grouping.for_each(|group| {
            let mut tables = group.tables(R::INDEXED).collect::<Result<_>>()?;
            if let Some(flaw) = settings.surplus() {
                tables = only_first(tables, flaw, out)?;
            }
            let indexed = Arc::new(Indexed::new(tables, &context)?);
            if indexed.bytes() > context.memory.total() {
                let port = R::INPUTS[R::INDEXED];
                context.warn(
                    &format!(
                        "the features at {port} are indexed in memory, beyond --memory-limit; group_by splits them"
                    ),
                    0,
                );
            }
            settings.relate(&indexed, &mut group.tables(1 - R::INDEXED), &context, out)
        })
    }
}
