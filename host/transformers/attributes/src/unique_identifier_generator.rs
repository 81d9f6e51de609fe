use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::edits;

/// Gives each feature a random UUID.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct UniqueIdentifierGenerator {
    /// The attribute for it.
    attribute: AttributePath,
    /// `global_id` is in capitals and braces, as Esri writes it.
    #[serde(default)]
    format: Format,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Uuid,
    GlobalId,
}

impl Transformer for UniqueIdentifierGenerator {
    const NAME: &str = "UniqueIdentifierGenerator";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for UniqueIdentifierGenerator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let value = Expression::parse(match self.format {
            Format::Uuid => "@UUID()",
            Format::GlobalId => "{@UpperCase(@UUID())}",
        })?;
        out.send(0, edits::set(&table, &self.attribute, &value, context)?)
    }
}
