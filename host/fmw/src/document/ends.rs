//! The inputs, outputs and loops of a custom transformer.

use serde_json::{Map, Value, json};

use super::{Counterpart, Document, letters, origin_of};
use crate::element::Element;
use crate::flow::{Item, Wire, typed};
use crate::gap::{Gap, Outcome};
use crate::{values, words};

const COLLECTOR: &str = " Output Collector\"";

impl<'a> Document<'a> {
    fn ends(&self, role: &'a str) -> Vec<&'a Element> {
        let root = self.root;
        root.listed("SUBDOCUMENT_IOS", "SUBDOCUMENT_IO").filter(|end| end.get("IS_SOURCE") == role).collect()
    }

    pub(super) fn add_inputs(&mut self) {
        let loops = self.ends("loop");
        for end in self.ends("true") {
            let (origin, is_hidden) = (origin_of(end), end.get("PUBLISHED") == "false");
            let mut from = self.flow.name(&origin.name);
            let is_source = !is_hidden || loops.iter().any(|own| own.get("NAME") == end.get("NAME"));
            self.flow.add(Item { is_source, ..Item::new("inputs", from.clone(), origin.clone(), None) });
            self.inputs.extend((!is_hidden).then(|| (words::decode(&origin.name), from.clone())));
            match self.attributes_from_parameters(end) {
                Ok(attributes) if attributes.is_empty() => {}
                Ok(attributes) => {
                    let wires = vec![Wire { input: None, from, rank: 0 }];
                    from = self.flow.add_step(&origin, "AttributeCreator", json!({ "attributes": attributes }), wires);
                }
                Err(gap) => self.add_gap(end, gap),
            }
            self.counterparts.insert(end.get("IDENTIFIER"), Counterpart::Source(vec![from]));
        }
    }

    /// The attributes that the inside reads are set from the instance's parameters as a feature enters.
    fn attributes_from_parameters(&self, input: &Element) -> Outcome<Map<String, Value>> {
        let mut attributes = Map::new();
        for attribute in input.children("XFORM_ATTR").filter(|own| !own.get("ATTR_VALUE").is_empty()) {
            let (name, value) = (attribute.get("ATTR_NAME"), self.scope.inlined(attribute.get("ATTR_VALUE"))?);
            if words::decode(&value) != format!("@Value({})", words::decode(name)) {
                attributes.insert(values::text(name), values::expression(&value, &self.scope.macros)?);
            }
        }
        Ok(attributes)
    }

    pub(super) fn add_exits(&mut self) {
        for end in self.ends("false") {
            let (origin, fme) = (origin_of(end), words::decode(end.get("NAME")));
            let name = fme.trim().replace('$', "_");
            let mut item = self.exit("outputs", &name, end);
            match self.hidden_attributes(end) {
                Ok(attributes) if attributes.is_empty() => {}
                Ok(attributes) => {
                    let from = self.flow.name(&format!("{name}_AttributeRemover"));
                    self.flow.items[item].wires.push(Wire { input: None, from: from.clone(), rank: 0 });
                    let settings = typed("AttributeRemover", json!({ "attributes": attributes }));
                    item = self.flow.add(Item::new("transformers", from, origin, Some(settings)));
                }
                Err(gap) => self.add_gap(end, gap),
            }
            if self.outputs.iter().all(|(own, _)| *own != fme) {
                self.outputs.push((fme, name));
            }
            self.counterparts.insert(end.get("IDENTIFIER"), Counterpart::Sink(item, None));
        }
        for end in self.ends("loop") {
            let mut inputs = self.flow.items.iter().filter(|item| item.section == "inputs");
            match inputs.find(|input| input.origin.name == end.get("NAME")).map(|input| input.name.clone()) {
                Some(name) => {
                    let item = self.exit("loops", &name, end);
                    self.counterparts.insert(end.get("IDENTIFIER"), Counterpart::Sink(item, None));
                }
                None => self.add_gap(end, Gap::new("a loop that leads to no input")),
            }
        }
    }

    /// Several ends may have one name.
    fn exit(&mut self, section: &'static str, name: &str, end: &Element) -> usize {
        let earlier = self.flow.items.iter().position(|item| item.section == section && item.name == name);
        earlier.unwrap_or_else(|| self.flow.add(Item::new(section, name.to_owned(), origin_of(end), None)))
    }

    /// An output may let only some of the attributes out that were made inside. The header lists those, and only the
    /// body lists the others.
    fn hidden_attributes(&self, output: &Element) -> Outcome<Vec<String>> {
        let links = self.root.listed("FEAT_LINKS", "FEAT_LINK");
        let mut links = links.filter(|link| link.is_enabled() && link.get("TARGET_NODE") == output.get("IDENTIFIER"));
        if output.get("ATTR_MODE") != "1" || links.next().is_none() {
            return Ok(Vec::new());
        }
        let gap = || Gap::new("an output of a custom transformer whose attributes cannot be told");
        let (owner, port) = (letters(self.root.get("NAME")), letters(output.get("NAME")));
        let collects = |line: &&str| {
            let name = line.split_once(COLLECTOR).and_then(|(before, _)| before.rsplit_once("\"$("));
            name.and_then(|(_, name)| name.split_once("_WORKSPACE_NAME)_")).is_some_and(|(own, rest)| {
                // The port's name is followed by the time at which the file was saved.
                let time = letters(rest).strip_prefix(&port).map(str::to_owned);
                (self.root.name == "TRANSFORMER" || letters(own) == owner)
                    && time.is_some_and(|time| time.len() <= 10 && time.bytes().all(|byte| byte.is_ascii_digit()))
            })
        };
        let line = self.file.body.lines().rfind(collects).ok_or_else(gap)?;
        let mut attributes = Vec::new();
        for call in line.split("@RemoveAttributes(").skip(1) {
            let names = words::cells(call.trim_end().strip_suffix(')').ok_or_else(gap)?, ',');
            let are_patterns = names.first().is_some_and(|first| first == "fme_regexp_match");
            for name in &names[usize::from(are_patterns)..] {
                // FME makes a pattern of the name of a list.
                if name.contains("$($(") || are_patterns && !name.contains("{}") {
                    return Err(gap());
                }
                attributes.extend((name != "fme_encoded").then(|| values::text(name)));
            }
        }
        Ok(attributes)
    }
}
