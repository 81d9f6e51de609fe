use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{ErrorKind, Result, Table, Value};
use geoferry_dataset_transformers::{Source, Sql, Statement};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Located, OnParts, Outlet, Pace, Pairs, REJECTED, State, Stateful, Transformer};
use geoferry_tables::{Conflict, Merging, take_rows, with_geometry};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{crs_of, query, read};
use crate::initiator::Initiator;

const RESULT: usize = 0;
const INITIATORS: usize = 1;

/// Sends a query to a database for each feature that arrives, the initiator. The statement may only read.
///
/// `Result` gives a feature for each row, and `Initiator` the initiator with their number in `_matched_records`. If the
/// query fails, the initiator goes to `<Rejected>` with the reason.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SqlExecutor {
    /// The database: a file or a URL. It may come from the initiator.
    dataset: Located<Expression>,
    /// The format, where the name does not tell it.
    format: Option<String>,
    /// The format's reader settings, as with `-r`.
    #[serde(default)]
    settings: Pairs<String, String>,
    /// One statement in the database's own SQL. `@Value(name)` stands for a value of the initiator, which stays a value
    /// whatever it holds, or within double quotes a name.
    #[schemars(with = "String")]
    sql: Sql<Statement>,
    /// The result's CRS, whatever the database says.
    crs: Option<String>,
    /// Gives each row the attributes of its initiator too.
    #[serde(default)]
    initiator_attributes: bool,
    /// Whose value wins: the `original` of the row, or the `incoming` of the initiator.
    #[serde(default)]
    conflict: Conflict,
    /// Lets a value win over a null.
    #[serde(default)]
    ignore_nulls: bool,
    /// Gives each row the geometry of its initiator instead of its own.
    #[serde(default)]
    initiator_geometry: bool,
}

impl SqlExecutor {
    fn source<'a>(&'a self, dataset: &'a str) -> Source<'a> {
        Source { datasets: vec![dataset], format: ("format", self.format.as_deref()), settings: &self.settings }
    }

    fn combined(&self, mut rows: Table, initiator: &Table) -> Result<Table> {
        if !self.initiator_attributes && !self.initiator_geometry {
            return Ok(rows);
        }
        let copies = take_rows(initiator, std::iter::repeat_n(0, rows.rows()))?;
        if self.initiator_attributes {
            let merging = Merging { conflict: self.conflict, ignore_nulls: self.ignore_nulls, ..Merging::default() };
            rows = merging.apply(&rows, &copies)?;
        }
        if self.initiator_geometry {
            rows = with_geometry(&rows, copies.layer().geometry.clone().zip(copies.geometry().cloned()))?;
        }
        Ok(rows)
    }
}

impl Transformer for SqlExecutor {
    const NAME: &str = "SQLExecutor";
    const INPUTS: &[&str] = &["Initiator"];
    const OUTPUTS: &[&str] = &["Result", "Initiator", REJECTED];

    fn check(&self, formats: &Catalogue) -> Result<()> {
        let dataset = if let Some(Value::Text(name)) = self.dataset.0.constant() { name } else { "" };
        self.source(dataset).check(formats).and_then(|()| crs_of(self.crs.as_deref()).map(drop))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.sql.0.attributes().chain(self.dataset.0.attributes()).collect()
    }
}

impl Stateful for SqlExecutor {
    fn pace(&self) -> Pace {
        Pace::Expanding
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::HAS_EFFECTS)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        context.datasets().may_read_any = true;
        Ok(Box::new(Executing { settings: self, context: context.clone() }))
    }
}

struct Executing {
    settings: Arc<SqlExecutor>,
    context: Context,
}

impl State for Executing {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context } = self;
        for initiator in Initiator::each(&table, context) {
            let mut initiator = initiator?;
            let query = query(settings.sql.0.for_feature(&initiator.table)?, settings.crs.as_deref())?;
            let found = match read(&settings.source(&initiator.text(&settings.dataset.0)?), query, context) {
                Ok(found) => found,
                Err(error) if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Bug) => return Err(error),
                Err(error) => {
                    out.reject(initiator.table, "READER_ERROR", &error.to_string())?;
                    continue;
                }
            };
            for rows in found.tables() {
                out.send(RESULT, settings.combined(rows?, &initiator.table)?)?;
            }
            initiator.set("_matched_records", found.entries().iter().map(|entry| entry.rows as i64).sum::<i64>())?;
            out.send(INITIATORS, initiator.table)?;
        }
        Ok(())
    }
}
