//! Point in polygon, exactly.

use geo::coordinate_position::CoordPos;
use geo::kernels::RobustKernel;
use geo::{Coord, Kernel, Line, Orientation};
use geoferry_geometry::Envelope;

use super::{Sequence, Shape};

/// Where the place is with respect to the shape's polygons, which may overlap. Its points and lines do not count.
#[inline]
pub(crate) fn locate(shape: &Shape<'_>, place: Coord) -> CoordPos {
    if !shape.envelope.intersects(&Envelope::new(place.x, place.y, place.x, place.y)) {
        return CoordPos::Outside;
    }
    let mut around = OddPolygons::default();
    let is_on_a_ring = shape.any_in(&Envelope::new(place.x, place.y, f64::INFINITY, place.y), |stretch| {
        let is_odd = if stretch.role.is_ring() { crosses_oddly(&stretch, place) } else { Some(false) };
        if is_odd == Some(true) {
            around.toggle(stretch.polygon);
        }
        is_odd.is_none()
    });
    match (is_on_a_ring, around.is_empty()) {
        (true, _) => CoordPos::OnBoundary,
        (false, false) => CoordPos::Inside,
        (false, true) => CoordPos::Outside,
    }
}

/// Whether a ray to the east crosses an odd number of edges, or `None` if the place is on one.
#[inline]
fn crosses_oddly(stretch: &Sequence<'_>, place: Coord) -> Option<bool> {
    let mut is_odd = false;
    for Line { start, end } in stretch.segments() {
        if (start.y > place.y) != (end.y > place.y) {
            match RobustKernel::orient2d(start, end, place) {
                Orientation::Collinear => return None,
                turn => is_odd ^= (turn == Orientation::CounterClockwise) == (end.y > start.y),
            }
        } else if end.y == place.y {
            let is_along = start.y == end.y && (start.x < place.x) != (end.x < place.x);
            if is_along || end == place || start == place {
                return None;
            }
        }
    }
    Some(is_odd)
}

/// The polygons whose rings were crossed an odd number of times. The first needs no allocation.
#[derive(Default)]
struct OddPolygons {
    first: Option<u32>,
    others: Vec<u32>,
}

impl OddPolygons {
    #[inline]
    fn toggle(&mut self, polygon: u32) {
        if self.first == Some(polygon) {
            self.first = self.others.pop();
        } else if let Some(at) = self.others.iter().position(|other| *other == polygon) {
            self.others.swap_remove(at);
        } else {
            self.others.extend(self.first.replace(polygon));
        }
    }

    fn is_empty(&self) -> bool {
        self.first.is_none()
    }
}
