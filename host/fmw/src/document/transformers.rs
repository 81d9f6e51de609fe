//! Translates each transformer of a document.

use std::collections::HashSet;

use serde_json::json;

use super::ports::Ports;
use super::{Counterpart, Document, origin_of, stored};
use crate::custom::Blueprint;
use crate::element::Element;
use crate::flow::{Item, typed};
use crate::gap::{Gap, Outcome};
use crate::node::Node;
use crate::translator::Translation;
use crate::translators;

const EMBEDDED: &str = "SubDocumentTransformer";
/// Of the transformers that we know, those that give features without getting any have a name that ends so.
const SOURCE: &str = "Creator";
const NO_SOURCES: &[&str] = &["AttributeCreator", "VertexCreator"];
/// They need features whether or not there is a translator for them.
const CALLERS: &[&str] = &["PythonCaller", "TclCaller", "RCaller"];

impl Document<'_> {
    pub(super) fn add_transformers(&mut self) {
        let root = self.root;
        let targets =
            HashSet::<&str>::from_iter(root.listed("FEAT_LINKS", "FEAT_LINK").map(|own| own.get("TARGET_NODE")));
        for element in root.listed("TRANSFORMERS", "TRANSFORMER").filter(|element| element.is_enabled()) {
            let (origin, id) = (origin_of(element), element.get("IDENTIFIER"));
            let mut item = Item::new("transformers", self.flow.name(&origin.name), origin, None);
            let mut ports = Ports::of(element, self.flow.items.len());
            item.is_source = !targets.contains(id) && may_be_a_source(element.get("TYPE"));
            if let Err(gap) = self.translate(element, &mut item, &mut ports) {
                item.gaps.push(gap);
            }
            self.flow.add(item);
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
        let element = self.scope.inlined_node(element)?;
        let node = Node::new(&element, &self.scope.macros, version);
        let Translation { kind, settings, inputs, outputs, before, after, is_at_end } = (translator.translate)(&node)?;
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
        (ports.inputs, ports.outputs, ports.before, ports.after) = (inputs, outputs, before, after);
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
}

/// One that we do not know may be.
fn may_be_a_source(kind: &str) -> bool {
    let is_known = CALLERS.contains(&kind) || translators::all().any(|own| own.fme_type == kind);
    !is_known || kind.ends_with(SOURCE) && !NO_SOURCES.contains(&kind)
}
