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

/// Moves geometries. Those without heights stay without.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Offsetter {
    /// What is added to each x, or else nothing. It may come from an attribute.
    #[serde(default = "zero")]
    x: Expression,
    /// What is added to each y.
    #[serde(default = "zero")]
    y: Expression,
    /// What is added to each height.
    #[serde(default = "zero")]
    z: Expression,
}

impl Offsetter {
    fn numeric(&self) -> Numeric<'_, 3> {
        Numeric([("x", &self.x), ("y", &self.y), ("z", &self.z)])
    }
}

impl Transformer for Offsetter {
    const NAME: &str = "Offsetter";
    const OUTPUTS: &[&str] = &["Offset", REJECTED];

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

impl Stateless for Offsetter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let (offsets, types) = (self.numeric().evaluate(&table, context)?, types_of(&table));
        change(table, types, out, |row, old, new| {
            let [x, y, z] = offsets.get(row)?;
            Ok(moved(old, new, |at| Coordinate { x: at.x + x, y: at.y + y, z: at.z + z, ..at })?)
        })
    }
}
