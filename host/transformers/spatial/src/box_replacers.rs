use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_geometry::{Coordinate, Dimensions, Envelope, GeometryType, Kind, TypeSet, envelope};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Parts, same_place};
use crate::numbers::Numeric;
use crate::rewriting::{Failure, change, rewritten};

/// Replaces each geometry with the rectangle around it, or with a line or a point if that has no area.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoundingBoxReplacer {}

/// Replaces each geometry with a rectangle of values.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TwoDBoxReplacer {
    /// The left edge. It may come from an attribute.
    min_x: Expression,
    /// The lower edge.
    min_y: Expression,
    /// The right edge.
    max_x: Expression,
    /// The upper edge.
    max_y: Expression,
}

/// Clockwise from the lower left, as in FME.
fn write_rectangle(Envelope { min_x, min_y, max_x, max_y }: Envelope, out: &mut Vec<u8>) {
    let corners = [(min_x, min_y), (min_x, max_y), (max_x, max_y), (max_x, min_y), (min_x, min_y)];
    Parts::of_path(corners.map(|(x, y)| Coordinate::xy(x, y)).to_vec(), Dimensions::XY, true).write(false, out);
}

/// Appends nothing for an empty geometry.
pub(crate) fn write_bounding_box(wkb: &[u8], out: &mut Vec<u8>) -> Result<(), Failure> {
    let Some(extent) = envelope(wkb)? else { return Ok(()) };
    let mut ends = vec![Coordinate::xy(extent.min_x, extent.min_y), Coordinate::xy(extent.max_x, extent.max_y)];
    if extent.min_x < extent.max_x && extent.min_y < extent.max_y {
        write_rectangle(extent, out);
    } else {
        ends.dedup_by(|one, other| same_place(one, other));
        Parts::of_path(ends, Dimensions::XY, false).write(false, out);
    }
    Ok(())
}

impl Transformer for BoundingBoxReplacer {
    const NAME: &str = "BoundingBoxReplacer";
    const OUTPUTS: &[&str] = &["Box"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for BoundingBoxReplacer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        change(table, TypeSet::EMPTY, out, |_, old, new| write_bounding_box(old, new))
    }
}

impl TwoDBoxReplacer {
    fn numeric(&self) -> Numeric<'_, 4> {
        Numeric([("min_x", &self.min_x), ("min_y", &self.min_y), ("max_x", &self.max_x), ("max_y", &self.max_y)])
    }
}

impl Transformer for TwoDBoxReplacer {
    const NAME: &str = "2DBoxReplacer";
    const OUTPUTS: &[&str] = &["Box", REJECTED];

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

impl Stateless for TwoDBoxReplacer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let edges = self.numeric().evaluate(&table, context)?;
        let (boxes, rejections) =
            rewritten(&table, GeometryType::new(Kind::Polygon, Dimensions::XY).into(), |row, wkb| {
                let [min_x, min_y, max_x, max_y] = edges.get(row)?;
                write_rectangle(Envelope::new(min_x, min_y, max_x, max_y), wkb);
                Ok(())
            })?;
        rejections.send(&table, boxes, out)
    }
}
