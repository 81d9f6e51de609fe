//! The page of a run.

mod rows;

use std::collections::HashMap;

use geoferry_graph::{Node, REJECTED};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::diagram::diagram;
use crate::recorder::NodeSamples;
use crate::sample::Sample;
use crate::text::{count, duration, features, in_full, shortened};
use crate::{Map, RunSummary, map};

/// The page needs no script and nothing from outside, so the browser is told to refuse both.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
const MAP_SIZE: [f64; 2] = [520.0, 380.0];
const MOST_OUTPUTS: usize = 50;
const LONGEST_MESSAGE: usize = 4000;

struct Page<'a> {
    run: &'a RunSummary<'a>,
    nodes: Vec<&'a Node>,
    samples: &'a HashMap<String, NodeSamples>,
}

struct SampledPort<'a> {
    name: &'a str,
    features: u64,
    sample: &'a Sample,
}

pub fn page(run: &RunSummary<'_>, samples: &HashMap<String, NodeSamples>, maps: &HashMap<String, Map>) -> Markup {
    let page = Page { run, nodes: run.nodes(), samples };
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (in_full(run.title)) " · geoferry" }
                style { (PreEscaped(include_str!("page/page.css"))) (PreEscaped(map::STYLE)) }
            }
            body {
                (page.heading())
                (page.notices())
                div.beside { (page.graphs()) (page.times()) }
                (page.outputs(maps))
                (page.rejected())
                (page.samples())
            }
        }
    }
}

