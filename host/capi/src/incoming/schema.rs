//! Finds the geometry in a stranger's Arrow schema, and marks it as a plugin would.

use std::collections::HashMap;

use arrow_schema::{DataType, Field, Schema};
use geoferry_data::{Error, Result};
use geoferry_engine::listed;
use serde_json::{Value, json};

use super::spelling::Spelling;
use crate::geoarrow::{EXTENSION, EXTENSION_METADATA, WKB};

const FEATURE_TYPE: &str = "geoferry:feature_type";
const GEOMETRY: &str = "geoferry:geometry";
const GEOMETRY_TYPES: &str = "geoferry:geometry_types";
/// The other notes on a column of ours describe its values or point at its neighbours, which may have changed since.
const LASTING_NOTES: [&str; 6] =
    [EXTENSION, "geoferry:width", "geoferry:precision", "geoferry:subtype", "geoferry:key", "geoferry:unnamed"];
/// Where nothing is marked as geometry, a binary column of such a name is taken for it.
const USUAL_NAMES: [&str; 5] = ["geometry", "geom", "wkb_geometry", "the_geom", "wkb"];
const NO_GEOMETRY: &str = "none";

/// What is known of a column that is geometry.
#[derive(Clone)]
struct Mark {
    spelling: Spelling,
    /// GeoArrow's `crs` and `edges`.
    facts: Value,
}

/// `row` is the type of a stream's batches, and `choice` the value of `--geometry`. All geometry is WKB in the schema.
pub fn for_layer(
    row: &Field,
    layer: &str,
    choice: Option<&str>,
    warn: impl Fn(&str),
) -> Result<(Schema, Vec<Option<Spelling>>)> {
    let DataType::Struct(fields) = row.data_type() else {
        return Err(Error::usage(format!("it holds values of {}, and not a table", row.data_type())));
    };
    let fields = Vec::from_iter(fields.iter().map(AsRef::as_ref));
    let geo = parsed(row.metadata().get("geo"), "GeoParquet")?;
    let mut marks = vec![None; fields.len()];
    let mut primary = None;
    if choice != Some(NO_GEOMETRY) {
        for (mark, field) in marks.iter_mut().zip(&fields) {
            *mark = mark_of(field, &geo).map_err(|error| error.in_column(field.name()))?;
        }
        primary = choice.map(|name| named(&fields, name)).transpose()?.or_else(|| implied(row, &fields, &marks, &geo));
    }
    if let Some(primary) = primary.filter(|primary| marks[*primary].is_none()) {
        marks[primary] = Some(mark_by_type(fields[primary])?);
    }
    let fields = fields.iter().zip(&marks).map(|(field, mark)| rewritten(field, mark.as_ref(), &warn));

    // Only our own streams say things about a layer. Others keep their library's bookkeeping here.
    let own = row.metadata().iter().filter(|(key, _)| row.metadata().contains_key(FEATURE_TYPE) && *key != "pandas");
    let mut metadata: HashMap<String, String> = own.map(|(key, value)| (key.clone(), value.clone())).collect();
    metadata.insert(FEATURE_TYPE.into(), layer.into());
    metadata.insert(GEOMETRY.into(), primary.map_or(NO_GEOMETRY.into(), |index| index.to_string()));
    let spellings = marks.iter().map(|mark| mark.as_ref().map(|mark| mark.spelling)).collect();
    Ok((Schema::new_with_metadata(Vec::from_iter(fields), metadata), spellings))
}

fn parsed(text: Option<&String>, standard: &str) -> Result<Value> {
    let value = text.filter(|text| !text.is_empty()).map_or(Ok(Value::Null), |text| serde_json::from_str(text));
    value.map_err(|error| Error::data(format!("the {standard} metadata is not JSON: {error}")))
}

