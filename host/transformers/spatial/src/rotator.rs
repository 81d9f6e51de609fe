use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_geometry::Coordinate;
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::moved;
use crate::numbers::{Numeric, zero};
use crate::rewriting::{change, types_of};

/// Turns geometries about a place.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rotator {
    /// In degrees, anticlockwise.
    angle: Expression,
    /// The x of the place, or else 0.
    #[serde(default = "zero")]
    x: Expression,
    /// Its y, or else 0.
    #[serde(default = "zero")]
    y: Expression,
}

/// Exact for quarter turns, so that what was on a grid stays there.
fn sine_and_cosine(degrees: f64) -> (f64, f64) {
    let (sine, cosine) = (degrees % 360.0).to_radians().sin_cos();
    if degrees % 90.0 == 0.0 { (sine.round(), cosine.round()) } else { (sine, cosine) }
}

impl Rotator {
    fn numeric(&self) -> Numeric<'_, 3> {
        Numeric([("angle", &self.angle), ("x", &self.x), ("y", &self.y)])
    }
}

impl Transformer for Rotator {
    const NAME: &str = "Rotator";
    const OUTPUTS: &[&str] = &["Rotated", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.numeric().check()
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.numeric().attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for Rotator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let (turns, types) = (self.numeric().evaluate(&table, context)?, types_of(&table));
        change(table, types, out, |row, old, new| {
            let [angle, x, y] = turns.get(row)?;
            let (sine, cosine) = sine_and_cosine(angle);
            Ok(moved(old, new, |at| {
                let (east, north) = (at.x - x, at.y - y);
                Coordinate { x: x + east * cosine - north * sine, y: y + east * sine + north * cosine, ..at }
            })?)
        })
    }
}
