//! Measures are in the units of the coordinates, which surprises where those are degrees.

use geoferry_data::Table;
use geoferry_formats::parse_crs;
use geoferry_graph::Context;

pub(crate) fn warn_of_degrees(table: &Table, what: &str, context: &Context) {
    if table.rows() > 0 && table.layer().crs().is_some_and(|crs| parse_crs(crs).is_ok_and(|crs| crs.is_geographic())) {
        context.warn(&format!("{what} in degrees, as the coordinates are; for metres put a Reprojector before it"), 0);
    }
}