impl Page<'_> {
    fn heading(&self) -> Markup {
        let run = self.run;
        html! {
            header {
                h1 { (in_full(run.title)) }
                @if run.error.is_some() { span #status .alarming { "Failed" } } @else { span #status { "Succeeded" } }
            }
            @if let Some(error) = run.error { p #error { (shortened(&error.to_string(), LONGEST_MESSAGE)) } }
            dl #totals {
                @for (name, features) in run.counts {
                    div.alarming[name == "rejected" && features > 0] { dt { (name) } dd { (count(features)) } }
                }
                div { dt { "time" } dd { (duration(run.time)) } }
            }
        }
    }

    fn notices(&self) -> Markup {
        html! {
            @if !self.run.notices.is_empty() {
                section #notices {
                    h2 { "Warnings and notes" }
                    ul {
                        @for notice in self.run.notices {
                            li.warning[notice.is_warning] {
                                b { @if notice.is_warning { "Warning" } @else { "Note" } } " "
                                (shortened(&notice.text, LONGEST_MESSAGE))
                                @if notice.count > 0 { " " span.faint { "(" (count(notice.count)) ")" } }
                            }
                        }
                    }
                }
            }
        }
    }

    fn graphs(&self) -> Markup {
        // The graph puts the name and type of a node before an error of its own.
        let is_blamed = |node: &&&Node| {
            let blame = format!("{} ({}): ", node.name, node.plan.type_name);
            self.run.error.is_some_and(|error| error.message().starts_with(&blame))
        };
        let failed = self.nodes.iter().find(is_blamed).map(|node| node.name.as_str());
        let address_of = |node: &Node| {
            let index = self.nodes.iter().position(|other| other.name == node.name)?;
            (!self.sampled_ports(node).is_empty()).then(|| format!("#node-{index}"))
        };
        html! {
            section #graph {
                h2 { "Graph" }
                div.scrolling { (diagram(self.run.graph, failed, address_of)) }
                @for node in &self.nodes {
                    @if let Some(body) = &node.plan.body {
                        h3 { "Inside " (in_full(&node.name)) " " span.faint { "all rounds of the loop together" } }
                        div.scrolling { (diagram(body, failed, address_of)) }
                    }
                }
            }
        }
    }

    fn times(&self) -> Markup {
        let longest = self.nodes.iter().map(|node| node.time().as_secs_f64()).fold(f64::MIN_POSITIVE, f64::max);
        let total = |ports: &[String], at: &dyn Fn(usize) -> u64| {
            if ports.is_empty() { String::new() } else { count((0..ports.len()).map(at).sum()) }
        };
        html! {
            section #times {
                h2 { "Nodes" }
                div.scrolling { table {
                    thead { tr { th { "Node" } th.number { "In" } th.number { "Out" } th.number { "Time" } th {} } }
                    tbody {
                        @for node in self.nodes.iter().filter(|node| node.plan.type_name != "Port") {
                            @let share = node.time().as_secs_f64() / longest;
                            tr {
                                td { (shortened(&node.name, 60)) " " span.faint { (shortened(&node.plan.type_name, 40)) } }
                                td.number { (total(&node.plan.inputs, &|port| node.features_in(port))) }
                                td.number { (total(&node.plan.outputs, &|port| node.features_out(port))) }
                                td.number { (duration(node.time())) }
                                td.bar { div style=(format!("width: {:.0}%", share * 100.0)) {} }
                            }
                        }
                    }
                } }
                p.faint { "A node's time is summed over all threads. A loop's includes its inside." }
            }
        }
    }

    fn outputs(&self, maps: &HashMap<String, Map>) -> Markup {
        let names = self.run.output_names();
        let maps = self.nodes.iter().filter_map(|node| maps.get_key_value(&node.name));
        html! {
            section #outputs {
                h2 { "Outputs" }
                @if names.is_empty() { p.faint { "Nothing was published." } }
                ul {
                    @for name in names.iter().take(MOST_OUTPUTS) { li { code { (in_full(name)) } } }
                    @if names.len() > MOST_OUTPUTS { li.faint { "and " (count((names.len() - MOST_OUTPUTS) as u64)) " more" } }
                }
                div.maps {
                    @for (writer, map) in maps.filter(|(_, map)| !map.is_blank()) {
                        figure { figcaption { (in_full(writer)) } (map.inline(&format!("Map of {writer}"), MAP_SIZE)) }
                    }
                }
            }
        }
    }

    fn rejected(&self) -> Markup {
        let ports =
            self.nodes.iter().flat_map(|node| self.sampled_ports(node).into_iter().map(move |port| (node, port)));
        let ports = Vec::from_iter(ports.filter(|(_, port)| port.name == REJECTED));
        html! {
            @if !ports.is_empty() {
                section #rejected {
                    h2 { "Rejected rows" }
                    @for (node, port) in ports {
                        h3 { (in_full(&node.name)) " " span.faint { (port.share_shown()) } }
                        (rows::table(&port.sample.rows))
                    }
                }
            }
        }
    }

    fn samples(&self) -> Markup {
        html! {
            section #samples {
                h2 { "Sample rows" }
                @for (index, node) in self.nodes.iter().enumerate() {
                    @let ports = self.sampled_ports(node);
                    @if !ports.is_empty() {
                        details open id={ "node-" (index) } {
                            summary { (in_full(&node.name)) " " span.faint { (in_full(&node.plan.type_name)) } }
                            @for port in ports {
                                @if port.name == REJECTED {
                                    h4 { (REJECTED) " " a href="#rejected" { (features(port.features)) } }
                                } @else {
                                    h4 { (in_full(port.name)) " " span.faint { (port.share_shown()) } }
                                    (rows::table(&port.sample.rows))
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    /// Those that had features. The ports of a custom transformer only repeat what came to them.
    fn sampled_ports<'a>(&'a self, node: &'a Node) -> Vec<SampledPort<'a>> {
        let Some(samples) = self.samples.get(&node.name).filter(|_| node.plan.type_name != "Port") else {
            return Vec::new();
        };
        let side = |names: &'a [String], samples: &'a HashMap<usize, Sample>, at: fn(&Node, usize) -> u64| {
            names.iter().enumerate().filter_map(move |(port, name)| {
                let sample = samples.get(&port).filter(|sample| !sample.rows.is_empty())?;
                Some(SampledPort { name, features: at(node, port), sample })
            })
        };
        let inputs = side(&node.plan.inputs, &samples.inputs, Node::features_in);
        inputs.chain(side(&node.plan.outputs, &samples.outputs, Node::features_out)).collect()
    }
}

impl SampledPort<'_> {
    fn share_shown(&self) -> String {
        match self.sample.rows.len() as u64 {
            shown if shown < self.features => format!("the first {shown} of {}", features(self.features)),
            _ => features(self.features),
        }
    }
}
