//! Moves tables through a graph.
//!
//! Each table that a source or a blocking transformer sends starts a wave, which passes the nodes in their order. Stretches
//! of stateless nodes work on several waves at once on the pool. The others work on the caller's thread, wave by wave.

mod order;
mod outlet;
mod sharing;
mod stage;
mod wave;
mod wiring;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use geoferry_data::{Error, Result, Table};

pub use self::outlet::Outlet;
use self::stage::{Exit, Stage};
use self::wave::Wave;
use self::wiring::{Station, Wiring};
use crate::plan::Work;
use crate::{Context, End, Environment, Graph, Regularity};

/// Runs the graph to its end. What its writers have made then waits in the environment to be published.
pub fn run(graph: &Arc<Graph>, environment: &Arc<Environment>) -> Result<()> {
    let no_exit = &mut |_, _| Err(Error::bug("internal error: features left a graph that is in no loop"));
    let all = || Run::start(graph, environment, Threads::Pool)?.finish(no_exit);
    let outcome = catch_unwind(AssertUnwindSafe(all)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)));
    outcome.and_then(|()| graph.end(&environment.session))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Threads {
    Pool,
    /// A table has passed all nodes when feeding it returns.
    Callers,
}

/// A graph whose nodes have started.
pub(crate) struct Run {
    stages: Vec<Stage>,
}

impl Run {
    pub fn start(graph: &Arc<Graph>, environment: &Arc<Environment>, threads: Threads) -> Result<Self> {
        // On the pool, a later table could reach one sharing node before an earlier table has reached the other.
        let threads = if sharing::clashes(graph).is_empty() { threads } else { Threads::Callers };
        let mut wirings = Vec::from_iter(Wiring::of(graph).into_iter().map(Some));
        let mut regularities = vec![Vec::new(); graph.nodes().len()];
        let mut stages = Vec::new();
        for &index in graph.order() {
            let (node, wiring) = (&graph.nodes()[index], wirings[index].take().unwrap_or_default());
            let regularity_of = |port| {
                let mut links = graph.links().iter().filter(|link| link.to == End { node: index, port });
                let first: Regularity = links.next().map(|link| regularities[link.from.node][link.from.port])?;
                Some(if links.next().is_some() { Regularity::Irregular } else { first })
            };
            let context = Context {
                environment: environment.clone(),
                name: node.name.clone(),
                inputs: (0..node.plan.inputs.len()).map(regularity_of).collect(),
                linked_outputs: wiring.targets.iter().map(|targets| !targets.is_empty()).collect(),
                // A report shows whole features.
                needs: graph.needs_behind(index).filter(|_| environment.observer.is_none()),
            };
            let passed_on = match context.inputs[..] {
                [Some(only)] if node.plan.is_steady => only,
                _ => Regularity::Irregular,
            };
            regularities[index] = vec![passed_on; node.plan.outputs.len()];
            let station = Arc::new(Station { graph: graph.clone(), index, wiring, context, told: Default::default() });
            match &node.plan.work {
                Work::Stateless(apply) => Stage::add_stateless(&mut stages, station, apply.clone(), threads),
                Work::Stateful(start) => {
                    let state = start(&station.context).map_err(|error| node.blame(error))?;
                    for (output, regularity) in regularities[index].iter_mut().enumerate() {
                        *regularity = state.regularity(output).max(passed_on);
                    }
                    stages.push(Stage::Stateful { station, state: Some(state) });
                }
                Work::Exit(exit) => stages.push(Stage::Exit { station, exit: *exit }),
            }
        }
        Ok(Self { stages })
    }

    /// Gives a table to a node's first input.
    pub fn feed(&mut self, node: usize, table: Table, exit: &mut Exit<'_>) -> Result<()> {
        stage::push(&mut self.stages, Wave::arriving_at(End { node, port: 0 }, table), exit)
    }

    pub fn finish(mut self, exit: &mut Exit<'_>) -> Result<()> {
        (0..self.stages.len()).try_for_each(|first| stage::finish_first(&mut self.stages[first..], exit))
    }
}
