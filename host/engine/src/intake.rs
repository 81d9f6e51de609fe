//! Reading, for a caller that takes the tables elsewhere than to one writer.

use std::path::Path;
use std::sync::Arc;

use geoferry_data::{Attribute, Layer, Result, Table};
use geoferry_expr::Filter;
use geoferry_formats::{Dataset, Session};
use geoferry_geometry::Envelope;

use crate::counts::Tally;
use crate::flow::{Event, Flow};
use crate::reading::{Outlook, Reading};
use crate::steps::{self, Step};
use crate::{Query, Sources};

/// Sources that are ready to be read.
pub struct Intake {
    reading: Reading,
    query: Query,
    types: Vec<Attribute>,
    tally: Arc<Tally>,
}

impl Intake {
    /// In every layer, the columns that `types` names get those types.
    pub fn prepare(session: &Arc<Session>, sources: Sources, query: Query, types: Vec<Attribute>) -> Result<Self> {
        let tally = Arc::default();
        let reading = Reading::prepare(session, &tally, sources, &query, Outlook::default())?;
        let reading = if types.is_empty() { reading } else { reading.with_declared_types() };
        Ok(Self { reading, query, types, tally })
    }

    pub fn datasets(&self) -> &[Dataset] {
        self.reading.datasets()
    }

    /// Does not read these, if it was only a pattern or a folder that led to them.
    pub fn leave_out(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        self.reading.leave_out(is_unwanted);
    }

    /// Whether all tables of a layer have one schema.
    pub fn has_final_schemas(&self) -> bool {
        self.reading.has_final_schemas()
    }

    /// The names of the layers, if the sources tell them cheaply.
    pub fn known_layers(&self) -> Option<&[String]> {
        self.reading.known_layers()
    }

    /// Whether it is sure that there is only one layer.
    pub fn has_one_layer(&self) -> bool {
        self.known_layers().map_or_else(|| self.reading.is_one_file_of_one_layer(), |layers| layers.len() == 1)
    }

    /// Asks for other rows in the readings that follow.
    pub fn narrow(&mut self, filter: Option<Filter>, bbox: Option<Envelope>) {
        (self.query.filter, self.query.bbox) = (filter, bbox);
        self.reading.narrow(self.query.filter.clone().filter(|_| self.types.is_empty()), bbox);
    }

    /// The layers as they will be read, or `None` if only reading them tells.
    pub fn declared_layers(&self) -> Result<Option<Vec<Arc<Layer>>>> {
        let Some(tables) = self.reading.declared_tables()? else { return Ok(None) };
        let steps = self.steps(&Query { bbox: None, ..self.query.clone() });
        let mut layers: Vec<Arc<Layer>> = Vec::new();
        for table in tables {
            let layer = steps::apply_all(&steps, table)?.layer().clone();
            match layers.iter().find(|known| known.name == layer.name) {
                Some(known) if *known != layer => return Ok(None),
                Some(_) => {}
                None => layers.push(layer),
            }
        }
        steps.iter().try_for_each(|step| step.finish())?;
        Ok(Some(layers))
    }

    /// Reads on a thread of its own; an error stops the whole job. Gives the number of rows that the query took out.
    pub fn read(self, mut visit: impl FnMut(Table) -> Result<()>) -> Result<u64> {
        let (steps, spooled) = (self.steps(&self.query), self.is_spooled());
        let mut flow = Flow::read(self.reading, spooled, steps)?;
        while let Some(table) = flow.next_table()? {
            visit(table)?;
        }
        Ok(self.tally.filtered.get())
    }

    /// The rows that the query has taken out so far.
    pub fn filtered(&self) -> u64 {
        self.tally.filtered.get()
    }

    /// Reads on this thread, so that an error ends only this reading. It may be called again.
    pub fn read_here(&self, mut visit: impl FnMut(Table) -> Result<()>) -> Result<()> {
        let steps = self.steps(&self.query);
        self.reading.produce(self.is_spooled(), &mut |event| match event {
            Event::Table(table) => visit(steps::apply_all(&steps, table)?),
            Event::LayersEnded => Ok(()),
        })?;
        steps.iter().try_for_each(|step| step.finish())
    }

    /// A column that the query names need not be in every table that is read.
    fn is_spooled(&self) -> bool {
        self.query.names_columns() && !self.has_final_schemas()
    }

    fn steps(&self, query: &Query) -> Vec<Box<dyn Step>> {
        let session = &self.reading.session;
        steps::for_query(session, &self.tally, query, steps::for_types(session, &self.types, query.fit))
    }
}
