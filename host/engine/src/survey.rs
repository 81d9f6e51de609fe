//! Measures layers by reading them. What a file's header claims is often out of date.

use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_formats::Session;
use geoferry_geometry::{Envelope, GeometryType, TypeSet, envelope};

use crate::flow::Flow;
use crate::reading::{Outlook, Reading};
use crate::{Query, Sources, steps};

/// A layer, and what its rows hold.
#[derive(Clone, Debug)]
pub struct LayerSurvey {
    pub layer: Arc<Layer>,
    pub rows: u64,
    pub rows_without_geometry: u64,
    pub geometry_types: TypeSet,
    /// `None` if there are no coordinates.
    pub extent: Option<Envelope>,
}

/// The layers that the query asks for, in the order in which they are read. `look` is shown each table.
pub fn survey(
    session: &Arc<Session>,
    sources: Sources,
    query: &Query,
    mut look: impl FnMut(&Table),
) -> Result<Vec<LayerSurvey>> {
    let tally = Arc::default();
    let reading =
        Reading::prepare(session, &tally, sources, query, Outlook { keeps_layers_apart: true, ..Outlook::default() })?;
    let mut steps = steps::for_query(session, &tally, query, None);
    steps.extend(steps::for_recipient(session, None, query.to_crs.clone())?);
    let spooled = !reading.has_final_schemas();
    let mut flow = Flow::read(reading, spooled, steps)?;

    let mut surveys: Vec<LayerSurvey> = Vec::new();
    while let Some(table) = flow.next_table()? {
        let index = surveys.iter().rposition(|survey| survey.layer.name == table.layer().name).unwrap_or_else(|| {
            let (layer, geometry_types) = (table.layer().clone(), TypeSet::EMPTY);
            surveys.push(LayerSurvey { layer, rows: 0, rows_without_geometry: 0, geometry_types, extent: None });
            surveys.len() - 1
        });
        surveys[index].add(&table)?;
        look(&table);
    }
    Ok(surveys)
}

impl LayerSurvey {
    fn add(&mut self, table: &Table) -> Result<()> {
        self.rows += table.rows() as u64;
        for row in 0..table.rows() {
            let Some(wkb) = table.wkb(row) else {
                self.rows_without_geometry += 1;
                continue;
            };
            self.geometry_types.insert(GeometryType::of(wkb)?);
            if let Some(extent) = envelope(wkb)? {
                self.extent = Some(self.extent.map_or(extent, |so_far| so_far.union(&extent)));
            }
        }
        Ok(())
    }
}
