//! A reader, with a port for each of its feature types.

use serde_json::Value;

use super::feature_type::FeatureType;
use super::format::{Format, Reading, Set, Side, Table};
use super::mentions::{format_attributes, is_among};
use super::options::Options;
use super::{Draft, Job, connection, port_for};
use crate::element::Element;
use crate::gap::Outcome;
use crate::{values, words};

/// The attributes that every feature has here.
const ALWAYS_THERE: &str = "fme_feature_type fme_type fme_geometry";
const FACTS: [(&str, &str); 3] =
    [("fme_feature_type", "feature_type"), ("fme_basename", "basename"), ("fme_dataset", "dataset")];

/// What one feature type, or the blank one, comes to. `dataset` is encoded.
pub(super) fn reading(
    (ours, side): (&str, &Side<Reading>),
    dataset: &str,
    options: &Options<'_>,
    feature_type: &FeatureType<'_>,
) -> Outcome<Reading> {
    let mut reading = Reading::default();
    reading.node.set("dataset", connection::files(dataset, options.macros)?);
    reading.node.set("format", ours);
    (side.translate)(options, feature_type, &mut reading).map(|()| reading)
}

impl Reading {
    /// Has the reader add those of the format attributes that it can, and gives the others.
    pub(super) fn expose<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) -> Vec<&'n str> {
        let mut others = Vec::new();
        for name in names {
            if self.attributes.get("add").is_some_and(|added| added.get(name).is_some()) {
                continue;
            }
            match (FACTS.iter().find(|(own, _)| *own == name), self.row_number) {
                (Some((_, fact)), _) => self.attributes.table("add")[name] = (*fact).into(),
                (None, Some((own, offset))) if own == name => {
                    self.attributes.table("add")[name] = "row_number".into();
                    self.attributes.set("row_offset", offset);
                    // Blank rows have numbers too.
                    if self.settings.insert("EMPTY_ROWS".into(), "keep".into()).is_none() {
                        self.attributes.set("skip_blank_rows", true);
                    }
                }
                _ if name == self.geometry_attribute => {
                    self.attributes.table("geometry_kinds")[name] = name.trim_end_matches("type").into()
                }
                _ if is_among(name, self.provides) || is_among(name, ALWAYS_THERE) => {}
                _ => others.push(name),
            }
        }
        others
    }
}

/// The bounding box, unless it is switched off or all zero.
pub(super) fn search_envelope(options: &Options<'_>) -> Outcome<Value> {
    let is_used = options.flag("USE_SEARCH_ENVELOPE", true)?;
    let text = options.macros.resolve(&options.all("SEARCH_ENVELOPE").join(" "))?;
    let system = options.fixed("SEARCH_ENVELOPE_COORDINATE_SYSTEM")?;
    let numbers = text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>();
    match numbers {
        _ if !is_used => Ok(Value::Null),
        Ok(numbers) if numbers.iter().all(|number| *number == 0.0) => Ok(Value::Null),
        Ok(numbers) if numbers.len() == 4 && system.is_empty() => Ok(numbers.into()),
        Ok(numbers) if numbers.len() == 4 => Err(options.gap("a search envelope with a coordinate system of its own")),
        _ => Err(options.gap("this search envelope").with(text)),
    }
}

