use geoferry_data::{Result, Table};
use geoferry_geometry::{GeometryType, TypeSet};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Parts, Path, is_aggregate, same_place, straightened};
use crate::rewriting::change;

/// Makes a polygon of each line, by joining its end to its start. Its arcs become short lines.
///
/// Other geometries pass as they are, and so do lines with fewer than three corners.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LineCloser {}

fn closed(mut path: Path) -> Result<Vec<Path>, Path> {
    let corners = path.len() - usize::from(same_place(&path[0], &path[path.len() - 1]));
    if corners < 3 {
        return Err(path);
    }
    // Where the ends are in one place, the first one's height wins.
    path.truncate(corners);
    path.push(path[0]);
    Ok(vec![path])
}

impl Transformer for LineCloser {
    const NAME: &str = "LineCloser";
    const OUTPUTS: &[&str] = &["Area"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for LineCloser {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        change(table, TypeSet::EMPTY, out, |_, old, new| {
            let mut parts = Parts::of(&straightened(old)?);
            let polygons_before = parts.polygons.len();
            for line in std::mem::take(&mut parts.lines) {
                match closed(line) {
                    Ok(polygon) => parts.polygons.push(polygon),
                    Err(line) => parts.lines.push(line),
                }
            }
            if parts.polygons.len() == polygons_before {
                new.extend_from_slice(old);
            } else {
                parts.write(is_aggregate(GeometryType::of(old)?.kind), new);
            }
            Ok(())
        })
    }
}
