//! The one transformer that concerns only the graph.

use geoferry_data::{Result, Table};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Context, Outlet, Stateless, Transformer};

/// Passes features on unchanged.
///
/// It gives several links one name. Without a link behind it, it discards features, rejected ones too.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Junction {}

impl Transformer for Junction {
    const NAME: &str = "Junction";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for Junction {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        out.send(0, table)
    }
}
