use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

/// Removes attributes and lists.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeRemover {
    /// Those to remove. `parts{}` is a whole list, and `parts{}.name` one member of each element.
    attributes: Vec<AttributePath>,
}

impl Transformer for AttributeRemover {
    const NAME: &str = "AttributeRemover";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.attributes.iter().collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for AttributeRemover {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        out.send(0, self.attributes.iter().try_fold(table, |table, path| path.remove(&table))?)
    }
}
