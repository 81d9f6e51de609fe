//! Writing, for a caller that has tables of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use geoferry_data::{Error, Result, Table};
use geoferry_formats::Session;
use geoferry_tables::Spool;

use crate::delivery::Delivery;
use crate::flow::{Event, Feed, Flow, PLUGIN_STACK_BYTES, replay};
use crate::regroup::regroup;
use crate::{Destination, Output, RequestedCrs, Schema, steps};

/// A destination that is written on a thread of its own. Dropping it leaves the destination as it was.
pub struct Outflow {
    session: Arc<Session>,
    /// Here, except while the thread has it.
    delivery: Option<Delivery>,
    running: Option<(Feed, Thread)>,
}

type Thread = JoinHandle<(Delivery, Result<()>)>;

/// Output that is complete, and not yet visible.
pub struct Written(Delivery);

impl Outflow {
    /// Refuses what can be refused before any reading.
    pub fn new(session: &Arc<Session>, destination: Destination, to_crs: Option<RequestedCrs>) -> Result<Self> {
        let delivery = Delivery::new(session, &Arc::default(), Output { to_crs, ..Output::new(destination) })?;
        Ok(Self { session: session.clone(), delivery: Some(delivery), running: None })
    }

    /// Whether other writers can write other layers there. Ask before writing.
    pub fn is_shareable(&self) -> bool {
        self.delivery.as_ref().is_some_and(Delivery::is_shareable)
    }

    /// Whether a reader of one of these could meet the writer there. Ask before writing.
    pub fn changes_in_place(&self, sources: &[PathBuf]) -> Result<bool> {
        let Some(delivery) = &self.delivery else { return Ok(false) };
        let sources = || sources.iter().map(PathBuf::as_path);
        delivery.check_interval(sources()).map(|()| delivery.changes_any(sources()))
    }

    /// Whether it works in the dataset itself, and not in a copy. Ask before writing.
    pub fn may_work_in(&self, dataset: &Path) -> bool {
        self.delivery.as_ref().is_some_and(|delivery| delivery.changes_any([dataset].into_iter()))
    }

    /// All tables of a layer must have the same columns.
    pub fn write(&mut self, table: Table, schema: Option<Arc<Schema>>) -> Result<()> {
        self.send(Event::Table(table), schema)
    }

    /// Gives each layer's tables the same columns, and writes them.
    pub fn write_spooled(&mut self, spool: &Spool, schema_of: impl Fn(&str) -> Option<Arc<Schema>>) -> Result<()> {
        replay(&self.session.clone(), spool, &mut |event| {
            let schema = if let Event::Table(table) = &event { schema_of(&table.layer().name) } else { None };
            self.send(event, schema)
        })
    }

    /// The first phase. `None` if it was given no table.
    pub fn finish(mut self) -> Result<Option<Written>> {
        let has_started = self.running.is_some();
        self.join()?;
        Ok(self.delivery.take().filter(|_| has_started).map(Written))
    }

    fn send(&mut self, event: Event, schema: Option<Arc<Schema>>) -> Result<()> {
        if let Some(mut delivery) = self.delivery.take() {
            let (feed, flow) = Flow::fed(&self.session, delivery.take_steps());
            let write = move || {
                let outcome = delivery.receive(flow);
                (delivery, outcome)
            };
            let thread = thread::Builder::new().name("geoferry-writer".into()).stack_size(PLUGIN_STACK_BYTES);
            self.running = Some((feed, thread.spawn(write)?));
        }
        let (feed, _) = self.running.as_ref().ok_or_else(Error::cancelled)?;
        let first = schema.map(|schema| steps::for_schema_of_layer(&self.session, schema));
        // If the writer has stopped listening, it knows why.
        feed.send(event, first).or_else(|error| self.join().and(Err(error)))
    }

    fn join(&mut self) -> Result<()> {
        let Some((feed, thread)) = self.running.take() else { return Ok(()) };
        drop(feed);
        let (delivery, outcome) = thread.join().map_err(|panic| Error::from_panic(&*panic))?;
        outcome.map_err(|error| delivery.mention_commits(error))?;
        self.delivery = Some(delivery);
        Ok(())
    }
}

impl Drop for Outflow {
    fn drop(&mut self) {
        let Some((feed, thread)) = self.running.take() else { return };
        feed.break_off();
        if let Some(commits) = thread.join().ok().and_then(|(delivery, _)| delivery.commits()) {
            self.session.warn(&commits, 0);
        }
    }
}

impl Written {
    /// Each layer, with the number of rows that its writer was given.
    pub fn layers(&self) -> &[(String, u64)] {
        self.0.rows_by_layer()
    }

    /// The second phase. Adds to `published` as it goes.
    pub fn publish(self, published: &mut Vec<PathBuf>) -> Result<()> {
        self.0.publish(published)
    }
}

/// Gives the rows that have each value of a column together, as a layer that is named by it, in bounded memory.
/// The spool's tables must all have one layer name, and no row may lack a value.
pub fn fan_out(
    session: &Session,
    spool: &Spool,
    column: &str,
    mut visit: impl FnMut(Table) -> Result<()>,
) -> Result<()> {
    regroup(session, || spool.tables(), Some(column), &mut |event| match event {
        Event::Table(table) => visit(table),
        Event::LayersEnded => Ok(()),
    })
}
