use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Pairs, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::edits;

/// Puts the values of parameters into attributes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ParameterFetcher {
    /// The parameter for each attribute, as in `{ year = "$(YEAR)" }`.
    attributes: Pairs<AttributePath, Expression>,
}

impl Transformer for ParameterFetcher {
    const NAME: &str = "ParameterFetcher";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        self.attributes.0.iter().all(|(_, value)| value.is_steady())
    }
}

impl Stateless for ParameterFetcher {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let set = |table: Table, (target, value): &(_, _)| edits::set(&table, target, value, context);
        out.send(0, self.attributes.0.iter().try_fold(table, set)?)
    }
}
