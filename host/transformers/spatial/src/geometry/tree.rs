//! A packed R-tree. geo-index builds it; its own searches allocate, and cannot stop early.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use geo::Coord;
use geo_index::rtree::sort::HilbertSort;
use geo_index::rtree::{RTree, RTreeBuilder, RTreeIndex};
use geoferry_geometry::Envelope;

const NODE_SIZE: usize = 8;

pub(crate) struct Tree(RTree<f64>);

/// The entries of a node, as their level and the position of the first.
type Node = (usize, usize);

impl Tree {
    /// Items are known by their position among the envelopes.
    pub fn new(envelopes: impl ExactSizeIterator<Item = Envelope>) -> Self {
        let mut builder = RTreeBuilder::new_with_node_size(envelopes.len() as u32, NODE_SIZE as u16);
        for Envelope { min_x, min_y, max_x, max_y } in envelopes {
            builder.add(min_x, min_y, max_x, max_y);
        }
        Self(builder.finish::<HilbertSort>())
    }

    /// Whether `test` holds for an item whose envelope meets the window. Items come in no particular order.
    #[inline]
    pub fn any(&self, window: &Envelope, mut test: impl FnMut(usize) -> bool) -> bool {
        self.root().is_some_and(|root| self.any_below(root, window, &mut test))
    }

    #[inline]
    pub fn for_each(&self, window: &Envelope, mut visit: impl FnMut(usize)) {
        self.any(window, |item| {
            visit(item);
            false
        });
    }

    /// Each window's position with each item whose envelope it meets, in no order. Taking all windows down the tree
    /// together needs few branches, and reads each node once.
    pub fn pairs(&self, windows: &[Envelope]) -> Vec<(u32, u32)> {
        let (mut pairs, mut levels) =
            (Vec::new(), vec![(vec![0; windows.len()], vec![0; windows.len()]); self.0.num_levels()]);
        if let Some(root) = self.root() {
            self.pairs_below(root, windows, &Vec::from_iter(0..windows.len() as u32), &mut levels, &mut pairs);
        }
        pairs
    }

    fn pairs_below(
        &self,
        node: Node,
        windows: &[Envelope],
        near: &[u32],
        levels: &mut [(Vec<u32>, Vec<u8>)],
        pairs: &mut Vec<(u32, u32)>,
    ) {
        if let [only] = *near {
            self.any_below(node, &windows[only as usize], &mut |item| {
                pairs.push((only, item as u32));
                false
            });
            return;
        }
        let Some(((meeting, hits), lower)) = levels.split_first_mut() else { return };
        let hits = &mut hits[..near.len()];
        let mut hit = dispatch!(Level::new(), simd => find_hits(simd, self.boxes(node), windows, near, hits));
        while hit != 0 {
            let (at, mut count) = (hit.trailing_zeros() as usize, 0);
            hit &= hit - 1;
            for (&position, own) in near.iter().zip(&*hits) {
                meeting[count] = position;
                count += usize::from(own >> at & 1);
            }
            let index = self.0.indices().get(node.1 + at);
            match node.0 {
                0 => pairs.extend(meeting[..count].iter().map(|position| (*position, index as u32))),
                level => self.pairs_below((level - 1, index / 4), windows, &meeting[..count], lower, pairs),
            }
        }
    }

    /// Visits at least the items within `reach` of `from`, near ones first. `visit` returns the reach from then on.
    pub fn approach(&self, from: &Envelope, mut reach: f64, mut visit: impl FnMut(usize) -> f64) {
        if let Some(root) = self.root() {
            self.approach_below(root, from, &mut reach, &mut visit);
        }
    }

    fn root(&self) -> Option<Node> {
        (self.0.num_items() > 0).then(|| (self.0.num_levels() - 1, self.0.num_nodes() - 1))
    }

    #[inline]
    fn boxes(&self, (level, first): Node) -> &[[f64; 4]] {
        &self.0.boxes().as_chunks().0[first..(first + NODE_SIZE).min(self.0.level_bounds()[level] / 4)]
    }

    fn any_below(&self, node: Node, window: &Envelope, test: &mut impl FnMut(usize) -> bool) -> bool {
        // Without branches, as which boxes are hit cannot be predicted.
        let mut hits = 0_u32;
        for (at, &[min_x, min_y, max_x, max_y]) in self.boxes(node).iter().enumerate() {
            let meets_in_x = (min_x <= window.max_x) & (max_x >= window.min_x);
            hits |= u32::from(meets_in_x & (min_y <= window.max_y) & (max_y >= window.min_y)) << at;
        }
        while hits != 0 {
            let index = self.0.indices().get(node.1 + hits.trailing_zeros() as usize);
            if if node.0 == 0 { test(index) } else { self.any_below((node.0 - 1, index / 4), window, test) } {
                return true;
            }
            hits &= hits - 1;
        }
        false
    }

    fn approach_below(&self, node: Node, from: &Envelope, reach: &mut f64, visit: &mut impl FnMut(usize) -> f64) {
        let (boxes, mut entries) = (self.boxes(node), [(0.0, 0); NODE_SIZE]);
        for (at, &[min_x, min_y, max_x, max_y]) in boxes.iter().enumerate() {
            let dx = (min_x - from.max_x).max(from.min_x - max_x).max(0.0);
            let dy = (min_y - from.max_y).max(from.min_y - max_y).max(0.0);
            entries[at] = ((dx * dx + dy * dy).sqrt(), at);
        }
        let entries = &mut entries[..boxes.len()];
        entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for &mut (distance, at) in entries {
            if distance > *reach {
                return;
            }
            let index = self.0.indices().get(node.1 + at);
            match node.0 {
                0 => *reach = visit(index),
                level => self.approach_below((level - 1, index / 4), from, reach, visit),
            }
        }
    }
}

/// Gives each near window a bit for each box that it meets, and returns the bits of them all.
#[inline(always)]
fn find_hits<S: Simd>(simd: S, boxes: &[[f64; 4]], windows: &[Envelope], near: &[u32], hits: &mut [u8]) -> u8 {
    let mut edges = [[f64::NAN; NODE_SIZE]; 4];
    for (at, own) in boxes.iter().enumerate() {
        edges.iter_mut().zip(own).for_each(|(edges, edge)| edges[at] = *edge);
    }
    let (min_x, min_y) = (f64x8::load_array(simd, edges[0]), f64x8::load_array(simd, edges[1]));
    let (max_x, max_y) = (f64x8::load_array(simd, edges[2]), f64x8::load_array(simd, edges[3]));
    let mut all = 0;
    for (position, hit) in near.iter().zip(hits) {
        let window = &windows[*position as usize];
        let meets_in_x = min_x.simd_le(window.max_x) & max_x.simd_ge(window.min_x);
        *hit = (meets_in_x & min_y.simd_le(window.max_y) & max_y.simd_ge(window.min_y)).to_bitmask() as u8;
        all |= *hit;
    }
    all
}

#[inline]
pub(crate) fn envelope_of(places: impl IntoIterator<Item = impl Into<Coord>>) -> Envelope {
    let mut envelope = Envelope::EMPTY;
    places.into_iter().map(Into::into).for_each(|place| envelope.expand(place.x, place.y));
    envelope
}
