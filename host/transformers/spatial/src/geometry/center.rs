//! The places that stand for a whole geometry.

use geo::{Centroid, InteriorPoint};
use geoferry_data::Result;
use geoferry_geometry::{Coordinate, envelope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Role, flaw_of, geometry_of, sequences, straightened, vertices_of};

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Center {
    #[default]
    Box,
    Gravity,
    Inside,
}

impl Center {
    /// `None` if the geometry has no such place. Z is NaN unless it has heights.
    pub fn of(self, wkb: &[u8]) -> Result<Option<Coordinate>> {
        let straight = straightened(wkb)?;
        let (Some(extent), None) = (envelope(wkb)?, flaw_of(&straight)) else { return Ok(None) };
        let place = match self {
            Self::Box => Some((extent.min_x.midpoint(extent.max_x), extent.min_y.midpoint(extent.max_y)).into()),
            Self::Gravity => geometry_of(&straight).centroid(),
            Self::Inside if sequences(&straight).all(|own| own.role.is_ring()) => {
                geometry_of(&straight).interior_point()
            }
            Self::Inside => None,
        };
        let z = match height_range(wkb)? {
            Some((low, high)) if self == Self::Gravity && low < high => mean_height(&straight),
            range => range.map_or(f64::NAN, |(low, high)| low.midpoint(high)),
        };
        Ok(place.map(|place: geo::Point| Coordinate { z, ..Coordinate::xy(place.x(), place.y()) }))
    }
}

/// The least and the greatest Z, if it has any.
pub(crate) fn height_range(wkb: &[u8]) -> Result<Option<(f64, f64)>> {
    if !geoferry_geometry::GeometryType::of(wkb)?.dimensions.z {
        return Ok(None);
    }
    let heights = vertices_of(wkb)?.into_iter().map(|vertex| (vertex.z, vertex.z)).filter(|(z, _)| !z.is_nan());
    Ok(heights.reduce(|(low, high), (z, _)| (low.min(z), high.max(z))))
}

/// Weighted as the centroid is: by area if there is any, else by length, else by number.
fn mean_height(wkb: &[u8]) -> f64 {
    let mut sums = [(0.0, 0.0); 3];
    let mut add = |dimension: usize, weight: f64, z: f64| {
        sums[dimension] = (sums[dimension].0 + weight, sums[dimension].1 + weight * z);
    };
    for sequence in sequences(wkb) {
        let first = sequence.vertices.get(0);
        let sign = sequence.vertices.signed_area().signum() * if sequence.role == Role::Hole { -1.0 } else { 1.0 };
        add(0, 1.0, first.z);
        for (a, b) in sequence.vertices.iter().zip(sequence.vertices.iter().skip(1)) {
            add(1, (b.x - a.x).hypot(b.y - a.y), a.z.midpoint(b.z));
            if sequence.role.is_ring() {
                let twice_area = (a.x - first.x) * (b.y - first.y) - (b.x - first.x) * (a.y - first.y);
                add(2, sign * twice_area, (first.z + a.z + b.z) / 3.0);
            }
        }
    }
    sums.iter().rev().find(|(weight, _)| *weight > 0.0).map_or(f64::NAN, |(weight, sum)| sum / weight)
}
