//! Translates custom transformers: once for all instances whose parameters lead to the same translation.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use geoferry_graph::{Entry, Spec};
use serde_json::{Map, Value, json};

use crate::document::{Document, stored};
use crate::element::Element;
use crate::flow::Contents;
use crate::gap::{Finding, Gap, Outcome};
use crate::header::Section;
use crate::library::Library;
use crate::macros::replaced;
use crate::node::Node;
use crate::parameters::{self, Parameter};
use crate::scope::{Binding, Scope, entry, plain_setting};
use crate::{values, words};

const MOST_DEFINITIONS: usize = 2_000;
const MOST_LEVELS: usize = 40;
/// FME sets no limit where the transformer has none.
const MOST_ROUNDS: &str = "1000000";
/// An instance cannot have settings of these names.
const RESERVED: &[&str] =
    &["type", "input", "inputs", "start_order", "max_iterations", "iteration_count_attribute", "group_by"];

/// What all documents of one import share.
pub(crate) struct Importer<'a> {
    pub spec_of: fn(&str) -> Option<&'static Spec>,
    pub library: Library,
    pub has_readers: bool,
    /// The workspace's macros, which every custom transformer sees.
    pub outermost: &'a Scope,
    pub definitions: RefCell<Vec<Rc<Definition>>>,
    pub within: RefCell<Vec<Blueprint>>,
}

/// A custom transformer as FME has it.
#[derive(Clone)]
pub(crate) struct Blueprint {
    file: Rc<Section>,
    /// Its place among those that are embedded in the file, unless it is the file's own.
    embedded: Option<usize>,
    name: String,
}

/// A custom transformer as we have it.
pub(crate) struct Definition {
    pub name: String,
    blueprint: Blueprint,
    /// FME's name and ours.
    pub inputs: Vec<(String, String)>,
    pub outputs: Vec<(String, String)>,
    pub contents: Contents,
    /// Those of the parameters, for the instance that it was translated for.
    bindings: Vec<Binding>,
    pinned: BTreeSet<String>,
    used: BTreeSet<String>,
}

pub(crate) struct Instance {
    pub definition: Rc<Definition>,
    pub settings: Value,
    pub gaps: Vec<Gap>,
}

impl Blueprint {
    pub fn linked(file: &Rc<Section>, name: &str) -> Self {
        Self { file: file.clone(), embedded: None, name: name.to_owned() }
    }

    pub fn embedded(file: &Rc<Section>, name: &str) -> Option<Self> {
        let index = file.root.listed("SUBDOCUMENTS", "SUBDOCUMENT").position(|own| own.get("NAME") == name)?;
        Some(Self { embedded: Some(index), ..Self::linked(file, name) })
    }

    fn root(&self) -> &Element {
        let embedded = self.embedded.and_then(|index| self.file.root.listed("SUBDOCUMENTS", "SUBDOCUMENT").nth(index));
        embedded.unwrap_or(&self.file.root)
    }

    fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.file, &other.file) && self.embedded == other.embedded
    }
}

