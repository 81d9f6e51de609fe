//! Functions that measure a feature's geometry, in the units of its coordinates.

use std::sync::Arc;

use arrow_array::{Array, StringArray};
use geoferry_data::{Result, Table};
use geoferry_geometry::{
    Coordinate, Coordinates, Cursor, GeometryType, Kind, WkbError, for_each_sequence, has_curves, linearise,
};

use super::feature::text;
use super::{Function, live};
use crate::fme::call::{Call, Fault, Outcome};
use crate::fme::operand::Operand;
use crate::values::Values;

pub const FUNCTIONS: &[Function] = &[
    live("@Area", "#multiplier=1", "The area without that of holes; 0 for points and lines", area),
    live("@Length", "dimension=2, #multiplier=1", "The length of lines and rings, in 2 or 3 dimensions", length),
    live("@NumCoords", "", "The number of vertices", |call| count(call, vertex_count)),
    live("@NumHoles", "", "The number of inner rings", |call| count(call, hole_count)),
    live("@Dimension", "", "3 if vertices have heights, or else 2", |call| count(call, dimension)),
    live("@XValue", "#index=0", "The x of a vertex, or null", |call| ordinate(call, 0, |vertex| vertex.x)),
    live("@YValue", "#index=0", "The y of a vertex, or null", |call| ordinate(call, 0, |vertex| vertex.y)),
    live("@ZValue", "#index=0", "The height of a vertex, or null", |call| ordinate(call, 0, |vertex| vertex.z)),
    live("@Coordinate", "axis, #index", "The `x`, `y` or `z` of a vertex, or null", coordinate),
    live("@GeometryType", "", "The value of `fme_geometry`", |call| {
        Ok(geometry_names(call.scope.table, fme_geometry)?.into())
    }),
    live("@CoordSys", "", "The CRS, or empty text", |call| Ok(text(call.scope.table.layer().crs().unwrap_or("")))),
];

type Namer = fn(&[u8]) -> Result<&'static str, WkbError>;

/// What `name` calls each row's geometry. It is given no bytes for a row that has none.
pub fn geometry_names(table: &Table, name: Namer) -> Result<Values> {
    let names = (0..table.rows()).map(|row| name(table.wkb(row).unwrap_or_default())).collect::<Result<Vec<_>, _>>()?;
    Ok(Values::of_array(Arc::new(StringArray::from(names))))
}

pub fn fme_type(wkb: &[u8]) -> Result<&'static str, WkbError> {
    if wkb.is_empty() {
        return Ok("fme_no_geom");
    }
    Ok(match GeometryType::of(wkb)?.kind {
        Kind::Point | Kind::MultiPoint => "fme_point",
        Kind::LineString | Kind::MultiLineString | Kind::CompoundCurve | Kind::MultiCurve => "fme_line",
        Kind::CircularString => "fme_arc",
        Kind::Polygon | Kind::MultiPolygon | Kind::CurvePolygon | Kind::MultiSurface => "fme_area",
        Kind::PolyhedralSurface | Kind::Tin | Kind::Triangle => "fme_surface",
        Kind::GeometryCollection => "fme_collection",
    })
}

