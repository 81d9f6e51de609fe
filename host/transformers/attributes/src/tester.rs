use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Test};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

/// Parts the features that pass a test from those that fail it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tester {
    /// SQL such as `"people > 1000"`, a comparison such as `["@Value(name)", "begins with", "San"]`, or a table with
    /// `all`, `any` or `not`.
    test: Test,
}

impl Transformer for Tester {
    const NAME: &str = "Tester";
    const OUTPUTS: &[&str] = &["Passed", "Failed"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.test.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for Tester {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let passes = self.test.evaluate(&table, &context.session)?;
        out.split(table, &passes, [0, 1])
    }
}
