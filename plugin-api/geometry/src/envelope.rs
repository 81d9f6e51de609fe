//! Bounding rectangles.

use crate::{
    Coordinates, Kind, WkbError,
    arc::{Arc, arcs},
    walk::{Part, walk},
};

/// A rectangle that includes its edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Envelope {
    pub min_x: f64,
    pub min_y: f64,
    pub max_x: f64,
    pub max_y: f64,
}

impl Envelope {
    /// Holds nothing, and changes nothing in a union.
    pub const EMPTY: Self = Self::new(f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY);

    /// The rectangle with these edges.
    pub const fn new(min_x: f64, min_y: f64, max_x: f64, max_y: f64) -> Self {
        Self { min_x, min_y, max_x, max_y }
    }

    /// Whether it holds no place at all.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !(self.min_x <= self.max_x && self.min_y <= self.max_y)
    }

    /// Grows to hold a place. An ordinate that is NaN is ignored.
    #[inline]
    pub fn expand(&mut self, x: f64, y: f64) {
        *self = self.union(&Self::new(x, y, x, y));
    }

    /// The smallest rectangle that holds both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        // Unlike `f64::min`, these compile to one instruction, and still pass over a NaN in `other`.
        let lower = |own: f64, other: f64| if other < own { other } else { own };
        let upper = |own: f64, other: f64| if other > own { other } else { own };
        Self {
            min_x: lower(self.min_x, other.min_x),
            min_y: lower(self.min_y, other.min_y),
            max_x: upper(self.max_x, other.max_x),
            max_y: upper(self.max_y, other.max_y),
        }
    }

    /// Whether the two share a place, if only on an edge.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.min_x <= other.max_x
            && other.min_x <= self.max_x
            && self.min_y <= other.max_y
            && other.min_y <= self.max_y
            && !self.is_empty()
            && !other.is_empty()
    }
}

impl Default for Envelope {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// The extent of a geometry, with the bulge of its arcs, or `None` if it is empty. NaN ordinates are ignored.
#[inline(always)]
pub fn envelope(wkb: &[u8]) -> Result<Option<Envelope>, WkbError> {
    match wkb {
        [1, 1, 0, 0, 0, vertex @ ..] if vertex.len() == 16 => {
            Ok(Some(with_vertices::<2>(Envelope::EMPTY, vertex)).filter(|extent| !extent.is_empty()))
        }
        _ => envelope_of_any(wkb),
    }
}

#[inline]
fn envelope_of_any(wkb: &[u8]) -> Result<Option<Envelope>, WkbError> {
    let mut extent = Envelope::EMPTY;
    walk(
        wkb,
        #[inline(always)]
        |_, geometry_type, part| {
            let Part::Vertices(range) = part else { return };
            let bytes = &wkb[range];
            extent = match geometry_type.dimensions.count() {
                2 => with_vertices::<2>(extent, bytes),
                3 => with_vertices::<3>(extent, bytes),
                _ => with_vertices::<4>(extent, bytes),
            };
            if geometry_type.kind == Kind::CircularString {
                extent = with_bulges(extent, Coordinates::whole(bytes, geometry_type.dimensions));
            }
        },
    )?;
    Ok((!extent.is_empty()).then_some(extent))
}

/// A constant stride lets the compiler unroll the loop and handle x and y in one register.
#[inline]
fn with_vertices<const ORDINATES: usize>(mut extent: Envelope, bytes: &[u8]) -> Envelope {
    for vertex in bytes.as_chunks::<8>().0.as_chunks::<ORDINATES>().0 {
        extent.expand(f64::from_le_bytes(vertex[0]), f64::from_le_bytes(vertex[1]));
    }
    extent
}

#[cold]
fn with_bulges(mut extent: Envelope, vertices: Coordinates) -> Envelope {
    for arc in arcs(vertices).filter_map(Arc::through) {
        arc.extremes().for_each(|[x, y]| extent.expand(x, y));
    }
    extent
}