impl Job<'_> {
    pub(super) fn add_reader(&mut self, dataset: &Element) {
        let (keyword, before) = (dataset.get("KEYWORD"), self.made.gaps.len());
        let name = (self.name)(keyword);
        let outcome = match dataset.get("FORMAT") {
            "SCHEMA" | "SCHEMA_FROM_TABLE" => self.schema_reader(dataset, &name).map(|own| (own, "Output")),
            _ => self.reader(dataset, &name).map(|own| (own, "<Schema>")),
        };
        let (settings, schemas) = outcome.map_err(|gap| self.report(dataset, [gap])).unwrap_or_default();
        let (is_whole, types) = (self.made.gaps.len() == before, self.feature_types_of(dataset));
        self.schemas.insert(keyword.to_owned(), is_whole.then(|| format!("{name}.{schemas}")));
        let mut sinks = self.root.listed("FEATURE_TYPES", "FEATURE_TYPE").filter(|own| own.is_enabled());
        let describes = sinks.any(|own| is_among(keyword, &own.get("DYNAMIC_SCHEMA_SOURCES").replace('"', "")));
        if !is_whole {
            types.iter().for_each(|own| drop(self.made.sources.remove(own.get("IDENTIFIER"))));
        } else if describes || !types.is_empty() {
            let (place, settings) = (dataset.place.clone(), settings.into());
            self.made.drafts.push(Draft { section: "readers", name, place, settings });
        }
    }

    fn reader(&mut self, dataset: &Element, name: &str) -> Outcome<Table> {
        let (format, options) = (Format::reading(dataset.get("FORMAT"))?, self.options_of(dataset, "reader"));
        let read = |own: &FeatureType<'_>| reading(format, dataset.get("DATASET"), &options, own);
        let whole = read(&FeatureType::blank(&options))?;
        let mut ports = Table::new();
        for element in self.feature_types_of(dataset) {
            let mut own = FeatureType::of(element, &options);
            // Where neither the header nor the body has a switch for it, a filter is meant.
            let has_no_switch = element.get("MERGE").is_empty() && !self.body.routed.contains(dataset.get("KEYWORD"));
            own.is_merging |= has_no_switch && !element.get("MERGE_FILTER").is_empty();
            let translated = read(&own).and_then(|mut reading| {
                self.add_format_attributes(dataset, element, &own, &options, &mut reading)?;
                feature_type(element, &own, &options, reading, &whole)
            });
            let port = port_for(&own.name, &ports);
            match translated {
                Ok(mut settings) => {
                    settings.entry("layer").or_insert_with(|| own.name.clone().into());
                    settings.retain(|key, value| key != "layer" || *value != *port);
                    self.made.sources.insert(element.get("IDENTIFIER").to_owned(), vec![format!("{name}.{port}")]);
                    ports.insert(port, settings.into());
                    self.report(element, format.1.unread(&own.options));
                }
                Err(gap) => self.report(element, [gap]),
            }
        }
        let Reading { mut node, settings, attributes, .. } = whole;
        node.set("settings", settings);
        node.set("attributes", attributes);
        node.set("fit", "nearest");
        node.set("bbox", search_envelope(&options)?);
        let own = options.others(dataset.attributes.clone());
        node.set("crs", Some(own.fixed("COORDSYS")?).filter(|crs| !crs.is_empty()));
        let listed = words::cells(&self.macros.resolve(own.raw("FEATURE_TYPES"))?, ' ');
        // A database's schema or a feature dataset may stand before the name.
        let mark =
            [("POSTGIS", '.'), ("FILEGDB", '/')].iter().find(|(ours, _)| *ours == format.0).map(|(_, mark)| *mark);
        let layer_of = |name: &String| {
            let name = values::text(name);
            mark.and_then(|mark| name.split_once(mark)).map_or(name.clone(), |(_, layer)| layer.to_owned())
        };
        // The body repeats them for some formats.
        options.raw("IDs");
        node.set("layers", Vec::from_iter(listed.iter().filter(|own| !own.is_empty()).map(layer_of)));
        node.set("max_features", own.number("MAX_FEATURES")?);
        node.set("max_features_of_each_type", own.number("MAX_FEATURES_PER_FEATURE_TYPE")?);
        node.set("skip_features", own.number("START_FEATURE")?.map(|first| first.saturating_sub(1)));
        if own.number("MIN_FEATURES")?.is_some_and(|least| least > 0) {
            return Err(options.gap("a least number of features to read"));
        }
        if ports.is_empty() {
            // A resource: only its schemas are read.
            node.insert("attributes".into(), node.get("attributes").cloned().unwrap_or(Table::new().into()));
        }
        node.set("feature_types", ports);
        self.report(dataset, format.1.unread(&options));
        Ok(node)
    }

    fn add_format_attributes(
        &self,
        dataset: &Element,
        element: &Element,
        own: &FeatureType<'_>,
        options: &Options<'_>,
        reading: &mut Reading,
    ) -> Outcome<()> {
        let is_used = |name: &str| self.mentions.by_a_transformer(name) || self.mentions.by_a_writer(name);
        let asked_for = options.raw("READER_META_ATTRIBUTES").split(' ').filter(|name| *name != "fme_feature_type");
        let is_no_column = |name: &&str| own.columns.iter().all(|column| column.name != *name);
        let unexposed = format_attributes(dataset).filter(|name| self.mentions.by_a_transformer(name));
        let exposed = own.exposed.iter().map(String::as_str);
        let names = exposed.chain(asked_for.filter(|name| FACTS.iter().any(|(own, _)| own == name))).chain(unexposed);
        if let Some(name) = reading.unlike.iter().find(|name| is_used(name) && self.is_linked(element)) {
            return Err(options.gap("a column of a type that is not read as FME reads it").with(name));
        }
        for name in reading.expose(names.filter(is_no_column)) {
            match name {
                "multi_reader_keyword" => reading.attributes.table("constants")[name] = dataset.get("KEYWORD").into(),
                "multi_reader_type" => reading.attributes.table("constants")[name] = dataset.get("FORMAT").into(),
                _ if is_used(name) && self.is_linked(element) => {
                    return Err(options.gap(format!("the attribute {name}")));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The settings of one port, as far as they differ from those of the whole reader.
fn feature_type(
    element: &Element,
    own: &FeatureType<'_>,
    options: &Options<'_>,
    reading: Reading,
    whole: &Reading,
) -> Outcome<Table> {
    let Reading { own: mut port, mut settings, attributes, selects, .. } = reading;
    if own.is_merging {
        let (filter, is_exact) = (element.get("MERGE_FILTER"), element.get("MERGE_FILTER_CASE_SENSITIVE") != "false");
        match element.get("MERGE_FILTER_TYPE") {
            "FILTER_TYPE_REGEXP" => port.set("regex", format!("{}{filter}", if is_exact { "" } else { "(?i)" })),
            "FILTER_TYPE_GLOB" | "" => {
                port.set("like", filter);
                port.set("case_sensitive", (is_exact && filter != "*").then_some(true));
            }
            other => return Err(options.gap("this kind of merge filter").with(other)),
        }
    }
    settings.retain(|key, value| whole.settings.get(key) != Some(value));
    port.set("settings", settings);
    let reads_declared =
        options.raw("ATTRIBUTE_READING").starts_with("DEFLINE") && element.get("READ_SELECT_ATTRS") == "true";
    if selects || (reads_declared && !own.columns.is_empty()) {
        let hidden =
            Vec::from_iter(words::cells(element.get("HIDDEN_USER_ATTRS"), ' ').iter().map(|own| words::decode(own)));
        let names =
            own.columns.iter().map(|column| column.name.clone()).filter(|name| selects || !hidden.contains(name));
        let renamed = attributes.get("rename").and_then(Value::as_object).into_iter().flat_map(Table::values).cloned();
        port.insert("select".into(), names.map(Value::from).chain(renamed.filter(|_| selects)).collect());
    }
    if attributes != whole.attributes {
        port.insert("attributes".into(), attributes.into());
    }
    Ok(port)
}
