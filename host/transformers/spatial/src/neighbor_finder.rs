use std::num::NonZeroUsize;
use std::sync::Arc;

use arrow_array::Float64Array;
use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Conflict, Merge, keep_rows, on_pool, with_array};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Closest, Prepared, Shape, closest, straightened};
use crate::relating::{self, Gift, Indexed, Matches, Relation, Tables};
use crate::units::warn_of_degrees;

const BASES: usize = 0;
const MATCHED: usize = 0;
const UNMATCHED_BASES: usize = 1;
const UNMATCHED_CANDIDATES: usize = 2;

type Measure = (&'static str, fn(&Closest) -> f64);

const MEASURES: [Measure; 8] = [
    ("_distance", |found| found.distance),
    ("_angle", |found| direction(found.on_second - found.on_first)),
    ("_candidate_angle", |found| direction(found.edge.delta())),
    ("_candidate_label_angle", |found| match direction(found.edge.delta()) {
        leftward if leftward > 90.0 && leftward < 270.0 => (leftward + 180.0) % 360.0,
        angle => angle,
    }),
    ("_closest_base_x", |found| found.on_first.x),
    ("_closest_base_y", |found| found.on_first.y),
    ("_closest_candidate_x", |found| found.on_second.x),
    ("_closest_candidate_y", |found| found.on_second.y),
];

fn direction(way: geo::Coord) -> f64 {
    way.y.atan2(way.x).to_degrees().rem_euclid(360.0)
}

/// Finds the candidates that are nearest to each base feature, in the plane.
///
/// A matched base gets `_distance`, `_angle` (in degrees, anticlockwise from east), `_closest_base_x` and `_y`,
/// `_closest_candidate_x` and `_y`, the `_candidate_angle` in which the candidate runs there, and that as a
/// `_candidate_label_angle` for text that reads from left to right.
///
/// Of candidates at the same distance the earlier wins. If `Base` has no link, each
/// candidate finds its neighbours among the others. The candidates are indexed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NeighborFinder {
    /// How far away a neighbour may be, in the unit of the coordinates.
    max_distance: Option<f64>,
    /// How many neighbours to find. All but the nearest show only in the list.
    #[serde(default = "one")]
    neighbors: NonZeroUsize,
    /// Measures to the outlines of areas, also from inside them.
    #[serde(default)]
    outlines_only: bool,
    /// Whether and how a base gets the attributes of its neighbours, each from the nearest that has it.
    merge: Option<Merge>,
    /// What those get before their names with `prefix`.
    #[serde(default)]
    prefix: String,
    /// Whose value wins where both have one: the base's `original`, or the neighbour's.
    #[serde(default)]
    conflict: Conflict,
    /// A list with an element for each neighbour, the nearest first, which has `_distance` and the rest too.
    list: Option<String>,
    /// The attributes of each element, if not all.
    #[serde(default)]
    list_attributes: Vec<AttributePath>,
    /// Only features that agree in these attributes are compared.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

fn one() -> NonZeroUsize {
    NonZeroUsize::MIN
}

/// What became of a table of bases.
struct Found {
    matched: Table,
    unmatched: Table,
    neighbours: Vec<usize>,
}

impl NeighborFinder {
    fn nearest(&self, candidates: &Indexed, base: &Shape<'_>, itself: Option<usize>) -> Vec<(usize, Closest)> {
        let (mut best, mut reach) = (Vec::<(usize, Closest)>::new(), self.max_distance.unwrap_or(f64::INFINITY));
        candidates.tree.approach(&base.envelope, reach, |number| {
            let other = (Some(number) != itself).then(|| candidates.shape(number));
            if let Some(found) = other.and_then(|other| closest(base, &other, !self.outlines_only, reach)) {
                let place = best.partition_point(|(earlier, own)| (own.distance, *earlier) < (found.distance, number));
                best.insert(place, (number, found));
                best.truncate(self.neighbors.get());
                reach = best.get(self.neighbors.get() - 1).map_or(reach, |(_, last)| last.distance);
            }
            reach
        });
        best
    }

    /// `first` is the number that the first base has among the candidates, if it is one.
    fn find(&self, candidates: &Indexed, bases: Table, first: Option<usize>) -> Result<Found> {
        let (mut matches, mut approaches, mut is_matched) = (Matches::default(), Vec::new(), Vec::new());
        for (row, wkb) in (0..bases.rows()).filter_map(|row| Some((row, bases.wkb(row)?))) {
            let (wkb, prepared) = (straightened(wkb)?, Prepared::default());
            let nearest = self.nearest(candidates, &Shape::new(&wkb, &prepared), first.map(|first| first + row));
            is_matched.push(!nearest.is_empty());
            matches.numbers.extend(nearest.iter().map(|(number, _)| number));
            approaches.extend(nearest.iter().map(|(_, closest)| *closest));
            if !nearest.is_empty() {
                matches.end_row();
            }
        }
        let measured = |table: Table, approaches: &[Closest]| {
            let measure = |table: Table, (name, of): &Measure| {
                with_array(&table, name, Float64Array::from_iter_values(approaches.iter().map(of)))
            };
            MEASURES.iter().try_fold(table, measure)
        };
        let (is_matched, neighbours) = (BooleanBuffer::from(is_matched), candidates.members.rows(&matches.numbers)?);
        let Self { merge, prefix, conflict, list, list_attributes, .. } = self;
        let merging = Gift { merge: *merge, prefix, conflict: *conflict, list: None, list_attributes };
        let matched = merging.give_rows(keep_rows(bases.clone(), is_matched.clone())?, &neighbours, matches.ends())?;
        let matched = measured(matched, &Vec::from_iter(matches.ranges().map(|own| approaches[own.start])))?;
        let listing = Gift { merge: None, list: list.as_ref(), ..merging };
        let matched = listing.give_rows(matched, &measured(neighbours, &approaches)?, matches.ends())?;
        Ok(Found { matched, unmatched: keep_rows(bases, !&is_matched)?, neighbours: matches.numbers })
    }
}

impl Transformer for NeighborFinder {
    const NAME: &str = "NeighborFinder";
    const INPUTS: &[&str] = &["Base", "Candidate"];
    const OPTIONAL_INPUTS: &[&str] = &["Base"];
    const OUTPUTS: &[&str] = &["Matched", "UnmatchedBase", "UnmatchedCandidate", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.max_distance.is_none_or(|most| most >= 0.0) {
            Ok(())
        } else {
            Err(mistake_in("max_distance", "it is 0 or more"))
        }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().collect()
    }
}

impl Stateful for NeighborFinder {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        relating::start(self, context)
    }
}

