//! Translates a workspace's readers and writers with their feature types.

mod body;
mod columns;
pub mod connection;
pub mod embedded;
mod feature_type;
mod file_copy;
mod format;
mod formats;
mod mentions;
mod options;
mod readers;
mod schema_readers;
mod writers;

use std::collections::HashMap;

use geoferry_graph::Place;
use serde_json::Value;

use self::body::Body;
use self::mentions::Mentions;
use self::options::Options;
use crate::element::Element;
use crate::gap::Gap;
use crate::macros::Macros;

/// A node of our workspace.
pub struct Draft {
    /// `readers`, `transformers` or `writers`.
    pub section: &'static str,
    pub name: String,
    pub place: Place,
    /// As in a TOML workspace. Links between the drafts are in it, and the graph adds the others under `inputs`.
    pub settings: Value,
}

#[derive(Default)]
pub struct Datasets {
    /// Readers in the order in which they run, and writers.
    pub drafts: Vec<Draft>,
    /// For the `IDENTIFIER` of each reader feature type, the links that give its features, as in `roads.Output`.
    pub sources: HashMap<String, Vec<String>>,
    /// For that of each writer feature type, the node and the input that take its features. A disabled one has none.
    pub sinks: HashMap<String, (String, String)>,
    /// Each with the name of its dataset or feature type.
    pub gaps: Vec<(String, Place, Gap)>,
}

/// `body` is the mapping file below the header. `name` gives a node name that is valid and not yet used.
pub fn translate(root: &Element, body: &str, macros: &Macros, name: &mut dyn FnMut(&str) -> String) -> Datasets {
    let all = Vec::from_iter(root.listed("DATASETS", "DATASET"));
    let body = Body::scan(body, &Vec::from_iter(all.iter().map(|dataset| dataset.get("KEYWORD"))));
    let (mentions, made, schemas) = (Mentions::of(root), Datasets::default(), HashMap::new());
    let mut job = Job { root, macros, body, mentions, name, made, schemas };
    let (readers, writers): (Vec<&Element>, Vec<&Element>) =
        all.into_iter().filter(|dataset| dataset.is_enabled()).partition(|dataset| dataset.get("IS_SOURCE") == "true");
    readers.into_iter().for_each(|reader| job.add_reader(reader));
    writers.into_iter().for_each(|writer| job.add_writer(writer));
    job.made
}

/// A workspace whose datasets are being translated.
struct Job<'a> {
    root: &'a Element,
    macros: &'a Macros,
    body: Body,
    mentions: Mentions<'a>,
    name: &'a mut dyn FnMut(&str) -> String,
    made: Datasets,
    /// For each reader's keyword, the link that gives its schema features. `None` if the reader has a gap.
    schemas: HashMap<String, Option<String>>,
}

impl<'a> Job<'a> {
    fn options_of(&self, dataset: &Element, role: &str) -> Options<'a> {
        let directives = self.body.directives(dataset.get("KEYWORD"), self.macros);
        Options::new(format!("{} {role}", dataset.get("FORMAT")), directives, self.macros)
    }

    /// Those that are enabled.
    fn feature_types_of(&self, dataset: &Element) -> Vec<&'a Element> {
        let is_own = |own: &&Element| ["KEYWORD", "IS_SOURCE"].iter().all(|key| own.get(key) == dataset.get(key));
        self.root.listed("FEATURE_TYPES", "FEATURE_TYPE").filter(is_own).filter(|own| own.is_enabled()).collect()
    }

    /// Whether a link starts or ends there.
    fn is_linked(&self, feature_type: &Element) -> bool {
        let id = feature_type.get("IDENTIFIER");
        let mut links = self.root.listed("FEAT_LINKS", "FEAT_LINK").filter(|link| link.is_enabled());
        links.any(|link| link.get("SOURCE_NODE") == id || link.get("TARGET_NODE") == id)
    }

    /// `element` is a dataset or a feature type.
    fn report(&mut self, element: &Element, gaps: impl IntoIterator<Item = Gap>) {
        let name = element.get(if element.name == "DATASET" { "KEYWORD" } else { "NODE_NAME" });
        self.made.gaps.extend(gaps.into_iter().map(|gap| (name.to_owned(), element.place.clone(), gap)));
    }
}

/// A port for the feature type, which differs from those that are taken and from every reader's and writer's own.
fn port_for(name: &str, taken: &serde_json::Map<String, Value>) -> String {
    let plain = name.replace(['$', '<', '>'], "_");
    let plain = if plain.trim().is_empty() { "layer" } else { plain.trim() };
    let is_free = |port: &String| {
        let mut others = taken.keys().map(String::as_str).chain(["Input", "Output", "Schema", "Summary"]);
        others.all(|other| !other.eq_ignore_ascii_case(port))
    };
    std::iter::once(plain.to_owned())
        .chain((2..).map(|number| format!("{plain}_{number}")))
        .find(is_free)
        .unwrap_or_default()
}
