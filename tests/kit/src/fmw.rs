//! Writes workspaces in the layout of FME's `.fmw` and `.fmx` files.

mod datasets;
mod tag;
mod trial;

use self::tag::Tag;
pub use self::trial::FmwTrial;
use crate::{Run, Scratch};

type Pairs<'a> = &'a [(&'a str, &'a str)];

const LISTS: [&str; 8] = [
    "DATASETS",
    "FEATURE_TYPES",
    "GLOBAL_PARAMETERS",
    "TRANSFORMERS",
    "SUBDOCUMENT_IOS",
    "FEAT_LINKS",
    "ATTR_LINKS",
    "SUBDOCUMENTS",
];

/// A workspace, or the inside of a custom transformer. Nodes are known by their names, which hold no dot.
///
/// Values are given as the file has them, with FME's word escapes (see [`Fmw::encode`]) and without XML's.
#[derive(Clone)]
pub struct Fmw {
    root: Tag,
    nodes: Vec<Node>,
    /// What is no node, with the list that it belongs in.
    others: Vec<(String, String)>,
    body: Vec<String>,
}

#[derive(Clone)]
struct Node {
    name: String,
    tag: Tag,
    inputs: Vec<String>,
    outputs: Vec<String>,
    /// The output of each link that leaves it.
    linked: Vec<String>,
}

impl Default for Fmw {
    fn default() -> Self {
        Self::new()
    }
}

impl Fmw {
    /// An empty one, which stops at a rejected feature as FME's do by default.
    pub fn new() -> Self {
        let attributes = [
            ("BEGIN_PYTHON", ""),
            ("BEGIN_TCL", ""),
            ("END_PYTHON", ""),
            ("END_TCL", ""),
            ("FME_BUILD_NUM", "24612"),
            ("FME_NAMES_ENCODING", "UTF-8"),
            ("LOG_FILE", ""),
            ("MULTI_WRITER_DATASET_ORDER", "BY_ID"),
            ("TERMINATE_REJECTED", "YES"),
            ("TITLE", ""),
        ];
        Self { root: Tag::new("WORKSPACE", &attributes), nodes: Vec::new(), others: Vec::new(), body: Vec::new() }
    }

    /// Text with FME's word escapes, as in `a<space>b`.
    pub fn encode(text: &str) -> String {
        tag::word_escaped(text)
    }

    /// Sets an attribute of the root element, such as `LOG_FILE`.
    pub fn root(mut self, attribute: &str, value: &str) -> Self {
        self.root.set(attribute, value);
        self
    }

    /// Publishes a parameter that takes text.
    pub fn parameter(self, name: &str, default: &str) -> Self {
        self.gui_parameter(&format!("GUI OPTIONAL TEXT {name} {name}:"), default)
    }

    /// Publishes a parameter by a line such as `GUI CHOICE KIND a%b Kind:`.
    pub fn gui_parameter(self, gui_line: &str, default: &str) -> Self {
        let attributes = [("GUI_LINE", gui_line), ("DEFAULT_VALUE", default), ("IS_STAND_ALONE", "true")];
        self.xml("GLOBAL_PARAMETERS", &Tag::new("GLOBAL_PARAMETER", &attributes).to_string())
    }

    /// Adds a transformer. Its outputs are those that [`Fmw::ports`] and links name, in that order.
    pub fn transformer(self, name: &str, kind: &str, version: u32, parameters: Pairs<'_>) -> Self {
        let mut tag = Tag::new("TRANSFORMER", &[("TYPE", kind), ("VERSION", &version.to_string())]);
        for (key, value) in parameters.iter().chain(&[("TRANSFORMER_GROUP", ""), ("XFORMER_NAME", name)]) {
            tag.add(&Tag::new("XFORM_PARM", &[("PARM_NAME", key), ("PARM_VALUE", value)]));
        }
        self.node(name, tag)
    }

    /// Names a transformer's outputs, for when their order or those without a link matter.
    pub fn ports(mut self, node: &str, outputs: &[&str]) -> Self {
        let own = self.index_of(node);
        self.nodes[own].outputs = outputs.iter().map(|&port| port.to_owned()).collect();
        self
    }

    /// Sets an attribute of a node's element, such as `ENABLED` or `MERGE_FILTER`. A dataset is known by its keyword.
    pub fn set(mut self, node: &str, attribute: &str, value: &str) -> Self {
        let own = self.index_of(node);
        self.nodes[own].tag.set(attribute, value);
        self
    }

    /// Links `node.PORT` to `node.PORT`. A feature type, a custom transformer's port and a sole input have no `.PORT`.
    #[track_caller]
    pub fn link(mut self, from: &str, to: &str) -> Self {
        let [(source, output), (target, input)] = [from, to].map(|end| end.split_once('.').unwrap_or((end, "")));
        let ids = [source, target].map(|name| self.id_of(name).to_string());
        let [source, target] = [source, target].map(|name| self.index_of(name));
        let earlier = self.nodes[source].linked.iter().filter(|port| *port == output).count();
        self.nodes[source].linked.push(output.to_owned());
        let attributes = [
            ("IDENTIFIER", (1000 + self.others.len()).to_string()),
            ("SOURCE_NODE", ids[0].clone()),
            ("TARGET_NODE", ids[1].clone()),
            ("SOURCE_PORT_DESC", self.nodes[source].descriptor("fo", output)),
            ("TARGET_PORT_DESC", self.nodes[target].descriptor("fi", input)),
            ("ENABLED", "true".to_owned()),
            ("EXECUTION_IDX", earlier.to_string()),
        ];
        let attributes = Vec::from_iter(attributes.iter().map(|(key, value)| (*key, value.as_str())));
        self.xml("FEAT_LINKS", &Tag::new("FEAT_LINK", &attributes).to_string())
    }

