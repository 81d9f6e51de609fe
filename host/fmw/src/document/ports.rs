//! Finds our ports for those that FME's links name.

use std::collections::HashMap;

use geoferry_graph::Spec;

use crate::element::Element;
use crate::flow::{Flow, Wire};
use crate::gap::{Gap, Outcome};
use crate::translator::Step;
use crate::words::{bare, decode};

/// The inputs in their order, which is all that links tell in files from about 2015 and earlier.
const INPUTS: &[(&str, [&str; 2])] = &[
    ("ChangeDetector", ["ORIGINAL", "REVISED"]),
    ("Clipper", ["CLIPPER", "CLIPPEE"]),
    ("FeatureJoiner", ["LEFT", "RIGHT"]),
    ("FeatureMerger", ["REQUESTOR", "SUPPLIER"]),
    ("NeighborFinder", ["BASE", "CANDIDATE"]),
    ("PointOnAreaOverlayer", ["POINT", "AREA"]),
    ("SpatialFilter", ["Filter", "Candidate"]),
];

#[derive(Default)]
pub(super) struct Ports {
    /// The index of our node.
    pub item: usize,
    fme_type: String,
    /// FME's, in their order.
    fme_inputs: Vec<String>,
    fme_outputs: Vec<String>,
    /// Our type, unless it is a custom transformer or a gap.
    pub spec: Option<&'static Spec>,
    /// FME's name and ours.
    pub inputs: Vec<(String, String)>,
    pub outputs: Vec<(String, String)>,
    pub after: Vec<Step>,
    /// For each of our outputs that has a link, where its features are to be had.
    ends: HashMap<String, String>,
}

/// The index and the name in `fo 1 FAILED`. Older files have no name.
pub(super) fn described(descriptor: &str) -> (usize, Option<String>) {
    let mut words = descriptor.splitn(3, ' ').skip(1);
    (words.next().and_then(|index| index.parse().ok()).unwrap_or(0), words.next().map(decode))
}

pub(super) fn is_descriptor(text: &str, side: &str) -> bool {
    let mut words = text.split(' ');
    words.next() == Some(side) && words.next().is_some_and(|index| index.parse::<usize>().is_ok())
}

/// Those of `pairs` for the port. An exact name wins, as a filter may have ports that differ only in letter case.
fn mapped<'a>(pairs: &'a [(String, String)], fme: &str) -> Vec<&'a str> {
    let is_exact = pairs.iter().any(|(own, _)| own == fme);
    let is_meant = |own: &str| if is_exact { own == fme } else { bare(own) == bare(fme) };
    pairs.iter().filter(|(own, _)| is_meant(own)).map(|(_, ours)| ours.as_str()).collect()
}

fn is_plain(port: &str) -> bool {
    !port.starts_with('<')
}

impl Ports {
    pub fn of(element: &Element, item: usize) -> Self {
        let fme_type = element.get("TYPE").to_owned();
        let usual = INPUTS.iter().filter(|(own, _)| *own == fme_type).flat_map(|(_, inputs)| inputs.map(str::to_owned));
        let fme_inputs = match element.get("INPUT_FT_ORDER") {
            "" => usual.collect(),
            rearranged => rearranged.split('%').map(decode).collect(),
        };
        let fme_outputs = element.children("OUTPUT_FEAT").map(|port| decode(port.get("NAME"))).collect();
        Self { item, fme_type, fme_inputs, fme_outputs, ..Self::default() }
    }

    /// `None` is the first.
    pub fn input(&self, descriptor: &str) -> Outcome<Option<String>> {
        let (index, name) = described(descriptor);
        let by_index = || self.fme_inputs.get(index).or(self.inputs.get(index).map(|(fme, _)| fme)).cloned();
        let ours = self.spec.map_or(&[][..], |spec| spec.inputs);
        let name = match name.or_else(by_index) {
            Some(name) if !name.is_empty() => name,
            _ if index == 0 || self.spec.is_none() && self.inputs.is_empty() => return Ok(None),
            _ => return Err(Gap::new(format!("{}: an input that is known only by its number", self.fme_type))),
        };
        let name = mapped(&self.inputs, &name).first().copied().unwrap_or(&name);
        Ok(match (ours.iter().find(|own| bare(own) == bare(name)), ours) {
            (Some(_), [_]) => None,
            (Some(own), _) => Some((*own).to_owned()),
            (None, _) => Some(name.replace("$(", "$$(")),
        })
    }

    /// Links, as in `node.Port`.
    pub fn links_from(&mut self, descriptor: &str, flow: &mut Flow) -> Vec<String> {
        let (index, name) = described(descriptor);
        // A link's name for the port has one level of escapes more, or one less, than the port's own.
        let mut spellings = name.iter().flat_map(|name| [name.clone(), decode(name)]);
        let named = spellings.find(|name| self.fme_outputs.contains(name));
        let fme = named.or_else(|| self.fme_outputs.get(index).cloned()).or(name).unwrap_or_default();
        let ours = self.our_outputs(&fme);
        ours.into_iter().map(|port| self.end_of(&port, flow)).collect()
    }

    fn our_outputs(&self, fme: &str) -> Vec<String> {
        let mapped = mapped(&self.outputs, fme);
        if !mapped.is_empty() {
            return mapped.into_iter().filter(|port| !port.is_empty()).map(str::to_owned).collect();
        }
        let ours = self.spec.map_or(&[][..], |spec| spec.outputs);
        let namesake = ours.iter().find(|own| bare(own) == bare(fme) && is_plain(own) == is_plain(fme));
        // FME renames ports without a new version, but a sole port is the same under any name.
        let sole = match Vec::from_iter(ours.iter().filter(|own| is_plain(own)))[..] {
            [only] if is_plain(fme) && self.fme_outputs.iter().filter(|own| is_plain(own)).count() == 1 => Some(only),
            _ => None,
        };
        vec![namesake.or(sole).map_or(fme, |own| own).to_owned()]
    }

    fn end_of(&mut self, port: &str, flow: &mut Flow) -> String {
        if let Some(end) = self.ends.get(port) {
            return end.clone();
        }
        let (name, origin) = (flow.items[self.item].name.clone(), flow.items[self.item].origin.clone());
        let is_usual = port == "Output" && self.spec.is_some_and(|spec| spec.outputs.contains(&port));
        let mut from = if is_usual { name } else { format!("{name}.{}", port.replace("$(", "$$(")) };
        for step in self.after.iter().filter(|step| step.port.is_empty() || bare(&step.port) == bare(port)) {
            from = flow.add_step(&origin, step.kind, step.settings.clone(), vec![Wire { input: None, from, rank: 0 }]);
        }
        self.ends.insert(port.to_owned(), from.clone());
        from
    }
}
