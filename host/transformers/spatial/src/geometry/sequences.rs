//! The points, lines and rings of a geometry that has no curves.

use geo::{Coord, Line};
use geoferry_geometry::{Coordinates, Cursor, Dimensions, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Point,
    Line,
    Shell,
    Hole,
}

impl Role {
    pub fn is_ring(self) -> bool {
        matches!(self, Self::Shell | Self::Hole)
    }
}

/// A point, a line or a ring, or a stretch of one. It has at least one vertex.
#[derive(Clone, Copy)]
pub(crate) struct Sequence<'a> {
    pub vertices: Coordinates<'a>,
    pub role: Role,
    /// The same for the rings of one polygon.
    pub polygon: u32,
    /// Where the vertices start in the WKB.
    pub offset: usize,
    /// Whether it is not the continuation of another stretch.
    pub is_start: bool,
}

impl<'a> Sequence<'a> {
    pub fn first(&self) -> Coord {
        let vertex = self.vertices.get(0);
        Coord { x: vertex.x, y: vertex.y }
    }

    /// A lone vertex gives one segment of no length.
    #[inline]
    pub fn segments(&self) -> impl Iterator<Item = Line> + use<'a> {
        let mut previous = self.first();
        let ends = self.vertices.xy().skip(usize::from(self.vertices.len() > 1));
        ends.map(move |end| Line::new(std::mem::replace(&mut previous, end.into()), end.into()))
    }
}

/// Takes valid WKB, and leaves out its empty parts.
#[inline]
pub(crate) fn sequences(wkb: &[u8]) -> Sequences<'_> {
    Sequences { cursor: Cursor::new(wkb), dimensions: Dimensions::XY, rings: 0..0, polygon: 0 }
}

/// Where a 2D point is, unless it is empty. Points are so many and so small that they are worth a way of their own.
#[inline(always)]
pub(crate) fn flat_point(wkb: &[u8]) -> Option<[f64; 2]> {
    let ([1, 1, 0, 0, 0], ordinates) = wkb.split_first_chunk()? else { return None };
    let ([x, y], []) = ordinates.as_chunks() else { return None };
    Some([*x, *y].map(f64::from_le_bytes)).filter(|[x, y]| !x.is_nan() && !y.is_nan())
}

pub(crate) struct Sequences<'a> {
    cursor: Cursor<'a>,
    dimensions: Dimensions,
    /// Those that remain of the current polygon.
    rings: std::ops::Range<usize>,
    polygon: u32,
}

impl<'a> Iterator for Sequences<'a> {
    type Item = Sequence<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Sequence<'a>> {
        loop {
            let (role, vertices) = if let Some(ring) = self.rings.next() {
                (if ring == 0 { Role::Shell } else { Role::Hole }, self.cursor.sequence(self.dimensions).ok()?)
            } else if self.cursor.is_finished() {
                return None;
            } else {
                let header = self.cursor.header().ok()?;
                self.dimensions = header.dimensions;
                match header.kind {
                    Kind::Point => (Role::Point, self.cursor.point(self.dimensions).ok()?),
                    Kind::LineString | Kind::CircularString => {
                        (Role::Line, self.cursor.sequence(self.dimensions).ok()?)
                    }
                    Kind::Polygon | Kind::Triangle => {
                        (self.rings, self.polygon) = (0..self.cursor.count().ok()?, self.polygon + 1);
                        continue;
                    }
                    // Members have headers of their own, so nesting need not be followed.
                    _ => {
                        self.cursor.count().ok()?;
                        continue;
                    }
                }
            };
            if !(vertices.is_empty() || role == Role::Point && vertices.get(0).is_empty()) {
                let offset = self.cursor.position() - vertices.bytes().len();
                return Some(Sequence { vertices, role, polygon: self.polygon, offset, is_start: true });
            }
        }
    }
}
