use geoferry_data::{Result, Table};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::with_geometry;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::rewriting::with_crs;

/// Takes the geometry from features.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GeometryRemover {
    /// Features that have a CRS keep an empty geometry column, so that a geometry made later is in that CRS.
    #[serde(default)]
    keep_crs: bool,
}

impl Transformer for GeometryRemover {
    const NAME: &str = "GeometryRemover";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for GeometryRemover {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        out.send(0, with_crs(&with_geometry(&table, None)?, table.layer().crs().filter(|_| self.keep_crs))?)
    }
}
