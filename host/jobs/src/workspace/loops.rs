//! The rules of plain and blocked loops, and of running a custom transformer for each group.

use std::num::NonZeroU64;
use std::sync::Arc;

use geoferry_expr::AttributePath;
use geoferry_graph::{Body, Entry, INCOMPLETE, Pace, Plan, Setting};

use super::builder::Sketch;
use super::custom::Instance;
use super::links::Ports;
use super::mistakes::Mistakes;

const MOST_ROUNDS: &str = "max_iterations";
const COUNTER: &str = "iteration_count_attribute";
const GROUP_BY: &str = "group_by";
const USUAL_PLAIN_ROUNDS: u64 = 1_000_000;
const USUAL_BLOCKED_ROUNDS: u64 = 100;

pub(super) struct Looping<'a> {
    pub loops: &'a [Entry],
    is_blocked: bool,
    group_by: Vec<AttributePath>,
}

fn declares(definition: &Setting, parameter: &str) -> bool {
    definition.get("parameters").is_some_and(|all| all.get(parameter).is_some())
}

impl<'a> Looping<'a> {
    pub fn of(instance: &Instance<'a>, mistakes: &mut Mistakes) -> Self {
        let (definition, name) = (instance.definition, instance.type_name);
        let loops = mistakes.table(definition.get("loops"));
        let groups =
            instance.settings.and_then(|settings| settings.get(GROUP_BY)).filter(|_| !declares(definition, GROUP_BY));
        let groups = groups.or(definition.get(GROUP_BY));
        let group_by = mistakes.read(groups).unwrap_or_default();
        if let Some(groups) = groups.filter(|_| !loops.is_empty()) {
            mistakes.push(groups.place.error(format!("{name} has a loop, so it cannot run for each group")));
        }
        let Some(switch) = definition.get("blocked_looping").filter(|own| mistakes.read(Some(own)) == Some(true))
        else {
            return Self { loops, is_blocked: false, group_by };
        };
        if !instance.is_linked {
            mistakes.push(switch.place.error(format!(
                "blocked looping needs a linked transformer, and {name} is embedded; move it to a file of its own, and name that with file = \"...\""
            )));
        }
        match loops {
            [] => mistakes.push(switch.place.error(format!("{name} has blocked looping, but no loop under [loops]"))),
            [_] => {}
            [_, second, ..] => {
                mistakes.push(
                    second.place.error(format!("blocked looping allows only one loop, and {name} has {}", loops.len())),
                );
            }
        }
        let inputs = definition.get("inputs").into_iter().flat_map(|inputs| inputs.items());
        let inputs = inputs.filter_map(|input| Some((input.read::<String>().ok()?, &input.place)));
        let others = definition.get("outputs").into_iter().flat_map(|outputs| outputs.entries()).chain(loops);
        let ports = inputs.chain(others.map(|entry| (entry.key.clone(), &entry.place)));
        mistakes.extend(ports.filter(|(port, _)| port.eq_ignore_ascii_case(INCOMPLETE)).map(|(_, place)| {
            place.error(format!(
                "the port {INCOMPLETE} is reserved in a transformer with blocked looping; rename this one"
            ))
        }));
        Self { loops, is_blocked: true, group_by }
    }

    /// Whether the inside is a graph of its own, and not a part of the workspace's.
    pub fn has_body(&self) -> bool {
        !self.loops.is_empty() || !self.group_by.is_empty()
    }

    /// What an instance may set beside the parameters.
    pub fn setting_keys(&self) -> &'static [&'static str] {
        match (self.is_blocked, self.loops) {
            (true, _) => &[MOST_ROUNDS, COUNTER],
            (false, []) => &[GROUP_BY],
            (false, _) => &[MOST_ROUNDS],
        }
    }

    pub fn plan(
        &self,
        instance: &Instance<'_>,
        sketch: Sketch,
        ports: Ports,
        entries: Vec<usize>,
        mistakes: &mut Mistakes,
    ) -> Option<Plan> {
        let setting = |key| instance.settings.and_then(|settings| settings.get(key)).or(instance.definition.get(key));
        let most_rounds = mistakes.read(setting(MOST_ROUNDS)).map(NonZeroU64::get);
        let body = Body {
            graph: Arc::new(mistakes.keep(sketch.into_graph())?),
            inputs: ports.inputs.into_iter().map(|(name, end)| (name, end.node)).collect(),
            outputs: ports.outputs.into_iter().map(|(name, _)| name).collect(),
            loops: entries,
        };
        if self.loops.is_empty() {
            return Some(Plan::grouped(instance.type_name, body, self.group_by.clone()));
        }
        if self.is_blocked {
            let counter = mistakes.read(setting(COUNTER));
            return Some(Plan::blocked_loop(
                instance.type_name,
                body,
                most_rounds.unwrap_or(USUAL_BLOCKED_ROUNDS),
                counter,
            ));
        }
        for node in body.nodes_before_a_loop().filter(|node| node.plan.pace == Pace::Blocking) {
            mistakes.push(node.place.error(format!(
                "this {} is blocking, and cannot be in a plain loop; link {} from a file of its own, with blocked_looping = true",
                node.plan.type_name, instance.type_name
            )));
        }
        Some(Plan::plain_loop(instance.type_name, body, most_rounds.unwrap_or(USUAL_PLAIN_ROUNDS)))
    }
}
