//! A writer, with an input for each of its feature types.

use serde_json::{Value, json};

use super::columns::geometry_kind;
use super::feature_type::FeatureType;
use super::format::{Format, Set, Side, Table, Writing};
use super::mentions::{format_attributes, is_among};
use super::options::Options;
use super::{Draft, Job, connection, port_for};
use crate::element::Element;
use crate::gap::Outcome;
use crate::{values, words};

/// As a source of a dynamic schema, the features themselves.
pub(super) const FIRST_FEATURE: &str = "SCHEMA_FROM_FIRST_FEATURE";

/// What one feature type comes to. `dataset` is encoded.
pub(super) fn writing(
    (ours, side): (&str, &Side<Writing>),
    dataset: &str,
    options: &Options<'_>,
    own: &FeatureType<'_>,
) -> Outcome<Writing> {
    let mut writing = Writing::default();
    writing.node.set("dataset", values::text(dataset));
    writing.node.set("format", ours);
    writing.node.set("fit", "nearest");
    writing.node.set("skip_empty_layers", !options.flag("ALWAYS_CREATE_FEATURE_TYPES", false)?);
    let name = if own.fan_out.is_empty() {
        json!({ "text": own.name })
    } else {
        values::expression(&own.fan_out, options.macros)?
    };
    writing.layer.set("layer", name);
    for column in &own.columns {
        // Until the format has had its say, one of no known type is null.
        writing.layer.table("attributes")[&column.name] = column.our_type().into();
        if !column.value.is_empty() {
            writing.layer.table("values")[&column.name] = values::expression(&column.value, options.macros)?;
        }
    }
    let kinds = own.geometries.iter().map(|name| geometry_kind(name)).collect::<Option<Vec<_>>>();
    match kinds {
        Some(kinds) if kinds.len() == 1 && kinds[0] != "any" => writing.layer.set("geometry", kinds),
        None if own.geometries.len() == 1 => return Err(options.gap("this kind of geometry").with(&own.geometries[0])),
        _ => {}
    }
    writing.layer.set("dynamic", own.is_dynamic);
    (side.translate)(options, own, &mut writing)?;
    let declared = |name: &str| writing.layer.get("attributes").and_then(|all| all.get(name));
    if let Some(column) = own.columns.iter().find(|column| declared(&column.name).is_some_and(Value::is_null)) {
        return Err(options.gap(format!("the type {}", column.base())).with(&column.name));
    }
    if own.columns.is_empty() && !own.is_dynamic && !writing.layer.contains_key("attributes") {
        writing.layer.set("no_attributes", true);
    }
    let place = connection::present(dataset, options.macros).replace('\\', "/").to_lowercase();
    if let Some((_, inner)) = format!("{place}/").split_once(".zip/") {
        if inner.matches('/').count() > usize::from(!writing.node.contains_key("folder")) || ours == "FILEGDB" {
            return Err(options.gap("a folder within an archive"));
        }
        // FME makes an archive anew.
        writing.node.set("mode", "replace");
        (writing.is_shareable, writing.can_take_turns) = (false, false);
    }
    let settings = std::mem::take(&mut writing.settings);
    writing.node.set("settings", settings);
    Ok(writing)
}

/// Adds the layer to the node, and gives its input.
pub(super) fn add_layer(node: &mut Table, name: &str, Writing { mut layer, lists, .. }: Writing) -> String {
    for (key, item) in lists {
        let list = &mut node.table("settings")[key];
        *list = list.as_str().map_or(item.clone(), |earlier| format!("{earlier},{item}")).into();
    }
    let port = port_for(name, node.table("layers").as_object().unwrap_or(&Table::new()));
    layer.retain(|key, value| key != "layer" || *value != json!({ "text": port }));
    node.table("layers")[&port] = layer.into();
    port
}

/// A writer's coordinate system is that of features which have none, and others are reprojected to it.
pub(super) fn set_crs(node: &mut Table, crs: &str) {
    for key in ["crs", "to_crs"].into_iter().filter(|_| !crs.is_empty()) {
        node.set(key, crs);
    }
}

