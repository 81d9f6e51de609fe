use arrow_array::Int64Array;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::texts::{Texts, values_of};

/// Counts the characters of an attribute. A missing or null one has 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StringLengthCalculator {
    /// The attribute.
    attribute: AttributePath,
    /// The attribute for the number.
    result: AttributePath,
}

impl Transformer for StringLengthCalculator {
    const NAME: &str = "StringLengthCalculator";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.attribute]
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for StringLengthCalculator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let texts = Texts::of_attribute(&self.attribute, &table)?;
        let lengths = Int64Array::from_iter_values((0..table.rows()).map(|row| texts.get(row).chars().count() as i64));
        out.send(0, self.result.set(&table, values_of(lengths))?)
    }
}
