//! Columns of geometry: their boxes, their types, and what GeoParquet's metadata says of them.

use std::sync::Arc;

use geoferry_plugin::arrow_array::{Array, ArrayRef, BinaryArray, Float32Array, StructArray};
use geoferry_plugin::arrow_buffer::NullBufferBuilder;
use geoferry_plugin::arrow_schema::{Field, Fields, Schema};
use geoferry_plugin::geometry::{Envelope, GeometryType, Kind, TypeSet, envelope, normalise, surfaces_to_polygons};
use geoferry_plugin::{Context, CrsForm, DataType, Error, GeometryBuilder, Layer, Result};
use serde_json::{Map, Value, json};

use crate::notes::geometry_notes;

const CORNERS: [&str; 4] = ["xmin", "ymin", "xmax", "ymax"];
/// So many are found, and then rounded together with vector instructions.
const BOXES_AT_ONCE: usize = 256;

pub fn covering_fields() -> Fields {
    CORNERS.iter().map(|name| Field::new(*name, DataType::Float32, false)).collect()
}

pub struct GeometryColumn {
    /// Its place among the file's columns.
    pub index: usize,
    /// The place of the column of its boxes.
    pub covering: Option<usize>,
    /// The types to list if there is no geometry.
    pub declared: TypeSet,
    /// The members of its metadata that do not depend on the rows.
    pub facts: Map<String, Value>,
}

/// What some geometries amount to.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    types: TypeSet,
    extent: Envelope,
}

impl Summary {
    pub fn add(&mut self, other: Self) {
        *self = Self { types: self.types.union(other.types), extent: self.extent.union(&other.extent) };
    }
}

impl GeometryColumn {
    pub fn new(index: usize, name: &str, crs: Option<&str>, layer: &Layer, context: &Context) -> Result<Self> {
        let projjson = crs.map(|crs| context.crs_text(crs, CrsForm::ProjJson)).transpose()?;
        let projjson = projjson.map(|text| serde_json::from_str(&text)).transpose().map_err(Error::bug)?;
        let mut facts = Map::from_iter([("crs".to_owned(), projjson.unwrap_or(Value::Null))]);

        // Edges and epoch mean nothing after a reprojection.
        let notes = geometry_notes(layer);
        let still_holds = |note: &&Value| match (note["crs"].as_str(), crs) {
            (Some(noted), Some(crs)) => context.crs_equal(noted, crs),
            (noted, _) => noted.is_none(),
        };
        if let Some(note) = notes.get(name).filter(still_holds) {
            if let Some(edges) = note["edges"].as_str() {
                context.adapted(
                    "GeoParquet 1.1 has no edges on an ellipsoid, so columns of them became spherical",
                    u64::from(edges != "spherical"),
                );
                facts.insert("edges".into(), "spherical".into());
            }
            facts.extend(note["epoch"].as_f64().map(|epoch| ("epoch".into(), epoch.into())));
        }
        Ok(Self { index, covering: None, declared: TypeSet::EMPTY, facts })
    }

    /// Whether the box of its vertices holds a geometry.
    pub fn is_planar(&self) -> bool {
        !self.facts.contains_key("edges")
    }

    pub fn metadata(&self, summary: Summary, schema: &Schema, context: &Context) -> Value {
        let types = if summary.types.is_empty() { self.declared } else { summary.types };
        if summary.types.dimensions().m {
            context.warn("M values are kept, but are not part of GeoParquet 1.1, so some programs will not read them");
        }
        // No list at all is how the metadata stays valid when a type has no name in it.
        let has_names = types.iter().all(|own| own.kind <= Kind::GeometryCollection && !own.dimensions.m);
        let names = Vec::from_iter(types.iter().filter(|_| has_names).map(|own| own.to_string()));
        let mut metadata = json!({ "encoding": "WKB", "geometry_types": names });
        self.facts.iter().for_each(|(key, fact)| metadata[key] = fact.clone());

        let Envelope { min_x, min_y, max_x, max_y } = summary.extent;
        let corners = [min_x, min_y, max_x, max_y];
        if corners.iter().all(|corner| corner.is_finite()) && self.is_planar() {
            metadata["bbox"] = json!(corners);
        }
        if let Some(covering) = self.covering {
            let path = |corner: &str| (corner.to_owned(), json!([schema.field(covering).name(), corner]));
            metadata["covering"] = json!({ "bbox": Map::from_iter(CORNERS.map(path)) });
        }
        metadata
    }
}

