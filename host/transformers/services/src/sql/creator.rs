use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::Result;
use geoferry_dataset_transformers::{Source, Sql};
use geoferry_graph::{Context, Located, Outlet, Pace, Pairs, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{crs_of, query, read};

/// Gives a feature for each row of a query to a database. The statement may only read.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SqlCreator {
    /// The database: a file or a URL.
    dataset: Located,
    /// The format, where the name does not tell it.
    format: Option<String>,
    /// The format's reader settings, as with `-r`.
    #[serde(default)]
    settings: Pairs<String, String>,
    /// One statement in the database's own SQL.
    #[schemars(with = "String")]
    sql: Sql<String>,
    /// The result's CRS, whatever the database says.
    crs: Option<String>,
}

impl SqlCreator {
    fn source(&self) -> Source<'_> {
        Source { datasets: vec![&self.dataset.0], format: ("format", self.format.as_deref()), settings: &self.settings }
    }
}

impl Transformer for SqlCreator {
    const NAME: &str = "SQLCreator";
    const INPUTS: &[&str] = &[];
    const OUTPUTS: &[&str] = &["Result"];

    fn check(&self, formats: &Catalogue) -> Result<()> {
        self.source().check(formats).and_then(|()| crs_of(self.crs.as_deref()).map(drop))
    }
}

impl Stateful for SqlCreator {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        context.datasets().may_read_any = true;
        Ok(Box::new(Creating { settings: self, context: context.clone() }))
    }
}

struct Creating {
    settings: Arc<SqlCreator>,
    context: Context,
}

impl State for Creating {
    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let query = query(self.settings.sql.0.clone(), self.settings.crs.as_deref())?;
        read(&self.settings.source(), query, &self.context)?.tables().try_for_each(|table| out.send(0, table?))
    }
}
