//! Translates each transformer of a document.

use std::collections::HashSet;

use serde_json::json;

use super::ports::Ports;
use super::{Counterpart, Document, origin_of, stored};
use crate::custom::Blueprint;
use crate::element::Element;
use crate::flow::{Item, Wire, typed};
use crate::gap::{Gap, Outcome};
use crate::import::Origin;
use crate::node::Node;
use crate::translator::Translation;
use crate::translators;

const EMBEDDED: &str = "SubDocumentTransformer";
/// Of the transformers that we know, those that give features without getting any have a name that ends so.
const SOURCE: &str = "Creator";
const NO_SOURCES: &[&str] = &["AttributeCreator", "VertexCreator"];

impl Document<'_> {
    pub(super) fn add_transformers(&mut self) {
        let root = self.root;
        let targets =
            HashSet::<&str>::from_iter(root.listed("FEAT_LINKS", "FEAT_LINK").map(|own| own.get("TARGET_NODE")));
        for element in root.listed("TRANSFORMERS", "TRANSFORMER").filter(|element| element.is_enabled()) {
            let (origin, id) = (origin_of(element), element.get("IDENTIFIER"));
            let mut item = Item::new("transformers", self.flow.name(&origin.name), origin, None);
            let mut ports = Ports::of(element, self.flow.items.len());
            item.is_source = !targets.contains(id) && self.may_be_a_source(&item.origin);
            if let Err(gap) = self.translate(element, &mut item, &mut ports) {
                item.gaps.push(gap);
            }
            let starts_itself = connections(element).any(|value| value == "*") && !targets.contains(id);
            let creator = starts_itself.then(|| self.creator_for(&mut item));
            self.flow.add(item);
            self.flow.items.extend(creator);
            self.counterparts.insert(id, Counterpart::Transformer(Box::new(ports)));
        }
    }

    fn translate(&self, element: &Element, item: &mut Item, ports: &mut Ports) -> Outcome<()> {
        let (kind, written) = (element.get("TYPE"), element.get("VERSION"));
        let unknown_version = || Gap::new(format!("{kind} version {written}"));
        let version = if written.is_empty() { 0 } else { written.parse().map_err(|_| unknown_version())? };
        let mut candidates = translators::all().filter(|own| own.fme_type == kind).peekable();
        if candidates.peek().is_none() {
            let instance = self.importer.instance(&self.blueprint(element, version)?, element, self.scope)?;
            let definition = instance.definition;
            (ports.inputs, ports.outputs) = (definition.inputs.clone(), definition.outputs.clone());
            item.is_source = definition.contents.has_source;
            item.settings = Some(typed(&definition.name, instance.settings));
            item.origin.kind.clone_from(&definition.name);
            (item.gaps, item.definition) = (instance.gaps, Some(definition));
            return Ok(());
        }
        let translator = candidates.find(|own| own.versions.contains(&version)).ok_or_else(unknown_version)?;
        let mut element = self.scope.inlined_node(element)?;
        if connections(&element).next().is_some() {
            element.to_mut().children.retain(|child| !is_connection(child.get("PARM_NAME")));
        }
        let node = Node::new(&element, &self.scope.macros, version);
        let Translation { kind, settings, inputs, outputs, after, is_at_end } = (translator.translate)(&node)?;
        item.gaps = node.unread(translator.editor_only);
        let mut settings = typed(kind, settings);
        ports.spec = (self.importer.spec_of)(kind);
        if let Some(spec) = ports.spec {
            item.is_source &= spec.inputs.is_empty();
            let needed = spec.inputs.iter().filter(|input| !spec.optional_inputs.contains(input));
            item.needed = needed.copied().filter(|_| spec.inputs.len() > 1).collect();
        }
        if item.is_source && (is_at_end || self.importer.has_readers) {
            settings["start_order"] = json!(if is_at_end { 1 } else { -1 });
        }
        item.settings = Some(settings);
        (ports.inputs, ports.outputs, ports.after) = (inputs, outputs, after);
        Ok(())
    }

    fn blueprint(&self, element: &Element, version: u32) -> Outcome<Blueprint> {
        let kind = element.get("TYPE");
        if kind == EMBEDDED {
            let name = stored(element, "SUB_DOC_NAME").unwrap_or_default();
            let lacking = || Gap::new("an embedded transformer without its definition").with(name);
            return Blueprint::embedded(self.file, name).ok_or_else(lacking);
        }
        let section = self.importer.library.find(kind, version);
        Ok(Blueprint::linked(&section.unwrap_or_else(|| Err(Gap::new(format!("the transformer {kind}"))))?, kind))
    }

    /// A transformer whose input is optional and has no link gets one blank feature.
    fn creator_for(&mut self, item: &mut Item) -> Item {
        let name = self.flow.name(&format!("{}_Creator", item.name));
        item.wires.push(Wire { input: None, from: name.clone(), rank: 0 });
        let settings = json!({ "instance_attribute": "", "start_order": self.importer.has_readers.then_some(-1) });
        Item {
            is_source: true,
            ..Item::new("transformers", name, item.origin.clone(), Some(typed("Creator", settings)))
        }
    }

    /// One that we do not know may be, unless FME has left it out of the body because nothing reaches it.
    fn may_be_a_source(&self, Origin { name, kind, .. }: &Origin) -> bool {
        if translators::all().any(|own| own.fme_type == kind) {
            return kind.ends_with(SOURCE) && !NO_SOURCES.contains(&kind.as_str());
        }
        let (body, is_spelled_alike) =
            (&self.file.body, name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
        !is_spelled_alike || !body.contains("FACTORY_DEF") || body.contains(name.as_str())
    }
}

/// The names of the parameters that tell whether an optional input has a link.
fn is_connection(name: &str) -> bool {
    name.starts_with("INPUT_PORT_") && name.ends_with("_CONNECTED")
}

fn connections(element: &Element) -> impl Iterator<Item = &str> {
    element.children("XFORM_PARM").filter(|own| is_connection(own.get("PARM_NAME"))).map(|own| own.get("PARM_VALUE"))
}
