//! The way of tables to one destination.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use geoferry_data::{Error, Result, Table};
use geoferry_formats::{Mode, Session, path_without_password};
use geoferry_tables::{Spool, Unified};

use crate::counts::Tally;
use crate::flow::{Event, Flow, replay};
use crate::one_layer::OneLayer;
use crate::reading::{Outlook, Reading};
use crate::regroup::regroup;
use crate::sink::Sink;
use crate::steps::{self, LayerNames, Recipient, Step};
use crate::{Definition, Output, RequestedCrs};

/// The writer setting by which a format of longitudes and latitudes takes any CRS.
const KEEP_CRS: &str = "KEEP_CRS";

pub(crate) struct Delivery {
    session: Arc<Session>,
    tally: Arc<Tally>,
    sink: Sink,
    steps: Vec<Box<dyn Step>>,
    definitions: Vec<Definition>,
    fan_out: Option<String>,
    rows_by_layer: Vec<(String, u64)>,
}

impl Delivery {
    /// Refuses what can be refused before any reading.
    pub fn new(session: &Arc<Session>, tally: &Arc<Tally>, output: Output) -> Result<Self> {
        let Output { destination, definitions, select, to_crs, fan_out, .. } = output;
        let sink = Sink::new(session, destination)?;
        let recipient = recipient(&sink, to_crs.as_ref())?;
        let mut steps = steps::for_schema(session, select, &definitions);
        steps.extend(steps::for_recipient(session, Some(recipient), to_crs)?);
        let (session, tally) = (session.clone(), tally.clone());
        Ok(Self { session, tally, sink, steps, definitions, fan_out, rows_by_layer: Vec::new() })
    }

    pub fn outlook(&self) -> Outlook {
        let support = self.sink.support();
        Outlook {
            name: self.sink.file_stem(),
            holds_one_layer: self.fan_out.is_none() && self.sink.one_layer_limit().is_some(),
            keeps_layers_apart: !support.takes_features || support.multi_file || support.only_one_layer,
        }
    }

    pub fn is_shareable(&self) -> bool {
        self.sink.is_shareable()
    }

    pub fn rows_by_layer(&self) -> &[(String, u64)] {
        &self.rows_by_layer
    }

