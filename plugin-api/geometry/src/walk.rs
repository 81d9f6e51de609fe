//! Visiting every part of a geometry.

use std::ops::Range;

use crate::{Coordinates, Cursor, Dimensions, GeometryType, Kind, WkbError, cursor::HEADER_SIZE, kind::Layout};

/// What a walk meets. Parts are given by position, so that a visitor may change the bytes.
pub(crate) enum Part {
    /// A header that starts at this byte.
    Header(usize),
    /// The vertices of a point, line or ring.
    Vertices(Range<usize>),
}

/// Checks that `wkb` is canonical, and shows `visit` each part with the type of the geometry that it belongs to.
#[inline]
pub(crate) fn walk<B: AsRef<[u8]>>(
    mut wkb: B,
    mut visit: impl FnMut(&mut B, GeometryType, Part),
) -> Result<(), WkbError> {
    if let Some((kind, vertices)) = as_one_flat_path(wkb.as_ref()) {
        let geometry_type = GeometryType::new(kind, Dimensions::XY);
        visit(&mut wkb, geometry_type, Part::Header(0));
        visit(&mut wkb, geometry_type, Part::Vertices(vertices));
        return Ok(());
    }
    let geometry_type = Cursor::new(wkb.as_ref()).header()?;
    let end = walk_geometry(&mut wkb, 0, geometry_type, 0, &mut visit)?;
    Cursor::resume(wkb.as_ref(), end).finish()
}

/// Most geometries are a 2D point, line or polygon without holes, which a few comparisons show to be whole.
#[inline(always)]
fn as_one_flat_path(wkb: &[u8]) -> Option<(Kind, Range<usize>)> {
    let (kind, count, vertices) = match wkb {
        [1, 1, 0, 0, 0, vertices @ ..] => (Kind::Point, 1, vertices),
        [1, 2, 0, 0, 0, a, b, c, d, vertices @ ..] => {
            (Kind::LineString, u32::from_le_bytes([*a, *b, *c, *d]), vertices)
        }
        [1, 3, 0, 0, 0, 1, 0, 0, 0, a, b, c, d, vertices @ ..] => {
            (Kind::Polygon, u32::from_le_bytes([*a, *b, *c, *d]), vertices)
        }
        _ => return None,
    };
    (vertices.len() as u64 == 16 * u64::from(count)).then_some((kind, wkb.len() - vertices.len()..wkb.len()))
}

/// Walks the geometry whose header is at `start`, and returns where it ends.
#[inline(always)]
fn walk_geometry<B: AsRef<[u8]>>(
    wkb: &mut B,
    start: usize,
    geometry_type: GeometryType,
    depth: usize,
    visit: &mut impl FnMut(&mut B, GeometryType, Part),
) -> Result<usize, WkbError> {
    visit(wkb, geometry_type, Part::Header(start));
    let mut position = start + HEADER_SIZE;
    let layout = geometry_type.kind.layout();
    let sequences = match layout {
        Layout::Vertex | Layout::Sequence => 1,
        Layout::Rings => {
            let mut cursor = Cursor::resume(wkb.as_ref(), position);
            let rings = cursor.count()?;
            position = cursor.position();
            rings
        }
        Layout::Members => return walk_members(wkb, position, geometry_type, depth, visit),
    };
    for _ in 0..sequences {
        let mut cursor = Cursor::resume(wkb.as_ref(), position);
        let vertices = match layout {
            Layout::Vertex => cursor.point(geometry_type.dimensions)?,
            _ => cursor.line(geometry_type)?,
        };
        position = cursor.position();
        let range = position - vertices.bytes().len()..position;
        visit(wkb, geometry_type, Part::Vertices(range));
    }
    Ok(position)
}

/// The recursive half of [`walk_geometry`], kept apart so that the other half can be inlined.
fn walk_members<B: AsRef<[u8]>>(
    wkb: &mut B,
    body: usize,
    parent: GeometryType,
    depth: usize,
    visit: &mut impl FnMut(&mut B, GeometryType, Part),
) -> Result<usize, WkbError> {
    let mut cursor = Cursor::resume(wkb.as_ref(), body);
    let members = cursor.count()?;
    let mut position = cursor.position();
    for _ in 0..members {
        let member = Cursor::resume(wkb.as_ref(), position).member(parent, depth)?;
        position = walk_geometry(wkb, position, member, depth + 1, visit)?;
    }
    Ok(position)
}

#[inline]
fn has_content(geometry_type: GeometryType, vertices: &[u8]) -> bool {
    match geometry_type.kind {
        Kind::Point => !Coordinates::whole(vertices, geometry_type.dimensions).get(0).is_empty(),
        _ => !vertices.is_empty(),
    }
}

/// Calls `visit` for each point, line and ring in order, except empty ones.
#[inline]
pub fn for_each_sequence<'a>(wkb: &'a [u8], mut visit: impl FnMut(Coordinates<'a>)) -> Result<(), WkbError> {
    walk(wkb, |_, geometry_type, part| {
        if let Part::Vertices(range) = part
            && has_content(geometry_type, &wkb[range.clone()])
        {
            visit(Coordinates::whole(&wkb[range], geometry_type.dimensions));
        }
    })
}

/// Like [`for_each_sequence`], but lends the vertices, as interleaved little-endian doubles, to be changed in place.
#[inline]
pub fn for_each_sequence_mut(wkb: &mut [u8], mut visit: impl FnMut(Dimensions, &mut [u8])) -> Result<(), WkbError> {
    walk(wkb, |wkb, geometry_type, part| {
        if let Part::Vertices(range) = part
            && has_content(geometry_type, &wkb[range.clone()])
        {
            visit(geometry_type.dimensions, &mut wkb[range]);
        }
    })
}

/// Whether the geometry has no vertex at any level.
pub fn is_empty(wkb: &[u8]) -> Result<bool, WkbError> {
    let mut empty = true;
    for_each_sequence(wkb, |_| empty = false)?;
    Ok(empty)
}

/// Whether the geometry, or any inside it, is of a [curve kind](Kind::is_curve).
#[inline]
pub fn has_curves(wkb: &[u8]) -> Result<bool, WkbError> {
    let mut found = false;
    walk(wkb, |_, geometry_type, _| found |= geometry_type.kind.is_curve())?;
    Ok(found)
}
