//! One layer, for a program that reads it table by table.

use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_formats::{Session, WriterSupport};

use crate::flow::Flow;
use crate::one_layer::OneLayer;
use crate::reading::{Outlook, Reading};
use crate::sink::SchemaGuard;
use crate::steps::{self, Recipient};
use crate::{Query, Sources};

/// Gives at least one table, and all with the same Arrow schema. Missing attributes are null, and times that have UTC
/// offsets are ISO 8601 text, so that any Arrow library reads every column rightly.
pub struct LayerStream {
    session: Arc<Session>,
    flow: Flow,
    one_layer: OneLayer,
    guard: SchemaGuard,
}

impl LayerStream {
    pub fn open(session: &Arc<Session>, sources: Sources, query: &Query) -> Result<Self> {
        let tally = Arc::default();
        let reading = Reading::prepare(
            session,
            &tally,
            sources,
            query,
            Outlook { name: None, holds_one_layer: true, keeps_layers_apart: true },
        )?;
        let one_layer = OneLayer::new(reading.known_layers(), "a stream holds one; choose it with --layer".into())?;
        let support = WriterSupport { curves: true, several_geometries: true, ..WriterSupport::default() };
        let mut steps = steps::for_query(session, &tally, query, None);
        let recipient = Recipient { format: None, support };
        steps.extend(steps::for_recipient(session, Some(recipient), query.to_crs.clone())?);
        let spooled = !reading.has_final_schemas();
        let flow = Flow::read(reading, spooled, steps)?;
        Ok(Self { session: session.clone(), flow, one_layer, guard: SchemaGuard::default() })
    }

    /// `None` after the last table.
    pub fn read(&mut self) -> Result<Option<Table>> {
        while let Some(table) = self.flow.next_table()? {
            if let Some(table) = self.one_layer.pass(table)? {
                return self.guard.check(table).map(Some);
            }
        }
        Ok(self.one_layer.finish(&self.session))
    }
}