    pub fn changes_any<'a>(&self, mut sources: impl Iterator<Item = &'a Path>) -> bool {
        sources.any(|source| self.sink.may_change_in_place(source))
    }

    /// If a source is replaced a part at a time, a failure takes the rest of it along.
    pub fn check_interval<'a>(&self, sources: impl Iterator<Item = &'a Path>) -> Result<()> {
        let destination = self.sink.destination();
        if destination.transaction_interval.is_some() && destination.mode == Mode::Replace && self.changes_any(sources)
        {
            return Err(Error::usage(
                "a source cannot be replaced with a transaction interval, as a failure would lose its other rows",
            ));
        }
        Ok(())
    }

    /// Writes while reading, after `earlier_steps`.
    pub fn receive_directly(&mut self, reading: Reading, mut earlier_steps: Vec<Box<dyn Step>>) -> Result<()> {
        let one_layer = self.sink.one_layer_limit().map(|limit| OneLayer::new(reading.known_layers(), limit));
        let needs_final_schemas = !self.sink.support().changing_schema
            || reading.names_columns()
            || self.sink.destination().format.metafile.name_rules.limits_attributes();
        let changes_a_source = self.changes_any(reading.locations());
        let spooled = changes_a_source || reading.may_merge() || (needs_final_schemas && !reading.has_final_schemas());
        earlier_steps.append(&mut self.steps);
        let one_layer = one_layer.transpose()?;
        self.write(Flow::read(reading, spooled, earlier_steps)?, one_layer)
    }

    /// Writes tables that may come from anywhere, with one schema for each feature type.
    pub fn receive_spooled(&mut self, mut spool: Spool) -> Result<()> {
        let fed: HashSet<String> = spool.entries().iter().map(|entry| entry.layer.name.clone()).collect();
        for definition in self.definitions.iter().filter(|definition| !fed.contains(&definition.name)) {
            self.session.warn(&format!("no feature is of the type \"{}\" that a DEF line defines", definition.name), 0);
            spool.push(Table::empty(Arc::new(definition.layer())))?;
        }
        let (session, fan_out) = (self.session.clone(), self.fan_out.clone());
        let produce = move |deliver: &mut dyn FnMut(Event) -> Result<()>| {
            let Some(column) = fan_out else { return replay(&session, &spool, deliver) };
            let unified = Unified::of(&session, &spool)?;
            regroup(&session, || unified.tables(), Some(&column), deliver)
        };
        let limit = self.sink.one_layer_limit();
        let limit = limit
            .map(|limit| if self.fan_out.is_some() { limit.replace("choose it with --layer, or ", "") } else { limit });
        let one_layer = limit.map(|limit| OneLayer::new(None, limit)).transpose()?;
        let flow = Flow::start(&self.session, produce, std::mem::take(&mut self.steps))?;
        self.write(flow, one_layer)
    }

    /// For the flow that [`Delivery::receive`] is given.
    pub fn take_steps(&mut self) -> Vec<Box<dyn Step>> {
        std::mem::take(&mut self.steps)
    }

    pub fn receive(&mut self, flow: Flow) -> Result<()> {
        let one_layer = self.sink.one_layer_limit().map(|limit| OneLayer::new(None, limit)).transpose()?;
        self.write(flow, one_layer)
    }

    fn write(&mut self, mut flow: Flow, mut one_layer: Option<OneLayer>) -> Result<()> {
        let defined = self.definitions.iter().map(|definition| definition.name.clone()).collect();
        let mut names = LayerNames::new(&self.sink.destination().format, defined);
        while let Some(event) = flow.next()? {
            let table = match (event, &mut one_layer) {
                (Event::Table(table), Some(one_layer)) => one_layer.pass(table)?,
                (Event::Table(table), None) => Some(table),
                (Event::LayersEnded, _) => self.sink.end_layers().map(|()| None)?,
            };
            if let Some(table) = table {
                self.give(names.apply(table)?)?;
            }
        }
        if let Some(empty) = one_layer.and_then(|mut one_layer| one_layer.finish(&self.session)) {
            self.give(names.apply(empty)?)?;
        }
        names.finish(&self.session);
        self.sink.finish()
    }

    fn give(&mut self, table: Table) -> Result<()> {
        self.tally.given_to_writers.add(table.rows());
        let (name, rows) = (&table.layer().name, table.rows() as u64);
        match self.rows_by_layer.iter_mut().rfind(|(known, _)| known == name) {
            Some((_, so_far)) => *so_far += rows,
            None => self.rows_by_layer.push((name.clone(), rows)),
        }
        self.sink.write(table)
    }

    /// What a transaction interval has made permanent, as a sentence.
    pub fn commits(&self) -> Option<String> {
        let (place, rows) = (path_without_password(&self.sink.destination().path), self.sink.committed_rows());
        (rows > 0).then(|| format!("{rows} rows had been committed to {}, and stay there.", place.display()))
    }

    /// Adds that to the error that ends the job.
    pub fn mention_commits(&self, error: Error) -> Error {
        self.commits().iter().fold(error, |error, commits| error.reworded(|message| format!("{message}\n{commits}")))
    }

    /// The second phase. Adds to `published` as it goes.
    pub fn publish(self, published: &mut Vec<PathBuf>) -> Result<()> {
        self.sink.publish(published)
    }
}

fn recipient(sink: &Sink, to_crs: Option<&RequestedCrs>) -> Result<Recipient> {
    let (format, mut support) = (&sink.destination().format, sink.support());
    let keep_crs = sink.destination().settings.iter().find(|(name, _)| name.eq_ignore_ascii_case(KEEP_CRS));
    support.only_lon_lat &= !keep_crs.is_some_and(|(_, value)| value.eq_ignore_ascii_case("yes"));
    if let Some(to) = to_crs.filter(|to| support.only_lon_lat && !to.crs.is_wgs84_lon_lat()) {
        let other_way =
            if keep_crs.is_some() { format!("pass -w {KEEP_CRS}=yes") } else { "write another format".into() };
        let (format, crs) = (&format.long_name, to.crs.name());
        let message =
            format!("{format} is in WGS 84 longitude and latitude, not {crs}; leave out --to-crs, or {other_way}");
        return Err(Error::unsupported(message));
    }
    Ok(Recipient { format: Some(format.clone()), support })
}
