use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Pairs, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::edits::{self, IfMissing, Reads};

/// Copies attributes under other names.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeCopier {
    /// The name of the copy for each attribute, made in this order.
    attributes: Pairs<AttributePath, AttributePath>,
    /// What becomes of an attribute that has the copy's name, in a feature that has nothing to copy.
    #[serde(default)]
    if_missing: IfMissing,
}

impl Transformer for AttributeCopier {
    const NAME: &str = "AttributeCopier";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        let mut reads = Reads::default();
        self.attributes.0.iter().for_each(|(old, new)| reads.step([old], Some(new)));
        reads.from_input
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for AttributeCopier {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let copy = |table: Table, (old, new): &(_, _)| edits::copy(&table, old, new, self.if_missing);
        out.send(0, self.attributes.0.iter().try_fold(table, copy)?)
    }
}
