//! How a run went, and that as JSON.

use std::path::PathBuf;
use std::time::Duration;

use geoferry_data::Error;
use geoferry_formats::{Notice, path_without_password};
use geoferry_graph::{Graph, Link, Node};
use serde_json::{Map, Value, json};

/// A run that has ended, well or not.
pub struct RunSummary<'a> {
    pub title: &'a str,
    pub graph: &'a Graph,
    pub notices: &'a [Notice],
    /// What was published.
    pub outputs: &'a [PathBuf],
    pub error: Option<&'a Error>,
    pub time: Duration,
    /// Each total with its name, such as `read`.
    pub counts: [(&'static str, u64); 4],
}

impl RunSummary<'_> {
    pub(crate) fn output_names(&self) -> Vec<String> {
        self.outputs.iter().map(|path| path_without_password(path).display().to_string()).collect()
    }

    /// In the order of their work, and each loop followed by its inside.
    pub(crate) fn nodes(&self) -> Vec<&Node> {
        fn within(graph: &Graph) -> Vec<&Node> {
            let nodes = graph.order().iter().map(|index| &graph.nodes()[*index]);
            nodes
                .flat_map(|node| [node].into_iter().chain(node.plan.body.iter().flat_map(|body| within(body))))
                .collect()
        }
        within(self.graph)
    }
}

/// What `--stats` writes.
pub fn stats_json(run: &RunSummary<'_>) -> Value {
    let notice = |notice: &Notice| {
        let level = if notice.is_warning { "warning" } else { "note" };
        json!({ "level": level, "text": notice.text, "count": notice.count })
    };
    json!({
        "success": run.error.is_none(),
        "error": run.error.map(Error::to_string),
        "seconds": run.time.as_secs_f64(),
        "counts": Map::from_iter(run.counts.map(|(name, count)| (name.to_owned(), count.into()))),
        "outputs": run.output_names(),
        "notices": Vec::from_iter(run.notices.iter().map(notice)),
        "nodes": nodes_json(run.graph),
        "links": links_json(run.graph),
    })
}

fn nodes_json(graph: &Graph) -> Value {
    let one = |node: &Node| {
        let counts = |ports: &[String], at: fn(&Node, usize) -> u64| {
            Map::from_iter(ports.iter().enumerate().map(|(port, name)| (name.clone(), at(node, port).into())))
        };
        let mut facts = json!({
            "name": node.name,
            "type": node.plan.type_name,
            "seconds": node.time().as_secs_f64(),
            "inputs": counts(&node.plan.inputs, Node::features_in),
            "outputs": counts(&node.plan.outputs, Node::features_out),
        });
        if let Some(body) = &node.plan.body {
            facts["body"] = json!({ "nodes": nodes_json(body), "links": links_json(body) });
        }
        facts
    };
    graph.nodes().iter().map(one).collect()
}

fn links_json(graph: &Graph) -> Value {
    let one = |Link { from, to }: &Link| {
        let (sender, receiver) = (&graph.nodes()[from.node], &graph.nodes()[to.node]);
        json!({
            "from": sender.name,
            "output": sender.plan.outputs[from.port],
            "to": receiver.name,
            "input": receiver.plan.inputs[to.port],
            "features": sender.features_out(from.port),
        })
    };
    graph.links().iter().map(one).collect()
}