    /// An input of the custom transformer that this is the inside of.
    pub fn input_port(self, name: &str) -> Self {
        self.node(name, Tag::new("SUBDOCUMENT_IO", &[("NAME", name), ("PUBLISHED", "true"), ("IS_SOURCE", "true")]))
    }

    /// An output of the custom transformer.
    pub fn output_port(self, name: &str) -> Self {
        self.node(name, Tag::new("SUBDOCUMENT_IO", &[("NAME", name), ("IS_SOURCE", "false")]))
    }

    /// A node from which features go back to an input of the custom transformer.
    pub fn loop_port(self, name: &str, input: &str) -> Self {
        self.node(name, Tag::new("SUBDOCUMENT_IO", &[("NAME", input), ("IS_SOURCE", "loop")]))
    }

    /// Embeds the definition of a custom transformer.
    pub fn subdocument(self, kind: &str, inside: &Self) -> Self {
        let tag = inside.filled(Tag::new("SUBDOCUMENT", &[("NAME", kind), ("FME_PROCESS_COUNT", "NO_PARALLELISM")]));
        self.xml("SUBDOCUMENTS", &tag.to_string())
    }

    /// Adds an instance of an embedded custom transformer.
    pub fn instance(self, name: &str, kind: &str, parameters: Pairs<'_>) -> Self {
        self.transformer(name, "SubDocumentTransformer", 1, &[&[("SUB_DOC_NAME", kind)], parameters].concat())
    }

    /// Adds any XML to one of the header's lists, such as `ATTR_LINKS`.
    #[track_caller]
    pub fn xml(mut self, list: &str, xml: &str) -> Self {
        assert!(LISTS.contains(&list), "the header has no list {list}");
        self.others.push((list.to_owned(), xml.to_owned()));
        self
    }

    /// Adds a line to the mapping file below the header.
    pub fn body(mut self, line: &str) -> Self {
        self.body.push(line.to_owned());
        self
    }

    /// The `IDENTIFIER` of a node.
    #[track_caller]
    pub fn id_of(&self, node: &str) -> usize {
        self.index_of(node) + 2
    }

    /// The content of a `.fmw` file.
    pub fn text(&self) -> String {
        self.file(self.root.clone())
    }

    /// The content of a `.fmx` file. `attributes` are further ones of its root, such as `BLOCKED_LOOPING`.
    pub fn linked_text(&self, kind: &str, attributes: Pairs<'_>) -> String {
        let mut root = Tag::new("TRANSFORMER", &[("NAME", kind), ("VERSION", "1"), ("FME_BUILD_NUM", "24612")]);
        attributes.iter().for_each(|(key, value)| root.set(key, value));
        self.file(root)
    }

    fn file(&self, root: Tag) -> String {
        let xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\" ?>\n{}", self.filled(root));
        let header = String::from_iter(xml.lines().map(|line| format!("#! {line}\n")));
        format!("{header}\n{}\n", self.body.join("\n"))
    }

    fn filled(&self, mut document: Tag) -> Tag {
        for list in LISTS {
            let mut items = Tag::new(list, &[]);
            let nodes = self.nodes.iter().filter(|node| list.strip_suffix('S') == Some(node.tag.name));
            nodes.for_each(|node| items.add(&node.with_ports()));
            self.others.iter().filter(|(own, _)| own == list).for_each(|(_, xml)| items.add(xml));
            document.add(&items);
        }
        document
    }

    fn node(mut self, name: &str, mut tag: Tag) -> Self {
        if tag.name != "DATASET" {
            tag.set("IDENTIFIER", &(self.nodes.len() + 2).to_string());
        }
        if tag.name != "SUBDOCUMENT_IO" {
            tag.set("ENABLED", "true");
        }
        let (inputs, outputs, linked) = Default::default();
        self.nodes.push(Node { name: name.to_owned(), tag, inputs, outputs, linked });
        self
    }

    #[track_caller]
    fn index_of(&self, node: &str) -> usize {
        self.nodes.iter().rposition(|own| own.name == node).unwrap_or_else(|| panic!("there is no node {node} yet"))
    }
}

impl Node {
    fn descriptor(&mut self, side: &str, port: &str) -> String {
        let ports = match self.tag.name {
            "FEATURE_TYPE" => return "-1".to_owned(),
            "SUBDOCUMENT_IO" => return "0".to_owned(),
            _ if side == "fo" => &mut self.outputs,
            _ => &mut self.inputs,
        };
        let index = ports.iter().position(|own| own == port).unwrap_or(ports.len());
        ports.extend((index == ports.len()).then(|| port.to_owned()));
        format!("{side} {index} {}", Fmw::encode(port))
    }

    fn with_ports(&self) -> Tag {
        let mut tag = self.tag.clone();
        self.outputs.iter().for_each(|port| tag.add(&Tag::new("OUTPUT_FEAT", &[("NAME", port)])));
        tag
    }
}

impl Scratch {
    /// Saves the workspace as `job.fmw`, and runs it.
    #[track_caller]
    pub fn run_fmw(&self, workspace: &Fmw, options: &[&str]) -> Run {
        self.write("job.fmw", workspace.text());
        self.geoferry(&[&["run", "job.fmw"], options].concat())
    }

    /// Saves the workspace as `job.fmw`, and checks it.
    #[track_caller]
    pub fn check_fmw(&self, workspace: &Fmw) -> Run {
        self.write("job.fmw", workspace.text());
        self.geoferry(&["check", "job.fmw"])
    }
}
