//! Cuts a geometry along the outline of an area.

use geo::coordinate_position::CoordPos;
use geo::line_intersection::line_intersection;
use geo::{Coord, Line, LineIntersection};
use geoferry_geometry::{Coordinate, GeometryType};

use super::overlay::divide;
use super::parts::{Path, between};
use super::{Contact, Parts, Shape, contact, envelope_of, locate, nearest_on};

pub(crate) enum Split {
    Inside,
    Outside,
    /// As WKB.
    Both {
        inside: Vec<u8>,
        outside: Vec<u8>,
    },
}

pub(crate) fn split(subject: &Shape<'_>, area: &Shape<'_>) -> Split {
    match contact(area, subject) {
        Contact::Apart => return Split::Outside,
        Contact::Surrounds => return Split::Inside,
        Contact::IsSurrounded | Contact::Meets => {}
    }
    let whole = Parts::of(subject.wkb);
    let [mut inside, mut outside] = [(); 2].map(|()| Parts::without_any(whole.dimensions));
    (inside.points, outside.points) =
        whole.points.iter().partition(|point| locate(area, place_of(**point)) != CoordPos::Outside);
    for (is_inside, piece) in whole.lines.iter().flat_map(|line| pieces_of(line, area)) {
        if is_inside { &mut inside } else { &mut outside }.lines.push(piece);
    }
    if !whole.polygons.is_empty() {
        [inside.polygons, outside.polygons] = divide(subject, area);
    }
    let was_multi = GeometryType::of(subject.wkb).is_ok_and(|found| found.kind == found.kind.multi());
    let as_wkb = |parts: Parts| {
        let mut wkb = Vec::new();
        parts.write(was_multi, &mut wkb);
        wkb
    };
    match (inside.is_empty(), outside.is_empty()) {
        (true, _) => Split::Outside,
        (false, true) => Split::Inside,
        (false, false) => Split::Both { inside: as_wkb(inside), outside: as_wkb(outside) },
    }
}

fn place_of(vertex: Coordinate) -> Coord {
    Coord { x: vertex.x, y: vertex.y }
}

/// The stretches of the line in their order and direction, each with whether it is inside.
fn pieces_of(line: &Path, area: &Shape<'_>) -> Vec<(bool, Path)> {
    let mut pieces = Vec::<(bool, Path)>::new();
    for (&start, &end) in line.iter().zip(&line[1..]) {
        let segment = Line::new(place_of(start), place_of(end));
        let (cuts, on_outline) = meetings(segment, area);
        let inner = cuts.into_iter().map(|(share, at)| (share, between(start, end, share, at)));
        let stops = Vec::from_iter([(0.0, start)].into_iter().chain(inner).chain([(1.0, end)]));
        for (&(from_share, from), &(to_share, to)) in stops.iter().zip(&stops[1..]) {
            let is_inside =
                on_outline.iter().any(|[first, last]| (*first..=*last).contains(&f64::midpoint(from_share, to_share)))
                    || locate(area, (place_of(from) + place_of(to)) / 2.0) != CoordPos::Outside;
            match pieces.last_mut() {
                Some((was_inside, piece)) if *was_inside == is_inside || segment.start == segment.end => piece.push(to),
                _ => pieces.push((is_inside, vec![from, to])),
            }
        }
    }
    pieces
}

/// Where the segment meets the outline between its own ends, with the share of the way, and the shares that run along it.
fn meetings(segment: Line, area: &Shape<'_>) -> (Vec<(f64, Coord)>, Vec<[f64; 2]>) {
    let (mut cuts, mut on_outline) = (Vec::new(), Vec::new());
    let with_share = |at: Coord| (nearest_on(segment, at).0, at);
    area.any_in(&envelope_of([segment.start, segment.end]), |stretch| {
        for meeting in stretch.segments().filter_map(|edge| line_intersection(segment, edge)) {
            match meeting {
                LineIntersection::SinglePoint { intersection, .. } => cuts.push(with_share(intersection)),
                LineIntersection::Collinear { intersection } => {
                    let [one, other] = [intersection.start, intersection.end].map(with_share);
                    on_outline.push([one.0.min(other.0), one.0.max(other.0)]);
                    cuts.extend([one, other]);
                }
            }
        }
        false
    });
    cuts.retain(|(_, at)| *at != segment.start && *at != segment.end);
    cuts.sort_by(|one, other| one.0.total_cmp(&other.0));
    cuts.dedup_by_key(|(_, at)| *at);
    (cuts, on_outline)
}
