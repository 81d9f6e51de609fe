//! Makes the nodes of a graph out of the tables of a workspace.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use geoferry_catalogue::{Catalogue, did_you_mean};
use geoferry_data::Result;
use geoferry_dataset_transformers::{READER, SCHEMA_READERS, WRITER};
use geoferry_graph::{Content, End, Entry, Graph, Link, Node, Place, Plan, Setting, SettingError, Spec};

use super::links::{self, Named, Ports};
use super::mistakes::Mistakes;
use super::parameters::Parameters;
use super::types;

pub(super) const NOTHING_TO_RUN: &str = "the workspace has no readers, transformers or writers";

pub(super) struct Builder<'a> {
    formats: &'a Catalogue,
    /// Of each type, which takes long to tell.
    keys: HashMap<&'static str, Vec<String>>,
    pub mistakes: Mistakes,
    /// The custom transformers that are being built, each by its file and name.
    pub within: Vec<(PathBuf, String)>,
    pub used: HashSet<(PathBuf, String)>,
    pub instances: usize,
    /// The places are those of another kind of file, and tell nothing of the order of nodes and links.
    pub is_imported: bool,
}

/// A graph in the making.
#[derive(Default)]
pub(super) struct Sketch {
    pub nodes: Vec<Node>,
    /// Each with its `order`.
    pub links: Vec<(i64, Link)>,
}

/// What the nodes of a workspace, or of one instance of a custom transformer, can refer to.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub parameters: &'a Parameters,
    pub customs: &'a [Entry],
    /// Those of the file that defines `customs`.
    pub outer_parameters: &'a Parameters,
    /// What stands before the names of nodes.
    pub prefix: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Readers,
    Transformers,
    Writers,
}

impl Sketch {
    pub fn add(&mut self, name: String, place: &Place, plan: Plan) -> Ports {
        let node = self.nodes.len();
        let ends = |ports: &[String]| Vec::from_iter(ports.iter().cloned().zip((0..).map(|port| End { node, port })));
        let ports = Ports { inputs: ends(&plan.inputs), outputs: ends(&plan.outputs), needed: Vec::new() };
        self.nodes.push(Node::new(name, place.clone(), plan));
        ports
    }

    pub fn into_graph(mut self) -> Result<Graph> {
        self.links.sort_by_key(|(order, _)| *order);
        Graph::new(self.nodes, self.links.into_iter().map(|(_, link)| link).collect())
    }
}

impl<'a> Builder<'a> {
    pub fn new(formats: &'a Catalogue, mistakes: Mistakes, is_imported: bool) -> Self {
        Self {
            formats,
            keys: HashMap::new(),
            mistakes,
            within: Vec::new(),
            used: HashSet::new(),
            instances: 0,
            is_imported,
        }
    }

    pub fn workspace(&mut self, document: &Setting, parameters: &Parameters) -> Option<Graph> {
        let customs = self.mistakes.table(document.get("custom"));
        let scope = Scope { parameters, customs, outer_parameters: parameters, prefix: "" };
        let sections =
            [("readers", Section::Readers), ("transformers", Section::Transformers), ("writers", Section::Writers)];
        let mut entries = Vec::new();
        for (key, section) in sections {
            entries.extend(self.mistakes.table(document.get(key)).iter().map(|entry| (section, entry)));
        }
        let has_script = ["startup_script", "shutdown_script"].iter().any(|key| document.get(key).is_some());
        if entries.is_empty() && !has_script {
            self.mistakes.push(document.place.error(NOTHING_TO_RUN));
        }
        if !self.is_imported {
            entries.sort_by_key(|(_, entry)| (entry.place.line, entry.place.character));
        }
        let mut sketch = Sketch::default();
        self.add_nodes(&mut sketch, &entries, scope, &mut Named::default());
        self.check_unused(scope);
        self.mistakes.keep(sketch.into_graph())
    }

