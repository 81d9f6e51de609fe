//! What a node must do for the sake of the nodes behind it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use geoferry_data::Layer;

use super::sharing::leads_to_a_clash;
use crate::{Context, End, Graph, Link, Node, Pace};

#[derive(Clone, Default)]
pub(crate) struct Wiring {
    /// For each output, where its links lead.
    pub targets: Vec<Vec<End>>,
    /// Branches rejoin behind the node, so its rows need keys to be merged by.
    pub keeps_order: bool,
    /// Branches rejoin around an expanding node, whose tables cannot wait to be merged.
    pub sends_single_features: bool,
    /// Nodes behind it share something, so each feature goes all the way down one link before the next.
    pub sends_one_by_one: bool,
}

/// A node in one run.
pub(crate) struct Station {
    pub graph: Arc<Graph>,
    pub index: usize,
    pub wiring: Wiring,
    pub context: Context,
    /// The tables without rows that it has sent one by one, with where to. Once is enough.
    pub told: Mutex<Vec<(End, Arc<Layer>)>>,
}

impl Station {
    pub fn node(&self) -> &Node {
        &self.graph.nodes()[self.index]
    }

    pub fn tells_news(&self, end: End, layer: &Arc<Layer>) -> bool {
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        let is_news = !told.iter().any(|(to, known)| *to == end && known == layer);
        told.extend(is_news.then(|| (end, layer.clone())));
        is_news
    }
}

impl Wiring {
    /// For each node.
    pub fn of(graph: &Graph) -> Vec<Self> {
        let (nodes, links) = (graph.nodes(), graph.links());
        let blank = |node: &Node| Self { targets: vec![Vec::new(); node.plan.outputs.len()], ..Self::default() };
        let mut wirings = Vec::from_iter(nodes.iter().map(blank));
        links.iter().for_each(|link| wirings[link.from.node].targets[link.from.port].push(link.to));

        let waves = starters(graph, |pace| pace == Pace::Streaming);
        let causes = starters(graph, |pace| pace != Pace::Blocking);
        let is_expanded_from = |node: usize, cause: usize| {
            waves[node].iter().any(|starter| *starter != cause && causes[*starter].contains(&cause))
        };
        for (index, link) in links.iter().enumerate() {
            for other in links[..index].iter().filter(|other| other.to == link.to) {
                let senders = [link.from.node, other.from.node];
                if !waves[senders[0]].is_disjoint(&waves[senders[1]]) {
                    senders.iter().for_each(|sender| wirings[*sender].keeps_order = true);
                }
                let shared = causes[senders[0]].intersection(&causes[senders[1]]);
                let is_bypassed = waves[senders[0]] != waves[senders[1]] || waves[senders[0]].len() > 1;
                for &cause in shared.filter(|_| is_bypassed) {
                    if senders.iter().any(|sender| is_expanded_from(*sender, cause)) {
                        (wirings[cause].keeps_order, wirings[cause].sends_single_features) = (true, true);
                    }
                }
            }
        }
        for (wiring, one_by_one) in wirings.iter_mut().zip(leads_to_a_clash(graph)) {
            wiring.sends_one_by_one = one_by_one;
            wiring.keeps_order |= one_by_one;
        }
        for &index in graph.order().iter().rev() {
            wirings[index].keeps_order |= nodes[index].plan.sends_in_parts;
            if wirings[index].keeps_order && nodes[index].plan.pace == Pace::Streaming {
                links_to(links, index).for_each(|link| wirings[link.from.node].keeps_order = true);
            }
        }
        wirings
    }
}

fn links_to(links: &[Link], node: usize) -> impl Iterator<Item = &Link> {
    links.iter().filter(move |link| link.to.node == node)
}

/// For each node, the nodes at which its features set out, looking back through those whose pace `passes`.
fn starters(graph: &Graph, passes: impl Fn(Pace) -> bool) -> Vec<BTreeSet<usize>> {
    let mut starters = vec![BTreeSet::new(); graph.nodes().len()];
    for &index in graph.order() {
        let earlier = links_to(graph.links(), index).filter(|_| passes(graph.nodes()[index].plan.pace));
        let inherited = BTreeSet::from_iter(earlier.flat_map(|link| starters[link.from.node].clone()));
        starters[index] = if inherited.is_empty() { [index].into() } else { inherited };
    }
    starters
}
