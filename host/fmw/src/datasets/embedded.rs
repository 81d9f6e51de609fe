//! The reader or writer within a transformer, whose options are parameters that start with the format's name.

use serde_json::Value;

use super::feature_type::{Column, FeatureType};
use super::format::Format;
pub use super::format::{Reading, Set, Table};
use super::options::Options;
use super::{readers, writers};
use crate::gap::{Gap, Outcome};
use crate::node::Node;
use crate::words;

/// What the editor keeps about the format and its dialog.
const ABOUT_THE_FORMAT: [&str; 4] = ["FORMAT_PARAMS", "FORMAT_DIRECTIVES", "WRITER_METAFILE", "WRITER_DIRECTIVES"];

/// The format's name, and its options.
fn options_of<'a>(node: &Node<'a>, role: &str) -> Outcome<(String, Options<'a>)> {
    let format = node.fixed("FORMAT")?;
    let prefix = format!("{format}_");
    let own =
        node.parameters().filter_map(|(name, _)| Some((name.strip_prefix(&prefix)?.into(), node.raw(name).into())));
    let options = Options::new(format!("{format} {role}"), own.collect(), node.macros);
    node.inactive(&ABOUT_THE_FORMAT);
    Ok((format, options))
}

fn first_of(gaps: Vec<Gap>) -> Outcome<()> {
    gaps.into_iter().next().map_or(Ok(()), Err)
}

/// `dataset`, `format` and `settings`, from the node's `DATASET`, `FORMAT` and the format's options.
pub fn source(node: &Node<'_>) -> Outcome<Table> {
    let Reading { node: mut own, settings, .. } = reading(node)?;
    own.retain(|key, _| key == "dataset" || key == "format");
    own.set("settings", settings);
    Ok(own)
}

/// All that the node's reader comes to, with the format attributes that it exposes.
pub(crate) fn reading(node: &Node<'_>) -> Outcome<Reading> {
    let (name, options) = options_of(node, "reader")?;
    if options.raw("FIELD_NAMES_LINE") == "0" {
        return Err(options.gap("a file without field names, whose columns are not known"));
    }
    let format = Format::reading(&name)?;
    let mut reading = readers::reading(format, node.raw("DATASET"), &options, &FeatureType::blank(&options))?;
    if !readers::search_envelope(&options)?.is_null() {
        return Err(options.gap("a search envelope within a transformer"));
    }
    let exposed = words::cells(options.raw(&format!("{name}_EXPOSE_FORMAT_ATTRS")), ' ');
    let exposed = exposed.iter().filter_map(|own| own.split(',').next()).filter(|name| !name.is_empty());
    // The kind of geometry is shown for the writer of the same format, which here goes by the geometry itself.
    let lacking = reading.expose(exposed).into_iter().find(|name| !name.ends_with("_type"));
    lacking.map_or(Ok(()), |name| Err(options.gap(format!("the attribute {name}"))))?;
    first_of(format.1.unread(&options)).map(|()| reading)
}

/// Has the reader add those of the attributes that it can.
pub(crate) fn expose(reading: &mut Reading, names: &[String]) {
    reading.expose(names.iter().map(String::as_str));
}

/// One feature type of a FeatureWriter.
pub(crate) struct Input {
    /// FME's name for the port, as the feature type gives it.
    pub port: String,
    pub name: String,
    pub ours: String,
}

