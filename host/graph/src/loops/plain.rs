//! A loop in which each feature goes round by itself, until it leaves.

use std::collections::VecDeque;
use std::sync::Arc;

use geoferry_data::{Error, Result, Table};
use geoferry_formats::{RowOrigin, Session};
use geoferry_tables::take_rows;

use super::Body;
use crate::plan::{Start, Work};
use crate::run::{Run, Threads};
use crate::{OnParts, Outlet, Pace, Plan, State};

impl Plan {
    /// No node before a loop may be blocking. A feature that goes round more than `most_rounds` times stops the job.
    pub fn plain_loop(type_name: &str, body: Body, most_rounds: u64) -> Self {
        let plans = || body.graph.nodes().iter().map(|node| &node.plan);
        let pace = if plans().any(|plan| plan.pace == Pace::Expanding) { Pace::Expanding } else { Pace::Streaming };
        let has_state = plans().any(|plan| matches!(plan.work, Work::Stateful(_)));
        let shared = body.clone();
        let start: Start = Box::new(move |context| {
            let run = Run::start(&shared.graph, &context.environment, Threads::Callers)?;
            Ok(Box::new(PlainLoop {
                body: shared.clone(),
                run,
                session: context.session.clone(),
                has_state,
                most_rounds,
            }))
        });
        let plan = Self::new(type_name, body.input_names(), body.outputs, pace, Work::Stateful(start));
        let sends_in_parts = pace == Pace::Streaming;
        Self { body: Some(body.graph), sends_in_parts, on_parts: Box::new(|_| Ok(OnParts::Works)), ..plan }
    }
}

struct PlainLoop {
    body: Body,
    run: Run,
    session: Arc<Session>,
    /// A Counter, say, must see all rounds of one feature before the next feature.
    has_state: bool,
    most_rounds: u64,
}

impl PlainLoop {
    fn go_round(&mut self, entry: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let mut waiting = VecDeque::from([(entry, table, 1)]);
        while let Some((entry, table, round)) = waiting.pop_front() {
            self.session.check_cancelled()?;
            if round > self.most_rounds {
                let message = format!(
                    "a feature has gone round the loop {} times; if it is meant to, raise max_iterations",
                    self.most_rounds
                );
                return Err(RowOrigin::place_in(&table, Error::data(message), Some(0)));
            }
            self.run.feed(entry, table, &mut |exit, table| match self.body.entry_behind(exit) {
                Some(entry) => {
                    waiting.extend((table.rows() > 0).then_some((entry, table, round + 1)));
                    Ok(())
                }
                // The first round has told the columns.
                None if table.rows() == 0 && round > 1 => Ok(()),
                None => out.send(exit, table),
            })?;
        }
        Ok(())
    }
}

impl State for PlainLoop {
    fn accept(&mut self, input: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let entry = self.body.inputs[input].1;
        if !self.has_state || table.rows() <= 1 {
            return self.go_round(entry, table, out);
        }
        (0..table.rows()).try_for_each(|row| self.go_round(entry, take_rows(&table, [row])?, out))
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { body, run, .. } = *self;
        run.finish(&mut |exit, table| match body.entry_behind(exit) {
            None => out.send(exit, table),
            Some(_) if table.rows() == 0 => Ok(()),
            Some(_) => Err(Error::unsupported("features that a node sends when it ends cannot go round the loop")),
        })
    }
}
