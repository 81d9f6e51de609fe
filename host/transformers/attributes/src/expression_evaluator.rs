use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::edits;

/// Works out one expression for each of some attributes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExpressionEvaluator {
    /// Those to set, in this order.
    attributes: Vec<AttributePath>,
    /// Such as `"@Evaluate(@CurrentAttribute() * 1000)"`, where `@CurrentAttribute()` is the old value of each.
    value: Expression,
}

impl Transformer for ExpressionEvaluator {
    const NAME: &str = "ExpressionEvaluator";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.value.attributes()
    }

    fn is_steady(&self) -> bool {
        self.value.is_steady()
    }
}

impl Stateless for ExpressionEvaluator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let set = |table: Table, target| edits::set(&table, target, &self.value, context);
        out.send(0, self.attributes.iter().try_fold(table, set)?)
    }
}
