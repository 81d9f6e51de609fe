//! Watches a run, and keeps a bounded amount of what passes.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use geoferry_data::Table;
use geoferry_graph::{Node, Observer, REJECTED};

use crate::sample::Sample;
use crate::{Map, RunSummary, page};

const SAMPLE_ROWS: usize = 5;
const REJECTED_ROWS: usize = 50;

/// Gathers the sample rows, rejected rows and maps of one run's report.
#[derive(Default)]
pub struct Recorder {
    samples: Mutex<HashMap<String, NodeSamples>>,
    /// Locked apart, so that drawing holds up no thread that only offers rows.
    maps: Mutex<HashMap<String, Map>>,
}

/// By the index of the port. Only writers have inputs here, as any other input shows what an output did.
#[derive(Default)]
pub(crate) struct NodeSamples {
    pub inputs: HashMap<usize, Sample>,
    pub outputs: HashMap<usize, Sample>,
}

impl Recorder {
    /// The whole page.
    pub fn html(&self, run: &RunSummary<'_>) -> String {
        page::page(run, &locked(&self.samples), &locked(&self.maps)).into_string()
    }
}

impl Observer for Recorder {
    fn arrived(&self, node: &Node, input: usize, serial: u64, table: &Table) {
        if !matches!(node.plan.type_name.as_str(), "Writer" | "FeatureWriter") {
            return;
        }
        let mut samples = locked(&self.samples);
        samples.entry(node.name.clone()).or_default().inputs.entry(input).or_default().offer(
            serial,
            table,
            SAMPLE_ROWS,
        );
        drop(samples);
        let layer = match node.plan.inputs[input].as_str() {
            "Schema" => return,
            "Input" => &table.layer().name,
            named => named,
        };
        locked(&self.maps).entry(node.name.clone()).or_default().add(layer, table);
    }

    fn left(&self, node: &Node, output: usize, serial: u64, table: &Table) {
        let most_rows = if node.plan.outputs[output] == REJECTED { REJECTED_ROWS } else { SAMPLE_ROWS };
        let mut samples = locked(&self.samples);
        samples
            .entry(node.name.clone())
            .or_default()
            .outputs
            .entry(output)
            .or_default()
            .offer(serial, table, most_rows);
    }
}

/// The report of a run in which a thread panicked is wanted most of all.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
