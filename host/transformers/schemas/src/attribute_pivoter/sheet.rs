//! Gathers the rows of a pivot table for one port.

use std::sync::Arc;

use geoferry_data::{ColumnBuilder, Layer, Result, Table, Value};
use geoferry_graph::Outlet;
use geoferry_tables::{Merging, SchemaFeature, Statistic, Tally, blank_row, gather, keep_columns, push_result};

const CELLS_A_TABLE: usize = 1 << 17;

pub(super) struct Sheet {
    port: usize,
    layer: Arc<Layer>,
    statistics: Vec<Statistic>,
    builders: Vec<ColumnBuilder>,
    has_begun: bool,
}

impl Sheet {
    pub fn new(port: usize, layer: Layer, statistics: &[Statistic]) -> Self {
        Self { port, layer: Arc::new(layer), statistics: statistics.to_vec(), builders: Vec::new(), has_begun: false }
    }

    /// Empties the tallies.
    pub fn push(&mut self, labels: &[Value<'_>], tallies: &mut [Tally], out: &mut Outlet<'_>) -> Result<()> {
        if self.builders.is_empty() {
            self.builders = ColumnBuilder::for_all(&self.layer.attributes, 0)?;
        }
        let (for_labels, for_results) = self.builders.split_at_mut(labels.len());
        for_labels.iter_mut().zip(labels).try_for_each(|(builder, label)| builder.push(label))?;
        for (builders, tally) in
            for_results.chunks_mut(self.statistics.len()).zip(tallies.iter_mut().map(std::mem::take))
        {
            builders
                .iter_mut()
                .zip(&self.statistics)
                .try_for_each(|(builder, own)| push_result(builder, &tally.get(*own)))?;
        }
        if self.builders[0].rows() * self.builders.len() >= CELLS_A_TABLE { self.flush(out) } else { Ok(()) }
    }

    pub fn flush(&mut self, out: &mut Outlet<'_>) -> Result<()> {
        let Some(rows) = self.builders.first().map(ColumnBuilder::rows) else { return Ok(()) };
        let mut table =
            Table::new(self.layer.clone(), rows, ColumnBuilder::finish_all(std::mem::take(&mut self.builders))?, None)?;
        if !std::mem::replace(&mut self.has_begun, true) {
            let schema =
                SchemaFeature { is_schema_only: false, ..SchemaFeature::of_layer(&self.layer, None) }.to_table()?;
            let schema = keep_columns(&schema, |attribute| attribute.name == SchemaFeature::ATTRIBUTES)?;
            let on_first = Vec::from_iter((0..rows).map(|row| (row.min(1), 0)));
            table =
                Merging::default().apply(&table, &gather(&[schema.clone(), blank_row(schema.layer())?], &on_first)?)?;
        }
        out.send(self.port, table)
    }
}
