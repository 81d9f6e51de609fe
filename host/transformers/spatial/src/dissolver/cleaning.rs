//! Closes the gaps between areas that are narrower than a tolerance.

use geo::Coord;
use geoferry_data::{GeometryBuilder, Result};
use geoferry_geometry::{GeometryType, TypeSet};
use geoferry_graph::Context;

use crate::geometry::{Anchors, Parts, is_aggregate, same_place, sequences};
use crate::relating::Indexed;
use crate::rewriting::with_shapes;

/// The areas with near vertices made one, and with edges led through the vertices that they nearly meet.
pub(super) fn cleaned(areas: &Indexed, tolerance: f64, context: &Context) -> Result<Indexed> {
    let rings = (0..areas.len()).flat_map(|number| sequences(areas.shape(number).wkb));
    let anchors = Anchors::new(rings.flat_map(|ring| ring.vertices.xy()).map(Coord::from).collect(), tolerance);
    let (mut targets, mut tables) = (anchors.targets(), Vec::new());
    for (table, first) in areas.numbered_tables() {
        context.session.check_cancelled()?;
        let mut geometry = GeometryBuilder::new(table.rows(), 0);
        for number in first..first + table.rows() {
            let (mut parts, mut has_changed) = (Parts::of(areas.shape(number).wkb), false);
            for ring in parts.polygons.iter_mut().flatten() {
                let old = ring.clone();
                ring.iter_mut().zip(&mut targets).for_each(|(vertex, to)| (vertex.x, vertex.y) = to.x_y());
                *ring = anchors.threaded(ring);
                has_changed |= ring.len() != old.len() || !ring.iter().zip(&old).all(|(new, old)| same_place(new, old));
            }
            parts.polygons.retain(|rings| rings[0].len() > 3);
            parts.polygons.iter_mut().for_each(|rings| rings.retain(|ring| ring.len() > 3));
            // An area that is smaller than the tolerance is not lost.
            if has_changed && !parts.is_empty() {
                let is_multi = is_aggregate(GeometryType::of(areas.wkb(number))?.kind);
                let mut wkb = Vec::new();
                parts.write(is_multi, &mut wkb);
                geometry.push(Some(&wkb));
            } else {
                geometry.push(Some(areas.wkb(number)));
            }
        }
        tables.push(if table.geometry().is_some() {
            with_shapes(table, TypeSet::EMPTY, geometry.finish()?)?
        } else {
            table.clone()
        });
    }
    Indexed::new(tables, context)
}
