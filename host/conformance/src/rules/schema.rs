//! The schema against the data.

use std::path::Path;

use geoferry_abi::GF_SUPPORT_FINAL_SCHEMA;
use geoferry_catalogue::Format;
use geoferry_data::{ColumnBuilder, Feature, Layer, Result, Table};
use geoferry_formats::{fme_habits, read_schema};

use crate::bench::{Bench, Outcome, name_of, skipped};
use crate::reading::{Piece, Reading};

const FIX: &str = "Work out the schema and the data's columns in one place, so that the two cannot differ.";

pub(super) fn against_data(bench: &Bench) -> Outcome {
    bench.samples()?.iter().try_for_each(|sample| check_sample(bench, sample))
}

fn check_sample(bench: &Bench, sample: &Path) -> Outcome {
    let name = name_of(sample);
    let fail = |seen: String, fix: &str| bench.journal.fail(&format!("in {name}, {seen}"), fix);
    bench.journal.doing(&format!("reading {name}"));
    let mut reading = Reading::create(bench, sample)?;
    let reads_tables = reading.plugin.reads_tables();
    let is_final = reads_tables && reading.plugin.has_support_for(GF_SUPPORT_FINAL_SCHEMA);
    reading.open()?;
    let pieces = reading.remaining_pieces()?;
    reading.close()?;
    let tables = Vec::from_iter(pieces.iter().filter_map(|piece| match piece {
        Piece::Table(table) => Some(table),
        Piece::Feature(_) => None,
    }));
    if let Some(seen) = changing_columns(&tables).filter(|_| is_final) {
        fail(seen, "Give every table of a layer the same columns, or stop claiming GF_SUPPORT_FINAL_SCHEMA.");
    }

    bench.journal.doing(&format!("reading the schema of {name}"));
    let (session, dataset) = (bench.session()?, bench.source(sample));
    let Some(layers) = read_schema(&session, &dataset, &[])? else {
        return if is_final { Ok(()) } else { skipped("the reader has neither read_schema nor read_layer") };
    };
    for piece in &pieces {
        let feature_type = match piece {
            Piece::Table(table) => &table.layer().name,
            Piece::Feature(feature) => &feature.feature_type,
        };
        let mismatch = match (layers.iter().find(|layer| layer.name == *feature_type), piece) {
            (None, _) => Some("is in the data and not in the schema".to_owned()),
            (Some(layer), Piece::Table(table)) => table_mismatch(layer, table.layer(), is_final),
            (Some(layer), Piece::Feature(feature)) => feature_mismatch(layer, feature, bench.format())?,
        };
        if let Some(mismatch) = mismatch {
            fail(format!("layer \"{feature_type}\" {mismatch}"), FIX);
            break;
        }
    }
    for layer in layers.iter().filter(|layer| reads_tables && tables.iter().all(|t| t.layer().name != layer.name)) {
        let seen = format!("layer \"{}\" is in the schema, and read_table never gave it", layer.name);
        fail(seen, "Give a layer without features as one table of no rows.");
    }
    if let Some(last) = layers.last() {
        bench.journal.doing(&format!("reading the schema of one layer of {name}"));
        let chosen = read_schema(&session, &dataset, std::slice::from_ref(&last.name))?.unwrap_or_default();
        if chosen.iter().all(|layer| layer.name != last.name) {
            let seen = format!("layer \"{}\" is not in the schema when an ID parameter asks for it", last.name);
            fail(seen, "Take the wanted names from mapping->fetch_feature_types, or ignore the parameters.");
        }
    }
    Ok(())
}

fn columns(layer: &Layer) -> String {
    let attributes = layer.attributes.iter().map(|attribute| format!("{} {}", attribute.name, attribute.type_name()));
    Vec::from_iter(attributes.chain(layer.geometry.as_ref().map(|_| "geometry".to_owned()))).join(", ")
}

fn changing_columns(tables: &[&Table]) -> Option<String> {
    tables.iter().map(|table| table.layer()).find_map(|layer| {
        let first = tables.iter().map(|table| table.layer()).find(|first| first.name == layer.name)?;
        let (before, after) = (columns(first), columns(layer));
        (before != after).then(|| format!("layer \"{}\" has the columns ({before}) and later ({after})", layer.name))
    })
}

fn table_mismatch(declared: &Layer, found: &Layer, is_final: bool) -> Option<String> {
    let is_declared = |name: &String| declared.index_of(name).is_some();
    let is_covered = found.attributes.iter().all(|attribute| is_declared(&attribute.name));
    let (in_schema, in_data) = (columns(declared), columns(found));
    if !is_covered || (is_final && in_schema != in_data) {
        return Some(format!("has the columns ({in_schema}) in the schema and ({in_data}) in the data"));
    }
    crs_mismatch(declared, found.crs())
}

fn feature_mismatch(declared: &Layer, feature: &Feature, format: &Format) -> Result<Option<String>> {
    for (name, value) in feature.attributes() {
        let Some(attribute) = declared.index_of(name).map(|index| &declared.attributes[index]) else {
            // FME's schemas leave out lists, and attributes that are the format's and not the user's.
            if fme_habits::apply_to(format) {
                continue;
            }
            return Ok(Some(format!("has the attribute \"{name}\" in the data and not in the schema")));
        };
        let meant = fme_habits::apply_to(format).then(|| fme_habits::meaning(value, attribute)).flatten();
        let value = meant.as_ref().unwrap_or(value);
        if ColumnBuilder::new(attribute, 1)?.push(value).is_err() && !fits_loosely(attribute, value) {
            let declared = attribute.type_name();
            return Ok(Some(format!(
                "declares \"{name}\" as {declared}, and has the value \"{:.60}\"",
                value.to_string()
            )));
        }
    }
    Ok(crs_mismatch(declared, feature.crs.as_deref()))
}

/// FME's types cannot say that times have offsets or nanoseconds.
fn fits_loosely(attribute: &geoferry_data::Attribute, value: &geoferry_data::Value<'_>) -> bool {
    use arrow_schema::DataType::{Time64, Timestamp};
    use geoferry_data::Value::{DateTime, Time};
    matches!((&attribute.data_type, value), (Timestamp(..), DateTime(_)) | (Time64(_), Time(_)))
}

fn crs_mismatch(declared: &Layer, found: Option<&str>) -> Option<String> {
    let (declared, found) = (declared.crs()?, found?);
    let is_same = super::round_trip::is_same_crs(declared, found);
    (!is_same).then(|| format!("has the CRS {declared:.60} in the schema and {found:.60} in the data"))
}
