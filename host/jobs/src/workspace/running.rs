//! Runs a workspace's graph, and publishes what it has written.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use geoferry_data::{Error, Result};
use geoferry_dataset_transformers::identity;
use geoferry_engine::{Counts, RejectsFile, after_publishing};
use geoferry_graph::{Environment, Graph};

use super::Workspace;

impl Workspace {
    /// `apart` are further files that the run will write. On an error every destination is as it was, unless it says otherwise.
    pub fn run(
        &self,
        graph: &Arc<Graph>,
        environment: &Arc<Environment>,
        rejects: Option<RejectsFile>,
        apart: &[&Path],
    ) -> Result<Vec<PathBuf>> {
        let ran = geoferry_graph::run(graph, environment);
        let mut publications = environment.take_publications();
        ran.map_err(|error| self.for_the_user(error))?;
        if let Some(file) = apart.iter().find(|file| environment.datasets().written.contains_key(&identity(file))) {
            return Err(Error::usage("no writer can have this file, which geoferry itself writes").in_file(file));
        }
        if let Some(rejects) = rejects {
            publications.insert(0, Box::new(rejects.prepare(&environment.session)?));
        }
        environment.session.check_cancelled()?;
        let mut outputs = Vec::new();
        for publish in publications {
            publish(&mut outputs).map_err(|error| after_publishing(self.for_the_user(error), &outputs))?;
        }
        Ok(outputs)
    }

    pub fn counts(environment: &Environment) -> Counts {
        let (totals, session) = (&environment.totals, &environment.session);
        let total = |counter: &AtomicU64| counter.load(Ordering::Relaxed);
        let rejected_by_writers = session.rejected().saturating_sub(session.rejected_before_writing());
        Counts {
            read: total(&totals.read),
            written: total(&totals.written).saturating_sub(rejected_by_writers),
            filtered: total(&totals.filtered),
            rejected: total(&totals.rejected) + session.rejected(),
        }
    }
}