pub fn fme_geometry(wkb: &[u8]) -> Result<&'static str, WkbError> {
    if wkb.is_empty() {
        return Ok("fme_undefined");
    }
    let mut cursor = Cursor::new(wkb);
    Ok(match cursor.header()?.kind {
        Kind::Point => "fme_point",
        Kind::LineString | Kind::CircularString | Kind::CompoundCurve => "fme_line",
        Kind::Polygon | Kind::CurvePolygon if cursor.count()? > 1 => "fme_donut",
        Kind::Polygon | Kind::CurvePolygon | Kind::Triangle => "fme_polygon",
        _ => "fme_aggregate",
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Line,
    Shell,
    Hole,
}

/// Adds up what `measure` says of each line and ring. Arcs are first made into short segments in `scratch`.
fn total(wkb: Option<&[u8]>, scratch: &mut Vec<u8>, measure: &impl Fn(Role, Coordinates<'_>) -> f64) -> Outcome<f64> {
    fn of_next(cursor: &mut Cursor<'_>, measure: &impl Fn(Role, Coordinates<'_>) -> f64) -> Result<f64, WkbError> {
        let GeometryType { kind, dimensions } = cursor.header()?;
        match kind {
            Kind::Point => cursor.point(dimensions).map(|_| 0.0),
            Kind::LineString => Ok(measure(Role::Line, cursor.sequence(dimensions)?)),
            Kind::Polygon | Kind::Triangle => (0..cursor.count()?).try_fold(0.0, |sum, ring| {
                Ok(sum + measure(if ring == 0 { Role::Shell } else { Role::Hole }, cursor.sequence(dimensions)?))
            }),
            _ => (0..cursor.count()?).try_fold(0.0, |sum, _| Ok(sum + of_next(cursor, measure)?)),
        }
    }
    let Some(mut wkb) = wkb else { return Ok(0.0) };
    // This also checks the nesting, on which the recursion relies.
    if has_curves(wkb)? {
        scratch.clear();
        linearise(wkb, scratch)?;
        wkb = scratch;
    }
    Ok(of_next(&mut Cursor::new(wkb), measure)?)
}

fn scaled(call: &Call<'_>, multiplier: usize, measure: impl Fn(Role, Coordinates<'_>) -> f64) -> Result<Operand> {
    let (multipliers, mut scratch) = (call.reals(multiplier)?, Vec::new());
    call.give_reals(multipliers.nulls().cloned(), |row| {
        Ok(total(call.scope.table.wkb(row), &mut scratch, &measure)? * multipliers.value(row))
    })
}

fn area(call: &Call<'_>) -> Result<Operand> {
    scaled(call, 0, |role, ring| match role {
        Role::Line => 0.0,
        Role::Shell => ring.signed_area().abs(),
        Role::Hole => -ring.signed_area().abs(),
    })
}

fn length(call: &Call<'_>) -> Result<Operand> {
    let with_heights = call.option(0, &[("2", false), ("3", true)])?;
    scaled(call, 1, |_, line| {
        let rise =
            |from: &Coordinate, to: &Coordinate| if with_heights && line.dimensions().z { to.z - from.z } else { 0.0 };
        let segments = line.iter().zip(line.iter().skip(1));
        segments.map(|(a, b)| ((b.x - a.x).powi(2) + (b.y - a.y).powi(2) + rise(&a, &b).powi(2)).sqrt()).sum()
    })
}

fn count(call: &Call<'_>, count: fn(Option<&[u8]>) -> Outcome<i64>) -> Result<Operand> {
    call.give_integers(None, |row| count(call.scope.table.wkb(row)))
}

fn vertex_count(wkb: Option<&[u8]>) -> Outcome<i64> {
    let mut count = 0;
    wkb.map(|wkb| for_each_sequence(wkb, |vertices| count += vertices.len() as i64)).transpose()?;
    Ok(count)
}

fn hole_count(wkb: Option<&[u8]>) -> Outcome<i64> {
    Ok(total(wkb, &mut Vec::new(), &|role, _| f64::from(role == Role::Hole))? as i64)
}

fn dimension(wkb: Option<&[u8]>) -> Outcome<i64> {
    Ok(if wkb.map(GeometryType::of).transpose()?.is_some_and(|found| found.dimensions.z) { 3 } else { 2 })
}

fn coordinate(call: &Call<'_>) -> Result<Operand> {
    let axis = call.option(0, &[("x", 0), ("y", 1), ("z", 2)])?;
    ordinate(call, 1, |vertex| [vertex.x, vertex.y, vertex.z][axis])
}

fn ordinate(call: &Call<'_>, index: usize, pick: impl Fn(Coordinate) -> f64) -> Result<Operand> {
    let indexes = call.wholes(index)?;
    call.give_reals(indexes.nulls().cloned(), |row| {
        let (wkb, mut ahead, mut found) = (call.scope.table.wkb(row).ok_or(Fault::Nothing)?, indexes.value(row), None);
        if ahead < 0 {
            ahead += vertex_count(Some(wkb))?;
        }
        for_each_sequence(wkb, |vertices| {
            if (0..vertices.len() as i64).contains(&ahead) {
                found = Some(pick(vertices.get(ahead as usize)));
            }
            ahead = ahead.saturating_sub(vertices.len() as i64);
        })?;
        found.filter(|ordinate| !ordinate.is_nan()).ok_or(Fault::Nothing)
    })
}
