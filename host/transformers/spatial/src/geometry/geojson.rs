//! A single geometry as GeoJSON.

use geoferry_data::{Error, Result};
use geoferry_geometry::{Coordinate, Cursor, Dimensions, GeometryType, Kind, WkbWriter, surfaces_to_polygons};
use serde_json::{Value, json};

use super::straightened;

/// Appends the WKB of a geometry object or a feature, or nothing for null. Where only some positions have Z, the others
/// get 0.
pub(crate) fn read(text: &str, out: &mut Vec<u8>) -> Result<(), String> {
    let value: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let geometry = if value["type"] == "Feature" { &value["geometry"] } else { &value };
    if geometry.is_null() {
        return Ok(());
    }
    let dimensions = if has_heights(geometry) { Dimensions::XYZ } else { Dimensions::XY };
    Reading { writer: WkbWriter::new(out), dimensions }.object(geometry)
}

fn has_heights(value: &Value) -> bool {
    match value {
        Value::Object(_) => has_heights(&value["coordinates"]) || has_heights(&value["geometries"]),
        Value::Array(items) => items.get(2).is_some_and(Value::is_number) || items.iter().any(has_heights),
        _ => false,
    }
}

struct Reading<'a> {
    writer: WkbWriter<'a>,
    dimensions: Dimensions,
}

impl Reading<'_> {
    fn object(&mut self, object: &Value) -> Result<(), String> {
        let kind = object["type"].as_str().and_then(Kind::from_name);
        match kind.filter(|kind| !kind.is_curve() && kind.without_surfaces() == *kind) {
            Some(Kind::GeometryCollection) => self.geometry(Kind::GeometryCollection, &object["geometries"]),
            Some(kind) => self.geometry(kind, &object["coordinates"]),
            None => Err(format!("the type {} is no geometry", object["type"])),
        }
    }

    fn geometry(&mut self, kind: Kind, body: &Value) -> Result<(), String> {
        self.writer.header(GeometryType::new(kind, self.dimensions));
        match kind {
            Kind::Point if body.as_array().is_some_and(Vec::is_empty) => {
                self.writer.coordinate(Coordinate::EMPTY, self.dimensions);
                Ok(())
            }
            Kind::Point => self.position(body),
            Kind::LineString => self.list(body, Self::position),
            Kind::Polygon => self.list(body, |reading, ring| reading.list(ring, Self::position)),
            Kind::GeometryCollection => self.list(body, Self::object),
            multi => self.list(body, |reading, member| reading.geometry(multi.single(), member)),
        }
    }

    fn list(&mut self, list: &Value, each: impl Fn(&mut Self, &Value) -> Result<(), String>) -> Result<(), String> {
        let items = list.as_array().ok_or("an array of coordinates or geometries is missing")?;
        self.writer.count(items.len());
        items.iter().try_for_each(|item| each(self, item))
    }

    fn position(&mut self, position: &Value) -> Result<(), String> {
        let z = if position[2].is_null() { Some(0.0) } else { position[2].as_f64() };
        let (Some(x), Some(y), Some(z)) = (position[0].as_f64(), position[1].as_f64(), z) else {
            return Err("a position is not two or three numbers".into());
        };
        self.writer.coordinate(Coordinate { z, ..Coordinate::xy(x, y) }, self.dimensions);
        Ok(())
    }
}

/// Arcs become short lines and surfaces polygons, and M is left out.
pub(crate) fn write(wkb: &[u8], decimals: Option<i8>) -> Result<String> {
    let mut plain = Vec::new();
    surfaces_to_polygons(&straightened(wkb)?, &mut plain)?;
    Ok(Writing { cursor: Cursor::new(&plain), decimals }.object()?.to_string())
}

struct Writing<'a> {
    cursor: Cursor<'a>,
    decimals: Option<i8>,
}

impl Writing<'_> {
    fn object(&mut self) -> Result<Value> {
        let header = self.cursor.header()?;
        let key = if header.kind == Kind::GeometryCollection { "geometries" } else { "coordinates" };
        Ok(json!({ "type": header.kind.name(), key: self.body(header)? }))
    }

    fn body(&mut self, header: GeometryType) -> Result<Value> {
        match header.kind {
            Kind::Point => {
                let vertex = self.cursor.point(header.dimensions)?.get(0);
                if vertex.is_empty() { Ok(json!([])) } else { self.position(vertex) }
            }
            Kind::LineString => self.cursor.sequence(header.dimensions)?.iter().map(|own| self.position(own)).collect(),
            Kind::Polygon => (0..self.cursor.count()?).map(|_| self.body(header.with_kind(Kind::LineString))).collect(),
            Kind::GeometryCollection => (0..self.cursor.count()?).map(|_| self.object()).collect(),
            _ => (0..self.cursor.count()?).map(|_| Ok(self.object()?["coordinates"].take())).collect(),
        }
    }

    fn position(&self, Coordinate { x, y, z, .. }: Coordinate) -> Result<Value> {
        let number = |value: f64| match self.decimals.map_or(value, |decimals| super::rounded(value, decimals)) {
            whole if whole.fract() == 0.0 && whole.abs() < 1e15 => Ok(json!(whole as i64)),
            real if real.is_finite() => Ok(json!(real)),
            _ => Err(Error::data("JSON has no way to write a coordinate that is not a number")),
        };
        [x, y].into_iter().chain((!z.is_nan()).then_some(z)).map(number).collect()
    }
}
