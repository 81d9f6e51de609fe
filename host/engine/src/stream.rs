//! One layer, for a program that reads it table by table.

mod parts;

use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_formats::{Session, WriterSupport};

use crate::flow::Flow;
use crate::one_layer::OneLayer;
use crate::reading::{Outlook, Reading};
use crate::sink::SchemaGuard;
use crate::steps::{self, Recipient, Step};
use crate::{Query, Sources};

/// Gives at least one table, and all with the same Arrow schema. Missing attributes are null, and times that have UTC
/// offsets are ISO 8601 text, so that any Arrow library reads every column rightly.
pub struct LayerStream {
    session: Arc<Session>,
    flow: Flow,
    /// A part has been made one layer already.
    one_layer: Option<OneLayer>,
    guard: SchemaGuard,
}

fn prepare(session: &Arc<Session>, sources: Sources, query: &Query) -> Result<Reading> {
    let outlook = Outlook { name: None, holds_one_layer: true, keeps_layers_apart: true };
    Reading::prepare(session, &Arc::default(), sources, query, outlook)
}

fn one_layer_of(reading: &Reading) -> Result<OneLayer> {
    OneLayer::new(reading.known_layers(), "a stream holds one; choose it with --layer".into())
}

fn steps_for(session: &Arc<Session>, query: &Query) -> Result<Vec<Box<dyn Step>>> {
    let support = WriterSupport { curves: true, several_geometries: true, ..WriterSupport::default() };
    let mut steps = steps::for_query(session, &Arc::default(), query, None);
    steps.extend(steps::for_recipient(session, Some(Recipient { format: None, support }), query.to_crs.clone())?);
    Ok(steps)
}

impl LayerStream {
    pub fn open(session: &Arc<Session>, sources: Sources, query: &Query) -> Result<Self> {
        let reading = prepare(session, sources, query)?;
        let (one_layer, spooled) = (Some(one_layer_of(&reading)?), !reading.has_final_schemas());
        let flow = Flow::read(reading, spooled, steps_for(session, query)?)?;
        Ok(Self { session: session.clone(), flow, one_layer, guard: SchemaGuard::default() })
    }

    /// `None` after the last table.
    pub fn read(&mut self) -> Result<Option<Table>> {
        while let Some(table) = self.flow.next_table()? {
            let passed = if let Some(one_layer) = &mut self.one_layer { one_layer.pass(table)? } else { Some(table) };
            if let Some(table) = passed {
                if self.one_layer.is_some() {
                    self.flow.check_layers()?;
                }
                return self.guard.check(table).map(Some);
            }
        }
        Ok(self.one_layer.as_mut().and_then(|one_layer| one_layer.finish(&self.session)))
    }
}
