use geoferry_data::{Result, Table};
use geoferry_geometry::Coordinate;
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::moved;
use crate::rewriting::{change, types_of};

/// Exchanges x and y, for data whose axes were read the wrong way round.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoordinateSwapper {}

impl Transformer for CoordinateSwapper {
    const NAME: &str = "CoordinateSwapper";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for CoordinateSwapper {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let types = types_of(&table);
        change(table, types, out, |_, old, new| Ok(moved(old, new, |at| Coordinate { x: at.y, y: at.x, ..at })?))
    }
}
