//! How two shapes lie, as far as that can be told without working out their topology.

use geo::coordinate_position::CoordPos;
use geo::{Intersects, Line};

use super::{Sequence, Shape, envelope_of, locate, sequences};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contact {
    Apart,
    /// The second lies in an area of the first, clear of its outline.
    Surrounds,
    IsSurrounded,
    /// They share a place in some other way.
    Meets,
}

#[inline]
pub(crate) fn contact(a: &Shape<'_>, b: &Shape<'_>) -> Contact {
    if !a.envelope.intersects(&b.envelope) {
        return Contact::Apart;
    }
    let point_in = |area: &Shape<'_>, point: &Shape<'_>, inside| {
        let place = point.as_point().filter(|_| is_area(area))?;
        Some(match locate(area, place) {
            CoordPos::Inside => inside,
            CoordPos::OnBoundary => Contact::Meets,
            CoordPos::Outside => Contact::Apart,
        })
    };
    let of_point = point_in(a, b, Contact::Surrounds).or_else(|| point_in(b, a, Contact::IsSurrounded));
    of_point.unwrap_or_else(|| of_any(a, b))
}

#[inline]
fn is_area(shape: &Shape<'_>) -> bool {
    geoferry_geometry::GeometryType::of(shape.wkb).is_ok_and(|found| found.kind.dimension() == Some(2))
}

fn of_any(a: &Shape<'_>, b: &Shape<'_>) -> Contact {
    let (small, large) = if a.wkb.len() <= b.wkb.len() { (a, b) } else { (b, a) };
    if small.any_in(&large.envelope, |stretch| stretch.segments().any(|segment| is_met(large, segment))) {
        return Contact::Meets;
    }
    // As no edges meet, each point, line and ring is where its first vertex is.
    let is_in =
        |outer: &Shape<'_>, part: Sequence<'_>| part.is_start && locate(outer, part.first()) == CoordPos::Inside;
    let holds_some = |outer: &Shape<'_>, inner: &Shape<'_>| inner.any_in(&outer.envelope, |part| is_in(outer, part));
    let holds_all = |outer: &Shape<'_>, inner: &Shape<'_>| sequences(inner.wkb).all(|part| is_in(outer, part));
    match (holds_some(a, b), holds_some(b, a)) {
        (false, false) => Contact::Apart,
        (true, false) if holds_all(a, b) => Contact::Surrounds,
        (false, true) if holds_all(b, a) => Contact::IsSurrounded,
        _ => Contact::Meets,
    }
}

fn is_met(shape: &Shape<'_>, segment: Line) -> bool {
    let window = envelope_of([segment.start, segment.end]);
    let meets = |edge: Line| window.intersects(&envelope_of([edge.start, edge.end])) && edge.intersects(&segment);
    window.intersects(&shape.envelope) && shape.any_in(&window, |stretch| stretch.segments().any(meets))
}
