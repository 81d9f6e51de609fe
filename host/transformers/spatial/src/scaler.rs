use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_geometry::Coordinate;
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Center, moved, straightened};
use crate::numbers::{Numeric, unity};
use crate::rewriting::{change, types_of};

/// Multiplies coordinates. Arcs become short lines where x and y are scaled differently.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scaler {
    /// The factor for x, or else 1. It may come from an attribute.
    #[serde(default = "unity")]
    x: Expression,
    /// The factor for y.
    #[serde(default = "unity")]
    y: Expression,
    /// The factor for heights.
    #[serde(default = "unity")]
    z: Expression,
    /// Each geometry's center of gravity stays where it is, instead of the origin.
    #[serde(default)]
    about_center: bool,
}

impl Scaler {
    fn numeric(&self) -> Numeric<'_, 3> {
        Numeric([("x", &self.x), ("y", &self.y), ("z", &self.z)])
    }
}

impl Transformer for Scaler {
    const NAME: &str = "Scaler";
    const OUTPUTS: &[&str] = &["Scaled", REJECTED];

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

impl Stateless for Scaler {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let factors = self.numeric().evaluate(&table, context)?;
        let types = types_of(&table).iter().flat_map(|own| [own, own.with_kind(own.kind.linear())]).collect();
        change(table, types, out, |row, old, new| {
            let [x, y, z] = factors.get(row)?;
            let old = if x.abs() == y.abs() { old.into() } else { straightened(old)? };
            let center = if self.about_center { Center::Gravity.of(&old)? } else { None };
            let fixed = center.unwrap_or(Coordinate { z: 0.0, ..Coordinate::xy(0.0, 0.0) });
            let scaled = |value: f64, from: f64, factor: f64| from + (value - from) * factor;
            Ok(moved(&old, new, |at| Coordinate {
                x: scaled(at.x, fixed.x, x),
                y: scaled(at.y, fixed.y, y),
                z: scaled(at.z, fixed.z, z),
                ..at
            })?)
        })
    }
}