/// The geometries as GeoParquet allows them, and their boxes. `summary` takes them in.
pub fn surveyed(wkbs: &BinaryArray, summary: &mut Summary, context: &Context) -> Result<(BinaryArray, ArrayRef)> {
    if let Some((own, boxes)) = boxes_of(wkbs).ok().filter(|(own, _)| !may_hold_surfaces(own.types)) {
        summary.add(own);
        return Ok((wkbs.clone(), boxes));
    }
    // The file that is appended to has not been through the host, so its WKB may be of any flavour.
    let (mut rewritten, mut canonical) = (GeometryBuilder::new(wkbs.len(), 0), Vec::new());
    let mut surfaces = 0;
    for wkb in wkbs {
        rewritten.push_with(|out| {
            let (Some(wkb), start) = (wkb, out.len()) else { return Ok(()) };
            canonical.clear();
            normalise(wkb, &mut canonical)?;
            surfaces_to_polygons(&canonical, out).inspect(|()| surfaces += u64::from(out[start..] != canonical))
        })?;
    }
    context.adapted("triangles, TINs and polyhedral surfaces became polygons", surfaces);
    let rewritten = rewritten.finish()?;
    let (own, boxes) = boxes_of(&rewritten)?;
    summary.add(own);
    Ok((rewritten, boxes))
}

fn may_hold_surfaces(types: TypeSet) -> bool {
    types.iter().any(|own| own.kind >= Kind::GeometryCollection)
}

fn boxes_of(wkbs: &BinaryArray) -> Result<(Summary, ArrayRef)> {
    let (mut summary, mut nulls) = (Summary::default(), NullBufferBuilder::new(wkbs.len()));
    let mut corners = [(); 4].map(|()| Vec::with_capacity(wkbs.len()));
    let (mut extents, mut last_header) = (Vec::with_capacity(BOXES_AT_ONCE), None);
    for first in (0..wkbs.len()).step_by(BOXES_AT_ONCE) {
        extents.clear();
        for row in first..wkbs.len().min(first + BOXES_AT_ONCE) {
            let mut extent = None;
            if wkbs.is_valid(row) {
                let wkb = wkbs.value(row);
                let header = wkb.first_chunk::<5>();
                if std::mem::replace(&mut last_header, header) != header {
                    summary.types.insert(GeometryType::of(wkb)?);
                }
                extent = envelope(wkb)?;
            }
            nulls.append(extent.is_some());
            extents.push(extent.unwrap_or_default());
        }
        summary.extent = extents.iter().fold(summary.extent, |all, own| all.union(own));
        corners[0].extend(extents.iter().map(|own| below(own.min_x)));
        corners[1].extend(extents.iter().map(|own| below(own.min_y)));
        corners[2].extend(extents.iter().map(|own| -below(-own.max_x)));
        corners[3].extend(extents.iter().map(|own| -below(-own.max_y)));
    }
    let corners = corners.map(|corner| Arc::new(Float32Array::from(corner)) as ArrayRef);
    Ok((summary, Arc::new(StructArray::try_new(covering_fields(), corners.into(), nulls.finish())?)))
}

/// The greatest float that is not above `value`.
#[inline]
fn below(value: f64) -> f32 {
    let nearest = value as f32;
    // Without a branch, which would be mispredicted for every second value.
    let step = i32::from(f64::from(nearest) > value) * if nearest.is_sign_negative() { 1 } else { -1 };
    f32::from_bits(nearest.to_bits().wrapping_add_signed(step))
}
