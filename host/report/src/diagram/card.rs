//! The box of one node, with its inputs along the top and its outputs along the bottom.

use geoferry_graph::{End, Graph, Node, REJECTED};
use maud::{Markup, html};

use super::layout::Outline;
use super::width_of;
use crate::text::{count, duration, in_full, shortened};

const NARROWEST: f64 = 140.0;
const HEAD: f64 = 46.0;
const STRIP: f64 = 22.0;
const PADDING: f64 = 16.0;
/// The name is in larger type than the rest.
const NAME_SCALE: f64 = 1.2;

pub struct Card<'a> {
    node: &'a Node,
    name: String,
    subtitle: String,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    width: f64,
}

struct Port {
    name: String,
    /// The count of an output without a link, which has nowhere else to be.
    unlinked: Option<u64>,
    is_alarming: bool,
}

impl Port {
    fn width(&self) -> f64 {
        width_of(&self.name)
            + self.unlinked.map_or(0.0, |features| width_of(&format!(" {}", count(features))))
            + PADDING
    }
}

impl<'a> Card<'a> {
    pub fn of(graph: &'a Graph, index: usize) -> Self {
        let node = &graph.nodes()[index];
        let input = |name: &String| Port { name: shortened(name, 24), unlinked: None, is_alarming: false };
        let output = |(port, name): (usize, &String)| {
            let is_linked = graph.links().iter().any(|link| link.from == End { node: index, port });
            let features = node.features_out(port);
            Port {
                unlinked: (!is_linked).then_some(features),
                is_alarming: name == REJECTED && features > 0,
                ..input(name)
            }
        };
        let inputs =
            if node.plan.inputs == ["Input"] { Vec::new() } else { node.plan.inputs.iter().map(input).collect() };
        let outputs = Vec::from_iter(node.plan.outputs.iter().enumerate().map(output));
        let name = shortened(&node.name, 40);
        let subtitle = format!("{} · {}", shortened(&node.plan.type_name, 32), duration(node.time()));
        let strip = |ports: &[Port]| ports.iter().map(Port::width).sum::<f64>();
        let head = (width_of(&name) * NAME_SCALE).max(width_of(&subtitle)) + 2.0 * PADDING;
        let width = [head, strip(&inputs), strip(&outputs)].into_iter().fold(NARROWEST, f64::max).ceil();
        Self { node, name, subtitle, inputs, outputs, width }
    }

    pub fn outline(&self) -> Outline {
        let middles = |ports| Vec::from_iter(self.spans(ports).map(|[left, right]| left.midpoint(right).round()));
        Outline {
            width: self.width,
            height: self.height(),
            inputs: if self.inputs.is_empty() { vec![(self.width / 2.0).round()] } else { middles(&self.inputs) },
            outputs: middles(&self.outputs),
        }
    }

    pub fn drawn(&self, [x, y]: [f64; 2], has_failed: bool) -> Markup {
        let (plan, top, middle) = (&self.node.plan, strip_height(&self.inputs), self.width / 2.0);
        let is_dataset = ["Reader", "Writer"].iter().any(|role| plan.type_name.ends_with(role));
        html! {
            g.node.dataset[is_dataset].looping[plan.body.is_some()].failed[has_failed]
                transform={ "translate(" (x) " " (y) ")" } {
                title { (in_full(&self.node.name)) }
                rect width=(self.width) height=(self.height()) rx="8" {}
                text.name x=(middle) y=(top + 20.0) { (self.name) }
                text x=(middle) y=(top + 36.0) { (self.subtitle) }
                (self.strip(&self.inputs, 0.0, STRIP))
                (self.strip(&self.outputs, top + HEAD, top + HEAD))
            }
        }
    }

    fn height(&self) -> f64 {
        strip_height(&self.inputs) + HEAD + strip_height(&self.outputs)
    }

    /// The ports share the width that they do not need.
    fn spans<'p>(&self, ports: &'p [Port]) -> impl Iterator<Item = [f64; 2]> + use<'p> {
        let spare = (self.width - ports.iter().map(Port::width).sum::<f64>()) / ports.len() as f64;
        ports.iter().scan(0.0, move |right: &mut f64, port| {
            let left = *right;
            *right += port.width() + spare;
            Some([left.round(), right.round()])
        })
    }

    fn strip(&self, ports: &[Port], top: f64, rule: f64) -> Markup {
        html! {
            @for (port, [left, right]) in ports.iter().zip(self.spans(ports)) {
                path d={ "M" (left) " " (rule) "H" (right) @if left > 0.0 { "M" (left) " " (top) "v" (STRIP) } } {}
                text.port.alarming[port.is_alarming] x=(left.midpoint(right)) y=(top + 15.0) {
                    (port.name)
                    @if let Some(features) = port.unlinked { " " tspan.none[features == 0] { (count(features)) } }
                }
            }
        }
    }
}

fn strip_height(ports: &[Port]) -> f64 {
    if ports.is_empty() { 0.0 } else { STRIP }
}
