//! Union, intersection and difference of areas.
//!
//! i_overlay works on integers. Here they have the 53 bits of a double, and a vertex that was there before comes back exactly.

use std::collections::HashMap;
use std::sync::OnceLock;

use geo::{Coord, Line};
use geoferry_geometry::{Coordinate, Dimensions, Envelope};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{IntOverlayOptions, Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;

use super::parts::{Path, between};
use super::{Parts, Role, Sequence, Shape, Tree, envelope_of, nearest_on, sequences};

/// Each polygon of the union, as WKB. Where only some areas have Z or M, the others get 0.
pub(crate) fn union(areas: &[&[u8]]) -> Vec<Vec<u8>> {
    let extent = areas.iter().fold(Envelope::EMPTY, |all, wkb| all.union(&Shape::envelope_of(wkb)));
    let overlaying = Overlaying::new(areas, &extent);
    let is_mixed =
        areas.iter().flat_map(|wkb| rings(wkb)).any(|ring| ring.vertices.dimensions() != overlaying.dimensions);
    let as_wkb = |mut rings: Vec<Path>| {
        let ordinates = rings.iter_mut().flatten().flat_map(|vertex| [&mut vertex.z, &mut vertex.m]);
        ordinates.filter(|ordinate| is_mixed && ordinate.is_nan()).for_each(|ordinate| *ordinate = 0.0);
        let mut wkb = Vec::new();
        Parts { polygons: vec![rings], ..Parts::without_any(overlaying.dimensions) }.write(false, &mut wkb);
        wkb
    };
    overlaying.result(&[], OverlayRule::Subject).into_iter().map(as_wkb).collect()
}

/// The polygons of the subject that are inside the clipper, and those that are outside.
pub(super) fn divide(subject: &Shape<'_>, clipper: &Shape<'_>) -> [Vec<Vec<Path>>; 2] {
    let rings = Vec::from_iter(rings(clipper.wkb).map(|ring| near(oriented(&ring), &subject.envelope)));
    let extent = rings.iter().flatten().fold(subject.envelope, |all, at| all.union(&envelope_of([[at.x, at.y]])));
    let subjects = [subject.wkb];
    let mut overlaying = Overlaying::new(&subjects, &extent);
    overlaying.clipping_places =
        rings.iter().flatten().map(|at| (overlaying.on_grid(at), Coord { x: at.x, y: at.y })).collect();
    [OverlayRule::Intersect, OverlayRule::Difference].map(|rule| overlaying.result(&rings, rule))
}

fn rings(wkb: &[u8]) -> impl Iterator<Item = Sequence<'_>> {
    sequences(wkb).filter(|sequence| sequence.role.is_ring())
}

/// Shells anticlockwise and holes clockwise, so that where areas overlap their windings add up.
fn oriented(ring: &Sequence<'_>) -> Path {
    let mut path = Vec::from_iter(ring.vertices.iter());
    if (ring.vertices.signed_area() < 0.0) == (ring.role == Role::Shell) {
        path.reverse();
    }
    path
}

/// The ring with short cuts where it stays on one side of the window, within which it encloses the same.
fn near(ring: Path, window: &Envelope) -> Path {
    let sides = |at: &Coordinate| {
        let beyond = [at.x < window.min_x, at.x > window.max_x, at.y < window.min_y, at.y > window.max_y];
        beyond.into_iter().fold(0, |bits, is_beyond| bits << 1 | u8::from(is_beyond))
    };
    let mut kept = Path::new();
    for vertex in ring {
        while let [.., before, last] = &kept[..]
            && sides(before) & sides(last) & sides(&vertex) != 0
        {
            kept.pop();
        }
        kept.push(vertex);
    }
    kept
}

struct Overlaying<'a> {
    subjects: &'a [&'a [u8]],
    dimensions: Dimensions,
    /// A power of two, so that scaling is exact.
    scale: f64,
    vertices: HashMap<[i64; 2], Coordinate>,
    clipping_places: HashMap<[i64; 2], Coord>,
    /// The subjects' edges, from which new vertices take their Z and M.
    edges: OnceLock<(Vec<[Coordinate; 2]>, Tree)>,
}

