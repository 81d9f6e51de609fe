//! Custom transformers that send features back to one of their inputs, or that run once for each group.

mod blocked;
mod grouped;
mod plain;

use std::sync::Arc;

use crate::plan::Work;
use crate::{Graph, Node};

/// The output of a blocked loop for features that would go round once more than is allowed.
pub const INCOMPLETE: &str = "INCOMPLETE";

/// The inside of a custom transformer that loops.
///
/// Its exits are numbered as the outputs are, and then as the loops.
#[derive(Clone)]
pub struct Body {
    pub graph: Arc<Graph>,
    /// Each port, with the junction at which its features enter the graph.
    pub inputs: Vec<(String, usize)>,
    pub outputs: Vec<String>,
    /// For each loop, the junction that it leads back to.
    pub loops: Vec<usize>,
}

impl Body {
    /// The nodes from which features can come to the way back.
    pub fn nodes_before_a_loop(&self) -> impl Iterator<Item = &Node> {
        let nodes = self.graph.nodes();
        let mut leads_back = vec![false; nodes.len()];
        for &index in self.graph.order().iter().rev() {
            leads_back[index] = matches!(nodes[index].plan.work, Work::Exit(exit) if exit >= self.outputs.len())
                || self.graph.links().iter().any(|link| link.from.node == index && leads_back[link.to.node]);
        }
        nodes.iter().zip(leads_back).filter_map(|(node, leads_back)| leads_back.then_some(node))
    }

    fn input_names(&self) -> Vec<String> {
        self.inputs.iter().map(|(name, _)| name.clone()).collect()
    }

    /// The junction that an exit leads back to, unless it is an output.
    fn entry_behind(&self, exit: usize) -> Option<usize> {
        exit.checked_sub(self.outputs.len()).map(|index| self.loops[index])
    }
}
