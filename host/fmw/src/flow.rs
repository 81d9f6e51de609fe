//! The nodes of our workspace or custom transformer in the making, with the links between them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use geoferry_graph::{Content, Entry, Place, Setting};
use serde_json::{Map, Value, json};

use crate::custom::Definition;
use crate::gap::{Finding, Gap};
use crate::import::Origin;
use crate::scope::{Scope, entry, table};

/// In the order in which the workspace's builder makes their links.
const SECTIONS: [&str; 6] = ["inputs", "readers", "transformers", "writers", "outputs", "loops"];

pub(crate) struct Item {
    pub section: &'static str,
    pub origin: Origin,
    pub name: String,
    /// Without links. `None` if it could not be translated.
    pub settings: Option<Value>,
    /// It gives features without getting any.
    pub is_source: bool,
    pub wires: Vec<Wire>,
    /// Inputs that our type wants to hear of, even if they have no link.
    pub needed: Vec<&'static str>,
    pub gaps: Vec<Gap>,
    pub definition: Option<Rc<Definition>>,
}

#[derive(Clone)]
pub(crate) struct Wire {
    /// `None` is the first.
    pub input: Option<String>,
    /// As in `node.Port`.
    pub from: String,
    /// Of two links from one port, a feature takes that with the lower rank first.
    pub rank: usize,
}

#[derive(Default)]
pub(crate) struct Flow {
    pub items: Vec<Item>,
    names: HashSet<String>,
}

/// What a flow comes to.
#[derive(Default)]
pub(crate) struct Contents {
    /// The tables of the sections that are not empty.
    pub entries: Vec<Entry>,
    pub gaps: Vec<Finding>,
    pub origins: Vec<Origin>,
    pub definitions: Vec<Rc<Definition>>,
    pub has_source: bool,
}

impl Item {
    pub fn new(section: &'static str, name: String, origin: Origin, settings: Option<Value>) -> Self {
        let (wires, needed, gaps) = Default::default();
        Self { section, origin, name, settings, is_source: false, wires, needed, gaps, definition: None }
    }

    fn is_exit(&self) -> bool {
        matches!(self.section, "outputs" | "loops")
    }
}

impl Wire {
    fn node(&self) -> &str {
        self.from.split('.').next().unwrap_or_default()
    }
}

pub(crate) fn typed(kind: &str, settings: Value) -> Value {
    let mut all = Map::from_iter([("type".to_owned(), kind.into())]);
    if let Value::Object(own) = settings {
        all.extend(own);
    }
    all.into()
}

impl Flow {
    /// One that is valid and not yet used.
    pub fn name(&mut self, wanted: &str) -> String {
        let valid = wanted.trim().replace(['.', '/', '$'], "_");
        let valid = if valid.is_empty() { "node".to_owned() } else { valid };
        let (mut name, mut count) = (valid.clone(), 1);
        while !self.names.insert(name.clone()) {
            count += 1;
            name = format!("{valid}_{count}");
        }
        name
    }

    pub fn add(&mut self, item: Item) -> usize {
        self.items.push(item);
        self.items.len() - 1
    }

    /// Adds a transformer that stands for a part of another node, and gives its name.
    pub fn add_step(&mut self, origin: &Origin, kind: &str, settings: Value, wires: Vec<Wire>) -> String {
        let name = self.name(&format!("{}_{kind}", origin.name));
        let item = Item::new("transformers", name.clone(), origin.clone(), Some(typed(kind, settings)));
        self.add(Item { wires, ..item });
        name
    }

    /// Leaves out what no feature can reach, with its gaps. The nodes in `order` come as early as their links allow.
    pub fn finish(mut self, order: &[String], scope: &Scope, place: &Place) -> Contents {
        self.prune();
        self.arrange(order);
        self.items.sort_by_key(|item| SECTIONS.iter().position(|section| *section == item.section));
        self.items.iter_mut().for_each(group_wires);
        let ranks = self.ranks_to_spell_out();
        let link =
            |wire: &Wire| match ranks.get(&wire.from).and_then(|all| all.iter().position(|own| *own == wire.rank)) {
                Some(index) => json!({ "from": wire.from, "order": index + 1 }),
                None => json!(wire.from),
            };
        let mut contents = Contents::default();
        let nodes = Vec::from_iter(self.items.iter().filter(|item| item.section != "inputs"));
        for items in nodes.chunk_by(|one, other| one.section == other.section) {
            let entries = items.iter().map(|item| entry(&item.name, contents.add(item, &link, scope))).collect();
            contents.entries.push(entry(items[0].section, table(entries, place)));
        }
        contents
    }

