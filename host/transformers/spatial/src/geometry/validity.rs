//! Validity and simplicity, as OGC's Simple Features defines them.

use geo::line_intersection::line_intersection;
use geo::{Line, LineIntersection, Validation};
use geoferry_data::Result;
use geoferry_geometry::{GeometryType, Kind};

use super::{
    Flaw, Parts, Path, Role, Tree, envelope_of, flaw_of, geometry_of, is_aggregate, members_of, same_place, sequences,
    union,
};

/// Why a geometry without curves is not valid. An empty one is.
pub(crate) fn invalidity(wkb: &[u8]) -> Result<Option<String>> {
    if let Some(flaw) = flaw_of(wkb) {
        return Ok((flaw != Flaw::NO_GEOMETRY).then(|| flaw.message.into()));
    }
    for sequence in sequences(wkb).filter(|sequence| sequence.role != Role::Point) {
        let (fewest, what) = if sequence.role.is_ring() { (3, "ring") } else { (1, "line") };
        if sequence.segments().filter(|segment| segment.start != segment.end).count() < fewest {
            return Ok(Some(format!("a {what} has too few distinct vertices")));
        }
    }
    // The members of a collection and the patches of a surface may meet.
    let mut members = Vec::new();
    members_of(
        wkb,
        usize::MAX,
        &|kind| matches!(kind, Kind::GeometryCollection | Kind::Tin | Kind::PolyhedralSurface),
        &mut members,
    )?;
    Ok(members.into_iter().find_map(fault_of_areas))
}

fn fault_of_areas(wkb: &[u8]) -> Option<String> {
    let geo::Geometry::MultiPolygon(areas) = geometry_of(wkb) else { return None };
    if Parts::of(wkb).polygons.concat().chunks(1).any(|ring| !are_simple(ring)) {
        return Some("a ring crosses or touches itself".into());
    }
    let fault = match &areas.0[..] {
        [only] => only.check_validation().err().map(|error| error.to_string()),
        _ => areas.check_validation().err().map(|error| error.to_string()),
    };
    fault.or_else(|| (union(&[wkb]).len() > areas.0.len()).then(|| "holes cut a polygon in two".into()))
}

/// Whether a geometry without curves or flaws has no point twice, and no line or ring that meets itself. Lines may meet
/// at their ends.
pub(crate) fn is_simple(wkb: &[u8]) -> Result<bool> {
    let mut members = Vec::new();
    members_of(wkb, usize::MAX, &|kind| kind == Kind::GeometryCollection, &mut members)?;
    for member in members {
        let Parts { points, lines, polygons, .. } = Parts::of(member);
        let mut places = Vec::from_iter(points.iter().map(|at| [at.x + 0.0, at.y + 0.0].map(f64::to_bits)));
        places.sort_unstable();
        let repeats = is_aggregate(GeometryType::of(member)?.kind) && places.windows(2).any(|pair| pair[0] == pair[1]);
        if repeats || !are_simple(&lines) || !polygons.concat().chunks(1).all(are_simple) {
            return Ok(false);
        }
    }
    Ok(true)
}

struct Segment {
    line: Line,
    path: usize,
    is_first: bool,
    is_last: bool,
    is_of_loop: bool,
}

fn are_simple(paths: &[Path]) -> bool {
    let mut segments = Vec::new();
    for (path, vertices) in paths.iter().enumerate() {
        let mut vertices = vertices.clone();
        vertices.dedup_by(|one, other| same_place(one, other));
        let is_of_loop = same_place(&vertices[0], &vertices[vertices.len() - 1]);
        for (index, [a, b]) in vertices.array_windows().enumerate() {
            let line = Line::new((a.x, a.y), (b.x, b.y));
            segments.push(Segment {
                line,
                path,
                is_first: index == 0,
                is_last: index + 2 == vertices.len(),
                is_of_loop,
            });
        }
    }
    let extent = |segment: &Segment| envelope_of([segment.line.start, segment.line.end]);
    let tree = Tree::new(segments.iter().map(extent));
    !segments.iter().enumerate().any(|(index, one)| {
        tree.any(&extent(one), |later| later > index && clash(one, &segments[later], later == index + 1))
    })
}

fn clash(one: &Segment, other: &Segment, is_next: bool) -> bool {
    let place = match line_intersection(one.line, other.line) {
        None => return false,
        Some(LineIntersection::SinglePoint { intersection, .. }) => intersection,
        Some(LineIntersection::Collinear { intersection }) if intersection.start == intersection.end => {
            intersection.start
        }
        Some(LineIntersection::Collinear { .. }) => return true,
    };
    let ends_there = |own: &Segment| own.is_first && own.line.start == place || own.is_last && own.line.end == place;
    let at_ends = ends_there(one) && ends_there(other);
    !if one.path == other.path { is_next || at_ends } else { at_ends && !one.is_of_loop && !other.is_of_loop }
}
