use arrow_buffer::BooleanBuffer;
use geoferry_data::{Result, Table};
use geoferry_geometry::{Dimensions, GeometryType, Kind, write_point};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::keep_rows;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::Center;
use crate::rewriting::{rewritten, types_of};

/// Replaces each geometry with a point at its center, which has a height if the geometry does. Features that have no
/// such point leave by `Untouched`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CenterPointReplacer {
    /// The center of the bounding `box`, the center of `gravity`, or some point `inside` an area.
    #[serde(default)]
    mode: Center,
}

impl Transformer for CenterPointReplacer {
    const NAME: &str = "CenterPointReplacer";
    const OUTPUTS: &[&str] = &["Point", "Untouched"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for CenterPointReplacer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let flat = |own: Dimensions| Dimensions { m: false, ..own };
        let types = types_of(&table).iter().map(|own| GeometryType::new(Kind::Point, flat(own.dimensions))).collect();
        let (points, _) = rewritten(&table, types, |row, new| {
            if let Some(old) = table.wkb(row)
                && let Some(center) = self.mode.of(old)?
            {
                write_point(new, center, flat(GeometryType::of(old)?.dimensions));
            }
            Ok(())
        })?;
        let has_center = BooleanBuffer::collect_bool(table.rows(), |row| points.wkb(row).is_some());
        out.send(0, keep_rows(points, has_center.clone())?)?;
        out.send(1, keep_rows(table, !&has_center)?)
    }
}