/// The settings of a FeatureWriter, and its inputs.
pub(crate) fn writer(node: &Node<'_>) -> Outcome<(Table, Vec<Input>)> {
    let (name, options) = options_of(node, "writer")?;
    let (format, mut inputs) = (Format::writing(&name)?, Vec::new());
    let (mut common, mut whole) = (None, Table::new());
    for text in node.raw("WRITER_FEATURE_TYPE_PARAMS").split(';').filter(|text| !text.is_empty()) {
        let (head, list) = text.split_once(',').unwrap_or((text, ""));
        let (name, port) = head.rsplit_once(':').unwrap_or((head, head));
        let parameters = Options::of_list("FeatureWriter".into(), list, node.macros);
        let own = feature_type(&parameters, &options)?;
        let mut writing = writers::writing(format, node.raw("DATASET"), &options, &own)?;
        if own.is_dynamic {
            make_dynamic(&parameters, &mut writing.layer)?;
        }
        first_of(format.1.unread(&own.options))?;
        first_of(parameters.unread("ftp_writer ftp_attribute_source ftp_format_attributes ftp_dynamic_*", ""))?;
        if *common.get_or_insert_with(|| writing.node.clone()) != writing.node {
            return Err(options.gap("feature types that differ in how they are written"));
        }
        if whole.is_empty() {
            whole.clone_from(&writing.node);
        }
        let ours = writers::add_layer(&mut whole, &own.name, writing);
        inputs.push(Input { port: words::decode(port), name: words::decode(name), ours });
    }
    common.ok_or_else(|| node.gap("no feature type"))?;
    writers::set_crs(&mut whole, &node.fixed("COORDSYS")?);
    first_of(format.1.unread(&options)).map(|()| (whole, inputs))
}

fn feature_type<'a>(parameters: &Options<'a>, options: &Options<'a>) -> Outcome<FeatureType<'a>> {
    let cells = |name| Vec::from_iter(words::cells(parameters.raw(name), ',').iter().map(|cell| words::decode(cell)));
    let (declared, mut values) = (cells("ftp_user_attributes"), cells("ftp_user_attribute_values").into_iter());
    let column = |pair: &[String]| Column {
        name: pair[0].clone(),
        kind: pair[1].clone(),
        value: values.next().unwrap_or_default(),
    };
    let (name, is_dynamic) = (parameters.raw("ftp_feature_type_name"), parameters.flag("ftp_dynamic_schema", false)?);
    let geometry = match (parameters.raw("ftp_dynamic_geometry"), parameters.raw("ftp_geometry")) {
        (own, _) if is_dynamic && !own.is_empty() => own,
        (_, own) => own,
    };
    let fan_out = match parameters.raw("ftp_feature_type_name_exp") {
        "" if name.contains("$(") => name,
        own => own,
    };
    Ok(FeatureType {
        name: name.to_owned(),
        qualifier: parameters.raw("ftp_feature_type_qualifier").to_owned(),
        fan_out: fan_out.to_owned(),
        columns: declared.chunks_exact(2).map(column).collect(),
        geometries: geometry.split_whitespace().map(str::to_owned).collect(),
        is_dynamic,
        options: Options::of_list(options.owner().to_owned(), parameters.raw("ftp_format_parameters"), options.macros),
        ..FeatureType::blank(options)
    })
}

/// Only the features can bring a schema to a transformer.
fn make_dynamic(parameters: &Options<'_>, layer: &mut Table) -> Outcome<()> {
    if parameters.fixed("ftp_dynamic_schema_sources")? != writers::FIRST_FEATURE {
        return Err(parameters.gap("a dynamic schema from a reader"));
    }
    let name = parameters.raw("ftp_dynamic_schema_def_name");
    if !name.is_empty() && parameters.raw("ftp_dynamic_schema_def_name_type") != "DYN_SCHEMA_PROP_AUTO" {
        layer.set("schema_name", crate::values::expression(name, parameters.macros)?);
    }
    if layer.get("layer").and_then(|name| name.get("text")).and_then(Value::as_str) == Some("") {
        return Err(parameters.gap("a dynamic feature type without a name"));
    }
    for known in ["ftp_dynamic_feature_type_name_type", "ftp_dynamic_geometry_type"] {
        parameters.raw(known);
    }
    first_of(
        parameters.unread("ftp_writer ftp_attribute_source ftp_format_attributes ftp_dynamic_schema_def_name_type", ""),
    )
}