impl Importer<'_> {
    pub fn instance(&self, blueprint: &Blueprint, element: &Element, outer: &Scope) -> Outcome<Instance> {
        let parameters = parameters::declared(blueprint.root());
        let texts = texts_of(&parameters, element)?;
        let binding = |(parameter, text): (&Parameter, &String)| match (parameter.script(), outer.evaluate(text)) {
            (Some(gap), _) => Binding::Refused(gap),
            (None, Binding::Text(text)) if text.starts_with("fme_decrypt") => {
                Binding::Refused(Gap::new("an encrypted password"))
            }
            (None, Binding::Text(text)) if RESERVED.contains(&parameter.name.as_str()) => Binding::Expression(text),
            (None, binding) => binding,
        };
        let bindings = Vec::from_iter(parameters.iter().zip(&texts).map(binding));
        let suits = |definition: &&Rc<Definition>| {
            let mut all = parameters.iter().zip(definition.bindings.iter().zip(&bindings));
            definition.blueprint.is(blueprint)
                && all.all(
                    |(own, (old, new))| {
                        if definition.pinned.contains(&own.name) { old == new } else { old.is_like(new) }
                    },
                )
        };
        let earlier = self.definitions.borrow().iter().find(suits).cloned();
        let definition = earlier.map_or_else(|| self.define(blueprint, &parameters, bindings.clone()), Ok)?;

        let (node, mut settings) = (Node::new(element, &outer.macros, 0), Map::new());
        for (Parameter { name, .. }, text) in parameters.iter().zip(&texts) {
            node.inactive(&[name]);
            if definition.pinned.contains(name) {
                // This pins what the value depends on. If that fails, the node inside has said so.
                let _ = outer.macros.resolve(text);
            }
            settings.extend(definition.used.contains(name).then(|| (name.clone(), values::text(text).into())));
        }
        Ok(Instance { definition, settings: settings.into(), gaps: node.unread(&["SUB_DOC_NAME"]) })
    }

    fn define(
        &self,
        blueprint: &Blueprint,
        parameters: &[Parameter],
        bindings: Vec<Binding>,
    ) -> Outcome<Rc<Definition>> {
        if self.within.borrow().iter().any(|outer| outer.is(blueprint)) {
            return Err(Gap::new("a custom transformer that uses itself"));
        }
        if self.within.borrow().len() >= MOST_LEVELS || self.definitions.borrow().len() >= MOST_DEFINITIONS {
            return Err(Gap::new("custom transformers that are nested too often"));
        }
        let mut scope = self.outermost.inner();
        parameters.iter().zip(&bindings).for_each(|(own, binding)| scope.define(&own.name, binding.clone()));
        self.within.borrow_mut().push(blueprint.clone());
        let mut definition = self.translated(blueprint, &scope);
        self.within.borrow_mut().pop();

        let (pinned, used, root) = (scope.macros.pinned.take(), scope.used.take(), blueprint.root());
        let is_foreign = |name: &&String| parameters.iter().all(|own| own.name != **name);
        self.outermost.macros.pinned.borrow_mut().extend(pinned.iter().filter(is_foreign).cloned());
        self.outermost.used.borrow_mut().extend(used.iter().filter(is_foreign).cloned());
        let kept = parameters.iter().filter(|own| used.contains(&own.name));
        let declarations = Map::from_iter(kept.map(|own| (own.name.clone(), json!({ "help": own.prompt() }))));
        let head = json!({
            "linked": definition.contents.entries.iter().any(|own| own.key == "blocked_looping").then_some(true),
            "parameters": (!declarations.is_empty()).then_some(declarations),
        });
        let contents = &mut definition.contents;
        contents.entries.splice(..0, plain_setting(&head, &root.place).entries().to_vec());
        contents
            .gaps
            .extend(parameters.iter().filter_map(|own| Some(Finding::new(&own.name, &own.place, own.script()?))));
        let inside = |name: &mut String| *name = format!("{}/{name}", blueprint.name);
        contents.gaps.iter_mut().for_each(|finding| inside(&mut finding.node));
        contents.origins.iter_mut().for_each(|origin| inside(&mut origin.name));
        let definition = Rc::new(Definition { name: self.name_for(blueprint), bindings, pinned, used, ..definition });
        self.definitions.borrow_mut().push(definition.clone());
        Ok(definition)
    }

    /// Without its parameters.
    pub fn translated(&self, blueprint: &Blueprint, scope: &Scope) -> Definition {
        let root = blueprint.root();
        let document = Document::new(self, &blueprint.file, root, scope);
        let (inputs, outputs) = (document.inputs.clone(), document.outputs.clone());
        let mut contents = document.finish();
        let has_loops = contents.entries.iter().any(|own| own.key == "loops");
        let names = Vec::from_iter(inputs.iter().map(|(_, ours)| ours.as_str()));
        let mut head = vec![entry("inputs", plain_setting(&json!(names), &root.place))];
        match looping(root, scope, has_loops) {
            Ok(entries) => head.extend(entries),
            Err(gap) => contents.gaps.push(Finding::new(&blueprint.name, &root.place, gap)),
        }
        contents.entries.splice(..0, head);
        let (bindings, pinned, used) = Default::default();
        let (name, blueprint) = (blueprint.name.clone(), blueprint.clone());
        Definition { name, blueprint, inputs, outputs, contents, bindings, pinned, used }
    }

    /// It must not hide one of our own types.
    fn name_for(&self, blueprint: &Blueprint) -> String {
        let (wanted, definitions) = (blueprint.name.replace('$', "_"), self.definitions.borrow());
        let is_free = |name: &String| (self.spec_of)(name).is_none() && definitions.iter().all(|own| own.name != *name);
        [wanted.clone()]
            .into_iter()
            .chain((2..).map(|count| format!("{wanted}_{count}")))
            .find(is_free)
            .unwrap_or(wanted)
    }
}

