//! What the transformers share that relate features to others: one input of each group is indexed, and the other passes by.

mod indexed;
mod members;

use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_geometry::GeometryType;
use geoferry_graph::{Context, Outlet, State, Transformer};
use geoferry_tables::{CommonCrs, Grouping, on_pool};

pub(crate) use self::indexed::Indexed;
pub(crate) use self::members::{Gift, Matches, Members};
use crate::geometry::{Flaw, flaw_of, straightened};
use crate::rejection::without_flawed;

pub(crate) type Tables<'a> = &'a mut dyn Iterator<Item = Result<Table>>;

pub(crate) trait Relation: Transformer + Sized {
    /// The input that is indexed.
    const INDEXED: usize;

    fn group_by(&self) -> &[AttributePath];

    /// Why a feature with this geometry, or with none, is rejected. `usual` is what keeps it from being compared at all.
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
            let indexed = Arc::new(Indexed::new(group.tables(R::INDEXED).collect::<Result<_>>()?, &context)?);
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
