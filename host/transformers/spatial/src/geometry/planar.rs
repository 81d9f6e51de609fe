//! Heights from the plane that a polygon lies in.

use geoferry_data::Result;
use geoferry_geometry::{Coordinate, Dimensions, GeometryType, write_point};

use super::{Role, Shape, closest, leaves_of, moved, sequences, vertices_of};

/// The piece that was cut from `whole`, with each new vertex in the plane of its polygon. Only areas with Z change.
pub(crate) fn in_planes_of(whole: &[u8], piece: Vec<u8>) -> Result<Vec<u8>> {
    let found = GeometryType::of(whole)?;
    if !found.dimensions.z || found.kind.dimension() != Some(2) {
        return Ok(piece);
    }
    let key = |at: &Coordinate| [at.x, at.y].map(f64::to_bits);
    let old = std::collections::HashSet::<_>::from_iter(vertices_of(whole)?.iter().map(key));
    fn shape(wkb: &[u8]) -> Shape<'_> {
        Shape::with_envelope(wkb, Shape::envelope_of(wkb), None)
    }
    let polygons = Vec::from_iter(leaves_of(whole)?.into_iter().map(shape));
    let mut lifted = Vec::new();
    moved(&piece, &mut lifted, |vertex| {
        if old.contains(&key(&vertex)) {
            return vertex;
        }
        let mut point = Vec::new();
        write_point(&mut point, vertex, Dimensions::XY);
        let distance = |own: &Shape<'_>| closest(&shape(&point), own, true, f64::INFINITY).map(|found| found.distance);
        let nearest = polygons.iter().filter_map(|own| Some((distance(own)?, own))).min_by(|a, b| a.0.total_cmp(&b.0));
        Coordinate { z: nearest.and_then(|(_, own)| height_at(own.wkb, vertex)).unwrap_or(vertex.z), ..vertex }
    })?;
    Ok(lifted)
}

/// The plane has Newell's normal, and goes through the mean of the shell's vertices.
fn height_at(polygon: &[u8], at: Coordinate) -> Option<f64> {
    let shell = sequences(polygon).find(|sequence| sequence.role == Role::Shell)?.vertices;
    let from_here = || shell.iter().map(|vertex| [vertex.x - at.x, vertex.y - at.y, vertex.z]);
    let (mut normal, mut sum) = ([0.0; 3], [0.0; 3]);
    for (a, b) in from_here().zip(from_here().skip(1)) {
        for axis in 0..3 {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            normal[axis] += (a[next] - b[next]) * (a[last] + b[last]);
            sum[axis] += a[axis];
        }
    }
    let height = (sum[2] + (normal[0] * sum[0] + normal[1] * sum[1]) / normal[2]) / (shell.len() - 1) as f64;
    height.is_finite().then_some(height)
}