impl Relation for NeighborFinder {
    const INDEXED: usize = 1;

    fn group_by(&self) -> &[AttributePath] {
        &self.group_by
    }

    fn relate(
        self: &Arc<Self>,
        candidates: &Arc<Indexed>,
        bases: Tables<'_>,
        context: &Context,
        out: &mut Outlet<'_>,
    ) -> Result<()> {
        candidates.tables.iter().take(1).for_each(|table| warn_of_degrees(table, "distances are", context));
        let has_bases = context.regularity(BASES).is_some();
        let own =
            candidates.numbered_tables().filter(|_| !has_bases).map(|(table, first)| Ok((table.clone(), Some(first))));
        let task = |(table, first): (Table, Option<usize>)| {
            let (settings, candidates) = (self.clone(), candidates.clone());
            move || settings.find(&candidates, table, first)
        };
        let tasks = bases.map(|table| table.map(|table| (table, None))).chain(own).map(|next| next.map(task));
        let mut is_unused = vec![true; candidates.len()];
        for found in on_pool(&context.session, tasks) {
            let Found { matched, unmatched, neighbours } = found?;
            neighbours.into_iter().for_each(|number| is_unused[number] = false);
            out.send(MATCHED, matched)?;
            out.send(if has_bases { UNMATCHED_BASES } else { UNMATCHED_CANDIDATES }, unmatched)?;
        }
        candidates.numbered_tables().filter(|_| has_bases).try_for_each(|(table, first)| {
            out.send(UNMATCHED_CANDIDATES, keep_rows(table.clone(), is_unused[first..][..table.rows()].into())?)
        })
    }
}
