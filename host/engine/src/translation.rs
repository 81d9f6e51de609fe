//! A job of readers and writers, from start to end.

use std::path::PathBuf;
use std::sync::Arc;

use geoferry_data::{Error, Result};
use geoferry_formats::Session;
use geoferry_tables::Spool;

use crate::counts::Tally;
use crate::delivery::Delivery;
use crate::flow::Flow;
use crate::reading::{Outlook, Reading};
use crate::rejects::RejectsFile;
use crate::route::Router;
use crate::steps::{self, Step};
use crate::{Correlation, Counts, Definition, Destination, Query, RequestedCrs, Sources};

/// Readers, which run one after another, and the writers that their features go to.
pub struct Translation {
    pub inputs: Vec<Input>,
    /// Without any, features keep their feature type and attributes.
    pub correlations: Vec<Correlation>,
    pub outputs: Vec<Output>,
    /// Where the rows go that the session sets aside.
    pub rejects: Option<Destination>,
}

pub struct Input {
    pub sources: Sources,
    pub query: Query,
    /// The types that the user declares for what is read.
    pub definitions: Vec<Definition>,
}

pub struct Output {
    pub destination: Destination,
    /// The value of `multi_writer_id` that sends a feature here.
    pub id: String,
    /// The feature types that are written with these attributes, and even if they have no features.
    pub definitions: Vec<Definition>,
    pub select: Option<Vec<String>>,
    pub to_crs: Option<RequestedCrs>,
    /// The column whose values name the feature types that are written.
    pub fan_out: Option<String>,
}

/// What a translation did.
#[derive(Clone, Debug)]
pub struct Conversion {
    pub counts: Counts,
    /// The files that were written or changed, or the databases.
    pub outputs: Vec<PathBuf>,
}

impl Output {
    /// It takes features as they are.
    pub fn new(destination: Destination) -> Self {
        Self { destination, id: String::new(), definitions: Vec::new(), select: None, to_crs: None, fan_out: None }
    }
}

impl Translation {
    /// Writes what the query asks of the sources.
    pub fn plain(sources: Sources, mut query: Query, destination: Destination, fan_out: Option<String>) -> Self {
        // Rows may be fanned out by a column that is not written.
        let select = query.select.take_if(|_| fan_out.is_some());
        let outputs = vec![Output { select, to_crs: query.to_crs.take(), fan_out, ..Output::new(destination) }];
        Self {
            inputs: vec![Input { sources, query, definitions: vec![] }],
            correlations: vec![],
            outputs,
            rejects: None,
        }
    }

    /// On an error every destination is as it was, unless the error says otherwise.
    pub fn run(self, session: &Arc<Session>) -> Result<Conversion> {
        let tally = Arc::new(Tally::default());
        let router = Router::new(session, &tally, &self);
        let is_direct = self.inputs.len() == 1
            && self.correlations.is_empty()
            && matches!(&self.outputs[..], [output] if output.definitions.is_empty() && output.fan_out.is_none());
        let deliveries = self.outputs.into_iter().map(|output| Delivery::new(session, &tally, output));
        let mut deliveries = deliveries.collect::<Result<Vec<_>>>()?;
        let rejects = self.rejects.map(|destination| RejectsFile::new(session, destination)).transpose()?;
        let mut outlook = if let [only] = &deliveries[..] { only.outlook() } else { Outlook::default() };
        outlook.keeps_layers_apart &= self.correlations.is_empty();
        let readings = self.inputs.into_iter().map(|input| prepare(session, &tally, input, outlook.clone()));
        let mut readings = readings.collect::<Result<Vec<_>>>()?;
        readings
            .iter()
            .try_for_each(|(reading, _)| deliveries.iter().try_for_each(|to| to.check_interval(reading.locations())))?;

        let written = match readings.pop_if(|_| is_direct) {
            Some((reading, steps)) => deliveries[0].receive_directly(reading, steps),
            None => route_and_deliver(session, readings, &router, &mut deliveries),
        };
        conclude(session, &tally, deliveries, rejects, written)
    }
}

/// Writes the rejects, accounts for every row, and publishes, if all has been `written`.
pub(crate) fn conclude(
    session: &Arc<Session>,
    tally: &Tally,
    mut deliveries: Vec<Delivery>,
    rejects: Option<RejectsFile>,
    written: Result<()>,
) -> Result<Conversion> {
    let written = written.and_then(|()| {
        deliveries.splice(..0, rejects.map(|file| file.write(session)).transpose()?.flatten());
        Ok(())
    });
    let counts = written.and_then(|()| session.check_cancelled()).and_then(|()| tally.balance(session));
    let counts = counts.map_err(|error| deliveries.iter().fold(error, |error, to| to.mention_commits(error)))?;
    let mut outputs = Vec::new();
    for delivery in deliveries {
        delivery.publish(&mut outputs).map_err(|error| after_publishing(error, &outputs))?;
    }
    Ok(Conversion { counts, outputs })
}

type Prepared = (Reading, Vec<Box<dyn Step>>);

fn prepare(session: &Arc<Session>, tally: &Arc<Tally>, input: Input, outlook: Outlook) -> Result<Prepared> {
    let steps = steps::for_query(session, tally, &input.query, steps::for_definitions(session, &input.definitions));
    let reading = Reading::prepare(session, tally, input.sources, &input.query, outlook)?;
    Ok((if input.definitions.is_empty() { reading } else { reading.with_declared_types() }, steps))
}

/// A feature type may be fed from several places, so nothing is written until all has been read.
fn route_and_deliver(
    session: &Session,
    readings: Vec<Prepared>,
    router: &Router,
    deliveries: &mut [Delivery],
) -> Result<()> {
    let memory = Spool::usual_memory(session);
    let mut spools = Vec::from_iter(deliveries.iter().map(|_| Spool::within(&memory)));
    for (input, (reading, steps)) in readings.into_iter().enumerate() {
        let spooled = reading.names_columns() && !reading.has_final_schemas();
        let mut flow = Flow::read(reading, spooled, steps)?;
        while let Some(table) = flow.next_table()? {
            router.route(input, table)?.into_iter().try_for_each(|(output, table)| spools[output].push(table))?;
        }
    }
    deliveries.iter_mut().zip(spools).try_for_each(|(delivery, spool)| delivery.receive_spooled(spool))
}

/// Names what a failure has come too late to hold back.
pub fn after_publishing(error: Error, published: &[PathBuf]) -> Error {
    if published.is_empty() {
        return error;
    }
    let files = Vec::from_iter(published.iter().map(|file| file.display().to_string())).join(", ");
    error.reworded(|message| format!("{message}; these had been published by then: {files}"))
}
