use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, as_number, as_text};
use geoferry_geometry::{Coordinate, Dimensions, GeometryType, TypeSet, with_dimensions};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::moved;
use crate::numbers::{NO_NUMBER, Numeric};
use crate::rewriting::{change, types_of};

/// Takes the heights from geometries. Measures stay.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TwoDForcer {}

/// Gives geometries a height.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ThreeDForcer {
    /// The height of every vertex. It may come from an attribute, and `NaN` stands for an unknown one.
    z: Expression,
    /// Geometries that have heights keep them.
    #[serde(default)]
    keep_heights: bool,
}

/// Takes the measures from geometries. Heights stay.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MeasureRemover {}

fn types_with(table: &Table, to: fn(Dimensions) -> Dimensions) -> TypeSet {
    types_of(table).iter().map(|own| GeometryType::new(own.kind, to(own.dimensions))).collect()
}

fn reduce(table: Table, to: fn(Dimensions) -> Dimensions, out: &mut Outlet<'_>) -> Result<()> {
    let types = types_with(&table, to);
    change(table, types, out, |_, old, new| Ok(with_dimensions(old, to(GeometryType::of(old)?.dimensions), 0.0, new)?))
}

fn height(value: &Value<'_>) -> Option<f64> {
    as_number(value).or_else(|| as_text(value).eq_ignore_ascii_case("nan").then_some(f64::NAN))
}

impl Transformer for TwoDForcer {
    const NAME: &str = "2DForcer";
    const OUTPUTS: &[&str] = &["2D"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for TwoDForcer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        reduce(table, |own| Dimensions { z: false, ..own }, out)
    }
}

impl Transformer for MeasureRemover {
    const NAME: &str = "MeasureRemover";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for MeasureRemover {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        reduce(table, |own| Dimensions { m: false, ..own }, out)
    }
}

impl Transformer for ThreeDForcer {
    const NAME: &str = "3DForcer";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.z.constant().and_then(height).is_some() { Ok(()) } else { Numeric([("z", &self.z)]).check() }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.z.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for ThreeDForcer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let (heights, types) =
            (self.z.evaluate(&table, &context.session)?, types_with(&table, |own| own.union(Dimensions::XYZ)));
        let heights = heights.cells()?;
        change(table, types, out, |row, old, new| {
            let own = GeometryType::of(old)?.dimensions;
            let z = || height(&heights.get(row)).ok_or(NO_NUMBER);
            match (own.z, self.keep_heights) {
                (true, true) => new.extend_from_slice(old),
                (true, false) => z().map(|z| moved(old, new, |at| Coordinate { z, ..at }))??,
                (false, _) => with_dimensions(old, own.union(Dimensions::XYZ), z()?, new)?,
            }
            Ok(())
        })
    }
}