impl<'a> Overlaying<'a> {
    fn new(subjects: &'a [&'a [u8]], extent: &Envelope) -> Self {
        let largest =
            [extent.min_x, extent.min_y, extent.max_x, extent.max_y].map(f64::abs).into_iter().fold(1e-200, f64::max);
        let scale = 2_f64.powi(f64::MANTISSA_DIGITS as i32 - 1 - largest.log2().floor() as i32);
        let (vertices, clipping_places, edges) = Default::default();
        let mut overlaying = Self { subjects, dimensions: Dimensions::XY, scale, vertices, clipping_places, edges };
        for ring in subjects.iter().flat_map(|wkb| rings(wkb)) {
            overlaying.dimensions = overlaying.dimensions.union(ring.vertices.dimensions());
            for vertex in ring.vertices.iter() {
                overlaying.vertices.entry(overlaying.on_grid(&vertex)).or_insert(vertex);
            }
        }
        overlaying
    }

    fn on_grid(&self, vertex: &Coordinate) -> [i64; 2] {
        [vertex.x, vertex.y].map(|ordinate| (ordinate * self.scale).round() as i64)
    }

    fn result(&self, clipping_rings: &[Path], rule: OverlayRule) -> Vec<Vec<Path>> {
        let options = IntOverlayOptions {
            preserve_input_collinear: true,
            preserve_output_collinear: true,
            ..IntOverlayOptions::ogc()
        };
        let mut overlay = Overlay::<i64>::new_custom(self.vertices.len(), options, Default::default());
        let mut add = |ring: &Path, role| {
            overlay
                .add_path_iter(ring.iter().map(|vertex| self.on_grid(vertex)).map(|[x, y]| IntPoint::new(x, y)), role);
        };
        self.subjects.iter().flat_map(|wkb| rings(wkb)).for_each(|ring| add(&oriented(&ring), ShapeType::Subject));
        clipping_rings.iter().for_each(|ring| add(ring, ShapeType::Clip));
        let closed = |ring: &Vec<IntPoint<i64>>| {
            ring.iter().chain(ring.first()).map(|at| self.vertex_at([at.x, at.y])).collect()
        };
        overlay.overlay(rule, FillRule::NonZero).iter().map(|polygon| polygon.iter().map(closed).collect()).collect()
    }

    fn vertex_at(&self, on_grid: [i64; 2]) -> Coordinate {
        if let Some(vertex) = self.vertices.get(&on_grid) {
            return *vertex;
        }
        let at = self
            .clipping_places
            .get(&on_grid)
            .copied()
            .unwrap_or_else(|| on_grid.map(|own| own as f64 / self.scale).into());
        let mut nearest = (f64::INFINITY, Coordinate::xy(at.x, at.y));
        if self.dimensions != Dimensions::XY {
            let (edges, tree) = self.edges.get_or_init(|| self.indexed_edges());
            tree.approach(&envelope_of([at]), nearest.0, |number| {
                let [start, end] = edges[number];
                let (share, place) = nearest_on(Line::new([start.x, start.y], [end.x, end.y]), at);
                let distance = (place.x - at.x).hypot(place.y - at.y);
                nearest = if distance < nearest.0 { (distance, between(start, end, share, at)) } else { nearest };
                nearest.0
            });
        }
        nearest.1
    }

    fn indexed_edges(&self) -> (Vec<[Coordinate; 2]>, Tree) {
        let rings = self.subjects.iter().flat_map(|wkb| rings(wkb));
        let edges = Vec::from_iter(
            rings.flat_map(|ring| ring.vertices.iter().zip(ring.vertices.iter().skip(1)).map(<[_; 2]>::from)),
        );
        let tree = Tree::new(edges.iter().map(|edge| envelope_of(edge.map(|end| [end.x, end.y]))));
        (edges, tree)
    }
}
