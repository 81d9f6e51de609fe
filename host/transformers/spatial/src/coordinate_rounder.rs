use geoferry_data::{Result, Table};
use geoferry_geometry::Coordinate;
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{moved, rounded, same_position, thinned};
use crate::rewriting::{change, types_of};

/// Rounds coordinates, halves away from zero. Of neighbouring vertices that become the same one stays, unless their
/// line or ring would collapse.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoordinateRounder {
    /// The decimal places of x, which is otherwise left alone. With -1 it is rounded to tens.
    x: Option<i8>,
    /// Those of y.
    y: Option<i8>,
    /// Those of heights.
    z: Option<i8>,
}

impl Transformer for CoordinateRounder {
    const NAME: &str = "CoordinateRounder";
    const OUTPUTS: &[&str] = &["Rounded"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for CoordinateRounder {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let (types, mut coarse) = (types_of(&table), Vec::new());
        let round = |value: f64, decimals: Option<i8>| decimals.map_or(value, |decimals| rounded(value, decimals));
        change(table, types, out, |_, old, new| {
            coarse.clear();
            moved(old, &mut coarse, |at| Coordinate {
                x: round(at.x, self.x),
                y: round(at.y, self.y),
                z: round(at.z, self.z),
                ..at
            })?;
            Ok(thinned(&coarse, new, |path| path.chunk_by(same_position).map(|same| same[0]).collect())?)
        })
    }
}
