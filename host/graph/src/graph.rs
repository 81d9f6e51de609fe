//! Nodes and the links between their ports.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use geoferry_catalogue::did_you_mean;
use geoferry_data::{Error, Layer, Result};
use geoferry_formats::Session;

use crate::{Needs, Place, Plan};

/// A port of a node, both by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct End {
    pub node: usize,
    pub port: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: End,
    pub to: End,
}

/// A transformer in a graph, with what has been measured of it.
pub struct Node {
    /// No other node of the job has it. Within a custom transformer it is `instance/name`.
    pub name: String,
    pub place: Place,
    pub plan: Plan,
    /// Of two sources, that with the lower number runs first.
    pub start_order: i64,
    nanoseconds: AtomicU64,
    arrived: Vec<AtomicU64>,
    left: Vec<AtomicU64>,
    /// For each of the plan's attributes, whether a table has had it.
    found: Vec<AtomicBool>,
    first_layer: OnceLock<Arc<Layer>>,
}

impl Node {
    pub fn new(name: String, place: Place, plan: Plan) -> Self {
        let counters = |ports: &[String]| ports.iter().map(|_| 0.into()).collect();
        let (arrived, left) = (counters(&plan.inputs), counters(&plan.outputs));
        let found = plan.attributes.iter().map(|_| false.into()).collect();
        Self {
            name,
            place,
            plan,
            start_order: 0,
            nanoseconds: 0.into(),
            arrived,
            left,
            found,
            first_layer: OnceLock::new(),
        }
    }

    /// Summed over all threads, without the time of the nodes behind it.
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.load(Ordering::Relaxed))
    }

    pub fn features_in(&self, input: usize) -> u64 {
        self.arrived[input].load(Ordering::Relaxed)
    }

    /// Each link from the output carries as many.
    pub fn features_out(&self, output: usize) -> u64 {
        self.left[output].load(Ordering::Relaxed)
    }

    pub(crate) fn add_time(&self, time: Duration) {
        self.nanoseconds.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
    }

    pub(crate) fn count_in(&self, input: usize, rows: usize, layer: &Arc<Layer>) {
        self.arrived[input].fetch_add(rows as u64, Ordering::Relaxed);
        if rows > 0 {
            self.first_layer.get_or_init(|| layer.clone());
        }
        for (attribute, found) in self.plan.attributes.iter().zip(&self.found) {
            if !found.load(Ordering::Relaxed) && attribute.exists_in(layer) {
                found.store(true, Ordering::Relaxed);
            }
        }
    }

    pub(crate) fn count_out(&self, output: usize, rows: usize) {
        self.left[output].fetch_add(rows as u64, Ordering::Relaxed);
    }

    /// Names the node in an error of its own.
    pub(crate) fn blame(&self, error: Error) -> Error {
        if error.kind() == geoferry_data::ErrorKind::Cancelled {
            return error;
        }
        error.reworded(|message| format!("{} ({}): {message}", self.name, self.plan.type_name))
    }

    fn warn_of_absent_attributes(&self, session: &Session) {
        let Some(layer) = self.first_layer.get() else { return };
        let absent = self.plan.attributes.iter().zip(&self.found).filter(|(_, found)| !found.load(Ordering::Relaxed));
        for (attribute, _) in absent {
            let hint = did_you_mean(attribute.root(), layer.attributes.iter().map(|own| own.name.as_str()));
            session.warn(&format!("{}: no feature has the attribute \"{attribute}\"{hint}", self.name), 0);
        }
    }
}

/// It keeps the counts of its nodes, so it serves one job.
pub struct Graph {
    nodes: Vec<Node>,
    links: Vec<Link>,
    order: Vec<usize>,
}

impl Graph {
    /// Sources with the same start order run in the order of `nodes`. A feature takes the links from one port in the
    /// order of `links`.
    pub fn new(nodes: Vec<Node>, links: Vec<Link>) -> Result<Self> {
        let (mut waits_for, mut leaving) = (vec![0; nodes.len()], vec![Vec::new(); nodes.len()]);
        for link in &links {
            waits_for[link.to.node] += 1;
            leaving[link.from.node].push(*link);
        }
        let rank = |node: usize| (!nodes[node].plan.inputs.is_empty(), nodes[node].start_order, node);
        let mut ready = BTreeSet::from_iter((0..nodes.len()).filter(|node| waits_for[*node] == 0).map(rank));
        let mut order = Vec::new();
        while let Some((.., node)) = ready.pop_first() {
            order.push(node);
            for link in &leaving[node] {
                waits_for[link.to.node] -= 1;
                ready.extend((waits_for[link.to.node] == 0).then(|| rank(link.to.node)));
            }
        }
        match waits_for.iter().position(|count| *count > 0) {
            Some(stuck) => Err(circle_before(stuck, &nodes, &links, &waits_for)),
            None => Ok(Self { nodes, links, order }),
        }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The nodes' indexes, sources first and each after all that lead to it.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub(crate) fn needs_behind(&self, node: usize) -> Option<Needs> {
        let needs_of = |node: usize| {
            let plan = &self.nodes[node].plan;
            let is_linked = |port| self.links.iter().any(|link| link.from == End { node, port });
            (plan.needs)(&Vec::from_iter((0..plan.outputs.len()).map(is_linked)))
        };
        let each = self.links.iter().filter(|link| link.from.node == node).map(|link| needs_of(link.to.node));
        each.reduce(|one, other| Some(one?.and(other?)))?
    }

    /// Lets each node say what it has to, once the job has ended well.
    pub(crate) fn end(&self, session: &Session) -> Result<()> {
        for node in &self.nodes {
            node.warn_of_absent_attributes(session);
            node.plan.ending.iter().try_for_each(|ending| ending()).map_err(|error| node.blame(error))?;
            node.plan.body.iter().try_for_each(|body| body.end(session))?;
        }
        Ok(())
    }
}

fn circle_before(stuck: usize, nodes: &[Node], links: &[Link], waits_for: &[usize]) -> Error {
    let mut path = vec![stuck];
    let start = loop {
        let last = path[path.len() - 1];
        let is_stuck = |link: &&Link| link.to.node == last && waits_for[link.from.node] > 0;
        let earlier = links.iter().find(is_stuck).map_or(last, |link| link.from.node);
        match path.iter().position(|node| *node == earlier) {
            Some(start) => break start,
            None => path.push(earlier),
        }
    };
    let names = Vec::from_iter(path[start..].iter().rev().map(|node| nodes[*node].name.as_str()));
    nodes[path[start]].place.error(format!(
        "the links go in a circle: {} -> {}; a loop belongs in a custom transformer, under [loops]",
        names.join(" -> "),
        names[0]
    ))
}
