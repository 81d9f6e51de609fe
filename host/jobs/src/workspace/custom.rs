//! Builds the instances of custom transformers. `docs/custom-transformers.md` describes them.

use std::path::{Path, PathBuf};

use geoferry_dataset_transformers::identity;
use geoferry_graph::{End, Entry, Place, Plan, Setting};

use super::builder::{Builder, Scope, Section, Sketch};
use super::document;
use super::links::{Named, OUTPUT, Ports};
use super::loops::Looping;
use super::parameters::Parameters;

const KEYS: &[&str] = &[
    "title",
    "inputs",
    "outputs",
    "parameters",
    "transformers",
    "loops",
    "blocked_looping",
    "max_iterations",
    "iteration_count_attribute",
    "group_by",
];
/// Transformers that each use the next twice would otherwise fill the memory.
const MOST_INSTANCES: usize = 10_000;
const MOST_LEVELS: usize = 50;

/// One use of a custom transformer.
pub(super) struct Instance<'a> {
    pub type_name: &'a str,
    pub name: &'a str,
    pub place: &'a Place,
    pub definition: &'a Setting,
    /// `None` while a transformer that nothing uses is checked.
    pub settings: Option<&'a Setting>,
    pub is_linked: bool,
}

fn key_of(definition: &Entry) -> (PathBuf, String) {
    (identity(&definition.place.file), definition.key.clone())
}

