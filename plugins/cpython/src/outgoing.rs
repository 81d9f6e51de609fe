//! Features on their way to Python, with flat names and plain values, as `FMEFeature` holds them.
//!
//! A batch is a feature type, a CRS, the `FME_ATTR_` type of each column, and rows of attributes, WKB and notes.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use arrow_schema::DataType;
use geoferry_data::{Feature, Result, Table, Value};

use crate::notes::{self, Note};
use crate::pickle::{Pickler, Shared};
use crate::plain::Hidden;

pub(crate) fn write_table(pickler: &mut Pickler, table: &Table, rows: Range<usize>) -> Result<()> {
    let (layer, cells) = (table.layer(), table.cells()?);
    let shared_names = Vec::from_iter(layer.attributes.iter().map(|attribute| pickler.share(&attribute.name)));
    let mut notes = String::new();
    layer.attributes.iter().for_each(|column| notes::write_for_column(&column.name, &column.data_type, &mut notes));
    let (common_length, common_notes) = (notes.len(), pickler.share(&notes));

    let types = layer.attributes.iter().map(|attribute| (attribute.name.as_str(), fme_type(&attribute.data_type)));
    begin_batch(pickler, &layer.name, layer.crs(), types);
    for row in rows {
        pickler.begin();
        pickler.begin_dictionary();
        for ((attribute, shared_name), column) in layer.attributes.iter().zip(&shared_names).zip(&cells) {
            write_attribute(pickler, &attribute.name, *shared_name, &column.get(row), &mut notes);
        }
        pickler.end_dictionary();
        write_wkb(pickler, table.wkb(row));
        if notes.len() == common_length {
            pickler.shared(common_notes);
        } else {
            pickler.text(&notes);
            notes.truncate(common_length);
        }
        pickler.end_tuple();
    }
    end_batch(pickler);
    Ok(())
}

pub(crate) fn write_features(pickler: &mut Pickler, features: &[Feature]) {
    let (mut shared_names, mut notes) = (HashMap::new(), String::new());
    pickler.begin();
    for run in features.chunk_by(|one, next| one.feature_type == next.feature_type && one.crs == next.crs) {
        begin_batch(pickler, &run[0].feature_type, run[0].crs.as_deref(), std::iter::empty());
        for feature in run {
            pickler.begin();
            pickler.begin_dictionary();
            for (name, value) in feature.attributes() {
                let shared_name = *shared_names.entry(name).or_insert_with(|| pickler.share(name));
                write_attribute(pickler, name, shared_name, value, &mut notes);
            }
            pickler.end_dictionary();
            write_wkb(pickler, feature.wkb.as_deref());
            pickler.text(&notes);
            notes.clear();
            pickler.end_tuple();
        }
        end_batch(pickler);
    }
    pickler.end_list();
}

#[inline]
fn write_attribute(pickler: &mut Pickler, name: &str, shared_name: Shared, value: &Value<'_>, notes: &mut String) {
    match value {
        Value::Missing => {}
        Value::List(items) if !items.is_empty() => {
            write_flat(pickler, &mut name.strip_suffix("{}").unwrap_or(name).to_owned(), value, notes);
        }
        Value::List(_) | Value::Record(_) | Value::Json(_) => write_flat(pickler, &mut name.to_owned(), value, notes),
        _ => {
            pickler.shared(shared_name);
            pickler.value(value);
        }
    }
}

fn begin_batch<'a>(
    pickler: &mut Pickler,
    feature_type: &str,
    crs: Option<&str>,
    types: impl Iterator<Item = (&'a str, &'static str)>,
) {
    pickler.begin();
    pickler.text(feature_type);
    pickler.text(crs.unwrap_or_default());
    pickler.value(&Value::Record(types.map(|(name, fme_type)| (name.into(), fme_type.into())).collect()));
    pickler.begin();
}

fn end_batch(pickler: &mut Pickler) {
    pickler.end_list();
    pickler.end_tuple();
}

fn write_wkb(pickler: &mut Pickler, wkb: Option<&[u8]>) {
    pickler.value(&wkb.map_or(Value::Null, |wkb| Value::Bytes(wkb.into())));
}

/// Writes `name`, or else `name{0}`, `name{0}.member` and their like.
fn write_flat(pickler: &mut Pickler, name: &mut String, value: &Value<'_>, notes: &mut String) {
    let length = name.len();
    match value {
        Value::Missing => {}
        Value::List(items) if items.is_empty() => Note::EmptyList.write(name, notes),
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                write!(name, "{{{index}}}").expect("writing to a String cannot fail");
                write_flat(pickler, name, item, notes);
                name.truncate(length);
            }
        }
        Value::Record(members) => {
            for (member_name, member) in members {
                name.extend([".", member_name]);
                write_flat(pickler, name, member, notes);
                name.truncate(length);
            }
        }
        _ => {
            // A column of JSON also holds strings, which look the same in Python.
            if matches!(value, Value::Json(_)) {
                Note::Hides(Hidden::Json).write(name, notes);
            }
            pickler.text(name);
            pickler.value(value);
        }
    }
}

fn fme_type(data_type: &DataType) -> &'static str {
    match data_type {
        DataType::Boolean => "FME_ATTR_BOOLEAN",
        DataType::Int8 => "FME_ATTR_INT8",
        DataType::Int16 => "FME_ATTR_INT16",
        DataType::Int32 => "FME_ATTR_INT32",
        DataType::Int64 => "FME_ATTR_INT64",
        DataType::UInt8 => "FME_ATTR_UINT8",
        DataType::UInt16 => "FME_ATTR_UINT16",
        DataType::UInt32 => "FME_ATTR_UINT32",
        DataType::UInt64 => "FME_ATTR_UINT64",
        DataType::Float32 => "FME_ATTR_REAL32",
        DataType::Float64 | DataType::Decimal128(..) => "FME_ATTR_REAL64",
        _ => "FME_ATTR_STRING",
    }
}
