//! Running a graph once for each part of its data, where that gives the same features as one run on all of it.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use geoferry_data::{Error, Result};
use geoferry_formats::{Mode, Part};

use crate::{Context, End, Environment, Graph};

/// Makes about so many parts.
pub type Divide = Box<dyn FnOnce(Option<NonZeroU32>) -> Result<Vec<Part>>>;

/// What a node does when the graph runs on parts.
pub enum OnParts {
    /// It cannot, for this reason.
    Refuses(&'static str),
    /// What it makes of a feature depends on no other, and doing it twice does no harm.
    Works,
    /// It gives schema features, and the same ones for each part.
    Describes,
    Reads(Divide),
    /// It writes a dataset for each part, and those are to be gathered in this folder.
    Writes(PathBuf, Mode),
}

impl OnParts {
    pub const NEEDS_ALL: Self = Self::Refuses("it needs to see all the features");
    pub const HAS_EFFECTS: Self = Self::Refuses("a task that is tried again would repeat what it has done");
}

/// What one of those runs is to do.
#[derive(Clone, Debug)]
pub struct GraphPart {
    /// The first is the one that writes the layers which get no feature.
    pub is_first: bool,
    /// By the name of the reader.
    pub sources: BTreeMap<String, Part>,
    /// By the name of the writer, the path of its dataset without an extension.
    pub targets: BTreeMap<String, String>,
}

/// The readers and writers of a graph that can run on parts, each with its name.
#[derive(Default)]
pub struct Divisible {
    pub readers: Vec<(String, Divide)>,
    pub writers: Vec<(String, PathBuf, Mode)>,
}

impl Divisible {
    /// Fails with the first node that cannot. It opens no dataset.
    pub fn of(graph: &Graph, environment: &Arc<Environment>) -> Result<Self> {
        let mut divisible = Self::default();
        divisible.add(graph, environment).map(|()| divisible)
    }

    fn add(&mut self, graph: &Graph, environment: &Arc<Environment>) -> Result<()> {
        let are_data = outputs_of_data(graph);
        for &index in graph.order() {
            let node = &graph.nodes()[index];
            let refuse = |reason: &str| {
                let error = Error::unsupported(format!("it cannot work on parts of the data, as {reason}"));
                Err(node.blame(node.place.locate(error)))
            };
            let is_linked = |port| graph.links().iter().any(|link| link.from == End { node: index, port });
            let context = Context {
                environment: environment.clone(),
                name: node.name.clone(),
                inputs: vec![None; node.plan.inputs.len()],
                linked_outputs: (0..node.plan.outputs.len()).map(is_linked).collect(),
                needs: None,
            };
            let role = (node.plan.on_parts)(&context).map_err(|error| node.blame(error))?;
            let describes = |port: &String| port == "<Schema>" || matches!(role, OnParts::Describes);
            if node.plan.outputs.iter().zip(&are_data[index]).any(|(port, is_data)| *is_data && describes(port)) {
                return refuse(
                    "each part would repeat its schema features, which go elsewhere than to a writer's Schema",
                );
            }
            match role {
                OnParts::Refuses(reason) => return refuse(reason),
                OnParts::Works | OnParts::Describes => {}
                OnParts::Reads(divide) => {
                    let (name, type_name) = (node.name.clone(), node.plan.type_name.clone());
                    let blame = move |error: Error| error.reworded(|text| format!("{name} ({type_name}): {text}"));
                    let divide: Divide = Box::new(move |parts| divide(parts).map_err(blame));
                    self.readers.push((node.name.clone(), divide));
                }
                OnParts::Writes(folder, mode) => self.writers.push((node.name.clone(), folder, mode)),
            }
            node.plan.body.iter().try_for_each(|body| self.add(body, environment))?;
        }
        Ok(())
    }
}

/// For each output of each node, whether its features may end up elsewhere than at the input `Schema` of a writer.
fn outputs_of_data(graph: &Graph) -> Vec<Vec<bool>> {
    let nodes = graph.nodes();
    let mut are_data = Vec::from_iter(nodes.iter().map(|node| vec![false; node.plan.outputs.len()]));
    for &index in graph.order().iter().rev() {
        for link in graph.links().iter().filter(|link| link.from.node == index) {
            let (inputs, behind) = (&nodes[link.to.node].plan.inputs, &are_data[link.to.node]);
            let takes_data = inputs.iter().any(|port| port == "Schema") || behind.is_empty() || behind.contains(&true);
            are_data[index][link.from.port] |= takes_data && inputs[link.to.port] != "Schema";
        }
    }
    are_data
}
