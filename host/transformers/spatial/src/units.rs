//! Distances on the ground. Others are in the unit of the coordinates, which surprises where that is degrees.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use geoferry_crs::{Ground, PointError};
use geoferry_data::{Error, Result, Table};
use geoferry_formats::parse_crs;
use geoferry_geometry::Coordinate;
use geoferry_graph::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Parts, Shape, moved, vertices_of};
use crate::rewriting::Failure;

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unit {
    Meters,
    Kilometers,
    Feet,
    Yards,
    Miles,
    NauticalMiles,
}

impl Unit {
    pub fn meters(self) -> f64 {
        match self {
            Self::Meters => 1.0,
            Self::Kilometers => 1000.0,
            Self::Feet => 0.3048,
            Self::Yards => 0.9144,
            Self::Miles => 1609.344,
            Self::NauticalMiles => 1852.0,
        }
    }
}

/// By the definition of their CRS, as each takes long to set up.
#[derive(Default)]
pub(crate) struct Grounds(Mutex<HashMap<String, Arc<Ground>>>);

impl Grounds {
    pub fn of(&self, crs: &str) -> Result<Arc<Ground>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(crs) {
            known.insert(crs.to_owned(), Arc::new(Ground::of(&parse_crs(crs)?).map_err(Error::data)?));
        }
        Ok(known[crs].clone())
    }
}

/// The polygons that `work` makes of a geometry without curves or flaws, which it sees in metres about its center.
pub(crate) fn on_the_ground(ground: &Ground, wkb: &[u8], work: impl FnOnce(&[u8]) -> Parts) -> Result<Parts, Failure> {
    let astray = |error: PointError| Failure::Rejected {
        code: "INVALID_GEOMETRY_VERTICES",
        message: format!("it lies outside its CRS: {error}").into(),
    };
    let extent = Shape::envelope_of(wkb);
    let plane =
        ground.around([extent.min_x.midpoint(extent.max_x), extent.min_y.midpoint(extent.max_y)]).map_err(astray)?;
    let places_of = |path: &[Coordinate]| Vec::from_iter(path.iter().map(|at| [at.x, at.y, f64::NAN]));
    let (mut places, mut flat) = (places_of(&vertices_of(wkb)?), Vec::new());
    plane.enter(&mut places).map_err(astray)?;
    let mut places = places.into_iter();
    moved(wkb, &mut flat, |at| places.next().map_or(at, |[x, y, _]| Coordinate { x, y, ..at }))?;
    let mut made = work(&flat);
    for ring in made.polygons.iter_mut().flatten() {
        let mut places = places_of(ring);
        plane.leave(&mut places).map_err(astray)?;
        *ring = places.into_iter().map(|[x, y, _]| Coordinate::xy(x, y)).collect();
    }
    Ok(made)
}

pub(crate) fn warn_of_degrees(table: &Table, what: &str, context: &Context) {
    if table.rows() > 0 && table.layer().crs().is_some_and(|crs| parse_crs(crs).is_ok_and(|crs| crs.is_geographic())) {
        context.warn(&format!("{what} in degrees, as the coordinates are; for metres put a Reprojector before it"), 0);
    }
}
