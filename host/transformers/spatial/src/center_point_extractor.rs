use geoferry_data::{Result, Table};
use geoferry_geometry::Coordinate;
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Center, Flaw};
use crate::numbers::with_reals;
use crate::rewriting::{Failure, Rejections};

/// Writes the coordinates of each geometry's center into attributes. Features that have no such point are rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CenterPointExtractor {
    /// The center of the bounding `box`, the center of `gravity`, or some point `inside` an area.
    #[serde(default)]
    mode: Center,
    /// The attribute for x. With empty text there is none.
    #[serde(default = "x")]
    x: String,
    /// The attribute for y.
    #[serde(default = "y")]
    y: String,
    /// The attribute for the height, which is 0 for a geometry that has none.
    #[serde(default = "z")]
    z: String,
}

const NO_CENTER: Flaw = Flaw::of_type("it has no geometry with such a center");

fn x() -> String {
    "_inside_x".into()
}

fn y() -> String {
    "_inside_y".into()
}

fn z() -> String {
    "_inside_z".into()
}

impl Transformer for CenterPointExtractor {
    const NAME: &str = "CenterPointExtractor";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for CenterPointExtractor {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let center =
            |row| -> Result<_, Failure> { Ok(self.mode.of(table.wkb(row).ok_or(NO_CENTER)?)?.ok_or(NO_CENTER)?) };
        let mut rejections = Rejections::default();
        let noted = (0..table.rows()).map(|row| Ok(rejections.note(row, center(row))?.unwrap_or(Coordinate::EMPTY)));
        let centers = noted.collect::<Result<Vec<_>>>()?;
        let made = with_reals(table.clone(), &self.x, centers.iter().map(|at| at.x))?;
        let made = with_reals(made, &self.y, centers.iter().map(|at| at.y))?;
        let made = with_reals(made, &self.z, centers.iter().map(|at| if at.z.is_nan() { 0.0 } else { at.z }))?;
        rejections.send(&table, made, out)
    }
}