/// What GeoArrow, or else the metadata of a table from GeoParquet, says of a column that is geometry.
fn mark_of(field: &Field, geo: &Value) -> Result<Option<Mark>> {
    let extension = field.metadata().get(EXTENSION).and_then(|name| name.split_once('.'));
    let column = &geo["columns"][field.name()];
    let (encoding, facts) = match extension {
        Some(("geoarrow" | "ogc", "box")) => return Ok(None),
        Some(("geoarrow" | "ogc", encoding)) => {
            (encoding, parsed(field.metadata().get(EXTENSION_METADATA), "GeoArrow")?)
        }
        _ if column.is_object() => {
            let crs = column.get("crs").cloned().unwrap_or("OGC:CRS84".into());
            (column["encoding"].as_str().unwrap_or("wkb"), json!({ "crs": crs, "edges": column["edges"] }))
        }
        _ => return Ok(None),
    };
    if let Some(spelling) = Spelling::of_encoding(encoding, field.data_type()) {
        return Ok(Some(Mark { spelling, facts }));
    }
    let remedy = "make it WKB, or pass --geometry none to write it as an attribute";
    Err(Error::unsupported(format!("the geometry is {encoding} in {}; {remedy}", field.data_type())))
}

fn named(fields: &[&Field], name: &str) -> Result<usize> {
    fields.iter().position(|field| field.name() == name).ok_or_else(|| {
        let names = listed(&Vec::from_iter(fields.iter().map(|field| field.name())));
        Error::usage(format!("--geometry: there is no column \"{name}\"; the columns are: {names}"))
    })
}

fn mark_by_type(field: &Field) -> Result<Mark> {
    let spelling = Spelling::of_type(field.data_type()).ok_or_else(|| {
        let message = format!("--geometry takes a column of WKB, WKT or GeoArrow, and this is {}", field.data_type());
        Error::usage(message).in_column(field.name())
    })?;
    Ok(Mark { spelling, facts: Value::Null })
}

fn implied(row: &Field, fields: &[&Field], marks: &[Option<Mark>], geo: &Value) -> Option<usize> {
    let declared = fields.iter().position(|field| geo["primary_column"] == **field.name());
    let ours = row.metadata().get(GEOMETRY).and_then(|index| index.parse().ok());
    let is_marked = |index: &usize| marks.get(*index).is_some_and(Option::is_some);
    let is_usual = |field: &&Field| {
        Spelling::of_type(field.data_type()) == Some(Spelling::Wkb)
            && USUAL_NAMES.iter().any(|usual| field.name().eq_ignore_ascii_case(usual))
    };
    declared.into_iter().chain(ours).chain(0..fields.len()).find(is_marked).or_else(|| fields.iter().position(is_usual))
}

fn rewritten(field: &Field, mark: Option<&Mark>, warn: impl Fn(&str)) -> Field {
    let lasting = field.metadata().iter().filter(|(key, value)| LASTING_NOTES.contains(&key.as_str()) && *value != WKB);
    let mut notes: HashMap<String, String> = lasting.map(|(key, value)| (key.clone(), value.clone())).collect();
    if let Some(Mark { spelling, facts }) = mark {
        if let Some(edges) = facts["edges"].as_str().filter(|edges| *edges != "planar") {
            warn(&format!("the edges of \"{}\" are {edges}, and are taken as straight", field.name()));
        }
        let crs = match facts["crs"].as_str().map(str::trim) {
            Some("" | "0") => Value::Null,
            Some(srid) if srid.parse::<u32>().is_ok() => format!("EPSG:{srid}").into(),
            _ => facts["crs"].clone(),
        };
        notes.insert(EXTENSION.into(), WKB.into());
        notes.insert(EXTENSION_METADATA.into(), json!({ "crs": crs }).to_string());
        if let Spelling::Native(geometry_type) = spelling {
            notes.insert(GEOMETRY_TYPES.into(), geometry_type.to_string());
        }
    }
    let data_type = match field.data_type() {
        _ if mark.is_some() => &DataType::Binary,
        DataType::Dictionary(_, values) => values.as_ref(),
        plain => plain,
    };
    Field::new(field.name(), data_type.clone(), true).with_metadata(notes)
}
