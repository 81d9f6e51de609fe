//! A geometry without curves, taken apart so that it can be changed.

use geoferry_geometry::{Coordinate, Dimensions, GeometryType, Kind, WkbWriter};

use super::{Role, is_ring, sequences};

pub(crate) type Path = Vec<Coordinate>;

pub(crate) struct Parts {
    pub dimensions: Dimensions,
    pub points: Vec<Coordinate>,
    pub lines: Vec<Path>,
    /// Each is its shell and then its holes.
    pub polygons: Vec<Vec<Path>>,
}

impl Parts {
    pub fn without_any(dimensions: Dimensions) -> Self {
        Self { dimensions, points: Vec::new(), lines: Vec::new(), polygons: Vec::new() }
    }

    /// A point of one vertex, and otherwise a line. With `fills`, a line that closes is a polygon.
    pub fn of_path(path: Path, dimensions: Dimensions, fills: bool) -> Self {
        let mut parts = Self::without_any(dimensions);
        match path[..] {
            [only] => parts.points.push(only),
            _ if fills && is_ring(&path) => parts.polygons.push(vec![path]),
            _ => parts.lines.push(path),
        }
        parts
    }

    pub fn of(wkb: &[u8]) -> Self {
        let mut parts = Self::without_any(Dimensions::XY);
        for sequence in sequences(wkb) {
            let path = Vec::from_iter(sequence.vertices.iter());
            parts.dimensions = sequence.vertices.dimensions();
            match (sequence.role, parts.polygons.last_mut()) {
                (Role::Point, _) => parts.points.extend(path),
                (Role::Line, _) => parts.lines.push(path),
                (Role::Hole, Some(rings)) => rings.push(path),
                (Role::Shell | Role::Hole, _) => parts.polygons.push(vec![path]),
            }
        }
        parts
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty() && self.lines.is_empty() && self.polygons.is_empty()
    }

    /// Appends nothing if there are no parts. With `as_multi`, even one part is written as a multi-geometry.
    pub fn write(&self, as_multi: bool, out: &mut Vec<u8>) {
        let Self { dimensions, points, lines, polygons } = self;
        let (mut writer, count) = (WkbWriter::new(out), points.len() + lines.len() + polygons.len());
        if count > 1 || count == 1 && as_multi {
            let multis = [
                (points.len(), Kind::MultiPoint),
                (lines.len(), Kind::MultiLineString),
                (polygons.len(), Kind::MultiPolygon),
            ];
            let kind = multis.iter().find(|(own, _)| *own == count).map_or(Kind::GeometryCollection, |(_, kind)| *kind);
            writer.header(GeometryType::new(kind, *dimensions));
            writer.count(count);
        }
        let write_path = |writer: &mut WkbWriter<'_>, path: &Path| {
            writer.count(path.len());
            path.iter().for_each(|vertex| writer.coordinate(*vertex, *dimensions));
        };
        for point in points {
            writer.header(GeometryType::new(Kind::Point, *dimensions));
            writer.coordinate(*point, *dimensions);
        }
        for line in lines {
            writer.header(GeometryType::new(Kind::LineString, *dimensions));
            write_path(&mut writer, line);
        }
        for rings in polygons {
            writer.header(GeometryType::new(Kind::Polygon, *dimensions));
            writer.count(rings.len());
            rings.iter().for_each(|ring| write_path(&mut writer, ring));
        }
    }
}

/// The vertex at this place, which is that share of the way from `start` to `end`, with its Z and M in proportion.
pub(crate) fn between(start: Coordinate, end: Coordinate, share: f64, at: geo::Coord) -> Coordinate {
    let mixed = |from: f64, to: f64| from + (to - from) * share;
    Coordinate { x: at.x, y: at.y, z: mixed(start.z, end.z), m: mixed(start.m, end.m) }
}
