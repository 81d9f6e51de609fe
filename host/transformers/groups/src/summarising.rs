//! Holds features, and then gives those of each group next to each other.

use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, State};
use geoferry_tables::{
    CommonCrs, ExternalSort, Keys, Spool, Summariser, Summary, Unified, with_columns_for, with_geometry, without_keys,
};

pub struct Summarising {
    pub context: Context,
    /// A group ends as soon as a feature of another comes.
    pub are_groups_consecutive: bool,
    group_by: Vec<AttributePath>,
    summary: Summary,
    crs: CommonCrs,
    spool: Spool,
}

/// Neighbouring features of one or more groups.
pub struct Members<'a> {
    pub table: &'a Table,
    /// The row after the last of each group that ends here.
    pub ends: &'a [usize],
}

impl Summarising {
    pub fn new(context: &Context, group_by: &[AttributePath], summary: Summary) -> Self {
        Self {
            context: context.clone(),
            are_groups_consecutive: false,
            group_by: group_by.to_vec(),
            summary: Summary { keep: names(group_by), ..summary },
            crs: CommonCrs::default(),
            spool: Spool::within(&context.memory).holding_at_most(context.memory.total() / 3),
        }
    }

    pub fn consecutive(self, are_groups_consecutive: bool) -> Self {
        Self { are_groups_consecutive, ..self }
    }

    pub fn push(&mut self, table: &Table) -> Result<()> {
        let table = without_keys(with_columns_for(table, &self.group_by)?)?;
        let table = if self.summary.geometry.is_some() { table } else { with_geometry(&table, None)? };
        self.crs.check(&table)?;
        self.spool.push(table)
    }

    /// The features so far, all of one layer.
    pub fn unified(&self) -> Result<Unified<'_>> {
        Unified::as_one(&self.context.session, &self.spool)
    }

    /// Gives a row for each group that ends among the members, in the order of the keys unless groups are consecutive.
    pub fn for_each(&self, mut visit: impl FnMut(Members<'_>, Table) -> Result<()>) -> Result<()> {
        let unified = self.unified()?;
        let Some(layer) = unified.first_layer() else { return Ok(()) };
        let mut summariser = Summariser::new(&self.summary, layer)?;
        let mut sort = ExternalSort::new(&self.context.session, &self.context.memory);
        let sorts = !self.group_by.is_empty() && !self.are_groups_consecutive;
        for table in unified.tables() {
            let table = table?;
            summariser.observe(&table)?;
            if sorts {
                let keys = Keys::of_groups(&table, &self.group_by)?;
                sort.push(table, keys)?;
            }
        }
        let keyed = |table: Result<Table>| {
            table.and_then(|table| Keys::of_groups(&table, &self.group_by).map(|keys| (table, keys)))
        };
        let in_order: Box<dyn Iterator<Item = Result<(Table, Keys)>>> =
            if sorts { Box::new(sort.finish()?) } else { Box::new(unified.tables().map(keyed)) };
        let mut in_order = in_order.filter(|next| !next.as_ref().is_ok_and(|(table, _)| table.rows() == 0)).peekable();
        if in_order.peek().is_none() {
            let table = &Table::empty(layer.clone());
            visit(Members { table, ends: &[] }, summariser.push(table, &[])?)?;
        }
        while let Some((table, keys)) = in_order.next().transpose()? {
            let goes_on = matches!(in_order.peek(), Some(Ok((_, next))) if next.get(0) == keys.get(keys.len() - 1));
            let within = (1..keys.len()).filter(|row| keys.get(*row) != keys.get(row - 1));
            let ends = Vec::from_iter(within.chain((!goes_on).then_some(keys.len())));
            visit(Members { table: &table, ends: &ends }, summariser.push(&table, &ends)?)?;
        }
        summariser.warnings().iter().for_each(|(text, count)| self.context.warn(text, *count));
        Ok(())
    }
}

impl State for Summarising {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        self.push(&table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        self.for_each(|_, summaries| out.send(0, summaries))
    }
}

pub(crate) fn names(paths: &[AttributePath]) -> Vec<String> {
    paths.iter().map(AttributePath::to_string).collect()
}
