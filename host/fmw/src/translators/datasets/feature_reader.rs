use serde_json::{Value, json};

use crate::datasets::embedded::{self, Reading, Set, Table};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::{values, words};

pub(super) const FEATURE_READER: Translator = Translator {
    fme_type: "FeatureReader",
    versions: 8..=18,
    // What the editor has learnt of the dataset, and how it shows the ports. A cache changes only the speed.
    editor_only: &[
        "ATTRIBUTES",
        "ATTRIBUTE_TYPES",
        "FORMAT_ATTRIBUTE_TYPES",
        "GEOMETRY_TYPES",
        "AVAILABLE_FEATURE_TYPES",
        "SUPPORTED_SPATIAL_INTERACTIONS",
        "FORCE_REFRESH_OUTPUTS",
        "OUTPUT_USE_SCHEMA_CACHE",
        "OUTPUT_PORTS_MODE",
        "SELECTED_PORTS",
        "PORTS_FROM_FTTR",
        "SINGLE_PORT",
        "ENABLE_CACHE",
        "CACHE_TIMEOUT_HRS",
    ],
    translate,
};

fn translate(node: &Node<'_>) -> Outcome<Translation> {
    let mut reading = embedded::reading(node)?;
    embedded::expose(&mut reading, &node.attributes("ATTRS_TO_EXPOSE")?);
    let Reading { node: mut own, mut settings, attributes, own: of_all_layers, has_own_sql, .. } = reading;
    if of_all_layers.contains_key("where") || of_all_layers.contains_key("source_where") {
        return Err(node.gap("a WHERE clause among the format's options"));
    }
    let is_database = own.get("format").is_some_and(|format| format == "POSTGIS");
    match own.get("dataset") {
        Some(Value::Array(all)) => {
            let (first, further) = (json!({ "text": all.first() }), all.iter().skip(1).cloned().collect::<Value>());
            if node.fixed("DATASET")?.contains("@Value(") {
                return Err(node.gap("several datasets from attributes"));
            }
            own.set("dataset", first);
            own.set("further_datasets", further);
        }
        Some(Value::String(dataset)) if is_database || node.raw("DATASET").starts_with("<quote>") => {
            own.set("dataset", json!({ "text": dataset }));
        }
        _ if node.raw("DATASET").is_empty() => {}
        _ => own.set("dataset", node.expression("DATASET")?),
    }
    let ports = Vec::from_iter(node.outputs().into_iter().filter(|port| !port.starts_with('<') && port != "INITIATOR"));
    let mut layers = layers(node, &own)?;
    let mut translation = Translation::new("FeatureReader", Value::Null).output("<OTHER>", "<Generic>");
    // Within one schema, a database's tables go by their own names.
    let schema =
        layers.first().and_then(|layer| layer.as_str()?.split_once('.')).map(|(schema, _)| format!("{schema}."));
    let prefix = schema.filter(|_| is_database).unwrap_or_default();
    for layer in layers.iter_mut().filter(|_| !prefix.is_empty()) {
        let table = layer.as_str().and_then(|name| name.strip_prefix(&prefix));
        *layer = table.ok_or_else(|| node.gap("tables of several schemas"))?.into();
        settings.set("SCHEMA", prefix.trim_end_matches('.'));
    }
    let ours = Vec::from_iter(ports.iter().map(|port| port.strip_prefix(&prefix).unwrap_or(port)));
    translation = ports.iter().zip(&ours).fold(translation, |translation, (port, ours)| translation.output(port, ours));
    own.set("settings", settings);
    own.set("attributes", attributes);
    own.set("layers", layers);
    own.set("may_lack_layers", !is_database);
    own.set("ports", ours);
    own.set("crs", Some(node.fixed("COORDSYS")?).filter(|crs| !crs.is_empty()));
    own.set("max_features", Some(node.fixed("MAX_FEATURES")?).filter(|most| !most.is_empty()));
    own.set(if has_own_sql { "source_where" } else { "where" }, condition(node)?);
    own.set("spatial_filter", spatial_filter(node)?);
    combine(node, &mut own)?;
    for (name, values) in [
        ("FTTR_SEPARATOR", &["SPACE"][..]),
        ("ORDER_RESULTS", &["No"]),
        ("CLIP_TO_ENVELOPE", &["No"]),
        ("INITIATOR_FIRST_OUTPUT", &["default"]),
        ("OUTPUT_ADD_SCHEMA_ATTRIBUTES", &["No"]),
        ("READER_BEHAVIOR", &["SELECTFEATTYPES", "Constraint Parameters"]),
    ] {
        node.require(name, values)?;
    }
    let shown =
        [("", "both"), ("Schema and Data Features", "both"), ("Data Features", "data"), ("Schema Features", "schema")];
    match node.choice("OUTPUT_FEATURES_DISPLAY", &shown)? {
        "data" => translation = translation.never("<SCHEMA>"),
        "schema" => {
            translation.outputs.clear();
            translation = ports.iter().fold(translation.never("<OTHER>"), |translation, port| translation.never(port));
        }
        _ => {}
    }
    Ok(Translation { settings: own.into(), ..translation })
}

