//! Finds the geometry in a stranger's Arrow schema, and marks it as a plugin would.

use std::collections::HashMap;

use arrow_schema::{DataType, Field, Schema};
use geoferry_data::{Error, Result};
use geoferry_engine::listed;
use serde_json::{Value, json};

const FEATURE_TYPE: &str = "geoferry:feature_type";
const GEOMETRY: &str = "geoferry:geometry";
const EXTENSION: &str = "ARROW:extension:name";
const EXTENSION_METADATA: &str = "ARROW:extension:metadata";
const WKB: &str = "geoarrow.wkb";
/// The other notes on a column of ours describe its values or point at its neighbours, which may have changed since.
const LASTING_NOTES: [&str; 6] =
    [EXTENSION, "geoferry:width", "geoferry:precision", "geoferry:subtype", "geoferry:key", "geoferry:unnamed"];
/// Where nothing is marked as geometry, a binary column of such a name is taken for it.
const USUAL_NAMES: [&str; 5] = ["geometry", "geom", "wkb_geometry", "the_geom", "wkb"];
const NO_GEOMETRY: &str = "none";

/// `row` is the type of a stream's batches, and `choice` the value of `--geometry`.
pub fn for_layer(row: &Field, layer: &str, choice: Option<&str>, warn: impl Fn(&str)) -> Result<Schema> {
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
    if let Some(primary) = primary {
        marks[primary].get_or_insert(Value::Null);
    }
    let fields = fields.iter().zip(&marks).map(|(field, mark)| rewritten(field, mark.as_ref(), &warn));

    // Only our own streams say things about a layer. Others keep their library's bookkeeping here.
    let own = row.metadata().iter().filter(|(key, _)| row.metadata().contains_key(FEATURE_TYPE) && *key != "pandas");
    let mut metadata: HashMap<String, String> = own.map(|(key, value)| (key.clone(), value.clone())).collect();
    metadata.insert(FEATURE_TYPE.into(), layer.into());
    metadata.insert(GEOMETRY.into(), primary.map_or(NO_GEOMETRY.into(), |index| index.to_string()));
    Ok(Schema::new_with_metadata(Vec::from_iter(fields), metadata))
}

fn parsed(text: Option<&String>, standard: &str) -> Result<Value> {
    let value = text.filter(|text| !text.is_empty()).map_or(Ok(Value::Null), |text| serde_json::from_str(text));
    value.map_err(|error| Error::data(format!("the {standard} metadata is not JSON: {error}")))
}

fn is_binary(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => is_binary(values),
        _ => matches!(data_type, DataType::Binary | DataType::LargeBinary | DataType::BinaryView),
    }
}

/// What GeoArrow, or else the metadata of a table from GeoParquet, says of a column that is geometry.
fn mark_of(field: &Field, geo: &Value) -> Result<Option<Value>> {
    let extension = field.metadata().get(EXTENSION).and_then(|name| name.split_once('.'));
    let column = &geo["columns"][field.name()];
    let (encoding, mark) = match extension {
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
    if encoding.eq_ignore_ascii_case("wkb") && is_binary(field.data_type()) {
        return Ok(Some(mark));
    }
    let remedy = "make it WKB, or pass --geometry none to write it as an attribute";
    Err(Error::unsupported(format!("the geometry is {encoding} in {}; {remedy}", field.data_type())))
}

fn named(fields: &[&Field], name: &str) -> Result<usize> {
    let Some(index) = fields.iter().position(|field| field.name() == name) else {
        let names = listed(&Vec::from_iter(fields.iter().map(|field| field.name())));
        return Err(Error::usage(format!("--geometry: there is no column \"{name}\"; the columns are: {names}")));
    };
    match fields[index].data_type() {
        binary if is_binary(binary) => Ok(index),
        other => Err(Error::usage(format!("--geometry takes a column of WKB, and this is {other}")).in_column(name)),
    }
}

fn implied(row: &Field, fields: &[&Field], marks: &[Option<Value>], geo: &Value) -> Option<usize> {
    let declared = fields.iter().position(|field| geo["primary_column"] == **field.name());
    let ours = row.metadata().get(GEOMETRY).and_then(|index| index.parse().ok());
    let is_marked = |index: &usize| marks.get(*index).is_some_and(Option::is_some);
    let is_usual = |field: &&Field| {
        is_binary(field.data_type()) && USUAL_NAMES.iter().any(|usual| field.name().eq_ignore_ascii_case(usual))
    };
    declared.into_iter().chain(ours).chain(0..fields.len()).find(is_marked).or_else(|| fields.iter().position(is_usual))
}

fn rewritten(field: &Field, mark: Option<&Value>, warn: impl Fn(&str)) -> Field {
    let lasting = field.metadata().iter().filter(|(key, value)| LASTING_NOTES.contains(&key.as_str()) && *value != WKB);
    let mut notes: HashMap<String, String> = lasting.map(|(key, value)| (key.clone(), value.clone())).collect();
    if let Some(mark) = mark {
        if let Some(edges) = mark["edges"].as_str().filter(|edges| *edges != "planar") {
            warn(&format!("the edges of \"{}\" are {edges}, and are taken as straight", field.name()));
        }
        let crs = match mark["crs"].as_str().map(str::trim) {
            Some("" | "0") => Value::Null,
            Some(srid) if srid.parse::<u32>().is_ok() => format!("EPSG:{srid}").into(),
            _ => mark["crs"].clone(),
        };
        notes.insert(EXTENSION.into(), WKB.into());
        notes.insert(EXTENSION_METADATA.into(), json!({ "crs": crs }).to_string());
    }
    let data_type = if let DataType::Dictionary(_, values) = field.data_type() { values } else { field.data_type() };
    Field::new(field.name(), data_type.clone(), true).with_metadata(notes)
}
