//! From WKB to the types of the crate geo.

use geo::{Coord, Geometry, GeometryCollection, LineString, MultiLineString, MultiPoint, MultiPolygon, Point, Polygon};

use super::{Role, Sequence, sequences};

/// Points, lines and polygons each become one multi-geometry, and a mixture becomes a collection of those.
///
/// A line or shell that has collapsed becomes the point or line that is left of it, which geo's topology needs.
pub(crate) fn geometry_of(wkb: &[u8]) -> Geometry {
    let (mut points, mut lines, mut polygons) = (Vec::new(), Vec::new(), Vec::<Polygon>::new());
    let mut last_polygon = None;
    for sequence in sequences(wkb) {
        let mut line = line_string(&sequence);
        line.0.dedup();
        match (sequence.role, line.0.len()) {
            (Role::Hole, count) => {
                let polygon = polygons.last_mut().filter(|_| count > 3 && last_polygon == Some(sequence.polygon));
                polygon.into_iter().zip([line]).for_each(|(polygon, hole)| polygon.interiors_push(hole));
            }
            (_, 1) => points.push(Point(line[0])),
            (Role::Shell, 4..) => {
                polygons.push(Polygon::new(line, Vec::new()));
                last_polygon = Some(sequence.polygon);
            }
            _ => lines.push(line),
        }
    }
    let mut members = Vec::new();
    members.extend((!points.is_empty()).then(|| MultiPoint(points).into()));
    members.extend((!lines.is_empty()).then(|| MultiLineString(lines).into()));
    members.extend((!polygons.is_empty()).then(|| MultiPolygon(polygons).into()));
    match <[Geometry; 1]>::try_from(members) {
        Ok([only]) => only,
        Err(members) => Geometry::GeometryCollection(GeometryCollection(members)),
    }
}

fn line_string(sequence: &Sequence<'_>) -> LineString {
    sequence.vertices.xy().map(Coord::from).collect()
}