/// The value of each parameter, with only such macros in it as mean something where the instance is.
fn texts_of(parameters: &[Parameter], element: &Element) -> Outcome<Vec<String>> {
    let set = parameters.iter().filter_map(|own| Some((own.name.as_str(), own.encoded(stored(element, &own.name)?))));
    let set = HashMap::<&str, String>::from_iter(set);
    fn text_of(own: &Parameter, all: &[Parameter], set: &HashMap<&str, String>, level: usize) -> Outcome<String> {
        if let Some(text) = set.get(own.name.as_str()) {
            return Ok(text.clone());
        }
        replaced(&own.default, &mut |name| match all.iter().find(|other| other.name == name && name != own.name) {
            Some(_) if level == 8 => Err(Gap::new("a macro that refers to itself").with(name)),
            Some(other) => text_of(other, all, set, level + 1).map(Some),
            None => Ok(None),
        })
    }
    parameters.iter().map(|own| text_of(own, parameters, &set, 0)).collect()
}

fn looping(root: &Element, scope: &Scope, has_loops: bool) -> Outcome<Vec<Entry>> {
    let fixed = |name: &str| scope.macros.resolve(root.get(name)).map(|text| words::decode(&text));
    let mut groups = words::cells(&scope.macros.resolve(root.get("FME_PROCESS_GROUP_BY"))?, ' ');
    groups.retain(|name| !name.is_empty());
    if !groups.is_empty() {
        let is_off = |name| fixed(name).map(|value| value.is_empty() || value.eq_ignore_ascii_case("no"));
        let unless = |is_fine: bool, what: &str| {
            is_fine.then_some(()).ok_or_else(|| Gap::new(format!("a custom transformer {what}")))
        };
        unless(is_off("FME_PROCESS_GROUPS_ORDERED")?, "whose groups end where their values change")?;
        unless(is_off("FME_PROCESS_PRESERVE_GROUP_ATTR")?, "that puts its groups' attributes back")?;
        // Files without this attribute are from when groups served only to share work between processes.
        let is_old = root.get("FME_PROCESS_PRESERVE_GROUP_ATTR").is_empty();
        unless(!is_old || fixed("FME_PROCESS_COUNT")? != "NO_PARALLELISM", "with groups but no parallel processing")?;
        let names = Vec::from_iter(groups.iter().map(|name| words::decode(name)));
        return Ok(vec![entry("group_by", plain_setting(&json!(names), &root.place))]);
    }
    if !has_loops || !fixed("BLOCKED_LOOPING")?.eq_ignore_ascii_case("yes") {
        return Ok(Vec::new());
    }
    let (rounds, counter) = (fixed("MAX_LOOP_ITERATIONS")?, fixed("ITERATION_COUNT_ATTR")?);
    let rounds = if rounds.is_empty() { MOST_ROUNDS } else { &rounds };
    let settings = json!({
        "blocked_looping": true,
        "max_iterations": rounds.parse::<u32>().map_or(json!(rounds), Value::from),
        "iteration_count_attribute": (!counter.is_empty()).then_some(counter),
    });
    Ok(plain_setting(&settings, &root.place).entries().to_vec())
}
