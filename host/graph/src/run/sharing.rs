//! Finds where features must go on one at a time, for the sake of nodes that share something.

use std::collections::BTreeSet;

use crate::plan::Shared;
use crate::{Graph, Pace, Plan};

/// The pairs of nodes for which it matters which of them a feature reaches first.
pub(super) fn clashes(graph: &Graph) -> Vec<[usize; 2]> {
    let sharing = graph.nodes().iter().map(|node| shared_by(&node.plan)).enumerate();
    let sharing = Vec::from_iter(sharing.filter(|(_, shared)| !shared.is_empty()));
    let mut pairs = Vec::new();
    for (index, (node, own)) in sharing.iter().enumerate() {
        let clashes = |others: &[&Shared]| own.iter().any(|one| others.iter().any(|other| one.clashes_with(other)));
        pairs.extend(sharing[..index].iter().filter(|(_, others)| clashes(others)).map(|(other, _)| [*other, *node]));
    }
    pairs
}

fn shared_by(plan: &Plan) -> Vec<&Shared> {
    let inside = plan.body.iter().flat_map(|body| body.nodes()).flat_map(|node| shared_by(&node.plan));
    plan.shared.iter().chain(inside).collect()
}

/// For each node, whether what it sends can reach both nodes of a clash without being held on the way.
pub(super) fn leads_to_a_clash(graph: &Graph) -> Vec<bool> {
    let clashes = clashes(graph);
    let mut reached = vec![BTreeSet::new(); graph.nodes().len()];
    for &index in graph.order().iter().rev().filter(|_| !clashes.is_empty()) {
        for next in graph.links().iter().filter(|link| link.from.node == index).map(|link| link.to.node) {
            let passes = graph.nodes()[next].plan.pace != Pace::Blocking;
            let beyond = if passes { reached[next].clone() } else { BTreeSet::new() };
            reached[index].extend(beyond.into_iter().chain([next]));
        }
    }
    reached.iter().map(|nodes| clashes.iter().any(|pair| pair.iter().all(|node| nodes.contains(node)))).collect()
}
