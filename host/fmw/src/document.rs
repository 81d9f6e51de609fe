//! Turns the nodes and links of a workspace, or of a custom transformer, into ours.

mod attribute_links;
mod ends;
mod order;
mod ports;
mod sources;
mod transformers;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use geoferry_graph::REJECTED;
use serde_json::json;

use self::attribute_links::AttributeLinks;
use self::ports::Ports;
use crate::custom::Importer;
use crate::element::Element;
use crate::flow::{Contents, Flow, Wire};
use crate::gap::{Finding, Gap};
use crate::header::Section;
use crate::import::Origin;
use crate::options;
use crate::scope::Scope;

/// What has become of one of FME's nodes.
enum Counterpart {
    Transformer(Box<Ports>),
    /// A reader's feature type or a custom transformer's input, with the links that give its features.
    Source(Vec<String>),
    /// The index of a writer or of a custom transformer's exit, and its input.
    Sink(usize, Option<String>),
}

pub(crate) struct Document<'a> {
    importer: &'a Importer<'a>,
    file: &'a Rc<Section>,
    /// That of the file, or of a transformer embedded in it.
    root: &'a Element,
    scope: &'a Scope,
    flow: Flow,
    /// By `IDENTIFIER`. A disabled node has none.
    counterparts: HashMap<&'a str, Counterpart>,
    /// Those that count whether or not features reach their node.
    gaps: Vec<Finding>,
    /// FME's name and ours for each input of a custom transformer that others can link to.
    pub inputs: Vec<(String, String)>,
    pub outputs: Vec<(String, String)>,
}

impl<'a> Document<'a> {
    pub fn new(importer: &'a Importer<'a>, file: &'a Rc<Section>, root: &'a Element, scope: &'a Scope) -> Self {
        let (flow, counterparts, gaps, inputs, outputs) = Default::default();
        let mut document = Self { importer, file, root, scope, flow, counterparts, gaps, inputs, outputs };
        options::gaps(root).for_each(|gap| document.add_gap(root, gap));
        document.add_inputs();
        document.add_transformers();
        document.add_datasets();
        document.add_exits();
        document.add_links();
        document
    }

    pub fn finish(self) -> Contents {
        let order = self.order_in_body();
        let mut contents = self.flow.finish(&order, self.scope, &self.root.place);
        contents.gaps.extend(self.gaps);
        contents
    }

    fn add_gap(&mut self, element: &Element, gap: Gap) {
        self.gaps.push(Finding::new(&origin_of(element).name, &element.place, gap));
    }

    fn add_links(&mut self) {
        let root = self.root;
        let attribute_links = AttributeLinks::of(root);
        for (element, gap) in &attribute_links.gaps {
            self.add_gap(element, gap.clone());
        }
        let lists =
            [("TRANSFORMERS", "TRANSFORMER"), ("FEATURE_TYPES", "FEATURE_TYPE"), ("SUBDOCUMENT_IOS", "SUBDOCUMENT_IO")];
        let nodes = lists.into_iter().flat_map(|(list, item)| root.listed(list, item));
        let known = HashSet::<&str>::from_iter(nodes.map(|node| node.get("IDENTIFIER")));
        let mut links = Vec::from_iter(root.listed("FEAT_LINKS", "FEAT_LINK").filter(|link| link.is_enabled()));
        links.sort_by_key(|link| link.get("EXECUTION_IDX").parse::<i64>().unwrap_or(0));
        for (index, link) in links.into_iter().enumerate() {
            if !known.contains(link.get("SOURCE_NODE")) || !known.contains(link.get("TARGET_NODE")) {
                self.add_gap(link, Gap::new("a link with an end that is no transformer or feature type"));
                continue;
            }
            let is_unclear = |end: &str, side: &str| {
                matches!(self.counterparts.get(link.get(&format!("{end}_NODE"))), Some(Counterpart::Transformer(_)))
                    && !ports::is_descriptor(link.get(&format!("{end}_PORT_DESC")), side)
            };
            if is_unclear("SOURCE", "fo") || is_unclear("TARGET", "fi") {
                self.add_gap(link, Gap::new("a link whose ports are written in an unknown way"));
            }
            let wire = |from| Wire { input: None, from, rank: index + 1 };
            let mut wires = Vec::from_iter(self.links_from(link).into_iter().map(wire));
            if let Some((target, copies)) = attribute_links.along(link).filter(|_| !wires.is_empty()) {
                let settings = json!({ "attributes": copies });
                wires = vec![wire(self.flow.add_step(&origin_of(target), "AttributeCreator", settings, wires))];
            }
            self.link_to(link, wires);
        }
    }

    fn links_from(&mut self, link: &Element) -> Vec<String> {
        match self.counterparts.get_mut(link.get("SOURCE_NODE")) {
            Some(Counterpart::Source(links)) => links.clone(),
            Some(Counterpart::Transformer(ports)) => ports.links_from(link.get("SOURCE_PORT_DESC"), &mut self.flow),
            Some(Counterpart::Sink(..)) | None => Vec::new(),
        }
    }

    fn link_to(&mut self, link: &Element, mut wires: Vec<Wire>) {
        let (item, input) = match self.counterparts.get(link.get("TARGET_NODE")) {
            Some(Counterpart::Sink(item, input)) => (*item, Ok(input.clone())),
            Some(Counterpart::Transformer(ports)) => (ports.item, ports.input(link.get("TARGET_PORT_DESC"))),
            Some(Counterpart::Source(_)) | None => {
                // A disabled node discards its features, so those that were rejected do not stop the job.
                wires.retain(|wire| wire.from.to_lowercase().ends_with(&REJECTED.to_lowercase()));
                let origin = Origin { name: "disabled".to_owned(), ..origin_of(link) };
                self.flow.add_step(&origin, "Junction", json!({}), wires);
                return;
            }
        };
        let item = &mut self.flow.items[item];
        let input = input.unwrap_or_else(|gap| {
            item.gaps.push(gap);
            item.settings = None;
            None
        });
        item.wires.extend(wires.into_iter().map(|wire| Wire { input: input.clone(), ..wire }));
    }
}

/// The value of one of a transformer's parameters, as it is stored.
pub(crate) fn stored<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    let mut all = element.children("XFORM_PARM");
    all.find(|own| own.get("PARM_NAME") == name).map(|own| own.get("PARM_VALUE"))
}

/// The body spells other characters of a name in its own way.
fn letters(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "")
}

fn origin_of(element: &Element) -> Origin {
    let first_of = |names: &[&str]| names.iter().copied().find(|name| !name.is_empty()).unwrap_or_default().to_owned();
    let tag = element.name.to_lowercase().replace('_', " ");
    let kind = first_of(&[element.get("TYPE"), &tag]);
    let own = stored(element, "XFORMER_NAME").unwrap_or_default();
    Origin {
        name: first_of(&[own, element.get("NODE_NAME"), element.get("NAME"), &kind]),
        kind,
        place: element.place.clone(),
    }
}
