//! Transformers that give the result of a query to a database.

mod creator;
mod executor;

use geoferry_data::{Result, Search, SearchKind};
use geoferry_dataset_transformers::Source;
use geoferry_engine::{Query, RequestedCrs};
use geoferry_graph::{Context, mistake_in};
use geoferry_tables::Spool;

pub(crate) use self::creator::SqlCreator;
pub(crate) use self::executor::SqlExecutor;
use crate::initiator::check_published;

fn crs_of(crs: Option<&str>) -> Result<Option<RequestedCrs>> {
    crs.map(RequestedCrs::parse).transpose().map_err(|error| mistake_in("crs", error))
}

fn query(statement: String, crs: Option<&str>) -> Result<Query> {
    let search = Some(Search::new(SearchKind::ExecuteSql { statement }));
    Ok(Query { search, from_crs: crs_of(crs)?, ..Query::default() })
}

/// Holds what it reads, so that a failure lets none of it leave.
pub(crate) fn read(source: &Source<'_>, query: Query, context: &Context) -> Result<Spool> {
    source.datasets.iter().try_for_each(|name| check_published(context, name))?;
    let mut spool = Spool::within(&context.memory);
    source.open(context, query, Vec::new())?.read_here(|table| {
        context.totals.add_read(&table.layer().name, table.rows() as u64);
        spool.push(table)
    })?;
    Ok(spool)
}