    /// Adds the nodes and then their links, which may also come from what is already `named`.
    pub fn add_nodes(
        &mut self,
        sketch: &mut Sketch,
        entries: &[(Section, &Entry)],
        scope: Scope<'_>,
        named: &mut Named,
    ) {
        let mut all_wishes = Vec::new();
        for &(section, entry) in entries {
            if !matches!(entry.value.content, Content::Table(_) | Content::Unknown) {
                let message =
                    format!("\"{}\" belongs to a node, whose table has a name, as in [readers.NAME]", entry.key);
                self.mistakes.push(entry.place.error(message));
                continue;
            }
            let mut settings = scope.parameters.expanded(&entry.value, &mut self.mistakes);
            settings.place = entry.place.clone();
            let is_known = !matches!(settings.content, Content::Unknown);
            let wishes = links::take_wishes(&mut settings, section, &mut self.mistakes);
            let name = format!("{}{}", scope.prefix, entry.key);
            let (start_order, first) = (settings.remove("start_order"), sketch.nodes.len());
            let ports = is_known.then(|| self.add_node(sketch, section, name, settings, scope)).flatten();
            if let Some(order) = self.mistakes.read(start_order.as_ref()) {
                let sources = sketch.nodes[first..].iter_mut().filter(|node| node.plan.inputs.is_empty());
                sources.for_each(|source| source.start_order = order);
            }
            if wishes.is_empty() && ports.as_ref().is_some_and(|ports| !ports.inputs.is_empty()) {
                let message = format!("nothing is linked to \"{}\"; add input = \"NODE\" or \"NODE.Port\"", entry.key);
                self.mistakes.push(entry.place.error(message));
            }
            self.mistakes.keep(named.add(&entry.key, &entry.place, ports.clone()));
            all_wishes.push((entry, ports, wishes));
        }
        for (entry, ports, wishes) in all_wishes {
            let mut linked = Vec::new();
            for wish in wishes {
                let to = ports.as_ref().and_then(|ports| self.mistakes.keep(wish.input_among(&entry.key, ports)));
                named.link(sketch, &wish.from, wish.usual_output, to, &mut self.mistakes);
                linked.push(to);
            }
            let Some(ports) = ports.filter(|_| !linked.is_empty() && !linked.contains(&None)) else { continue };
            for (input, _) in ports
                .inputs
                .iter()
                .filter(|(input, end)| ports.needed.contains(&&**input) && !linked.contains(&Some(*end)))
            {
                let message =
                    format!("nothing is linked to the input {input}; write inputs = {{ {input} = \"NODE\", ... }}");
                self.mistakes.push(entry.place.error(message));
            }
        }
    }

    /// `None` if its ports cannot be told.
    fn add_node(
        &mut self,
        sketch: &mut Sketch,
        section: Section,
        name: String,
        mut settings: Setting,
        scope: Scope<'_>,
    ) -> Option<Ports> {
        let spec = match section {
            Section::Readers => reader_for(&mut settings),
            Section::Writers => &WRITER,
            Section::Transformers => {
                let Some(written) = settings.remove("type") else {
                    let message = "the setting \"type\" is missing; `geoferry transformers` lists the types";
                    return self.mistakes.keep(Err(settings.place.error(message)));
                };
                let typed: String = self.mistakes.read(Some(&written))?;
                // The user's own come first, so that a type which a later release adds changes no workspace.
                if let Some(definition) = scope.customs.iter().find(|custom| custom.key == typed) {
                    return self.add_instance(sketch, definition, &name, Some(&settings), scope);
                }
                let lacking = || {
                    let own = scope.customs.iter().map(|own| &*own.key);
                    let hint = did_you_mean(&typed, types::transformers().map(|spec| spec.name).chain(own));
                    let message =
                        format!("there is no transformer \"{typed}\"{hint}; `geoferry transformers` lists them");
                    written.place.error(message)
                };
                self.mistakes.keep(types::named(&typed).ok_or_else(lacking))?
            }
        };
        let keys = self.keys.entry(spec.name).or_insert_with(|| spec.keys());
        let unknown = settings.unknown_keys(&Vec::from_iter(keys.iter().map(String::as_str)));
        if !unknown.is_empty() {
            self.mistakes.extend(unknown);
            return None;
        }
        match spec.plan(&settings, self.formats) {
            Ok(plan) => {
                let needed =
                    spec.inputs.iter().copied().filter(|input| !spec.optional_inputs.contains(input)).collect();
                Some(Ports { needed, ..sketch.add(name, &settings.place, plan) })
            }
            Err(SettingError::Mistake(error)) => self.mistakes.keep(Err(error)),
            Err(SettingError::Unknown) => None,
        }
    }
}

fn reader_for(settings: &mut Setting) -> &'static Spec {
    let format = settings.get("format").and_then(|format| format.read::<String>().ok()).unwrap_or_default();
    let own = SCHEMA_READERS.iter().find(|spec| spec.name.eq_ignore_ascii_case(&format));
    own.inspect(|_| drop(settings.remove("format"))).unwrap_or(&READER)
}
