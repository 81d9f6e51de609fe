//! Reads on a thread of its own, runs the steps on the pool, and gives the results in order.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use geoferry_data::{Error, Result, Table};
use geoferry_formats::Session;
use geoferry_tables::{Spool, Unified};

use crate::reading::Reading;
use crate::steps::{Step, apply_all};

/// Plugins in C expect the stack that a main thread has.
pub(crate) const PLUGIN_STACK_BYTES: usize = 8 << 20;

pub(crate) enum Event {
    Table(Table),
    /// No layer that has been seen so far will come again.
    LayersEnded,
}

/// The tables of a job. Dropping it before the end stops the job.
pub(crate) struct Flow {
    session: Arc<Session>,
    steps: Arc<Vec<Box<dyn Step>>>,
    /// In reading order. The queue's bound is what bounds memory.
    results: Option<Receiver<Receiver<Result<Event>>>>,
    reader: Option<JoinHandle<Result<()>>>,
}

/// The end of a [`Flow`] that events go into.
pub(crate) struct Feed {
    session: Arc<Session>,
    steps: Arc<Vec<Box<dyn Step>>>,
    queue: SyncSender<Receiver<Result<Event>>>,
}

impl Feed {
    /// `first` is a step for this event alone. Fails if the flow is gone.
    pub fn send(&self, event: Event, first: Option<Box<dyn Step>>) -> Result<()> {
        let (sender, receiver) = sync_channel(1);
        self.queue.send(receiver).map_err(|_| Error::cancelled())?;
        let steps = self.steps.clone();
        // Nobody listens if the job has failed meanwhile.
        self.session.spawn(move || drop(sender.send(process(event, first.as_slice(), &steps))));
        Ok(())
    }

    /// Makes the flow fail instead of end.
    pub fn break_off(self) {
        let (sender, receiver) = sync_channel(1);
        drop((sender.send(Err(Error::cancelled())), self.queue.send(receiver)));
    }
}

impl Flow {
    /// With `spooled`, everything is read before the first table is given, and each layer gets one schema.
    pub fn read(reading: Reading, spooled: bool, steps: Vec<Box<dyn Step>>) -> Result<Self> {
        let session = reading.session.clone();
        Self::start(&session, move |deliver| reading.produce(spooled, deliver), steps)
    }

    /// `produce` hands each event to the function that it is given.
    pub fn start(
        session: &Arc<Session>,
        produce: impl FnOnce(&mut dyn FnMut(Event) -> Result<()>) -> Result<()> + Send + 'static,
        steps: Vec<Box<dyn Step>>,
    ) -> Result<Self> {
        let (feed, mut flow) = Self::fed(session, steps);
        let read = move || produce(&mut |event| feed.send(event, None));
        let reader = thread::Builder::new().name("geoferry-reader".into()).stack_size(PLUGIN_STACK_BYTES);
        flow.reader = Some(reader.spawn(read)?);
        Ok(flow)
    }

    /// The events are those that the feed is sent, until it is dropped.
    pub fn fed(session: &Arc<Session>, steps: Vec<Box<dyn Step>>) -> (Feed, Self) {
        let (session, steps) = (session.clone(), Arc::new(steps));
        let (queue, results) = sync_channel(session.thread_count());
        let feed = Feed { session: session.clone(), steps: steps.clone(), queue };
        (feed, Self { session, steps, results: Some(results), reader: None })
    }

    /// `None` after the last event, by when the steps have made their final checks.
    pub fn next(&mut self) -> Result<Option<Event>> {
        self.session.check_cancelled()?;
        if let Some(result) = self.results.as_ref().and_then(|results| results.recv().ok()) {
            return result.recv().map_err(|_| Error::bug("internal error: a step gave no result"))?.map(Some);
        }
        if let Some(reader) = self.reader.take() {
            reader.join().unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))?;
        }
        if self.results.take().is_some() {
            self.steps.iter().try_for_each(|step| step.finish())?;
        }
        Ok(None)
    }

    /// Makes the steps' checks of their layers now, for a reader who may leave before the end.
    pub fn check_layers(&self) -> Result<()> {
        self.steps.iter().try_for_each(|step| step.check_layers())
    }

    /// As [`Flow::next`], for those who do not care where layers end.
    pub fn next_table(&mut self) -> Result<Option<Table>> {
        loop {
            match self.next()? {
                Some(Event::LayersEnded) => {}
                Some(Event::Table(table)) => return Ok(Some(table)),
                None => return Ok(None),
            }
        }
    }
}

/// Delivers the tables with one schema for each layer, and says whenever the layers so far have ended.
pub(crate) fn replay(session: &Session, spool: &Spool, deliver: &mut dyn FnMut(Event) -> Result<()>) -> Result<()> {
    let unified = Unified::of(session, spool)?;
    let names = || spool.entries().iter().map(|entry| entry.layer.name.as_str());
    let last_tables: HashMap<&str, usize> = names().zip(0..).collect();
    let mut end_of_layers = 0;
    for (index, (name, table)) in names().zip(unified.tables()).enumerate() {
        deliver(Event::Table(table?))?;
        end_of_layers = last_tables[name].max(end_of_layers);
        if index == end_of_layers {
            deliver(Event::LayersEnded)?;
        }
    }
    Ok(())
}

fn process(event: Event, first: &[Box<dyn Step>], steps: &[Box<dyn Step>]) -> Result<Event> {
    let Event::Table(table) = event else { return Ok(event) };
    let run = || apply_all(steps, apply_all(first, table)?);
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic))).map(Event::Table)
}

impl Drop for Flow {
    fn drop(&mut self) {
        if let Some(reader) = self.reader.take() {
            self.session.stop();
            self.results = None;
            // The reader's error only says that it was stopped.
            let _ = reader.join();
        }
    }
}
