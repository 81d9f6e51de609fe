//! Changes to a geometry that keep its structure, and its members as they lie in the WKB.

use geoferry_geometry::{
    Coordinate, Coordinates, Cursor, Kind, WkbError, WkbWriter, for_each_sequence, for_each_sequence_mut,
};

use super::Path;

/// Every vertex in order. A ring's first comes again at its end.
pub(crate) fn vertices_of(wkb: &[u8]) -> Result<Path, WkbError> {
    let mut vertices = Vec::new();
    for_each_sequence(wkb, |sequence| vertices.extend(sequence.iter()))?;
    Ok(vertices)
}

pub(crate) fn same_place(one: &Coordinate, other: &Coordinate) -> bool {
    (one.x, one.y) == (other.x, other.y)
}

/// In the same place, and at the same height if they have one.
pub(crate) fn same_position(one: &Coordinate, other: &Coordinate) -> bool {
    same_place(one, other) && (one.z == other.z || one.z.is_nan() && other.z.is_nan())
}

pub(crate) fn is_ring(path: &[Coordinate]) -> bool {
    matches!(path, [first, _, _, .., last] if same_place(first, last))
}

/// With 0 for each height and measure that a vertex lacks.
pub(crate) fn with_zeros(mut path: Path) -> Path {
    path.iter_mut().flat_map(|at| [&mut at.z, &mut at.m]).filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
    path
}

/// To so many decimal places, halves away from zero.
pub(crate) fn rounded(value: f64, decimals: i8) -> f64 {
    let scale = 10_f64.powi(i32::from(decimals).abs());
    match decimals {
        ..0 => (value / scale).round() * scale + 0.0,
        // A double has no digits beyond these to round.
        _ if (value * scale).abs() >= 1e15 => value,
        _ => (value * scale).round() / scale + 0.0,
    }
}

/// Appends the geometry with each vertex where `to` puts it.
pub(crate) fn moved(
    wkb: &[u8],
    out: &mut Vec<u8>,
    mut to: impl FnMut(Coordinate) -> Coordinate,
) -> Result<(), WkbError> {
    let start = out.len();
    out.extend_from_slice(wkb);
    for_each_sequence_mut(&mut out[start..], |dimensions, bytes| {
        for vertex in bytes.chunks_exact_mut(dimensions.vertex_size()) {
            let Coordinate { x, y, z, .. } = to(Coordinates::new(vertex, dimensions).get(0));
            let ordinates = vertex.as_chunks_mut().0.iter_mut().zip([x, y, z]);
            ordinates.take(2 + usize::from(dimensions.z)).for_each(|(bytes, value)| *bytes = value.to_le_bytes());
        }
    })
}

/// Appends the geometry with what `thin` leaves of each straight line and ring. One that would collapse stays as it is.
pub(crate) fn thinned(
    wkb: &[u8],
    out: &mut Vec<u8>,
    mut thin: impl FnMut(&[Coordinate]) -> Path,
) -> Result<(), WkbError> {
    let (mut cursor, mut writer) = (Cursor::new(wkb), WkbWriter::new(out));
    // Members have headers of their own, so nesting need not be followed.
    while !cursor.is_finished() {
        let header = cursor.header()?;
        writer.header(header);
        let paths = match header.kind {
            Kind::Point => {
                writer.raw(cursor.point(header.dimensions)?.bytes());
                0
            }
            Kind::LineString | Kind::CircularString => 1,
            kind => {
                let count = cursor.count()?;
                writer.count(count);
                if matches!(kind, Kind::Polygon | Kind::Triangle) { count } else { 0 }
            }
        };
        for _ in 0..paths {
            let whole = Vec::from_iter(cursor.sequence(header.dimensions)?.iter());
            let fewest = if is_ring(&whole) { 4 } else { 2 };
            let thinner = (header.kind != Kind::CircularString && whole.len() > fewest).then(|| thin(&whole));
            let path = thinner.filter(|path| path.len() >= fewest).unwrap_or(whole);
            writer.count(path.len());
            path.iter().for_each(|vertex| writer.coordinate(*vertex, header.dimensions));
        }
    }
    Ok(())
}

/// Whether it is several geometries. A surface made of patches is one.
pub(crate) fn is_aggregate(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, MultiPoint | MultiLineString | MultiPolygon | MultiCurve | MultiSurface | GeometryCollection)
}

/// Appends the geometries that are left once those of the kinds that `opens` are taken apart, down to so many levels.
pub(crate) fn members_of<'a>(
    wkb: &'a [u8],
    levels: usize,
    opens: &impl Fn(Kind) -> bool,
    found: &mut Vec<&'a [u8]>,
) -> Result<(), WkbError> {
    let mut cursor = Cursor::new(wkb);
    if levels == 0 || !opens(cursor.header()?.kind) {
        found.push(wkb);
        return Ok(());
    }
    for _ in 0..cursor.count()? {
        let start = cursor.position();
        skip(&mut cursor)?;
        members_of(&wkb[start..cursor.position()], levels - 1, opens, found)?;
    }
    Ok(())
}

/// The geometries at any depth that are no aggregates.
pub(crate) fn leaves_of(wkb: &[u8]) -> Result<Vec<&[u8]>, WkbError> {
    let mut leaves = Vec::new();
    members_of(wkb, usize::MAX, &is_aggregate, &mut leaves)?;
    Ok(leaves)
}

fn skip(cursor: &mut Cursor<'_>) -> Result<(), WkbError> {
    let header = cursor.header()?;
    match header.kind {
        Kind::Point => cursor.point(header.dimensions).map(drop),
        Kind::LineString | Kind::CircularString => cursor.sequence(header.dimensions).map(drop),
        Kind::Polygon | Kind::Triangle => {
            (0..cursor.count()?).try_for_each(|_| cursor.sequence(header.dimensions).map(drop))
        }
        _ => (0..cursor.count()?).try_for_each(|_| skip(cursor)),
    }
}
