//! Writes the tables of one layer that a program supplies, as a conversion writes those that it reads.

use std::sync::Arc;
use std::thread;

use geoferry_data::{Error, ErrorKind, Result, Table};
use geoferry_formats::{Mode, Session};
use geoferry_tables::Spool;

use crate::counts::Tally;
use crate::delivery::Delivery;
use crate::flow::{Event, Flow, PLUGIN_STACK_BYTES};
use crate::rejects::RejectsFile;
use crate::steps::{self, Step};
use crate::translation::conclude;
use crate::{Conversion, Destination, Output, Query, RequestedCrs};

/// An output that is waiting for its tables.
pub struct Supply {
    session: Arc<Session>,
    tally: Arc<Tally>,
    delivery: Delivery,
    rejects: Option<RejectsFile>,
    is_spooled: bool,
}

impl Supply {
    /// Refuses what can be refused before any table is taken.
    pub fn new(session: &Arc<Session>, output: Output, rejects: Option<Destination>) -> Result<Self> {
        let Destination { path, mode, transaction_interval, .. } = output.destination.clone();
        let (tally, fans_out) = (Arc::default(), output.fan_out.is_some());
        let delivery = Delivery::new(session, &tally, output)?;
        // The tables may be coming from the target itself, whose reader would then hold up the writer.
        let may_meet_a_reader = mode != Mode::Create && delivery.changes_any([path.as_path()].into_iter());
        let is_spooled = fans_out || (may_meet_a_reader && transaction_interval.is_none());
        let rejects = rejects.map(|destination| RejectsFile::new(session, destination)).transpose()?;
        Ok(Self { session: session.clone(), tally, delivery, rejects, is_spooled })
    }

    /// The name that the target's file gives a layer.
    pub fn implied_layer(&self) -> Option<String> {
        self.delivery.outlook().name
    }

    /// The tables all have one schema, and are taken on this thread. `crs` overrides theirs.
    pub fn write(
        mut self,
        tables: impl Iterator<Item = Result<Table>>,
        crs: Option<RequestedCrs>,
    ) -> Result<Conversion> {
        let (session, tally) = (self.session.clone(), self.tally.clone());
        let steps = steps::for_query(&session, &tally, &Query { from_crs: crs, ..Query::default() }, None);
        let tables = tables.map(|table| {
            session.check_cancelled()?;
            table.inspect(|table| tally.read.add(table.rows()))
        });
        let written = if self.is_spooled { self.spool(tables, steps) } else { self.stream(tables, steps) };
        conclude(&session, &tally, vec![self.delivery], self.rejects, written)
    }

    fn spool(&mut self, mut tables: impl Iterator<Item = Result<Table>>, steps: Vec<Box<dyn Step>>) -> Result<()> {
        let mut spool = Spool::new(&self.session);
        tables.try_for_each(|table| spool.push(steps::apply_all(&steps, table?)?))?;
        self.delivery.receive_spooled(spool)
    }

    fn stream(&mut self, mut tables: impl Iterator<Item = Result<Table>>, mut steps: Vec<Box<dyn Step>>) -> Result<()> {
        steps.extend(self.delivery.take_steps());
        let (feed, flow) = Flow::fed(&self.session, steps);
        thread::scope(|scope| {
            let writer = thread::Builder::new().name("geoferry-writer".into()).stack_size(PLUGIN_STACK_BYTES);
            let writer = writer.spawn_scoped(scope, || self.delivery.receive(flow))?;
            let fed = tables.try_for_each(|table| feed.send(Event::Table(table?), None));
            if fed.is_ok() {
                drop(feed)
            } else {
                feed.break_off()
            }
            match writer.join().unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
                // Whichever side fails first, the other only says that it was stopped.
                Err(error) if error.kind() == ErrorKind::Cancelled => fed.and(Err(error)),
                written => written.and(fed),
            }
        })
    }
}
