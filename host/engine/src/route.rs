//! Decides which writers get a feature, and as what.

mod correlation;

use std::collections::HashSet;
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Cells, Layer, Result, Table};
use geoferry_formats::{Loss, Session};
use geoferry_tables::{is_row_counter, keep_rows};

pub use self::correlation::{Correlation, Operand, Requirement};
use crate::Translation;
use crate::counts::Tally;
use crate::layers::listed;
use crate::steps::Losses;

/// The attribute that names a feature's writer.
const WRITER_ID: &str = "multi_writer_id";

pub(crate) struct Router {
    session: Arc<Session>,
    tally: Arc<Tally>,
    correlations: Vec<Correlation>,
    /// Each writer's id, and the feature types that it defines.
    writers: Vec<(String, HashSet<String>)>,
    /// Rows of different layers may meet in one.
    may_merge: bool,
}

impl Router {
    pub fn new(session: &Arc<Session>, tally: &Arc<Tally>, translation: &Translation) -> Self {
        let Translation { inputs, correlations, outputs, .. } = translation;
        let writers = outputs.iter().map(|to| (to.id.clone(), to.definitions.iter().map(|d| d.name.clone()).collect()));
        Self {
            session: session.clone(),
            tally: tally.clone(),
            correlations: correlations.clone(),
            writers: writers.collect(),
            may_merge: inputs.len() > 1 || !correlations.is_empty(),
        }
    }

    /// The parts of a table from the given input, each with the index of its output.
    pub fn route(&self, input: usize, table: Table) -> Result<Vec<(usize, Table)>> {
        let spelled_as_defined = |(output, table): (usize, Table)| {
            let mut layer = Layer::clone(table.layer());
            layer.name = defined_as(&self.writers[output].1, &layer.name).unwrap_or(&layer.name).clone();
            Ok((output, table.described_as(Arc::new(layer))?))
        };
        self.correlate(input, table)?.into_iter().map(spelled_as_defined).collect()
    }

    fn correlate(&self, input: usize, table: Table) -> Result<Vec<(usize, Table)>> {
        let is_counter = |layer: &Layer, index: usize| self.may_merge && is_row_counter(&layer.attributes[index]);
        if self.correlations.is_empty() {
            return self.share_out(without_columns(&table, is_counter)?);
        }
        let (mut routed, mut unclaimed) = (Vec::new(), BooleanBuffer::new_set(table.rows()));
        for correlation in self.correlations.iter().filter(|pair| pair.concerns(input, table.layer())) {
            let claimed = &correlation.matches(&self.session, &table)? & &unclaimed;
            unclaimed = &unclaimed & &!&claimed;
            let part = correlation.apply(&self.session, keep_rows(table.clone(), claimed)?)?;
            let part = without_columns(&part, is_counter)?;
            match correlation.output {
                Some(output) => routed.push((output, part)),
                None => routed.extend(self.share_out(part)?),
            }
        }
        if let rows @ 1.. = unclaimed.count_set_bits() {
            self.tally.filtered.add(rows);
            let name = &table.layer().name;
            self.session
                .warn(&format!("features of \"{name}\" that match no correlation line are left out"), rows as u64);
        }
        Ok(routed)
    }

    /// By `multi_writer_id`; or to the writers that define the feature type, else to those that define none, else to all.
    fn share_out(&self, table: Table) -> Result<Vec<(usize, Table)>> {
        let has_ids = self.writers.iter().any(|(id, _)| !id.is_empty());
        if let Some(column) = table.layer().index_of(WRITER_ID).filter(|_| has_ids) {
            return self.share_out_by_id(&table, column);
        }
        let those = |takes: &dyn Fn(&HashSet<String>) -> bool| {
            Vec::from_iter((0..self.writers.len()).filter(|index| takes(&self.writers[*index].1)))
        };
        let choices = [
            those(&|defined| defined_as(defined, &table.layer().name).is_some()),
            those(&HashSet::is_empty),
            those(&|_| true),
        ];
        let outputs = choices.into_iter().find(|outputs| !outputs.is_empty()).unwrap_or_default();
        self.tally.copied.add(table.rows() * outputs.len().saturating_sub(1));
        Ok(outputs.into_iter().map(|output| (output, table.clone())).collect())
    }

    fn share_out_by_id(&self, table: &Table, column: usize) -> Result<Vec<(usize, Table)>> {
        let cells = Cells::new(&table.layer().attributes[column], &table.columns()[column])?;
        let writer_of =
            |row| Some(cells.get(row).to_string()).and_then(|id| self.writers.iter().position(|w| w.0 == id));
        let outputs: Vec<Option<usize>> = (0..table.rows()).map(writer_of).collect();

        let what = format!(
            "the writers' ids are {}, and this is none of them",
            listed(&Vec::from_iter(self.writers.iter().map(|w| &w.0)))
        );
        let loss = Loss { column: Some(WRITER_ID), what: &what, remedy: None, whole_row: true };
        let mut losses = Losses::new(&self.session, table);
        (0..table.rows()).filter(|row| outputs[*row].is_none()).try_for_each(|row| losses.report(row, &loss))?;
        let data = without_columns(table, |_, index| index == column)?;
        let part = |output| {
            let rows = outputs.iter().map(|own| *own == Some(output)).collect();
            Ok((output, keep_rows(data.clone(), rows)?))
        };
        (0..self.writers.len()).filter(|output| outputs.contains(&Some(*output))).map(part).collect()
    }
}

/// The exact spelling comes before any other letter case.
fn defined_as<'a>(defined: &'a HashSet<String>, name: &str) -> Option<&'a String> {
    defined.get(name).or_else(|| defined.iter().filter(|known| known.to_lowercase() == name.to_lowercase()).min())
}

fn without_columns(table: &Table, goes: impl Fn(&Layer, usize) -> bool) -> Result<Table> {
    let (old, mut layer) = (table.layer(), Layer::clone(table.layer()));
    let kept = (0..old.attributes.len()).filter(|index| !goes(old, *index));
    let columns;
    (layer.attributes, columns) =
        kept.map(|index| (old.attributes[index].clone(), table.columns()[index].clone())).unzip();
    table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
}
