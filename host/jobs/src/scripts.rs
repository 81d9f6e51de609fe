//! Which programs and scripts a job runs, and whether it may.

use geoferry_data::{Error, Result};
use geoferry_graph::{Graph, Node};
use geoferry_python_transformers::TRANSFORMERS as PYTHON_NODES;

/// Also those in loops, which start late, when the job may have done much else.
fn all_nodes(graph: &Graph) -> Vec<&Node> {
    let with_inner = |node| [node].into_iter().chain(inner_nodes(node));
    graph.nodes().iter().flat_map(with_inner).collect()
}

fn inner_nodes(node: &Node) -> Vec<&Node> {
    node.plan.body.as_deref().map(all_nodes).unwrap_or_default()
}

fn is_python(node: &Node) -> bool {
    PYTHON_NODES.iter().any(|spec| spec.name == node.plan.type_name) && node.plan.body.is_none()
}

pub(crate) fn has_python(graph: &Graph) -> bool {
    all_nodes(graph).into_iter().any(is_python)
}

/// What the nodes that run a program or a script are called in messages.
pub(crate) fn names_in(graph: &Graph) -> Vec<String> {
    let running = all_nodes(graph).into_iter().filter(|node| is_python(node) || node.plan.type_name == "SystemCaller");
    running.map(|node| format!("{} ({})", node.name, node.plan.type_name)).collect()
}

pub(crate) fn check_allowed(names: &[String], is_allowed: bool) -> Result<()> {
    if is_allowed || names.is_empty() {
        return Ok(());
    }
    let names = names.join(", ");
    Err(Error::usage(format!("the job runs programs or scripts: {names}; if you trust it, add --allow-scripts")))
}
