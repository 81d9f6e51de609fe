//! What a geometry must be like to be worked on.

use std::borrow::Cow;

use geoferry_data::Result;
use geoferry_geometry::{GeometryType, Kind, has_curves, linearise};

use super::sequences;
use super::sequences::flat_point;

/// Products of differences must not overflow, and the overlay panics beyond 2^500.
pub(crate) const LARGEST_ORDINATE: f64 = 1e100;

/// Why a feature is rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flaw {
    pub code: &'static str,
    pub message: &'static str,
}

impl Flaw {
    pub const NO_GEOMETRY: Self = Self::of_type("it has no geometry, or an empty one");
    pub const NOT_FINITE: Self = Self::of_vertices("a coordinate is not a number, or is beyond 1e100");
    const OPEN_RING: Self = Self::of_vertices("a ring does not end where it starts");

    pub const fn of_type(message: &'static str) -> Self {
        Self { code: "INVALID_GEOMETRY_TYPE", message }
    }

    pub const fn of_vertices(message: &'static str) -> Self {
        Self { code: "INVALID_GEOMETRY_VERTICES", message }
    }
}

/// The geometry with any arcs as short lines. It is borrowed if it has no curve.
#[inline(always)]
pub(crate) fn straightened(wkb: &[u8]) -> Result<Cow<'_, [u8]>> {
    let kind = GeometryType::of(wkb)?.kind;
    if !(kind.is_curve() || kind == Kind::GeometryCollection && has_curves(wkb)?) {
        return Ok(wkb.into());
    }
    let mut straight = Vec::new();
    linearise(wkb, &mut straight)?;
    Ok(straight.into())
}

/// What keeps a geometry without curves from being compared or overlaid.
#[inline]
pub(crate) fn flaw_of(wkb: &[u8]) -> Option<Flaw> {
    match flat_point(wkb) {
        Some(place) if is_finite(place) => None,
        _ => flaw_of_any(wkb),
    }
}

#[inline]
fn is_finite([x, y]: [f64; 2]) -> bool {
    x.abs() <= LARGEST_ORDINATE && y.abs() <= LARGEST_ORDINATE
}

fn flaw_of_any(wkb: &[u8]) -> Option<Flaw> {
    let mut flaw = Some(Flaw::NO_GEOMETRY);
    for sequence in sequences(wkb) {
        if !sequence.vertices.xy().all(is_finite) {
            return Some(Flaw::NOT_FINITE);
        }
        if sequence.role.is_ring() && sequence.vertices.xy().next() != sequence.vertices.xy().next_back() {
            return Some(Flaw::OPEN_RING);
        }
        flaw = None;
    }
    flaw
}