impl Builder<'_> {
    pub fn check_unused(&mut self, scope: Scope<'_>) {
        for definition in scope.customs {
            if !self.used.contains(&key_of(definition)) {
                self.add_instance(&mut Sketch::default(), definition, &definition.key, None, scope);
            }
        }
    }

    /// Checks the file of a linked transformer by itself.
    pub fn check_transformer(&mut self, definition: &Setting, parameters: &Parameters) {
        self.mistakes.extend(definition.unknown_keys(&[KEYS, &["format", "custom"]].concat()));
        let name = definition.place.file.file_stem().unwrap_or_default().to_string_lossy();
        let (customs, place) = (self.mistakes.table(definition.get("custom")), &definition.place);
        let instance = Instance { type_name: &name, name: &name, place, definition, settings: None, is_linked: true };
        let mut sketch = Sketch::default();
        self.add_defined(
            &mut sketch,
            &instance,
            Scope { parameters, customs, outer_parameters: parameters, prefix: "" },
        );
        self.mistakes.keep(sketch.into_graph());
    }

    pub fn add_instance(
        &mut self,
        sketch: &mut Sketch,
        definition: &Entry,
        name: &str,
        settings: Option<&Setting>,
        scope: Scope<'_>,
    ) -> Option<Ports> {
        let (key, place) = (key_of(definition), settings.map_or(&definition.place, |own| &own.place));
        if self.within.contains(&key) {
            let message = format!("{} uses itself; to repeat something, give it a loop", definition.key);
            return self.mistakes.keep(Err(place.error(message)));
        }
        self.instances += 1;
        if self.instances > MOST_INSTANCES || self.within.len() >= MOST_LEVELS {
            return self.mistakes.keep(Err(place.error("custom transformers are nested too often")));
        }
        self.used.insert(key.clone());
        self.within.push(key);
        let instance = Instance {
            type_name: &definition.key,
            name,
            place,
            definition: &definition.value,
            settings,
            is_linked: self.mistakes.read(definition.value.get("linked")).unwrap_or_default(),
        };
        let ports = match definition.value.get("file") {
            Some(file) => self.add_linked(sketch, instance, file, scope),
            None => {
                self.mistakes.table(Some(&definition.value));
                self.mistakes.extend(definition.value.unknown_keys(&[KEYS, &["file", "linked"]].concat()));
                self.add_defined(sketch, &instance, scope)
            }
        };
        self.within.pop();
        ports
    }

    fn add_linked(
        &mut self,
        sketch: &mut Sketch,
        instance: Instance<'_>,
        file: &Setting,
        scope: Scope<'_>,
    ) -> Option<Ports> {
        self.mistakes.extend(instance.definition.unknown_keys(&["file"]));
        let name = scope.outer_parameters.expanded(file, &mut self.mistakes);
        let name: String = self.mistakes.read(Some(&name))?;
        let path = file.place.file.parent().unwrap_or(Path::new("")).join(name);
        let placed =
            |error: geoferry_data::Error| if error.position().line.is_some() { error } else { file.place.error(error) };
        let linked = self.mistakes.keep(document::read(&path).map_err(placed))?;
        self.mistakes.extend(linked.unknown_keys(&[KEYS, &["format", "custom"]].concat()));
        let (customs, parameters) = (self.mistakes.table(linked.get("custom")), &scope.parameters.only_from_outside());
        let instance = Instance { definition: &linked, is_linked: true, ..instance };
        self.add_defined(sketch, &instance, Scope { customs, outer_parameters: parameters, ..scope })
    }

    fn add_defined(&mut self, sketch: &mut Sketch, instance: &Instance<'_>, scope: Scope<'_>) -> Option<Ports> {
        let looping = Looping::of(instance, &mut self.mistakes);
        let declared = self.mistakes.table(instance.definition.get("parameters"));
        let keys = Vec::from_iter(
            declared.iter().map(|entry| entry.key.as_str()).chain(looping.setting_keys().iter().copied()),
        );
        self.mistakes.extend(instance.settings.into_iter().flat_map(|settings| settings.unknown_keys(&keys)));
        let parameters = &scope.outer_parameters.clone().with(declared, instance.settings, &mut self.mistakes);
        let is_whole_file = instance.definition.get("format").is_some();
        let outer_parameters = if is_whole_file { parameters } else { scope.outer_parameters };
        let scope = Scope { parameters, outer_parameters, prefix: &format!("{}/", instance.name), ..scope };
        if !looping.has_body() {
            return Some(self.add_inside(sketch, instance, &looping, scope).0);
        }
        let mut body = Sketch::default();
        let (ports, entries) = self.add_inside(&mut body, instance, &looping, scope);
        let plan = looping.plan(instance, body, ports, entries, &mut self.mistakes)?;
        Some(sketch.add(instance.name.to_owned(), instance.place, plan))
    }

    /// Gives the ports, and for each loop the junction that it leads back to. In a body, the ways out are exits.
    fn add_inside(
        &mut self,
        sketch: &mut Sketch,
        instance: &Instance<'_>,
        looping: &Looping<'_>,
        scope: Scope<'_>,
    ) -> (Ports, Vec<usize>) {
        let (definition, loops) = (instance.definition, looping.loops);
        let inputs: Vec<String> = self.mistakes.read(definition.get("inputs")).unwrap_or_else(|| vec!["Input".into()]);
        let inputs_place = &definition.get("inputs").unwrap_or(definition).place;
        let hidden = loops.iter().map(|entry| &entry.key).filter(|name| !inputs.contains(name));
        let (mut named, mut junctions) = (Named::default(), Vec::new());
        for name in inputs.iter().chain(hidden) {
            let ports = sketch.add(format!("{}{name}", scope.prefix), inputs_place, Plan::junction(name));
            junctions.extend(ports.inputs.clone());
            self.mistakes.keep(named.add(name, inputs_place, Some(ports)));
        }
        let transformers = self.mistakes.table(definition.get("transformers"));
        self.add_nodes(
            sketch,
            &Vec::from_iter(transformers.iter().map(|entry| (Section::Transformers, entry))),
            scope,
            &mut named,
        );

        let (outputs, mut ports) = (self.mistakes.table(definition.get("outputs")), Ports::default());
        for (index, Entry { key, place, value }) in outputs.iter().chain(loops).enumerate() {
            let plan = if looping.has_body() { Plan::exit(key, index) } else { Plan::junction(key) };
            let (node, way) = (sketch.nodes.len(), if index < outputs.len() { "out" } else { "back" });
            sketch.add(format!("{}{key}.{way}", scope.prefix), place, plan);
            let from = scope.parameters.expanded(value, &mut self.mistakes);
            named.link(sketch, &from, OUTPUT, Some(End { node, port: 0 }), &mut self.mistakes);
            ports.outputs.extend((index < outputs.len()).then(|| (key.clone(), End { node, port: 0 })));
        }
        let junction_of =
            |entry: &Entry| junctions.iter().find(|(name, _)| *name == entry.key).map(|(_, end)| end.node);
        let entries = loops.iter().filter_map(junction_of).collect();
        ports.inputs = junctions[..inputs.len()].to_vec();
        (ports, entries)
    }
}
