//! A loop whose body runs to its end, and then afresh on all the features that came back.

use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Values};
use geoferry_tables::Spool;

use super::{Body, INCOMPLETE};
use crate::plan::{Start, Work};
use crate::run::{Run, Threads};
use crate::{Context, Outlet, Pace, Plan, State};

impl Plan {
    /// The body must have one loop. Features get the number of their round, from 1, as the attribute `counter`.
    pub fn blocked_loop(type_name: &str, body: Body, most_rounds: u64, counter: Option<AttributePath>) -> Self {
        let shared = body.clone();
        let start: Start = Box::new(move |context| {
            let waiting = shared.inputs.iter().map(|(_, entry)| (*entry, Spool::within(&context.memory))).collect();
            let (body, context, counter) = (shared.clone(), context.clone(), counter.clone());
            Ok(Box::new(BlockedLoop { body, context, most_rounds, counter, waiting }))
        });
        let outputs = body.outputs.iter().cloned().chain([INCOMPLETE.to_owned()]).collect();
        let plan = Self::new(type_name, body.input_names(), outputs, Pace::Blocking, Work::Stateful(start));
        Self { body: Some(body.graph), ..plan }
    }
}

struct BlockedLoop {
    body: Body,
    context: Context,
    most_rounds: u64,
    counter: Option<AttributePath>,
    /// The features of the next round, with the junction at which they enter.
    waiting: Vec<(usize, Spool)>,
}

impl BlockedLoop {
    fn counted(&self, table: Table, round: u64) -> Result<Table> {
        let Some(counter) = &self.counter else { return Ok(table) };
        counter.set(&table, Values::constant(&Value::Integer(round as i64), table.rows())?)
    }

    /// Gives the features that came back.
    fn run_round(&mut self, round: u64, out: &mut Outlet<'_>) -> Result<Spool> {
        let waiting = std::mem::take(&mut self.waiting);
        let mut run = Run::start(&self.body.graph, &self.context.environment, Threads::Pool)?;
        let mut returned = Spool::within(&self.context.memory);
        // The count is set on the way out too, because an Aggregator, say, does not keep it.
        let exit = &mut |exit, table| match self.body.entry_behind(exit) {
            Some(_) => returned.push(self.counted(table, round)?),
            None => out.send(exit, self.counted(table, round)?),
        };
        for (entry, spool) in waiting {
            spool.tables().try_for_each(|table| run.feed(entry, self.counted(table?, round)?, exit))?;
        }
        run.finish(exit)?;
        Ok(returned)
    }
}

impl State for BlockedLoop {
    fn accept(&mut self, input: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        self.waiting[input].1.push(table)
    }

    fn finish(mut self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let incomplete = self.body.outputs.len();
        for round in 1.. {
            self.context.session.check_cancelled()?;
            let returned = self.run_round(round, out)?;
            let rows: usize = returned.entries().iter().map(|entry| entry.rows).sum();
            if rows > 0 && round < self.most_rounds {
                self.waiting.push((self.body.loops[0], returned));
                continue;
            }
            if rows > 0 && !self.context.is_linked(incomplete) {
                let text = format!("features were not done after {round} iterations, and {INCOMPLETE} has no link");
                self.context.warn(&text, rows as u64);
            }
            return returned.tables().try_for_each(|table| out.send(incomplete, table?));
        }
        Ok(())
    }
}
