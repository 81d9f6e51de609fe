use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::units::warn_of_degrees;

/// Measures the area in the plane, in the square of the coordinates' unit. Points and lines have 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AreaCalculator {
    /// The attribute for the area.
    #[serde(default = "area")]
    attribute: String,
    /// What the area is multiplied by, such as 0.0001 for hectares.
    #[serde(default = "one")]
    multiplier: f64,
}

fn area() -> String {
    "_area".into()
}

pub(crate) fn one() -> f64 {
    1.0
}

impl Transformer for AreaCalculator {
    const NAME: &str = "AreaCalculator";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for AreaCalculator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        warn_of_degrees(&table, "areas are", context);
        let areas = Expression::parse(&format!("@Area({:?})", self.multiplier))?.evaluate(&table, &context.session)?;
        out.send(0, AttributePath::parse(&self.attribute).set(&table, areas)?)
    }
}