/// None where the reader gives all features one type, as then it is that which was chosen.
fn layers(node: &Node<'_>, own: &Table) -> Outcome<Vec<Value>> {
    let cells = words::cells(&node.resolved("FEATURETYPES")?, ' ');
    let cells = Vec::from_iter(cells.iter().filter(|cell| !cell.is_empty()));
    match own.get("merge").and_then(Value::as_str) {
        Some(name) if cells.iter().all(|cell| *cell == name) => Ok(Vec::new()),
        Some(_) => Err(node.gap("feature types that the format does not give")),
        None => cells.into_iter().map(|cell| values::expression(cell, node.macros)).collect(),
    }
}

fn condition(node: &Node<'_>) -> Outcome<Option<String>> {
    if node.fixed("WHERE")?.trim().is_empty() {
        return Ok(None);
    }
    let text = values::text(node.raw("WHERE"));
    // An attribute's value is never taken for SQL.
    let is_one_value = text.trim().starts_with("@Value(") && text.trim().find(')') == Some(text.trim().len() - 1);
    let has_function = |rest: &str| {
        let name = rest.split('(').next().unwrap_or_default();
        rest.contains('(') && !name.is_empty() && name.chars().all(char::is_alphanumeric) && name != "Value"
    };
    if is_one_value || text.split('@').skip(1).any(has_function) || text.starts_with("FME_CONDITIONAL:") {
        return Err(node.gap("a WHERE clause that is worked out for each feature"));
    }
    Ok(Some(text))
}

fn spatial_filter(node: &Node<'_>) -> Outcome<Option<&'static str>> {
    let value = node.fixed("INTERACT")?.replace("OGC-", "").replace([' ', '_'], "").to_lowercase();
    Ok(Some(match value.strip_prefix("initiator").and_then(|rest| rest.strip_suffix("result")).unwrap_or(&value) {
        "" | "none" | "<nospatialfilter>" => return Ok(None),
        "envelopeintersects" | "boundingboxesintersect" => "envelope_intersects",
        "intersects" => "intersects",
        "contains" => "contains",
        "within" | "iswithin" => "within",
        "equals" => "equals",
        "touches" => "touches",
        "crosses" => "crosses",
        "overlaps" => "overlaps",
        "disjoint" | "isdisjointfrom" => "disjoint",
        _ => return Err(node.gap("this value of INTERACT").with(node.fixed("INTERACT")?)),
    }))
}

fn combine(node: &Node<'_>, own: &mut Table) -> Outcome<()> {
    let modes = [
        ("", None),
        ("Only Use Result", None),
        ("Merge Initiator and Result", Some("merge")),
        ("Only Use Initiator", Some("replace")),
        ("Prefix Initiator", Some("prefix")),
    ];
    let mode = node.choice("ATTR_ACCUM_MODE", &modes)?;
    own.set("initiator_attributes", mode);
    if mode == Some("merge") {
        let conflicts = [("", "original"), ("Use Result", "original"), ("Use Initiator", "incoming")];
        own.set("conflict", node.choice("ATTR_CONFLICT_RES", &conflicts)?);
        node.require("ATTR_IGNORE_NULLS", &["No"])?;
    }
    if mode == Some("prefix") {
        own.set("prefix", node.text("ATTR_PREFIX")?);
    }
    node.inactive(&["ATTR_CONFLICT_RES", "ATTR_IGNORE_NULLS", "ATTR_PREFIX"]);
    own.set(
        "initiator_geometry",
        node.choice("COMBINE_GEOM", &[("", None), ("Use Result", None), ("Use Initiator", Some(true))])?,
    );
    Ok(())
}
