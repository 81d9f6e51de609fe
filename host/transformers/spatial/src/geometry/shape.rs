//! A geometry to be tested. A large one gets an index of its edges once it has been tested a few times.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use geo::{Coord, Geometry, PreparedGeometry};
use geoferry_geometry::{Coordinates, Dimensions, Envelope};

use super::sequences::flat_point;
use super::{Role, Sequence, Tree, envelope_of, geometry_of, sequences};

/// Less WKB than this is read through faster than an index is searched.
const LARGE_BYTES: usize = 1024;
const SCANS_BEFORE_INDEXING: u32 = 4;
const EDGES_IN_A_STRETCH: usize = 8;

/// WKB without curves or a [flaw](super::flaw_of).
#[derive(Clone, Copy)]
pub(crate) struct Shape<'a> {
    pub wkb: &'a [u8],
    pub envelope: Envelope,
    prepared: Option<&'a Prepared>,
}

/// What has been worked out for one geometry. It changes no answer.
#[derive(Default)]
pub(crate) struct Prepared {
    scans: AtomicU32,
    edges: OnceLock<Edges>,
    graph: OnceLock<Box<Mutex<Graph>>>,
}

type Graph = PreparedGeometry<'static, Geometry>;

struct Edges {
    tree: Tree,
    stretches: Vec<Stretch>,
}

struct Stretch {
    offset: u32,
    polygon: u32,
    bytes: u16,
    dimensions: Dimensions,
    role: Role,
    is_start: bool,
}

impl Prepared {
    pub fn is_of_use_for(wkb: &[u8]) -> bool {
        wkb.len() >= LARGE_BYTES
    }
}

impl<'a> Shape<'a> {
    #[inline]
    pub fn new(wkb: &'a [u8], prepared: &'a Prepared) -> Self {
        Self::with_envelope(wkb, Self::envelope_of(wkb), Some(prepared))
    }

    #[inline]
    pub fn with_envelope(wkb: &'a [u8], envelope: Envelope, prepared: Option<&'a Prepared>) -> Self {
        Self { wkb, envelope, prepared: prepared.filter(|_| Prepared::is_of_use_for(wkb)) }
    }

    #[inline]
    pub fn envelope_of(wkb: &[u8]) -> Envelope {
        if let Some([x, y]) = flat_point(wkb) {
            return Envelope::new(x, y, x, y);
        }
        sequences(wkb).fold(Envelope::EMPTY, |all, sequence| all.union(&envelope_of(sequence.vertices.xy())))
    }

    /// Where it is, if it is all in one place.
    #[inline]
    pub fn as_point(&self) -> Option<Coord> {
        let Envelope { min_x, min_y, max_x, max_y } = self.envelope;
        (min_x == max_x && min_y == max_y).then_some(Coord { x: min_x, y: min_y })
    }

    /// Whether `test` holds for one of some stretches, which include all that meet the window.
    #[inline]
    pub fn any_in(&self, window: &Envelope, mut test: impl FnMut(Sequence<'a>) -> bool) -> bool {
        match self.edges() {
            Some(edges) => edges.tree.any(window, |stretch| test(edges.stretches[stretch].read(self.wkb))),
            None => sequences(self.wkb).any(test),
        }
    }

    /// As [`Tree::approach`], for stretches.
    pub fn approach(&self, from: &Envelope, reach: f64, mut visit: impl FnMut(Sequence<'a>) -> f64) {
        match self.edges() {
            Some(edges) => edges.tree.approach(from, reach, |stretch| visit(edges.stretches[stretch].read(self.wkb))),
            None => sequences(self.wkb).for_each(|sequence| _ = visit(sequence)),
        }
    }

    /// The geometry with its topology worked out.
    pub fn graph(&self) -> Graph {
        let build = || Graph::from(geometry_of(self.wkb));
        let Some(prepared) = self.prepared else { return build() };
        // A graph cannot be shared between threads, but its copies share what is costly.
        prepared.graph.get_or_init(|| Box::new(build().into())).lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    #[inline]
    fn edges(&self) -> Option<&'a Edges> {
        let prepared = self.prepared?;
        prepared.edges.get().or_else(|| {
            let is_due = prepared.scans.fetch_add(1, Ordering::Relaxed) >= SCANS_BEFORE_INDEXING;
            is_due.then(|| prepared.edges.get_or_init(|| Edges::of(self.wkb)))
        })
    }
}

impl Edges {
    fn of(wkb: &[u8]) -> Self {
        let mut stretches = Vec::new();
        for Sequence { vertices, role, polygon, offset, .. } in sequences(wkb) {
            let (dimensions, size) = (vertices.dimensions(), vertices.dimensions().vertex_size());
            for first in (0..(vertices.len() - 1).max(1)).step_by(EDGES_IN_A_STRETCH) {
                let bytes = ((vertices.len() - first).min(EDGES_IN_A_STRETCH + 1) * size) as u16;
                let offset = (offset + first * size) as u32;
                stretches.push(Stretch { offset, polygon, bytes, dimensions, role, is_start: first == 0 });
            }
        }
        Self {
            tree: Tree::new(stretches.iter().map(|stretch| envelope_of(stretch.read(wkb).vertices.xy()))),
            stretches,
        }
    }
}

impl Stretch {
    #[inline]
    fn read<'a>(&self, wkb: &'a [u8]) -> Sequence<'a> {
        let offset = self.offset as usize;
        let vertices = Coordinates::new(&wkb[offset..offset + usize::from(self.bytes)], self.dimensions);
        Sequence { vertices, role: self.role, polygon: self.polygon, offset, is_start: self.is_start }
    }
}
