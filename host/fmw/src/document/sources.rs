//! Takes a workspace's readers and writers into its flow.

use std::collections::HashMap;

use serde_json::Value;

use super::{Counterpart, Document, origin_of};
use crate::datasets::{self, Draft};
use crate::element::Element;
use crate::flow::{Item, Wire};
use crate::gap::{Finding, Gap};
use crate::import::Origin;

impl Document<'_> {
    pub(super) fn add_datasets(&mut self) {
        let root = self.root;
        if root.name != "WORKSPACE" {
            for dataset in root.listed("DATASETS", "DATASET") {
                self.add_gap(dataset, Gap::new("a reader or a writer in a custom transformer"));
            }
            return;
        }
        let flow = &mut self.flow;
        let translated = datasets::translate(root, &self.file.body, &self.scope.macros, &mut |name| flow.name(name));
        let mut items = HashMap::new();
        for draft in translated.drafts {
            items.insert(draft.name.clone(), self.flow.add(item_of(draft)));
        }
        for feature_type in root.listed("FEATURE_TYPES", "FEATURE_TYPE") {
            let id = feature_type.get("IDENTIFIER");
            let sink = translated.sinks.get(id).and_then(|(node, input)| Some((*items.get(node)?, input)));
            let counterpart = match (translated.sources.get(id), sink) {
                (Some(links), _) => Counterpart::Source(links.clone()),
                (None, Some((item, input))) => {
                    Counterpart::Sink(item, Some(input.clone()).filter(|own| !own.is_empty()))
                }
                // What is behind a reader with a gap is to be checked too.
                (None, None) if !translated.gaps.is_empty() && is_read(feature_type, root) => {
                    let origin = origin_of(feature_type);
                    let name = self.flow.name(&origin.name);
                    self.flow.add(Item { is_source: true, ..Item::new("readers", name.clone(), origin, None) });
                    Counterpart::Source(vec![name])
                }
                (None, None) => continue,
            };
            self.counterparts.insert(id, counterpart);
        }
        self.gaps.extend(translated.gaps.into_iter().map(|(node, place, gap)| Finding { node, place, gap }));
    }
}

fn is_read(feature_type: &Element, root: &Element) -> bool {
    let mut datasets = root.listed("DATASETS", "DATASET");
    feature_type.is_enabled()
        && feature_type.get("IS_SOURCE") == "true"
        && datasets.any(|dataset| dataset.get("KEYWORD") == feature_type.get("KEYWORD") && dataset.is_enabled())
}

/// The links that the draft has come out of its settings, so that they can be pruned like any other.
fn item_of(Draft { section, name, place, mut settings }: Draft) -> Item {
    let mut links = Vec::new();
    if let Some(own) = settings.as_object_mut() {
        links.extend(own.shift_remove("input").map(|from| (None, from)));
        if let Some(Value::Object(inputs)) = own.shift_remove("inputs") {
            links.extend(inputs.into_iter().map(|(input, from)| (Some(input), from)));
        }
        for (layer, own) in own.get_mut("layers").and_then(Value::as_object_mut).into_iter().flatten() {
            let from = own.as_object_mut().and_then(|own| own.shift_remove("input"));
            links.extend(from.map(|from| (Some(layer.clone()), from)));
        }
    }
    let mut wires = Vec::new();
    for (input, from) in links {
        let all = from.as_array().map_or(std::slice::from_ref(&from), Vec::as_slice).iter().filter_map(Value::as_str);
        wires.extend(all.map(|from| Wire { input: input.clone(), from: from.to_owned(), rank: 0 }));
    }
    let role = section.trim_end_matches('s');
    let kind = match (settings["type"].as_str(), settings["format"].as_str()) {
        (Some(kind), _) => kind.to_owned(),
        (None, Some(format)) => format!("the {format} {role}"),
        (None, None) => format!("a {role}"),
    };
    let item = Item::new(section, name.clone(), Origin { name, kind, place }, Some(settings));
    Item { is_source: section == "readers", wires, ..item }
}
