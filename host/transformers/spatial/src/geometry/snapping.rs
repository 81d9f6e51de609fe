//! Brings together what lies within a tolerance.

use geo::{Coord, Line};
use geoferry_geometry::{Coordinate, Envelope};

use super::parts::between;
use super::{Path, Tree, envelope_of, nearest_on, same_place};

/// Places, of which each goes to the earliest within the tolerance that does not move itself.
pub(crate) struct Anchors {
    places: Vec<Coord>,
    /// For each place, the number of the one that it goes to.
    anchors: Vec<usize>,
    tree: Tree,
    tolerance: f64,
}

fn widened(Envelope { min_x, min_y, max_x, max_y }: Envelope, by: f64) -> Envelope {
    Envelope::new(min_x - by, min_y - by, max_x + by, max_y + by)
}

fn distance(one: Coord, other: Coord) -> f64 {
    (one.x - other.x).hypot(one.y - other.y)
}

impl Anchors {
    pub fn new(places: Vec<Coord>, tolerance: f64) -> Self {
        let (tree, mut anchors) = (Tree::new(places.iter().map(|at| envelope_of([*at]))), Vec::new());
        for (number, at) in places.iter().enumerate() {
            let mut anchor = number;
            tree.for_each(&widened(envelope_of([*at]), tolerance), |other| {
                if other < anchor && anchors[other] == other && distance(places[other], *at) <= tolerance {
                    anchor = other;
                }
            });
            anchors.push(anchor);
        }
        Self { places, anchors, tree, tolerance }
    }

    /// Where each place goes, in their order.
    pub fn targets(&self) -> impl Iterator<Item = Coord> {
        self.anchors.iter().map(|anchor| self.places[*anchor])
    }

    /// The path, whose vertices are anchors, bent through every other anchor that one of its edges passes within the
    /// tolerance.
    pub fn threaded(&self, path: &[Coordinate]) -> Path {
        let mut threaded = Vec::from_iter(path.first().copied());
        for &[start, end] in path.array_windows() {
            let (edge, mut passed) = (Line::new((start.x, start.y), (end.x, end.y)), Vec::new());
            self.tree.for_each(&widened(envelope_of([edge.start, edge.end]), self.tolerance), |number| {
                let (share, nearest) = nearest_on(edge, self.places[number]);
                let is_beside = 0.0 < share && share < 1.0 && distance(nearest, self.places[number]) <= self.tolerance;
                passed.extend((is_beside && self.anchors[number] == number).then_some((share, number)));
            });
            passed.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
            threaded.extend(passed.into_iter().map(|(share, number)| between(start, end, share, self.places[number])));
            threaded.push(end);
        }
        threaded.dedup_by(|one, other| same_place(one, other));
        threaded
    }
}
