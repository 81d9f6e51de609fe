use std::f64::consts::FRAC_PI_2;
use std::num::NonZeroU8;

use geo::algorithm::buffer::{BufferStyle, LineCap, LineJoin};
use geo::{BooleanOps, Buffer};
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression, as_number};
use geoferry_geometry::{Coordinate, Dimensions, GeometryType, TypeSet};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Flaw, LARGEST_ORDINATE, Parts, flaw_of, geometry_of, sequences, straightened, union};
use crate::rewriting::rewritten;
use crate::units::{Grounds, Unit, on_the_ground, warn_of_degrees};

/// In radians.
const NARROWEST_ANGLE: f64 = 1e-3;
const NO_DISTANCE: Flaw =
    Flaw { code: "INVALID_PARAMETER_BUFFER_DISTANCE", message: "the distance is missing, or is no number" };

const NO_CRS: Flaw = Flaw { code: "INVALID_COORDINATE_SYSTEM", message: "a distance with a unit needs a known CRS" };

/// In radians. A sharper corner would reach out more than five times the distance, and is cut off.
const SHARPEST_MITER: f64 = 0.4;

/// Replaces each geometry with the area within a distance of it.
///
/// A negative distance shrinks areas. A feature of which nothing is left gets no geometry, and a warning counts those.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bufferer {
    /// It may come from an attribute.
    distance: Expression,
    /// That of the distance, if not that of the coordinates. It is then measured on the ground, in the azimuthal
    /// equidistant projection about each geometry's center, and a feature of no known CRS is rejected.
    unit: Option<Unit>,
    /// The shape at the ends of lines, and around points.
    #[serde(default)]
    end_cap: EndCap,
    /// The shape at corners.
    #[serde(default)]
    corner: Corner,
    /// The number of straight segments in a quarter of a circle.
    #[serde(default = "eight")]
    segments: NonZeroU8,
    #[serde(skip)]
    grounds: Grounds,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum EndCap {
    #[default]
    Round,
    Square,
    None,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Corner {
    #[default]
    Round,
    Miter,
    Bevel,
}

fn eight() -> NonZeroU8 {
    const { NonZeroU8::new(8).unwrap() }
}

impl Bufferer {
    fn buffer(&self, wkb: &[u8], distance: f64) -> Parts {
        let angle = FRAC_PI_2 / f64::from(self.segments.get());
        let cap = match self.end_cap {
            EndCap::Round => LineCap::Round(angle),
            EndCap::Square => LineCap::Square,
            EndCap::None => LineCap::Butt,
        };
        let join = match self.corner {
            Corner::Round => LineJoin::Round(angle),
            Corner::Miter => LineJoin::Miter(SHARPEST_MITER),
            Corner::Bevel => LineJoin::Bevel,
        };
        let style = BufferStyle::new(distance).line_cap(cap).line_join(join);
        let polygons = match geometry_of(wkb) {
            // A lone circle needs no union, which would round its vertices.
            geo::Geometry::MultiPoint(points) if points.len() == 1 => points.0[0].buffer_with_style(style),
            other => {
                let (buffered, spikes) = (untangled(other, wkb).buffer_with_style(style), spikes_of(wkb));
                let around_spikes = || {
                    let cap = if matches!(self.corner, Corner::Round) { LineCap::Round(angle) } else { LineCap::Butt };
                    spikes.buffer_with_style(BufferStyle::new(distance.abs()).line_cap(cap))
                };
                match distance {
                    _ if spikes.0.is_empty() || distance == 0.0 => buffered,
                    0.0.. => buffered.union(&around_spikes()),
                    _ => buffered.difference(&around_spikes()),
                }
            }
        };
        let ring = |ring: &geo::LineString| ring.coords().map(|at| Coordinate::xy(at.x, at.y)).collect();
        let rings =
            |polygon: &geo::Polygon| [polygon.exterior()].into_iter().chain(polygon.interiors()).map(ring).collect();
        Parts { polygons: polygons.iter().map(rings).collect(), ..Parts::without_any(Dimensions::XY) }
    }
}

/// geo takes a ring's direction from one corner, and so may turn a ring that crosses itself inside out.
fn untangled(geometry: geo::Geometry, wkb: &[u8]) -> geo::Geometry {
    match geometry {
        geo::Geometry::MultiPolygon(_) => {
            let parts = union(&[wkb]).into_iter().flat_map(|part| geo::MultiPolygon::try_from(geometry_of(&part)));
            geo::MultiPolygon::from_iter(parts.flatten()).into()
        }
        geo::Geometry::GeometryCollection(members) => {
            geo::Geometry::GeometryCollection(members.into_iter().map(|member| untangled(member, wkb)).collect())
        }
        other => other,
    }
}

/// The edges at which a ring doubles back. geo rounds such a spike or crack away, and its buffer with it.
fn spikes_of(wkb: &[u8]) -> geo::MultiLineString {
    let mut spikes = Vec::new();
    for ring in sequences(wkb).filter(|sequence| sequence.role.is_ring()) {
        let mut corners = Vec::from_iter(ring.vertices.xy().map(geo::Coord::from));
        corners.dedup();
        corners.extend(corners.get(1).copied());
        for &[before, tip, after] in corners.array_windows() {
            let (back, on) = (before - tip, after - tip);
            if (back.x * on.y - back.y * on.x).abs() < NARROWEST_ANGLE * (back.x * on.x + back.y * on.y) {
                spikes.extend([before, after].map(|end| geo::LineString::new(vec![tip, end])));
            }
        }
    }
    geo::MultiLineString::new(spikes)
}

impl Transformer for Bufferer {
    const NAME: &str = "Bufferer";
    const OUTPUTS: &[&str] = &["Buffered", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        match self.distance.constant().filter(|constant| as_number(constant).is_none()) {
            Some(text) => Err(mistake_in(
                "distance",
                format!("\"{text}\" is no number; give one without a unit, or @Value(NAME)"),
            )),
            None => Ok(()),
        }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.distance.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for Bufferer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let ground = table.layer().crs().filter(|_| self.unit.is_some()).map(|crs| self.grounds.of(crs)).transpose()?;
        if self.unit.is_none() {
            warn_of_degrees(&table, "the distance is", context);
        }
        let distances = self.distance.evaluate(&table, &context.session)?;
        let distances = distances.cells()?;
        let (mut flattened, mut vanished) = (0, 0);
        let (buffered, rejections) = rewritten(&table, TypeSet::EMPTY, |row, wkb| {
            context.session.check_cancelled()?;
            let own = straightened(table.wkb(row).ok_or(Flaw::NO_GEOMETRY)?)?;
            flaw_of(&own).map_or(Ok(()), Err)?;
            let distance =
                as_number(&distances.get(row)).filter(|own| own.abs() <= LARGEST_ORDINATE).ok_or(NO_DISTANCE)?;
            let buffer = match self.unit {
                Some(unit) => {
                    let ground = ground.as_ref().ok_or(NO_CRS)?;
                    on_the_ground(ground, &own, |flat| self.buffer(flat, distance * unit.meters()))?
                }
                None => self.buffer(&own, distance),
            };
            flattened += u64::from(GeometryType::of(&own)?.dimensions != Dimensions::XY);
            vanished += u64::from(buffer.is_empty());
            buffer.write(false, wkb);
            Ok(())
        })?;
        let warnings = [("buffers have no Z or M", flattened), ("nothing is left of some geometries", vanished)];
        warnings.iter().filter(|(_, count)| *count > 0).for_each(|(text, count)| context.warn(text, *count));
        rejections.send(&table, buffered, out)
    }
}
