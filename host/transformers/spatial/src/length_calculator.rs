use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::area_calculator::one;
use crate::units::warn_of_degrees;

/// Measures the length of lines, and of all the rings of areas, in the coordinates' unit. Points have 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LengthCalculator {
    /// The attribute for the length.
    #[serde(default = "length")]
    attribute: String,
    /// With 3, heights count too.
    #[serde(default = "two")]
    dimension: u8,
    /// What the length is multiplied by.
    #[serde(default = "one")]
    multiplier: f64,
}

fn length() -> String {
    "_length".into()
}

fn two() -> u8 {
    2
}

impl Transformer for LengthCalculator {
    const NAME: &str = "LengthCalculator";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if matches!(self.dimension, 2 | 3) { Ok(()) } else { Err(mistake_in("dimension", "it is 2 or 3")) }
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for LengthCalculator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        warn_of_degrees(&table, "lengths are", context);
        let length = Expression::parse(&format!("@Length({},{:?})", self.dimension, self.multiplier))?;
        out.send(0, AttributePath::parse(&self.attribute).set(&table, length.evaluate(&table, &context.session)?)?)
    }
}
