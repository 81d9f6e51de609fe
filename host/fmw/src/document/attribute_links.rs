//! Links between single attributes, which copy a value on the way into a writer's feature type.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::ports::described;
use crate::element::Element;
use crate::gap::{Gap, Outcome};
use crate::words;

/// The source node, the index of its output, and the target node.
type Route<'a> = (&'a str, usize, &'a str);

#[derive(Default)]
pub(super) struct AttributeLinks<'a> {
    copies: HashMap<Route<'a>, (&'a Element, Map<String, Value>)>,
    pub gaps: Vec<(&'a Element, Gap)>,
}

impl<'a> AttributeLinks<'a> {
    pub fn of(root: &'a Element) -> Self {
        let nodes = root.listed("TRANSFORMERS", "TRANSFORMER").chain(root.listed("FEATURE_TYPES", "FEATURE_TYPE"));
        let nodes = HashMap::<&str, &Element>::from_iter(nodes.map(|node| (node.get("IDENTIFIER"), node)));
        let mut links = Self::default();
        for link in root.listed("ATTR_LINKS", "ATTR_LINK").filter(|link| link.is_enabled()) {
            let [source, target] = ["SOURCE_NODE", "TARGET_NODE"].map(|end| nodes.get(link.get(end)).copied());
            let outcome = match (source, target) {
                _ if [source, target].iter().flatten().any(|node| !node.is_enabled()) => Ok(()),
                (Some(source), Some(target)) if target.name == "FEATURE_TYPE" => links.add(link, source, target),
                (None, _) => Err(Gap::new("a constant that is linked to an attribute")),
                _ => Err(Gap::new("an attribute that is linked to a transformer")),
            };
            links.gaps.extend(outcome.err().map(|gap| (target.unwrap_or(link), gap)));
        }
        links
    }

    fn add(&mut self, link: &'a Element, source: &'a Element, target: &'a Element) -> Outcome<()> {
        // A transformer's attribute is `ao OUTPUT INDEX`, and a feature type's only the index.
        let numbers =
            |end: &str| Vec::from_iter(link.get(end).split(' ').take(3).filter_map(|word| word.parse::<usize>().ok()));
        let lacking = || Gap::new("a link to an attribute that the node does not show");
        let (output, from, to) = match (&numbers("SOURCE_PORT_DESC")[..], &numbers("TARGET_PORT_DESC")[..]) {
            (&[from], &[to]) => (0, from, to),
            (&[output, from], &[to]) => (output, from, to),
            _ => return Err(lacking()),
        };
        let at_source = attributes(source, output);
        let (from, to) =
            at_source.get(from).copied().zip(attributes(target, 0).get(to).copied()).ok_or_else(lacking)?;
        if from == to {
            return Ok(());
        }
        let route = (link.get("SOURCE_NODE"), output, link.get("TARGET_NODE"));
        let (_, copies) = self.copies.entry(route).or_insert_with(|| (target, Map::new()));
        let key = |name: &str| name.replace("$(", "$$(");
        if copies.contains_key(&key(from)) {
            return Err(Gap::new("a link from an attribute that another link sets").with(from));
        }
        let value = match at_source.contains(&to) {
            true => {
                json!({ "cases": [{ "when": [key(from), "is missing"], "then": value_of(to) }], "else": value_of(from) })
            }
            false => json!(value_of(from)),
        };
        copies.insert(key(to), value);
        Ok(())
    }

    /// The feature type that a link of features leads to, and the attributes that are set on the way.
    pub fn along(&self, link: &'a Element) -> Option<(&'a Element, &Map<String, Value>)> {
        let route = (link.get("SOURCE_NODE"), described(link.get("SOURCE_PORT_DESC")).0, link.get("TARGET_NODE"));
        self.copies.get(&route).map(|(target, copies)| (*target, copies))
    }
}

/// In the order in which the editor shows them.
fn attributes(node: &Element, output: usize) -> Vec<&str> {
    let on_port = node.children("XFORM_ATTR").filter(|own| own.get("FEAT_INDEX").parse().unwrap_or(0) == output);
    node.children("FEAT_ATTRIBUTE").chain(on_port).map(|own| own.get("ATTR_NAME")).collect()
}

fn value_of(attribute: &str) -> String {
    let escaped = |letter: char| match "@(),\"<$".contains(letter) {
        true => words::encode(&letter.to_string()),
        false => letter.to_string(),
    };
    format!("@Value({})", String::from_iter(attribute.chars().map(escaped)))
}