    fn prune(&mut self) {
        let mut fed = HashMap::<&str, Vec<&Item>>::new();
        for item in self.items.iter().filter(|item| !item.is_exit()) {
            // A schema alone gives a writer nothing to write.
            for wire in
                item.wires.iter().filter(|wire| item.section != "writers" || wire.input.as_deref() != Some("Schema"))
            {
                fed.entry(wire.node()).or_default().push(item);
            }
        }
        let (mut waiting, mut alive) =
            (Vec::from_iter(self.items.iter().filter(|item| item.is_source)), HashSet::new());
        while let Some(item) = waiting.pop() {
            alive.insert(item.name.clone());
            waiting.extend(fed.remove(item.name.as_str()).unwrap_or_default());
        }
        self.items.retain(|item| item.is_exit() || alive.contains(&item.name));
        self.items.iter_mut().for_each(|item| item.wires.retain(|wire| alive.contains(wire.node())));
    }

    /// Sources keep their order, and each other node comes after those that lead to it.
    fn arrange(&mut self, order: &[String]) {
        let indexes = HashMap::<&str, usize>::from_iter(
            self.items.iter().enumerate().filter(|(_, item)| !item.is_exit()).map(|(index, item)| (&*item.name, index)),
        );
        let all = 0..self.items.len();
        let sources = all.clone().filter(|index| self.items[*index].is_source && self.items[*index].wires.is_empty());
        let wanted = sources.chain(order.iter().filter_map(|name| indexes.get(name.as_str()).copied())).chain(all);
        let mut waiting = Vec::from_iter(wanted.rev().map(|index| (index, false)));
        let (mut is_met, mut arranged) = (vec![false; self.items.len()], Vec::new());
        while let Some((index, is_ready)) = waiting.pop() {
            if is_ready {
                arranged.push(index);
            } else if !std::mem::replace(&mut is_met[index], true) {
                waiting.push((index, true));
                let earlier = self.items[index].wires.iter().rev().filter_map(|wire| indexes.get(wire.node()));
                waiting.extend(earlier.map(|index| (*index, false)));
            }
        }
        let mut items = Vec::from_iter(self.items.drain(..).map(Some));
        self.items = arranged.into_iter().filter_map(|index| items[index].take()).collect();
    }

    /// For each port whose links would otherwise be taken in the wrong order, their ranks in the right one.
    fn ranks_to_spell_out(&self) -> HashMap<String, Vec<usize>> {
        let mut ranks = HashMap::<String, Vec<usize>>::new();
        for wire in self.items.iter().flat_map(|item| &item.wires) {
            ranks.entry(wire.from.clone()).or_default().push(wire.rank);
        }
        ranks.retain(|_, ranks| !ranks.is_sorted());
        ranks.values_mut().for_each(|ranks| ranks.sort_unstable());
        ranks
    }
}

fn group_wires(item: &mut Item) {
    item.wires.sort_by(|one, other| one.input.cmp(&other.input));
}

impl Contents {
    fn add(&mut self, item: &Item, link: &dyn Fn(&Wire) -> Value, scope: &Scope) -> Setting {
        let Origin { name, place, .. } = &item.origin;
        let links = |wires: &[Wire]| if let [only] = wires { link(only) } else { wires.iter().map(link).collect() };
        self.origins.push(item.origin.clone());
        self.definitions.extend(item.definition.clone());
        self.has_source |= item.is_source;
        self.gaps.extend(item.gaps.iter().map(|gap| Finding::new(name, place, gap.clone())));
        let whole = match &item.settings {
            _ if item.is_exit() => Some(links(&item.wires)),
            Some(Value::Object(settings)) => Some(with_links(item, settings, &links)),
            _ => None,
        };
        match whole.map(|whole| scope.setting(&whole, place)) {
            Some(Ok(setting)) => return setting,
            Some(Err(gap)) => self.gaps.push(Finding::new(name, place, gap)),
            None => {}
        }
        // The builder then checks the other nodes, and takes any link from this one on trust.
        Setting { content: Content::Unknown, place: place.clone() }
    }
}

fn with_links(item: &Item, settings: &Map<String, Value>, links: &dyn Fn(&[Wire]) -> Value) -> Value {
    let (mut whole, mut inputs) = (Map::new(), Map::new());
    whole.extend(settings.get("type").map(|kind| ("type".to_owned(), kind.clone())));
    for wires in item.wires.chunk_by(|one, other| one.input == other.input) {
        match &wires[0].input {
            Some(input) => inputs.insert(input.clone(), links(wires)),
            None => whole.insert("input".to_owned(), links(wires)),
        };
    }
    let has_first = whole.contains_key("input");
    for input in item.needed.iter().skip(has_first.into()) {
        inputs.entry(*input).or_insert_with(|| json!([]));
    }
    if item.wires.is_empty() && item.definition.as_ref().is_some_and(|own| !own.inputs.is_empty()) {
        whole.insert("input".to_owned(), json!([]));
    }
    whole.extend((!inputs.is_empty()).then(|| ("inputs".to_owned(), inputs.into())));
    whole.extend(settings.clone());
    whole.into()
}
