use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

/// Passes features on unchanged.
///
/// In FME it shows attributes in the editor. Here every attribute can be used without it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeExposer {
    /// Those that are expected. A warning names any that no feature had.
    #[serde(default)]
    attributes: Vec<AttributePath>,
}

impl Transformer for AttributeExposer {
    const NAME: &str = "AttributeExposer";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.attributes.iter().collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for AttributeExposer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        out.send(0, table)
    }
}
