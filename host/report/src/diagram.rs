//! A graph as SVG, with the number of features on each link.

mod card;
mod layout;

use std::fmt::Write;

use geoferry_graph::{Graph, Link, Node, REJECTED};
use maud::{Markup, html};

use self::card::Card;
use self::layout::lay_out;
use crate::text::{columns, count, features, in_full};

/// Of the monospaced font, at the size that the style sheet gives it.
const CHARACTER: f64 = 6.7;
const LABEL_HEIGHT: f64 = 17.0;
/// The shares of a bend at which a count may stand, the best first.
const LABEL_PLACES: [f64; 5] = [0.5, 0.7, 0.3, 0.82, 0.18];
/// A count at the edge may stand out of the layout.
const SIDE_MARGIN: f64 = 24.0;

fn width_of(text: &str) -> f64 {
    columns(text) * CHARACTER
}

struct Label {
    middle: [f64; 2],
    width: f64,
}

/// `address_of` says where a click on a node leads.
pub fn diagram(graph: &Graph, failed: Option<&str>, address_of: impl Fn(&Node) -> Option<String>) -> Markup {
    let cards = Vec::from_iter((0..graph.nodes().len()).map(|index| Card::of(graph, index)));
    let outlines = Vec::from_iter(cards.iter().map(Card::outline));
    let layout = lay_out(graph, &outlines);
    let carried = |link: &Link| graph.nodes()[link.from.node].features_out(link.from.port);
    let mut labels = Vec::new();
    for (link, route) in graph.links().iter().zip(&layout.routes) {
        labels.push(free_place(route, (width_of(&count(carried(link))) + 12.0).round(), &labels));
    }
    let is_rejecting = |link: &Link| graph.nodes()[link.from.node].plan.outputs[link.from.port] == REJECTED;
    let class_of = |link: &Link| match carried(link) {
        0 => "none",
        _ if is_rejecting(link) => "alarming",
        _ => "busy",
    };
    let [width, height] = [layout.size[0] + 2.0 * SIDE_MARGIN, layout.size[1]];
    html! {
        svg.graph width=(width) height=(height) viewBox={ (-SIDE_MARGIN) " 0 " (width) " " (height) } {
            @for (link, route) in graph.links().iter().zip(&layout.routes) {
                path class={ "link " (class_of(link)) } d=(path_along(route, outlines[link.from.node].height)) {}
            }
            @for ((card, node), corner) in cards.iter().zip(graph.nodes()).zip(&layout.corners) {
                a href=[address_of(node)] { (card.drawn(*corner, failed == Some(&node.name))) }
            }
            @for (link, Label { middle: [x, y], width }) in graph.links().iter().zip(labels) {
                g class={ "count " (class_of(link)) } {
                    title { (describe(graph, link)) ": " (features(carried(link))) }
                    rect x=(x - width / 2.0) y=(y - LABEL_HEIGHT / 2.0) width=(width) height=(LABEL_HEIGHT) rx="8" {}
                    text x=(x) y=(y + 4.0) { (count(carried(link))) }
                }
            }
        }
    }
}

fn describe(graph: &Graph, Link { from, to }: &Link) -> String {
    let (sender, receiver) = (&graph.nodes()[from.node], &graph.nodes()[to.node]);
    let (output, input) = (&sender.plan.outputs[from.port], &receiver.plan.inputs[to.port]);
    in_full(&format!("{}.{output} → {}.{input}", sender.name, receiver.name))
}

/// Straight through each row, with a bend between rows and an arrowhead at the end.
fn path_along(route: &[(f64, [f64; 2])], sender_height: f64) -> String {
    let mut path = format!("M{} {}", route[0].0, route[0].1[0] + sender_height);
    for [(from, [_, bottom]), (to, [top, _])] in route.array_windows() {
        let middle = bottom.midpoint(*top);
        let _ = write!(path, "V{bottom}C{from} {middle} {to} {} {to} {}V{top}", middle - 8.0, top - 8.0);
    }
    path + "m-4 -6l4 6l4 -6"
}

fn free_place(route: &[(f64, [f64; 2])], width: f64, taken: &[Label]) -> Label {
    let on_bend = |bend: usize, share: f64| {
        let ((from, [_, bottom]), (to, [top, _])) = (route[bend], route[bend + 1]);
        let (rest, middle) = (1.0 - share, bottom.midpoint(top));
        let weights = [rest.powi(3), 3.0 * rest * rest * share, 3.0 * rest * share * share, share.powi(3)];
        let along =
            |controls: [f64; 4]| controls.iter().zip(weights).map(|(at, weight)| at * weight).sum::<f64>().round();
        [along([from, from, to, to]), along([bottom, middle, middle - 8.0, top - 8.0])]
    };
    let is_free = |[x, y]: &[f64; 2]| {
        let is_clear_of = |other: &Label| {
            (other.middle[0] - x).abs() > other.width.midpoint(width) || (other.middle[1] - y).abs() > LABEL_HEIGHT
        };
        taken.iter().all(is_clear_of)
    };
    let mut places = (0..route.len() - 1).flat_map(|bend| LABEL_PLACES.map(|share| on_bend(bend, share)));
    Label { middle: places.find(is_free).unwrap_or_else(|| on_bend(0, LABEL_PLACES[0])), width }
}