/// A file of these formats has an extension. A name without one is a folder, whether that exists or not.
fn names_a_folder(format: &str, dataset: &str) -> bool {
    let last = dataset.rsplit(['/', '\\']).next().unwrap_or_default();
    is_among(format, "GML OGCKML GEOJSON OGCGEOPACKAGE XLSX") && !dataset.is_empty() && !last.contains('.')
}

/// A node of ours, of which one of FME's writers may need several.
struct Part {
    common: Table,
    node: Table,
    name: String,
}

impl Job<'_> {
    pub(super) fn add_writer(&mut self, dataset: &Element) {
        let types = Vec::from_iter(self.feature_types_of(dataset).into_iter().filter(|own| self.is_linked(own)));
        // FME opens a writer for its first feature.
        if types.is_empty() {
            return;
        }
        if dataset.get("FORMAT") == "FILECOPY" {
            return self.add_file_copy(dataset, &types);
        }
        let before = self.made.gaps.len();
        let parts = self.writer(dataset, &types).map_err(|gap| self.report(dataset, [gap])).unwrap_or_default();
        if self.made.gaps.len() > before {
            return types.iter().for_each(|own| drop(self.made.sinks.remove(own.get("IDENTIFIER"))));
        }
        for Part { node, name, .. } in parts {
            self.made.drafts.push(Draft {
                section: "writers",
                name,
                place: dataset.place.clone(),
                settings: node.into(),
            });
        }
    }

    fn writer(&mut self, dataset: &Element, types: &[&Element]) -> Outcome<Vec<Part>> {
        let (format, options) = (Format::writing(dataset.get("FORMAT"))?, self.options_of(dataset, "writer"));
        let (place, fan_out) = self.fan_out(dataset)?;
        let (crs, mut parts) = (options.others(dataset.attributes.clone()).fixed("COORDSYS")?, Vec::<Part>::new());
        for element in types {
            let own = FeatureType::of(element, &options);
            let translated = writing(format, place, &options, &own).and_then(|mut writing| {
                if fan_out.is_null() && names_a_folder(format.0, &connection::present(place, self.macros)) {
                    writing.node.set("folder", true);
                }
                let schemas = self.make_dynamic(element, &options, &mut writing)?;
                let is_set = |name: &&str| self.mentions.by_a_transformer(name) && !is_among(name, writing.accepts);
                let is_no_column = |name: &&str| own.columns.iter().all(|column| column.name != *name);
                match format_attributes(dataset).filter(is_no_column).find(is_set) {
                    Some(name) => Err(options.gap(format!("the attribute {name}"))),
                    None => Ok((writing, schemas)),
                }
            });
            let (writing, schemas) = match translated {
                Ok(translated) => translated,
                Err(gap) => {
                    self.report(element, [gap]);
                    continue;
                }
            };
            self.report(element, format.1.unread(&own.options));
            if writing.holds_one_layer && types.len() > 1 && fan_out.is_null() {
                return Err(options.gap("several feature types in one file"));
            }
            let index = parts.iter().position(|part| part.common == writing.node).unwrap_or(parts.len());
            if index == parts.len() {
                if index > 0 && !writing.is_shareable && !writing.can_take_turns {
                    return Err(options.gap("feature types that differ in how they are written"));
                }
                let mut node = writing.node.clone();
                if !writing.is_shareable && (index > 0 || self.is_written_twice(dataset)) {
                    parts
                        .iter_mut()
                        .map(|part| &mut part.node)
                        .chain([&mut node])
                        .for_each(|own| own.set("publish_early", true));
                }
                node.set("fan_out", fan_out.clone());
                set_crs(&mut node, &crs);
                parts.push(Part { common: writing.node.clone(), node, name: (self.name)(dataset.get("KEYWORD")) });
            }
            let Part { node, name, .. } = &mut parts[index];
            let port = add_layer(node, &own.name, writing);
            self.made.sinks.insert(element.get("IDENTIFIER").to_owned(), (name.clone(), port));
            for link in schemas {
                let links = &mut node.table("inputs")["Schema"];
                let mut all = links.as_array().cloned().unwrap_or_default();
                all.extend((!all.contains(&link)).then_some(link));
                *links = all.into();
            }
        }
        if !parts.is_empty() {
            self.report(dataset, format.1.unread(&options));
        }
        Ok(parts)
    }

    /// Whether another writer, or a FeatureWriter, has the same dataset.
    fn is_written_twice(&self, dataset: &Element) -> bool {
        let writers =
            self.root.listed("DATASETS", "DATASET").filter(|own| own.is_enabled() && own.get("IS_SOURCE") == "false");
        let nodes = self
            .root
            .listed("TRANSFORMERS", "TRANSFORMER")
            .filter(|own| own.is_enabled() && own.get("TYPE") == "FeatureWriter");
        let parameters =
            nodes.flat_map(|own| own.children("XFORM_PARM")).filter(|own| own.get("PARM_NAME") == "DATASET");
        let places = writers.map(|own| own.get("DATASET")).chain(parameters.map(|own| own.get("PARM_VALUE")));
        let plain = |place| connection::present(place, self.macros).replace('\\', "/").to_lowercase();
        let own = plain(dataset.get("DATASET"));
        !own.is_empty() && places.filter(|place| plain(place) == own).count() > 1
    }

    /// The dataset or its folder, encoded, and the expression for the name within that folder.
    fn fan_out<'e>(&self, dataset: &'e Element) -> Outcome<(&'e str, Value)> {
        if dataset.get("FANOUT") == "Yes" {
            let [prefix, attribute, suffix] =
                ["FANOUT_PREFIX", "FANOUT_ID_ATTR", "FANOUT_SUFFIX"].map(|own| dataset.get(own));
            let name = values::expression(&format!("{prefix}@Value({attribute}){suffix}"), self.macros)?;
            return Ok((dataset.get("FANOUT_DIRECTORY"), name));
        }
        let name = match dataset.get("FANOUT_EXPRESSION") {
            "" | "<Unused>" => Value::Null,
            _ if dataset.get("FANOUT_GROUP") == "NO" => Value::Null,
            encoded => values::expression(encoded, self.macros)?,
        };
        Ok((dataset.get("DATASET"), name))
    }

    /// Gives the links that bring the readers' schemas.
    fn make_dynamic(&self, element: &Element, options: &Options<'_>, writing: &mut Writing) -> Outcome<Vec<Value>> {
        if element.get("DYNAMIC_SCHEMA") != "true" {
            return Ok(Vec::new());
        }
        let names = |key| {
            let cells = words::cells(element.get(key), ' ');
            Vec::from_iter(cells.iter().filter(|cell| !cell.is_empty()).map(|cell| words::decode(cell)))
        };
        let sources = names("DYNAMIC_SCHEMA_SOURCES");
        if sources.is_empty() {
            // With no source of a schema, the features are written as they are.
            writing.layer.retain(|key, _| key == "layer" || key == "attributes");
            writing.layer.set("dynamic", false);
            writing.node.set("skip_empty_layers", false);
            return Ok(Vec::new());
        }
        writing.layer.set("without", names("DYNAMIC_SCHEMA_ATTRIBUTES_TO_REMOVE"));
        match (element.get("DYNAMIC_SCHEMA_DEFINITION"), element.get("DYNAMIC_SCHEMA_DEFINITION_NAME")) {
            ("" | "AUTOMATIC", _) | (_, "") => {}
            (_, name) => writing.layer.set("schema_name", values::expression(name, self.macros)?),
        }
        let mut links = Vec::new();
        for keyword in sources.iter().filter(|source| *source != FIRST_FEATURE) {
            match self.schemas.get(keyword) {
                // A reader that has a gap has been reported.
                Some(link) => links.extend(link.clone().map(Value::from)),
                // One that is disabled gives no schemas.
                None if sources.len() > 1 => {}
                None => return Err(options.gap("a schema from a reader that is not there").with(keyword)),
            }
        }
        Ok(links)
    }
}
