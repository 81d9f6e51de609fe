use geoferry_data::{Result, Table};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

/// Takes features that are only to be looked at.
///
/// No viewer opens. `--stats` counts them, and `--report` shows the first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Inspector {}

impl Transformer for Inspector {
    const NAME: &str = "Inspector";
    const OUTPUTS: &[&str] = &[];
}

impl Stateless for Inspector {
    fn apply(&self, _: Table, _: &mut Outlet<'_>, _: &Context) -> Result<()> {
        Ok(())
    }
}
