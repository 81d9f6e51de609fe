use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{GeometryBuilder, Result};
use geoferry_expr::AttributePath;
use geoferry_geometry::{Coordinate, GeometryType, TypeSet};
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer, mistake_in};
use geoferry_tables::take_rows;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Anchors, Parts, is_aggregate, same_place};
use crate::relating::{self, Indexed, Relation, Tables};
use crate::rewriting::{types_of, with_shapes};

/// Moves points and the ends of lines onto others that are near. Each goes to the earliest within the tolerance that
/// has not moved itself.
///
/// Heights stay, areas are untouched, and the arcs of a line that moves become short lines. A line that shrinks to one
/// place leaves by `Collapsed` as a point. Each group is indexed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Snapper {
    /// How far an end may move, in the unit of the coordinates.
    tolerance: f64,
    /// Only features that agree in these attributes are snapped together.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

const SNAPPED: usize = 0;
const UNTOUCHED: usize = 1;
const COLLAPSED: usize = 2;

fn ends_of(parts: &mut Parts) -> impl Iterator<Item = &mut Coordinate> {
    let of_lines = parts.lines.iter_mut().flat_map(|line| {
        let mut vertices = line.iter_mut();
        [vertices.next(), vertices.next_back()].into_iter().flatten()
    });
    parts.points.iter_mut().chain(of_lines)
}

/// What is left and what has collapsed, or `None` if nothing moves.
fn snapped(wkb: &[u8], targets: &mut impl Iterator<Item = geo::Coord>) -> Option<[Parts; 2]> {
    let (mut parts, mut has_moved) = (Parts::of(wkb), false);
    for (end, target) in ends_of(&mut parts).zip(targets) {
        has_moved |= (end.x, end.y) != target.x_y();
        (end.x, end.y) = (target.x, target.y);
    }
    parts.lines.iter_mut().for_each(|line| line.dedup_by(|one, other| same_place(one, other)));
    let points = parts.lines.extract_if(.., |line| line.len() == 1).flatten().collect();
    let collapsed = Parts { points, ..Parts::without_any(parts.dimensions) };
    has_moved.then_some([parts, collapsed])
}

impl Transformer for Snapper {
    const NAME: &str = "Snapper";
    const OUTPUTS: &[&str] = &["Snapped", "Untouched", "Collapsed", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.tolerance >= 0.0 { Ok(()) } else { Err(mistake_in("tolerance", "it is 0 or more")) }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().collect()
    }
}

impl Stateful for Snapper {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        relating::start(self, context)
    }
}

impl Relation for Snapper {
    const INDEXED: usize = 0;

    fn group_by(&self) -> &[AttributePath] {
        &self.group_by
    }

    fn relate(
        self: &Arc<Self>,
        features: &Arc<Indexed>,
        _: Tables<'_>,
        _: &Context,
        out: &mut Outlet<'_>,
    ) -> Result<()> {
        let mut ends = Vec::new();
        for number in 0..features.len() {
            ends.extend(ends_of(&mut Parts::of(features.shape(number).wkb)).map(|at| geo::Coord { x: at.x, y: at.y }));
        }
        let anchors = Anchors::new(ends, self.tolerance);
        let mut targets = anchors.targets();
        for (table, first) in features.numbered_tables() {
            let mut ports = [(); 3].map(|()| (Vec::new(), GeometryBuilder::new(0, 0)));
            let mut push = |port: usize, row: usize, wkb: &[u8]| {
                ports[port].0.push(row);
                ports[port].1.push(Some(wkb));
            };
            for (row, number) in (first..first + table.rows()).enumerate() {
                let Some(results) = snapped(features.shape(number).wkb, &mut targets) else {
                    push(UNTOUCHED, row, features.wkb(number));
                    continue;
                };
                for (port, parts) in
                    [SNAPPED, COLLAPSED].into_iter().zip(results).filter(|(_, parts)| !parts.is_empty())
                {
                    let mut wkb = Vec::new();
                    parts.write(is_aggregate(GeometryType::of(features.wkb(number))?.kind), &mut wkb);
                    push(port, row, &wkb);
                }
            }
            let mut parts = Vec::new();
            for (port, (rows, geometry)) in ports.into_iter().enumerate() {
                let types = if port == UNTOUCHED { types_of(table) } else { TypeSet::EMPTY };
                parts.push((with_shapes(&take_rows(table, rows.iter().copied())?, types, geometry.finish()?)?, rows));
            }
            relating::send_in_order(table.clone(), parts, out)?;
        }
        Ok(())
    }
}
