//! Where two shapes come closest.

use geo::coordinate_position::CoordPos;
use geo::line_intersection::line_intersection;
use geo::{Coord, Line, LineIntersection, Vector2DOps};

use super::{Shape, envelope_of, locate, sequences};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Closest {
    pub distance: f64,
    pub on_first: Coord,
    pub on_second: Coord,
    /// The edge of the second shape that `on_second` is on. It has no length for a point, or inside an area.
    pub edge: Line,
}

impl Closest {
    fn between(on_first: Coord, on_second: Coord, edge: Line) -> Self {
        let Coord { x, y } = on_second - on_first;
        Self { distance: (x * x + y * y).sqrt(), on_first, on_second, edge }
    }

    /// Settles ties, so that the order of the search does not show. At a vertex the edge that leaves it wins.
    fn rank(&self) -> impl PartialOrd + use<> {
        let Self { distance, on_first, on_second, edge } = *self;
        (distance, on_second.x_y(), on_first.x_y(), on_second == edge.end, edge.start == edge.end, edge.delta().x_y())
    }
}

/// `None` if they are more than `reach` apart. Unless they are `filled`, areas are only their outlines.
pub(crate) fn closest(first: &Shape<'_>, second: &Shape<'_>, filled: bool, mut reach: f64) -> Option<Closest> {
    if filled && let Some(place) = start_inside(second, first).or_else(|| start_inside(first, second)) {
        return Some(Closest::between(place, place, Line::new(place, place)));
    }
    let is_first_smaller = first.wkb.len() <= second.wkb.len();
    let (small, large) = if is_first_smaller { (first, second) } else { (second, first) };
    let mut best: Option<Closest> = None;
    for own in sequences(small.wkb).flat_map(|sequence| sequence.segments()) {
        large.approach(&envelope_of([own.start, own.end]), reach, |stretch| {
            for other in stretch.segments() {
                let found = if is_first_smaller { of_segments(own, other) } else { of_segments(other, own) };
                if found.distance <= reach && best.is_none_or(|best| found.rank() < best.rank()) {
                    (best, reach) = (Some(found), found.distance);
                }
            }
            reach
        });
    }
    best
}

fn start_inside(outer: &Shape<'_>, inner: &Shape<'_>) -> Option<Coord> {
    if outer.as_point().is_some() || !outer.envelope.intersects(&inner.envelope) {
        return None;
    }
    sequences(inner.wkb).map(|part| part.first()).find(|place| locate(outer, *place) == CoordPos::Inside)
}

fn of_segments(first: Line, second: Line) -> Closest {
    let from_first = |place| Closest::between(place, nearest_on(second, place).1, second);
    if first.start == first.end {
        return from_first(first.start);
    }
    if let Some(LineIntersection::SinglePoint { intersection, .. }) = line_intersection(first, second) {
        return Closest::between(intersection, intersection, second);
    }
    let from_second = |place| Closest::between(nearest_on(first, place).1, place, second);
    let others = [from_first(first.end), from_second(second.start), from_second(second.end)];
    others.into_iter().fold(from_first(first.start), |best, next| if next.rank() < best.rank() { next } else { best })
}

/// The segment's nearest place, and its share of the way along.
#[inline]
pub(crate) fn nearest_on(segment: Line, to: Coord) -> (f64, Coord) {
    let share = (to - segment.start).dot_product(segment.delta()) / segment.delta().magnitude_squared();
    match share {
        1.0.. => (1.0, segment.end),
        0.0.. => (share, segment.start + segment.delta() * share),
        _ => (0.0, segment.start),
    }
}
